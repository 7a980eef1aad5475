"""What holds for every kind that needs no model."""

from unittest.mock import patch

import pytest

from tests.ranking.benches import rankers_of
from workbench.errors import CheckError
from workbench.ranking import searcher, terms
from workbench.store.questions import Question

KINDS = ["baseline", "aliases", "length-aware", "cards", "semantic-cards", "fusion"]
TEXTS = [
    "Is the winter fuel grant paid to a person who lives abroad?",
    "savings in the bank on IS",
    "",
    "hospital stop",
]
QUESTIONS = [Question(str(number), text) for number, text in enumerate(TEXTS)]


@pytest.fixture(scope="module")
def rankers(manuals):
    return rankers_of(manuals, *({"kind": kind} for kind in KINDS))


@pytest.mark.parametrize("kind", KINDS)
def test_the_parts_add_up_to_the_score_and_a_unit_that_is_not_returned_has_none(rankers, kind):
    for question, ranking in zip(QUESTIONS, rankers.rank(kind, QUESTIONS, 100), strict=True):
        scores = dict(zip(ranking.unit_ids, ranking.scores, strict=True))
        for position, unit_id in enumerate(rankers.collection.snapshot.unit_ids):
            explanation = rankers.explain(kind, question, position)
            assert explanation.score == pytest.approx(scores.get(unit_id, 0), abs=1e-9)
            assert bool(explanation.parts) == (unit_id in scores)


@pytest.mark.parametrize("kind", KINDS)
def test_batches_threads_and_depth_change_no_bit(rankers, kind):
    together = rankers.rank(kind, QUESTIONS, 100)
    assert [rankers.rank(kind, [question], 100)[0] for question in QUESTIONS] == together
    with patch.object(searcher, "THREADED_UNITS", 0), patch.object(terms, "SLICE_CELLS", 1):
        assert rankers.rank(kind, QUESTIONS[::-1], 100) == together[::-1]
    assert [row.unit_ids for row in rankers.rank(kind, QUESTIONS, 2)] == [row.unit_ids[:2] for row in together]
    assert rankers.rank(kind, [], 2) == []


def test_an_explanation_uses_the_questions_words_and_names_the_fields(rankers):
    explanation = rankers.explain("cards", "hospitals payments", rankers.collection.snapshot.positions["fuel:1004"])
    assert {("hospitals", "heading"), ("payments", "text")} < {part[:2] for part in explanation.parts}
    assert "hospitals" in repr(explanation)


def test_matches_say_where_each_word_and_concept_stands(rankers):
    questions = [QUESTIONS[2], Question("q", "Hospital payments, savings or money?")]
    rankings = rankers.rank("semantic-cards", questions, 100)
    nothing, matches = rankers.matches("semantic-cards", questions, rankings, 100)

    def named(mask):
        return {term for bit, term in enumerate(matches.terms) if mask >> bit & 1}

    masks = zip(rankings[1].unit_ids, matches.matched, strict=True)
    assert {unit: [named(mask) for mask in places] for unit, places in masks} == {
        "fuel:1003": [{"Capital"}, set(), {"money"}],
        "fuel:1004": [{"payments"}, {"hospital"}, set()],
        "fuel:1005": [set(), {"hospital"}, set()],
    }
    assert nothing.terms == nothing.matched == []


def test_a_version_from_a_later_release_is_refused(rankers):
    with pytest.raises(CheckError, match="version 2"):
        rankers.rank(rankers.arms[0].model_copy(update={"version": 2}), QUESTIONS, 1)
