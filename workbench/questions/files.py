"""The two tables of model-written questions. They are ordinary inputs of a protocol, and hold their own review."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.cards.writing import check_output, write_rows
from workbench.errors import InputError, at
from workbench.store.questions import review_of
from workbench.tables.columns import ColumnSpec
from workbench.tables.reader import stream_table

Cells = dict[str, str]

#: `reason` and `by` are a manifest's own columns: with them, a row without text or grade withdraws its entry.
QUESTION_COLUMNS = (
    *("question_id", "text", "kind", "document", "shared_wording", "reviewed_by", "reason", "by"),
    *("model_text", "model", "call", "language"),
)
LABEL_COLUMNS = ("question_id", "document_id", "page", "start", "quote", "grade", "role", "labelled_by", "reason", "by")
#: The grade of a passage that answers, on a pool's default scale.
ANSWERS = "2"


@dataclass
class QuestionFiles:
    """Every cell of both tables, with any columns and labels that people have added."""

    questions_path: Path
    judgments_path: Path
    questions: dict[str, Cells] = field(default_factory=dict)
    labels: list[Cells] = field(default_factory=list)

    @classmethod
    def read(cls, questions: Path, judgments: Path) -> "QuestionFiles":
        """A file that does not exist yet is empty."""
        for path in (questions, judgments):
            check_output(path)
        if questions.resolve() == judgments.resolve():
            raise InputError(f"{at(questions)}: the questions and the judgments need a file each.")
        rows = _read(questions, QUESTION_COLUMNS)
        by_id = {row["question_id"]: row for row in rows}
        if len(by_id) < len(rows):
            raise InputError(f"{at(questions)}: two rows have the same question_id. Give each its own.")
        return cls(questions, judgments, by_id, _read(judgments, LABEL_COLUMNS))

    def labels_of(self, question_id: str) -> list[Cells]:
        return [label for label in self.labels if label["question_id"] == question_id]

    def quotation(self, question_id: str) -> str:
        return next((label["quote"] for label in self.labels_of(question_id) if label["quote"]), "")

    def review(self, question_id: str) -> str:
        row = self.questions[question_id]
        return review_of(row["text"], row)

    def write(self) -> None:
        """The labels go first, so that no question is ever on disk without its own."""
        for path, rows in ((self.judgments_path, self.labels), (self.questions_path, list(self.questions.values()))):
            header = dict.fromkeys(name for row in rows for name in row)
            write_rows(path, [{name: row.get(name, "") for name in header} for row in rows])


def _read(path: Path, names: Sequence[str]) -> list[Cells]:
    if not path.exists():
        return []
    try:
        rows = list(stream_table(path, [ColumnSpec(name) for name in names]))
    except InputError as error:
        raise InputError(
            f"{error}\nThis is not a table as `questions generate` writes it, so it is left alone."
        ) from None
    return [{name: row[name] for name in names} | {"question_id": row.text("question_id")} | row.extra for row in rows]
