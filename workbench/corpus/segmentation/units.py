"""The whole way from a document's pages to its units."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.corpus.segmentation.blocks import Block, join_lines, title_key
from workbench.corpus.segmentation.contents import Contents, find_contents
from workbench.corpus.segmentation.headings import Layout, division_at, find_headings
from workbench.corpus.segmentation.labels import APPENDICES
from workbench.corpus.segmentation.lines import Line, read_lines
from workbench.corpus.segmentation.numbering import Number, Scheme, find_numbers, stated_schemes
from workbench.corpus.segmentation.outline import RANGE_MISMATCH, Place, place_pieces
from workbench.corpus.segmentation.pieces import Piece, cut, with_captions
from workbench.corpus.source import Content
from workbench.store.snapshot import RUNNING, HeadingStatus, Role, Span

#: Hexadecimal digits of the digest that names a unit without a number. Two that meet are still told apart.
ID_DIGITS = 10


class Segment(NamedTuple):
    """A unit before it has a place in a snapshot. Each field but `spans` is a column there."""

    unit_id: str
    label: str
    role: Role
    heading: str
    detected_heading: str
    heading_status: HeadingStatus
    section_path: Sequence[str]
    flags: Sequence[str]
    spans: Sequence[Span]


def segment(content: Content, schemes: Sequence[Scheme] | None = None) -> list[Segment]:
    """The units of a document in reading order. Every byte of every page is in exactly one.

    Running headers and footers come last, as one unit. Without `schemes`, the numbering is found from the text.
    """
    lines = read_lines(content)
    blocks = join_lines([line for line in lines if not line.running])
    contents = find_contents(blocks)
    numbers = _numbers(blocks, contents, schemes)
    layout = Layout(blocks, contents, numbers, _bookmarked(content, blocks, contents))
    pieces = cut(layout, find_headings(layout))
    places = list(place_pieces(layout, pieces))
    names = _names(blocks, pieces, places)
    segments = [
        _segment(
            f"{content.document_id}:{names[index]}", pieces[index], places[index], blocks[start : pieces[index].stop]
        )
        for index, start in with_captions(blocks, pieces)
    ]
    if running := _spans(line for line in lines if line.running):
        name = f"{content.document_id}:{RUNNING}"
        segments.append(Segment(name, "", "front matter", "", "", "unresolved", [], [RUNNING], running))
    return segments


def _segment(unit_id: str, piece: Piece, place: Place, blocks: Sequence[Block]) -> Segment:
    return Segment(
        unit_id=unit_id,
        label=piece.number.label if piece.number else "",
        role=piece.role,
        heading=place.heading,
        detected_heading=place.detected_heading,
        heading_status=place.status,
        section_path=place.section_path,
        flags=[*piece.flags, RANGE_MISMATCH] if place.mismatch else piece.flags,
        spans=_spans(blocks),
    )


def _numbers(blocks: Sequence[Block], contents: Contents, schemes: Sequence[Scheme] | None) -> dict[int, Number]:
    """Each appendix is numbered on its own, whatever was stated for the body."""
    letters = {
        position: division.number
        for position in range(1, len(blocks))
        if (division := division_at(blocks, position))
        and division.kind in APPENDICES
        and position not in contents.lists
    }
    numbers: list[Number] = []
    for start, stop in pairwise([0, *letters, len(blocks)]):
        within = range(start, stop)
        found = find_numbers(blocks, within, contents.lists, None if start and schemes else schemes)
        if not found and schemes != () and letters.get(start, "").isalpha():
            # In Appendix C even a lone C1 is a paragraph.
            found = find_numbers(blocks, within, contents.lists, stated_schemes(f"{letters[start]}1"))
        numbers += found
    return {number.position: number for number in numbers}


def _bookmarked(content: Content, blocks: Sequence[Block], contents: Contents) -> dict[int, int]:
    """The level of each block that the outline names, where its title is printed on the page that it points to."""
    levels = {(entry.page, title_key(entry.title)): entry.level for entry in content.outline}
    return {
        position: levels.pop(key)
        for position, block in enumerate(blocks if levels else ())
        if position not in contents.lists and (key := (block.page, title_key(block.text))) in levels
    }


def _spans(parts: Iterable[Block | Line]) -> list[Span]:
    spans: list[Span] = []
    for part in parts:
        if spans and (spans[-1].page, spans[-1].end) == (part.page, part.start):
            spans[-1] = Span(part.page, spans[-1].start, part.end)
        else:
            spans.append(Span(part.page, part.start, part.end))
    return spans


def _names(blocks: Sequence[Block], pieces: Sequence[Piece], places: Sequence[Place]) -> list[str]:
    """Each piece's id within its document. It rests on no other piece, unless the two would share it."""
    names = [""] * len(pieces)
    taken: Counter[str] = Counter()
    # Where a paragraph shares its number with a heading or a reserved line, the paragraph has the plain id.
    for index in sorted(range(len(pieces)), key=lambda index: pieces[index].role != "rule"):
        for name in _choices(blocks, pieces[index], places[index].appendix):
            taken[name] += 1
            if taken[name] == 1:
                break
        names[index] = name if taken[name] == 1 else f"{name}~{taken[name]}"
    return names


def _choices(blocks: Sequence[Block], piece: Piece, appendix: str) -> Iterator[str]:
    number = ""
    if piece.number:
        number = ":".join(filter(None, (appendix, piece.number.label.replace(" ", "-"))))
        yield number
    # Wrapping, indents and page breaks move when other text is added, so they are left out.
    words = "".join("".join(block.text.split()) for block in blocks[piece.start : piece.stop])
    yield f"{number}~{hashlib.sha256(words.encode()).hexdigest()[:ID_DIGITS]}"
