"""The keys of a protocol file, and their defaults."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from workbench.corpus.editions.dates import day_of
from workbench.evaluation.decision import DecisionRule
from workbench.evidence.settings import MIN_PACKAGE_BYTES, EvidenceSettings
from workbench.store.protocols import SweepPlan, Tuning
from workbench.store.records import Model
from workbench.store.views import Extent

#: Ten times a TREC run. Deeper rankings are a slip of the keyboard, and would fill the disk.
MAX_DEPTH = 10_000


def folder_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,78}\w)?", name):
        raise ValueError("it names a folder, so use up to 80 letters and digits, with spaces, dots or dashes between")
    return name


#: A file or folder, relative to the protocol file or absolute.
Location = Annotated[str, Field(min_length=1)]
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)


class Section(Model):
    model_config = ConfigDict(strict=True)


class CorpusSection(Section):
    sources: Annotated[list[Location], _ONE_OR_MORE, Field(min_length=1)]
    numbering: str | dict[str, str] | None = None
    catalogue: Location | None = None
    vocabulary: Location | None = None
    stopwords: Location | None = None
    profiles: Location | None = None
    links: Location | None = None
    words: Location | None = None


class QuestionsSection(Section):
    #: Without it the protocol can be frozen and asked, and not run.
    path: Location | None = None
    exposure: Literal["development", "held-out"] = "development"
    written_by: str = ""
    method: str = ""
    leads: Location | None = None
    #: The date of the questions that have none of their own.
    as_of: Annotated[str, BeforeValidator(day_of)] | None = None
    #: BEIR's rule for collections whose questions are among their passages.
    ignore_identical_ids: bool | None = None
    cohort: str | None = None
    regime: str | None = None


class JudgmentsSection(Section):
    path: Location | None = None
    labelled_by: Literal["model", "people"]
    extent: Extent = "start"
    cohort: str | None = None
    regime: str | None = None
    version: int | str | None = None

    @model_validator(mode="after")
    def _names_its_labels(self) -> Self:
        if (self.path is None) == (self.version is None) or (self.path is None and self.cohort is None):
            raise ValueError("give either a path, or the cohort and version of a judged pool")
        return self


class CardsSection(Section):
    path: Location
    written_by: Literal["model", "people"]
    prompt: Location | None = None


class BudgetSection(Section):
    candidates: int = Field(16, ge=1, le=MAX_DEPTH)
    package_bytes: int = Field(32768, ge=MIN_PACKAGE_BYTES, le=2**31)


class EvidenceSection(EvidenceSettings):
    rationales: Location | None = None


class ProtocolFile(Section):
    name: Annotated[str, AfterValidator(folder_name)]
    hypothesis: str = ""
    measures: Annotated[list[str], _ONE_OR_MORE, Field(min_length=1, default=["nDCG@10", "R@16"])]
    depth: int | None = Field(None, ge=1, le=MAX_DEPTH)
    corpus: CorpusSection
    questions: QuestionsSection = Field(default_factory=QuestionsSection)
    judgments: JudgmentsSection | None = None
    cards: CardsSection | None = None
    budget: BudgetSection = Field(default_factory=BudgetSection)
    evidence: EvidenceSection = Field(default_factory=EvidenceSection)
    #: Each kind of arm checks its own keys.
    arms: list[dict[str, Any]] = Field(min_length=1)
    decision: DecisionRule = Field(default_factory=DecisionRule)
    #: Versions other than the newest, by stage.
    stages: dict[str, int] = {}  # noqa: RUF012
    sweep: SweepPlan | None = None
    tuning: Tuning | None = None
