"""The frozen rule that turns comparisons into verdicts, each with its reasons."""

from collections.abc import Sequence

from pydantic import Field

from workbench.display import plural
from workbench.evaluation.delivery import GATES
from workbench.store.analysis import ArmSummary, Comparison, Decision, Difference, Verdict
from workbench.store.arms import FrozenArm
from workbench.store.records import Model

#: Semantic cards cost more and are harder to check, so the cheaper structural ones must prove themselves first.
WAITS_FOR = {"semantic-cards": "cards"}

CONFOUNDED = "It changes both its ranking settings and its cards, so a gain cannot be credited to the cards."
#: Questions that a reason names; the analysis lists them all.
_NAMED = 3


class DecisionRule(Model):
    """The protocol's `[decision]` table."""

    measure: str = "nDCG@10"
    min_gain: float = Field(0.0, ge=0, strict=True)
    alpha: float = Field(0.05, gt=0, lt=1, strict=True)
    #: Net, against the parent arm.
    max_qualifications_lost: int = Field(0, ge=0, strict=True)
    permutations: int = Field(9999, ge=1, le=1_000_000, strict=True)
    #: The limit is that of a whole number in canonical JSON.
    seed: int = Field(0, ge=0, lt=2**53, strict=True)


def provisional_reasons(*, held_out: bool, model_labelled: bool) -> list[str]:
    """Why verdicts on such questions and judgments are provisional; empty where they are not."""
    reasons = {"the questions are not held out": not held_out, "the judgments are model-labelled": model_labelled}
    return [reason for reason, holds in reasons.items() if holds]


class Decider:
    """Gives each arm a verdict against its parent. `rule.measure` is spelt as in the comparisons."""

    def __init__(self, arms: Sequence[FrozenArm], comparisons: Sequence[Comparison], rule: DecisionRule) -> None:
        self.arms, self.rule = arms, rule
        self.comparisons = {comparison.arm: comparison for comparison in comparisons}

    def decide(self, summaries: Sequence[ArmSummary], *, provisional: bool) -> list[Decision]:
        alone = {arm.name: self._on_its_own(arm) for arm in summaries}
        advanced = {arm.kind for arm in summaries if alone[arm.name][0] == "advances"}
        decisions = []
        for arm in summaries:
            verdict, reasons = alone[arm.name]
            if verdict != "reference" and arm.kind in WAITS_FOR and WAITS_FOR[arm.kind] not in advanced:
                verdict = "undecided"
                reasons = [*reasons, "Semantic cards stay undecided until an arm of structural cards has advanced."]
            marked = provisional and verdict != "reference"
            decisions.append(Decision(arm=arm.name, verdict=verdict, reasons=reasons, provisional=marked))
        return decisions

    def _on_its_own(self, arm: ArmSummary) -> tuple[Verdict, list[str]]:
        comparison, rule = self.comparisons.get(arm.name), self.rule
        if comparison is None:
            return "reference", ["It builds on no arm, so others are measured against it."]
        broken = _broken_gates(arm, comparison, rule)
        change = next((change for change in comparison.differences if change.measure == rule.measure), None)
        if change is None:
            leads = " Overlap with leads is not relevance, and decides nothing." * ("lead_overlap" in arm.tallies)
            needed = f"a judgment that {rule.measure} counts" if arm.counts.scored else "a positive judgment"
            return "undecided", [f"No question has {needed} yet.{leads}", *broken]
        verdict, reason = _on_the_measure(change, comparison.parent, rule)
        reasons = [reason, *broken]
        if comparison.confounded:
            reasons.append(CONFOUNDED)
        return "fails" if broken else verdict, reasons


def p_text(p: float) -> str:
    """A p-value to two significant digits, and never in powers of ten."""
    return f"{p:.2g}" if p >= 0.0001 else f"{p:.7f}".rstrip("0")


def _on_the_measure(change: Difference, parent: str, rule: DecisionRule) -> tuple[Verdict, str]:
    if change.difference == 0:
        return "undecided", f"Its {change.measure} equals that of {parent}."
    size = f"{abs(change.difference):.3f}" if abs(change.difference) >= 0.001 else "less than 0.001"
    moved = f"Its {change.measure} is {size} {'higher' if change.difference > 0 else 'lower'} than that of {parent}"
    test = f"corrected p = {p_text(change.p_corrected)}"
    if change.p_corrected >= rule.alpha:
        return "undecided", f"{moved}, which could be chance ({test}; the rule asks for less than {rule.alpha:g})."
    moved = f"{moved}, which is unlikely to be chance ({test})"
    if change.difference < 0:
        return "fails", f"{moved}."
    if change.difference <= rule.min_gain:
        return "undecided", f"{moved}, but the rule asks for a gain above {rule.min_gain:g}."
    return "advances", f"{moved}."


def _broken_gates(arm: ArmSummary, comparison: Comparison, rule: DecisionRule) -> list[str]:
    reasons = []
    if comparison.qualifications_lost > rule.max_qualifications_lost:
        reasons.append(
            f"It loses {plural(comparison.qualifications_lost, 'qualification')} on balance against "
            f"{comparison.parent}, and the rule allows {rule.max_qualifications_lost}."
        )
    for gate, questions in arm.breaches.items():
        named = ", ".join(questions[:_NAMED]) + (" and others" if len(questions) > _NAMED else "")
        reasons.append(f"It {GATES[gate].fault}, for {plural(len(questions), 'question')}: {named}.")
    return reasons
