"""Blind judging in a study: draw a pool from a run, follow its progress, and close its labels as judgments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from workbench.display import Block, Heading, Result, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.evaluation.judgments import resolve_judgments
from workbench.judging.assessing import Judging
from workbench.judging.batches import batches_of, close_batch, pending
from workbench.judging.labels import State, agreements
from workbench.judging.pooling import draw_pool
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.protocol.opened import OpenProtocol
from workbench.runs.rescoring import preview
from workbench.store.catalogue import load_catalogue
from workbench.store.digests import hex_of, short
from workbench.store.pools import Label, Pool, PoolRequest
from workbench.store.protocols import FrozenProtocol
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.seals import Seal, sealed_id
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study
from workbench.store.views import Binding

#: Not relevant, helps, answers: the scale of a study that has no judgments yet.
DEFAULT_TOP_GRADE = 2
#: Fewer digits of a pool's id are too easily another pool's.
_SHORTEST_ID = 6


@dataclass(frozen=True, repr=False)
class PoolStatus(Result):
    """Progress, agreement and the differences that wait. It names no arm, rank or score."""

    judging: Judging

    @property
    def pool_id(self) -> str:
        return short(self.judging.digest)

    def to_json(self) -> dict[str, Any]:
        judging = self.judging
        states = Counter(found.state for found in judging.outcomes().values())
        waiting = pending(judging)
        return {
            "pool_id": self.pool_id,
            "run_id": _run_id(judging),
            "questions": len(judging.pool.questions),
            "pairs": len(judging.pairs),
            "top_grade": judging.pool.top_grade,
            "states": {state: states[state] for state in get_args(State)},
            "assessors": [
                {"assessor": one.name, "kind": one.kind, **judging.progress(one)._asdict()} for one in judging.assessors
            ],
            "agreement": [found._asdict() for found in agreements(judging.labels())],
            "differences": [
                {
                    "question_id": pair[0],
                    "unit_id": pair[1],
                    "labels": sorted(map(said, judging.labels(pair).values())),
                }
                for pair in judging.differences()
            ],
            "batches": len(batches_of(judging)),
            "ready_to_close": len(waiting.new),
            "reopened": [list(pair) for pair in waiting.reopened],
        }

    def blocks(self) -> Iterator[Block]:
        facts = self.to_json()
        yield Heading(f"Pool {self.pool_id}")
        yield (
            f"{plural(facts['pairs'], 'pair')} for {plural(facts['questions'], 'question')}, from the run "
            f"{facts['run_id']}. Grades run from 0 to {facts['top_grade']}."
        )
        yield Table("Pairs", [facts["states"] | {"ready to close": facts["ready_to_close"]}])
        yield Table("Assessors", facts["assessors"])
        yield Table("Agreement", facts["agreement"])
        yield Table("Differences to settle", facts["differences"])
        if facts["reopened"]:
            yield (
                f"Undone or disputed since they were closed: {plural(len(facts['reopened']), 'pair')}. "
                "The manifest keeps their grades until they are decided and closed again."
            )


@dataclass(frozen=True, repr=False)
class Pools(Result):
    pools: Sequence[PoolStatus]

    def to_json(self) -> list[dict[str, Any]]:
        keys = ("pool_id", "run_id", "questions", "pairs", "ready_to_close", "batches")
        return [{key: facts[key] for key in keys} for facts in (pool.to_json() for pool in self.pools)]

    def blocks(self) -> Iterator[Block]:
        yield (
            Table("Pools", self.to_json()) if self.pools else "This study has no pool. `workbench pool draw` makes one."
        )


@dataclass(frozen=True, repr=False)
class ClosedBatch(Result):
    status: PoolStatus
    #: `None` where nothing was decided since the last batch.
    binding: Binding | None
    closed: int

    def to_json(self) -> dict[str, Any]:
        version = self.binding.model_dump(mode="json") if self.binding else {}
        return {"closed": self.closed, **version, **self.status.to_json()}

    def blocks(self) -> Iterator[Block]:
        yield from self.status.blocks()
        if self.binding is None:
            yield "Nothing has been decided since the last batch, so nothing was appended."
            return
        yield (
            f"Closed {plural(self.closed, 'pair')} into {self.binding}, which has "
            f"{plural(self.binding.entry_count, 'judgment')}. Pairs that are unjudged, not sure or differing stay open."
        )
        yield f"To score the run with them: workbench reanalyse {_run_id(self.status.judging)} --corrected-as-of now"
        yield (
            f'To use them in a protocol: cohort = "{self.binding.cohort}", version = {self.binding.version} and '
            'labelled_by = "people" or "model" under [judgments], with no path.'
        )


#: How a caller names a pool: itself, its id, or `None` for the study's only one.
PoolLike = Judging | PoolStatus | str | None


def make_pool(
    run: RunLike | None = None,
    *,
    depth: int = 10,
    seed: int = 0,
    questions: Sequence[str] = (),
    rejudge: bool = False,
    study: StudyLike = None,
) -> PoolStatus:
    """Pools the top `depth` units of every arm, less the pairs already judged unless `rejudge`.

    The same request gives the same pool again, with its labels, and so it does for another run of the same frozen
    protocol. A pool counts as exposure of its questions.
    """
    files = find_run(run, study)
    frozen = files.record.protocol
    if depth < 1 or not 0 <= seed < 2**53:
        raise InputError("A pool needs a depth of at least 1, and a seed from 0 to 2^53 - 1.")
    request = PoolRequest(
        run=files.seal_digest or "",
        depth=min(depth, frozen.depth),
        seed=seed,
        only=tuple(sorted(set(questions))),
        rejudge=rejudge,
    )
    store = files.store
    with store.lock():
        digest = _drawn_before(files, request)
        if digest is None:
            pool = _draw(files, request)
            record_exposure(store, (question.text for question in pool.questions), settings_digest(frozen), "pool")
            digest = store.append(pool)
    return PoolStatus(_open(store, digest))


def open_pool(pool: PoolLike = None, study: StudyLike = None) -> Judging:
    """The pool, ready to be judged."""
    if isinstance(pool, Judging):
        return pool
    if isinstance(pool, PoolStatus):
        return pool.judging
    store = open_study(study).store
    known = list(store.records(Pool))
    if not known:
        raise InputError("This study has no pool. `workbench pool draw` makes one.")
    start = "" if pool is None else hex_of(pool.strip().lower())
    found = [digest for digest in known if hex_of(digest).startswith(start)]
    if len(found) == 1 and (pool is None or len(start) >= _SHORTEST_ID):
        return _open(store, found[0])
    cause = "This study has several pools." if pool is None else f'"{pool}" is not the id of a pool in this study.'
    raise InputError(f"{cause} Name one of these with --pool: {', '.join(map(short, known))}.")


def pool_status(pool: PoolLike = None, study: StudyLike = None) -> PoolStatus:
    judging = open_pool(pool, study)
    judging.refresh()
    return PoolStatus(judging)


def list_pools(study: StudyLike = None) -> Pools:
    store = open_study(study).store
    return Pools([PoolStatus(Judging(store, digest)) for digest in store.records(Pool)])


def close_pool(pool: PoolLike = None, study: StudyLike = None) -> ClosedBatch:
    """Appends the pairs that are agreed or settled as one manifest version. Judging can go on afterwards."""
    judging = open_pool(pool, study)
    frozen = judging.store.record(FrozenProtocol, judging.pool.protocol)
    with judging.store.lock():
        judging.refresh()
        new = pending(judging).new
        bound = frozen.judgments.binding if frozen.judgments else None
        binding = close_batch(judging, new, frozen.questions.binding, bound) if new else None
    return ClosedBatch(PoolStatus(judging), binding, len(new))


def _drawn_before(run: RunFiles, request: PoolRequest) -> str | None:
    """Every run of a frozen protocol ranks alike, so running it again must not hide a half-judged pool."""
    alike = {
        pool.request.run: digest
        for digest, pool in sorted(run.store.records(Pool).items())
        if pool.protocol == run.record.protocol_digest
        and pool.request.model_copy(update={"run": request.run}) == request
    }
    return alike.get(request.run) or next(iter(alike.values()), None)


def _draw(run: RunFiles, request: PoolRequest) -> Pool:
    opened = OpenProtocol(run.store, run.record.protocol_digest)
    asked = {question.question_id: question for question in opened.questions}
    if unknown := [key for key in request.only if key not in asked]:
        raise InputError(f'The run has no question "{unknown[0]}".{did_you_mean(unknown[0], asked)}')
    # As corrected now, so that what earlier pools have closed is not judged twice.
    _, *labels = preview(run, corrected_as_of="now").record.manifests
    judgments, _ = resolve_judgments(run.store, labels[0] if labels else None, opened.questions, opened.snapshot)
    judged = set() if request.rejudge else {(judgment.question_id, judgment.unit_id) for judgment in judgments}
    chosen = [question for key, question in asked.items() if key in request.only or not request.only]
    pooled = draw_pool(chosen, run.rankings, depth=request.depth, seed=request.seed, judged=judged)
    if not pooled:
        raise InputError(f"No unjudged unit is among the top {request.depth}. Go deeper, or use --rejudge.")
    return Pool(
        request=request,
        protocol=opened.digest,
        snapshot=opened.snapshot.digest,
        # A new scale would be a new regime, so a pool keeps to that of the judgments which it adds to.
        top_grade=max(1, *(judgment.grade for judgment in opened.judgments)) if opened.judgments else DEFAULT_TOP_GRADE,
        questions=pooled,
    )


def _open(store: Store, digest: str) -> Judging:
    frozen = store.record(FrozenProtocol, store.record(Pool, digest).protocol)
    entries = load_catalogue(store, frozen.corpus.catalogue).entries
    return Judging(store, digest, {key: entry.title for key, entry in entries.items()})


def _run_id(judging: Judging) -> str:
    digest = judging.pool.request.run
    return sealed_id(digest, judging.store.record(Seal, digest))


def said(label: Label) -> str:
    """`Ann: 2 answers`, `bot (model): not sure`."""
    who = label.assessor + " (model)" * (label.assessor_kind == "model") + " (settling)" * bool(label.settles)
    return f"{who}: {'not sure' if label.grade is None else label.grade} {label.role}".rstrip()
