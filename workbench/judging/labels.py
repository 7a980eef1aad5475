"""What labels come to: which of them stand, each pair's outcome, and how far assessors agree."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from workbench.store.pools import Label, QuotedSpan
from workbench.store.questions import NO_ANSWER

#: A question id and a unit id.
Pair = tuple[str, str]
#: Labels by digest.
Labels = Mapping[str, Label]
State = Literal["unjudged", "not sure", "agreed", "differing", "settled"]


class Outcome(NamedTuple):
    state: State
    #: `None` unless the pair is agreed or settled.
    grade: int | None = None
    role: str = ""
    #: The digests of the labels that give the grade.
    labels: Sequence[str] = ()


class Agreement(NamedTuple):
    """Two assessors, over the pairs that both graded. Kappas are `None` where both gave one and the same grade."""

    first: str
    second: str
    pairs: int
    same_grade: int
    kappa: float | None
    #: With linear weights, so that 1 against 2 is half as bad as 0 against 2.
    weighted_kappa: float | None


def name_key(name: str) -> str:
    """Equal for two spellings of one name: case, spacing and the encoding of accents do not count."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def standing(labels: Labels, undone: Collection[str]) -> dict[str, Label]:
    """The labels that are neither undone nor replaced by one that is not undone."""
    live = {digest: label for digest, label in labels.items() if digest not in undone}
    replaced = {earlier for label in live.values() for earlier in label.replaces}
    return {digest: label for digest, label in live.items() if digest not in replaced}


def outcome(labels: Labels) -> Outcome:
    """What the standing labels of one pair come to.

    A settlement overrules grades only while it has seen every one that stands. After a later grade, or beside another
    settlement, it is one more opinion.
    """
    graded = {digest: label for digest, label in labels.items() if label.grade is not None and not label.settles}
    rulings = {digest: label for digest, label in labels.items() if label.settles}
    settled = any(graded.keys() <= set(label.settles) for label in rulings.values())
    deciding = rulings if settled else graded | rulings
    if not deciding:
        return Outcome("not sure" if labels else "unjudged")
    grades = {label.grade for label in deciding.values()}
    roles = {label.role for label in deciding.values()} - {""}
    if len(grades) > 1 or len(roles) > 1:
        return Outcome("differing")
    return Outcome("settled" if settled else "agreed", grades.pop(), roles.pop() if roles else "", sorted(deciding))


def quotations(labels: Labels, more: Iterable[QuotedSpan] = ()) -> tuple[QuotedSpan, ...]:
    """Each quoted span once, in reading order."""
    spans = {*more, *(span for label in labels.values() for span in label.quoted)}
    return tuple(sorted(spans, key=lambda span: (span.page, span.start, span.end, span.page_digest)))


def agreements(labels: Labels) -> Iterator[Agreement]:
    """For each two assessors who graded a pair in common. Settlements and "not sure" are left out."""
    grades: defaultdict[str, dict[Pair, int]] = defaultdict(dict)
    names: dict[str, str] = {}
    for label in sorted(labels.values(), key=lambda label: label.labelled_at):
        name = names.setdefault(name_key(label.assessor), label.assessor)
        if label.grade is not None and not label.settles and label.unit_id != NO_ANSWER:
            grades[name][label.question_id, label.unit_id] = label.grade
    for first, second in combinations(sorted(grades), 2):
        both = [(grade, grades[second][pair]) for pair, grade in grades[first].items() if pair in grades[second]]
        if both:
            same = sum(a == b for a, b in both)
            yield Agreement(first, second, len(both), same, _kappa(both, weighted=False), _kappa(both, weighted=True))


def _kappa(both: Sequence[tuple[int, int]], *, weighted: bool) -> float | None:
    """Cohen's kappa: one less the disagreement seen over the disagreement that chance would give."""
    first, second = np.array(both).T
    scale = np.arange(max(first.max(), second.max()) + 1)
    distance = np.abs(scale[:, None] - scale)
    weights = distance if weighted else np.sign(distance)
    by_chance = np.bincount(first, minlength=len(scale)) @ weights @ np.bincount(second, minlength=len(scale))
    return float(1 - len(both) * weights[first, second].sum() / by_chance) if by_chance else None
