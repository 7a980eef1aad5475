"""Groups a document's blocks into pieces, each of which becomes a unit."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import takewhile

from workbench.corpus.languages import manuals
from workbench.corpus.segmentation.blocks import Block
from workbench.corpus.segmentation.headings import Layout
from workbench.corpus.segmentation.numbering import Number, heading_number
from workbench.corpus.segmentation.wording import CAPTION, ends_sentence
from workbench.store.snapshot import DOUBTFUL_BOUNDARY, Role

#: Lines set in columns that make a table, where the format does not say.
FEWEST_ROWS = 3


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
    spaced = any(block.gap > 0 for block in layout.blocks)
    for stretch in _stretches(layout, headings):
        pieces.extend(_cut_text(layout.blocks, stretch, spaced) if stretch.role == "rule" else [stretch])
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
            role, number = "heading", number or (None if block.provision else heading_number(position, block))
        elif number:
            role = "reserved" if number.empty else "rule"
        elif block.marked == "front matter":
            role = None if last and last.role == "front matter" else "front matter"
        elif position and layout.blocks[position - 1].provision:
            role = None if block.provision else "rule"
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


def _cut_text(blocks: Sequence[Block], stretch: Piece, spaced: bool) -> list[Piece]:
    """Takes tables out, and cuts unnumbered text at its paragraphs. Lists, notes and examples stay where they are.

    `spaced` says that the document has blank lines, so that a line break alone does not end a paragraph.
    """
    if blocks[stretch.start].provision:
        return [stretch]
    whole = stretch.number is not None or (stretch.start > 0 and _is_example(blocks[stretch.start - 1]))
    tables = _tables(blocks, stretch, owned=whole)
    if whole and not tables:
        return [stretch]
    pieces = [replace(stretch, role="table" if stretch.start in tables else "rule")]
    for position in range(stretch.start + 1, stretch.stop):
        above, block, last = blocks[position - 1], blocks[position], pieces[-1]
        whole = whole or _is_example(above)
        if position in tables:
            opens = tables[position] == position
        elif last.role == "table":
            opens = block.shape not in ("aside", "footnote", "item")
        else:
            opens = not whole and (block.gap != 0 or not spaced) and _opens_paragraph(above, block)
        if opens:
            last.stop = position
            # Text after a table may be the rest of the numbered paragraph before it, or belong to neither.
            role: Role = "table" if position in tables else "unresolved" if stretch.number else "rule"
            pieces.append(Piece(role, position, stretch.stop))
    return pieces


def _is_example(block: Block) -> bool:
    return block.shape == "aside" and block.text.lower().startswith(manuals.EXAMPLE.lower())


def _opens_paragraph(above: Block, block: Block) -> bool:
    finished = ends_sentence(above.text) or above.shape in ("footnote", "item") or above.marked == "verbatim"
    return (
        finished
        and block.shape in ("prose", "title")
        and not (block.marked or block.runs_on or block.text[0].islower())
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
        captioned = block.text[:5].lower() == "table" and not block.runs_on and CAPTION.match(block.text) is not None
        stop = _table_end(blocks, position, stretch.stop) if captioned or block.shape == "row" else position
        if stop > position and (captioned or not owned):
            tables.update(dict.fromkeys(range(position, stop), position))
        position = max(stop, position + 1)
    return tables


def _table_end(blocks: Sequence[Block], start: int, limit: int) -> int:
    """The block after a table's last row, or `start` if there is no table. A cell may wrap between two rows."""
    rows, stop = 0, start
    for position in range(start, limit):
        block = blocks[position]
        inset = rows and block.indent >= blocks[start].indent > 0 and not ends_sentence(block.text)
        if position > start and CAPTION.match(block.text):
            break
        if block.shape == "row" or inset:
            rows, stop = rows + (block.shape == "row"), position + 1
        elif position > max(stop, start + 1) or (position > start and ends_sentence(block.text)):
            break
    captioned = blocks[start].shape != "row"
    return stop if rows >= FEWEST_ROWS or (rows and (captioned or blocks[start].marked)) else start


def _mark_front_matter(layout: Layout, pieces: Sequence[Piece]) -> None:
    """Text before a document's own contents list or its first heading, and a last line that heads nothing."""
    opening = list(takewhile(lambda piece: piece.start not in layout.numbers, pieces))
    roles = [piece.role for piece in opening]
    listed = roles.index("contents") if "contents" in roles else 0
    # Without numbered paragraphs to show where the body starts, a list far into the document is only a section's.
    listed = listed if layout.numbers or 4 * listed < len(pieces) else 0
    unheaded = len(list(takewhile(lambda role: role in ("rule", "front matter"), roles))) if layout.numbers else 0
    for piece in opening[: max(listed, unheaded)]:
        if piece.role == "rule":
            piece.role = "front matter"
    if layout.numbers and _is_lone_title(layout.blocks, pieces[-1]) and pieces[-2].role != "heading":
        pieces[-1].role = "front matter"


def _is_lone_title(blocks: Sequence[Block], piece: Piece) -> bool:
    unnumbered_text = piece.role in ("rule", "unresolved") and not piece.number
    return unnumbered_text and piece.stop == piece.start + 1 and blocks[piece.start].shape == "title"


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
