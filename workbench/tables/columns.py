"""Columns by name, and the names that people and public data sets give them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

#: Characters. The longest questions in public collections, whole arguments, have about 5,500.
MAX_QUESTION_LENGTH = 20_000
#: The prefix of a column that comes from a key inside the `metadata` of a JSON object.
NESTED = "metadata."


@dataclass(frozen=True)
class ColumnSpec:
    """A column that a caller wants. Where a table has several of its names, the one listed first is read."""

    name: str
    other_names: Sequence[str] = ()
    required: bool = True

    def optional(self) -> "ColumnSpec":
        return ColumnSpec(self.name, self.other_names, required=False)


_QUESTION_IDS = ("qid", "query_id", "topic_id", "question_number", "question_no", "query_number")
#: The question that a row of judgments or leads is about.
QUESTION_ID = ColumnSpec("question_id", (*_QUESTION_IDS, "topic", "question", "query"))
#: The id of a row of questions.
OWN_QUESTION_ID = ColumnSpec("question_id", (*_QUESTION_IDS, "_id", "id", "num", "number"))
QUESTION_TEXT = ColumnSpec("text", ("question_text", "query_text", "question", "query", "title"))
UNIT_ID = ColumnSpec("unit_id", ("corpus_id", "docno", "passage_id", "pid", "doc_id", "unit"))
DOCUMENT_ID = ColumnSpec("document_id", ("document", "doc_id", "doc"))
GRADE = ColumnSpec("grade", ("relevance", "rel", "score", "label", "judgment", "judgement"))


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A column's name without its case, spacing and punctuation: `Query-ID` is `query_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def locate(header: Sequence[str], columns: Sequence[ColumnSpec]) -> dict[str, int]:
    """The index in `header` of each column that it has. No cell of the header serves two columns."""
    indices: dict[str, int] = {}
    for index, name in enumerate(header):
        indices.setdefault(fold(name), index)
    # `_id` and `id` fold alike, and exports from document databases have both.
    if "_id" in header:
        indices["id"] = header.index("_id")
    wanted = [(column.name, column.name) for column in columns]
    wanted += [(column.name, other) for column in columns for other in column.other_names]
    found: dict[str, int] = {}
    for prefix in ("", NESTED):
        for name, spelling in wanted:
            if name not in found and fold(prefix + spelling) in indices:
                found[name] = indices.pop(fold(prefix + spelling))
    return found


def missing(header: Sequence[str], columns: Sequence[ColumnSpec]) -> list[ColumnSpec]:
    found = locate(header, columns)
    return [column for column in columns if column.required and column.name not in found]


def describe_missing(header: Sequence[str], columns: Sequence[ColumnSpec]) -> str:
    """The cause and the way out, for a header that lacks a required column."""
    column = (missing(header, columns) or columns)[0]
    others = f" (or {', '.join(column.other_names[:4])})" if column.other_names else ""
    present = ", ".join(f'"{name.strip()[:30]}"' for name in header[:12] if name.strip())
    return f'there is no column "{column.name}"{others} among {present}. Add it, or rename the one that holds it.'
