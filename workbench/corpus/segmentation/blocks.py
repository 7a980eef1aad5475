"""Blocks: lines joined where they were only wrapped, each with the shape that its own words give it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workbench.corpus.segmentation.labels import division_of, split_range
from workbench.corpus.segmentation.lines import Line
from workbench.corpus.source import Mark

#: "item" opens with a number or a bullet; "aside" with Note or Example; "pointer" is all in square brackets.
Shape = Literal["title", "item", "row", "aside", "pointer", "footnote", "prose"]

#: The gap above a page's first block, which says nothing either way.
PAGE_TOP = -1
#: A line was wrapped if the next word would have taken it past this share of the document's usual width.
FULL_LINE = 0.82
#: Headings are set larger, so they wrap sooner.
FULL_HEADING = 0.5
#: No document is taken to be narrower than this, so that a few short lines are not read as full ones.
NARROWEST = 60
#: Characters. The longest heading seen, a list of compensation funds, has 240.
LONGEST_TITLE = 260
#: Text that starts this far in is set to the right, as citations and signatures are, or centred.
FAR_INDENT = 16

MARKER = re.compile(
    r"(?:[•●▪■◦‣·*+–-]\s"
    r"|\(?(?:\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\)|(?:[a-z]|[ivx]{1,5})\.\s|\[\d{1,4}\]|§"
    r"|[A-Z]{0,3}-?\d+(?:\.[\w.()]*|(?=[\s\[]|[-–]\s?[A-Z]?\d{4}|$)))\s*"
)
#: A line that ends so cannot be the end of a sentence, so a number after it is a cross-reference.
_DANGLING = re.compile(
    r"(?:\b(?:[Ss]ee|in|at|of|to|under|by|and|or|[Pp]ara(?:graph)?s?)"
    r"|\b(?:[Ss]ee|in|at|of|to|under) (?:[A-Z]{2,4}|[Rr]ule|[Ss]ection)|[,(]|\d\s*[-–])$"
)
_OPEN_RANGE = re.compile(r"\d{3}\s*[-–]$")
_CLOSED_RANGE = re.compile(r"\d{4}\s*[-–]\s*[A-Z]?\d{4,}$|[A-Z\d]\d{4}$|(?:   |\t|\.\. ?)\d+(?: ?[-–] ?\d+)?$")
_BARE_RANGE = re.compile(r"[A-Z]?\d+(?:\s*[-–]\s*[A-Z]?\d+)?$")
#: A footnote's mark may follow the full stop.
_SENTENCE_END = re.compile(r"(?:[.!?][\"'”’)\]]*|[a-z)]\.\s?\d{1,2})$")
_UNFINISHED = re.compile(r"(?:(?<!\betc)[.,;:—–-]|\.[\"'”’)\]]+|[a-z)]\.\d)$")
_ASIDE = re.compile(r"(?:Notes?|NOTES?|NB|N\.B\.|Example|EXAMPLE)\s*\d*\s*(?:[:.–-]|$)|Example \d")
_CITATION = re.compile(r"\d{1,2} ?\D.*?(?:\b(?:Act|[Rr]egs?|Regulations|Order|Sch|s|SI|para|[Aa]rt|v)\b|R\(\w+\))")
_FIGURES = re.compile(r"(?:[£$€]?\d[\d,.]*%?\s+)+[£$€]?\d[\d,.]*%?$")
_NOT_WORD = re.compile(r"\[[^\]]*\]|[\W_]")
_POINTER = re.compile(r"\s*\[(?i:see)\b[^\]]*\]")
_BEFORE_NUMBER = re.compile(rf"^(?:{_POINTER.pattern})+\s*(?=[A-Z]?\d+[.\d]* [A-Z])")
_LEAD_IN = re.compile(
    r"\b(?:is|are|be|if|where|when|that|and|or|of|to|in|at|the|a|for|see|includes?|means|must|may|has|have)\d?$"
)
_WORD = re.compile(r"[^\W\d_]{2}")
_EMPHASIS = re.compile(r"^(\*\*|__)(\S.{0,300}?)\1")
#: A schedule's number, with the article that introduces it set at the right margin.
_DIVISION_AND_NOTE = re.compile(r"(SCHEDULE \w+)(?:\t| {3})\s*[A-Z][a-z]+ \d")
_RULED = re.compile(r"[-=_*~]{3,}$")
_COUNTED_TITLE = re.compile(r"\d{1,3}(?: [a-z]+){1,5}$")


@dataclass(slots=True)
class Block:
    page: int
    start: int
    end: int
    text: str
    indent: int
    gap: int
    mark: Mark | None
    #: The line above breaks off, so this may be the rest of its sentence.
    runs_on: bool
    shape: Shape = "prose"
    #: The text after any number or bullet.
    words: str = ""

    @property
    def marked(self) -> str:
        """What the file's format says that it is, if anything."""
        return self.mark.kind if self.mark else ""


def join_lines(lines: Sequence[Line]) -> list[Block]:
    """A block stays on one page, and a line that opens with a number or a bullet opens a block."""
    lengths = sorted(line.indent + len(line.text) for line in lines)
    width = max(NARROWEST, lengths[len(lengths) * 9 // 10]) if lines else NARROWEST
    blocks: list[Block] = []
    above: Line | None = None
    for line in lines:
        adjacent = above is not None and (blocks[-1].page, blocks[-1].end) == (line.page, line.start)
        if not line.text[0].isalnum() and not line.mark:
            if adjacent and _RULED.match(line.text):
                blocks[-1].end = line.end
                above = replace(line, text=".")
                continue
            line = replace(line, text=_BEFORE_NUMBER.sub("", _EMPHASIS.sub(r"\2", line.text)))
        runs_on = above is not None and _breaks_off(above, line, width)
        if above and adjacent and _continues(blocks[-1], above, line, runs_on, width):
            blocks[-1].end = line.end
            blocks[-1].text += " " + line.text
        else:
            gap = line.gap if above and above.page == line.page else PAGE_TOP
            blocks.append(Block(line.page, line.start, line.end, line.text, line.indent, gap, line.mark, runs_on))
        above = line
    for before, block in zip([None, *blocks], blocks, strict=False):
        # A citation is complete without a full stop, and its own further lines are indented.
        if before and before.shape == "footnote" and block.indent == 0:
            block.runs_on = False
        if block.mark and block.mark.text:
            block.text = block.mark.text
        elif not block.mark and (division := _DIVISION_AND_NOTE.match(block.text)):
            block.text = division[1]
        marker = MARKER.match(block.text)
        block.words = block.text[marker.end() :] if marker else block.text
        block.shape = _shape(block)
    return blocks


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def is_title(words: str) -> bool:
    """Whether the words could be a heading. Only their place can say that they are one."""
    first = words.lstrip("\"'“‘")[:1]
    opens = first.isalnum() and not first.islower()
    return (
        opens and len(words) <= LONGEST_TITLE and not _UNFINISHED.search(words[-8:]) and _WORD.search(words) is not None
    )


def is_lead_in(text: str) -> bool:
    """Whether a line ends on a word that leaves its sentence open. A few real headings do so too."""
    return _LEAD_IN.search(text[-12:]) is not None


def without_pointers(title: str) -> str:
    """A title without an editor's `[See Memo 9/25]`."""
    return _POINTER.sub("", title) if "[" in title else title


def title_key(text: str) -> str:
    """Equal for two printings of one title, whatever their case, spacing and punctuation."""
    return _NOT_WORD.sub("", text.casefold())


def _breaks_off(above: Line, line: Line, width: int) -> bool:
    if above.mark or line.mark or line.gap > 1 or ends_sentence(above.text):
        return False
    if _DANGLING.search(above.text[-16:]) and (line.gap == 0 or not line.text[:2].isalpha()):
        return True
    reach = above.indent + len(above.text) + len(line.text.split(maxsplit=1)[0])
    # In a file that is not wrapped at all, the longest lines are whole paragraphs.
    return above.indent < FAR_INDENT and FULL_LINE * width <= reach and width < LONGEST_TITLE


def _continues(block: Block, above: Line, line: Line, runs_on: bool, width: int) -> bool:
    if above.mark or line.mark:
        return above.mark is line.mark and block.marked == "heading"
    if line.gap > 1 or _ASIDE.match(line.text):
        return False
    if _OPEN_RANGE.search(above.text[-8:]) or (runs_on and _closes_bracket(above.text, line.text)):
        return True
    long_title = (
        line.gap == 0 and len(above.text) >= FULL_HEADING * min(width, 120) and is_title(block.text.lstrip("• "))
    )
    if not line.text[0].islower() and (
        (above.text[-1].isdigit() and _CLOSED_RANGE.search(above.text[-20:]))
        or (_has_columns(above.text[8:]) and _has_columns(line.text))
    ):
        return False
    if (
        line.text[:2] in ("- ", "– ")
        and long_title
        and block.text[0].isalpha()
        and _CLOSED_RANGE.search(line.text[-20:])
    ):
        return True
    if MARKER.match(line.text):
        return line.gap == 0 and (long_title or line.indent > FAR_INDENT) and _BARE_RANGE.match(line.text) is not None
    return runs_on or line.text[0].islower() or (long_title and line.text[0] != "[")


def _has_columns(text: str) -> bool:
    return "   " in text or "\t" in text or " | " in text


def _closes_bracket(above: str, text: str) -> bool:
    return above.rfind("(") > above.rfind(")") and ")" in text.partition("(")[0]


def _shape(block: Block) -> Shape:
    text = block.text
    if block.marked:
        shapes: dict[str, Shape] = {"heading": "title", "table": "row", "footnote": "footnote"}
        return shapes.get(block.marked, "prose")
    if text[0] == "[" and text[-1] == "]":
        return "pointer"
    if _ASIDE.match(text):
        return "aside"
    if text[0].isdigit() and _is_citation(block):
        return "footnote"
    if (_has_columns(block.words) and not ends_sentence(text)) or _FIGURES.match(text):
        return "row"
    if block.words != text and not (_COUNTED_TITLE.match(text) and block.gap > 1):
        return "item"
    # A page often ends on a citation or an item without a full stop, so a heading may seem to continue it.
    continues = block.runs_on and not (block.gap == PAGE_TOP and (split_range(text)[1] or division_of(text)))
    return "title" if not continues and is_title(text) and text.count(")") <= text.count("(") else "prose"


def _is_citation(block: Block) -> bool:
    """A footnote opens with a bare number, and is set to the right or cites a law."""
    number = block.text[:4].partition(" ")[0]
    if not (number.isdigit() and len(number) <= 2):
        return block.indent >= 3 * FAR_INDENT and _CITATION.match(block.text) is not None
    # At the margin, "2 The Act applies" is more likely a paragraph.
    at_margin = not block.indent and (number != "1" or ends_sentence(block.text))
    return block.indent >= FAR_INDENT or (not at_margin and _CITATION.match(block.text) is not None)
