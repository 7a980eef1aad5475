"""A gate for CI: is an arm shown to be no worse than another, or than itself in an earlier run?"""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.display import Block, Result, Table, plural, signed
from workbench.errors import CheckError, InputError
from workbench.evaluation.comparison import Change, shown_no_worse
from workbench.evaluation.measures import check_measures, deepest_cutoff
from workbench.evaluation.scoring import Output, Scorer
from workbench.evaluation.span_measures import deepest_budget
from workbench.evaluation.unjudged import Unjudged
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes
from workbench.report.compare import counterpart_ids
from workbench.report.findings import Findings
from workbench.report.pairs import relabelled
from workbench.report.provenance import generated_lines
from workbench.runs.analyses import Reanalysis
from workbench.runs.verify import verify_folder
from workbench.store.bundles import is_bundle, open_sealed
from workbench.store.protocols import heads_of, versions_of
from workbench.store.runs import RunLike
from workbench.store.study import StudyLike, study_holding
from workbench.study.export import find_findings


class Worse(NamedTuple):
    question_id: str
    text: str
    before: float
    after: float


@dataclass(frozen=True, repr=False)
class Gate(Result):
    run: str
    arm: str
    against: str
    #: The id of the run that `against` is from, if that is another.
    baseline: str | None
    measure: str
    max_loss: float
    questions: int
    difference: float
    #: The true difference is at least this, with a confidence of 95% or more.
    lower_bound: float
    #: Whether that bound is within the allowed loss, or the arm is significantly better.
    shown_no_worse: bool
    #: The measure sees the same hits on both sides, for every question.
    identical: bool
    #: The greatest loss first.
    worse: list[Worse]
    notices: list[str]

    @property
    def outcome(self) -> Literal["identical", "no worse", "worse", "too little evidence"]:
        if self.identical:
            return "identical"
        if self.shown_no_worse:
            return "no worse"
        return "worse" if self.difference < -self.max_loss else "too little evidence"

    @property
    def passed(self) -> bool:
        return self.outcome in ("identical", "no worse")

    def why_failed(self) -> str | None:
        if self.outcome == "worse":
            return f"{self.arm} is worse than {self._other} by more than {self.max_loss:g} in {self.measure}."
        if self.outcome == "too little evidence":
            return (
                f"There is too little evidence that {self.arm} is within {self.max_loss:g} of {self._other} in "
                f"{self.measure}. Judge more questions, or allow a loss of {-self.lower_bound + 0.0005:.3f}."
            )
        return None

    def to_json(self) -> dict[str, Any]:
        stated = {name: getattr(self, name) for name in ("run", "arm", "against", "baseline", "measure", "max_loss")}
        return {
            **self._ok_keys(),
            "passed": self.passed,
            "outcome": self.outcome,
            **stated,
            "questions": self.questions,
            "difference": self.difference,
            "lower_bound": self.lower_bound,
            "worse": [one._asdict() for one in self.worse],
            "notices": self.notices,
        }

    def blocks(self) -> Iterator[Block]:
        if self.identical:
            yield f"Passed: as far as {self.measure} looks, {self.arm} gives the same hits as {self._other}."
        elif self.passed and self.lower_bound < -self.max_loss:
            yield f"Passed: {self.arm} is significantly better than {self._other}."
        elif self.passed:
            yield f"Passed: {self.arm} is no worse than {self._other} by more than {self.max_loss:g}."
        if not self.identical:
            yield (
                f"Over {plural(self.questions, 'question')}, the difference in {self.measure} is "
                f"{signed(self.difference)}. Allowing for a rare, large loss, its lower bound is "
                f"{signed(self.lower_bound)}."
            )
        yield Table(f"{plural(len(self.worse), 'question')} got worse", [one._asdict() for one in self.worse])
        yield from self.notices

    @property
    def _other(self) -> str:
        return f"{self.against} in the run {self.baseline}" if self.baseline else self.against


class _Side(NamedTuple):
    """An arm of a run, with the judgments under which it is scored."""

    output: Output
    scorer: Scorer

    def values(self, measure: str) -> dict[str, float]:
        measured = self.scorer.measure([measure], [self.output])[measure]
        return dict(zip(measured.question_ids, measured.by_arm[self.output.arm], strict=True))

    def hits(self, measure: str, keys: Sequence[str]) -> list[list[str]]:
        seen = Unjudged(self.scorer, measure)
        return [list(seen.looked_at(self.output, key)) for key in keys]


def gate(
    run: "RunLike | Reanalysis | None" = None,
    *,
    arm: str,
    max_loss: float,
    against: str | None = None,
    baseline: RunLike | None = None,
    measure: str | None = None,
    study: StudyLike = None,
) -> Gate:
    """Passes only if `arm` is shown to be no worse than another by more than `max_loss`. It writes nothing.

    Args:
        run: A run, a reanalysis or a bundle. By default the study's newest run, unless its protocol has changed since.
        arm: The arm under test.
        max_loss: The greatest loss that is allowed, on the measure's scale.
        against: The other arm. By default the one that `arm` builds on or, with a `baseline`, `arm` itself.
        baseline: An earlier run or its bundle, from which the other arm is taken.
        measure: By default the run's deciding measure.
        study: The study's folder. By default the one that holds the current folder.

    >>> result = workbench.gate(arm="cards", against="baseline", max_loss=0.05)
    >>> result.passed, result.outcome
    (True, 'no worse')
    """
    if not (math.isfinite(max_loss) and max_loss >= 0):
        raise InputError("--max-loss takes the size of the loss that is allowed, such as 0.05. It cannot be negative.")
    with ExitStack() as stack:
        now = _verified(stack, run, study)
        if run is None and (since := _changed_since(now)):
            raise InputError(
                f"The newest run, {now.run.run_id}, is out of date: {since}. "
                "Freeze and run again, or name the run to test it as it is."
            )
        then = now if baseline is None else _verified(stack, baseline, study or _study_of(baseline) or _home(now, run))
        parent = now.opened.frozen.arm(arm).builds_on
        against = against or (parent if baseline is None else arm)
        if against is None:
            raise InputError(f'The arm "{arm}" builds on no other. Name one with --against, or a run with --baseline.')
        if baseline is None and against == arm:
            raise InputError(f'"{arm}" would be compared with itself. Name another arm, or a run with --baseline.')
        then.opened.frozen.arm(against)
        return _compare(now, then, arm, against, measure or now.analysis.deciding_measure, max_loss)


def _changed_since(findings: Findings) -> str:
    """What has changed in the protocol since this run, or "" if nothing has.

    If `freeze` or `run` failed in CI, the newest run is an old one, and the gate must not pass on it.
    """
    home, frozen = findings.run.study, findings.opened.frozen
    if findings.opened.digest not in heads_of(versions_of(home.store, frozen.name)):
        return f"a later version of {frozen.name} is frozen"
    for path in home.protocol_files():
        try:
            draft = Draft(path)
        except InputError:
            if path.stem == frozen.name:
                raise
            continue
        if draft.name == frozen.name and (drift := changes(draft, frozen)):
            return drift[0]
    return ""


def _study_of(run: RunLike) -> StudyLike:
    """A run that is named by its folder may belong to another study, such as a checkout of the main branch."""
    return study_holding(Path(run).resolve()) if isinstance(run, str | Path) and Path(run).is_dir() else None


def _home(findings: Findings, run: "RunLike | Reanalysis | None") -> StudyLike:
    """The study in which to look for a baseline's id."""
    return None if isinstance(run, Reanalysis) or is_bundle(run) else findings.run.study


def _verified(stack: ExitStack, run: "RunLike | Reanalysis | None", study: StudyLike) -> Findings:
    named = run.files if isinstance(run, Reanalysis) else run
    files = stack.enter_context(open_sealed(named, study))
    if why := verify_folder(files, zipped=is_bundle(named)).why_failed():
        raise CheckError(f"The gate compares only intact runs. {why}")
    if files.seal and files.seal.kind not in ("run", "analysis"):
        raise InputError(f"The gate takes a run or a reanalysis, and {files.run_id} is a sealed {files.seal.kind}.")
    return find_findings(files, files.study)


def _compare(now: Findings, then: Findings, arm: str, against: str, measure: str, max_loss: float) -> Gate:
    check_measures([measure], "--measure")
    for findings in (now, then):
        if (
            deepest_cutoff([measure]) > findings.opened.frozen.depth
            or deepest_budget([measure]) > findings.opened.budget
        ):
            raise InputError(
                f"The rankings of {findings.origin} are not deep enough for {measure}. "
                "List it among the protocol's measures, then freeze and run again."
            )
    # One set of judgments serves both, unless the sources changed, and with them perhaps the ids and offsets.
    same_text = now.opened.snapshot.digest == then.opened.snapshot.digest
    new = _Side(Output(arm, now.run.rankings, now.run.packages), now.opened.scorer)
    old = _Side(Output(against, then.run.rankings, then.run.packages), (now if same_text else then).opened.scorer)
    after, before = new.values(measure), old.values(measure)
    keys = [key for key in after if key in before and key in now.asked and _as_asked(now, key) == _as_asked(then, key)]
    if not keys:
        shared = "" if now is then else ", and the same id, words and date in both runs"
        raise InputError(
            f"No question has a positive judgment that {measure} counts{shared}. There is nothing to test."
        )
    # Under two sets of judgments, a gain from more labels would hide a loss.
    differing = set() if same_text else relabelled(then, now)
    unlike = [key for key in keys if key in differing]
    if 2 * len(unlike) > len(keys):
        raise InputError(
            f"The two runs have different sources, and {len(unlike):,} of {plural(len(keys), 'question')} also have "
            "other labels, which would be mistaken for a change in the arm. If labels were added before they were "
            "carried, `workbench reanalyse` the baseline and name that analysis. Otherwise make a newer baseline."
        )
    keys = [key for key in keys if key not in differing]
    if max_loss >= 1 >= max(*after.values(), *before.values()):
        raise InputError(
            f"No question's {measure} is above 1, so --max-loss {max_loss:g} would allow any loss. "
            "Give it on the measure's scale, such as 0.05, and not in per cent."
        )
    values = new.scorer.on_questions(
        measure, keys, {"after": [after[k] for k in keys], "before": [before[k] for k in keys]}
    )
    change = Change.of(values, "after", "before")
    moved = dict(zip(keys, change.by_question.tolist(), strict=True))
    renamed = counterpart_ids(then.run, now.run)
    identical = not change.by_question.any() and new.hits(measure, keys) == [
        [renamed(key, hit) for hit in hits] for key, hits in zip(keys, old.hits(measure, keys), strict=True)
    ]
    worse = sorted((key for key in keys if moved[key] < 0), key=moved.__getitem__)
    notices = list(now.analysis.warnings)
    if left_out := [key for key in after if key not in moved and key not in unlike]:
        notices.append(
            "Left out, as they are new, reworded, redated or not judged in one run: "
            f'{plural(len(left_out), "question")}. The first: "{left_out[0]}". A newer baseline would cover them.'
        )
    still = {*after, *_scored(now)}
    if dropped := [key for key in _scored(then) if key not in still]:
        notices.append(
            f"In the baseline, but no longer asked or scored: {plural(len(dropped), 'question')}. "
            f'The first: "{dropped[0]}".'
        )
    if now is not then and now.origin == then.origin:
        notices.append("The baseline is this very run, so no change was tested.")
    if not same_text:
        notices.append("The two runs have different sources, so each is scored under its own judgments.")
    if unlike:
        notices.append(
            f"Left out, as their labels differ between the runs: {plural(len(unlike), 'question')}. "
            f'The first: "{unlike[0]}". A newer baseline would cover them.'
        )
    return Gate(
        run=now.reanalysis_id or now.run.run_id,
        arm=arm,
        against=against,
        baseline=None if now is then else then.run.run_id,
        measure=measure,
        max_loss=max_loss,
        questions=len(keys),
        difference=change.difference,
        lower_bound=0.0 if identical else change.cautious_interval[0],
        shown_no_worse=shown_no_worse({arm: change}, max_loss, now.opened.rule)[arm],
        identical=identical,
        worse=[Worse(key, now.texts[key], before[key], after[key]) for key in worse],
        notices=[*notices, *generated_lines(now)],
    )


def _scored(findings: Findings) -> list[str]:
    """The questions in a run's own means."""
    measure = findings.analysis.deciding_measure
    return list(dict.fromkeys(row["question_id"] for row in findings.rows if row.get(measure) is not None))


def _as_asked(findings: Findings, key: str) -> tuple[str, str] | None:
    """A question's words and date as the run ranked them."""
    return (findings.asked[key].text, findings.date_of(key)) if key in findings.asked else None
