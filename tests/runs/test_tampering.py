"""No change to a bundle passes unnoticed, and no changed file is called unchecked."""

import json
import shutil
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench
from tests.runs.test_bundle import members, rezip
from tests.studies import tiny_study
from workbench.store.bundle_guide import GUIDE, RESTRICTION, guide_of
from workbench.store.bundles import BundleIndex
from workbench.store.digests import digest_bytes

KINDS = [(sealed, text) for sealed in ("run", "reanalysis") for text in ("with text", "without text")]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    workbench.freeze(protocol := tiny_study(tmp_path_factory.mktemp("tampering")))
    return workbench.run(protocol, notebook=False)


@pytest.fixture(scope="module")
def bundles(run):
    """By kind, the seal and the members."""
    folders = {"run": run.folder, "reanalysis": workbench.reanalyse(run, corrected_as_of="now").folder}
    made = {}
    for sealed, text in KINDS:
        bundle = workbench.bundle(folders[sealed], run.study.root / "made.zip", without_text=text == "without text")
        assert workbench.verify(bundle.path, expect=bundle.index.seal).ok
        made[sealed, text] = bundle.index.seal, members(bundle.path)
    return made


def verified(run, files, seal):
    """`None` where the bundle is refused outright."""
    rezip(path := run.study.root / "tampered.zip", files)
    try:
        return workbench.verify(path, expect=seal)
    except workbench.WorkbenchError:
        return None


def passes(run, files, seal):
    checked = verified(run, files, seal)
    return checked is not None and checked.ok


def called_without_text(run, files):
    """As a careful forger would, who rewrites the README to match."""
    index = BundleIndex(seal=run.seal_digest, without_text=True)
    return files | {"bundle.json": index.to_bytes(), "README.md": guide_of(run.seal_digest, run.seal, True)}


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_changing_or_removing_each_file_in_turn_fails(run, bundles, kind):
    seal, files = bundles[kind]
    for name in files:
        assert not passes(run, files | {name: files[name] + b" "}, seal), name
        assert not passes(run, {other: data for other, data in files.items() if other != name}, seal), name


@settings(max_examples=120)
@given(data=st.data())
def test_any_one_change_fails_or_is_named_and_no_altered_file_is_called_unchecked(run, bundles, data):
    kind = data.draw(st.sampled_from(KINDS))
    (seal, files), everything = bundles[kind], bundles[kind[0], "with text"][1]
    action = data.draw(st.sampled_from(["change", "remove", "add", "add what was left out"]))
    name = data.draw(st.sampled_from(["bundle.json", "README.md"]) | st.sampled_from(sorted(files)))
    altered = dict(files)
    if action == "change":
        at = data.draw(st.integers(0, max(len(files[name]) - 1, 0)))
        byte = data.draw(st.sampled_from(b"019af tT{").filter(lambda byte: bytes([byte]) != files[name][at : at + 1]))
        altered[name] = files[name][:at] + bytes([byte]) + files[name][at + 1 :]
    elif action == "remove":
        del altered[name]
    elif action == "add":
        new = data.draw(st.sampled_from(["x.py", "0" * 64, "0" * 64 + ".json", ".hidden", ".DS_Store", "._x"]))
        altered[name := name[: name.rfind("/") + 1] + new] = b"added"
    else:
        altered[name := data.draw(st.sampled_from(sorted(everything.keys() - files.keys()) or [name]))] = b"other text"
    if checked := verified(run, altered, seal):
        named = any(name.endswith(unchecked) for unchecked in checked.not_checked)
        assert named != (not checked.ok)
        assert named == name.endswith((".DS_Store", "._x"))


def test_calling_a_full_bundle_one_without_text_hides_no_altered_rule(run, bundles, tmp_path):
    seal, files = bundles["run", "with text"]
    rules = {name: data.replace(b"four weeks", b"nine weeks") for name, data in files.items() if b"four weeks" in data}
    stored = {name for name in rules if name.startswith("store/")}
    assert len(stored) > 1  # The source and the snapshot.
    rezip(path := tmp_path / "run.zip", called_without_text(run, files | rules))
    with zipfile.ZipFile(path) as archive:
        archive.extractall(tmp_path / "unpacked")
    for target in (path, tmp_path / "unpacked/runs/tiny" / run.run_id):
        checked = workbench.verify(target, expect=seal)
        assert stored <= {problem.file for problem in checked.problems if problem.problem == "changed"}
        assert checked.not_checked == []
        with pytest.raises(workbench.CheckError, match="does not verify"):
            workbench.recompute(target, expect=seal)
    assert not list(tmp_path.rglob("*reviews"))


def test_a_bundle_that_says_it_has_no_text_and_has_some_fails(run, bundles):
    seal, files = bundles["run", "with text"]
    assert [problem.file for problem in verified(run, called_without_text(run, files), seal).problems] == [
        "bundle.json"
    ]


def test_a_changed_seal_in_the_index_fails_zipped_or_unpacked(run, bundles, tmp_path):
    seal, files = bundles["run", "with text"]
    other = seal[:-1] + ("0" if seal[-1] != "0" else "1")
    files = files | {"bundle.json": files["bundle.json"].replace(seal.encode(), other.encode())}
    assert verified(run, files, seal).problems == [("bundle.json", "changed", "")]
    shutil.unpack_archive(run.study.root / "tampered.zip", tmp_path)
    assert [problem.file for problem in workbench.verify(tmp_path / "runs/tiny" / run.run_id).problems] == [
        "bundle.json"
    ]


def test_the_readme_has_the_words_of_format_1():
    assert digest_bytes(json.dumps([GUIDE, RESTRICTION]).encode())[:23] == "sha256:1e46298d050d7508"
