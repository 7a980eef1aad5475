"""The questions of a pool for which nobody has found a relevant unit."""

from typing import NamedTuple

from workbench.evaluation.judgments import LabelEntry, questions_of
from workbench.evaluation.usability import expects_a_gap
from workbench.judging.assessing import Judging
from workbench.judging.assessors import Assessor
from workbench.judging.related import destination_lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.merging import merge
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import NO_ANSWER


class Unanswered(NamedTuple):
    """Question ids, in the order asked."""

    #: Neither a positive grade nor a record of no answer. Controls that expect a gap are left out.
    open: list[str]
    no_answer: list[str]
    #: Both a record of no answer and a positive grade. The grade counts.
    contradicted: list[str]


def unanswered(judging: Judging, assessor: Assessor | None = None) -> Unanswered:
    """By the closed judgments and the pool's labels.

    For an assessor only their own labels count, so that the answer tells them nothing of another's; and in a pool that
    judges again, no closed judgment does.
    """
    store, pool = judging.store, judging.pool
    lineage = None if assessor and pool.request.rejudge else destination_lineage(Ledger(store), pool)
    entries = map(LabelEntry._make, merge(store, lineage).entries.states.values()) if lineage else ()
    grades = {(one.question_id, one.unit_id or one.occurrence_id): int(one.outcome) for one in entries}
    if assessor:
        # Ignore closed judgments of audited questions: they would reveal where the model found an answer.
        grades = {pair: grade for pair, grade in grades.items() if pair[0] not in judging.audited}
        said = {pair: judging.label_by(assessor, pair) for pair in judging.outcomes()}
        grades |= {pair: label.grade for pair, label in said.items() if label and label.grade is not None}
    else:
        for pair, found in judging.outcomes().items():
            given = [label.grade for label in judging.labels(pair).values() if label.grade is not None]
            if found.state not in ("unjudged", "not sure"):
                grades[pair] = max(given) if found.grade is None else found.grade
    positive = {key for (key, _), grade in grades.items() if grade > 0}
    recorded = {key for key, unit_id in grades if unit_id == NO_ANSWER}
    asked = questions_of(store, store.record(FrozenProtocol, pool.protocol).questions.binding)
    known = positive | recorded | {key for key, _, kind in asked if expects_a_gap(kind)}
    sets = (judging.questions.keys() - known, recorded - positive, recorded & positive)
    return Unanswered(*([key for key in judging.questions if key in chosen] for chosen in sets))
