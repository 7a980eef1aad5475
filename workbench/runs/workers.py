"""Where a run's batches of questions are worked on: here, in a second process too, or on a Dask cluster."""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple, TypeVar

from workbench.cluster import MapFunction, mapping_on
from workbench.cores import in_halves
from workbench.progress import track
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.portable import Portable
from workbench.ranking.searcher import THREADED_UNITS
from workbench.runs.clock import Clock

Row = TypeVar("Row")
Outcome = TypeVar("Outcome")
#: From an arm's name and a row for each of some questions, to an outcome for each. An outcome must not depend on
#: which other questions are in the batch.
Work = Callable[[OpenProtocol, str, Sequence[Row]], list[Outcome]]

#: Large enough to spread the cost of weighting a batch's terms, and small enough to share out and show progress.
BATCH_QUESTIONS = 1000
#: From this many rows, a second process saves more than it costs to start it and to hand its outcomes over.
SHARED_ROWS = 500


class Batch(NamedTuple):
    work: Work[Any, Any]
    arm: str
    rows: Sequence[Any]


class Workers:
    def __init__(self, opened: OpenProtocol, cluster: MapFunction | None) -> None:
        self.clock = Clock()
        self._opened, self._cluster, self._do = opened, cluster, Portable(_timed, opened)

    def map(self, doing: str, work: Work[Row, Outcome], rows: Mapping[str, Sequence[Row]]) -> dict[str, list[Outcome]]:
        """By arm, the outcome of `work` for each row. An arm has a row for each of the protocol's questions."""
        bounds = pairwise(_batch_ends(len(self._opened.questions)))
        batches = [Batch(work, arm, own[start:stop]) for start, stop in bounds for arm, own in rows.items()]
        done: dict[str, list[Outcome]] = {arm: [] for arm in rows}
        finished = track(self._spread(batches), f"{doing}, batches", len(batches))
        for batch, (outcomes, seconds) in zip(batches, finished, strict=True):
            times = self.clock.later_questions if done[batch.arm] else self.clock.first_question
            times[batch.arm] += seconds
            done[batch.arm] += outcomes
        return done

    def _spread(self, batches: Sequence[Batch]) -> Iterator[tuple[list[Any], float]]:
        if self._cluster:
            return self._cluster(self._do, batches)
        # In a large corpus, ranking has both cores already, and a second process would double its memory.
        if len(self._opened.snapshot) >= THREADED_UNITS:
            return map(self._do, batches)
        # Each arm's first question builds its indexes, which the second process then inherits.
        arms = len(self._opened.frozen.arms)
        first, rest = batches[:arms], batches[arms:]
        return chain(map(self._do, first), in_halves(self._do, rest, [len(batch.rows) for batch in rest], SHARED_ROWS))


@contextmanager
def workers_for(opened: OpenProtocol, scheduler: str | None) -> Iterator[Workers]:
    with mapping_on(scheduler) as cluster:
        workers = Workers(opened, cluster if scheduler else None)
        with workers.clock.step("retrieve"):
            yield workers


def _batch_ends(questions: int) -> list[int]:
    """Equal batches, after the first question. That goes alone, so that its time is the arm's cold latency."""
    later = questions - 1
    count = math.ceil(later / BATCH_QUESTIONS)
    return [0, 1, *(1 + later * number // count for number in range(1, count + 1))]


def _timed(opened: OpenProtocol, batch: Batch) -> tuple[list[Any], float]:
    start = time.perf_counter()
    return batch.work(opened, batch.arm, batch.rows), time.perf_counter() - start
