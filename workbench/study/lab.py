"""JupyterLab on a study."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from workbench.display import Block, Result
from workbench.store.study import StudyLike, open_study

_CONTENTS = "--ServerApp.contents_manager_class"


@dataclass(frozen=True, repr=False)
class LabExit(Result):
    status: int

    def why_failed(self) -> str | None:
        return f"JupyterLab stopped with the status {self.status}." if self.status else None

    def to_json(self) -> dict[str, Any]:
        return self._ok_keys() | {"status": self.status}

    def blocks(self) -> list[Block]:
        return ["JupyterLab has stopped."] if self.ok else []


def lab(study: StudyLike = None, *, options: Sequence[str] = ()) -> LabExit:
    """Serves the study until JupyterLab stops, opening its first notebook. Jupyter's authentication stays on.

    Args:
        study: The study's folder. By default the one that holds the current folder.
        options: Passed on to JupyterLab, such as `--no-browser`. With `--version` it stops at once.

    >>> workbench.lab(options=["--version"]).status
    0
    """
    root = open_study(study).root
    first = [
        f"--LabApp.default_url=/lab/tree/notebooks/{quote(path.name)}"
        for path in sorted(root.glob("notebooks/*.ipynb"))[:1]
    ]
    # Jupyter refuses an option that is given twice, so the user's own choice replaces this one.
    chosen = any(option.startswith(_CONTENTS) for option in options)
    contents = [] if chosen else [f"{_CONTENTS}=workbench.server.contents.SealedContents"]
    command = [sys.executable, "-m", "jupyterlab", *first, *contents, *options]
    with subprocess.Popen(command, cwd=root, stdout=sys.__stderr__) as jupyter:
        # Ctrl-C reaches Jupyter by itself, which then asks before it stops. A request to terminate is passed on.
        handlers = {signal.SIGINT: lambda *_: None, signal.SIGTERM: lambda *_: jupyter.terminate()}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            return LabExit(jupyter.wait())
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
