"""The review record: what one recomputation of a run checked, and what it found."""

from typing import Literal, Self, get_args

from pydantic import AwareDatetime, model_validator

from workbench.store.digests import Digest
from workbench.store.records import Model, Record
from workbench.store.store import Store

Stage = Literal["units", "ranks", "scores", "packages", "supersession", "measures", "tests", "decision"]
#: `replayed` is with the product's own code, which shows that a result repeats and not that it is right.
Method = Literal["independently recomputed", "replayed", "not checked"]

STAGES: tuple[Stage, ...] = get_args(Stage)


class FirstDifference(Model):
    """Where a stage first departs from the run. A place that does not apply is `None`."""

    arm: str | None = None
    question_id: str | None = None
    unit_id: str | None = None
    term: str | None = None
    #: A whole sentence, with the recorded and the recomputed value.
    explanation: str


class StageReview(Model):
    stage: Stage
    method: Method
    first_difference: FirstDifference | None = None
    #: What was compared, or why nothing was.
    note: str = ""

    @property
    def agrees(self) -> bool | None:
        """`None` for a stage that was not checked."""
        return None if self.method == "not checked" else self.first_difference is None


class Sample(Model):
    """A seeded sample of the questions."""

    size: int
    of: int
    seed: int


class Review(Record):
    """Kept in the store, beside the run and never in it."""

    folder = "reviews"

    #: The seal of the run.
    run: Digest
    reviewed_at: AwareDatetime
    #: As the reviewer gave it; may be empty.
    reviewer: str = ""
    #: `None` where every question was checked.
    sample: Sample | None = None
    stages: list[StageReview]
    largest_score_difference: float | None = None
    environment: dict[str, str]

    @model_validator(mode="after")
    def _covers_every_stage(self) -> Self:
        if {stage.stage for stage in self.stages} != set(STAGES):
            raise ValueError("a review reports every stage, also one that it did not check")
        return self

    @property
    def differing(self) -> list[StageReview]:
        return [stage for stage in self.stages if stage.agrees is False]


def reviews_of(store: Store, seal: str, faults: list[str] | None = None) -> dict[str, Review]:
    """The reviews of one run by digest, oldest first."""
    found = [(digest, review) for digest, review in store.records(Review, faults).items() if review.run == seal]
    return dict(sorted(found, key=lambda item: item[1].reviewed_at))
