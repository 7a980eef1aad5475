"""What a trial's answers came to, for each arm, model and repeat."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, get_args

from workbench.display import Block, Heading, Result, Table, plural
from workbench.store.digests import short
from workbench.store.study import StudyLike
from workbench.trials.answers import Standing
from workbench.trials.frozen import Case
from workbench.trials.grading import Grading, claim_id
from workbench.trials.sealed import Answer, Condition, TrialFiles, TrialLike, delivered_units, find_trial

#: The kind of control question that takes something false for granted.
FALSE_PREMISE = "false-premise"

_OUTCOMES = ("correct", "partly_correct", "incorrect", "differing", "ungraded")
_TABLES = {
    "Claims (grounded means that the checks passed, not that a claim is correct)": (
        *("asked", "failed", "abstained", "claims"),
        *get_args(Standing),
    ),
    "Qualifications that the judgments require (lost: no grounded claim of an answer cites it)": (
        *("qualifications", "qualifications_kept", "qualifications_lost", "lost_though_delivered"),
    ),
    "Controls": ("false_premises", "false_premises_accepted", "insufficient_packages", "abstained_on_insufficient"),
    "Cost": ("input_tokens", "output_tokens", "cost"),
}


def tally(answer: Answer, case: Case, delivered: Sequence[str]) -> Counter[str]:
    """What one answer adds to each count. A failed call is no answer: it neither abstains nor accepts anything."""
    grounded = [claim for claim in answer.claims if claim.standing == "grounded"]
    cited = {citation.unit_id for claim in grounded for citation in claim.citations}
    lost = set(case.qualifications) - cited if answer.claims else set()
    misleading, insufficient = case.kind.strip().lower() == FALSE_PREMISE, case.status == "insufficient"
    counts = Counter[str](claim.standing for claim in answer.claims)
    counts.update(
        asked=1,
        failed=int(answer.failure is not None),
        abstained=int(answer.abstained),
        claims=len(answer.claims),
        qualifications=len(case.qualifications),
        qualifications_kept=len(cited.intersection(case.qualifications)),
        qualifications_lost=len(lost),
        lost_though_delivered=len(lost.intersection(delivered)),
        false_premises=int(misleading),
        false_premises_accepted=int(misleading and bool(answer.claims) and not answer.false_premise),
        insufficient_packages=int(insufficient),
        abstained_on_insufficient=int(insufficient and answer.abstained),
    )
    return counts


class TrialReport(Result):
    """A sealed trial, with the grades that people have given since."""

    def __init__(self, trial: TrialFiles) -> None:
        self.trial = trial
        grading = Grading(trial)
        #: One for each arm, model and repeat.
        self.rows = [self._row(condition, grading) for condition in trial.record.conditions]

    def why_failed(self) -> str | None:
        failed = (condition for condition in self.trial.record.conditions if not condition.usage.answered)
        return next((f"{each.arm}, {each.model}: {each.usage.why_unanswered}" for each in failed), None)

    def to_json(self) -> dict[str, Any]:
        record = self.trial.record
        return self._ok_keys() | {
            "trial": str(self.trial.folder),
            "trial_id": self.trial.trial_id,
            "seal": self.trial.seal_digest,
            "digest": record.frozen_digest,
            "version": record.frozen.version,
            "run": record.frozen.stated.run,
            "design": record.frozen.stated.design,
            "written_by": "model",
            "conditions": self.rows,
        }

    def blocks(self) -> Iterator[Block]:
        record, folder, root = self.trial.record, self.trial.folder, self.trial.study.root
        stated = record.frozen.stated
        yield Heading(f"{record.frozen.name}, version {record.frozen.version}")
        yield stated.hypothesis
        yield (
            f"Answers written by {', '.join(stated.models)} to {plural(len(stated.questions), 'question')}, "
            f"from the packages of the run sealed as {short(stated.run)}."
        )
        varied = {"arm": len(stated.arms), "model": len(stated.models), "repeat": stated.repeats}
        keys = [key for key, count in varied.items() if count > 1] or ["arm"]
        graded = any(row["ungraded"] < row["claims"] for row in self.rows)
        for title, names in (_TABLES | ({"Graded blind by people": _OUTCOMES} if graded else {})).items():
            yield Table(title, [{name.replace("_", " "): row[name] for name in (*keys, *names)} for row in self.rows])
        for condition in record.conditions:
            if condition.usage.failures or condition.usage.uncounted:
                yield f"{', '.join(str(getattr(condition, key)) for key in keys)}: {condition.usage.summary()}"
        yield f"Seal: {self.trial.seal_digest}"
        yield f"Trial: {(folder.relative_to(root) if folder.is_relative_to(root) else folder).as_posix()}"

    def _row(self, condition: Condition, grading: Grading) -> dict[str, Any]:
        counts: Counter[str] = Counter()
        for answer in self.trial.answers:
            if (answer.arm, answer.model, answer.repeat) == (condition.arm, condition.model, condition.repeat):
                delivered = list(delivered_units(self.trial.study, answer.package))
                counts.update(tally(answer, self.trial.case_of(answer), delivered))
                counts.update(grading.outcome(claim_id(answer, claim)).replace(" ", "_") for claim in answer.claims)
        return (
            condition.model_dump(exclude={"usage"})
            | {name: counts[name] for names in (*_TABLES.values(), _OUTCOMES) for name in names}
            | condition.usage.model_dump(include=set(_TABLES["Cost"]))
        )


def show_trial(trial: TrialLike = None, *, study: StudyLike = None) -> TrialReport:
    """A sealed trial's results for each arm, model and repeat, with the grades that people have given since.

    Args:
        trial: A trial's folder or id. By default the study's newest.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = Path("trial.toml").write_text(f'''
    ... name = "answers"
    ... hypothesis = "Cards give better grounded answers."
    ... run = "{workbench.open_run().run_id}"
    ... arms = ["stemmed", "cards"]
    ... questions = ["q01"]
    ... models = [{{ name = "my-model" }}]''')
    >>> _ = workbench.trial("trial.toml", endpoint=endpoint.url)
    >>> [row["arm"] for row in workbench.show_trial().rows]
    ['stemmed', 'cards']
    """
    return TrialReport(find_trial(trial, study))
