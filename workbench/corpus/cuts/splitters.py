"""Placing the chunks that someone else's splitter gives, which are usually texts with no offsets."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from numbers import Integral
from typing import Any
from unicodedata import combining

import numpy as np

from workbench.corpus.cuts.streams import Range
from workbench.corpus.quotes import fold
from workbench.errors import InputError

_ADVICE = "Return a list of texts, or of (start, end) in characters."


def place_chunks(text: str, chunks: object) -> Iterator[Range]:
    """The byte range of each chunk: a text, an object with one, or a start and an end in characters.

    Splitters by tokens change spacing, case and accents, so texts are compared without those.
    """
    # A text is a sequence too, and each of its characters would be a chunk.
    if isinstance(chunks, str | bytes | Mapping) or not isinstance(chunks, Iterable):
        raise InputError(f"it gave {chunks!r:.60}. {_ADVICE}")
    offsets = np.cumsum([0, *map(len, map(str.encode, text))])
    finder = _Finder(text)
    for chunk in chunks:
        if _is_range(chunk):
            start, end = map(int, chunk)
            if not 0 <= start <= end <= len(text):
                raise InputError(f"it gave the offsets {start} and {end}, and the text has {len(text):,} characters.")
        else:
            start, end = finder.next(text_of(chunk), getattr(chunk, "start_index", None))
        if start < end:
            yield int(offsets[start]), int(offsets[end])


def text_of(chunk: Any) -> str:
    """LangChain keeps a chunk's text in `page_content`, and Chonkie and LlamaIndex in `text`."""
    text = getattr(chunk, "page_content", None) or getattr(chunk, "text", chunk)
    if not isinstance(text, str):
        raise InputError(f"it gave {chunk!r:.60}. {_ADVICE}")
    return text


def _is_range(chunk: Any) -> bool:
    return isinstance(chunk, Sequence | np.ndarray) and len(chunk) == 2 and all(isinstance(n, Integral) for n in chunk)


class _Finder:
    """Finds chunks in the order in which they come, so that a repeated passage is placed where it was cut."""

    def __init__(self, text: str) -> None:
        self._text = text
        folded = list(map(_folded, text))
        self._folded = "".join(folded)
        #: For each folded character, the character of the text that it came from.
        self._origins = np.repeat(np.arange(len(text)), list(map(len, folded)))
        self._start, self._end = -1, 0

    def next(self, chunk: str, stated_start: object) -> tuple[int, int]:
        """Its start and end in characters."""
        if isinstance(stated_start, int) and self._text.startswith(chunk, stated_start):
            return stated_start, stated_start + len(chunk)
        # A tokenizer leaves these marks where it cuts within a word or a character.
        wanted = "".join(map(_folded, chunk.removeprefix("##") if chunk not in self._text else chunk))
        if not wanted:
            return 0, 0
        start = self._folded.rfind(wanted, self._start + 1, self._end + len(wanted))
        start = start if start >= 0 else self._folded.find(wanted, self._end)
        start = start if start >= 0 else self._folded.find(wanted)
        if start < 0:
            raise InputError(f"it gave a text that the document lacks: {chunk!r:.80}. Return offsets instead.")
        self._start, self._end = start, start + len(wanted)
        first, end = int(self._origins[start]), int(self._origins[self._end - 1]) + 1
        # Where the chunk is verbatim, it keeps what folding dropped at its ends, such as a list's dash.
        exact = self._text.find(chunk, max(0, end - len(chunk)), first + len(chunk))
        return (exact, exact + len(chunk)) if exact >= 0 else (first, end)


@cache
def _folded(character: str) -> str:
    return "".join(each for each in fold(character).decode().lower() if not combining(each) and each != "\ufffd")
