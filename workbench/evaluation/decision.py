"""The frozen rule that turns comparisons into verdicts, each with its reasons."""

from collections.abc import Sequence

from pydantic import Field

from workbench.display import plural
from workbench.evaluation.delivery import GATES
from workbench.store.analysis import ArmSummary, Comparison, Decision, Difference, Verdict
from workbench.store.records import Model

#: The versions of the stages in this package, which a frozen protocol names.
STAGES = {"measures": 1, "statistics": 1, "decision": 1}

#: Semantic cards cost more and are harder to check, so the cheaper structural ones must prove themselves first.
WAITS_FOR = {"semantic-cards": "cards"}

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


def decide(
    arms: Sequence[ArmSummary], comparisons: Sequence[Comparison], rule: DecisionRule, *, provisional: bool
) -> list[Decision]:
    """A verdict for each arm against its parent. `rule.measure` is spelt as in the comparisons."""
    by_arm = {comparison.arm: comparison for comparison in comparisons}
    alone = {arm.name: _on_its_own(arm, by_arm.get(arm.name), rule) for arm in arms}
    advanced = {arm.kind for arm in arms if alone[arm.name][0] == "advances"}
    decisions = []
    for arm in arms:
        verdict, reasons = alone[arm.name]
        if verdict != "reference" and arm.kind in WAITS_FOR and WAITS_FOR[arm.kind] not in advanced:
            verdict = "undecided"
            reasons = [*reasons, "Semantic cards stay undecided until an arm of structural cards has advanced."]
        marked = provisional and verdict != "reference"
        decisions.append(Decision(arm=arm.name, verdict=verdict, reasons=reasons, provisional=marked))
    return decisions


def p_text(p: float) -> str:
    """A p-value to two significant digits, and never in powers of ten."""
    return f"{p:.2g}" if p >= 0.0001 else f"{p:.7f}".rstrip("0")


def _on_its_own(arm: ArmSummary, comparison: Comparison | None, rule: DecisionRule) -> tuple[Verdict, list[str]]:
    if comparison is None:
        return "reference", ["It builds on no arm, so others are measured against it."]
    broken = _broken_gates(arm, comparison, rule)
    change = next((change for change in comparison.differences if change.measure == rule.measure), None)
    if change is None:
        leads = " Overlap with leads is not relevance, and decides nothing." if "lead_overlap" in arm.tallies else ""
        needed = f"a judgment that {rule.measure} counts" if arm.counts.scored else "a positive judgment"
        return "undecided", [f"No question has {needed} yet.{leads}", *broken]
    verdict, reason = _on_the_measure(change, comparison.parent, rule)
    reasons = [reason, *broken]
    if comparison.confounded:
        reasons.append("It changes both its ranking settings and its cards, so a gain cannot be credited to the cards.")
    return "fails" if broken else verdict, reasons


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
