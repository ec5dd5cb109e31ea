"""Each group's numbers are those of the group loaded alone, and plots and findings keep the groups apart."""

import inspect
import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import hlstudy as hl
from builders import frame, study_of
from hlstudy.about import about
from hlstudy.views.tables import to_csv

SETTINGS = {"unit": "sentence", "criteria": {"rating": {"scale": [1, 5]}}}
WORDS = ["rain", "town", "mill", "river", "storm", "bridge", "road", "field", "school", "market"]
ARGUMENTS = {"highlight": ("lead",), "next_pairs": (3,)}
QUICK = {"convergence": {"n_resamples": 20}, "consensus_curve": {"n_resamples": 5}, "split_half": {"n_resamples": 3}}


def measures():
    found = {name: getattr(hl, name) for name in hl.__all__}
    for name, function in found.items():
        if inspect.isfunction(function) and hasattr(function, "__wrapped__") and ".measures." in function.__module__:
            parameters = inspect.signature(function).parameters
            compares_groups = "per" in parameters and parameters["per"].default is not None
            if "study" in parameters and not compares_groups:
                yield name


@pytest.fixture(scope="module")
def tables():
    rng = np.random.default_rng(0)
    people, documents = [f"p{n}" for n in range(10)], [f"d{n}" for n in range(8)]

    def text():
        return " ".join(rng.choice(WORDS, 5)).capitalize() + "."

    passes = [(p, d) for p in people for d in documents]
    marks = [(p, d, n, "ab"[rng.integers(2)]) for p, d in passes for n in rng.choice(6, 2, replace=False)]
    ratings = [(p, d, s, int(rng.integers(1, 4) + "xyz".index(s))) for p, d in passes for s in "xyz"]
    survey = [(p, phase, "keen", int(rng.integers(1, 6))) for p in people for phase in ("before", "after")]
    return {
        "annotators": frame("annotator pool", *[(p, "expert" if p < "p4" else "crowd") for p in people]),
        "documents": frame("document genre", *[(d, "news" if d < "d4" else "tale") for d in documents]),
        "sentences": frame("document sentence text", *[(d, n, text()) for d in documents for n in range(6)]),
        "highlights": frame("annotator document sentence label", *marks),
        "gold": frame("document sentence", *[(d, n) for d in documents for n in (0, 3)]),
        "systems": frame("system document sentence", *[(s, d, rng.integers(6)) for d in documents for s in "xyz"]),
        "references": frame("document text", *[(d, text()) for d in documents]),
        "ratings": frame("annotator document system rating", *ratings),
        "survey": frame("annotator phase item answer", *survey),
        "intentions": frame(
            "annotator document text category", *[(p, d, "Why", rng.choice(WORDS[:2])) for p, d in passes]
        ),
    }


def built(tables, **settings):
    texts = tables["sentences"].groupby("document")["text"].agg(" ".join)
    documents = tables["documents"].assign(text=lambda table: table["document"].map(texts))
    return study_of(**tables | {"documents": documents}, **settings)


@pytest.fixture(scope="module")
def study(tables):
    return built(tables, **SETTINGS)


@pytest.fixture(scope="module", params=[("pool", "annotator", "expert"), ("genre", "document", "tale")], ids=str)
def alone(request, tables):
    per, of, group = request.param
    described = tables[f"{of}s"]
    members = described.loc[described[per] == group, of]
    own = {name: table[table[of].isin(members)] if of in table else table for name, table in tables.items()}
    return per, group, built(own, **SETTINGS)


@pytest.mark.parametrize("name", measures())
def test_a_group_has_the_numbers_that_it_has_alone(study, alone, name):
    per, group, loaded = alone
    function, arguments, options = getattr(hl, name), ARGUMENTS.get(name, ()), QUICK.get(name, {})
    assert "per" in inspect.signature(function).parameters
    try:
        expected = function(loaded, *arguments, **options)
    except hl.MissingData:
        with pytest.raises(hl.MissingData):
            function(study.where(**{per: group}), *arguments, **options)
        return
    table = function(study, *arguments, per=per, **options)
    own = table[table.iloc[:, 0] == group].iloc[:, 1:].drop(columns="not_measured", errors="ignore")
    # Comparisons are numbered as a study loads, so only which rows share a number can be the same.
    both = [one.reset_index(drop=True) for one in (own, expected)]
    both = [one.assign(comparison=pd.factorize(one["comparison"])[0]) if "comparison" in one else one for one in both]
    if name == "overview":  # Files are read whole, so a group has no count of their rows.
        both = [one.drop(columns=["rows_read", "note"]) for one in both]
    assert_frame_equal(*both, check_dtype=False)
    assert about(table).name == f"{about(expected).name}_per_{per}"


def test_a_group_keeps_the_whole_scale_and_tolerance(tables):
    ratings = tables["ratings"]
    narrow = ratings.assign(rating=ratings["rating"].mask(ratings["annotator"] < "p4", ratings["rating"].clip(3, 4)))
    whole = built(tables | {"ratings": narrow})
    experts = whole.where(pool="expert")
    assert experts.judgement.scale == experts.without(["p0"]).judgement.ends == (1, 5)
    assert experts.where(genre=["news"], by="rating").judgement.scale == (1, 5)
    assert set(hl.best(whole, per="pool")["tolerance"]) == set(hl.best(whole)["tolerance"])


def test_a_group_without_the_data_is_listed(tables):
    partly = built(tables | {"ratings": tables["ratings"].query("annotator >= 'p4'")})
    table = hl.scores(partly, per="pool")
    said = [hl.to_latex(table, ""), hl.findings.wins(hl.wins(partly, per="pool")), to_csv(table).decode()]
    said.append(hl.plots.scores(table).figure.hlstudy.caption)
    plt.close("all")
    assert set(table["pool"]) == {"crowd"} and all("No result for expert" in words for words in said)


def test_a_column_of_the_table_keeps_its_name(tables):
    renamed = built(tables | {"annotators": tables["annotators"].rename(columns={"pool": "group"})})
    table = hl.results(renamed, per="group")
    assert set(table["per_group"]) == {"crowd", "expert"} and "expert" not in set(table["group"])


def test_a_finding_is_each_groups_own_also_from_a_file(study):
    means, tests = hl.scores(study, per="pool"), hl.compare(study, per="pool")
    finding = hl.findings.compare(means, tests)
    for group in ("crowd", "expert"):
        part = study.where(pool=group)
        assert f"{group}: {hl.findings.compare(hl.scores(part), hl.compare(part))}" in finding
    assert hl.findings.compare(*(pd.read_csv(io.BytesIO(to_csv(table))) for table in (means, tests))) == finding
    with pytest.raises(hl.StudyError, match="same per="):
        hl.findings.compare(means, hl.compare(study))


def test_panels_share_their_order_and_scale(tables):
    ratings = tables["ratings"]
    opposed = ratings.assign(rating=ratings["rating"].mask(ratings["annotator"] < "p4", 6 - ratings["rating"]))
    table = hl.scores(built(tables | {"ratings": opposed}), per="pool")
    figure = hl.plots.scores(table).figure
    plt.close(figure)
    for ax, (group, part) in zip(figure.axes, table.groupby("pool"), strict=True):
        assert ax.get_title("left") == group and ax.get_xlim() == figure.axes[0].get_xlim()
        assert [label.get_text() for label in ax.get_yticklabels()] == ["z", "y", "x"]
        drawn = ax.collections[1].get_offsets()[:, 0].tolist()
        assert drawn == pytest.approx(part.set_index("system").loc[["z", "y", "x"], "estimate"].tolist())
    assert figure.hlstudy.name == "scores_rating_per_pool" and "best first" not in figure.hlstudy.caption


@pytest.mark.parametrize("summary", [hl.rouge_means, hl.rouge_tests])
def test_a_table_of_a_table_keeps_the_groups_apart(study, summary):
    table = summary(hl.rouge(study, per="genre"))
    own = table[table["genre"] == "tale"].drop(columns="genre").reset_index(drop=True)
    assert_frame_equal(own, summary(hl.rouge(study.where(genre="tale"))))


@pytest.mark.parametrize(
    ("chosen", "message"),
    [({"pool": "exprt"}, "expert"), ({"pol": "expert"}, "no attribute"), ({"pool": []}, "one or")],
)
def test_an_unknown_group_is_refused(study, chosen, message):
    with pytest.raises(hl.StudyError, match=message):
        study.where(**chosen)


def test_keys_that_name_a_groups_own_values_stay_with_its_panel(study):
    figure = hl.plots.leaderboard(hl.leaderboard(study, methods=["lead"], per="pool")).figure
    plt.close(figure)
    keys = [[text.get_text() for text in ax.get_legend().get_texts()] for ax in figure.axes]
    assert keys[0] != keys[1] and not figure.legends


@pytest.mark.parametrize("on_summaries", [False, True])
def test_a_group_keeps_the_whole_unit(on_summaries):
    text = "Rain fell on the old town. The mill shut for a week."
    words, sentences = [(0, 4), (13, 16), (31, 35)], [(0, 26)]
    marks = [(p, *place) for p in "abcd" for place in (words if p < "c" else sentences)]
    marks = frame("annotator start end", *marks).assign(document="d")
    texts = frame("document text", ("d", text))
    given = {"documents": texts, "highlights": marks}
    if on_summaries:
        given = {"summaries": texts.assign(system="x"), "summary_highlights": marks.assign(system="x")}
    whole = study_of(annotators=frame("annotator pool", *zip("abcd", "1122", strict=True)), **given)
    assert whole.without(["a", "b"]).marked.unit == "sentence"
    assert whole.where(pool=2).marked.unit == whole.marked.unit == "word"
    assert hl.mean_agreement(whole, per="pool")["unit"].tolist() == ["word", "word"]
