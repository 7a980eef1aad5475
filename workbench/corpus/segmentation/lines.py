"""The printed lines of a document, and which of them are running headers and footers."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.corpus.source import Content, Mark

#: Lines at the top and at the foot of a page that may be a running header or footer.
MARGIN_LINES = 4
#: A line runs if it stands in the margin of this many pages in a row, or of left-hand or right-hand pages.
RUNNING_PAGES = 3

_BLANK = r"\s\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff"
#: A line's indent, its words, and the line ends and blank lines after them.
_LINE = re.compile(rf"([{_BLANK}]*)([^{_BLANK}][^\r\n]*)([{_BLANK}]*\Z|[{_BLANK}]*[\r\n])")
_PRINTED = re.compile(f"[^{_BLANK}]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_PAGE_NUMBER = re.compile(r"(?<![\w.,/])\d{1,4}(?![\w.,)])")
#: Text that may well open or close several pages in a row: an example, a numbered paragraph, a footnote.
_BODY = re.compile(r"(?:example|note|chapter|part|section|appendix|schedule) \d+$|\S*\d\S*\s.*[.;:)]$|1 \D+\d", re.I)


@dataclass(slots=True)
class Line:
    """A line with the blank lines below it. Offsets are bytes, and a page's lines tile it."""

    page: int
    start: int
    end: int
    #: Without indent and invisible characters. Empty only on a page that holds nothing but white space.
    text: str
    indent: int
    #: Blank lines above it.
    gap: int
    mark: Mark | None
    running: bool


def read_lines(content: Content) -> list[Line]:
    marks: dict[int, list[Mark]] = defaultdict(list)
    for mark in content.marks:
        marks[mark.page].append(mark)
    pages = [_page_lines(number, text, marks[number]) for number, text in enumerate(content.pages, 1)]
    _find_running([page for page in pages if page and page[0].text])
    return [line for page in pages for line in page]


def _page_lines(page: int, text: str, marks: Sequence[Mark]) -> list[Line]:
    if not _PRINTED.search(text):
        return [Line(page, 0, len(text.encode()), "", 0, 0, None, running=True)] if text else []
    lines: list[Line] = []
    ahead = sorted(marks, key=lambda mark: mark.start, reverse=True)
    start = gap = 0
    for found in _LINE.finditer(text):
        indent, words, blanks = found.groups()
        while ahead and ahead[-1].end <= found.start(2):
            ahead.pop()
        mark = ahead[-1] if ahead and ahead[-1].start < found.end(2) else None
        if not words.isascii():
            words = _INVISIBLE.sub("", words).replace("\u00a0", " ")
        end = start + len(found[0].encode())
        width = len(indent.rpartition("\n")[2].expandtabs(4))
        lines.append(Line(page, start, end, words.rstrip(), width, gap, mark, bool(mark and mark.kind == "running")))
        start, gap = end, (blanks.count("\n") or blanks.count("\r")) - 1
    return lines


def _find_running(pages: Sequence[Sequence[Line]]) -> None:
    """Peels each margin from the page's edge, for as long as its lines recur in that margin of nearby pages."""
    needed = max(2, min(RUNNING_PAGES, len(pages)))
    for margins in ([page[:MARGIN_LINES] for page in pages], [page[: -MARGIN_LINES - 1 : -1] for page in pages]):
        for _ in range(MARGIN_LINES):
            outermost = [next((line for line in margin if not line.running), None) for margin in margins]
            found = _recurring([line for line in outermost if line], needed)
            if not found:
                break
            # What runs through a document also runs on a page where it stands alone or in another order.
            for margin in margins:
                for line in margin:
                    line.running = line.running or not found.isdisjoint(_forms(line))
                    if not line.running:
                        break


def _recurring(lines: Sequence[Line], needed: int) -> set[str]:
    pages: dict[str, list[int]] = defaultdict(list)
    for line in lines:
        for form in _forms(line):
            pages[form].append(line.page)
    reach = 2 * (needed - 1)
    return {
        form
        for form, seen in pages.items()
        if any(last - first <= reach for first, last in zip(seen, seen[needed - 1 :], strict=False))
    }


def _forms(line: Line) -> Iterator[str]:
    """The line as it stands, and with each number in turn read as a page number, by its distance from the page."""
    text = " ".join(line.text.split())
    if _BODY.match(text):
        return
    yield text
    for number in _PAGE_NUMBER.finditer(text):
        yield f"{text[: number.start()]}\0{int(number[0]) - line.page}{text[number.end() :]}"
