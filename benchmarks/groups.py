"""How often `group_differences` finds a difference, on simulated ratings: `python benchmarks/groups.py [runs]`.

There are 5 systems and 50 documents, each judged by three people of each group. The standard deviations are: person
0.4, document 0.4, system by person 0.2, system by document 0.6, noise 0.7.
"""

import sys

import numpy as np
import pandas as pd

import hlstudy as hl

SYSTEMS, DOCUMENTS, READERS = 5, 50, 3
DESIGNS = {
    "3 experts and 30 workers": {"pools": (3, 30)},
    "15 and 15 people": {"pools": (15, 15)},
    "15 and 35 documents": {"pools": (30,), "first_documents": 15},
    "25 and 25 documents": {"pools": (30,), "first_documents": 25},
    "5 and 45 documents, 3 people": {"pools": (3,), "first_documents": 5},
    "power: 3 experts like one system more, by 0.6": {"pools": (3, 30), "liking": 0.6},
}


def simulated(rng, pools, first_documents=0, liking=0.0):
    """The attribute "group" is of documents if ``first_documents`` is given, and else of people."""
    pool = np.repeat(np.arange(len(pools)), pools)
    panels = [
        (person, document)
        for document in range(DOCUMENTS)
        for each in range(len(pools))
        for person in rng.choice(np.flatnonzero(pool == each), READERS, replace=False)
    ]
    person, document = np.repeat(panels, SYSTEMS, axis=0).T
    system = np.tile(np.arange(SYSTEMS), len(panels))
    rating = (
        0.2 * system
        + rng.normal(0, 0.4, len(pool))[person]
        + rng.normal(0, 0.4, DOCUMENTS)[document]
        + rng.normal(0, 0.2, (len(pool), SYSTEMS))[person, system]
        + rng.normal(0, 0.6, (DOCUMENTS, SYSTEMS))[document, system]
        + rng.normal(0, 0.7, len(system))
        + liking * ((pool[person] == 0) & (system == 0))
    )
    first = document < first_documents if first_documents else pool[person] == 0
    ratings = {"annotator": person, "document": document, "system": system, "rating": rating}
    return hl.Study.from_frames(ratings=pd.DataFrame(ratings).assign(group=np.where(first, "a", "b")))


def main(runs):
    print(f"Simulated, {runs} runs each. The share of studies with a difference: any, in a lead, in alpha.")
    for seed, (name, design) in enumerate(DESIGNS.items()):
        rng, found = np.random.default_rng(seed), []
        for _ in range(runs):
            table = hl.group_differences(simulated(rng, **design), "group")
            clear = set(table.loc[table["separated"], "measure"])
            found.append([bool(clear), "lead" in clear, "alpha" in clear])
        print(f"{name:48}", *(f"{share:7.1%}" for share in np.mean(found, axis=0)), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 150)
