"""What smaller panels would have given: alpha over nested subsets, and the overlap of disjoint halves."""

import numpy as np
from numpy.typing import NDArray

from hlstudy.stats.alpha import binary_alpha
from hlstudy.stats.arrays import Bools, Floats, ratio


def _orders(people: int, n_resamples: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """A random order of the people in each column."""
    return rng.random((n_resamples, people)).argsort(axis=1).T


def subset_alphas(marks: Bools, n_resamples: int, rng: np.random.Generator) -> Floats:
    """Alpha of random subsets of 2 to all annotators: a row for each size, a column for each resample.

    Each resample adds people one at a time to running counts, so a size costs no more than one person.
    """
    people, units = marks.shape
    exact = np.float32 if people**2 * units < 2**24 else np.float64  # The narrower is exact up to there, and faster.
    rows = marks[:, marks.any(axis=0)].astype(exact)
    orders = _orders(people, n_resamples, rng)
    counts = np.zeros((n_resamples, rows.shape[1]), dtype=exact)
    squares = np.empty((people, n_resamples))
    for size, newcomers in enumerate(orders):
        counts += rows.take(newcomers, axis=0)
        squares[size] = np.einsum("ij,ij->i", counts, counts)
    sizes = np.arange(1.0, people + 1)[:, None]
    return binary_alpha(sizes, units, marks.sum(axis=1)[orders].cumsum(axis=0), squares)[1:]


def mean_and_band(samples: Floats, confidence_level: float) -> Floats:
    """The mean and the central band of each row's defined values, as three columns."""
    ordered = np.sort(samples, axis=1)
    count = np.isfinite(ordered).sum(axis=1)
    tails = np.array([1 - confidence_level, 1 + confidence_level]) / 2
    band = np.take_along_axis(ordered, np.rint(np.maximum(count - 1, 0)[:, None] * tails).astype(int), axis=1)
    return np.column_stack([ratio(np.nansum(ordered, axis=1), count), band])


def top_share(counts: NDArray[np.number], k: int) -> Floats:
    """For each row of counts, each unit's chance of being among the top k if ties are broken at random.

    Units above the k-th highest count are certain, and those tied with it share the places that are left.
    """
    cut = np.sort(counts, axis=-1)[..., -k, None]  # With so many ties, sorting is faster than partitioning.
    above, tied = counts > cut, counts == cut
    places_left = k - np.count_nonzero(above, axis=-1, keepdims=True)
    chance_if_tied = places_left / np.count_nonzero(tied, axis=-1, keepdims=True)
    return np.where(tied, chance_if_tied, above)


def half_overlaps(marks: Bools, k: int, n_resamples: int, rng: np.random.Generator) -> Floats:
    """The share of their top k that two disjoint groups have in common, for groups of 1 to half the panel.

    The groups break their ties independently, so a unit is in both tops with the product of its two chances.
    """
    half = len(marks) // 2
    groups = marks[_orders(len(marks), n_resamples, rng)[: 2 * half]].reshape(2, half, n_resamples, -1)
    counts = np.zeros((2, n_resamples, marks.shape[1]), dtype=np.int32)
    overlaps = np.empty(half)
    for size in range(half):
        counts += groups[:, size]
        first, second = top_share(counts, k)
        overlaps[size] = np.vdot(first, second) / (n_resamples * k)
    return overlaps
