"""The two views of a lineage, each exported whole, so that no consumer reads the store's files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from workbench.display import Block, Result, Rows, Table
from workbench.errors import CheckError, InputError
from workbench.lineage.entries import Entries
from workbench.lineage.ledger import Ledger
from workbench.lineage.manifest import Version
from workbench.lineage.times import iso, parse_cutoff
from workbench.store.records import FORMAT
from workbench.store.runs import RunLike, find_run
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study
from workbench.store.views import Binding

#: A run's id begins with a time too, but goes on with its seal.
_TIME = re.compile(r"now|\d{4}-\d\d-\d\d[^/]*|\d{8}T\d{6}(Z|[+-][\d:]+)?", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class View(Result):
    """The entries of exactly one version, with the view and the cutoff that chose it."""

    binding: Binding
    version: Version
    entries: Entries
    #: The version of a new regime that a corrected view did not cross into.
    stopped_at: Version | None = None

    @property
    def notices(self) -> list[str]:
        if self.stopped_at is None:
            return []
        return [
            f'"{self.binding.cohort}" stopped at a change of regime: {self.stopped_at} starts '
            f'"{self.stopped_at.manifest.regime}", which is no correction of "{self.binding.regime}". '
            "An analysis under the new regime is new evidence."
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            **version_json(self.version),
            "view": self.binding.view,
            "cutoff": iso(self.binding.cutoff),
            "stopped_at_regime_change": version_json(self.stopped_at) if self.stopped_at else None,
            "notices": self.notices,
            "entries": self.entries.rows(),
        }

    def _main_rows(self) -> Rows:
        return self.entries.rows()

    def blocks(self) -> Iterator[Block]:
        binding = self.binding
        yield f"{binding}, {binding.view} at {iso(binding.cutoff)}."
        yield from version_blocks(self.version)
        yield from self.notices
        states, columns = self.entries.states.values(), enumerate(self.entries.columns)
        filled = {name for index, name in columns if any(state[index] for state in states)}
        yield Table("Entries", self.entries.rows(filled - {"page_digest"}))


def view(
    lineage: str,
    *,
    as_recorded: RunLike | datetime | None = None,
    corrected_as_of: datetime | str | None = None,
    regime: str | None = None,
    study: StudyLike = None,
) -> View:
    """One version of a lineage. Give either `as_recorded` or `corrected_as_of`: there is no default.

    Args:
        lineage: The lineage's id, or the name of its cohort.
        as_recorded: A run, for the version that it used. Or a time, for the version that was in force and known then.
        corrected_as_of: A time, or "now", for the version with all corrections up to then.
        regime: With `corrected_as_of`, the regime whose corrections to follow. By default the first.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.view_manifest("sample-judgments", as_recorded=workbench.open_run()).binding.version
    1
    """
    if (as_recorded is None) == (corrected_as_of is None):
        raise InputError("Name exactly one view and its time: --as-recorded RUN_OR_TIME, or --corrected-as-of TIME.")
    if regime is not None and corrected_as_of is None:
        raise InputError("--regime goes with --corrected-as-of. As-recorded gives the regime that then held.")
    if as_recorded is not None and not isinstance(as_recorded, datetime) and not _is_time(as_recorded):
        return _bound_by(as_recorded, lineage, study)
    ledger = Ledger.settled(open_study(study).store)
    found = ledger.find(lineage)
    if corrected_as_of is not None:
        cutoff = parse_cutoff(corrected_as_of, ledger.present)
        return corrected_view(ledger, found.lineage_id, regime or found.regimes[0], cutoff)
    cutoff = parse_cutoff(as_recorded if isinstance(as_recorded, datetime) else str(as_recorded), ledger.present)
    ledger.require_complete(found.cohort)
    version = found.in_force(cutoff)
    binding = version.bind("as-recorded", cutoff)
    return View(binding, version, entries_of(ledger.store, binding))


def corrected_view(ledger: Ledger, lineage_id: str, regime: str, cutoff: datetime) -> View:
    lineage = ledger.lineages.get(lineage_id)
    if lineage is None:
        raise CheckError(f"The lineage {lineage_id} is missing. Restore store/records/manifests from git or a copy.")
    lineage.require_sound()
    ledger.require_complete(lineage.cohort)
    version, stopped_at = lineage.corrected(regime, cutoff)
    binding = version.bind("corrected-as-of", cutoff)
    return View(binding, version, entries_of(ledger.store, binding), stopped_at)


def entries_of(store: Store, binding: Binding) -> Entries:
    """The denominator that a result bound, whatever has been appended since."""
    return Entries.load(store, binding.entries)


def version_json(version: Version) -> dict[str, Any]:
    said = version.manifest.model_dump(exclude={"entries", "changes", "identified_by"})
    times = {"effective_at": iso(version.effective_at), "recorded_at": iso(version.recorded_at)}
    return {**said, "digest": version.digest, "entries_digest": version.manifest.entries, **times}


def version_blocks(version: Version) -> Iterator[Block]:
    manifest = version.manifest
    yield f'Lineage {manifest.lineage_id}, regime "{manifest.regime}", digest {version.digest}'
    yield f"Effective {iso(version.effective_at)}, recorded {iso(version.recorded_at)}."
    counts = [*manifest.outcomes.items(), ("(all)", manifest.entry_count)]
    yield Table("Outcomes", [{"outcome": outcome, "entries": count} for outcome, count in counts])


def _is_time(given: RunLike) -> bool:
    """Whether it is meant as one. A wrong time then gets a message about times, and not about runs."""
    return isinstance(given, str) and _TIME.fullmatch(given.strip()) is not None


def _bound_by(run: RunLike, lineage: str, study: StudyLike) -> View:
    files = find_run(run, study)
    ledger = Ledger(files.store)
    bindings = files.failure.protocol.bindings if files.failure else files.record.manifests
    lineage_id = ledger.find(lineage).lineage_id
    for binding in bindings:
        if binding.lineage_id == lineage_id:
            return View(binding, ledger.bound(binding)[1], entries_of(files.store, binding))
    bound = " and ".join(map(str, bindings))
    raise InputError(f'The run {files.run_id} bound no version of "{lineage}". It bound {bound}.')
