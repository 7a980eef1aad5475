"""What differs between two runs, and how far their rankings agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import fmean
from typing import Any

from workbench.corpus.counterparts import Counterparts
from workbench.display import Block, Heading, Passage, Result, Table
from workbench.protocol.drift import derived_changes, input_changes, setting_changes
from workbench.store.analysis import Analysis
from workbench.store.bundles import lacks_text, open_sealed
from workbench.store.runs import RunFiles, RunLike, RunRecord
from workbench.store.snapshot import Snapshot
from workbench.store.study import StudyLike

#: The ranks that a reader sees first.
TOP = 10


@dataclass(frozen=True, repr=False)
class RunComparison(Result):
    run_ids: tuple[str, str]
    same_results: bool
    #: By `inputs`, `settings`, `derived`, `manifests` and `environment`: a line for each change from first to second.
    differences: dict[str, list[str]]
    #: A row for each arm that both have.
    agreement: list[dict[str, Any]]
    means: list[dict[str, Any]]

    def to_json(self) -> dict[str, Any]:
        own = {"runs": self.run_ids, "same_results": self.same_results}
        return own | self.differences | {"rankings": self.agreement, "means": self.means}

    def blocks(self) -> Iterator[Block]:
        yield Heading("From {} to {}".format(*self.run_ids))
        yield f"The results digests {'are the same' if self.same_results else 'differ'}."
        for kind, lines in self.differences.items():
            yield f"{kind.capitalize()}:{'' if lines else ' no difference.'}"
            if lines:
                yield Passage("\n".join(lines))
        yield Table("Rankings, of the questions that both have", self.agreement)
        yield Table("Means, each over its own run's scored questions", self.means)


def compare(first: RunLike, second: RunLike, *, study: StudyLike = None) -> RunComparison:
    """Each may be a folder, an id or a bundle. Arms are matched by name, questions by id, and units by their text."""
    with open_sealed(first, study) as one, open_sealed(second, study) as other:
        old, new = one.record, other.record
        arms = [arm for arm in old.analysis.means if arm in new.analysis.means]
        renamed = _renamed(one, other)
        return RunComparison(
            run_ids=(one.run_id, other.run_id),
            same_results=old.results_digest == new.results_digest,
            differences=_differences(old, new),
            agreement=[{"arm": arm} | _agreement(_hits(one, arm, renamed), _hits(other, arm, str)) for arm in arms],
            means=[row for arm in arms for row in _means(arm, old.analysis, new.analysis)],
        )


def _differences(old: RunRecord, new: RunRecord) -> dict[str, list[str]]:
    places = [each.environment | {"git commit": each.git_commit} for each in (old, new)]
    manifests = [dict(zip(("questions", "judgments"), map(str, each.manifests), strict=False)) for each in (old, new)]
    return {
        "inputs": list(input_changes(old.protocol.inputs, new.protocol.inputs)),
        "settings": list(setting_changes(old.protocol.settings, new.protocol.settings)),
        "derived": derived_changes(old.protocol, new.protocol),
        "manifests": list(setting_changes(*manifests)),
        "environment": list(setting_changes(*places)),
    }


def _means(arm: str, old: Analysis, new: Analysis) -> list[dict[str, Any]]:
    scored = {"scored in first": old.summary(arm).counts.scored, "scored in second": new.summary(arm).counts.scored}
    return [
        {"arm": arm, "measure": name, "first": mean, "second": new.means[arm][name], **scored}
        for name, mean in old.means[arm].items()
        if name in new.means[arm]
    ]


def _renamed(one: RunFiles, other: RunFiles) -> Callable[[str], str]:
    """For a unit of the first run, the id of its counterpart in the second. Without the texts, ids are compared."""
    old, new = (run.record.protocol.corpus.snapshot for run in (one, other))
    if old == new or lacks_text(one) or lacks_text(other):
        return str
    units = Counterparts(Snapshot(one.store, old), Snapshot(other.store, new))

    @cache
    def renamed(unit_id: str) -> str:
        if unit_id not in units.old.positions:
            return unit_id
        found = units.match(position := units.old.positions[unit_id]).positions
        return [*units.holders(position), *(units.new.unit_ids[each] for each in found), f"(gone) {unit_id}"][0]

    return renamed


def _hits(run: RunFiles, arm: str, renamed: Callable[[str], str]) -> dict[str, Sequence[str]]:
    return {each.question_id: list(map(renamed, each.unit_ids)) for each in run.rankings if each.arm == arm}


def _agreement(first: Mapping[str, Sequence[str]], second: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    pairs = [(hits, second[key]) for key, hits in first.items() if key in second]
    overlaps = [
        len({*one[:TOP]} & {*other[:TOP]}) / max(len(one[:TOP]), len(other[:TOP])) if one or other else 1.0
        for one, other in pairs
    ]
    return {
        "questions": len(pairs),
        "identical": sum(one == other for one, other in pairs),
        "same first hit": sum(one[:1] == other[:1] for one, other in pairs),
        f"overlap@{TOP}": fmean(overlaps) if overlaps else None,
    }
