"""Grading the claims of an answer trial, blind to arm, model and what the check found."""

from collections.abc import Callable
from functools import partial

import ipywidgets

from workbench.errors import InputError
from workbench.store.study import StudyLike
from workbench.trials.grading import GRADES, Grading
from workbench.trials.sealed import TrialLike, find_trial
from workbench.widgets.frame import Frame, row
from workbench.widgets.keys import Keys
from workbench.widgets.markup import tag


def judge_claims(trial: TrialLike = None, *, assessor: str | None = None, study: StudyLike = None) -> "ClaimJudging":
    """A trial's claims one at a time, each with the units that it cites. Each grade is saved at once."""
    return ClaimJudging(Grading(find_trial(trial, study)), assessor)


class ClaimJudging(Frame):
    def __init__(self, grading: Grading, assessor: str | None) -> None:
        super().__init__("Blind grading of claims", grading.trial.study)
        self.grading = grading
        self._graded: list[tuple[str, str]] = []
        self.claim = self.pane()
        self.name = ipywidgets.Text(assessor or "", description="Assessor", continuous_update=False)
        self.note = ipywidgets.Text(description="Note", placeholder="Optional").add_class("wb-grow")
        named: dict[str, Callable[[], object]] = {
            grade: partial(self.grade, grade) for grade in GRADES if grade != "withdrawn"
        }
        named["undo"] = self.undo
        self.keys = Keys(self, {name[0]: action for name, action in named.items()})
        self.watch(self.name, self.advance)
        self.lay_out(
            row(self.name, self.note),
            row(*(self.button(name.capitalize(), action) for name, action in named.items()), self.keys.field),
            ipywidgets.HTML(str(tag("p.muted", " · ".join(f"{name[0]} {name}" for name in named)))),
            self.message,
            self.claim,
        )
        self.advance()

    def grade(self, grade: str) -> None:
        claim = self.grading.turn(self.name.value).next
        if claim is None:
            raise InputError("No claim is left to grade.")
        self.grading.grade(claim.claim_id, grade, self.name.value, self.note.value)
        self._graded.append((claim.claim_id, self.name.value))
        self.advance()
        self.keys.take_focus()

    def undo(self) -> None:
        if not self._graded:
            raise InputError("No grade that was given in this widget is left to undo.")
        claim, grader = self._graded.pop()
        self.grading.grade(claim, "withdrawn", grader)
        self.advance()
        self.keys.take_focus()

    def advance(self) -> None:
        self.note.value = ""
        if self.name.value.strip():
            self.show(self.claim, self.grading.turn(self.name.value))
        else:
            self.show(self.claim, "Give your name as the assessor to see the first claim.")
