"""Which judgments a pool closes into, and which other pools close into the same."""

from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.pinning import lineage_for, pooled_regime
from workbench.lineage.references import pool_cohort
from workbench.store.carries import Carry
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


def why_ended(store: Store, pool: Pool) -> str:
    """Why no more of the pool's labels can be closed. Empty while they can."""
    cohort, regime = destination(store, pool)
    lineage = destination_lineage(Ledger(store), pool)
    if lineage is None or any(head.manifest.regime == regime for head in lineage.heads()):
        return ""
    carried = any((one.cohort, one.old_regime) == (cohort, regime) for one in store.readable(Carry).values())
    since = "been carried to a new text" if carried else "gone on to a new regime"
    return (
        f'No more labels can be closed from this pool: "{cohort}" has {since} since its run was frozen. They stay in '
        "the pool, and still serve an audit. To go on judging, freeze and run again, and draw a pool from that run."
    )


def related_pools(store: Store, pool: Pool) -> set[str]:
    """The digests of the pools with this one's destination, itself among them."""
    return {
        digest
        for digest, other in store.readable(Pool).items()
        if other.protocol == pool.protocol or destination(store, other) == destination(store, pool)
    }
