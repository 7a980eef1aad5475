"""`where`: keeping a search to the documents whose catalogue rows have certain values."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, Field

from workbench.display import plural
from workbench.errors import InputError, did_you_mean
from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.store.snapshot import Document
from workbench.tables.columns import fold


def _as_texts(stated: Any) -> Any:
    """TOML lets a year, a date or `true` be written without quotation marks."""
    values = stated if isinstance(stated, list) else [stated]
    return [value if isinstance(value, str | dict | list) else str(value) for value in values]


#: For each column, the values of which a document must have one. `{name}` stands for the question's own column.
Where = dict[str, Annotated[list[str], BeforeValidator(_as_texts), Field(min_length=1)]]
_OWN_COLUMN = re.compile(r"\{([^{}]+)\}")


def freeze_filter(
    arm: str,
    where: Where,
    documents: Sequence[Document],
    catalogue: Catalogue,
    questions: Mapping[str, Mapping[str, str]],
) -> dict[str, Any]:
    """What a run needs of the catalogue and of the questions' columns. Refuses what could only be a slip."""
    rows = [_columns(document, catalogue.of(document.document_id)) for document in documents]
    known = list(dict.fromkeys(name for row in rows for name in row if row[name]))
    rows = [{fold(name): values for name, values in row.items()} for row in rows]
    questions = {key: {fold(name): value for name, value in row.items()} for key, row in questions.items()}
    asked = {name for row in questions.values() for name in row}
    kept: dict[str, Any] = {"documents": {}, "questions": {question_id: {} for question_id in questions}}
    for column, values in where.items():
        opening = f'"where" of the arm "{arm}"'
        if fold(column) not in map(fold, known):
            advice = did_you_mean(column, known) or f" The documents have: {', '.join(known)}."
            raise InputError(f'{opening}: no document has a "{column}" in the catalogue.{advice}')
        held = kept["documents"][column] = [row.get(fold(column), []) for row in rows]
        present = dict.fromkeys(value for own in held for value in own)
        for value in values:
            if (own := _OWN_COLUMN.fullmatch(value)) is None:
                if value.casefold() not in map(str.casefold, present):
                    raise InputError(f'{opening}: no document\'s {column} is "{value}".{did_you_mean(value, present)}')
            elif (name := fold(own[1])) in asked:
                for question_id, row in questions.items():
                    kept["questions"][question_id][value] = row.get(name, "")
            else:
                raise InputError(
                    f'{opening}: no question has a value in a column "{own[1]}".{did_you_mean(name, asked)}'
                )
    return kept


class Filter:
    """`kept` is what `freeze_filter` gave. Case does not count."""

    def __init__(self, where: Where, kept: Mapping[str, Any]) -> None:
        self._where, self._documents, self._questions = where, kept["documents"], kept["questions"]
        self._having = cache(self._documents_having)

    def allowed(self, question_id: str) -> NDArray[np.bool_] | None:
        """For each document, whether it may be returned. `None` where the question leaves every column open."""
        masks = [
            self._having(column, wanted) for column in self._where if (wanted := self._wanted(column, question_id))
        ]
        return np.asarray(np.logical_and.reduce(masks)) if masks else None

    def notices(self, arm: str) -> Iterator[str]:
        blank = [key for key, own in self._questions.items() if not all(own.values())]
        barren = [key for key in self._questions if (mask := self.allowed(key)) is not None and not mask.any()]
        if blank:
            yield (
                f'The arm "{arm}" does not filter by a column that a question leaves empty: '
                f"{plural(len(blank), 'question')} (first: {blank[0]})."
            )
        if barren:
            yield (
                f'The filter of the arm "{arm}" lets no document through for {plural(len(barren), "question")} '
                f"(first: {barren[0]}). Check their columns against the catalogue."
            )

    def _wanted(self, column: str, question_id: str) -> frozenset[str]:
        own = self._questions.get(question_id, {})
        values = (own.get(value, "") if _OWN_COLUMN.fullmatch(value) else value for value in self._where[column])
        return frozenset(value.casefold() for value in values if value)

    def _documents_having(self, column: str, wanted: frozenset[str]) -> NDArray[np.bool_]:
        return np.array([not wanted.isdisjoint(map(str.casefold, own)) for own in self._documents[column]], bool)


def _columns(document: Document, entry: CatalogueEntry) -> dict[str, list[str]]:
    """A scope is a list, and every other column one value."""
    single = entry.extra | entry.model_dump(exclude={"extra", "scope"}) | {"title": entry.title or document.title}
    return {name: [value] if value else [] for name, value in single.items()} | {"scope": list(entry.scope)}
