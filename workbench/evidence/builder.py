"""One package while it is filled: units go in as long as their bytes, and those of the notes, have room."""

from collections.abc import Callable, Collection, Mapping, Sequence

from workbench.evidence.closure import QUALIFYING, Edges
from workbench.evidence.gaps import shown_gap
from workbench.evidence.layout import Json, omission_json, path_of, rationale_growth, size_of, unit_json
from workbench.evidence.rationales import MAX_LENGTH, hit_rationale
from workbench.evidence.supplied import validated
from workbench.evidence.unit_cache import CachedUnit, UnitCache
from workbench.store.packages import Gap, Line, Omission, Reason, Step
from workbench.store.snapshot import Span

#: Bytes reserved for the list of omissions: `OMISSION_BYTES` for each possible one, but in all no more than
#: `OMISSIONS_BYTES`, nor than the room divided by `OMISSIONS_SHARE`.
OMISSION_BYTES = 100
OMISSIONS_BYTES = 600
OMISSIONS_SHARE = 8


class PackageBuilder:
    """Fills one package with units, within `room` bytes.

    By unit position, `hits` gives each hit's rank and what matched, and `gaps` the gaps it brings if delivered.
    `candidates` are the hits that the package must account for; `unplaced` counts hits that match no unit.
    `best_part` chooses which part to deliver of a candidate that is too large.
    """

    def __init__(
        self,
        cache: UnitCache,
        room: int,
        terms: Sequence[str],
        hits: Mapping[int, tuple[int, Sequence[int]]],
        candidates: Collection[int],
        unplaced: int,
        gaps: Mapping[int, Sequence[Gap]],
        supplied: Mapping[str, Line],
        best_part: Callable[[int], Span],
    ) -> None:
        self._best_part = best_part
        self._cache = cache
        self._terms = terms
        self._unmatched = cache.stages.rationale.unmatched
        self._hits = hits
        self._candidates = candidates
        self._gaps = gaps
        self._supplied = supplied
        self._whole = self._room = room
        self._kept = min(OMISSIONS_BYTES, room // OMISSIONS_SHARE)
        self._offered_hits = self._undelivered = len(candidates) + unplaced
        self._documents: set[str] = set()
        self._steps: dict[str, Step] = {}
        self._hit_ids = {cache.snapshot.unit_ids[position] for position in hits}
        #: Each unit that was taken, by its position, as it is delivered with its built rationale.
        self.shown: dict[int, Json] = {}
        #: The span of each of those that was taken only in part.
        self.parts: dict[int, Span] = {}

    def offer(self, position: int, step: Step | None) -> Edges | Reason:
        """Takes a candidate or a linked unit if it can, and then returns its edges."""
        entry = self._cache[position]
        if position not in self._candidates:
            self._undelivered += 1
        if entry.is_blank:
            return self._cache.stages.packing.empty
        shown, size = self._measured(position, entry, step)
        if not shown["rationale"] and not self._is_vouched_for(position):
            return "unjustified"
        for_omissions = min(self._kept, (self._undelivered - 1) * OMISSION_BYTES)
        if not self._take(position, entry, step, shown, size, leaving=for_omissions):
            if size + entry.document_size + min(self._kept, (self._offered_hits - 1) * OMISSION_BYTES) <= self._whole:
                return "budget"
            if not self._take_part(position, step, leaving=for_omissions):
                return self._refuse_as_too_large(entry.unit_id)
        self._undelivered -= 1
        return entry.edges

    def offer_spare(self, position: int, step: Step | None) -> Edges | None:
        """The same for a unit that only fills room. It never brings an outdated or a second copy of a paragraph."""
        entry = self._cache[position]
        if entry.is_blank or entry.source_bytes + self._kept > self._room:
            return None
        if entry.current is not None or not self.shown.keys().isdisjoint(entry.copies):
            return None
        shown, size = self._measured(position, entry, step)
        taken = shown["rationale"] and self._take(position, entry, step, shown, size, leaving=self._kept)
        return entry.edges if taken else None

    def _measured(self, position: int, entry: CachedUnit, step: Step | None) -> tuple[Json, int]:
        """A unit as it would be delivered, and the bytes of that and of its notes."""
        hit = self._hits.get(position)
        line = hit_rationale(self._terms, hit[1], entry.role, entry.heading, self._unmatched) if hit else ""
        if step and not line:
            line = self._cache.link_rationale(step)
        shown = unit_json(entry.place, line, "", path_of(step, self._steps, self._hit_ids) if step else (), entry.text)
        further_notes = self._further_notes(position, line) if self._gaps or self._supplied else 0
        return shown, size_of(shown) + entry.gaps_size + further_notes

    def _take(self, position: int, entry: CachedUnit, step: Step | None, shown: Json, size: int, leaving: int) -> bool:
        """Adds the unit, and its document if new, provided that `leaving` bytes stay free. Returns whether it did."""
        if entry.document_id not in self._documents:
            size += entry.document_size
        if size + leaving > self._room:
            return False
        self._room -= size
        self._documents.add(entry.document_id)
        self.shown[position] = shown
        if step:
            self._steps[entry.unit_id] = step
        return True

    def _take_part(self, position: int, step: Step | None, leaving: int) -> bool:
        """Tries to add an excerpt of a candidate. A unit that qualifies another is never cut to an excerpt."""
        qualifies = step is not None and step.kind in QUALIFYING
        if not self._cache.stages.packing.excerpts or position not in self._candidates or qualifies:
            return False
        part = self._best_part(position)
        entry = self._cache.entry(position, part)
        if taken := self._take(position, entry, step, *self._measured(position, entry, step), leaving):
            self.parts[position] = part
        return taken

    def _is_vouched_for(self, position: int) -> bool:
        """Whether the unit has a supplied rationale that is valid with this unit alone, and so in any package."""
        unit_id = self._cache[position].unit_id
        return unit_id in self._supplied and unit_id in validated(self._supplied, [position], self._cache).accepted

    def _further_notes(self, position: int, built: str) -> int:
        notes = sum(size_of(shown_gap(gap)) for gap in self._gaps.get(position, ()))
        # Whether a supplied line passes depends on the whole package, so the longer of the two must have room.
        if (supplied := self._supplied.get(self._cache[position].unit_id)) and len(supplied.text) <= MAX_LENGTH:
            notes += max(0, rationale_growth(built, supplied))
        return notes

    def _refuse_as_too_large(self, unit_id: str) -> Reason:
        """Refuses a unit that would not fit even alone, and reserves room to list the parts it can be read in."""
        listed = size_of(omission_json(Omission(unit_id, "too-large"), self._cache.reads))
        self._room -= listed if listed <= self._room // 2 else 0
        return "too-large"
