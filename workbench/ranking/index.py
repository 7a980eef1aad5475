"""The inverted index of one field under one analyzer."""

from array import array
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import Analyzer
from workbench.ranking.postings import Postings, count_ids, side_by_side
from workbench.ranking.tokens import Block, Tokens, offsets_of

T = TypeVar("T")

#: The heavy steps run outside the interpreter's lock. More threads than this mostly wait for memory.
THREADS = 2


class Field:
    """In what it returns, the units of a row are in ascending order, and a term that no unit has is an empty row."""

    def __init__(self, tokens: Tokens, analyzer: Analyzer) -> None:
        self._blocks = tokens.blocks
        self.terms: dict[str, int] = {}
        # Number the terms at once to save memory: in text without spaces, one token holds a paragraph's terms.
        rows, sizes = array("i"), array("i")
        for terms in map(analyzer.unit_terms, tokens.distinct):
            rows.extend([self.terms.setdefault(term, len(self.terms)) for term in terms])
            sizes.append(len(terms))
        self._token_sizes = np.array(sizes, np.int32)
        self._token_terms = Block(np.array(rows, np.int32), offsets_of(self._token_sizes))
        # One row more, which stays empty, stands for every unknown term.
        self._width = len(self.terms) + 1
        indexed = self._by_block(lambda block: (_compact(count_ids(block, self._width)), np.diff(block.offsets)))
        self._counts = [counts for counts, _ in indexed]
        #: The number of terms in each unit.
        self.lengths = np.concatenate([lengths for _, lengths in indexed])

    def counts(self, terms: Sequence[str]) -> Postings:
        """How often each unit has each term."""
        rows = self._rows(terms)
        return side_by_side([counts[rows] for counts in self._counts])

    def pair_counts(self, pairs: Sequence[tuple[str, str]]) -> Postings:
        """How often in each unit the second term of each pair directly follows the first.

        An index of all pairs would be larger than that of the terms, so one pass over the text finds those asked for.
        """
        firsts, seconds = (self._rows([pair[side] for pair in pairs]) for side in (0, 1))
        keys, rows = np.unique(firsts * self._width + seconds, return_inverse=True)
        is_first, is_second = (np.isin(np.arange(self._width), side) for side in (firsts, seconds))

        def count_pairs(block: Block) -> Postings:
            ids, offsets = block
            opens_unit = np.zeros(len(ids) + 1, bool)
            opens_unit[offsets] = True
            starts = np.flatnonzero(is_first.take(ids[:-1]) & is_second.take(ids[1:]) & ~opens_unit[1:-1])
            seen = ids[starts].astype(np.int64) * self._width + ids[starts + 1]
            nearest = np.searchsorted(keys, seen).clip(max=len(keys) - 1)
            hit = keys[nearest] == seen
            found = Block(nearest[hit].astype(np.int32), np.searchsorted(starts[hit], offsets).astype(np.int32))
            return count_ids(found, len(keys))

        return side_by_side(self._by_block(count_pairs))[rows]

    def _rows(self, terms: Sequence[str]) -> NDArray[np.int64]:
        return np.array([self.terms.get(term, len(self.terms)) for term in terms], np.int64)

    def _by_block(self, work: Callable[[Block], T]) -> list[T]:
        with ThreadPoolExecutor(THREADS) as pool:
            return list(pool.map(lambda tokens: work(self._as_terms(tokens)), self._blocks))

    def _as_terms(self, tokens: Block) -> Block:
        """The block with each token replaced by its terms: none, one or several."""
        sizes = self._token_sizes.take(tokens.ids)
        starts = offsets_of(sizes)
        places = np.repeat(self._token_terms.offsets.take(tokens.ids) - starts[:-1], sizes)
        places += np.arange(len(places), dtype=np.int32)
        return Block(self._token_terms.ids.take(places), starts[tokens.offsets])


def _compact(counts: Postings) -> Postings:
    """A copy without the room that the repeats took, and with one byte to a count wherever that is enough."""
    return counts.astype(np.min_scalar_type(counts.data.max(initial=0)))
