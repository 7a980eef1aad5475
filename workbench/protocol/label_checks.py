"""Refusing judgments that would give every arm a zero, with the likely cause."""

from collections.abc import Sequence
from pathlib import Path

from workbench.errors import InputError, at, did_you_mean
from workbench.evaluation.judgments import LabelEntry, Places
from workbench.protocol.question_files import row_of_judgment
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.views import Extent


def require_usable(
    labels: Sequence[LabelEntry], questions: Sequence[Question], snapshot: Snapshot, extent: Extent, path: Path | None
) -> None:
    """Raises `InputError` if these questions have positive labels, and none lies on the snapshot."""
    asked, places = {question.question_id for question in questions}, Places(snapshot)
    positive = [label for label in labels if int(label.outcome) > 0 and label.question_id in asked]
    if not positive or any(places.units_of(label, extent) for label in positive):
        return
    first = positive[0]
    where = at(path, row_of_judgment(path, first, snapshot)) if path else "[judgments]"
    raise InputError(
        f"{where}: no positive judgment names anything in the corpus, so every arm would score 0. The first, for "
        f'question "{first.question_id}", names {first.place}. {_likely_cause(first, places)}'
    )


def _likely_cause(label: LabelEntry, places: Places) -> str:
    snapshot, documents = places.snapshot, [document.document_id for document in places.snapshot.documents]
    if label.unit_id in documents:
        return (
            "That is the id of a document, which is cut into several units. Add a column quote with the words that "
            "answer, or name a unit as `workbench units` lists them."
        )
    if label.unit_id:
        return (
            f'The corpus has ids such as "{snapshot.unit_ids[len(snapshot) // 2]}". The judgments may be for other '
            f"sources, for a file that was renamed since, or in the wrong column."
            f"{did_you_mean(label.unit_id, snapshot.unit_ids)} `workbench units` lists the ids."
        )
    if label.document_id not in documents:
        advice = did_you_mean(label.document_id, documents) or f' The corpus has ids such as "{documents[0]}".'
        return f"There is no such document: its id is its file's name without the suffix.{advice}"
    if places.is_stale(label):
        return (
            "That page has been edited since the span was first frozen. Correct the offsets, give quotes in their "
            "place, or confirm them with the page's digest in a column page_digest: "
            f"{places.page_digest(label.document_id, label.page)}."
        )
    if (text := snapshot.page_bytes(label.document_id, int(label.page))) is None:
        return "The document has no such page. Pages count from 1, and a text without form feeds is one page."
    return f"That page has only {len(text):,} bytes. Offsets count from the start of the page, not of the document."
