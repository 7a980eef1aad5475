"""First-pass judgments of a pool by a model: one more assessor, marked as a model, whose agreement is shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import orjson

from workbench.cards.numbered import Numbered
from workbench.display import Block, Result, plural
from workbench.judging.assessing import Assessor, BlindUnit
from workbench.judging.pools import PoolLike, open_pool
from workbench.judging.status import PoolStatus
from workbench.models.calls import Usage, usage_of
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task
from workbench.store.records import Model
from workbench.store.study import StudyLike

#: One grade for this many pairs or more is taken as a sign that the model does not tell them apart.
_MANY_PAIRS = 10


class JudgmentReply(Model):
    sentence: int
    grade: int


@dataclass(frozen=True, repr=False)
class FirstPass(Result):
    model: str
    graded: int
    #: Replies that could not be believed, and are saved as "not sure" for a person to judge.
    not_sure: int
    usage: Usage
    status: PoolStatus
    #: The grade that every pair got, where there were enough pairs to tell.
    only_grade: int | None = None

    def why_failed(self) -> str | None:
        return self.usage.why_unanswered

    def to_json(self) -> dict[str, Any]:
        own = {"model": self.model, "labelled_by": "model", "graded": self.graded, "not_sure": self.not_sure}
        own["only_grade"] = self.only_grade
        return self._ok_keys() | own | {"usage": self.usage.model_dump(), **self.status.to_json()}

    def blocks(self) -> Iterator[Block]:
        yield (
            f"The model {self.model} graded {plural(self.graded, 'pair')}; {self.not_sure:,} more failed the checks "
            'and are saved as "not sure". These are model-labelled. Agreement shows once people judge the same pairs.'
        )
        if self.only_grade is not None:
            yield (
                f"It gave every pair the grade {self.only_grade}, as a model does that is too small for the task. "
                "Read some of them before you close the pool."
            )
        yield self.usage.summary()
        yield from self.status.blocks()


def model_judges(
    pool: PoolLike, endpoint: Endpoint, *, dry_run: bool = False, study: StudyLike = None
) -> FirstPass | Estimate:
    """Has a model label each pair that it has not yet labelled.

    It sees what a person would, and so nothing of arm, rank or card.

    Args:
        pool: A pool or its id, or `None` for the study's only one.
        endpoint: The model and its server.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3, questions=["q01"])
    >>> done = workbench.model_judges(pool, endpoint)
    >>> done.graded + done.not_sure == len(pool.judging.pairs)
    True
    """
    judging, assessor = open_pool(pool, study), Assessor(endpoint.model, "model")
    judging.check_opinion(assessor, None)
    pairs = [pair for pair in judging.pairs_for(assessor) if judging.label_by(assessor, pair) is None]
    units, top = [judging.show(pair) for pair in pairs], judging.pool.top_grade
    task = judgment_task(top)
    client, inputs = Client(endpoint, judging.store), [judgment_input(unit) for unit in units]
    if dry_run:
        return client.estimate(task, inputs)
    replies, doubts, grades = client.ask(task, inputs), [], set()
    for pair, unit, reply in zip(pairs, units, replies, strict=True):
        if reply.value is not None:
            doubts.append(doubt := doubt_of(reply.value, unit, top))
            grades |= set() if doubt else {reply.value.grade}
            judging.label(
                assessor, pair, None if doubt else reply.value.grade, note=f"{doubt} Call {reply.digest}".strip()
            )
    graded = doubts.count("")
    only = grades.pop() if len(grades) == 1 and graded >= _MANY_PAIRS else None
    usage = usage_of(replies, endpoint)
    return FirstPass(endpoint.model, graded, len(doubts) - graded, usage, PoolStatus(judging), only)


def judgment_task(top_grade: int) -> Task[JudgmentReply]:
    between = " Give a grade between them if it answers in part." if top_grade > 1 else ""
    instructions = (
        "You judge whether a passage answers a question. Give:\n"
        "- sentence: the number of the sentence that comes closest to an answer.\n"
        f"- grade: {top_grade} if the passage answers the question; 0 if it does not, also where it has the right "
        f"words but is another rule or scheme.{between}"
    )
    return Task("Judging", instructions, JudgmentReply, max_tokens=50)


def judgment_input(unit: BlindUnit) -> bytes:
    place = {"document": unit.document, "headings": unit.heading_path}
    return orjson.dumps(place | {"sentences": Numbered(unit.text).shown, "question": unit.question})


def doubt_of(reply: JudgmentReply, unit: BlindUnit, top_grade: int) -> str:
    """Why the grade cannot be believed, or nothing."""
    passage = Numbered(unit.text)
    if not 0 <= reply.grade <= top_grade:
        return "The model's grade is off the scale."
    if reply.grade == 0:
        return "" if passage.whole else "The model saw only the start of the unit."
    return "" if passage.place(reply.sentence) else "The model named a sentence that the unit does not have."
