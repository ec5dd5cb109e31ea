"""What smaller panels would have given: alpha over nested subsets, and the overlap of disjoint halves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlstudy.stats.alpha import binary_alpha
from hlstudy.stats.arrays import Bools, Floats, Ints, ratio


class Stack(NamedTuple):
    """The marks of some documents that have the same number of readers, so that one step serves them all."""

    marks: Bools
    """By document, person and unit. A shorter document is filled up with unmarked units."""
    units: Ints

    @property
    def is_unit(self) -> Bools:
        return np.arange(self.marks.shape[2]) < self.units[:, None]

    def orders(self, n_resamples: int, rng: np.random.Generator) -> NDArray[np.intp]:
        """Random orders of each document's people, as rows of `passes`: by place, document and resample."""
        documents, people, _ = self.marks.shape
        orders = rng.random((documents, n_resamples, people)).argsort(axis=2).transpose(2, 0, 1)
        rows: NDArray[np.intp] = orders + people * np.arange(documents)[:, None]
        return rows

    @property
    def passes(self) -> Bools:
        """A row for each document and person."""
        return self.marks.reshape(-1, self.marks.shape[2])


def subset_alphas(stack: Stack, n_resamples: int, rng: np.random.Generator) -> Floats:
    """Alpha of random subsets of 2 to all annotators: a row for each document and size, a column for each resample.

    Each resample adds people one at a time to running counts, so a size costs no more than one person.
    """
    documents, people, units = stack.marks.shape
    exact = np.float32 if people**2 * units < 2**24 else np.float64  # The narrower is exact up to there, and faster.
    rows = np.ascontiguousarray(stack.passes[:, stack.passes.any(axis=0)], dtype=exact)
    orders = stack.orders(n_resamples, rng)
    counts = np.zeros((documents, n_resamples, rows.shape[1]), dtype=exact)
    squares = np.empty(orders.shape)
    for size, newcomers in enumerate(orders):
        counts += rows.take(newcomers, axis=0)
        squares[size] = np.einsum("dij,dij->di", counts, counts)
    sizes = np.arange(1.0, people + 1)[:, None, None]
    alphas = binary_alpha(sizes, stack.units[:, None], stack.passes.sum(axis=1)[orders].cumsum(axis=0), squares)
    return alphas[1:].swapaxes(0, 1).reshape(-1, n_resamples)


def mean_and_band(samples: Floats, confidence_level: float) -> Floats:
    """The mean and the central band of each row's defined values, as three columns."""
    ordered = np.sort(samples, axis=1)
    count = np.isfinite(ordered).sum(axis=1)
    tails = np.array([1 - confidence_level, 1 + confidence_level]) / 2
    band = np.take_along_axis(ordered, np.rint(np.maximum(count - 1, 0)[:, None] * tails).astype(int), axis=1)
    return np.column_stack([ratio(np.nansum(ordered, axis=1), count), band])


def top_share(counts: NDArray[np.number], k: int | Ints) -> Floats:
    """For each row of counts, each unit's chance of being among the top k if ties are broken at random.

    Units above the k-th highest count are certain, and those tied with it share the places that are left.
    """
    k = np.broadcast_to(k, counts.shape[:-1])[..., None]
    cut = np.take_along_axis(np.sort(counts, axis=-1), -k, -1)  # With so many ties, sorting beats partitioning.
    above, tied = counts > cut, counts == cut
    ones = np.ones(counts.shape[-1])  # A product counts many short rows faster than a sum does.
    share: Floats = tied.astype(float)
    share *= ((k[..., 0] - above @ ones) / (share @ ones))[..., None]
    share += above
    return share


def half_overlaps(stack: Stack, k: Ints, n_resamples: int, rng: np.random.Generator) -> Floats:
    """The share of their top k that two disjoint groups have in common, by document, for groups of 1 to half the panel.

    The groups break their ties independently, so a unit is in both tops with the product of its two chances.
    """
    documents, people, units = stack.marks.shape
    half = people // 2
    groups = stack.orders(n_resamples, rng)[: 2 * half].reshape(2, half, documents, n_resamples)
    counts = np.zeros((2, documents, n_resamples, units), dtype=np.int32) - ~stack.is_unit[:, None]  # Filling is last.
    overlaps = np.empty((documents, half))
    for size in range(half):
        counts += stack.passes.take(groups[:, size], axis=0)
        first, second = top_share(counts, k[:, None])
        overlaps[:, size] = np.einsum("dij,dij->d", first, second) / (n_resamples * k)
    return overlaps
