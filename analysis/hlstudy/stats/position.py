"""How much of the agreement position alone explains."""

import numpy as np

from hlstudy.stats.arrays import Floats, Ints, mean_by, ratio, total

_FOLDS = 10


def _terms(position: Ints, length: Ints) -> Floats:
    """Smooth and sharp functions of a sentence's place, counted from the start, from the end, and relatively."""
    relative = (position + 0.5) / length
    sharp = [position == 0, position == 1, position == length - 1]
    return np.column_stack([*sharp, np.exp(-position / 4), np.log1p(position), relative, relative**2])


def position_effects(document: Ints, position: Ints, share: Floats) -> tuple[Floats, Floats]:
    """Each sentence's lead over its document's mean share of marks, and what position predicts of it.

    Both are in units of sqrt(p (1 - p)), so that the variance of the first is alpha. The prediction is
    fitted on other documents, and the mean of their product is the alpha that position alone would give.
    """
    mean = mean_by(document, share)[document]
    standard = ratio(share - mean, np.sqrt(mean * (1 - mean)))
    terms = _terms(position, np.bincount(document)[document])
    terms -= np.column_stack([mean_by(document, term)[document] for term in terms.T])
    usable = np.isfinite(standard)
    fold = (np.cumsum(total(document, usable) > 0) % _FOLDS)[document]
    fitted = np.full(len(share), np.nan)
    for held_out in np.unique(fold):
        train = usable & (fold != held_out)
        if train.any():
            x = terms[train]
            slopes = np.linalg.lstsq(x.T @ x, x.T @ standard[train], rcond=1e-10)[0]
            fitted[fold == held_out] = terms[fold == held_out] @ slopes
    return standard, fitted
