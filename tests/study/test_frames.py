import pandas as pd
import pytest

import workbench
from tests.studies import PASSAGES, PROTOCOL, tiny_study

MINE = '\n[[arms]]\nname = "mine"\nkind = "external"\npath = "../data/mine.trec"\nbuilds_on = "bm25"\n'


@pytest.fixture
def protocol(tmp_path):
    return tiny_study(tmp_path, protocol=PROTOCOL + MINE)


def rankings(protocol, ranker, arm="mine", reason=None):
    workbench.write_external_run(protocol, "mine", ranker)
    workbench.freeze(protocol, reason=reason)
    run = workbench.run(protocol, notebook=False)
    return run, {ranking.question_id: ranking.unit_ids for ranking in run.rankings if ranking.arm == arm}


def test_another_system_gets_the_units_and_questions_before_anything_is_frozen(protocol):
    corpus, topics = workbench.input_frames(protocol)
    assert dict(zip(corpus.docno, corpus.text, strict=True)) == PASSAGES
    assert topics.iloc[0].to_dict() == {"qid": "01", "query": "Do savings count?"}


@pytest.mark.parametrize(
    "hits",
    [
        ["Part 6.(a)", "007"],
        {"007": 0.5, "Part 6.(a)": 2},
        [("Part 6.(a)", 1.0), ("007", 1.0)],
        pd.DataFrame({"docno": ["007", "Part 6.(a)"], "score": [0.5, 2]}),
        pd.DataFrame({"qid": "1", "docno": ["007", "Part 6.(a)"], "score": 1, "rank": [1, 0]}),
        pd.Series({"007": 0.5, "Part 6.(a)": 2}),
        pd.Series(["Part 6.(a)", "007"]),
    ],
)
def test_a_function_serves_as_an_arm(protocol, hits):
    found = rankings(protocol, lambda text: hits if "abroad" in text else [])[1]
    assert found == {"01": [], "q2": ["Part 6.(a)", "007"], "q3": [], "q4": []}


def test_rankings_go_to_a_frame_and_come_back_the_same_through_a_transformer(protocol):
    run, expected = rankings(protocol, lambda text: ["007"], arm="baseline")
    frame = workbench.ranking_frame(run, "baseline")
    assert frame.iloc[0].to_dict() == {
        "qid": "01",
        "query": "Do savings count?",
        "docno": "1.10",
        "score": 2,
        "rank": 0,
    }

    class Transformer:
        def transform(self, topics):
            return topics[["qid"]].merge(frame.iloc[::-1])

    assert rankings(protocol, Transformer(), reason="Another system")[1] == expected


def test_ids_that_became_numbers_are_refused(protocol):
    with pytest.raises(workbench.InputError, match="dtype=str"):
        workbench.write_external_run(protocol, "mine", pd.DataFrame({"qid": ["01"], "docno": [7], "score": [1.0]}))


def test_a_draft_with_an_external_arm_can_be_asked(protocol):
    workbench.write_external_run(protocol, "mine", lambda text: ["007"])
    assert [unit["unit_id"] for unit in workbench.ask(protocol, "going abroad", draft=True).units] == ["007"]


@pytest.mark.parametrize(
    "returned",
    [
        None,
        "007",
        [],
        {"007": None},
        [("007", 1, 2)],
        ["007", "007"],
        ["007", ""],
        {"007", "1.10"},
        ["no such unit"],
        pd.DataFrame(),
        pd.DataFrame({"id": ["007"], "score": [1]}),
    ],
)
def test_a_function_that_returns_no_ranking_leaves_the_earlier_run(protocol, returned):
    path = workbench.write_external_run(protocol, "mine", lambda text: ["1.10"])
    before = path.read_bytes()
    with pytest.raises(workbench.InputError, match="ranker"):
        workbench.write_external_run(protocol, "mine", lambda text: returned)
    assert path.read_bytes() == before
