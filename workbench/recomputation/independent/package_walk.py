"""Choosing the units of one package: the walk, filling, and what each unit costs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from workbench.recomputation.independent.package_corpus import DELAYS, Edge, Step, Units
from workbench.recomputation.independent.package_wording import Gap, filled, size, step_line
from workbench.recomputation.independent.supersession import Supersession


class Waiting(NamedTuple):
    place: int
    depth: int
    unit: int
    step: Step | None


@dataclass(frozen=True)
class Offered:
    """What one ranking offers. Units go by position."""

    #: The rank of each placed candidate, and of each further hit.
    candidates: Mapping[int, int]
    further: Mapping[int, int]
    unplaced: Sequence[str]
    superseded: Sequence[int]
    #: Of the hits.
    lines: Mapping[int, str]
    conflicts: Mapping[int, list[Gap]]
    #: By unit id, as `rationale` and `rationale_by`.
    supplied: Mapping[str, Mapping[str, str]]
    passes_alone: Callable[[int], bool]
    excerpt: Callable[[int], list[int]]


class Walk:
    def __init__(self, units: Units, hits: Offered, room: int, settings: Mapping[str, Any], packing: int) -> None:
        self._units, self._hits, self._settings = units, hits, settings
        self._empty = "empty" if packing >= 2 else "unjustified"
        self._in_part = packing >= 2
        self._room = self._whole = room
        self._kept = min(600, room // 8)
        self._open = len(hits.candidates) + len(hits.unplaced)
        self._queue = [Waiting(place, 0, unit, None) for place, unit in enumerate(hits.candidates)]
        self._offered = set(hits.superseded)
        self._linked, self._explaining = settings["closure_units"], (settings["closure_units"] + 1) // 2
        self._unfollowed: list[tuple[int, Step, str]] = []
        self.delivered: list[int] = []
        self.parts: dict[int, list[int]] = {}
        self.refused: dict[int, str] = {}
        self.steps: dict[int, Step] = {}

    def walk(self) -> None:
        while self._queue:
            place, depth, unit, step = first = min(self._queue, key=lambda waiting: waiting.place)
            self._queue.remove(first)
            if unit in self._offered:
                continue
            if step and unit not in self._hits.candidates:
                if self._linked == 0 or (not step.qualifies and self._explaining == 0):
                    self._unfollowed.append((unit, step, "count-limit"))
                    continue
                self._linked -= 1
                self._explaining -= 0 if step.qualifies else 1
            if step:
                self.steps[unit] = step
            self._offered.add(unit)
            if reason := self._offer(unit):
                self.refused[unit] = reason
            else:
                self._follow(unit, place, 0 if unit in self._hits.candidates else depth)

    def fill(self, supersession: Supersession) -> None:
        self._explaining = 0
        for unit, step in self._fillers():
            is_copy = supersession.outdated_by(unit) is not None or {*supersession.copies(unit)} & {*self.delivered}
            if unit in self._offered or is_copy or not (self._units.unit(unit).text.strip() and self._line(unit, step)):
                continue
            if self._take(unit, step, self._kept):
                self._offered.add(unit)
                self.steps |= {unit: step} if step else {}
                self._follow(unit, 0, 1 if step else 0)
                self.walk()

    def end(self) -> list[str]:
        """Refuses the qualifications that lie past a limit, and returns the sources that were stopped."""
        stopped = []
        for unit, step, reason in self._unfollowed:
            if unit in self._offered:
                continue
            if not step.qualifies:
                stopped.append(step.source)
            elif unit not in self.refused:
                self.refused[unit], self.steps[unit] = reason, step
        return list(dict.fromkeys(stopped))

    def shown(self, unit: int, step: Step | None, rationale: Mapping[str, str] | None = None) -> dict[str, Any]:
        path, positions = [step] if step else [], self._units.snapshot.positions
        while path and (source := positions[path[0].source]) not in self._hits.lines:
            path.insert(0, self.steps[source])
        return self._units.shown(unit, rationale or {"rationale": self._line(unit, step)}, path, self.parts.get(unit))

    def gaps(self, unit: int) -> list[Gap]:
        gaps = self._units.gaps(unit) + self._hits.conflicts.get(unit, [])
        if unit in self.parts:
            page, start, end = self.parts[unit]
            where = f"delivered: page {page}, bytes {start} to {end}"
            reads = f"read: --part 1 to {len(self._units.parts(unit))}"
            gaps.append(Gap("partial-unit", self._units.unit(unit).unit_id, [where, reads]))
        return gaps

    def listing(self, unit_id: str, reason: str, needed_by: str) -> dict[str, Any]:
        """An omission as a package lists it."""
        shown = filled({"unit_id": unit_id, "reason": reason, "needed_by": needed_by})
        if reason == "too-large":
            parts = self._units.parts(self._units.snapshot.positions[unit_id])
            shown |= {"read_count": len(parts), "reads": parts[:8]}
        return shown

    def _follow(self, unit: int, place: int, depth: int) -> None:
        for qualifying, allowance in ((True, self._linked), (False, self._explaining)):
            edges = [edge for edge in self._units.edges(unit) if edge.step.qualifies == qualifying]
            if depth >= self._settings["closure_depth"]:
                self._unfollowed += [(edge.target, edge.step, "depth-limit") for edge in edges]
            elif allowance == 0:
                self._unfollowed += [(edge.target, edge.step, "count-limit") for edge in edges]
            else:
                wait = len(self._hits.candidates) if depth > 0 and not qualifying else 0
                self._join([edge for edge in edges if edge.target not in self._offered], place + wait, depth + 1)

    def _join(self, edges: Sequence[Edge], place: int, depth: int) -> None:
        for target, number, step in edges:
            if target in self._hits.candidates:
                self.steps.setdefault(target, step)
            self._queue.append(Waiting(place + DELAYS[step.kind] + number, depth, target, step))

    def _fillers(self) -> list[tuple[int, Step | None]]:
        votes = {unit: 4 / (rank + 4) for unit, rank in self._hits.further.items()}
        steps: dict[int, Step | None] = dict.fromkeys(votes)
        for hit in (unit for unit in self._hits.candidates if unit in self.delivered):
            near = Step(self._units.unit(hit).unit_id, "neighbour", "machine-found")
            cast = [(unit, 3 / (1 + n), step) for unit, n, step in self._units.edges(hit) if not step.qualifies]
            for unit, vote, step in cast + [(unit, vote, near) for unit, vote in self._units.neighbours(hit)]:
                votes[unit] = votes.get(unit, 0) + vote / (self._hits.candidates[hit] + 4)
                steps.setdefault(unit, step)
        worth = {unit: votes[unit] / (len(self._units.unit(unit).text.encode()) + 1000) for unit in votes}
        best = sorted(sorted(worth.keys() - self._offered), key=lambda unit: -worth[unit])
        return [(unit, steps[unit]) for unit in best[: self._settings["fill_units"]]]

    def _offer(self, unit: int) -> str:
        """The reason for a refusal, or nothing."""
        step, own = self.steps.get(unit), self._units.unit(unit)
        self._open += 0 if unit in self._hits.candidates else 1
        if not own.text.strip():
            return self._empty
        if not self._line(unit, step) and not self._hits.passes_alone(unit):
            return "unjustified"
        if self._take(unit, step, min(self._kept, 100 * (self._open - 1))):
            self._open -= 1
            return ""
        others = len(self._hits.candidates) + len(self._hits.unplaced) - 1
        if self._cost(unit, step) + self._document_cost(unit) + min(self._kept, 100 * others) <= self._whole:
            return "budget"
        if self._in_part and unit in self._hits.candidates and not (step and step.qualifies):
            self.parts[unit] = self._hits.excerpt(unit)
            if self._take(unit, step, min(self._kept, 100 * (self._open - 1))):
                self._open -= 1
                return ""
            del self.parts[unit]
        listed = size(self.listing(own.unit_id, "too-large", ""))
        if listed <= self._room // 2:
            self._room -= listed
        return "too-large"

    def _take(self, unit: int, step: Step | None, leaving: int) -> bool:
        documents = {self._units.unit(other).document_id for other in self.delivered}
        is_new = self._units.unit(unit).document_id not in documents
        needed = self._cost(unit, step) + (self._document_cost(unit) if is_new else 0)
        if needed + leaving > self._room:
            return False
        self._room -= needed
        self.delivered.append(unit)
        return True

    def _cost(self, unit: int, step: Step | None) -> int:
        longest, supplied = size(self.shown(unit, step)), self._hits.supplied.get(self._units.unit(unit).unit_id)
        if supplied and len(supplied["rationale"]) <= 200:
            longest = max(longest, size(self.shown(unit, step, supplied)))
        return longest + sum(size(gap.shown()) for gap in self.gaps(unit))

    def _document_cost(self, unit: int) -> int:
        return size(self._units.unit(unit).document_id) + size(self._units.document(unit))

    def _line(self, unit: int, step: Step | None) -> str:
        if self._hits.lines.get(unit) or not step:
            return self._hits.lines.get(unit, "")
        return step_line(step.kind, step.source, self._units.unit(self._units.snapshot.positions[step.source]).label)
