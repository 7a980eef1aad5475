"""Whole sentences, gathered up to a size."""

import re
from collections.abc import Iterator
from itertools import pairwise

from workbench.corpus.cuts.streams import Range
from workbench.corpus.cuts.windows import windows

#: Each matches the gap after a sentence, a clause, a line and a word. A later one is used only within a piece that
#: is still too long. A full stop ends no sentence after a short word, as in "para. 3", "e.g. a" and the label "12."
_GAPS = [
    re.compile(pattern.encode())
    for pattern in (
        r"(?<=[^\s.]{3}[.!?])[\"')\]]*\s+(?![\sa-z])|(?<=[.!?])[ \t]*\r?\n\s*(?![\sa-z])|(?<=[.!?]”)\s+"
        r"|\n[ \t\r]*\n\s*|(?<=。|！|？)\s*|(?<=।)\s*|(?<=؟)\s*",
        r"(?<=[;:])\s+|(?<=；)\s*",
        r"\n\s*",
        r"\s+",
    )
]


def sentences(text: bytes, size: int) -> Iterator[Range]:
    """As many whole sentences as fit in `size` bytes, without the space around them. A longer one goes in parts."""
    start = end = None
    for first, last in _pieces(text, 0, len(text), size, 0):
        if start is not None and end is not None and last - start > size:
            yield start, end
            start = None
        start, end = first if start is None else start, last
    if start is not None and end is not None:
        yield start, end


def _pieces(text: bytes, start: int, end: int, size: int, level: int) -> Iterator[Range]:
    if level == len(_GAPS):
        yield from ((start + first, start + last) for first, last in windows(text[start:end], size, 0))
        return
    for left, right in pairwise([start, *(gap.end() for gap in _GAPS[level].finditer(text, start, end)), end]):
        piece = text[left:right]
        first, last = right - len(piece.lstrip()), left + len(piece.rstrip())
        if last - first > size:
            yield from _pieces(text, first, last, size, level + 1)
        elif first < last:
            yield first, last
