"""What is offered for the room that the hits and their links leave: further hits, and what the hits point to."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cached_property

from workbench.evidence.closure import DELAY
from workbench.evidence.unit_cache import UnitCache
from workbench.ranking.collection import SIGNPOST_ROLES
from workbench.store.links import Links
from workbench.store.packages import Step
from workbench.store.snapshot import RUNNING

#: The votes of the hit at rank r are divided by r plus this.
RANK_OFFSET = 4
#: Spare room goes to the units with most votes. A hit past the candidates gives itself `FURTHER_HIT_VOTE`.
#: A delivered hit gives `LINK_VOTE` to the first target of each explaining link, and 1 to each adjacent unit.
FURTHER_HIT_VOTE = 4
LINK_VOTE = 3
#: How many units on each side of a hit get a vote from it.
NEIGHBOURS = 8
#: A unit's votes are divided by its bytes plus these, since a long unit takes the room of several short ones.
SIZE_OFFSET = 1000

#: A position, the vote for it, and the step that leads there.
Vote = tuple[int, float, Step]


class Filler:
    def __init__(self, cache: UnitCache, links: Links) -> None:
        self._cache = cache
        self._links = links
        self._sizes = cache.snapshot.unit_sizes.tolist()
        self._votes: dict[int, list[Vote]] = {}

    def choose(
        self, delivered: Mapping[int, int], further: Mapping[int, int], offered: Container[int], count: int
    ) -> list[tuple[int, Step | None]]:
        """The best `count` that were not yet offered, with their steps. Both mappings give hits' ranks by position."""
        totals = {position: FURTHER_HIT_VOTE / (rank + RANK_OFFSET) for position, rank in further.items()}
        steps: dict[int, Step | None] = dict.fromkeys(further)
        for hit, rank in delivered.items():
            if hit not in self._votes:
                self._votes[hit] = [*self._for_links(hit), *self._for_neighbours(hit)]
            for position, vote, step in self._votes[hit]:
                if position not in offered:
                    totals[position] = totals.get(position, 0) + vote / (rank + RANK_OFFSET)
                    steps.setdefault(position, step)
        best = sorted(
            (-total / (self._sizes[at] + SIZE_OFFSET), at) for at, total in totals.items() if at not in offered
        )
        return [(position, steps[position]) for _, position in best[:count]]

    def _for_links(self, hit: int) -> Iterator[Vote]:
        for target, delay, step in self._cache[hit].edges.explaining:
            index_in_link = delay - DELAY[step.kind]
            yield target, LINK_VOTE / (1 + index_in_link), step

    def _for_neighbours(self, hit: int) -> Iterator[Vote]:
        passages = self._passages.get(int(self._cache.snapshot.unit_documents[hit]), ())
        before = passages[: bisect_left(passages, hit)][::-1]
        after = passages[bisect_right(passages, hit) :]
        mismatched = {target for link in self._links.of(hit) if link.scope_mismatch for target in link.targets}
        step = Step(self._cache[hit].unit_id, "neighbour", "machine-found")
        for side in (before, after):
            for distance, position in enumerate(side[:NEIGHBOURS], 1):
                if position not in mismatched:
                    yield position, 1 / math.sqrt(distance), step

    @cached_property
    def _passages(self) -> dict[int, Sequence[int]]:
        """By document, the units that can be neighbours. Passages that came ready-cut are meant to stand alone."""
        snapshot = self._cache.snapshot
        passages: dict[int, list[int]] = {}
        columns = snapshot.unit_documents.tolist(), snapshot.column("role"), snapshot.column("flags")
        for position, (document, role, flags) in enumerate(zip(*columns, strict=True)):
            if not (snapshot.documents[document].ready_cut or role in SIGNPOST_ROLES or RUNNING in flags):
                passages.setdefault(document, []).append(position)
        return dict(passages)
