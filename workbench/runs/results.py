"""The results of a frozen protocol: rank, package, measure."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from workbench.cluster import mapping_on
from workbench.evaluation.analyse import analyse
from workbench.evaluation.decision import provisional_reasons
from workbench.progress import track
from workbench.protocol.exposure import assess_exposure
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.portable import Portable
from workbench.ranking.registry import kind_of
from workbench.runs.environment import environment, git_commit
from workbench.store.analysis import ArmCost
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.records import now
from workbench.store.runs import RunRecord, results_digest
from workbench.store.study import Study

#: Enough to repay weighing the terms of a batch, and few enough to share out and to show progress by.
BATCH_QUESTIONS = 1000


class Batch(NamedTuple):
    """One arm's work on some of the questions."""

    rankings: list[Ranking]
    packages: list[PackageRecord]
    seconds: float


@dataclass(frozen=True)
class Results:
    record: RunRecord
    rankings: list[Ranking]
    packages: list[PackageRecord]
    measures: list[dict[str, Any]]


def compute_results(study: Study, opened: OpenProtocol, scheduler: str | None = None) -> Results:
    frozen, started_at, timings = opened.frozen, now(), dict[str, float]()
    exposure = assess_exposure(study, opened.digest, frozen)
    with _timed(timings, "retrieve"), mapping_on(scheduler) as spread:
        tasks = _tasks(opened)
        done: dict[str, list[Batch]] = {arm.name: [] for arm in frozen.arms}
        batches = track(spread(Portable(_retrieve, opened), tasks), "Ranking and packing, batches", len(tasks))
        for (arm, _), batch in zip(tasks, batches, strict=True):
            done[arm].append(batch)
    rankings = [ranking for parts in done.values() for part in parts for ranking in part.rankings]
    packages = [package for parts in done.values() for part in parts for package in part.packages]
    with _timed(timings, "measure"):
        labelled_by = frozen.judgments.labelled_by if frozen.judgments else None
        model_labelled = opened.judgment_report.model_labelled(labelled_by)
        analysis, measures = analyse(
            questions=opened.questions,
            judgments=opened.judgments,
            leads=opened.leads,
            bindings=frozen.bindings,
            arms=frozen.arms,
            rankings=rankings,
            packages=packages,
            snapshot=opened.snapshot,
            candidates=frozen.candidates,
            measures=frozen.measures,
            rule=opened.rule,
            provisional=provisional_reasons(held_out=exposure.held_out, model_labelled=model_labelled),
        )
    record = RunRecord(
        started_at=started_at,
        protocol=frozen,
        protocol_digest=opened.digest,
        manifests=frozen.bindings,
        results_digest=results_digest(frozen.measures, rankings, (package.digest for package in packages), measures),
        analysis=analysis,
        exposure=exposure,
        judgment_report=opened.judgment_report,
        costs={arm.name: _cost(opened, arm, done[arm.name]) for arm in frozen.arms},
        environment=environment(),
        git_commit=git_commit(study.root),
        timings=timings,
    )
    return Results(record, rankings, packages, measures)


def _tasks(opened: OpenProtocol) -> list[tuple[str, slice]]:
    """Each arm with each batch. The first question goes alone, so that its time is the arm's cold latency."""
    count = len(opened.questions)
    batches = [slice(*ends) for ends in pairwise([0, *range(1, count, BATCH_QUESTIONS), count])]
    return [(arm.name, batch) for arm in opened.frozen.arms for batch in batches]


def _retrieve(opened: OpenProtocol, task: tuple[str, slice]) -> Batch:
    """The same rows for a question, whichever others are in its batch."""
    start, arm, questions = time.perf_counter(), task[0], opened.questions[task[1]]
    rankers, packer = opened.retriever.rankers, opened.retriever.packer
    rankings = rankers.rank(arm, questions, opened.frozen.depth)
    return Batch(rankings, packer.records(rankers, arm, questions, rankings), time.perf_counter() - start)


def _cost(opened: OpenProtocol, arm: FrozenArm, batches: Sequence[Batch]) -> ArmCost:
    first, *rest = batches
    later = sum(len(batch.rankings) for batch in rest)
    return ArmCost(
        card_index_bytes=_card_bytes(opened, arm),
        cold_ms=round(1000 * first.seconds, 3),
        warm_ms=round(1000 * sum(batch.seconds for batch in rest) / later, 3) if later else None,
    )


def _card_bytes(opened: OpenProtocol, arm: FrozenArm) -> int:
    """The stored size of the cards that the arm reads, and of what was derived for it."""
    names = tuple(f"{layer} cards" for layer in kind_of(arm).cards)
    derived = set(arm.derived.values())
    return sum(item.size for item in opened.frozen.objects if item.digest in derived or item.name.startswith(names))


@contextmanager
def _timed(timings: dict[str, float], step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timings[step] = round(time.perf_counter() - start, 3)
