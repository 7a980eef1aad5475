"""Which blocks are headings: those that a format marks, and titles that stand where only a heading would."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.corpus.segmentation.blocks import FAR_INDENT, PAGE_TOP, Block, ends_sentence, is_title, title_key
from workbench.corpus.segmentation.contents import Contents
from workbench.corpus.segmentation.labels import division_of, split_range
from workbench.corpus.segmentation.numbering import Number

#: Words. A title that nothing else vouches for is no longer than this.
LONGEST_PLAIN_TITLE = 12
#: Headings stacked on one another. More short lines than this in a row are a list.
DEEPEST_STACK = 4

_LEAD_IN = re.compile(
    r"\b(?:is|are|be|if|where|when|that|and|or|of|to|the|a|for|includes?|means|must|may|has|have)\d?$"
)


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
    inside = _inside_paragraph(layout)
    headings: set[int] = set()
    stack, over_opening = 0, False
    for position in reversed(range(len(blocks))):
        if blocks[position].shape == "pointer":
            continue
        if position in layout.contents.lists:
            stack, over_opening = 0, True
        elif _is_stated(layout, position) or (
            position not in layout.numbers
            and stack < DEEPEST_STACK
            and (
                _tops(layout, position) if over_opening else _opens_text(layout, position, usual_gap, inside[position])
            )
        ):
            headings.add(position)
            stack, over_opening = stack + 1, True
        else:
            stack, over_opening = 0, position in layout.numbers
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


def _tops(layout: Layout, position: int) -> bool:
    """Whether a block just above a numbered paragraph, a heading or a contents list is a heading too."""
    block = layout.blocks[position]
    if _is_listed(layout, block) and block.shape != "footnote":
        return True
    if block.shape != "title":
        return False
    above = layout.blocks[position - 1] if position else None
    if above is None or block.text.isupper() or division_of(block.text):
        return True
    # The rest of a citation, a signature, or the last of a list without bullets.
    return block.indent < FAR_INDENT and not (above.text.endswith(":") and above.shape != "title")


def _opens_text(layout: Layout, position: int, usual_gap: int, inside: bool) -> bool:
    """Whether a title above unnumbered text is a heading. Inside a numbered paragraph that takes more evidence."""
    blocks = layout.blocks
    block = blocks[position]
    if position + 1 == len(blocks) or block.marked:
        return False
    if block.shape in ("title", "aside") and _is_listed(layout, block):
        return True
    if block.shape != "title" or block.indent >= FAR_INDENT:
        return False
    if position == 0 or (division_of(block.text) and block.gap != 0):
        return True
    below, above = blocks[position + 1], blocks[position - 1]
    if len(block.text.split()) > LONGEST_PLAIN_TITLE or _LEAD_IN.search(block.text) or below.words[:1].islower():
        return False
    if block.gap > usual_gap and below.shape != "title":
        return True
    closed = ends_sentence(above.text) or above.shape in ("footnote", "title") or position - 1 in layout.contents.lists
    return closed and below.shape in ("prose", "aside", "row", "item") and (not inside or block.text.isupper())


def _is_listed(layout: Layout, block: Block) -> bool:
    return title_key(split_range(block.text)[0]) in layout.contents.titles


def _inside_paragraph(layout: Layout) -> list[bool]:
    """For each block, whether it lies between a numbered paragraph and the one that follows on from it."""
    inside = [False] * len(layout.blocks)
    numbers = list(layout.numbers.values())
    for number, following in zip(numbers, numbers[1:], strict=False):
        if following.key > number.key:
            inside[number.position : following.position] = [True] * (following.position - number.position)
    return inside
