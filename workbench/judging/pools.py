"""Blind judging in a study: draw a pool from a run, follow its progress, and close its labels as judgments."""

from collections.abc import Sequence

from workbench.errors import CheckError, InputError, did_you_mean
from workbench.evaluation.usability import unscored_questions
from workbench.judging.assessing import Judging
from workbench.judging.batches import close_batch, pending
from workbench.judging.changed import changed_labels
from workbench.judging.pooling import decisive_units, draw_pool
from workbench.judging.status import ClosedBatch, Pools, PoolStatus
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.protocol.opened import OpenProtocol
from workbench.runs.rescoring import preview
from workbench.store.arms import Ranking
from workbench.store.catalogue import load_catalogue
from workbench.store.digests import hex_of, short
from workbench.store.pools import Pool, PoolRequest
from workbench.store.protocols import FrozenProtocol
from workbench.store.references import JUDGING, store_faults
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study

#: Not relevant, helps, answers: the scale of a study that has no judgments yet.
DEFAULT_TOP_GRADE = 2
#: Fewer digits of a pool's id are too easily another pool's.
_SHORTEST_ID = 6


#: How a caller names a pool: itself, its id, or `None` for the study's only one.
PoolLike = Judging | PoolStatus | str | None


def make_pool(
    run: RunLike | None = None,
    *,
    depth: int = 10,
    seed: int = 0,
    questions: Sequence[str] = (),
    rejudge: bool = False,
    decisive: bool = False,
    changed: bool = False,
    study: StudyLike = None,
) -> PoolStatus:
    """Collects the top units of every arm for judging. The study records that their questions have been seen.

    The same request gives the same pool again, with its labels, even for another run of the same frozen protocol.

    Args:
        run: A run, its folder or its id. By default the study's newest.
        depth: How many of each arm's top units to take for each question.
        seed: Shuffles the order in which units are shown.
        questions: Pool only the questions with these ids.
        rejudge: Include the pairs of question and unit that already have a judgment.
        decisive: Pool just the pairs that could change a verdict, as deep as the deciding measure looks.
        changed: Pool the labels that `carry` left behind because their words had changed, each with both texts.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3, questions=["q01", "q02"])
    >>> sorted(pool.judging.questions)
    ['q01', 'q02']
    """
    files = find_run(run, study)
    frozen = files.record.protocol
    if depth < 1 or not 0 <= seed < 2**53:
        raise InputError("A pool needs a depth of at least 1, and a seed from 0 to 2^53 - 1.")
    if decisive and rejudge:
        raise InputError("--decisive pools unjudged pairs, and --rejudge judged ones. Give one of them.")
    if changed and (decisive or rejudge):
        raise InputError("--changed pools the labels that were not carried. Give it without --decisive and --rejudge.")
    request = PoolRequest(
        run=files.seal_digest or "",
        depth=frozen.depth if decisive or changed else min(depth, frozen.depth),
        seed=seed,
        only=tuple(sorted(set(questions))),
        rejudge=rejudge,
        decisive=decisive,
        changed=changed,
    )
    store = files.store
    with store.lock():
        digest = drawn_before(files, request)
        if digest is None:
            pool = _draw(files, request)
            record_exposure(store, (question.text for question in pool.questions), settings_digest(frozen), "pool")
            digest = store.append(pool)
    return PoolStatus(_open(store, digest))


def open_pool(pool: PoolLike = None, study: StudyLike = None) -> Judging:
    """Opens a pool, to read its pairs of question and unit and to label them from Python.

    Args:
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.open_pool(workbench.make_pool(depth=3).pool_id)
    >>> ada, pair = workbench.Assessor("Ada"), pool.pairs[0]
    >>> pool.label(ada, pair, grade=2)
    True
    >>> pool.label_by(ada, pair).grade
    2
    """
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
    """How far each assessor has got with a pool, and how well they agree.

    Args:
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.open_pool(workbench.make_pool(depth=3))
    >>> _ = pool.label(workbench.Assessor("Ada"), pool.pairs[0], grade=2)
    >>> workbench.pool_status().judging.assessors
    [Assessor(name='Ada', kind='person')]
    """
    judging = open_pool(pool, study)
    judging.refresh()
    return PoolStatus(judging)


def list_pools(study: StudyLike = None) -> Pools:
    store = open_study(study).store
    return Pools([PoolStatus(Judging(store, digest)) for digest in store.records(Pool)])


def close_pool(pool: PoolLike = None, study: StudyLike = None) -> ClosedBatch:
    """Adds the pairs that are agreed or settled to the judgments, as one manifest version.

    Judging can go on afterwards. Where two clones of the study have each closed a batch, that version also merges
    theirs.

    Args:
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.open_pool(workbench.make_pool(depth=3))
    >>> _ = pool.label(workbench.Assessor("Ada"), pool.pairs[0], grade=2)
    >>> batch = workbench.close_pool(pool)
    >>> batch.closed, batch.binding.version
    (1, 2)
    """
    judging = open_pool(pool, study)
    with judging.store.lock():
        judging.refresh()
        for fault in store_faults(judging.store, JUDGING):
            raise CheckError(f"Nothing was closed, as a label may be missing. {fault}")
        waiting = pending(judging)
        binding = close_batch(judging, waiting) if waiting.new or waiting.sides else None
    return ClosedBatch(PoolStatus(judging), binding, len(waiting.new), waiting.sides, waiting.disputed)


def drawn_before(run: RunFiles, request: PoolRequest) -> str | None:
    """The digest of a pool drawn with this request from any run of the same frozen protocol, preferably this run.

    All such runs rank alike, so a rerun should find the half-judged pool and not start an empty one.
    """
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
    now = preview(run, corrected_as_of="now").record
    bindings = [opened.bindings[0], *now.manifests[1:]]
    corrected = OpenProtocol(run.store, opened.digest, bindings, extent=now.extent)
    judgments = corrected.judgments
    judged = set() if request.rejudge else {(judgment.question_id, judgment.unit_id) for judgment in judgments}
    chosen = [question for key, question in asked.items() if key in request.only or not request.only]
    rankings = decisive_units(run, corrected.scorer, now.analysis) if request.decisive else run.rankings
    changed = changed_labels(run.store, opened.frozen) if request.changed else {}
    if request.changed:
        rankings = [Ranking("", question_id, [unit_id], ()) for question_id, unit_id in changed]
    pooled = draw_pool(chosen, rankings, depth=request.depth, seed=request.seed, judged=judged)
    if not pooled and request.changed:
        raise InputError(
            "No label of this run waits to be judged again. `workbench carry` finds those whose words have changed; "
            "then freeze, run, and draw the pool from that run."
        )
    if not pooled and request.decisive:
        raise InputError("No unjudged unit could change a verdict, so there is nothing to pool with --decisive.")
    # Once all is judged, a pool of no pairs still serves to search for the answers that every arm missed.
    if not pooled and not (judgments and unscored_questions(chosen, judgments).unanswered):
        raise InputError(f"No unjudged unit is among the top {request.depth}. Go deeper, or use --rejudge.")
    grades = [*(judgment.grade for judgment in opened.judgments), *(label.grade for label in changed.values())]
    return Pool(
        request=request,
        protocol=opened.digest,
        snapshot=opened.snapshot.digest,
        # A new scale would be a new regime, so a pool keeps to that of the judgments which it adds to.
        top_grade=max([1 if opened.judgments else DEFAULT_TOP_GRADE, *grades]),
        questions=pooled,
    )


def _open(store: Store, digest: str) -> Judging:
    frozen = store.record(FrozenProtocol, store.record(Pool, digest).protocol)
    entries = load_catalogue(store, frozen.corpus.catalogue).entries
    return Judging(store, digest, {key: entry.title for key, entry in entries.items()})
