"""Findings about how close systems come to what people marked."""

import pandas as pd

from hlstudy.findings.ahead import first_place, uneven_documents
from hlstudy.findings.claims import Claim
from hlstudy.findings.finding import Clauses, Interval, Sentence, finding
from hlstudy.findings.standing import model_labelled, tied_at_top
from hlstudy.findings.tables import worded_from
from hlstudy.highlighters.registry import FROM_MARKS
from hlstudy.measures.marking.picks import AS_BUILT_IN
from hlstudy.views.words import unit_of


def _named(table: pd.DataFrame, *methods: str) -> pd.Series:
    return table["system"].str.removesuffix(AS_BUILT_IN).isin(methods)


def _only_yardsticks(table: pd.DataFrame) -> bool:
    """If so, there is no system to hold against them, and none of them is a winner."""
    return bool((_named(table, "random", *FROM_MARKS) & (table["source"] == "built-in")).all())


def _standings(table: pd.DataFrame, column: str, name: str, spec: str) -> tuple[list[Clauses], str]:
    """Who is ahead, and the report's question that this answers. Only the study's one fair measure names anyone."""
    systems = table[table["source"] != "reference"].dropna(subset=column)
    if _only_yardsticks(systems):
        return [], ""
    if (best_by := table["best_by"].iloc[0]) != column:
        return [finding(Claim.BY_F1 if best_by == "f1" else Claim.BY_HIT_RATE), *model_labelled(table)], ""
    sentences: list[Clauses] = [first_place(systems, column, Claim.CLOSEST, name, spec)]
    study = systems[systems["source"] == "study"]
    own = study[~_named(study, *FROM_MARKS)].assign(may_be_best=lambda own: own["may_be_best_own"])
    if len(own) > 1 and own.index[0] != systems.index[0]:
        among = finding(Claim.OF_THIS_STUDY, aside=" not made from people's marks" if len(own) < len(study) else "")
        sentences.append([among, *first_place(own, column, Claim.CLOSEST, name, spec)])
    sentences += uneven_documents(systems, column)
    if (study["documents"] < systems["documents"].max()).any():
        counts = tuple(f"{row.system} on {row.documents:,}" for row in study.sort_values("documents").itertuples())
        sentences.append(finding(Claim.SCORED_ON, counts=counts))
    return [*sentences, *model_labelled(table)], "best"


@worded_from("leaderboard")
def leaderboard(table: pd.DataFrame) -> Sentence:
    sentences, answers = _standings(table, "hit_rate", "hit rate", ".0%")
    sentences.append(finding(Claim.HIT_RATE, unit=unit_of(table)))
    references = table[table["source"] == "reference"].itertuples()
    lines = tuple(f"{line.hit_rate:.0%} for {line.system.replace('crowd', 'the crowd')}" for line in references)
    if lines and table["best_by"].iloc[0] == "hit_rate":
        sentences.append(finding(Claim.HIT_RATE_LINES, lines=lines))
    return Sentence(sentences, "leaderboard", answers)


@worded_from("span_scores")
def span_scores(table: pd.DataFrame) -> Sentence:
    sentences, answers = _standings(table, "f1", "F1", ".2f")
    for _, person in table[table["source"] == "reference"].dropna(subset="f1").iterrows():
        f1 = finding(Claim.PERSON_F1, f1=Interval.of(person, "f1"))
        sentences.append([f1, finding(Claim.CHANCE_F1, chance=person["f1_chance"])])
    return Sentence(sentences, "span_scores", answers)


@worded_from("overlap")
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


@worded_from("versus_people")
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
    first, *rest = (finding(claim, systems, margin=margin) for claim, systems in groups.items() if len(systems))
    sentences: list[Clauses] = [[finding(Claim.AS_PICKED if "f1" in table else Claim.AT_EQUAL_BUDGET), first], *rest]
    return Sentence([*sentences, *model_labelled(table)], "versus_people")
