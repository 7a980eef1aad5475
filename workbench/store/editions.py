"""The editions of a corpus's documents, and which of them are in force on a date.

A *period* lasts from one day on which some edition takes effect to the next, and is named by its first day. The one
before all editions is named by the empty text. Days are written as 2024-03-31, so that they sort as text.
"""

from bisect import bisect_right
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

from workbench.store.catalogue import Catalogue
from workbench.store.digests import Digest
from workbench.store.questions import Question
from workbench.store.records import Model, Stored
from workbench.store.store import Store


class Edition(Model):
    document_id: str
    effective: str


class FrozenPeriod(Model):
    """What is found in the editions of one period alone. Positions are those of the whole snapshot."""

    vocabulary: Digest
    links: Digest


class LaterChange(Model):
    """What the first later edition that lacks a unit's words has made of it."""

    state: Literal["changed", "gone"]
    effective: str
    #: Its counterpart there. Empty where it is gone.
    unit_id: str = ""


class DatedQuestion(Question):
    """A typed question with a date. The dates of a protocol's own questions are frozen by their ids."""

    as_of: str

    @classmethod
    def of(cls, question: Question, as_of: str) -> Self:
        dated = cls(*question)
        dated.as_of = as_of
        return dated


class Editions(Stored):
    #: By the name that the catalogue gives under `edition_of`, oldest first.
    documents: dict[str, list[Edition]]
    #: The date of a question that has none. Empty for the newest editions.
    as_of: str = ""
    #: By id, the dates that questions have of their own.
    questions: dict[str, str] = {}  # noqa: RUF012
    #: The newest, and those in which a question is asked.
    periods: dict[str, FrozenPeriod] = {}  # noqa: RUF012
    #: By unit id.
    changes: dict[str, LaterChange] = {}  # noqa: RUF012

    @cached_property
    def starts(self) -> list[str]:
        """Every period, in order."""
        return sorted({"", *(edition.effective for own in self.documents.values() for edition in own)})

    def date_of(self, question: Question) -> str:
        """Empty for a question that is answered from the newest editions."""
        own = question.as_of if isinstance(question, DatedQuestion) else self.questions.get(question.question_id)
        return own or self.as_of

    def period_of(self, question: Question) -> str:
        day = self.date_of(question)
        return self.starts[bisect_right(self.starts, day) - 1] if day else self.starts[-1]

    def not_in_force(self, period: str) -> set[str]:
        """The ids of the editions that are replaced by then, or still to come."""
        others: set[str] = set()
        for own in self.documents.values():
            current = [edition for edition in own if edition.effective <= period][-1:]
            others.update(edition.document_id for edition in own if edition not in current)
        return others

    def stand_ins(self, period: str) -> dict[str, str]:
        """For each edition that is not in force, the one that is, if there is one."""
        others = self.not_in_force(period)
        return {
            other.document_id: current.document_id
            for own in self.documents.values()
            for current in own
            if current.document_id not in others
            for other in own
            if other is not current
        }

    def awaited(self, period: str) -> dict[str, str]:
        """The documents that have no edition yet, each with the day of its first."""
        return {name: own[0].effective for name, own in self.documents.items() if own[0].effective > period}

    def catalogue_in(self, period: str, catalogue: Catalogue) -> Catalogue:
        others = self.not_in_force(period)
        return Catalogue(entries={key: entry for key, entry in catalogue.entries.items() if key not in others})

    @cached_property
    def described(self) -> dict[str, dict[str, str]]:
        """By document id, what it is an edition of and, unless it is the newest, the day on which it is replaced."""
        described = {each.document_id: {"edition_of": name} for name, own in self.documents.items() for each in own}
        for own in self.documents.values():
            for edition, later in pairwise(own):
                described[edition.document_id]["replaced"] = later.effective
        return described


def load_editions(store: Store, digest: str | None) -> Editions | None:
    return Editions.from_bytes(store.get(digest, "editions"), "The editions") if digest else None
