"""Reading the catalogue table."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.display import plural
from workbench.errors import did_you_mean
from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.store.snapshot import Snapshot
from workbench.tables.columns import ColumnSpec, fold
from workbench.tables.reader import read_table
from workbench.tables.rows import Row

# A column named just "date" is not read: its role would be a guess.
COLUMNS = (
    ColumnSpec("document_id", ("doc_id", "document", "docno", "_id", "id")),
    ColumnSpec("title", ("document_title", "name"), required=False),
    ColumnSpec("family", ("series", "manual"), required=False),
    ColumnSpec("doc_type", ("document_type", "type", "kind"), required=False),
    ColumnSpec("scope", ("applies_to", "benefits", "benefit"), required=False),
    ColumnSpec("published", ("publication_date", "date_published", "published_date", "published_on"), required=False),
    ColumnSpec("effective", ("effective_date", "effective_from", "in_force"), required=False),
    ColumnSpec("captured", ("capture_date", "captured_date", "captured_on", "retrieved", "accessed"), required=False),
    ColumnSpec("url", ("source_url", "link"), required=False),
)
#: Ids that a notice names.
_NAMED = 3


def read_catalogue(path: Path | None) -> Catalogue:
    """Empty without a path. A document may be listed twice only with the same facts.

    A family is spelt as in its first row, whatever the case and punctuation of the others.
    """
    entries: dict[str, CatalogueEntry] = {}
    rows: dict[str, int] = {}
    families: dict[str, str] = {}
    for row in read_table(path, COLUMNS) if path else ():
        entry = _entry(row, families.setdefault(fold(row["family"]), row["family"]))
        first = rows.setdefault(entry.document_id, row.number)
        if entries.setdefault(entry.document_id, entry) != entry:
            raise row.error(f'document "{entry.document_id}" is described differently in row {first}. Keep one row.')
    return Catalogue(entries=entries)


def catalogue_notices(catalogue: Catalogue, snapshot: Snapshot) -> Iterator[str]:
    """Sentences on rows without a document, and on documents without a row. An empty catalogue has none."""
    documents = dict.fromkeys(document.document_id for document in snapshot.documents)
    unlisted = [document_id for document_id in documents if document_id not in catalogue.entries]
    if unused := [document_id for document_id in catalogue.entries if document_id not in documents]:
        yield (
            f"The catalogue describes {plural(len(unused), 'document')} that the corpus lacks: {_some(unused)}."
            + next(filter(None, (did_you_mean(document_id, unlisted) for document_id in unused[:_NAMED])), "")
        )
    if unlisted and catalogue.entries:
        yield (
            f"The catalogue has no row, and so no dates or scope, for {plural(len(unlisted), 'document')}: "
            f"{_some(unlisted)}."
        )


def _some(ids: Sequence[str]) -> str:
    named = ", ".join(f'"{document_id}"' for document_id in ids[:_NAMED])
    return f"{named} and {len(ids) - _NAMED:,} more" if len(ids) > _NAMED else named


def _entry(row: Row, family: str) -> CatalogueEntry:
    return CatalogueEntry(
        document_id=row.text("document_id"),
        title=" ".join(row["title"].split()),
        family=family,
        doc_type=row.keyword("doc_type"),
        scope=tuple(row.several("scope")),
        published=row.date("published"),
        effective=row.date("effective"),
        captured=row.date("captured"),
        url=row["url"],
        extra={re.sub(r"\W+", "_", name.lower()): value for name, value in row.extra.items() if value},
    )
