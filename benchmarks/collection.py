"""280 simulated participants, 50 at a time on loopback, with the server killed and restarted midway.

One in ten drops out. Usage: python benchmarks/collection.py [even|best]
"""

import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np

import hlstudy as hl
from serving import any_answer, serving
from timing import ROOT

PARTICIPANTS, AT_ONCE = 280, 50
GOAL = sys.argv[1] if len(sys.argv) > 1 else "even"
# The tolerance is too small for a race to be settled, which would turn participants away.
SETTINGS = f'anonymize = false\nlanguage = "en"\n[collect]\ngoal = "{GOAL}"\ntolerance = 0.001'
fetch = build_opener(ProxyHandler({})).open


def participate(address, number, acknowledged, latencies):
    rng, name = random.Random(number), f"simulated-{number}"
    leaves_at = f"document-{rng.randint(1, 5)}" if rng.random() < 0.1 else None

    def send(message):
        request = Request(
            f"{address}api?participant={name}", json.dumps(message).encode(), {"Content-Type": "application/json"}
        )
        for _ in range(300):
            start = time.perf_counter()
            try:
                screen = json.load(fetch(request, timeout=30))
            except (OSError, HTTPException):
                time.sleep(0.2)
            else:
                latencies.append(time.perf_counter() - start)
                return screen
        raise TimeoutError("the server did not come back")

    screen = send({})
    while screen["step"] not in ("done", leaves_at):
        answer, shown = any_answer(screen, rng), screen
        screen = send({"step": screen["step"], "answer": answer})
        if shown["kind"] == "compare":
            for side, votes, rating in zip(("left", "right"), answer["votes"], answer["ratings"], strict=True):
                acknowledged.append((name, shown["title"], side, rating, tuple(votes)))


def main():
    acknowledged, latencies = [], []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(AT_ONCE) as pool:
        Path(folder, "raw").mkdir()
        for name in ("documents", "sentences", "systems"):
            shutil.copy(ROOT / f"data/example/raw/{name}.csv", Path(folder, "raw"))
        Path(folder, "study.toml").write_text(SETTINGS)
        with serving(folder, "compare") as (address, _):
            people = [
                pool.submit(participate, address, number, acknowledged, latencies) for number in range(PARTICIPANTS)
            ]
            while len(acknowledged) < 5 * PARTICIPANTS and not all(person.done() for person in people):
                time.sleep(0.01)
        with serving(folder, "compare", urlsplit(address).port):
            for person in people:
                person.result()
        study = hl.load(folder)
    key = ["annotator", "document", "side"]
    views = study.ratings.merge(study.votes.groupby(key)["vote"].agg(tuple).reset_index(), on=key).merge(
        study.documents, on="document"
    )
    stored = Counter(views[["annotator", "title", "side", "rating", "vote"]].itertuples(index=False, name=None))
    lost, extra = (Counter(acknowledged) - stored).total(), (stored - Counter(acknowledged)).total()
    print(f"{len(acknowledged):,} acknowledged views: {lost} lost, {extra} doubled or unacknowledged.")
    pairs = study.ratings.groupby("comparison")["system"].agg(tuple)
    documents = study.ratings.groupby("comparison")["document"].first()
    counted = {"document": documents, "pair": pairs.map(sorted).map(str), "pair and side": pairs.map(str)}
    for name, column in counted.items():
        counts = column.value_counts()
        if name != "document":  # A pair is not asked where its picks are identical.
            counts = counts / documents.groupby(column).nunique()
        print(f"Views per {name}: at most {(counts / counts.mean() - 1).abs().max():.1%} from even.")
    print(
        "Latency: median {:.0f} ms, 95th percentile {:.0f} ms, 99th {:.0f} ms.".format(
            *1000 * np.quantile(latencies, [0.5, 0.95, 0.99])
        )
    )


if __name__ == "__main__":
    main()
