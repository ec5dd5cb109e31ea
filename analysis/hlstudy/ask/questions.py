"""What a study has to ask a model: one question for each document, or for each output and criterion."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from hlstudy.ask.criteria import Scale, scales
from hlstudy.study.building.answers.check_systems import is_check_system
from hlstudy.study.model import Study
from hlstudy.study.responses import RETIRED
from hlstudy.study.settings.wording import Wording
from hlstudy.study.versions import one_line


class Item(NamedTuple):
    """What a question is about. A question on highlighting has only a document."""

    document: str
    system: str = ""
    criterion: str = ""

    def __str__(self) -> str:
        if self.system:
            return f"document {self.document!r}, system {self.system!r}, criterion {self.criterion!r}"
        return f"document {self.document!r}"


@dataclass(frozen=True)
class Question:
    item: Item
    wording: str
    material: dict[str, Any]
    """All that the model sees of the study. It names no system."""
    budget: int = 0
    sentence_ids: tuple[str, ...] = ()
    scale: Scale | None = None

    @cached_property
    def digest(self) -> str:
        """Changes with anything that could change the answer. Saved answers hold it, so its recipe must stay."""
        asked = [self.wording, self.material, self.budget, self.scale]
        return hashlib.sha256(json.dumps(asked, sort_keys=True).encode()).hexdigest()


def questions(study: Study, task: str, prompt: str | None) -> list[Question]:
    """``prompt`` replaces the default wording."""
    return _to_highlight(study, prompt) if task == "highlight" else _to_rate(study, prompt)


def _to_highlight(study: Study, prompt: str | None) -> list[Question]:
    instructions = study.settings.collect.wording.highlight
    if instructions == Wording().highlight:  # Its second paragraph is on where to click.
        instructions = instructions.partition("\n\n")[0]
    ids, texts = study.sentences["sentence"].tolist(), study.sentences["text"].tolist()
    found = []
    for number, document in enumerate(study.documents.to_dict("records")):
        rows, budget = study.layout.rows(number), int(study.layout.budget[number])
        if budget and pd.isna(document.get(RETIRED)):
            sentences = {str(place): one_line(text) for place, text in enumerate(texts[rows], start=1)}
            material = _title(document) | {"sentences": sentences}
            found.append(Question(Item(document["document"]), prompt or instructions, material, budget, (*ids[rows],)))
    return found


def _to_rate(study: Study, prompt: str | None) -> list[Question]:
    sources = {
        document["document"]: _title(document) | {"document": document["text"]}
        for document in study.documents.dropna(subset="text").to_dict("records")
    }
    criteria, found = scales(study), []
    for (document, system), output in sorted(_outputs(study).items()):
        material = sources.get(document, {}) | output
        default = study.settings.collect.wording.rating if "highlights" in output else "How good is this output?"
        for scale in criteria:
            wording = prompt or scale.question or default
            found.append(Question(Item(document, system, scale.criterion), wording, material, scale=scale))
    return found


def _outputs(study: Study) -> dict[tuple[str, str], dict[str, Any]]:
    """By document and system: its highlights, its text, or both. Check systems are not in the results."""
    key = ["document", "system"]

    def real(table: pd.DataFrame) -> pd.DataFrame:
        return table[~is_check_system(table["system"], study.settings.checks.names)]

    outputs: dict[tuple[str, str], dict[str, Any]] = {
        (document, system): {"highlights": []} for document, system in real(study.system_runs)[key].to_numpy()
    }
    picks = study.systems[[*key, "sentence"]].drop_duplicates().merge(study.sentences, on=["document", "sentence"])
    for marked in (picks, study.system_spans):  # Spans say more exactly what was marked, so they come last.
        for pair, texts in real(marked).sort_values(["start", "end"]).groupby(key)["text"]:
            outputs[pair] = {"highlights": [one_line(text) for text in texts]}
    for document, system, text in real(study.summaries)[[*key, "text"]].to_numpy():
        outputs.setdefault((document, system), {})["output"] = text
    return outputs


def _title(document: dict[str, Any]) -> dict[str, Any]:
    return {"title": document["title"]} if isinstance(document["title"], str) else {}
