"""The controls of an audit in the judging widget."""

from workbench.errors import InputError
from workbench.judging.auditing import audit_pool
from workbench.judging.estimating import estimate_pool
from workbench.store.audits import audit_of
from workbench.study.exporting import export
from workbench.widgets.actions import StaleError
from workbench.widgets.frame import row
from workbench.widgets.judging_batch import BatchFrame
from workbench.widgets.markup import tag
from workbench.widgets.unsaved import field


class AuditControls:
    """A button asks first, since a sample cannot be drawn again, nor a result be unseen."""

    def __init__(self, frame: BatchFrame) -> None:
        self._frame = frame
        self.size = field("Audit", hint="how many questions").add_class("wb-short")
        self.row = row(
            self.size,
            frame.button("Draw the audit", self._ask_to_draw),
            frame.button("Estimate from the audit", self._ask_to_estimate),
        )

    def _ask_to_draw(self) -> None:
        frame, judging, typed = self._frame, self._frame.judging, self.size.value.strip()
        if not typed.isdecimal():
            raise InputError("Under Audit, give the number of questions that people will judge, such as 30.")

        def draw() -> None:
            self._require(judging.digest)
            sample = audit_pool(int(typed), pool=judging)
            frame.advance()
            frame.say(sample.sentence())

        record = f"This draws {typed} questions at random, on which people check a model's labels of the whole pool."
        frame.ask(f"{record} The sample can be enlarged, but never drawn again.", "Draw it", draw)

    def _ask_to_estimate(self) -> None:
        frame, judging = self._frame, self._frame.judging
        if audit_of(judging.store, judging.digest) is None:
            raise InputError("This pool has no audit yet. Give a number of questions under Audit, and draw it.")

        def estimate() -> None:
            """Only the brief's name is shown here, since the figures name the arms."""
            self._require(judging.digest)
            found = estimate_pool(judging)
            name = f"brief-{found.analysis_id}.html"
            export(found, "brief", frame.study.root / name)
            frame.show(frame.overview, tag("p.note.good", f"Sealed the corrected estimate. Wrote {name}."))

        record = (
            "This seals the audit's result. If the audit is enlarged or relabelled afterwards, its brief will say so."
        )
        frame.ask(record, "Estimate", estimate)

    def _require(self, pool: str) -> None:
        if self._frame.judging.digest != pool:
            raise StaleError("Nothing was recorded: another pool was opened after you were asked.")
