"""The formatting that a Word paragraph ends up with, and what that says about its role."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from workbench.corpus.readers.sentences import is_sentence

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
#: Characters. A longer paragraph is a clause, whatever its style.
MAX_HEADING = 200
#: Word has nine levels of outline. Headings known only by their looks rank below them, the larger type first.
_OUTLINE_LEVELS = 9
_LARGEST_TYPE = 200

_BUILT_IN_HEADING = re.compile(r"heading (\d)")
_HEADING_NAME = re.compile(r"head(?!er)|^h\d$")
_NOT_A_HEADING = re.compile(r"^(?:sub)?title$|caption|table|quot")
_CONTENTS_NAME = re.compile(r"toc ?\d|contents \d|table of figures")


def value(element: etree._Element | None, path: str) -> str | None:
    """The `w:val` of a descendant: "true" where it has none, and `None` where there is no such descendant."""
    found = None if element is None else element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else found.get(W + "val", "true")


def whole(text: str | None, default: int) -> int:
    return int(text) if text and re.fullmatch(r"\d{1,9}", text) else default


class Looks(NamedTuple):
    style_id: str
    #: Of the style, in lower case.
    name: str
    outline_level: int | None
    keeps_with_next: bool
    new_page: bool
    bold: bool
    #: In half points.
    size: int
    list_id: str | None
    list_level: int | None

    @property
    def is_contents(self) -> bool:
        return _CONTENTS_NAME.match(self.name) is not None


class Styles:
    def __init__(self, styles: etree._Element) -> None:
        self._by_id = {style.get(W + "styleId", ""): style for style in styles.iter(W + "style")}
        defaults = (key for key, s in self._by_id.items() if s.get(W + "type") == "paragraph" and s.get(W + "default"))
        self._default = next(defaults, "")
        self._default_size = whole(value(styles, "docDefaults/rPrDefault/rPr/sz"), 20)
        self._inherited: dict[tuple[str, str], str | None] = {}

    def inherited(self, style_id: str, path: str) -> str | None:
        if (style_id, path) not in self._inherited:
            stated = (value(style, path) for style in self._lineage(style_id))
            self._inherited[style_id, path] = next((found for found in stated if found is not None), None)
        return self._inherited[style_id, path]

    def of_run(self, run: etree._Element | None, style_id: str, path: str) -> str | None:
        """A setting of a run in a paragraph of this style."""
        if run is None or run.find(W + "rPr") is None:
            return self.inherited(style_id, path)
        own_style = value(run, "rPr/rStyle") or ""
        return value(run, path) or self.inherited(own_style, path) or self.inherited(style_id, path)

    def looks(self, paragraph: etree._Element) -> Looks:
        style_id = value(paragraph, "pPr/pStyle") or self._default

        def setting(path: str) -> str | None:
            return value(paragraph, path) or self.inherited(style_id, path)

        runs = [
            run
            for text in paragraph.iter(W + "t")
            if (text.text or "").strip() and (run := text.getparent()) is not None
        ]
        name = (value(self._by_id.get(style_id), "name") or style_id).lower()
        built_in = _BUILT_IN_HEADING.fullmatch(name)
        outline = whole(setting("pPr/outlineLvl"), int(built_in[1]) - 1 if built_in else _OUTLINE_LEVELS)
        level = setting("pPr/numPr/ilvl")
        return Looks(
            style_id=style_id,
            name=name,
            outline_level=outline + 1 if outline < _OUTLINE_LEVELS else None,
            keeps_with_next=is_on(setting("pPr/keepNext")),
            new_page=is_on(setting("pPr/pageBreakBefore")),
            bold=bool(runs) and all(is_on(self.of_run(run, style_id, "rPr/b")) for run in runs),
            size=whole(self.of_run(runs[-1], style_id, "rPr/sz") if runs else None, self._default_size),
            list_id=setting("pPr/numPr/numId"),
            list_level=None if level is None else whole(level, 0),
        )

    def _lineage(self, style_id: str) -> Iterator[etree._Element]:
        seen = set()
        while style_id in self._by_id and style_id not in seen:
            seen.add(style_id)
            yield self._by_id[style_id]
            style_id = value(self._by_id[style_id], "basedOn") or ""


def is_clause(text: str) -> bool:
    return len(text.strip()) > MAX_HEADING or is_sentence(text)


def heading_level(looks: Looks, text: str, body_size: int) -> int | None:
    """By the outline level, or else, since house styles have names of their own, by how the paragraph is set."""
    text = text.strip()
    if not text or is_clause(text) or looks.is_contents:
        return None
    punctuated = text.endswith((".", ";", ",", ":", "—")) and not text.endswith("etc.")
    if looks.outline_level:
        return looks.outline_level
    if _NOT_A_HEADING.search(looks.name):
        return None
    stands_out = looks.bold or looks.size > body_size
    if (_HEADING_NAME.search(looks.name) and (stands_out or looks.keeps_with_next)) or (stands_out and not punctuated):
        return _OUTLINE_LEVELS + 1 + 2 * max(0, _LARGEST_TYPE - looks.size) + (not looks.bold)
    return None


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")
