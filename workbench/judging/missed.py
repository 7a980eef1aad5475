"""Finding what a pool missed: search the corpus, add a unit or a quotation, or record that there is no answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Heading, Passage, Result, plural
from workbench.errors import InputError
from workbench.judging.assessors import Assessor, Opinion
from workbench.judging.blind import BlindUnit
from workbench.judging.pools import PoolLike, open_pool
from workbench.judging.searching import CorpusSearch
from workbench.judging.unanswered import unanswered
from workbench.store.questions import NO_ANSWER
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class SearchResults(Result):
    question_id: str
    question: str
    words: str
    units: Sequence[BlindUnit]

    def to_json(self) -> dict[str, Any]:
        return {"question_id": self.question_id, "words": self.words, "units": [one._asdict() for one in self.units]}

    def blocks(self) -> Iterator[Block]:
        yield Heading(f"{self.question_id}: {self.question}")
        for unit in self.units:
            yield Heading(f"{unit.unit_id} in {unit.place}")
            yield " › ".join(unit.heading_path)
            yield Passage(unit.text.strip("\n"))
        if not self.units:
            yield f'No unit has any word of "{self.words}". Try the words that the documents would use.'
        yield "Add one with `workbench pool add`. If other words find nothing either: `workbench pool no-answer`."

    def _main_rows(self) -> list[dict[str, Any]]:
        return [unit._asdict() for unit in self.units]


@dataclass(frozen=True, repr=False)
class Added(Result):
    question_id: str
    #: `None` for a record of no answer.
    unit_id: str | None
    grade: int
    quoted: bool
    #: False where the assessor had already said just this.
    saved: bool
    #: The ids of the questions that still have neither a positive judgment nor a record of no answer.
    unanswered: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"unanswered": list(self.unanswered)}

    def sentence(self) -> str:
        said = (
            f"grade {self.grade} for {'a quotation in ' * self.quoted}{self.unit_id}" if self.unit_id else "no answer"
        )
        return f"{'Saved' if self.saved else 'Already saved'} for {self.question_id}: {said}."

    def blocks(self) -> Iterator[Block]:
        yield f"{self.sentence()} `workbench pool close` makes it a judgment."
        if self.unanswered:
            yield f"Left with no relevant unit: {plural(len(self.unanswered), 'question')}. Next: {self.unanswered[0]}."


def search_corpus(
    question_id: str, words: str = "", *, limit: int = 10, pool: PoolLike = None, study: StudyLike = None
) -> SearchResults:
    """Searches the whole corpus for units that no arm found. A unit's id or an exact phrase comes first, then BM25.

    Args:
        question_id: The question's id.
        words: What to search for. By default the question's own words.
        limit: The most units to return.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3)
    >>> workbench.search_corpus("q01", "first Monday in October", pool=pool).units[0].unit_id
    'ism-chapter-12:12002'
    """
    judging = open_pool(pool, study)
    question = judging.marked_question(question_id)
    words = words.strip() or judging.questions[question_id]
    units = [judging.show((question_id, unit_id)) for unit_id in CorpusSearch(judging).find(words, limit, question_id)]
    return SearchResults(question_id, question, words, units)


def add_to_pool(
    assessor: Assessor,
    question_id: str,
    grade: int,
    *,
    unit_id: str = "",
    quote: str = "",
    role: str = "",
    note: str = "",
    pool: PoolLike = None,
    study: StudyLike = None,
) -> Added:
    """Labels any unit of the corpus, or a quotation, and so adds its pair to the pool for the other assessors.

    Args:
        assessor: Who gives the label.
        question_id: The question's id.
        grade: From 0, for not relevant, to the pool's top grade.
        unit_id: The unit. With a quotation, it is needed only where several units have those words.
        quote: The words that answer. They must lie within one unit.
        role: "answers", "helps", "requires" or "trap".
        note: Free text, kept with the label.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3)
    >>> workbench.add_to_pool(workbench.Assessor("Ada"), "q01", 1, quote="first Monday in October", pool=pool).unit_id
    'ism-chapter-12:12002'
    """
    judging = open_pool(pool, study)
    judging.refresh()
    if not (unit_id or quote.strip()):
        raise InputError("Name a unit, or give a quotation. `workbench pool search` finds units.")
    if unit_id:
        judging.show((question_id, unit_id))
    judging.question(question_id)
    if quote.strip() and not grade:
        raise InputError("A quotation marks the words that answer, so it needs a grade above 0.")
    unit_id, spans = CorpusSearch(judging).quotation(quote, unit_id) if quote.strip() else (unit_id, [])
    saved = judging.record(assessor, (question_id, unit_id), Opinion(grade, role, note), spans)
    return Added(question_id, unit_id, grade, bool(spans), saved, unanswered(judging, assessor).open)


def record_no_answer(
    assessor: Assessor, question_id: str, *, note: str = "", pool: PoolLike = None, study: StudyLike = None
) -> Added:
    """Records that the assessor searched, and that the corpus does not answer the question.

    Args:
        assessor: Who searched.
        question_id: The question's id.
        note: Free text, such as what was searched for.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3)
    >>> workbench.record_no_answer(workbench.Assessor("Ada"), "q01", note="Tried 'hospital'", pool=pool).saved
    True
    """
    judging = open_pool(pool, study)
    judging.refresh()
    judging.question(question_id)
    for pair in judging.pairs:
        if pair[0] == question_id and (label := judging.label_by(assessor, pair)) and label.grade:
            raise InputError(
                f'You gave "{pair[1]}" the grade {label.grade} for "{question_id}", so the question is scored. '
                "If that unit does not help, grade it 0 first."
            )
    saved = judging.record(assessor, (question_id, NO_ANSWER), Opinion(0, note=note))
    return Added(question_id, None, 0, False, saved, unanswered(judging, assessor).open)
