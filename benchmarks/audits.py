"""Simulated audits on collections that people labelled: `python benchmarks/audits.py`.

The rankings and the people's labels are real. A simulated judge gets those labels wrong at stated rates.
"""

import csv
import tempfile
from bisect import bisect_left
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from certainty import COLLECTIONS, PROTOCOL
from corpora import DATA

import workbench
from workbench.evaluation.precision import group_numbers, t_quantile
from workbench.evaluation.prediction import Sample
from workbench.protocol.opened import OpenProtocol

DEPTH, TRIALS = 10, 1000
DISCOUNTS = 1 / np.log2(np.arange(DEPTH) + 2)
#: The times that the judge labels each question.
PASSES = 50
random = np.random.default_rng(0)


class Judge(NamedTuple):
    #: The chance of missing a relevant unit, and of taking another for relevant.
    misses: float
    invents: float
    #: The further chance of taking the first unit of the worse arm for relevant.
    favours: float = 0.0


JUDGES = {"fair": Judge(0.1, 0.01), "favouring": Judge(0.1, 0.01, 0.3), "poor": Judge(0.4, 0.1)}


class Pooled(NamedTuple):
    """A row for each question, and a column for each unit of its pool."""

    relevant: np.ndarray
    present: np.ndarray
    #: By arm, the discount of the rank at which it has each unit; 0 where it lacks the unit.
    discounts: dict[str, np.ndarray]

    def difference(self, relevant: np.ndarray, arm: str, parent: str) -> np.ndarray:
        """In nDCG@10, which is 0 where nothing is relevant."""
        ideal = np.append(1, DISCOUNTS.cumsum())[relevant.sum(-1).clip(max=DEPTH)]
        return (relevant * (self.discounts[arm] - self.discounts[parent])).sum(-1) / ideal

    def judged(self, judge: Judge, favoured: str) -> np.ndarray:
        lots = random.random((2, PASSES, *self.relevant.shape))
        fair = np.where(self.relevant, lots[0] >= judge.misses, lots[0] < judge.invents)
        return self.present & (fair | (self.discounts[favoured] == 1) & (lots[1] < judge.favours))


def pooled(name: str) -> tuple[Pooled, np.ndarray]:
    """The pool of four arms, and each question's document."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "protocols", "simulated.toml")
        path.parent.mkdir()
        path.write_text(PROTOCOL.format(DATA / "people" / name), encoding="utf-8")
        workbench.freeze(path)
        run = workbench.run(path, notebook=False)
        scorer = OpenProtocol(run.store, run.record.protocol_digest).scorer
        tops = {ranking[:2]: ranking.unit_ids[:DEPTH] for ranking in run.rankings}
    shape = len(scorer.questions), DEPTH * len(run.arms)
    found = Pooled(np.zeros(shape, bool), np.zeros(shape, bool), {arm: np.zeros(shape) for arm in run.arms})
    for row, (key, _, _) in enumerate(scorer.questions):
        units, grades = sorted({unit for arm in run.arms for unit in tops[arm, key]}), scorer.grades(key)
        found.present[row, : len(units)] = True
        found.relevant[row, : len(units)] = [grades.get(unit, 0) > 0 for unit in units]
        for arm, discounts in found.discounts.items():
            discounts[row, list(map(units.index, tops[arm, key]))] = DISCOUNTS[: len(tops[arm, key])]
    with (DATA / "people" / name / "judgments.csv").open(encoding="utf-8") as file:
        documents = {row["question_id"]: row["document_id"] for row in csv.DictReader(file)}
    return found, group_numbers([documents[key] for key, _, _ in scorer.questions])


def audits(people: np.ndarray, model: np.ndarray, size: int, documents: np.ndarray | None = None) -> Iterator[Sample]:
    """Each draws as many questions as the collection has, or as many documents, and audits the first `size`."""
    groups = np.arange(len(people)) if documents is None else documents
    members = [np.flatnonzero(groups == each) for each in np.unique(groups)]
    for _ in range(TRIALS):
        rows, numbers = random.integers(len(members), size=len(members)), np.arange(len(members))
        if documents is not None:
            numbers = np.repeat(numbers, [len(members[each]) for each in rows])
            rows = np.concatenate([members[each] for each in rows])
        judged, cut = model[random.integers(PASSES, size=len(rows)), rows], np.searchsorted(numbers, size)
        yield Sample(people[rows[:cut]], judged[:cut], numbers[:cut], judged[cut:], numbers[cut:] - size)


def outcomes(people: np.ndarray, samples: Iterator[Sample]) -> dict[str, float]:
    """Of 1,000 audits: how often each interval holds the true difference, and its mean width."""
    found = []
    for sample in samples:
        weight, count = sample.weight, len(sample.people)
        errors = sample.people - weight * sample.model
        corrected, alone = sample.infer(weight), sample.infer(0)
        everything = np.concatenate([sample.model, sample.rest])
        found.append(
            [
                (corrected.difference, corrected.high - corrected.difference),
                (alone.difference, alone.high - alone.difference),
                (alone.difference, t_quantile(0.975, count) * sample.people.std(ddof=1) / count**0.5),
                (
                    corrected.difference,
                    1.96 * np.sqrt(errors.var() / count + weight**2 * sample.rest.var() / len(sample.rest)),
                ),
                (everything.mean(), 1.96 * everything.std() / len(everything) ** 0.5),
            ]
        )
    centres, reaches = np.transpose(found)
    names = ("corrected", "people", "t", "normal", "model")
    covered = np.mean(np.abs(centres - people.mean()) <= reaches, axis=1)
    return dict(zip(names, covered, strict=True)) | {
        f"{name} width": width for name, width in zip(names, 2 * reaches.mean(1), strict=True)
    }


def questions_needed(people: np.ndarray, width: float) -> int:
    """How many questions people would judge, without a model, for an interval of that mean width."""

    def narrow_enough(count: int) -> bool:
        spreads = random.choice(people, (TRIALS, count)).std(1, ddof=1)
        return bool(2 * t_quantile(0.975, count) * np.hypot(spreads / count**0.5, 1 / count).mean() <= width)

    return bisect_left(range(2, 1000), True, key=narrow_enough) + 2


def rows_for(name: str) -> Iterator[str]:
    pool, documents = pooled(name)
    arms = sorted(pool.discounts, key=lambda arm: (pool.relevant * pool.discounts[arm]).sum())
    cases = [(kind, size, None) for kind in JUDGES for size in (30, 100)] + [("favouring", 30, documents)]
    for kind, size, groups in cases:
        if size >= (len(documents) if groups is None else len(set(groups))) - 1:
            continue
        found, needed = [], []
        for worse, better in combinations(arms, 2):
            people = pool.difference(pool.relevant, better, worse)
            model = pool.difference(pool.judged(JUDGES[kind], worse), better, worse)
            found.append(outcomes(people, audits(people, model, size, groups)))
            needed.append(questions_needed(people, found[-1]["corrected width"]))
        mean = {key: np.mean([each[key] for each in found]) for key in found[0]}
        saved = (np.mean(needed) - size) * pool.present.sum(1).mean()
        cells = [
            f"{name}, {kind}, {size}{'' if groups is None else ' documents'}",
            *(f"{mean[key]:.1%} ({min(each[key] for each in found):.1%})" for key in ("corrected", "normal", "t")),
            f"{mean['model']:.1%}",
            *(f"{mean[f'{key} width']:.3f}" for key in ("corrected", "people", "t")),
            f"{saved:,.0f} ({1 - size / np.mean(needed):.0%})" if groups is None else "",
        ]
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    covers = "Covers: corrected | normal PPI++ | people, plain t | model"
    print(f"| Audit | {covers} | Width: corrected | people | people, plain t | Labels saved |\n|---{'|--:' * 8}|")
    for name in COLLECTIONS:
        for row in rows_for(name):
            print(row, flush=True)


if __name__ == "__main__":
    main()
