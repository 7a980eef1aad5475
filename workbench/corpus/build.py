"""From files to a snapshot: documents are read and cut, ready-cut passages are taken as they are."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from workbench.cores import in_halves
from workbench.corpus.languages.words import Words, lexicon_with
from workbench.corpus.passages import Passages, is_passages, read_passages
from workbench.corpus.readers.registry import read_source
from workbench.corpus.segmentation.parts import LARGEST_UNIT, PART
from workbench.corpus.segmentation.schemes import Scheme, stated_schemes
from workbench.corpus.segmentation.units import segment
from workbench.corpus.source import Notice, Source, id_from_name
from workbench.corpus.source_files import require_reader, source_names
from workbench.corpus.source_files import source_files as source_files
from workbench.display import plural
from workbench.errors import InputError, at, did_you_mean
from workbench.progress import say, track
from workbench.store.snapshot import DIVIDED, Column, Document, Snapshot, write_snapshot
from workbench.store.store import Store
from workbench.tables.files import uncompressed

#: A paragraph number as an example ("77031", "4.2.1", "3.") or "none": for every document, or by document id.
Numbering = str | Mapping[str, str] | None
#: From this many bytes of documents, a second process reads half of them: that saves far more than its start costs.
SHARED_BYTES = 500_000


class Corpus(NamedTuple):
    snapshot: Snapshot
    #: By document id, what its reader could not turn into text.
    notices: Mapping[str, Sequence[Notice]]


def build_snapshot(
    store: Store, files: Sequence[Path], numbering: Numbering = None, words: Words | None = None
) -> Snapshot:
    """As `build_corpus`, with what could not be read, such as a scanned page, said on standard error."""
    corpus = build_corpus(store, files, numbering, words)
    say_notices(corpus.notices)
    _say_divided(corpus.snapshot)
    _say_too_large(corpus.snapshot)
    return corpus.snapshot


def build_corpus(
    store: Store, files: Sequence[Path], numbering: Numbering = None, words: Words | None = None
) -> Corpus:
    """Documents come in the order of their ids, and then ready-cut passages in the order of their files.

    Raises `InputError` for a file that cannot be read, an id that is repeated, or a corpus without text.
    """
    # The empty id stands for every document.
    stated = {"": numbering} if isinstance(numbering, str) else numbering or {}
    schemes = {document_id: stated_schemes(example) for document_id, example in stated.items()}
    documents: list[Passages] = []
    notices: dict[str, Sequence[Notice]] = {}
    tables: list[Path] = []
    uncut: list[Path] = []
    for path in files:
        (tables if path.is_file() and is_passages(path) else uncut).append(path)
    for path in uncut:
        require_reader(path)
    passages = {path: read_passages(path) for path in track(tables, "Reading passages", len(tables))}
    ids = _ids_from_paths(files, passages)
    ready_cut = [_with_id(table, ids[path]) if path in ids else table for path, table in passages.items()]
    sizes = [path.stat().st_size if path.is_file() else 0 for path in uncut]
    read = in_halves(partial(_read_and_cut, schemes, words, ids), uncut, sizes, SHARED_BYTES)
    for document, noticed in track(read, "Reading sources", len(uncut)):
        documents.append(document)
        notices[document.documents[0].document_id] = noticed
    if unknown := min(schemes.keys() - notices.keys() - {""}, default=None):
        near = did_you_mean(unknown, notices)
        raise InputError(f'A numbering is stated for "{unknown}", which is not a document of the corpus.{near}')
    parts = sorted(documents, key=lambda part: part.documents[0].document_id) + ready_cut
    if not any(part.text and not part.text.isspace() for part in parts):
        names = ", ".join(at(path) for path in files[:3]) or "No file is named"
        raise InputError(f"{names}: the corpus is empty. Add text; a scan needs text recognition (OCR) first.")
    return Corpus(write_snapshot(store, **_joined(parts)._asdict(), words=words), notices)


def say_notices(notices: Mapping[str, Sequence[Notice]]) -> None:
    """One line for each document and kind of notice."""
    for document_id, found in notices.items():
        for text in dict.fromkeys(notice.text for notice in found):
            pages = [str(notice.page) for notice in found if notice.text == text]
            say(f"{document_id}, page{'s' * (len(pages) > 1)} {', '.join(pages)}: {text}")


def _say_divided(snapshot: Snapshot) -> None:
    parts = [unit for unit, flags in zip(snapshot.unit_ids, snapshot.column("flags"), strict=True) if DIVIDED in flags]
    if wholes := [unit for unit in parts if PART not in unit]:
        say(
            f"{plural(len(wholes), 'unit')} of over {LARGEST_UNIT:,} bytes became {len(parts):,} parts, flagged "
            f'"{DIVIDED}": a package may hold one part without the rest. The first is {wholes[0]}.'
        )


def _say_too_large(snapshot: Snapshot) -> None:
    """Only a ready-cut passage can be larger than `LARGEST_UNIT`: judgments and runs name it whole."""
    sizes = snapshot.unit_sizes
    if count := int((sizes > LARGEST_UNIT).sum()):
        largest = int(sizes.argmax())
        say(
            f"The corpus has {plural(count, 'ready-cut passage')} of over {LARGEST_UNIT:,} bytes; the largest is "
            f"{snapshot.unit_ids[largest]}, with {int(sizes[largest]):,}. Where one is too large for a package, that "
            "holds only the part that best matches the question. To have each part ranked and judged by itself, give "
            "the passage as a document of its own, or as several rows."
        )


def _ids_from_paths(files: Sequence[Path], tables: Mapping[Path, Passages]) -> dict[Path, str]:
    """For the files whose names alone would give one document id twice. A table's id keeps its suffix."""
    names = source_names(files)
    stems = Counter(id_from_name(uncompressed(path)) for path in files)
    claims: dict[str, list[Path]] = defaultdict(list)
    for path in files:
        if path in tables:
            for document in tables[path].documents:
                if not document.continuous:
                    claims[document.document_id].append(path)
        elif not (stems[id_from_name(path)] > 1 and _states_another_id(path)):
            claims[id_from_name(path)].append(path)
    clashing = [path for paths in claims.values() if len(paths) > 1 for path in paths]
    return {path: names[path] if path in tables else names[path].removesuffix(path.suffix) for path in clashing}


def _states_another_id(path: Path) -> bool:
    return path.suffix.lower() == ".json" and read_source(path).document_id != id_from_name(path)


def _with_id(table: Passages, document_id: str) -> Passages:
    """With another id for the document that is named after the file."""
    documents = [each if each.continuous else each._replace(document_id=document_id) for each in table.documents]
    return table._replace(documents=documents)


def _read_and_cut(
    schemes: Mapping[str, Sequence[Scheme]], words: Words | None, ids: Mapping[Path, str], path: Path
) -> tuple[Passages, Sequence[Notice]]:
    source = read_source(path)
    if path in ids and source.document_id == id_from_name(path):
        source = replace(source, document_id=ids[path])
    return _cut(source, schemes.get(source.document_id, schemes.get("")), words), source.notices


def _cut(source: Source, schemes: Sequence[Scheme] | None, words: Words | None) -> Passages:
    segments = segment(source, schemes, lexicon_with(words))
    texts = [page.encode() for page in source.pages]
    starts = [0, *accumulate(map(len, texts))]
    pages = [(0, row + 1, starts[row], starts[row + 1]) for row in range(len(texts))]
    spans = [
        (position, page - 1, start, end) for position, unit in enumerate(segments) for page, start, end in unit.spans
    ]
    return Passages(
        documents=[
            Document(
                source.document_id,
                source.file_name,
                source.file_digest,
                source.title,
                source.url,
                effective=source.effective,
            )
        ],
        text=b"".join(texts),
        pages=np.array(pages, np.int64).reshape(-1, 4),
        spans=np.array(spans, np.int64).reshape(-1, 4),
        columns={name: [getattr(unit, name) for unit in segments] for name in get_args(Column)},
    )


def _joined(parts: Sequence[Passages]) -> Passages:
    if len(parts) == 1:
        return parts[0]
    _refuse_repeats("document", [[document.document_id for document in part.documents] for part in parts], parts)
    _refuse_repeats("unit", [part.columns["unit_id"] for part in parts], parts)
    pages, spans = [], []
    documents = size = units = rows = 0
    for part in parts:
        pages.append(part.pages + np.array([documents, 0, size, size]))
        spans.append(part.spans + np.array([units, rows, 0, 0]))
        documents, size = documents + len(part.documents), size + len(part.text)
        units, rows = units + len(part.columns["unit_id"]), rows + len(part.pages)
    return Passages(
        documents=[document for part in parts for document in part.documents],
        text=b"".join(part.text for part in parts),
        pages=np.concatenate(pages),
        spans=np.concatenate(spans),
        columns={name: list(chain.from_iterable(part.columns[name] for part in parts)) for name in get_args(Column)},
    )


def _refuse_repeats(kind: str, ids: Sequence[Sequence[str]], parts: Sequence[Passages]) -> None:
    files: dict[str, str] = {}
    for names, part in zip(ids, parts, strict=True):
        file = part.documents[0].file_name
        if repeated := next((name for name in names if name in files), None):
            raise InputError(
                f'{file}: the {kind} id "{repeated}" is repeated from {files[repeated]}. Rename one, or leave one out.'
            )
        files.update(dict.fromkeys(names, file))
