import subprocess

import pytest

import workbench
from tests.studies import edit, files_of


def test_init_replaces_no_file_of_the_user(tmp_path):
    edit(workbench.init(tmp_path).protocol, "sample", "mine")
    before = files_of(tmp_path)
    with pytest.raises(workbench.InputError, match=r"sample\.toml"):
        workbench.init(tmp_path)
    assert files_of(tmp_path) == before


def test_init_adds_to_the_lines_that_git_already_had(tmp_path):
    (tmp_path / ".gitignore").write_text("secret")
    workbench.init(tmp_path)
    workbench.init(tmp_path)
    lines = (tmp_path / ".gitignore").read_text().splitlines()
    assert (lines[0], lines.count("/store/cache/")) == ("secret", 1)


def test_a_study_verifies_after_a_clone_that_converts_line_ends(sample_run, tmp_path):
    git = ["git", "-c", "core.autocrlf=true", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Run"], ["clone", "-q", ".", tmp_path / "clone"]):
        subprocess.run([*git, *command], cwd=sample_run.study.root, check=True, capture_output=True)
    assert workbench.verify(sample_run.run_id, study=tmp_path / "clone").ok
    assert not workbench.freeze(study=tmp_path / "clone").created
