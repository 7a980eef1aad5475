"""What a new version may not be. These rules apply when it is written, so a stored version never fails them."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from workbench.errors import InputError
from workbench.lineage.entries import Change, Entries, load_changes
from workbench.lineage.graph import Lineage
from workbench.lineage.identity import SAME_COHORT_SHARE, kept_occurrences, renames, returns, same_name
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.store.store import Store

#: Fewer entries than this are too few to show a pattern: a correction may replace or regrade them all.
FEW = 5
#: An outcome has been renamed where this share of its entries take one and the same other outcome,
RENAMED_SHARE = 0.9
#: and that is a change of scale where it moves at least this many entries.
RENAMED_ENTRIES = 10

_NEW_COHORT = "Give it a name of its own: `cohort` in a protocol, or `workbench manifest close --cohort`."
_NEW_REGIME = "name a new regime (`regime` in a protocol, or `workbench manifest replace --regime`)"


def require_own_names(ledger: Ledger, cohort: str, regime: str) -> None:
    """A name that differs from another only in case, accents or punctuation is that name, typed otherwise."""
    own = ledger.of_cohort(cohort)
    for lineage in own:
        for known in lineage.regimes:
            if known != regime and same_name(known, regime):
                raise InputError(
                    f'"{cohort}" already has the regime "{known}", and "{regime}" is only another spelling of it. '
                    f'Write "{known}"; or, if the rules have changed, give them a name that differs in more.'
                )
    for lineage in () if own else ledger.lineages.values():
        if same_name(lineage.cohort, cohort):
            raise InputError(
                f'This study already has the cohort "{lineage.cohort}", and "{cohort}" is only another spelling of '
                f"it. To correct it, use `workbench manifest replace {lineage.lineage_id} FILE --supersedes "
                f"{lineage.heads()[-1].manifest.version}`. Another cohort needs a name that differs in more."
            )


def require_same_cohort(store: Store, lineage: Lineage, listing: Listing, old: Entries, regime: str) -> None:
    """Refuses a replacement that keeps fewer occurrences than half of the smaller of the two versions.

    One that adds entries is also compared with the regime's largest version, so that a cohort cannot be emptied in one
    step and filled with another in the next. New rules may change who belongs, so a new regime need keep only one.
    """
    new = listing.entries
    if old and not kept_occurrences(old, new, listing.identified_by):
        raise InputError(
            f'{listing.source} shares no occurrence with "{lineage.cohort}", so it is a new cohort and not a '
            f"correction. {_NEW_COHORT}"
        )
    earlier = [version.manifest for version in lineage.versions.values() if version.manifest.regime == regime]
    if not earlier:
        return
    largest = max(reversed(earlier), key=lambda manifest: manifest.entry_count)
    adds = not new.states.keys() <= old.states.keys()
    for before in [old, Entries.load(store, largest.entries)] if adds and largest.entry_count > len(old) else [old]:
        kept = kept_occurrences(before, new, listing.identified_by)
        if len(before) >= FEW and kept < SAME_COHORT_SHARE * min(len(before), len(new)):
            raise InputError(
                f'{listing.source} keeps {kept:,} of the {len(before):,} occurrences that "{lineage.cohort}" has had, '
                f"and brings {len(new) - kept:,} others, so it is a new cohort and not a correction. {_NEW_COHORT} "
                f"If the rules for who belongs have changed, {_NEW_REGIME}."
            )


def require_same_scale(listing: Listing, old: Entries) -> None:
    """Refuses outcomes that were renamed, rescaled or all given anew: that changes the rules."""
    moves: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key in old.states.keys() & listing.entries.states.keys():
        moves[old.states[key][0]][listing.entries.states[key][0]] += 1
    changed = {(was, now): count for was, after in moves.items() for now, count in after.items() if was != now}
    kept, count = sum(after.total() for after in moves.values()), sum(changed.values())
    renamed = sum(moved for (was, _), moved in changed.items() if moved >= RENAMED_SHARE * moves[was].total())
    new_outcomes = {now for _, now in changed} - old.outcomes().keys()
    if count == kept and len(old.outcomes()) == len(changed) == 2 and {move[::-1] for move in changed} == set(changed):
        # Yes and no were entered the wrong way round, and the scale is still yes and no.
        return
    if renamed >= RENAMED_ENTRIES or (count >= FEW and (count == kept or (new_outcomes and count > kept / 2))):
        commonest = sorted(changed, key=lambda move: (-changed[move], move))[:4]
        examples = ", ".join(f"{changed[was, now]:,} from {was} to {now}" for was, now in commonest)
        raise InputError(
            f"{listing.source} changes {count:,} of {kept:,} outcomes ({examples}). That is a change of the scale or "
            f"the rules, and not {count:,} corrections: {_NEW_REGIME}. Results under it are new evidence."
        )


def require_own_ids(
    store: Store, lineage: Lineage, listing: Listing, changes: Sequence[Change], olds: Mapping[str, Entries]
) -> None:
    added = [one for one in changes if all(one.occurrence_id not in old.states for old in olds.values())]
    if not added:
        return
    stored = (load_changes(store, version.manifest.changes) for version in lineage.versions.values())
    past = [change for by_parent in stored for made in by_parent.values() for change in made]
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
