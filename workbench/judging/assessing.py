"""Judging one pool: what an assessor is shown, and the records that each act leaves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple, get_args

from workbench.display import page_range
from workbench.errors import InputError, did_you_mean
from workbench.judging.labels import Labels, Outcome, Pair, outcome, standing
from workbench.judging.related import related_pools
from workbench.store.pools import AssessorKind, Label, Pool, Undo
from workbench.store.records import now
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store

#: Each role, and whether it calls a unit relevant.
ROLES = {"answers": True, "helps": True, "requires": True, "trap": False}
#: A note explains a grade; a longer text belongs in a comment.
MAX_NOTE = 2000


@dataclass(frozen=True)
class Assessor:
    name: str
    kind: AssessorKind = "person"

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", " ".join(self.name.split()))
        if not self.name:
            raise InputError("A label needs the name of its assessor.")
        if self.kind not in get_args(AssessorKind):
            raise InputError(f'An assessor is a "person" or a "model", not "{self.kind}".')


class BlindUnit(NamedTuple):
    """All that an assessor sees of a pair: nothing of arm, rank, score, card or other assessors."""

    question_id: str
    question: str
    unit_id: str
    document: str
    heading_path: Sequence[str]
    #: Empty for a ready-cut passage, which has none.
    pages: Sequence[int]
    unit_role: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.document}, {page_range(self.pages[0], self.pages[-1])}" if self.pages else self.document


class Progress(NamedTuple):
    """One assessor's share of a pool."""

    graded: int
    not_sure: int
    left: int


class Judging:
    """A pool and its labels. Every act is in the store when its method returns.

    Pools that close into the same judgments are *related*. A pair has one judgment, so its labels in all of them decide
    it together. Records are read once; `refresh` takes in what others have written since.
    """

    def __init__(self, store: Store, digest: str, titles: Mapping[str, str] | None = None) -> None:
        self.store = store
        self.digest = digest
        self.pool = store.record(Pool, digest)
        #: In the blind order.
        self.pairs: list[Pair] = [(q.question_id, unit) for q in self.pool.questions for unit in q.unit_ids]
        self._questions = {question.question_id: question for question in self.pool.questions}
        self._titles = titles or {}
        self.refresh()

    def refresh(self) -> None:
        self._labels: defaultdict[Pair, dict[str, Label]] = defaultdict(dict)
        self._kinds: dict[str, AssessorKind] = {}
        self._undone = {undo.label for undo in self.store.records(Undo).values()}
        self._latest = now()
        #: The digests of this pool and of those that are related to it.
        self.related = related_pools(self.store, self.pool)
        for digest, label in self.store.records(Label).items():
            if label.pool in self.related:
                self._remember(digest, label)

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.store, self.pool.snapshot)

    def show(self, pair: Pair) -> BlindUnit:
        """The whole unit under its headings."""
        self._check_pair(pair)
        position = self.snapshot.positions[pair[1]]
        unit = self.snapshot.unit(position)
        document = self.snapshot.documents[self.snapshot.unit_documents[position]]
        return BlindUnit(
            question_id=pair[0],
            question=self._questions[pair[0]].text,
            unit_id=unit.unit_id,
            document=self._titles.get(unit.document_id) or document.title or unit.document_id,
            heading_path=[heading for heading in dict.fromkeys([*unit.section_path, unit.heading]) if heading],
            pages=[] if document.ready_cut else sorted({span.page for span in unit.spans}),
            unit_role=unit.role,
            text=unit.text,
        )

    def labels(self, pair: Pair | None = None) -> dict[str, Label]:
        """By digest, the standing labels of one pair in any related pool; or without a pair, all of this pool's."""
        if pair is not None:
            return standing(self._labels.get(pair, {}), self._undone)
        return {digest: label for each in self._labels for digest, label in self._here(each).items()}

    def label_by(self, assessor: Assessor, pair: Pair) -> Label | None:
        """What this assessor last said of the pair, settlements aside."""
        return max(self._own(assessor, pair).values(), key=lambda label: label.labelled_at, default=None)

    def outcomes(self) -> dict[Pair, Outcome]:
        """A pair that has no grade in this pool is still to be judged here, whatever a related pool says."""
        found = {}
        for pair in self.pairs:
            here = self._here(pair)
            found[pair] = outcome(self.labels(pair) if any(one.grade is not None for one in here.values()) else here)
        return found

    def differences(self) -> list[Pair]:
        """The pairs that wait to be settled."""
        return [pair for pair, found in self.outcomes().items() if found.state == "differing"]

    def next_pair(self, assessor: Assessor) -> Pair | None:
        """The first pair that this assessor has not labelled; `None` when there is none."""
        return next((pair for pair in self.pairs if not self._own(assessor, pair)), None)

    def next_unsure(self, assessor: Assessor, after: Pair | None = None) -> Pair | None:
        """The next pair that this assessor was not sure of, starting again at the end; `None` when there is none."""
        start = 0 if after is None else self.pairs.index(after) + 1
        said = ((pair, self.label_by(assessor, pair)) for pair in self.pairs[start:] + self.pairs[:start])
        return next((pair for pair, label in said if label and label.grade is None), None)

    def progress(self, assessor: Assessor) -> Progress:
        given = [label for pair in self._labels if (label := self.label_by(assessor, pair))]
        unsure = sum(label.grade is None for label in given)
        return Progress(len(given) - unsure, unsure, len(self.pairs) - len(given))

    @property
    def assessors(self) -> list[Assessor]:
        return [Assessor(name, kind) for name, kind in sorted(self._kinds.items())]

    def label(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> bool:
        """Saves a label, in place of the assessor's earlier one. A grade of `None` is "not sure".

        Returns False, and writes nothing, where the assessor has already said just this.
        """
        self.check(assessor, pair, grade, role, note)
        own = self._own(assessor, pair)
        if [(label.grade, label.role, label.note) for label in own.values()] == [(grade, role, note)]:
            return False
        self._save(assessor, pair, grade, role, note, replaces=own, settles={})
        return True

    def settle(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> None:
        """Rules on the labels that stand on a pair. They stay as they are, and still count towards agreement."""
        self.check(assessor, pair, grade, role, note)
        if grade is None:
            raise InputError('A settlement needs a grade, and cannot be "not sure".')
        labels = self.labels(pair)
        rulings = {digest: label for digest, label in labels.items() if label.settles}
        given = {digest: label for digest, label in labels.items() if not label.settles}
        if not labels:
            raise InputError(f'Nobody has labelled "{pair[1]}" for "{pair[0]}", so there is nothing to settle.')
        self._save(assessor, pair, grade, role, note, replaces=rulings, settles=given or rulings)

    def undo(self, assessor: Assessor) -> Label | None:
        """Withdraws the assessor's latest label or settlement, and returns it; `None` where there is none."""
        own = {digest: label for digest, label in self.labels().items() if label.assessor == assessor.name}
        if not own:
            return None
        digest = max(own, key=lambda digest: own[digest].labelled_at)
        self.store.append(Undo(label=digest, undone_at=now()))
        self._undone.add(digest)
        return own[digest]

    def check(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> None:
        """Raises `InputError` for a label that could not be saved."""
        self._check_pair(pair)
        if self._kinds.get(assessor.name, assessor.kind) != assessor.kind:
            kind = self._kinds[assessor.name]
            raise InputError(
                f'"{assessor.name}" has labelled this pool as a {kind}. Label as that, or use another name.'
            )
        if grade is not None and grade not in range(self.pool.top_grade + 1):
            raise InputError(f"The grade {grade} is not on this pool's scale, from 0 to {self.pool.top_grade}.")
        if role and role not in ROLES:
            raise InputError(f'"{role}" is not a role. The roles are {", ".join(ROLES)}.{did_you_mean(role, ROLES)}')
        if role and grade is not None and ROLES[role] != (grade > 0):
            raise InputError(f'The role "{role}" needs a grade {"above" if ROLES[role] else "of"} 0, not {grade}.')
        if len(note) > MAX_NOTE:
            raise InputError(f"The note has {len(note):,} characters. Shorten it to {MAX_NOTE:,}.")

    def _check_pair(self, pair: Pair) -> None:
        question_id, unit_id = pair
        if question_id not in self._questions:
            raise InputError(f'This pool has no question "{question_id}".{did_you_mean(question_id, self._questions)}')
        units = self._questions[question_id].unit_ids
        if unit_id not in units:
            raise InputError(f'This pool has no unit "{unit_id}" for "{question_id}".{did_you_mean(unit_id, units)}')

    def _here(self, pair: Pair) -> dict[str, Label]:
        return {digest: label for digest, label in self.labels(pair).items() if label.pool == self.digest}

    def _own(self, assessor: Assessor, pair: Pair) -> dict[str, Label]:
        labels = self._here(pair).items()
        return {digest: label for digest, label in labels if label.assessor == assessor.name and not label.settles}

    def _save(
        self, by: Assessor, pair: Pair, grade: int | None, role: str, note: str, *, replaces: Labels, settles: Labels
    ) -> None:
        label = Label(
            pool=self.digest,
            question_id=pair[0],
            unit_id=pair[1],
            grade=grade,
            role=role,
            note=note,
            assessor=by.name,
            assessor_kind=by.kind,
            # Undo goes by this time, so it must rise even where the clock does not.
            labelled_at=max(now(), self._latest + timedelta(microseconds=1)),
            replaces=sorted(replaces),
            settles=sorted(settles),
        )
        self._remember(self.store.append(label), label)

    def _remember(self, digest: str, label: Label) -> None:
        self._labels[label.question_id, label.unit_id][digest] = label
        if label.pool == self.digest:
            self._kinds[label.assessor] = label.assessor_kind
        self._latest = max(self._latest, label.labelled_at)
