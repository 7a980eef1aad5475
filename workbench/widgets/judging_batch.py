"""What the judging widget does with a pool as a whole: agreement, closing, the brief and the spreadsheet."""

from abc import ABC, abstractmethod

from workbench.display import Result, plural
from workbench.errors import InputError
from workbench.judging.assessing import Judging
from workbench.judging.assessors import Assessor
from workbench.judging.batches import batches_of, pending
from workbench.judging.labelling import ImportedLabels, export_pool, import_pool, plan_import
from workbench.judging.pools import close_pool, pool_status
from workbench.runs.reanalyse import reanalyse
from workbench.store.study import Study
from workbench.study.exporting import export
from workbench.widgets.actions import StaleError
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import tag
from workbench.widgets.unsaved import field


class BatchFrame(Frame, ABC):
    """A button asks before it records anything. A method that is called from Python does not."""

    judging: Judging

    def __init__(self, title: str, study: Study) -> None:
        super().__init__(title, study)
        self.overview = self.unsaved_pane()
        self.sheet = field("Sheet").add_class("wb-grow")
        self.sheet_for = field("For", hint="who will fill it in").add_class("wb-short")
        self.batch_controls = (
            self.button("Show agreement", self.show_agreement),
            self.button("Close the batch", self._ask_to_close),
            self.button("Write the brief", self.write_brief),
        )
        self.sheet_row = row(
            self.sheet,
            self.sheet_for,
            self.button("Write the sheet", self.write_sheet),
            self.button("Read the sheet", self._ask_to_read),
        )

    @property
    @abstractmethod
    def typed_assessor(self) -> Assessor | None:
        """`None` until a name is given."""

    @abstractmethod
    def advance(self) -> None:
        """Shows the assessor's next unit."""

    def show_agreement(self) -> None:
        self._report(pool_status(self.judging))

    def close_batch(self) -> None:
        self._report(close_pool(self.judging))

    def write_brief(self) -> None:
        """Only its name is shown here, since the figures name the arms."""
        self.renew()
        waiting = pending(self.judging)
        if waiting.new or waiting.sides or not batches_of(self.judging):
            raise InputError("Close the batch first, so that the brief counts your labels.")
        analysis = reanalyse(self.judging.pool.request.run, corrected_as_of="now", study=self.study)
        name = f"brief-{analysis.analysis_id}.html"
        export(analysis, "brief", self.study.root / name, study=self.study)
        done = f'Wrote {name}. To see why, set run = "{analysis.analysis_id}" in 4-explore.ipynb.'
        self.show(self.overview, tag("p.note.good", f"Scored the run with the closed batches. {done}"))

    def write_sheet(self) -> None:
        name = self.sheet_for.value.strip()
        export_pool(self.study.root / self.sheet.value, assessor=name, pool=self.judging)
        advice = f"It says that it is {name}'s." if name else "Give each assessor a copy; it asks for their name."
        self.show(self.overview, tag("p.note.good", f"Wrote {self.sheet.value}. {advice}"))

    def read_sheet(self) -> None:
        self._saved(import_pool(self.study.root / self.sheet.value, self.typed_assessor, pool=self.judging))

    def _ask_to_close(self) -> None:
        self.renew()
        waiting = pending(self.judging)
        if not (waiting.new or waiting.sides):
            self.say("Nothing has been decided since the last batch, so there is nothing to close.", "warn")
            return

        def close() -> None:
            with self.judging.store.lock():
                self.judging.refresh()
                if pending(self.judging) != waiting:
                    raise StaleError("Nothing was closed: the labels changed after you were asked. Close it again.")
                self.close_batch()

        merging = f", and merges the {waiting.sides} sides of their fork" if waiting.sides else ""
        record = f"This closes {plural(len(waiting.new), 'pair')} as a new version of the judgments{merging}."
        self.ask(f"{record} A version can be corrected later, but never removed.", "Close it", close)

    def _ask_to_read(self) -> None:
        """The assessor named in the sheet overrides the typed name, since people import their colleagues' sheets."""
        plan = plan_import(self.study.root / self.sheet.value, self.judging, self.typed_assessor, insist=False)
        replacing = plan.replacing()

        def save() -> None:
            self.judging.refresh()
            if plan.replacing() != replacing:
                raise StaleError(f"Nothing was saved: {plan.assessor.name}'s labels changed. Read the sheet again.")
            self._saved(plan.save())

        advice = "" if plan.named else " If someone else filled it in, cancel and give their name as the assessor."
        yes = f"Replace {plural(len(replacing), 'label')}" if replacing else f"Save them as {plan.assessor.name}'s"
        self.ask(plan.sentence() + advice, yes, save)

    def _saved(self, imported: ImportedLabels) -> None:
        """The pool's status is not shown unasked, since it lists other assessors' grades."""
        self.renew()
        self.show(self.overview, tag("p.note.good", imported.sentence()))

    def _report(self, result: Result) -> None:
        self.renew()
        self.show(self.overview, result)
