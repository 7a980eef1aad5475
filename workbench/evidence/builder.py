"""One package while it is filled: whole units go in as long as their bytes, and those of the notes, have room."""

from collections.abc import Mapping, Sequence

from workbench.evidence.closure import Edges
from workbench.evidence.gaps import shown_gap
from workbench.evidence.layout import Json, omission_json, path_of, rationale_growth, size_of, unit_json
from workbench.evidence.rationales import MAX_LENGTH, ArmRationale
from workbench.evidence.supplied import validated
from workbench.evidence.unit_cache import UnitCache
from workbench.store.packages import Gap, Line, Omission, Reason, Step

#: Room that units leave for the list of omissions: so much for each that there may be, up to a limit and a share.
OMISSION_BYTES = 100
OMISSIONS_BYTES = 600
OMISSIONS_SHARE = 8


class PackageBuilder:
    """`hits` gives each candidate's rank and matched by position; `gaps` those that it has among these hits."""

    def __init__(
        self,
        cache: UnitCache,
        rationale: type[ArmRationale],
        room: int,
        terms: Sequence[str],
        hits: Mapping[int, tuple[int, Sequence[int]]],
        gaps: Mapping[int, Sequence[Gap]],
        supplied: Mapping[str, Line],
    ) -> None:
        self._cache = cache
        self._rationale = rationale
        self._terms = terms
        self._hits = hits
        self._gaps = gaps
        self._supplied = supplied
        self._whole = self._room = room
        self._kept = min(OMISSIONS_BYTES, room // OMISSIONS_SHARE)
        self._undelivered = len(hits)
        self._documents: set[str] = set()
        self._steps: dict[str, Step] = {}
        self._hit_ids = {cache.snapshot.unit_ids[position] for position in hits}
        #: Each unit that was taken, by its id, as it is delivered with its built rationale.
        self.shown: dict[str, Json] = {}

    def offer(self, position: int, step: Step | None) -> Edges | Reason:
        """Takes a unit if it can, and then returns its edges."""
        entry, hit = self._cache[position], self._hits.get(position)
        line = self._rationale.of_hit(self._terms, hit[1], entry.role, entry.heading) if hit else ""
        if step:
            line = line or self._cache.link_rationale(step)
            self._steps[entry.unit_id] = step
            self._undelivered += not hit
        if not entry.text.strip() or not (line or self._is_vouched_for(position)):
            return "unjustified"
        shown = unit_json(entry.place, Line(line, ""), path_of(entry.unit_id, self._steps, self._hit_ids), entry.text)
        size, notes = size_of(shown), entry.gaps_size
        if self._gaps or self._supplied:
            notes += self._further_notes(position, line)
        added = size if entry.document_id in self._documents else size + entry.document_size
        spare = self._room - added - notes
        if spare < self._kept and spare < (self._undelivered - 1) * OMISSION_BYTES:
            return self._refuse(entry.unit_id, size + entry.document_size + notes)
        self._room = spare
        self._undelivered -= 1
        self._documents.add(entry.document_id)
        self.shown[entry.unit_id] = shown
        return entry.edges

    def _is_vouched_for(self, position: int) -> bool:
        """A supplied line that passes beside its own unit alone also passes in any package that holds the unit."""
        unit_id = self._cache[position].unit_id
        return unit_id in self._supplied and unit_id in validated(self._supplied, [position], self._cache).accepted

    def _further_notes(self, position: int, built: str) -> int:
        notes = sum(size_of(shown_gap(gap)) for gap in self._gaps.get(position, ()))
        # Whether a supplied line passes depends on the whole package, so the longer of the two must have room.
        if (supplied := self._supplied.get(self._cache[position].unit_id)) and len(supplied.text) <= MAX_LENGTH:
            notes += max(0, rationale_growth(built, supplied))
        return notes

    def _refuse(self, unit_id: str, size: int) -> Reason:
        """A unit that would not fit even as the only one is too large, and its reads get room in its stead."""
        if size + min(self._kept, (len(self._hits) - 1) * OMISSION_BYTES) <= self._whole:
            return "budget"
        listed = size_of(omission_json(Omission(unit_id, "too-large"), self._cache.reads))
        self._room -= listed if listed <= self._room // 2 else 0
        return "too-large"
