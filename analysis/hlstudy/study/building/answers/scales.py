"""Ratings that cannot be ratings: outside their scale, or a code for no answer."""

import numpy as np
import pandas as pd

from hlstudy.errors import toml_key
from hlstudy.stats.arrays import Floats
from hlstudy.study.building.reading import Reading
from hlstudy.study.schema import COLLECTED_HERE
from hlstudy.study.settings.whole import Criterion, Settings

_USUAL_CODES = (-9999, -999, -99, -98, -97, -88, -77, -66, -9, 97, 98, 99, 888, 998, 999, 9999)
_MOST_CODES = 3
_ENOUGH_TO_SHOW_A_SCALE = 20


def on_scale(frame: pd.DataFrame, column: str, settings: Settings, reading: Reading) -> pd.DataFrame:
    """``frame`` less the ratings or ranks that are refused. Our own server has checked its answers already."""
    refused = []
    ours = frame[COLLECTED_HERE].notna() if COLLECTED_HERE in frame else pd.Series(False, frame.index)
    for name, answers in frame[~ours & frame[column].notna()].groupby("criterion", sort=False):
        scale = settings.criteria.get(name, Criterion()).scale if column == "rating" else None
        kept = _checked(answers, column, name, scale, reading)
        refused.extend(answers.index.difference(kept.index))
    return frame.drop(index=refused) if refused else frame


def _checked(
    answers: pd.DataFrame, column: str, name: str, scale: tuple[float, float] | None, reading: Reading
) -> pd.DataFrame:
    values = answers[column]
    if scale:
        bad = ~values.between(*scale)
        why = f"outside the scale of {name!r}, {scale[0]:g} to {scale[1]:g}"
        otherwise = "Otherwise correct it, or the scale."
    else:
        bad = values.isin(far_off(values.to_numpy()))
        why = f"far from all others, which run from {values[~bad].min():g} to {values[~bad].max():g}"
        otherwise = "Otherwise correct it."
        if column == "rating":
            stated = f"criteria.{toml_key(name)}.scale = [{values.min():g}, {values.max():g}]"
            otherwise = f"If it is a real rating, start study.toml with: {stated}"
    codes = ", ".join(f"{code:g}" for code in sorted(values[bad].unique())[:_MOST_CODES])
    remedy = f"If it means no answer, put missing = [{codes}] under [read] in study.toml. {otherwise}"
    return reading.refuse(answers, bad, lambda row: f"the {column} {row[column]:g} is {why}", remedy)


def far_off(values: Floats) -> Floats:
    """The few whole numbers at either end that a wide gap parts from all other values."""
    distinct, counts = np.unique(values, return_counts=True)
    # The widest cut first, so that -99 is still found where 99 stands at the other end.
    for taken in range(_MOST_CODES, 0, -1):
        for below in range(taken + 1):
            rest = np.zeros(len(distinct), dtype=bool)
            rest[below : max(len(distinct) - (taken - below), 0)] = True
            if rest.sum() >= 2 and _are_codes(distinct[~rest], distinct[rest], counts[rest].sum(), len(values)):
                codes: Floats = distinct[~rest]
                return codes
    return distinct[:0]


def _are_codes(outer: Floats, rest: Floats, in_rest: int, in_all: int) -> bool:
    span = rest[-1] - rest[0]
    gap = np.maximum(rest[0] - outer, outer - rest[-1])
    scale_is_clear = in_rest >= _ENOUGH_TO_SHOW_A_SCALE and len(rest) >= 3 and in_rest > 0.8 * in_all
    usual = np.isin(outer, _USUAL_CODES) & (gap > np.where(outer < 0, span / 2, 2 * span))
    if rest[0] < 0:  # A scale with two signs may well reach -9.
        usual &= gap > 2 * span
    very_far = (outer % 1 == 0) & (gap > 2 * span) & scale_is_clear
    # Where most ratings are 8 to 10, a 1 is far off and still a rating. So is a 99 on a slider.
    on_a_usual_scale = (outer >= 0) & (outer <= (100 if rest[-1] > 11 else 10))
    # -1 and 9 are codes too, but only a great many ratings show that they are not the scale's end.
    near_code = ((outer == -1) & (rest[0] >= 1)) | ((outer == 9) & (rest[-1] <= 5))
    return bool((((usual | very_far) & ~on_a_usual_scale) | (near_code & scale_is_clear & (in_rest >= 100))).all())
