"""What a kind of arm provides. A new kind is one file in `kinds/`, and one line in `registry.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from workbench.cluster import MapFunction
from workbench.errors import CheckError
from workbench.pipeline.answers import Answer, Answerer, Answers, Asker, Request
from workbench.pipeline.hits import Hits
from workbench.pipeline.user_code import Function, UserCode
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.periods import Periods
from workbench.store.arms import FrozenArm
from workbench.store.catalogue import Catalogue
from workbench.store.cuts import Cut
from workbench.store.digests import digest_value
from workbench.store.questions import Question
from workbench.store.records import Model
from workbench.store.store import Store

S = TypeVar("S", bound=Model)
A = TypeVar("A", bound="Arm[Any]")


class Part(NamedTuple):
    """One share of a unit's score."""

    term: str
    field: str
    score: float


@dataclass(frozen=True)
class Freezing:
    """What an arm may read when it derives its objects."""

    questions: Sequence[Question]
    #: The questions to call functions for. When a draft protocol is asked a single question, only that one.
    asked: Sequence[Question]
    asker: Asker
    catalogue: Catalogue = field(default_factory=Catalogue)
    #: The other columns of each question, by its id.
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: The arms of the last frozen version, by name.
    previous: Mapping[str, FrozenArm] = field(default_factory=dict)
    #: The ids of the questions whose words have changed since a file with this content was first frozen.
    reworded_since: Callable[[Path], list[str]] = lambda _: []
    map: MapFunction = map
    #: Where the corpus has editions.
    periods: Periods | None = None
    #: From an arm and a question, to that arm over the editions in force for the question.
    dated_arm: Callable[[Arm[Any], Question], Arm[Any]] = lambda arm, _: arm
    #: This arm's own files, as `Arm.input_files` named them.
    files: Mapping[str, Sequence[Path]] = field(default_factory=dict)

    def arm_for(self, arm: A, question: Question) -> A:
        """The arm that answers a question. It has what was derived so far."""
        return cast(A, self.dated_arm(arm, question))

    def requests(self, arm: Arm[Any], name: str) -> list[Request]:
        """What an arm asks under one name, for each question in `asked`."""
        groups = defaultdict(list)
        for question in self.asked:
            groups[self.arm_for(arm, question)].append(question)
        return [request for each, own in groups.items() for request in each.requests(own)[name]]


class Arm(ABC, Generic[S]):
    """A frozen arm, ready to rank. A subclass is a kind."""

    kind: ClassVar[str]
    #: What it is, in a few words for a reader who does not know the kind's name.
    title: ClassVar[str]
    #: Of the formula. A released version keeps its behaviour.
    version: ClassVar[int] = 1
    #: Its schema; every setting has a default.
    settings_type: type[S]
    #: The layers of cards that it reads: `structural`, `semantic`.
    cards: ClassVar[tuple[str, ...]] = ()
    #: The settings that say how much cards count, and so belong to the cards rather than to the ranking.
    card_settings: ClassVar[frozenset[str]] = frozenset()
    #: Ranking settings that come with the kind and that 0 switches off. A notice names them where a parent lacks them.
    refinements: ClassVar[tuple[str, ...]] = ()
    #: Under version 1 of the decision, a kind of which some arm must advance before this one gets a verdict.
    waits_for: ClassVar[str | None] = None
    #: Keys of the protocol that name a file, and so are not frozen as settings.
    path_keys: ClassVar[tuple[str, ...]] = ()
    #: The settings on which the objects that it derives rest, so that a sweep cannot vary them.
    fixed_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, frozen: FrozenArm, collection: Collection, arm_named: Callable[[str], Arm[Any]], code: UserCode
    ) -> None:
        self.frozen = frozen
        self.settings = self.settings_type.from_stored(frozen.settings, f'The frozen arm "{frozen.name}"')
        self.collection = collection
        self.arm_named = arm_named
        self.code = code
        self._answers: dict[str, Answers] = {}
        self._answerers: dict[str, Callable[[Request], Answer]] = {}

    @abstractmethod
    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        """A question's hits never depend on the other questions, and a greater depth only adds to their end."""

    @abstractmethod
    def parts(self, question: Question, position: int) -> list[Part]:
        """The unit's score, split into parts that add up to it. Empty if the arm would not return the unit."""

    @property
    def analyzer(self) -> AnalyzerName:
        """How a rationale looks for the question's words in what this arm found."""
        return "english"

    @property
    def fields(self) -> Sequence[str]:
        """Where a rationale looks for them."""
        return ("text",)

    @property
    def derived(self) -> set[str]:
        """The digests of the objects that freezing derived for it."""
        return set(self.frozen.derived.values())

    @property
    def reads_concepts(self) -> bool:
        return False

    def similarities(self, question: Question, positions: Sequence[int]) -> list[float] | None:
        """How near in meaning a model finds each unit, if the arm asks a model."""
        return None

    def searched_cut(self) -> Cut | None:
        """The chunks that it searches, if it searches."""
        return None

    def seconds_at_freezing(self, questions: Sequence[Question]) -> list[float] | None:
        """How long functions and models took over each question, for this arm and those that it reads, if known."""
        rows = [[0.0] * len(questions)]
        rows += [
            [self.answers(name).seconds[each.key] for each in own] for name, own in self.requests(questions).items()
        ]
        for name in self.members(self.frozen.settings):
            if (seconds := self.arm_named(name).seconds_at_freezing(questions)) is None:
                return None
            rows.append(seconds)
        return list(map(sum, zip(*rows, strict=True)))

    def requests(self, questions: Sequence[Question]) -> dict[str, list[Request]]:
        """What it asks of a function or a model for each question, by the name of the object that has the answers."""
        return {}

    @classmethod
    def describe(cls, settings: S) -> list[str]:
        """The phrases of one line that says what an arm with these settings is."""
        return [cls.title]

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        """Whether an arm that states these settings takes over one that its parent has too."""
        return parent.kind == cls.kind

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        """Defaults that depend on the names of the arms that the protocol states before this one."""
        return {}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        """The arms whose rankings this one reads."""
        return ()

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        """The files that the arm reads when it is frozen, by the key that names them."""
        return {}

    def derive(self, freezing: Freezing) -> None:
        """Puts all that a run needs into the collection's store, and gives each digest to `keep`."""

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        """Whole sentences on what freezing left out."""
        return []

    def keep(self, **derived: str) -> None:
        self.frozen = self.frozen.model_copy(update={"derived": self.frozen.derived | derived})

    def restate(self, **settings: Any) -> None:
        """Writes out settings that only deriving could tell, such as a model's own prompts."""
        self.settings = self.settings.model_copy(update=settings)
        self.frozen = self.frozen.model_copy(update={"settings": self.settings.model_dump(mode="json")})

    def keep_json(self, name: str, value: Any) -> None:
        self.keep(**{name: self.collection.store.put_json(value, f"{name.replace('_', ' ')} of an arm")})

    def kept_json(self, name: str) -> Any:
        return self.collection.store.get_json(self.frozen.derived[name], f"{name.replace('_', ' ')} of an arm")

    def keep_function(self, key: str, call: str, freezing: Freezing) -> list[str]:
        """Notes where the function that `key` names lies. Returns what identifies its code."""
        function = self.code.describe(call, freezing.files[key][0])
        self.keep_json(f"{key}_function", function.model_dump())
        return [call, function.digest]

    def function(self, key: str, options: Mapping[str, Any]) -> Callable[..., Any]:
        return self.code.load(Function.from_stored(self.kept_json(f"{key}_function"), "A frozen function"), options)

    def keep_answers(
        self, name: str, freezing: Freezing, requests: Sequence[Request], answerer: Answerer, source: Any
    ) -> None:
        """Asks for each request's answer and freezes it. `source` identifies the model or code, for caching."""
        earlier = freezing.previous.get(self.frozen.name)
        digest = earlier.derived.get(name) if earlier else None
        previous = Answers.load(self.collection.store, digest) if digest else None
        answers = freezing.asker.ask(self.frozen.name, digest_value([name, source]), requests, answerer, previous)
        self.keep_json(name, answers.model_dump())

    def answers(self, name: str) -> Answers:
        if name not in self._answers:
            self._answers[name] = Answers.load(self.collection.store, self.frozen.derived[name])
        return self._answers[name]

    def answer(self, name: str, request: Request, answerer: Answerer) -> Any:
        """The frozen answer. Only a question typed by a user calls the model or function, so a run never does."""
        values = self.answers(name).values
        if request.key not in values:
            if request.question.question_id:
                raise CheckError(f'The arm "{self.frozen.name}" has no frozen answer to {request.occasion}.')
            if name not in self._answerers:
                self._answerers[name] = answerer()
            values[request.key] = self._answerers[name](request).value
        return values[request.key]
