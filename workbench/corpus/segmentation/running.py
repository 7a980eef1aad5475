"""Running headers and footers: lines that recur at the edge of nearby pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from workbench.corpus.segmentation.lines import Line

#: Lines at the top and at the foot of a page that may be a running header or footer.
MARGIN_LINES = 4
#: A running header or footer is in the margin of this many pages in a row, or of so many left or right pages.
RUNNING_PAGES = 3
#: Characters. A header or a footer fits across its page.
LONGEST_RUNNING = 200

_PAGE_NUMBER = re.compile(r"(?<![\w.,/])\d{1,4}(?![\w.,)])")
#: Text that may well open or close several pages in a row: an example, a numbered paragraph, a footnote.
_BODY = re.compile(r"(?:example|note|chapter|part|section|appendix|schedule) \d+$|\S*\d\S*\s.*[.;:)]$|1 \D+\d", re.I)


def mark_running(pages: Sequence[Sequence[Line]]) -> None:
    """Peels each margin from the page's edge, for as long as its lines recur in that margin of nearby pages."""
    pages = [page for page in pages if page[0].text]
    needed = max(2, min(RUNNING_PAGES, len(pages)))
    printings = Counter(line.text for page in pages for line in page)
    for margins in ([page[:MARGIN_LINES] for page in pages], [page[: -MARGIN_LINES - 1 : -1] for page in pages]):
        for _ in range(MARGIN_LINES):
            outermost = [line for margin in margins if (line := next((x for x in margin if not x.running), None))]
            found = _recurring(outermost, needed, printings)
            if not found:
                break
            # A line found to be a running header or footer counts as one on every page, in any order in the margin.
            for margin in margins:
                for line in margin:
                    line.running = line.running or not found.isdisjoint(_forms(line))
                    if not line.running:
                        break


def mark_interrupting(lines: Sequence[Line]) -> None:
    """A PDF that was turned into Markdown has its running headers as headings. They recur, and break into sentences."""
    headings = [(at, line) for at, line in enumerate(lines) if line.mark and line.mark.kind == "heading"]
    printings = Counter(line.words for _, line in headings)
    breaking: Counter[str] = Counter()
    below: dict[int, bool] = {}
    for at, line in reversed(headings):
        after = lines[at + 1].text if at + 1 < len(lines) else ""
        below[at] = below.get(at + 1, after[:2].isalpha() and after[0].islower())
        breaking[line.words] += below[at]
    for _, line in headings:
        if printings[line.words] > RUNNING_PAGES and 1 < breaking[line.words] < printings[line.words]:
            line.running = True


def _recurring(lines: Sequence[Line], needed: int, printings: Counter[str]) -> set[str]:
    """A line that is printed more often elsewhere than in the margins is text that happens to recur."""
    pages: dict[str, list[int]] = defaultdict(list)
    for line in lines:
        for form in _forms(line):
            pages[form].append(line.page)
    reach = 2 * (needed - 1)
    return {
        form
        for form, seen in pages.items()
        if printings[form] <= 2 * len(seen) + 1
        and any(last - first <= reach for first, last in zip(seen, seen[needed - 1 :], strict=False))
    }


def _forms(line: Line) -> Iterator[str]:
    """Keys for matching a line across pages: its text, and its text with each number in turn less the page's number."""
    text = " ".join(line.text.split())
    if len(text) > LONGEST_RUNNING or _BODY.match(text):
        return
    yield text
    for number in _PAGE_NUMBER.finditer(text):
        yield f"{text[: number.start()]}\0{int(number[0]) - line.page}{text[number.end() :]}"
