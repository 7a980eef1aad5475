"""What a semantic card holds, before and after it is frozen."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from workbench.store.records import Model

FieldName = Literal["subject", "scheme", "circumstance", "distinctions", "depends_on", "uncertainty"]
WrittenBy = Literal["model", "people", "extractive"]
Review = Literal["unreviewed", "accepted"]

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
