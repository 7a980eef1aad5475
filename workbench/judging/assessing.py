"""Judging one pool: what an assessor is shown, and the records that each act leaves."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from workbench.errors import InputError, did_you_mean
from workbench.evaluation.judgments import questions_of
from workbench.judging.assessors import Assessor as Assessor
from workbench.judging.assessors import Opinion
from workbench.judging.audit_scope import AuditScope
from workbench.judging.blind import BlindUnit as BlindUnit
from workbench.judging.blind import blind_unit
from workbench.judging.label_log import LabelLog
from workbench.judging.labels import Labels, Outcome, Pair, name_key, outcome, quotations
from workbench.judging.pooling import lot
from workbench.store.audits import Audit
from workbench.store.editions import Editions, load_editions
from workbench.store.pools import Label, Pool, QuotedSpan
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import MODEL_WRITTEN, NO_ANSWER, Question
from workbench.store.records import now
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store


class Progress(NamedTuple):
    """One assessor's share of a pool."""

    graded: int
    not_sure: int
    left: int


class Judging:
    """A pool and its labels. Every act is in the store when its method returns.

    Pools that close into the same judgments are *related*. A pair has one judgment, so its labels in all of them decide
    it together. Every act reads the store first; `refresh` does that for a caller who only looks.
    """

    def __init__(self, store: Store, digest: str, titles: Mapping[str, str] | None = None) -> None:
        self.store = store
        self.digest = digest
        self.pool = store.record(Pool, digest)
        self._texts = {question.question_id: question.text for question in self.pool.questions}
        #: The pairs that came from the arms' rankings.
        self.pooled = dict.fromkeys((q.question_id, unit) for q in self.pool.questions for unit in q.unit_ids)
        self._titles = titles or {}
        self._log = LabelLog(store, self.pool)
        self._read_audits()

    def refresh(self) -> None:
        self._log.refresh()
        if self.store.digests(Audit) != self._scope.digests:
            self._read_audits()

    def _read_audits(self) -> None:
        self._scope: AuditScope = AuditScope.read(self.store, self.digest, self.related)
        #: The ids of the questions on which people check a model's labels; empty without an audit.
        self.audited = self._scope.own
        #: The pooled pairs, and those that an audit adds.
        self.drawn = self.pooled | dict.fromkeys(self._scope.earlier)

    @property
    def related(self) -> set[str]:
        """The digests of this pool and of those that are related to it."""
        return self._log.related

    @cached_property
    def snapshot(self) -> Snapshot:
        return Snapshot(self.store, self.pool.snapshot)

    @cached_property
    def questions(self) -> dict[str, str]:
        """By id, the text of each question that the pool was drawn for, also of those that gave it no unit."""
        only = self.pool.request.only
        return {key: text for key, text, _ in self._asked if key in only or not only}

    @cached_property
    def _model_written(self) -> set[str]:
        """The ids of the questions that `questions generate` wrote."""
        return {key for key, _, kind in self._asked if kind == MODEL_WRITTEN}

    @cached_property
    def _asked(self) -> Sequence[Question]:
        return questions_of(self.store, self.store.record(FrozenProtocol, self.pool.protocol).questions.binding)

    @property
    def added(self) -> list[Pair]:
        """The pairs that an assessor found outside the drawn ones."""
        return [pair for pair in self._beyond_drawn() if pair[1] != NO_ANSWER]

    def ever_added(self) -> list[Pair]:
        """As `added`, plus pairs since withdrawn. Those can still be labelled: an exported sheet may list them."""
        outside = (pair for pair in self._log.by_pair if pair not in self.drawn and pair[1] != NO_ANSWER)
        return [pair for pair in outside if any(one.pool == self.digest for one in self._log.by_pair[pair].values())]

    @property
    def pairs(self) -> list[Pair]:
        """In the blind order, which does not show whether a pair was drawn or added."""
        if not (added := self.added) and len(self.drawn) == len(self.pooled):
            return list(self.drawn)
        order, seed = {key: number for number, key in enumerate(self.questions)}, self.pool.request.seed
        return sorted([*self.drawn, *added], key=lambda pair: (order[pair[0]], lot(seed, *pair)))

    def pairs_for(self, assessor: Assessor | None) -> list[Pair]:
        """The pairs that this assessor is to judge. `None` stands for any person.

        Under an audit, people judge only the audited questions, and a model judges the whole pool.
        """
        if not self.audited:
            return self.pairs
        if assessor and (self.known(assessor.name) or assessor).kind == "model":
            return list(self.pooled)
        return [pair for pair in self.pairs if pair[0] in self.audited]

    def question(self, question_id: str) -> str:
        if question_id not in self._texts and question_id not in self.questions:
            raise InputError(f'This pool has no question "{question_id}".{did_you_mean(question_id, self.questions)}')
        text = (self._texts if question_id in self._texts else self.questions)[question_id]
        day = self.editions.date_of(Question(question_id, text)) if self.editions else ""
        return f"{text} (as of {day})" if day else text

    @cached_property
    def editions(self) -> Editions | None:
        return load_editions(self.store, self.store.record(FrozenProtocol, self.pool.protocol).corpus.editions)

    def show(self, pair: Pair) -> BlindUnit:
        """The whole unit under its headings. It may be any unit of the corpus."""
        return blind_unit(self.snapshot, pair, self.question(pair[0]), self._titles)

    def marked_question(self, question_id: str) -> str:
        """A question as a person is shown it, which says so if a model wrote it."""
        text = self.question(question_id)
        return f"{text} ({MODEL_WRITTEN})" if question_id in self._model_written else text

    def labels(self, pair: Pair | None = None) -> dict[str, Label]:
        """By digest, the standing labels of one pair in any related pool; or without a pair, all of this pool's.

        On an audited pair, a person's grade sets a model's label aside.
        """
        if pair is None:
            return {digest: label for each in self._log.by_pair for digest, label in self._here(each).items()}
        return self._scope.opinions(pair, self._log.standing(pair))

    def own(self, assessor: Assessor, pair: Pair) -> dict[str, Label]:
        """The assessor's standing labels of the pair in this pool, settlements aside. Only a merge makes several."""
        return {digest: one for digest, one in self._here(pair).items() if assessor.gave(one) and not one.settles}

    def label_by(self, assessor: Assessor, pair: Pair) -> Label | None:
        """What this assessor last said of the pair, settlements aside."""
        return max(self.own(assessor, pair).values(), key=lambda label: label.labelled_at, default=None)

    def latest(self, assessor: Assessor) -> str | None:
        """The digest of the label or settlement that `undo` would withdraw."""
        own = {digest: label for digest, label in self.labels().items() if assessor.gave(label)}
        return max(own, key=lambda digest: own[digest].labelled_at, default=None)

    def outcomes(self) -> dict[Pair, Outcome]:
        """Of the pairs, and of each record of no answer.

        A pair that has no grade in this pool is still to be judged here, whatever a related pool says.
        """
        found = {}
        for pair in dict.fromkeys([*self.pairs, *self._beyond_drawn()]):
            here = self._here(pair)
            found[pair] = outcome(self.labels(pair) if any(one.grade is not None for one in here.values()) else here)
        return found

    def differences(self) -> list[Pair]:
        """The pairs that wait to be settled."""
        return [pair for pair, found in self.outcomes().items() if found.state == "differing"]

    def next_pair(self, assessor: Assessor) -> Pair | None:
        """The first pair that this assessor has not labelled; `None` when there is none."""
        return next((pair for pair in self.pairs_for(assessor) if not self.own(assessor, pair)), None)

    def next_unsure(self, assessor: Assessor, after: Pair | None = None) -> Pair | None:
        """The next pair that this assessor was not sure of, starting again at the end; `None` when there is none."""
        pairs = self.pairs_for(assessor)
        start = pairs.index(after) + 1 if after in pairs else 0
        said = ((pair, self.label_by(assessor, pair)) for pair in pairs[start:] + pairs[:start])
        return next((pair for pair, label in said if label and label.grade is None), None)

    def progress(self, assessor: Assessor) -> Progress:
        said = [self.label_by(assessor, pair) for pair in self.pairs_for(assessor)]
        unsure, left = sum(label is not None and label.grade is None for label in said), said.count(None)
        return Progress(len(said) - unsure - left, unsure, left)

    @property
    def assessors(self) -> list[Assessor]:
        """Each under the spelling of their first label."""
        firsts = sorted(self._log.first[self.digest].values(), key=lambda label: label.assessor)
        return [Assessor(label.assessor, label.assessor_kind) for label in firsts]

    def known(self, name: str) -> Assessor | None:
        """Whoever has labelled under this name, in any spelling: in this pool, or else in a related one."""
        firsts = (self._log.first[pool].get(name_key(name)) for pool in [self.digest, *sorted(self.related)])
        return next((Assessor(label.assessor, label.assessor_kind) for label in firsts if label), None)

    def label(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> bool:
        """Saves a label, in place of the assessor's earlier one. A grade of `None` is "not sure".

        Returns False, and writes nothing, where the assessor has already said just this.
        """
        return bool(self.label_all(assessor, {pair: Opinion(grade, role, note)}))

    def label_all(self, assessor: Assessor, opinions: Mapping[Pair, Opinion]) -> int:
        """Saves them all, or none if one is wrong. Returns how many were not the assessor's labels already."""
        self.refresh()
        for pair, opinion in opinions.items():
            self.check(assessor, pair, *opinion)
        return sum(self.record(assessor, pair, opinion) for pair, opinion in opinions.items())

    def record(self, assessor: Assessor, pair: Pair, opinion: Opinion, quoted: Iterable[QuotedSpan] = ()) -> bool:
        """As `label`, for a pair that need not be in the pool. The caller has refreshed, and has checked the pair."""
        self.check_opinion(assessor, *opinion)
        own = self.own(assessor, pair)
        spans = _quoted(opinion, own, quoted)
        if [(one.grade, one.role, one.note, one.quoted) for one in own.values()] == [(*opinion, spans)]:
            return False
        self._save(assessor, pair, opinion, spans, replaces=own, settles={})
        return True

    def settle(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> None:
        """Rules on the labels that stand on a pair. They stay as they are, and still count towards agreement."""
        self.refresh()
        self.check(assessor, pair, grade, role, note)
        if grade is None:
            raise InputError('A settlement needs a grade, and cannot be "not sure".')
        labels, opinion = self.labels(pair), Opinion(grade, role, note)
        rulings = {digest: label for digest, label in labels.items() if label.settles}
        given = {digest: label for digest, label in labels.items() if not label.settles}
        if not labels:
            raise InputError(f'Nobody has labelled "{pair[1]}" for "{pair[0]}", so there is nothing to settle.')
        self._save(assessor, pair, opinion, _quoted(opinion, labels), replaces=rulings, settles=given or rulings)

    def undo(self, assessor: Assessor) -> Label | None:
        """Withdraws the assessor's latest label or settlement, and returns it; `None` where there is none."""
        self.refresh()
        if (digest := self.latest(assessor)) is None:
            return None
        self._log.undo(digest)
        return self.store.record(Label, digest)

    def check(self, assessor: Assessor, pair: Pair, grade: int | None, role: str = "", note: str = "") -> None:
        """Raises `InputError` for a label that could not be saved."""
        self.question(pair[0])
        if pair not in self.drawn and pair not in self.ever_added():
            units = [unit_id for question_id, unit_id in self.pairs if question_id == pair[0]]
            advice = did_you_mean(pair[1], units) or " `workbench pool add` adds a unit that the pool missed."
            raise InputError(f'This pool has no unit "{pair[1]}" for "{pair[0]}".{advice}')
        self.check_opinion(assessor, grade, role, note)

    def check_opinion(self, assessor: Assessor, grade: int | None, role: str = "", note: str = "") -> None:
        """As `check`, whatever the pair."""
        first = self._log.first[self.digest].get(name_key(assessor.name))
        if first and first.assessor_kind != assessor.kind:
            raise InputError(
                f'"{first.assessor}" has labelled this pool as a {first.assessor_kind}. Label as that, or use another '
                "name."
            )
        Opinion(grade, role, note).check(self.pool.top_grade)

    def _beyond_drawn(self) -> list[Pair]:
        return sorted(pair for pair in self._log.by_pair if pair not in self.drawn and self._here(pair))

    def _here(self, pair: Pair) -> dict[str, Label]:
        return {digest: label for digest, label in self._log.standing(pair).items() if label.pool == self.digest}

    def _save(
        self,
        by: Assessor,
        pair: Pair,
        opinion: Opinion,
        quoted: tuple[QuotedSpan, ...],
        *,
        replaces: Labels,
        settles: Labels,
    ) -> None:
        label = Label(
            pool=self.digest,
            question_id=pair[0],
            unit_id=pair[1],
            **opinion._asdict(),
            quoted=quoted,
            assessor=(self.known(by.name) or by).name,
            assessor_kind=by.kind,
            labelled_at=now(),
            replaces=sorted(replaces),
            settles=sorted(settles),
        )
        self._log.save(label)


def _quoted(opinion: Opinion, earlier: Labels, new: Iterable[QuotedSpan] = ()) -> tuple[QuotedSpan, ...]:
    """A label keeps the quotations of those that it follows, unless it finds the unit not relevant."""
    return () if opinion.grade == 0 else quotations(earlier, new)
