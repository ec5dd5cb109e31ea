"""Readers who marked nothing leave no row in a table of marks."""

from dataclasses import replace

import pytest

import hlstudy as hl
from builders import frame, study_of

SENTENCES = frame("document sentence text", *((d, n, f"Part {n}.") for d in "abc" for n in range(4)))
MARKS = [("p", "a", 0, "x"), ("q", "a", 0, "x"), ("p", "b", 1, "x"), ("q", "b", 2, "y")]


def marked(*more, **settings):
    return study_of(
        sentences=SENTENCES, highlights=frame("annotator document sentence label", *MARKS, *more), **settings
    )


def warns(study, **options):
    return "marked nothing may be missing" in hl.mean_agreement(study, **options)["note"].item()


def test_only_marks_and_an_unread_document_are_said_beside_the_alpha():
    assert warns(marked()) and warns(marked(), label="x")
    first = hl.findings.agreement(hl.mean_agreement(marked())).partition(". ")[0]
    assert "alpha is" in first and first.endswith("readers who marked nothing may be missing")


def test_nothing_is_said_if_a_silent_reader_is_recorded_or_every_document_had_a_reader():
    assert not warns(marked(("r", "a", None, None)))
    assert not warns(marked(("r", "c", 0, "x")))
    assert not warns(marked(("r", "c", 0, "x"), exclude={"annotators": ["r"]}))
    assert "missing" not in hl.findings.agreement(hl.mean_agreement(marked(("r", "c", 0, "x"))))


@pytest.mark.parametrize("tool", ["hlstudy responses", "Label Studio", "INCEpTION", "Prodigy", "Potato"])
def test_nothing_is_said_of_a_tool_that_records_who_read(tool):
    study = marked()
    assert not warns(replace(study, tables={**study.tables, "sources": study.sources.assign(read_as=tool)}))
