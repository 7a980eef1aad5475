"""Questions and judgments as a run sees them: read from a bound manifest, and laid on a snapshot's units."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from workbench.lineage.views import entries_of
from workbench.store.digests import digest_bytes
from workbench.store.questions import Judgment, Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding, JudgmentReport, LabelProblem

QUESTION_COLUMNS = ("outcome", "text", "kind")
#: Between equal grades in one unit, the role that asks most of a package is kept.
_ROLE_ORDER = {"answers": 3, "requires": 2, "helps": 1, "trap": 0, "": 0}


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
    #: Of the page's text when the span was first pinned.
    page_digest: str = ""

    @property
    def occurrence_id(self) -> str:
        """The pair itself, so that one pair cannot come back under a new id."""
        place = [self.unit_id] if self.unit_id else [self.document_id, self.page, self.start, self.end]
        return "|".join(part.replace("\\", "\\\\").replace("|", "\\|") for part in [self.question_id, *place])

    @property
    def place(self) -> str:
        span = f"{self.document_id} page {self.page}, bytes {self.start}-{self.end}"
        return f'unit "{self.unit_id}"' if self.unit_id else span


class Places:
    """Finds the unit that a label belongs to."""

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

    def is_stale(self, label: LabelEntry) -> bool:
        if not label.page_digest:
            return False
        return self.page_digest(label.document_id, label.page) not in ("", label.page_digest)

    def _page_digest(self, document_id: str, page: str) -> str:
        """Empty where the snapshot has no such page."""
        text = self.snapshot.page_bytes(document_id, int(page))
        return "" if text is None else digest_bytes(text)


def questions_of(store: Store, binding: Binding) -> list[Question]:
    """In the order of the file from which the version was closed."""
    return [Question(key, text, kind) for key, (_, text, kind) in entries_of(store, binding).states.items()]


def resolve_judgments(
    store: Store, binding: Binding | None, questions: Sequence[Question], snapshot: Snapshot
) -> tuple[list[Judgment], JudgmentReport]:
    """One judgment for each judged pair of these questions, and what became of every other label.

    A label that matches no unit, or is stale, gets an id that no unit has, and so stays in the ideal ranking.
    """
    labels = list(map(LabelEntry._make, entries_of(store, binding).states.values())) if binding else []
    asked = {question.question_id for question in questions}
    places = Places(snapshot)
    kept: dict[tuple[str, str], LabelEntry] = {}
    unknown_questions, unknown_units, stale, merged = [], [], [], []
    for label in labels:
        if label.question_id not in asked:
            unknown_questions.append(_problem(label))
            continue
        unit_id = places.unit_of(label)
        if unit_id is None and places.is_stale(label):
            stale.append(_problem(label, f"The page is now {places.page_digest(label.document_id, label.page)}."))
        elif unit_id is None:
            unknown_units.append(_problem(label))
        pair = (label.question_id, unit_id or label.unit_id or f"(no unit: {label.place})")
        if (other := kept.setdefault(pair, label)) is not label:
            lower, kept[pair] = sorted([label, other], key=lambda one: (int(one.outcome), _ROLE_ORDER.get(one.role, 0)))
            merged.append(_problem(lower, f'In unit "{pair[1]}", grade {kept[pair].outcome} counts.'))
    report = JudgmentReport(
        labels=len(labels),
        by_model=sum(label.labelled_by == "model" for label in labels),
        by_unstated=sum(not label.labelled_by for label in labels),
        unknown_questions=unknown_questions,
        unknown_units=unknown_units,
        stale_spans=stale,
        merged_spans=merged,
        unknown_roles=[_problem(one, f'It is "{one.role}".') for one in labels if one.role not in _ROLE_ORDER],
    )
    return [Judgment(*pair, int(label.outcome), label.role) for pair, label in kept.items()], report


def pool_cohort(questions: Binding) -> str:
    """Where the labels of a pool go when its protocol has no judgments."""
    return f"{questions.cohort}-judgments"


def _problem(label: LabelEntry, detail: str = "") -> LabelProblem:
    return LabelProblem(label.question_id, label.place, detail)
