"""A protocol's next version keeps its units where it can, and where it cannot, loses no label in silence."""

from collections.abc import Sequence

from workbench.corpus.counterparts import Move
from workbench.display import plural
from workbench.errors import InputError
from workbench.evaluation.judgments import labels_of
from workbench.protocol.derive import derive_snapshot
from workbench.protocol.draft import Draft
from workbench.protocol.drift import same_units
from workbench.protocol.following import Followed, Follower, count_states
from workbench.protocol.lookup import listed
from workbench.protocol.standing_labels import standing_labels, unclosed_labels
from workbench.store.carries import Carry
from workbench.store.protocols import FrozenProtocol, heads_of, versions_of
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore, Store
from workbench.store.views import Binding

#: The moves that a message shows.
_SHOWN = 5


def kept_snapshot(store: Store, draft: Draft, previous: FrozenProtocol | None) -> Snapshot | None:
    """The last version's units, if all that they were made from is as it was."""
    if previous is None or not same_units(draft, previous):
        return None
    snapshot = Snapshot(store, previous.corpus.snapshot)
    # Put again, so that the new version lists them among its objects.
    for item in previous.objects:
        if item.digest == snapshot.digest or item.digest in snapshot.index.parts.values():
            store.put(store.get(item.digest, item.name), item.name, holds_source_text=item.holds_source_text)
    return snapshot


def draft_snapshot(store: PendingStore, draft: Draft) -> Snapshot:
    """The units that freezing the file would use."""
    versions = versions_of(store, draft.name)
    heads = heads_of(versions)
    return kept_snapshot(store, draft, versions[heads[-1]] if heads else None) or derive_snapshot(store, draft)


def describe_moves(moves: Sequence[Move], old: Snapshot) -> str:
    """The counts, and the first few."""
    states = {"lie in other units": sum(bool(move.unit_ids) for move in moves)}
    states["were not found"] = len(moves) - states["lie in other units"]
    counts = ", ".join(f"{count:,} {state}" for state, count in states.items() if count)
    lines = [*map(str, moves[:_SHOWN]), *([f"and {len(moves) - _SHOWN:,} more"] if len(moves) > _SHOWN else [])]
    return f"{len(moves):,} of {plural(len(old), 'unit id')} no longer name the same text ({counts}):\n{listed(lines)}"


def check_labels(
    store: PendingStore,
    draft: Draft,
    previous: FrozenProtocol,
    pinned: Binding | None,
    follower: Follower,
    refresh: bool,
) -> list[str]:
    """Says how many of the labels that the next version goes on using are stale, and how many of those would carry.

    Raises `InputError` if one would name no unit, or other text, though no edit of its own text explains that.
    Judgments of another cohort or regime are taken to be written for the new units.
    """
    standing, snapshot = standing_labels(store.committed, previous), previous.corpus.snapshot
    labels, notices = dict(standing.labels) if standing else {}, list[str]()
    if pinned:
        before = standing.version if standing else None
        if not before or (pinned.lineage_id, pinned.regime) != (before.lineage_id, before.regime):
            return []
        # Where the file was edited, the labels that it has dropped or found anew are not stale.
        edited = standing_labels(store, previous)
        kept = {label.occurrence_id for label in edited.labels} if edited else set()
        found = {
            label.occurrence_id for label in labels_of(store, pinned) if label.quotation and follower.new.unit_of(label)
        }
        quoted = {label: text for label, text in labels.items() if label.occurrence_id in found}
        notices += _amended_quotations(follower.follow(quoted, snapshot)[0])
        kept -= found
        labels = {label: text for label, text in labels.items() if label.occurrence_id in kept}
    elif standing and any(
        (carry.old_manifest, carry.snapshot) == (standing.version.digest, follower.new.snapshot.digest)
        for carry in store.records(Carry).values()
    ):
        return []
    unclosed = unclosed_labels(store, previous, list(standing.labels) if standing else [])
    followed, _ = follower.follow(labels | dict.fromkeys(unclosed, snapshot), snapshot)
    stale = [each for each in followed if each.old != each.new]
    if lost := [each.old[0] for each in stale if _is_lost(each, follower, refresh)]:
        units, kept_units = follower.units(snapshot), refresh and same_units(draft, previous)
        raise InputError(
            f"Nothing was frozen: {plural(len(lost), 'label')} would name no unit, or other text. The first, for "
            f'question "{lost[0].question_id}", names {lost[0].place}.\n'
            + (f"{describe_moves(moves, units.old)}\n" if (moves := list(units.moves())) else "")
            + f"To keep the units of version {previous.version}, "
            + ("leave out --refresh." if kept_units else "undo the change to [corpus] or its files.")
        )
    return [*notices, _advice(draft, followed)] if stale else notices


def _amended_quotations(followed: Sequence[Followed]) -> list[str]:
    """A search still finds "25 days" where the text now has "125 days"."""
    amended = [each.outcome for each in followed if each.outcome.state != "same"]
    if not amended:
        return []
    return [
        f"Check {plural(len(amended), 'quotation')} whose words were amended, and that matched inside a longer word or "
        f'figure, or in another place. The first is for question "{amended[0].question_id}", and lay in '
        f"{amended[0].old_unit_id}."
    ]


def carry_advice(store: Store, draft: Draft, previous: FrozenProtocol, follower: Follower) -> str:
    """For a freeze that was refused: what `carry` would do with the last version's labels, if any is stale."""
    standing, snapshot = standing_labels(store, previous), previous.corpus.snapshot
    labels = standing.labels if standing else {}
    followed, _ = follower.follow(
        labels | dict.fromkeys(unclosed_labels(store, previous, list(labels)), snapshot), snapshot
    )
    return _advice(draft, followed) if any(each.old != each.new for each in followed) else ""


def _advice(draft: Draft, followed: Sequence[Followed]) -> str:
    stale = sum(each.old != each.new for each in followed)
    return (
        f"{plural(stale, 'label')} went stale with the new text. {count_states([each.outcome for each in followed])} "
        f"`workbench carry {draft.argument}` carries those on unchanged words; then freeze again."
    )


def _is_lost(label: Followed, follower: Follower, refresh: bool) -> bool:
    """Outside a refresh, a label that an edit makes stale gets a notice, unless its id now names another unit."""
    first, units = label.old[0], follower.units(label.outcome.old_snapshot)
    if first.quotation or (not first.unit_id and follower.new.unit_of(first)):
        return False
    displaced = first.unit_id in units.new.positions and first.unit_id not in label.outcome.unit_ids
    return refresh or displaced or units.is_unedited(units.old.positions[label.outcome.old_unit_id])
