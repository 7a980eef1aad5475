"""Writing semantic cards as a table that `[cards]` reads."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from workbench.cards.fields import BOUNDS, Draft, DraftField
from workbench.cards.grounding import whole_words
from workbench.errors import InputError, at
from workbench.store.digests import hex_of
from workbench.store.files import write_atomically
from workbench.store.snapshot import Snapshot
from workbench.tables.sheets import Sheet, workbook_bytes

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
#: A spreadsheet runs a cell that begins with one of these.
_FORMULA_MARKS = ("=", "+", "-", "@")


def check_output(path: Path) -> None:
    """Refuses, before any work is done, a place that a table could not be written to."""
    if path.suffix.lower() not in SUFFIXES or path.is_dir():
        raise InputError(f"{at(path)}: the output must be a file whose name ends in {', '.join(SUFFIXES)}.")


def check_apart(output: Path, inputs: Iterable[Path | str | None]) -> None:
    """Refuses an output that would replace an input, or be read as one next time."""
    if any(output.resolve().is_relative_to(Path(path).resolve()) for path in inputs if path):
        raise InputError(f"{at(output)}: it is one of the inputs, or lies among them. Write it elsewhere.")


def write_card_table(path: Path, snapshot: Snapshot, drafts: Iterable[Draft]) -> None:
    """At least one card, in snapshot order, each bound to its unit by id and digest. The suffix gives the format."""
    write_rows(path, [_row(snapshot, draft) for draft in sorted(drafts, key=lambda draft: draft.position)])


def write_rows(path: Path, rows: Sequence[dict[str, str]]) -> None:
    """A table that reads back cell for cell, and in which a spreadsheet finds no formula."""
    check_output(path)
    match path.suffix.lower():
        case ".xlsx":
            data = workbook_bytes([Sheet("Table", rows)])
        case ".jsonl":
            data = b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        case suffix:
            data = _delimited(rows, "\t" if suffix == ".tsv" else ",")
    write_atomically(path, data)


def _row(snapshot: Snapshot, draft: Draft) -> dict[str, str]:
    unit = snapshot.unit(draft.position)
    fields = {name: draft.fields.get(name) or DraftField("") for name in BOUNDS}
    quotes = {name: whole_words(unit.text, *field.cites) if field.cites else "" for name, field in fields.items()}
    return {
        "unit_id": unit.unit_id,
        **{name: field.text for name, field in fields.items()},
        **{f"{name}_quote": " ".join(quote.split()) for name, quote in quotes.items()},
        **{f"{name}_accepted_by": field.accepted_by for name, field in fields.items()},
        **{f"{name}_rejected_by": field.rejected_by for name, field in fields.items()},
        "document_id": unit.document_id,
        **{name: str(value) for name, value in unit.spans[0]._asdict().items()},
        "file_sha256": hex_of(snapshot.documents[snapshot.unit_documents[draft.position]].file_digest),
        "unit_digest": unit.digest,
        "written_by": draft.producer.written_by,
        "producer": draft.producer.name,
        "producer_version": draft.producer.version,
        "prompt_digest": draft.producer.prompt_digest,
        "input_digest": draft.input_digest,
        "output_digest": draft.output_digest,
    }


def _delimited(rows: Sequence[dict[str, str]], separator: str) -> bytes:
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerow(rows[0])
    # A leading space makes the cell text to a spreadsheet, and the table reader drops it again.
    writer.writerows([f" {cell}" if cell.startswith(_FORMULA_MARKS) else cell for cell in row.values()] for row in rows)
    return file.getvalue().encode()
