"""What differs between two runs, and how far their rankings agree."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from statistics import fmean
from typing import Any

from workbench.corpus.counterparts import Counterparts
from workbench.display import Block, Heading, Passage, Result, Table, plural
from workbench.errors import CheckError
from workbench.evaluation.delivery import TALLIES
from workbench.evaluation.scoring import Output
from workbench.protocol.drift import derived_changes, input_changes, setting_changes
from workbench.report.findings import Findings
from workbench.report.pairs import Contrast, explore_pairs, measured_on, relabelled, stored_values
from workbench.report.summary import share
from workbench.store.analysis import Analysis, ArmSummary
from workbench.store.bundles import lacks_text, open_sealed
from workbench.store.editions import load_editions
from workbench.store.protocols import FrozenProtocol
from workbench.store.questions import Question
from workbench.store.runs import RunFiles, RunLike, RunRecord
from workbench.store.snapshot import Snapshot
from workbench.store.study import StudyLike

#: The ranks that a reader sees first.
TOP = 10
#: From a question's id and a unit's id in one run, that unit's id in another.
Renaming = Callable[[str, str], str]


@dataclass(frozen=True, repr=False)
class RunComparison(Result):
    run_ids: tuple[str, str]
    same_results: bool
    #: By `inputs`, `settings`, `derived`, `manifests` and `environment`: a line for each change from first to second.
    differences: dict[str, list[str]]
    #: A row for each arm that both have.
    agreement: list[dict[str, Any]]
    means: list[dict[str, Any]]
    #: Why each version of the protocol was frozen, from the first run's to the second's.
    reasons: list[str] = field(default_factory=list)
    #: Each arm in the second run against itself in the first.
    tests: list[Contrast] = field(default_factory=list)
    delivery: list[dict[str, Any]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        own = {"runs": self.run_ids, "same_results": self.same_results}
        figures = {"rankings": self.agreement, "means": self.means, "tests": [one._asdict() for one in self.tests]}
        rest = {"delivery": self.delivery, "reasons": self.reasons, "notices": self.notices}
        return own | self.differences | figures | rest

    def blocks(self) -> Iterator[Block]:
        yield Heading("From {} to {}".format(*self.run_ids))
        yield f"The results digests {'are the same' if self.same_results else 'differ'}."
        yield from self.reasons
        for kind, lines in self.differences.items():
            yield f"{kind.capitalize()}:{'' if lines else ' no difference.'}"
            if lines:
                yield Passage("\n".join(lines))
        yield Table("Rankings, of the questions that both have", self.agreement, whole=True)
        yield Table("Means, each over its own run's scored questions", self.means, whole=True)
        tests = [
            {"arm": one.arm, "measure": one.measure, "questions": one.questions} | one.figures() for one in self.tests
        ]
        yield Table("Paired tests of the second run against the first (exploratory)", tests, whole=True)
        yield from self.notices
        yield Table("What was delivered", self.delivery, whole=True)


def compare(first: RunLike, second: RunLike, *, study: StudyLike = None) -> RunComparison:
    """Shows how two runs differ in inputs, rankings and scores.

    Arms are matched by name, questions by id, and units by their text.

    Args:
        first: The earlier run: itself, its folder, its id or a bundle.
        second: The run to compare with it.
        study: The study's folder. By default the one that holds the current folder.

    >>> first = workbench.open_run()
    >>> workbench.compare(first, workbench.run(notebook=False)).same_results
    True
    """
    with open_sealed(first, study) as one, open_sealed(second, study) as other:
        old, new = one.record, other.record
        arms = [arm for arm in old.analysis.means if arm in new.analysis.means]
        renamed = counterpart_ids(one, other)
        tests, notices = _tests(Findings.of_run(one), Findings.of_run(other), arms)
        depths = {old.protocol.depth, new.protocol.depth}
        depth = min(depths) if len(depths) > 1 else None
        if depth:
            notices.append(f"The rankings differ in depth, so only their first {plural(depth, 'hit')} are compared.")
        hits = {arm: (_hits(one, arm, renamed, depth), _hits(other, arm, _as_it_is, depth)) for arm in arms}
        return RunComparison(
            run_ids=(one.run_id, other.run_id),
            same_results=old.results_digest == new.results_digest,
            differences=_differences(old, new),
            agreement=[{"arm": arm} | _agreement(*hits[arm]) for arm in arms],
            means=[row for arm in arms for row in _means(arm, old.analysis, new.analysis)],
            reasons=_reasons(one, other),
            tests=tests,
            delivery=[row for arm in arms for row in _delivery(old.analysis.summary(arm), new.analysis.summary(arm))],
            notices=notices,
        )


def _reasons(first: RunFiles, second: RunFiles) -> list[str]:
    """Those of the two versions, and of any between them that the second run's store has."""
    old, new = first.record.protocol, second.record.protocol
    versions = {first.record.protocol_digest: old} | second.store.readable(FrozenProtocol)
    low, high = sorted((old.version, new.version))
    between = [one for one in versions.values() if one.name == old.name == new.name and low < one.version < high]
    shown = [old, *sorted(between, key=lambda one: one.version), new]
    lines = (f"The reason for {one.name} version {one.version}: {one.reason}" for one in shown if one.reason)
    return list(dict.fromkeys(lines))


def _tests(old: Findings, new: Findings, arms: Sequence[str]) -> tuple[list[Contrast], list[str]]:
    """Over the questions that have the same id, words and date in both runs, and are scored in both."""
    measures = [name for name in new.analysis.measures if name in old.analysis.measures and arms]
    labels = [[binding.digest for binding in one.analysis.bindings[1:]] for one in (old, new)]
    same_text = old.opened.frozen.corpus.snapshot == new.opened.frozen.corpus.snapshot
    rescore, tests = same_text and labels[0] != labels[1], []
    try:
        shared = {key for key, text in new.texts.items() if old.texts.get(key) == text}
        shared = {key for key in shared if old.date_of(key) == new.date_of(key)}
        for measure in measures:
            before = _rescored(old, new, measure, arms) if rescore else stored_values(old, measure)
            after = stored_values(new, measure)
            sides = {f"{when} {arm}": own[arm] for arm in arms for when, own in (("new", after), ("old", before))}
            pairs = [(f"new {arm}", f"old {arm}") for arm in arms]
            found = explore_pairs(measure, measured_on(new, measure, sides, shared), pairs, new.opened.rule)
            tests += [one._replace(arm=arm, against=arm) for arm, one in zip(arms, found, strict=False)]
    except CheckError as error:
        return [], [f"There are no paired tests. {error}"]
    if not tests:
        return [], ["There are no paired tests: the runs share no arm, no measure or no scored question."]
    if not same_text:
        notice = "The runs have different sources, so each is tested under its own judgments."
        if not (lacks_text(old.run) or lacks_text(new.run)) and (unlike := relabelled(old, new) & shared):
            notice += f" These differ for {plural(len(unlike), 'question')}, which moves the figures too."
        return tests, [notice]
    return tests, ["The judgments differ, so the tests score both runs under those of the second."] * rescore


def _rescored(old: Findings, new: Findings, measure: str, arms: Sequence[str]) -> dict[str, dict[str, float]]:
    outputs = [Output(arm, old.run.rankings, old.run.packages) for arm in arms]
    measured = new.opened.scorer.measure([measure], outputs)[measure]
    return {arm: dict(zip(measured.question_ids, measured.by_arm[arm], strict=True)) for arm in arms}


def _delivery(old: ArmSummary, new: ArmSummary) -> Iterator[dict[str, Any]]:
    for name, counted in TALLIES.items():
        if name in old.tallies or name in new.tallies:
            first, second = share(old.tallies.get(name)), share(new.tallies.get(name))
            yield {"arm": new.name, "what": counted.title, "first": first, "second": second}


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


def counterpart_ids(one: RunFiles, other: RunFiles) -> Renaming:
    """For a hit of the first run, the id of its counterpart in the second, in the edition in force for its question.

    Without the texts, ids are compared.
    """
    old, new = (run.record.protocol.corpus for run in (one, other))
    if old.snapshot == new.snapshot or lacks_text(one) or lacks_text(other):
        return _as_it_is
    snapshots = Snapshot(one.store, old.snapshot), Snapshot(other.store, new.snapshot)
    editions = load_editions(other.store, new.editions)

    @cache
    def units_in(period: str) -> Counterparts:
        return Counterparts(*snapshots, editions.stand_ins(period) if editions else None)

    @cache
    def renamed(period: str, unit_id: str) -> str:
        units = units_in(period)
        if unit_id not in units.old.positions:
            return unit_id
        found = units.match(position := units.old.positions[unit_id]).positions
        return [*units.holders(position), *(units.new.unit_ids[each] for each in found), f"(gone) {unit_id}"][0]

    return lambda key, unit_id: renamed(editions.period_of(Question(key, "", "")) if editions else "", unit_id)


def _as_it_is(_: str, unit_id: str) -> str:
    return unit_id


def _hits(run: RunFiles, arm: str, renamed: Renaming, depth: int | None) -> dict[str, Sequence[str]]:
    own = (each for each in run.rankings if each.arm == arm)
    return {each.question_id: [renamed(each.question_id, hit) for hit in each.unit_ids[:depth]] for each in own}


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
