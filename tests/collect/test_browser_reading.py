"""Keys in a long document, and paragraphs of two directions, in headless Chromium against the real server."""

import pytest

from builders import frame, write
from serving import serving

pytestmark = pytest.mark.xdist_group("browser")
ARABIC = [f"هطل المطر في اليوم {day} على المدينة." for day in range(120)]
TEXT = "\n\n".join([ARABIC[0], "The bridge is closed. Repairs start in May!", "BBC " + ARABIC[1], *ARABIC[2:]])
FOCUSED = "[...document.querySelectorAll('.hl-sentence')].indexOf(document.activeElement)"
ENDS = """sentence => [0, sentence.textContent.length - 1].map(at => {
    const range = new Range();
    range.setStart(sentence.firstChild, at);
    range.setEnd(sentence.firstChild, at + 1);
    return range.getBoundingClientRect().left;
})"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    files = {"raw/documents.csv": frame("document text", ("d", TEXT)), "study.toml": "[collect]\nprofile = []"}
    with serving(write(tmp_path_factory.mktemp("reading"), files), "highlight") as (address, _):
        yield address


@pytest.fixture
def page(browser, address):
    """At the document, having done the tutorial without Tab."""
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: pytest.fail(str(error)))
        page.goto(address)
        page.click(".hl-next")
        page.wait_for_selector("[data-step=tutorial]")
        for key in ("Space", "ArrowDown", "Space"):
            page.keyboard.press(key)
        page.click(".hl-next")
        page.wait_for_selector("[data-step=document-1]")
        yield page


def test_keys_work_at_once_and_go_on_from_what_is_in_view(page):
    for expected in (0, 1, 2):
        page.keyboard.press("ArrowDown")
        assert page.evaluate(FOCUSED) == expected
    page.evaluate("addEventListener('scrollend', () => (window.rested = scrollY))")
    page.keyboard.press("PageDown")
    while not (scrolled := page.evaluate("window.rested")):
        page.wait_for_timeout(20)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Space")
    assert page.evaluate("scrollY") == scrolled
    assert 0 <= page.locator(".hl-sentence[aria-pressed=true]").bounding_box()["y"] < 100
    first = page.evaluate(FOCUSED)
    for _ in range(30):
        page.keyboard.press("ArrowDown")
    assert page.evaluate(FOCUSED) == first + 30


def test_each_paragraph_ends_on_its_own_side(page):
    def runs_rightward(words):
        first, last = page.locator(".hl-sentence", has_text=words).first.evaluate(ENDS)
        return first < last

    assert [runs_rightward(words) for words in ("bridge", "Repairs", "BBC", ARABIC[0])] == [True, True, False, False]
