"""Findings as a workbook: figures are numbers, at full precision, and everything else is text."""

from collections.abc import Iterator

from workbench.report import provenance, summary
from workbench.report.certainty import grouping_lines
from workbench.report.findings import Findings
from workbench.store.analysis import Analysis
from workbench.tables.sheets import Sheet, workbook_bytes

Row = dict[str, object]


def findings_workbook(findings: Findings) -> bytes:
    analysis, record = findings.analysis, findings.run.record
    decisions = [decision.model_dump() | {"reasons": " ".join(decision.reasons)} for decision in analysis.decisions]
    questions = [
        {"arm": row["arm"], "question_id": row["question_id"], "question": findings.texts[row["question_id"]], **row}
        for row in findings.rows
    ]
    about = [
        ("Protocol", f"{record.protocol.name}, version {record.protocol.version}"),
        ("Hypothesis", record.protocol.hypothesis),
        ("From", findings.origin),
        ("Denominator", summary.denominator_line(analysis)),
        *(("Groups", line) for line in grouping_lines(analysis)),
        *(("Manifest", summary.binding_line(binding)) for binding in analysis.bindings),
        *(("Warning", line) for line in analysis.warnings),
        *(("Provisional", line) for line in summary.provisional_lines(analysis)),
        ("Exposure", " ".join(record.exposure.sentences())),
        *provenance.authorship(findings),
        *provenance.digests(findings).items(),
    ]
    return workbook_bytes(
        [
            Sheet("Means", summary.means_table(analysis).rows),
            Sheet("Differences", list(_differences(analysis))),
            Sheet("Decisions", decisions),
            Sheet("Delivery", list(_tallies(analysis))),
            Sheet("Costs", summary.costs_table(analysis, record.costs).rows),
            Sheet("Questions", questions),
            Sheet("About", [{"what": name, "value": value} for name, value in about]),
        ]
    )


def _differences(analysis: Analysis) -> Iterator[Row]:
    for comparison in analysis.comparisons:
        for change in comparison.differences:
            yield {
                "arm": comparison.arm,
                "against": comparison.parent,
                **change.model_dump(),
                "settings that differ": summary.settings_line(comparison),
            }


def _tallies(analysis: Analysis) -> Iterator[Row]:
    for arm in analysis.arms:
        controls = {f"control_passed: {kind}": tally for kind, tally in arm.controls.items()}
        for name, tally in (arm.tallies | controls).items():
            yield {"arm": arm.name, "measure": name, **tally.model_dump()}
