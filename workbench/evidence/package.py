"""A package as it is delivered, and as a person reads it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Heading, Passage, Result, Rows, Table, plural
from workbench.evidence.gaps import describe
from workbench.evidence.hydration import DATE_ROLES
from workbench.evidence.layout import NOTICE, Json
from workbench.store.digests import short
from workbench.store.packages import Omission, PackageRecord

REASONS = {
    "too-large": "too large for any package; `workbench read` gives it in parts",
    "budget": "no room left",
    "unjustified": "nothing in it matches the question",
    "empty": "it has no text",
    "not-placed": "it was not found in the sources",
    "depth-limit": "too many links from a hit",
    "count-limit": "past the limit on linked units",
}
WRITERS = {"": "", "model": " (written by a model)", "people": " (written by a person)", "unstated": " (supplied)"}


@dataclass(frozen=True, repr=False)
class Package(Result):
    """`to_json()` is the compact form that is delivered and counted. `record` has every gap and omission."""

    question: str
    record: PackageRecord
    delivered: Json
    #: Each hydrated unit with its `rank` (`None` if only a link brought it), `rationale`, `rationale_by` and `path`.
    units: list[Json]
    #: The title, address and dates of each of their documents.
    documents: dict[str, dict[str, str]]

    @property
    def status(self) -> str:
        return self.record.status

    def to_json(self) -> Json:
        return self.delivered

    def _main_rows(self) -> Rows:
        return self.units

    def blocks(self) -> Iterable[Block]:
        record = self.record
        yield Heading(self.question)
        yield (
            f"{record.shown_status.capitalize()}: {plural(len(record.unit_ids), 'unit')} in {record.bytes:,} bytes, "
            f"{record.source_bytes / record.bytes:.0%} of them source text (package {short(record.digest)}). {NOTICE}"
        )
        if record.gaps:
            yield Heading("Gaps")
            yield from (f"{gap.kind}: {describe(gap)}" for gap in record.gaps)
        for unit in self.units:
            yield from self._unit_blocks(unit)
        yield Table("Superseded", [hit._asdict() for hit in record.superseded])
        yield Table("Left out", [_omission_row(omission) for omission in record.omissions])
        rejected = [{"unit_id": unit_id, "because": fault} for unit_id, fault in record.rejected.items()]
        yield Table("Supplied rationales that were rejected", rejected)

    def _unit_blocks(self, unit: Json) -> Iterable[Block]:
        document = self.documents[unit["document_id"]]
        first, last = unit["spans"][0]["page"], unit["spans"][-1]["page"]
        place = [
            document.get("title") or unit["document_id"],
            *([unit["citation"]] if unit["citation"] not in ("", unit["label"]) else []),
            f"page {first}" if first == last else f"pages {first} to {last}",
            *(f"{role} {document[role]}" for role in (*DATE_ROLES, "replaced") if role in document),
        ]
        opening = f"Hit {unit['rank']}" if unit["rank"] else "Linked"
        opening += ", in part" if unit.get("partial") else ""
        yield Heading(f"{opening}: {unit['unit_id']}  {unit['heading']}".rstrip())
        yield ", ".join(place)
        yield f"Why{WRITERS[unit['rationale_by']]}: {unit['rationale']}"
        if unit["path"]:
            links = (f"{source} → ({kind}, {origin}) → " for source, kind, origin in unit["path"])
            yield f"Path: {''.join(links)}{unit['unit_id']}"
        yield Passage(unit["text"].strip("\n"))


def _omission_row(omission: Omission) -> dict[str, Any]:
    return {"unit_id": omission.unit_id, "reason": REASONS[omission.reason], "needed by": omission.needed_by or None}
