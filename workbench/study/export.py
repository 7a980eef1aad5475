"""Writing a run or a reanalysis in a format for other tools and readers."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from workbench.display import plural
from workbench.errors import InputError, did_you_mean
from workbench.protocol.opened import OpenProtocol
from workbench.report.brief import render_brief
from workbench.report.findings import Findings
from workbench.report.latex import latex_notices, latex_tables
from workbench.report.privacy import check_brief
from workbench.report.provenance import generated_lines
from workbench.report.trec import qrels_text, run_text
from workbench.report.workbook import findings_workbook
from workbench.runs.analyses import Reanalysis, find_run_or_reanalysis
from workbench.runs.destinations import Exported, write_outputs
from workbench.store.runs import RunLike, find_run
from workbench.store.study import StudyLike

#: The files to write, and what the user should know of them.
Outputs = tuple[dict[Path, bytes], list[str]]


def find_findings(name: "RunLike | Reanalysis | None", study: StudyLike = None) -> Findings:
    """Those of a run or of a reanalysis, named by its folder or id."""
    found = name if isinstance(name, Reanalysis) else find_run_or_reanalysis(name, study)
    if not isinstance(found, Reanalysis):
        return Findings.of_run(found)
    record = found.record
    run = find_run(record.run_seal, found.files.study)
    opened = OpenProtocol(run.store, run.record.protocol_digest, record.manifests, record.labelled_by, record.extent)
    return Findings(run, opened, record.analysis, found.files.measures, found.analysis_id, record.results_digest)


def write_export(findings: Findings, format: str, output: Path, standing: Sequence[str] = ()) -> Exported:
    """`standing` is what a brief says of reviews, disputes and corrections."""
    if format not in FORMATS:
        raise InputError(f'"{format}" is not a format. Use {", ".join(FORMATS)}.{did_you_mean(format, FORMATS)}')
    files, notices = FORMATS[format](findings, output, standing)
    return Exported(format, write_outputs(files, findings.run.store), notices)


def _trec(findings: Findings, folder: Path, _: Sequence[str]) -> Outputs:
    rankings = [ranking for ranking in findings.run.rankings if ranking.question_id in findings.texts]
    files = {
        folder / f"{quote(arm.name, safe='')}.run": run_text(one for one in rankings if one.arm == arm.name).encode()
        for arm in findings.analysis.arms
    }
    counts = findings.analysis.arms[0].counts
    if not counts.scored:
        return files, ["No question has a positive judgment, so there is no qrels file."]
    files[folder / "qrels.txt"] = qrels_text(findings.opened.judgments).encode()
    notices = ["Score with `trec_eval -c`, which counts a question without results as zero, as the workbench does."]
    if counts.without_judgments:
        notices.append(f"Not in qrels.txt: {plural(counts.without_judgments, 'question')} without a positive judgment.")
    return files, notices


def _xlsx(findings: Findings, path: Path, _: Sequence[str]) -> Outputs:
    return {path: findings_workbook(findings)}, []


def _latex(findings: Findings, path: Path, _: Sequence[str]) -> Outputs:
    origin = f"{findings.run.record.protocol.name}, from {findings.origin}."
    latex = latex_tables(findings.analysis, " ".join([origin, *generated_lines(findings)]))
    return {path: latex.encode()}, latex_notices(latex)


def _brief(findings: Findings, path: Path, standing: Sequence[str]) -> Outputs:
    html = render_brief(findings, standing)
    check_brief(html, findings.run)
    return {path: html.encode()}, list(standing)


FORMATS: Mapping[str, Callable[[Findings, Path, Sequence[str]], Outputs]] = {
    "trec": _trec,
    "xlsx": _xlsx,
    "latex": _latex,
    "brief": _brief,
}
