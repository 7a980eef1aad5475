"""Following links from the hits, best first, within limits of depth and count."""

from collections.abc import Callable, Collection, Iterable, Sequence
from heapq import heappop, heappush
from itertools import count as count_from
from typing import NamedTuple, TypeAlias

from workbench.store.links import Link
from workbench.store.packages import Reason, Step

#: A rule that is delivered without one of these may be misread. The other kinds only explain it.
QUALIFYING = frozenset({"requires", "update", "exception"})
#: How many hits may come between a unit and what it links to. What qualifies a rule follows it at once;
#: what explains it waits for hits that may hold the answer.
DELAY = {"requires": 0, "update": 0, "exception": 0, "references": 4, "definition": 8}
#: These name a whole document or a law, not a passage.
_UNFOLLOWED_FORMS = frozenset({"chapter", "legislation"})

#: A target's position, its delay, and the link.
Edge: TypeAlias = tuple[int, int, Step]


class Edges(NamedTuple):
    qualifying: Sequence[Edge] = ()
    explaining: Sequence[Edge] = ()


class Walk(NamedTuple):
    """By position. `taken` is in order of delivery, and `steps` has the link that reached a unit, taken or not."""

    taken: list[int]
    left: dict[int, Reason]
    steps: dict[int, Step]
    #: The ids of taken units with explaining links that the limits stopped.
    stopped: list[str]


def edges_of(position: int, unit_id: str, links: Sequence[Link]) -> Edges:
    """The links of a unit that closure follows: resolved, to a passage, and not marked as a scope mismatch."""
    seen = {position, *(target for link in links if link.scope_mismatch for target in link.targets)}
    qualifying: list[Edge] = []
    explaining: list[Edge] = []
    for link in links:
        if link.status == "resolved" and link.form not in _UNFOLLOWED_FORMS:
            step, edges = Step(unit_id, link.kind, link.origin), qualifying if link.kind in QUALIFYING else explaining
            # Each further paragraph of a range waits one hit longer, so that no range crowds out the hits.
            delayed = enumerate(link.targets, DELAY[link.kind])
            edges += [(target, delay, step) for delay, target in delayed if target not in seen]
            seen.update(link.targets)
    return Edges(qualifying, explaining)


#: Takes a unit, which a link may have reached, and returns its edges; or says why it cannot.
Offer: TypeAlias = Callable[[int, Step | None], Edges | Reason]
#: The same for a unit that the package can do without, so that a refusal needs no reason.
OfferSpare: TypeAlias = Callable[[int, Step | None], Edges | None]


class Closure:
    """One package's walk. It offers each hit, and up to `count` units that taken ones link to, once each.

    Explaining links may use only half of `count`, which keeps the rest for what qualifies the later hits.
    A barred unit is never offered, and a unit that is left out brings in nothing.
    """

    def __init__(
        self, hits: Sequence[int], offer: Offer, *, depth: int, count: int, barred: Collection[int] = ()
    ) -> None:
        self.taken: list[int] = []
        self.offered = set(barred)
        self._hits = set(hits)
        self._offer = offer
        self._depth = depth
        self._count = count
        self._explanations = (count + 1) // 2
        self._left: dict[int, Reason] = {}
        self._steps: dict[int, Step] = {}
        self._unfollowed: list[tuple[Sequence[Edge], Reason]] = []
        # A heap of (priority, insertion order so that hits win ties, links away from a hit, unit position, link).
        self._queue: list[tuple[int, int, int, int, Step | None]] = [(n, n, 0, hit, None) for n, hit in enumerate(hits)]
        self._order = count_from(len(hits))

    def walk(self) -> None:
        """Offers the queued hits and linked units in order of priority, until the queue is empty."""
        while self._queue:
            place, _, links, position, step = heappop(self._queue)
            if position in self.offered:
                continue
            if step:
                if position in self._hits:
                    links = 0
                elif not self._admits(position, step):
                    continue
                self._steps[position] = step
            self.offered.add(position)
            edges = self._offer(position, self._steps.get(position))
            if isinstance(edges, str):
                self._left[position] = edges
            else:
                self._took(position, edges, place, links)

    def fill(self, fillers: Iterable[tuple[int, Step | None]], offer: OfferSpare) -> None:
        """After the walk, offers these units in turn. One that is taken brings what qualifies it, and nothing else."""
        self._explanations = 0
        for position, step in fillers:
            if position not in self.offered and (edges := offer(position, step)) is not None:
                self.offered.add(position)
                if step:
                    self._steps[position] = step
                self._took(position, edges, place=0, links=1 if step else 0)
                self.walk()

    def _took(self, position: int, edges: Edges, place: int, links: int) -> None:
        self.taken.append(position)
        if edges.qualifying:
            self._follow(edges.qualifying, place, links, self._count)
        if edges.explaining:
            # What explains a linked unit waits until every hit has had its turn.
            wait = len(self._hits) if links else 0
            self._follow(edges.explaining, place + wait, links, self._explanations)

    def _admits(self, position: int, step: Step) -> bool:
        explains = step.kind not in QUALIFYING
        if not self._count or (explains and not self._explanations):
            self._unfollowed.append(([(position, 0, step)], "count-limit"))
            return False
        self._count -= 1
        self._explanations -= explains
        return True

    def _follow(self, edges: Sequence[Edge], place: int, links: int, allowance: int) -> None:
        if links >= self._depth or not allowance:
            self._unfollowed.append((edges, "depth-limit" if links >= self._depth else "count-limit"))
            return
        for target, delay, step in edges:
            if target not in self.offered:
                if target in self._hits:
                    self._steps.setdefault(target, step)
                heappush(self._queue, (place + delay, next(self._order), links + 1, target, step))

    def ended(self) -> Walk:
        left = self._left
        stopped: dict[str, None] = {}
        for edges, reason in self._unfollowed:
            for target, _, step in edges:
                if target in self.offered:
                    continue
                if step.kind not in QUALIFYING:
                    stopped[step.source] = None
                    break
                if target not in left:
                    left[target], self._steps[target] = reason, step
        return Walk(self.taken, left, self._steps, list(stopped))
