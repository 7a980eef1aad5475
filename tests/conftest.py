import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import workbench
from workbench.ranking.neural.files import find_model
from workbench.runs.view import Run
from workbench.store.study import Study

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def needs(present, reason):
    """Skips without something optional; in CI its absence fails."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def data():
    """The folder of third-party data."""
    folder = (ROOT / os.environ.get("WORKBENCH_DATA", "../shared/data")).resolve()
    needs((folder / "dwp").is_dir(), "the real data is absent: set WORKBENCH_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def cli():
    """Runs the command in a process of its own. With --json, the result has the parsed output as `.json`."""

    def run(*arguments, cwd=None, env=None, status=0):
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        done.json = json.loads(done.stdout) if "--json" in command and done.stdout else None
        return done

    return run


@pytest.fixture(scope="session")
def sealed_sample(tmp_path_factory):
    """A run of the sample, shared by all tests: read it, and change only a copy (`sample_run`)."""
    protocol = workbench.init(tmp_path_factory.mktemp("sample")).protocol
    workbench.freeze(protocol)
    return workbench.run(protocol, notebook=False)


@pytest.fixture
def sample_run(sealed_sample, tmp_path):
    """The sample's run in a study of the test's own."""
    root = shutil.copytree(sealed_sample.study.root, tmp_path / "study")
    return Run(root / sealed_sample.folder.relative_to(sealed_sample.study.root), Study(root))


@pytest.fixture(scope="session")
def embedding_model():
    """The name of a small sentence model that the hub, or its cache, gives."""
    name = "Xenova/all-MiniLM-L6-v2"
    try:
        find_model(name, {})
    except workbench.InputError as error:
        needs(False, str(error))
    return name


@pytest.fixture
def run(sample_run, monkeypatch):
    """The sample's run, in a study of its own that is the current folder."""
    monkeypatch.chdir(sample_run.study.root)
    monkeypatch.delenv("WORKBENCH_CONSENSUS_THRESHOLD", raising=False)
    return sample_run


@pytest.fixture
def study(run):
    return run.study.root
