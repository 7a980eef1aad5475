"""The one table reader: CSV, TSV, workbooks, JSON, and TREC's topics, qrels and documents."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec
from workbench.tables.delimited import delimited_rows, find_header
from workbench.tables.files import MAX_TABLE_BYTES, holds_nul, open_text, opening, uncompressed
from workbench.tables.grid import FENCE, no_header
from workbench.tables.objects import json_array_rows, json_lines_rows, keyed_rows
from workbench.tables.rows import Row
from workbench.tables.trec import trec_rows
from workbench.tables.trec_documents import holds_trec_documents, trec_document_rows

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
#: Lines from which the form of a text file is told.
_HEAD_LINES = 100


def read_table(path: Path, columns: Sequence[ColumnSpec]) -> list[Row]:
    """The filled rows of a table, in order. Raises `InputError` if it is unreadable or lacks a required column.

    >>> for row in read_table(Path("qrels.tsv"), [QUESTION_ID, UNIT_ID, GRADE]):
    ...     print(row.number, row.text("question_id"), row["unit_id"], row.integer("grade"))
    2 007 1.10 2
    """
    return list(stream_table(path, columns))


def stream_table(path: Path, columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    """As `read_table`, holding one row at a time. A text file's form is told from its content, not its name."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from workbench.tables.workbook import workbook_rows

        yield from workbook_rows(path, columns)
        return
    with open_text(path, MAX_TABLE_BYTES) as file:
        head = list(islice(file, _HEAD_LINES))
        first, second, *_ = [*(line.strip() for line in head if line.strip() and not FENCE.fullmatch(line)), "", ""]
        if "\0" in first:
            raise holds_nul(path)
        named_json = uncompressed(path).suffix.lower() in _JSON_SUFFIXES
        if first.startswith("{"):
            one_object = uncompressed(path).suffix.lower() == ".json" and not second.startswith("{")
            yield from (one_object and keyed_rows(path, columns)) or json_lines_rows(path, chain(head, file), columns)
        elif holds_trec_documents(opening(path)):
            file.seek(0)
            yield from trec_document_rows(path, file, columns)
        elif first.startswith("[") and named_json:
            yield from json_array_rows(path, columns)
        else:
            header, separator = find_header(head, columns)
            if header.complete:
                yield from delimited_rows(path, file, header, separator, columns)
            elif (rows := trec_rows(path, file, head, columns)) is not None:
                yield from rows
            elif first and named_json:
                raise InputError(f'{at(path)}: it opens with "{first[:30]}", which is not JSON. Remove that line.')
            else:
                raise no_header(path, header, columns)
