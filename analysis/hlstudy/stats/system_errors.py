"""Errors of systems' means and of all their differences at once, from sums over raters and over documents."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtridf

from hlstudy.stats.arrays import Bools, Floats, Ints, combined, ratio, total
from hlstudy.stats.caveats import Caveat
from hlstudy.stats.intervals import Estimates, t_quantile
from hlstudy.stats.panel import of_differences
from hlstudy.stats.shared_noise import membership
from hlstudy.stats.system_means import Model

SATTERTHWAITE_FROM = 5.5
"""With fewer degrees of freedom for raters, Satterthwaite's approximation rejects too often."""
_SIMILAR_ARMS = 2
"""Welch's degrees of freedom hold their level while one system has at most this many times the other's raters."""
_ALL = 1 - 1e-9


def own_weight(rater_df: Floats) -> Floats:
    """How far a pooled variance moves towards a larger one of a pair's own: a ninth for 3 raters, a third for 6.

    Chosen by simulation: less lets systems that divide the raters be separated falsely, and more costs power.
    """
    return (rater_df - 1) / (rater_df + 7)


def joined_df(variance: Floats, by_document: Floats, by_rater: Floats, document_df: Floats, rater_df: Floats) -> Floats:
    """Satterthwaite's (1946) degrees of freedom for a variance built from these two, and never under the fewer."""
    fewer = np.minimum(document_df, rater_df)
    satterthwaite = ratio(variance**2, by_document**2 / document_df + by_rater**2 / rater_df)
    capped = np.minimum(np.fmax(satterthwaite, fewer), document_df + rater_df)
    return np.where(np.round(rater_df, 6) < SATTERTHWAITE_FROM, fewer, capped)


@dataclass(frozen=True)
class Parts:
    """What the variance of each of several estimates is made of. Both one-way variances include the noise."""

    by_document: Floats
    by_rater: Floats
    taste: Floats
    """What raters add to the variance by document. As an unbiased estimate, it can be negative."""
    document_df: Floats
    rater_df: Floats
    one_document: Bools
    one_rater: Bools
    pooled: Bools
    least: Floats | float = 0

    @property
    def variance(self) -> Floats:
        two_way = self.by_document + np.maximum(self.taste, 0)
        return np.maximum(np.maximum(two_way, self.by_rater), self.least)

    @property
    def df(self) -> Floats:
        joined = joined_df(self.variance, self.by_document, self.by_rater, self.document_df, self.rater_df)
        return np.select(
            [self.one_rater, self.one_document, self.pooled],
            [self.document_df, self.rater_df, joined],
            np.minimum(self.document_df, self.rater_df),
        )

    def pooling(self, among: Bools, exposure: Floats, df: float) -> "Parts":
        """Pool the raters' parts ``among`` some estimates, each of which has them in proportion to its exposure.

        Raters may disagree more on some systems. So an estimate whose own part is larger than the pooled one moves
        towards its own, as a moderated variance does (Smyth, 2004). None moves down.
        """
        weight = own_weight(self.rater_df)

        def pooled(own: Floats) -> Floats:
            common = exposure * own[among].sum() / exposure[among].sum()
            return np.where(among, common + weight * np.maximum(own - common, 0), own)

        taste = pooled(self.taste)
        # The noise in the variance by rater is well measured, and differs between systems, so it stays each one's own.
        by_rater = np.maximum(self.by_rater - self.taste + taste, 0)
        rater_df = np.where(among, np.maximum(df, self.rater_df), self.rater_df)
        return replace(self, taste=taste, by_rater=by_rater, rater_df=rater_df, pooled=among)

    def resting_on(self, links: Floats) -> "Parts":
        """Where fewer documents link two systems than either has, those are the clusters that count."""
        clusters = self.document_df + 1
        fewer = np.clip(links, 2, clusters)
        correction = (1 - 1 / clusters) / (1 - 1 / fewer)
        return replace(self, by_document=self.by_document * correction, document_df=fewer - 1)

    def holding_raters(self, held: Bools) -> "Parts":
        """Where raters are ``held`` fixed, only documents vary, as if the whole panel were one rater."""
        return replace(
            self,
            by_rater=np.where(held, 0, self.by_rater),
            taste=np.where(held, 0, self.taste),
            one_rater=self.one_rater | held,
        )

    def short_of_raters(self, confidence_level: float) -> Bools:
        """Whether twice the raters would narrow the interval more than twice the documents."""

        def width(halved: Floats, doubled: Parts) -> Floats:
            return t_quantile(doubled.df, confidence_level) * np.sqrt(self.variance - halved / 2)

        more_raters = width(self.by_rater, replace(self, rater_df=2 * self.rater_df + 1))
        more_documents = width(self.by_document, replace(self, document_df=2 * self.document_df + 1))
        fewer_raters = self.rater_df < self.document_df - 1e-6
        short = np.where(self.variance > 0, more_raters < more_documents * _ALL, fewer_raters)
        return short & ~self.one_rater


@dataclass(frozen=True)
class Differences:
    found: Estimates
    parts: Parts
    lone: Bools

    def short_of_raters(self, confidence_level: float) -> Bools:
        """Whether more raters would help more than more documents."""
        return self.parts.short_of_raters(confidence_level) | self.lone


class SystemErrors:
    """Two-way cluster-robust errors (Cameron, Gelbach and Miller, 2011) of a model's means and differences.

    With ``fixed`` raters they are clustered by document alone, and hold for these raters on new documents.
    """

    def __init__(self, model: Model, *, fixed: bool, order_tracks: bool = False) -> None:
        self.model, self._fixed, self._order_tracks = model, fixed, order_tracks
        self._panel = model.panel
        clusters = model.views.clusters
        self._by_rater = self._sandwich(clusters.annotator, model.bread)
        self._by_document = self._sandwich(clusters.document, model.bread_across_raters)
        self._by_both = self._sandwich(clusters.both, model.bread_across_raters)

    def means(self, confidence_level: float) -> Estimates:
        panel, each = self._panel, np.arange(self.model.views.systems)
        own = self._parts(np.diag(self._by_rater), np.diag(self._by_document), np.diag(self._by_both), each, each)
        parts, df = own, own.df
        among = panel.few & ~own.one_rater & ~own.one_document
        if self._fixed:
            parts = own.holding_raters(np.ones(len(each), dtype=bool))
            df = parts.df
        elif among.any():
            parts = own.pooling(among, panel.on_raters, panel.interaction_df(each[among]))
            # Leniency moves all systems together, so pooling tells no more about it. That part of the variance keeps
            # the raters' own t, and the rest gets the pooled one.
            leniency = self._by_rater[np.ix_(among, among)].mean()
            share = np.clip(np.nan_to_num(ratio(leniency, parts.variance)), 0, 1)
            t_own, t_pooled = t_quantile(own.df, confidence_level), t_quantile(parts.df, confidence_level)
            needed = np.sqrt(share * t_own**2 + (1 - share) * t_pooled**2)
            df = np.where(among, stdtridf((1 + confidence_level) / 2, needed), df)
        found = self._estimates(self.model.values, own, parts, df)
        found = found.noting(Caveat.LONE_RATER, panel.lone).withheld(Caveat.NEVER_COMPARED, np.isnan(found.value))
        # A plain mean says only what happened, whatever the order.
        return _unless_order_tracks(found, self._order_tracks and self.model.method != "means")

    def differences(self, a: Ints, b: Ints) -> Differences:
        """Each system a minus its b."""
        model, panel = self.model, self._panel
        by_rater, by_document, by_both = (
            _differences(v, a, b) for v in (self._by_rater, self._by_document, self._by_both)
        )
        own = self._parts(by_rater, by_document, by_both, a, b)
        apart = model.group[a] != model.group[b]
        within_comparisons = model.method == "within comparisons"
        unlinked = apart & within_comparisons
        links = np.full(len(a), np.inf)  # the number of documents, or comparisons, on which a difference rests
        if model.unit_variance is not None:
            from_noise = of_differences(model.unit_variance, a, b)
            own = replace(own, least=np.where(apart, 0, model.noise_floor * from_noise))
            links = panel.joining_documents(a, b)
            if within_comparisons:
                links = np.minimum(links, 2 / from_noise)
            same_sole_document = (panel.own_documents[a] == 1) & (panel.own_documents[b] == 1)
            links[apart | same_sole_document] = np.inf
        own = self._with_welch(own.resting_on(links), a, b)
        same_sole_rater = own.one_rater & (panel.imbalance(a, b) == 0)
        lone = (panel.lone[a] | panel.lone[b]) & ~same_sole_rater
        linked = panel.linked(a, b) | within_comparisons

        # Only tastes can be pooled. Where leniency is left in a difference, the pair keeps its own variance.
        adjusted = ~apart & (model.method != "means")
        without_leniency = panel.linked(a, b) & (adjusted | panel.same_raters(a, b))
        among = (panel.few[a] | panel.few[b]) & without_leniency
        among &= ~(unlinked | lone | own.one_rater | own.one_document)
        parts = own
        if among.any():
            parts = own.pooling(among, panel.exposure(a, b), panel.interaction_df(np.union1d(a[among], b[among])))
        if self._fixed:
            parts = parts.holding_raters(linked)

        found = self._estimates(model.values[a] - model.values[b], own, parts, parts.df)
        if self._fixed:
            found = found.noting(Caveat.OTHER_RATERS, ~linked)
        found = found.noting(Caveat.NO_SHARED_DOCUMENTS, apart).withheld(Caveat.BARELY_LINKED, links < 1 + 1e-6)
        found = found.withheld(Caveat.LONE_RATER, lone).withheld(Caveat.NOT_LINKED, unlinked)
        found = replace(found, value=np.where(unlinked, np.nan, found.value))
        return Differences(_unless_order_tracks(found, self._order_tracks), parts, lone)

    def lead_differences(self, a: Ints, b: Ints) -> Estimates:
        """How far each of ``a`` leads the average of ``a``, less how far its ``b`` leads the average of ``b``.

        The systems of each side must be linked. A lead is a contrast c, whose variance is c'Vc in each clustering.
        """
        model, panel = self.model, self._panel
        each = np.eye(model.views.systems)
        # How large a lead shows depends on the number of rivals, so both sides are put on one scale.
        stretch = np.broadcast_to(model.stretch, len(each))
        on_one_scale = each[a] / stretch[a, None] - each[b] / stretch[b, None]
        contrasts = (on_one_scale - on_one_scale.mean(axis=0)) * (stretch[a] + stretch[b]).mean() / 2

        def variance(covariance: Floats) -> Floats:
            found: Floats = ((contrasts @ covariance) * contrasts).sum(axis=1)
            return found

        own = self._parts(variance(self._by_rater), variance(self._by_document), variance(self._by_both), a, b)
        if model.unit_variance is not None:
            own = replace(own, least=model.noise_floor * variance(model.unit_variance))

        # As for pairs, only tastes can be pooled: leniency cancels in a lead if raters link the systems of its side.
        linked = all(panel.linked(side, np.roll(side, 1)).all() for side in (a, b))
        among = (panel.few[a] | panel.few[b]) & linked & ~own.one_rater & ~own.one_document
        parts = own
        if among.any():
            parts = own.pooling(among, panel.on_raters[a] + panel.on_raters[b], self._df_of_tastes(a[among], b[among]))

        # A side with one rater or one document shows nothing of how they vary, unless both sides have that very one.
        lone = (panel.lone[a] | panel.lone[b]) & ~(own.one_rater & (panel.imbalance(a, b) == 0))
        sole_document = np.minimum(panel.own_documents[a], panel.own_documents[b]) == 1
        sole_document &= model.views.clusters.document.max() > 0
        values = np.nan_to_num(model.values)  # Systems without a value are in no contrast.
        found = self._estimates((contrasts @ values).round(10), own, parts, parts.df)
        found = found.withheld(Caveat.GROUP_OF_ONE, lone | sole_document)
        return _unless_order_tracks(found, self._order_tracks or any(map(model.views.order_tracks, (a, b))))

    def _df_of_tastes(self, a: Ints, b: Ints) -> float:
        """Of the leads of two sides. If their raters differ, each brings its degrees of freedom (Welch, 1947)."""
        df = np.array([self._panel.interaction_df(side) for side in (a, b)])
        if df.min() < SATTERTHWAITE_FROM or (self._panel.imbalance(a, b) < 1).any():
            return float(df.min())
        blocks = [self._by_rater[np.ix_(side, side)] for side in (a, b)]
        of_leads = np.array([np.trace(block) - block.sum() / len(block) for block in blocks])  # summed over systems
        return float(np.fmax(ratio(of_leads.sum() ** 2, (of_leads**2 / df).sum()), df.min()))

    def _with_welch(self, parts: Parts, a: Ints, b: Ints) -> Parts:
        """Where two systems have different raters, each side brings its degrees of freedom (Welch, 1947)."""
        raters, own = 1 / self._panel.on_raters, np.diag(self._by_rater)
        df = np.maximum(raters - 1, 1)
        welch = ratio((own[a] + own[b]) ** 2, own[a] ** 2 / df[a] + own[b] ** 2 / df[b])
        similar = np.maximum(raters[a], raters[b]) <= _SIMILAR_ARMS * np.minimum(raters[a], raters[b])
        applies = (self._panel.imbalance(a, b) == 1) & similar & (self.model.method != "within comparisons")
        return replace(parts, rater_df=np.where(applies, np.fmax(welch, parts.rater_df), parts.rater_df))

    def _sandwich(self, cluster: Ints, bread: Floats) -> Floats:
        """The covariance of the values, with one kind of cluster.

        A cluster that holds the share h of what is known about a system counts 1 / (1 - h) times (Bell and
        McCaffrey, 2002), which for G equal clusters is the usual G / (G - 1).
        """
        cell = combined(cluster, self.model.views.system)
        share = total(cell, self._panel.weight)[cell]
        factor = np.where(share < _ALL, 1 / np.sqrt(np.maximum(1 - share, 1e-9)), 0)
        sums = membership(cluster, factor) @ self.model.errors
        covariance: Floats
        if sums.shape[0] <= sums.shape[1]:  # The same product either way, in the order that keeps it small.
            influence = sums @ bread.T
            covariance = influence.T @ influence
        else:
            covariance = bread @ (sums.T @ sums) @ bread.T
        return covariance

    def _parts(self, by_rater: Floats, by_document: Floats, by_both: Floats, a: Ints, b: Ints) -> Parts:
        """With concentrations q, V = ((1 - qr) Vr + (1 - qd) Vd - (1 - qb) Vb) / (1 - qr - qd + qb) is unbiased.

        In a complete design it is the analysis of variance's (MS raters + MS documents - MS residual) / RD.
        """
        panel = self._panel
        qr, qd, qb = ((q[a] + q[b]) / 2 for q in (panel.on_raters, panel.on_documents, panel.on_both))
        crossing = np.round(1 - qr - qd + qb, 12)  # 0 with one rater or one document, which leaves one clustering
        two_way = ratio((1 - qr) * by_rater + (1 - qd) * by_document - (1 - qb) * by_both, crossing)
        # Below this, a variance is rounding error.
        scores = self.model.views.score
        tiny = 1e-20 + 1e-10 * scores.var() / len(scores)

        def df(concentration: Floats) -> Floats:
            """Of the system that has the fewer clusters."""
            return np.maximum(1 / np.maximum(concentration[a], concentration[b]) - 1, 1)

        return Parts(
            by_document=np.where(by_document > tiny, by_document, 0),
            by_rater=np.where(by_rater > tiny, by_rater, 0),
            taste=np.where(np.abs(two_way - by_document) > tiny, two_way - by_document, 0),
            document_df=df(panel.on_documents),
            rater_df=df(panel.on_raters),
            one_document=qd > _ALL,
            one_rater=qr > _ALL,
            pooled=np.zeros(len(a), dtype=bool),
        )

    def _estimates(self, value: Floats, own: Parts, parts: Parts, df: Floats) -> Estimates:
        """``own`` are the parts before raters were pooled or held fixed."""
        constant = parts.variance == 0
        # Without variation there is a sign test, which counts real clusters and not pooled degrees of freedom.
        df = np.where(constant & ~parts.one_rater, own.df, df)
        found = Estimates(value, np.sqrt(parts.variance), df)
        found = found.noting(Caveat.ONE_ANNOTATOR, own.one_rater).noting(Caveat.ONE_DOCUMENT, own.one_document)
        found = found.withheld(Caveat.NO_VARIATION, constant)
        found = found.withheld(Caveat.ONE_VALUE, parts.one_rater & own.one_document)
        found = found.withheld(Caveat.ONE_OF_EACH, own.one_rater & own.one_document)
        if self.model.sides:
            return found.noting(self.model.sides, np.ones(len(value), dtype=bool))
        return found


def _unless_order_tracks(found: Estimates, tracks: bool) -> Estimates:
    return found.withheld(Caveat.ORDER_TRACKS, np.ones(len(found.value), dtype=bool)) if tracks else found


def _differences(covariance: Floats, a: Ints, b: Ints) -> Floats:
    """The variances of a minus b, and exactly 0 where the subtraction leaves only rounding error."""
    variance = of_differences(covariance, a, b)
    return np.where(variance > 1e-12 * (covariance[a, a] + covariance[b, b]), variance, 0)
