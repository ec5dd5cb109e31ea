"""Simulate the example's people again, from its articles and their model-labelled importance."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import hlstudy as hl

RAW = Path(__file__).parent / "example" / "raw"


def mturk_batch(study: hl.Study) -> pd.DataFrame:
    """The highlights as MTurk would export them from its span element."""
    marks = study.highlights.merge(study.sentences[["document", "sentence", "start", "end"]])
    spans = marks.rename(columns={"start": "startOffset", "end": "endOffset"}).assign(label="highlight")
    answers = {
        key: json.dumps([{"spans": {"entities": rows[["startOffset", "endOffset", "label"]].to_dict("records")}}])
        for key, rows in spans.groupby(["annotator", "document"])
    }
    passes = study.assignments.merge(study.documents)
    return pd.DataFrame(
        {
            "HITId": "simulated-" + passes["document"],
            "AssignmentId": [f"simulated-assignment-{number + 1}" for number in range(len(passes))],
            "WorkerId": passes["annotator"].map(study.identities.set_index("annotator")["original"]),
            "AssignmentStatus": "Submitted",
            "WorkTimeInSeconds": passes["seconds"].astype(int),
            "Input.document": passes["document"],
            "Input.text": passes["text"],
            "Answer.taskAnswers": [answers[key] for key in zip(passes["annotator"], passes["document"], strict=True)],
        }
    )


def pools(study: hl.Study) -> pd.DataFrame:
    """Everyone's pool, with two planted differences: experts mark what is important, and like the system `facts`.

    The answers are simulated first. The third of the people who lean most that way, give or take, become the experts.
    """
    marks = study.highlights.merge(study.sentences[["document", "sentence", "importance"]])
    importance = pd.to_numeric(marks["importance"])
    care = (importance - importance.groupby(marks["document"]).transform("mean")).groupby(marks["annotator"]).mean()
    ratings = study.ratings
    surplus = ratings["rating"] - ratings.groupby(["document", "system"])["rating"].transform("mean")
    surplus -= surplus.groupby(ratings["annotator"]).transform("mean")
    taste = surplus.where(ratings["system"] == "facts", 0).groupby(ratings["annotator"]).sum()
    rng = np.random.default_rng(0)
    leanings = [leaning / leaning.std() + rng.normal(size=len(leaning)) for leaning in (care, taste)]
    is_expert = pd.concat(leaning.rank(pct=True) > 2 / 3 for leaning in leanings)
    people = is_expert.index.map(study.identities.set_index("annotator")["original"])
    return pd.DataFrame({"annotator": people, "pool": np.where(is_expert, "expert", "novice")})


def main() -> None:
    texts = {name: pd.read_csv(RAW / f"{name}.csv") for name in ("documents", "sentences", "references")}
    study = hl.simulate(hl.Study.from_frames(**texts, language="en"), rng=0)
    mturk_batch(study).to_csv(RAW / "simulated_mturk_batch.csv", index=False)
    study.systems[["system", "document", "sentence"]].to_csv(RAW / "systems.csv", index=False)
    pools(study).to_csv(RAW / "annotators.csv", index=False)
    for name in ("ratings", "votes", "survey", "intentions"):
        table = (
            getattr(study, name).drop(columns=["comparison", "criterion"], errors="ignore").dropna(axis=1, how="all")
        )
        table["annotator"] = table["annotator"].map(study.identities.set_index("annotator")["original"])
        table.to_csv(RAW / f"{name}.csv", index=False, float_format="%g")


if __name__ == "__main__":
    main()
