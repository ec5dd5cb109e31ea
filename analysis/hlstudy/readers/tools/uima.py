"""UIMA CAS files, XMI or JSON, through dkpro-cassis."""

import io
import re
import warnings
from typing import Any

from hlstudy.readers.opening.files import File, Unreadable
from hlstudy.readers.opening.shapes import Shape
from hlstudy.readers.opening.sheets import parse_json
from hlstudy.readers.tools.passes import Span

EXPORT_AGAIN = (
    "In INCEpTION, open Settings, Export, and make a backup archive with UIMA CAS JSON as its secondary format."
)
_STRUCTURE = (".segmentation.", ".metadata.", ".api.xml.", ".api.pdf.", "clarin.webanno.api", "DocumentAnnotation")
_LABEL = re.compile(r"(value|label|tag|category|class|type|kind)s?", re.IGNORECASE)
_REMARK = re.compile(
    r"(comment|kommentar|comentario|commentaire|remark|explanation|justification)s?(?![a-z])|^(note|reason|memo)s?$",
    re.IGNORECASE,
)


def parse(file: File, typesystem: File | None) -> tuple[str, list[Span]]:
    """The document's text and its spans, in code points. Tokens, sentences and relations are not spans."""
    import cassis

    if any(b"<!DOCTYPE" in source.data[:4096] for source in (file, typesystem) if source):
        raise Unreadable(file.name, "XML with a DOCTYPE is not a CAS export", "Export it again.")
    try:
        with warnings.catch_warnings(action="ignore"):
            if file.head.startswith("{"):
                parse_json(file, file.text)
                cas = cassis.load_cas_from_json(file.text)
            else:
                types = (
                    cassis.load_typesystem(io.BytesIO(typesystem.data))
                    if typesystem
                    else cassis.load_dkpro_core_typesystem()
                )
                cas = cassis.load_cas_from_xmi(io.BytesIO(file.data), typesystem=types)
    except Unreadable:
        raise
    except Exception as error:  # cassis lets its parsers' own exceptions through
        if re.match(r"<\?xml version=.1\.1", file.head):
            raise Unreadable(file.name, "INCEpTION's XMI in XML 1.1, which cannot be parsed", EXPORT_AGAIN) from None
        remedy = f"XMI needs its TypeSystem.xml beside it. {EXPORT_AGAIN}"
        raise Unreadable(file.name, f"not a readable CAS ({error})", remedy) from None
    shape = Shape("INCEpTION", file.name)
    spans = [_span(found, shape) for found in cas.select("uima.tcas.Annotation") if _is_span(found)]
    return shape.text(cas.sofa_string, "the document's text"), sorted(spans)


def labels_in(layer: str, features: dict[str, str]) -> tuple[str, ...]:
    """A span's label, its other features' values, and last its layer's names. Comments are no labels."""
    names = [name for name in features if not _REMARK.search(name)]
    names.sort(key=lambda name: not _LABEL.fullmatch(name))
    return (*(features[name] for name in names), layer, layer.rpartition(".")[2])


def _is_span(annotation: Any) -> bool:
    relation = annotation.type.get_feature("Governor") is not None
    return not relation and not any(part in annotation.type.name for part in _STRUCTURE)


def _span(annotation: Any, shape: Shape) -> Span:
    values = {feature.name: getattr(annotation, feature.name) for feature in annotation.type.all_features}
    labels = labels_in(annotation.type.name, {name: value for name, value in values.items() if isinstance(value, str)})
    return Span(*shape.offsets(annotation.begin or 0, annotation.end or 0), labels)  # CAS JSON omits a 0
