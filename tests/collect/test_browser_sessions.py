"""Second tabs, outages, shared browsers and second sessions, in headless Chromium against the real server."""

import pytest

import hlstudy as hl
from builders import frame, write
from serving import serving

pytestmark = pytest.mark.xdist_group("browser")
SETTINGS = """language = "en"
anonymize = false
[collect]
documents_per_person = 1
completion_code = "C0DE"
profile = []
[collect.wording]
page_title = "Rain & <shine>"
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    text = " ".join(f"The story tells of thing {s}." for s in range(10))
    contents = {"raw/documents.csv": frame("document text", ("d", text)), "study.toml": SETTINGS}
    study = write(tmp_path_factory.mktemp("sessions"), contents)
    with serving(study, "highlight") as (address, _):
        yield study, address


@pytest.fixture
def visit(browser, served):
    """Opens a new tab in one browser."""
    context = browser.new_context()
    context.set_default_timeout(120_000)

    def opened(query=""):
        page = context.new_page()
        page.on("pageerror", lambda error: pytest.fail(str(error)))
        page.goto(served[1] + query)
        return page

    yield opened
    context.close()


def reach(page, step):
    page.wait_for_selector(f"[data-step={step}]")


def go_on(page, step, choosing=()):
    for position in choosing:
        page.click(f".hl-sentence >> nth={position}")
    page.click(".hl-next")
    reach(page, step)


def start(page):
    go_on(page, "tutorial")
    go_on(page, "document-1", choosing=(0, 1))
    return page


def finish(page):
    go_on(page, "why-1", choosing=(0, 1))
    go_on(page, "done")
    return page


def stored(served, annotator):
    study = hl.load(served[0])
    marks = study.highlights.merge(study.sentences, on=["document", "sentence"])
    return sorted(marks.loc[marks["annotator"] == annotator, "text"])


def test_a_stale_tab_is_told_and_asks_why_of_the_stored_sentences(visit, served):
    first, second = start(visit("?participant=tabs")), visit("?participant=tabs")
    reach(second, "document-1")
    go_on(first, "why-1", choosing=(2, 3))
    go_on(second, "why-1", choosing=(7, 8))
    assert "was not saved" in second.inner_text(".hl-notice")
    first.fill("textarea", "Half a thought")
    first.reload()
    assert first.input_value("textarea") == "Half a thought"
    expected = ["The story tells of thing 2.", "The story tells of thing 3."]
    assert stored(served, "tabs") == expected
    for page in (first, second):
        assert page.locator("textarea + .hl-chosen li").all_inner_texts() == expected
    go_on(first, "done")
    assert first.evaluate("localStorage.length") == 0


def test_the_screen_locks_while_saving_and_a_reload_sends_the_same_answer(visit, served):
    page = start(visit("?participant=outage"))
    page.click(".hl-sentence >> nth=4")
    page.reload()
    page.click(".hl-sentence >> nth=5")
    page.route("**/api*", lambda route: route.abort())
    page.click(".hl-next")
    page.wait_for_selector("text=not saved yet")
    page.click(".hl-sentence >> nth=4", force=True)
    assert page.locator(".hl-sentence[aria-pressed=true]").count() == 2
    with page.expect_request("**/api*") as retry:
        pass
    assert retry.value.post_data_json["waited"] > 0
    page.reload()
    page.unroute("**/api*")
    reach(page, "why-1")
    expected = ["The story tells of thing 4.", "The story tells of thing 5."]
    assert page.locator(".hl-chosen li").all_inner_texts() == stored(served, "outage") == expected


def test_a_shared_browser_asks_who_is_there(visit, served):
    first = start(visit())
    first.reload()
    reach(first, "document-1")
    second = visit()
    reach(second, "returning")
    assert "thing" not in second.inner_text("body")
    second.click(".hl-resume")
    reach(second, "document-1")
    finish(second).goto(served[1] + "?")
    reach(second, "returning")
    first.goto("about:blank")
    first.goto(served[1])  # the next person uses the tab that was left open
    reach(first, "returning")
    assert "C0DE" not in first.inner_text("body")
    first.click(".hl-restart")
    reach(first, "consent")
    assert start(first).inner_text(".hl-count") == "2"


def test_a_tab_stays_with_the_person_who_began_it(visit, served):
    finish(start(visit("?participant=earlier")))
    before = set(hl.load(served[0]).highlights["annotator"])
    ann = start(visit())
    ben = visit()
    ben.click(".hl-restart")
    reach(ben, "consent")
    go_on(start(ben), "why-1", choosing=(8, 9))
    ben.fill("textarea", "Unsent by Ben")
    go_on(ann, "why-1", choosing=(5, 6))
    ann.reload()
    reach(ann, "why-1")
    picks = [[f"The story tells of thing {s}." for s in pair] for pair in ((5, 6), (8, 9))]
    assert (ann.input_value("textarea"), ann.locator(".hl-chosen li").all_inner_texts()) == ("", picks[0])
    go_on(ann, "done")
    people = set(hl.load(served[0]).highlights["annotator"]) - before
    assert sorted(stored(served, who) for who in people) == picks
    again = visit()  # The browser's cookie is still Ben's.
    again.click(".hl-resume")
    assert again.input_value("textarea") == "Unsent by Ben"


def test_consent_in_a_tab_left_open_does_not_join_whoever_began_meanwhile(visit):
    waiting = visit()
    reach(waiting, "consent")
    start(visit())
    go_on(waiting, "returning")
    assert "thing" not in waiting.inner_text("body")


def test_the_code_is_discarded_only_after_a_question(visit):
    page = finish(start(visit()))
    page.dblclick(".hl-restart")
    assert "cannot be shown again" in page.inner_text(".hl-question")
    page.click(".hl-keep")
    page.reload()
    assert page.inner_text(".hl-code") == "C0DE"
    page.click(".hl-restart")
    page.click(".hl-restart")
    reach(page, "consent")


def test_a_second_session_shows_no_code_and_no_way_to_submit(visit):
    link = "?PROLIFIC_PID=W9&SESSION_ID="
    assert finish(start(visit(link + "A1"))).inner_text(".hl-code") == "C0DE"
    again = visit(link + "A2")
    again.wait_for_selector("text=You have already taken part")
    assert again.locator(".hl-code, .hl-next").count() == 0
    assert again.title() == "Rain & <shine>"
