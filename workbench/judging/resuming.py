"""Going on with a pool that was begun, rather than drawing an empty one beside it."""

from typing import NamedTuple

from workbench.judging.assessing import Judging
from workbench.judging.batches import pending
from workbench.judging.pools import drawn_before, make_pool, open_pool
from workbench.judging.status import run_id_of
from workbench.store.digests import short
from workbench.store.pools import Pool, PoolRequest
from workbench.store.runs import RunLike, find_run
from workbench.store.study import Study, StudyLike


class PoolSummary(NamedTuple):
    digest: str
    #: Such as `3fa9c1d2e4b0, from the run … at depth 10`, and `12 of 80 pairs labelled`.
    name: str
    progress: str
    #: It has labels, and pairs that are still to be decided or closed.
    unfinished: bool


def summaries(study: Study) -> list[PoolSummary]:
    """A summary of each pool, the most recently labelled first."""
    pools = [Judging(study.store, digest) for digest in study.store.readable(Pool)]
    pools.sort(key=lambda one: max((label.labelled_at.timestamp() for label in one.labels().values()), default=0))
    return [summary_of(judging) for judging in reversed(pools)]


def summary_of(judging: Judging) -> PoolSummary:
    outcomes, pairs = judging.outcomes(), judging.pairs
    labelled = sum(outcomes[pair].state != "unjudged" for pair in pairs)
    waiting = any(
        outcomes[pair].state in ("not sure", "differing") or not judging.labels(pair) for pair in pairs
    ) or bool(pending(judging).new)
    drawn = "of changed labels" if judging.pool.request.changed else f"at depth {judging.pool.request.depth}"
    name = f"{short(judging.digest)}, from the run {run_id_of(judging)} {drawn}"
    progress = f"{labelled:,} of {len(pairs):,} pairs labelled"
    return PoolSummary(judging.digest, name, progress, waiting and bool(judging.labels()))


def resume_pool(run: RunLike | None, depth: int, study: StudyLike = None) -> tuple[Judging, bool]:
    """A pool to judge, and whether it is the one asked for: the run's pool at this depth.

    If that has not been drawn yet and another pool is unfinished, the unfinished one is returned instead.
    """
    files = find_run(run, study)
    request = PoolRequest(run=files.seal_digest or "", depth=min(depth, files.record.protocol.depth), seed=0)
    if depth > 0 and drawn_before(files, request) is None:
        for summary in summaries(files.study):
            if summary.unfinished:
                return open_pool(summary.digest, files.study), False
    return open_pool(make_pool(files, depth=depth)), True
