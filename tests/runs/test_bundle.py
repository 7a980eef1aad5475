import shutil
import stat
import zipfile

import pytest

import workbench
from tests.debates.studies import corrected
from tests.studies import PASSAGES, PROTOCOL, tiny_study
from workbench.errors import InputError


@pytest.fixture
def bundle(sample_run, tmp_path):
    return workbench.bundle(sample_run, tmp_path / "elsewhere/run.zip").path


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rezip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def test_a_bundle_is_verified_and_recomputed_without_the_study(bundle, sample_run, cli):
    seal, before = sample_run.seal_digest, bundle.read_bytes()
    shutil.rmtree(sample_run.study.root)
    assert seal.encode() in members(bundle)["README.md"]
    found = cli("recompute", "run.zip", "--expect", seal, "--json", cwd=bundle.parent).json
    assert all(stage["agrees"] for stage in found["stages"])
    assert (bundle.parent / found["record"]).is_file()
    assert bundle.read_bytes() == before
    assert not workbench.verify(bundle, expect="sha256:" + "0" * 64).ok


def test_a_changed_added_or_removed_member_is_named(bundle):
    files = members(bundle)
    changed, removed = [name for name in files if name.startswith("store/objects")][:2]
    del files[removed]
    rezip(bundle, files | {changed: b"x", "setup.py": b""})
    found = {(problem.file, problem.problem) for problem in workbench.verify(bundle).problems}
    assert found == {(changed, "changed"), (removed, "removed"), ("setup.py", "added")}


def test_without_text_no_line_or_heading_of_a_source_is_left_and_the_figures_can_be_checked(sample_run, tmp_path):
    path = workbench.bundle(sample_run, tmp_path / "restricted.zip", without_text=True).path
    everything = b"\n".join(members(path).values()).decode(errors="replace")
    known = "".join(path.read_text() for path in (sample_run.study.root / "data/sample").glob("*.csv"))
    sources = (sample_run.study.root / "data/sample/sources").iterdir()
    lines = {line.strip() for source in sources for line in source.read_text().splitlines()}
    assert [line for line in lines if len(line) > 25 and line in everything and line not in known] == []
    checked = workbench.recompute(path, expect=sample_run.seal_digest)
    assert checked.ok
    assert [stage.stage for stage in checked.review.stages if stage.agrees] == ["measures", "tests", "decision"]
    assert "leaves out" in checked.verification.notes[0]


def test_a_reanalysis_takes_its_run_along(sample_run, tmp_path):
    path = workbench.bundle(corrected(sample_run)[1].folder, tmp_path / "again.zip").path
    shutil.rmtree(sample_run.study.root)
    assert workbench.recompute(path).ok


def test_a_bundle_says_whose_names_it_holds(sample_run, tmp_path):
    again = corrected(sample_run)[1]
    assert workbench.bundle(sample_run, tmp_path / "run.zip").names == []
    assert workbench.bundle(again.folder, tmp_path / "again.zip").names == ["Ada"]


def test_a_bundle_is_never_written_over_an_input_or_into_anything_sealed(sample_run):
    questions = sample_run.study.root / "data/sample/questions.csv"
    for output, cause in [(questions, "left alone"), (corrected(sample_run)[1].folder / "run.zip", "sealed folder")]:
        with pytest.raises(InputError, match=cause):
            workbench.bundle(sample_run, output)
    assert questions.read_text().startswith("question_id")


def link():
    member = zipfile.ZipInfo("store/link")
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../escaped", 1, "leads outside"),
        ("runs/..\\..\\escaped", 1, "leads outside"),
        ("/escaped", 1, "leads outside"),
        ("C:escaped", 1, "leads outside"),
        ("./bundle.json", 1, "twice"),
        (link(), 1, "link"),
        ("zeros", 80_000_000, "would unpack"),
    ],
)
def test_a_member_that_leaves_links_or_swells_is_refused(bundle, name, size, cause):
    rezip(bundle, members(bundle) | {name: bytes(size)})
    with pytest.raises(workbench.InputError, match=cause):
        workbench.verify(bundle)


@pytest.mark.parametrize("spoil", [lambda data: data[: len(data) // 2], lambda data: b"not a zip"])
def test_a_damaged_bundle_is_named(bundle, spoil):
    bundle.write_bytes(spoil(bundle.read_bytes()))
    with pytest.raises(workbench.InputError, match=r"run\.zip is not a whole zip"):
        workbench.recompute(bundle)


def test_a_run_that_does_not_verify_is_not_bundled(sample_run, tmp_path):
    (sample_run.folder / "data/brief.html").unlink()
    with pytest.raises(workbench.CheckError, match=r"brief\.html"):
        workbench.bundle(sample_run, tmp_path / "run.zip")
    assert not (tmp_path / "run.zip").exists()


def test_grouped_questions_are_checked_without_text_and_the_names_of_their_groups_are_left_out(tmp_path):
    rows = "".join(f"q{n},savings {n},Private {name}\n" for n, name in enumerate(["one", "ONE", "two", "three"]))
    labels = "question_id,unit_id,grade\n" + "".join(f"q{n},007,1\n" for n in range(4))
    stated = PROTOCOL + '[decision]\ngroup_by = "passage"\n'
    protocol = tiny_study(tmp_path, PASSAGES, "question_id,text,passage\n" + rows, labels, stated)
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    assert run.record.analysis.grouping.groups == 3
    path = workbench.bundle(run, tmp_path / "run.zip", without_text=True).path
    assert workbench.recompute(path).ok
    assert workbench.compare(run, path).tests
    assert workbench.make_report(path, pairs=True).to_json()
    with zipfile.ZipFile(path) as archive:
        assert not any(b"private" in archive.read(name).lower() for name in archive.namelist())
