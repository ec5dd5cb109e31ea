"""How much of the agreement position alone explains.

Each unit's share of marks is regressed on its place in its document, by least squares. The fit is cross-validated over
documents (Stone, 1974), so that it takes no credit for noise. Units are sentences or words, in reading order.
"""

import numpy as np

from hlstudy.stats.arrays import Floats, Ints, mean_by, ranges, ratio, total

_FOLDS = 10


def position_effects(lengths: Ints, share: Floats) -> tuple[Floats, Floats]:
    """Each unit's lead over its document's mean share of marks p, and what position predicts of it.

    Both are in units of sqrt(p (1 - p)), so that the variance of the first is alpha. The prediction is
    fitted on other documents, and the mean of their product is the alpha that position alone would give.
    ``lengths`` counts the units of each document.
    """
    lead = _standard_leads(lengths, share)
    usable = np.isfinite(lead)

    # The predictors depend only on a unit's place: its position, and its document's length.
    sizes, size_of_document = np.unique(lengths, return_inverse=True)
    terms = _centred_terms(sizes)
    first_place = np.cumsum(sizes) - sizes
    place = ranges(first_place[size_of_document], lengths)

    # Each fold's part of the normal equations X'X b = X'y.
    has_usable = total(np.repeat(np.arange(len(lengths)), lengths), usable, len(lengths)) > 0
    fold = np.repeat((np.cumsum(has_usable) % _FOLDS).astype(np.int8), lengths)
    parts = {}
    for number in range(_FOLDS):
        rows = np.flatnonzero(usable & (fold == number))
        if len(rows):
            x = terms.take(place[rows], axis=0)
            parts[number] = x.T @ x, x.T @ lead[rows]

    predicted = np.full(len(share), np.nan)
    for held_out in range(_FOLDS):
        training = [part for number, part in parts.items() if number != held_out]
        rows = np.flatnonzero(fold == held_out)
        if training and len(rows):
            xx, xy = (sum(side) for side in zip(*training, strict=True))
            slopes = np.linalg.lstsq(xx, xy, rcond=1e-10)[0]
            predicted[rows] = terms.take(place[rows], axis=0) @ slopes
    return lead, predicted


def _standard_leads(lengths: Ints, share: Floats) -> Floats:
    mean = mean_by(np.repeat(np.arange(len(lengths)), lengths), share, len(lengths))
    return ratio(share - np.repeat(mean, lengths), np.repeat(np.sqrt(mean * (1 - mean)), lengths))


def _centred_terms(lengths: Ints) -> Floats:
    """Sharp and smooth functions of each place in a document of each length, less their mean in that document."""
    document = np.repeat(np.arange(len(lengths)), lengths)
    position, length = ranges(np.zeros_like(lengths), lengths), lengths[document]
    relative = (position + 0.5) / length
    sharp = [position == 0, position == 1, position == length - 1]
    smooth = [np.exp(-position / 4), np.log1p(position), relative, relative**2]
    return np.column_stack([term - mean_by(document, term)[document] for term in (*sharp, *smooth)])
