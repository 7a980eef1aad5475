"""A pool as a spreadsheet, out and back, for assessors who work without Jupyter."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.corpus.differences import marked
from workbench.errors import InputError, at
from workbench.judging.assessing import Judging
from workbench.judging.assessors import ROLES, Assessor, Opinion
from workbench.judging.changed import earlier_of
from workbench.judging.labels import Pair, name_key
from workbench.store.digests import bulk_json, digest_bytes, short
from workbench.tables.columns import GRADE, ColumnSpec, fold
from workbench.tables.reader import read_table
from workbench.tables.rows import Row
from workbench.tables.sheets import Sheet, workbook_bytes

NOT_SURE = "not sure"
#: A row of Excel shows about 27 lines, so a longer unit runs on in further rows.
LINES_IN_A_ROW = 24
TEXT_WIDTH = 100

_COLUMNS = [
    ColumnSpec("item"),
    GRADE,
    ColumnSpec("role", required=False),
    ColumnSpec("note", ("notes", "comment", "comments"), required=False),
    ColumnSpec("your_name", required=False),
]
_INSTRUCTIONS = (
    "Under your_name, in the first row, put your name if it is not there. Your labels are saved under it.",
    "Each item is one passage and one question. The passages of a question are in random order.",
    "Under grade, put 0 if the passage does not help with the question, and up to {top} the better it answers it.",
    f'Put "{NOT_SURE}" if you cannot tell. An item without a grade stays unjudged.',
    'A role is optional: "answers", "helps", "requires" (a qualification that the answer needs), '
    'or "trap" (the right words but the wrong rule; grade 0).',
    "A long passage runs on in the rows below its first. Grade it once; a note may go in any of its rows.",
    "You may sort, filter and add columns. Leave the item column as it is: it ties each row to its passage.",
)


class FilledSheet(NamedTuple):
    #: Whose the sheet says it is; empty where it does not say.
    name: str
    #: Those of its rows that are filled in, by pair.
    rows: dict[Pair, list[Row]]

    def opinions(self, judging: Judging, assessor: Assessor) -> dict[Pair, Opinion]:
        """Its labels, each of which can be saved as this assessor's."""
        found = {}
        for pair, rows in self.rows.items():
            graded, found[pair] = _opinion(rows)
            try:
                judging.check(assessor, pair, *found[pair])
            except InputError as error:
                raise graded.error(str(error)) from None
        return found


def sheet_bytes(judging: Judging, name: str = "", *, for_model: bool = False) -> bytes:
    """An XLSX file of the pool or its audit, blind and unlabelled. `name` is the assessor that it is for."""
    top = judging.pool.top_grade
    grades = [*map(str, range(top + 1)), NOT_SURE]
    pairs = judging.pairs_for(Assessor(name or "anyone", "model" if for_model else "person"))
    if not pairs:
        raise InputError("This pool has no unit to put in a sheet. `workbench pool search` finds units to add.")
    rows = [row for pair in pairs for row in _rows(judging, pair)]
    rows[0]["your_name"] = name
    items = Sheet(
        "Pool",
        rows,
        widths={"your_name": 14, "question": 36, "where": 30, "text": TEXT_WIDTH, "note": 36},
        choices={"grade": grades, "role": list(ROLES)},
    )
    return workbook_bytes([items, Sheet("Read me", [{"How to judge": line.format(top=top)} for line in _INSTRUCTIONS])])


def read_sheet(path: Path, judging: Judging) -> FilledSheet:
    """Items with nothing filled in are left unjudged."""
    pairs = {_item(judging, pair): pair for pair in [*judging.drawn, *judging.ever_added()]}
    found: dict[Pair, list[Row]] = {}
    name = ""
    for row in read_table(path, _COLUMNS):
        name = name or row["your_name"]
        if row["your_name"] and name_key(row["your_name"]) != name_key(name):
            raise row.error(
                f'it names "{row["your_name"]}", and an earlier row "{name}". Use a sheet for each assessor.'
            )
        if not (row["grade"] or row["role"] or row["note"]):
            continue
        pair = pairs.get(row.text("item").lower())
        if pair is None:
            raise row.error(
                f'the item "{row["item"]}" is not in the pool {short(judging.digest)}. '
                "Name the pool that this sheet came from, or restore the cell."
            )
        found.setdefault(pair, []).append(row)
    if not found:
        raise InputError(f"{at(path)}: no row has a grade. Fill in the grade column, and save the file.")
    return FilledSheet(name, found)


def is_not_sure(written: str) -> bool:
    return written == "?" or fold(written) in (fold(NOT_SURE), "unsure")


def _opinion(rows: list[Row]) -> tuple[Row, Opinion]:
    """What the rows of one item say together, and the row with the grade. Their notes are joined."""
    graded, roles = [row for row in rows if row["grade"]], [row for row in rows if row["role"]]
    if not graded:
        raise rows[0].error(f'it has a role or a note but no grade. Give a grade, or "{NOT_SURE}".')
    for filled, value in ((graded, _grade), (roles, _role)):
        if other := next((row for row in filled if value(row) != value(filled[0])), None):
            raise other.error(f"row {filled[0].number} labels the same item differently. Keep one of the two.")
    note = "\n".join(dict.fromkeys(row["note"] for row in rows if row["note"]))
    return graded[0], Opinion(_grade(graded[0]), _role(roles[0]) if roles else "", note)


def _grade(row: Row) -> int | None:
    return None if is_not_sure(row["grade"]) else row.integer("grade")


def _role(row: Row) -> str:
    return row.keyword("role")


def _item(judging: Judging, pair: Pair) -> str:
    """A key that no spreadsheet takes for a number or a date, as it would the ids `007` and `1.10`."""
    return "item-" + short(digest_bytes(bulk_json([judging.digest, *pair])))


def _rows(judging: Judging, pair: Pair) -> Iterator[dict[str, object]]:
    unit = judging.show(pair)
    where = "\n".join([unit.place, *unit.heading_path])
    whole = unit.text.strip()
    if earlier := earlier_of(judging, pair):
        old, new = marked(earlier.text.strip(), whole)
        whole = f"{new}\n\nIt had grade {earlier.grade} when it read:\n{old}"
    for part, text in enumerate(_screenfuls(whole)):
        yield {
            "question": "(continued)" if part else judging.marked_question(unit.question_id),
            "where": "" if part else where,
            "text": text,
            "grade": "",
            "role": "",
            "note": "",
            "your_name": "",
            "question_id": unit.question_id,
            "unit_id": unit.unit_id,
            "item": _item(judging, pair),
        }


def _screenfuls(text: str) -> Iterator[str]:
    """Pieces that join to the whole text, cut at a line end, or else at a space."""
    size = LINES_IN_A_ROW * TEXT_WIDTH
    piece, height = "", 0
    for line in text.splitlines(keepends=True):
        while line:
            cut = len(line) if len(line) <= size else line.rfind(" ", 0, size) + 1 or size
            lines = -(-cut // TEXT_WIDTH)
            if piece and height + lines > LINES_IN_A_ROW:
                yield piece
                piece, height = "", 0
            piece, height, line = piece + line[:cut], height + lines, line[cut:]
    yield piece
