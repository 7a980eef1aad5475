"""The groups of questions that `[decision] group_by` names."""

from collections.abc import Mapping, Sequence

from workbench.errors import InputError, did_you_mean
from workbench.store.digests import digest_value
from workbench.store.questions import Question
from workbench.tables.columns import fold

#: By question id, the filled cells of the other columns.
Columns = Mapping[str, Mapping[str, str]]


def question_groups(column: str, questions: Sequence[Question], columns: Columns) -> dict[str, str]:
    """By question id, its cell in that column, where that is filled. Case and spacing do not tell two groups apart."""
    return {
        question.question_id: _group_name(value)
        for question in questions
        for name, value in cells_of(question, columns).items()
        if value and fold(name) == fold(column)
    }


def group_cells(column: str, columns: Columns) -> dict[str, dict[str, str]]:
    """Only the grouping column, with each cell hashed since it may quote a source. The groups stay the same."""
    return {
        key: {name: digest_value(_group_name(value))}
        for key, cells in columns.items()
        for name, value in cells.items()
        if fold(name) == fold(column)
    }


def check_groups(column: str, questions: Sequence[Question], columns: Columns, where: str) -> None:
    """Raises `InputError`, opening with `where`, unless the column parts the questions into groups."""
    groups = question_groups(column, questions, columns)
    if not groups:
        names = sorted({name for one in questions for name, value in cells_of(one, columns).items() if value})
        advice = did_you_mean(column, names) or f" They have: {', '.join(names)}."
        raise InputError(f'{where}: the questions have no filled column "{column}".{advice}')
    if len(groups) == len(questions) and len(set(groups.values())) == 1:
        raise InputError(f'{where}: every question has the same "{column}", and one group cannot be tested. Remove it.')


def cells_of(question: Question, columns: Columns) -> dict[str, str]:
    return {"text": question.text, "kind": question.kind, **columns.get(question.question_id, {})}


def _group_name(cell: str) -> str:
    return " ".join(cell.casefold().split())
