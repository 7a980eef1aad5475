"""What a kind of arm provides. A new kind is one file in `kinds/`, and one line in `registry.py`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from workbench.cluster import MapFunction
from workbench.pipeline.hits import Hits
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.store.arms import FrozenArm
from workbench.store.questions import Question
from workbench.store.records import Model
from workbench.store.store import Store

S = TypeVar("S", bound=Model)


class Part(NamedTuple):
    """One share of a unit's score."""

    term: str
    field: str
    score: float


@dataclass(frozen=True)
class Freezing:
    """What an arm may read when it derives its objects."""

    collection: Collection
    questions: Sequence[Question]
    #: The files that `Arm.input_files` named.
    paths: Sequence[Path]
    map: MapFunction


class Arm(ABC, Generic[S]):
    """A frozen arm, ready to rank. A subclass is a kind."""

    kind: ClassVar[str]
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
    #: Keys of the protocol that name a file, and so are not frozen as settings.
    path_keys: ClassVar[tuple[str, ...]] = ()
    #: False where what it derives at freezing rests on its settings, so that a sweep cannot vary them.
    can_sweep: ClassVar[bool] = True

    def __init__(self, frozen: FrozenArm, collection: Collection, arm_named: Callable[[str], Arm[Any]]) -> None:
        self.frozen = frozen
        self.settings = self.settings_type.from_stored(frozen.settings, f'The frozen arm "{frozen.name}"')
        self.collection = collection
        self.arm_named = arm_named

    @abstractmethod
    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        """A question's hits never depend on the other questions, and a greater depth only adds to their end."""

    @abstractmethod
    def parts(self, question: Question, position: int) -> list[Part]:
        """They add up to the unit's score. There are none where the arm would not return the unit."""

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

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        """Defaults that depend on the names of the arms that the protocol states before this one."""
        return {}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        """The arms whose rankings this one reads."""
        return ()

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> list[Path]:
        """The files that the arm reads when it is frozen."""
        return []

    @classmethod
    def derive(cls, frozen: FrozenArm, freezing: Freezing) -> FrozenArm:
        """The arm with all that a run needs put into the collection's store."""
        return frozen

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        """Whole sentences on what freezing left out."""
        return []
