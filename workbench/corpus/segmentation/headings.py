"""Which blocks are headings: those that a format marks, and titles that stand where only a heading would."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from workbench.corpus.segmentation.blocks import (
    FAR_INDENT,
    PAGE_TOP,
    Block,
    ends_sentence,
    is_lead_in,
    is_title,
    title_key,
)
from workbench.corpus.segmentation.contents import Contents
from workbench.corpus.segmentation.labels import division_of, split_range
from workbench.corpus.segmentation.numbering import Number

#: Words. A title that nothing else vouches for is no longer than this.
LONGEST_PLAIN_TITLE = 12
#: Headings stacked on one another. More short lines than this in a row are a list.
DEEPEST_STACK = 4

#: Lines of a sum, which have the shape of titles.
_WORKING = re.compile(r" = |[£$€]\d[\d,.]*$")


@dataclass(frozen=True)
class Layout:
    """What is known of a document before its headings are."""

    blocks: Sequence[Block]
    contents: Contents
    numbers: Mapping[int, Number]
    #: The levels of the blocks that a PDF's outline names.
    bookmarked: Mapping[int, int]


def find_headings(layout: Layout) -> set[int]:
    """Works upwards, as a title is a heading by what stands below it."""
    blocks = layout.blocks
    gaps = Counter(block.gap for block in blocks if block.gap != PAGE_TOP)
    usual_gap = gaps.most_common(1)[0][0] if gaps else 0
    inside, in_list = _inside_paragraph(layout), _in_plain_list(layout)
    headings: set[int] = set()
    below = "nothing"
    for position in reversed(range(len(blocks))):
        block = blocks[position]
        if block.shape == "pointer":
            continue
        if position in layout.contents.lists:
            below = "heading"
            continue
        if _is_stated(layout, position):
            found = True
        elif position in layout.numbers or block.marked or below == "nothing":
            found = False
        elif _is_named(layout, position):
            found = True
        elif block.shape != "title" or block.indent >= FAR_INDENT:
            found = below != "text" and block.shape == "title" and block.text.isupper()
        elif below == "number":
            found = _stands_apart(blocks, position)
        elif position in in_list or _WORKING.search(block.text):
            found = False
        elif below == "heading":
            found = _stands_apart(blocks, position)
        else:
            found = _opens_text(layout, position, usual_gap, inside[position])
        if found:
            headings.add(position)
        below = "heading" if found else "number" if position in layout.numbers else "text"
    return headings


def _is_stated(layout: Layout, position: int) -> bool:
    """The format, the outline or the numbering says so."""
    block = layout.blocks[position]
    if number := layout.numbers.get(position):
        if block.marked == "heading":
            return True
        below = layout.numbers.get(position + 1) or layout.numbers.get(position + 2)
        return (number.titled or not number.words) and below is not None and below.label.startswith(number.label + ".")
    if block.marked == "heading" or position in layout.bookmarked:
        return True
    below = layout.numbers.get(position + 1)
    number_above = block.text.removesuffix(block.words).strip().rstrip(".")
    return bool(below and number_above and is_title(block.words) and below.label.startswith(number_above + "."))


def _is_named(layout: Layout, position: int) -> bool:
    """It is the document's first line, a contents list promises it, or it calls itself a chapter or an appendix."""
    block = layout.blocks[position]
    if block.shape == "title" and (position == 0 or (division_of(block.text) and block.gap != 0)):
        return True
    return block.shape in ("title", "aside") and _is_listed(layout, block)


def _stands_apart(blocks: Sequence[Block], position: int) -> bool:
    """It is not what a colon introduces, nor the rest of a citation."""
    above = blocks[position - 1]
    cited = above.shape == "footnote" and blocks[position].indent > 4 and above.text.endswith((";", ","))
    return not cited and not (above.text.endswith(":") and len(above.text.split()) > 2)


def _opens_text(layout: Layout, position: int, usual_gap: int, inside: bool) -> bool:
    """Whether a title above unnumbered text is a heading. Inside a numbered paragraph that takes more evidence."""
    above, block, below = layout.blocks[position - 1 : position + 2]
    if (
        len(block.text.split()) > LONGEST_PLAIN_TITLE
        or is_lead_in(block.text)
        or block.runs_on
        or below.words[:1].islower()
    ):
        return False
    if inside and any(other.shape == "row" for other in layout.blocks[position + 1 : position + 3]):
        return False
    if block.gap > usual_gap and (below.shape != "title" or len(below.text.split()) > LONGEST_PLAIN_TITLE):
        return True
    closed = (
        ends_sentence(above.text)
        or above.shape in ("footnote", "title", "row")
        or position - 1 in layout.contents.lists
    )
    return closed and below.shape in ("prose", "aside", "row", "item") and (not inside or block.text.isupper())


def _in_plain_list(layout: Layout) -> set[int]:
    """The blocks of each run of titles that is too long to be a stack of headings."""
    blocks = layout.blocks
    runs = groupby(
        range(len(blocks)),
        lambda at: blocks[at].shape == "title" and not blocks[at].marked and at not in layout.contents.lists,
    )
    lists = (list(run) for titles, run in runs if titles)
    return {position for run in lists if len(run) > DEEPEST_STACK for position in run}


def _is_listed(layout: Layout, block: Block) -> bool:
    return title_key(split_range(block.text)[0]) in layout.contents.titles


def _inside_paragraph(layout: Layout) -> list[bool]:
    """For each block, whether it lies between a numbered paragraph and the one that follows on from it."""
    inside = [False] * len(layout.blocks)
    numbers = list(layout.numbers.values())
    for number, following in pairwise(numbers):
        if following.key > number.key:
            inside[number.position : following.position] = [True] * (following.position - number.position)
    return inside
