"""What differs between two runs, and how far their rankings agree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from workbench.display import Block, Heading, Passage, Result, Table
from workbench.errors import InputError
from workbench.protocol.drift import derived_changes, input_changes, setting_changes
from workbench.store.bundles import open_sealed
from workbench.store.runs import RunFiles, RunLike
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
    """Each may be a folder, an id or a bundle. Arms are matched by name, and questions and units by id."""
    with open_sealed(first, study) as one, open_sealed(second, study) as other:
        for files in (one, other):
            if files.seal and files.seal.kind != "run":
                raise InputError(f"{files.run_id} is a sealed {files.seal.kind}, and `compare` takes two runs.")
        old, new = one.record, other.record
        places = [each.environment | {"git commit": each.git_commit} for each in (old, new)]
        manifests = [
            dict(zip(("questions", "judgments"), map(str, each.manifests), strict=False)) for each in (old, new)
        ]
        differences = {
            "inputs": list(input_changes(old.protocol.inputs, new.protocol.inputs)),
            "settings": list(setting_changes(old.protocol.settings, new.protocol.settings)),
            "derived": derived_changes(old.protocol, new.protocol),
            "manifests": list(setting_changes(*manifests)),
            "environment": list(setting_changes(*places)),
        }
        shared = [arm for arm in old.analysis.means if arm in new.analysis.means]
        means = [
            {"arm": arm, "measure": name, "first": mean, "second": new.analysis.means[arm][name]}
            | {
                f"scored in {key}": each.analysis.summary(arm).counts.scored
                for key, each in (("first", old), ("second", new))
            }
            for arm in shared
            for name, mean in old.analysis.means[arm].items()
            if name in new.analysis.means[arm]
        ]
        agreement = [{"arm": arm} | _agreement(_hits(one, arm), _hits(other, arm)) for arm in shared]
        same = old.results_digest == new.results_digest
        return RunComparison((one.run_id, other.run_id), same, differences, agreement, means)


def _hits(run: RunFiles, arm: str) -> dict[str, Sequence[str]]:
    return {ranking.question_id: ranking.unit_ids for ranking in run.rankings if ranking.arm == arm}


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
