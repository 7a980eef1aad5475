"""Questions and judgments as a run sees them: read from a bound manifest, and laid on a snapshot's units."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from workbench.evaluation.span_measures import LabelledText
from workbench.lineage.views import entries_of
from workbench.store.arms import Place
from workbench.store.digests import digest_bytes
from workbench.store.questions import NO_ANSWER, Judgment, Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding, Extent, JudgmentReport, LabelProblem

QUESTION_COLUMNS = ("outcome", "text", "kind")
#: Between equal grades in one unit, the role that asks most of a package is kept.
_ROLE_ORDER = {"answers": 3, "requires": 2, "helps": 1, "trap": 0, "": 0}
#: In `LabelEntry.page_digest`, between the digest of the page and the key of a quotation.
QUOTE_MARK = " quote:"
_TO_CREDIT_ALL = 'To label the spans themselves, set extent = "span" under [judgments].'


class LabelEntry(NamedTuple):
    """A judgment as its manifest holds it. It names a unit or a span, and its outcome is its grade."""

    outcome: str
    question_id: str
    unit_id: str = ""
    document_id: str = ""
    page: str = ""
    start: str = ""
    end: str = ""
    role: str = ""
    #: Empty for "as the protocol says".
    labelled_by: str = ""
    #: Of the page's text when the span was first pinned. For a span of a quotation, `QUOTE_MARK` follows, then a key
    #: made from the quoted words, a dot and the span's number. So a manifest never holds the sources' words.
    page_digest: str = ""

    @property
    def quotation(self) -> str:
        """The key and number of a quotation's span, such as `3fa9c1d2e4b0.1`; empty for any other label."""
        return self.page_digest.partition(QUOTE_MARK)[2]

    @property
    def occurrence_id(self) -> str:
        """The question and the place, so that a pair always has the same id. A quotation's id survives a move."""
        within = [f"quote:{self.quotation}"] if self.quotation else [self.page, self.start, self.end]
        place = [self.unit_id] if self.unit_id else [self.document_id, *within]
        return "|".join(part.replace("\\", "\\\\").replace("|", "\\|") for part in [self.question_id, *place])

    @property
    def size(self) -> int:
        """The bytes of its span; 0 for a unit, and for a span without an end."""
        return int(self.end) - int(self.start) if self.end else 0

    def is_exact(self, extent: Extent) -> bool:
        """Whether it labels its own bytes, and not a whole unit."""
        return self.size > 0 and (extent == "span" or bool(self.quotation))

    @property
    def place(self) -> str:
        span = f"{self.document_id} page {self.page}, bytes {self.start}-{self.end}"
        return f'unit "{self.unit_id}"' if self.unit_id else span


class Places:
    """Finds the units and the text that a label lies on."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.page_digest = cache(self._page_digest)

    def unit_of(self, label: LabelEntry) -> str | None:
        if label.unit_id:
            return label.unit_id if label.unit_id in self.snapshot.positions else None
        if self.is_stale(label):
            return None
        position = self.snapshot.position_at(label.document_id, int(label.page), int(label.start))
        return None if position is None else self.snapshot.unit_ids[position]

    def overlaps(self, label: LabelEntry) -> list[tuple[str, Place]]:
        """The units that share bytes with a label's span, each with those bytes."""
        if not label.size or self.is_stale(label):
            return []
        page, start, end = int(label.page), int(label.start), int(label.end)
        return [
            (self.snapshot.unit_ids[position], (label.document_id, page, max(first, start), min(last, end)))
            for first, last, position in self.snapshot.page_spans(label.document_id, page)
            if max(first, start) < min(last, end)
        ]

    def units_of(self, label: LabelEntry, extent: Extent) -> list[str]:
        """The units that take the label's grade."""
        if label.is_exact(extent):
            return list(dict.fromkeys(unit_id for unit_id, _ in self.overlaps(label)))
        return list(filter(None, [self.unit_of(label)]))

    def text_of(self, label: LabelEntry, extent: Extent) -> list[Place]:
        if label.is_exact(extent):
            return [place for _, place in self.overlaps(label)]
        return [place for unit_id in self.units_of(label, extent) for place in unit_places(self.snapshot, unit_id)]

    def is_stale(self, label: LabelEntry) -> bool:
        bound = label.page_digest.partition(QUOTE_MARK)[0]
        return bool(bound) and self.page_digest(label.document_id, label.page) not in ("", bound)

    def _page_digest(self, document_id: str, page: str) -> str:
        """Empty where the snapshot has no such page."""
        text = self.snapshot.page_bytes(document_id, int(page))
        return "" if text is None else digest_bytes(text)


def unit_places(snapshot: Snapshot, unit_id: str) -> list[Place]:
    """A unit's spans; none for an id that the snapshot lacks."""
    position = snapshot.positions.get(unit_id)
    if position is None:
        return []
    document_id = snapshot.documents[snapshot.unit_documents[position]].document_id
    return [(document_id, *span) for span in snapshot.spans(position)]


def questions_of(store: Store, binding: Binding) -> list[Question]:
    """In the order of the file from which the version was closed."""
    return [Question(key, text, kind) for key, (_, text, kind) in entries_of(store, binding).states.items()]


def labels_of(store: Store, binding: Binding | None, frozen: Binding | None = None) -> list[LabelEntry]:
    """The labels of a bound version. `frozen` is the version that was pinned with the snapshot in use.

    A later version may have located a quotation in edited sources. So a quotation that is in both takes its position
    from `frozen`, and its grade from `binding`.
    """
    labels = list(map(LabelEntry._make, entries_of(store, binding).states.values())) if binding else []
    if frozen is None or frozen == binding:
        return labels
    quoted = {label.occurrence_id: label for label in labels if label.quotation}
    as_frozen, shared = [], set()
    for span in labels_of(store, frozen):
        # An edit may have moved a page break, so that the quotation now has fewer spans.
        if span.quotation and (now := quoted.get(span.occurrence_id) or quoted.get(_first_span_id(span))):
            as_frozen.append(span._replace(outcome=now.outcome, role=now.role, labelled_by=now.labelled_by))
            shared.add(_first_span_id(span))
    return [*as_frozen, *(label for label in labels if not label.quotation or _first_span_id(label) not in shared)]


def judge_units(
    labels: Sequence[LabelEntry], questions: Sequence[Question], snapshot: Snapshot, extent: Extent
) -> tuple[list[Judgment], JudgmentReport]:
    """One judgment for each judged pair of these questions, and what became of every other label.

    A label that matches no unit, or is stale, gets an id that no unit has, and so stays in the ideal ranking.
    """
    asked = {question.question_id for question in questions}
    places = Places(snapshot)
    kept: dict[tuple[str, str], LabelEntry] = {}
    unknown_questions, unknown_units, stale, merged, crossing = [], [], [], [], []
    for label in labels:
        if label.question_id not in asked:
            unknown_questions.append(_problem(label))
            continue
        units = places.units_of(label, extent)
        if not units and places.is_stale(label):
            stale.append(_problem(label, f"The page is now {places.page_digest(label.document_id, label.page)}."))
        elif not units and (label.unit_id, label.outcome) != (NO_ANSWER, "0"):
            unknown_units.append(_problem(label))
        elif uncredited := [unit_id for unit_id, _ in places.overlaps(label) if unit_id not in units]:
            crossing.append(_problem(label, f'It credits "{units[0]}" and not "{uncredited[0]}". {_TO_CREDIT_ALL}'))
        outranked = {}
        for unit_id in units or [label.unit_id or f"(no unit: {label.place})"]:
            pair = (label.question_id, unit_id)
            if (other := kept.setdefault(pair, label)) is not label:
                lower, kept[pair] = sorted([label, other], key=strength)
                # Several exact labels in one unit are usual, and worth a word only where they disagree.
                if not lower.is_exact(extent) or strength(label) != strength(other):
                    outranked[lower] = f'In unit "{unit_id}", grade {kept[pair].outcome} counts.'
        merged += [_problem(lower, detail) for lower, detail in outranked.items()]
    judgments = [Judgment(*pair, int(label.outcome), label.role) for pair, label in kept.items()]
    report = JudgmentReport(
        labels=len(labels),
        by_model=sum(label.labelled_by == "model" for label in labels),
        by_unstated=sum(not label.labelled_by for label in labels),
        unknown_questions=unknown_questions,
        unknown_units=unknown_units,
        stale_spans=stale,
        merged_spans=merged,
        crossing_spans=crossing,
        unknown_roles=[_problem(one, f'It is "{one.role}".') for one in labels if one.role not in _ROLE_ORDER],
    )
    return judgments, report


def labelled_text(labels: Sequence[LabelEntry], snapshot: Snapshot, extent: Extent) -> dict[str, LabelledText]:
    """By question, the text that its positive judgments label."""
    places, found, missing = Places(snapshot), defaultdict[str, list[Place]](list), defaultdict[str, int](int)
    for label in labels:
        if int(label.outcome) > 0:
            text = places.text_of(label, extent)
            found[label.question_id] += text
            if not text and label.is_exact(extent):
                missing[label.question_id] += label.size
    return {key: LabelledText(text, missing[key]) for key, text in found.items()}


def _first_span_id(span: LabelEntry) -> str:
    return span.occurrence_id.rpartition(".")[0] + ".1"


def strength(label: LabelEntry) -> tuple[int, int]:
    return int(label.outcome), _ROLE_ORDER.get(label.role, 0)


def _problem(label: LabelEntry, detail: str = "") -> LabelProblem:
    return LabelProblem(label.question_id, label.place, detail)
