"""Groups a document's blocks into pieces, each of which becomes a unit."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field
from itertools import takewhile

from workbench.corpus.segmentation.blocks import Block, ends_sentence
from workbench.corpus.segmentation.headings import Layout
from workbench.corpus.segmentation.numbering import Number
from workbench.store.snapshot import DOUBTFUL_BOUNDARY, Role

#: Lines set in columns that make a table, where the format does not say.
FEWEST_ROWS = 3

_CAPTION = re.compile(r"(?:Table|TABLE) [A-Z]?\d[\d.]*\b(?!\s+[a-z])")


@dataclass(slots=True)
class Piece:
    role: Role
    #: Its first block, and the one after its last.
    start: int
    stop: int
    number: Number | None = None
    flags: list[str] = field(default_factory=list)


def cut(layout: Layout, headings: Set[int]) -> list[Piece]:
    """Every block is in exactly one piece, and the pieces are in reading order."""
    pieces: list[Piece] = []
    for stretch in _stretches(layout, headings):
        pieces.extend(_cut_text(layout.blocks, stretch) if stretch.role == "rule" else [stretch])
    _mark_front_matter(layout, pieces)
    return pieces


def _stretches(layout: Layout, headings: Set[int]) -> list[Piece]:
    """Contents lists, headings, and the text between them cut at its paragraph numbers."""
    pieces: list[Piece] = []
    for position, block in enumerate(layout.blocks):
        number, last = layout.numbers.get(position), pieces[-1] if pieces else None
        role: Role | None = None
        if position in layout.contents.lists:
            role = "contents" if layout.contents.lists[position] == position else None
        elif position in headings:
            role = "heading"
        elif number:
            role = "reserved" if number.empty else "rule"
        elif last is None or (last.role not in ("rule", "unresolved") and block.shape != "pointer"):
            role = "unresolved" if last and last.role == "reserved" else "rule"
            if last and last.role == "reserved" and last.number and _awaits_text(last.number, block):
                last.role, role = "rule", None
        if role:
            doubtful = number is not None and role == "rule" and number.doubtful
            pieces.append(Piece(role, position, position + 1, number, [DOUBTFUL_BOUNDARY] if doubtful else []))
        else:
            pieces[-1].stop = position + 1
    return pieces


def _awaits_text(number: Number, block: Block) -> bool:
    """A number on a line of its own is reserved only if no text follows it."""
    return not number.words and number.key == number.last and block.shape != "title"


def _cut_text(blocks: Sequence[Block], stretch: Piece) -> list[Piece]:
    """Takes tables out, and cuts unnumbered text at its paragraphs. Lists, notes and examples stay where they are."""
    in_example = stretch.start > 0 and _is_example(blocks[stretch.start - 1])
    tables = _tables(blocks, stretch, owned=in_example or stretch.number is not None)
    pieces: list[Piece] = []
    for position in range(stretch.start, stretch.stop):
        block, last = blocks[position], pieces[-1] if pieces else None
        if position in tables:
            opens = tables[position] == position
        elif last is None or last.role == "table":
            opens = last is None or block.shape not in ("aside", "footnote", "item")
        else:
            opens = not last.number and not in_example and _opens_paragraph(blocks[position - 1], block)
        in_example = in_example or _is_example(block)
        if last and not opens:
            last.stop = position + 1
        elif position in tables:
            pieces.append(Piece("table", position, position + 1))
        elif last:
            pieces.append(Piece("rule", position, position + 1))
        else:
            pieces.append(Piece("rule", position, position + 1, stretch.number, stretch.flags))
    return pieces


def _is_example(block: Block) -> bool:
    return block.shape == "aside" and block.text[:7].lower() == "example"


def _opens_paragraph(above: Block, block: Block) -> bool:
    finished = ends_sentence(above.text) or above.shape == "footnote"
    return (
        finished
        and block.shape in ("prose", "title")
        and not block.marked
        and not block.text[0].islower()
        and (block.gap != 0 or len(above.text) > 200)
    )


def _tables(blocks: Sequence[Block], stretch: Piece, owned: bool) -> dict[int, int]:
    """For each block of a table that stands alone, the table's first block.

    A table in a numbered paragraph or an example is part of it, unless it has a numbered caption of its own.
    """
    tables: dict[int, int] = {}
    position = stretch.start + (stretch.number is not None)
    while position < stretch.stop:
        block = blocks[position]
        owned = owned or _is_example(block)
        captioned = not block.runs_on and _CAPTION.match(block.text) is not None
        stop = _table_end(blocks, position, stretch.stop) if captioned or block.shape == "row" else position
        if stop > position and (captioned or not owned):
            tables.update(dict.fromkeys(range(position, stop), position))
        position = max(stop, position + 1)
    return tables


def _table_end(blocks: Sequence[Block], start: int, limit: int) -> int:
    """The block after a table's last row, or `start` if there is no table. A cell may wrap between two rows."""
    rows = []
    for position in range(start, limit):
        if blocks[position].shape == "row":
            rows.append(position)
        elif position - (rows[-1] if rows else start) > 1 or ends_sentence(blocks[position].text):
            break
    return rows[-1] + 1 if rows and (len(rows) >= FEWEST_ROWS or blocks[rows[0]].marked) else start


def _mark_front_matter(layout: Layout, pieces: Sequence[Piece]) -> None:
    """Text before a document's own contents list or its first heading, and a last line that heads nothing."""
    opening = list(takewhile(lambda piece: not piece.number, pieces))
    roles = [piece.role for piece in opening]
    listed = roles.index("contents") if "contents" in roles and 4 * roles.index("contents") < len(pieces) else 0
    unheaded = len(list(takewhile(lambda role: role == "rule", roles))) if layout.numbers else 0
    for piece in opening[: max(listed, unheaded)]:
        piece.role = "front matter" if piece.role == "rule" else piece.role
    last = pieces[-1] if layout.numbers else None
    if last and not last.number and last.stop == last.start + 1 and layout.blocks[last.start].shape == "title":
        last.role = (
            "front matter" if last.role in ("rule", "unresolved") and pieces[-2].role != "heading" else last.role
        )


def with_captions(blocks: Sequence[Block], pieces: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    """The index of each piece that becomes a unit, and the block at which that unit starts.

    A title that no format marks, over nothing but one table or one group of examples, is its caption and stays with it.
    """
    captions: dict[int, int] = {}
    for index, piece in enumerate(pieces):
        examples = not piece.number and any(map(_is_example, blocks[max(0, piece.start - 1) : piece.start + 1]))
        alone = index + 1 == len(pieces) or pieces[index + 1].role in ("heading", "front matter")
        if alone and (piece.role == "table" or (piece.role == "rule" and examples)):
            first = index
            while first and _may_caption(blocks, pieces[first - 1], piece):
                first -= 1
            captions[index] = first
    taken = {above for index, first in captions.items() for above in range(first, index)}
    return ((index, pieces[captions.get(index, index)].start) for index in range(len(pieces)) if index not in taken)


def _may_caption(blocks: Sequence[Block], title: Piece, body: Piece) -> bool:
    block = blocks[title.start]
    return title.role == "heading" and not (title.number or block.marked) and block.page == blocks[body.start].page
