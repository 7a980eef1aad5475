"""Exploring a run or a reanalysis: what gained or lost, what each arm made of a question, and why a unit is there."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

from workbench.cards.fields import WRITERS
from workbench.display import Block, Result, Rows, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.evaluation.statistics import SCALE
from workbench.evidence.package import Package
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.ranking.collection import STRUCTURAL_FIELDS
from workbench.report.charts import differences_chart, question_changes, questions_chart
from workbench.report.findings import Findings
from workbench.report.provenance import labellers
from workbench.runs.analyses import Reanalysis
from workbench.store.arms import Ranking
from workbench.store.catalogue import Catalogue, load_catalogue
from workbench.store.packages import PackageRecord
from workbench.store.questions import Judgment, Question
from workbench.store.runs import RunFiles, RunLike, runs_of
from workbench.store.snapshot import Unit
from workbench.store.study import StudyLike, open_study
from workbench.study.ask import as_known, typed_question
from workbench.study.export import find_findings
from workbench.study.pages import Stretch, stretches_around
from workbench.study.sides import Answer, Side, side_of

Order = Literal["gains", "losses", "file"]


class Change(NamedTuple):
    question: Question
    #: The arm's measure less the other's. `None` for a question without a positive judgment.
    difference: float | None


class FieldScore(NamedTuple):
    field: str
    score: float
    #: What brought the score, the largest part first.
    terms: list[str]


class CardText(NamedTuple):
    layer: Literal["structural", "semantic"]
    #: "a model", "people" or "extraction". `None` for a structural card.
    written_by: str | None
    fields: dict[str, str]


@dataclass(frozen=True, repr=False)
class Exploration(Result):
    """It shows each arm's gains and losses by question. Keep it for more questions: it keeps its indexes."""

    findings: Findings

    @property
    def run(self) -> RunFiles:
        return self.findings.run

    @property
    def opened(self) -> OpenProtocol:
        return self.findings.opened

    @property
    def parents(self) -> dict[str, str | None]:
        """Each arm, with the one that it builds on."""
        return {arm.name: arm.builds_on for arm in self.opened.frozen.arms}

    @property
    def provenance(self) -> str:
        """Who gave the grades, in a sentence."""
        if len(self.opened.bindings) == 1:
            return "This run has no judgments."
        return f"{labellers(self.findings)} A unit without one is not yet judged."

    def changes(self, arm: str, against: str, measure: str, order: Order = "gains") -> list[Change]:
        """Every question. Those without a score come last, and ties keep the order of the file."""
        self._check_arms([arm, against])
        if measure not in (measures := self.findings.analysis.measures):
            raise InputError(f'The run has no measure "{measure}". It has: {", ".join(measures)}.')
        changes = []
        for question in self.findings.asked.values():
            own, other = (self._measures[name, question.question_id][measure] for name in (arm, against))
            changes.append(
                Change(question, None if own is None else (round(own * SCALE) - round(other * SCALE)) / SCALE)
            )
        sign = {"gains": -1, "losses": 1, "file": 0}[order]
        return changes if not sign else sorted(changes, key=lambda c: math.inf if c[1] is None else sign * c[1])

    def question(self, question_id: str, arms: Sequence[str]) -> Answer:
        """What the run holds for one of its questions."""
        self._check_arms(arms)
        asked = self.findings.asked
        if question_id not in asked:
            raise InputError(f'The run has no question "{question_id}".{did_you_mean(question_id, asked)}')
        question, packer = asked[question_id], self.opened.retriever.packer
        sides = []
        for key in ((arm, question_id) for arm in arms):
            (ranking, record), row = self._sealed[key], self._measures[key]
            measures = {name: row[name] for name in self.findings.analysis.measures}
            sides.append(self._side(ranking, packer.hydrate(record, question), measures))
        return Answer(question, sides)

    def ask(self, text: str, arms: Sequence[str], as_of: str | date | None = None) -> Answer:
        """What the frozen arms make of a typed question. As with `workbench ask`, the study notes that it saw it."""
        self._check_arms(arms)
        retriever = self.opened.retriever
        question = as_known(typed_question(text, as_of), self.findings.asked.values(), retriever.editions)
        record_exposure(self.run.store, [question.text], settings_digest(self.opened.frozen), how="explorer")
        if question.question_id:
            return self.question(question.question_id, arms)
        rankings = [retriever.rankers.rank(arm, [question], retriever.packer.hits_read)[0] for arm in arms]
        packages = [retriever.pack(question, each) for each in rankings]
        return Answer(question, [self._side(*pair, {}) for pair in zip(rankings, packages, strict=True)])

    def editions_for(self, question: Question) -> str:
        """Which editions a question is answered from, in a few words. Empty for a corpus without any."""
        editions = self.opened.editions
        if editions is None:
            return ""
        return f"as of {day}" if (day := editions.date_of(question)) else "from the newest editions"

    def unit(self, unit_id: str) -> Unit:
        return self.opened.snapshot.unit(self._position(unit_id))

    def address(self, unit: Unit) -> str:
        """Where the unit's document is published, or nothing."""
        snapshot = self.opened.snapshot
        document = snapshot.documents[snapshot.unit_documents[self._position(unit.unit_id)]]
        return self._catalogue.of(unit.document_id).url or document.url

    def cards(self, unit_id: str) -> list[CardText]:
        collection, position = self.opened.retriever.collection, self._position(unit_id)
        layout = {name: text for name in STRUCTURAL_FIELDS if (text := collection.card_field(name)[position])}
        cards = [CardText("structural", None, layout)]
        if collection.semantic and (card := collection.semantic.card(position)):
            fields = {str(name): field.text for name, field in card.fields.items()}
            cards.append(CardText("semantic", WRITERS[card.producer.written_by], fields))
        return cards

    def page(self, question: Question, side: Side, unit_id: str) -> dict[int, list[Stretch]]:
        """By page number, the text around a unit, with an arm's chunks and hits and the question's labelled text."""
        unit, cut = self.unit(unit_id), self.opened.retriever.rankers.searched_cut(side.arm)
        labelled = self.opened.scorer.labelled.get(question.question_id)
        chunks = () if cut is None else (cut.places(chunk)[0] for chunk in cut.in_document(unit.document_id))
        return stretches_around(self.opened.snapshot, unit, side.hits, chunks, labelled.places if labelled else ())

    def marks(self, arm: str, question: Question, text: str) -> list[tuple[int, int]]:
        return self.opened.retriever.rankers.marks(arm, question, text)

    def score_by_field(self, arm: str, question: Question, unit_id: str) -> list[FieldScore]:
        """They add up to the unit's score, the largest first. There are none where the arm does not return it."""
        parts = defaultdict(list)
        for part in self.opened.retriever.rankers.explain(arm, question, self._position(unit_id)).parts:
            parts[part.field].append(part)
        scores = (
            FieldScore(field, math.fsum(part.score for part in own), [part.term for part in own])
            for field, own in parts.items()
        )
        return sorted(scores, key=lambda each: -each.score)

    def to_json(self) -> list[dict[str, Any]]:
        """A row for each question and each arm that has a parent."""
        measure = self.findings.analysis.deciding_measure
        return [
            {"arm": arm, "parent": parent, "question_id": question.question_id, "text": question.text}
            | {"measure": measure, "difference": difference}
            for arm, parent in self.parents.items()
            if parent
            for question, difference in self.changes(arm, parent, measure)
        ]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        analysis, protocol = self.findings.analysis, self.run.record.protocol
        measure = analysis.deciding_measure
        rows = [{"arm": arm, "builds on": self.parents[arm], **means} for arm, means in analysis.means.items()]
        counts = analysis.arms[0].counts
        yield f"{protocol.name}, version {protocol.version}: {self.findings.origin}."
        yield Table(f"Means over the {plural(counts.scored, 'scored question')} of {counts.asked:,}", rows)
        yield self.provenance
        if not counts.scored:
            yield (
                "No question of this run has a positive judgment, so none gains or loses. Judge a pool in "
                "5-judge.ipynb, write its brief, and explore the reanalysis that it names."
            )
        if chart := differences_chart(analysis):
            yield chart
            last = analysis.comparisons[-1]
            yield questions_chart(question_changes(self.findings.rows, last, measure), last, measure)

    def _side(self, ranking: Ranking, package: Package, measures: Mapping[str, float | None]) -> Side:
        judgments = self._judgments.get(ranking.question_id, [])
        return side_of(self.opened.snapshot, ranking, self.opened.frozen.candidates, package, measures, judgments)

    def _check_arms(self, arms: Sequence[str]) -> None:
        for arm in arms:
            if arm not in self.parents:
                raise InputError(f'The protocol has no arm "{arm}". Its arms are: {", ".join(self.parents)}.')

    def _position(self, unit_id: str) -> int:
        if (position := self.opened.snapshot.positions.get(unit_id)) is None:
            raise InputError(f'The corpus has no unit "{unit_id}".')
        return position

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue(self.run.store, self.opened.frozen.corpus.catalogue)

    @cached_property
    def _judgments(self) -> dict[str, list[Judgment]]:
        grouped = defaultdict(list)
        for judgment in self.opened.judgments:
            grouped[judgment.question_id].append(judgment)
        return grouped

    @cached_property
    def _sealed(self) -> dict[tuple[str, str], tuple[Ranking, PackageRecord]]:
        lines = zip(self.run.rankings, self.run.packages, strict=True)
        return {(line[0].arm, line[0].question_id): line for line in lines}

    @cached_property
    def _measures(self) -> dict[tuple[str, str], Mapping[str, Any]]:
        return {(row["arm"], row["question_id"]): row for row in self.findings.rows}


def explore(
    run: RunLike | Reanalysis | None = None, *, protocol: ProtocolLike = None, study: StudyLike = None
) -> Exploration:
    """Opens the run or reanalysis that is named, or else the newest run of the protocol or of the study."""
    if run is not None:
        return Exploration(find_findings(run, study))
    home, digest = (open_study(study), None) if protocol is None else find_frozen(protocol, study)
    sealed = [each for each in runs_of(home) if each.seal_digest and (digest is None or each.binds(digest))]
    if not sealed:
        raise InputError(
            "There is no sealed run to explore. Freeze a protocol in 2-protocol.ipynb and run it in run.ipynb, "
            "or use `workbench freeze` and `workbench run`."
        )
    return Exploration(Findings.of_run(sealed[-1]))
