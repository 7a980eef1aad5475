"""Choosing among settings, and estimating by cross-validation what that choice is worth."""

import hashlib
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from workbench.lineage.identity import normalise


class Choice(NamedTuple):
    #: The point with the best mean over all questions.
    best: int
    #: For each fold, the point that was best on the other folds.
    by_fold: list[int]
    #: The mean of each question's value under the point that was chosen without it.
    cross_validated: float


def assign_folds(texts: Sequence[str], folds: int, seed: int) -> list[int]:
    """Each question's fold. Questions with the same words share one, so that none helps to choose for its twin."""
    words = [normalise(text) for text in texts]
    shuffled = sorted(set(words), key=lambda text: hashlib.sha256(f"{seed}\n{text}".encode()).digest())
    fold_of = {text: place % folds for place, text in enumerate(shuffled)}
    return [fold_of[text] for text in words]


def choose(values: Sequence[Sequence[float]], folds: Sequence[int]) -> Choice:
    """`values` has a row for each point and a column for each question. A tie goes to the earlier point."""

    def best_on(questions: Sequence[int]) -> int:
        totals = [sum(round(row[question] * 1e9) for question in questions) for row in values]
        return totals.index(max(totals))

    by_fold = [best_on([q for q, own in enumerate(folds) if own != fold]) for fold in range(max(folds) + 1)]
    held_back = fmean(values[by_fold[fold]][question] for question, fold in enumerate(folds))
    return Choice(best_on(range(len(folds))), by_fold, held_back)
