"""Which labels stand, and how far their assessors agree."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from workbench.store.pools import Label
from workbench.store.questions import NO_ANSWER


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


def standing(labels: Mapping[str, Label], undone: Collection[str]) -> dict[str, Label]:
    """The labels that are neither undone nor replaced by one that is not undone."""
    live = {digest: label for digest, label in labels.items() if digest not in undone}
    replaced = {earlier for label in live.values() for earlier in label.replaces}
    return {digest: label for digest, label in live.items() if digest not in replaced}


def agreements(labels: Mapping[str, Label]) -> Iterator[Agreement]:
    """For each two assessors who graded a pair in common. Settlements and "not sure" are left out."""
    grades: defaultdict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    names: dict[str, str] = {}
    for label in sorted(labels.values(), key=lambda label: label.labelled_at):
        name = names.setdefault(name_key(label.assessor), label.assessor)
        if label.grade is not None and not label.settles and label.unit_id != NO_ANSWER:
            grades[name][label.question_id, label.unit_id] = label.grade
    for first, second in combinations(sorted(grades), 2):
        both = [(grade, grades[second][pair]) for pair, grade in grades[first].items() if pair in grades[second]]
        if both:
            same = sum(a == b for a, b in both)
            yield Agreement(
                first, second, len(both), same, cohens_kappa(both, weighted=False), cohens_kappa(both, weighted=True)
            )


def cohens_kappa(both: Sequence[tuple[int, int]], *, weighted: bool) -> float | None:
    """Cohen's kappa: one less the disagreement seen over the disagreement that chance would give."""
    first, second = np.array(both).T
    scale = np.arange(max(first.max(), second.max()) + 1)
    distance = np.abs(scale[:, None] - scale)
    weights = distance if weighted else np.sign(distance)
    by_chance = np.bincount(first, minlength=len(scale)) @ weights @ np.bincount(second, minlength=len(scale))
    return float(1 - len(both) * weights[first, second].sum() / by_chance) if by_chance else None
