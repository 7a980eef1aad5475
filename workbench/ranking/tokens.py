"""Cutting a field's text into numbered *tokens*, at the ASCII characters that no analyzer keeps.

Analyzers share the tokens, but for those in `languages.RESPELT_BEFORE_CUTTING`, and analyse each distinct one once.
All that follows is done on arrays of numbers.
"""

from collections.abc import Iterable
from itertools import islice
from string import ascii_letters, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.progress import track

#: Units that are cut at a time: few enough for the arrays in between to stay in the processor's cache.
STEP_UNITS = 1024
#: Steps that make a block, which is indexed as a whole.
BLOCK_STEPS = 16

_KEPT = (ascii_letters + digits + ".").encode()
_TO_TOKENS = bytes(byte if byte in _KEPT or byte > 127 else 0 for byte in range(256)).lower()
#: A token of up to 16 bytes is two 64-bit words. By length, these keep its bytes in the first and in the second.
_WIDTH = 16
_MASKS = np.array([[(1 << 8 * min(max(n - skip, 0), 8)) - 1 for n in range(_WIDTH + 1)] for skip in (0, 8)], np.uint64)
#: Odd numbers with well-mixed bits, for a multiplicative hash.
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F], np.uint64)
_SLOT_BITS = 18


class Block(NamedTuple):
    """The ids in consecutive units, in reading order. Unit `i` has those from `offsets[i]` to `offsets[i + 1]`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]


class Tokens:
    def __init__(self, texts: Iterable[bytes], unit_count: int) -> None:
        numbering, remaining = _Numbering(), iter(texts)
        starts = range(0, unit_count, STEP_UNITS * BLOCK_STEPS)
        self.blocks: list[Block] = []
        for _ in track(starts, "Reading blocks of units", len(starts)):
            batches = (list(islice(remaining, STEP_UNITS)) for _ in range(BLOCK_STEPS))
            ids, sizes = zip(*(numbering.cut(batch) for batch in batches if batch), strict=True)
            self.blocks.append(Block(np.concatenate(ids), offsets_of(np.concatenate(sizes))))
        #: Each token, by its number.
        self.distinct = [token.decode() for token in numbering.numbers]


def offsets_of(sizes: NDArray[np.integer]) -> NDArray[np.int32]:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


class _Numbering:
    """A dict of the tokens, behind a hash table in arrays that spares nearly all of them a Python object.

    A slot holds a token's own bytes, so a collision costs a look in the dict and never gives a wrong number.
    """

    def __init__(self) -> None:
        self.numbers: dict[bytes, int] = {}
        self._heads, self._tails = np.zeros((2, 1 << _SLOT_BITS), np.uint64)
        self._ids = np.zeros(1 << _SLOT_BITS, np.int32)

    def cut(self, texts: list[bytes]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The number of each token of the texts, and how many tokens each text has."""
        data = b" ".join([b"", *texts, b" " * _WIDTH]).translate(_TO_TOKENS)
        inside = np.frombuffer(data, np.uint8) != 0
        edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
        starts, ends = edges[::2], edges[1::2]
        lengths = ends - starts
        # The eight bytes from each place on, as one word.
        words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
        heads = words[starts] & _MASKS[0].take(lengths, mode="clip")
        tails = words[8:][starts] & _MASKS[1].take(lengths, mode="clip")
        slots = ((heads * _MIXERS[0] + tails * _MIXERS[1]) >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        ids = self._ids.take(slots)
        missed = np.flatnonzero(
            (self._heads.take(slots) != heads) | (self._tails.take(slots) != tails) | (lengths > _WIDTH)
        )
        spans = zip(starts[missed].tolist(), ends[missed].tolist(), strict=True)
        ids[missed] = [self.numbers.setdefault(data[start:end], len(self.numbers)) for start, end in spans]
        short = missed[lengths[missed] <= _WIDTH]
        taken, first = np.unique(slots[short], return_index=True)
        for table, values in ((self._heads, heads), (self._tails, tails), (self._ids, ids)):
            table[taken] = values[short[first]]
        text_ends = np.cumsum([len(text) + 1 for text in texts])
        return ids, np.diff(starts.searchsorted(text_ends), prepend=0)
