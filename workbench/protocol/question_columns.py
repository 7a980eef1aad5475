"""What a file of questions says of each beyond its words, such as the document that it is about."""

from pathlib import Path

from workbench.protocol.question_files import _QUESTIONS
from workbench.tables.reader import stream_table


def read_question_columns(path: Path) -> dict[str, dict[str, str]]:
    """By question id, the filled cells of the columns that the manifest does not hold."""
    rows = ((row.text("question_id"), row.extra) for row in stream_table(path, _QUESTIONS))
    return {key: own for key, cells in rows if (own := {name: cell for name, cell in cells.items() if cell})}
