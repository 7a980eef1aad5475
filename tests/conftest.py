import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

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
