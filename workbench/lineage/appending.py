"""Closing a manifest and replacing one, with all that must be refused. Call these under the store's lock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from workbench.errors import InputError
from workbench.lineage.entries import Change, Entries, delta, list_changes, load_changes, summarise, write_changes
from workbench.lineage.graph import Lineage, listed
from workbench.lineage.identity import renames, returns, shares_occurrences
from workbench.lineage.ledger import Ledger
from workbench.lineage.manifest import Kind, Manifest, Version, lineage_id_of
from workbench.lineage.reasons import Grounds, Stated
from workbench.store.store import Store


@dataclass(frozen=True)
class Listing:
    """Entries that are not yet a version, as a file or a batch of labels gives them."""

    #: For messages.
    source: str
    kind: Kind
    entries: Entries
    identified_by: Sequence[str] = ()
    stated: Mapping[str, Stated] = field(default_factory=dict)


def close(
    ledger: Ledger, listing: Listing, cohort: str, regime: str, effective: datetime | str | None = None
) -> Version:
    """Version 1 of a new lineage. Closing the same entries again returns it, and appends nothing."""
    for lineage in ledger.of_cohort(cohort, regime):
        head = lineage.head()
        if head is lineage.first and Entries.load(ledger.store, head.manifest.entries) == listing.entries:
            return head
        raise InputError(
            f'{listing.source}: "{cohort}" already has a lineage under the regime "{regime}", and a correction is not '
            f"a new one. Use `workbench manifest replace {lineage.lineage_id} FILE --supersedes "
            f"{head.manifest.version}`, or name another cohort."
        )
    if not (cohort.strip() and regime.strip()):
        raise InputError("A manifest needs the names of its cohort and its regime, and one of them is empty.")
    effective_at = ledger.instant(effective)
    manifest = _manifest(ledger.store, listing, lineage_id_of(cohort, regime), cohort, regime, [], None, "")
    return ledger.append(manifest, effective_at)


def replace(
    ledger: Ledger,
    lineage: Lineage,
    listing: Listing,
    parents: Sequence[Version],
    grounds: Grounds,
    *,
    regime: str | None = None,
    effective: datetime | str | None = None,
) -> Version:
    """Appends the version that supersedes `parents`, which must be every version that nothing supersedes yet."""
    store, effective_at = ledger.store, ledger.instant(effective)
    _require_heads(lineage, parents)
    regime = _regime(ledger, lineage, parents, regime)
    olds = {parent.digest: Entries.load(store, parent.manifest.entries) for parent in parents}
    _require_same_cohort(lineage, listing, list(olds.values()))
    changes = {parent.digest: _explained(listing, parent, olds, grounds, regime) for parent in parents}
    if len(parents) == 1 and not changes[parents[0].digest] and regime == parents[0].manifest.regime:
        raise InputError(f"{listing.source} has the same entries as {parents[0]}, so there is nothing to replace.")
    _require_own_ids(store, lineage, listing, [change for made in changes.values() for change in made], olds)
    stored = write_changes(store, changes)
    manifest = _manifest(store, listing, lineage.lineage_id, lineage.cohort, regime, parents, stored, grounds.note)
    return ledger.append(manifest, effective_at)


def changes_of(store: Store, version: Version) -> list[Change]:
    """What a version changed, against each version that it supersedes."""
    return [change for made in load_changes(store, version.manifest.changes).values() for change in made]


def _manifest(
    store: Store,
    listing: Listing,
    lineage_id: str,
    cohort: str,
    regime: str,
    parents: Sequence[Version],
    changes: str | None,
    note: str,
) -> Manifest:
    return Manifest(
        lineage_id=lineage_id,
        kind=listing.kind,
        cohort=cohort,
        regime=regime,
        version=1 + max((parent.manifest.version for parent in parents), default=0),
        supersedes=sorted(parent.digest for parent in parents),
        entry_count=len(listing.entries),
        outcomes=listing.entries.outcomes(),
        identified_by=list(listing.identified_by),
        entries=listing.entries.write(store, f'entries of "{cohort}"'),
        changes=changes,
        note=note,
    )


def _require_heads(lineage: Lineage, parents: Sequence[Version]) -> None:
    lineage.require_sound()
    heads = lineage.heads()
    if superseded := [parent for parent in parents if parent not in heads]:
        raise InputError(
            f'"{lineage.cohort}" {superseded[0]} has already been superseded, and the lineage now ends at '
            f"{listed(heads)}. See `workbench manifest diff {lineage.lineage_id}`, take those changes in, and "
            "supersede that instead."
        )
    if len(parents) < len(heads):
        raise InputError(lineage.describe_fork(heads) if parents else "Name the version to supersede: --supersedes.")


def _regime(ledger: Ledger, lineage: Lineage, parents: Sequence[Version], stated: str | None) -> str:
    """A regime is one unbroken stretch of one lineage, so that a cohort and a regime name one denominator."""
    current = sorted({parent.manifest.regime for parent in parents})
    regime = (stated or "").strip() or (current[0] if len(current) == 1 else "")
    if regime in current:
        return regime
    if len(parents) > 1:
        raise InputError(f"A resolving version keeps the regime of one side. Give --regime {' or '.join(current)}.")
    if ledger.of_cohort(lineage.cohort, regime):
        raise InputError(
            f'"{lineage.cohort}" has had the regime "{regime}" before, and {parents[0]} is under "{current[0]}". '
            "A regime that has ended takes no more versions: name the present one, or give the rules a new name."
        )
    return regime


def _require_same_cohort(lineage: Lineage, listing: Listing, olds: Sequence[Entries]) -> None:
    if not any(shares_occurrences(old, listing.entries, listing.identified_by) for old in olds):
        raise InputError(
            f'{listing.source} shares no occurrence with "{lineage.cohort}", so it is a new cohort and not a '
            "correction. Give it a name of its own: `cohort` in a protocol, or `workbench manifest close --cohort`."
        )


def _explained(
    listing: Listing, parent: Version, olds: Mapping[str, Entries], grounds: Grounds, regime: str
) -> list[Change]:
    new_regime = regime != parent.manifest.regime

    def implied(change: Change) -> str:
        taken = any(old.states.get(change.occurrence_id) == change.after for old in olds.values())
        return "merge" if taken else "new-regime" if new_regime else ""

    changes = [grounds.explain(change, implied(change)) for change in delta(olds[parent.digest], listing.entries)]
    if unexplained := [change for change in changes if not change.reason]:
        raise InputError(
            f'{listing.source} differs from "{parent.manifest.cohort}" {parent}: {summarise(unexplained)}.\n'
            f"{list_changes(unexplained, listing.entries.columns)}\n"
            "Each change needs a reason: give --reason, or a `reason` column."
        )
    if not new_regime and any(change.reason == "new-regime" for change in changes):
        raise InputError(f'The reason is "new-regime", but the regime is still "{regime}". Name the new one.')
    return changes


def _require_own_ids(
    store: Store, lineage: Lineage, listing: Listing, changes: Sequence[Change], olds: Mapping[str, Entries]
) -> None:
    added = [one for one in changes if all(one.occurrence_id not in old.states for old in olds.values())]
    if not added:
        return
    past = [change for version in lineage.versions.values() for change in changes_of(store, version)]
    for new, old in returns(added, [*past, *changes], listing.entries.columns, listing.identified_by):
        raise InputError(
            f'{listing.source}: "{new.occurrence_id}" is the occurrence "{old.occurrence_id}" ({old.kind}, '
            f'{old.reason}) coming back under a new id. An occurrence keeps its id: call it "{old.occurrence_id}".'
        )
    if listing.identified_by or len(olds) > 1:
        return
    for new, old in renames(changes, past):
        raise InputError(
            f'{listing.source}: "{new.occurrence_id}" looks like the corrected occurrence "{old.occurrence_id}" coming '
            'back under a new id. Keep that id; or, if it is another occurrence, give it the reason "late-entry".'
        )
