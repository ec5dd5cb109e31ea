"""Raised and lowered characters in a PDF, so that 10⁶ does not become 106."""

from itertools import accumulate, groupby

import pypdfium2

from hlstudy.documents.pdf_glyphs import Glyph, baseline, font_size

_RAISED = dict(zip("0123456789+-−–=()n,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ,", strict=True))
_LOWERED = dict(zip("0123456789+-−–=(),.", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎,.", strict=True))


def with_scripts(glyphs: list[Glyph], text: pypdfium2.PdfTextPage, turns: int) -> list[Glyph]:
    """A line's glyphs, with the superscripts and subscripts in and beside numbers written as such."""
    if not any(glyph.text.isdigit() for glyph in glyphs):
        return glyphs
    heights = [glyph.box[3] - glyph.box[1] for glyph in glyphs]
    if min(heights) > 0.9 * max(heights):
        return glyphs
    shifts = _shifts(_near_digits(glyphs), text, turns)
    found: list[Glyph] = []
    for shift, group in groupby(glyphs, key=lambda glyph: shifts.get(glyph.at, 0)):
        run = list(group)
        forms = _RAISED if shift > 0 else _LOWERED
        if shift and all(glyph.text in forms for glyph in run):
            run = [glyph._replace(text=forms[glyph.text]) for glyph in run]
        elif shift > 0 and found and _needs_caret(found[-1].text, "".join(glyph.text for glyph in run)):
            run[0] = run[0]._replace(text="^(" + run[0].text)
            run[-1] = run[-1]._replace(text=run[-1].text + ")")
        if found and run[0].box[0] - found[-1].box[2] < 0.1 * max(heights):
            run[0] = run[0]._replace(spaced=False)  # PDFium may take the step up or down for a new line
        found += run
    return found


def _near_digits(glyphs: list[Glyph]) -> list[Glyph]:
    """The words with a digit, and their neighbours. Asking PDFium for every glyph's type would double the time."""
    word_of = list(accumulate(glyph.spaced for glyph in glyphs))
    with_digit = {word for word, glyph in zip(word_of, glyphs, strict=True) if glyph.text.isdigit()}
    near = {word + step for word in with_digit for step in (-1, 0, 1)}
    return [glyph for word, glyph in zip(word_of, glyphs, strict=True) if word in near]


def _needs_caret(before: str, raised: str) -> bool:
    """Whether it would read as another number. The letters of 1st, 2e and Mme need nothing."""
    is_ordinal = raised in ("st", "nd", "rd", "th", "e", "er", "re", "ème", "o", "a")
    return any(map(str.isdigit, raised)) or (before.isdigit() and raised.isalpha() and not is_ordinal)


def _shifts(glyphs: list[Glyph], text: pypdfium2.PdfTextPage, turns: int) -> dict[int, int]:
    """By index on the page: 1 for a glyph that is smaller and higher than the last ordinary one, -1 if lower."""
    types = [(font_size(text, glyph.at), baseline(text, glyph.at, turns)) for glyph in glyphs]
    base_size, base = max(types[:4])  # a footnote starts with its number
    shifts = {}
    for glyph, (size, height) in zip(glyphs, types, strict=True):
        is_smaller = 0.45 * base_size < size < 0.9 * base_size  # any smaller, and it follows a large initial
        if is_smaller and abs(height - base) > 0.05 * base_size:
            shifts[glyph.at] = 1 if height > base else -1
        else:
            base_size, base = size, height
    return shifts
