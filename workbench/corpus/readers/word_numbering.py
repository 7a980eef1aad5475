"""Word's automatic numbers. A file holds only the rules for them, so they are counted here as Word counts them."""

import re
from collections import defaultdict

from lxml import etree

from workbench.corpus.readers.flow import numeral
from workbench.corpus.readers.word_styles import Looks, Styles, W, value, whole

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_LEVELS = 9


class Numbering:
    """Call it for each paragraph, in the order of the document."""

    def __init__(self, numbering: etree._Element | None, styles: Styles) -> None:
        self._levels: dict[str, dict[int, etree._Element]] = {}
        #: Lists that share a definition share its counters, unless one restarts them at its first paragraph.
        self._definition: dict[str, str] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counters: dict[str, dict[int, int]] = defaultdict(dict)
        self._names: dict[str, str] = {}
        self._latest: dict[str, str] = {}
        self._current = ("", 0)
        if numbering is not None:
            self._read(numbering, styles)

    def next(self, looks: Looks) -> tuple[str, int]:
        """A paragraph's number, with the space after it, and its depth. Empty for one that has none."""
        levels = self._levels.get(looks.list_id or "")
        if not levels or not looks.list_id:
            return "", 0
        level = looks.list_level
        if level is None:
            level = next((index for index, rule in levels.items() if value(rule, "pStyle") == looks.style_id), 0)
        number = self._count(looks.list_id, level)
        return number and number + " ", min(level, _LEVELS)

    def field(self, instruction: str) -> str:
        """The number that a LISTNUM field shows within a paragraph, as the (1) of "2.—(1)"."""
        name, level = re.search(r'LISTNUM\s+"?(\w+)', instruction), re.search(r"\\l\s*(\d)", instruction)
        list_id = self._latest.get(self._names.get(name[1], ""), "") if name else ""
        list_id = list_id or self._current[0]
        return self._count(list_id, int(level[1]) - 1 if level else self._current[1] + 1) if list_id else ""

    def _count(self, list_id: str, level: int) -> str:
        levels = self._levels[list_id]
        if level not in levels:
            return ""
        definition = self._definition[list_id]
        counters = self._counters[definition]
        self._current, self._latest[definition] = (list_id, level), list_id

        def start(index: int) -> int:
            return whole(value(levels.get(index), "start"), 1)

        restart = self._restarts[list_id].pop(level, None)
        counters[level] = restart if restart is not None else counters.get(level, start(level) - 1) + 1
        for other in levels:
            if other < level:
                counters.setdefault(other, start(other))
            elif level < whole(value(levels[other], "lvlRestart"), other) <= other:
                counters.pop(other, None)
        if value(levels[level], "numFmt") == "bullet":
            return "•"

        def shown(placeholder: re.Match[str]) -> str:
            index = int(placeholder[1]) - 1
            style = "decimal" if value(levels[level], "isLgl") else value(levels.get(index), "numFmt")
            return "" if style == "none" else numeral(counters.get(index, 1), _STYLES.get(style or "", "1"))

        return re.sub(r"%(\d)", shown, value(levels[level], "lvlText") or "").strip()

    def _read(self, numbering: etree._Element, styles: Styles) -> None:
        definitions = {item.get(W + "abstractNumId", ""): item for item in numbering.iter(W + "abstractNum")}
        lists = {item.get(W + "numId", ""): item for item in numbering.iter(W + "num")}
        self._names = {value(item, "name") or "": key for key, item in definitions.items()}
        for list_id, item in lists.items():
            key = value(item, "abstractNumId") or ""
            if linked := value(definitions.get(key), "numStyleLink"):
                key = value(lists.get(styles.inherited(linked, "pPr/numPr/numId") or ""), "abstractNumId") or key
            if key not in definitions:
                continue
            self._definition[list_id] = key
            rules = [*definitions[key].iter(W + "lvl"), *item.iter(W + "lvl")]
            self._levels[list_id] = {whole(rule.get(W + "ilvl"), 0): rule for rule in rules}
            self._restarts[list_id] = {
                whole(override.get(W + "ilvl"), 0): whole(stated, 1)
                for override in item.iter(W + "lvlOverride")
                if (stated := value(override, "startOverride"))
            }
