"""How much of the agreement position alone explains."""

import numpy as np

from hlstudy.stats.arrays import Floats, Ints, mean_by, ratio

_FOLDS = 10


def position_terms(position: Ints, length: Ints) -> Floats:
    """Smooth and sharp functions of a sentence's place, counted from the start, from the end, and relatively."""
    relative = (position + 0.5) / length
    sharp = [position == 0, position == 1, position == length - 1]
    return np.column_stack([*sharp, np.exp(-position / 4), np.log1p(position), relative, relative**2])


def position_alphas(document: Ints, position: Ints, share: Floats, size: int) -> Floats:
    """For each document, the alpha of people who follow the other documents' position profile and nothing else.

    ``share`` is the share of annotators who marked each sentence. Alpha is the variance of those shares
    over p (1 - p); its covariance with a profile fitted elsewhere is the part that position accounts for.
    """
    mean = mean_by(document, share, size)[document]
    standard = ratio(share - mean, np.sqrt(mean * (1 - mean)))
    terms = position_terms(position, np.bincount(document)[document])
    terms -= np.column_stack([mean_by(document, term)[document] for term in terms.T])
    usable = np.isfinite(standard)
    fold = np.unique(document, return_inverse=True)[1] % _FOLDS
    fitted = np.full(len(share), np.nan)
    for held_out in np.unique(fold):
        train = usable & (fold != held_out)
        if train.any():
            x = terms[train]
            slopes = np.linalg.lstsq(x.T @ x, x.T @ standard[train], rcond=1e-10)[0]
            fitted[fold == held_out] = terms[fold == held_out] @ slopes
    return mean_by(document, fitted * standard, size)
