"""The ``rank`` column: numbers, or the words of best-worst scaling."""

import pandas as pd

from hlstudy.study.building.cells.cells import NO_NUMBER, with_numbers
from hlstudy.study.building.reading import Reading

_CHOICES = ("best", "worst")
_COMPARISON = ["criterion", "annotator", "document", "comparison"]


def checked_ranks(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Numbers stay in ``rank``, and "best" and "worst" move to ``choice``.

    A blank is a skipped answer among numbers. Beside a best or worst, it is a system that was neither.
    """
    words = frame["rank"].str.lower().str.rstrip(".")
    chosen = words.isin(_CHOICES)
    frame = frame.assign(choice=words.where(chosen), rank=frame["rank"].mask(chosen | words.isin(NO_NUMBER)))
    frame = with_numbers(frame, "rank", reading)
    frame = reading.refuse(
        frame,
        frame["rank"].notna() & _beside_a_choice(frame, ["criterion"]),
        lambda row: f"rank is {row['rank']:g}, where other rows say best or worst",
        "Use numbers throughout, or best, worst and blank. Two tasks can each have their own criterion.",
    )
    answered = frame["rank"].notna() | _beside_a_choice(frame, _COMPARISON)
    return reading.without("rankings", frame, ~answered, "skipped: no rank")


def _beside_a_choice(frame: pd.DataFrame, key: list[str]) -> pd.Series:
    return frame.groupby(key, dropna=False)["choice"].transform("count") > 0
