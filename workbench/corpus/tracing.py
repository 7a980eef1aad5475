"""Following a stretch of text, such as a quotation, from some units to their counterparts."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from workbench.corpus.alignment import Wording
from workbench.corpus.comparable import joins_a_word, squeezed_ends
from workbench.corpus.quotes import PageSpan, Place

#: A place within a word or a figure. Chinese and Japanese have no spaces, so their letters never run together.
_LETTER = r"[^\W_\u2e80-\U0003ffff]"
_WITHIN_WORD = re.compile(rf"(?<={_LETTER})(?={_LETTER})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)|(?<=[\s(][-−])(?=\d)")


def trace(
    old: Wording, new: Wording, place: Place, olds: Sequence[int], news: Sequence[int], shortest: int = 1
) -> Place:
    """Where `place`, which lies in the units `olds`, stands in the units `news`. Empty if its words are not there.

    If the words occur several times, the nth old occurrence maps to the nth new one. Empty if the counts differ.
    """
    was, now = _Run(old, olds), _Run(new, news)
    ranges = [found for span in place for found in was.ranges(span)]
    start, end = min((first for first, _ in ranges), default=0), max((last for _, last in ranges), default=0)
    if end - start < shortest:
        return []
    words, edges = was.key[start:end], was.edges(start, end)
    before, after = list(was.find(words, edges)), list(now.find(words, edges))
    if len(before) != len(after):
        return []
    found = after[before.index(start)]
    if joins_a_word(was.text(start, end), now.text(found, found + len(words))):
        return []
    return now.place(found, found + len(words))


class _Run:
    """The compared characters of some units, end to end, and the way from an offset there to the page and back."""

    def __init__(self, wording: Wording, positions: Sequence[int]) -> None:
        self.wording, self.positions = wording, positions
        self.key = "".join(map(wording.key, positions))
        self._starts = [0, *accumulate(len(wording.key(position)) for position in positions)]

    def find(self, words: str, edges: tuple[bool, bool]) -> Iterator[int]:
        start = -1
        while (start := self.key.find(words, start + 1)) >= 0:
            if self.edges(start, start + len(words)) == edges:
                yield start

    def edges(self, start: int, end: int) -> tuple[bool, bool]:
        """Whether a range begins within a word, and whether it ends within one."""
        (first, opening, _), *_, (last, _, closing) = list(self._pieces(start, end)) * 2
        bare = self.wording.bare
        return bool(_WITHIN_WORD.match(bare(first), opening)), bool(_WITHIN_WORD.match(bare(last), closing))

    def text(self, start: int, end: int) -> str:
        return "\n".join(self.wording.bare(at)[first:last] for at, first, last in self._pieces(start, end))

    def ranges(self, span: PageSpan) -> Iterator[tuple[int, int]]:
        for at, offset in zip(self.positions, self._starts, strict=False):
            data, ends = self.wording.parted(at).encode(), self._ends(at)
            for (_, page, start, end), begins in self._spans(at):
                shared = max(start, span[2]), min(end, span[3])
                if page == span[1] and shared[0] < shared[1]:
                    first, last = (len(data[: begins + each - start].decode(errors="ignore")) for each in shared)
                    if ends[first] < ends[last]:
                        yield offset + ends[first], offset + ends[last]

    def place(self, start: int, end: int) -> Place:
        found: Place = []
        for at, *characters in self._pieces(start, end):
            first, last = (len(self.wording.parted(at)[:each].encode()) for each in characters)
            for (document_id, page, opening, closing), begins in self._spans(at):
                low, high = opening + max(0, first - begins), min(closing, opening + last - begins)
                if low < high:
                    found.append((document_id, page, low, high))
        return self._joined(found)

    def _joined(self, spans: Place) -> Place:
        """Spans of one page become one where they overlap no other unit between them."""
        joined: Place = []
        snapshot = self.wording.snapshot
        for document_id, page, start, end in spans:
            if joined and joined[-1][:2] == (document_id, page) and joined[-1][3] <= start:
                holders = {snapshot.position_at(document_id, page, each) for each in (joined[-1][3] - 1, start)}
                between = (at for a, b, at in snapshot.page_spans(document_id, page) if a < start and joined[-1][3] < b)
                if holders.issuperset(between):
                    start = joined.pop()[2]
            joined.append((document_id, page, start, end))
        return joined

    def _pieces(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        """Each unit that a range of the key lies in, with the range of its characters."""
        for index in range(bisect_right(self._starts, start) - 1, bisect_left(self._starts, end)):
            at, offset = self.positions[index], self._starts[index]
            if (ends := self._ends(at))[-1]:
                first, last = max(start - offset, 0), min(end - offset, ends[-1])
                yield at, bisect_right(ends, first) - 1, bisect_left(ends, last)

    def _spans(self, position: int) -> Iterator[tuple[PageSpan, int]]:
        """Each span of a unit, and the byte of its parted text at which that begins."""
        snapshot, begins = self.wording.snapshot, 0
        document_id = snapshot.documents[snapshot.unit_documents[position]].document_id
        for page, start, end in snapshot.spans(position):
            yield (document_id, page, start, end), begins
            begins += end - start + 1

    def _ends(self, position: int) -> list[int]:
        """For each number of a unit's characters, how much of its key they make."""
        if position not in self._known_ends:
            self._known_ends[position] = [0, *squeezed_ends(self.wording.bare(position))]
        return self._known_ends[position]

    @cached_property
    def _known_ends(self) -> dict[int, list[int]]:
        return {}
