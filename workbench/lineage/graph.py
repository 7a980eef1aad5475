"""A lineage as a graph of versions, and the rules that choose one of them. Nothing here touches a file."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from graphlib import CycleError, TopologicalSorter

from workbench.errors import CheckError, InputError
from workbench.lineage.manifest import Version, lineage_id_of
from workbench.lineage.times import iso
from workbench.store.digests import hex_of, short

#: Hex digits that name a version. Anything shorter is read as a version number.
SHORTEST_DIGEST = 7


class Lineage:
    """The versions that share a lineage id, by digest, oldest first."""

    def __init__(self, versions: Iterable[Version]) -> None:
        self.versions: dict[str, Version] = {}
        # Two clones may have closed the same version. It counts from the earlier of their times.
        for version in sorted(versions, key=lambda one: (one.manifest.version, one.counts_from, one.digest)):
            self.versions.setdefault(version.digest, version)
        self.first = next(iter(self.versions.values()))
        self.lineage_id = self.first.manifest.lineage_id
        self.cohort = self.first.manifest.cohort
        self.kind = self.first.manifest.kind

    @property
    def regimes(self) -> list[str]:
        return list(dict.fromkeys(version.manifest.regime for version in self.versions.values()))

    def named(self, name: int | str) -> Version:
        """The version of that number, digest or start of a digest."""
        text = hex_of(str(name).strip().lower())
        found = [
            version
            for digest, version in self.versions.items()
            if text.removeprefix("v") == str(version.manifest.version)
            or (len(text) >= SHORTEST_DIGEST and hex_of(digest).startswith(text))
        ]
        if len(found) > 1:
            raise InputError(f'"{self.cohort}" has forked, and "{name}" fits {listed(found)}. Name each by its digest.')
        if not found:
            raise InputError(f'"{self.cohort}" has no version "{name}". It ends at {listed(self.heads())}.')
        return found[0]

    def ancestors(self, digests: Iterable[str]) -> set[str]:
        """All that these versions supersede, directly or not."""
        found: set[str] = set()
        waiting = list(digests)
        while waiting:
            parents = {parent for parent in self.versions[waiting.pop()].manifest.supersedes if parent in self.versions}
            waiting.extend(parents - found)
            found |= parents
        return found

    def history(self, version: Version) -> list[Version]:
        """The version and all that it supersedes, oldest first."""
        wanted = self.ancestors([version.digest]) | {version.digest}
        return [earlier for digest, earlier in self.versions.items() if digest in wanted]

    def heads(self, among: Collection[str] | None = None) -> list[Version]:
        """The versions that no other supersedes. More than one is a fork."""
        among = self.versions if among is None else among
        superseded = self.ancestors(among)
        return [version for digest, version in self.versions.items() if digest in among and digest not in superseded]

    def head(self, among: Collection[str] | None = None) -> Version:
        """The one version that a replacement would supersede. It is for writers: a reader names a view."""
        self.require_sound()
        heads = self.heads(among)
        if len(heads) > 1:
            raise InputError(self.describe_fork(heads))
        return heads[0]

    def in_force(self, cutoff: datetime) -> Version:
        """The version that was in force and known at the cutoff."""
        return self.head(self._counting(cutoff))

    def corrected(self, regime: str, cutoff: datetime) -> tuple[Version, Version | None]:
        """The last correction within a regime at the cutoff, and the new regime's version that it stops before."""
        last = self.in_force(cutoff)
        if last.manifest.regime == regime:
            return last, None
        within = [digest for digest in self._counting(cutoff) if self.versions[digest].manifest.regime == regime]
        if not within:
            raise InputError(f'"{self.cohort}" had no version under the regime "{regime}" at {iso(cutoff)}.')
        found = self.head(within)
        others = (later for later in self.history(last) if later.manifest.regime != regime)
        return found, next(later for later in others if found.digest in self.ancestors([later.digest]))

    def describe_fork(self, heads: Collection[Version]) -> str:
        unresolved = self.heads()
        options = " ".join(f"--supersedes {short(head.digest)}" for head in unresolved)
        by_pool = "If pools were closed in two clones, `workbench pool close` merges them. Otherwise resolve"
        way_out = (
            f"{by_pool if self.kind == 'judgments' else 'Resolve'} it with `workbench manifest view {self.lineage_id} "
            f"--merged -o merged.csv`, then `workbench manifest replace {self.lineage_id} merged.csv {options}`."
            if len(unresolved) > 1
            else "It has been resolved since: give a later time."
        )
        return f'"{self.cohort}" has a fork: no version supersedes {listed(heads)} together. {way_out}'

    def faults(self) -> Iterator[str]:
        """What no sequence of appends can bring about, and so is damage. A fork is not: merging makes one."""
        try:
            TopologicalSorter({digest: one.manifest.supersedes for digest, one in self.versions.items()}).prepare()
        except CycleError as error:
            yield f"a cycle: {' supersedes '.join(short(digest) for digest in reversed(error.args[1]))}"
        for version in self.versions.values():
            yield from (f"{version} {fault}" for fault in self._faults_of(version))

    def require_sound(self) -> None:
        if fault := next(self.faults(), None):
            raise CheckError(f'The lineage of "{self.cohort}" is damaged: {fault}. Restore the store from a copy.')

    def _faults_of(self, version: Version) -> Iterator[str]:
        manifest = version.manifest
        parents = [self.versions[digest] for digest in manifest.supersedes if digest in self.versions]
        if manifest.digest() != version.digest:
            yield "does not have the digest that it states"
        if len(parents) < len(manifest.supersedes):
            yield "has a dangling predecessor: a version that it supersedes is missing"
        elif manifest.version != 1 + max((parent.manifest.version for parent in parents), default=0):
            yield "does not follow the number of the version that it supersedes"
        if not manifest.supersedes and manifest.lineage_id != lineage_id_of(manifest.cohort, manifest.regime):
            yield "has a lineage id that is not that of its cohort and regime"
        if manifest.cohort != self.cohort:
            yield f'is of another cohort, "{manifest.cohort}"'
        if manifest.entry_count != sum(manifest.outcomes.values()):
            yield "has outcome classes that do not add up to its entries"

    def _counting(self, cutoff: datetime) -> set[str]:
        counting = {digest for digest, version in self.versions.items() if version.counts_from <= cutoff}
        if not counting:
            raise InputError(
                f'The cutoff {iso(cutoff)} is before the first version of "{self.cohort}", which counts from '
                f"{iso(min(version.counts_from for version in self.versions.values()))}. Give a later time."
            )
        return counting


def listed(versions: Iterable[Version]) -> str:
    return " and ".join(map(str, versions))
