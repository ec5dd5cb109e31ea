"""What the browser is sent."""

from bisect import bisect_left
from typing import Any

from hlstudy.collect.rules import MAX_TEXT, Refused
from hlstudy.collect.store import ShownText, Step
from hlstudy.study.responses import PRIVATE
from hlstudy.study.settings.wording import Wording
from hlstudy.study.versions import one_line
from hlstudy.text.blocks import Block
from hlstudy.text.language import direction

Screen = dict[str, Any]


def screen_of(step: Step, task: str, wording: Wording) -> Screen:
    screen = {"step": step.name, "kind": step.kind, "task": task, "most_characters": MAX_TEXT}
    content = {key: value for key, value in step.content.items() if key not in PRIVATE}
    return screen | _worded(wording) | content


def tutorial_sentences(wording: Wording) -> Screen:
    """The tutorial's text, in the form that `pieces` gives a document."""
    sentences = [(" " if i else "", sentence) for i, sentence in enumerate(wording.tutorial_text)]
    return {"title": wording.tutorial_title, "sentences": sentences, "direction": direction(wording.tutorial_text[0])}


def source_of(title: str | None, text: str) -> Screen:
    """The document that stands beside summaries, if they have one."""
    source = {"source": text, "source_direction": direction(text), "source_line_directions": line_directions(text)}
    return {"title": title} | (source if text.strip() else {})


def error_of(refusal: Refused, wording: Wording) -> Screen:
    return {"error": getattr(wording, refusal.key), "error_key": refusal.key, "detail": str(refusal)} | _worded(wording)


def own_texts(wording: Wording) -> str:
    """What the researcher reworded. It shows the page's language, since any other text is still in English."""
    return " ".join(text for text in wording.model_dump(exclude_defaults=True).values() if isinstance(text, str))


def page_direction(wording: Wording) -> str:
    return direction(own_texts(wording))


def _worded(wording: Wording) -> Screen:
    return {"wording": wording.model_dump(), "page_direction": page_direction(wording)}


def outline(text: ShownText, blocks: list[Block]) -> list[Screen]:
    """Each block with the positions of its sentences, or else, as for a heading, with its own text."""
    starts = [start for _, start, _ in text.sentences]
    outline: list[Screen] = []
    for block in blocks:
        positions = list(range(bisect_left(starts, block.start), bisect_left(starts, block.end)))
        own = "" if positions or block.kind != "heading" else text.text[block.start : block.end]
        is_title = not outline and own == text.title  # which is shown above the text anyway
        if positions or (own and not is_title):
            shape = {"kind": block.kind, "level": block.level, "marker": block.marker}
            outline.append(shape | {"positions": positions, "text": own})
    return outline


def pieces(text: ShownText) -> Screen:
    """Each sentence with what precedes it, so that paragraphs look as they do in the document."""
    ends = [text.sentences[0][1], *(end for _, _, end in text.sentences)]
    sentences = [
        (text.text[before:start], one_line(text.text[start:end]))
        for before, (_, start, end) in zip(ends, text.sentences, strict=False)
    ]
    whole = direction(text.text)
    return {"title": text.title, "sentences": sentences, "direction": whole, "turned": _turned(sentences, whole)}


def _turned(sentences: list[tuple[str, str]], whole: str) -> list[list[int]]:
    """The positions of the sentences of each paragraph that is written in the other direction than the whole text."""
    paragraphs: list[list[int]] = []
    for position, (gap, _) in enumerate(sentences):
        if not paragraphs or "\n" in gap:
            paragraphs.append([])
        paragraphs[-1].append(position)
    turned = []
    for positions in paragraphs:
        words = "".join(sentences[position][1] for position in positions)
        if _own_direction(words, whole) != whole:
            turned.append(positions)
    return turned


def line_directions(text: str) -> list[str]:
    """The direction of each line, since a text may quote a paragraph in another script."""
    whole = direction(text)
    return [_own_direction(line, whole) for line in text.split("\n")]


def _own_direction(paragraph: str, whole: str) -> str:
    """A paragraph without letters follows the whole text."""
    return direction(paragraph) if any(map(str.isalpha, paragraph)) else whole
