"""Writing a manifest as the table that `manifest replace` and `freeze` read."""

import shlex
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from workbench.cards.writing import write_rows
from workbench.display import plural
from workbench.errors import InputError, at
from workbench.lineage.entries import State
from workbench.lineage.ledger import Ledger
from workbench.lineage.merging import merge
from workbench.lineage.views import view
from workbench.runs.destinations import Exported, check_destination
from workbench.store.carries import CARRIED
from workbench.store.digests import short
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike, open_study

Row = dict[str, str]
#: For each kind, the column whose empty cell marks a removed entry.
_OUTCOME = {"cohort": "outcome", "questions": "text", "judgments": "grade"}
_OF_TWO_REGIMES = "The sides are under different regimes. Check that each outcome holds under the one that you keep."
_OF_TWO_TEXTS = (
    "One side was carried to a new text, and the other side's labels were not. In this table they lie on whatever now "
    "has their ids. Withdraw or correct each row on a unit that `workbench changes OLD NEW` lists."
)


def export_manifest(
    lineage: str,
    output: Path | str,
    *,
    as_recorded: RunLike | datetime | None = None,
    corrected_as_of: datetime | str | None = None,
    regime: str | None = None,
    merged: bool = False,
    study: StudyLike = None,
) -> Exported:
    """Writes one version of a lineage as a table, to be edited and given to `replace_manifest`.

    Args:
        lineage: The lineage's id, or the name of its cohort.
        output: A new CSV, TSV, XLSX or JSON Lines file.
        as_recorded: A run, for the version that it used. Or a time, for the version that was in force and known then.
        corrected_as_of: A time, or "now", for the version with all corrections up to then.
        regime: With `corrected_as_of`, the regime whose corrections to follow. By default the first.
        merged: Write the sides of a fork together, in place of one version. Where they conflict, each side has a row,
            and you must delete all but one before the file can be read.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.export_manifest("sample-judgments", "labels.csv", corrected_as_of="now").files[0].name
    'labels.csv'
    """
    store, path = open_study(study).store, Path(output)
    check_destination(path, store)
    if path.exists():
        raise InputError(f"{at(path)} exists already, and may hold your edits. Name a new file.")
    if merged and (as_recorded, corrected_as_of, regime) != (None, None, None):
        raise InputError("--merged takes the sides of a fork as they are now. Give no view or regime with it.")
    if merged:
        rows, notices = _merged(Ledger.settled(store), lineage, path)
    else:
        seen = view(lineage, as_recorded=as_recorded, corrected_as_of=corrected_as_of, regime=regime, study=study)
        kind, columns = seen.version.manifest.kind, seen.entries.columns
        rows = [_row(kind, columns, key, state) for key, state in seen.entries.states.items()]
        notices = [f"It holds {seen.binding}.", *seen.notices]
    if not rows:
        raise InputError(f'"{lineage}" has no entry in this version, so there is nothing to write.')
    write_rows(path, rows)
    return Exported(path.suffix.lower().removeprefix("."), [path], notices)


def _merged(ledger: Ledger, name: str, path: Path) -> tuple[list[Row], list[str]]:
    lineage = ledger.find(name)
    ledger.require_complete(lineage.cohort)
    heads, kind = lineage.heads(), lineage.kind
    if len(heads) == 1:
        raise InputError(f'"{lineage.cohort}" has no fork to merge. Name a view, such as --corrected-as-of now.')
    entries, conflicts = merge(ledger.store, lineage)
    rows = []
    for key, conflict in conflicts.items():
        # A side that removed the occurrence has no values of its own, and the row must still say which one it is.
        present = next(state for _, state in conflict.sides if state)
        for state, version in {state: version for version, state in conflict.sides}.items():
            removal = {} if state else {_OUTCOME[kind]: "", "reason": "withdrawn"}
            rows.append(_row(kind, entries.columns, key, state or present) | removal | {"conflict": str(version)})
    extra = {"conflict": ""} if conflicts else {}
    rows += [_row(kind, entries.columns, key, s) | extra for key, s in entries.states.items() if key not in conflicts]
    options = " ".join(f"--supersedes {short(head.digest)}" for head in heads)
    notices, regimes = [], {head.manifest.regime for head in heads}
    if len(regimes) > 1:
        newest = max(regimes, key=lineage.regimes.index)
        options += f" --regime {shlex.quote(newest)}"
        notices.append(_OF_TWO_TEXTS if CARRIED in newest else _OF_TWO_REGIMES)
    notices.append(f"Then: workbench manifest replace {lineage.lineage_id} {shlex.quote(str(path))} {options}")
    if conflicts:
        notices.insert(
            0,
            f"The sides conflict on {plural(len(conflicts), 'occurrence')}. Those come first, with a row for each side "
            "and its version under `conflict`. Keep one row of each.",
        )
    return rows, notices


def _row(kind: str, columns: Sequence[str], key: str, state: State) -> Row:
    """In the columns of the file that this kind is read from, with room for a reason."""
    cells = dict(zip(columns, state, strict=True))
    if kind == "cohort":
        return {"occurrence_id": key, **cells, "reason": ""}
    outcome = cells.pop("outcome")
    own = {"question_id": key, **cells} if kind == "questions" else {**cells, "grade": outcome}
    return own | {"reason": ""}
