import bagit
import pytest

import workbench
from tests.studies import edit
from workbench.runs.sealing import tag_files
from workbench.store.digests import digest_file
from workbench.store.seals import sealed_id


def problems(run, **options):
    return {(problem.file, problem.problem) for problem in workbench.verify(run.folder, **options).problems}


def forge(run):
    """Changes the brief, and rewrites every checksum in the bag and its copy of the seal to match."""
    edit(run.folder / "data/brief.html", "sample", "simple")
    seal = run.seal.model_copy(update={"files": {name: digest_file(run.folder / name) for name in run.seal.files}})
    for name, data in tag_files(seal, seal.to_bytes()).items():
        (run.folder / name).write_bytes(data)
    return seal


def test_a_run_verifies_by_folder_id_and_short_id(sealed_sample):
    for name in (sealed_sample.folder, sealed_sample.run_id, sealed_sample.run_id[-8:]):
        assert workbench.verify(name, expect=sealed_sample.seal_digest, study=sealed_sample.study).ok


def test_changed_added_and_removed_files_are_named(sample_run):
    edit(sample_run.folder / "data/rankings.jsonl", "baseline", "baselin3")
    (sample_run.folder / "data/extra.txt").write_text("")
    (sample_run.folder / "data/brief.html").unlink()
    expected = {("data/rankings.jsonl", "changed"), ("data/extra.txt", "added"), ("data/brief.html", "removed")}
    assert problems(sample_run) == expected


def test_every_stored_input_is_checked(sample_run):
    store = sample_run.store.root
    inputs = [path for path in store.glob("[or]*/*/*") if path.parent.name != "seals"]
    for path in inputs:
        path.write_bytes(path.read_bytes() + b" ")
    assert problems(sample_run) == {(path.relative_to(store.parent).as_posix(), "changed") for path in inputs}


def test_a_bag_whose_own_checksums_were_rewritten_is_caught_by_the_recorded_seal(sample_run):
    forge(sample_run)
    assert bagit.Bag(str(sample_run.folder)).validate()
    assert ("data/brief.html", "changed") in problems(sample_run)


def test_a_forger_who_rewrites_the_store_too_is_caught_by_the_published_seal(sample_run):
    published = sample_run.seal_digest
    seal = forge(sample_run)
    forged = sample_run.folder.rename(sample_run.folder.with_name(sealed_id(sample_run.store.append(seal), seal)))
    assert workbench.verify(forged).ok
    assert not workbench.verify(forged, expect=published).ok


def test_a_short_expected_seal_is_refused(sealed_sample):
    with pytest.raises(workbench.InputError, match="too short"):
        workbench.verify(sealed_sample, expect=sealed_sample.seal_digest[:15])


def test_the_exit_status_tells_a_failed_check_from_refused_input(sample_run, cli):
    (sample_run.folder / "data/run.json").write_text("{")
    assert cli("verify", sample_run.folder, "--json", status=1).json["problems"][0]["file"] == "data/run.json"
    assert "neither" in cli("verify", "nothing", "--study", sample_run.study.root, status=2).stderr


def test_a_published_results_digest_is_taken_with_a_note_on_what_it_leaves_out(sealed_sample):
    checked = workbench.verify(sealed_sample, expect=sealed_sample.results_digest)
    assert checked.ok
    assert "not for the inputs" in checked.notes[0]


CLUTTER = [
    "data/.ipynb_checkpoints/brief-checkpoint.html",
    ".DS_Store",
    "data/Thumbs.db",
    "Desktop.ini",
    "data/._run.json",
]


def add(run, *names):
    for name in names:
        (run.folder / name).parent.mkdir(exist_ok=True)
        (run.folder / name).write_text("x")


def test_what_a_viewer_leaves_is_passed_over_with_a_notice_and_never_bundled(sample_run, tmp_path, capsys):
    add(sample_run, *CLUTTER)
    checked = workbench.recompute(sample_run)
    assert checked.ok
    assert sorted(checked.to_json()["not_checked"]) == sorted(CLUTTER)
    assert all(name in checked.verification.notes[0] for name in CLUTTER)
    again = workbench.reanalyse(sample_run, corrected_as_of="now")
    assert ".DS_Store" in capsys.readouterr().err
    for sealed in (sample_run, again.folder):
        bundled = workbench.verify(workbench.bundle(sealed, tmp_path / "run.zip").path)
        assert (bundled.ok, bundled.not_checked) == (True, [])


@pytest.mark.parametrize("name", ["data/notes.txt", "data/.hidden", "._folder/run.json", "data/.ipynb_checkpoints"])
def test_any_other_added_file_fails_and_the_message_says_what_to_do(sample_run, tmp_path, name):
    add(sample_run, name)
    assert problems(sample_run) == {(name, "added")}
    assert "Move each added file" in str(workbench.verify(sample_run))
    with pytest.raises(workbench.CheckError, match="Move each added file"):
        workbench.bundle(sample_run, tmp_path / "run.zip")


def test_a_reanalysis_does_not_verify_where_its_run_does_not(sample_run):
    again = workbench.reanalyse(sample_run, corrected_as_of="now")
    edit(sample_run.folder / "data/brief.html", "sample", "simple")
    assert problems(again) == {(f"runs/sample/{sample_run.run_id}/data/brief.html", "changed")}
