import json
import re

import pytest
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.debates.studies import corrected
from tests.recomputation.forgery import forge
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.protocol import opened
from workbench.ranking.kinds import length_aware
from workbench.recomputation.independent import arms
from workbench.runs import environment
from workbench.store.exposure import Exposure
from workbench.store.reviews import reviews_of

OWN, REPLAYED = "independently recomputed", "replayed"
EVERY_LEXICAL_KIND = """
[[arms]]
name = "aliases"
kind = "aliases"
[[arms]]
name = "extreme"
kind = "length-aware"
analyzer = "english"
k1 = 0
b = 1
[[arms]]
name = "semantic"
kind = "semantic-cards"
[[arms]]
name = "by-score"
kind = "fusion"
of = ["aliases", "semantic"]
[[arms]]
name = "by-rank"
kind = "fusion"
of = ["by-score", "extreme"]
method = "rank"
pool = 3
builds_on = "semantic"
"""


def run_of(protocol, **options):
    workbench.freeze(protocol, **options)
    return workbench.run(protocol, notebook=False)


def differing(checked):
    return {stage.stage: stage.first_difference for stage in checked.review.differing}


def test_each_stage_says_how_it_was_checked_and_the_record_lies_beside_the_run(run):
    before = files_of(run.folder)
    checked = workbench.recompute(run)
    assert {stage.stage: (stage.method, stage.agrees) for stage in checked.review.stages} == {
        **dict.fromkeys(["units", "ranks", "scores", "measures", "tests", "decision"], (OWN, True)),
        **dict.fromkeys(["packages", "supersession"], (OWN, True)),
    }
    assert "gives the same units" in checked.review.stages[0].note
    assert checked.review.largest_score_difference <= 1e-9
    assert list(reviews_of(run.store, run.seal_digest).values()) == [checked.review]
    assert files_of(run.folder) == before


def test_every_kind_of_arm_is_recomputed(run, study, embedding_model):
    workbench.export(run, "trec", study / "trec")
    external = next((study / "trec").glob("cards*"))
    protocol = study / "protocols/sample.toml"
    more = f'[[arms]]\nname = "outside"\nkind = "external"\npath = "{external}"\n'
    more += f'[[arms]]\nname = "vectors"\nkind = "embedding"\nmodel = "{embedding_model}"\n'
    protocol.write_text(protocol.read_text() + EVERY_LEXICAL_KIND + more)
    checked = workbench.recompute(run_of(protocol, reason="Every kind"))
    assert differing(checked) == {}
    assert checked.agrees("ranks")


WORDS = st.lists(st.sampled_from(["Café", "cafe\u0301s", "the", "not", "4.2.1", "x", "ΣΟΦΟΣ", "ﬁne_print", "規則"]))


@settings(max_examples=10)
@given(texts=st.lists(WORDS.map(" ".join), min_size=1, max_size=8), questions=st.lists(WORDS.map(" ".join), min_size=3))
def test_the_two_implementations_agree_on_awkward_corpora(tmp_path_factory, texts, questions):
    passages = {"007": "Not the cafe", **{f"p {number}": text for number, text in enumerate(texts)}}
    asked = "question_id,text\n" + "".join(f"q{number},{text}\n" for number, text in enumerate(["cafés", *questions]))
    protocol = PROTOCOL.replace('"R@16"', '"R(rel=2)@3", "AP", "RR@2", "P@5", "Success@1"') + EVERY_LEXICAL_KIND
    judged = "question_id,unit_id,grade\nq0,007,2\nq0,p 0,1\nq1,p 0,1\nq1,gone,2\nq2,007,0\n"
    checked = workbench.recompute(run_of(tiny_study(tmp_path_factory.mktemp("s"), passages, asked, judged, protocol)))
    assert differing(checked) == {}


def test_a_fault_in_the_ranker_is_caught_by_question_unit_and_term(tmp_path, monkeypatch):
    # The classic slip: a term in one unit only is weighed twice.
    right = length_aware.idf
    monkeypatch.setattr(length_aware, "idf", lambda df, count: right(df, count) * (2 if df == 1 else 1))
    run = run_of(tiny_study(tmp_path))
    assert workbench.verify(run).ok
    first = differing(workbench.recompute(run))["scores"]
    assert (first.arm, first.question_id, first.unit_id, first.term) == ("bm25", "01", "1.10", "count")


def swap_ranks(lines):
    for key in ("unit_ids", "scores"):
        lines[0][key][-2:] = reversed(lines[0][key][-2:])


@pytest.mark.parametrize(
    ("stage", "file", "change"),
    [
        ("ranks", "rankings.jsonl", swap_ranks),
        ("scores", "rankings.jsonl", lambda lines: lines[-1]["scores"].__setitem__(0, lines[-1]["scores"][0] + 1e-8)),
        ("packages", "packages.jsonl", lambda lines: lines[1].update(status="conflicting")),
        (
            "supersession",
            "packages.jsonl",
            lambda lines: lines[1].update(superseded=[{"unit_id": "a", "superseded_by": "b", "rule": "c"}]),
        ),
        ("measures", "measures.jsonl", lambda lines: lines[0].update({"nDCG@10": 0.999})),
        ("measures", "run.json", lambda lines: lines[0]["analysis"]["arms"][0]["means"].update({"R@16": 0.9})),
        ("tests", "run.json", lambda lines: lines[0]["analysis"]["comparisons"][0]["differences"][0].update(p=0.001)),
        ("decision", "run.json", lambda lines: lines[0]["analysis"]["decisions"][1].update(verdict="advances")),
    ],
)
def test_a_planted_fault_with_every_digest_rewritten_is_caught_in_its_stage(run, stage, file, change):
    forged = forge(run, file, change)
    assert workbench.verify(forged).ok
    checked = workbench.recompute(forged)
    assert not checked.ok
    assert next(iter(differing(checked))) == stage


def test_a_changed_file_shows_its_difference_and_leaves_no_review(run, cli):
    edit(run.folder / "data/measures.jsonl", '"nDCG@10":', '"nDCG@10":0.999,"was":')
    found = cli("recompute", run.folder, "--json", status=1).json
    assert (found["ranks_identical"], found["measures_agree"], found["record"]) == (True, False, None)
    assert found["problems"][0]["file"] == "data/measures.jsonl"


def test_a_sample_is_seeded_and_declared(run):
    checked = workbench.recompute(run, sample=5, seed=3)
    assert checked.to_json()["sample"] == {"size": 5, "of": 30, "seed": 3}
    assert "30 rankings" in repr(checked)
    assert "5 of 30 questions, seed 3" in repr(checked)


def test_versions_from_a_later_release_are_not_checked(run, monkeypatch):
    monkeypatch.delitem(arms._KINDS, ("length-aware", 1))
    monkeypatch.delitem(opened.STAGES, "closure")
    unchecked = {stage.stage for stage in workbench.recompute(run).review.stages if stage.method == "not checked"}
    assert unchecked == {"ranks", "scores", "packages", "supersession"}


def test_a_measure_without_a_second_definition_is_called_replayed(tmp_path):
    checked = workbench.recompute(run_of(tiny_study(tmp_path, protocol=PROTOCOL.replace("R@16", "Bpref"))))
    [stage] = [stage for stage in checked.review.stages if stage.stage == "measures"]
    assert (stage.method, stage.agrees) == (REPLAYED, True)


def test_a_reanalysis_is_recomputed_under_its_own_manifests(run):
    again = corrected(run)[1]
    assert again.arms != run.arms
    assert workbench.recompute(again.analysis_id).ok
    record = json.loads((again.folder / "data/analysis.json").read_text())
    record["analysis"] = record["as_recorded"]
    (again.folder / "data/analysis.json").write_text(json.dumps(record))
    assert "measures" in differing(workbench.recompute(again.folder))


def test_labels_that_came_after_the_run_keep_their_labeller_in_a_bundle(tmp_path, monkeypatch):
    monkeypatch.setattr(Exposure, "held_out", True)
    protocol = tiny_study(tmp_path, protocol=re.sub(r"\[judgments\][^[]*", "", PROTOCOL))
    run = run_of(protocol)
    protocol.write_text(PROTOCOL.replace('"model"', '"people"'))
    workbench.freeze(protocol, reason="The labels have come")
    again = workbench.reanalyse(run, corrected_as_of="now")
    assert again.record.analysis.provisional == []
    assert workbench.recompute(workbench.bundle(again.folder, tmp_path / "again.zip").path).ok


def test_a_difference_under_another_release_of_the_stemmer_names_both(tmp_path, monkeypatch):
    protocol = tiny_study(tmp_path / "study", protocol=PROTOCOL + 'analyzer = "english"\n[stages]\nanalyzer = 1\n')
    edit(tmp_path / "study/data/questions.csv", "Do savings count?", "Is a saving counted?")
    workbench.freeze(protocol)
    with monkeypatch.context() as patch:
        patch.setattr(environment, "version", lambda name: "2.0.1")
        run = workbench.run(protocol, notebook=False)
    assert workbench.recompute(run).why_failed() is None
    monkeypatch.setattr(Stemmer, "Stemmer", lambda _, *rest, real=Stemmer.Stemmer: real("finnish", *rest))
    assert "`pip install PyStemmer==2.0.1`" in workbench.recompute(run).why_failed()
