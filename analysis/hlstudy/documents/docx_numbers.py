"""The numbers that Word puts before paragraphs, which the file does not hold (ECMA-376, part 1, section 17.9)."""

import re

from hlstudy.documents.docx_package import Package, Properties, Styles, child, is_on, value
from hlstudy.documents.model import Unusable
from hlstudy.documents.notation import roman

_SERIES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテト",
    "irohaFullWidth": "イロハニホヘトチリヌルヲ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "hebrew1": "אבגדהוזחטי",
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), "一二三四五六七八九十"),
}


class Numbers:
    def __init__(self, package: Package, styles: Styles) -> None:
        parts = package.parts("numbering")
        self._styles = styles
        self._lists = {found.get("numId"): found for part in parts for found in part.iter("num")}
        self._kinds = {found.get("abstractNumId"): found for part in parts for found in part.iter("abstractNum")}
        self._counts: dict[str, dict[int, int]] = {}  # lists of one kind count together
        self._begun: set[tuple[str, int]] = set()
        self.in_digits: list[str] = []
        """The labels that are in digits here, and in some other form in Word."""

    def take(self, paragraph: Properties) -> tuple[int, str]:
        """The paragraph's depth from 1, and its label. Depth 0 if it is in no list."""
        name = paragraph.get("numId", "0")
        if name not in self._lists or name == "0":
            return 0, ""
        kind = value(self._lists[name], "abstractNumId")
        if link := value(self._kinds.get(kind), "numStyleLink"):
            kind = value(self._lists.get(self._styles.inherited(link, "pPr").get("numId")), "abstractNumId")
        levels = {int(level.get("ilvl", 0)): level for level in self._kinds.get(kind, []) if level.tag == "lvl"}
        by_style = (depth for depth, level in levels.items() if value(level, "pStyle") == paragraph["pStyle"] != "")
        depth = int(paragraph.get("ilvl") or next(by_style, 0))
        counts = self._counts.setdefault(kind, {})
        starts = {}
        for override in self._lists[name].iter("lvlOverride"):
            overridden = int(override.get("ilvl", 0))
            if (replacement := child(override, "lvl")) is not None:
                levels[overridden] = replacement
            if start := value(override, "startOverride"):
                starts[overridden] = int(start)
        if depth not in levels:
            return 0, ""
        if depth in starts and (name, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((name, depth))
        for other, level in levels.items():
            first = starts.get(other, int(value(level, "start", default="0")))
            if other < depth:
                counts.setdefault(other, first)
            elif other == depth:
                counts[depth] = counts.get(depth, first - 1) + 1
            elif depth < int(value(level, "lvlRestart", default=str(other))):
                counts.pop(other, None)
        if value(levels[depth], "numFmt") == "bullet":
            return depth + 1, "•"

        def number(place: re.Match[str]) -> str:
            shown = int(place[1]) - 1
            form = "decimal" if is_on(value(levels[depth], "isLgl")) else value(levels.get(shown), "numFmt")
            written = _written(counts.get(shown, 1), form)
            if written is None:
                self.in_digits.append(f"{counts.get(shown, 1)} ({form})")
            return str(counts.get(shown, 1)) if written is None else written

        pattern = value(levels[depth], "lvlText")
        if len(pattern) > 255:
            raise Unusable("has a list label of more than 255 characters", "Save it again from Word.")
        return depth + 1, re.sub(r"%([1-9])", number, pattern).strip()


def _written(number: int, form: str) -> str | None:
    if form in ("", "decimal", "decimalFullWidth", "decimalHalfWidth"):
        return str(number)
    if form == "none":
        return ""
    if form == "decimalZero":
        return f"{number:02}"
    if form in ("lowerRoman", "upperRoman", "lowerLetter", "upperLetter") and 0 < number < 4000:
        rounds, letter = divmod(number - 1, 26)  # after z come aa and bb
        label = roman(number) if form.endswith("Roman") else chr(ord("a") + letter) * (rounds + 1)
        return label.upper() if form.startswith("upper") else label
    series = _SERIES.get(form, "")
    return series[number - 1] if 0 < number <= len(series) else None
