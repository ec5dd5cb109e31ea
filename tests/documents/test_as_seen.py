"""A web page, a Markdown file or a Word file gives what its reader sees, and lists what it leaves out."""

import io
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hlstudy.errors import StudyError
from hlstudy.readers.opening.files import File
from hlstudy.readers.plain.documents import read_document

CASES = Path(__file__).parents[1] / "cases"
SPACES = (
    'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" xmlns:x="urn:other"'
)
SCRIPTS = ["ضربت عاصفة قوية المدينة.", "הגשר\u200f סגור (היום).", "𠮷野家 👩\u200d🔬 𝒙.", "می\u200cروم."]


def case(name):
    (path,) = (CASES / name / "raw" / "documents").iterdir()
    return read_document(File(path.name, path.read_bytes()))


def page(source, name="a.html"):
    return read_document(File(name, source.encode() if isinstance(source, str) else source))


def word(body, **parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, xml in {"document": f"<body>{body}</body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<{name} {SPACES}>{xml}</{name}>")
    return read_document(File("a.docx", out.getvalue()))


def run(text, style=""):
    return f"<r><rPr>{style}</rPr><t>{text}</t></r>"


def field(code, result=None):
    shown = "" if result is None else f'<r><fldChar fldCharType="separate"/></r>{result}'
    return (
        f'<r><fldChar fldCharType="begin"/><instrText>{code}</instrText></r>{shown}<r><fldChar fldCharType="end"/></r>'
    )


def listed(document):
    return [words for _, words in document.left_out]


def test_case_docx_lost_text():
    document = case("docx-lost-text")
    assert document.text.split("\n\n") == [
        "Each tank holds 10⁶ litres.",
        "The flow is q=3v at the gate.",
        "See Table 2 for the dates.",
        "The valve is shut.",
        "The sign says 水 in red.",
    ]
    assert listed(document) == ["みず"]


def test_case_docx_stalls():
    with pytest.raises(StudyError, match="limit of 500,000"):
        case("docx-stalls")


def test_case_html_edits():
    document = case("html-edits")
    assert document.text == (
        "The fare is 5 euros. The hall is 90 m² in size.\n\n"
        "Dear tenants,\nthe lift is closed until Friday. Use the stairs."
    )
    assert document.left_out == (("struck text", "4"),)


def test_case_html_charset():
    assert case("html-charset").text == "The sign read Ωμέγα. Nobody stopped."


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ('<meta http-equiv=Content-Type content="text/html; charset=KOI8-R">', "Мост", "koi8-r"),
        ('<?xml version="1.0" encoding="iso-8859-7"?>', "Ωμέγα", "iso-8859-7"),
        (f"<!-- <meta charset=koi8-r> {' ' * 2000}--><meta charset=windows-1255>", "גשר", "cp1255"),
        ("<meta charset=iso-8859-1>", "“5 €”", "cp1252"),
        ("<meta charset=euc-kr>", "똠방", "cp949"),
        ("<meta charset=x-sjis>", "①髙", "cp932"),
        ("<meta charset=gb2312>", "镕", "gbk"),
        ("<meta charset=koi8-r>", "Мост", "utf-16"),
        ("<meta charset=iso-8859-1>", "Café", "utf-8"),
        ("<meta charset=rot13>", "Bridge", "ascii"),
    ],
    ids=range(10),
)
def test_declared_encodings(head, text, encoding):
    assert page(f"{head}<p>{text}".encode(encoding)).text == text


@pytest.mark.parametrize(
    ("source", "text", "left_out"),
    [
        ("CO<sub>2</sub> 10<sup><i>-</i>3</sup> 2<sup>0.5</sup> 1<sup>st</sup>", "CO₂ 10⁻³ 2^(0.5) 1st", []),
        ("In 2020<a href='#n'><sup>1</sup></a> it <s>rose</s> fell.", "In 2020 it fell.", ["1", "rose"]),
        (
            "<style>.a{vertical-align:super} p .b{text-decoration:line-through} .c{display:none} #d{display:inline}"
            "@media print{p{display:none}}</style><p>m<b class=a>2</b> <b class=b>4</b><b class=c>x</b>"
            "<b class=c id=d>5</b>",
            "m² 5",
            ["4", "x"],
        ),
        ("<math><mn>1</mn><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>", "1 1/(x²)", []),
        ("<ruby>水<rp>(</rp><rt>みず</rt><rp>)</rp></ruby>が\n出る", "水が出る", ["みず"]),
        ("다리가\n닫혔다.", "다리가 닫혔다.", []),
        ("One<center>Two <q>no</q></center>", "One\n\nTwo “no”", []),
        (
            "<nav>Home</nav><h1>A</h1><main><p>It is shut.<aside>Toll: 5</aside>",
            "A\n\nIt is shut.\n\nToll: 5",
            ["Home"],
        ),
        ("<p>It is shut today.<blockquote>No.<footer>The mayor", "It is shut today.\n\nNo.\n\nThe mayor", []),
        ("<table><tr><td><td>1<td><td>3</table>", "| 1 | | 3", []),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>x</mi></math>.<img alt=Map>", "1/2 x.", ["Map"]),
        ("<nav><a href=/>Home</a><main><p>It is shut.", "It is shut.", ["Home"]),
    ],
    ids=range(12),
)
def test_web_pages(source, text, left_out):
    document = page(source)
    assert (document.text, listed(document)) == (text, left_out)


def test_the_numbers_of_a_pages_lists():
    document = page("<ol type=a><li>A<li value=27>B</ol><ol reversed type=I><li>C<li>D</ol>")
    assert [block.marker for block in document.blocks] == ["a.", "aa.", "II.", "I."]


@pytest.mark.parametrize("line", ["<p><font size=2>Shut.", "<div><span><b>Shut.</div>", "<font>Shut.<br>"])
def test_unclosed_tags_are_not_depth(line):
    assert page(line * 1500).text.count("Shut.") == 1500


def test_markdown():
    document = page("It is ~~4~~5 m<sup>2</sup>.[^a]\n\n[^a]: Roughly\n\n```\nDear all\n```\n```c\nx;\n```", "a.md")
    assert (document.text, listed(document)) == ("It is 5 m².\n\nRoughly\n\nDear all", ["4", "1", "x;"])


@pytest.mark.parametrize(
    ("inside", "text", "left_out"),
    [
        (f"<del><r><delText>4</delText></r></del><ins>{run(5)}</ins>{run(6, '<strike/>')}", "5", ["4", "6"]),
        (f"<pPr><rPr><del/></rPr></pPr>{run('It did ')}</p><p>{run('not.')}", "It did not.", []),
        (field("IF", run("Table ") + field("SEQ", run(2))), "Table 2", []),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(みず),水)"), "水", ["みず"]),
        ('<r><sym font="Symbol" char="F0B3"/></r>' + run("m", '<rFonts ascii="Symbol"/>'), "≥μ", []),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:rad><m:deg/><m:e><m:r><m:t>2</m:t></m:r>"
            "</m:e></m:rad></m:den></m:f></m:oMath>",
            "(a+b)/(√2)",
            [],
        ),
        (
            f"{run('Be')}<r><x:AlternateContent><x:Choice><txbxContent><p>{run('Box')}</p></txbxContent></x:Choice>"
            f"<x:Fallback><txbxContent><p>{run('Box')}</p></txbxContent></x:Fallback></x:AlternateContent></r>"
            + run("fore"),
            "Before\n\nBox",
            [],
        ),
        (f"{run('다리가')}<r><br/></r>{run('닫혔다.')}", "다리가\n닫혔다.", []),
    ],
    ids=range(8),
)
def test_word_paragraphs(inside, text, left_out):
    document = word(f"<p>{inside}</p>")
    assert (document.text, listed(document)) == (text, left_out)


def test_word_styles_hide_text_and_notes_are_listed():
    styles = '<style styleId="H"><rPr><vanish/></rPr></style><style styleId="K"><basedOn val="H"/></style>'
    by_style, shown = '<rStyle val="K"/>', '<vanish val="0"/>'
    body = f'<p>{run("a")}{run("b", by_style)}</p><p><pPr><pStyle val="K"/></pPr>{run("c")}{run("d", shown)}</p>'
    document = word(body, styles=styles, footnotes=f"<footnote><p>{run('Roughly.')}</p></footnote>")
    assert (document.text, document.left_out) == ("a\n\nd", (("a footnote", "Roughly."),))


def test_word_lists_count_on_past_a_paragraph_and_start_again_when_told():
    numbering = """<abstractNum abstractNumId="0">
    <lvl ilvl="0"><start val="3"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
    <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum>
    <num numId="1"><abstractNumId val="0"/></num>
    <num numId="2"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="1"/></lvlOverride></num>"""
    body = "".join(
        f'<p><pPr><numPr><ilvl val="{depth}"/><numId val="{name}"/></numPr></pPr>{run("Go")}</p>'
        for name, depth in [(1, 0), (1, 1), (1, 1), (0, 0), (1, 0), (1, 1), (2, 0), (2, 0)]
    )
    markers = [block.marker for block in word(body, numbering=numbering).blocks]
    assert markers == ["III.", "III(a)", "III(b)", "", "IV.", "IV(a)", "I.", "II."]


@pytest.mark.parametrize(
    ("read", "reason"),
    [
        (lambda: page(b"<meta charset=utf-8>Caf\xe9 shut"), "declares the encoding utf-8"),
        (lambda: page("".join(f"<p><font size={n}>a" for n in range(3000))), "unclosed"),
        (lambda: word('<p><r><fldChar fldCharType="begin"/></r></p>'), "a field has no end"),
        (lambda: word("<altChunk/>"), "not yet merged"),
        (lambda: word('<p><r><x:OLEObject ProgID="Equation.3"/></r></p>'), "equation"),
        (lambda: word('<p><r><sym font="Odd" char="F041"/></r></p>'), "only the font 'Odd'"),
    ],
)
def test_what_cannot_be_read_right_is_refused(read, reason):
    with pytest.raises(StudyError, match=reason):
        read()


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(SCRIPTS), st.booleans()), max_size=6))
def test_every_word_is_kept_or_listed_in_each_format(parts):
    documents = [
        page("Go. " + "".join(f"<del>{text}</del> " if struck else f"{text} " for text, struck in parts)),
        page("Go. " + "".join(f"~~{text}~~ " if struck else f"{text} " for text, struck in parts), "a.md"),
        word(f"<p>{run('Go. ')}{''.join(run(f'{text} ', '<strike/>' * struck) for text, struck in parts)}</p>"),
    ]
    for document in documents:
        assert document.text == " ".join(["Go.", *(text for text, struck in parts if not struck)])
        assert " ".join(listed(document)) == " ".join(text for text, struck in parts if struck)
