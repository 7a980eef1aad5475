"""Finding the present unit for something that was said of a unit of an earlier frozen text, such as a card."""

from collections.abc import Callable
from functools import cached_property

from workbench.corpus.counterparts import Counterparts
from workbench.store.protocols import FrozenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store


class EarlierUnits:
    """Nothing is read until a unit is asked for."""

    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self._store, self._snapshot = store, snapshot

    def follow(self, locate: Callable[[Snapshot], int | None]) -> int | None:
        """`locate` finds the unit in a snapshot that has it. The result has the same words, and no others."""
        for units in self._frozen:
            if (position := locate(units.old)) is not None:
                return units.same_unit(position)
        return None

    @cached_property
    def _frozen(self) -> list[Counterparts]:
        protocols = sorted(self._store.readable(FrozenProtocol).values(), key=lambda frozen: frozen.frozen_at)
        digests = dict.fromkeys(frozen.corpus.snapshot for frozen in reversed(protocols))
        others = (Snapshot(self._store, digest) for digest in digests if digest != self._snapshot.digest)
        return [Counterparts(old, self._snapshot) for old in others]
