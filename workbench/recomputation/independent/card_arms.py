"""The kinds cards and semantic-cards: BM25F with pairs, concepts, neighbours, lifts and scope."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.recomputation.independent.material import STRUCTURAL_FIELDS, Material, Scored, Scores, positive
from workbench.recomputation.independent.plain_arms import Counts, idf
from workbench.store.questions import Question

SEMANTIC_FIELDS = ("subject", "circumstance", "scheme", "distinctions", "depends_on")


class Cards:
    """Its arrays have an entry for each unit that takes part, in snapshot order."""

    def __init__(self, material: Material, settings: Mapping[str, Any]) -> None:
        self._material, self._settings = material, settings
        analyzer = settings["analyzer"]
        self._tokeniser = material.tokeniser(analyzer)
        has_terms = np.array([bool(terms) for terms in material.terms("text", analyzer)])
        self._units = np.flatnonzero(has_terms & ~material.signposts)
        weights = {name: settings.get(f"{name}_weight", 0) for name in (*STRUCTURAL_FIELDS, *SEMANTIC_FIELDS)}
        weights = {"text": 1} | {name: weight for name, weight in weights.items() if weight}
        terms = {name: [material.terms(name, analyzer)[unit] for unit in self._units] for name in weights}
        self._counts = {name: Counts(lists) for name, lists in terms.items()}
        self._factors = {name: weights[name] * _per_length(lists, settings["b"]) for name, lists in terms.items()}
        self._mentions = {name: self._mentions_in(name) for name in weights}
        self._pairs = Counts(
            [[pair for own in unit for pair in _pairs(own)] for unit in zip(*terms.values(), strict=True)]
        )

        documents, alone = material.documents, material.alone
        self._sections = material.sections[self._units]
        #: Whether each unit but the first is the neighbour of the one before it.
        self._joined = (np.diff(documents[self._units]) == 0) & ~alone[self._units][1:]
        self._documents = np.cumsum([0, *~self._joined])[: len(self._units)]
        self._scopes = np.array(material.field("scope"), object)[self._units]

    def __call__(self, question: Question) -> Scored:
        asked = self._tokeniser.question(question.text)
        concepts = self._material.concepts(question.text)
        parts = self._matched(asked, concepts)
        total = sum(parts.values(), np.zeros(len(self._units)))
        matches = total > 0
        for name, groups in (("section", self._sections), ("document", self._documents)):
            best = np.zeros(groups.max(initial=0) + 1)
            np.maximum.at(best, groups, total)
            parts[f"the lift of its {name}"] = self._settings[f"{name}_lift"] * best[groups] * matches
        parts |= {name: part * matches for name, part in self._further(asked).items()}
        kept = self._kept(set(asked), set(concepts))
        return positive({name: self._in_snapshot(part * kept) for name, part in parts.items()})

    def _matched(self, asked: list[str], concepts: list[int]) -> dict[str, Scores]:
        parts, matches = self._matching(asked, concepts)
        return {name: part * matches for name, part in parts.items()}

    def _further(self, asked: list[str]) -> dict[str, Scores]:
        return {}

    def _matching(self, asked: list[str], concepts: list[int]) -> tuple[dict[str, Scores], NDArray[np.bool_]]:
        settings, count = self._settings, len(self._units)
        parts, matches = {}, np.zeros(count, bool)
        for term in dict.fromkeys(asked):
            x, in_text = self._weighed(self._counts, term), self._counts["text"].of(term)
            beside = np.zeros(count)
            beside[1:] += x[:-1] * self._joined
            beside[:-1] += x[1:] * self._joined
            repeats = (in_text.sum() + 1) / ((in_text > 0).sum() + 1)
            weight = idf(int((x > 0).sum()), count) * repeats ** settings["topicality"]
            parts[term] = weight * self._saturated(x + settings["neighbour_weight"] * beside)
            matches |= x > 0
        for pair in _pairs(asked):
            has = self._pairs.of(pair) > 0
            parts[pair] = settings["pair_weight"] * idf(int(has.sum()), count) * has
        for concept in concepts if settings["concept_weight"] else ():
            x = self._weighed(self._mentions, str(concept))
            name = f"the concept {self._material.vocabulary.concepts[concept].concept_id}"
            parts[name] = settings["concept_weight"] * idf(int((x > 0).sum()), count) * self._saturated(x)
            matches |= x > 0
        return parts, matches

    def _weighed(self, counts: Mapping[str, Counts], term: str) -> Scores:
        return sum(
            (factor * counts[name].of(term) for name, factor in self._factors.items()), np.zeros(len(self._units))
        )

    def _saturated(self, x: Scores) -> Scores:
        k1 = self._settings["k1"]
        return np.asarray(np.divide(x * (k1 + 1), x + k1, out=np.zeros(len(x)), where=x > 0))

    def _kept(self, query: set[str], concepts: set[int]) -> Scores:
        def is_named(scope: str) -> bool:
            entries = (set(self._tokeniser.question(entry)) for entry in scope.split(";"))
            return any(entry and entry <= query for entry in entries) or bool(
                concepts & {*self._material.concepts(scope)}
            )

        scopes = {scope: is_named(scope) for scope in self._material.scopes}
        kept = np.ones(len(self._units))
        for scope, named in scopes.items() if any(scopes.values()) else ():
            kept[self._scopes == scope] = 1 if named else 1 - self._settings["scope_penalty"]
        return kept

    def _mentions_in(self, field: str) -> Counts:
        rows = self._material.mentions(field)
        mentions: list[list[str]] = [[] for _ in range(self._material.size)]
        for unit, concept, times in rows.tolist():
            mentions[unit] += [str(concept)] * times
        return Counts([mentions[unit] for unit in self._units])

    def _in_snapshot(self, values: Scores) -> Scores:
        whole = np.zeros(self._material.size)
        whole[self._units] = values
        return whole


class CardsV2(Cards):
    """Version 1 under other weights, with a share for the whole unit, and a gain for a document that is named."""

    def __init__(self, material: Material, settings: Mapping[str, Any]) -> None:
        tied = {"section_weight": settings["heading_weight"] / 3, "scope_weight": settings["title_weight"]}
        settings = {**settings, **tied, "section_lift": 0}
        if "subject_weight" in settings and not material.has_written_cards:
            settings |= {f"{name}_weight": 0 for name in SEMANTIC_FIELDS}
        super().__init__(material, settings)
        whole = material.whole
        self._of_units = Cards(whole, settings) if material.pieces else None
        self._anywhere, self._in_name = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
        counted = np.flatnonzero(~whole.alone & ~whole.signposts).tolist()
        self._document_count = len({whole.documents[unit] for unit in counted})
        for field in ("text", "title", "scope"):
            terms = whole.terms(field, settings["analyzer"])
            for term, document in {(term, whole.documents[unit]) for unit in counted for term in terms[unit]}:
                self._anywhere[term].add(document)
                if field != "text":
                    self._in_name[term].add(document)

    def _matched(self, asked: list[str], concepts: list[int]) -> dict[str, Scores]:
        own = super()._matched(asked, concepts)
        if self._of_units is None:
            return own
        units = self._of_units
        scores = units._in_snapshot(sum(units._matched(asked, concepts).values(), np.zeros(len(units._units))))
        rows, owners = self._owners
        means = np.bincount(rows, scores[owners]) / np.bincount(rows)
        return {name: 0.3 * part for name, part in own.items()} | {"its units": 0.7 * means}

    @cached_property
    def _owners(self) -> NDArray[np.int64]:
        whole, pieces = self._material.whole, self._material.pieces
        assert pieces is not None
        pairs = [(row, unit) for row, chunk in enumerate(self._units.tolist()) for unit in whole.owners(pieces, chunk)]
        return np.array(pairs, np.int64).reshape(-1, 2).T

    def _further(self, asked: list[str]) -> dict[str, Scores]:
        count, gains = self._document_count, np.zeros(len(self._material.snapshot.documents))
        for term in dict.fromkeys(asked) if count > 1 else ():
            weight = (idf(len(self._anywhere[term]), count) / idf(1, count)) ** 2
            gains[list(self._anywhere[term])] += weight
            gains[list(self._in_name[term])] += weight
        scale = self._settings["document_weight"] * math.log(max(1, len(self._units)))
        return {"its document's words": scale * gains[self._material.documents[self._units]]}


def _pairs(terms: Sequence[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(terms)]


def _per_length(lists: Sequence[Sequence[str]], b: float) -> Scores:
    """What one occurrence counts for in each unit's field, before the field's weight."""
    lengths = np.array([len(terms) for terms in lists], float)
    filled = lengths > 0
    mean = lengths[filled].mean() if filled.any() else 1.0
    return np.asarray(np.divide(1.0, 1 - b + b * lengths / mean, out=np.zeros(len(lists)), where=filled))
