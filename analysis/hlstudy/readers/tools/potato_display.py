"""The text as Potato 2 displays it, which is what its offsets count (its server_utils/span_text.py)."""

import html
import re
from typing import NamedTuple

from hlstudy.text.offsets import without_markup

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]")
# Potato renders these elements, and shows any other, such as <unk>, as text.
_RENDERED = (
    "a|abbr|audio|b|blockquote|br|caption|cite|code|dd|del|details|div|dl|dt|em|figcaption|figure|h1|h2|h3|h4|"
    "h5|h6|hr|i|img|ins|kbd|li|mark|ol|p|pre|rp|rt|ruby|s|samp|small|source|span|strong|sub|summary|sup|table|"
    "tbody|td|th|thead|tr|track|u|ul|var|video|wbr"
)
_MARKUP = re.compile(rf"</?(?:{_RENDERED})(?:\s[^<>]*)?/?>|&#?\w+;", re.IGNORECASE)


class Display(NamedTuple):
    """``shown`` is what offsets count. ``text`` is the document, in which ``places`` has each shown character."""

    shown: str
    text: str
    places: list[int]

    def in_text(self, start: int, end: int) -> tuple[int, int]:
        """A span of what was shown, in the document. An offset past the end stays past the end."""
        if end > len(self.shown):
            return start, max(end, len(self.text) + 1)
        if start == end:
            return 0, 0
        return self.places[start], self.places[end - 1] + 1


def as_saved(source: str) -> Display:
    """A field of ``instance_display``, which is counted as it is."""
    return Display(source, source, list(range(len(source))))


def displayed(source: str) -> Display:
    """The default display: no control characters but line feeds, single spaces, trimmed, and HTML rendered."""
    text = ""
    characters: list[tuple[str, int | None, bool]] = []  # each with its place in the text, and whether it is markup
    cursor = 0
    for match in [*_MARKUP.finditer(source), None]:
        plain = source[cursor : match.start() if match else None]
        characters += [(character, len(text) + n, False) for n, character in enumerate(plain)]
        text += plain
        if match is None:
            break
        if match[0].startswith("&"):
            characters += [(character, len(text) + n, True) for n, character in enumerate(html.unescape(match[0]))]
        else:
            characters.append(("", None, True))
        text += without_markup(match[0])[0]
        cursor = match.end()

    # Potato tidies before it renders, so markup between two spaces keeps both.
    kept: list[tuple[str, int | None, bool]] = []
    for character, place, is_markup in characters:
        if not is_markup:
            repeats_a_space = character == " " and kept and kept[-1][0] == " " and not kept[-1][2]
            if _CONTROL.match(character) or repeats_a_space or (character.isspace() and not kept):
                continue
        kept.append((character, place, is_markup))
    shown = "".join(character for character, _, _ in kept)
    return Display(shown, text, [place for _, place, _ in kept if place is not None])
