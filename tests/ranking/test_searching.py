"""Cuts, context, delivery, filters and rewrites, from the protocol to the second implementation."""

import pytest

import workbench
from tests.ranking.studies import BM25, QUESTIONS
from tests.studies import edit
from workbench.errors import InputError
from workbench.protocol.opened import OpenProtocol
from workbench.store.study import open_study

WINDOW = {"kind": "window", "bytes": 60, "overlap": 20}
SPLITTER = "def split(text, mark='\\n\\n'):\n    return text.split(mark)\n"


def test_every_cut_works_with_every_kind_and_recomputes(trial):
    trial.write("cuts.py", SPLITTER)
    cuts = {"s": "section", "w": WINDOW, "t": {"kind": "sentences", "bytes": 90}}
    cuts["p"] = {"kind": "python", "call": "../cuts.py:split", "options": {"mark": "."}}
    arms = [
        {"name": f"{kind}-{key}-{deliver}", "kind": kind, "cut": cut, "deliver": deliver, "context": ["headings"]}
        for kind in ("aliases", "length-aware", "cards")
        for key, cut in cuts.items()
        for deliver in ("chunk", "unit", "section")
    ]
    same = {"name": "same", "kind": "fusion", "of": ["cards-t-chunk", "length-aware-t-chunk"], "weights": [2, 1]}
    mixed = {"name": "mixed", "kind": "fusion", "of": ["cards-t-chunk", "cards-w-chunk"], "method": "rank"}
    frozen = trial.freeze(*arms, same, mixed)
    rankings = trial.run()
    assert all(("fuel:1002" in own.unit_ids) for (_, key), own in rankings.items() if key == "q1")
    assert [rankings[arm, "q1"].spans is None for arm in ("same", "mixed", "cards-w-unit")] == [False, True, True]
    assert {end - start for hit in rankings["cards-w-chunk", "q1"].spans for _, _, start, end in hit} <= set(range(61))
    assert trial.files.record.costs["cards-s-chunk"].chunks.count == 3

    opened = OpenProtocol(open_study(trial.root).store, frozen.digest)
    for arm in ("cards-w-chunk", "cards-w-unit", "aliases-t-section", "same", "mixed"):
        ranking = rankings[arm, "q1"]
        position = opened.snapshot.positions[ranking.unit_ids[0]]
        assert opened.retriever.rankers.explain(arm, opened.questions[0], position).score == pytest.approx(
            ranking.scores[0]
        )


def test_a_context_is_searched_and_is_no_part_of_a_hit(trial):
    trial.write("data/questions.csv", "question_id,text\nq1,heating\n")
    trial.freeze(BM25, {**BM25, "name": "titled", "context": ["title"], "cut": "section"})
    rankings = trial.run()
    assert rankings["bm25", "q1"].unit_ids == []
    assert {hit[0][0] for hit in rankings["titled", "q1"].spans} == {"fuel"}


def test_a_filter_comes_before_the_top_hits_are_taken(trial):
    own = {**BM25, "name": "own", "where": {"document_id": "{document}"}}
    bus = {**BM25, "name": "bus", "where": {"Scope": ["bus pass"]}}
    frozen = trial.freeze(
        BM25, own, bus, measures=["P@1"], budget={"candidates": 1}, decision={"measure": "P@1"}, depth=1
    )
    rankings = trial.run()
    assert [rankings[arm, "q1"].unit_ids for arm in ("bm25", "own", "bus")] == [["fuel:1002"]] * 2 + [["bus:2001"]]
    assert rankings["own", "q3"].unit_ids == rankings["bm25", "q3"].unit_ids != []
    assert any("leaves empty: 1 question (first: q3)" in notice for notice in frozen.notices)
    assert workbench.input_frames(trial.protocol).topics["Document"].tolist() == ["fuel", "bus", ""]


def test_an_edit_to_a_questions_other_column_is_frozen(trial):
    trial.freeze({**BM25, "where": {"document_id": "{document}"}})
    edit(trial.root / "data/questions.csv", "abroad?,fuel", "abroad?,bus")
    assert trial.freeze().created
    assert trial.run()["bm25", "q1"].unit_ids == ["bus:2001"]


def test_rewrites_come_from_a_table_or_a_function(trial):
    trial.write("data/rewrites.csv", "question_id,text\nq1,driver\nq9,x\n")
    trial.write("words.py", "def leak(text):\n    return 'leak'\n")
    table = {**BM25, "name": "table", "rewrite": {"path": "../data/rewrites.csv"}}
    called = {**BM25, "name": "called", "rewrite": {"call": "../words.py:leak"}}
    notices = " ".join(
        trial.freeze(BM25, table, called, {"name": "heir", "kind": "cards", "builds_on": "called"}).notices
    )
    assert "no rewrite for 2 questions" in notices and "(first: q9)" in notices
    rankings = trial.run()
    assert {tuple(rankings[arm, "q1"].unit_ids) for arm in ("table", "called", "heir")} == {("bus:2002",)}
    assert rankings["table", "q2"].unit_ids == rankings["bm25", "q2"].unit_ids
    assert trial.ask("Anything new?", arm="called")[0] == "bus:2002"


@pytest.mark.parametrize("arm", [{"kind": "external", "path": "../old"}, {**BM25, "rewrite": {"path": "../old"}}])
def test_a_file_that_is_kept_after_its_question_is_reworded_is_noticed(trial, arm):
    trial.write("old", "q1 Q0 fuel:1002 1 2 x\n" if "path" in arm else "question_id,text\nq1,abroad\n")
    assert not any("old" in notice for notice in trial.freeze({**arm, "name": "a"}).notices)
    trial.write("data/questions.csv", QUESTIONS.replace("lives abroad", "has a dog"))
    for hypothesis in ("", "Later still."):
        notices = trial.freeze({**arm, "name": "a"}, hypothesis=hypothesis).notices
        assert any("keeps" in notice and "(first: q1)" in notice for notice in notices)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"cut": {"kind": "windows"}}, "must be one of 'unit', 'section', 'window'"),
        ({"cut": {"kind": "window", "size": 5}}, 'it has no key "size"'),
        ({"cut": {"kind": "window", "bytes": 100, "overlap": 100}}, "at most nine tenths"),
        ({"cut": {"kind": "python"}}, 'it needs "call"'),
        ({"cut": {"kind": "python", "call": "split"}}, "name a file and a function"),
        ({"cut": {"kind": "python", "call": "../no.py:split"}}, "there is no file"),
        ({"context": ["heading"]}, "'title', 'scope' or 'headings'"),
        ({"where": {"scopes": "PIP"}}, 'Did you mean "scope"'),
        ({"where": {"scope": "Bus Pas"}}, 'Did you mean "Bus Pass"'),
        ({"where": {"scope": "{documents}"}}, 'Did you mean "document"'),
        ({"rewrite": {}}, "give one of path and call"),
        ({"version": 7}, "no version 7"),
    ],
)
def test_a_slip_is_refused_with_its_cause(trial, settings, cause):
    with pytest.raises(InputError, match=cause):
        trial.freeze({**BM25, **settings})
    assert not (trial.root / "store/records").exists()


def test_an_empty_rewrite_is_refused_and_half_a_character_is_not(trial):
    trial.write("words.py", "def empty(text): return ' '\ndef broken(text): return 'abroad \\ud83d'")
    with pytest.raises(InputError, match='gave an empty text for question "q1"'):
        trial.freeze({**BM25, "rewrite": {"call": "../words.py:empty"}})
    trial.freeze({**BM25, "rewrite": {"call": "../words.py:broken"}})
    assert "fuel:1002" in trial.run()["bm25", "q3"].unit_ids


def test_a_cut_given_by_name_is_still_watched_for_changes(trial):
    trial.freeze({**BM25, "cut": "section"})
    assert 'arms.bm25.cut.kind: "section" -> "sentences"' in trial.freeze({**BM25, "cut": "sentences"}).changes


def test_a_sweep_varies_the_size_of_a_cut(trial):
    sweep = {"arm": "bm25", "folds": 2, "grid": {"cut": {"bytes": [20, 70, 900]}}}
    trial.freeze({**BM25, "cut": {"kind": "window", "bytes": 900}}, sweep=sweep, decision={"measure": "SpanR@100"})
    swept = workbench.sweep(trial.protocol, study=trial.root)
    means = [point.mean for point in swept.record.points]
    assert len(set(means)) == 3 and means[2] == swept.record.untuned
    size = swept.record.points[swept.record.best].settings["cut.bytes"]
    assert workbench.freeze(swept.draft, study=trial.root).protocol.arms[0].settings["cut"]["bytes"] == size != 900


def test_a_new_freeze_names_the_versions_that_it_did_not_ask_for(trial):
    trial.write("run", "q1 Q0 fuel:1002 1 1.00000001 x\nq1 Q0 fuel:1003 2 1 x\n")
    arm = {"name": "a", "kind": "external", "path": "../run"}
    trial.freeze({**arm, "version": 1}, stages={"decision": 1})
    assert trial.run()["a", "q1"].unit_ids == ["fuel:1003", "fuel:1002"]
    changes = "\n".join(trial.freeze(arm).changes)
    assert "the arm a: version 1 -> 2" in changes and "the stage decision: version 1 -> 2" in changes
    assert trial.run()["a", "q1"].unit_ids == ["fuel:1002", "fuel:1003"]


def test_a_question_that_is_its_own_passage_is_noticed_and_can_be_ignored(trial):
    trial.write("data/corpus.csv", "id,text\na1,permits should be free\na2,permits should not be free\na3,bins\n")
    trial.write("data/questions.csv", "question_id,text\na1,permits should be free\n")
    trial.write("data/judgments.csv", "question_id,unit_id,grade\na1,a2,1\n")
    corpus, questions = {"sources": ["../data/corpus.csv"]}, {"path": "../data/questions.csv"}
    assert any("ignore_identical_ids" in notice for notice in trial.freeze(BM25, corpus=corpus).notices)
    trial.run()
    assert trial.measure("nDCG@10")["bm25", "a1"] == pytest.approx(0.6309, abs=1e-4)
    windows = {**BM25, "name": "windows", "cut": "window"}
    trial.freeze(BM25, windows, corpus=corpus, questions=questions | {"ignore_identical_ids": True})
    trial.run()
    assert set(trial.measure("nDCG@10").values()) == {1.0}
