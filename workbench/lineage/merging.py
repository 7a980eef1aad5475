"""Merging the sides of a fork, entry by entry."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from workbench.lineage.entries import Entries, State
from workbench.lineage.graph import Lineage
from workbench.lineage.manifest import Version
from workbench.store.store import Store


class Conflict(NamedTuple):
    """An occurrence that two sides changed in different ways. A state of `None` means that it is absent."""

    #: What it was before any side changed it.
    before: State | None
    #: Each version that last changed it on some side, and what that version made of it.
    sides: Sequence[tuple[Version, State | None]]

    def describe(self, columns: Sequence[str]) -> str:
        """`2 in version 2 (3fa9c1d2), removed in version 2 (77be01aa)`, with any other column that differs."""
        states = [state for _, state in self.sides if state]
        shown = [0, *(index for index in range(1, len(columns)) if len({state[index] for state in states}) > 1)]
        return ", ".join(
            f"{' '.join(state[index] for index in shown).strip() if state else 'removed'} in {version}"
            for version, state in self.sides
        )


class Merge(NamedTuple):
    #: Every side's changes taken together. An occurrence in conflict is as it was before the fork.
    entries: Entries
    conflicts: Mapping[str, Conflict]


def merge(store: Store, lineage: Lineage) -> Merge:
    """What the versions that nothing supersedes come to together. Without a fork, that is the last version.

    A change stands until a version that has seen it changes the same occurrence again. Changes that stand and differ
    are a conflict. So the result does not depend on the order in which clones were merged.
    """
    lineage.require_sound()
    sides = [Entries.load(store, head.manifest.entries) for head in lineage.heads()]
    states: dict[str, State | None] = {key: state for side in sides for key, state in side.states.items()}
    differing = [key for key in states if len({side.states.get(key) for side in sides}) > 1]
    conflicts = {}
    if differing:
        history = _History(store, lineage, differing)
        for key in differing:
            standing = history.standing_changes(key, lineage.versions)
            made = [(lineage.versions[digest], history.states[digest][key]) for digest in standing]
            if len({state for _, state in made}) > 1:
                conflicts[key] = Conflict(history.before(key, standing), made)
            states[key] = conflicts[key].before if key in conflicts else made[0][1]
    return Merge(Entries(sides[0].columns, {key: state for key, state in states.items() if state}), conflicts)


class _History:
    """The states that some occurrences had in each version."""

    def __init__(self, store: Store, lineage: Lineage, keys: Sequence[str]) -> None:
        self.lineage = lineage
        self.ancestors = {digest: lineage.ancestors([digest]) for digest in lineage.versions}
        self.states: dict[str, dict[str, State | None]] = {}
        for digest, version in lineage.versions.items():
            entries = Entries.load(store, version.manifest.entries)
            self.states[digest] = {key: entries.states.get(key) for key in keys}

    def standing_changes(self, key: str, among: Container[str]) -> list[str]:
        """Those of these versions that changed the occurrence, less those whose change a later one overrode."""
        changed: list[str] = []
        for digest in self.lineage.versions:
            seen = self._latest([earlier for earlier in changed if earlier in self.ancestors[digest]])
            inherited = {self.states[earlier][key] for earlier in seen} or {None}
            if inherited != {self.states[digest][key]}:
                changed.append(digest)
        return self._latest([digest for digest in changed if digest in among])

    def before(self, key: str, changes: Sequence[str]) -> State | None:
        """Its state in the history that all these changes share; if that has a conflict too, its state before that."""
        earlier = self.standing_changes(key, set.intersection(*(self.ancestors[digest] for digest in changes)))
        states = {self.states[digest][key] for digest in earlier}
        return self.before(key, earlier) if len(states) > 1 else next(iter(states), None)

    def _latest(self, digests: Sequence[str]) -> list[str]:
        return [one for one in digests if not any(one in self.ancestors[other] for other in digests)]
