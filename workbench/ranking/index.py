"""The inverted index of one field.

Text is cut into *chunks* by one `bytes.translate` and one `split`, at the ASCII characters that no analyzer keeps.
Every analyzer shares the chunks and analyses each distinct one once; the rest is done on arrays of numbers.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from string import ascii_letters, digits
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workbench.progress import track
from workbench.ranking.analyzers import Analyzer

#: A `scipy.sparse.csr_array` with a row per term and a column per unit.
Postings: TypeAlias = sparse.csr_array

#: Units that are counted at a time, which bounds the memory that counting needs.
BLOCK_UNITS = 16_384

_KEPT = (ascii_letters + digits + ".").encode()
_TO_CHUNKS = bytes(byte if byte in _KEPT or byte > 127 else ord(" ") for byte in range(256)).lower()


class Block(NamedTuple):
    """The ids in consecutive units, in reading order. Unit `i` has those from `offsets[i]` to `offsets[i + 1]`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]


class Chunks:
    """A field's text as numbered chunks."""

    def __init__(self, texts: Iterable[bytes], unit_count: int) -> None:
        numbers: defaultdict[bytes, int] = defaultdict(count().__next__)
        number, remaining = numbers.__getitem__, iter(texts)
        self.blocks: list[Block] = []
        starts = range(0, unit_count, BLOCK_UNITS)
        for _ in track(starts, "Indexing blocks of units", len(starts)):
            ids: list[int] = []
            offsets = [0]
            for text in islice(remaining, BLOCK_UNITS):
                ids += map(number, text.translate(_TO_CHUNKS).split())
                offsets.append(len(ids))
            self.blocks.append(Block(np.fromiter(ids, np.int32, len(ids)), np.array(offsets, np.int32)))
        self.distinct = [chunk.decode() for chunk in numbers]


class Field:
    """One field under one analyzer."""

    def __init__(self, chunks: Chunks, analyzer: Analyzer) -> None:
        self._chunks = chunks
        analysed = [analyzer.unit_terms(chunk) for chunk in chunks.distinct]
        self.terms = {term: row for row, term in enumerate(dict.fromkeys(chain.from_iterable(analysed)))}
        self._chunk_sizes = np.fromiter(map(len, analysed), np.int32, len(analysed))
        self._chunk_terms = Block(
            np.fromiter(map(self.terms.__getitem__, chain.from_iterable(analysed)), np.int32),
            _offsets(self._chunk_sizes),
        )
        self._counts: list[Postings] = []
        lengths = []
        for block in self._term_blocks():
            # One row more, which stays empty, stands for every unknown term.
            self._counts.append(_count(block, len(self.terms) + 1))
            lengths.append(np.diff(block.offsets))
        #: The number of terms in each unit.
        self.lengths = np.concatenate(lengths)

    def counts(self, terms: Sequence[str]) -> Postings:
        """How often each unit has each term."""
        rows = self._rows(terms)
        return sparse.hstack([counts[rows] for counts in self._counts], format="csr")

    def pair_counts(self, pairs: Sequence[tuple[str, str]]) -> Postings:
        """How often in each unit the second term of each pair directly follows the first."""
        width = len(self.terms) + 1
        firsts, seconds = (self._rows([pair[side] for pair in pairs]) for side in (0, 1))
        keys, rows = np.unique(firsts * width + seconds, return_inverse=True)
        is_first, is_second = (np.isin(np.arange(width), side) for side in (firsts, seconds))
        found = []
        for ids, offsets in self._term_blocks():
            starts = np.flatnonzero(is_first[ids[:-1]] & is_second[ids[1:]] & ~_marks(offsets)[1:-1])
            seen = ids[starts].astype(np.int64) * width + ids[starts + 1]
            nearest = np.searchsorted(keys, seen).clip(max=len(keys) - 1)
            hit = keys[nearest] == seen
            block = Block(nearest[hit].astype(np.int32), np.searchsorted(starts[hit], offsets).astype(np.int32))
            found.append(_count(block, len(keys)))
        return sparse.hstack(found, format="csr")[rows]

    def _rows(self, terms: Sequence[str]) -> NDArray[np.int64]:
        return np.array([self.terms.get(term, len(self.terms)) for term in terms], np.int64)

    def _term_blocks(self) -> Iterator[Block]:
        """The blocks with each chunk replaced by its terms."""
        for ids, offsets in self._chunks.blocks:
            sizes = self._chunk_sizes[ids]
            starts = _offsets(sizes)
            shifts = np.repeat(self._chunk_terms.offsets[ids] - starts[:-1], sizes)
            yield Block(self._chunk_terms.ids[shifts + np.arange(len(shifts))], starts[offsets])


def _count(block: Block, rows: int) -> Postings:
    ones = np.ones(len(block.ids), np.int32)
    # Transposing is a counting sort, after which equal entries lie side by side.
    counts = sparse.csc_array((ones, *block), shape=(rows, len(block.offsets) - 1)).tocsr()
    counts.sum_duplicates()
    return counts.copy()  # Lets go of the room that the repeats took.


def _offsets(sizes: NDArray[np.int32]) -> NDArray[np.int32]:
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.cumsum(sizes, out=offsets[1:])
    return offsets


def _marks(offsets: NDArray[np.int32]) -> NDArray[np.bool_]:
    """True at each place where a unit starts or ends."""
    marks = np.zeros(offsets[-1] + 1, bool)
    marks[offsets] = True
    return marks
