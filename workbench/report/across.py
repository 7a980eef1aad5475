"""A report: one table over runs, with any pair of arms tested, and a breakdown by a column of the questions."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from workbench.display import Block, Chart, Result, Rows, Table
from workbench.errors import InputError, did_you_mean
from workbench.ranking.arms import describe_arm
from workbench.report import summary
from workbench.report.certainty import grouping_lines
from workbench.report.charts import contrasts_chart
from workbench.report.figures import Figures, breakdown, filled_columns, overall
from workbench.report.findings import Findings
from workbench.report.pairs import EXPLORATORY
from workbench.report.provenance import generated_lines
from workbench.tables.columns import fold

_METHOD = (
    "▲ and ▼ mark a significant difference; beside a mean, from the arm that it builds on. "
    "Tests are paired permutation tests, with Holm's correction within each run and measure."
)
_EXPLORATORY = (
    f"{EXPLORATORY} Exploratory: the protocol did not state it, so it decides nothing. "
    "Such a pair is corrected over all pairs of arms, and a breakdown over all its tests."
)


@dataclass(frozen=True, repr=False)
class Report(Result):
    #: For each run: its column's name, its ids, its deciding measure, each arm's parent, and notes.
    runs: list[dict[str, Any]]
    arms: dict[str, str]
    figures: list[Figures]
    by: str | None
    #: Only runs on different corpora or questions have a mean that says anything.
    averaged: bool
    notices: list[str]
    files: list[Path] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "runs": self.runs,
            "arms": self.arms,
            "by": self.by,
            "means": self.means,
            "comparisons": self.comparisons,
            "notices": self.notices,
            "files": [str(path) for path in self.files],
        }

    @property
    def means(self) -> list[dict[str, Any]]:
        return [
            self._place(part)
            | {"arm": arm, "measure": part.measure, "questions": part.questions, "mean": mean}
            | {"exploratory": part.value is not None}
            for part in self.figures
            for arm, mean in part.means.items()
        ]

    @property
    def comparisons(self) -> list[dict[str, Any]]:
        return [self._place(part) | contrast._asdict() for part in self.figures for contrast in part.contrasts]

    def blocks(self) -> Iterator[Block]:
        if self.files:
            yield from [*(f"Wrote {path}" for path in self.files), *self.notices]
        else:
            yield from [*self.tables(), self.arms_table()]
            yield from self.notes()

    def _main_rows(self) -> Rows:
        return self.means

    def tables(self) -> list[Table]:
        found = [self._means_table(), self._pairs_table("Differences", self._whole), *self._breakdowns()]
        return [table for table in found if table.rows]

    def arms_table(self) -> Table:
        return Table("The arms", [{"arm": arm, "what it is": line} for arm, line in self.arms.items()], whole=True)

    def notes(self) -> list[str]:
        marked = self.averaged or self.by or any(row["exploratory"] for row in self.comparisons)
        sources = [f"{run['collection']}: {run['notes']}" for run in self.runs]
        return [_METHOD, *([_EXPLORATORY] if marked else []), *sources, *self.notices]

    def chart(self) -> Chart | None:
        """The differences in each run's deciding measure or, where that is not shown, in its first."""
        panels = {}
        for run in self.runs:
            own = [part for part in self.figures if part.collection == run["collection"]]
            measures = [part.measure for part in own]
            measure = run["deciding_measure"] if run["deciding_measure"] in measures else next(iter(measures), None)
            for part in (part for part in own if part.measure == measure):
                within = "" if part.value is None else f", {self.by} = {part.value}"
                mark = " (model-written questions)" if run["model_written"] else ""
                panels[f"{measure} on {part.collection}{within}{mark}"] = part.contrasts
        return contrasts_chart(panels)

    @property
    def _whole(self) -> list[Figures]:
        return [part for part in self.figures if part.value is None]

    def _place(self, part: Figures) -> dict[str, Any]:
        return {"collection": part.collection, "by": None if part.value is None else self.by, "value": part.value}

    def _cell(self, part: Figures | None, arm: str) -> str | None:
        if part is None or (mean := part.means.get(arm)) is None:
            return None
        parent = next(run for run in self.runs if run["collection"] == part.collection)["builds_on"][arm]
        return f"{mean:.3f}" + "".join(one.sign for one in part.contrasts if (one.arm, one.against) == (arm, parent))

    def _means_table(self) -> Table:
        """Measures are the columns of one run, and collections those of several."""
        if len(self.runs) == 1:
            rows = [{"arm": arm} | {one.measure: self._cell(one, arm) for one in self._whole} for arm in self.arms]
            return Table(f"Means on {self.runs[0]['collection']}", rows, whole=True)
        parts, rows = {(part.collection, part.measure): part for part in self._whole}, []
        for measure in dict.fromkeys(part.measure for part in self._whole):
            columns = {run["collection"]: parts.get((run["collection"], measure)) for run in self.runs}
            for arm in self.arms:
                means = [mean for part in columns.values() if part and (mean := part.means.get(arm)) is not None]
                if not any(part and arm in part.means for part in columns.values()):
                    continue
                cells = {name: self._cell(part, arm) for name, part in columns.items()}
                if self.averaged:
                    cells[f"mean{EXPLORATORY}"] = f"{fmean(means):.3f}" if len(means) == len(columns) else None
                rows.append({"measure": measure, "arm": arm} | cells)
        return Table("Means", rows, whole=True)

    def _pairs_table(self, title: str, parts: Sequence[Figures]) -> Table:
        rows = [
            ({"collection": part.collection} if len(self.runs) > 1 and part.value is None else {})
            | ({"measure": part.measure} if part.value is None else {"value": part.value})
            | {"arm": one.arm, "against": one.against + EXPLORATORY * one.exploratory}
            | one.figures()
            for part in parts
            for one in part.contrasts
        ]
        return Table(title, rows, whole=True)

    def _breakdowns(self) -> Iterator[Table]:
        within = [part for part in self.figures if part.value is not None]
        for collection, measure in dict.fromkeys((part.collection, part.measure) for part in within):
            own = [part for part in within if (part.collection, part.measure) == (collection, measure)]
            rows = [
                {f"by {self.by}": part.value, "scored questions": part.questions}
                | {arm: self._cell(part, arm) for arm in part.means}
                for part in own
            ]
            title = f"{measure} on {collection}, by {self.by} (exploratory{EXPLORATORY})"
            yield Table(title, rows, whole=True)
            significant = [part._replace(contrasts=[one for one in part.contrasts if one.significant]) for part in own]
            yield self._pairs_table(f"Significant differences in {title}", significant)


def build_report(
    runs: Sequence[Findings], *, pairs: bool, by: str | None, arms: Sequence[str], measures: Sequence[str]
) -> Report:
    """`arms` and `measures` choose what is shown. They change no figure, since they may be chosen after the results."""
    named = _named(runs)
    frozen = [arm for findings in runs for arm in findings.opened.frozen.arms]
    _require(arms, [arm.name for arm in frozen], "an arm", "")
    _require(measures, [name for one in runs for name in one.analysis.measures], "a measure", "")
    columns = {name: sorted(filled_columns(findings)) for name, findings in named.items()} if by else {}
    if lacking := [name for name, own in columns.items() if fold(by or "") not in map(fold, own)]:
        advice = " A run has the columns that its questions' file had when it was frozen."
        if len(lacking) == len(runs):
            _require([by or ""], [name for own in columns.values() for name in own], "a question's column", advice)
    figures = []
    for name, findings in named.items():
        shown = [measure for measure in findings.analysis.measures if not measures or measure in measures]
        figures += [overall(name, findings, measure, pairs=pairs) for measure in shown]
        if by and name not in lacking:
            for measure in shown if measures else [findings.analysis.deciding_measure]:
                figures += breakdown(name, findings, measure, by, pairs=pairs)
    described = {arm.name: describe_arm(arm) for arm in frozen if not arms or arm.name in arms}
    unlike = [key for key in described if len({describe_arm(arm) for arm in frozen if arm.name == key}) > 1]
    parents = {(name, arm.name): arm.builds_on for name, one in named.items() for arm in one.analysis.arms}
    sets = {(one.opened.frozen.corpus.snapshot, frozenset(one.texts.values())) for one in runs}
    return Report(
        runs=[_about(name, findings) for name, findings in named.items()],
        arms=described,
        figures=[_only(part, described, parents) for part in figures],
        by=by or None,
        averaged=1 < len(runs) == len(sets) == len({one.opened.frozen.name for one in runs}),
        notices=[
            *(f'The arm "{key}" is not set up alike in every run; it is described as in the last.' for key in unlike),
            *(f'The questions of {name} have no column "{by}", so it has no breakdown.' for name in lacking),
        ],
    )


def _named(runs: Sequence[Findings]) -> dict[str, Findings]:
    """Each under its protocol's name, with its version and then its id where that is needed to tell it apart."""
    if twice := [origin for origin, count in Counter(one.origin for one in runs).items() if count > 1]:
        raise InputError(f"The {twice[0]} is named twice. Name each once.")
    choices = []
    for findings in runs:
        name, version = findings.opened.frozen.name, findings.opened.frozen.version
        short_id = (findings.reanalysis_id or findings.run.run_id)[-8:]
        choices.append([name, f"{name} v{version}", f"{name} v{version} {short_id}"])
    taken = Counter(["arm", "measure", *(name for own in choices for name in own)])
    return {next(name for name in own if taken[name] == 1): one for own, one in zip(choices, runs, strict=True)}


def _require(wanted: Sequence[str], known: Sequence[str], what: str, advice: str) -> None:
    for name in wanted:
        if name not in known:
            near = did_you_mean(name, known) or f" There are: {', '.join(dict.fromkeys(known))}."
            raise InputError(f'"{name}" is not {what} in any of these runs.{near}{advice}')


def _only(part: Figures, arms: Mapping[str, str], parents: Mapping[tuple[str, str], str | None]) -> Figures:
    """An arm keeps its test against a parent that is not shown, or its mean would lose its mark."""
    return part._replace(
        means={arm: mean for arm, mean in part.means.items() if arm in arms},
        contrasts=[
            one
            for one in part.contrasts
            if one.arm in arms and one.against in (*arms, parents[part.collection, one.arm])
        ],
    )


def _about(name: str, findings: Findings) -> dict[str, Any]:
    analysis = findings.analysis
    notes = [f"{findings.origin}.", summary.denominator_line(analysis), *grouping_lines(analysis), *analysis.warnings]
    return {
        "collection": name,
        "run_id": findings.run.run_id,
        "reanalysis_id": findings.reanalysis_id or None,
        "results_digest": findings.reanalysis_results or findings.run.record.results_digest,
        "deciding_measure": analysis.deciding_measure,
        "builds_on": {arm.name: arm.builds_on for arm in analysis.arms},
        "model_written": any(generated_lines(findings)),
        "notes": " ".join([*notes, *generated_lines(findings), *summary.provisional_lines(analysis)]),
    }
