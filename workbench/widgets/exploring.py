"""The explorer: two arms side by side on one question, and the reasons for any unit's place."""

from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.report.summary import signed
from workbench.study.exploration import Change, Exploration, explore
from workbench.study.export import find_findings
from workbench.study.frozen_arms import FrozenArms
from workbench.study.sides import Answer
from workbench.widgets.frame import Frame, offer, options, row
from workbench.widgets.markup import tag
from workbench.widgets.picker import Picker
from workbench.widgets.sides import SHOWN_PLACINGS, question_view, side_foot, side_head, side_rows, unit_reasons
from workbench.widgets.unsaved import field

_ORDERS = [("greatest gain first", "gains"), ("greatest loss first", "losses"), ("as in the file", "file")]


class Column:
    """One arm's list. A stack of clear buttons lies over its rows, so that a click or a key chooses a unit."""

    def __init__(self, frame: Frame) -> None:
        self.head, self.rows, self.foot = (frame.pane(static=False) for _ in range(3))
        self.choice = ipywidgets.ToggleButtons(options=())
        listing = ipywidgets.Box([self.rows, self.choice]).add_class("wb-listing")
        self.box = ipywidgets.VBox([self.head, listing, self.foot])

    def static(self) -> Markup:
        head, rows, foot = (Markup(pane.value) for pane in (self.head, self.rows, self.foot))
        return tag("div", head, tag("div.listing", tag("div", rows)), foot)


class Explorer(Frame):
    def __init__(self, exploration: FrozenArms, question: str | None) -> None:
        super().__init__("Explorer", exploration.study)
        self.exploration = exploration
        #: Without a run there is no list of questions, and only typed ones are shown.
        self._run = exploration if isinstance(exploration, Exploration) else None
        names = list(exploration.parents)
        arms = options((name, name) for name in names)
        self.arm = ipywidgets.Dropdown(options=arms, value=names[-1], description="Arm")
        self.against = ipywidgets.Dropdown(options=arms, value=self._parent(), description="against")
        self.measure = ipywidgets.Dropdown(description="on")
        if self._run:
            analysis = self._run.findings.analysis
            self.measure.options, self.measure.value = analysis.measures, analysis.deciding_measure
        self.order = ipywidgets.Dropdown(options=_ORDERS, description="Order")
        self.question = Picker(self, "question", self._pick)
        hint = "Enter asks it. The study then counts it as seen."
        self.typed = field("Or type one" if self._run else "Question", hint=hint, kind="request")
        self.as_of = field("As of", hint="2024-03-31, and Enter", kind="request")
        self.watch(self.as_of, self._ask_again)
        self.watch(self.arm, self._choose_arm)
        self.watch(self.typed, self._ask)
        for control in (self.against, self.measure):
            self.watch(control, self._compare)
        self.watch(self.order, self._start)
        self.judgments = ipywidgets.Dropdown(description="Judgments")
        self.watch(self.judgments, self._choose_judgments)

        self.heading = self.pane()
        self.columns = [Column(self), Column(self)]
        for at, column in enumerate(self.columns):
            self.watch(column.choice, partial(self._choose_unit, at))
        self.reasons = self.pane()
        self.lay_out(
            row(self.arm, self.against, *([self.measure, self.order, self.judgments] if self._run else [])).add_class(
                "wb-compact"
            ),
            *([row(*self.question.controls)] if self._run else []),
            row(self.typed.add_class("wb-grow"), *([self.as_of] if exploration.opened.editions else [])),
            self.message,
            self.heading,
            ipywidgets.Box([column.box for column in self.columns]).add_class("wb-columns"),
            self.reasons,
        )
        self._start()
        if question:
            self.typed.value = question

    def static_panes(self) -> list[Markup]:
        heading, reasons = super().static_panes()
        return [heading, tag("div.columns", (column.static() for column in self.columns)), reasons]

    @property
    def _arms(self) -> list[str]:
        """From left to right."""
        return [self.against.value, self.arm.value]

    def _parent(self) -> str:
        parents = self.exploration.parents
        return parents[self.arm.value] or next((name for name in parents if name != self.arm.value), self.arm.value)

    def _list_judgments(self) -> None:
        assert self._run
        again = [
            (f"reanalysis of {each.record.cutoff:%Y-%m-%d %H:%M:%S}", each.analysis_id)
            for each in self._run.reanalyses()
        ]
        with self.quietly(), self.judgments.hold_sync():
            if list(self.judgments.options) != (offered := [("as the run had them", ""), *again]):
                self.judgments.options = offered
            self.judgments.value = self._run.findings.reanalysis_id
        offer(self.judgments, again)

    def _choose_judgments(self) -> None:
        assert self._run
        self.exploration = self._run = Exploration(find_findings(self.judgments.value or self._run.run, self.study))
        self._compare()

    def _list_questions(self) -> None:
        chosen = self.arm.value, self.against.value, self.measure.value, self.order.value
        self._changes = self._run.changes(*chosen) if self._run else []
        self.question.fill([_label(change) for change in self._changes], None)

    def _start(self) -> None:
        self._list_questions()
        if self._run:
            self.question.pick(0)
        else:
            self.show(self.heading, tag("p.note", "The protocol has no questions yet. Type one, and press Enter."))

    def _choose_arm(self) -> None:
        with self.quietly():
            self.against.value = self._parent()
        self._compare()

    def _compare(self) -> None:
        """Keeps the question in view."""
        self._list_questions()
        if self.typed.value.strip():
            self._ask()
        elif self._run:
            asked, in_view = [change.question.question_id for change in self._changes], self.answer.question.question_id
            self.question.pick(asked.index(in_view) if in_view in asked else 0)

    def _pick(self, index: int) -> None:
        with self.quietly():
            self.typed.value = self.as_of.value = ""
        assert self._run
        self._present(self._run.question(self._changes[index].question.question_id, self._arms))

    def _ask(self) -> None:
        if text := self.typed.value.strip():
            self._present(self.exploration.ask(text, self._arms, self.as_of.value.strip() or None))
            self.question.set(None)

    def _ask_again(self) -> None:
        """The question in view, on another date."""
        if self._run:
            with self.quietly():
                self.typed.value = self.typed.value.strip() or self.answer.question.text
        self._ask()

    def _present(self, answer: Answer) -> None:
        self.answer = answer
        if self._run:
            self._list_judgments()
        editions = self.exploration.editions_for(answer.question)
        self.show(self.heading, question_view(answer.question, self.exploration.provenance, editions))
        for column, side in zip(self.columns, answer.sides, strict=True):
            self.show(column.head, side_head(side))
            self.show(column.foot, side_foot(side, answer.question, self.study))
            with self.quietly():
                column.choice.options = [(f"row {at + 1}", at) for at in range(len(side.placings[:SHOWN_PLACINGS]))]
        first = (placing.unit_id for side in reversed(answer.sides) for placing in side.placings)
        self.choose(next(first, None))

    def _choose_unit(self, at: int) -> None:
        self.choose(self.answer.sides[at].placings[self.columns[at].choice.value].unit_id)

    def choose(self, unit_id: str | None) -> None:
        """Shows a unit beside its cards, and what each arm made of it."""
        sides = self.answer.sides
        for column, side, other in zip(self.columns, sides, reversed(sides), strict=True):
            self.show(column.rows, side_rows(side, other, unit_id))
            listed = [placing.unit_id for placing in side.placings[:SHOWN_PLACINGS]]
            with self.quietly():
                column.choice.value = listed.index(unit_id) if unit_id in listed else None
        self.show(self.reasons, None if unit_id is None else unit_reasons(self.exploration, self.answer, unit_id))


def _label(change: Change) -> str:
    figure = "not scored" if change.difference is None else signed(change.difference)
    return f"{figure} · {change.question.question_id} · {change.question.text[:200]}"


def explorer(exploration: FrozenArms | None = None, *, question: str | None = None) -> Explorer:
    """Shows what two arms found for a question, side by side.

    Args:
        exploration: What `workbench.explore` returns. By default the study's newest run.
        question: A question of your own to start with.

    >>> widgets.explorer(question="Do savings count?").typed.value
    'Do savings count?'
    """
    return Explorer(exploration or explore(), question)
