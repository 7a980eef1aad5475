"""Writing a PDF's lines as text, and marking what their type and place show: headings, and running headers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import Literal

from workbench.corpus.readers.pdf_hyphens import Spelling, with_whole_words
from workbench.corpus.readers.pdf_lines import CAPTION, Line, Page, Word, has_cells, is_wide
from workbench.corpus.readers.pdf_notes import with_footnotes_placed
from workbench.corpus.readers.sentences import is_sentence
from workbench.corpus.source import Mark, Stretch

#: Share of a page's height, at the top and at the bottom, in which running headers lie.
MARGIN = 0.09
#: Type this much larger than the body's is a heading's, bold or not.
LARGER = 1.12
#: A heading has at most this many lines and characters.
HEADING_LINES, HEADING_LENGTH = 3, 200
#: Lines further apart than this many times the usual distance belong to two paragraphs.
PARAGRAPH_GAP = 1.2
#: Spaces. Further indentation or white within a line says nothing more.
_MAX_SPACES = 120

#: A line's size, to half a point, and whether it is all bold.
Type = tuple[float, bool]


def write_pages(pages: Sequence[Page]) -> tuple[list[str], list[Mark], list[Stretch]]:
    """The text keeps indents and wide gaps as spaces, and has a blank line between paragraphs.

    With it come its marks, and the lines whose order is in doubt.
    """
    lines = [line for page in pages for line in page.directions[0]]
    if not lines:
        return [""] * len(pages), [], []
    types: Counter[Type] = Counter()
    for word in (word for line in lines for word in line.words):
        types[_rounded(word.size), word.bold] += len(word.text)
    body = types.most_common(1)[0][0]
    steps = [(b.main.baseline - a.main.baseline) / b.main.size for a, b in pairwise(lines) if _type(a) == _type(b)]
    usual = sorted(step for step in steps if step > 0.8)
    leading = min(2.0, usual[len(usual) // 4]) if usual else 1.2
    levels = sorted({_type(line) for line in lines}, reverse=True)
    running, spelling = _running(pages, body), Spelling(lines)
    own = [
        [line for index, line in enumerate(page.directions[0]) if index not in found]
        for page, found in zip(pages, running, strict=True)
    ]
    own = [with_footnotes_placed(lines, body[0]) for lines in with_whole_words(own, spelling)]
    texts, marks, doubtful = [], [], []
    for number, (page, found, lines) in enumerate(zip(pages, running, own, strict=True), 1):
        margin = min((line.words[0].left - line.shift for line in lines), default=0.0)
        text = ""
        for kind, block in _blocks(page, found, lines, leading, spelling):
            start, left = len(text), margin if kind == "body" else min(line.words[0].left for line in block)
            for line in block:
                written = _written(line, left, body[0]) + "\n"
                doubtful += [Stretch(number, len(text), len(text) + len(written))] * line.doubtful
                text += written
            if kind == "running" or kind == "footnote":
                marks.append(Mark(kind, number, start, len(text)))
            elif kind == "body":
                marks += _headings(number, block, text, start, body, levels)
            text += "\n"
        texts.append(text)
    return texts, marks, doubtful


def _rounded(size: float) -> float:
    return round(2 * size) / 2


def _type(line: Line) -> Type:
    lettered = [word for word in line.words if any(map(str.isalpha, word.text))] or line.words
    return _rounded(min(word.size for word in lettered)), all(word.bold for word in lettered)


def _blocks(
    page: Page, running: set[int], own: Sequence[Line], leading: float, spelling: Spelling
) -> Iterator[tuple[Literal["running", "body", "footnote", "turned"], list[Line]]]:
    """A page's running headers, its own lines by paragraphs, its running footers, and any text on its side."""
    margins = [page.directions[0][index] for index in sorted(running)]
    middle = (page.top + page.bottom) / 2
    if headers := [line for line in margins if line.main.baseline < middle]:
        yield "running", headers
    for is_note, group in groupby(own, lambda line: line.footnote):
        lines = list(group)
        start = 0
        for index, (above, line) in enumerate(pairwise(lines), 1):
            step = (line.main.baseline - above.main.baseline) / min(line.main.size, above.main.size)
            if step > PARAGRAPH_GAP * leading and not is_note:
                yield "body", lines[start:index]
                start = index
        yield "footnote" if is_note else "body", lines[start:]
    if footers := [line for line in margins if line.main.baseline >= middle]:
        yield "running", footers
    yield from (("turned", with_whole_words([lines], spelling)[0]) for lines in page.directions[1:])


def _written(line: Line, margin: float, body_size: float) -> str:
    def spaces(points: float) -> str:
        return " " * min(_MAX_SPACES, round(points / (body_size / 2)))

    parts = [spaces(line.words[0].left - line.shift - margin), line.words[0].text]
    for before, word in pairwise(line.words):
        parts += [spaces(word.left - before.right).ljust(2) if is_wide(before, word) else " ", word.text]
    return "".join(parts).replace("\n", " ")


def _headings(
    page: int, block: Sequence[Line], text: str, start: int, body: Type, levels: Sequence[Type]
) -> Iterator[Mark]:
    """Runs of lines in one type that stands out. Bold alone counts only at the top of a paragraph."""
    at_top, in_caption = True, False
    for (size, bold), group in groupby(block, _type):
        lines, end = list(group), start
        for _ in lines:
            end = text.index("\n", end) + 1
        words = " ".join(line.text for line in lines)
        larger = size >= LARGER * body[0] and words[-1] not in ",;:"
        emphasised = at_top and bold and not body[1] and size >= body[0] - 0.5 and words[-1] not in ".,;:"
        in_cells = any(has_cells(line.words) for line in lines)
        fits = len(lines) <= HEADING_LINES and len(words) <= HEADING_LENGTH and re.search(r"[^\W\d]{2}", words)
        # A caption's second line may be in another type than its number.
        in_caption = CAPTION.match(words) is not None or (in_caption and size >= LARGER * body[0])
        if (larger or emphasised) and fits and not (in_cells or in_caption or is_sentence(words)):
            yield Mark("heading", page, start, end, sum(level > (size, bold) for level in levels) + 1, words)
        else:
            at_top = False
        start = end


def _running(pages: Sequence[Page], body: Type) -> list[set[int]]:
    """For each page, its lines in a margin, at a height where most pages repeat themselves, or beside such a line."""
    heights: dict[int, list[tuple[int, int, str]]] = defaultdict(list)
    for number, page in enumerate(pages):
        for index, line in enumerate(page.directions[0]):
            if height := _height_in_margin(page, line):
                # Page numbers change. In large or bold type at the top, a number that changes is a chapter's.
                size, bold = _type(line)
                numbered = height < 0 or (size <= body[0] and not bold)
                wording = re.sub(r"\d+|\b[ivxl]+\b", "#", line.text) if numbered else line.text
                heights[height].append((number, index, wording))
    running: list[set[int]] = [set() for _ in pages]
    for lines in heights.values():
        counts = Counter(wording for _, _, wording in lines)
        if median(counts[wording] for _, _, wording in lines) >= 2 and len(lines) >= min(3, len(pages)):
            for number, index, _ in lines:
                running[number].add(index)
    for page, found in zip(pages, running, strict=True):
        known = [page.directions[0][index].main for index in found]
        found.update(
            index
            for index, line in enumerate(page.directions[0])
            if _height_in_margin(page, line) and any(_overlap(line.main, word) for word in known)
        )
    return running


def _height_in_margin(page: Page, line: Line) -> int:
    """Points from the top, or negative from the bottom, to the nearest four. 0 outside the margins."""
    baseline, margin = line.main.baseline, MARGIN * (page.bottom - page.top)
    if (down := baseline - page.top) < margin:
        return max(1, round(down / 4))
    if (up := page.bottom - baseline) < margin:
        return -max(1, round(up / 4))
    return 0


def _overlap(one: Word, other: Word) -> bool:
    return one.baseline - one.size < other.baseline and other.baseline - other.size < one.baseline
