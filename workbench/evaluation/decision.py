"""The frozen rule that turns comparisons into verdicts, each with its reasons."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from workbench.display import plural
from workbench.evaluation.delivery import GATES
from workbench.ranking.registry import kind_of
from workbench.store.analysis import ArmSummary, Comparison, Decision, Difference, Verdict
from workbench.store.arms import FrozenArm
from workbench.store.records import Model

_Reasoned = tuple[Verdict, list[str]]
_CONFOUNDED = "It changes both its ranking settings and its cards, so a gain cannot be credited to the cards."
#: The questions, and the lost qualifications, that a reason names. The analysis lists them all.
_NAMED, _NAMED_DROPS = 3, 10


class DecisionRule(Model):
    """The protocol's `[decision]` table."""

    measure: str = "nDCG@10"
    min_gain: float = Field(0.0, ge=0, strict=True)
    alpha: float = Field(0.05, gt=0, lt=1, strict=True)
    #: How many fewer qualifications than its parent an arm may deliver: losses less gains.
    max_qualifications_lost: int = Field(0, ge=0, strict=True)
    #: How many of its parent's qualifications an arm may fail to deliver, whatever it gains. `None` is no limit.
    max_qualifications_dropped: int | None = Field(None, ge=0, strict=True)
    #: A column of the questions. Those that share a value in it are not taken to be independent.
    group_by: str | None = Field(None, min_length=1)
    permutations: int = Field(9999, ge=1, le=1_000_000, strict=True)
    #: Below 2^53, the limit for a whole number in canonical JSON.
    seed: int = Field(0, ge=0, lt=2**53, strict=True)


def provisional_reasons(*, held_out: bool, model_labelled: bool) -> list[str]:
    """Why verdicts on such questions and judgments are provisional; empty where they are not."""
    reasons = {"the questions are not held out": not held_out, "the judgments are model-labelled": model_labelled}
    return [reason for reason, holds in reasons.items() if holds]


class Decider:
    """Gives each arm a verdict against its parent, whatever its kind. `rule.measure` is spelt as in the comparisons."""

    def __init__(self, arms: Sequence[FrozenArm], rule: DecisionRule, *, semantic_cards: bool) -> None:
        self.arms = {arm.name: arm for arm in arms}
        self.rule, self.semantic_cards = rule, semantic_cards

    def has_cards(self, arm: FrozenArm) -> bool:
        """Whether a gain could be put down to cards: the arm weighs them, or reads semantic ones that exist."""
        kind = kind_of(arm)
        return bool(kind.card_settings) or (self.semantic_cards and "semantic" in kind.cards)

    def decide(
        self, summaries: Sequence[ArmSummary], comparisons: Sequence[Comparison], *, provisional: bool
    ) -> list[Decision]:
        by_arm = {comparison.arm: comparison for comparison in comparisons}
        verdicts = self._verdicts({arm.name: self._on_its_own(arm, by_arm.get(arm.name)) for arm in summaries})
        return [
            Decision(arm=arm, verdict=verdict, reasons=reasons, provisional=provisional and verdict != "reference")
            for arm, (verdict, reasons) in verdicts.items()
        ]

    def _verdicts(self, alone: dict[str, _Reasoned]) -> dict[str, _Reasoned]:
        return alone

    def _on_its_own(self, arm: ArmSummary, comparison: Comparison | None) -> _Reasoned:
        if comparison is None:
            return "reference", ["It builds on no arm, so others are measured against it."]
        rule, broken = self.rule, _broken_gates(arm, comparison, self.rule)
        change = comparison.difference_in(rule.measure)
        if change is None:
            needed = f"a judgment that {rule.measure} counts" if arm.counts.scored else "a positive judgment"
            reason = f"No question has {needed} yet."
            if "lead_overlap" in arm.tallies:
                reason += " Overlap with leads is not relevance, and decides nothing."
            return "undecided", [reason, *broken]
        verdict, reason = _on_the_measure(change, comparison.parent, rule)
        return "fails" if broken else verdict, [reason, *broken, *self._remarks(comparison, change)]

    def _remarks(self, comparison: Comparison, change: Difference) -> Iterator[str]:
        if dropped := comparison.qualifications_dropped:
            named = ", ".join(f"{unit_id} for {question_id}" for question_id, unit_id in dropped[:_NAMED_DROPS])
            others = f", and {plural(len(dropped) - _NAMED_DROPS, 'other')}" if len(dropped) > _NAMED_DROPS else ""
            gained = len(dropped) - comparison.qualifications_lost
            yield (
                f"It loses {plural(len(dropped), 'qualification')} that {comparison.parent} delivered"
                f"{f', and gains {gained:,} elsewhere' if gained else ''}. Lost: {named}{others}."
            )
        if comparison.confounded and change.difference > 0:
            yield _CONFOUNDED


class FirstDecider(Decider):
    """Version 1. It holds one kind of arm back until another has advanced, and names no lost qualification."""

    def has_cards(self, arm: FrozenArm) -> bool:
        return True

    def _verdicts(self, alone: dict[str, _Reasoned]) -> dict[str, _Reasoned]:
        advanced = {self.arms[name].kind for name, (verdict, _) in alone.items() if verdict == "advances"}
        waiting = "Semantic cards stay undecided until an arm of structural cards has advanced."
        return alone | {
            name: ("undecided", [*reasons, waiting])
            for name, (verdict, reasons) in alone.items()
            if verdict != "reference" and kind_of(self.arms[name]).waits_for not in (None, *advanced)
        }

    def _remarks(self, comparison: Comparison, change: Difference) -> Iterator[str]:
        if comparison.confounded:
            yield _CONFOUNDED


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
    dropped, allowed = len(comparison.qualifications_dropped or ()), rule.max_qualifications_dropped
    if allowed is not None and dropped > allowed:
        reasons.append(f"It drops {plural(dropped, 'qualification')}, and the rule allows {allowed}.")
    for gate, questions in arm.breaches.items():
        named = ", ".join(questions[:_NAMED]) + (" and others" if len(questions) > _NAMED else "")
        reasons.append(f"It {GATES[gate].fault}, for {plural(len(questions), 'question')}: {named}.")
    return reasons
