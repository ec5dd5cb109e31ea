"""Which columns of a wide table of ratings are its criteria."""

import pandas as pd
import pytest

import hlstudy as hl
from builders import write

BOOKKEEPING = ["order", "Position", "trial", "row", "Trial No.", "presentation_order", "story_id", "age", "Unnamed: 0"]


def wide(*columns):
    """All the numbers lie within 1 to 5 and differ between systems, so only a name can tell them apart."""
    keys = [(f"w{person}", f"d{document}", system) for person in range(3) for document in range(4) for system in "ab"]
    frame = pd.DataFrame(keys, columns=["annotator", "document", "system"])
    return frame.assign(**{column: (frame.index + shift) % 5 + 1 for shift, column in enumerate(columns)})


def criteria(study):
    return set(study.ratings["criterion"])


@pytest.mark.parametrize("column", BOOKKEEPING)
@pytest.mark.parametrize(("file", "names"), [("ratings.csv", {}), ("sheet.csv", {"annotator": "rater"})])
def test_a_column_that_numbers_the_rows_is_no_criterion(tmp_path, column, file, names):
    study = hl.load(write(tmp_path, {f"raw/{file}": wide("fluency", column, "word order").rename(columns=names)}))
    assert criteria(study) == {"fluency", "word order"}
    assert len(study.ratings) == 48
    assert f"gives it a section: {column}" in study.sources["note"].item()


def test_nor_is_it_in_a_frame_or_when_it_runs_past_the_scale():
    assert criteria(hl.Study.from_frames(ratings=wide("fluency").assign(trial=range(200, 224)))) == {"fluency"}


def test_a_section_makes_it_one(tmp_path):
    files = {"raw/ratings.csv": wide("fluency", "order", "trial"), "study.toml": "[criteria.order]\n"}
    assert criteria(hl.load(write(tmp_path, files))) == {"fluency", "order"}


def test_alone_it_is_refused(tmp_path):
    with pytest.raises(hl.StudyError, match=r"ratings\.csv"):
        hl.load(write(tmp_path, {"raw/ratings.csv": wide("order")}))
