"""Ready-cut passages: BEIR's, TREC's, or any table with an id and a text. Each is one unit on a page of its own."""

import io
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.passage_outline import Outline
from workbench.corpus.source import id_from_name
from workbench.errors import InputError, at
from workbench.store.digests import digest_file
from workbench.store.snapshot import Column, Document
from workbench.tables.archive import is_archive, unpack
from workbench.tables.columns import ColumnSpec
from workbench.tables.files import opening, uncompressed
from workbench.tables.reader import WORKBOOK_SUFFIXES, stream_table
from workbench.tables.rows import Row
from workbench.tables.trec_documents import holds_trec_documents

COLUMNS = (
    ColumnSpec("unit_id", ("_id", "id", "passage_id", "pid", "corpus_id", "docno", "doc_id")),
    ColumnSpec("text", ("contents", "passage", "body", "content", "abstract")),
    ColumnSpec("title", required=False),
    ColumnSpec("document_id", ("document", "doc_id", "doc"), required=False),
    ColumnSpec("label", ("paragraph", "paragraph_number"), required=False),
    ColumnSpec("heading", required=False),
)
_EMPTY_COLUMNS: tuple[Column, ...] = ("flags", "provision", "markup")
TEXT_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv")
BEIR_CORPUS = "corpus.jsonl"


class Passages(NamedTuple):
    """The arguments of `write_snapshot`, in the order of the file."""

    documents: list[Document]
    text: bytes
    pages: NDArray[np.int64]
    spans: NDArray[np.int64]
    columns: dict[Column, Sequence[Any]]


def is_passages(path: Path) -> bool:
    """Whether a file is a table. A `.json` file is one if it holds an array. TREC's files may have any name."""
    suffix = uncompressed(path).suffix.lower()
    if suffix in TEXT_SUFFIXES or path.suffix.lower() in WORKBOOK_SUFFIXES or is_archive(path):
        return True
    begins = opening(path) if path.is_file() else ""
    return begins.startswith("[") if suffix == ".json" else holds_trec_documents(begins)


def beir_corpus(folder: Path) -> Path | None:
    """The passages of a BEIR folder, whose other files are questions and judgments."""
    return next((path for path in (folder / BEIR_CORPUS, folder / f"{BEIR_CORPUS}.gz") if path.is_file()), None)


def read_passages(path: Path) -> Passages:
    """A unit's id is the given one. Its text is the title, a line feed and the text, or the text alone.

    Passages that name no document share one that is named after the file, and is not continuous.
    """
    text, pages, outline = io.BytesIO(), array("q"), Outline()
    unit_ids: list[str] = []
    labels: list[str] = []
    documents: dict[str, int] = {}
    page_counts: list[int] = []
    for unit_id, row in _identified(path):
        title, body, label = row.verbatim("title"), row.verbatim("text"), row["label"]
        whole = f"{title}\n{body}" if title.strip() else body
        document = documents.setdefault(row["document_id"], len(documents))
        if document == len(page_counts):
            page_counts.append(0)
        page_counts[document] += 1
        start = text.tell()
        pages.extend((document, page_counts[document], start, start + text.write(whole.encode())))
        unit_ids.append(unit_id)
        labels.append(label)
        outline.add(document, label, row["heading"] or title, whole)
    if not unit_ids:
        raise InputError(f"{at(path)}: it holds no passages. Add rows with an id and a text.")
    page_table = np.frombuffer(pages, np.int64).reshape(-1, 4)
    positions = np.arange(len(unit_ids))
    return Passages(
        documents=_documents(path, list(documents)),
        text=text.getvalue(),
        pages=page_table,
        spans=np.column_stack([positions, positions, np.zeros_like(positions), page_table[:, 3] - page_table[:, 2]]),
        columns={
            "unit_id": unit_ids,
            "label": labels,
            "citation": labels,
            **dict.fromkeys(_EMPTY_COLUMNS, [()] * len(labels)),
            **outline.columns(),
        },
    )


def _identified(path: Path) -> Iterator[tuple[str, Row]]:
    rows: dict[str, int] = {}
    for row in _rows(path):
        unit_id = row.text("unit_id")
        if (first := rows.setdefault(unit_id, row.number)) != row.number:
            raise row.error(f'the id "{unit_id}" is repeated from row {first}. Give each passage an id of its own.')
        yield unit_id, row


def _rows(path: Path) -> Iterator[Row]:
    if is_archive(path):
        with TemporaryDirectory() as scratch:
            yield from stream_table(unpack(path, BEIR_CORPUS, Path(scratch)), COLUMNS)
    else:
        yield from stream_table(path, COLUMNS)


def _documents(path: Path, names: list[str]) -> list[Document]:
    digest, file_name = digest_file(path), id_from_name(path) + path.suffix
    # Packing a file does not change the id that it gives.
    stem = id_from_name(Path(BEIR_CORPUS) if is_archive(path) else uncompressed(path))
    unnamed = file_name if stem in names else stem
    return [Document(name or unnamed, file_name, digest, continuous=bool(name), ready_cut=True) for name in names]
