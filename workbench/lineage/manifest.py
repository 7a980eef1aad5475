"""The stored form of a manifest version. docs/spec/lineage.md specifies it."""

from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime

from workbench.store.digests import Digest, digest_value, hex_of, short
from workbench.store.records import Model, Record
from workbench.store.views import Binding, ViewName

Kind = Literal["questions", "judgments", "cohort"]


class Manifest(Model):
    """What a version says. It holds no time, so two clones that close the same file make the same version."""

    lineage_id: str
    kind: Kind
    cohort: str
    regime: str
    #: One more than the highest version that it supersedes. It is not unique: the sides of a fork can share a number.
    version: int
    supersedes: list[Digest]
    entry_count: int
    #: Entries by outcome class.
    outcomes: dict[str, int]
    #: The columns that say which thing an occurrence is, whatever its id.
    identified_by: list[str]
    entries: Digest
    #: What changed and why, against each version that it supersedes.
    changes: Digest | None
    note: str

    def digest(self) -> str:
        # Only the stored keys, so that a later release's additions leave old digests as they are.
        return digest_value(self.model_dump(mode="json", exclude_unset=True))


class Version(Record):
    """A manifest as one store closed it."""

    folder = "manifests"

    digest: Digest
    manifest: Manifest
    effective_at: AwareDatetime
    recorded_at: AwareDatetime

    @property
    def counts_from(self) -> datetime:
        """From when it is both in force and known."""
        return max(self.effective_at, self.recorded_at)

    def bind(self, view: ViewName, cutoff: datetime) -> Binding:
        shared = self.manifest.model_dump(include=set(Binding.model_fields))
        return Binding(**shared, digest=self.digest, view=view, cutoff=cutoff)

    def __str__(self) -> str:
        return f"version {self.manifest.version} ({short(self.digest)})"


def lineage_id_of(cohort: str, first_regime: str) -> str:
    return "lin-" + hex_of(digest_value([cohort, first_regime]))[:20]
