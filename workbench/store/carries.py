"""The record of carrying judgments to a new text. docs/spec/editions.md specifies it."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from workbench.store.digests import Digest
from workbench.store.protocols import FrozenProtocol
from workbench.store.records import Record
from workbench.store.store import Store

#: The separator in the regime name of carried labels: "<original regime>, carried <short digest>".
CARRIED = ", carried "


class CarriedLabel(NamedTuple):
    """What became of one label."""

    question_id: str
    old_unit_id: str
    state: Literal["same", "changed", "gone"]
    #: The units that hold its words, or the one that stands in their place.
    unit_ids: list[str]
    grade: int
    role: str
    #: The snapshot for which it was given.
    old_snapshot: str
    #: Its occurrence ids in the old version of the manifest, and in the new. A quotation has one for each span.
    old_occurrences: list[str]
    occurrences: list[str]


class Carry(Record):
    """The record of carrying labels to a new text. It holds no timestamp and no source text."""

    folder = "carries"

    #: The frozen version whose judgments were carried, and the version of the manifest that held them.
    protocol: Digest
    old_manifest: Digest
    old_regime: str
    #: How that protocol names its judgments; see `statement_of`.
    statement: str
    #: The new text. It enters the store when it is frozen.
    snapshot: Digest
    cohort: str
    lineage_id: str
    regime: str
    manifest: Digest
    #: An object: a list of `CarriedLabel`.
    labels: Digest


def carried_labels(store: Store, carry: Carry) -> list[CarriedLabel]:
    return list(map(CarriedLabel._make, store.get_json(carry.labels, "carried labels")))


def statement(file_digest: str | None, cohort: object, version: object) -> str:
    """The digest of a protocol's file of judgments, or the held version that it names. Empty if it names none."""
    return file_digest or ("" if version is None else f"{cohort} version {version}")


def statement_of(frozen: FrozenProtocol) -> str:
    file = next((file.digest for file in frozen.inputs if file.key == "judgments.path"), None)
    return statement(file, frozen.settings.get("judgments.cohort"), frozen.settings.get("judgments.version"))


def carries_to(store: Store, frozen: FrozenProtocol, cohort: str) -> Iterator[Carry]:
    """The carries of a cohort to this version's text, then to that of the version before, and so on."""
    carries = [carry for carry in store.records(Carry).values() if carry.cohort == cohort]
    versions = store.readable(FrozenProtocol) if carries else {}
    version: FrozenProtocol | None = frozen
    while version:
        yield from (carry for carry in carries if carry.snapshot == version.corpus.snapshot)
        version = versions.get(version.parents[-1]) if version.parents else None
