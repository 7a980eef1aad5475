"""What a merge in git, or an incomplete commit, has left to do: forks, missing versions and differences."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from workbench.display import plural
from workbench.errors import CheckError
from workbench.judging.assessing import Judging
from workbench.lineage.graph import listed
from workbench.lineage.ledger import Ledger
from workbench.store.digests import short
from workbench.store.pools import Batch, Pool
from workbench.store.store import Store


class Unresolved(NamedTuple):
    #: A cohort, or a pool.
    name: str
    problem: str
    next_step: str


def unresolved(store: Store) -> Iterator[Unresolved]:
    """It passes over damaged records, which `status` lists by themselves."""
    ledger = Ledger(store, past_damage=True)
    for cohort, problem in ledger.missing:
        yield Unresolved(cohort, problem, "Restore the missing version from git or a copy.")
    pools = {batch.manifest: batch.pool for batch in store.readable(Batch).values()}
    for lineage in ledger.lineages.values():
        if len(heads := lineage.heads()) > 1:
            pool = next((pools[head.digest] for head in heads if head.digest in pools), None)
            by_table = f"workbench manifest view {lineage.lineage_id} --merged -o merged.csv"
            step = f"workbench pool close --pool {short(pool)}" if pool else by_table
            yield Unresolved(lineage.cohort, f"It has a fork: {listed(heads)}.", step)
    for digest in store.digests(Pool):
        with suppress(CheckError):
            if count := len(Judging(store, digest).differences()):
                step = f"workbench pool status --pool {short(digest)}"
                yield Unresolved(f"pool {short(digest)}", f"It has {plural(count, 'difference')} to settle.", step)
