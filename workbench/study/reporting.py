"""A report over one or several runs, to read or to write to a file."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from workbench.errors import InputError, did_you_mean
from workbench.report.across import Report, build_report
from workbench.report.findings import Findings
from workbench.report.formats import FORMATS
from workbench.report.latex import latex_notices
from workbench.runs.analyses import Reanalysis
from workbench.runs.destinations import write_outputs
from workbench.store.bundles import open_sealed
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike
from workbench.study.export import find_findings


def make_report(
    *runs: RunLike | Reanalysis | list[RunLike | Reanalysis],
    pairs: bool = False,
    by: str | None = None,
    arms: Sequence[str] | str = (),
    measures: Sequence[str] | str = (),
    format: str | None = None,
    output: Path | str | None = None,
    study: StudyLike = None,
) -> Report:
    """One table over runs, with a column for each. Whatever a protocol did not state is marked as exploratory.

    Args:
        runs: Runs, reanalyses or bundles, of any studies. By default the study's newest run.
        pairs: Test every pair of arms, and not only each arm against its parent.
        by: A column of the questions, such as `kind`, to break the deciding measure down by.
        arms: Show only these arms. The tests stay corrected over all of them.
        measures: Show only these of the protocols' measures, and break each down.
        format: `html`, `latex`, `csv` or `svg`. By default, as the name of `output` ends.
        output: The file to write.
        study: The study's folder. By default the one that holds the current folder.

    >>> report = workbench.make_report(arms=["baseline", "cards"], output="table.tex")
    >>> list(report.arms), report.files[0].name
    (['baseline', 'cards'], 'table.tex')
    """
    format = _format(format, output)
    named = [one for given in runs for one in (given if isinstance(given, list) else [given])]
    with ExitStack() as stack:
        found = [_findings(stack, one, study) for one in named] or [_findings(stack, None, study)]
        made = build_report(found, pairs=pairs, by=by, arms=_listed(arms), measures=_listed(measures))
        if format is None or output is None:
            return made
        text = FORMATS[format].write(made)
        files = write_outputs({Path(output): text.encode()}, found[0].run.store)
    return replace(made, files=files, notices=[*made.notices, *(latex_notices(text) if format == "latex" else ())])


def _format(stated: str | None, output: Path | str | None) -> str | None:
    names = ", ".join(FORMATS)
    if stated is not None and stated not in FORMATS:
        raise InputError(f'"{stated}" is not a format of a report. Use {names}.{did_you_mean(stated, FORMATS)}')
    if output is None:
        if stated:
            raise InputError(f"Name the file to write, as in -o report{FORMATS[stated].suffixes[0]}.")
        return None
    by_name = next((name for name, one in FORMATS.items() if Path(output).suffix.lower() in one.suffixes), None)
    if not (stated or by_name):
        raise InputError(f'The name "{output}" does not tell the format. Give one with --format: {names}.')
    return stated or by_name


def _findings(stack: ExitStack, run: RunLike | Reanalysis | None, study: StudyLike) -> Findings:
    files = stack.enter_context(open_sealed(run.files if isinstance(run, Reanalysis) else run, study))
    return find_findings(files, files.study)


def _listed(names: Sequence[str] | str) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
