"""Following links from the hits, best first, within limits of depth and count."""

from collections.abc import Callable, Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple, cast

from workbench.store.links import Link
from workbench.store.packages import Reason

#: How many hits may come between a unit and what it links to. What changes a rule follows it at once;
#: what only explains it waits for hits that may hold the answer.
DELAY = {"requires": 0, "update": 0, "exception": 0, "references": 4, "definition": 8}
#: A rule that is delivered without one of these may be misread, so their absence is a gap.
QUALIFYING = frozenset({"requires", "update", "exception"})
#: These name a whole document or a law, not a passage.
_UNFOLLOWED_FORMS = frozenset({"chapter", "legislation"})


class Edge(NamedTuple):
    target: int
    kind: str
    origin: str
    delay: int


class Arrival(NamedTuple):
    """The link by which a unit was reached."""

    source: int
    edge: Edge


class Walk(NamedTuple):
    """By position. `taken` is in order of delivery."""

    taken: list[int]
    left: dict[int, Reason]
    arrivals: dict[int, Arrival]


def edges_of(position: int, links: Sequence[Link]) -> list[Edge]:
    """The links of a unit that closure follows: resolved, to a passage, and not marked as a scope mismatch."""
    mismatched = {target for link in links if link.scope_mismatch for target in link.targets}
    edges: dict[int, Edge] = {}
    for link in links:
        if link.status == "resolved" and link.form not in _UNFOLLOWED_FORMS:
            # Each further paragraph of a range waits one hit longer, so that no range crowds out the hits.
            for order, target in enumerate(link.targets):
                if target != position and target not in mismatched and target not in edges:
                    edges[target] = Edge(target, link.kind, link.origin, DELAY[link.kind] + order)
    return list(edges.values())


def walk(
    hits: Sequence[int],
    offer: Callable[[int, Arrival | None], Sequence[Edge] | Reason],
    *,
    depth: int,
    count: int,
    barred: Iterable[int] = (),
) -> Walk:
    """Offers each hit, and whatever a taken unit links to, once. A barred unit is never offered.

    `offer` takes a unit and returns its edges, or says why it cannot. So a unit that is left out brings in nothing.
    """
    taken: list[int] = []
    left: dict[int, Reason] = {}
    arrivals: dict[int, Arrival] = {}
    is_hit, offered = set(hits), set(barred)
    # A place, the order of joining (which puts a hit first in its place), a position, its links from a hit, the last.
    queue: list[tuple[int, int, int, int, Arrival | None]] = [(n, n, hit, 0, None) for n, hit in enumerate(hits)]
    joined = len(queue)
    while queue:
        place, _, position, links, arrival = heappop(queue)
        if position in offered:
            continue
        if position in is_hit:
            links = 0
        elif arrival and (links > depth or count == 0):
            # A shorter way to it may still be in the queue.
            left[position], arrivals[position] = "depth-limit" if links > depth else "count-limit", arrival
            continue
        offered.add(position)
        if arrival:
            arrivals[position] = arrival
        answer = offer(position, arrivals.get(position))
        if isinstance(answer, str):
            left[position] = cast(Reason, answer)
            continue
        left.pop(position, None)
        taken.append(position)
        count -= position not in is_hit
        for edge in answer:
            if edge.target in offered or (edge.target in is_hit and links >= depth):
                continue
            arrival, joined = Arrival(position, edge), joined + 1
            arrivals.setdefault(edge.target, arrival)
            # An explanation of an explanation waits until every hit has had its turn.
            delay = edge.delay + (len(hits) if links and edge.kind not in QUALIFYING else 0)
            heappush(queue, (place + delay, joined, edge.target, links + 1, arrival))
    return Walk(taken, left, arrivals)
