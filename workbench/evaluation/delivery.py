"""Measures of what an arm offered and delivered, apart from how it ranked. A new one is a function and a line."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from workbench.store.packages import CONTROL_GAPS, PackageRecord
from workbench.store.questions import Judgment, Lead

#: The kinds of control question that pass when no trap stands above the first answering unit.
TRAP_CONTROLS = ("near-miss", "citation-only", "false-premise", "historical-rate")
CONTROL_KINDS = (*CONTROL_GAPS, *TRAP_CONTROLS)


class Known(NamedTuple):
    """What is known of one question, whatever the arm."""

    #: The kind of control, or empty.
    control: str
    judged: bool
    answers: frozenset[str]
    qualifications: frozenset[str]
    traps: frozenset[str]
    leads: Sequence[Lead]


class Delivery(NamedTuple):
    """One arm's work on one question."""

    known: Known
    candidates: Sequence[str]
    candidate_bytes: int
    package: PackageRecord


#: A count and its total. With a total of 0, the measure does not apply to the question.
Share = tuple[int, int]


def what_is_known(kind: str, judgments: Sequence[Judgment], leads: Sequence[Lead]) -> Known:
    """A judgment without a role answers if its grade is the question's highest, and positive."""
    top = max([1, *(judgment.grade for judgment in judgments)])
    units: dict[str, list[str]] = {"answers": [], "requires": [], "trap": []}
    for judgment in judgments:
        role = judgment.role or ("answers" if judgment.grade == top else "")
        units.setdefault(role, []).append(judgment.unit_id)
    control = "-".join(kind.lower().replace("_", " ").split())
    return Known(
        control=control if control in CONTROL_KINDS else "",
        judged=bool(judgments),
        answers=frozenset(units["answers"]),
        qualifications=frozenset(units["requires"]),
        traps=frozenset(units["trap"]),
        leads=leads,
    )


def answer_delivered(delivery: Delivery) -> Share:
    answers = delivery.known.answers
    return int(not answers.isdisjoint(delivery.package.whole_unit_ids)), int(bool(answers))


def qualifications_retained(delivery: Delivery) -> Share:
    return _delivered(delivery.known.qualifications, delivery.package.whole_unit_ids)


def traps_delivered(delivery: Delivery) -> Share:
    return _delivered(delivery.known.traps, delivery.package.unit_ids)


def required_retained(delivery: Delivery) -> Share:
    return delivery.package.required_delivered, delivery.package.required


def ambiguity_kept(delivery: Delivery) -> Share:
    package = delivery.package
    if not package.ambiguous:
        return 0, 0
    named = {gap.subject for gap in package.gaps if gap.kind == "ambiguous-term"}
    return int(named.issuperset(package.ambiguous)), 1


def lead_overlap(delivery: Delivery) -> Share:
    leads = delivery.known.leads
    return sum(not set(lead.unit_ids).isdisjoint(delivery.candidates) for lead in leads), len(leads)


def control_passed(delivery: Delivery) -> Share:
    known, package = delivery.known, delivery.package
    if known.control in CONTROL_GAPS:
        return int(any(gap.kind in CONTROL_GAPS[known.control] for gap in package.gaps)), 1
    if not (known.control and known.judged):
        return 0, 0
    first = next((unit for unit in package.unit_ids if unit in known.answers or unit in known.traps), None)
    undated = known.control == "historical-rate" and bool(package.undated_rates)
    return int(first not in known.traps and not undated), 1


def superseded_authority(delivery: Delivery) -> bool:
    return bool(delivery.package.stale)


def guessed_ambiguity(delivery: Delivery) -> bool:
    kept, ambiguous = ambiguity_kept(delivery)
    return kept < ambiguous


def hidden_truncation(delivery: Delivery) -> bool:
    package = delivery.package
    missing = set(delivery.candidates).difference(package.unit_ids)
    return bool(
        missing.difference([left.unit_id for left in package.omissions], [s.unit_id for s in package.superseded])
    )


def _delivered(units: frozenset[str], held: Sequence[str]) -> Share:
    return (len(units.intersection(held)), len(units)) if units else (0, 0)


class Counted(NamedTuple):
    #: For a table's column.
    title: str
    measure: Callable[[Delivery], Share]


class Gate(NamedTuple):
    #: What the arm did, for a sentence that begins "It".
    fault: str
    broken: Callable[[Delivery], bool]


#: Each is a key of `measures.jsonl` and of `ArmSummary.tallies`.
TALLIES: Mapping[str, Counted] = {
    "answer_delivered": Counted("answer delivered", answer_delivered),
    "qualifications_retained": Counted("qualifications retained", qualifications_retained),
    "traps_delivered": Counted("traps delivered", traps_delivered),
    "required_retained": Counted("required units retained", required_retained),
    "ambiguity_kept": Counted("ambiguity kept", ambiguity_kept),
    "control_passed": Counted("controls passed", control_passed),
    "lead_overlap": Counted("overlap with leads", lead_overlap),
}

#: The tallies that can be compared between arms, and can decide, each with its total for one question.
COMPARABLE: Mapping[str, Callable[[Known], int]] = {
    "answer_delivered": lambda known: int(bool(known.answers)),
    "qualifications_retained": lambda known: len(known.qualifications),
}

#: Each is a key of `measures.jsonl` and of `ArmSummary.median_bytes`.
SIZES: Mapping[str, Callable[[Delivery], int]] = {
    "candidate_bytes": lambda delivery: delivery.candidate_bytes,
    "source_bytes": lambda delivery: delivery.package.source_bytes,
    "metadata_bytes": lambda delivery: delivery.package.metadata_bytes,
}

#: One question is enough to break any of these.
GATES: Mapping[str, Gate] = {
    "superseded_authority": Gate("delivers superseded authority in place of current", superseded_authority),
    "guessed_ambiguity": Gate("guesses the meaning of an ambiguous term", guessed_ambiguity),
    "hidden_truncation": Gate("leaves a candidate out without saying so", hidden_truncation),
}
