"""Reading people's files of questions, judgments and leads."""

from collections import defaultdict
from pathlib import Path

from workbench.errors import InputError, at
from workbench.evaluation.judgments import QUESTION_COLUMNS, LabelEntry
from workbench.lineage.entries import Entries, State
from workbench.lineage.listings import GROUNDS, Listing, collect, removes
from workbench.protocol.quoted_labels import QuotedLabels
from workbench.store.questions import MODEL_WRITTEN, Lead
from workbench.store.snapshot import Snapshot
from workbench.store.views import Extent
from workbench.tables import columns
from workbench.tables.columns import MAX_QUESTION_LENGTH, ColumnSpec
from workbench.tables.reader import stream_table
from workbench.tables.rows import Row

#: Grades become gains and C integers in trec_eval. No scale in use comes near.
MAX_GRADE = 1000
_LABELLERS = ("model", "people")

_QUESTIONS = (
    ColumnSpec("question_id", (*columns.OWN_QUESTION_ID.other_names, "occurrence_id")),
    columns.QUESTION_TEXT,
    ColumnSpec("kind", required=False),
    *GROUNDS,
)
_PLACE = (
    columns.QUESTION_ID,
    columns.UNIT_ID.optional(),
    columns.DOCUMENT_ID.optional(),
    *(ColumnSpec(name, required=False) for name in ("page", "start", "end")),
)
_JUDGMENTS = (
    *_PLACE,
    ColumnSpec("grade", (*columns.GRADE.other_names, "outcome")),
    *(ColumnSpec(name, required=False) for name in ("role", "labelled_by", "page_digest")),
    ColumnSpec("quote", ("quotation",), required=False),
    *GROUNDS,
)


def read_questions(path: Path) -> Listing:
    """An empty question finds nothing, and stays in the denominator. If model-written, it is left out as rejected."""

    def entry(row: Row) -> tuple[str, State | None]:
        text = row["text"]
        if len(text) > MAX_QUESTION_LENGTH:
            raise row.error(f"the question has {len(text):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,}.")
        kind = row.keyword("kind")
        removed = removes(row, "text") or (kind == MODEL_WRITTEN and not text)
        return row.text("question_id"), None if removed else ("asked", text, kind)

    entries, stated = collect(path, stream_table(path, _QUESTIONS), QUESTION_COLUMNS, entry, "question")
    if len(entries) > 1 and not any(text for _, text, _ in entries.states.values()):
        raise InputError(f'{at(path)}: every question is empty. Put their words in the column "text".')
    return Listing(path.name, "questions", entries, ["text"], stated)


def read_judgments(path: Path, snapshot: Snapshot | None = None, extent: Extent = "start") -> Listing:
    """A row that repeats another exactly is read once; two grades for one pair are refused.

    Quotations are found in `snapshot`. One that runs over pages becomes an entry for each of its spans.
    """
    quoted = QuotedLabels(snapshot) if snapshot else None
    spans: dict[str, list[LabelEntry]] = {}

    def entry(row: Row) -> tuple[str, State | None]:
        labels = _labelled(row, quoted, extent)
        key = labels[0].occurrence_id
        removed = removes(row, "grade")
        spans[key] = labels if removed else _graded(row, labels)
        return key, None if removed else tuple(spans[key][0])

    rows = stream_table(path, _JUDGMENTS)
    entries, stated = collect(path, rows, LabelEntry._fields, entry, "judgment", _require_agreement)
    states = {label.occurrence_id: tuple(label) for key in entries.states for label in spans[key]}
    stated = {label.occurrence_id: reason for key, reason in stated.items() for label in spans[key]}
    return Listing(path.name, "judgments", Entries(entries.columns, states), (), stated)


def row_of_judgment(path: Path, label: LabelEntry, snapshot: Snapshot) -> int | None:
    """The number of the row from which a label was read."""
    quoted = QuotedLabels(snapshot)
    for row in stream_table(path, _JUDGMENTS):
        if label.occurrence_id in (each.occurrence_id for each in _labelled(row, quoted, "start")):
            return row.number
    return None


def read_leads(path: Path, snapshot: Snapshot) -> list[Lead]:
    """A lead has every unit that its spans touch, or none if it lies outside the corpus."""
    units: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for row in stream_table(path, (*_PLACE, ColumnSpec("lead_id", ("lead",), required=False))):
        lead = _place(row)
        units[lead.question_id, row["lead_id"] or lead.place] |= dict.fromkeys(_touched(lead, snapshot))
    return [Lead(*key, list(found)) for key, found in units.items()]


def _touched(lead: LabelEntry, snapshot: Snapshot) -> list[str]:
    if lead.unit_id:
        return [lead.unit_id] if lead.unit_id in snapshot.positions else []
    start = int(lead.start)
    end = max(int(lead.end or 0), start + 1)
    spans = snapshot.page_spans(lead.document_id, int(lead.page))
    return [snapshot.unit_ids[position] for first, last, position in spans if first < end and start < last]


def _place(row: Row) -> LabelEntry:
    """The question, and the unit or the span, that a row names."""
    question_id = row.text("question_id")
    # `doc_id` is the unit in a table of passages, and the document in a table of spans.
    spanned = row["page"] and row["start"]
    if row["unit_id"] and not (spanned and not row.has("document_id")):
        return LabelEntry("", question_id, row["unit_id"])
    if not row.has("page") and not row.has("unit_id") and row["document_id"]:
        return LabelEntry("", question_id, row["document_id"])
    if not spanned:
        raise row.error("it names no place. Give a unit_id, or a document_id with a quote or with page, start and end.")
    document_id = row.text("document_id" if row.has("document_id") or not row.has("unit_id") else "unit_id")
    page, start, end = row.integer("page"), row.integer("start"), row.optional_integer("end")
    if page < 1 or start < 0 or (end is not None and end < start):
        raise row.error("that is not a span. Pages count from 1 and bytes from 0, and the end follows the start.")
    return LabelEntry("", question_id, "", document_id, str(page), str(start), "" if end is None else str(end))


def _labelled(row: Row, quoted: QuotedLabels | None, extent: Extent) -> list[LabelEntry]:
    """What a row of judgments labels: a unit, a span, or the spans of a quotation."""
    # `doc_id` is read as a unit, but beside a quotation it may name a document.
    names_document = quoted and not row.has("document_id") and quoted.is_only_a_document(row["unit_id"])
    if row["quote"] and (not row["unit_id"] or names_document):
        if quoted is None:
            raise row.error("a quote is looked for in frozen sources. Freeze a protocol with these judgments first.")
        return quoted.spans(row, row["document_id"] or row["unit_id"])
    if row.has("quote") and not (row["unit_id"] or row["start"]):
        raise row.error('"quote" is empty. Fill it in, or remove the row.')
    label = _place(row)
    if label.unit_id:
        return [label]
    if extent == "span" and not label.size and not removes(row, "grade"):
        raise row.error('under extent = "span" this span labels nothing. Give it an end after its start.')
    return [label._replace(page_digest=row["page_digest"])]


def _graded(row: Row, labels: list[LabelEntry]) -> list[LabelEntry]:
    grade, labelled_by = row.integer("grade"), row.keyword("labelled_by")
    if abs(grade) > MAX_GRADE:
        raise row.error(f"the grade {grade} is beyond {MAX_GRADE}. Is this the right column?")
    # Any other value is a person's name, which is not stored. The protocol's `labelled_by` applies instead.
    labeller = labelled_by if labelled_by in _LABELLERS else ""
    return [label._replace(outcome=str(grade), role=row.keyword("role"), labelled_by=labeller) for label in labels]


def _require_agreement(row: Row, first: State | None, second: State | None, number: int) -> None:
    if first == second:
        return
    one, other = (LabelEntry._make(state) if state else None for state in (first, second))
    grades = " and ".join(f"{label.outcome} {label.role}".strip() if label else "none" for label in (one, other))
    label = one or other
    assert label is not None
    raise row.error(
        f'question "{label.question_id}" and {label.place} have conflicting grades, {grades}, in row {number} and '
        "here. Keep one."
    )
