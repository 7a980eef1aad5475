"""Reading the catalogue table."""

import re
from pathlib import Path

from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.tables.columns import ColumnSpec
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


def read_catalogue(path: Path | None) -> Catalogue:
    """Empty without a path. A document may be listed twice only with the same facts."""
    entries: dict[str, CatalogueEntry] = {}
    rows: dict[str, int] = {}
    for row in read_table(path, COLUMNS) if path else ():
        entry = _entry(row)
        first = rows.setdefault(entry.document_id, row.number)
        if entries.setdefault(entry.document_id, entry) != entry:
            raise row.error(f'document "{entry.document_id}" is described differently in row {first}. Keep one row.')
    return Catalogue(entries=entries)


def _entry(row: Row) -> CatalogueEntry:
    return CatalogueEntry(
        document_id=row.text("document_id"),
        title=" ".join(row["title"].split()),
        family=row["family"],
        doc_type=row.keyword("doc_type"),
        scope=tuple(row.several("scope")),
        published=row.date("published"),
        effective=row.date("effective"),
        captured=row.date("captured"),
        url=row["url"],
        extra={re.sub(r"\W+", "_", name.lower()): value for name, value in row.extra.items() if value},
    )
