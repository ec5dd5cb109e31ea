import io
import shutil
import subprocess
import zipfile

import pytest
from pypdf import PdfReader, PdfWriter

import hlstudy as hl
from hlstudy.cli import main
from hlstudy.collect.task import Task
from hlstudy.errors import StudyError
from hlstudy.readers.opening.files import File
from hlstudy.readers.plain.documents import read_document

PAGE = """<title>Bridge news</title><script>var a = "No.";</script><nav>Home. About.</nav>
<div class="cookie-banner">We use cookies.</div><ul><li><a href="/">Sport</a></ul>
<h1>The bridge</h1><p>It <b>closes</b> on
Monday.<sup><a href="#n">1</a></sup> Buses still run.<pre class="language-r">x = 1</pre>
<ol start="3"><li>Walk<ul><li>Or cycle</ul><li><p>Take the ferry</ol><footer>All rights reserved.</footer>"""
MARKDOWN = (
    "# The bridge\n\nIt **closes** on\nMonday. [Buses](b.html) still run.\n\n```r\nx = 1\n```\n\n"
    "3. Walk\n   - Or cycle\n4. Take the ferry\n"
)
SHAPE = [
    ("The bridge", "heading", 1, ""),
    ("It closes on Monday. Buses still run.", "paragraph", 0, ""),
    ("Walk", "item", 1, "3."),
    ("Or cycle", "item", 2, "•"),
    ("Take the ferry", "item", 1, "4."),
]
PARAGRAPHS = [
    f"Investigation {n} examined the extraordinarily complicated responsibilities of international organisations. "
    "Their representatives documented considerable disagreement concerning infrastructure, and the office "
    f"recommended comprehensive reconsideration within {n + 2} months."
    for n in range(40)
]


def shape(name, data):
    document = read_document(File(name, data))
    return [(document.text[block.start : block.end], *block[2:]) for block in document.blocks]


def study_of(folder, files):
    for name, data in files.items():
        (folder / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "raw" / name).write_text(data, encoding="utf-8")
    return hl.load(folder)


def word_file(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    return out.getvalue()


def blank_pdf(pages, password=None):
    writer, out = PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.add_blank_page(100, 100)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(out)
    return out.getvalue()


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    folder = tmp_path_factory.mktemp("paper")
    start = r"""\documentclass[twocolumn]{article}\pagestyle{myheadings}\markright{Journal of Bridges}
    \title{On bridges}\author{}\date{}\begin{document}\maketitle\section{Findings}"""
    end = r"\begin{itemize}\item Walk to the caf\'e\item Take the ferry\end{itemize}\end{document}"
    (folder / "paper.tex").write_text(start + "\n\n".join(PARAGRAPHS) + end)
    subprocess.run(["pdflatex", "-interaction=batchmode", "paper.tex"], cwd=folder, check=True, capture_output=True)
    return folder / "paper.pdf"


@pytest.mark.parametrize(("name", "source"), [("a.html", PAGE), ("a.md", MARKDOWN)], ids=["html", "markdown"])
def test_markup_gives_its_content_alone(name, source):
    assert shape(name, source.encode()) == SHAPE


def test_a_word_file_gives_headings_and_paragraphs():
    heading = '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>The bridge</w:t></w:r></w:p>'
    paragraph = "<w:p><w:r><w:t>It closes on Monday. Buses still run.</w:t></w:r></w:p>"
    assert shape("a.docx", word_file(heading + paragraph)) == SHAPE[:2]


def test_a_two_column_pdf_gives_what_was_typed(paper):
    assert "-\n" in PdfReader(paper).pages[0].extract_text()
    assert shape("a.pdf", paper.read_bytes()) == [
        ("On bridges", "heading", 1, ""),
        ("1 Findings", "heading", 2, ""),
        *((text, "paragraph", 0, "") for text in PARAGRAPHS),
        ("Walk to the café", "item", 1, "•"),
        ("Take the ferry", "item", 1, "•"),
    ]


def test_a_pdf_is_highlighted_in_a_copy_that_replaces_only_our_own(paper):
    import pypdfium2

    before, copy = paper.read_bytes(), paper.with_name("paper.highlighted.pdf")
    for _ in range(2):
        assert not main(["highlight", str(paper), "--method", "lead"])
    first = PdfReader(copy).pages[0]["/Annots"][0].get_object()
    assert (first["/Subtype"], first["/Contents"]) == ("/Highlight", PARAGRAPHS[0].split(" Their")[0])
    left, top, _, _, _, _, right, bottom = map(float, first["/QuadPoints"][:8])
    under = pypdfium2.PdfDocument(before)[0].get_textpage().get_text_bounded(left, bottom + 2, right, top - 2)
    assert under.startswith("Investigation 0 examined")
    copy.write_bytes(copy.read_bytes() + b"% a reader's notes\n")
    assert main(["highlight", str(paper)])
    assert main(["highlight", str(paper), "--out", str(paper)])
    assert paper.read_bytes() == before and copy.read_bytes().endswith(b"notes\n")


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.pdf", lambda: blank_pdf(2), "as in a scan"),
        ("a.pdf", lambda: blank_pdf(1, "secret"), "encrypted"),
        ("a.pdf", lambda: blank_pdf(1001), "limit of 1,000"),
        ("a.pdf", lambda: b"Words.", "not a PDF"),
        ("a.docx", lambda: b"Words.", "not a readable Word file"),
        ("a.docx", lambda: word_file(" " * 21 * 2**20), "limit of 20 MiB"),
        ("a.html", lambda: b"<div>" * 20000, "deeper"),
        ("a.html", lambda: b"<script>draw()</script>", "no text"),
        ("a.md", lambda: b">" * 200 + b" Deep.", "deeper"),
    ],
)
def test_refusals_give_the_reason(name, make, reason):
    with pytest.raises(StudyError, match=reason):
        read_document(File(name, make()))


def test_a_study_takes_files_and_its_task_shows_their_blocks(tmp_path):
    study = study_of(tmp_path, {"documents/a.html": PAGE, "documents/b.txt": "# As *typed*."})
    documents = study.documents.set_index("document")
    assert (documents.loc["a", "title"], documents.loc["b", "text"]) == ("Bridge news", "# As *typed*.")
    task = Task(study, "highlight")
    task.protocol.materials.documents = ["a"]
    screen = task.reply("p", {})
    while screen["kind"] != "highlight":
        screen = task.reply("p", {"step": screen["step"], "answer": {} if screen["kind"] == "profile" else True})
    assert [(block["text"], block["marker"], block["positions"]) for block in screen["blocks"]] == [
        ("The bridge", "", []),
        ("", "", [0, 1]),
        ("", "3.", [2]),
        ("", "•", [3]),
        ("", "4.", [4]),
    ]


def test_a_table_wins_over_a_file_with_its_id(tmp_path):
    study = study_of(tmp_path, {"documents/a.pdf": "broken", "documents.csv": "document,text\na,As stored.\n"})
    assert list(study.documents["text"]) == ["As stored."]
    assert list(study.dropped["file"]) == ["documents/a.pdf"]


def test_two_files_with_one_id_are_refused(tmp_path):
    with pytest.raises(StudyError, match="is also document 'a'"):
        study_of(tmp_path, {"documents/a.html": PAGE, "documents/a.md": MARKDOWN})
