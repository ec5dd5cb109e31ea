"""People mark words in headless Chromium, by mouse, touch and keyboard, and the study has exactly those words."""

from urllib.parse import urlsplit

import pytest

import hlstudy as hl
from builders import frame, rows, write
from serving import serving

pytestmark = pytest.mark.xdist_group("browser")
ARABIC = "هَطَلَ المطر في اليوم الأول."
TEXT = f"The 👩‍👩‍👧 old cafe\u0301 <b> 𝒜lpha closed on Monday after heavy rain. 東京は雨です。\n\n{ARABIC}"
SUMMARIES = """
anonymize = false
[criteria.quality]
question = "How good is it?"
scale = [0, 4]
[collect]
texts = "summaries"
labels = { wrong = "The source says otherwise.", "<i>odd" = "" }
severities = ["minor", "major"]
"""
LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


class Marker:
    def __init__(self, browser, address, name, device):
        self.page = browser.new_context(**device).new_page()
        self.page.set_default_timeout(120_000)
        self.page.on("pageerror", lambda error: pytest.fail(str(error)))
        self.by_touch = device is PHONE
        self.page.goto(f"{address}?participant={name}")
        self.go_on_to("document-1")

    def go_on_to(self, wanted):
        """Passes the short screens, and the tutorial with nothing marked."""
        while (step := self.page.get_attribute("[data-step]", "data-step")) != wanted:
            if step == "tutorial":
                self.page.check(".hl-nothing input")
                for scale in self.page.locator("article fieldset").all():
                    scale.locator("input").first.check()
            self.page.click(".hl-next")
            self.page.wait_for_selector(f"[data-step]:not([data-step={step}])")

    def word(self, text):
        return self.page.locator(f".hl-word:text-is('{text}')")

    def hit(self, *targets):
        for target in targets:
            element = self.page.locator(target) if isinstance(target, str) else target
            element.tap() if self.by_touch else element.click()

    def choose(self, *values):
        self.hit(*(f"input[value='{value}']" for value in values))

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)


def by_mouse(person):
    person.word("closed").drag_to(person.word("The"))
    person.choose("wrong", "major")
    person.word("𝒜lpha").drag_to(person.word("on"))
    person.choose("minor", "wrong")
    person.hit(".hl-tag >> nth=1", person.word("Monday"))
    person.page.reload()  # in the middle of a change
    person.choose("<i>odd")
    person.hit(person.word("rain"))
    person.choose("wrong", "minor")
    person.hit(".hl-drop >> nth=2")
    assert person.page.locator(".hl-tag").all_inner_texts() == ["wrong · major", "<i>odd · minor"]
    assert person.page.is_disabled(".hl-next")
    person.choose(0)


def by_touch(person):
    person.hit(".hl-nothing input", person.word("東"), person.word("雨"))
    person.choose("wrong", "minor")
    person.hit(person.word("هَطَلَ"), person.word("المطر"))
    person.choose("<i>odd", "major", 3)
    assert not person.page.is_checked(".hl-nothing input")
    assert person.word("هَطَلَ").bounding_box()["x"] > person.word("المطر").bounding_box()["x"]
    assert person.page.get_attribute(".hl-markable > :last-child", "dir") == "rtl"
    assert person.page.evaluate("document.documentElement.scrollWidth") == 375


def by_keyboard(person):
    person.press("ArrowRight ArrowRight Shift+ArrowRight Enter ArrowDown Enter Enter")
    person.press("End Space Escape Space ArrowRight Space Enter Enter ArrowDown Enter")
    person.press("Tab Enter ArrowUp Escape")  # a change that is taken back
    person.press("Tab Tab Tab Tab Tab ArrowRight ArrowRight")


def test_marks_in_a_summary_survive_a_reload_an_outage_and_a_restart(browser, tmp_path):
    files = {
        "raw/documents.csv": frame("document text", ("d", "Rain fell on the town for many days. " * 60)),
        "raw/summaries.csv": frame("document system text", ("d", "secret", TEXT)),
        "study.toml": SUMMARIES,
    }
    study = write(tmp_path, files)
    with serving(study, "mark") as (address, _):
        ways = {"mouse": (LAPTOP, by_mouse), "touch": (PHONE, by_touch), "keys": (LAPTOP, by_keyboard)}
        people = []
        for name, (device, mark) in ways.items():
            people.append(person := Marker(browser, address, name, device))
            assert "secret" not in person.page.content()
            mark(person)
    for person in people:
        person.page.press(".hl-next", "Enter")
        person.page.wait_for_selector("text=not saved yet")
    with serving(study, "mark", urlsplit(address).port):
        for person in people:
            person.page.wait_for_selector("[data-step]:not([data-step=document-1])")
            person.go_on_to("done")

    loaded = hl.load(study)
    assert sorted(rows(loaded.summary_highlights, "annotator text label severity")) == [
        ("keys", "old cafe\u0301", "<i>odd", "minor"),
        ("keys", "اليوم الأول", "wrong", "major"),
        ("mouse", "The 👩‍👩‍👧 old cafe\u0301 <b> 𝒜lpha closed", "wrong", "major"),
        ("mouse", "𝒜lpha closed on Monday", "<i>odd", "minor"),
        ("touch", "هَطَلَ المطر", "<i>odd", "major"),
        ("touch", "東京は雨", "wrong", "minor"),
    ]
    assert sorted(rows(loaded.ratings, "annotator rating")) == [("keys", 2), ("mouse", 0), ("touch", 3)]


def test_a_document_without_labels_takes_marks_or_nothing(browser, tmp_path):
    study = write(
        tmp_path, {"raw/documents.csv": frame("document text", ("d", TEXT)), "study.toml": "anonymize = false"}
    )
    with serving(study, "mark") as (address, _):
        some, none = Marker(browser, address, "some", LAPTOP), Marker(browser, address, "none", PHONE)
        for _ in range(2):  # the same mark twice is one mark
            some.word("old").drag_to(some.word("𝒜lpha"))
        some.hit(some.word("heavy"), some.word("rain"), some.word("Monday"), ".hl-mark-done")
        assert none.page.is_disabled(".hl-next")
        none.hit(".hl-nothing input")
        for person in (some, none):
            person.go_on_to("done")

    loaded = hl.load(study)
    words = ["Monday", "heavy rain", "old cafe\u0301 <b> 𝒜lpha"]
    assert sorted(rows(loaded.spans, "annotator text")) == [("some", text) for text in words]
    assert sorted(loaded.assignments["annotator"]) == ["none", "some"]
