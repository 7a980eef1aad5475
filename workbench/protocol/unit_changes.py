"""A protocol's next version keeps its units where it can, and where it cannot, loses no label in silence."""

from collections.abc import Iterator, Sequence
from shlex import quote

from workbench.corpus.counterparts import Counterparts, Move
from workbench.display import plural
from workbench.errors import InputError
from workbench.evaluation.judgments import LabelEntry, Places, labels_of
from workbench.lineage.entries import Entries
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import lineage_for
from workbench.lineage.references import pool_cohort
from workbench.protocol.derive import derive_snapshot
from workbench.protocol.draft import Draft
from workbench.protocol.drift import same_units
from workbench.protocol.lookup import listed
from workbench.store.pools import Label, Pool, Undo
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


def standing_labels(store: Store, frozen: FrozenProtocol) -> list[LabelEntry]:
    """A version's judgments as they now stand, with the corrections and pools that were closed since it was frozen."""
    pinned = frozen.judgments.binding if frozen.judgments else None
    ledger = Ledger(store)
    if pinned:
        version, _ = ledger.lineages[pinned.lineage_id].corrected(pinned.regime, ledger.present)
        return labels_of(store, version.bind("corrected-as-of", ledger.present), pinned)
    lineage = lineage_for(ledger, pool_cohort(frozen.questions.binding), None, None)
    states = Entries.load(store, lineage.head().manifest.entries).states.values() if lineage else ()
    return list(map(LabelEntry._make, states))


def unclosed_labels(store: Store, frozen: FrozenProtocol, closed: Sequence[LabelEntry]) -> list[LabelEntry]:
    """Pairs that were graded in a pool of the version's questions and units, and that no judgment covers yet."""
    pools = {
        digest
        for digest, pool in store.records(Pool).items()
        if pool.snapshot == frozen.corpus.snapshot and store.record(FrozenProtocol, pool.protocol).name == frozen.name
    }
    undone = {undo.label for undo in store.records(Undo).values()}
    labels = {key: label for key, label in store.records(Label).items() if label.pool in pools and key not in undone}
    replaced = {key for label in labels.values() for key in label.replaces}
    places = Places(Snapshot(store, frozen.corpus.snapshot))
    judged = {(label.question_id, unit_id) for label in closed for unit_id in places.units_of(label, frozen.extent)}
    pairs = {
        (label.question_id, label.unit_id): label.grade
        for key, label in labels.items()
        if key not in replaced and label.grade is not None
    }
    return [LabelEntry(str(grade), *pair) for pair, grade in pairs.items() if pair not in judged]


def require_no_loss(
    store: PendingStore,
    draft: Draft,
    previous: FrozenProtocol,
    pinned: Binding | None,
    units: Counterparts,
    refresh: bool,
) -> None:
    """Raises `InputError` if labels that the next version goes on using would name no unit, or other text.

    Judgments of another cohort or regime are taken to be written for the new units.
    """
    before = previous.judgments.binding if previous.judgments else None
    if pinned and before and (pinned.lineage_id, pinned.regime) != (before.lineage_id, before.regime):
        return
    if pinned and not before and pinned.cohort != pool_cohort(previous.questions.binding):
        return
    # Where the file was edited, this is already the edited version.
    labels = standing_labels(store, previous)
    earlier = {
        label.occurrence_id for label in (*labels_of(store, before), *standing_labels(store.committed, previous))
    }
    labels = [label for label in labels if label.occurrence_id in earlier and not label.quotation]
    lost = list(_lost([*labels, *unclosed_labels(store, previous, labels)], units, refresh))
    if not lost:
        return
    named = quote(str(draft.file.path))
    stay = (
        "leave out --refresh" if refresh and same_units(draft, previous) else "undo the change to [corpus] or its files"
    )
    raise InputError(
        f"Nothing was frozen: {plural(len(lost), 'label')} would name no unit, or other text. The first, for question "
        f'"{lost[0].question_id}", names {lost[0].place}.\n'
        + (f"{describe_moves(moves, units.old)}\n" if (moves := list(units.moves())) else "")
        + f"To keep the units of version {previous.version}, {stay}. To take the labels to the new units, run "
        f"`workbench carry {named} -o FILE.csv`; with --json it lists every id."
    )


def _lost(labels: Sequence[LabelEntry], units: Counterparts, refresh: bool) -> Iterator[LabelEntry]:
    """Outside a refresh, labels that an edit to their own text makes stale are left to the notices."""
    old, new = Places(units.old), Places(units.new)
    for label in labels:
        if old.unit_of(label) is None or (units.keeps(label.unit_id) if label.unit_id else new.unit_of(label)):
            continue
        document_id = label.document_id or units.old.unit(units.old.positions[label.unit_id]).document_id
        if refresh or units.is_unedited(document_id) or (label.unit_id and units.holders(label.unit_id)):
            yield label
