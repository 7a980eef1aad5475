"""Supersession among the hits of a corpus: what a policy sees of a unit, and which units are one paragraph."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from workbench.evidence.policies.schema import Policy
from workbench.evidence.supersession import Hit, group_of, resolve
from workbench.store.catalogue import Catalogue
from workbench.store.packages import Gap, Superseded
from workbench.store.snapshot import Snapshot

#: Two documents of a family may both have a paragraph 1.1. They are copies only if this share of their words agrees.
SHARED_WORDS = 0.5

_WORD = re.compile(r"\w+")


class Standing(NamedTuple):
    """By position: the hits that are superseded, and the gaps that others bring if they are delivered."""

    superseded: dict[int, Superseded]
    gaps: dict[int, list[Gap]]


def relevance_by_score(scores: Sequence[float], candidates: int) -> list[float]:
    """Each score as a share of the largest."""
    top = max(map(abs, scores), default=0) or 1
    return [round(score / top, 6) for score in scores]


def relevance_by_rank(scores: Sequence[float], candidates: int) -> list[float]:
    """From 1 down, in equal steps. Arms spread their scores differently, so only this gives a margin one meaning."""
    return [round(1 - index / candidates, 6) for index in range(len(scores))]


class Copies:
    """A policy sees a unit's catalogue entry, `unit_id`, `label`, `heading`, `role` and `paragraph`.

    `paragraph` is the same for the copies of one paragraph in several documents, and empty where there is one copy.
    """

    def __init__(self, snapshot: Snapshot, catalogue: Catalogue, policy: Policy) -> None:
        self._snapshot = snapshot
        self._catalogue = catalogue
        self._policy = policy
        self._copies: dict[int, list[int]] = {}
        self._metadata: dict[int, dict[str, Any]] = {}

    def among(self, hits: Sequence[int], relevance: Sequence[float]) -> Standing:
        standing = Standing({}, {})
        if self._policy.group_by == ["paragraph"] and not any(map(self.others_of, hits)):
            return standing
        outcome = resolve([self._hit(*each) for each in zip(hits, relevance, strict=True)], self._policy)
        ids = self._snapshot.unit_ids
        for index, (by, rule) in sorted(outcome.displaced.items()):
            rule_name = f"{self._policy.versioned_name}: {rule}"
            standing.superseded[hits[index]] = Superseded(ids[hits[index]], ids[hits[by]], rule_name)
        for survivors in outcome.survivors:
            positions = [hits[index] for index in survivors]
            for position in positions:
                copies = (other for other in positions if other in self._copies_of(position))
                if rivals := tuple(ids[other] for other in copies if self._words(other) != self._words(position)):
                    standing.gaps[position] = [Gap("conflict", ids[position], rivals)]
        return standing

    def current_of(self, position: int) -> int | None:
        """The copy, anywhere in the corpus, that supersedes a unit with other words."""
        if not self.others_of(position):
            return None
        copies = self._copies_of(position)
        displaced = resolve([self._hit(copy, 0) for copy in copies], self._policy).displaced.get(copies.index(position))
        if displaced is None or self._words(copies[displaced.by]) == self._words(position):
            return None
        return copies[displaced.by]

    def others_of(self, position: int) -> list[int]:
        """The other copies of a unit's paragraph."""
        return [copy for copy in self._copies_of(position) if copy != position] if position in self._numbered else []

    def _hit(self, position: int, score: float) -> Hit:
        metadata = self._metadata_of(position)
        return Hit(self._snapshot.unit_ids[position], score, group_of(metadata, self._policy), metadata)

    def _metadata_of(self, position: int) -> dict[str, Any]:
        if position not in self._metadata:
            snapshot, copies = self._snapshot, self._copies_of(position)
            entry = self._catalogue.of(snapshot.documents[snapshot.unit_documents[position]].document_id)
            self._metadata[position] = {
                **entry.extra,
                **entry.model_dump(exclude={"extra"}),
                "scope": "; ".join(entry.scope),
                **{name: snapshot.column(name)[position] for name in ("unit_id", "label", "heading", "role")},
                "paragraph": snapshot.unit_ids[copies[0]] if len(copies) > 1 else "",
            }
        return self._metadata[position]

    def _copies_of(self, position: int) -> list[int]:
        """In snapshot order, the unit itself among them."""
        if position not in self._copies:
            groups: list[list[int]] = []
            for unit in self._numbered.get(position, [position]):
                if group := next((group for group in groups if self._joins(unit, group)), None):
                    group.append(unit)
                else:
                    groups.append([unit])
            self._copies.update({unit: group for group in groups for unit in group})
        return self._copies[position]

    def _joins(self, unit: int, group: Sequence[int]) -> bool:
        documents = self._snapshot.unit_documents
        if documents[unit] in documents[group]:
            return False
        own, others = set(self._words(unit)), set(self._words(group[-1]))
        return len(own & others) >= SHARED_WORDS * max(len(own), len(others))

    def _words(self, position: int) -> list[str]:
        return _WORD.findall(self._snapshot.text(position).casefold())

    @cached_property
    def _numbered(self) -> dict[int, list[int]]:
        """For each unit whose number recurs in the catalogued documents of its family, all that have it."""
        snapshot, entries = self._snapshot, self._catalogue.entries
        if len(entries) < 2:
            return {}
        families = {
            index: entries[document.document_id].family.casefold()
            for index, document in enumerate(snapshot.documents)
            if document.document_id in entries
        }
        labels, documents = snapshot.column("label"), snapshot.unit_documents.tolist()
        groups = defaultdict(list)
        for position in np.flatnonzero(np.isin(snapshot.unit_documents, list(families))).tolist():
            if labels[position]:
                groups[families[documents[position]], labels[position]].append(position)
        return {position: group for group in groups.values() if len(group) > 1 for position in group}
