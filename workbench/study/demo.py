"""The main job from end to end, on the fictional sample."""

from pathlib import Path

from workbench.errors import CheckError
from workbench.progress import say
from workbench.protocol.freeze import freeze
from workbench.recomputation.recompute import recompute
from workbench.runs.execute import run
from workbench.runs.view import Run
from workbench.study.scaffold import init


def demo(folder: Path | str = "workbench-demo") -> Run:
    """Makes a study from the sample, then freezes, runs, verifies and recomputes it. Again, it adds a run."""
    protocol = Path(folder) / "protocols" / "sample.toml"
    if not protocol.exists():
        init(folder)
    freeze(protocol)
    sealed = run(protocol)
    checked = recompute(sealed)
    say(str(checked))
    if not checked.ok:
        raise CheckError(f"The run {sealed.run_id} did not pass its checks.")
    return sealed
