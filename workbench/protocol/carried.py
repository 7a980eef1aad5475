"""Pinning carried judgments, while the protocol still names the file or the version that they were carried from."""

from pathlib import Path
from typing import NamedTuple

from workbench.errors import CheckError, InputError, at
from workbench.lineage.entries import Entries
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import Pin, bind
from workbench.lineage.references import missing_carries
from workbench.protocol.cohorts import pin_judgments
from workbench.protocol.draft import Draft
from workbench.protocol.question_files import read_judgments
from workbench.store.carries import Carry, carried_labels, statement, statement_of
from workbench.store.protocols import FrozenProtocol
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store


class _Applying(NamedTuple):
    carry: Carry
    #: Whether the protocol names its judgments as it did when they were carried.
    as_then: bool


def waiting_carry(store: Store, previous: FrozenProtocol) -> bool:
    """Whether the version was frozen with its old labels, and they have been carried to its text since."""
    return any(_leads_on(carry, previous) for carry in _carries(store, previous.corpus.snapshot))


def pin_labels(store: Store, draft: Draft, snapshot: Snapshot, reason: str, previous: FrozenProtocol | None) -> Pin:
    """The judgments that `[judgments]` names, or those that were carried from them."""
    judged, path, ledger = draft.spec.judgments, draft.path("judgments.path"), Ledger(store)
    assert judged is not None
    stated = judged.model_dump(include={"cohort", "regime", "version", "extent"})
    pinned = previous.judgments.binding if previous and previous.judgments else None
    applying = _applying(store, draft, snapshot, previous)
    if applying is None:
        if pinned and pinned.lineage_id in ledger.lineages:
            for problem in missing_carries(store, ledger.lineages[pinned.lineage_id]):
                raise CheckError(problem)
        return pin_judgments(store, path, snapshot, **stated, reason=reason, previous=pinned)
    carry, lineage = applying.carry, ledger.lineages[applying.carry.lineage_id]
    is_new = not pinned or pinned.regime != carry.regime
    if is_new or pinned is None:
        pinned = bind(ledger, lineage.versions[carry.manifest], None)
    if applying.as_then:
        notice = f'The judgments are those that were carried: "{carry.cohort}" version {pinned.version}.'
        return Pin(bind(ledger, lineage.versions[pinned.digest], pinned), [notice] if is_new else [])
    if path:
        standing, _ = lineage.corrected(carry.regime, ledger.present)
        _require_new_text(store, path, carry, Entries.load(store, standing.manifest.entries), snapshot, draft)
    stated["regime"] = None
    return pin_judgments(store, path, snapshot, **stated, reason=reason, previous=pinned)


def _applying(store: Store, draft: Draft, snapshot: Snapshot, previous: FrozenProtocol | None) -> _Applying | None:
    """A carry to this text from the protocol's judgments; or else the one from which its last version has them."""
    judged, every = draft.spec.judgments, list(store.records(Carry).values())
    assert judged is not None
    file = next((file.digest for file in draft.inputs if file.key == "judgments.path"), None) if every else None
    stated = statement(file, judged.cohort, judged.version)
    pinned = previous.judgments.binding if previous and previous.judgments else None
    to_here = _carries(store, snapshot.digest)
    candidates = [
        *(carry for carry in to_here if previous and _leads_on(carry, previous)),
        *(carry for carry in every if pinned and (carry.cohort, carry.regime) == (pinned.cohort, pinned.regime)),
        *(carry for carry in to_here if not pinned and carry.statement == stated),
    ]
    for carry in candidates:
        # If the protocol names another cohort or regime, the user has started afresh: use no carried labels.
        regimes = (None, carry.regime, store.record(FrozenProtocol, carry.protocol).settings.get("judgments.regime"))
        if judged.cohort in (None, carry.cohort) and judged.regime in regimes:
            same = previous and pinned and pinned.regime == carry.regime and stated == statement_of(previous)
            return _Applying(
                carry, bool(same) or (stated == carry.statement and not (pinned and pinned.regime == carry.regime))
            )
    return None


def _carries(store: Store, snapshot: str) -> list[Carry]:
    return [carry for carry in store.records(Carry).values() if carry.snapshot == snapshot]


def _leads_on(carry: Carry, frozen: FrozenProtocol) -> bool:
    pinned = frozen.judgments.binding if frozen.judgments else None
    return pinned is not None and (pinned.cohort, pinned.regime) == (carry.cohort, carry.old_regime)


def _require_new_text(
    store: Store, path: Path, carry: Carry, standing: Entries, snapshot: Snapshot, draft: Draft
) -> None:
    """Refuses an edited copy of the old file, which would put old labels on whatever now has their ids."""
    old_file = [
        file.name for file in store.record(FrozenProtocol, carry.protocol).inputs if file.key == "judgments.path"
    ]
    if path.name not in old_file or draft.spec.judgments is None:
        return
    advice = (
        "These judgments were carried to a new text, and this file is still written for the old. `workbench carry "
        "PROTOCOL -o FILE.csv` writes the carried labels: make your changes there, and name that file in the protocol."
    )
    try:
        listed = read_judgments(path, snapshot, draft.spec.judgments.extent).entries.states
    except InputError as error:
        raise InputError(f"{error}\n{advice}") from error
    for label in carried_labels(store, carry):
        if any(key in listed and key not in standing.states for key in label.old_occurrences):
            raise InputError(
                f'{at(path)}: it has the old label of "{label.question_id}" on {label.old_unit_id}. {advice}'
            )
