"""The results of a frozen protocol: rank, package, measure."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, NamedTuple

from workbench.cluster import mapping_on
from workbench.cores import collector_paused, in_halves
from workbench.progress import track
from workbench.protocol.exposure import assess_exposure
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.portable import Portable
from workbench.ranking.terms import THREADED_UNITS
from workbench.runs.environment import environment, git_commit
from workbench.store.analysis import ArmCost
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.packages import PackageRecord
from workbench.store.records import now
from workbench.store.runs import RunRecord, results_digest
from workbench.store.study import Study

#: Enough to repay weighing the terms of a batch, and few enough to share out and to show progress by.
BATCH_QUESTIONS = 1000
#: From this many packages, a second process saves more than it costs to start it and to hand its records over.
SHARED_PACKAGES = 500


class Task(NamedTuple):
    arm: str
    #: Positions among the protocol's questions.
    start: int
    stop: int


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


@collector_paused()
def compute_results(study: Study, opened: OpenProtocol, scheduler: str | None = None) -> Results:
    frozen, started_at, timings = opened.frozen, now(), dict[str, float]()
    exposure = assess_exposure(study, opened.digest, frozen)
    with _timed(timings, "retrieve"):
        done = _batches(opened, scheduler)
    rankings = [ranking for parts in done.values() for part in parts for ranking in part.rankings]
    packages = [package for parts in done.values() for part in parts for package in part.packages]
    with _timed(timings, "measure"):
        analysis, measures = opened.analyse(rankings, packages, held_out=exposure.held_out)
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


def _batches(opened: OpenProtocol, scheduler: str | None) -> dict[str, list[Batch]]:
    """By arm, in the order of the questions."""
    work, tasks = Portable(_retrieve, opened), _tasks(opened)
    done: dict[str, list[Batch]] = {arm.name: [] for arm in opened.frozen.arms}
    with mapping_on(scheduler) as spread:
        # In a large corpus, ranking has both cores already, and a second process would double its memory.
        if scheduler or len(opened.snapshot) >= THREADED_UNITS:
            batches = spread(work, tasks)
        else:
            # The first questions build the indexes, which the second process then inherits.
            first, rest = tasks[: len(done)], tasks[len(done) :]
            sizes = [task.stop - task.start for task in rest]
            batches = chain(map(work, first), in_halves(work, rest, sizes, SHARED_PACKAGES))
        for task, batch in zip(tasks, track(batches, "Ranking and packing, batches", len(tasks)), strict=True):
            done[task.arm].append(batch)
    return done


def _tasks(opened: OpenProtocol) -> list[Task]:
    """Equal batches, each with each arm. The first question goes alone, so that its time is the arm's cold latency."""
    later = len(opened.questions) - 1
    count = math.ceil(later / BATCH_QUESTIONS)
    ends = [0, 1, *(1 + later * number // count for number in range(1, count + 1))]
    return [Task(arm.name, *batch) for batch in pairwise(ends) for arm in opened.frozen.arms]


def _retrieve(opened: OpenProtocol, task: Task) -> Batch:
    """The same rows for a question, whichever others are in its batch."""
    start, arm, questions = time.perf_counter(), task.arm, opened.questions[task.start : task.stop]
    rankers, packer = opened.retriever.rankers, opened.retriever.packer
    rankings = rankers.rank(arm, questions, opened.frozen.depth)
    return Batch(rankings, packer.records(rankers, arm, questions, rankings), time.perf_counter() - start)


def _cost(opened: OpenProtocol, arm: FrozenArm, batches: Sequence[Batch]) -> ArmCost:
    first, *rest = batches
    later = sum(len(batch.rankings) for batch in rest)
    sizes = {item.digest: item.size for item in opened.frozen.objects}
    return ArmCost(
        card_index_bytes=opened.retriever.rankers.card_bytes(arm, sizes),
        cold_ms=round(1000 * first.seconds, 3),
        warm_ms=round(1000 * sum(batch.seconds for batch in rest) / later, 3) if later else None,
    )


@contextmanager
def _timed(timings: dict[str, float], step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    timings[step] = round(time.perf_counter() - start, 3)
