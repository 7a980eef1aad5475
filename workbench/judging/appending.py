"""Adding settled labels to the judgments' lineage."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from workbench.errors import InputError
from workbench.evaluation.judgments import LabelEntry, Places
from workbench.lineage.appending import changes_of, close, replace
from workbench.lineage.entries import Entries, State
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.lineage.merging import Conflict, merge
from workbench.lineage.pinning import DEFAULT_REGIME, lineage_for
from workbench.lineage.reasons import BY_KIND, Grounds, Stated
from workbench.lineage.references import pool_cohort
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Binding


class Label(NamedTuple):
    """One settled label of a judging pool."""

    question_id: str
    unit_id: str
    grade: int
    role: str
    labelled_by: str


def append_labels(
    store: Store,
    labels: Iterable[Label],
    *,
    questions: Binding,
    judgments: Binding | None,
    snapshot: Snapshot,
    by: str,
    note: str = "",
) -> Binding:
    """Adds labels to the end of the judgments' lineage, or starts one. Where nothing is new, nothing is appended.

    A label regrades every earlier one on its pair, also the spans that lie in its unit. The sides of a fork are merged.
    An entry on which they conflict, and which no label decides, goes back to what it was before the fork.
    """
    new = {(one.question_id, one.unit_id): one for one in labels}
    cohort, regime = (judgments.cohort, judgments.regime) if judgments else (pool_cohort(questions), None)
    places = Places(snapshot)
    with store.lock():
        ledger = Ledger(store)
        ledger.require_complete(cohort)
        lineage = lineage_for(ledger, cohort, regime, judgments)
        heads = lineage.heads() if lineage else []
        if len({head.manifest.regime for head in heads}) > 1:
            raise InputError(
                f'"{cohort}" has a fork whose sides are under different regimes, so a pool cannot merge them. Resolve '
                "it with `workbench manifest replace --regime`; `workbench manifest check` names the sides."
            )
        old, conflicts = merge(store, lineage) if lineage else (Entries(LabelEntry._fields, {}), {})
        entries = Entries(LabelEntry._fields, _with_labels(old.states.values(), new, places))
        listing = Listing("The batch of labels", "judgments", entries, from_pool=True)
        if lineage is None:
            version = close(ledger, listing, cohort, DEFAULT_REGIME)
        elif entries == old and len(heads) == 1:
            version = heads[0]
        else:
            waiting = [key for key, conflict in conflicts.items() if pair_in(conflict, places) not in new]
            stated = _authors(store, lineage, new, places) if len(heads) > 1 else {}
            grounds = Grounds(BY_KIND, by, note, stated | dict.fromkeys(waiting, Stated("disputed", by, "")))
            version = replace(ledger, lineage, listing, heads, grounds, regime=regime)
    return version.bind("corrected-as-of", max(ledger.present, version.recorded_at))


def pair_in(conflict: Conflict, places: Places) -> tuple[str, str]:
    """The question and the unit that the sides of a fork judge differently."""
    return pair_of(LabelEntry._make(next(state for _, state in conflict.sides if state)), places)


def _authors(store: Store, lineage: Lineage, new: Container[tuple[str, str]], places: Places) -> dict[str, Stated]:
    """Who last changed each entry that this batch leaves alone, so that merging credits nobody else with it."""
    return {
        change.occurrence_id: Stated("", change.by, "")
        for version in lineage.versions.values()
        for change in changes_of(store, version)
        if pair_of(LabelEntry._make(change.after or change.before or ()), places) not in new
    }


def pair_of(entry: LabelEntry, places: Places) -> tuple[str, str]:
    return entry.question_id, places.unit_of(entry) or entry.unit_id


def _with_labels(old: Iterable[State], new: dict[tuple[str, str], Label], places: Places) -> dict[str, State]:
    """An earlier label keeps its occurrence, and takes the new grade."""
    entries, regraded = [], set()
    for entry in map(LabelEntry._make, old):
        pair = pair_of(entry, places)
        if label := new.get(pair):
            entry = entry._replace(outcome=str(label.grade), role=label.role, labelled_by=label.labelled_by)
            regraded.add(pair)
        entries.append(entry)
    entries += [
        LabelEntry(str(label.grade), *pair, role=label.role, labelled_by=label.labelled_by)
        for pair, label in new.items()
        if pair not in regraded
    ]
    return {entry.occurrence_id: tuple(entry) for entry in entries}
