import math

import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.lineage.sightings import Sighting

ARMS = ["baseline", "bm25"]


@pytest.fixture
def tiny(tmp_path):
    protocol = tiny_study(tmp_path)
    workbench.freeze(protocol)
    return workbench.explore(workbench.run(protocol, notebook=False))


def test_questions_are_sorted_by_their_change_and_the_unscored_come_last(tiny):
    # For "going abroad" the baseline's tie puts the judged unit second, and BM25 puts the shorter unit first.
    gain = pytest.approx(1 - 1 / math.log2(3))
    gains, losses = (tiny.changes("bm25", "baseline", "nDCG@10", order) for order in ("gains", "losses"))
    assert [(q.question_id, change) for q, change in gains] == [("q2", gain), ("01", 0), ("q3", 0), ("q4", None)]
    assert [q.question_id for q, _ in losses] == ["01", "q3", "q2", "q4"]
    assert tiny.to_frame().question_id.tolist() == ["q2", "01", "q3", "q4"]


def test_a_unit_without_a_judgment_has_no_grade_and_a_missed_one_is_listed(tiny):
    found = tiny.question("q2", ARMS).sides[1].placings
    assert [(each.unit_id, each.rank, each.grade) for each in found] == [("Part 6.(a)", 1, 2), ("007", 2, None)]
    [missed] = tiny.question("q3", ARMS).sides[1].placings
    assert (missed.unit_id, missed.rank, missed.fate) == ("007", None, "missed")


def test_a_typed_question_is_noted_as_seen_once_and_a_frozen_one_writes_nothing(tiny):
    store, before = tiny.run.store, files_of(tiny.run.study.root)
    tiny.question("01", ARMS)
    assert files_of(tiny.run.study.root) == before
    tiny.ask("capital abroad", ARMS)
    tiny.ask("capital abroad", ARMS)
    assert [(each.how, each.texts(store)) for each in store.records(Sighting).values()] == [
        ("explorer", ["capital abroad"])
    ]


def test_a_typed_question_gets_the_package_that_ask_delivers(sample_run):
    text = "Does a gift of money count as income?"
    [side] = workbench.explore(sample_run).ask(text, ["cards"]).sides
    assert side.package.units
    assert side.package.to_json() == workbench.ask("sample", text, study=sample_run.study).to_json()


def test_the_scores_by_field_add_up_to_the_sealed_score(sealed_sample):
    exploration = workbench.explore(sealed_sample)
    ranking = next(each for each in sealed_sample.rankings if each.arm == "cards" and each.unit_ids)
    question = exploration.question(ranking.question_id, ["cards"]).question
    scores = exploration.score_by_field("cards", question, ranking.unit_ids[0])
    assert len(scores) > 1
    assert sum(each.score for each in scores) == pytest.approx(ranking.scores[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tiny: tiny.question("q22", ARMS), 'Did you mean "q2"'),
        (lambda tiny: tiny.ask("savings", ["bm26"]), "Its arms are: baseline, bm25"),
        (lambda tiny: tiny.changes(*ARMS, "P@5"), "It has: nDCG@10, R@16"),
    ],
)
def test_an_unknown_name_is_refused_with_the_known_ones(tiny, call, message):
    with pytest.raises(workbench.InputError, match=message):
        call(tiny)


def test_a_protocol_leads_to_its_own_run_or_to_advice(tiny, tmp_path):
    other = tmp_path / "protocols/other.toml"
    other.write_text(PROTOCOL)
    edit(other, '"tiny"', '"other"')
    workbench.freeze(other)
    with pytest.raises(workbench.InputError, match=r"run\.ipynb"):
        workbench.explore(protocol=other)
    newest = workbench.run(other, notebook=False)
    assert workbench.explore(study=tmp_path).run.run_id == newest.run_id
    assert workbench.explore(protocol="tiny", study=tmp_path).run.run_id == tiny.run.run_id


def test_a_reanalysis_is_explored_with_its_own_questions_grades_and_measures(tiny):
    root = tiny.run.study.root
    edit(root / "data/judgments.csv", "q2,Part 6.(a),2", "q2,007,2")
    edit(root / "data/questions.csv", "q4,the award", "q5,a new question")
    workbench.freeze(root / "protocols/tiny.toml", reason="Corrected.")
    again = workbench.explore(workbench.reanalyse(tiny.run, corrected_as_of="now").analysis_id, study=root)
    changes = {question.question_id: change for question, change in again.changes("bm25", "baseline", "nDCG@10")}
    assert changes == {"01": 0, "q3": 0, "q2": pytest.approx(1 / math.log2(3) - 1)}
    assert [each.grade for each in again.question("q2", ARMS).sides[1].placings] == [None, 2]
    assert "reanalysis" in str(again)
