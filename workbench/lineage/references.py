"""Versions that other records name and the store lacks. Only this shows that the last one of a lineage was deleted."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from workbench.errors import CheckError
from workbench.lineage.graph import Lineage
from workbench.lineage.manifest import Version
from workbench.store.bundles import INDEX_FILE
from workbench.store.carries import CARRIED, Carry
from workbench.store.digests import short
from workbench.store.pools import Batch, Pool
from workbench.store.protocols import FrozenProtocol, describe
from workbench.store.seals import Seal, sealed_id
from workbench.store.store import Store, record_file
from workbench.store.views import Binding

#: How a seal names a version among its inputs.
_SEALED_NAME = re.compile(r'manifest "(.*)" version \d+', re.DOTALL)
_CARRIED_REGIME = re.compile(CARRIED + "[0-9a-f]{12}$")


class Missing(NamedTuple):
    cohort: str
    problem: str


def pool_cohort(questions: Binding) -> str:
    """Where the labels of a pool go when its protocol has no judgments."""
    return f"{questions.cohort}-judgments"


def missing_versions(store: Store, records: Mapping[str, Version]) -> Iterator[Missing]:
    """`records` are the store's versions, by the digests of their records.

    A protocol, batch, carry or seal that cannot be read is passed over: it stops only the work that uses it.
    """
    present = {version.digest for version in records.values()}
    for digest, frozen in store.readable(FrozenProtocol).items():
        for binding in frozen.bindings:
            if binding.digest not in present:
                yield Missing(binding.cohort, f"{describe(digest, frozen)} pins {binding}, which is missing.")
    for batch in store.readable(Batch).values():
        if batch.manifest not in present:
            with suppress(CheckError):
                frozen = store.record(FrozenProtocol, store.record(Pool, batch.pool).protocol)
                cohort = frozen.judgments.binding.cohort if frozen.judgments else pool_cohort(frozen.questions.binding)
                version = f'a version of "{cohort}" ({short(batch.manifest)})'
                yield Missing(cohort, f"The pool {short(batch.pool)} was closed into {version}, which is missing.")
    for carry in store.readable(Carry).values():
        if carry.manifest not in present:
            version = f'a version of "{carry.cohort}" ({short(carry.manifest)})'
            yield Missing(carry.cohort, f"Labels were carried into {version}, which is missing.")
    for digest, seal in store.readable(Seal).items():
        for item in seal.inputs:
            if (named := _SEALED_NAME.fullmatch(item.name)) and _is_lost(item.path, item.digest, records):
                sealed = f"The {seal.kind} {sealed_id(digest, seal)}"
                yield Missing(named[1], f"{sealed} bound {item.name}, which is missing: store/{item.path}.")


def missing_carries(store: Store, lineage: Lineage) -> Iterator[str]:
    """A message for each carried regime whose carry record is missing. Bundles never hold these, and are skipped.

    Without the record, labels of the old text would be mistaken for a correction.
    """
    if (store.root.parent / INDEX_FILE).is_file():
        return
    recorded = {carry.regime for carry in store.readable(Carry).values() if carry.cohort == lineage.cohort}
    for regime in lineage.regimes:
        if _CARRIED_REGIME.search(regime) and regime not in recorded:
            yield (
                f'"{lineage.cohort}" has the regime "{regime}", and the record of that carry is missing. Restore '
                "store/records/carries from git or a copy; or, if the new text is not frozen yet, carry again."
            )


def _is_lost(path: str, digest: str, records: Mapping[str, Version]) -> bool:
    return path == record_file(Version, digest) and digest not in records
