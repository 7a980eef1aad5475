"""A frozen version's judgments as they stand now, and the text for which each was given."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.evaluation.judgments import LabelEntry, Places, labels_of
from workbench.lineage.appending import changes_of
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import lineage_for, pooled_regime
from workbench.lineage.references import pool_cohort
from workbench.store.carries import Carry
from workbench.store.pools import Batch, Label, Pool, Undo
from workbench.store.protocols import FrozenProtocol, versions_of
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding


class Standing(NamedTuple):
    lineage: Lineage
    #: With the corrections and pools that were closed since the protocol was frozen.
    version: Binding
    #: Each label, with the digest of the snapshot for which it was given.
    labels: dict[LabelEntry, str]
    #: The snapshot with which their regime began.
    snapshot: str


def standing_labels(store: Store, frozen: FrozenProtocol) -> Standing | None:
    """A protocol may have been frozen on a new text with its old labels, so they need not be for its own snapshot."""
    pinned, ledger = frozen.judgments.binding if frozen.judgments else None, Ledger(store)
    regime = pinned.regime if pinned else pooled_regime(store, frozen)
    lineage = lineage_for(ledger, pinned.cohort if pinned else pool_cohort(frozen.questions.binding), regime, pinned)
    if lineage is None:
        return None
    version, _ = lineage.corrected(regime if regime in lineage.regimes else lineage.regimes[0], ledger.present)
    texts = _texts(store, frozen)
    history = [each for each in lineage.history(version) if each.manifest.regime == version.manifest.regime]
    first = text = next((texts[each.digest] for each in history if each.digest in texts), frozen.corpus.snapshot)
    given: dict[str, str] = {}
    for each in history[1:]:
        text = texts.get(each.digest, text)
        given |= {change.occurrence_id: text for change in changes_of(store, each) if change.reason != "merge"}
    binding = version.bind("corrected-as-of", ledger.present)
    labels = labels_of(store, binding, pinned)
    # A quotation is found anew at each freeze, and `labels_of` gives it where the pinned version has it.
    quoted = {label.occurrence_id for label in labels_of(store, pinned) if label.quotation}
    given |= dict.fromkeys(quoted, texts.get(pinned.digest, first) if pinned else first)
    return Standing(lineage, binding, {label: given.get(label.occurrence_id, first) for label in labels}, first)


def unclosed_labels(store: Store, frozen: FrozenProtocol, closed: Sequence[LabelEntry]) -> list[LabelEntry]:
    """Pairs that were graded in a pool of the version's questions and units, and that no judgment covers yet."""
    pools = {
        digest
        for digest, pool in store.records(Pool).items()
        if pool.snapshot == frozen.corpus.snapshot and store.record(FrozenProtocol, pool.protocol).name == frozen.name
    }
    if not pools:
        return []
    undone = {undo.label for undo in store.records(Undo).values()}
    labels = {key: label for key, label in store.records(Label).items() if label.pool in pools and key not in undone}
    done = {key for label in labels.values() for key in label.replaces}
    done |= {key for batch in store.records(Batch).values() for key in batch.labels}
    places = Places(Snapshot(store, frozen.corpus.snapshot))
    judged = {(label.question_id, unit_id) for label in closed for unit_id in places.units_of(label, frozen.extent)}
    pairs = {
        (label.question_id, label.unit_id): label.grade
        for key, label in labels.items()
        if key not in done and label.grade is not None
    }
    return [LabelEntry(str(grade), *pair) for pair, grade in pairs.items() if pair not in judged]


def _texts(store: Store, frozen: FrozenProtocol) -> dict[str, str]:
    """By version of a manifest, the snapshot with which it was first used."""
    pinning = reversed(versions_of(store, frozen.name).values())
    texts = {each.judgments.binding.digest: each.corpus.snapshot for each in pinning if each.judgments}
    texts |= {batch.manifest: store.record(Pool, batch.pool).snapshot for batch in store.records(Batch).values()}
    return texts | {carry.manifest: carry.snapshot for carry in store.records(Carry).values()}
