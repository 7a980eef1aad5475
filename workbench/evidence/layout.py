"""The JSON in which a package is delivered, and the bytes that each part of it takes."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import orjson

from workbench.evidence.gaps import shown_gap
from workbench.store.digests import digest_bytes
from workbench.store.packages import Gap, Line, Omission, PackageRecord, Step, Superseded

Json: TypeAlias = dict[str, Any]
#: From the id of a unit to the spans in which it can be read.
Reads: TypeAlias = Callable[[str], Sequence[list[int]]]

NOTICE = "This package does not establish whether a rule applies to a person."
#: A package lists this many omissions at most, and counts them all.
LISTED_OMISSIONS = 6
#: Of a unit that is too large. `workbench read` gives any of its parts by number.
LISTED_READS = 8
#: Gaps that sum up what was left out. They come last, and the first few omissions have room before them.
_SUMMARIES = ("qualification-missing", "closure-limit")
_FIRST_OMISSIONS = 3


class Notes(NamedTuple):
    """What a package lists beside its units."""

    gaps: list[Json]
    superseded: list[Json]
    omissions: list[Json]


def size_of(value: object) -> int:
    """Of a value in a list: its JSON and a comma."""
    return len(orjson.dumps(value)) + 1


def _size_of_items(items: list[Json] | Json) -> int:
    """Of all the items in a list or an object, each with a comma."""
    return len(orjson.dumps(items)) - len("[]") + len(",") if items else 0


def package_json(record: PackageRecord, units: list[Json], documents: Json, budget: int, reads: Reads) -> Json:
    """A package as it is delivered. Its notes get the room that its units and documents leave of the budget."""
    room = budget - FRAME_BYTES - _size_of_items(units) - _size_of_items(documents)
    notes = _notes(record.gaps, record.superseded, record.omissions, reads, room)
    frame = _frame(record.status, notes, len(record.gaps), len(record.superseded), len(record.omissions))
    return frame | {"units": units, "documents": documents}


def _frame(status: str, notes: Notes, gaps: int, superseded: int, omissions: int) -> Json:
    return {
        "status": status,
        "notice": NOTICE,
        "gaps": notes.gaps,
        "gap_count": gaps,
        "units": [],
        "documents": {},
        "superseded": notes.superseded,
        "superseded_count": superseded,
        "omissions": notes.omissions,
        "omission_count": omissions,
    }


#: The most that an empty package takes, with the line feed that follows it on standard output.
FRAME_BYTES = size_of(_frame("insufficient", Notes([], [], []), *[9_999_999] * 3))


def place_json(unit: Json, *, cites: bool) -> Json:
    """Where a hydrated unit stands. Bytes are for source text, so nothing is said twice and no key is empty."""
    unit_id, shown = unit["unit_id"], {"unit_id": unit["unit_id"]}
    if not unit_id.startswith(f"{unit['document_id']}:"):
        shown["document_id"] = unit["document_id"]
    if unit["label"] and not unit_id.endswith(f":{unit['label']}"):
        shown["label"] = unit["label"]
    if cites and unit["citation"] not in ("", unit["label"]):
        shown["citation"] = unit["citation"]
    if unit["role"] != "rule":
        shown["role"] = unit["role"]
    if unit["heading"]:
        shown["heading"] = unit["heading"]
    shown["spans"] = [[span["page"], span["start"], span["end"]] for span in unit["spans"]]
    if unit.get("partial"):
        shown["partial"] = True
    return shown


def unit_json(place: Json, rationale: str, rationale_by: str, path: Sequence[Step], text: str) -> Json:
    """A unit as it is delivered. `rationale_by` is empty for a built rationale."""
    shown = {**place, "rationale": rationale}
    if rationale_by:
        shown["rationale_by"] = rationale_by
    if path:
        shown["path"] = list(map(list, path))
    shown["text"] = text
    return shown


def with_rationale(shown: Json, supplied: Line | None) -> Json:
    """For measuring a unit whose built rationale gives way to a supplied one, if it has one."""
    return shown | {"rationale": supplied.text, "rationale_by": supplied.written_by} if supplied else shown


def rationale_growth(built: str, supplied: Line) -> int:
    """What a unit gains in bytes when a supplied rationale takes the place of the built one."""
    return size_of(with_rationale({}, supplied)) - size_of({"rationale": built})


def document_json(document: Mapping[str, str]) -> Json:
    """A reader needs a document's title and dates. Its address is in the catalogue, and in the brief."""
    return {name: value for name, value in document.items() if name != "url"}


def path_of(last: Step | None, steps: Mapping[str, Step], hits: Container[str]) -> list[Step]:
    """The links from a hit to the unit that `last` reached, in that order. Empty for a hit that no link reached."""
    path: list[Step] = []
    while last:
        path.insert(0, last)
        last = None if last.source in hits else steps.get(last.source)
    return path


def omission_json(omission: Omission, reads: Reads) -> Json:
    shown: Json = {"unit_id": omission.unit_id, "reason": omission.reason}
    if omission.needed_by:
        shown["needed_by"] = omission.needed_by
    if omission.reason == "too-large":
        spans = reads(omission.unit_id)
        shown |= {"read_count": len(spans), "reads": list(spans[:LISTED_READS])}
    return shown


def _notes(
    gaps: Sequence[Gap],
    superseded: Sequence[Superseded],
    omissions: Sequence[Omission],
    reads: Reads,
    room: int,
) -> Notes:
    """As many as fit in `room` bytes: gaps first, then superseded hits, then omissions."""
    whole = Notes(
        [shown_gap(gap) for gap in gaps],
        [hit._asdict() for hit in superseded],
        [omission_json(omission, reads) for omission in omissions[:LISTED_OMISSIONS]],
    )
    if size_of(tuple(whole)) <= room:
        return whole
    notes = Notes([], [], [])
    own = sum(gap.kind not in _SUMMARIES for gap in gaps)
    for listed, items in (
        (notes.gaps, whole.gaps[:own]),
        (notes.superseded, whole.superseded),
        (notes.omissions, whole.omissions[:_FIRST_OMISSIONS]),
        (notes.gaps, whole.gaps[own:]),
        (notes.omissions, whole.omissions[_FIRST_OMISSIONS:]),
    ):
        for item in items:
            # Where the spans have no room, their count is still enough to read the unit by.
            shown = item | {"reads": []} if "reads" in item and size_of(item) > room else item
            if (size := size_of(shown)) <= room:
                listed.append(shown)
                room -= size
    return notes


def package_digest(record: PackageRecord, unit_digests: Sequence[str]) -> str:
    """Covers the units and every decision; not the arm, the question's id, the rationales or the sizes."""
    decisions = record.status, record.unit_ids, unit_digests, record.steps, record.gaps, record.omissions
    return digest_bytes(orjson.dumps((*decisions, record.superseded), default=tuple, option=orjson.OPT_SORT_KEYS))
