import pytest

from workbench.protocol.opened import OpenProtocol


@pytest.mark.parametrize(
    ("arm", "question", "text", "marked"),
    [
        ("baseline", "the savings", "The Savings, a saving", ["Savings"]),
        ("stemmed", "the savings", "The Savings, a saving", ["Savings", "saving"]),
        ("stemmed", "cafe rule 4.2.1", "£ cafe\u0301 or café, 4.2.1 not 4.2", ["cafe\u0301", "café", "4.2.1"]),
        ("stemmed", "ferry grant", "A Crossing\nGrant, or CG", ["Grant"]),
        ("cards", "ferry grant", "A Crossing\nGrant, or CG", ["Crossing\nGrant", "CG"]),
    ],
)
def test_marks_follow_the_arms_own_reading(sealed_sample, arm, question, text, marked):
    rankers = OpenProtocol(sealed_sample.store, sealed_sample.record.protocol_digest).retriever.rankers
    assert [text[start:end] for start, end in rankers.marks(arm, question, text)] == marked
