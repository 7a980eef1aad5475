import shutil

import pytest

import workbench
from tests.debates.studies import corrected
from workbench.errors import InputError
from workbench.store.runs import find_run, runs_of


def moved(folder, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    return folder.rename(place)


@pytest.mark.parametrize("place", ["runs/sample/best so far", "runs/best", "runs/2024/spring/sample/{}"])
def test_a_run_that_was_renamed_or_moved_is_found_by_its_id(sample_run, place):
    study, run_id, seal = sample_run.study, sample_run.run_id, sample_run.seal_digest
    folder = moved(sample_run.folder, study.root / place.format(run_id))
    for name in (run_id, run_id[-8:], seal, folder.name, None):
        assert find_run(name, study).folder == folder
    assert workbench.verify(run_id, study=study).ok
    assert [(run.run_id, run.state) for run in workbench.status(study).runs] == [(run_id, "sealed")]
    assert workbench.comment(run_id, author="Ada", text="Seen.", study=study).comment.host == seal


def test_a_moved_reanalysis_of_a_moved_run_can_be_bundled_and_checked(sample_run, tmp_path):
    study, again = sample_run.study, corrected(sample_run)[1]
    analysis_id = again.analysis_id
    moved(sample_run.folder, study.root / "runs/first")
    moved(again.folder, study.root / "analyses/second")
    assert workbench.open_run(study=study).to_json()["standing"]["reanalyses"] == [analysis_id]
    assert workbench.verify(workbench.bundle(analysis_id, tmp_path / "again.zip", study=study).path).ok


def test_a_copy_of_a_run_is_no_second_run_and_the_id_still_names_the_original(sample_run):
    shutil.copytree(sample_run.folder, sample_run.study.runs / "a copy")
    assert [run.folder for run in runs_of(sample_run.study)] == [sample_run.folder]


def test_runs_are_in_the_order_of_their_start_whatever_they_are_called(sample_run):
    study = sample_run.study
    second = workbench.run(study.protocols / "sample.toml", notebook=False)
    folders = [moved(sample_run.folder, study.runs / "b/best"), moved(second.folder, study.runs / "a/best")]
    assert [run.folder for run in runs_of(study)] == folders
    with pytest.raises(InputError, match='fits "runs/b/best" and "runs/a/best"'):
        find_run("best", study)


def test_a_reanalysis_is_refused_where_a_run_is_due(sample_run):
    with pytest.raises(InputError, match="is a sealed analysis, and this takes a run"):
        workbench.compare(sample_run, corrected(sample_run)[1].folder)
