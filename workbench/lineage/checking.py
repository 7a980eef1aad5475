"""Checking every lineage of a study against the rules that appending keeps."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.display import Block, Result, Table, plural
from workbench.errors import CheckError
from workbench.lineage.entries import Entries, delta, load_changes
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger, group
from workbench.lineage.manifest import Version
from workbench.lineage.overlap import overlaps
from workbench.lineage.reasons import REASONS
from workbench.lineage.references import missing_carries, missing_versions
from workbench.store.digests import short
from workbench.store.references import JUDGING, store_faults
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study


class Problem(NamedTuple):
    #: Empty where a record is too damaged to say.
    lineage_id: str
    problem: str


@dataclass(frozen=True, repr=False)
class LineageCheck(Result):
    lineages: Sequence[Lineage]
    problems: Sequence[Problem]
    #: Of lineages that share most of their occurrences. They do not fail the check.
    notices: Sequence[str] = ()

    def why_failed(self) -> str | None:
        return f"The lineages have {plural(len(self.problems), 'problem')}." if self.problems else None

    def to_json(self) -> dict[str, Any]:
        rows = [_summary(lineage) for lineage in self.lineages]
        problems = [problem._asdict() for problem in self.problems]
        found = {"lineages": rows, "problems": problems, "notices": list(self.notices)}
        return self._ok_keys() | (rows[0] if len(rows) == 1 else {}) | found

    def blocks(self) -> Iterator[Block]:
        found = plural(len(self.problems), "problem") if self.problems else "no problem"
        yield f"{plural(len(self.lineages), 'lineage')} checked: {found}."
        yield Table("Lineages", [row | {"digest": short(row["digest"])} for row in map(_summary, self.lineages)])
        yield from (f"{problem.lineage_id}: {problem.problem}".removeprefix(": ") for problem in self.problems)
        yield from self.notices


def check(lineage: str | None = None, *, study: StudyLike = None) -> LineageCheck:
    """Reads every version in full, and reports damage, forks, and versions that a record names but the store lacks.

    Args:
        lineage: Check only this lineage, named by its id or its cohort.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.check_manifests("sample-judgments").problems
    []
    """
    store = open_study(study).store
    records = store.readable(Version)
    problems = [Problem("", message) for message in store.damage(Version).values()]
    lineages = list(group(records.values()).values())
    across = [*_shared_regimes(lineages), *_backward_times([*records.values()]), *_missing(store, records, lineages)]
    across += [Problem("", fault) for fault in store_faults(store, (*JUDGING, "carries"))]
    only = Ledger(store).find(lineage).lineage_id if lineage is not None and not problems else None
    notices = list(overlaps(store, lineages, only))
    if only:
        lineages = [one for one in lineages if one.lineage_id == only]
        across = [problem for problem in across if problem.lineage_id in (only, "")]
    problems += [Problem(one.lineage_id, problem) for one in lineages for problem in _problems_of(store, one)]
    return LineageCheck(lineages, [*problems, *across], notices)


def _problems_of(store: Store, lineage: Lineage) -> Iterator[str]:
    if faults := list(lineage.faults()):
        yield from (f"{fault[0].upper()}{fault[1:]}." for fault in faults)
        return
    if len(heads := lineage.heads()) > 1:
        yield lineage.describe_fork(heads)
    yield from missing_carries(store, lineage)

    @lru_cache(maxsize=2)
    def entries(digest: str) -> Entries:
        return Entries.load(store, lineage.versions[digest].manifest.entries)

    for digest, version in lineage.versions.items():
        manifest = version.manifest
        try:
            olds, own = {parent: entries(parent) for parent in manifest.supersedes}, entries(digest)
            changes = load_changes(store, manifest.changes)
        except CheckError as error:
            yield str(error)
            continue
        if (len(own), own.outcomes()) != (manifest.entry_count, manifest.outcomes):
            yield f"The counts of {version} are not those of its entries."
        for parent, old in olds.items():
            explained = {change[:3] for change in changes.get(parent, ()) if change.reason in REASONS and change.by}
            if explained != {change[:3] for change in delta(old, own)}:
                yield f"An entry of {version} was added, removed or changed without a reason."


def _shared_regimes(lineages: Sequence[Lineage]) -> Iterator[Problem]:
    owners: dict[tuple[str, str], str] = {}
    for lineage in lineages:
        for regime in lineage.regimes:
            if (owner := owners.setdefault((lineage.cohort, regime), lineage.lineage_id)) != lineage.lineage_id:
                yield Problem(lineage.lineage_id, f'{owner} is also "{lineage.cohort}" under the regime "{regime}".')


def _backward_times(records: Sequence[Version]) -> Iterator[Problem]:
    times = defaultdict(list)
    for version in records:
        times[version.digest].append(version.recorded_at)
    for version in records:
        if any(times[parent] and min(times[parent]) >= version.recorded_at for parent in version.manifest.supersedes):
            yield Problem(version.manifest.lineage_id, f"The recorded time runs backwards at {version}.")


def _missing(store: Store, records: Mapping[str, Version], lineages: Sequence[Lineage]) -> Iterator[Problem]:
    for cohort, problem in missing_versions(store, records):
        owners = [lineage.lineage_id for lineage in lineages if lineage.cohort == cohort]
        yield from (Problem(owner, problem) for owner in owners or [""])


def _summary(lineage: Lineage) -> dict[str, Any]:
    digest, last = next(reversed(lineage.versions.items()))
    said = last.manifest.model_dump(include={"lineage_id", "kind", "cohort", "regime", "version", "entry_count"})
    return said | {"digest": digest}
