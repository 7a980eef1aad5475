"""Finding many phrases in many texts at once. Words are numbers in an array, so that none becomes an object."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

#: Keeps the letters of English, in lower case. Digits go too: a footnote's number clings to the word before it.
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in bytes(range(256)).lower())
#: By a word's length, the bits of eight bytes that it fills.
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
#: Odd, with well-mixed bits, so that a product's top bits depend on all of the other factor's.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_TOP_16_BITS = np.uint64(48)


def words_of(text: bytes) -> list[bytes]:
    return text.translate(_LETTERS).split()


def find_phrases(
    phrases: Sequence[bytes], texts: Sequence[bytes], counts: Callable[[int, int], bool]
) -> Iterator[tuple[int, int]]:
    """The index of each phrase and of each text that has its words in a row, if `counts` accepts the two.

    A phrase of more words comes first, and hides those within it: "qualifying young person" is no "young person".
    Of phrases with the same words, only the first is found.
    """
    wanted, phrase_of = _hashed_words(phrases)
    lengths = np.bincount(phrase_of)
    firsts = lengths.cumsum() - lengths
    words, text_of = _hashed_words(texts)
    opens = np.zeros(1 << 16, bool)
    opens[wanted[firsts] >> _TOP_16_BITS] = True
    openings = np.flatnonzero(opens[(words >> _TOP_16_BITS).view(np.int64)])
    hidden = np.zeros(len(words), bool)
    for length in sorted(set(lengths.tolist()), reverse=True):
        alike = np.flatnonzero(lengths == length)
        known, first = np.unique(_hashed_runs(wanted, firsts[alike], length), return_index=True)
        starts = openings[: np.searchsorted(openings, len(words) - length, "right")]
        runs = _hashed_runs(words, starts, length)
        nearest = np.searchsorted(known[:-1], runs)
        matches = np.flatnonzero(known[nearest] == runs)
        places = starts[matches, None] + np.arange(length)
        whole = (text_of[places[:, 0]] == text_of[places[:, -1]]) & ~hidden[places].any(axis=1)
        places, phrase = places[whole], alike[first[nearest[matches[whole]]]]
        distinct, pair_of = np.unique(phrase * len(texts) + text_of[places[:, 0]], return_inverse=True)
        pairs = [divmod(pair, len(texts)) for pair in distinct.tolist()]
        accepted = [counts(*pair) for pair in pairs]
        hidden[places[np.array(accepted, bool)[pair_of]]] = True
        yield from compress(pairs, accepted)


def _hashed_words(texts: Sequence[bytes]) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """For each word, a hash of its length and its first and last eight letters, and the index of its text."""
    letters = b" ".join([b"", *texts, b" " * 8]).translate(_LETTERS)
    is_letter = np.frombuffer(letters, np.uint8) != 32
    starts, ends = (np.flatnonzero(is_letter[1:] != is_letter[:-1]) + 1).reshape(-1, 2).T
    eights: NDArray[np.uint64] = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    lengths = ends - starts
    hashes = (eights[starts] & _MASKS.take(lengths, mode="clip")) * _MIX
    long = np.flatnonzero(lengths > 8)
    hashes[long] = (hashes[long] + eights[ends[long] - 8]) * _MIX + lengths[long].view(np.uint64)
    counts = np.diff(np.searchsorted(starts, np.cumsum([0, *(len(text) + 1 for text in texts)])))
    return hashes, np.repeat(np.arange(len(texts)), counts)


def _hashed_runs(words: NDArray[np.uint64], starts: NDArray[np.intp], length: int) -> NDArray[np.uint64]:
    hashes = words[starts]
    for offset in range(1, length):
        hashes = hashes * _MIX + words[starts + offset]
    return hashes
