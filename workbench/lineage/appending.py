"""Closing a manifest and replacing one, with all that must be refused. Call these under the store's lock."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from workbench.errors import InputError
from workbench.lineage.entries import Change, Entries, delta, list_changes, load_changes, summarise, write_changes
from workbench.lineage.graph import Lineage, listed
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.lineage.manifest import Manifest, Version, lineage_id_of
from workbench.lineage.merging import merge
from workbench.lineage.reasons import Grounds
from workbench.lineage.refusals import require_own_ids, require_own_names, require_same_cohort, require_same_scale
from workbench.store.store import Store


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
    require_own_names(ledger, cohort, regime)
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
    old, merged = (olds[parents[0].digest], set[str]()) if len(parents) == 1 else _merged(store, lineage, listing)
    if not listing.from_pool:
        require_same_cohort(store, lineage, listing, old, regime)
        if all(parent.manifest.regime == regime for parent in parents):
            require_same_scale(listing, old)
    changes = {parent.digest: _explained(listing, parent, olds, merged, grounds, regime) for parent in parents}
    if len(parents) == 1 and not changes[parents[0].digest] and regime == parents[0].manifest.regime:
        raise InputError(f"{listing.source} has the same entries as {parents[0]}, so there is nothing to replace.")
    _require_reasons(lineage, listing, changes, resolving=len(parents) > 1)
    if not listing.from_pool:
        require_own_ids(store, lineage, listing, [change for made in changes.values() for change in made], olds)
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
    require_own_names(ledger, lineage.cohort, regime)
    if ledger.of_cohort(lineage.cohort, regime):
        raise InputError(
            f'"{lineage.cohort}" has had the regime "{regime}" before, and {parents[0]} is under "{current[0]}". '
            "A regime that has ended takes no more versions: name the present one, or give the rules a new name."
        )
    return regime


def _merged(store: Store, lineage: Lineage, listing: Listing) -> tuple[Entries, set[str]]:
    """What a resolving version starts from, and the occurrences that it takes from there unchanged.

    In a conflict it may take any side's entry. Anything else drops or undoes somebody's work, and needs a reason.
    """
    entries, conflicts = merge(store, lineage)
    new = listing.entries.states
    chosen = {
        key: new[key] for key, one in conflicts.items() if key in new and any(new[key] == s for _, s in one.sides)
    }
    start = Entries(entries.columns, {**entries.states, **chosen})
    own = {change.occurrence_id for change in delta(start, listing.entries)} | (conflicts.keys() - chosen.keys())
    sides = (Entries.load(store, head.manifest.entries).states for head in lineage.heads())
    return start, {key for side in sides for key in side} - own


def _explained(
    listing: Listing,
    parent: Version,
    olds: Mapping[str, Entries],
    merged: Collection[str],
    grounds: Grounds,
    regime: str,
) -> list[Change]:
    """The changes against one parent. A reason stays empty where none was given or implied."""
    new_regime = regime != parent.manifest.regime

    def explain(change: Change) -> Change:
        if change.occurrence_id in merged:
            return grounds.explain(change)._replace(reason="merge")
        if len(olds) > 1 and change.kind == "removed":
            return grounds.explain_dropping(change)
        return grounds.explain(change, "new-regime" if new_regime else "")

    changes = list(map(explain, delta(olds[parent.digest], listing.entries)))
    if not new_regime and any(change.reason == "new-regime" for change in changes):
        raise InputError(f'The reason is "new-regime", but the regime is still "{regime}". Name the new one.')
    for change in changes:
        if change.occurrence_id not in merged:
            grounds.require_fitting(change, listing.source, resolving=len(olds) > 1)
    return changes


def _require_reasons(
    lineage: Lineage, listing: Listing, changes: Mapping[str, Sequence[Change]], *, resolving: bool
) -> None:
    lacking = {digest: [change for change in made if not change.reason] for digest, made in changes.items()}
    found = "".join(
        f'{listing.source} differs from "{lineage.cohort}" {lineage.versions[digest]}: {summarise(made)}.\n'
        f"{list_changes(made, listing.entries.columns)}\n"
        for digest, made in lacking.items()
        if made
    )
    if found and resolving:
        raise InputError(
            f"{found}Each entry that a resolving version drops or changes needs a reason. To keep the work of every "
            f"side, start from `workbench manifest view {lineage.lineage_id} --merged -o FILE`. To drop an entry, keep "
            "its row with a `reason` and no outcome, or give --reason withdrawn."
        )
    if found:
        raise InputError(f"{found}Each change needs a reason: give --reason, or a `reason` column.")
