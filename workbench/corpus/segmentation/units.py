"""The whole way from a document's pages to its units."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.corpus.segmentation.blocks import Block, join_lines
from workbench.corpus.segmentation.contents import Contents, find_contents
from workbench.corpus.segmentation.headings import Layout, division_at, find_headings
from workbench.corpus.segmentation.ids import name_pieces
from workbench.corpus.segmentation.labels import APPENDICES
from workbench.corpus.segmentation.lines import Printed, read_lines
from workbench.corpus.segmentation.numbering import find_numbers
from workbench.corpus.segmentation.outline import RANGE_MISMATCH, Place, place_pieces
from workbench.corpus.segmentation.pieces import Piece, cut, with_captions
from workbench.corpus.segmentation.running import mark_running
from workbench.corpus.segmentation.schemes import Scheme
from workbench.corpus.segmentation.wording import title_key
from workbench.corpus.source import Content
from workbench.store.snapshot import RUNNING, HeadingStatus, Role, Span
from workbench.tables.rows import clean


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
    pages = read_lines(content)
    mark_running(pages)
    lines = [line for page in pages for line in page]
    blocks = join_lines([line for line in lines if not line.running])
    contents = find_contents(blocks)
    numbers = find_numbers(blocks, _appendices(blocks, contents), contents.lists, schemes)
    layout = Layout(blocks, contents, numbers, _bookmarked(content, blocks, contents))
    pieces = cut(layout, find_headings(layout))
    places = list(place_pieces(layout, pieces))
    names = name_pieces(blocks, pieces, places)
    segments = []
    for index, start in with_captions(blocks, pieces):
        unit_id, piece = f"{content.document_id}:{names[index]}", pieces[index]
        segments.append(_segment(unit_id, piece, places[index], blocks[start : piece.stop]))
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


def _appendices(blocks: Sequence[Block], contents: Contents) -> dict[int, str]:
    titles = (at for at, block in enumerate(blocks) if at and block.shape == "title" and at not in contents.lists)
    divisions = ((at, division_at(blocks, at)) for at in titles)
    return {at: division.number for at, division in divisions if division and division.kind in APPENDICES}


def _bookmarked(content: Content, blocks: Sequence[Block], contents: Contents) -> dict[int, int]:
    """The level of each block that the outline names, where its title is printed on the page that it points to."""
    levels = {(entry.page, title_key(clean(entry.title))): entry.level for entry in content.outline}
    return {
        position: levels.pop(key)
        for position, block in enumerate(blocks if levels else ())
        if position not in contents.lists and (key := (block.page, title_key(block.text))) in levels
    }


def _spans(parts: Iterable[Printed]) -> list[Span]:
    """Parts that touch make one span."""
    spans: list[list[int]] = []
    page = end = 0
    for part in parts:
        if part.page == page and part.start == end:
            spans[-1][2] = part.end
        else:
            spans.append([part.page, part.start, part.end])
        page, end = part.page, part.end
    return [Span(*span) for span in spans]
