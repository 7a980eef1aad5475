import ir_measures as ir
import pytest

from workbench.evaluation.notation import parse_measure
from workbench.recomputation.independent.measures import library_measure


@pytest.mark.parametrize(
    ("name", "measure"),
    [
        ("MAP", ir.AP),
        ("nDCG @ 10", ir.nDCG @ 10),
        ("P(rel=2)@5", ir.P(rel=2) @ 5),
        ("P(cutoff=5)", ir.P @ 5),
        ("IPrec@0.5", ir.IPrec @ 0.5),
        ("NumRelRet", ir.NumRet(rel=1)),
        ("nDCG(dcg='log2', judged_only=True)@2", ir.nDCG(judged_only=True) @ 2),
        ("nDCG(gains={0:0,1:1,2:7})@10", ir.nDCG(gains={0: 0, 1: 1, 2: 7}) @ 10),
    ],
)
def test_both_implementations_read_a_name_as_python_builds_the_measure(name, measure):
    assert parse_measure(name) == measure
    grades = {"a": 2, "b": 0, "c": 1}
    expected = measure.calc_aggregate({"q": grades}, {"q": {"c": 3.0, "x": 2.0, "a": 1.0}})
    assert library_measure(name)(["c", "x", "a"], grades) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["", "P@", "P(2)@5", "P@k", "P@-1", "P@5@5", "P(**{})", "P.x", "P(rel=print(1))"])
def test_what_is_not_in_the_notation_is_refused(name):
    with pytest.raises(ValueError):
        parse_measure(name)


def test_an_unknown_measure_is_told_apart_from_a_malformed_one():
    with pytest.raises(NameError):
        parse_measure("ndcg@10")
