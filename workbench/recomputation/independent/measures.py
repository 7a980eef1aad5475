"""Ranking measures and delivery measures, by their textbook definitions."""

import ast
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from workbench.recomputation.independent.judgments import Label

Grades = Mapping[str, int]
Measure = Callable[[Sequence[str], Grades], float]
#: A line of `packages.jsonl`.
PackageLine = Mapping[str, Any]

_SPELLING = re.compile(r"(\w+)(?:\(rel=(\d+)\))?(?:@(\d+))?")
_OTHER_NAMES = {"NDCG": "nDCG", "Precision": "P", "Recall": "R", "MAP": "AP", "MRR": "RR"}
_GAP_CONTROLS = {"ambiguous-term", "missing-benefit", "absent-definition", "unknown-topic"}
_TRAP_CONTROLS = {"near-miss", "citation-only", "false-premise", "historical-rate"}


def own_measure(name: str) -> Measure | None:
    """`None` for a measure that has no definition here."""
    found = _SPELLING.fullmatch(name.replace(" ", ""))
    define = _DEFINITIONS.get(_OTHER_NAMES.get(found[1], found[1])) if found else None
    if not found or not define:
        return None
    least, cutoff = int(found[2] or 1), int(found[3]) if found[3] else None

    def measure(ranking: Sequence[str], grades: Grades) -> float:
        relevant = {unit for unit, grade in grades.items() if grade >= least}
        ranks = [rank for rank, unit in enumerate(ranking[:cutoff], 1) if unit in relevant]
        return define(ranking[:cutoff], grades, ranks, len(relevant) or 1, cutoff) if ranking else 0.0

    return measure


def library_measure(name: str) -> Measure:
    """Straight from ir-measures, which the product uses too, so this is no second opinion."""
    parsed = _built(ast.parse(name.rstrip("; \n"), mode="eval").body)

    def measure(ranking: Sequence[str], grades: Grades) -> float:
        numbers = {unit: f"u{number}" for number, unit in enumerate(dict.fromkeys([*ranking, *grades]))}
        run = {numbers[unit]: float(len(ranking) - rank) for rank, unit in enumerate(ranking)}
        qrels = {numbers[unit]: grade for unit, grade in grades.items()}
        return float(next(iter(parsed.iter_calc({"q": qrels}, {"q": run}))).value) if ranking else 0.0

    return measure


@cache
def measure_parameters(name: str) -> Mapping[str, Any]:
    """Those that a ranking measure's name states, such as `cutoff` and `rel`."""
    return dict(_built(ast.parse(name.rstrip("; \n"), mode="eval").body).params)


def _built(node: ast.expr) -> Any:
    """A measure's name is the Python expression that builds it. The library's own parser fails on Python 3.14."""
    from ir_measures.measures import registry

    match node:
        case ast.Name(name):
            return registry[name]
        case ast.BinOp(measure, ast.MatMult(), cutoff):
            return _built(measure) @ ast.literal_eval(cutoff)
        case ast.Call(measure, [], keywords):
            return _built(measure)(**{str(each.arg): ast.literal_eval(each.value) for each in keywords})
    raise ValueError(f"{ast.unparse(node)} is not a measure")


def _dcg(gains: Sequence[int]) -> float:
    return sum(max(gain, 0) / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


#: Each takes the ranking to the cutoff, the grades, the ranks of the relevant units, their number, and the cutoff.
_DEFINITIONS: dict[str, Callable[[Sequence[str], Grades, list[int], int, int | None], float]] = {
    "nDCG": lambda top, grades, ranks, total, k: (
        _dcg([grades.get(unit, 0) for unit in top]) / _dcg(sorted(grades.values(), reverse=True)[:k])
    ),
    "P": lambda top, grades, ranks, total, k: len(ranks) / (k or len(top)),
    "R": lambda top, grades, ranks, total, k: len(ranks) / total,
    "AP": lambda top, grades, ranks, total, k: sum(found / rank for found, rank in enumerate(ranks, 1)) / total,
    "RR": lambda top, grades, ranks, total, k: 1 / ranks[0] if ranks else 0.0,
    "Success": lambda top, grades, ranks, total, k: float(bool(ranks)),
    "Judged": lambda top, grades, ranks, total, k: sum(unit in grades for unit in top) / len(top),
}


def whole_units(package: PackageLine) -> list[str]:
    return [unit for unit in package["unit_ids"] if unit not in package.get("parts", ())]


def delivery(
    package: PackageLine,
    kind: str,
    labels: Mapping[str, Label],
    candidates: Sequence[str],
    leads: Sequence[Sequence[str]],
) -> dict[str, tuple[int, int]]:
    """Each delivery measure of one package, as a count and what it is out of."""
    delivered, best = package["unit_ids"], max((label.grade for label in labels.values()), default=0)
    answers = {unit for unit, (grade, role) in labels.items() if role == "answers" or (not role and 0 < grade == best)}
    required, traps = ({unit for unit, label in labels.items() if label.role == role} for role in ("requires", "trap"))
    named = {gap["subject"] for gap in package["gaps"] if gap["kind"] == "ambiguous-term"}
    ambiguous, control = package.get("ambiguous", ()), re.sub("[ _]", "-", kind.strip().lower())
    return {
        "answer_delivered": (int(not answers.isdisjoint(whole_units(package))), int(bool(answers))),
        "qualifications_retained": (len(required.intersection(whole_units(package))), len(required)),
        "traps_delivered": (len(traps.intersection(delivered)), len(traps)),
        "required_retained": (package.get("required_delivered", 0), package.get("required", 0)),
        "ambiguity_kept": (int(bool(ambiguous) and named.issuperset(ambiguous)), int(bool(ambiguous))),
        "control_passed": _control(package, control, answers, traps) if labels or control in _GAP_CONTROLS else (0, 0),
        "lead_overlap": (sum(not set(lead).isdisjoint(candidates) for lead in leads), len(leads)),
    }


def is_gap_control(kind: str) -> bool:
    return re.sub("[ _]", "-", kind.strip().lower()) in _GAP_CONTROLS


def _control(package: PackageLine, kind: str, answers: set[str], traps: set[str]) -> tuple[int, int]:
    gaps = {"missing-benefit" if gap["kind"] == "missing-scope" else gap["kind"] for gap in package["gaps"]}
    if kind in _GAP_CONTROLS:
        return int(("unknown-words" if kind == "unknown-topic" else kind) in gaps), 1
    if kind not in _TRAP_CONTROLS:
        return 0, 0
    first = next((unit for unit in package["unit_ids"] if unit in answers | traps), None)
    return int(first not in traps and not (kind == "historical-rate" and "undated-rate" in gaps)), 1


def breaks_a_gate(package: PackageLine, candidates: Sequence[str], ambiguity: tuple[int, int]) -> bool:
    left_out = {hit["unit_id"] for hit in (*package["omissions"], *package.get("superseded", ()))}
    superseded_authority = any(gap["kind"] == "newer-version" for gap in package["gaps"])
    guessed_ambiguity = ambiguity == (0, 1)
    hidden_truncation = not left_out.union(package["unit_ids"]).issuperset(candidates)
    return superseded_authority or guessed_ambiguity or hidden_truncation
