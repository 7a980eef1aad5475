"""The main job from end to end, on the fictional sample."""

from collections.abc import Iterator
from pathlib import Path

from workbench.display import Block, Table
from workbench.errors import CheckError
from workbench.progress import say
from workbench.protocol.freeze import freeze
from workbench.recomputation.recompute import recompute
from workbench.report.answer import Answer
from workbench.runs.execute import run
from workbench.runs.view import Run
from workbench.study.scaffold import init


class Demo(Run):
    """The sample's run, in one screen."""

    def blocks(self) -> Iterator[Block]:
        analysis = self.record.analysis
        yield from Answer(self.record, analysis).blocks()
        rows = [
            {"arm": arm.name, **analysis.means[arm.name], "builds on": arm.builds_on}
            | {"verdict": analysis.decision(arm.name).verdict}
            for arm in analysis.arms
        ]
        yield Table("Means on a fictional manual", rows)
        yield f"Next, open the brief: {self.folder / 'data' / 'brief.html'}"
        yield "For your own documents: `workbench init DIR`, and docs/guide/first-study.md."


def demo(folder: Path | str = "workbench-demo") -> Run:
    """Makes a study from the sample, then freezes, runs, verifies and recomputes it. A second call adds a run.

    Args:
        folder: Where the study goes.

    >>> run = workbench.demo("../workbench-demo")
    >>> workbench.verify(run).ok
    True
    """
    protocol = Path(folder) / "protocols" / "sample.toml"
    if not protocol.exists():
        init(folder)
    freeze(protocol)
    sealed = run(protocol)
    checked = recompute(sealed)
    if not checked.ok:
        say(str(checked))
        raise CheckError(f"The run {sealed.run_id} did not pass its checks.")
    say("Sealed, verified and recomputed. Every stage that was checked agrees.")
    return Demo(sealed.folder, sealed.study)
