"""What ten groups cost beside the whole study, in seconds of processor time. The studies are simulated."""

import time
from dataclasses import replace

import pandas as pd

import hlstudy as hl

SIZES = {
    "the paper's": {"documents": 10, "annotators": 40, "raters": 280},
    "large": {"documents": 200, "annotators": 20, "pool": 200, "raters": 3000},
}


def in_ten_groups(study: hl.Study) -> hl.Study:
    people = pd.concat([study.ratings["annotator"], study.assignments["annotator"]]).drop_duplicates()
    annotators = pd.DataFrame({"annotator": people.tolist(), "pool": [str(n % 10) for n in range(len(people))]})
    documents = study.documents.assign(genre=[str(n % 10) for n in range(len(study.documents))])
    return replace(study, tables={**study.tables, "annotators": annotators, "documents": documents})


def seconds(study: hl.Study, measure: str, per: str | None) -> float:
    fresh = replace(study)  # with nothing remembered
    start = time.process_time()
    getattr(hl, measure)(fresh, per=per)
    return time.process_time() - start


def main() -> None:
    for name, size in SIZES.items():
        study = in_ten_groups(hl.simulate(**size))  # type: ignore[arg-type]
        for measure in ("compare", "rater_agreement", "mean_agreement", "leaderboard"):
            seconds(study, measure, None)  # The first call also imports.
            whole, people, documents = (seconds(study, measure, per) for per in (None, "pool", "genre"))
            print(f"{name}, {measure}: whole {whole:.2f}, by people {people:.2f}, by documents {documents:.2f}")


if __name__ == "__main__":
    main()
