"""A Word file's body, with tracked changes accepted, and without its headers, footers, notes and comments."""

import io
import zipfile

import mammoth

from hlstudy.documents.model import Document, Unusable, check_size
from hlstudy.migrations.html import read_html

MAX_XML_MIB = 20

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Subtitle'] => h2:fresh
p[style-name^='toc '] => !
p[style-name='Source Code'] => !
p[style-name='HTML Preformatted'] => !
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
"""


def read_docx(data: bytes) -> Document:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if "/media/" not in part.filename]
        check_size(sum(part.file_size for part in parts), MAX_XML_MIB, "unpacks, pictures aside, to")
        html = mammoth.convert_to_html(
            io.BytesIO(data),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=lambda image: [],
            transform_document=mammoth.transforms.element_of_type(mammoth.documents.Run, _without_notes),
        ).value
    except Unusable:
        raise
    except Exception as error:  # a damaged file fails in the zip, in the XML, or anywhere in mammoth
        remedy = "Save it again from Word as .docx, with no password."
        raise Unusable(f"is not a readable Word file ({error})", remedy) from None
    return read_html(html, whole_page=False)


def _without_notes(run: mammoth.documents.Run) -> mammoth.documents.Run:
    return run.copy(children=[part for part in run.children if not isinstance(part, mammoth.documents.NoteReference)])
