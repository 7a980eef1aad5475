"""What a reader states of a law's provisions, laid on its lines."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.corpus.segmentation.lines import Line, byte_offsets
from workbench.corpus.segmentation.openings import Marker, Opening, Openings
from workbench.corpus.segmentation.titles import Head
from workbench.corpus.segmentation.wording import title_key
from workbench.corpus.source import Content, Provision

#: Lines from a provision's start within which its number and its title are printed.
_HEAD_LINES = 3


class Stated(NamedTuple):
    heads: Sequence[Head]
    #: By the first line of a section, its subsections; and by that of a division, its level.
    subsections: Mapping[int, Sequence[tuple[int, Marker]]]
    levels: Mapping[int, int]


def read_stated(lines: Sequence[Line], content: Content, grammar: Openings) -> Stated:
    starts = [(line.page, line.start) for line in lines]
    places = byte_offsets(content.pages, [(provision.page, provision.start) for provision in content.provisions])
    placed = [
        (max(0, bisect_right(starts, place) - 1), provision)
        for place, provision in zip(places, content.provisions, strict=True)
    ]
    heads: list[Head] = []
    subsections: dict[int, list[tuple[int, Marker]]] = {}
    levels = {}
    for (at, provision), stop in zip(placed, [at for at, _ in placed[1:]] + [len(lines)], strict=True):
        if provision.kind != "subsection":
            if not heads or at >= heads[-1].heading.stop:
                heads.append(_head(lines, range(at, stop), provision, grammar))
                levels[at] = provision.level
        elif heads and (number := provision.number.strip(" ().\u00a0")):
            own = subsections.setdefault(heads[-1].heading.start, [])
            at = max(at, heads[-1].heading.stop)
            if at < len(lines) and (not own or at > own[-1][0]):
                marker = grammar.marker(lines[at].words)
                own.append((at, Marker("", grammar.numerals.plain(number), marker.rest if marker else "")))
    return Stated(heads if lines else [], subsections, levels)


def _head(lines: Sequence[Line], span: range, provision: Provision, grammar: Openings) -> Head:
    texts = [line.words for line in lines[span.start : span.start + _HEAD_LINES]]
    opening = _opening(provision, texts, grammar)
    stop, printed = span.start, ""
    wanted = title_key(provision.heading)
    while stop < span.stop and lines[stop].kind == "heading":
        if stop == span.start or lines[stop].mark != lines[stop - 1].mark:
            if printed and wanted in title_key(printed) and title_key(lines[stop].words) != title_key(provision.number):
                break
            printed = f"{printed} {lines[stop].words}".lstrip()
        stop += 1
    title = printed if wanted in title_key(printed) else f"{printed} {provision.heading}".lstrip()
    first = lines[stop].words if stop < len(lines) else ""
    inline = grammar.worded(first) or grammar.numbered(first)
    return Head(
        opening, range(span.start, stop), title, inline.rest if inline and inline.number == opening.number else None
    )


def _opening(provision: Provision, texts: Sequence[str], grammar: Openings) -> Opening:
    """Takes its noun, such as "Article", from the number that the reader gave, or else from the printed lines."""
    number = " ".join(provision.number.split())
    found = grammar.worded(number) or grammar.worded(number.capitalize())
    bare = found.number if found and not found.rest else grammar.numerals.plain(number.strip("§ ().[]:"))
    found = found or next((each for text in texts if (each := grammar.worded(text)) and each.number == bare), None)
    noun, head = (found.noun, found.head) if found else (grammar.bare, number)
    if provision.kind == "section":
        noun = noun if noun.level in ("article", "section", "rule") else grammar.bare
    elif provision.kind != "subsection":
        noun = noun._replace(level=provision.kind, name=noun.name if found else provision.kind)
    return Opening(noun, bare, head, "")
