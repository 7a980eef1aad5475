"""What a semantic card holds, before and after it is frozen."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.store.records import Model
from workbench.store.snapshot import Snapshot

FieldName = Literal["subject", "scheme", "circumstance", "distinctions", "depends_on", "uncertainty"]
WrittenBy = Literal["model", "people", "extractive"]
Review = Literal["unreviewed", "accepted"]

#: Who wrote a card, as a sentence names them.
WRITERS: dict[WrittenBy, str] = {"model": "a model", "people": "people", "extractive": "extraction"}
#: Characters, with room for a sentence or two. A card that may grow becomes a second copy of the source.
BOUNDS: dict[FieldName, int] = {
    "subject": 160,
    "scheme": 120,
    "circumstance": 400,
    "distinctions": 240,
    "depends_on": 200,
    "uncertainty": 200,
}
#: In place of a digest that a model's card should have and that its table does not give.
UNKNOWN = "unknown"
#: The other roles hold no rule to describe.
DESCRIBED_ROLES = {"rule", "table", "unresolved"}


class Producer(Model):
    written_by: WrittenBy
    #: The model or the program, where it is known.
    name: str
    version: str
    #: Empty unless a model wrote the card.
    prompt_digest: str = ""


class DraftField(NamedTuple):
    text: str
    #: Character offsets into the unit's text. `None` rests the field on the whole unit.
    cites: tuple[int, int] | None = None
    #: Who accepted it. Empty where nobody has checked it.
    accepted_by: str = ""
    #: Who rejected it. Such a field is written to a table, and left out when that is read.
    rejected_by: str = ""


class Draft(NamedTuple):
    """One unit's card as a producer gives it."""

    position: int
    fields: Mapping[FieldName, DraftField]
    producer: Producer
    input_digest: str = ""
    output_digest: str = ""


class Notice(NamedTuple):
    """A row or a field that was left out, cut or flagged."""

    kind: Literal["stale", "unknown unit", "duplicate", "empty", "rejected", "clipped", "misquoted", "ungrounded"]
    #: In the table; 0 where there is none.
    row: int
    unit_id: str
    field: str
    detail: str


def described_positions(snapshot: Snapshot) -> NDArray[np.int64]:
    """The units that ought to have a card: those that hold a rule or a table, and are not empty."""
    described = np.array([role in DESCRIBED_ROLES for role in snapshot.column("role")], bool)
    return np.flatnonzero(described & (snapshot.unit_sizes > 0))
