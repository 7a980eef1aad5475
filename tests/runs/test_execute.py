import json
import math
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import bagit
import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.runs import execute
from workbench.store.runs import runs_of
from workbench.store.study import Study


@pytest.fixture
def protocol(tmp_path):
    path = tiny_study(tmp_path / "study")
    workbench.freeze(path)
    return path


def runs(protocol):
    return runs_of(Study(protocol.parents[1]))


def test_every_question_is_listed_and_those_with_a_positive_judgment_are_the_denominator(protocol):
    run = workbench.run(protocol, notebook=False)
    rows = {row["question_id"]: row["nDCG@10"] for row in run.measures if row["arm"] == "baseline"}
    # q2 ties, and the tie goes to the file's order, so its answer is second. q3 finds nothing; q4 is not judged.
    assert rows == pytest.approx({"01": 1, "q2": 1 / math.log2(3), "q3": 0, "q4": None})
    assert run.arms["baseline"]["nDCG@10"] == pytest.approx((1 + 1 / math.log2(3)) / 3)
    assert run.to_json()["counts"]["bm25"] == {"asked": 4, "scored": 3, "without_results": 1, "without_judgments": 1}
    assert run.rankings[1].unit_ids == ["007", "Part 6.(a)"]


def test_a_study_without_judgments_is_ranked_and_has_null_measures(tmp_path):
    text = PROTOCOL.replace('[judgments]\npath = "../data/judgments.csv"\nlabelled_by = "model"\n', "")
    workbench.freeze(protocol := tiny_study(tmp_path, protocol=text))
    run = workbench.run(protocol, notebook=False)
    assert run.arms["bm25"] == {"nDCG@10": None, "R@16": None}
    assert run.rankings[0].unit_ids[0] == "1.10"


def test_a_run_is_a_bagit_bag(sealed_sample):
    assert bagit.Bag(str(sealed_sample.folder)).validate()


def test_a_protocol_that_is_not_frozen_is_refused(tmp_path):
    with pytest.raises(workbench.InputError, match="not frozen"):
        workbench.run(tiny_study(tmp_path), notebook=False)


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("protocols/tiny.toml", "R@16", "R@8", "measures"),
        ("data/corpus.jsonl", "four weeks", "five weeks", r"corpus\.jsonl .* has changed"),
        ("data/judgments.csv", "q3,007,1\n", "", r"judgments\.csv .* has changed"),
    ],
)
def test_drift_is_refused_by_name(protocol, file, old, new, named):
    edit(protocol.parents[1] / file, old, new)
    with pytest.raises(workbench.InputError, match=named):
        workbench.run(protocol, notebook=False)
    assert runs(protocol) == []


def test_a_frozen_digest_runs_from_the_store_alone(protocol, tmp_path):
    first = workbench.run(protocol, notebook=False)
    shutil.copytree(protocol.parents[1] / "store", tmp_path / "elsewhere/store")
    again = workbench.run(first.record.protocol_digest, notebook=False, study=tmp_path / "elsewhere")
    assert again.results_digest == first.results_digest


@pytest.mark.parametrize("error", [RuntimeError("broken"), KeyboardInterrupt()])
def test_a_failed_run_is_kept_and_marked(protocol, monkeypatch, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(execute, "render_brief", fail)
    with pytest.raises(type(error)):
        workbench.run(protocol, notebook=False)
    [failed] = runs(protocol)
    assert [path.name for path in files_of(failed.folder)] == ["run.json"]
    assert json.loads(failed.read("run.json"))["status"] == "failed"
    assert not workbench.verify(failed.folder).ok


def test_after_kill_9_nothing_looks_sealed_and_the_next_run_works(protocol):
    script = (
        "import os, sys, workbench, workbench.runs.execute as execute\n"
        "execute.check_brief = lambda *_: os.kill(os.getpid(), 9)\n"
        "workbench.run(sys.argv[1], notebook=False)"
    )
    assert subprocess.run([sys.executable, "-c", script, protocol]).returncode == -signal.SIGKILL
    assert runs(protocol) == []
    assert workbench.verify(workbench.run(protocol, notebook=False)).ok
    assert not any((protocol.parents[1] / "store/staging").iterdir())


def test_two_runs_at_once_do_not_collide(protocol, cli):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: cli("run", protocol, "--no-notebook", "--json").json, range(2))
    assert first["run"] != second["run"]
    assert first["results_digest"] == second["results_digest"]
    assert all(workbench.verify(run).ok for run in runs(protocol))


def test_a_frozen_version_runs_by_its_readable_copy(protocol):
    [copy] = (protocol.parent / "frozen/tiny").iterdir()
    edit(protocol, "R@16", "R@8")
    assert workbench.run(copy, notebook=False).record.protocol_digest == f"sha256:{copy.stem}"


def test_a_scheduler_that_is_refused_leaves_no_run(protocol):
    with pytest.raises(workbench.InputError, match="scheduler"):
        workbench.run(protocol, scheduler="nonsense://127.0.0.1:1")
    assert runs(protocol) == []
