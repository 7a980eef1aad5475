"""An arm as it is frozen, and what it returns."""

from collections.abc import Sequence
from typing import NamedTuple

from pydantic import JsonValue

from workbench.store.digests import Digest
from workbench.store.records import Model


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
