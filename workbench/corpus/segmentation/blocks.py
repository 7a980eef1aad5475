"""Blocks: lines joined where they were only wrapped, each with the shape that its words and its indent give it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from workbench.corpus.segmentation.keys import division_of, split_range
from workbench.corpus.segmentation.lines import Address, Line, Printed
from workbench.corpus.segmentation.wording import (
    ASIDE,
    FIELD,
    LONGEST_TITLE,
    MARKER,
    awaits_reference,
    cites_law,
    ends_sentence,
    has_columns,
    is_title,
)
from workbench.tables.rows import clean

#: "item" opens with a number or a bullet; "aside" with Note or Example; "pointer" is all in square brackets.
Shape = Literal["title", "item", "row", "aside", "pointer", "footnote", "prose"]

#: The gap above a page's first block, which says nothing either way.
PAGE_TOP = -1
#: A line was wrapped if the next word would have taken it past this share of the document's usual width.
FULL_LINE = 0.82
#: Headings are set larger, so they wrap sooner.
FULL_HEADING = 0.5
#: Characters. A few short lines are not full ones, and a heading is no wider for standing among very long ones.
NARROWEST, WIDEST = 60, 120
#: Text that starts this far in is set to the right, as citations and signatures are, or centred.
FAR_INDENT = 16
#: Characters. Joining stops here, which keeps it linear on a page without breaks; no unit is cut for it.
LONGEST_BLOCK = 4000
#: A line of up to this many words may be a heading even when the next opens like the rest of a sentence: "0.5 bar".
LONGEST_WRAPPED_TITLE = 3

_MARKED_SHAPES: dict[str, Shape] = {"heading": "title", "table": "row", "footnote": "footnote"}
_OPEN_RANGE = re.compile(r"\d{3}\s*[-–]$")
_ENDS_IN_NUMBER = re.compile(r"[A-Z\d]\d{4}$|\d{4}\s*[-–]\s*\d{4}$|(?:   |\t|\.\. ?)\d+(?: ?[-–] ?\d+)?$")
_BARE_RANGE = re.compile(r"[A-Z]?\d+(?:\s*[-–]\s*[A-Z]?\d+)?$")
_FIGURES = re.compile(r"(?:[£$€]?\d[\d,.]*%?\s+)+[£$€]?\d[\d,.]*%?$")
#: Not "1.", "4.1" or "1", which open lists.
_AMOUNT = re.compile(r"(?!(?:\d+\.)?1 )\d{1,4}(?:\.\d+)? ")
_COUNTED_TITLE = re.compile(r"\d{1,3}(?: [a-z]+){1,5}$")


@dataclass(slots=True)
class Block(Printed):
    #: The line above breaks off, so this may be the rest of its sentence.
    runs_on: bool
    #: What the file's format says that it is, if anything, and the level that it gives a heading.
    marked: str = ""
    level: int = 0
    shape: Shape = "prose"
    #: The text after any number or bullet.
    words: str = ""
    provision: Address | None = None


def join_lines(lines: Sequence[Line]) -> list[Block]:
    """A block stays on one page, and a line that opens with a number or a bullet opens a block."""
    lengths = sorted(line.indent + len(line.text) for line in lines)
    width = max(NARROWEST, lengths[len(lengths) * 9 // 10]) if lines else NARROWEST
    blocks: list[Block] = []
    for above, line in zip([None, *lines], lines, strict=False):
        runs_on = above is not None and _breaks_off(above, line, width)
        same_page = above is not None and above.page == line.page
        if above and same_page and above.end == line.start and _continues(blocks[-1], above, line, runs_on, width):
            blocks[-1].end = line.end
            blocks[-1].text += "" if line.mark else " " + line.text
            continue
        gap = line.gap if same_page else PAGE_TOP
        block = Block(
            line.page,
            line.start,
            line.end,
            line.text,
            line.indent,
            gap,
            runs_on,
            level=line.level,
            provision=line.provision,
        )
        if mark := line.mark:
            block.text, block.marked, block.level = clean(mark.text) or line.text, mark.kind, mark.level
        blocks.append(block)
    _give_shapes(blocks)
    return blocks


def _give_shapes(blocks: Sequence[Block]) -> None:
    for before, block in zip([None, *blocks], blocks, strict=False):
        # A citation is complete without a full stop, and its own further lines are indented.
        if before and before.shape == "footnote" and block.indent == 0:
            block.runs_on = False
        marker = MARKER.match(block.text)
        block.words = block.text[marker.end() :] if marker else block.text
        block.shape = _MARKED_SHAPES.get(block.marked, "prose") if block.marked else _shape(block)
        if before and before.shape == "title" and _finishes(before, block):
            before.shape, block.runs_on = "prose", True
        if before and ": " in block.text[:42] and _is_field(before) and _is_field(block):
            before.shape = block.shape = "prose"


def _is_field(block: Block) -> bool:
    """Lines of the form "Name: value" in a row are a record. A lone one, or "Part II: Fees", may be a title."""
    plain = block.shape in ("title", "prose") and not block.marked
    return plain and FIELD.match(block.text) is not None and not division_of(block.text)


def _finishes(before: Block, block: Block) -> bool:
    """A line that wraps before an amount, as in "above / 0.5 bar.", has the shape of a title and is none."""
    wrapped = block.gap == 0 and not before.marked and len(before.text.split()) > LONGEST_WRAPPED_TITLE
    return wrapped and block.words[:1].islower() and _AMOUNT.match(block.text) is not None


def _breaks_off(above: Line, line: Line, width: int) -> bool:
    """One blank line may lie within a sentence: raised footnote marks make text extractors leave one."""
    if line.gap > 1 or above.mark or line.mark or ends_sentence(above.text) or _is_complete(above, line):
        return False
    reach = above.indent + len(above.text) + len(line.text.partition(" ")[0])
    # In a file that is not wrapped at all, the longest lines are whole paragraphs.
    if above.indent < FAR_INDENT and FULL_LINE * width <= reach and width < LONGEST_TITLE:
        return True
    return (line.gap == 0 or not line.text[:2].isalpha()) and awaits_reference(above.text)


def _is_complete(above: Line, line: Line) -> bool:
    """A citation or an entry of a contents list has no full stop, and yet a capital below it starts afresh."""
    if not (line.text[0].isupper() and line.text[:2].isalpha()):
        return False
    return _ends_in_number(above.text) or (line.indent < min(2, above.indent) and cites_law(above.text))


def _continues(block: Block, above: Line, line: Line, runs_on: bool, width: int) -> bool:
    if above.provision is not line.provision:
        return False
    if above.mark or line.mark:
        return above.mark is line.mark and block.marked == "heading"
    text = line.text
    if line.gap > 1 or len(block.text) > LONGEST_BLOCK or ASIDE.match(text):
        return False
    in_range = above.text[-1] in "-–" and _OPEN_RANGE.search(above.text[-8:])
    if in_range or (runs_on and _closes_bracket(above.text, text)):
        return True
    marked = MARKER.match(text)
    if text[0].islower() and not marked:
        return True
    in_table = has_columns(above.text[8:]) and has_columns(text)
    if in_table or _ends_in_number(above.text) or _is_complete(above, line):
        return False
    if runs_on and not marked:
        return True
    long = line.gap == 0 and len(above.text) >= FULL_HEADING * min(width, WIDEST)
    in_title = long and is_title(block.text.lstrip("• "))
    if marked:
        # Of what opens like an item, only the range at the end of a title goes on from the line above.
        dashed = text[0] in "-–" and in_title and block.text[0].isalpha() and _ends_in_number(text)
        return dashed or bool(_BARE_RANGE.match(text) and (in_title or (line.gap == 0 and line.indent > FAR_INDENT)))
    return in_title and text[0] != "["


def _ends_in_number(text: str) -> bool:
    """As an entry of a contents list does, or a heading with its range."""
    return text[-1].isdigit() and _ENDS_IN_NUMBER.search(text[-16:]) is not None


def _closes_bracket(above: str, text: str) -> bool:
    return above.rfind("(") > above.rfind(")") and ")" in text.partition("(")[0]


def _shape(block: Block) -> Shape:
    text = block.text
    if text[0].isdigit():
        if _is_citation(block):
            return "footnote"
        if _FIGURES.match(text):
            return "row"
        if block.gap > 1 and _COUNTED_TITLE.match(text):
            return "title"
    elif text[0] == "[" and text[-1] == "]":
        return "pointer"
    elif ASIDE.match(text):
        return "aside"
    if has_columns(block.words) and not ends_sentence(text):
        return "row"
    if block.words != text:
        return "item"
    # A page often ends on an item without a full stop, so that a heading seems to go on from it.
    continues = block.runs_on and not (block.gap == PAGE_TOP and (split_range(text)[1] or division_of(text)))
    return "title" if not continues and is_title(text) and text.count(")") <= text.count("(") else "prose"


def _is_citation(block: Block) -> bool:
    """A footnote opens with a bare number, and is set to the right or cites a law."""
    number = block.text[:4].partition(" ")[0]
    if not (number.isdigit() and len(number) <= 2):
        return block.indent >= 3 * FAR_INDENT and cites_law(block.text)
    # At the margin, "2 The Act applies" is more likely a paragraph.
    at_margin = not block.indent and (number != "1" or ends_sentence(block.text))
    return block.indent >= FAR_INDENT or (not at_margin and cites_law(block.text))
