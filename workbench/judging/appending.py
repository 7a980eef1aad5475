"""Adding settled labels to the judgments' lineage."""

from collections.abc import Collection, Container, Iterable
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
from workbench.store.pools import QuotedSpan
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
    #: Where there are any, they are labelled in place of the whole unit.
    quoted: tuple[QuotedSpan, ...] = ()

    def entries(self) -> list[LabelEntry]:
        whole = LabelEntry(
            str(self.grade), self.question_id, self.unit_id, role=self.role, labelled_by=self.labelled_by
        )
        return [
            whole._replace(unit_id="", **{column: str(value) for column, value in span}) for span in self.quoted
        ] or [whole]


def append_labels(
    store: Store,
    labels: Iterable[Label],
    *,
    questions: Binding,
    judgments: Binding | None,
    snapshot: Snapshot,
    by: str,
    note: str = "",
    earlier: Iterable[Label] = (),
    disputed: Collection[tuple[str, str]] = (),
    regime: str | None = None,
) -> Binding:
    """Adds labels to the end of the judgments' lineage, or starts one. Where nothing is new, nothing is appended.

    A label regrades every earlier one on its pair, also the spans that lie in its unit. The sides of a fork are merged.
    An entry on which they conflict, and which no label decides, goes back to what it was before the fork, and so do the
    entries of a `disputed` pair. `earlier` are the labels that pools closed before: a quotation of theirs is withdrawn
    when its pair is closed without it. `regime` is for a protocol without judgments; by default it is the newest.
    """
    new = {(one.question_id, one.unit_id): one for one in labels}
    cohort, regime = (judgments.cohort, judgments.regime) if judgments else (pool_cohort(questions), regime)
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
        start = _undisputed(store, lineage, old, disputed, places) if lineage and disputed else old.states
        quoted = {entry.occurrence_id for label in earlier if label.quoted for entry in label.entries()}
        entries = Entries(LabelEntry._fields, _with_labels(start.values(), new, quoted, places))
        listing = Listing("The batch of labels", "judgments", entries, from_pool=True)
        if lineage is None:
            version = close(ledger, listing, cohort, DEFAULT_REGIME)
        elif entries == old and len(heads) == 1:
            version = heads[0]
        else:
            waiting = [key for key, conflict in conflicts.items() if pair_in(conflict, places) not in new]
            waiting += [key for key, state in old.states.items() if start.get(key) != state]
            waiting += start.keys() - old.states.keys()
            stated = _authors(store, lineage, new, places) if len(heads) > 1 else {}
            stated |= dict.fromkeys({*start, *conflicts} - entries.states.keys(), Stated("withdrawn", by, ""))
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


def _undisputed(
    store: Store, lineage: Lineage, merged: Entries, disputed: Container[tuple[str, str]], places: Places
) -> dict[str, State]:
    """The merged entries, with those of the disputed pairs as in the last version that every side has seen."""
    shared = set.intersection(*(lineage.ancestors([head.digest]) for head in lineage.heads()))
    last = next((version for digest, version in reversed(lineage.versions.items()) if digest in shared), None)
    before = Entries.load(store, last.manifest.entries).states if last else {}

    def is_disputed(state: State) -> bool:
        return pair_of(LabelEntry._make(state), places) in disputed

    kept = {key: state for key, state in merged.states.items() if not is_disputed(state)}
    return kept | {key: state for key, state in before.items() if is_disputed(state)}


def _with_labels(
    old: Iterable[State], new: dict[tuple[str, str], Label], quoted_before: Container[str], places: Places
) -> dict[str, State]:
    """The entries with the new labels applied.

    An earlier entry on the same pair keeps its id and takes the new grade. Quotations replace a label of the whole
    unit.
    """
    entries, regraded = [], set()
    for entry in map(LabelEntry._make, old):
        pair = pair_of(entry, places)
        if label := new.get(pair):
            if entry.occurrence_id in quoted_before or (label.quoted and entry.unit_id):
                continue
            entry = entry._replace(outcome=str(label.grade), role=label.role, labelled_by=label.labelled_by)
            regraded.add(pair)
        entries.append(entry)
    entries += [entry for pair, one in new.items() if one.quoted or pair not in regraded for entry in one.entries()]
    return {entry.occurrence_id: tuple(entry) for entry in entries}
