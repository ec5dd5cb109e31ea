"""A PDF's lines as headings, items and paragraphs."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from hlstudy.migrations.pdf_lines import Line

_MARKER = re.compile(r"([•◦▪■●○‣∗*–\ufffd-]|\(?\d{1,2}[.)]|\(?[a-z]\)) (?=\S)")
_CAPTION = re.compile(r"(Figure|Fig\.|Table) \d+[.:]")
_SENTENCE_END = re.compile(r"[.!?:。！？؟][\"'”’)\]]*$")


@dataclass
class Paragraph:
    lines: list[Line]
    marker: str = ""
    is_heading: bool = False

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def is_finished(self) -> bool:
        return bool(_SENTENCE_END.search(self.lines[-1].text))


def paragraphs(columns: list[list[Line]], body_size: float) -> list[Paragraph]:
    """A paragraph goes on across columns and pages. The footnotes and captions that it passes come after it."""
    steps = [a.bottom - b.bottom for lines in columns for a, b in pairwise(lines) if a.size == b.size == body_size]
    leading = sorted(steps)[len(steps) // 4] / body_size if steps else 1.2
    found: list[Paragraph] = []
    running: Paragraph | None = None
    for lines in columns:
        at_top = True
        for paragraph in _in_column(lines, max(leading, 1.1)):
            paragraph.is_heading = _is_heading(paragraph, body_size)
            first = paragraph.lines[0]
            if not paragraph.is_heading and (paragraph.size < 0.95 * body_size or _CAPTION.match(first.text)):
                found.append(paragraph)
                continue
            is_plain = not paragraph.is_heading and not paragraph.marker
            if running and is_plain and not running.is_finished and (at_top or first.text[0].islower()):
                running.lines += paragraph.lines
            else:
                found.append(paragraph)
                running = None if paragraph.is_heading or not _is_prose(paragraph) else paragraph
            at_top = False
    return found


def _in_column(lines: list[Line], leading: float) -> list[Paragraph]:
    right = median_low(sorted(line.right for line in lines)[len(lines) // 2 :])
    found: list[Paragraph] = []
    for line in lines:
        marker = _MARKER.match(line.text)
        if not found or _starts_anew(found[-1], line, right, leading):
            found.append(Paragraph([line], marker[1] if marker else ""))
        else:
            found[-1].lines.append(line)
    return found


def _starts_anew(paragraph: Paragraph, line: Line, right: float, leading: float) -> bool:
    above = paragraph.lines[-1]
    if abs(line.size - above.size) > 0.06 * line.size or above.bottom - line.bottom > 1.25 * leading * line.size:
        return True
    # A writer ended the line above, if this line's first word would have fitted on it.
    first_word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    ended_early = right - above.right > first_word + 2 * line.size
    if marker := _MARKER.match(line.text):
        is_bullet = len(marker[1]) == 1 and marker[1] not in "-–"
        return is_bullet or bool(paragraph.marker) or paragraph.is_finished or ended_early
    if above.bold != line.bold and ended_early:
        return True
    hangs = bool(paragraph.marker) and len(paragraph.lines) == 1
    indented = line.left - above.left > 0.7 * line.size and not hangs
    return paragraph.is_finished and (indented or ended_early)


def _is_heading(paragraph: Paragraph, body_size: float) -> bool:
    if len(paragraph.lines) > 3 or paragraph.lines[-1].text.endswith("."):
        return False
    return paragraph.size > 1.12 * body_size or all(line.bold for line in paragraph.lines)


def _is_prose(paragraph: Paragraph) -> bool:
    """As against an author's name or a date, which end with no full stop and yet do not go on."""
    return len(paragraph.lines) > 1 or len(paragraph.lines[0].text) > 30
