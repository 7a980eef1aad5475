"""What a citation can name in a study: its artifacts, units and digests."""

import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property

from workbench.debates.artifacts import Artifact, Artifacts
from workbench.errors import CheckError
from workbench.lineage.ledger import Ledger
from workbench.store.debates import Citation, CitedUnit
from workbench.store.seals import uuid_of
from workbench.store.snapshot import Snapshot


class StudyIndex:
    """Each part is built when a citation first needs it."""

    def __init__(self, artifacts: Artifacts) -> None:
        self.artifacts = artifacts
        self.store = artifacts.study.store

    @cached_property
    def snapshots(self) -> dict[str, Snapshot]:
        """Newest first."""
        digests = [frozen.corpus.snapshot for frozen in reversed(self.artifacts.protocols.values())]
        return {digest: Snapshot(self.store, digest) for digest in digests}

    @cached_property
    def longest_unit_id(self) -> int:
        return max((max(map(len, snapshot.unit_ids)) for snapshot in self.snapshots.values()), default=0)

    @cached_property
    def initials(self) -> set[str]:
        return {unit_id[0] for snapshot in self.snapshots.values() for unit_id in snapshot.unit_ids}

    @cached_property
    def uuids(self) -> set[str]:
        return set(map(uuid_of, self.artifacts.digests))

    @cached_property
    def document_ids(self) -> set[str]:
        return {document.document_id for snapshot in self.snapshots.values() for document in snapshot.documents}

    @cached_property
    def stored_digests(self) -> list[str]:
        """Of each object, record and manifest, and of the results of each run that can be read."""
        digests = [*self.store.digests(), *(version.digest for version in Ledger(self.store).records.values())]
        for run in self.artifacts.runs.values():
            with suppress(CheckError):
                digests.append(run.record.results_digest)
        return sorted(digests)

    @cached_property
    def unit_digests(self) -> list[tuple[str, str, str]]:
        """Each unit's digest, snapshot and id."""
        return sorted(
            (snapshot.unit_digest(position), snapshot.digest, unit_id)
            for snapshot in self.snapshots.values()
            for position, unit_id in enumerate(snapshot.unit_ids)
        )


class SeenFrom:
    """The study as seen from one artifact: a unit id means that artifact's own unit, where it has one."""

    def __init__(self, index: StudyIndex, host: Artifact) -> None:
        self._index = index
        self.host = host
        self.longest_unit_id = index.longest_unit_id
        self.initials = index.initials
        own = host.protocol.corpus.snapshot if host.protocol else None
        self._snapshots = sorted(index.snapshots.values(), key=lambda snapshot: snapshot.digest != own)

    def unit(self, unit_id: str) -> CitedUnit | None:
        for snapshot in self._snapshots:
            if unit_id in snapshot.positions:
                return CitedUnit(snapshot=snapshot.digest, unit_id=unit_id)
        return None

    def resembles_unit_id(self, word: str) -> bool:
        """It is spelt as the ids of one of the study's documents are."""
        spelt = re.fullmatch(r"([^:]+):\S+", word)
        return spelt is not None and spelt[1] in self._index.document_ids

    def has_artifact(self, uuid: str) -> bool:
        return uuid in self._index.uuids

    def digest(self, start: str) -> Citation | None:
        """The citation of whatever has a digest that begins with these hexadecimal digits."""
        prefix, stored = f"sha256:{start}", self._index.stored_digests
        at = bisect_left(stored, prefix)
        if at < len(stored) and stored[at].startswith(prefix):
            return Citation(kind="digest", value=stored[at], flagged=False)
        units = self._index.unit_digests
        at = bisect_left(units, (prefix,))
        if at < len(units) and units[at][0].startswith(prefix):
            digest, snapshot, unit_id = units[at]
            return Citation(
                kind="digest", value=digest, flagged=False, unit=CitedUnit(snapshot=snapshot, unit_id=unit_id)
            )
        return None
