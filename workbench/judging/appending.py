"""Adding settled labels to the judgments' lineage."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.evaluation.judgments import LabelEntry, Places, pool_cohort
from workbench.lineage.appending import Listing, close, replace
from workbench.lineage.entries import Entries, State
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import DEFAULT_REGIME, lineage_for
from workbench.lineage.reasons import BY_KIND, Grounds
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

    A label regrades every earlier one on its pair, also the spans that lie in its unit.
    """
    new = {(one.question_id, one.unit_id): one for one in labels}
    cohort, regime = (judgments.cohort, judgments.regime) if judgments else (pool_cohort(questions), None)
    with store.lock():
        ledger = Ledger(store)
        lineage = lineage_for(ledger, cohort, regime, judgments)
        old = Entries.load(store, lineage.head().manifest.entries).states if lineage else {}
        entries = Entries(LabelEntry._fields, _with_labels(old.values(), new, Places(snapshot)))
        listing = Listing("The batch of labels", "judgments", entries)
        if lineage is None:
            version = close(ledger, listing, cohort, DEFAULT_REGIME)
        elif entries.states == old:
            version = lineage.head()
        else:
            grounds = Grounds(BY_KIND, by, note)
            version = replace(ledger, lineage, listing, [lineage.head()], grounds, regime=regime)
    return version.bind("corrected-as-of", max(ledger.present, version.recorded_at))


def _with_labels(old: Iterable[State], new: dict[tuple[str, str], Label], places: Places) -> dict[str, State]:
    """An earlier label keeps its occurrence, and takes the new grade."""
    entries, regraded = [], set()
    for entry in map(LabelEntry._make, old):
        pair = (entry.question_id, places.unit_of(entry) or entry.unit_id)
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
