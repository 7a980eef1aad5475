"""One package while it is filled: whole units go in as long as their bytes, and those of the notes, have room."""

from collections.abc import Mapping, Sequence

from orjson import dumps

from workbench.evidence.closure import Arrival, Edge
from workbench.evidence.gaps import shown_gap
from workbench.evidence.layout import omission_json, path_bytes, path_of, rationale_growth, size_of
from workbench.evidence.rationales import MAX_LENGTH, hit_rationale, link_rationale
from workbench.evidence.shelf import Entry, Shelf
from workbench.store.packages import Gap, Line, Omission, Reason, Step

#: Room that units leave for the list of omissions: so much for each that there may be, up to a limit and a share.
OMISSION_BYTES = 100
OMISSIONS_BYTES = 600
OMISSIONS_SHARE = 8


def built_rationale(
    entry: Entry, terms: Sequence[str], grounds: Sequence[int], step: Step | None, source: Entry | None
) -> str:
    """From what matched, or else from the link that brought the unit. Empty where there is neither."""
    line = hit_rationale(terms, grounds, entry.role, entry.heading) if grounds else ""
    return line or (link_rationale(step.kind, source.name) if step and source else "")


class Filling:
    """`hits` gives each candidate's rank and grounds by position; `gaps` those that it has among these hits."""

    def __init__(
        self,
        shelf: Shelf,
        room: int,
        terms: Sequence[str],
        hits: Mapping[int, tuple[int, Sequence[int]]],
        gaps: Mapping[int, Sequence[Gap]],
        supplied: Mapping[str, Line],
    ) -> None:
        self._shelf = shelf
        self._terms = terms
        self._hits = hits
        self._gaps = gaps
        self._supplied = supplied
        self._whole = self._room = room
        self._kept = min(OMISSIONS_BYTES, room // OMISSIONS_SHARE)
        self._undelivered = len(hits)
        self._documents: set[str] = set()
        self._hit_ids: set[str] = set()
        self.steps: dict[str, Step] = {}
        #: The built rationale of each unit that was taken, by its id.
        self.rationales: dict[str, str] = {}
        #: Of the units and their documents, each with a comma.
        self.size = 0

    def offer(self, position: int, arrival: Arrival | None) -> Sequence[Edge] | Reason:
        entry = self._shelf[position]
        rank, grounds = self._hits.get(position) or (0, ())
        self._undelivered += not rank
        step, source, path_size = None, None, 0
        if arrival:
            source = self._shelf[arrival.source]
            self.steps[entry.unit_id] = step = Step(source.unit_id, arrival.edge.kind, arrival.edge.origin)
            path_size = path_bytes(path_of(entry.unit_id, self.steps, self._hit_ids))
        line = built_rationale(entry, self._terms, grounds, step, source)
        if not line or not entry.has_text:
            return "unjustified"
        size = entry.size + len(dumps(line)) + path_size
        notes = entry.gaps_size
        if position in self._gaps:
            notes += sum(size_of(shown_gap(gap)) for gap in self._gaps[position])
        # Whether a supplied line passes depends on the whole package, so the longer of the two must have room.
        if (supplied := self._supplied.get(entry.unit_id)) and len(supplied.text) <= MAX_LENGTH:
            notes += max(0, rationale_growth(line, supplied))
        if size + notes + entry.document_size > self._whole:
            listed = size_of(omission_json(Omission(entry.unit_id, "too-large"), self._shelf.reads))
            self._room -= listed if listed <= self._room // 2 else 0
            return "too-large"
        if entry.document_id not in self._documents:
            size += entry.document_size
        if size + notes + min(self._kept, (self._undelivered - 1) * OMISSION_BYTES) > self._room:
            return "budget"
        self._room -= size + notes
        self._undelivered -= 1
        self._documents.add(entry.document_id)
        if rank:
            self._hit_ids.add(entry.unit_id)
        self.rationales[entry.unit_id] = line
        self.size += size
        return entry.edges
