"""Freeze, run, verify and recompute: on the sample, on the committed run, and on real collections."""

import shutil

import pytest

import workbench
from tests.conftest import ROOT
from workbench.store.runs import runs_of
from workbench.store.study import Study

ARMS = """
[[arms]]
name = "baseline"
kind = "baseline"
[[arms]]
name = "length-aware"
kind = "length-aware"
builds_on = "baseline"
[[arms]]
name = "stemmed"
kind = "length-aware"
builds_on = "length-aware"
analyzer = "english"
{stemmed}
[[arms]]
name = "cards"
kind = "cards"
builds_on = "stemmed"
"""


def main_job(folder, corpus, questions, judgments, *, stemmed="", notebook=False, sample=None):
    protocol = folder / "protocols/real.toml"
    protocol.parent.mkdir()
    protocol.write_text(
        f'name = "real"\nmeasures = ["nDCG@10", "R@10", "AP@10"]\n[corpus]\n{corpus}\n'
        f'[questions]\npath = "{questions}"\n[judgments]\npath = "{judgments}"\nlabelled_by = "model"\n'
        + ARMS.format(stemmed=stemmed)
    )
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=notebook)
    checked = workbench.recompute(run, sample=sample)
    assert checked.ok, checked
    assert all(stage.agrees for stage in checked.review.stages)
    return run


def test_the_demo_runs_from_end_to_end(tmp_path, cli):
    done = cli("demo", tmp_path / "demo", "--json")
    assert set(done.json["arms"]) == {"baseline", "length-aware", "stemmed", "headings", "windows", "cards"}
    assert "Every stage that was checked agrees." in done.stderr


def test_the_committed_runs_verify_recompute_and_run_again_to_the_same_digest(tmp_path):
    for folder in ("store", "runs", "protocols/frozen"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    committed = runs_of(Study(tmp_path))
    assert committed
    for run in committed:
        checked = workbench.recompute(run)
        assert checked.ok, checked
        assert all(stage.agrees for stage in checked.review.stages)
        again = workbench.run(run.record.protocol_digest, notebook=False, study=tmp_path)
        assert again.results_digest == run.record.results_digest


def test_on_dwp_cards_are_significantly_ahead_of_the_stemmed_arm(data, tmp_path):
    dwp = data / "dwp"
    files = {"catalogue": "documents.csv", "vocabulary": "vocabulary.csv", "stopwords": "stopwords.txt"}
    files |= {"profiles": "profiles.json", "sources": "sources"}
    corpus = "\n".join(f'{key} = "{dwp / name}"' for key, name in files.items())
    run = main_job(tmp_path, corpus, dwp / "questions.csv", dwp / "judgments.csv", notebook=True)
    assert run.arms["length-aware"]["nDCG@10"] >= 0.29
    gain = run.record.analysis.comparison("cards").differences[0]
    assert gain.difference > 0
    assert gain.p_corrected < 0.05


def test_on_scifact_bm25_is_near_anserini(data, tmp_path):
    folder = data / "scifact"
    files = folder / "queries.jsonl", folder / "qrels/test.tsv"
    run = main_job(tmp_path, f'sources = "{folder}"', *files, stemmed="k1 = 0.9\nb = 0.4", sample=50)
    assert run.arms["stemmed"]["nDCG@10"] == pytest.approx(0.6789, abs=0.015)
    assert run.record.analysis.summary("stemmed").counts.scored == 300


def test_on_obliqa_cards_are_ahead_of_published_bm25(data, tmp_path):
    folder = data / "obliqa"
    run = main_job(tmp_path, f'sources = "{folder}"', folder / "queries.jsonl", folder / "qrels/dev.tsv", sample=50)
    assert run.arms["cards"]["R@10"] > 0.761
    assert run.arms["cards"]["AP@10"] > 0.624
