"""Which judgments a pool closes into, and which other pools close into the same."""

from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import lineage_for, pooled_regime
from workbench.lineage.references import pool_cohort
from workbench.store.pools import Pool
from workbench.store.protocols import FrozenProtocol
from workbench.store.store import Store


def destination(store: Store, pool: Pool) -> tuple[str, str]:
    return judgments_of(store, store.record(FrozenProtocol, pool.protocol))


def judgments_of(store: Store, frozen: FrozenProtocol) -> tuple[str, str]:
    """The cohort and the regime of the judgments."""
    if frozen.judgments is None:
        return pool_cohort(frozen.questions.binding), pooled_regime(store, frozen)
    return frozen.judgments.binding.cohort, frozen.judgments.binding.regime


def destination_lineage(ledger: Ledger, pool: Pool) -> Lineage | None:
    """`None` until the first batch of a study without judgments is closed."""
    return lineage_for(ledger, *destination(ledger.store, pool), None)


def related_pools(store: Store, pool: Pool) -> set[str]:
    """The digests of the pools with this one's destination, itself among them."""
    return {
        digest
        for digest, other in store.readable(Pool).items()
        if other.protocol == pool.protocol or destination(store, other) == destination(store, pool)
    }
