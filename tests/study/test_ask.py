import pytest

import workbench
from tests.studies import edit, tiny_study
from workbench.evaluation.judgments import questions_of


def test_ask_delivers_what_the_run_recorded(sealed_sample, sample_run, cli):
    record = sealed_sample.packages[0]
    question = questions_of(sample_run.store, sample_run.record.manifests[0])[0].text
    done = cli("ask", "sample", question, "--arm", record.arm, "--json", cwd=sample_run.study.root)
    assert [unit["unit_id"] for unit in done.json["units"]] == list(record.unit_ids)
    assert len(done.stdout.rstrip("\n").encode()) == record.bytes


def test_a_draft_is_explored_as_it_stands_and_is_not_frozen_by_that(tmp_path):
    protocol = tiny_study(tmp_path)
    edit(tmp_path / "data/corpus.jsonl", "four weeks", "a fortnight")
    assert [unit["unit_id"] for unit in workbench.ask(protocol, "fortnight", draft=True).units] == ["Part 6.(a)"]
    with pytest.raises(workbench.InputError, match="not frozen"):
        workbench.ask(protocol, "fortnight")


@pytest.mark.parametrize("question", ["", "the of", "greenfly", 'zzz:("* AND \udcff'])
def test_a_question_without_known_words_gets_no_evidence(sample_run, question):
    assert workbench.ask("sample", question, arm="length-aware", study=sample_run.study).to_json()["units"] == []


def test_an_unknown_arm_is_refused_with_the_known_ones(sample_run):
    with pytest.raises(workbench.InputError, match="baseline, length-aware, stemmed, headings, windows, cards"):
        workbench.ask("sample", "rates", arm="card", study=sample_run.study)
