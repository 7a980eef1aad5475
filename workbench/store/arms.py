"""An arm as it is frozen, and what it returns."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from pydantic import JsonValue

from workbench.store.digests import Digest
from workbench.store.records import Model

#: A span as a run stores it: document id, page, start and end. The id is empty for a text not found in the sources.
Place = tuple[str, int, int, int]


class FrozenArm(Model):
    name: str
    kind: str
    #: Of the kind's formula. A released version keeps its behaviour.
    version: int
    builds_on: str | None
    #: Every setting of the kind, defaults and inherited ones included. No paths.
    settings: dict[str, JsonValue]
    #: Objects made for this arm at freezing, such as vectors or an external run, by name.
    derived: dict[str, Digest]


class Ranking(NamedTuple):
    """One line of `rankings.jsonl`: best first, and empty where nothing matched."""

    arm: str
    question_id: str
    unit_ids: Sequence[str]
    scores: Sequence[float]
    #: Where the hits are not units, the spans of each hit. `unit_ids` then has each unit at its first hit.
    spans: Sequence[Sequence[Place]] | None = None

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @classmethod
    def from_json(cls, line: Mapping[str, Any]) -> "Ranking":
        spans = [list(map(tuple, hit)) for hit in line["spans"]] if "spans" in line else None
        return cls(line["arm"], line["question_id"], line["unit_ids"], line["scores"], spans)
