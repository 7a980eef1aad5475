import numpy as np
import pytest

from tests.ranking.benches import passages, ranked, rankers_of
from workbench.errors import InputError
from workbench.ranking.arms import arm_notices
from workbench.ranking.kinds.external import read_run, trec_order
from workbench.store.questions import Question


def with_runs(folder, *further, **runs):
    collection = passages(folder, dict.fromkeys(["a", "b", "c", "007", "Part 6"], "text"))
    for name, lines in runs.items():
        (folder / f"{name}.trec").write_bytes(lines.encode())
    arms = [{"name": name, "kind": "external", "path": f"{name}.trec"} for name in runs]
    return rankers_of(collection, *arms, *further, questions=[Question("q", ""), Question("r", "")])


def test_a_run_is_ordered_by_score_and_then_by_id_descending_whatever_its_ranks(tmp_path):
    lines = "\ufeffq Q0 a 1 1.0000000001 t\r\nq\tQ0\tb\t2\t1\tt\r\n\r\nq 0 007 3 -2 t\r\nq Q0 Part%206 4 5e0 t\r\n"
    lines += "q Q0 c 5 1 t\r\n"
    rankers = with_runs(tmp_path, mine=lines)
    assert list(ranked(rankers, "mine", "")) == ["Part 6", "a", "c", "b", "007"]
    assert rankers.rank("mine", [Question("r", "")], 10)[0].unit_ids == []
    assert rankers.explain("mine", Question("q", ""), 3).score == -2


def test_the_order_gives_trec_evals_average_precision(data):
    folder = data / "trec-eval"
    qrels, printed = ([line.split() for line in (folder / name).open()] for name in ("qrels.test", "out.test.aq"))
    expected = {row[1]: float(row[2]) for row in printed if row[0] == "map" and row[1] != "all"}
    found = {}
    for question, scores in read_run(folder / "results.test").items():
        relevant = {unit for own, _, unit, grade in qrels if own == question and int(grade) > 0}
        ranks = [rank for rank, unit in enumerate(trec_order(scores, np.float32), 1) if unit in relevant]
        found[question] = round(sum(count / rank for count, rank in enumerate(ranks, 1)) / len(relevant), 4)
    assert found == expected


def test_lines_that_the_study_lacks_are_reported(tmp_path):
    rankers = with_runs(tmp_path, mine="q Q0 zz 1 2 t\nq Q0 a 2 1 t\nq9 Q0 a 1 1 t\n")
    questions, units = arm_notices(rankers.collection.store, rankers.arms)
    assert "1 question" in questions and "q9" in questions
    assert "1 line" in units and "zz" in units


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("q Q0 a 1 1 t\nq Q0 a 2 0 t\n", 'mine.trec, row 2: "a" is ranked twice'),
        ("q Q0 a 1 1 t\nq 0 b 1\n", "mine.trec, row 2: it is not a line of a TREC run"),
        ("q Q0 a 1 nan t\n", "row 1: .*finite"),
        ("q Q0 zz 1 1 t\n", "no line names both"),
        ("", "no line names both"),
    ],
)
def test_a_faulty_run_is_refused(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        with_runs(tmp_path, mine=lines)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"version": 1}, {"b": 5 / 10 + 1, "a": 1, "007": 0.5, "c": 0}),
        ({"weights": [1, 3]}, {"b": 3, "007": 1.5, "a": 1, "c": 0}),
        ({"method": "rank"}, {"b": 1 / 62 + 1 / 61, "a": 1 / 61, "007": 1 / 62, "c": 1 / 63}),
        ({"pool": 1}, {"a": 1, "b": 1}),
    ],
)
def test_fusion_adds_normalised_scores_or_reciprocal_ranks(tmp_path, settings, expected):
    runs = {"one": "q Q0 a 1 10 t\nq Q0 b 2 5 t\n", "two": "q Q0 b 1 -1 t\nq Q0 007 2 -2 t\nq Q0 c 3 -3 t\n"}
    found = ranked(with_runs(tmp_path, {"kind": "fusion", **settings}, **runs), "fusion", "")
    assert list(found) == list(expected)
    assert found == pytest.approx(expected)


def test_an_arm_whose_best_hits_are_alike_counts_for_less(tmp_path):
    collection = passages(tmp_path, ["text"] * 12)
    scores = {"flat": [100 - rank for rank in range(11)] + [0], "sure": [0] * 11 + [1]}
    for name, own in scores.items():
        (tmp_path / name).write_text("".join(f"q Q0 {unit} 0 {score} t\n" for unit, score in enumerate(own)))
    arms = [{"name": name, "kind": "external", "path": name} for name in scores]
    found = ranked(rankers_of(collection, *arms, {"kind": "fusion"}, questions=[Question("q", "")]), "fusion", "", 3)
    assert found == pytest.approx({"11": 1, "0": 0.1, "1": 0.099})
