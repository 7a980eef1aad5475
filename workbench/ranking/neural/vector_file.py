"""A table of vectors that were made elsewhere."""

from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from workbench.errors import InputError, at
from workbench.ranking.kind import Freezing
from workbench.ranking.nearest import Nearest
from workbench.ranking.neural.model import has_direction, quantised
from workbench.ranking.passages import chunk_passages
from workbench.store.files import write_atomically
from workbench.tables import columns
from workbench.tables.columns import ColumnSpec
from workbench.tables.reader import stream_table
from workbench.tables.rows import Row, clean

_KEYS = (
    ColumnSpec("unit_id", columns.UNIT_ID.other_names, required=False),
    ColumnSpec("question_id", ("qid", "query_id"), required=False),
    ColumnSpec("text", required=False),
)
_VECTOR = ColumnSpec("vector", ("embedding",))

#: The column that says what a vector is of, and its cell.
Key = tuple[str, str]


def text_key(text: str) -> Key:
    return "text", " ".join(clean(text).split())


def read_vectors(path: Path) -> dict[Key, NDArray[np.int16]]:
    """Quantised, by each row's first filled cell of `unit_id`, `question_id` and `text`."""
    vectors: dict[Key, NDArray[np.int16]] = {}
    dimensions = 0
    for row in stream_table(path, (*_KEYS, _VECTOR)):
        name = next((column.name for column in _KEYS if row[column.name]), None)
        if name is None:
            raise row.error("it does not say what its vector is of. Fill in unit_id, question_id or text.")
        key, vector = text_key(row[name]) if name == "text" else (name, row[name]), _vector(row)
        if len(vector) != (dimensions := dimensions or len(vector)):
            raise row.error(f"the vector has {len(vector)} numbers, and earlier ones have {dimensions}. Use one model.")
        # Equal texts in different batches may get vectors that differ in the last digit.
        if np.abs(vectors.setdefault(key, vector) - vector).max() > 1:
            raise row.error(f'{name} "{key[1]:.60}" has another vector in an earlier row. Keep one.')
    return vectors


def _vector(row: Row) -> NDArray[np.int16]:
    try:
        numbers = np.array([orjson.loads(row.text("vector"))], np.float64)
    except (TypeError, ValueError):
        numbers = np.zeros(0)
    if numbers.ndim != 2 or not has_direction(numbers):
        raise row.error("the vector is not a list of numbers, or they are all 0. Write it as [0.12, -0.3, …].")
    return np.asarray(quantised(numbers)[0])


def keep_from_file(arm: Nearest[Any], freezing: Freezing) -> None:
    """An id stands for a unit's or a question's own text. A text that the arm has changed is looked up as it is."""
    [path], chunks, context = freezing.files["vectors"], arm.chunks, arm.settings.context
    given = read_vectors(path)
    arm.require_passages(passages := list(chunk_passages(chunks, None, context)))
    ids = chunks.snapshot.unit_ids if chunks.cut.is_units and not context else None
    of_chunks = [_wanted(each.lead + each.text, "unit_id", ids[each.position] if ids else "") for each in passages]
    of_questions = [
        _wanted(text := arm.asked(each), "question_id", each.question_id if text == each.text else "")
        for each in freezing.asked
    ]
    chunk_keys, question_keys = (
        [next((key for key in _keys(row) if key in given), None) for row in rows] for rows in (of_chunks, of_questions)
    )
    for what, keys in (("chunk", chunk_keys), ("question", question_keys)):
        if keys and not any(keys):
            wanted = chunks.store.cache / "vectors" / "wanted.jsonl"
            write_atomically(wanted, b"".join(orjson.dumps(row) + b"\n" for row in of_chunks + of_questions))
            raise InputError(
                f'{at(path)}: it has a vector for no {what} of the arm "{arm.frozen.name}". '
                f'{wanted} has a line for each text that the arm needs: add a "vector" to each, and name that file.'
            )
    found = [(passage, given[key].tobytes()) for passage, key in zip(passages, chunk_keys, strict=True) if key]
    asked = list(zip(freezing.asked, question_keys, strict=True))
    used, reworded = {*chunk_keys, *question_keys}, freezing.reworded_since(path)
    notices = {
        "no chunk": arm.chunk_names(each.position for each, key in zip(passages, chunk_keys, strict=True) if not key),
        "no question": [question.question_id for question, key in asked if not key],
        "unused": [cell if name != "text" else "a text" for name, cell in given if (name, cell) not in used],
        "reworded": [question_id for question_id in reworded if ("question_id", question_id) in used],
    }
    names = {each: freezing.arm_for(arm, each).vector_name(arm.asked(each)) for each, _ in asked}
    # Zeros match nothing. Where two questions have the same words, a real vector takes their place.
    questions = {names[question]: bytes(len(found[0][1])) for question, _ in asked}
    questions |= {names[question]: given[key].tobytes() for question, key in asked if key}
    arm.keep_vectors([each for each, _ in found], [vector for _, vector in found], questions, notices=notices)


def _wanted(text: str, column: str, cell: str) -> dict[str, str]:
    return {column: cell, "text": text} if cell else {"text": text}


def _keys(row: dict[str, str]) -> list[Key]:
    return [text_key(cell) if column == "text" else (column, cell) for column, cell in row.items()]
