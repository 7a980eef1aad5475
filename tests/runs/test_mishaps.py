"""A full disk, a read-only folder and Ctrl-C, at each write in turn."""

import errno
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import workbench
from tests.studies import tiny_study
from workbench.cli import main

MISHAPS = [
    (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), 2, "disk is full"),
    (OSError(errno.EROFS, os.strerror(errno.EROFS)), 2, "Read-only"),
    (KeyboardInterrupt(), 130, "Interrupted"),
]


def command(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["workbench", *map(str, arguments)])
    with pytest.raises(SystemExit) as stopped:
        main()
    return stopped.value.code


@pytest.mark.parametrize(("error", "status", "message"), MISHAPS, ids=["full", "read-only", "ctrl-c"])
@pytest.mark.parametrize("job", [["freeze"], ["run", "--no-notebook"]], ids=["freeze", "run"])
def test_a_mishap_at_any_write_leaves_the_study_valid(tmp_path, monkeypatch, capsys, job, error, status, message):
    start = tiny_study(tmp_path / "start")
    if job[0] == "run":
        workbench.freeze(start)
    for survived in count(step=1 if job[0] == "run" else 3):
        protocol = shutil.copytree(start.parents[1], tmp_path / str(survived)) / "protocols/tiny.toml"
        writes = count()

        def fsync(_, writes=writes, survived=survived):
            write = next(writes)
            # A disk stays full, and Ctrl-C comes once.
            if write == survived or (write > survived and isinstance(error, OSError)):
                raise error

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fsync)
            code = command(patch, *job, protocol)
        if code == 0:
            break
        assert (code, message in capsys.readouterr().err) == (status, True)
        assert {run.state for run in workbench.status(protocol.parents[1]).runs} <= {"failed"}
        assert workbench.freeze(protocol).version == 1
        assert workbench.verify(workbench.run(protocol, notebook=False)).ok
    assert survived > 5


def test_init_can_be_tried_again_after_a_write_was_cut_short(tmp_path):
    script = "import resource, workbench; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); workbench.init('.')"
    cut = subprocess.run([sys.executable, "-B", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert "File too large" in cut.stderr
    assert workbench.init(tmp_path).protocol.is_file()


def test_a_disk_that_fills_while_papermill_saves_gives_one_message(tmp_path, monkeypatch, capsys):
    def cut_short(_, output, **settings):
        Path(output).write_text('{"cells": [')
        raise MISHAPS[0][0]

    protocol = tiny_study(tmp_path)
    workbench.freeze(protocol)
    monkeypatch.setattr("papermill.execute_notebook", cut_short)
    assert command(monkeypatch, "run", protocol) == 2
    assert "disk is full" in capsys.readouterr().err
    assert [path.name for path in tmp_path.glob("runs/tiny/*/data/*")] == ["run.json"]


def test_ctrl_c_while_the_commands_are_imported_gives_one_message():
    script = """
import sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "typer":
        raise KeyboardInterrupt

sys.addaudithook(interrupt)
from workbench.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted. Nothing in the study was harmed.\n")
