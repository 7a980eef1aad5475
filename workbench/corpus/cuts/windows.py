"""Fixed windows, as most retrieval systems cut them: blind to words, sentences and headings."""

from collections.abc import Iterator

from workbench.corpus.cuts.streams import Range, character_start


def windows(text: bytes, size: int, overlap: int) -> Iterator[Range]:
    """Each has at most `size` bytes, and begins `overlap` bytes before the end of the last. No character is split."""
    start = 0
    while start + size < len(text):
        end = character_start(text, start + size)
        yield start, end
        following = character_start(text, end - overlap)
        start = following if following > start else end
    yield start, len(text)
