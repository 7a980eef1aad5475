import pytest

from workbench.ranking.arms import arm_notices, describe_arm, resolve_arms
from workbench.ranking.registry import _KINDS

BM25 = {"name": "bm25", "kind": "length-aware"}


def resolved(*tables):
    return resolve_arms([BM25, *tables], str)


def test_every_kind_and_version_says_what_it_is():
    assert [kind for kind in _KINDS if not getattr(kind, "title", "")] == []


@pytest.mark.parametrize(
    ("stated", "line"),
    [
        ({}, "BM25 keyword search"),
        ({"b": 0, "analyzer": "german"}, "BM25 keyword search, on German word stems (b = 0)"),
        (
            {"cut": {"kind": "window", "bytes": 1000, "overlap": 100}, "context": ["title", "headings"]},
            "BM25 keyword search, over windows of 1,000 bytes that overlap by 100, "
            "with the title and headings put before each",
        ),
        (
            {"cut": {"kind": "sentences"}, "deliver": "section", "where": {"scope": "PIP"}},
            "BM25 keyword search, over runs of whole sentences up to 500 bytes, "
            "returning the whole section of each hit, only in documents whose scope is PIP",
        ),
        ({"rewrite": {"path": "../data/r.csv"}}, "BM25 keyword search, on questions rewritten by r.csv"),
        ({"kind": "embedding", "model": "a/b"}, "Search by meaning, with embeddings from a/b"),
        ({"kind": "python", "call": "mine.search:find"}, "A retriever of the study's own (mine.search:find)"),
        (
            {"kind": "rerank", "of": "bm25", "model": "a/b", "top": 5},
            "The first hits of bm25, reordered by a reranker (a/b) (top = 5)",
        ),
    ],
)
def test_an_arm_is_described_in_a_line(stated, line):
    assert describe_arm(resolved(BM25 | {"name": "x"} | stated)[-1]) == line


def test_an_arm_of_a_later_release_is_named_and_not_refused():
    assert "later release" in describe_arm(resolved()[0].model_copy(update={"version": 99}))


def test_an_arm_that_the_run_has_is_not_advised():
    cards = {"name": "cards", "kind": "cards", "builds_on": "bm25"}
    [advice] = arm_notices(None, resolved(cards))
    assert "An arm with pair_weight = 0 and topicality = 0 measures" in advice
    [pointer] = arm_notices(None, resolved(cards, cards | {"name": "alone", "pair_weight": 0, "topicality": 0}))
    assert pointer.endswith('The arm "alone" measures the cards alone.')
