"""The whole way from a document's pages to its units."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.corpus.languages.manuals import APPENDICES
from workbench.corpus.languages.words import Lexicon, lexicon_with
from workbench.corpus.segmentation.blocks import Block, join_lines
from workbench.corpus.segmentation.contents import Contents, find_contents
from workbench.corpus.segmentation.headings import Layout, division_at, find_headings
from workbench.corpus.segmentation.ids import name_pieces
from workbench.corpus.segmentation.lines import Address, Printed, read_lines
from workbench.corpus.segmentation.markup import find_markup
from workbench.corpus.segmentation.numbering import find_numbers, provision_numbers
from workbench.corpus.segmentation.outline import RANGE_MISMATCH, Place, place_pieces
from workbench.corpus.segmentation.parts import LARGEST_UNIT, PART, divided
from workbench.corpus.segmentation.pieces import Piece, cut, with_captions
from workbench.corpus.segmentation.provisions import place_provisions
from workbench.corpus.segmentation.running import mark_interrupting, mark_running
from workbench.corpus.segmentation.schemes import Scheme
from workbench.corpus.segmentation.wording import title_key
from workbench.corpus.source import Content
from workbench.store.snapshot import DIVIDED, DOUBTFUL_ORDER, RUNNING, HeadingStatus, Marked, Provision, Role, Span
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
    citation: str = ""
    provision: Sequence[str] = ()
    markup: Sequence[Marked] = ()


def segment(content: Content, schemes: Sequence[Scheme] | None = None, lexicon: Lexicon | None = None) -> list[Segment]:
    """The units of a document in reading order. Every byte of every page is in exactly one.

    Running headers and footers come last, as one unit. Without `schemes`, the numbering is found from the text.
    """
    pages = read_lines(content)
    mark_running(pages)
    if content.marks:
        mark_interrupting([line for page in pages for line in page])
    lines = [line for page in pages for line in page if not line.running]
    is_law = schemes is None and place_provisions(lines, content, lexicon or lexicon_with())
    layout = _law_layout(content, join_lines(lines)) if is_law else _layout(content, join_lines(lines), schemes)
    segments = list(_within_size(content, _segments(content.document_id, layout)))
    is_marked = is_law or content.marks or content.references or content.doubtful_order
    for index, markup in find_markup(content, lines, [unit.spans for unit in segments]).items() if is_marked else ():
        segments[index] = _with_markup(segments[index], markup)
    if running := _spans(line for page in pages for line in page if line.running):
        name = f"{content.document_id}:{RUNNING}"
        segments.append(Segment(name, "", "front matter", "", "", "unresolved", [], [RUNNING], running))
    return segments


def _layout(content: Content, blocks: Sequence[Block], schemes: Sequence[Scheme] | None) -> Layout:
    contents = find_contents(blocks)
    numbers = find_numbers(blocks, _appendices(blocks, contents), contents.lists, schemes)
    return Layout(blocks, contents, numbers, _bookmarked(content, blocks, contents))


def _law_layout(content: Content, blocks: Sequence[Block]) -> Layout:
    """Only the front of a law can hold a contents list that nothing has marked."""
    front = next((at for at, block in enumerate(blocks) if block.provision), 0)
    contents = find_contents(blocks, front)
    return Layout(blocks, contents, provision_numbers(blocks, contents.lists, not content.provisions), {}, is_law=True)


def _segments(document_id: str, layout: Layout) -> Iterator[Segment]:
    blocks, pieces = layout.blocks, cut(layout, find_headings(layout))
    places = list(place_pieces(layout, pieces))
    names = name_pieces(blocks, pieces, places)
    schedule = body = Address("schedule", "", "", "")
    for index, start in with_captions(blocks, pieces):
        piece, address = pieces[index], blocks[pieces[index].start].provision
        unit = _segment(f"{document_id}:{names[index]}", piece, places[index], blocks[start : piece.stop])
        if address:
            schedule = address if address.kind == "schedule" else schedule if address.scope else body
            place = Provision(address.kind, address.noun, address.scope, address.section, address.subsection)
            unit = unit._replace(citation=address.citation, provision=place)
        elif layout.is_law:
            place = Provision("text", "", schedule.scope, unit.label.lower() if schedule.scope else "")
            unit = unit._replace(citation=", ".join(filter(None, [schedule.citation, unit.label])), provision=place)
        yield unit


def _within_size(content: Content, segments: Iterable[Segment]) -> Iterator[Segment]:
    """The first part of a unit that is too large keeps its id."""
    pages: list[bytes] = []
    for unit in segments:
        if sum(end - start for _, start, end in unit.spans) <= LARGEST_UNIT:
            yield unit
            continue
        pages = pages or [page.encode() for page in content.pages]
        for count, spans in enumerate(divided(unit.spans, pages), 1):
            name = unit.unit_id if count == 1 else f"{unit.unit_id}{PART}{count}"
            yield unit._replace(unit_id=name, flags=[*unit.flags, DIVIDED], spans=spans)


def _with_markup(unit: Segment, markup: Sequence[Marked]) -> Segment:
    kept = [marked for marked in markup if marked.kind != "doubtful order"]
    return unit._replace(markup=kept, flags=unit.flags if len(kept) == len(markup) else [*unit.flags, DOUBTFUL_ORDER])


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
        citation=piece.number.label if piece.number else "",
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
