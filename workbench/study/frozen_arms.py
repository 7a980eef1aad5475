"""What needs no run: typing a question to a frozen protocol's arms, and seeing why a unit is where it is."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any, Literal, NamedTuple

from workbench.cards.fields import WRITERS
from workbench.display import Block, Result, Table
from workbench.errors import InputError
from workbench.evidence.package import Package
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.protocol.opened import OpenProtocol
from workbench.ranking.collection import STRUCTURAL_FIELDS
from workbench.store.arms import Ranking
from workbench.store.catalogue import Catalogue, load_catalogue
from workbench.store.questions import NO_QUESTIONS, Judgment, Question
from workbench.store.snapshot import Unit
from workbench.store.study import Study
from workbench.study.ask import as_known, typed_question
from workbench.study.pages import Stretch, stretches_around
from workbench.study.sides import Answer, Side, side_of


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


class FrozenArms(Result):
    """Keep it for more questions: it keeps its indexes."""

    @property
    @abstractmethod
    def study(self) -> Study: ...

    @property
    @abstractmethod
    def opened(self) -> OpenProtocol: ...

    @property
    def provenance(self) -> str:
        """Who gave the grades, in a sentence."""
        return "This protocol has no judgments."

    @property
    def parents(self) -> dict[str, str | None]:
        """Each arm, with the one that it builds on."""
        return {arm.name: arm.builds_on for arm in self.opened.frozen.arms}

    def ask(self, text: str, arms: Sequence[str], as_of: str | date | None = None) -> Answer:
        """What the frozen arms make of a typed question. As with `workbench ask`, the study notes that it saw it."""
        self._check_arms(arms)
        question = as_known(typed_question(text, as_of), self.opened.questions, self.opened.retriever.editions)
        record_exposure(self.opened.store, [question.text], settings_digest(self.opened.frozen), how="explorer")
        return self._answer(question, arms)

    def _answer(self, question: Question, arms: Sequence[str]) -> Answer:
        retriever = self.opened.retriever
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
        """Each field's part of the unit's score, largest first. Empty if the arm does not return the unit."""
        parts = defaultdict(list)
        for part in self.opened.retriever.rankers.explain(arm, question, self._position(unit_id)).parts:
            parts[part.field].append(part)
        scores = (
            FieldScore(field, math.fsum(part.score for part in own), [part.term for part in own])
            for field, own in parts.items()
        )
        return sorted(scores, key=lambda each: -each.score)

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
        return load_catalogue(self.opened.store, self.opened.frozen.corpus.catalogue)

    @cached_property
    def _judgments(self) -> dict[str, list[Judgment]]:
        grouped = defaultdict(list)
        for judgment in self.opened.judgments:
            grouped[judgment.question_id].append(judgment)
        return grouped


class WithoutQuestions(FrozenArms):
    """What there is to explore of a protocol that has no questions, and so no run."""

    def __init__(self, study: Study, opened: OpenProtocol) -> None:
        self._study, self._opened = study, opened

    @property
    def study(self) -> Study:
        return self._study

    @property
    def opened(self) -> OpenProtocol:
        return self._opened

    def to_json(self) -> list[dict[str, Any]]:
        return [{"arm": arm, "builds_on": parent} for arm, parent in self.parents.items()]

    def blocks(self) -> Iterator[Block]:
        yield f"{self.opened.frozen.name}, version {self.opened.frozen.version}. {NO_QUESTIONS}"
        yield Table("Arms", self.to_json())
