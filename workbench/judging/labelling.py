"""Labelling a pool without a widget: one pair at a time, or through a spreadsheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.display import Block, Heading, Passage, Result, plural
from workbench.errors import InputError
from workbench.judging.assessing import Assessor, BlindUnit, Judging, Progress
from workbench.judging.labels import Pair
from workbench.judging.pool_sheet import read_sheet, sheet_bytes
from workbench.judging.pools import PoolLike, open_pool
from workbench.judging.status import PoolStatus
from workbench.runs.destinations import Exported, write_outputs
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class NextUnit(Result):
    """What an assessor is to judge now."""

    #: `None` when the assessor has labelled every pair.
    unit: BlindUnit | None
    progress: Progress

    def to_json(self) -> dict[str, Any]:
        return {"next": self.unit and self.unit._asdict(), **self.progress._asdict()}

    def blocks(self) -> Iterator[Block]:
        if unit := self.unit:
            yield Heading(f"{unit.question_id}: {unit.question}")
            yield f"{unit.unit_id} in {unit.place}"
            yield " › ".join(unit.heading_path)
            yield Passage(unit.text.strip("\n"))
        graded, not_sure, left = self.progress
        yield f"Graded: {graded:,}. Not sure: {not_sure:,}. Left: {left:,}."


@dataclass(frozen=True, repr=False)
class ImportedLabels(Result):
    status: PoolStatus
    saved: int
    #: Those that the assessor had already given.
    unchanged: int

    def to_json(self) -> dict[str, Any]:
        return {"saved": self.saved, "unchanged": self.unchanged, **self.status.to_json()}

    def blocks(self) -> Iterator[Block]:
        yield f"Saved {plural(self.saved, 'label')}; {self.unchanged:,} unchanged."
        yield from self.status.blocks()


def next_unit(assessor: Assessor, *, pool: PoolLike = None, study: StudyLike = None) -> NextUnit:
    judging = open_pool(pool, study)
    return _showing(judging, assessor, judging.next_pair(assessor))


def label_pair(
    assessor: Assessor,
    pair: Pair,
    grade: int | None,
    *,
    role: str = "",
    note: str = "",
    pool: PoolLike = None,
    study: StudyLike = None,
) -> NextUnit:
    """Saves one label, and gives the next unit. A grade of `None` is "not sure"."""
    judging = open_pool(pool, study)
    judging.label(assessor, pair, grade, role, note)
    return next_unit(assessor, pool=judging)


def undo_label(assessor: Assessor, *, pool: PoolLike = None, study: StudyLike = None) -> NextUnit:
    """Withdraws the assessor's latest label, and shows its unit again."""
    judging = open_pool(pool, study)
    label = judging.undo(assessor)
    if label is None:
        raise InputError(f'"{assessor.name}" has no label in this pool to undo.')
    return _showing(judging, assessor, (label.question_id, label.unit_id))


def settle_pair(
    assessor: Assessor,
    pair: Pair,
    grade: int | None,
    *,
    role: str = "",
    note: str = "",
    pool: PoolLike = None,
    study: StudyLike = None,
) -> PoolStatus:
    judging = open_pool(pool, study)
    judging.settle(assessor, pair, grade, role, note)
    return PoolStatus(judging)


def export_pool(output: Path | str, *, pool: PoolLike = None, study: StudyLike = None) -> Exported:
    """Writes the pool as a blind, unlabelled XLSX file. It replaces no file, since one may be half filled in."""
    path = Path(output)
    if path.suffix.lower() != ".xlsx" or path.exists():
        raise InputError(
            f'"{path.name}" {"exists already" if path.exists() else "does not end in .xlsx"}. Name a new .xlsx file.'
        )
    judging = open_pool(pool, study)
    advice = f"When it is filled in: workbench pool import FILE --pool {PoolStatus(judging).pool_id} --assessor NAME"
    return Exported("xlsx", write_outputs({path: sheet_bytes(judging)}, judging.store), [advice])


def import_pool(
    file: Path | str, assessor: Assessor, *, pool: PoolLike = None, study: StudyLike = None
) -> ImportedLabels:
    """Saves the labels of a filled sheet as this assessor's. One wrong row refuses them all."""
    judging = open_pool(pool, study)
    labels = read_sheet(Path(file), judging, assessor)
    saved = sum(judging.label(assessor, pair, *labels[pair]) for pair in judging.pairs if pair in labels)
    return ImportedLabels(PoolStatus(judging), saved, len(labels) - saved)


def _showing(judging: Judging, assessor: Assessor, pair: Pair | None) -> NextUnit:
    return NextUnit(judging.show(pair) if pair else None, judging.progress(assessor))
