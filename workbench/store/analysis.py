"""An analysis: measures of a run's rankings, bound to exact manifest versions. docs/spec/measures.md defines each."""

from typing import Literal

from pydantic import Field, JsonValue

from workbench.store.records import Extended, Model
from workbench.store.views import Binding

Verdict = Literal["reference", "advances", "fails", "undecided"]


class Counts(Model):
    """The numbers of questions behind an arm's means. Only `without_results` can differ between arms."""

    asked: int
    #: The denominator: questions with a positive judgment.
    scored: int
    without_results: int
    #: Questions with no positive judgment: `asked` less `scored`.
    without_judgments: int


class Tally(Model):
    """A count out of a total, such as 22 of 27, summed over questions. `of` is the same for every arm."""

    count: int
    of: int


class Chunks(Model):
    """How many chunks an arm searches, and their sizes in bytes."""

    count: int
    least: int
    median: int
    greatest: int


class ArmCost(Extended):
    """What an arm cost on one machine. A run records it beside its analysis, and no results digest covers it."""

    added = ("frozen_ms", "chunks")

    card_index_bytes: int
    #: Ranking and packing the first question, with whatever the arm had to load or build for it. Both times include
    #: what functions and rerankers took at freezing, and are `None` where that was not measured.
    cold_ms: float | None
    #: Ranking and packing, for each later question.
    warm_ms: float | None
    #: What functions and rerankers took at freezing, as a mean over the questions.
    frozen_ms: float = 0.0
    chunks: Chunks | None = None


class ArmSummary(Model):
    name: str
    kind: str
    builds_on: str | None
    counts: Counts
    #: By measure; `None` where no question is scored.
    means: dict[str, float | None]
    #: What the candidates and packages held, by the names in `measures.jsonl`.
    tallies: dict[str, Tally]
    median_bytes: dict[str, float]
    #: Controls passed, by kind.
    controls: dict[str, Tally]
    #: For each gate that any question broke, those questions.
    breaches: dict[str, list[str]]


class Difference(Model):
    """One measure of an arm against its parent, over the scored questions."""

    measure: str
    difference: float
    #: The 95% interval; `None` where only one question, or one group, is scored.
    low: float | None
    high: float | None
    p: float
    #: By Holm's method, over all comparisons of this measure.
    p_corrected: float
    wins: int
    ties: int
    losses: int
    #: `Judged@k` at this measure's cutoff, and its mean for each of the two arms.
    judged: str
    judged_share: float
    parent_judged_share: float


class SettingChange(Model):
    setting: str
    parent: JsonValue
    arm: JsonValue


class Outcome(Model):
    """What a comparison would give under other judgments, in the deciding measure."""

    difference: float
    verdict: Verdict


class Certainty(Model):
    """How sure a verdict is."""

    #: For an undecided verdict: the smallest true gain that these questions would detect with 80% power.
    detectable_gain: float | None
    #: About how many more questions are needed to detect the observed difference with the same power.
    more_questions: int | None
    #: With the unjudged units taken out of every ranking.
    judged_only: Outcome
    #: The unjudged pairs on which the two arms differ.
    unjudged: int
    #: If just those of them that favour one arm were relevant.
    favouring_arm: Outcome
    favouring_parent: Outcome

    def could_change(self, verdict: Verdict) -> bool:
        return {self.favouring_arm.verdict, self.favouring_parent.verdict} != {verdict}


class Grouping(Model):
    column: str
    #: Among the questions that the deciding measure applies to.
    groups: int


class Unscored(Model):
    """The ids of the questions without a positive judgment, which the means leave out."""

    #: They may have an answer that nobody has found.
    unanswered: list[str]
    #: An assessor recorded that the corpus has none.
    no_answer: list[str]
    #: Their kind expects a gap.
    controls: list[str]


class Comparison(Extended):
    added = ("qualifications_dropped", "certainty")

    arm: str
    parent: str
    #: Empty where no question is scored.
    differences: list[Difference]
    #: Question ids by the deciding measure, the largest change first.
    gained: list[str]
    lost: list[str]
    settings: list[SettingChange]
    #: The arm changes both its ranking settings and its cards, so a gain cannot be credited to the cards.
    confounded: bool
    #: Net, so it is negative where the arm retains more.
    qualifications_lost: int
    #: Question and unit of each that the parent delivered and the arm did not. `None` in an older analysis.
    qualifications_dropped: list[tuple[str, str]] | None = None
    #: `None` where the deciding measure applies to no question, and in an older analysis.
    certainty: Certainty | None = None

    def difference_in(self, measure: str) -> Difference | None:
        """`None` where the measure applies to no question."""
        return next((change for change in self.differences if change.measure == measure), None)


class Decision(Model):
    arm: str
    verdict: Verdict
    #: Whole sentences.
    reasons: list[str]
    provisional: bool


class Analysis(Model):
    #: The denominator: the questions, and then the judgments if there are any.
    bindings: list[Binding]
    #: The protocol's, then the deciding one if it is not among them. These are compared.
    measures: list[str]
    deciding_measure: str
    alpha: float
    arms: list[ArmSummary]
    comparisons: list[Comparison]
    decisions: list[Decision]
    #: Why the verdicts are provisional; empty where they are not.
    provisional: list[str]
    #: Whole sentences on what makes the means mislead: judgments that no arm can earn, and questions left out.
    warnings: list[str] = Field(default_factory=list)
    #: Where tests and intervals take groups of questions, and not single ones, to be independent.
    grouping: Grouping | None = None
    #: `None` in an older analysis.
    unscored: Unscored | None = None

    @property
    def means(self) -> dict[str, dict[str, float | None]]:
        """The means of the compared measures, by arm and then by measure."""
        return {arm.name: {name: arm.means[name] for name in self.measures} for arm in self.arms}

    def summary(self, arm: str) -> ArmSummary:
        return next(summary for summary in self.arms if summary.name == arm)

    def comparison(self, arm: str) -> Comparison | None:
        """`None` for an arm without a parent."""
        return next((comparison for comparison in self.comparisons if comparison.arm == arm), None)

    def decision(self, arm: str) -> Decision:
        return next(decision for decision in self.decisions if decision.arm == arm)
