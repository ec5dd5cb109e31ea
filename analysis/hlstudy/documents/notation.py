"""Raised and lowered text, formulas and list numbers, written on one line of plain text."""

import re

_RAISED = dict(
    zip("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
_LOWERED = dict(zip("0123456789+-−–=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
# These mean the same on the line: the endings of ordinals, signs, and references in brackets.
_SAME_ON_THE_LINE = re.compile(r"st|nd|rd|th|er|re|ème|[*∗†‡§¶®™©°ºª′″,.]*|\[.*\]")
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ("m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"),
        strict=True,
    )
)


def raised(text: str) -> str:
    """In Unicode's superscripts, as in 10⁶. Where it has none, as in 10^(0.5)."""
    return text if _SAME_ON_THE_LINE.fullmatch(text.strip()) else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, forms: dict[str, str], sign: str) -> str:
    core = text.strip()
    if all(character in forms or character in ", " for character in core):
        return "".join(forms.get(character, character) for character in text)
    return text.replace(core, f"{sign}({core})")


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|.", text) else f"({text})"


def with_scripts(base: str, below: str, above: str) -> str:
    return base.rstrip() + lowered(below.strip()) + raised(above.strip())


def fraction(above: str, below: str, before: str = "") -> str:
    """``before`` is the text that it follows. Spaces keep one and a half from being 11/2, and half of x 1/2x."""
    return (" " if before[-1:].isdigit() else "") + f"{_grouped(above)}/{_grouped(below)} "


def root(text: str, degree: str = "") -> str:
    return f"{raised(degree)}√{_grouped(text)} "


def roman(number: int) -> str:
    if not 0 < number < 4000:
        return str(number)
    letters = ""
    for value, sign in _ROMAN:
        times, number = divmod(number, value)
        letters += sign * times
    return letters
