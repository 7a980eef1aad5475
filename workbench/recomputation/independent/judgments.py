"""The questions and judgments of an analysis, read from the entries that it bound."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.store.arms import Place
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding

#: Of two labels with one grade in one unit, the later role in this order counts.
_ROLE_ORDER = ("helps", "requires", "answers")
#: A row of a manifest, by column.
Entry = dict[str, str]


class Label(NamedTuple):
    grade: int
    role: str


class Denominator(NamedTuple):
    questions: list[Question]
    #: By question id, then by unit id. A label that names no unit is under a key of its own.
    labels: dict[str, dict[str, Label]]
    #: The `labelled_by` of each label: `model`, `people` or empty.
    labellers: set[str]
    #: By question id, what its positive labels mark: whole units by their ids, and exact spans.
    marked: dict[str, list[str | Place]]

    @property
    def scored(self) -> list[str]:
        ids = (question.question_id for question in self.questions)
        return [key for key in ids if any(label.grade > 0 for label in self.labels[key].values())]


def read_denominator(
    store: Store,
    bindings: Sequence[Binding],
    snapshot: Snapshot,
    has_text: bool,
    extent: str = "start",
    frozen: Sequence[Binding] = (),
) -> Denominator:
    """Without the sources' text, no span can be found to be stale. `frozen` are the protocol's own bindings."""
    asked, *judged = (_entries(store, binding) for binding in bindings)
    questions = [Question(row["occurrence_id"], row["text"], row["kind"]) for row in asked]
    labels: dict[str, dict[str, Label]] = defaultdict(dict)
    marked: dict[str, list[str | Place]] = defaultdict(list)
    rows = judged[0] if judged else []
    for binding in frozen[1:]:
        rows = _quotations_as_frozen(rows, _entries(store, binding))
    for row in rows:
        units, text = _lies_on(row, snapshot, has_text, extent)
        own, label = labels[row["question_id"]], Label(int(row["outcome"]), row["role"])
        for unit_id in units or [f"\0{row['occurrence_id']}"]:
            own[unit_id] = max(own.get(unit_id, label), label, key=_strength)
        if label.grade > 0:
            marked[row["question_id"]] += text or units
    return Denominator(questions, labels, {row["labelled_by"] for row in rows}, marked)


def _entries(store: Store, binding: Binding) -> list[Entry]:
    table = store.get_json(binding.entries, f"the entries of {binding.cohort}")
    return [dict(zip(table["columns"], row, strict=True)) for row in zip(*table["values"], strict=True)]


def _quotations_as_frozen(rows: list[Entry], frozen: list[Entry]) -> list[Entry]:
    """A quotation that the frozen version has too lies where that version found it, and has its later grade."""
    now = {row["occurrence_id"]: row for row in rows}
    regraded = [
        row | {column: later[column] for column in ("outcome", "role", "labelled_by")}
        for row in frozen
        if _quotation(row) and (later := now.get(row["occurrence_id"]) or now.get(f"{_quotation(row)}.1"))
    ]
    shared = set(map(_quotation, regraded))
    return [row for row in rows if _quotation(row) not in shared] + regraded


def _quotation(row: Entry) -> str:
    """The same for all the spans of one quotation, and empty for another label."""
    return row["occurrence_id"].rsplit(".", 1)[0] if " quote:" in row["page_digest"] else ""


def _lies_on(row: Entry, snapshot: Snapshot, has_text: bool, extent: str) -> tuple[list[str], list[Place]]:
    """The units that take a label's grade; and its bytes, where it is exact."""
    if row["unit_id"]:
        return [row["unit_id"]], []
    document, page, start = row["document_id"], int(row["page"]), int(row["start"])
    exact = int(row["end"] or start) > start and (extent == "span" or bool(_quotation(row)))
    end = int(row["end"]) if exact else start + 1
    bound = row["page_digest"].split(" quote:")[0]
    stale = has_text and bound not in ("", digest_bytes(snapshot.page_bytes(document, page) or b""))
    tiles = [] if stale else snapshot.page_spans(document, page)
    units = [snapshot.unit_ids[unit] for first, last, unit in tiles if first < last and first < end and start < last]
    if not exact:
        return units, []
    # Text that the corpus lacks is put on a page of its own, which no hit can name.
    return units, [(document, page, start, min(end, tiles[-1][1])) if units else (row["occurrence_id"], -1, start, end)]


def _strength(label: Label) -> tuple[int, int]:
    return label.grade, _ROLE_ORDER.index(label.role) if label.role in _ROLE_ORDER else -1
