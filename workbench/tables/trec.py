"""TREC's files, which have no header: qrels, topics in tags, and topics as an id and a text on each line."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec, missing
from workbench.tables.grid import Line
from workbench.tables.rows import Layout, Row

_QREL = re.compile(r"\s*(\S+)\s+(?:Q0|[\d.]+)\s+(\S.*?)\s+([+-]?\d+(?:[.,]\d*[1-9]\d*)?)(?:\.0+)?\s*", re.IGNORECASE)
#: An id must have a digit, so that a header with unknown column names is not read as a topic.
_ID_AND_TEXT = re.compile(r"([^\t\d]*\d[^\t]*)\t([^\t]*?)\s*")
_TOPIC = re.compile(r"<top(?:ic)?\b([^>]*)>", re.IGNORECASE)
_FIELD = re.compile(r"<(\w+)[^>]*>\s*(?:(?:Number|Topic|Description|Narrative):)?([^<]*)")

_QRELS_HEADER = ("qid", "docno", "relevance")
_TOPICS_HEADER = ("_id", "text", "description", "narrative")


def trec_rows(path: Path, file: TextIO, head: Sequence[str], columns: Sequence[ColumnSpec]) -> Iterator[Row] | None:
    """The rows, if the file is in one of these forms and that form has the required columns."""
    first = next((line for line in head if line.strip()), "")
    header: Sequence[str]
    if first.lstrip().startswith("<") and _TOPIC.search("".join(head)):
        header, lines = _TOPICS_HEADER, _topics(path, file)
    elif _QREL.fullmatch(first) and not missing(_QRELS_HEADER, columns):
        header, lines = _QRELS_HEADER, _matches(path, file, _QREL, "question, 0, unit and grade, with spaces between")
    elif _ID_AND_TEXT.fullmatch(first):
        header, lines = _TOPICS_HEADER[:2], _matches(path, file, _ID_AND_TEXT, "an id, a tab and the text")
    else:
        return None
    if missing(header, columns):
        return None
    layout = Layout(path, header, columns)
    return (Row(layout, number, cells) for number, cells in lines)


def _matches(path: Path, file: TextIO, form: re.Pattern[str], described: str) -> Iterator[Line]:
    file.seek(0)
    for number, line in enumerate(file, 1):
        if match := form.fullmatch(line):
            yield number, list(match.groups())
        elif line.strip():
            raise InputError(f"{at(path, number)}: it is not in the form of the first row. Write {described}.")


def _topics(path: Path, file: TextIO) -> Iterator[Line]:
    file.seek(0)
    before, *parts = _TOPIC.split(file.read())
    number = before.count("\n") + 1
    for attributes, body in zip(parts[::2], parts[1::2], strict=True):
        fields = {tag.lower(): " ".join(html.unescape(text).split()) for tag, text in _FIELD.findall(body)}
        stated = re.search(r"""number=["']([^"']*)""", attributes)
        topic_id = stated[1] if stated else fields.get("num")
        description = fields.get("desc") or fields.get("description", "")
        text = fields.get("title") or fields.get("query") or description
        if not topic_id:
            raise InputError(f"{at(path, number)}: the topic has no number. Add <num>.")
        yield number, [topic_id, text, description, fields.get("narr") or fields.get("narrative", "")]
        number += body.count("\n")
