"""What happened to a lineage: its versions, and each change with its reason."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Result, Table
from workbench.lineage.appending import changes_of
from workbench.lineage.entries import Change, Entries, count_changes, delta, summarise
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.manifest import Version
from workbench.lineage.times import iso
from workbench.lineage.views import version_blocks, version_json
from workbench.store.digests import short
from workbench.store.seals import SealedInput
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study
from workbench.store.views import Binding, Correction


@dataclass(frozen=True, repr=False)
class Appended(Result):
    """A version that was just closed, and what it changed."""

    version: Version
    changes: Sequence[Change] = ()
    columns: Sequence[str] = ()
    notices: Sequence[str] = ()

    @property
    def digest(self) -> str:
        return self.version.digest

    def to_json(self) -> dict[str, Any]:
        changes = [one.model_dump() for one in self._corrections()]
        return {
            **version_json(self.version),
            **count_changes(self.changes),
            "changes": changes,
            "notices": [*self.notices],
        }

    def blocks(self) -> Iterator[Block]:
        manifest = self.version.manifest
        made = f": {summarise(self.changes)}" if manifest.supersedes else ""
        yield f'Closed "{manifest.cohort}" {self.version}{made}.'
        yield corrections_table(self._corrections())
        yield from version_blocks(self.version)
        yield from self.notices

    def _corrections(self) -> list[Correction]:
        return [_correction(self.version, change, self.columns) for change in self.changes]


@dataclass(frozen=True, repr=False)
class Diff(Result):
    """`versions` is the graph, oldest first: each names those that it supersedes."""

    versions: Sequence[Version]
    changes: Sequence[Correction]

    def to_json(self) -> dict[str, Any]:
        return {
            **version_json(self.versions[-1]),
            "versions": [version_json(version) for version in self.versions],
            "changes": [change.model_dump() for change in self.changes],
        }

    def blocks(self) -> Iterator[Block]:
        last = self.versions[-1].manifest
        yield f'"{last.cohort}", lineage {last.lineage_id}.{"" if self.changes else " No occurrence differs."}'
        yield corrections_table(self.changes)
        yield Table("Versions", [_version_row(version) for version in self.versions])


def diff(lineage: str, old: int | str | None = None, new: int | str | None = None, *, study: StudyLike = None) -> Diff:
    """The changes between two versions of a lineage, or else every change ever made, on both sides of any fork.

    Args:
        lineage: The lineage's id, or the name of its cohort.
        old: The earlier version, by number or digest. With only `new`, it is the first.
        new: The later version. With only `old`, it is the last.
        study: The study's folder. By default the one that holds the current folder.

    >>> table = Path("data/sample/judgments.csv")
    >>> _ = table.write_text(table.read_text().replace("q01,ism-chapter-12:12062,1", "q01,ism-chapter-12:12062,2"))
    >>> _ = workbench.replace_manifest("sample-judgments", table, supersedes=1, reason="correction")
    >>> [(change.before, change.after) for change in workbench.diff_manifest("sample-judgments", 1, 2).changes]
    [('1', '2')]
    """
    store = open_study(study).store
    ledger = Ledger(store)
    found = ledger.find(lineage)
    found.require_sound()
    if new is None:
        ledger.require_complete(found.cohort)
    if old is None and new is None:
        versions = list(found.versions.values())
        columns = Entries.load(store, found.first.manifest.entries).columns
        return Diff(versions, [_correction(v, change, columns) for v in versions for change in changes_of(store, v)])
    start = found.first if old is None else found.named(old)
    end = found.head() if new is None else found.named(new)
    between = [version for version in _between(found, start, end) if version not in (start, end)]
    versions = [end] if start is end else [start, *between, end]
    return Diff(versions, net_changes(store, found, start, end))


def net_changes(store: Store, lineage: Lineage, old: Version, new: Version) -> list[Correction]:
    """Each occurrence that differs between two versions, with the reasons and authors of every step between."""
    steps: dict[str, list[tuple[Version, Change]]] = defaultdict(list)
    for version in _between(lineage, old, new):
        for change in changes_of(store, version):
            steps[change.occurrence_id].append((version, change))
    before, after = (Entries.load(store, version.manifest.entries) for version in (old, new))
    corrections = []
    for change in delta(before, after):
        # The first versions of two clones differ, though neither changed anything.
        made = steps[change.occurrence_id] or [(new, change)]
        reason = ", ".join(dict.fromkeys(step.reason for _, step in made))
        by = ", ".join(dict.fromkeys(step.by for _, step in made))
        corrections.append(_correction(made[-1][0], change._replace(reason=reason, by=by), after.columns))
    return corrections


def later_versions(store: Store, binding: Binding) -> list[Version]:
    """The versions that supersede the bound one, directly or not, oldest first. A fork gives both of its sides."""
    lineage = Ledger(store, past_damage=True).lineages.get(binding.lineage_id)
    if lineage is None:
        return []
    return [version for digest, version in lineage.versions.items() if binding.digest in lineage.ancestors([digest])]


def corrections_table(corrections: Sequence[Correction]) -> Table:
    return Table("Changes", [correction.model_dump(exclude={"cohort"}) for correction in corrections])


def _between(lineage: Lineage, one: Version, other: Version) -> list[Version]:
    """The versions in the history of either, but not of both."""
    first, second = ({version.digest for version in lineage.history(end)} for end in (one, other))
    return [version for digest, version in lineage.versions.items() if digest in first ^ second]


def givers_among(store: Store, inputs: Iterable[SealedInput]) -> list[str]:
    """The names in the changes of those versions that a seal binds."""
    bound = {item.digest for item in inputs}
    versions = [version for digest, version in store.readable(Version).items() if digest in bound]
    return sorted({change.by for version in versions for change in changes_of(store, version)})


def _correction(version: Version, change: Change, columns: Sequence[str]) -> Correction:
    before, after = change.sides(columns)
    return Correction(
        cohort=version.manifest.cohort,
        version=version.manifest.version,
        occurrence_id=change.occurrence_id,
        change=change.kind,
        before=before,
        after=after,
        reason=change.reason,
        by=change.by,
    )


def _version_row(version: Version) -> dict[str, object]:
    manifest = version.manifest
    return {
        "version": manifest.version,
        "digest": short(version.digest),
        "supersedes": [short(parent) for parent in manifest.supersedes] or None,
        "regime": manifest.regime,
        "entries": manifest.entry_count,
        "effective": iso(version.effective_at),
        "recorded": iso(version.recorded_at),
        "note": manifest.note,
    }
