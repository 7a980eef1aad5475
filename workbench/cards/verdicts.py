"""Which of a person's verdicts stand, where each is a record that names those it replaces."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeVar


class _Replacing(Protocol):
    @property
    def replaces(self) -> Sequence[str]: ...


R = TypeVar("R", bound=_Replacing)


def unreplaced(records: Mapping[str, R]) -> dict[str, R]:
    """By digest, the records that no other replaces."""
    replaced = {earlier for record in records.values() for earlier in record.replaces}
    return {digest: record for digest, record in records.items() if digest not in replaced}
