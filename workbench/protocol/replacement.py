"""Closing and replacing manifests from files, outside `freeze`. The user's file is only ever read."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from workbench.errors import InputError
from workbench.lineage import appending
from workbench.lineage.appending import changes_of
from workbench.lineage.entries import Entries
from workbench.lineage.graph import Lineage
from workbench.lineage.history import Appended
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing, read_cohort
from workbench.lineage.overlap import overlaps
from workbench.lineage.reasons import Grounds
from workbench.protocol.cohorts import bind_pages, newest_pinning
from workbench.protocol.question_files import read_judgments, read_questions
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study


def close(
    file: Path | str,
    *,
    cohort: str,
    regime: str,
    keep: Sequence[str] = (),
    identified_by: Sequence[str] = (),
    effective: datetime | str | None = None,
    study: StudyLike = None,
) -> Appended:
    r"""Stores a table of outcomes as version 1 of a new lineage, so that later corrections can be traced.

    Args:
        file: A table with `occurrence_id` and `outcome`.
        cohort: A name for the set of things that the table lists.
        regime: The name of the rules that gave the outcomes.
        keep: Further columns to store. By default there are none.
        identified_by: Columns, also stored, that say which thing a row is, so that it cannot come back under a new id.
        effective: When the version takes effect. By default now.
        study: The study's folder. By default the one that holds the current folder.

    >>> with open("claims.csv", "w") as file:
    ...     print("occurrence_id,outcome", "c1,allowed", "c2,refused", sep="\n", file=file)
    >>> workbench.close_manifest("claims.csv", cohort="claims", regime="rules-2030").version.manifest.outcomes
    {'allowed': 1, 'refused': 1}
    """
    store = open_study(study).store
    listing = read_cohort(Path(file), keep, identified_by)
    for key, row in listing.stated.items():
        if key not in listing.entries.states:
            raise InputError(f'{row.where}: "outcome" is empty, and a first version removes nothing. Fill it in.')
    with store.lock():
        ledger = Ledger(store)
        version = appending.close(ledger, listing, cohort.strip(), regime.strip(), effective)
    lineages = {version.manifest.lineage_id: Lineage([version])}
    notices = overlaps(store, [*(ledger.lineages | lineages).values()], version.manifest.lineage_id)
    return Appended(version, notices=list(notices))


def replace(
    lineage: str,
    file: Path | str,
    *,
    supersedes: Sequence[int | str] | int | str,
    reason: str | None = None,
    regime: str | None = None,
    cohort: str | None = None,
    by: str | None = None,
    note: str = "",
    effective: datetime | str | None = None,
    study: StudyLike = None,
) -> Appended:
    """Appends a corrected table as the next version of a lineage. Of two writers at once, one gets `InputError`.

    Args:
        lineage: The lineage's id, or the name of its cohort.
        file: A table of the whole cohort. One of questions or judgments is read as `freeze` reads it.
        supersedes: The version that it corrects, by number or digest. To resolve a fork, name each side.
        reason: "correction", "late-entry", "withdrawn", "duplicate" or "new-regime". A `reason` column overrides it.
        regime: A new name, if the rules that give the outcomes have changed.
        cohort: The cohort that you mean, as a check. Another than the lineage's is refused.
        by: Who gives the reason. By default `WORKBENCH_AUTHOR`, or your login name.
        note: Free text, kept with the version.
        effective: When the version takes effect. By default now.
        study: The study's folder. By default the one that holds the current folder.

    >>> table = Path("data/sample/judgments.csv")
    >>> _ = table.write_text(table.read_text().replace("q01,ism-chapter-12:12062,1", "q01,ism-chapter-12:12062,2"))
    >>> appended = workbench.replace_manifest("sample-judgments", table, supersedes=1, reason="correction")
    >>> appended.version.manifest.version, len(appended.changes)
    (2, 1)
    """
    store = open_study(study).store
    names = [supersedes] if isinstance(supersedes, int | str) else supersedes
    with store.lock():
        ledger = Ledger(store)
        found = ledger.find(lineage)
        ledger.require_complete(found.cohort)
        if cohort not in (None, found.cohort):
            raise InputError(
                f'{found.lineage_id} is the lineage of "{found.cohort}". "{cohort}" is a new cohort and not a '
                "correction: give it a lineage of its own with `workbench manifest close`."
            )
        parents = {version.digest: version for version in map(found.named, names)}
        listing = _read_like(store, found, Path(file))
        grounds = Grounds.from_code(reason, by, note, listing.stated)
        version = appending.replace(
            ledger, found, listing, list(parents.values()), grounds, regime=regime, effective=effective
        )
    return Appended(version, changes_of(store, version), listing.entries.columns)


def _read_like(store: Store, lineage: Lineage, path: Path) -> Listing:
    if lineage.kind == "questions":
        return read_questions(path)
    if lineage.kind == "judgments":
        frozen = newest_pinning(store, lineage.lineage_id)
        snapshot = Snapshot(store, frozen.corpus.snapshot) if frozen else None
        return bind_pages(
            store, read_judgments(path, snapshot, frozen.extent if frozen else "start"), lineage, snapshot
        )
    first = lineage.first.manifest
    return read_cohort(path, Entries.load(store, first.entries).columns[1:], first.identified_by)
