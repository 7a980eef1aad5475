"""Questions, and what is known about their answers, as a run sees them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

#: In place of a unit's id, with the grade 0: someone searched the corpus, and it has no answer to the question.
NO_ANSWER = "(no answer)"
NO_QUESTIONS = (
    "The protocol has no questions, so it can be tried with `workbench ask` and the explorer, but not run. Name a "
    "file of them as `path` under [questions]; `workbench questions generate` has a model write one."
)
#: The kind of a question that a model wrote. It stays when a person accepts or edits the question.
MODEL_WRITTEN = "model-written"
REVIEWS = ("unreviewed", "accepted", "edited", "rejected")
WORDING_CAVEAT = "Shared wording favours lexical arms, and people who have not seen the passage may share less."


class Question(NamedTuple):
    question_id: str
    text: str
    #: Free text. The kinds that name a control are reported apart.
    kind: str = ""


class Judgment(NamedTuple):
    """One graded pair. A unit that the snapshot lacks keeps an id of its own, and stays in the ideal ranking."""

    question_id: str
    unit_id: str
    grade: int
    #: `answers`, `helps`, `requires`, `trap`, or empty.
    role: str = ""


class Lead(NamedTuple):
    """A place that someone suggested for a question. It has no units if it lies outside the corpus."""

    question_id: str
    lead_id: str
    unit_ids: Sequence[str]


def review_of(text: str, cells: Mapping[str, str]) -> str:
    """One of `REVIEWS`, from a model-written question's text and the other cells of its row."""
    if not text:
        return "rejected"
    if text != cells.get("model_text", text):
        return "edited"
    return "accepted" if cells.get("reviewed_by") else "unreviewed"
