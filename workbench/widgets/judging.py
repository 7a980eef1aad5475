"""Judging a pool, blind. The widget is only ever given a `BlindUnit`, so its saved state is blind too."""

from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.errors import InputError
from workbench.judging.assessing import ROLES, Assessor, BlindUnit
from workbench.judging.batches import batches_of, differences, pending
from workbench.judging.labelling import export_pool, import_pool
from workbench.judging.labels import Pair
from workbench.judging.pools import PoolLike, close_pool, open_pool, pool_status
from workbench.judging.status import opinions
from workbench.runs.reanalyse import reanalyse
from workbench.store.digests import short
from workbench.store.study import StudyLike, open_study
from workbench.study.exporting import export
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import html, progress, spaced, tag, text_style
from workbench.widgets.unsaved import field

JUDGE, REVISIT, SETTLE = "Judge", "Revisit not sure", "Settle differences"
#: Each task, and what is said when it is done.
TASKS = {
    JUDGE: "You have labelled every unit.",
    REVISIT: "You have no unit marked not sure.",
    SETTLE: "No difference waits to be settled.",
}


def judge(pool: PoolLike = None, *, assessor: str | None = None, study: StudyLike = None) -> "PoolJudging":
    """The pool's units one at a time, from the assessor's first unlabelled one. Each label is saved at once."""
    return PoolJudging(pool, assessor, study)


class PoolJudging(Frame):
    def __init__(self, pool: PoolLike, assessor: str | None, study: StudyLike) -> None:
        self.judging = open_pool(pool, study)
        super().__init__("Blind judging", open_study(self.judging.store.root.parent))
        self.pair: Pair | None = None
        #: While settling: the differences left, and the digests of the labels on show.
        self.differences: dict[Pair, str] = {}
        self.shown: set[str] = set()
        self.progress, self.unit = self.pane(), self.pane()
        self.overview, self.others = self.unsaved_pane(), self.unsaved_pane()
        self.name = field("Assessor", assessor)
        self.by_model = ipywidgets.Checkbox(description="is a model", indent=False, layout={"width": "auto"})
        self.mode = ipywidgets.Dropdown(options=list(TASKS), description="Task")
        self.role = ipywidgets.Dropdown(options=[("none", ""), *((role, role) for role in ROLES)], description="Role")
        self.note = field("Note", hint="optional").add_class("wb-grow").add_class("wb-to-keys")
        self.sheet = field("Sheet", f"pool-{short(self.judging.digest)}.xlsx").add_class("wb-grow")
        grades = {str(grade): partial(self.grade, grade) for grade in range(self.judging.pool.top_grade + 1)}
        roles = {role[0]: partial(setattr, self.role, "value", role) for role in ROLES}
        not_sure = partial(self.grade, None)
        self.shortcuts = self.keys(grades | roles | {"n": not_sure, "u": self.undo})
        legend = f"0–{len(grades) - 1} grade and go on · n not sure · u undo · before a grade, a role: "
        self.watch(self.name, self._greet)
        self.watch(self.mode, self.advance)
        self.lay_out(
            row(self.name, self.by_model, self.mode),
            row(
                self.button("Show agreement", self.show_agreement),
                self.button("Close the batch", self.close_batch),
                self.button("Write the brief", self.write_brief),
                self.sheet,
                self.button("Write the sheet", self.write_sheet),
                self.button("Read the sheet", self.read_sheet),
            ),
            self.overview,
            self.progress,
            row(self.role, self.note),
            row(
                *(self.button(f"Grade {key}", action, button_style="primary") for key, action in grades.items()),
                self.button("Not sure", not_sure),
                self.button("Undo", self.undo),
                self.shortcuts,
            ).add_class("wb-to-keys"),
            ipywidgets.HTML(str(tag("p.muted", legend, ", ".join(f"{role[0]} {role}" for role in ROLES)))),
            self.message,
            self.others,
            self.unit,
        )
        self._greet()

    @property
    def assessor(self) -> Assessor:
        if not self.name.value.strip():
            raise InputError("Give your name as the assessor first.")
        return Assessor(self.name.value, "model" if self.by_model.value else "person")

    @property
    def settling(self) -> bool:
        return bool(self.mode.value == SETTLE)

    def grade(self, grade: int | None) -> None:
        assessor = self.assessor
        if self.pair is None:
            raise InputError("No unit is left to grade.")
        if not self.settling:
            self.judging.label(assessor, self.pair, grade, self.role.value, self.note.value)
        elif grade is None:
            raise InputError("A settlement needs a grade.")
        else:
            self._require_as_shown(self.pair)
            self.judging.settle(assessor, self.pair, grade, self.role.value, self.note.value)
        self.say(f"Saved {'not sure' if grade is None else f'grade {grade}'} for {self.pair[1]}.")
        self.advance()

    def undo(self) -> None:
        label = self.judging.undo(self.assessor)
        if label is None:
            raise InputError("You have no label in this pool to undo.")
        self.say(f"Withdrew your label of {label.unit_id}.")
        self._present((label.question_id, label.unit_id))
        self.role.value, self.note.value = label.role, label.note

    def advance(self) -> None:
        if not self.name.value.strip():
            self._present(None)
        elif self.settling:
            self.judging.refresh()
            self._present(next(iter(differences(self.judging, pending(self.judging))), None))
        elif self.mode.value == REVISIT:
            self._present(self.judging.next_unsure(self.assessor, after=self.pair))
        else:
            self._present(self.judging.next_pair(self.assessor))

    def show_agreement(self) -> None:
        self.show(self.overview, pool_status(self.judging))

    def close_batch(self) -> None:
        self.show(self.overview, close_pool(self.judging))

    def write_brief(self) -> None:
        """Only its name is shown here, since the figures name the arms."""
        self.judging.refresh()
        waiting = pending(self.judging)
        if waiting.new or waiting.sides or not batches_of(self.judging):
            raise InputError("Close the batch first, so that the brief counts your labels.")
        analysis = reanalyse(self.judging.pool.request.run, corrected_as_of="now", study=self.study)
        name = f"brief-{analysis.analysis_id}.html"
        export(analysis, "brief", self.study.root / name, study=self.study)
        done = f'Wrote {name}. To see why, set run = "{analysis.analysis_id}" in 4-explore.ipynb.'
        self.show(self.overview, tag("p.note.good", f"Scored the run with the closed batches. {done}"))

    def write_sheet(self) -> None:
        export_pool(self.study.root / self.sheet.value, pool=self.judging)
        self.show(self.overview, tag("p.note.good", f"Wrote {self.sheet.value}. Give each assessor a copy."))

    def read_sheet(self) -> None:
        read = import_pool(self.study.root / self.sheet.value, self.assessor, pool=self.judging)
        self.advance()
        self.show(self.overview, read)

    def _require_as_shown(self, pair: Pair) -> None:
        self.judging.refresh()
        if self.judging.labels(pair).keys() != self.shown:
            self.advance()
            raise InputError(f"The labels of {pair[1]} have changed since they were shown, so nothing was saved.")

    def _greet(self) -> None:
        """An assessor who has labelled before is of the same kind again."""
        for known in self.judging.assessors:
            if known.name.split() == self.name.value.split():
                self.by_model.value = known.kind == "model"
        self.advance()

    def _present(self, pair: Pair | None) -> None:
        self.pair = pair
        self.differences = differences(self.judging, pending(self.judging)) if self.settling else {}
        self.shown = set(self.judging.labels(pair)) if pair else set()
        # Other assessors' labels must not stay in sight.
        self.role.value = self.note.value = self.overview.value = self.others.value = ""
        self.show(self.progress, self._progress())
        if not self.name.value.strip():
            self.show(self.unit, tag("p.note", "Give your name as the assessor, and press Enter."))
        elif pair is None:
            self.show(self.unit, tag("p.note.good", f"{TASKS[self.mode.value]} Close the batch to use the labels."))
        else:
            self.show(self.others, self._labels(pair) if self.settling else None)
            self.show(self.unit, _blind_view(self.judging.show(pair)))

    def _progress(self) -> Markup:
        if self.settling:
            return tag("p", f"Differences left: {len(self.differences):,}.")
        total = len(self.judging.pairs)
        graded, not_sure, left = self.judging.progress(self.assessor) if self.name.value.strip() else (0, 0, total)
        return progress(total - left, total, f"Graded: {graded:,}. Not sure: {not_sure:,}. Left: {left:,}.")

    def _labels(self, pair: Pair) -> Markup:
        return tag("p.note.warn", "\n".join(opinions(self.judging, pair, self.differences.get(pair, ""), notes=True)))


def _blind_view(unit: BlindUnit) -> Markup:
    body = tag(
        "div.unit",
        tag("div.path", " › ".join(unit.heading_path)),
        tag(
            text_style(unit.unit_role),
            spaced(html(unit.text.rstrip()), rewrap=bool(unit.pages) and unit.unit_role != "table"),
        ),
        tag("div.muted", tag("code", unit.unit_id), f" · {unit.place}"),
    )
    return tag("div.title", f"{unit.question_id}: {unit.question}") + body
