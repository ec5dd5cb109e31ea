"""Findings about how close systems come to what people marked."""

import pandas as pd

from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Finding, Interval, Sentence, finding
from hlstudy.findings.standing import model_labelled, tied_at_top
from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.marking.picks import AS_BUILT_IN
from hlstudy.views.words import unit_of

_SAME_AMOUNT = 1.25
"""Systems pick different amounts if one picks more than this many times as much as another."""


def _named(table: pd.DataFrame, *methods: str) -> pd.Series:
    return table["system"].str.removesuffix(AS_BUILT_IN).isin(methods)


def _only_yardsticks(table: pd.DataFrame) -> bool:
    """If so, there is no system to hold against them, and none of them is a winner."""
    return bool((_named(table, "random", *FROM_MARKS) & (table["source"] == "built-in")).all())


def _closest(systems: pd.DataFrame, column: str, bounds: tuple[str, str], name: str, spec: str) -> list[Finding]:
    """The leader, and those whose intervals reach into its own. There is no test, so nobody is called behind."""
    leaders = tied_at_top(systems, column)
    best, others = systems.loc[systems[column].idxmax()], systems[~systems["system"].isin(leaders)]
    each = " each" if len(leaders) > 1 else ""
    clauses = [finding(Claim.CLOSEST, leaders, name=name, value=best[column], spec=spec, each=each)]
    rivals = others.loc[~(others[bounds[1]] < best[bounds[0]]), "system"]
    return [*clauses, finding(Claim.MAY_BE_AS_GOOD, rivals)] if len(rivals) else clauses


def _standings(table: pd.DataFrame, column: str, bounds: tuple[str, str], name: str, spec: str) -> list[Clauses]:
    """The leader of the whole table, then of each narrower group whose leader is not yet named."""
    systems = table[table["source"] != "reference"].dropna(subset=column)
    ranked = systems[systems["comparable"]]
    if _only_yardsticks(ranked):
        ranked = ranked[:0]
    groups = {
        None: ranked,
        Claim.OF_THE_REST: ranked[~_named(ranked, *FROM_MARKS)],
        Claim.OF_THIS_STUDY: ranked[ranked["source"] == "study"],
    }
    sentences: list[Clauses] = []
    named: set[str] = set()
    for among, group in groups.items():
        if len(group) and not named.intersection(leaders := tied_at_top(group, column)):
            named.update(leaders)
            lead = _closest(group, column, bounds, name, spec)
            sentences.append([finding(among), *lead] if among else lead)
    if not systems["comparable"].all():
        sentences.append(finding(Claim.FEW_DOCUMENTS, systems.loc[~systems["comparable"], "system"]))
    own = systems[systems["source"] == "study"]
    if len(own) and (own["documents"] < systems["documents"].max()).any():
        counts = tuple(f"{row.system} on {row.documents:,}" for row in own.sort_values("documents").itertuples())
        sentences.append(finding(Claim.SCORED_ON, counts=counts))
    return [*sentences, *model_labelled(table)]


def leaderboard(table: pd.DataFrame) -> Sentence:
    sentences = _standings(table, "hit_rate", ("hit_rate_low", "hit_rate_high"), "hit rate", ".0%")
    answers = "best" if sentences else ""
    references = table[table["source"] == "reference"].itertuples()
    lines = tuple(f"{line.hit_rate:.0%} for {line.system.replace('crowd', 'the crowd')}" for line in references)
    if lines:
        sentences.append(finding(Claim.HIT_RATE_LINES, unit=unit_of(table), lines=lines))
    return Sentence(sentences, "leaderboard", answers)


def span_scores(table: pd.DataFrame) -> Sentence:
    """It answers which system is best where systems pick different amounts, since a hit rate would not be fair."""
    sentences = _standings(table, "f1", ("ci_low", "ci_high"), "F1", ".2f")
    amounts = table.loc[(table["source"] != "reference") & table["comparable"], "share_picked"]
    differ = amounts.max() > _SAME_AMOUNT * amounts.min() or unit_of(table) == "word"
    answers = "best" if sentences and differ else ""
    for _, person in table[table["source"] == "reference"].dropna(subset="f1").iterrows():
        f1 = finding(Claim.PERSON_F1, f1=Interval.of(person, "f1"))
        sentences.append([f1, finding(Claim.CHANCE_F1, chance=person["f1_chance"])])
    return Sentence(sentences, "span_scores", answers)


def overlap(table: pd.DataFrame) -> Sentence:
    others = table[~_named(table, "crowd") & table["comparable"]].dropna(subset="crowd_overlap")
    if others.empty:
        return Sentence([finding(Claim.NOT_TRACKED)], "overlap")
    if _only_yardsticks(others):
        return Sentence()
    best = others.loc[others["crowd_overlap"].idxmax()]
    shared = Interval.of(best, "crowd_overlap", "crowd_overlap_low", "crowd_overlap_high")
    lead = finding(Claim.MOST_OVERLAP, tied_at_top(others, "crowd_overlap"), unit=unit_of(table), overlap=shared)
    return Sentence([lead], "overlap")


def versus_people(table: pd.DataFrame) -> Sentence:
    claims = {
        "better": Claim.BETTER,
        "as good": Claim.AS_GOOD,
        "behind": Claim.BELOW,
        "worse": Claim.WORSE,
        "undecided": Claim.UNDECIDED,
    }
    ranked, margin = table[table["comparable"]], table["margin"].iloc[0]
    groups = {claim: ranked.loc[ranked["verdict"] == verdict, "system"] for verdict, claim in claims.items()}
    groups[Claim.FEW_DOCUMENTS] = table.loc[~table["comparable"], "system"]
    sentences = [finding(claim, systems, margin=margin) for claim, systems in groups.items() if len(systems)]
    return Sentence([*sentences, *model_labelled(table)], "versus_people")
