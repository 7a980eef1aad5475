"""Following links from the hits, best first, within limits of depth and count."""

from collections.abc import Callable, Collection, Sequence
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


class Closure:
    """One package's walk. It offers each hit, and up to `count` units that taken ones link to, once each.

    Explaining links may use only half of `count`, which keeps the rest for what qualifies the later hits.
    A barred unit is never offered.
    """

    def __init__(self, hits: Sequence[int], *, depth: int, count: int, barred: Collection[int] = ()) -> None:
        self._hits = set(hits)
        self._offered = set(barred)
        self._depth = depth
        self._count = count
        self._explanations = (count + 1) // 2
        self._steps: dict[int, Step] = {}
        self._unfollowed: list[tuple[Sequence[Edge], Reason]] = []
        # A place, the order of joining (which puts a hit first in its place), links from a hit, a position, the link.
        self._queue: list[tuple[int, int, int, int, Step | None]] = [(n, n, 0, hit, None) for n, hit in enumerate(hits)]
        self._order = count_from(len(hits))

    def walk(self, offer: Callable[[int, Step | None], Edges | Reason]) -> Walk:
        """`offer` takes a unit and returns its edges, or says why it cannot. A unit left out brings in nothing."""
        queue, offered, steps = self._queue, self._offered, self._steps
        taken: list[int] = []
        left: dict[int, Reason] = {}
        while queue:
            place, _, links, position, step = heappop(queue)
            if position in offered:
                continue
            if step:
                if position in self._hits:
                    links = 0
                elif not self._admits(position, step):
                    continue
                steps[position] = step
            offered.add(position)
            edges = offer(position, steps.get(position))
            if isinstance(edges, str):
                left[position] = edges
                continue
            taken.append(position)
            if edges.qualifying:
                self._follow(edges.qualifying, place, links, self._count)
            if edges.explaining:
                # What explains a linked unit waits until every hit has had its turn.
                self._follow(edges.explaining, place + (links and len(self._hits)), links, self._explanations)
        return self._ended(taken, left)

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
            if target not in self._offered:
                if target in self._hits:
                    self._steps.setdefault(target, step)
                heappush(self._queue, (place + delay, next(self._order), links + 1, target, step))

    def _ended(self, taken: list[int], left: dict[int, Reason]) -> Walk:
        stopped: dict[str, None] = {}
        for edges, reason in self._unfollowed:
            for target, _, step in edges:
                if target in self._offered:
                    continue
                if step.kind not in QUALIFYING:
                    stopped[step.source] = None
                    break
                if target not in left:
                    left[target], self._steps[target] = reason, step
        return Walk(taken, left, self._steps, list(stopped))
