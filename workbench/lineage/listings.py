"""Reading a table of occurrences."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError, at
from workbench.lineage.entries import Entries, State
from workbench.lineage.manifest import Kind
from workbench.lineage.reasons import Stated, is_reason
from workbench.tables.columns import ColumnSpec, fold
from workbench.tables.reader import stream_table
from workbench.tables.rows import Row

OCCURRENCE_ID = ColumnSpec("occurrence_id", ("occurrence", "id"))
OUTCOME = ColumnSpec("outcome")
#: They explain a change, and are never part of an entry.
GROUNDS = (ColumnSpec("reason", ("reason_code",), required=False), ColumnSpec("by", ("changed_by",), required=False))


@dataclass(frozen=True)
class Listing:
    """Entries that are not yet a version, as a file or a batch of labels gives them."""

    #: For messages.
    source: str
    kind: Kind
    entries: Entries
    identified_by: Sequence[str] = ()
    stated: Mapping[str, Stated] = field(default_factory=dict)
    #: A pool adds to the lineage's own entries, on its own scale, so it is never another cohort or regime in disguise.
    from_pool: bool = False


def read_cohort(path: Path, keep: Sequence[str] = (), identified_by: Sequence[str] = ()) -> Listing:
    """A table of `occurrence_id,outcome`. Of its other columns, only those that are named here are read."""
    others = tuple(dict.fromkeys([*keep, *identified_by]))
    own = [OCCURRENCE_ID, OUTCOME, *GROUNDS]
    if clash := next((name for name in others if fold(name) in {fold(column.name) for column in own}), None):
        raise InputError(f'"{clash}" is one of a manifest\'s own columns. Name only further ones.')

    def entry(row: Row) -> tuple[str, State | None]:
        removed = removes(row, "outcome")
        return row.text("occurrence_id"), None if removed else (row.text("outcome"), *(row[name] for name in others))

    rows = stream_table(path, [*own, *map(ColumnSpec, others)])
    entries, stated = collect(path, rows, ("outcome", *others), entry, "occurrence")
    return Listing(path.name, "cohort", entries, identified_by, stated)


def removes(row: Row, column: str) -> bool:
    """A row with a reason and no outcome says why its occurrence was removed."""
    return row.has("reason") and not row[column] and is_reason(row["reason"])


def collect(
    path: Path,
    rows: Iterable[Row],
    columns: tuple[str, ...],
    entry: Callable[[Row], tuple[str, State | None]],
    noun: str,
    on_repeat: Callable[[Row, State | None, State | None, int], None] | None = None,
) -> tuple[Entries, dict[str, Stated]]:
    """The entries of rows that have the `GROUNDS` columns, and the reasons that they state.

    `entry` gives no state for a row that only says why its occurrence was removed. A repeated id is refused, unless
    `on_repeat`, given the row, both states and the first row's number, lets it pass.
    """
    states: dict[str, State | None] = {}
    numbers: dict[str, int] = {}
    stated = {}
    for row in rows:
        key, state = entry(row)
        if key in states:
            if on_repeat is None:
                raise row.error(f'the {noun} id "{key}" is repeated from row {numbers[key]}. Give each its own id.')
            on_repeat(row, states[key], state, numbers[key])
            continue
        states[key], numbers[key] = state, row.number
        if row.verbatim("reason") or row.verbatim("by"):
            stated[key] = Stated(row["reason"], row["by"], row.where)
    present = {key: state for key, state in states.items() if state is not None}
    if not present:
        raise InputError(f"{at(path)}: it lists no {noun}. Add a row for each.")
    return Entries(columns, present), stated
