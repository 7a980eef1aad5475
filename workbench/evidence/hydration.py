"""Fetching whole units from the store, each checked against the digest under which it was frozen."""

from typing import Any

from workbench.errors import CheckError
from workbench.store.catalogue import Catalogue
from workbench.store.digests import digest_bytes, short
from workbench.store.snapshot import Snapshot, Span

DATE_ROLES = ("published", "effective", "captured")


def position_of(snapshot: Snapshot, unit_id: str) -> int:
    if unit_id not in snapshot.positions:
        raise CheckError(f'The unit "{unit_id}" is not in the snapshot {short(snapshot.digest)}.')
    return snapshot.positions[unit_id]


def hydrate_unit(snapshot: Snapshot, position: int) -> dict[str, Any]:
    """A whole unit, with its place. Raises `CheckError`, by name, if it has changed."""
    unit_id, text = snapshot.unit_ids[position], snapshot.text(position)
    if digest_bytes(text.encode()) != snapshot.unit_digest(position):
        raise CheckError(
            f'The spans of the unit "{unit_id}" no longer give the text that was frozen in the snapshot '
            f"{short(snapshot.digest)}. Restore the store from a copy."
        )
    return {
        "unit_id": unit_id,
        "document_id": snapshot.documents[snapshot.unit_documents[position]].document_id,
        "label": snapshot.column("label")[position],
        "citation": snapshot.column("citation")[position],
        "role": snapshot.column("role")[position],
        "heading": snapshot.column("heading")[position],
        "spans": [{"page": page, "start": start, "end": end} for page, start, end in snapshot.spans(position)],
        "text": text,
    }


def narrowed(unit: dict[str, Any], part: Span) -> dict[str, Any]:
    """A hydrated unit with only that span of its verified text. Raises `CheckError` if the span lies outside it."""
    offset = 0
    for span in unit["spans"]:
        if span["page"] == part.page and span["start"] <= part.start < part.end <= span["end"]:
            offset += part.start - span["start"]
            # A span that divides a character gives another text, which fails against the package's digest.
            text = unit["text"].encode()[offset : offset + part.end - part.start].decode(errors="replace")
            return unit | {"spans": [part._asdict()], "partial": True, "text": text}
        offset += span["end"] - span["start"]
    raise CheckError(f'The unit "{unit["unit_id"]}" has no part at {list(part)}: the record of a package was changed.')


def describe_document(snapshot: Snapshot, catalogue: Catalogue, index: int) -> dict[str, str]:
    """A document's title, address and dates by role, as far as they are known."""
    document = snapshot.documents[index]
    entry = catalogue.of(document.document_id)
    known = {"title": entry.title or document.title, "url": entry.url or document.url}
    known |= {role: getattr(entry, role) for role in DATE_ROLES}
    return {name: value for name, value in known.items() if value}
