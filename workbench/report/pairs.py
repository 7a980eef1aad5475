"""Paired tests of any two arms, on any of the questions, from the values that an analysis stored."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from workbench.display import signed
from workbench.evaluation.comparison import paired_differences
from workbench.evaluation.decision import DecisionRule, p_text
from workbench.evaluation.delivery import COMPARABLE
from workbench.evaluation.precision import groups_of
from workbench.evaluation.scoring import Measured
from workbench.evaluation.statistics import holm
from workbench.report.findings import Findings
from workbench.store.analysis import Difference

#: Follows whatever the protocol did not state.
EXPLORATORY = "†"


class Contrast(NamedTuple):
    """One arm less another, in one measure."""

    arm: str
    against: str
    measure: str
    questions: int
    difference: float
    low: float | None
    high: float | None
    p: float
    p_corrected: float
    significant: bool
    wins: int
    ties: int
    losses: int
    #: The protocol did not state this comparison.
    exploratory: bool

    @classmethod
    def of(cls, arm: str, against: str, change: Difference, alpha: float, *, exploratory: bool) -> "Contrast":
        return cls(
            arm=arm,
            against=against,
            questions=change.wins + change.ties + change.losses,
            significant=change.p_corrected < alpha,
            exploratory=exploratory,
            **change.model_dump(include=set(cls._fields)),
        )

    @property
    def sign(self) -> str:
        return ("▲" if self.difference > 0 else "▼") if self.significant else ""

    @property
    def interval(self) -> str:
        return "unknown" if self.low is None or self.high is None else f"{signed(self.low)} to {signed(self.high)}"

    def figures(self) -> dict[str, object]:
        """As a table shows them."""
        return {
            "difference": signed(self.difference) + self.sign,
            "95% interval": self.interval,
            "corrected p": p_text(self.p_corrected),
            "wins, ties, losses": f"{self.wins}, {self.ties}, {self.losses}",
        }


def stored_values(findings: Findings, measure: str) -> dict[str, dict[str, float]]:
    """By arm and then by question, for the questions that the measure applies to."""
    values: dict[str, dict[str, float]] = {arm.name: {} for arm in findings.analysis.arms}
    for row in findings.rows:
        if row[measure] is not None:
            values[row["arm"]][row["question_id"]] = row[measure]
    return values


def relabelled(old: Findings, new: Findings) -> set[str]:
    """The questions whose positive labels differ in number, grade or role. Their places may, as the texts do."""
    one, other = (
        Counter(
            (label.question_id, label.grade, label.role) for label in run.opened.scorer.judgments if label.grade > 0
        )
        for run in (old, new)
    )
    return {key for key, _, _ in (one - other) + (other - one)}


def measured_on(
    findings: Findings, measure: str, values: Mapping[str, Mapping[str, float]], among: Collection[str]
) -> Measured:
    """Those of the questions `among` that have a value for every arm, grouped as the protocol groups them."""
    keys = [key for key in next(iter(values.values())) if key in among and all(key in own for own in values.values())]
    by_arm = {arm: [own[key] for key in keys] for arm, own in values.items()}
    if measure in COMPARABLE:
        return findings.opened.scorer.on_questions(measure, keys, by_arm)
    # The scorer reads the sources' text, which a bundle may lack.
    groups = findings.opened.groups
    return Measured(keys, by_arm, groups=None if groups is None else groups_of(keys, groups))


def explore_pairs(
    measure: str, measured: Measured, pairs: Sequence[tuple[str, str]], rule: DecisionRule
) -> list[Contrast]:
    """The run's own test and interval for each arm and the arm that it stands against. They are one family."""
    if not measured.question_ids:
        return []
    # `paired_differences` takes one parent for each arm, so each pair has its two sides under names of their own.
    sides = {(f"{index}+", f"{index}-"): pair for index, pair in enumerate(pairs)}
    by_side = {
        side: measured.by_arm[arm] for names, pair in sides.items() for side, arm in zip(names, pair, strict=True)
    }
    tested = paired_differences({measure: measured._replace(by_arm=by_side)}, dict([*sides]), {measure: measure}, rule)
    return [Contrast.of(*pair, tested[side][0], rule.alpha, exploratory=True) for (side, _), pair in sides.items()]


def as_one_family(contrasts: Sequence[Contrast], alpha: float) -> list[Contrast]:
    """With Holm's correction over all of them."""
    corrected = holm([contrast.p for contrast in contrasts])
    return [one._replace(p_corrected=p, significant=p < alpha) for one, p in zip(contrasts, corrected, strict=True)]
