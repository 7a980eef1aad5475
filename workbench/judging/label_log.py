"""The labels and undos of a pool and of those related to it, kept in step with the store."""

from collections import defaultdict
from datetime import timedelta

from workbench.judging.labels import Pair, name_key, standing
from workbench.judging.related import related_pools
from workbench.store.pools import Label, Pool, Undo
from workbench.store.records import now
from workbench.store.store import Store


class LabelLog:
    """Records never change, so `refresh` reads only those that are new."""

    def __init__(self, store: Store, pool: Pool) -> None:
        self._store, self._pool = store, pool
        self._pools: list[str] | None = None
        self._read: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        store = self._store
        pools, labels, undos = (store.digests(kind) for kind in (Pool, Label, Undo))
        # A record can go as well as come, when git checks out another branch.
        if pools != self._pools or not self._read <= {*labels, *undos}:
            self._start(pools)
        for digest in labels:
            if digest not in self._read:
                self._remember(digest, store.record(Label, digest))
        for digest in undos:
            if digest not in self._read:
                self._undone.add(store.record(Undo, digest).label)
                self._read.add(digest)

    def standing(self, pair: Pair) -> dict[str, Label]:
        return standing(self.by_pair.get(pair, {}), self._undone)

    def save(self, label: Label) -> None:
        # Undo goes by this time, so it must rise even where the clock does not.
        label = label.model_copy(
            update={"labelled_at": max(label.labelled_at, self._latest + timedelta(microseconds=1))}
        )
        self._remember(self._store.append(label), label)

    def undo(self, digest: str) -> None:
        self._read.add(self._store.append(Undo(label=digest, undone_at=now())))
        self._undone.add(digest)

    def _start(self, pools: list[str]) -> None:
        #: The digests of the pool and of those that are related to it.
        self.related = related_pools(self._store, self._pool)
        #: Every label, standing or not, by its digest.
        self.by_pair: defaultdict[Pair, dict[str, Label]] = defaultdict(dict)
        #: By pool and then by `name_key`, each assessor's earliest label.
        self.first: defaultdict[str, dict[str, Label]] = defaultdict(dict)
        self._undone: set[str] = set()
        self._pools, self._read, self._latest = pools, set(), now()

    def _remember(self, digest: str, label: Label) -> None:
        self._read.add(digest)
        if label.pool in self.related:
            self.by_pair[label.question_id, label.unit_id][digest] = label
            first, key = self.first[label.pool], name_key(label.assessor)
            first[key] = min(first.get(key, label), label, key=lambda one: one.labelled_at)
            self._latest = max(self._latest, label.labelled_at)
