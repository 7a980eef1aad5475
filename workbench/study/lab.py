"""JupyterLab on a study."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from workbench.display import Block, Result
from workbench.store.study import StudyLike, open_study


@dataclass(frozen=True, repr=False)
class LabExit(Result):
    status: int

    @property
    def ok(self) -> bool:
        return self.status == 0

    def to_json(self) -> dict[str, int]:
        return {"status": self.status}

    def blocks(self) -> list[Block]:
        return ["JupyterLab has stopped." if self.ok else f"JupyterLab stopped with the status {self.status}."]


def lab(study: StudyLike = None, *, options: Sequence[str] = ()) -> LabExit:
    """Serves the study until JupyterLab stops, opening its first notebook. Jupyter's authentication stays on."""
    root = open_study(study).root
    first = [
        f"--LabApp.default_url=/lab/tree/notebooks/{quote(path.name)}"
        for path in sorted(root.glob("notebooks/*.ipynb"))[:1]
    ]
    command = [sys.executable, "-m", "jupyterlab", *first, *options]
    with subprocess.Popen(command, cwd=root, stdout=sys.__stderr__) as jupyter:
        # Ctrl-C reaches Jupyter by itself, which then asks before it stops. A request to terminate is passed on.
        handlers = {signal.SIGINT: lambda *_: None, signal.SIGTERM: lambda *_: jupyter.terminate()}
        before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        try:
            return LabExit(jupyter.wait())
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
