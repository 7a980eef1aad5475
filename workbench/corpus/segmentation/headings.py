"""Which blocks are headings: those that a format marks, and titles that stand where only a heading would."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from workbench.corpus.segmentation.blocks import FAR_INDENT, PAGE_TOP, Block
from workbench.corpus.segmentation.contents import Contents
from workbench.corpus.segmentation.keys import Division, division_of, is_within, split_range
from workbench.corpus.segmentation.numbering import Number, heading_number
from workbench.corpus.segmentation.wording import (
    ASIDE,
    CAPTION,
    ends_sentence,
    is_lead_in,
    is_title,
    title_key,
)

#: Words. A title that nothing else vouches for is no longer than this.
LONGEST_PLAIN_TITLE = 12
#: Words. With a full stop, a numbered line that nothing marks is a title only if it is no longer than this.
LONGEST_STOPPED_NAME = 5
#: Headings stacked on one another. More short lines than this in a row are a list.
DEEPEST_STACK = 4
#: Marked headings that show that the writer used the format's own. One or two may be just the title.
FEWEST_MARKED = 3

#: Lines of a sum, which have the shape of titles.
_WORKING = re.compile(r" = |[£$€]\d[\d,.]*$")
_AMOUNT = re.compile(r"(?:[£$€]\s?\d[\d,.]*|\s\d[\d,]*[.,]\d\d|\d\s?[%€])$")


@dataclass(frozen=True)
class Layout:
    """What is known of a document before its headings are."""

    blocks: Sequence[Block]
    contents: Contents
    numbers: Mapping[int, Number]
    #: The levels of the blocks that a PDF's outline names.
    bookmarked: Mapping[int, int]
    is_law: bool = False


class _Survey(NamedTuple):
    #: Blank lines between most blocks.
    usual_gap: int
    #: The format marks headings, so that a line which it does not mark is seldom one.
    styled: bool
    inside: set[int]
    in_list: set[int]


_Below = Literal["nothing", "heading", "number", "text"]


def find_headings(layout: Layout) -> set[int]:
    """Works upwards, as a title is a heading by what stands below it."""
    blocks = layout.blocks
    survey = _survey(layout)
    headings: set[int] = set()
    below: _Below = "nothing"
    following: Number | None = None
    for position in reversed(range(len(blocks))):
        number = layout.numbers.get(position)
        if position in layout.contents.lists:
            below = "heading"
        elif blocks[position].provision:
            below = "heading" if blocks[position].marked == "heading" else "number" if number else "text"
            headings.update([position] if below == "heading" else [])
        elif _is_stated(layout, position, following) or (not number and _is_placed(layout, survey, position, below)):
            headings.add(position)
            below = "heading"
        elif blocks[position].shape != "pointer":
            below = "number" if number else "text"
        following = number or following
    return headings - set(_asides(layout, headings))


def _asides(layout: Layout, headings: set[int]) -> Iterator[int]:
    """Writers style "Example" and "Note" as minor headings. Below a numbered paragraph they are part of it."""
    level, in_paragraph = 0, False
    for position in sorted({*headings, *layout.numbers}):
        block, below = layout.blocks[position], position + 1
        if position not in headings:
            in_paragraph = not layout.numbers[position].empty
        elif (
            in_paragraph
            and not block.provision
            and block.level > level
            and ASIDE.match(block.text.removesuffix("s"))
            and not (below in headings or below in layout.numbers)
        ):
            yield position
        else:
            level, in_paragraph = block.level, False


def division_at(blocks: Sequence[Block], position: int) -> Division | None:
    """The chapter or appendix that a block opens. A line of a table or of a sentence may name one, and opens none."""
    block = blocks[position]
    if block.shape != "title":
        return None
    above = blocks[position - 1]
    within = (
        position
        and block.gap != PAGE_TOP
        and not above.marked
        and (above.shape == "row" or (block.gap == 0 and not ends_sentence(above.text)))
    )
    return division_of(block.text) if block.marked or not within else None


def _survey(layout: Layout) -> _Survey:
    gaps = Counter(block.gap for block in layout.blocks if block.gap != PAGE_TOP)
    return _Survey(
        usual_gap=gaps.most_common(1)[0][0] if gaps else 0,
        styled=sum(block.marked == "heading" and not block.provision for block in layout.blocks) >= FEWEST_MARKED,
        inside=_inside_paragraphs(layout),
        in_list=_in_plain_lists(layout),
    )


def _is_stated(layout: Layout, position: int, following: Number | None) -> bool:
    """The format or the outline says so, or the next paragraph's number does: 4.2.1 makes `4.2 Claims` a heading."""
    block = layout.blocks[position]
    if block.marked:
        return block.marked == "heading" and not _leads_into_items(layout, position)
    if position in layout.bookmarked:
        return True
    if block.shape not in ("item", "row") or following is None or "." not in following.label:
        return False
    own = layout.numbers.get(position) or heading_number(position, block)
    heads = own and is_within(following.key, own.key) and not following.words[:1].islower()
    return bool(own and heads and (own.titled or not own.words or _is_stopped_title(own.words)))


def _is_stopped_title(words: str) -> bool:
    """As in `13. Definitions.` or `8. Limits of Liability.` In a sentence, the later words have no capitals."""
    parts = words.split()
    capitals = all(word[0].isupper() for word in parts if len(word) > 3)
    return (
        len(parts) <= LONGEST_STOPPED_NAME and words.find(".") == len(words) - 1 and is_title(words[:-1]) and capitals
    )


def _leads_into_items(layout: Layout, position: int) -> bool:
    """`4.1 Ceiling.` above (a) and (b) is a clause like 4.2 beside it, whatever its style."""
    number, below = layout.numbers.get(position), layout.blocks[position + 1 : position + 2]
    return bool(
        number and "." in number.label and number.words.endswith(".") and below and below[0].text[:3] in ("(a)", "(i)")
    )


def _is_placed(layout: Layout, survey: _Survey, position: int, below: _Below) -> bool:
    """Whether a block that nothing marks stands where only a heading would."""
    blocks = layout.blocks
    block = blocks[position]
    if block.shape not in ("title", "aside") or block.marked or below == "nothing" or CAPTION.match(block.text):
        return False
    if survey.styled and block.indent and block.gap != PAGE_TOP:
        return False
    if _is_listed(layout, block):
        return True
    if block.shape == "aside":
        return False
    if position == 0 and below == "text" and blocks[1].shape == "title" and block.text.lower() == block.text.upper():
        return False  # In a script without capitals, every line that lacks a stop has the shape of a title.
    if position == 0 or division_at(blocks, position):
        return True
    if _is_rate(blocks, position):
        return False
    if below == "number" and block.indent < FAR_INDENT:
        return _stands_apart(blocks, position)
    if survey.styled or position in survey.in_list or _WORKING.search(block.text):
        return False
    if block.indent >= FAR_INDENT:
        return below != "text" and block.text.isupper()
    return _stands_apart(blocks, position) and (below == "heading" or _opens_text(layout, survey, position))


def _is_rate(blocks: Sequence[Block], position: int) -> bool:
    """A heading may end in an amount too, but not beside another line that does, nor to finish a sentence."""
    above, block, below = blocks[position - 1 : position + 2]
    if not _ends_in_amount(block):
        return False
    return is_lead_in(above.text) or any(other.shape == "title" and _ends_in_amount(other) for other in (above, below))


def _ends_in_amount(block: Block) -> bool:
    return _AMOUNT.search(block.text[-16:]) is not None and split_range(block.text)[1] is None


def _stands_apart(blocks: Sequence[Block], position: int) -> bool:
    """It is not what a colon introduces, nor the rest of a citation."""
    above = blocks[position - 1]
    cited = above.shape == "footnote" and blocks[position].indent > 4 and above.text.endswith((";", ","))
    return not cited and not (above.text.endswith(":") and len(above.text.split()) > 2)


def _opens_text(layout: Layout, survey: _Survey, position: int) -> bool:
    """Whether a title above unnumbered text is a heading. Inside a numbered paragraph that takes more evidence."""
    above, block, below = layout.blocks[position - 1 : position + 2]
    if not _is_short_title(block) or is_lead_in(block.text) or block.runs_on or below.words[:1].islower():
        return False
    inside = position in survey.inside
    over_table = any(other.shape == "row" for other in layout.blocks[position + 1 : position + 3])
    if _is_short_title(below) or (inside and over_table):
        return False
    closed = (
        ends_sentence(above.text)
        or above.shape in ("footnote", "title", "row", "item")
        or position - 1 in layout.contents.lists
    )
    return block.gap > survey.usual_gap or (closed and (not inside or block.text.isupper()))


def _is_short_title(block: Block) -> bool:
    return block.shape == "title" and len(block.text.split()) <= LONGEST_PLAIN_TITLE


def _in_plain_lists(layout: Layout) -> set[int]:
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


def _inside_paragraphs(layout: Layout) -> set[int]:
    """The blocks between a numbered paragraph and the one that follows on from it."""
    return {
        position
        for number, following in pairwise(layout.numbers.values())
        if following.key > number.key
        for position in range(number.position, following.position)
    }
