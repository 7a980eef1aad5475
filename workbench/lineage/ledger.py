"""A study's lineages: the one place where manifest records are read and appended."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import PurePath

from workbench.errors import CheckError, InputError, did_you_mean
from workbench.lineage.graph import Lineage
from workbench.lineage.manifest import Manifest, Version
from workbench.lineage.references import Missing, missing_versions
from workbench.lineage.times import parse_instant
from workbench.store.records import now
from workbench.store.seals import SealedInput, record_input
from workbench.store.store import Store, object_file
from workbench.store.views import Binding

_TICK = timedelta(microseconds=1)


class Ledger:
    """The lineages as they were when it was made. A writer makes it under the store's lock, and appends once."""

    def __init__(self, store: Store, *, past_damage: bool = False) -> None:
        """Fails on any damaged record, since that could be the last version of any lineage.

        `past_damage` skips such records. It is for callers that ask for exact versions, and not for the latest.
        """
        self.store = store
        # The clock is read first, so every version that was recorded by then is among the records.
        clock = now()
        self.records = store.readable(Version) if past_damage else store.records(Version)
        self.lineages = group(self.records.values())
        #: The store's own time. It never runs backwards, even where the machine's clock does.
        self.present = max([clock, *(version.recorded_at for version in self.records.values())])

    @classmethod
    def settled(cls, store: Store) -> "Ledger":
        """Waits for a writer who is under way, so that an answer for `now` is also the answer later."""
        try:
            with store.lock():
                return cls(store)
        except OSError:
            # The lock cannot be taken in a read-only study, so read without it.
            return cls(store)

    def of_cohort(self, cohort: str, regime: str | None = None) -> list[Lineage]:
        """The cohort's lineages, or the one that has had this regime."""
        found = [lineage for lineage in self.lineages.values() if lineage.cohort == cohort]
        return [lineage for lineage in found if regime is None or regime in lineage.regimes]

    def find(self, name: str) -> Lineage:
        """By lineage id, or by cohort where it has one lineage."""
        if name in self.lineages:
            return self.lineages[name]
        found = self.of_cohort(name) or [one for one in self.lineages.values() if PurePath(one.cohort).stem == name]
        if len(found) == 1:
            return found[0]
        if found:
            choices = ", ".join(f'{lineage.lineage_id} (regime "{lineage.regimes[0]}")' for lineage in found)
            raise InputError(f'"{name}" has several lineages. Name one by its id: {choices}.')
        self.require_complete(name)
        near = did_you_mean(name, [*self.lineages, *(lineage.cohort for lineage in self.lineages.values())])
        raise InputError(f'This study has no lineage or cohort "{name}"; `workbench manifest check` lists them.{near}')

    def bound(self, binding: Binding) -> tuple[Lineage, Version]:
        lineage = self.lineages.get(binding.lineage_id)
        if lineage is None or binding.digest not in lineage.versions:
            raise CheckError(f"The manifest {binding} is missing from the store, or damaged. Restore it from a copy.")
        return lineage, lineage.versions[binding.digest]

    @cached_property
    def missing(self) -> list[Missing]:
        return list(missing_versions(self.store, self.records))

    def require_complete(self, cohort: str) -> None:
        """Raises `CheckError` if a version of the cohort is missing: an earlier one could be mistaken for the last."""
        for missing in self.missing:
            if missing.cohort == cohort:
                raise CheckError(f"{missing.problem} Restore store/records/manifests from git or a copy.")

    def instant(self, given: datetime | str | None) -> datetime | None:
        return None if given is None else parse_instant(given, self.present)

    def append(self, manifest: Manifest, effective_at: datetime | None) -> Version:
        """No caller chooses the recorded time: it is later than every other in the store."""
        recorded_at = max(now(), self.present + _TICK)
        version = Version(
            digest=manifest.digest(),
            manifest=manifest,
            effective_at=effective_at or recorded_at,
            recorded_at=recorded_at,
        )
        self.store.append(version)
        return version


def group(versions: Iterable[Version]) -> dict[str, Lineage]:
    """Lineages by id, the oldest first."""
    by_id = defaultdict(list)
    for version in sorted(versions, key=lambda version: version.recorded_at):
        by_id[version.manifest.lineage_id].append(version)
    return {lineage_id: Lineage(members) for lineage_id, members in by_id.items()}


def sealed_inputs(store: Store, binding: Binding) -> list[SealedInput]:
    """The files of the bound version and of all that it supersedes. A copy of them is a whole lineage."""
    ledger = Ledger(store, past_damage=True)
    lineage, bound = ledger.bound(binding)
    history = lineage.history(bound)
    Lineage(history).require_sound()
    inputs = []
    for digest, version in ledger.records.items():
        if version in history:
            manifest = version.manifest
            name = f'manifest "{manifest.cohort}" version {manifest.version}'
            inputs.append(record_input(Version, digest, name))
            inputs += [
                SealedInput(path=object_file(part), digest=part, name=name, holds_source_text=False)
                for part in (manifest.entries, manifest.changes)
                if part
            ]
    return inputs
