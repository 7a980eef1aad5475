"""Exact bounded reads: a unit that no package can hold, as consecutive parts that each fit the budget."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from workbench.display import Block, Passage, Result
from workbench.errors import InputError, did_you_mean
from workbench.evidence.hydration import hydrate_unit
from workbench.store.snapshot import Snapshot, Span

#: Bytes of text that a part may always hold, even where long ids leave a tiny budget no room.
MIN_TEXT_BYTES = 32
#: Stands for every number in a part while its room is reckoned: no file that is read has more bytes.
_WIDEST = 9_999_999_999
#: `did_you_mean` compares with every id, which is slow beyond this many.
_SUGGESTED_AMONG = 20_000


class Part(NamedTuple):
    span: Span
    text: str


@dataclass(frozen=True, repr=False)
class BoundedRead(Result):
    """One part of a unit. It is never evidence on its own, and says which part it is."""

    unit_id: str
    document_id: str
    part: int
    parts: int
    span: Span
    text: str

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"span": self.span._asdict()}

    def blocks(self) -> Iterable[Block]:
        page, start, end = self.span
        yield f"{self.unit_id}, part {self.part} of {self.parts}: page {page}, bytes {start} to {end}."
        yield Passage(self.text)


def parts_of(unit: dict[str, Any], budget: int) -> list[Part]:
    """A hydrated unit's text, whole and in order. A part lies on one page, and ends at a line or word if it can."""
    empty = BoundedRead(unit["unit_id"], unit["document_id"], _WIDEST, _WIDEST, Span(*[_WIDEST] * 3), "")
    room = max(budget - len(orjson.dumps(empty.to_json())) - 1, MIN_TEXT_BYTES)
    data, offset, parts = unit["text"].encode(), 0, []
    for span in unit["spans"]:
        page, start, end = Span(**span)
        for piece in _pieces(data[offset : offset + end - start], room):
            parts.append(Part(Span(page, start, start + len(piece)), piece.decode()))
            start, offset = start + len(piece), offset + len(piece)
    return parts or [Part(Span(**unit["spans"][0]), "")]


def read_part(snapshot: Snapshot, unit_id: str, part: int, budget: int) -> BoundedRead:
    """`part` counts from 1, in the order of the `reads` that a package lists for the unit."""
    if unit_id not in snapshot.positions:
        near = did_you_mean(unit_id, snapshot.unit_ids) if len(snapshot) <= _SUGGESTED_AMONG else ""
        raise InputError(f'The corpus has no unit "{unit_id}".{near or " A package lists its omissions by unit_id."}')
    unit = hydrate_unit(snapshot, snapshot.positions[unit_id])
    parts = parts_of(unit, budget)
    if not 1 <= part <= len(parts):
        raise InputError(f'The unit "{unit_id}" has no part {part}. Ask for one from 1 to {len(parts)}.')
    return BoundedRead(unit_id, unit["document_id"], part, len(parts), *parts[part - 1])


def _pieces(data: bytes, room: int) -> Iterator[bytes]:
    start = 0
    while start < len(data):
        # Ignoring errors drops only a character that the cut divided.
        text = data[start : start + room].decode(errors="ignore")
        while (size := len(orjson.dumps(text)) - 2) > room:
            text = text[: len(text) * room // size]
        piece = text.encode()
        if start + len(piece) < len(data):
            half = len(piece) // 2
            piece = piece[: piece.rfind(b"\n", half) + 1 or piece.rfind(b" ", half) + 1 or None]
        yield piece
        start += len(piece)
