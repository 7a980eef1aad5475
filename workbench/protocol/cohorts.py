"""Pinning a protocol's questions and judgments as manifest versions, without the user having to know."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from workbench.errors import InputError
from workbench.evaluation.judgments import QUESTION_COLUMNS, LabelEntry, Places
from workbench.lineage.entries import Entries
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.lineage.pinning import Pin, default_cohort, lineage_for, pin, pin_version
from workbench.protocol.question_files import read_judgments, read_questions
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import NO_QUESTIONS
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding, Extent


def pin_questions(
    store: Store,
    path: Path | None,
    *,
    cohort: str | None = None,
    regime: str | None = None,
    reason: str = "",
    previous: Binding | None = None,
) -> Pin:
    """Closes version 1, finds the version that has these entries, or appends one. `previous` is the last pin.

    Raises `InputError`, showing the delta, where the file has changed and there is no reason.
    Without a file it pins the one empty cohort, so that `cohort` is still free when questions come.
    """
    if path is None:
        empty = Listing("[questions]", "questions", Entries(QUESTION_COLUMNS, {}), ["text"])
        pinned = pin(Ledger(store), empty, cohort="no-questions", regime=None, reason=reason, previous=None)
        return Pin(previous if previous and not previous.entry_count else pinned.binding, [NO_QUESTIONS])
    previous = previous if previous and previous.entry_count else None
    listing, ledger = read_questions(path), Ledger(store)
    cohort = cohort or default_cohort(ledger, listing, previous)
    return pin(ledger, listing, cohort=cohort, regime=regime, reason=reason, previous=previous)


def pin_judgments(
    store: Store,
    path: Path | None,
    snapshot: Snapshot,
    *,
    cohort: str | None = None,
    regime: str | None = None,
    reason: str = "",
    previous: Binding | None = None,
    version: int | str | None = None,
    extent: Extent = "start",
) -> Pin:
    """As `pin_questions`. Without a file, `cohort` and `version` name labels that the study already holds."""
    ledger = Ledger(store)
    if path is None:
        return _pin_held(ledger, cohort, regime, version, previous)
    if version is not None:
        raise InputError("[judgments] has both `path` and `version`. A file chooses its own version: remove one.")
    listing = read_judgments(path, snapshot, extent)
    last = ledger.lineages.get(previous.lineage_id) if previous else None
    cohort = cohort or default_cohort(ledger, bind_pages(store, listing, last, snapshot), previous)
    listing = bind_pages(store, listing, lineage_for(ledger, cohort, regime, previous), snapshot)
    return pin(ledger, listing, cohort=cohort, regime=regime, reason=reason, previous=previous)


def bind_pages(store: Store, listing: Listing, lineage: Lineage | None, snapshot: Snapshot | None) -> Listing:
    """Binds each span to its page's text: as the lineage first had it, or else as the snapshot has it.

    So a span is not bound anew when its page is edited, unless the file states the new `page_digest`.
    """
    labels = {key: LabelEntry._make(state) for key, state in listing.entries.states.items()}
    unbound = {key: label for key, label in labels.items() if not label.unit_id and not label.page_digest}
    if not unbound:
        return listing
    known: dict[str, list[str]] = defaultdict(list)
    for version in lineage.versions.values() if lineage and lineage.kind == "judgments" else ():
        for key, state in Entries.load(store, version.manifest.entries).states.items():
            known[key] += filter(None, [LabelEntry._make(state).page_digest])
    places = Places(snapshot) if snapshot else None
    states = dict(listing.entries.states)
    for key, label in unbound.items():
        current = places.page_digest(label.document_id, label.page) if places else ""
        states[key] = tuple(
            label._replace(page_digest=current if current in known[key] else [current, *known[key]][-1])
        )
    return replace(listing, entries=Entries(listing.entries.columns, states))


def newest_pinning(store: Store, lineage_id: str) -> FrozenProtocol | None:
    """The protocol that was last frozen with any version of a lineage."""
    protocols = store.records(FrozenProtocol).values()
    pinning = [frozen for frozen in protocols if any(pin.lineage_id == lineage_id for pin in frozen.bindings)]
    return max(pinning, key=lambda frozen: frozen.frozen_at, default=None)


def _pin_held(
    ledger: Ledger, cohort: str | None, regime: str | None, version: int | str | None, previous: Binding | None
) -> Pin:
    if cohort is None:
        raise InputError("[judgments] needs a `path`, or the `cohort` and `version` of labels that the study holds.")
    lineage = lineage_for(ledger, cohort, regime, previous) or ledger.find(cohort)
    if lineage.kind != "judgments":
        raise InputError(f'[judgments]: the cohort "{cohort}" does not hold judgments.')
    if version is None:
        raise InputError(
            f'[judgments] has no `path`, so it must say which version of "{cohort}" it pins. '
            f"For all the labels so far, add `version = {lineage.head().manifest.version}`."
        )
    found = lineage.named(version)
    if regime not in (None, found.manifest.regime):
        raise InputError(f'[judgments]: "{cohort}" {found} is under the regime "{found.manifest.regime}".')
    return pin_version(ledger, lineage, found, previous)
