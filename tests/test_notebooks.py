"""The notebooks as they are committed, and through papermill."""

import json

import nbformat
import papermill
import pytest

import workbench
from tests.conftest import ROOT
from tests.studies import files_of, tiny_study
from workbench.store.protocols import FrozenProtocol


def execute(root, name, **parameters):
    """What each cell shows to a reader without a kernel. The saved notebook is small, and holds no path."""
    executed = papermill.execute_notebook(
        root / f"notebooks/{name}.ipynb", None, parameters, cwd=root / "notebooks", progress_bar=False
    )
    outputs = [output for cell in executed.cells for output in cell.get("outputs", ())]
    saved = json.dumps([outputs, executed.metadata.get("widgets")])
    assert len(saved) < 1_000_000
    assert str(root) not in saved
    return "\n".join(output.data["text/html"] for output in outputs if "text/html" in output.get("data", ()))


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_committed_valid_with_checked_parameters_and_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    assert "widgets" not in notebook.metadata
    assert code[0].metadata.tags == ["parameters"]
    assert "check_parameters(" in code[1].source


def test_on_the_sample_they_show_their_widgets_and_a_second_time_changes_nothing(sample_run):
    root, before = sample_run.study.root, files_of(sample_run.study.root)
    assert "ism-chapter-11, page 1 of" in execute(root, "1-corpus")
    assert "Nothing has changed since sample version 1" in execute(root, "2-protocol")
    assert "Rationale" in execute(root, "4-explore")
    assert files_of(root) == before


def test_they_lead_from_a_users_files_without_judgments_to_a_run_and_on(tmp_path):
    workbench.init(tmp_path)
    tiny_study(tmp_path).unlink()
    files = {"sources": "data/corpus.jsonl", "questions": "data/questions.csv"}
    assert "Savings above the limit" in execute(tmp_path, "1-corpus", sources=files["sources"])
    assert "Froze mine version 1" in execute(tmp_path, "2-protocol", protocol="mine", **files)
    assert "Open the brief" in execute(tmp_path, "3-run", protocol="mine")
    shown = execute(tmp_path, "4-explore", protocol="mine", question="capital abroad")
    assert "This run has no judgments." in shown
    assert "<mark>abroad</mark>" in shown
    assert "Graded: 0." in execute(tmp_path, "5-judge", depth="2", assessor="Ann")
    assert "mine-questions" in execute(tmp_path, "6-lineage")
    assert "No recomputation of this run is on record." in execute(tmp_path, "7-review")


def test_under_papermill_a_refused_freeze_stops_the_notebook(tmp_path):
    study = workbench.init(tmp_path).study
    (tmp_path / "data/sample/questions.csv").write_text("question_id\nq1\n")
    with pytest.raises(papermill.PapermillExecutionError, match=r"questions\.csv"):
        execute(tmp_path, "2-protocol")
    assert not study.store.digests(FrozenProtocol)


def test_judging_lineage_and_review_change_nothing_on_the_sample_once_its_pool_is_drawn(sample_run):
    root = sample_run.study.root
    workbench.make_pool(sample_run, depth=3)
    before = files_of(root)
    assert "Graded: 0." in execute(root, "5-judge", depth=3, assessor="Ann")
    assert "1 of 2 hits superseded" in execute(root, "6-lineage")
    assert "Standing: not recomputed, corrected, manifest replaced, reanalysed" in execute(root, "7-review")
    assert files_of(root) == before


@pytest.mark.parametrize("name", ["5-judge", "6-lineage", "7-review"])
def test_without_a_run_they_say_what_to_do(tmp_path, name):
    workbench.init(tmp_path)
    assert "workbench run" in execute(tmp_path, name)


def test_a_depth_that_is_no_number_is_refused_by_name():
    with pytest.raises(workbench.InputError, match='"depth" must be a whole number'):
        workbench.check_parameters(run=None, counts={"depth": "ten"})


def test_after_a_refused_run_the_seal_cell_seals_nothing(sample_run, monkeypatch, capsys):
    monkeypatch.chdir(sample_run.study.root)
    *_, compute, seal = (c.source for c in nbformat.read("notebooks/run.ipynb", 4).cells if c.cell_type == "code")
    names = {"workbench": workbench, "protocol": "mistyped", "study": None, "scheduler": None, "results": sample_run}
    with pytest.raises(workbench.InputError):
        exec(compute, names)
    exec(seal, names)
    assert "Nothing was sealed" in capsys.readouterr().out
