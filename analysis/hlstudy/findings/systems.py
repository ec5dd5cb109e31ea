"""Findings about how people judged systems."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hlstudy.errors import StudyError
from hlstudy.findings.finding import NEW_LINE, Grid, Part, Sentence, are, bold, finished
from hlstudy.findings.reading import of_compare
from hlstudy.findings.standing import (
    MARK_UNITS,
    among_the_best,
    by_criterion,
    model_labelled,
    pairs_separated,
    unvalued,
)
from hlstudy.findings.tables import worded_from
from hlstudy.stats.caveats import Caveat
from hlstudy.views.reading import is_of_readings
from hlstudy.words import count, decimals_for, listed, number, p_value

_VERBS = {
    "mean rating": ("rate", "highest"),
    "mean vote": ("vote", "highest"),
    "share of preferences": ("choose", "most often"),
    "mean rank": ("rank", "best"),
    "best-worst score": ("rank", "best"),
}
_MOST_ON_ALL = 12
_MOST_CAUTIONS = 4


class _Standing(NamedTuple):
    leaders: tuple[str, ...]
    """The systems with the best estimate: several if they tie exactly, and none if the design cannot rank them."""
    behind: tuple[str, ...] = ()
    """Separated from every leader."""
    untested: tuple[str, ...] = ()
    is_clear: bool = False
    """Whether one system is separated from all the others."""


@worded_from("scores", "compare")
def compare(means: pd.DataFrame, tests: pd.DataFrame) -> Sentence:
    """From `scores` or `results`, and `compare`. Several criteria get one verdict, and a row each.

    Examples
    --------
    >>> study = hl.simulate()
    >>> finding = hl.findings.compare(hl.scores(study), hl.compare(study))
    >>> "crowd" in finding
    True
    """
    for column in ("by", "criterion", "raters"):
        if len(tests) and not set(means[column]) & set(tests[column]):
            first, second = listed(means[column].unique()), listed(tests[column].unique())
            raise StudyError(
                "findings.compare wants the tables of hl.scores and hl.compare on the same answers; "
                f"their column {column} has {first} in one and {second} in the other."
            )
    if is_of_readings(means):
        parts = [_tests_of(part, tests) for _, part in means.groupby("criterion", sort=False)]
        return of_compare(pd.concat(parts))
    if means["criterion"].nunique() > 1:
        details = _several_criteria(means, tests)
    else:
        details = by_criterion(means, lambda part: _compare(part, _tests_of(part, tests)))
    tested = _tested(tests[tests["criterion"].isin(means["criterion"])])
    facts = {
        "by": means["by"].iloc[0],
        "fixed_raters": int(means["n_raters"].iloc[0]) if _whose(means) else 0,
        "criteria": means["criterion"].nunique(),
        "pairs": len(tested),
        "separated": int(tested["separated"].sum()),
        "contenders": int(means["may_be_best"].sum()),
    }
    if tests["note"].str.contains(Caveat.SIDES_FIXED.value, regex=False).any():
        facts["assumption"] = finished(Caveat.SIDES_FIXED.value)
    question = "" if _whose(means) else "fewest" if unvalued(means) else "best"
    return Sentence(*details, *model_labelled(means), answers=question, facts=facts)


def _tested(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["p"].notna()]


def _top(table: pd.DataFrame) -> str:
    """What the system that comes first is called."""
    return "first" if unvalued(table) else "best"


def _no_test(table: pd.DataFrame) -> str:
    return f"no system can be called {_top(table)}: the design gives no test between them"


def _tests_of(means: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """The tests between the systems of one criterion's rows."""
    between = tests["system_a"].isin(means["system"]) & tests["system_b"].isin(means["system"])
    return tests[between & (tests["criterion"] == means["criterion"].iloc[0])]


def _whose(means: pd.DataFrame) -> str:
    return f"for these {means['n_raters'].iloc[0]:.0f} raters alone, " if means["raters"].iloc[0] == "fixed" else ""


def _standing(table: pd.DataFrame, tests: pd.DataFrame) -> _Standing:
    ranked = table[table["comparable"]]
    among_ranked = tests[tests["system_a"].isin(ranked["system"]) & tests["system_b"].isin(ranked["system"])]
    if ranked.empty or (len(ranked) == 1 < len(table)) or among_ranked["difference"].isna().any():
        return _Standing(())
    leaders = ranked.loc[ranked["estimate"] == ranked["estimate"].iloc[0], "system"]
    both_ways = pd.concat([tests, tests.rename(columns={"system_a": "system_b", "system_b": "system_a"})])
    against = both_ways[both_ways["system_a"].isin(leaders)].groupby("system_b")
    others = table.loc[~table["system"].isin(leaders), "system"]
    behind = others[others.map(against["separated"].all()).astype(bool)]
    untested = others[(others.map(against["p"].count()) == 0) & table["comparable"]]
    if len(others) and len(leaders) == 1 and not against["p"].count().any():
        return _Standing(())
    is_clear = len(leaders) == 1 and len(behind) == len(others) > 0
    return _Standing(tuple(leaders), tuple(behind), tuple(untested), is_clear)


def _compare(table: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
    found, tested = _standing(table, tests), _tested(tests)
    if found.leaders:
        verdict = _verdict(table, found) + _if_at_random(tests)
    elif tests["difference"].isna().any():
        verdict = f"no system can be called {_top(table)}: some never met, even through others"
    else:
        verdict = _no_test(table)
    sentences = [_whose(table) + verdict]
    if found.behind and not found.is_clear:
        sentences.append(f"{bold(found.behind)} {are(found.behind)} behind")
    if len(tested) and not tested["separated"].any():
        sentences.append(
            f"no two systems are separated, and more {tested['limited_by'].mode().iloc[0]} would help most"
        )
    elif len(tested) > 1:
        sentences.append(pairs_separated(tested))
    return sentences + _cautions(table, tests, found)


def _cautions(table: pd.DataFrame, tests: pd.DataFrame, found: _Standing) -> list[str]:
    sentences = [f"the design gives no test against {bold(found.untested)}"] if found.untested else []
    sentences += _why_means_differ(table, tests) + _about_single_systems(table)
    notes = dict.fromkeys(note for notes in _tested(tests)["note"].unique() for note in notes.split("; "))
    return sentences + [f"note: {note}" for note in notes if note not in ("", Caveat.NO_SHARED_DOCUMENTS.value)]


def _about_single_systems(table: pd.DataFrame) -> list[str]:
    unranked, sentences = table[~table["comparable"]], []
    too_few = (unranked["n"] == 1) | unranked["estimate"].isna()
    if len(lone := unranked.loc[~too_few, "system"]):
        sentences.append(
            f"only one rater judged {bold(lone)}, and one person's use of the scale cannot be told from a system, so "
            f"{'it is' if len(lone) == 1 else 'they are'} not ranked"
        )
    if len(few := unranked.loc[too_few, "system"]):
        sentences.append(f"{bold(few)} {are(few)} not ranked, with a single view or no opponent")
    if beyond := bold(table.loc[table["note"].str.contains(Caveat.BEYOND_THE_SCALE.value), "system"]):
        sentences.append(
            f"for {beyond} the estimate lies beyond the scale, because it carries a lead or a deficit over to "
            "conditions that were not tried"
        )
    return sentences


def _verdict(table: pd.DataFrame, found: _Standing) -> str:
    """The first sentence, which may be all that is read."""
    ranked = table[table["comparable"]]
    best, leaders = ranked.iloc[0], bold(found.leaders)
    verb, end = ("mark", "most") if best["by"] == "marks" else _VERBS[best["score_name"]]
    if best["best"] != "high" and best["by"] != "ranking":
        verb, end = ("mark", "least") if best["by"] == "marks" else ("judge", "best")
    value, out_of = _score(best["estimate"], table), ""
    if best["by"] == "preference":
        out_of = " of the time"
    elif best["by"] == "marks":
        out_of = f" {MARK_UNITS[best['score_name']]}"
    elif best["by"] != "rating" or best["best"] == "low":
        out_of = f" as {best['score_name']}"
    if value != _score(best["mean"], table):
        out_of += ", like for like"

    if len(table) == 1:
        verdict = f"only {leaders} was judged, with a {best['score_name']} of {value}"
    elif len(found.leaders) > 1:
        verdict = f"{leaders} tie for first place ({value}{out_of})"
    else:
        verdict = f"people {verb} {leaders} {end} ({value}{out_of})"
    if found.is_clear:
        verdict += (
            f", clearly {'below' if unvalued(table) else 'ahead of'} {'the other' if len(table) == 2 else 'all others'}"
        )
    elif len(found.leaders) == 1 or ranked["may_be_best"].sum() > len(found.leaders):
        verdict += among_the_best(ranked)
    if ranked["may_be_best"].all() and len(ranked) > 1:
        verdict = f"no system is clearly {_top(table)}: {verdict}"
    if not best["may_be_best"]:  # The rows were filtered, and the best system is not among them.
        return f"of the systems in these rows, {verdict}"
    return f"of the systems that can be ranked, {verdict}" if len(ranked) < len(table) else verdict


def _if_at_random(tests: pd.DataFrame) -> str:
    if not any(Caveat.NO_SHARED_DOCUMENTS.value in note for note in tests["note"].unique()):
        return ""
    return "; some systems share no documents, so this holds only if documents were assigned to systems at random"


def _score(value: float, table: pd.DataFrame) -> str:
    return number(value, ".0%" if table["by"].iloc[0] == "preference" else f"z.{decimals_for(table['mean'])}f")


def _why_means_differ(table: pd.DataFrame, tests: pd.DataFrame) -> list[str]:
    """Where the plain means put two systems the other way round, or differ by more than their interval allows."""
    by_system = table.set_index("system")
    mean = by_system["mean"]
    plain = mean.loc[tests["system_a"]].to_numpy() - mean.loc[tests["system_b"]].to_numpy()
    is_reversed = (np.sign(plain) != np.sign(tests["difference"])) & tests["difference"].notna()
    misled = tests[is_reversed | (plain < tests["ci_low"]) | (plain > tests["ci_high"])]
    with_first = misled[misled[["system_a", "system_b"]].eq(table["system"].iloc[0]).any(axis=1)]
    if len(with_first):
        misled = with_first
    if misled.empty:
        return []
    moved = mean - by_system["estimate"]
    involved = by_system.index.isin([*misled["system_a"], *misled["system_b"]]) & (by_system["had"] != "")
    if not involved.any():
        return []
    # Moving against the typical system is what changes an order. Of two that move equally, name the one that moved.
    against_others = (moved - moved.median()).abs().round(9)
    system = pd.DataFrame({"against": against_others, "own": moved.abs()})[involved].nlargest(1, ["against", "own"])
    row = by_system.loc[system.index[0]]
    return [
        f"plain means tell another story, mainly because {bold(system.index)} had {row['had']} than the others: its "
        f"mean is {_score(row['mean'], table)}, and its estimate like for like {_score(row['estimate'], table)}"
    ]


def _several_criteria(means: pd.DataFrame, tests: pd.DataFrame) -> list[Part]:
    """The verdict on all criteria, a row for each, and each caution once."""
    rows, standings, tests_on = [], {}, dict(list(tests.groupby("criterion", sort=False)))
    cautions: dict[str, list[str]] = {}
    for criterion, part in means.groupby("criterion", sort=False):
        own = _tests_of(part, tests_on.get(criterion, tests.iloc[:0]))
        standings[str(criterion)] = found = _standing(part, own)
        rows.append(_row(part, _tested(own), found))
        for caution in _cautions(part, own, found):
            cautions.setdefault(caution, []).append(str(criterion))
    notes = [
        caution if len(criteria) == len(rows) else f"{NEW_LINE}On {listed(criteria)}, {caution}"
        for caution, criteria in sorted(cautions.items(), key=lambda item: -len(item[1]))
    ]
    if len(notes) > _MOST_CAUTIONS + 1:
        more = f"{NEW_LINE}There are {len(notes) - _MOST_CAUTIONS} more notes: word each criterion alone for them"
        notes = [*notes[:_MOST_CAUTIONS], more]
    first = "Fewest marks" if unvalued(means) else "First"
    grid = Grid(("Criterion", first, f"May be {_top(means)}", "Pairs separated"), rows)
    return [_whose(means) + _over_criteria(means, standings) + _if_at_random(tests), grid, *notes]


def _row(table: pd.DataFrame, tested: pd.DataFrame, found: _Standing) -> tuple[str, ...]:
    ranked, criterion = table[table["comparable"]], table["criterion"].iloc[0]
    pairs = f"{tested['separated'].sum():,} of {len(tested):,}"
    if not found.leaders:
        return criterion, "no test", "cannot be told", pairs
    contenders = ranked.loc[ranked["may_be_best"], "system"]
    first = f"{bold(found.leaders)} ({_score(ranked['estimate'].iloc[0], table)})"
    return criterion, first, bold(contenders, most=3), pairs


def _over_criteria(means: pd.DataFrame, standings: dict[str, _Standing]) -> str:
    leaders = {found.leaders for found in standings.values() if found.leaders}
    if not leaders:
        return _no_test(means)
    total, ranked = len(standings), sum(bool(found.leaders) for found in standings.values())
    clear = [criterion for criterion, found in standings.items() if found.is_clear]
    chances = means[means["comparable"] & means["may_be_best"]].groupby("system", sort=False).size()
    on_all = list(chances.index[chances == total])
    if len(leaders) == 1:
        first = leaders.pop()
        where = f"all {total} criteria" if ranked == total else f"{ranked} of {total} criteria"
        verdict = f"{bold(first)} {'comes first' if len(first) == 1 else 'tie for first place'} on {where}"
        if set(on_all) - set(first):
            verdict += f", though {bold(on_all, _MOST_ON_ALL)} may be {_top(means)} on every criterion"
    elif on_all:
        verdict = f"{bold(on_all, _MOST_ON_ALL)} may be {_top(means)} on every criterion, though first place varies"
    else:
        verdict = "it depends on the criterion"
    if unvalued(means):
        verdict = f"with the fewest marks first, {verdict}"
    if len(clear) == total:
        return f"{verdict}, with a clear lead on each"
    return (
        f"{verdict}, with a clear lead only on {listed(clear)}"
        if clear
        else f"{verdict}; no lead is clear of every rival"
    )


@worded_from("paper_tests")
def paper_tests(table: pd.DataFrame) -> Sentence:
    # If the rows were filtered, the test of all systems may not be among them.
    """What the paper's tests would say.

    Examples
    --------
    >>> finding = hl.findings.paper_tests(hl.paper_tests(hl.simulate()))
    >>> "441.7" in finding
    True
    """
    parts = [part for _, part in table.groupby("criterion", sort=False) if "Kruskal" in part["test"].iloc[0]]
    if not parts:
        return Sentence()
    answer = "score" if table["by"].iloc[0] == "marks" else table["by"].iloc[0]
    pooling = f"pooling all {answer}s as Spala et al. did gives"
    if len(parts) > 1:
        rows = [(part["criterion"].iloc[0], *(_pooled(part) or ("undefined", ""))) for part in parts]
        return Sentence(f"{pooling} these results", Grid(("Criterion", "Kruskal-Wallis", "t-test under 0.05"), rows))
    if found := _pooled(parts[0]):
        said = f"{pooling} Kruskal-Wallis {found[0]}, and a t-test under 0.05 for {found[1]}"
    else:
        said = f"the tests of Spala et al. are undefined, since every {answer} is the same"
    return Sentence(*by_criterion(parts[0], lambda _: [said]))


def _pooled(tests: pd.DataFrame) -> tuple[str, str] | None:
    """The test of all systems, and how many pairs differ. None if every answer is the same."""
    omnibus, pairs = tests.iloc[0], tests.iloc[1:]
    if np.isnan(omnibus["statistic"]):
        return None
    under = f"{(pairs['p'] < 0.05).sum()} of {count(len(pairs), 'pair')}"
    return f"H = {omnibus['statistic']:.1f}, {p_value(omnibus['p'])}", under
