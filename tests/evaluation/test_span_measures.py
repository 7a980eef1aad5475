import pytest

from workbench.errors import InputError
from workbench.evaluation.judgments import LabelEntry, judge_units, labelled_text
from workbench.evaluation.measures import check_measures, deepest_cutoff, spelling_among
from workbench.evaluation.scoring import Output, Scorer
from workbench.evaluation.span_measures import deepest_budget
from workbench.recomputation.independent.spans import span_value
from workbench.store.arms import Ranking
from workbench.store.questions import Question
from workbench.store.store import PendingStore

#: A page for each. "£" has two bytes and "€" three, so "b" has 5 characters and 12 bytes.
UNITS = {"a": "0123456789", "b": "££€€£", "c": "abcdefghijklmnopqrst"}
QUESTIONS = [Question("q", "")]


def span(page, start, end, grade=1):
    return LabelEntry(str(grade), "q", "", "manual", str(page), str(start), str(end))


@pytest.fixture
def value(snapshot_of):
    """One measure of some hits: unit ids, or a list of (page, start, end) for each. Page 0 lies nowhere."""
    snapshot = snapshot_of(PendingStore(), UNITS)

    def measure(name, labels, hits, extent="span"):
        spans = None if isinstance(hits, str) else [[("manual" if s[0] else "", *s) for s in hit] for hit in hits]
        ranking = Ranking("arm", "q", list(hits) if spans is None else [], [], spans)
        judgments, _ = judge_units(labels, QUESTIONS, snapshot, extent)
        text = labelled_text(labels, snapshot, extent)
        scorer = Scorer(QUESTIONS, judgments, lambda: text, (), snapshot, 16)
        found = scorer.measure([name], [Output("arm", [ranking])])[name].mean("arm")
        if text["q"].size == sum(end - start for _, _, start, end in text["q"].places):
            assert span_value(name, ranking, text["q"].places, snapshot) == found
        return found

    return measure


@pytest.mark.parametrize(("budget", "found"), [(2, 0), (3, 1), (6, 4), (8, 4), (9, 5), (10, 6), (1000, 6)])
def test_text_that_two_hits_share_is_paid_for_twice_and_counted_once(value, budget, found):
    # Bytes 2 to 8 are labelled. The hits read 0 to 6, and then 4 to 10.
    labels, hits = [span(1, 2, 8)], [[(1, 0, 6)], [(1, 4, 10)]]
    assert value(f"SpanR@{budget}", labels, hits) == found / 6
    assert value(f"SpanP@{budget}", labels, hits) == found / budget


def test_bytes_count_and_not_characters_even_where_the_budget_ends_within_one(value):
    euros = [span(2, 4, 10)]
    # 10 bytes of "a", 4 of "££", then the first "€" and one byte of the second.
    assert value("SpanR@18", euros, "ab") == 4 / 6
    assert value("SpanP@18", euros, "ab") == 4 / 18


def test_labels_that_overlap_count_once_and_those_without_a_grade_not_at_all(value):
    labels = [span(3, 0, 8), span(3, 4, 12, grade=2), span(3, 12, 20, grade=0), span(1, 0, 4)]
    assert value("SpanR@100", labels, "c") == 12 / 16


def test_the_spans_of_a_hit_are_read_in_order_and_a_text_that_lies_nowhere_only_costs(value):
    hits = [[(0, 0, 7)], [(3, 15, 20), (1, 0, 10)]]
    assert value("SpanR@15", [span(1, 0, 10)], hits) == 3 / 10


def test_a_unit_and_a_span_under_start_label_the_whole_unit(value):
    for label in (LabelEntry("1", "q", "c"), span(3, 2, 4)):
        assert value("SpanR@15", [label], "ac", extent="start") == 5 / 20


def test_labelled_text_that_the_corpus_lacks_is_missed_by_every_arm(value):
    assert value("SpanR@100", [span(1, 0, 10), span(9, 0, 30)], "abc") == 10 / 40
    assert value("SpanR@100", [LabelEntry("1", "q", "gone")], "abc") == 0
    assert value("SpanR@100", [span(1, 0, 10)], "") == 0


def test_span_measures_set_the_bytes_that_rankings_must_hold():
    names = ["SpanR@4096", "nDCG@10", "SpanP@8192", "answer_delivered"]
    check_measures(names, "p.toml")
    assert (deepest_budget(names), deepest_cutoff(names), deepest_budget(["AP"])) == (8192, 10, 0)
    assert spelling_among("SpanR @ 4096", names) == "SpanR@4096"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *((name, 'as in "SpanR@4096"') for name in ("SpanR", "SpanR@0", "spanr@4096", "SpanR@4k", "SpanF@10")),
        ("answers_delivered", 'Did you mean "answer_delivered"'),
        ("traps_delivered", "is reported, but only answer_delivered and"),
    ],
)
def test_a_misspelt_measure_is_refused_with_the_right_spelling(name, message):
    with pytest.raises(InputError, match=message):
        check_measures([name], "p.toml")
