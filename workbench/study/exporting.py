"""Exporting results. It lives at this level because a brief says where its run stands in review."""

from pathlib import Path

from workbench.debates.standing import standing
from workbench.runs.analyses import Reanalysis
from workbench.runs.destinations import Exported
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike
from workbench.study.export import find_findings, write_export


def export(run: "RunLike | Reanalysis | None", format: str, output: Path | str, *, study: StudyLike = None) -> Exported:
    """Writes a run or a reanalysis as `trec` (a folder), `xlsx`, `latex` or `brief`. The sealed files do not change.

    >>> export("20261225T101500Z-3fa9c1d2", "brief", "brief.html")  # doctest: +SKIP
    Wrote brief.html
    """
    findings = find_findings(run, study)
    notices = standing(findings.run).notices if format == "brief" else []
    return write_export(findings, format, Path(output), notices)
