"""What a pool shows of itself: progress, agreement, differences, and what closing did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from workbench.display import Block, Heading, Result, Table, plural
from workbench.judging.assessing import Judging
from workbench.judging.audit_labels import audit_progress
from workbench.judging.batches import batches_of, corrected_since, differences, pending
from workbench.judging.labels import Pair, State, agreements
from workbench.judging.related import why_ended
from workbench.judging.unanswered import Unanswered, unanswered
from workbench.store.digests import short
from workbench.store.pools import Label
from workbench.store.questions import NO_ANSWER
from workbench.store.seals import Seal, sealed_id
from workbench.store.views import Binding

#: The questions that a sentence names. The JSON has them all.
_LISTED = 12


@dataclass(frozen=True, repr=False)
class PoolStatus(Result):
    """Progress, agreement and the differences that wait. It names no arm, rank or score."""

    judging: Judging

    @property
    def pool_id(self) -> str:
        return short(self.judging.digest)

    def to_json(self) -> dict[str, Any]:
        judging = self.judging
        states = Counter(found.state for pair, found in judging.outcomes().items() if pair[1] != NO_ANSWER)
        waiting, lacking = pending(judging), unanswered(judging)
        audit, labels = audit_progress(judging) if judging.audited else None, judging.labels()
        # Until people have graded the whole audit, nothing may tell them what the model gave.
        hidden = judging.audited if audit and audit.ungraded else set()
        shown = {key: one for key, one in labels.items() if one.assessor_kind == "person" or not hidden}
        lacking = Unanswered(*([key for key in ids if key not in hidden] for ids in lacking))
        return {
            "pool_id": self.pool_id,
            "run_id": run_id_of(judging),
            "questions": len(judging.pool.questions),
            "pairs": len(judging.pairs),
            "added": [list(pair) for pair in judging.added],
            "top_grade": judging.pool.top_grade,
            "states": {state: states[state] for state in get_args(State)},
            "assessors": [
                {"assessor": one.name, "kind": one.kind, **judging.progress(one)._asdict()} for one in judging.assessors
            ],
            "agreement": [found._asdict() for found in agreements(shown)],
            "differences": [
                {"question_id": pair[0], "unit_id": pair[1], "labels": opinions(judging, pair, sides)}
                for pair, sides in differences(judging, waiting).items()
            ],
            "audit": audit and {"questions": len(judging.audited), "unfinished": list(audit.what_is_left())},
            "batches": len(batches_of(judging)),
            "ready_to_close": len(waiting.new),
            "reopened": [list(pair) for pair in waiting.reopened],
            "corrected_since": [list(pair) for pair in corrected_since(judging, waiting)],
            "sides_to_merge": waiting.sides,
            "unanswered": lacking.open,
            "no_answer": lacking.no_answer,
            "no_answer_contradicted": lacking.contradicted,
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
        if facts["differences"]:
            yield f"To decide one: workbench pool settle QUESTION UNIT GRADE --assessor NAME --pool {self.pool_id}"
        if audit := facts["audit"]:
            left = " ".join(audit["unfinished"]) or "It is finished: `workbench pool estimate`."
            yield f"The pool has an audit of {plural(audit['questions'], 'question')}. {left}"
        if ended := why_ended(self.judging.store, self.judging.pool):
            yield ended
        yield from _on_missed(facts)
        if facts["sides_to_merge"]:
            yield (
                f"The judgments have a fork with {facts['sides_to_merge']} sides, as after a merge in git. "
                f"`workbench pool close --pool {self.pool_id}` merges them."
            )
        if corrected := facts["corrected_since"]:
            yield (
                f"Regraded or removed by a later correction, which stands: {plural(len(corrected), 'pair')}, such as "
                f"{' '.join(corrected[0])}. `workbench manifest diff` gives the reasons."
            )
        if facts["reopened"]:
            yield (
                f"Undone or disputed since they were closed: {plural(len(facts['reopened']), 'pair')}. "
                "Until they are decided and closed again, the manifest keeps their grades; or, where two clones closed "
                "different grades, what it had before either."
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
    #: The sides of a fork that were merged, and the pairs on which they conflict that are still undecided.
    merged: int = 0
    disputed: Sequence[Pair] = ()

    def to_json(self) -> dict[str, Any]:
        version = self.binding.model_dump(mode="json") if self.binding else {}
        fork = {"merged": self.merged, "disputed": [list(pair) for pair in self.disputed]}
        return {"closed": self.closed, **fork, **version, **self.status.to_json()}

    def blocks(self) -> Iterator[Block]:
        yield from self.status.blocks()
        if self.binding is None:
            yield "Nothing has been decided since the last batch, so nothing was appended."
            return
        listed = set(self.status.judging.differences())
        rows = [{"question_id": pair[0], "unit_id": pair[1]} for pair in self.disputed if pair not in listed]
        yield Table("Also closed with different grades, and left as before the fork", rows)
        merged = f"Merged {self.merged} sides of a fork" if self.merged else ""
        closed = f"{' and closed' if merged else 'Closed'} {plural(self.closed, 'pair')}" if self.closed else ""
        yield (
            f"{merged}{closed} into {self.binding}, which has {plural(self.binding.entry_count, 'judgment')}. "
            "Pairs that are unjudged, not sure or differing stay open."
        )
        yield f"To score the run with them: workbench reanalyse {run_id_of(self.status.judging)} --corrected-as-of now"
        yield (
            f'To use them in a protocol: cohort = "{self.binding.cohort}", version = {self.binding.version} and '
            'labelled_by = "people" or "model" under [judgments], with no path.'
        )


def _on_missed(facts: Mapping[str, Any]) -> Iterator[str]:
    if facts["added"]:
        yield f"Found by an assessor's own search: {plural(len(facts['added']), 'pair')}."
    sentences = {
        "unanswered": "With no relevant unit so far, and so left out of the means: {}. Look for an answer with "
        "`workbench pool search QUESTION WORDS`, then use `pool add` or `pool no-answer`.",
        "no_answer": "Recorded as having no answer: {}.",
        "no_answer_contradicted": "Recorded as having no answer, but with a positive grade, which counts: {}.",
    }
    for key, sentence in sentences.items():
        if ids := facts[key]:
            listed = ", ".join(ids[:_LISTED]) + (", …" if len(ids) > _LISTED else "")
            yield sentence.format(f"{plural(len(ids), 'question')} ({listed})")


def run_id_of(judging: Judging) -> str:
    digest = judging.pool.request.run
    return sealed_id(digest, judging.store.record(Seal, digest))


def opinions(judging: Judging, pair: Pair, sides: str = "", *, notes: bool = False) -> list[str]:
    """What stands to be settled on a pair: each label, with its pool if that is another, and the sides of a fork."""
    lines = [
        _said(label)
        + (f" in the pool {short(label.pool)}" if label.pool != judging.digest else "")
        + (f" ({label.note})" if notes and label.note else "")
        for label in judging.labels(pair).values()
    ]
    return sorted(lines) + ([f"the judgments: {sides}"] if sides else [])


def _said(label: Label) -> str:
    """`Ann: 2 answers`, `bot (model): not sure`."""
    who = label.assessor + " (model)" * (label.assessor_kind == "model") + " (settling)" * bool(label.settles)
    return f"{who}: {'not sure' if label.grade is None else label.grade} {label.role}".rstrip() + " (quoting)" * bool(
        label.quoted
    )
