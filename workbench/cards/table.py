"""Reading a table of semantic cards, and binding each row to a unit of a snapshot."""

import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from workbench.cards.bounds import clip
from workbench.cards.fields import BOUNDS, UNKNOWN, Draft, DraftField, FieldName, Notice, Producer, WrittenBy
from workbench.cards.grounding import find_quotation
from workbench.corpus.earlier_units import EarlierUnits
from workbench.errors import InputError, at
from workbench.store.digests import hex_of
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.tables.columns import DOCUMENT_ID, UNIT_ID, ColumnSpec
from workbench.tables.reader import stream_table
from workbench.tables.rows import Row

_OTHER_NAMES = {
    "subject": ("about", "summary", "topic"),
    "scheme": ("benefit",),
    "circumstance": ("circumstances", "situation"),
    "distinctions": ("distinction",),
    "depends_on": ("dependencies",),
    "uncertainty": ("uncertain",),
}
_PLACE = ("page", "start", "file_sha256", "unit_digest")
_PROVENANCE = ("written_by", "producer", "producer_version", "prompt_digest", "input_digest", "output_digest")
_COLUMNS = [
    DOCUMENT_ID.optional(),
    UNIT_ID.optional(),
    *(ColumnSpec(name, others, required=name == "subject") for name, others in _OTHER_NAMES.items()),
    *(
        ColumnSpec(f"{name}_{part}", required=False)
        for name in BOUNDS
        for part in ("quote", "accepted_by", "rejected_by")
    ),
    *(ColumnSpec(name, required=False) for name in (*_PLACE, *_PROVENANCE)),
]


class CardTable:
    """The cards of a table that belong to a snapshot, and a notice for all that was left out or cut."""

    def __init__(
        self, path: Path, snapshot: Snapshot, written_by: WrittenBy, prompt_digest: str | None, study: Store
    ) -> None:
        """A card for an earlier text that was frozen in `study` follows its unit's words."""
        self._snapshot = snapshot
        self._written_by = written_by
        self._prompt_digest = prompt_digest
        self._files = cache(_file_digests)
        self.notices: list[Notice] = []
        #: Each card's row, by position.
        self.rows: dict[int, int] = {}
        #: Cards that give no digest of their source, so that a change to it cannot be noticed.
        self.unbound = 0
        self.drafts: list[Draft] = []
        earlier, followed = EarlierUnits(study, snapshot), []
        for row in stream_table(path, _COLUMNS):
            position = _position(row, snapshot, self._files(snapshot))
            if isinstance(position, int):
                self.drafts += filter(None, [self._draft(row, position)])
            elif (moved := earlier.follow(partial(self._written_for, row))) is not None:
                followed.append((row, moved))
            else:
                self.notices.append(position)
        # Last, so that a card written for the present text comes first.
        self.drafts += filter(None, (self._draft(*each) for each in followed))
        if not self.drafts and not any(notice.kind == "stale" for notice in self.notices):
            cause = f"row {self.notices[0].row}: {self.notices[0].detail}" if self.notices else "it has no rows"
            raise InputError(f"{at(path)}: it has no card for this corpus ({cause}). Check the table and the sources.")

    def _written_for(self, row: Row, snapshot: Snapshot) -> int | None:
        """Only a digest can show which text a card was written for."""
        position = _position(row, snapshot, self._files(snapshot))
        return position if isinstance(position, int) and (row["unit_digest"] or row["file_sha256"]) else None

    def _draft(self, row: Row, position: int) -> Draft | None:
        unit_id = self._snapshot.unit_ids[position]
        if position in self.rows:
            detail = f"the unit already has the card in row {self.rows[position]}"
            self.notices.append(Notice("duplicate", row.number, unit_id, "", detail))
            return None
        filled = [name for name in BOUNDS if row[name]]
        rejected = [name for name in filled if row[f"{name}_rejected_by"]]
        self.notices += [Notice("rejected", row.number, unit_id, name, "a reviewer rejected it") for name in rejected]
        fields = {name: self._field(row, name, position) for name in filled if name not in rejected}
        if not fields:
            self.notices.append(Notice("empty", row.number, unit_id, "", "the card has no field left"))
            return None
        self.rows[position] = row.number
        self.unbound += not (row["unit_digest"] or row["file_sha256"])
        producer = self._producer(row)
        absent = UNKNOWN if producer.written_by == "model" else ""
        return Draft(position, fields, producer, row["input_digest"] or absent, row["output_digest"] or absent)

    def _field(self, row: Row, name: FieldName, position: int) -> DraftField:
        unit_id, text, quote = self._snapshot.unit_ids[position], " ".join(row[name].split()), row[f"{name}_quote"]
        if len(text) > BOUNDS[name]:
            detail = f"cut from {len(text):,} characters to {BOUNDS[name]}"
            self.notices.append(Notice("clipped", row.number, unit_id, name, detail))
        cites = find_quotation(quote, self._snapshot.text(position)) if quote else None
        if quote and cites is None:
            detail = "its quotation is not in the unit, so it rests on the whole unit"
            self.notices.append(Notice("misquoted", row.number, unit_id, name, detail))
        return DraftField(clip(text, BOUNDS[name]), cites, row[f"{name}_accepted_by"])

    def _producer(self, row: Row) -> Producer:
        stated = row.keyword("written_by") or self._written_by
        if stated not in ("model", "people", "extractive"):
            raise row.error(f'written_by "{row["written_by"]}" is unknown. Write "model" or "people".')
        # A card counts as written by a model if either the protocol or the row says so.
        by_model = "model" in (stated, self._written_by)
        return Producer.model_validate(
            {
                "written_by": "model" if by_model else stated,
                "name": row["producer"] or UNKNOWN,
                "version": row["producer_version"] or UNKNOWN,
                "prompt_digest": (row["prompt_digest"] or self._prompt_digest or UNKNOWN) if by_model else "",
            }
        )


def _position(row: Row, snapshot: Snapshot, files: Mapping[str, str]) -> int | Notice:
    if row["unit_id"]:
        place, position = row["unit_id"], snapshot.positions.get(row["unit_id"])
        # An edit changes the id of a unit that has no number. The row's document still shows the card to be stale.
        document = row["document_id"]
        if position is not None:
            document = snapshot.documents[snapshot.unit_documents[position]].document_id
    elif row["document_id"] and row["page"] and row["start"]:
        document, page, start = row["document_id"], row.integer("page"), row.integer("start")
        place, position = f"{document}, page {page}, byte {start}", snapshot.position_at(document, page, start)
    else:
        raise row.error("the card names no unit. Give unit_id, or document_id, page and start.")
    # A unit's own digest is the finer test: its card outlives an edit elsewhere in the file.
    if position is not None and row["unit_digest"]:
        stale = _stated_digest(row, "unit_digest") != hex_of(snapshot.unit_digest(position))
    else:
        current = files.get(document)
        stale = bool(row["file_sha256"]) and current not in (None, _stated_digest(row, "file_sha256"))
    if stale:
        return Notice("stale", row.number, place, "", "its source has changed since the card was written")
    if position is None:
        return Notice("unknown unit", row.number, place, "", f'the corpus has no unit at "{place}"')
    return position


def _file_digests(snapshot: Snapshot) -> dict[str, str]:
    return {document.document_id: hex_of(document.file_digest) for document in snapshot.documents}


def _stated_digest(row: Row, name: str) -> str:
    digest = hex_of(row[name].lower())
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise row.error(f'{name} "{row[name]}" is not a SHA-256 digest. Give all 64 digits, or leave it empty.')
    return digest
