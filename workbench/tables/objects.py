"""Tables in JSON: lines of objects, an array of objects, or one object whose keys are the questions' ids."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from workbench.errors import InputError, at
from workbench.tables.columns import NESTED, ColumnSpec, describe_missing, missing
from workbench.tables.files import parse_json, read_json, read_text
from workbench.tables.grid import FENCE
from workbench.tables.rows import Layout, Row, as_written, clean


def json_lines_rows(path: Path, lines: Iterable[str], columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    try:
        yield from _rows(path, _parse_lines(path, lines), columns)
    except RecursionError:
        raise _too_deep(path) from None


def json_array_rows(path: Path, columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    read_json(path)
    try:
        yield from _rows(path, enumerate(as_written(read_text(path)), 1), columns)
    except RecursionError:
        raise _too_deep(path) from None


def keyed_rows(path: Path, columns: Sequence[ColumnSpec]) -> Iterator[Row] | None:
    """The rows of `{question: {unit: grade}}` or `{question: text}`, if the file is that and has the columns."""
    text = "\n".join("" if FENCE.fullmatch(line) else line for line in read_text(path).split("\n"))
    parse_json(path, text)
    try:
        # As pairs, so that a key that is repeated is not lost.
        pairs = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=tuple)
    except RecursionError:
        raise _too_deep(path) from None
    header: Sequence[str]
    if all(type(value) is tuple for _, value in pairs):
        header = ("qid", "docno", "relevance")
        cells = [[key, unit, grade] for key, grades in pairs for unit, grade in grades]
    # Each key must have a digit, or a JSON Lines file of one row would have its column names read as ids.
    elif all(type(value) is str and any(map(str.isdigit, key)) for key, value in pairs):
        header, cells = ("_id", "text"), [list(pair) for pair in pairs]
    else:
        return None
    if missing(header, columns):
        return None
    layout = Layout(path, header, columns)
    return (
        Row(layout, number, [cell if type(cell) is str else _text(cell) for cell in row])
        for number, row in enumerate(cells, 1)
    )


def _too_deep(path: Path) -> InputError:
    return InputError(f"{at(path)}: a value is nested hundreds of levels deep. Flatten it, or leave it out.")


def _parse_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(lines, 1):
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            if not clean(line) or FENCE.fullmatch(line):
                continue
            raise InputError(
                f"{at(path, number)}: it is not valid JSON ({error.msg}). Write one whole object on each line."
            ) from None
        yield number, as_written(line) if _has_fraction(value) else value


def _has_fraction(value: Any) -> bool:
    return type(value) is dict and (float in map(type, value.values()) or _has_fraction(value.get("metadata")))


def _rows(path: Path, values: Iterable[tuple[int, Any]], columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    """A key is a column, and so is a key inside `metadata`."""
    layouts: dict[tuple[str, ...], Layout] = {}
    for number, value in values:
        if type(value) is not dict:
            raise InputError(f"{at(path, number)}: it is not a JSON object. Write each row as {{...}}.")
        if type(value.get("metadata")) is dict:
            for key, nested in value.pop("metadata").items():
                value[NESTED + key] = nested
        keys = tuple(value)
        if (layout := layouts.get(keys)) is None:
            if missing(keys, columns):
                raise InputError(f"{at(path, number)}: {describe_missing(keys, columns)}")
            layout = layouts[keys] = Layout(path, keys, columns)
        yield Row(layout, number, [cell if type(cell) is str else _text(cell) for cell in value.values()])


def _text(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
