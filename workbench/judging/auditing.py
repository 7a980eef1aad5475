"""Drawing the random sample of questions on which people check a model's labels."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Heading, Result, plural
from workbench.errors import InputError
from workbench.evaluation.judgments import Places, labels_of
from workbench.judging.assessing import Judging
from workbench.judging.audit_labels import audit_progress
from workbench.judging.pools import PoolLike, open_pool
from workbench.protocol.opened import OpenProtocol
from workbench.runs.rescoring import preview
from workbench.store.audits import Audit, EarlierJudgment, audit_of
from workbench.store.digests import bulk_json, short
from workbench.store.runs import find_run
from workbench.store.study import Study, StudyLike


@dataclass(frozen=True, repr=False)
class AuditSample(Result):
    judging: Judging
    audit: Audit
    #: Whether this call made it larger.
    enlarged: bool

    def to_json(self) -> dict[str, Any]:
        judging, progress = self.judging, audit_progress(self.judging)
        return {
            "pool_id": short(judging.digest),
            "seed": self.audit.seed,
            "question_ids": self.audit.question_ids,
            "questions": len(judging.questions),
            "pairs": len(judging.pairs_for(None)),
            "left": len(progress.ungraded) + len(progress.differing),
            "enlarged": self.audit.enlarges is not None,
        }

    def sentence(self) -> str:
        facts = self.to_json()
        return (
            f"{'Enlarged the audit to' if self.enlarged else 'The audit has'} {len(facts['question_ids']):,} of "
            f"{plural(facts['questions'], 'question')}, drawn with the seed {facts['seed']}. People judge their "
            f"{plural(facts['pairs'], 'pair')}, of which {facts['left']:,} are left."
        )

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"Audit of the pool {short(self.judging.digest)}")
        yield self.sentence()
        yield ", ".join(self.audit.question_ids)
        yield (
            "The judging notebook, `workbench pool next` and `pool export` now give people just these. "
            "When they are done: `workbench pool estimate`."
        )


def audit_pool(size: int, *, seed: int | None = None, pool: PoolLike = None, study: StudyLike = None) -> AuditSample:
    """Records a random sample of the pool's questions for people to judge, as a check on a model's labels.

    Args:
        size: How many questions. A greater size enlarges an earlier sample. Where the protocol groups its questions,
            whole groups are drawn until they hold this many.
        seed: Chooses the sample. It is 0 unless it is given, and cannot change afterwards.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> len(workbench.audit_pool(5, pool=workbench.make_pool(depth=3)).audit.question_ids)
    5
    """
    judging = open_pool(pool, study)
    store = judging.store
    with store.lock():
        judging.refresh()
        digest, before = audit_of(store, judging.digest) or (None, None)
        seed = (before.seed if before else 0) if seed is None else seed
        opened = OpenProtocol(store, judging.pool.protocol)
        _check(judging, opened, size, seed)
        drawn = draw_sample(list(judging.questions), opened.groups or {}, size, seed)
        judged = {label.question_id for label in judging.labels().values() if label.assessor_kind == "person"}
        if before and (seed != before.seed or len(drawn) < len(before.question_ids)):
            raise InputError(
                f"This pool has an audit of {plural(len(before.question_ids), 'question')} with the seed "
                f"{before.seed}. It can be enlarged, but not drawn again or made smaller: that would choose the sample."
            )
        if before and drawn == before.question_ids:
            return AuditSample(judging, before, enlarged=False)
        if judged and not before:
            raise InputError(
                f'People have already judged {plural(len(judged), "question")} of this pool, such as "{min(judged)}", '
                "and an audit is drawn before anyone judges. Withdraw those labels with `workbench pool undo`, or "
                f"audit a new pool: `workbench pool draw --seed {judging.pool.request.seed + 1}`."
            )
        new = drawn[len(before.question_ids) :] if before else drawn
        # In a related pool too, whose labels count here.
        judged |= {
            label.question_id
            for pair in judging.pooled
            for label in judging.labels(pair).values()
            if label.assessor_kind == "person"
        }
        audit = Audit(
            pool=judging.digest,
            seed=seed,
            question_ids=drawn,
            enlarges=digest,
            judged_before=[*(before.judged_before if before else ()), *(key for key in new if key in judged)],
            earlier=before.earlier if before else _earlier(judging),
        )
        store.append(audit)
        judging.refresh()
    return AuditSample(judging, audit, enlarged=before is not None)


def draw_sample(question_ids: Sequence[str], groups: Mapping[str, str], size: int, seed: int) -> list[str]:
    """Whole groups in the seed's order, at least two, until they hold `size` questions."""
    members = defaultdict(list)
    for key in question_ids:
        name = ["group", groups[key]] if key in groups else ["question", key]
        members[hashlib.sha256(bulk_json([seed, *name])).digest()].append(key)
    if len(members) < 2:
        raise InputError("This pool has a single question, or a single group of them. An audit needs at least two.")
    drawn: list[str] = []
    for number, lot in enumerate(sorted(members)):
        if number < 2 or len(drawn) < size:
            drawn += members[lot]
    return drawn


def _check(judging: Judging, opened: OpenProtocol, size: int, seed: int) -> None:
    if not 2 <= size <= len(judging.questions):
        raise InputError(
            f"The size of an audit is a number of questions, from 2 to the {len(judging.questions):,} of this pool."
        )
    if not 0 <= seed < 2**53:
        raise InputError("An audit needs a seed from 0 to 2^53 - 1.")
    if judging.pool.request.decisive or judging.pool.request.changed:
        raise InputError("A pool drawn with --decisive or --changed leaves out top units. Draw a whole one to audit.")
    if not any(arm.builds_on for arm in opened.frozen.arms):
        raise InputError("No arm of this run builds on another, so there is no difference for an audit to correct.")


def _earlier(judging: Judging) -> list[EarlierJudgment]:
    """The judgments of pairs outside the pool, each on its whole unit. A pool that judges again starts from none."""
    store, request = judging.store, judging.pool.request
    if request.rejudge:
        return []
    run = find_run(request.run, Study(store.root.parent))
    now, own = preview(run, corrected_as_of="now").record, run.record.manifests
    opened = OpenProtocol(store, judging.pool.protocol, [own[0], *now.manifests[1:]], now.labelled_by, now.extent)
    places, by_model = Places(judging.snapshot), set[tuple[str, str]]()
    for label in labels_of(store, next(iter(now.manifests[1:]), None), *own[1:]):
        if (label.labelled_by or opened.labelled_by) != "people":
            by_model.update((label.question_id, unit_id) for unit_id in places.units_of(label, opened.extent))
    return [
        EarlierJudgment(**one._asdict(), labelled_by="model" if one[:2] in by_model else "people")
        for one in sorted(opened.judgments)
        if one.question_id in judging.questions and one.unit_id in judging.snapshot.positions
        if one[:2] not in judging.pooled
    ]
