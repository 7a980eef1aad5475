"""Grading the claims of an answer trial, blind to arm, model and what the check found."""

from collections.abc import Callable, Iterator
from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.errors import InputError
from workbench.store.study import StudyLike
from workbench.trials.grading import GRADES, BlindClaim, ClaimGrade, Grading, GradingTurn
from workbench.trials.sealed import TrialLike, find_trial
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import badge, html, progress, spaced, tag
from workbench.widgets.unsaved import field


def judge_claims(trial: TrialLike = None, *, assessor: str | None = None, study: StudyLike = None) -> "ClaimJudging":
    """Shows a trial's claims one at a time, each with the units that it cites. Each grade is saved at once.

    Args:
        trial: A trial's folder or id. By default the study's newest.
        assessor: Your name. It can also be typed in the widget.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = Path("trial.toml").write_text(f'''
    ... name = "answers"
    ... hypothesis = "Cards give better grounded answers."
    ... run = "{workbench.open_run().run_id}"
    ... arms = ["stemmed", "cards"]
    ... questions = ["q01"]
    ... models = [{{ name = "my-model" }}]''')
    >>> _ = workbench.trial("trial.toml", endpoint=endpoint.url)
    >>> widgets.judge_claims(assessor="Ada").name.value
    'Ada'
    """
    return ClaimJudging(Grading(find_trial(trial, study)), assessor)


class ClaimJudging(Frame):
    def __init__(self, grading: Grading, assessor: str | None) -> None:
        super().__init__("Blind grading of claims", grading.trial.study)
        self.grading = grading
        self.progress, self.claim = self.pane(), self.unsaved_pane()
        self.name = field("Assessor", assessor)
        self.note = field("Note", hint="optional").add_class("wb-grow").add_class("wb-to-keys")
        named: dict[str, Callable[[], object]] = {
            grade: partial(self.grade, grade) for grade in GRADES if grade != "withdrawn"
        }
        named["undo"] = self.undo
        self.shortcuts = self.keys({name[0]: action for name, action in named.items()})
        self.watch(self.name, self.renew)
        buttons = (self.button(name.capitalize(), action) for name, action in named.items())
        self.lay_out(
            row(self.name, self.note),
            self.progress,
            row(*buttons, self.shortcuts).add_class("wb-to-keys"),
            ipywidgets.HTML(str(tag("p.muted", " · ".join(f"{name[0]} {name}" for name in named)))),
            self.message,
            self.claim,
        )
        self.renew()

    def grade(self, grade: str) -> None:
        with self.study.store.lock():
            claim = self._turn_as_shown().next
            if claim is None:
                raise InputError("No claim is left to grade.")
            self.grading.grade(claim.claim_id, grade, self.name.value, self.note.value)
        self.advance()

    def undo(self) -> None:
        with self.study.store.lock():
            self._turn_as_shown()
            self.grading.undo(self.name.value)
        self.advance()

    def advance(self) -> None:
        self.note.value = ""
        self._draw()

    def renew(self) -> None:
        self.grading = Grading(self.grading.trial)
        self.spell_as_stored(self.name, (one.grader for one in self.study.store.records(ClaimGrade).values()))
        self._draw()

    def _turn_as_shown(self) -> GradingTurn:
        self.grading = Grading(self.grading.trial)
        turn = self.grading.turn(self.name.value)
        self.require_shown(**self._facts(turn))
        return turn

    def _facts(self, turn: GradingTurn) -> dict[str, object]:
        return {"assessor": self.name.value.split(), "claim": turn.next, "count_of_your_grades": turn.graded}

    def _draw(self) -> None:
        if not self.name.value.strip():
            self.claim.value = ""
            self.show(self.progress, tag("p.note", "Give your name as the assessor, and press Enter."))
            self.showing()
            return
        turn = self.grading.turn(self.name.value)
        self.note.turn_to(turn.next and turn.next.claim_id)
        self.show(
            self.progress, progress(turn.graded, turn.claims, f"You have graded {turn.graded:,} of {turn.claims:,}.")
        )
        self.show(
            self.claim, _claim_view(turn.next) if turn.next else tag("p.note.good", "You have graded every claim.")
        )
        self.showing(**self._facts(turn))


def _claim_view(claim: BlindClaim) -> Iterator[Markup]:
    yield tag("div.title", claim.question)
    yield tag(
        "div.card", tag("div", tag("b", "Claim"), " ", badge("written by a model", "warn")), tag("div.text", claim.text)
    )
    if not claim.cited:
        yield tag("p.note.warn", "It cites no unit.")
    for cited in claim.cited:
        yield tag("p", tag("b", "Cites "), tag("code", cited.unit_id), f", quoting “{cited.quotation}”")
        if cited.text.strip():
            yield tag(
                "div.unit",
                tag("div.path", cited.heading),
                tag("div.text", spaced(html(cited.text.rstrip()), rewrap=True)),
            )
        else:
            yield tag("p.note.warn", "The model was given no such unit.")
