"""Laying a frozen version's judgments on the units that its sources give now."""

import csv
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import tomlkit

from workbench.corpus.counterparts import Counterparts, Move
from workbench.display import Block, Passage, Result, Rows, Table, plural
from workbench.errors import InputError, at
from workbench.evaluation.judgments import LabelEntry, Places, strength
from workbench.protocol.derive import derive_snapshot
from workbench.protocol.lookup import ProtocolLike, find_draft, only_head
from workbench.protocol.unit_changes import describe_moves, standing_labels, unclosed_labels
from workbench.store.digests import digest_file, short
from workbench.store.files import write_atomically
from workbench.store.protocols import versions_of
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike
from workbench.store.views import Extent


class CarriedLabel(NamedTuple):
    question_id: str
    old_unit_id: str
    #: `same` where its words were found; else `changed` where its unit's id remains, and `gone` where not.
    state: str
    #: A label whose unit was divided is listed once for each part.
    unit_id: str | None


@dataclass(frozen=True, repr=False)
class Carried(Result):
    labels: list[CarriedLabel]
    moves: list[Move]
    notices: list[str]
    #: What `[judgments]` must say to use the file, if one was written.
    table: str

    def to_json(self) -> dict[str, Any]:
        return {"labels": self._main_rows(), "units": [move._asdict() for move in self.moves], "notices": self.notices}

    def _main_rows(self) -> Rows:
        return [label._asdict() for label in self.labels]

    def blocks(self) -> Iterator[Block]:
        yield from map(Passage, self.notices)
        if left := [label._asdict() for label in self.labels if label.state != "same"]:
            yield Table("Not carried, since their words differ: judge these again", left)
        if self.table:
            yield 'Put this in place of the protocol\'s [judgments], and freeze it with --refresh --reason "…":'
            yield Passage(self.table)
        else:
            yield "Nothing was written. -o FILE.csv writes the carried labels."


def carry(protocol: ProtocolLike = None, output: Path | str | None = None, *, study: StudyLike = None) -> Carried:
    """Follows each judgment of the last frozen version, pooled ones too, to the units that hold its words now.

    `output` is a new CSV file of judgments. The study and its own file of judgments are not changed.
    """
    home, draft = find_draft(protocol, study)
    if not (versions := versions_of(home.store, draft.name)):
        raise InputError(f"{at(draft.file.path)} is not frozen, so it has no judgments to carry.")
    frozen = versions[only_head(versions)]
    labels = standing_labels(home.store, frozen)
    units = Counterparts(Snapshot(home.store, frozen.corpus.snapshot), derive_snapshot(PendingStore(home.store), draft))
    old, new, moves = Places(units.old), Places(units.new), list(units.moves())
    rows, entries, carried = [], [], 0
    for label in labels:
        found = _followed(label, old, units, frozen.extent)
        was = old.unit_of(label) or label.unit_id or label.place
        now = dict.fromkeys(unit_id for entry in found for unit_id in new.units_of(entry, "span"))
        state = "changed" if was in units.new.positions else "gone"
        rows += [CarriedLabel(label.question_id, was, "same", unit_id) for unit_id in now] or [
            CarriedLabel(label.question_id, was, state, None)
        ]
        entries += found
        carried += bool(found)
    notices = [describe_moves(moves, units.old)] if moves else []
    notices.append(f"{carried:,} of {plural(len(labels), 'label')} can be carried.")
    if waiting := unclosed_labels(home.store, frozen, labels):
        notices.append(
            f"Left out: {plural(len(waiting), 'graded pair')} that a pool has not closed. To carry them too, settle "
            "them, run `workbench pool close`, and carry again."
        )
    if output is None:
        return Carried(rows, moves, notices, "")
    _write(Path(output), entries)
    # A cohort of its own, so that no earlier run takes these labels for a correction of those on its units.
    table = {
        "path": Path(os.path.relpath(output, draft.base)).as_posix(),
        "cohort": f"{draft.name}-judgments-{short(digest_file(Path(output)))}",
        "labelled_by": frozen.judgments.labelled_by if frozen.judgments else "people",
    } | ({"extent": "span"} if any(entry.size for entry in entries) else {})
    return Carried(rows, moves, notices, tomlkit.dumps({"judgments": table}).strip())


def _followed(label: LabelEntry, old: Places, units: Counterparts, extent: Extent) -> list[LabelEntry]:
    """A label of exact text stays one. Any other labels a whole unit, and goes to each unit that holds its text."""
    unit_id = old.unit_of(label)
    if unit_id is None:
        return []
    bare = LabelEntry(label.outcome, label.question_id, role=label.role, labelled_by=label.labelled_by)
    span = (
        []
        if label.unit_id
        else [(label.document_id, int(label.page), int(label.start), int(label.start) + (label.size or 1))]
    )
    if label.is_exact(extent):
        return [
            bare._replace(document_id=document_id, page=str(page), start=str(start), end=str(end))
            for document_id, page, start, end in units.place(span)
        ]
    # A span says which part of a divided unit was meant.
    if span and not units.keeps(unit_id) and (place := units.place(span)):
        position = units.new.position_at(*place[0][:3])
        if position is not None and units.new.unit_ids[position] in units.holders(unit_id):
            return [bare._replace(unit_id=units.new.unit_ids[position])]
    return [bare._replace(unit_id=holder) for holder in units.holders(unit_id)]


def _write(path: Path, entries: Sequence[LabelEntry]) -> None:
    """Where units were joined, the highest grade counts, as it does between spans in one unit."""
    if path.suffix.lower() != ".csv" or path.exists():
        raise InputError(f"{at(path)}: name a CSV file that does not exist yet. No file is ever replaced.")
    if not entries:
        raise InputError("No label can be carried, so no file was written. Without -o, this lists what became of each.")
    kept = {entry.occurrence_id: entry for entry in sorted(entries, key=strength)}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["grade", *LabelEntry._fields[1:-1]])
    writer.writerows(kept[key][:-1] for key in dict.fromkeys(entry.occurrence_id for entry in entries))
    write_atomically(path, text.getvalue().encode())
