"""The entries of a manifest, and the changes between two sets of them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.display import plural
from workbench.store.records import Stored
from workbench.store.store import Store

#: An occurrence's outcome, and then its other columns.
State = tuple[str, ...]

#: Changes that a message lists, and characters of each value there. `manifest diff` has the rest.
_LISTED, _QUOTED = 10, 60


class _StoredEntries(Stored):
    columns: list[str]
    #: A list for each column.
    values: list[list[str]]


class _StoredChanges(Stored):
    #: By predecessor, the fields of each `Change`.
    changes: dict[str, list[tuple[str, State | None, State | None, str, str]]]


@dataclass(frozen=True)
class Entries:
    """Keyed by occurrence id, so that none can be counted twice. Order is kept, and is no part of equality."""

    #: `outcome` first.
    columns: tuple[str, ...]
    states: Mapping[str, State]

    def __len__(self) -> int:
        return len(self.states)

    def outcomes(self) -> dict[str, int]:
        return dict(sorted(Counter(state[0] for state in self.states.values()).items()))

    def rows(self, columns: Collection[str] | None = None) -> list[dict[str, str]]:
        """A dict for each entry: its id, its outcome, and the other columns or those named."""
        rows = [{"occurrence_id": key, "outcome": state[0]} for key, state in self.states.items()]
        for index, name in enumerate(self.columns):
            if index and (columns is None or name in columns):
                for row, state in zip(rows, self.states.values(), strict=True):
                    row[name] = state[index]
        return rows

    def write(self, store: Store, name: str) -> str:
        values = [list(self.states), *([state[i] for state in self.states.values()] for i in range(len(self.columns)))]
        return store.put_json(dict(_StoredEntries(columns=["occurrence_id", *self.columns], values=values)), name)

    @classmethod
    def load(cls, store: Store, digest: str) -> "Entries":
        table = _StoredEntries.from_bytes(store.get(digest, "a manifest's entries"), "A manifest's list of entries")
        ids, *values = table.values
        return cls(tuple(table.columns[1:]), dict(zip(ids, zip(*values, strict=True), strict=True)))


class Change(NamedTuple):
    """One occurrence that was added (no `before`), removed (no `after`) or changed."""

    occurrence_id: str
    before: State | None
    after: State | None
    reason: str = ""
    by: str = ""

    @property
    def kind(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def sides(self, columns: Sequence[str]) -> tuple[str | None, str | None]:
        """Before and after in words: the outcome, or the columns that differ."""
        if self.before is None or self.after is None:
            return (self.before[0] if self.before else None), (self.after[0] if self.after else None)
        differing = [index for index in range(len(columns)) if self.before[index] != self.after[index]]
        before, after = (
            "; ".join(f"{columns[index]}: {state[index]}" if index else state[0] for index in differing)
            for state in (self.before, self.after)
        )
        return before, after


def delta(old: Entries, new: Entries) -> list[Change]:
    """Those added or changed, in the new order, and then those removed. They have no reasons yet."""
    before, after = old.states, new.states
    changes = [Change(key, before.get(key), state) for key, state in after.items() if before.get(key) != state]
    return changes + [Change(key, state, None) for key, state in before.items() if key not in after]


def count_changes(changes: Iterable[Change]) -> dict[str, int]:
    counts = Counter(change.kind for change in changes)
    return {kind: counts[kind] for kind in ("added", "removed", "changed")}


def summarise(changes: Iterable[Change]) -> str:
    """`2 added, 0 removed, 1 changed`."""
    return ", ".join(f"{count:,} {kind}" for kind, count in count_changes(changes).items())


def list_changes(changes: Sequence[Change], columns: Sequence[str]) -> str:
    """The first few changes, a line for each, for a message."""
    lines = []
    for change in changes[:_LISTED]:
        sides = [side[:_QUOTED] for side in change.sides(columns) if side is not None]
        lines.append(f"  {change.kind:<8}{change.occurrence_id}  ({' -> '.join(sides)})")
    if len(changes) > _LISTED:
        lines.append(f"  and {plural(len(changes) - _LISTED, 'other')}")
    return "\n".join(lines)


def write_changes(store: Store, changes: Mapping[str, Sequence[Change]]) -> str:
    """`changes` are by the digest of the version that they were made to."""
    return store.put_json(dict(_StoredChanges.model_validate({"changes": changes})), "a manifest's changes")


def load_changes(store: Store, digest: str | None) -> dict[str, list[Change]]:
    if digest is None:
        return {}
    stored = _StoredChanges.from_bytes(store.get(digest, "a manifest's changes"), "A manifest's list of changes")
    return {parent: list(map(Change._make, rows)) for parent, rows in stored.changes.items()}
