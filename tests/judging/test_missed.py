"""Finding what the pool missed: a unit, a quotation or no answer, through to the manifest and the means."""

import orjson
import pytest
from typer.testing import CliRunner

import workbench
from tests.judging.test_clones import Clone
from tests.judging.test_pools import ANN, BEN
from tests.studies import PASSAGES, PROTOCOL, files_of, tiny_study
from workbench.cli.app import app
from workbench.errors import InputError
from workbench.judging.missed import add_to_pool, record_no_answer, search_corpus
from workbench.store.pools import Label
from workbench.store.runs import find_run
from workbench.study.manifest_tables import export_manifest

#: No arm finds a unit for q3 or q4. The answer to q3 is in other words.
QUESTIONS = (
    "question_id,text,kind\n01,Do savings count?,\nq2,going abroad,\nq3,greenfly,\nq4,zebras,\nq5,yaks,unknown-topic\n"
)
JUDGMENTS = "question_id,unit_id,grade\n01,1.10,2\nq2,Part 6.(a),2\n"
PESTS = "Pests are the tenant's concern. Aphids must be reported within a week. Reported pests are treated."
QUOTE, PAIR = "Aphids must be reported", ("q3", "pests")


def run_with(root, judgments):
    protocol = PROTOCOL.replace('"R@16"', '"SpanR@4096"')
    path = tiny_study(root, PASSAGES | {"pests": PESTS}, QUESTIONS, judgments, protocol)
    workbench.freeze(path)
    return workbench.run(path, notebook=False)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    run = run_with(tmp_path_factory.mktemp("missed"), JUDGMENTS)
    return Clone(run.study.root, [workbench.make_pool(run).pool_id], True)


@pytest.fixture
def ann(origin, tmp_path):
    return origin.copy(tmp_path / "ann")


def entries(clone, question_id="q3"):
    """The grade of each of a question's judgments, by its unit or by the words that it quotes."""
    rows = workbench.view_manifest(clone.cohort, corrected_as_of="now", study=clone.root).entries.rows()
    page = clone.pool().snapshot.page_bytes
    return {
        row["unit_id"] or page(row["document_id"], int(row["page"]))[int(row["start"]) : int(row["end"])].decode(): int(
            row["outcome"]
        )
        for row in rows
        if row["question_id"] == question_id
    }


def test_from_the_command_line_a_missed_answer_returns_to_the_denominator_and_recomputes(ann):
    def command(*arguments):
        result = CliRunner().invoke(app, [*arguments, "--study", str(ann.root), "--json"])
        assert result.exit_code == 0, result.output
        return orjson.loads(result.stdout)

    run = workbench.open_run(study=ann.root)
    assert run.to_json()["unscored"] == {"unanswered": ["q3", "q4"], "no_answer": [], "controls": ["q5"]}
    for view in (" ".join(repr(run).split()), (run.folder / "data/brief.html").read_text()):
        assert "leave out 2 of 5 questions" in view and "the true means are 50% of those shown" in view
    assert command("pool", "status")["unanswered"] == ["q3", "q4"]
    assert command("pool", "search", "q3")["units"] == []
    assert [unit["unit_id"] for unit in command("pool", "search", "q3", "aphid")["units"]] == ["pests"]
    assert command("pool", "add", "q3", "--quote", QUOTE, "--grade", "2", "--assessor", "Ann")["unanswered"] == ["q4"]
    assert command("pool", "no-answer", "q4", "--assessor", "Ann")["unanswered"] == []
    assert command("pool", "close")["closed"] == 2

    again = workbench.reanalyse(run, corrected_as_of="now")
    assert again.record.analysis.means["bm25"]["nDCG@10"] == pytest.approx(run.arms["bm25"]["nDCG@10"] * 2 / 3)
    assert again.to_json()["unscored"] == {"unanswered": [], "no_answer": ["q4"], "controls": ["q5"]}
    assert again.to_json()["warnings"] == [
        "Recorded as having no answer in the corpus, and so not in the means: 1 question."
    ]
    assert workbench.recompute(again.files.folder).ok and workbench.verify(again.files.folder).ok
    assert not again.record.judgment_report.notices()


def test_a_quotation_closes_as_a_judgments_file_would_give_it_and_no_record_holds_its_words(ann, tmp_path):
    add_to_pool(ANN, "q3", 2, quote=f" {QUOTE}\n", study=ann.root)
    record_no_answer(ANN, "q4", study=ann.root)
    ann.close()
    filed = run_with(tmp_path / "filed", f"question_id,unit_id,grade,quote\n01,1.10,2,\nq3,,2,{QUOTE}\n")
    closed, read = (
        workbench.view_manifest("judgments.csv", corrected_as_of="now", study=root).entries.rows(["page_digest", "end"])
        for root in (ann.root, filed.study.root)
    )
    assert read[-1] in closed
    assert not any(b"Aphids" in data for data in files_of(ann.store.root / "records").values())

    export_manifest(ann.cohort, tmp_path / "all.csv", corrected_as_of="now", study=ann.root)
    (tmp_path / "all.csv").replace(ann.root / "data/judgments.csv")
    workbench.freeze(ann.root / "protocols/tiny.toml", reason="With what was missed.")
    unscored = workbench.run(ann.root / "protocols/tiny.toml", notebook=False).record.analysis.unscored
    assert (unscored.unanswered, unscored.no_answer) == ([], ["q4"])


def test_an_added_unit_comes_to_the_other_assessors_and_leaves_when_it_is_undone(ann):
    judging = ann.pool()
    drawn = judging.pairs
    assert add_to_pool(ANN, "q3", 2, unit_id="pests", pool=judging).saved
    assert not add_to_pool(ANN, "q3", 2, unit_id="pests", pool=judging).saved
    assert ann.pool().pairs == [*drawn, PAIR]
    assert judging.progress(BEN).left == len(drawn) + 1
    judging.undo(ANN)
    assert ann.pool().pairs == drawn
    judging.label(BEN, PAIR, 1)
    assert ann.pool().pairs == [*drawn, PAIR]


def test_a_label_without_a_quotation_is_stored_as_before(ann):
    judging = ann.pool()
    judging.label(ANN, judging.pairs[0], 1)
    (digest,) = judging.labels()
    assert b"quoted" not in ann.store.record_path(Label, digest).read_bytes()


def test_quotations_add_up_narrow_a_closed_unit_and_are_withdrawn_with_their_label(ann):
    add_to_pool(ANN, "q3", 1, unit_id="pests", study=ann.root)
    ann.close()
    add_to_pool(ANN, "q3", 2, quote=QUOTE, study=ann.root)
    add_to_pool(ANN, "q3", 2, quote="are treated", study=ann.root)
    ann.close(BEN, {PAIR: 2})
    assert entries(ann) == {QUOTE: 2, "are treated": 2}
    ann.pool().undo(ANN)
    ann.close()
    assert entries(ann) == {QUOTE: 2}
    ann.pool().settle(BEN, PAIR, 0)
    ann.close()
    assert entries(ann) == {"pests": 0}
    assert ann.close().binding is None


@pytest.mark.parametrize("before", [None, 1])
def test_a_quotation_in_one_clone_and_another_grade_of_its_unit_in_the_other_wait_to_be_settled(ann, before):
    if before:
        add_to_pool(ANN, "q3", before, unit_id="pests", study=ann.root)
        ann.close()
    ben = ann.copy(ann.root.with_name("ben"))
    add_to_pool(ANN, "q3", 2, quote=QUOTE, study=ann.root)
    add_to_pool(ANN if before else BEN, "q3", 0, unit_id="pests", study=ben.root)
    record_no_answer(BEN, "q4", study=ben.root)
    ann.close(), ben.close()
    ann.take(ben)
    assert ann.close().disputed == [PAIR]
    assert entries(ann) == ({"pests": before} if before else {})
    assert entries(ann, "q4") == {"(no answer)": 0}
    ann.pool().settle(BEN, PAIR, 2)
    ann.close()
    assert entries(ann) == {QUOTE: 2}


def test_clones_that_agree_keep_the_quotation_and_an_answer_overrules_no_answer(ann):
    ben = ann.copy(ann.root.with_name("ben"))
    add_to_pool(ANN, "q3", 2, quote=QUOTE, study=ann.root)
    add_to_pool(ANN, "q4", 1, unit_id="007", study=ann.root)
    add_to_pool(BEN, "q3", 2, unit_id="pests", study=ben.root)
    record_no_answer(BEN, "q4", study=ben.root)
    ann.close(), ben.close()
    ann.take(ben)
    assert ann.close().to_json()["no_answer_contradicted"] == ["q4"]
    assert entries(ann) == {QUOTE: 2}
    analysis = workbench.reanalyse(find_run(None, ann.root), corrected_as_of="now").record.analysis
    assert (analysis.arms[0].counts.scored, analysis.unscored.no_answer) == (4, [])


def test_a_search_puts_an_id_or_an_exact_phrase_first(ann):
    def found(words):
        return [unit.unit_id for unit in search_corpus("q3", words, study=ann.root).units]

    assert found("capital") == ["1.10", "007"]
    assert found("of capital") == ["007", "1.10"]
    assert found("pests")[0] == "pests" and found("1.10") == ["1.10"]


@pytest.mark.parametrize(
    ("question_id", "grade", "place", "message"),
    [
        ("q33", 2, {"unit_id": "pests"}, 'Did you mean "q3"'),
        ("q3", 2, {"unit_id": "pest"}, 'Did you mean "pests"'),
        ("q3", 2, {}, "Name a unit"),
        ("q3", 3, {"unit_id": "pests"}, "not on this pool's scale"),
        ("q3", 0, {"quote": QUOTE}, "needs a grade above 0"),
        ("q3", 2, {"quote": "Aphids must be recorded within"}, 'nearest text, in pests: "Aphids must be reported'),
        ("q3", 2, {"quote": "the award"}, "occurs 2 times, in 007, Part 6"),
        ("q3", 2, {"quote": QUOTE, "unit_id": "007"}, "not in 007. It is in pests"),
    ],
)
def test_a_wrong_addition_is_refused_with_its_cause(origin, question_id, grade, place, message):
    with pytest.raises(InputError, match=message):
        add_to_pool(ANN, question_id, grade, **place, study=origin.root)
    assert not origin.pool().labels()


def test_no_answer_is_refused_after_ones_own_positive_grade(ann):
    add_to_pool(ANN, "q3", 1, unit_id="pests", study=ann.root)
    with pytest.raises(InputError, match='You gave "pests" the grade 1'):
        record_no_answer(ANN, "q3", study=ann.root)


def test_a_pool_of_no_pairs_can_be_drawn_to_search_for_what_every_arm_missed(ann):
    pool = workbench.make_pool(questions=["q3"], study=ann.root)
    assert pool.to_json().items() >= {"pairs": 0, "unanswered": ["q3"]}.items()
    add_to_pool(ANN, "q3", 2, unit_id="pests", pool=pool)
    assert workbench.close_pool(pool).closed == 1


def test_a_pool_that_judges_again_lists_only_the_questions_that_the_means_leave_out(tmp_path):
    status = workbench.make_pool(run_with(tmp_path, JUDGMENTS), rejudge=True)
    assert status.to_json()["unanswered"] == ["q3", "q4"]


def test_the_search_reads_every_language_of_the_arms(tmp_path):
    arms = 'analyzer = "german"\n[[arms]]\nname = "zh"\nkind = "length-aware"\nanalyzer = "cjk"\n'
    passages = PASSAGES | {"de": "Die Verträge sind befristet.", "zh": "用人单位应当订立劳动合同。"}
    path = tiny_study(tmp_path, passages, QUESTIONS, JUDGMENTS, PROTOCOL + arms)
    workbench.freeze(path)
    workbench.make_pool(workbench.run(path, notebook=False))
    for words, unit_id in (("Vertrag", "de"), ("劳动合同", "zh")):
        assert [unit.unit_id for unit in search_corpus("q3", words, study=tmp_path).units] == [unit_id]
