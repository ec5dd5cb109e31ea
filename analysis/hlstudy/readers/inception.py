"""INCEpTION and WebAnno projects: who annotated what, from the paths of their CAS and TSV files."""

import re

from hlstudy.readers import uima, webanno_tsv
from hlstudy.readers.context import Context
from hlstudy.readers.files import File
from hlstudy.readers.folders import owners_by_folder
from hlstudy.readers.passes import Passes

_IN_PROJECT = re.compile(r"(?:^|(.*/))(annotation|curation|source)/([^/]+)(?:/(.+))?$")
_NOT_ANNOTATORS = ("INITIAL_CAS", "CURATION_USER", "CORRECTION_USER")
_TEMPORARY_ZIP = re.compile(r"(webanno|inception)\D*\d+", re.IGNORECASE)


def read(files: list[File], context: Context) -> list[File]:
    """Read the annotation files, and return those that are no part of a project."""
    found = [file for file in files if _is_tsv(file) or _is_cas(file)]
    if not found:
        return files
    typesystems = {file.place.parent: file for file in files if file.place.name.lower() == "typesystem.xml"}
    in_project = {file: at for file in found if (at := _IN_PROJECT.match(file.name)) and (at[4] or at[2] == "source")}
    owners = owners_by_folder([file for file in found if file not in in_project], context)
    for file in found:
        at = in_project.get(file)
        annotator, name = (_user(at[4] or ""), at[3]) if at else owners[file]
        if (at and at[2] != "annotation") or file.place.stem in _NOT_ANNOTATORS or annotator in _NOT_ANNOTATORS:
            context.leave_out(file.name, "the initial or curated version, not an annotator's")
            continue
        types = next((typesystems[folder] for folder in file.place.parents if folder in typesystems), None)
        text, spans = webanno_tsv.parse(file) if _is_tsv(file) else uima.parse(file, types)
        passes = Passes(context, file.name, "INCEpTION", utf16=_is_tsv(file))
        passes.add(None, annotator, (context.catalogue.id_of("inception", (name, text), text, name), text), spans)
        passes.finish()
    used = {*found, *typesystems.values()}
    roots = tuple({at[1] or "" for at in in_project.values()})
    others = []
    for file in files:
        if file in used:
            continue
        inside = [file.name.removeprefix(root) for root in roots if file.name.startswith(root)]
        if any(re.match(r"exportedproject|(source|log|annotation\w*|curation\w*|kb)/", name) for name in inside):
            context.leave_out(file.name, "a project file that holds no annotations")
        else:
            others.append(file)
    return others


def _is_tsv(file: File) -> bool:
    return file.head.startswith("#FORMAT=WebAnno TSV")


def _is_cas(file: File) -> bool:
    as_json = file.head.startswith("{") and re.search(r'"%(TYPES|FEATURE_STRUCTURES|HEADER)"', file.head)
    return bool(as_json) or (file.head.startswith("<") and "xmi:XMI" in file.head)


def _user(path: str) -> str:
    """From ``user.tsv``, ``user.zip/anything`` or ``temporary.zip/user.xmi``, less any random suffix."""
    outer, *inner = path.split("/")
    name = inner[-1] if inner and _TEMPORARY_ZIP.match(outer) else outer
    return re.sub(r"_?\d{15,}$", "", name.rpartition(".")[0] or name)
