"""People compare summaries in headless Chromium through a restart, and the study has exactly their ratings."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import hlstudy as hl
from builders import frame, rows, write
from serving import serving

pytestmark = pytest.mark.xdist_group("browser")
SOURCE = "\n\n".join(["The town will close its old footbridge next month, since its beams are rotten. " * 4] * 8)
SUMMARIES = {
    "plain": "The footbridge closes <b>next month</b> 🌉.\nEngineers found that its beams are rotten.",
    "arabic": "ستغلق المدينة الجسر القديم في الشهر المقبل.",
}
SETTINGS = """language = "en"
anonymize = false
[collect]
texts = "summaries"
[criteria.faithful]
question = "How faithful is it to the source?"
[criteria.errors]
question = "How many errors does it have?"
scale = [0, 3]
best = "low"
"""


def go_on(page, step):
    page.click(".hl-next")
    page.wait_for_selector(f"[data-step={step}]")


def rate(page, ratings):
    """Rate each side on both criteria. Returns (side, text, criterion, rating) for each."""
    given = []
    for index, side in enumerate(("left", "right")):
        if page.locator(".hl-side").nth(index).is_visible():
            page.locator(".hl-side").nth(index).click()
            expect(page.locator("article").nth(index)).to_be_in_viewport()
        sheet = page.locator("article").nth(index)
        for row, criterion in enumerate(("faithful", "errors")):
            sheet.locator("fieldset").nth(row).locator(f"input[value='{ratings[row][index]}']").check()
            given.append((side, sheet.locator(".hl-text").text_content(), criterion, ratings[row][index]))
    return given


def test_a_laptop_and_a_phone_through_a_restart(browser, tmp_path):
    files = {
        "raw/documents.csv": frame("document title text", *((d, "The bridge", f"Part {d}. {SOURCE}") for d in "ab")),
        "raw/summaries.csv": frame("system text document", *((*row, d) for row in SUMMARIES.items() for d in "ab")),
        "study.toml": SETTINGS,
    }
    study, pages, given = write(tmp_path, files), {}, []
    with serving(study, "compare") as (address, _):
        for name, width, height in (("laptop", 1366, 768), ("phone", 390, 844)):
            page = pages[name] = browser.new_context(viewport={"width": width, "height": height}).new_page()
            page.set_default_timeout(120_000)
            page.on("pageerror", lambda error: pytest.fail(str(error)))
            page.goto(f"{address}?participant={name}")
            go_on(page, "profile")
            go_on(page, "tutorial")
            rate(page, [(5, 6), (0, 1)])
            go_on(page, "document-1")
            assert SOURCE in page.text_content("section .hl-text")
            assert page.text_content("article [dir=rtl].hl-text") == SUMMARIES["arabic"]
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            rate(page, [(8, 3), (2, 2)])
            assert page.inner_text(".hl-notice") == "The two ratings must differ. (How many errors does it have?)"
            assert page.is_disabled(".hl-next")
            given += [(name, *row) for row in rate(page, [(8, 3), (0, 2)])]
    for page in pages.values():
        page.click(".hl-next")
        page.wait_for_selector("text=Your answer is not saved yet")
    with serving(study, "compare", urlsplit(address).port):
        for name, page in pages.items():
            page.wait_for_selector("[data-step=document-2]")
            given += [(name, *row) for row in rate(page, [(1, 10), (3, 1)])]
            page.reload()
            go_on(page, "done")
    loaded = hl.load(study)
    found = loaded.ratings.merge(loaded.summaries, on=["system", "document"])
    assert sorted(rows(found, "annotator side text criterion rating")) == sorted(given)
    assert set(rows(found, "system text")) == set(SUMMARIES.items())
