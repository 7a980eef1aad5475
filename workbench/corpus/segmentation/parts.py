"""Divides a unit that is too large for a package, such as a long table, into parts."""

from collections.abc import Iterator, Sequence

from workbench.store.snapshot import Span

#: Bytes: half of a package's default budget.
LARGEST_UNIT = 16_384
#: In the id of each part but the first, before its count.
PART = "~part-"
#: Where a part may end, the best first: a paragraph, a line, a sentence, a word.
_ENDS = (b"\n\n", b"\r\n\r\n", b"\n", b"\r", b". ", "。".encode(), b" ")


def divided(spans: Sequence[Span], pages: Sequence[bytes]) -> list[list[Span]]:
    """The spans of each part. Parts are about equal in size, and none is larger than `LARGEST_UNIT`."""
    text = b"".join(pages[page - 1][start:end] for page, start, end in spans)
    ends = _ends(text)
    parts: list[list[Span]] = [[]]
    done, limit = 0, next(ends)
    for page, start, end in spans:
        while start < end:
            if done == limit:
                parts.append([])
                limit = next(ends)
            size = min(end - start, limit - done)
            parts[-1].append(Span(page, start, start + size))
            start, done = start + size, done + size
    return parts


def _ends(text: bytes) -> Iterator[int]:
    start = 0
    while (left := len(text) - start) > LARGEST_UNIT:
        # A quarter to spare, so that stepping back to a paragraph's end leaves no sliver for the last part.
        share = left // -(-left // (3 * LARGEST_UNIT // 4))
        start = _end_near(text, start + share // 2, start + share, start + LARGEST_UNIT)
        yield start
    yield len(text)


def _end_near(text: bytes, least: int, wanted: int, most: int) -> int:
    for end in _ENDS:
        found = [at + len(end) for at in (text.rfind(end, least, wanted), text.find(end, wanted, most)) if at >= 0]
        if found := [at for at in found if at < len(text) - 2]:
            return min(found, key=lambda at: abs(at - wanted))
    while text[wanted] & 0xC0 == 0x80:  # Within a character.
        wanted -= 1
    return wanted
