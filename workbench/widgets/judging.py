"""Judging a pool, blind. The widget is only ever given a `BlindUnit`, so its saved state is blind too."""

from collections.abc import Callable, Iterator
from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.errors import InputError
from workbench.judging.assessing import Judging
from workbench.judging.assessors import ROLES, Assessor
from workbench.judging.batches import differences, pending
from workbench.judging.changed import earlier_of
from workbench.judging.labels import Pair
from workbench.judging.missed import add_to_pool, record_no_answer
from workbench.judging.pools import PoolLike, make_pool, open_pool
from workbench.judging.resuming import resume_pool, summaries
from workbench.judging.status import opinions
from workbench.store.digests import short
from workbench.store.questions import NO_ANSWER
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike, open_study
from workbench.widgets.frame import offer, row
from workbench.widgets.judging_audit import AuditControls
from workbench.widgets.judging_batch import BatchFrame
from workbench.widgets.judging_search import Finder
from workbench.widgets.judging_views import blind_view, changed_view, pools_view, question_title
from workbench.widgets.markup import progress, tag
from workbench.widgets.unsaved import field

JUDGE, REVISIT, SETTLE, FIND = "Judge", "Revisit not sure", "Settle differences", "Find what was missed"
#: Each task, and what is said when it has no unit to show.
TASKS = {
    JUDGE: f'You have labelled every unit. Next: the task "{FIND}", then Close the batch.',
    REVISIT: "You have no unit marked not sure. Close the batch to use the labels.",
    SETTLE: "No difference waits to be settled. Close the batch to use the labels.",
    FIND: "Search for the answer in the words that the documents would use.",
}


def judge(
    pool: PoolLike = None,
    *,
    assessor: str | None = None,
    study: StudyLike = None,
    run: RunLike | None = None,
    depth: int | None = None,
) -> "PoolJudging":
    """Shows a pool's units one at a time, from the assessor's first unlabelled one. Each label is saved at once.

    Args:
        pool: A pool or its id. By default the study's only one.
        assessor: Your name. It can also be typed in the widget.
        study: The study's folder. By default the one that holds the current folder.
        run: The run to draw a pool from. By default the study's newest.
        depth: In place of `pool`, draw a pool of this depth. If there is an unfinished pool, that is opened first.

    >>> widgets.judge(assessor="Ada", depth=3).assessor
    Assessor(name='Ada', kind='person')
    """
    if pool is not None or depth is None:
        return PoolJudging(pool, assessor, study)
    judging, as_asked = resume_pool(run, depth, study)
    return PoolJudging(
        judging, assessor, study, None if as_asked else partial(make_pool, run, depth=depth, study=study)
    )


class PoolJudging(BatchFrame):
    """The judging widget. If an unfinished pool opens instead of the requested one, `draw` creates the latter."""

    def __init__(
        self, pool: PoolLike, assessor: str | None, study: StudyLike, draw: Callable[[], PoolLike] | None = None
    ) -> None:
        judging = open_pool(pool, study)
        super().__init__("Blind judging", open_study(judging.store.root.parent))
        self.pair: Pair | None = None
        #: What was last drawn, and the name for which the box "is a model" was then ticked.
        self._drawn: dict[str, object] = {}
        self._model_name = ""
        self._draw_pool = draw
        self.progress, self.unit = self.pane(), self.pane()
        self.pools, self.others = self.unsaved_pane(), self.unsaved_pane()
        self.name = field("Assessor", assessor, hint="your name").add_class("wb-short")
        self.by_model = ipywidgets.Checkbox(description="is a model", indent=False, layout={"width": "auto"})
        self.mode = ipywidgets.Dropdown(options=list(TASKS), description="Task")
        self.role = ipywidgets.Dropdown(options=[("none", ""), *((role, role) for role in ROLES)], description="Role")
        self.note = field("Note", hint="optional").add_class("wb-grow").add_class("wb-to-keys")
        self.audit = AuditControls(self)
        self.finder = Finder(self, lambda: self._present(self.finder.pair), self._ask_no_answer)
        digits = {str(grade): partial(self.grade, grade) for grade in range(10)}
        roles = {role[0]: partial(self._choose_role, role) for role in ROLES}
        self.shortcuts = self.keys(digits | roles | {"n": partial(self.grade, None), "u": self.undo, "k": self.keep})
        self._after_grades = self.button("Not sure", partial(self.grade, None)), self.button("Undo", self.undo)
        self._keep = self.button("Keep the grade", self.keep)
        self.grades, self.legend = row().add_class("wb-to-keys"), self.pane(static=False)
        self.acts |= {"pool": self._open, "draw": lambda _: self._open(draw and draw())}
        self.watch(self.name, self._greet)
        self.watch(self.by_model, self.renew)
        self.watch(self.mode, self.advance)
        self.lay_out(
            self.pools,
            row(self.name, self.by_model, self.mode).add_class("wb-compact"),
            row(*self.batch_controls),
            self.sheet_row,
            self.audit.row,
            self.overview,
            self.progress,
            self.finder.box,
            row(self.role, self.note),
            self.grades,
            self.legend,
            self.message,
            self.others,
            ipywidgets.HBox([self.finder.hits.add_class("wb-side"), self.unit.add_class("wb-grow")]),
        )
        self._open(judging)

    @property
    def typed_assessor(self) -> Assessor | None:
        return (
            Assessor(self.name.value, "model" if self.by_model.value else "person") if self.name.value.strip() else None
        )

    @property
    def assessor(self) -> Assessor:
        if (assessor := self.typed_assessor) is None:
            raise InputError("Give your name as the assessor first.")
        return assessor

    @property
    def settling(self) -> bool:
        return bool(self.mode.value == SETTLE)

    def grade(self, grade: int | None) -> None:
        assessor, role, note = self.assessor, self.role.value, self.note.value
        self._require("pool", "assessor", "task", "unit", "set_of_labels")
        if self.pair is None:
            raise InputError("There is no unit on screen to grade.")
        said = f"Saved {'not sure' if grade is None else f'grade {grade}'} for {self.pair[1]}."
        if self.mode.value in (JUDGE, REVISIT):
            self.judging.label(assessor, self.pair, grade, role, note)
        elif grade is None:
            raise InputError(f"{'A settlement' if self.settling else 'A unit that you add'} needs a grade.")
        elif self.settling:
            self.judging.settle(assessor, self.pair, grade, role, note)
        else:
            (question_id, unit_id), quote = self.pair, self.finder.quote.value
            said = add_to_pool(
                assessor, question_id, grade, unit_id=unit_id, quote=quote, role=role, note=note, pool=self.judging
            ).sentence()
        self.role.value = self.note.value = self.finder.quote.value = ""
        self.say(said)
        if self.mode.value == FIND:
            self._present(self.pair)
        else:
            self.advance()

    def keep(self) -> None:
        """Gives a changed unit the grade that it had, and the role too unless another is chosen."""
        self._require("pool", "unit")
        if not (earlier := self.pair and earlier_of(self.judging, self.pair)):
            raise InputError("There is no earlier grade on screen to keep.")
        grade = max(0, earlier.grade)
        self.role.value = self.role.value or (earlier.role if earlier.role in ROLES else "")
        self.grade(grade)

    def undo(self) -> None:
        """Goes back to the task under which the label was given, so that the next grade takes its place."""
        self._require("pool", "assessor", "latest_label")
        label = self.judging.undo(self.assessor)
        if label is None:
            raise InputError("You have no label in this pool to undo.")
        pair = label.question_id, label.unit_id
        found = label.quoted or not (pair in self.judging.pairs and self.mode.value != FIND)
        with self.quietly():
            self.mode.value = (
                SETTLE if label.settles else FIND if found else JUDGE if self.settling else self.mode.value
            )
        if self.mode.value == FIND:
            self.finder.start(self.assessor, label.question_id)
        if label.unit_id == NO_ANSWER:
            self.say(f"Withdrew your record that {label.question_id} has no answer.")
        else:
            self.say(f"Withdrew your {'settlement' if label.settles else 'label'} of {label.unit_id}.")
        self._present(None if label.unit_id == NO_ANSWER else pair)
        self.role.value, self.note.value = label.role, label.note

    def advance(self) -> None:
        self.judging.refresh()
        if (assessor := self.typed_assessor) is None:
            self._present(None)
        elif self.settling:
            self._present(next(iter(differences(self.judging, pending(self.judging))), None))
        elif self.mode.value == FIND:
            self.finder.start(assessor)
            self._present(None)
        elif self.mode.value == REVISIT:
            self._present(self.judging.next_unsure(assessor, after=self.pair))
        else:
            self._present(self.judging.next_pair(assessor))

    def renew(self) -> None:
        """The unit stays on screen unless its labels have changed."""
        self.judging.refresh()
        if self.mode.value == FIND or (self.pair and self._facts()["set_of_labels"] == self._drawn["set_of_labels"]):
            self._present(self.pair)
        else:
            self.advance()

    def _choose_role(self, role: str) -> None:
        self._require("unit")
        self.role.value = role

    def _ask_no_answer(self) -> None:
        self._require("pool", "assessor", "question")
        question_id = self.finder.question_id

        def record() -> None:
            self._require("pool", "assessor", "question")
            said = record_no_answer(self.assessor, question_id, note=self.note.value, pool=self.judging).sentence()
            self.note.value = ""
            self.say(said)
            self.advance()

        record_text = f"This records that {self.assessor.name} searched, and that the corpus does not answer"
        self.ask(f"{record_text} {question_id}.", "Record no answer", record)

    def _open(self, pool: PoolLike) -> None:
        self.judging: Judging = open_pool(pool, self.study)
        top = self.judging.pool.top_grade
        grades = (self.button(f"Grade {n}", partial(self.grade, n), button_style="primary") for n in range(top + 1))
        keeping = [self._keep] if self.judging.pool.request.changed else []
        self.grades.children = [*keeping, *grades, *self._after_grades, self.shortcuts]
        legend = f"0–{min(top, 9)} grade and go on · n not sure · u undo · before a grade, a role: "
        self.show(
            self.legend,
            tag(
                "p.muted",
                "k keep the grade · " * bool(keeping),
                legend,
                ", ".join(f"{role[0]} {role}" for role in ROLES),
            ),
        )
        self.sheet.value = f"pool-{short(self.judging.digest)}.xlsx"
        self.show(self.pools, pools_view(self.judging.digest, summaries(self.study), can_draw=bool(self._draw_pool)))
        self._draw_pool, self.pair = None, None
        self.finder.open(self.judging)
        self._greet()

    def _greet(self) -> None:
        """Sets the "is a model" box from a known assessor's record. A tick made for another name is cleared."""
        self.judging.refresh()
        known = self.judging.known(self.name.value)
        ticked = self.by_model.value and self._model_name in ("", self.name.value)
        with self.quietly():
            self.by_model.value = known.kind == "model" if known else ticked
        self.advance()

    def _facts(self) -> dict[str, object]:
        judging, assessor, pair = self.judging, self.typed_assessor, self.pair
        labels = (
            {} if not (pair and assessor) else judging.labels(pair) if self.settling else judging.own(assessor, pair)
        )
        return {
            "pool": judging.digest,
            "assessor": assessor,
            "task": self.mode.value,
            "question": self.finder.question_id if self.mode.value == FIND else None,
            "unit": pair,
            "set_of_labels": set(labels),
            "latest_label": assessor and judging.latest(assessor),
        }

    def _require(self, *names: str) -> None:
        self.judging.refresh()
        facts = self._facts()
        self.require_shown(**{name: facts[name] for name in names})

    def _present(self, pair: Pair | None) -> None:
        assessor = self.typed_assessor
        finding = assessor is not None and self.mode.value == FIND
        if pair != self.pair:
            self.role.value = ""
        self.pair = self.finder.pair = pair
        self._model_name = self.name.value if self.by_model.value else ""
        self.note.turn_to(pair)
        self.finder.quote.turn_to(pair)
        offer(self.finder.box, finding)
        offer(self.finder.hits, finding and self.finder.words.value)
        if assessor and finding:
            self.finder.draw(assessor)
        waiting = differences(self.judging, pending(self.judging)) if self.settling else {}
        # Other assessors' labels must not stay in sight.
        self.overview.value = self.others.value = ""
        if pair and self.settling:
            said = opinions(self.judging, pair, waiting.get(pair, ""), notes=True)
            self.show(self.others, tag("p.note.warn", "\n".join(said)))
        self.show(self.progress, self._progress(assessor, len(waiting)))
        self.show(self.unit, self._view(assessor, finding))
        self._drawn = self._facts()
        self.showing(**self._drawn)

    def _view(self, assessor: Assessor | None, finding: bool) -> Iterator[Markup]:
        if assessor is None:
            yield tag("p.note", "Give your name as the assessor, and press Enter.")
        elif self.pair and not finding and (earlier := earlier_of(self.judging, self.pair)):
            yield question_title(self.judging, self.pair[0])
            yield changed_view(self.judging.show(self.pair), earlier)
        elif self.pair:
            unit = self.judging.show(self.pair)
            yield question_title(self.judging, self.pair[0])
            yield blind_view(unit, self.finder.marks(unit.text.rstrip()) if finding else ())
        elif finding:
            yield question_title(self.judging, self.finder.question_id)
            yield tag("p.note", "No unit has any of those words. " if self.finder.words.value else "", TASKS[FIND])
        elif self.judging.audited and self.mode.value == JUDGE:
            yield tag("p.note.good", "You have labelled your part of the audit. Next: Estimate from the audit.")
        else:
            yield tag("p.note.good", TASKS[self.mode.value])

    def _progress(self, assessor: Assessor | None, differing: int) -> Markup:
        total = len(self.judging.pairs_for(assessor))
        if self.settling:
            return tag("p", f"Differences left: {differing:,}.")
        if assessor and self.mode.value == FIND:
            left, no_answer, _ = map(len, self.finder.lacking)
            return tag("p", f"Questions with nothing relevant yet: {left:,}. With no answer: {no_answer:,}.")
        graded, not_sure, left = self.judging.progress(assessor) if assessor else (0, 0, total)
        return progress(total - left, total, f"Graded: {graded:,}. Not sure: {not_sure:,}. Left: {left:,}.")
