"""Carries what a reader marked within the text over to the units: references, notes, quotations, doubtful order."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence

from workbench.corpus.segmentation.lines import Line, byte_offsets
from workbench.corpus.source import Content, Reference, Stretch
from workbench.store.snapshot import Marked, Span


def find_markup(content: Content, lines: Sequence[Line], units: Sequence[Sequence[Span]]) -> dict[int, list[Marked]]:
    """By the index of a unit, what is marked in it. A unit's offsets count a line feed between its spans."""
    found = list(_marked(content, lines))
    if not found:
        return {}
    spans = []
    for index, unit in enumerate(units):
        offset = 0
        for page, start, end in unit:
            spans.append((page, end, start, index, offset - start))
            offset += end - start + 1
    spans.sort()
    markup: dict[int, list[Marked]] = defaultdict(list)
    for page, marked in found:
        at = bisect_left(spans, (page, marked.start + 1))
        while at < len(spans) and spans[at][0] == page and spans[at][2] < marked.end:
            _, end, start, index, shift = spans[at]
            markup[index].append(
                marked._replace(start=max(start, marked.start) + shift, end=min(end, marked.end) + shift)
            )
            at += 1
    return markup


def _marked(content: Content, lines: Sequence[Line]) -> Iterator[tuple[int, Marked]]:
    """With offsets in bytes of the page."""
    stretches: list[Reference | Stretch] = [*content.references, *content.doubtful_order]
    ends = byte_offsets(content.pages, [(each.page, at) for each in stretches for at in (each.start, each.end)])
    for index, ((page, start), (_, end)) in enumerate(zip(ends[::2], ends[1::2], strict=True)):
        if index < len(content.references):
            reference = content.references[index]
            yield page, Marked("reference", start, end, reference.citation, reference.document)
        else:
            yield page, Marked("doubtful order", start, end)
    run: tuple[int, Marked] | None = None
    for line in lines:
        if line.mark and (line.mark.kind in ("note", "quoted") or (line.provision and line.mark.kind == "footnote")):
            if run and run[0] == line.page and run[1].end == line.start:
                run = line.page, run[1]._replace(end=line.end)
                continue
            if run:
                yield run
            run = line.page, Marked("aside", line.start, line.end)
    if run:
        yield run
