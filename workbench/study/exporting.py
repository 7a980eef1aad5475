"""Exporting results. This is in `study`, not `report`, because a brief also states its run's reviews and disputes."""

from pathlib import Path

from workbench.debates.standing import standing
from workbench.errors import InputError
from workbench.runs.analyses import Reanalysis, find_run_or_reanalysis
from workbench.runs.destinations import Exported, write_outputs
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike
from workbench.study.export import find_findings, write_export


def export(run: "RunLike | Reanalysis | None", format: str, output: Path | str, *, study: StudyLike = None) -> Exported:
    """Writes a run in another format. The sealed files do not change.

    Args:
        run: A run, a reanalysis or an audit's estimate, or `None` for the study's newest run.
        format: `trec`, `xlsx`, `latex` or `brief`. An audit's estimate has only a brief.
        output: The file to write, or for `trec` the folder.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.export(None, "brief", "brief.html").files[0].name
    'brief.html'
    """
    found = run if isinstance(run, Reanalysis) else find_run_or_reanalysis(run, study)
    if not isinstance(found, Reanalysis) and found.seal and found.seal.kind == "audit":
        if format != "brief":
            raise InputError(
                "An audit's estimate exports as a brief. `workbench pool estimate --json` has its figures."
            )
        return Exported(format, write_outputs({Path(output): found.read("brief.html")}, found.store), [])
    findings = find_findings(found, study)
    notices = standing(findings.run).notices if format == "brief" else []
    return write_export(findings, format, Path(output), notices)
