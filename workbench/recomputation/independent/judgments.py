"""The questions and judgments of an analysis, read from the entries that it bound."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.store.digests import digest_bytes
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding

#: Of two labels with one grade in one unit, the later role in this order counts.
_ROLE_ORDER = ("helps", "requires", "answers")


class Label(NamedTuple):
    grade: int
    role: str


class Denominator(NamedTuple):
    questions: list[Question]
    #: By question id, then by unit id. A label that names no unit is under a key of its own.
    labels: dict[str, dict[str, Label]]
    #: The `labelled_by` of each label: `model`, `people` or empty.
    labellers: set[str]

    @property
    def scored(self) -> list[str]:
        ids = (question.question_id for question in self.questions)
        return [key for key in ids if any(label.grade > 0 for label in self.labels[key].values())]


def read_denominator(store: Store, bindings: Sequence[Binding], snapshot: Snapshot, has_text: bool) -> Denominator:
    """Without the sources' text, no span can be found to be stale."""
    asked, *judged = (_entries(store, binding) for binding in bindings)
    questions = [Question(row["occurrence_id"], row["text"], row["kind"]) for row in asked]
    labels: dict[str, dict[str, Label]] = defaultdict(dict)
    rows = judged[0] if judged else []
    for row in rows:
        own, unit_id = labels[row["question_id"]], row["unit_id"] or _unit_of_span(row, snapshot, has_text)
        label = Label(int(row["outcome"]), row["role"])
        own[unit_id] = max(own.get(unit_id, label), label, key=_strength)
    return Denominator(questions, labels, {row["labelled_by"] for row in rows})


def _entries(store: Store, binding: Binding) -> list[dict[str, str]]:
    table = store.get_json(binding.entries, f"the entries of {binding.cohort}")
    return [dict(zip(table["columns"], row, strict=True)) for row in zip(*table["values"], strict=True)]


def _unit_of_span(row: dict[str, str], snapshot: Snapshot, has_text: bool) -> str:
    document, page = row["document_id"], int(row["page"])
    position = snapshot.position_at(document, page, int(row["start"]))
    if has_text and row["page_digest"] not in ("", digest_bytes(snapshot.page_bytes(document, page) or b"")):
        position = None
    return f"\0{row['occurrence_id']}" if position is None else snapshot.unit_ids[position]


def _strength(label: Label) -> tuple[int, int]:
    return label.grade, _ROLE_ORDER.index(label.role) if label.role in _ROLE_ORDER else -1
