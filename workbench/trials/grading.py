"""People grading a trial's claims, blind to the arm, the model and what the check found."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

from workbench.cards.verdicts import unreplaced
from workbench.display import Block, Heading, Passage, Result, plural
from workbench.errors import InputError, did_you_mean
from workbench.store.digests import Digest, digest_value, short
from workbench.store.records import Record, now
from workbench.store.study import StudyLike
from workbench.trials.answers import CheckedClaim
from workbench.trials.sealed import Answer, TrialFiles, TrialLike, delivered_units, find_trial

#: `withdrawn` takes a grader's grade back.
Grade = Literal["correct", "partly correct", "incorrect", "not sure", "withdrawn"]
GRADES: tuple[Grade, ...] = get_args(Grade)


class ClaimGrade(Record):
    """Kept in the store, beside the trial and never in it."""

    folder = "claim-grades"

    #: The trial's seal.
    trial: Digest
    claim_id: str
    grade: Grade
    grader: str
    note: str
    graded_at: datetime
    #: This grader's earlier grades of the claim.
    replaces: list[Digest]


class Cited(NamedTuple):
    unit_id: str
    quotation: str
    heading: str
    #: The whole unit. Empty where the model cited one that it was not given.
    text: str


@dataclass(frozen=True, repr=False)
class BlindClaim(Result):
    """All that a grader sees."""

    claim_id: str
    question: str
    text: str
    cited: Sequence[Cited]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"written_by": "model", "cited": [cited._asdict() for cited in self.cited]}

    def blocks(self) -> Iterator[Block]:
        yield Heading(self.question)
        yield f"Claim {self.claim_id}, written by a model:"
        yield Passage(self.text)
        for cited in self.cited:
            yield Heading(f"Cites {cited.unit_id}  {cited.heading}".rstrip())
            yield f"Quoting: {cited.quotation}"
            yield Passage(cited.text.strip("\n") or "The model was given no such unit.")


@dataclass(frozen=True, repr=False)
class GradingTurn(Result):
    graded: int
    claims: int
    next: BlindClaim | None

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"next": self.next and self.next.to_json()}

    def blocks(self) -> Iterator[Block]:
        yield f"You have graded {self.graded:,} of {plural(self.claims, 'claim')}."
        if self.next:
            yield from self.next.blocks()


def claim_id(answer: Answer, claim: CheckedClaim) -> str:
    """The same words with the same citations for the same question are one claim, graded once for every arm."""
    return short(digest_value([answer.question_id, claim.model_dump()]))


class Grading:
    """A trial's claims and their grades. Every grade is in the store when its method returns."""

    def __init__(self, trial: TrialFiles) -> None:
        self.trial = trial
        self._claims = {claim_id(answer, claim): (answer, claim) for answer in trial.answers for claim in answer.claims}
        #: In the blind order: an id is a digest, and so says nothing of arm or model.
        self.claim_ids = sorted(self._claims)
        self._grades: dict[str, dict[str, ClaimGrade]] = {}
        for digest, grade in self.trial.store.records(ClaimGrade).items():
            if grade.trial == self.trial.seal_digest:
                self._grades.setdefault(grade.claim_id, {})[digest] = grade

    def show(self, claim: str) -> BlindClaim:
        if claim not in self._claims:
            raise InputError(f'This trial has no claim "{claim}".{did_you_mean(claim, self._claims)}')
        answer, given = self._claims[claim]
        units = delivered_units(self.trial.study, answer.package)
        cited = [
            Cited(c.unit_id, c.quotation, *(units.get(c.unit_id, {}).get(part, "") for part in ("heading", "text")))
            for c in given.citations
        ]
        return BlindClaim(claim, self.trial.case_of(answer).question, given.text, cited)

    def grades(self, claim: str) -> dict[str, Grade]:
        """The grade that stands for each grader."""
        standing = sorted(unreplaced(self._grades.get(claim, {})).values(), key=lambda grade: grade.graded_at)
        return {grade.grader: grade.grade for grade in standing if grade.grade != "withdrawn"}

    def outcome(self, claim: str) -> str:
        """The grade on which those who are sure agree; or "differing", or "ungraded"."""
        given = set(self.grades(claim).values()) - {"not sure"}
        return "differing" if len(given) > 1 else given.pop() if given else "ungraded"

    def turn(self, grader: str) -> GradingTurn:
        """A grader's progress, and the first claim that they have not graded."""
        left = [claim for claim in self.claim_ids if _name(grader) not in self.grades(claim)]
        return GradingTurn(len(self.claim_ids) - len(left), len(self.claim_ids), self.show(left[0]) if left else None)

    def grade(self, claim: str, grade: str, grader: str, note: str = "") -> bool:
        """Saves a grade in place of the grader's earlier one. False, and nothing written, if it says the same."""
        self.show(claim)
        chosen = next((known for known in GRADES if known == " ".join(grade.lower().replace("-", " ").split())), None)
        if chosen is None:
            raise InputError(f'"{grade}" is not a grade. Give one of: {", ".join(GRADES)}.')
        standing = unreplaced(self._grades.get(claim, {}))
        own = {digest: earlier for digest, earlier in standing.items() if earlier.grader == _name(grader)}
        if [(earlier.grade, earlier.note) for earlier in own.values()] == [(chosen, note)]:
            return False
        record = ClaimGrade(
            trial=self.trial.seal_digest,
            claim_id=claim,
            grade=chosen,
            grader=_name(grader),
            note=note,
            graded_at=now(),
            replaces=sorted(own),
        )
        self._grades.setdefault(claim, {})[self.trial.store.append(record)] = record
        return True

    def undo(self, grader: str) -> None:
        """Withdraws the grader's latest grade that still stands."""
        standing = (grade for grades in self._grades.values() for grade in unreplaced(grades).values())
        own = [grade for grade in standing if grade.grader == _name(grader) and grade.grade != "withdrawn"]
        if not own:
            raise InputError(f'"{_name(grader)}" has no grade in this trial to undo.')
        self.grade(max(own, key=lambda grade: grade.graded_at).claim_id, "withdrawn", grader)


def grade_claim(
    trial: TrialLike = None,
    *,
    grader: str,
    claim: str | None = None,
    grade: str | None = None,
    note: str = "",
    study: StudyLike = None,
) -> GradingTurn:
    """Saves a grade for a claim in a model's answer, if one is given, and shows the grader's next claim.

    Args:
        trial: A trial's folder or id. By default the study's newest.
        grader: Who grades.
        claim: The claim's id. Give it with `grade`, or neither to see the next claim.
        grade: "correct", "partly correct", "incorrect" or "not sure". "withdrawn" takes a grade back.
        note: Free text, kept with the grade.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = Path("trial.toml").write_text(f'''
    ... name = "answers"
    ... hypothesis = "Cards give better grounded answers."
    ... run = "{workbench.open_run().run_id}"
    ... arms = ["stemmed", "cards"]
    ... questions = ["q01"]
    ... models = [{{ name = "my-model" }}]''')
    >>> _ = workbench.trial("trial.toml", endpoint=endpoint.url)
    >>> claim = workbench.grade_claim(grader="Ada").next
    >>> workbench.grade_claim(grader="Ada", claim=claim.claim_id, grade="correct").graded
    1
    """
    if (claim is None) != (grade is None):
        raise InputError("Give both the claim and its grade, or neither to see the next claim.")
    grading = Grading(find_trial(trial, study))
    if claim is not None and grade is not None:
        grading.grade(claim, grade, grader, note)
    return grading.turn(grader)


def _name(grader: str) -> str:
    if not grader.strip():
        raise InputError("A grade needs the name of its grader.")
    return " ".join(grader.split())
