import math
from collections import defaultdict

import pytest

from workbench.errors import InputError
from workbench.evaluation.measures import (
    check_measures,
    deepest_cutoff,
    judged_beside,
    score,
    score_each,
    spelling_among,
)


def table(path):
    return [line.split() for line in path.read_text().splitlines()]


@pytest.mark.parametrize(
    ("name", "theirs"),
    [("AP", "map"), ("P@10", "P_10"), ("RR", "recip_rank"), ("nDCG@10", "ndcg_cut_10"), ("Bpref", "bpref")],
)
def test_measures_equal_those_of_trec_eval_for_each_question(data, name, theirs):
    grades, hits = defaultdict(dict), defaultdict(list)
    for question, _, unit, grade in table(data / "trec-eval/qrels.test"):
        grades[question][unit] = int(grade)
    for question, _, unit, _, points, _ in table(data / "trec-eval/results.test"):
        hits[question].append((float(points), unit))
    expected = {row[1]: row[2] for row in table(data / "trec-eval/out.test.aq") if row[0] == theirs and row[1] != "all"}
    rankings = [[unit for _, unit in sorted(hits[question], reverse=True)] for question in expected]

    (values,) = score(name, [grades[question] for question in expected], [rankings])

    assert len(expected) == 3
    assert [f"{value:.4f}" for value in values] == list(expected.values())


def test_measures_score_the_delivered_ranks_whatever_the_ids():
    grades = [{"Part 6.(a)": 2, "007": 1, "gone": 2}]
    ideal = 2 + 2 / math.log2(3) + 1 / 2
    assert score("nDCG@10", grades, [[["7", "007", "Part 6.(a)"]]]) == [[pytest.approx((1 / math.log2(3) + 1) / ideal)]]


@pytest.mark.parametrize("name", ["nDCG@10", "Judged@10", "Bpref", "RR@10", "NumRel", "Compat(p=0.8)"])
def test_no_results_scores_zero(name):
    assert score(name, [{"a": 1}, {"a": 1}], [[[], []], [[], ["a"]]])[1] == [0.0, 1.0]


@pytest.mark.parametrize(("name", "expected"), [("Bpref(rel=900000)", [0, 0]), ("RR(rel=2)@5", [0, 0.5])])
def test_a_question_with_no_grade_at_the_relevant_level_scores_zero(name, expected):
    assert score(name, [{"a": 1}, {"a": 1, "b": 2}], [[["a"], ["a", "b"]]]) == [expected]


def test_rankings_with_the_same_grades_differ_by_what_they_missed():
    assert score("R@5", [{"a": 1}, {"x": 1, "y": 1}, {"x": 1}], [[["a"], ["x"], ["x"]]]) == [[1, 0.5, 1]]


def test_the_gains_of_one_ndcg_do_not_leak_into_another():
    found = score_each(["nDCG(gains={1:1,2:9})@1", "nDCG@1"], [{"a": 1, "b": 2}], [[["a"]]])
    assert list(found.values()) == [[[pytest.approx(1 / 9)]], [[0.5]]]


def test_the_usual_measures_are_accepted():
    check_measures(["nDCG@10", "R@16", "MAP", "RR@10", "P(rel=2)@5", "Judged@5", "nDCG(gains={1:1,2:3})@5"], "p.toml")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ndcg@10", 'Did you mean "nDCG@10"'),
        ("ndcg_cut_10", 'Did you mean "nDCG@10"'),
        ("Sucess@5", 'Did you mean "Success@5"'),
        ("P", "needs a cutoff"),
        ("P@0", "cutoff must be a whole number"),
        ("P@99999999999999999999", "cutoff must be a whole number"),
        ("P(rel=0)@5", "rel must be a whole number"),
        ("nDCG(gains={1:0.5})@5", "gains must be whole numbers"),
        ("IPrec@0.555", "at most two decimals"),
        ("ERR@10", "needs a provider"),
        ("alpha_nDCG@10", "needs a provider"),
        ("Accuracy", "needs a provider"),
        ("nDCG@", "cannot be computed"),
        ("", "cannot be computed"),
    ],
)
def test_a_measure_that_cannot_be_used_is_refused_by_name(name, message):
    with pytest.raises(InputError, match=r"^p\.toml: ") as refusal:
        check_measures(["R@5", name], "p.toml")
    assert f'"{name}"' in str(refusal.value)
    assert message in str(refusal.value)


def test_two_spellings_are_one_measure():
    assert spelling_among("nDCG@10", ["AP", "NDCG@10"]) == "NDCG@10"
    with pytest.raises(InputError, match='"MAP" is the same measure as "AP"'):
        check_measures(["AP", "MAP"], "p.toml")


def test_cutoffs_set_the_depth_and_the_judged_share():
    assert deepest_cutoff(["nDCG@10", "R@100", "AP", "IPrec@0.5"]) == 100
    assert [judged_beside(name, 8) for name in ("R@16", "AP", "SpanR@4096")] == ["Judged@16", "Judged", "Judged@8"]
