"""A failed check looks failed in every view of it."""

import pkgutil
from importlib import import_module

import pytest

import workbench
from tests.debates.studies import record_review, refute
from tests.recomputation.forgery import forge
from tests.studies import edit
from workbench.cards.generate import Generation
from workbench.display import Result
from workbench.judging.first_pass import FirstPass
from workbench.models.calls import Usage
from workbench.store.store import object_file
from workbench.study.lab import LabExit
from workbench.trials.rationales import ModelRationales
from workbench.widgets.markup import html

WRONG_SEAL = "sha256:" + "0" * 64
UNANSWERED = Usage(
    calls=2,
    reused=0,
    failures={"refused": 2},
    input_tokens=0,
    output_tokens=0,
    uncounted=0,
    cost=None,
    first_failure="No.",
)


def assert_looks_failed(result):
    assert not result.ok
    assert str(result).startswith("FAILED: ")
    for page in (result._repr_html_(), html(result)):
        assert page.split(">")[1].startswith('<p role="alert"')
    assert next(iter(result.to_json().items())) == ("ok", False)
    frame = result.to_frame()
    assert list(frame.columns[:2]) == ["ok", "failure"]
    assert len(frame)
    assert not frame["ok"].any()


@pytest.mark.parametrize("fault", ["brief", "judgments", "seal"])
def test_a_recomputation_of_files_that_do_not_verify_has_failed_though_its_stages_agree(run, fault):
    if fault == "brief":
        edit(run.folder / "data/brief.html", "sample", "simple")
    if fault == "judgments":
        [stored] = [file for file in run.record.protocol.inputs if file.key == "judgments.path"]
        edit(run.store.root / object_file(stored.digest), ",2", ",0")
    checked = workbench.recompute(run, sample=1, expect=WRONG_SEAL if fault == "seal" else run.seal_digest)
    assert not checked.review.differing
    assert_looks_failed(checked)
    assert_looks_failed(checked.verification)
    assert checked.to_frame().loc[0, ["stage", "agrees"]].tolist() == ["verification", False]
    assert "Every stage" not in str(checked)


def test_a_recomputation_that_differs_has_failed_and_so_has_the_run_that_it_is_on_record_for(run, cli):
    forged = forge(run, "rankings.jsonl", lambda lines: lines[0]["scores"].__setitem__(0, 99.0))
    assert_looks_failed(workbench.recompute(forged))
    assert_looks_failed(workbench.open_run(forged))
    assert cli("show", forged, status=1).stdout.startswith("FAILED: A recomputation on record differs")


def test_a_review_that_checked_some_stages_is_not_called_a_whole_one(run):
    record_review(run, ranks={"method": "not checked"})
    assert workbench.open_run(run).to_json()["standing"]["summary"] == "partly recomputed"


def test_a_pass_that_skipped_a_refutation_has_failed(run):
    refute(run)
    (run.folder / "data/run.json").write_text("{")
    assert_looks_failed(workbench.run_once())


def test_a_check_of_damaged_manifests_has_failed(run):
    (run.store.root / object_file(run.record.manifests[0].entries)).unlink()
    assert_looks_failed(workbench.check_manifests())


def test_unanswered_calls_have_failed_whether_or_not_something_was_written(run):
    for output in (None, run.study.root / "written.jsonl"):
        assert_looks_failed(Generation(output, "model", 2, 0, 0, [], [], UNANSWERED))
        assert_looks_failed(ModelRationales(output, "model", 2, 0, [], UNANSWERED))
    assert_looks_failed(FirstPass("model", 0, 0, UNANSWERED, workbench.make_pool(run)))
    assert_looks_failed(LabExit(1))


def test_no_result_fails_without_saying_why():
    for module in pkgutil.walk_packages(workbench.__path__, "workbench."):
        if module.name != "workbench.__main__":
            import_module(module.name)

    def kinds(base):
        return [kind for direct in base.__subclasses__() for kind in (direct, *kinds(direct))]

    # A widget's "Not yet" is advice on a step that comes too early, and no check.
    assert [kind.__name__ for kind in kinds(Result) if "ok" in vars(kind)] == ["NotYet"]
