"""An ir_datasets id as an input: its documents, queries or qrels, written out as the table that a file would be."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import orjson

from workbench.display import plural
from workbench.errors import InputError
from workbench.progress import say

#: Where a protocol has a path, `irds:beir/scifact/test` names a data set.
PREFIX = "irds:"


def _document(document: Any) -> dict[str, Any]:
    return {"unit_id": document.doc_id, "text": document.default_text()}


def _query(query: Any) -> dict[str, Any]:
    return {"question_id": query.query_id, "text": query.default_text()}


def _qrel(qrel: Any) -> dict[str, Any]:
    return {"question_id": qrel.query_id, "unit_id": qrel.doc_id, "grade": qrel.relevance}


#: The keys that may name a data set, each with the part that it takes and the row for one of its items.
PARTS: dict[str, tuple[str, Callable[[Any], dict[str, Any]]]] = {
    "corpus.sources": ("docs", _document),
    "questions.path": ("queries", _query),
    "judgments.path": ("qrels", _qrel),
}


def table_name(stated: str, key: str) -> str:
    """`beir-scifact-test-qrels.jsonl`, which also gives the default cohort."""
    return re.sub(r"[^\w.]+", "-", f"{stated.removeprefix(PREFIX)}-{PARTS[key][0]}") + ".jsonl"


def write_table(stated: str, key: str, path: Path, where: str) -> None:
    """ir_datasets downloads what it lacks, into its own folder."""
    if find_spec("ir_datasets") is None:
        raise InputError(
            f'{where}: "{stated}" needs ir_datasets: pip install ".[datasets]" in the workbench\'s checkout.'
        )
    # Standard output is kept for the command's result.
    with path.open("wb") as file, redirect_stdout(sys.stderr):
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in _rows(stated, key, where))
        file.writelines(_each_once(lines, stated) if PARTS[key][0] == "docs" else lines)


def _each_once(lines: Iterator[bytes], stated: str) -> Iterator[bytes]:
    """Some collections repeat a document exactly. One id with two texts is still refused when the table is read."""
    seen: set[bytes] = set()
    repeats: list[str] = []
    for line in lines:
        if (digest := sha256(line).digest()) in seen:
            repeats.append(orjson.loads(line)["unit_id"])
        else:
            seen.add(digest)
            yield line
    if repeats:
        say(f'{stated}: {plural(len(repeats), "exact repeat")} of a document left out. The first is "{repeats[0]}".')


def _rows(stated: str, key: str, where: str) -> Iterator[dict[str, Any]]:
    import ir_datasets

    part, row = PARTS[key]
    try:
        dataset = ir_datasets.load(stated.removeprefix(PREFIX))
    except KeyError:
        raise InputError(f'{where}: ir_datasets has no data set "{stated.removeprefix(PREFIX)}".') from None
    if not dataset.has(part):
        raise InputError(f'{where}: "{stated}" has no {part}. One of its splits may, such as "{stated}/test".')
    try:
        yield from map(row, getattr(dataset, f"{part}_iter")())
    except (OSError, RuntimeError, AttributeError) as error:
        raise InputError(f'{where}: ir_datasets could not give the {part} of "{stated}": {error}') from error
