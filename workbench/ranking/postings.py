"""Making sparse matrices. scipy is imported on first use: it is slow to load, and only searching needs it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from workbench.ranking.tokens import Block

if TYPE_CHECKING:
    from scipy.sparse import csr_array

#: A row per term and a column per unit.
Postings: TypeAlias = "csr_array"


def postings_of(content: Any, shape: Sequence[int] | None = None) -> Postings:
    """As `csr_array`, for which a shape alone is the content of an empty matrix."""
    from scipy.sparse import csr_array

    return csr_array(content, shape=shape)


def side_by_side(blocks: Sequence[Postings]) -> Postings:
    from scipy.sparse import hstack

    return hstack(blocks, format="csr")


def count_ids(block: Block, rows: int) -> Postings:
    """How often each unit of a block has each id."""
    from scipy.sparse import csc_array

    ones = np.ones(len(block.ids), np.int32)
    # Transposing is a counting sort, after which equal entries lie side by side.
    counts = csc_array((ones, *block), shape=(rows, len(block.offsets) - 1)).tocsr()
    counts.sum_duplicates()
    return counts
