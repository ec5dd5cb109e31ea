import io

import matplotlib.pyplot as plt
import numpy as np
import pypdfium2
import pytest
from PIL import Image
from pypdf import PdfReader

import hlstudy as hl
from builders import ODD, frame, marks_study, study_of
from hlstudy.views.tables import to_csv
from hlstudy.workbook.figure_files import figure_files


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_plots_draw_the_tables_numbers_and_keep_labels_as_text(odd):
    before = dict(plt.rcParams)
    table = hl.scores(odd).sort_values("system")
    ax = hl.plots.scores(table)
    lines, points = ax.collections
    assert points.get_offsets()[:, 0].tolist() == table["estimate"].tolist()
    assert [tuple(line[:, 0]) for line in lines.get_segments()] == list(
        zip(table["estimate_low"], table["estimate_high"], strict=True)
    )
    assert [(label.get_text(), label.get_parse_math()) for label in ax.get_yticklabels()] == [
        (name, False) for name in sorted(ODD)
    ]
    assert {key for key, value in plt.rcParams.items() if before[key] != value} <= {"backend"}


def test_the_map_shows_the_marks():
    matrix = [[1, 0, 0], [0, 1, 1]]
    _, given = plt.subplots()
    assert hl.plots.highlight_map(hl.highlight_map(marks_study(d=matrix)), ax=given) is given
    assert given.collections[0].get_array().tolist() == matrix


def test_a_system_keeps_its_colour_and_simulated_data_says_so(simulated):
    table = hl.scores(simulated)
    whole, part = hl.plots.scores(table), hl.plots.rank(hl.rank(simulated).query("system == 'uncommon'"))
    assert whole.collections[1].get_facecolor()[-1].tolist() == part.collections[1].get_facecolor()[0].tolist()
    assert whole.get_title("right") == "Simulated data"
    assert b"simulated" in to_csv(table)
    assert "Simulated" in hl.to_latex(table, "Scores.")


@pytest.mark.parametrize("name", ["scores", "results", "convergence", "power"])
def test_a_saved_figure_is_whole_and_its_text_is_embedded(simulated, name):
    ax = getattr(hl.plots, name)(getattr(hl, name.replace("power", "plan"))(simulated))
    files = figure_files(ax.figure)
    pixels = np.asarray(Image.open(io.BytesIO(files.png)).convert("L"))
    assert pixels.shape[1] == 6.3 * 200
    assert pixels.min() < 100
    assert all(edge.min() == 255 for edge in (pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]))
    (page,) = PdfReader(io.BytesIO(files.pdf)).pages
    assert "Simulated data" in page.extract_text()
    fonts = [font.get_object()["/DescendantFonts"][0].get_object() for font in page["/Resources"]["/Font"].values()]
    assert all("/FontFile2" in font["/FontDescriptor"] for font in fonts)


def test_letters_beyond_the_common_ones_reach_the_pdf(odd):
    (page,) = PdfReader(io.BytesIO(figure_files(hl.plots.scores(hl.scores(odd)).figure).pdf)).pages
    assert "Добрый" in page.extract_text()


def test_the_power_grid_reaches_enough_raters():
    table = hl.plan(gap=0.3, documents=[200, 400], systems=12, assume=hl.Variation(by_document=0.1))
    usual, shown = table[table["raters"].isin([10, 320])], table[table["in_grid"]]
    assert len(usual) == 4
    assert usual["power_all_pairs"].max() < 0.8 <= shown["power_all_pairs"].max()
    assert len(hl.plots.power(table).get_xticklabels()) == 6


def test_a_transparent_figure_stays_so():
    figure = plt.figure(figsize=(1, 1), facecolor="none")
    figure.add_artist(plt.Rectangle((0.25, 0.25), 0.5, 0.5, color="#0072b2"))
    image = Image.open(io.BytesIO(figure_files(figure).png))
    assert (image.getpixel((0, 0))[3], image.getpixel((100, 100))) == (0, (0, 0x72, 0xB2, 255))
    assert image.info["dpi"] == pytest.approx((200, 200), abs=0.1)


def test_the_power_grid_reaches_enough_documents():
    table = hl.plan(gap=0.2, assume=hl.Variation(by_document=1))
    shown = table[table["in_grid"]]
    assert table.query("documents <= 80")["power_all_pairs"].max() < 0.8 <= shown["power_all_pairs"].max()
    assert len(shown) == 4 * 6


@pytest.mark.parametrize("names", [("ظام", "Жук"), ("ظام", "وحدة"), ("ظام", "77")])
def test_a_difference_is_drawn_left_to_right_in_any_script(names):
    ratings = frame("annotator document system rating", *[(r, r, n, r * len(n) % 5) for r in range(4) for n in names])
    ax = hl.plots.compare(table := hl.compare(study_of(ratings=ratings)))
    with pypdfium2.PdfDocument(figure_files(ax.figure).pdf) as document:
        page = document[0].get_textpage()
        left = {page.get_text_range(at, 1): page.get_charbox(at)[0] for at in range(page.count_chars())}
    assert left[table["system_a"][0][0]] < left[table["system_b"][0][0]]


def test_a_bold_title_reaches_the_pdf_in_bold(simulated):
    ax = hl.plots.scores(hl.scores(simulated))
    ax.set_title("Fluency", loc="left", fontweight="bold")
    (page,) = PdfReader(io.BytesIO(figure_files(ax.figure).pdf)).pages
    fonts = {}
    page.extract_text(visitor_text=lambda text, _, __, font, ___: fonts.update({text.strip(): font}))
    assert fonts["Fluency"]["/BaseFont"].endswith("DejaVuSans-Bold")
