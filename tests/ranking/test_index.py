from collections import Counter
from itertools import pairwise
from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from workbench.ranking import tokens
from workbench.ranking.analyzers import Analyzer
from workbench.ranking.index import Field
from workbench.ranking.tokens import Tokens

#: Words around the 8 and 16 bytes at which tokens are packed, and characters on which a cut at bytes could go wrong.
PIECES = ["ab", "The", "4.2", ".", " ", " ", "\n", "_", "'", "é", "e\u0301", "Σ", "ΑΣ", "…", "\xa0", "\x00", "½", "年"]
PIECES += ["abcdefgh", "abcdefghi", "abcdefghijklmnop", "abcdefghijklmnopq", "abcdefghijklmnopr"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=8), min_size=1)


@given(TEXTS, st.sampled_from(["plain", "english"]), st.sampled_from([1, 18]))
def test_the_index_holds_what_the_analyzer_finds_in_each_whole_text(texts, name, slot_bits):
    analyzer = Analyzer(name, ["the"])
    with patch.multiple(tokens, STEP_UNITS=2, BLOCK_STEPS=2, _SLOT_BITS=slot_bits):
        field = Field(Tokens((text.encode() for text in texts), len(texts)), analyzer)
    analysed = [analyzer.unit_terms(text) for text in texts]
    terms = [*sorted({term for unit in analysed for term in unit}), "unknown"]
    # Pairs across the end of a unit are asked for too, and must not be found.
    pairs = [*pairwise(term for unit in analysed for term in unit), ("unknown", "ab")]
    assert field.lengths.tolist() == [len(unit) for unit in analysed]
    assert field.counts(terms).toarray().tolist() == [[unit.count(term) for unit in analysed] for term in terms]
    expected = [[Counter(pairwise(unit))[pair] for unit in analysed] for pair in pairs]
    assert field.pair_counts(pairs).toarray().tolist() == expected


def test_a_count_beyond_two_bytes_is_kept():
    field = Field(Tokens([b"fee " * 70_000, b"fee"], 2), Analyzer("plain", []))
    assert np.array_equal(field.counts(["fee"]).toarray(), [[70_000, 1]])
