"""Labelling a pool without a widget: one pair at a time, or through a spreadsheet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.corpus.differences import marked
from workbench.display import Block, Heading, Passage, Result, plural
from workbench.errors import InputError, at
from workbench.judging.assessing import Judging, Progress
from workbench.judging.assessors import Assessor, Opinion
from workbench.judging.blind import BlindUnit
from workbench.judging.changed import Earlier, earlier_of
from workbench.judging.labels import Pair, name_key
from workbench.judging.pool_sheet import read_sheet, sheet_bytes
from workbench.judging.pools import PoolLike, open_pool
from workbench.judging.status import PoolStatus
from workbench.runs.destinations import Exported, write_outputs
from workbench.store.questions import NO_ANSWER
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class NextUnit(Result):
    """What an assessor is to judge now."""

    #: `None` when the assessor has labelled every pair.
    unit: BlindUnit | None
    progress: Progress
    #: What was undone, in a sentence.
    undone: str = ""
    earlier: Earlier | None = None
    #: As `Judging.marked_question` gives it.
    question: str = ""

    def to_json(self) -> dict[str, Any]:
        earlier = {"earlier": self.earlier._asdict()} if self.earlier else {}
        return {"next": self.unit and self.unit._asdict(), **earlier, **self.progress._asdict()}

    def blocks(self) -> Iterator[Block]:
        yield from filter(None, [self.undone])
        if unit := self.unit:
            yield Heading(f"{unit.question_id}: {self.question or unit.question}")
            yield f"{unit.unit_id} in {unit.place}"
            yield " › ".join(unit.heading_path)
            old, new = marked(self.earlier.text, unit.text) if self.earlier else ("", unit.text)
            yield Passage(new.strip("\n"))
            if self.earlier:
                yield f"It had grade {self.earlier.grade} as {self.earlier.unit_id}, which read:"
                yield Passage(old.strip("\n"))
        graded, not_sure, left = self.progress
        yield f"Graded: {graded:,}. Not sure: {not_sure:,}. Left: {left:,}."


@dataclass(frozen=True, repr=False)
class ImportedLabels(Result):
    status: PoolStatus
    saved: int
    #: Those that the assessor had already given.
    unchanged: int
    assessor: str = ""
    #: Those of the saved labels that took the place of an earlier one.
    replaced: int = 0

    def to_json(self) -> dict[str, Any]:
        own = {"assessor": self.assessor, "saved": self.saved, "unchanged": self.unchanged, "replaced": self.replaced}
        return own | self.status.to_json()

    def sentence(self) -> str:
        replaced = f", {self.replaced:,} in place of earlier ones" if self.replaced else ""
        return f"Saved {plural(self.saved, 'label')} for {self.assessor}{replaced}; {self.unchanged:,} unchanged."

    def blocks(self) -> Iterator[Block]:
        yield self.sentence()
        yield from self.status.blocks()


@dataclass(frozen=True)
class SheetImport:
    """A filled sheet that has been read and checked, and of which nothing is saved yet."""

    judging: Judging
    assessor: Assessor
    #: Whether the sheet itself names its assessor.
    named: bool
    opinions: Mapping[Pair, Opinion]

    def replacing(self) -> set[str]:
        """The digests of the assessor's labels that it would replace with others."""
        return {
            digest
            for pair, opinion in self.opinions.items()
            for digest, label in self.judging.own(self.assessor, pair).items()
            if (label.grade, label.role, label.note) != opinion
        }

    def sentence(self) -> str:
        name, replacing = self.assessor.name, len(self.replacing())
        whose = f"The sheet is {name}'s." if self.named else "The sheet does not say whose it is."
        replaced = f" That replaces {plural(replacing, 'label')} that {name} gave before." if replacing else ""
        labels = plural(len(self.opinions), "label")
        return f"{whose} Its {labels} will be saved as given by {name}, a {self.assessor.kind}.{replaced}"

    def save(self) -> ImportedLabels:
        judging, replaced = self.judging, len(self.replacing())
        in_order = {pair: self.opinions[pair] for pair in [*judging.pairs, *self.opinions] if pair in self.opinions}
        saved = judging.label_all(self.assessor, in_order)
        return ImportedLabels(PoolStatus(judging), saved, len(in_order) - saved, self.assessor.name, replaced)


def next_unit(assessor: Assessor, *, pool: PoolLike = None, study: StudyLike = None) -> NextUnit:
    judging = open_pool(pool, study)
    judging.refresh()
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
    if label.unit_id == NO_ANSWER:
        return NextUnit(None, judging.progress(assessor), f"Withdrew the record of no answer to {label.question_id}.")
    pair, what = (label.question_id, label.unit_id), "settlement" if label.settles else "label"
    undone = f"Withdrew your {what} of {label.unit_id}."
    return NextUnit(judging.show(pair), judging.progress(assessor), undone, question=judging.marked_question(pair[0]))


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


def export_pool(
    output: Path | str, *, assessor: str = "", for_model: bool = False, pool: PoolLike = None, study: StudyLike = None
) -> Exported:
    """Writes the pool as a spreadsheet to fill in, without labels and without any sign of arm or rank.

    Args:
        output: A new XLSX file. An existing one is refused, since it may be half filled in.
        assessor: Whose sheet it is. Without a name, the sheet asks for one.
        for_model: Include every question. Under an audit, a person's sheet has just the audited ones.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> pool = workbench.make_pool(depth=3, questions=["q01"])
    >>> workbench.export_pool("ada.xlsx", assessor="Ada", pool=pool).files[0].name
    'ada.xlsx'
    """
    path = Path(output)
    if path.suffix.lower() != ".xlsx" or path.exists():
        raise InputError(
            f'"{path.name}" {"exists already" if path.exists() else "does not end in .xlsx"}. Name a new .xlsx file.'
        )
    judging = open_pool(pool, study)
    judging.refresh()
    sheet = sheet_bytes(judging, assessor.strip(), for_model=for_model)
    advice = f"When it is filled in: workbench pool import FILE --pool {PoolStatus(judging).pool_id}"
    return Exported("xlsx", write_outputs({path: sheet}, judging.store), [advice])


def import_pool(
    file: Path | str, assessor: Assessor | None = None, *, pool: PoolLike = None, study: StudyLike = None
) -> ImportedLabels:
    """Saves the labels of a filled sheet. One wrong row refuses them all.

    Args:
        file: The sheet that `export_pool` wrote, filled in. It may have been saved as CSV.
        assessor: Whose labels they are. By default the one that the sheet names. A sheet that names someone else is
            refused.
        pool: A pool or its id. By default the study's only one.
        study: The study's folder. By default the one that holds the current folder.

    >>> import pandas as pd
    >>> _ = workbench.export_pool("ada.xlsx", pool=workbench.make_pool(depth=3, questions=["q01"]))
    >>> pd.read_excel("ada.xlsx", engine="calamine").head(1).assign(grade=2, your_name="Ada").to_csv("ada.csv")
    >>> imported = workbench.import_pool("ada.csv")
    >>> imported.assessor, imported.saved
    ('Ada', 1)
    """
    return plan_import(Path(file), open_pool(pool, study), assessor).save()


def plan_import(path: Path, judging: Judging, assessor: Assessor | None, *, insist: bool = True) -> SheetImport:
    """Unless told to `insist` on the assessor, a sheet that names someone else is taken as theirs."""
    judging.refresh()
    sheet = read_sheet(path, judging)
    if sheet.name and (assessor is None or name_key(sheet.name) != name_key(assessor.name)):
        if assessor and insist:
            raise InputError(
                f'{at(path)}: the sheet says that it is "{sheet.name}"\'s, not "{assessor.name}"\'s, so nothing was '
                "saved. Import it under that name, or correct its column your_name."
            )
        assessor = judging.known(sheet.name) or Assessor(sheet.name)
    if assessor is None:
        raise InputError(f"{at(path)}: the sheet does not say whose it is. Name the assessor who filled it in.")
    assessor = Assessor((judging.known(assessor.name) or assessor).name, assessor.kind)
    return SheetImport(judging, assessor, bool(sheet.name), sheet.opinions(judging, assessor))


def _showing(judging: Judging, assessor: Assessor, pair: Pair | None) -> NextUnit:
    earlier = earlier_of(judging, pair) if pair else None
    unit, question = (judging.show(pair), judging.marked_question(pair[0])) if pair else (None, "")
    return NextUnit(unit, judging.progress(assessor), earlier=earlier, question=question)
