import pytest

from tests.lineage.studies import JUDGMENTS, QUESTIONS, Orchard
from tests.studies import edit, files_of
from workbench.errors import CheckError, InputError
from workbench.judging.appending import Label, append_labels
from workbench.protocol.freeze import freeze
from workbench.protocol.opened import OpenProtocol
from workbench.report.provenance import labellers
from workbench.runs import reanalyse as module
from workbench.runs.analyses import analyses_of, find_run_or_reanalysis
from workbench.runs.reanalyse import reanalyse
from workbench.runs.rescoring import preview, rescore
from workbench.runs.verify import verify
from workbench.study.export import find_findings

CORRECTED = JUDGMENTS.replace("q3,u4", "q3,u3")


@pytest.fixture
def orchard(tmp_path):
    return Orchard(tmp_path)


@pytest.fixture
def run(orchard):
    orchard.freeze()
    return orchard.run()


def recall(result):
    return result.arms["bm25"]["R@10"]


def test_without_corrections_a_reanalysis_has_the_results_of_its_run(run):
    again = reanalyse(run, corrected_as_of="now")
    assert (again.record.results_digest, again.record.moved) == (run.results_digest, [])


def test_it_shows_what_moved_and_which_corrections_moved_it(orchard, run):
    orchard.correct(CORRECTED + "q1,u2,0\n")
    shown = reanalyse(run.run_id, corrected_as_of="now", study=orchard.root).to_json()
    assert (shown["as_recorded"]["arms"]["bm25"]["R@10"], shown["arms"]["bm25"]["R@10"]) == (2 / 4, 3 / 4)
    assert {(one["question_id"], one["before"], one["after"]) for one in shown["moved"]} == {("q3", 0, 1)}
    assert shown["moved_by"] == {"q3": ["q3|u3", "q3|u4"]}
    assert (len(shown["corrections"]), shown["decision_changed"]) == (3, False)


@pytest.mark.parametrize(
    ("cohort", "text"),
    [
        ("judgments.csv", JUDGMENTS.replace("q4,u4,1\n", "")),
        ("questions.csv", QUESTIONS.replace("q4,elderberry\n", "")),
    ],
)
def test_dropping_the_worst_question_shows_as_a_smaller_denominator(orchard, run, cohort, text):
    orchard.correct(text, cohort=cohort, reason="withdrawn")
    again = reanalyse(run, corrected_as_of="now")
    row = again.to_frame().iloc[0]
    assert (row["as recorded"], row["corrected"], row["scored before"], row["scored now"]) == (2 / 4, 2 / 3, 4, 3)
    assert list(again.record.moved_by) == ["q4"]
    assert verify(again.folder).ok


def test_it_says_when_the_decision_changed(orchard):
    """The baseline ties the two units and so puts the long one first; BM25 puts the short one first."""
    words = [f"fruit{number}" for number in range(12)]
    long = [f'{{"_id": "{word}-{n}", "text": "{word}{" leaf" * 9}"}}\n' for word in words for n in range(10)]
    orchard.write("corpus.jsonl", "".join(long + [f'{{"_id": "{word}", "text": "{word}"}}\n' for word in words]))
    orchard.write("questions.csv", "question_id,text\n" + "".join(f"{word},{word}\n" for word in words))
    labels = "question_id,unit_id,grade\n" + "".join(f"{word},{word},1\n{word},{word}-9,0\n" for word in words)
    orchard.write("judgments.csv", labels)
    orchard.freeze()
    run = orchard.run()
    orchard.correct(labels.replace(",1\n", ",x\n").replace(",0\n", ",1\n").replace(",x\n", ",0\n"))
    again = reanalyse(run, corrected_as_of="now")
    assert again.changed_decisions == [{"arm": "bm25", "before": "advances", "after": "fails"}]
    assert "The decision changed: bm25, from advances to fails." in repr(again)


def test_questions_that_the_run_never_ranked_are_named(orchard, run):
    orchard.correct(QUESTIONS.replace("q1,apple", "q1,apples") + "q5,damson\n", cohort="questions.csv")
    added, reworded = preview(run, corrected_as_of="now").record.notices
    assert added.startswith("Added") and '"q5"' in added
    assert reworded.startswith("Reworded") and '"q1"' in reworded
    assert analyses_of(run) == []


def test_it_stays_within_the_regime_that_the_run_bound(orchard, run):
    orchard.correct(CORRECTED, reason=None, regime="generous")
    again = reanalyse(run, corrected_as_of="now")
    assert recall(again) == 2 / 4
    assert "stopped at a change of regime" in again.record.notices[0]


def test_a_cutoff_before_the_bound_version_is_refused(orchard):
    first = orchard.freeze().protocol.frozen_at
    orchard.write("judgments.csv", CORRECTED)
    orchard.freeze("second look")
    with pytest.raises(InputError, match="is earlier"):
        reanalyse(orchard.run(), corrected_as_of=first)


def test_a_run_without_judgments_gets_its_measures_from_a_later_version_of_its_protocol(orchard):
    orchard.freeze(judged="")
    run = orchard.run()
    assert recall(reanalyse(run, corrected_as_of="now")) is None
    orchard.freeze("labels have come")
    again = reanalyse(run, corrected_as_of="now")
    assert (recall(run), recall(again)) == (None, 2 / 4)
    assert again.record.analysis.provisional == ["the questions are not held out"]
    edit(orchard.protocol, '"people"', '"model"')
    freeze(orchard.protocol, reason="What a later protocol states changes no reanalysis.")
    assert "all stated to be by people" in labellers(find_findings(again))


def test_a_run_without_judgments_gets_its_measures_from_a_pool(orchard):
    opened = OpenProtocol(orchard.study.store, orchard.freeze(judged="").digest)
    run = orchard.run()
    pins = {"questions": opened.frozen.questions.binding, "judgments": None}
    append_labels(opened.store, [Label("q1", "u1", 2, "", "model")], **pins, snapshot=opened.snapshot, by="pool")
    pooled = reanalyse(run, corrected_as_of="now")
    assert (recall(pooled), pooled.record.analysis.provisional[-1]) == (1, "the judgments are model-labelled")
    orchard.freeze(name="other")
    with pytest.raises(InputError, match="Name one with --judgments"):
        reanalyse(run, corrected_as_of="now")
    assert recall(reanalyse(run, corrected_as_of="now", judgments="judgments.csv")) == 2 / 4
    assert verify(pooled.folder).ok


def test_verify_takes_an_analysis_id_and_names_a_changed_file(orchard, run):
    again = reanalyse(run, corrected_as_of="now")
    assert find_run_or_reanalysis(again.analysis_id, orchard.root).folder == again.folder
    assert verify(again.analysis_id, study=orchard.root).ok
    (again.folder / "data" / "measures.jsonl").write_text("{}\n")
    assert [problem.file for problem in verify(again.folder).problems] == ["data/measures.jsonl"]


def test_verify_scores_again_and_so_catches_a_wrong_figure_under_a_good_seal(run, monkeypatch):
    def flattering(*arguments):
        record, rows = rescore(*arguments)
        record.analysis.arms[1].means["R@10"] = 0.9
        return record, rows

    monkeypatch.setattr(module, "rescore", flattering)
    assert "not those of its run" in verify(reanalyse(run, corrected_as_of="now").folder).problems[0].problem


def test_a_run_that_does_not_verify_is_not_reanalysed(orchard, run):
    (run.folder / "data" / "rankings.jsonl").write_text("")
    before = files_of(orchard.root)
    with pytest.raises(CheckError, match=r"rankings\.jsonl"):
        reanalyse(run.folder, corrected_as_of="now")
    assert files_of(orchard.root) == before
