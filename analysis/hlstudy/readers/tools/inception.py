"""INCEpTION and WebAnno projects: who annotated what, from the paths of their CAS and TSV files."""

import re
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from hlstudy.errors import Problem
from hlstudy.readers.context import Context
from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.shapes import Shape
from hlstudy.readers.opening.sheets import parse_json
from hlstudy.readers.tools import uima, webanno_tsv
from hlstudy.readers.tools.folders import owners_by_folder
from hlstudy.readers.tools.passes import PassCollector, Span

_TOOL = "INCEpTION"
_IN_PROJECT = re.compile(r"(|.*/)(annotation|curation|source|annotation_ser|curation_ser)/([^/]+)(?:/(.+))?")
_PROJECT_FILE = re.compile(r"(|.*/)exportedproject[^/]*\.json")
_PART_OF_PROJECT = re.compile(r"exportedproject|(source|log|annotation\w*|curation\w*|kb)/")
_NOT_ANNOTATORS = ("INITIAL_CAS", "CURATION_USER", "CORRECTION_USER")
_TEMPORARY_ZIP = re.compile(r"(webanno|inception)\D*\d+", re.IGNORECASE)
_UNFINISHED = ("NEW", "IN_PROGRESS", "INPROGRESS")  # from INCEpTION's AnnotationDocumentState
_STATES = (*_UNFINISHED, "FINISHED", "IGNORE")


class _Place(NamedTuple):
    """Where in a project a file is."""

    root: str
    folder: str
    document: str
    user: str


def claim(files: list[File], context: Context) -> list[File]:
    """The annotation files, their type systems, and whatever else belongs to a project."""
    found = {file for file in files if _is_tsv(file) or _is_cas(file)}
    roots = _roots(files, found)
    if not found and not roots:
        return []

    def is_in_a_project(file: File) -> bool:
        return any(file.name.startswith(root) and _PART_OF_PROJECT.match(file.name, len(root)) for root in roots)

    return [file for file in files if file in found or _is_typesystem(file) or is_in_a_project(file)]


def read(files: list[File], context: Context) -> None:
    """Read the annotators' files, and list the rest of their projects."""
    found = dict.fromkeys(file for file in files if _is_tsv(file) or _is_cas(file))
    places = {file: place for file in files if (place := _place(file))}
    projects, roots = _projects(files), _roots(files, found)
    typesystems = {file.place.parent: file for file in files if _is_typesystem(file)}

    theirs = [file for file in found if _is_an_annotators(file, places.get(file))]
    for root in sorted(roots - {places[file].root for file in theirs if file in places}):
        inside = [file for file, place in places.items() if place.root == root]
        if any(places[file].folder != "source" for file in inside) or not theirs:
            context.reading.problems.append(_nothing_to_read([*inside, *projects.values()][0], inside, places))
    initial = {
        (places[file].root, places[file].document): file
        for file in found
        if file in places and places[file].user == "INITIAL_CAS"
    }
    states: dict[tuple[str, str, str], str] = {}
    for root, file in projects.items():
        states |= _states(file, root)

    def parse(file: File) -> tuple[str, list[Span]]:
        types = next((typesystems[folder] for folder in file.place.parents if folder in typesystems), None)
        return webanno_tsv.parse(file) if _is_tsv(file) else uima.parse(file, types)

    parsed = {}
    for file in theirs:
        try:
            parsed[file] = parse(file)
        except Unreadable as error:
            context.reading.problems.extend(error.problems)
    if not context.settings.labels:
        _refuse_layers_over_everything(parsed, context)
    loose = {file: text for file, (text, _) in parsed.items() if file not in places}
    owners = owners_by_folder(loose, {file: len(parsed[file][1]) for file in loose}, context)
    owners |= {file: (places[file].user, places[file].document) for file in parsed if file in places}
    for file, (annotator, name) in owners.items():
        text, spans = parsed[file]
        root = places[file].root if file in places else ""
        state = states.get((root, name, annotator))
        document = context.catalogue.id_of("inception", (name, text), text, name), text
        passes = PassCollector(context, file.name, _TOOL, utf16=_is_tsv(file))
        note = ""
        if state == "IGNORE":
            passes.leave_out(None, annotator, document, "locked or abandoned in INCEpTION")
        elif state in _UNFINISHED:
            given = parse(initial[root, name])[1] if (root, name) in initial else []
            if sorted(spans) == sorted(given) and context.settings.empty != "unmarked":
                passes.leave_out(None, annotator, document, "only opened in INCEpTION: nothing marked, not finished")
            else:
                passes.add(None, annotator, document, spans)
                note = "Not marked as finished in INCEpTION. It counts."
        else:
            passes.add(None, annotator, document, spans)
        passes.finish(note)

    used = {*theirs, *typesystems.values()}
    for file in (file for file in files if file not in used):
        if file in found:
            context.leave_out(file.name, "the initial or curated version, not an annotator's")
        elif not _is_typesystem(file):
            context.leave_out(file.name, "a project file that holds no annotations in a form that is read")


def _is_typesystem(file: File) -> bool:
    return file.place.name.lower() == "typesystem.xml"


def _projects(files: list[File]) -> dict[str, File]:
    """Each project's own description, by the project's folder."""
    return {at[1]: file for file in files if (at := _PROJECT_FILE.fullmatch(file.name))}


def _roots(files: list[File], annotations: Container[File]) -> set[str]:
    """The folders that are projects."""
    places = {file: place for file in files if (place := _place(file))}
    roots = {place.root for file, place in places.items() if file in annotations or _is_other_format(file)}
    return roots.union(_projects(files))


def _refuse_layers_over_everything(parsed: dict[File, tuple[str, list[Span]]], context: Context) -> None:
    """A layer that covers every word wherever it occurs, such as a tagger's, would make every sentence a mark."""
    layers: dict[str, dict[File, list[Span]]] = {}
    for file, (_, spans) in parsed.items():
        for span in spans:
            layers.setdefault(span.labels[-1], {}).setdefault(file, []).append(span)
    for layer, files in layers.items():
        # One person may mark the whole of a short text.
        is_telling = len(layers) > 1 or (len(files) > 1 and min(map(len, files.values())) >= 5)
        if is_telling and all(_covers(parsed[file][0], spans) for file, spans in files.items()):
            others = [name for name in layers if name != layer]
            message = f"the layer {layer!r} covers every word, so everything would count as marked"
            remedy = (
                f"Name the layers or labels that are marks under [read] in study.toml, as in labels = "
                f'["{others[0] if others else "key"}"]. The layers are {", ".join(layers)}.'
            )
            context.reading.problems.append(Problem(next(iter(files)).name, None, message, remedy))


def _covers(text: str, spans: list[Span]) -> bool:
    """Whether nearly every word starts in a span."""
    inside = np.zeros(len(text), dtype=bool)
    for span in spans:
        inside[span.start : span.end] = True
    starts = [word.start() for word in re.finditer(r"\w+", text)]
    return bool(starts) and inside[starts].mean() >= 0.95


def _place(file: File) -> _Place | None:
    at = _IN_PROJECT.fullmatch(file.name)
    if at and (at[4] or at[2] == "source"):
        return _Place(at[1], at[2], at[3], _user(at[4] or ""))
    return None


def _is_an_annotators(file: File, place: _Place | None) -> bool:
    if place and (place.folder != "annotation" or place.user in _NOT_ANNOTATORS):
        return False
    return file.place.stem not in _NOT_ANNOTATORS and (
        place is not None or file.place.parent.name not in _NOT_ANNOTATORS
    )


def _nothing_to_read(file: File, inside: list[File], places: dict[File, _Place]) -> Problem:
    folders = {places[one].folder for one in inside if places[one].user not in _NOT_ANNOTATORS}
    if "annotation" in folders:
        cause = "whose annotations are in a format that hlstudy does not read"
    elif "annotation_ser" in folders:
        cause = "exported without a secondary format"
    else:
        cause = "with only curated or source documents, and no annotator's own"
    return Problem(file.name, None, f"an INCEpTION project {cause}", uima.EXPORT_AGAIN)


def _states(file: File, root: str) -> dict[tuple[str, str, str], str]:
    """The state of each annotator's work on each document, by project, document and user."""
    shape = Shape(_TOOL, file.name)
    project = shape.fields(parse_json(file, file.text), "the project")
    states = {}
    for entry in shape.objects(project.get("annotation_documents"), "annotation_documents"):
        if entry.get("state") not in _STATES:
            raise shape.fault("a document's state is not NEW, IN_PROGRESS, FINISHED or IGNORE")
        states[root, shape.text(entry.get("name"), "name"), shape.text(entry.get("user"), "user")] = entry["state"]
    return states


def _is_tsv(file: File) -> bool:
    return file.head.startswith("#FORMAT=WebAnno TSV")


def _is_cas(file: File) -> bool:
    as_json = file.head.startswith("{") and re.search(r'"%(TYPES|FEATURE_STRUCTURES|HEADER)"', file.head)
    return bool(as_json) or (file.head.startswith("<") and "xmi:XMI" in file.head)


def _is_other_format(file: File) -> bool:
    """Whether a file in a project's layout shows that INCEpTION wrote it."""
    names_a_layer = re.search(r"webanno\.custom|de\.tudarmstadt\.ukp", file.head)
    return file.suffix == ".ser" or file.place.stem in _NOT_ANNOTATORS or bool(names_a_layer)


def _user(path: str) -> str:
    """From ``user.tsv``, ``user.zip/anything`` or ``temporary.zip/user.xmi``, less any random suffix."""
    outer, *inner = path.split("/")
    name = inner[-1] if inner and _TEMPORARY_ZIP.match(outer) else outer
    return re.sub(r"_?\d{15,}$", "", name.rpartition(".")[0] or name)
