"""What a run records about where it ran. None of it names a person, a host or a path."""

import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

#: The distributions whose code takes part in a result.
DISTRIBUTIONS = ("evidence-workbench", "numpy", "scipy", "PyStemmer", "ir-measures", "pytrec-eval-terrier")


def environment(*further: str) -> dict[str, str]:
    here = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    return here | {name: version(name) for name in (*DISTRIBUTIONS, *further)}


def git_commit(folder: Path) -> str | None:
    """The commit that the study has checked out, if it is in git."""
    if shutil.which("git") is None:
        return None
    done = subprocess.run(["git", "rev-parse", "--verify", "HEAD"], cwd=folder, capture_output=True, text=True)
    return done.stdout.strip() if done.returncode == 0 else None
