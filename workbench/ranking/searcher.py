"""What every arm that searches the text shares: its cut, context, filter, and what a hit delivers."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.cuts.kinds import CutSettings, PythonCut, SectionCut, UnitCut, written_out
from workbench.errors import InputError
from workbench.pipeline.hits import Hits, Ranked
from workbench.pipeline.user_code import file_of
from workbench.progress import track
from workbench.ranking.collection import Collection, Context, context_in_words
from workbench.ranking.filters import Filter, Where, freeze_filter
from workbench.ranking.index import THREADS
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.order import best
from workbench.ranking.rewriting import Rewriting, RewritingSettings
from workbench.store.arms import FrozenArm
from workbench.store.cuts import Cut
from workbench.store.questions import Question
from workbench.store.store import Store

Scores = NDArray[np.float64]

#: With this many chunks or more, scoring releases the GIL for long enough to make a second thread worthwhile.
THREADED_UNITS = 50_000


class SearchSettings(RewritingSettings):
    # An arm that uses none of these is frozen as it was before they existed, and so counts as the same arm.
    added: ClassVar[tuple[str, ...]] = ("cut", "context", "deliver", "where", "rewrite")

    cut: CutSettings = UnitCut()
    context: Context = []  # noqa: RUF012
    deliver: Literal["chunk", "unit", "section"] = "chunk"
    where: Where = {}  # noqa: RUF012


S = TypeVar("S", bound=SearchSettings)


class Searcher(Rewriting[S]):
    """A subclass scores the chunks of `self.chunks`."""

    fixed_settings: ClassVar[tuple[str, ...]] = ("rewrite", "where", "cut.call", "cut.options")

    @abstractmethod
    def scorer(self, texts: Sequence[str]) -> Callable[[int], Scores]:
        """Prepares for a batch. The function takes the index of a text, and gives every chunk's score."""

    @abstractmethod
    def chunk_parts(self, text: str, chunk: int) -> list[Part]:
        """The chunk's score, split into parts that add up to it."""

    @cached_property
    def chunks(self) -> Collection:
        return self.collection.over(self._cut("cut", self.settings.cut), self.settings.context)

    def searched_cut(self) -> Cut:
        return self.chunks.cut

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        scores_of = self.scorer([self.asked(question) for question in questions])

        def search(index: int) -> Ranked:
            return best(self._of_delivered(self._filtered(scores_of(index), questions[index])), depth)

        with ThreadPoolExecutor(THREADS) as pool:
            spread = pool.map if len(self.chunks) >= THREADED_UNITS else map
            found = track(spread(search, range(len(questions))), "Ranking questions", len(questions))
            return Hits.of(self._delivered, found)

    def parts(self, question: Question, position: int) -> list[Part]:
        """The parts of the score of the unit's best chunk."""
        text = self.asked(question)
        if self.chunks.cut.is_units and self._delivered.is_units and self._allowed(question) is None:
            return self.chunk_parts(text, position)
        chunks = np.flatnonzero([position in units for units in self._delivered.units])
        if self._delivered is not self.chunks.cut:
            chunks = self._stands_for[np.isin(self._stands_for[:, 1], chunks), 0]
        scores = self._filtered(self.scorer([text])(0), question)[chunks]
        return self.chunk_parts(text, int(chunks[scores.argmax()])) if (scores > 0).any() else []

    @classmethod
    def describe(cls, settings: S) -> list[str]:
        phrases = super().describe(settings)
        if settings.context or not isinstance(settings.cut, UnitCut):
            phrases += [f"over {settings.cut.describe()}", *context_in_words(settings.context)]
        if settings.deliver != "chunk":
            phrases.append(f"returning the whole {settings.deliver} of each hit")
        wanted = [f"{column} is {' or '.join(values)}" for column, values in settings.where.items()]
        return [*phrases, *([f"only in documents whose {' and '.join(wanted)}"] if wanted else [])]

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        return issubclass(parent, Searcher)

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        call = written_out(stated.get("cut", {})).get("call")
        return super().input_files(stated, base) | ({"cut": [file_of(call, base)]} if call else {})

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        settings, collection = self.settings, self.collection
        if isinstance(settings.cut, PythonCut):
            self.keep_function("cut", settings.cut.call, freezing)
            cut = settings.cut.apply_with(collection.outline, self.function("cut", settings.cut.options))
        else:
            cut = collection.cut_by(settings.cut)
        if not len(cut):
            raise InputError(f'The cut of the arm "{self.frozen.name}" gives no chunk with any text.')
        if not cut.is_units:
            self.keep(cut=collection.save_cut(cut))
        if settings.deliver == "section":
            self.keep(sections=collection.save_cut(collection.cut_by(SectionCut())))
        if settings.where:
            columns = {each.question_id: freezing.columns.get(each.question_id, {}) for each in freezing.questions}
            documents = collection.snapshot.documents
            kept = freeze_filter(self.frozen.name, settings.where, documents, freezing.catalogue, columns)
            self.keep_json("filter", kept)

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        notices = super().notices(frozen, store)
        if "filter" in frozen.derived:
            where: Any = frozen.settings["where"]
            notices += Filter(where, store.get_json(frozen.derived["filter"], "filter")).notices(frozen.name)
        return notices

    def _cut(self, name: str, settings: CutSettings) -> Cut:
        """As it was frozen. Only a point of a sweep has to cut the text itself."""
        if name in self.frozen.derived:
            return self.collection.stored_cut(self.frozen.derived[name])
        assert not isinstance(settings, PythonCut)
        return self.collection.cut_by(settings)

    @cached_property
    def _delivered(self) -> Cut:
        if self.settings.deliver == "section":
            return self._cut("sections", SectionCut())
        return self.collection.cut if self.settings.deliver == "unit" else self.chunks.cut

    @cached_property
    def _stands_for(self) -> NDArray[np.int64]:
        """Pairs of a chunk and a unit or section that is delivered when that chunk is a hit."""
        overlaps = enumerate(self.chunks.cut.overlaps(self._delivered))
        pairs = np.array([(chunk, other) for chunk, others in overlaps for other in others], np.int64).reshape(-1, 2)
        return pairs[self.collection.is_passage[pairs[:, 1]]] if self._delivered.is_units else pairs

    def _of_delivered(self, scores: Scores) -> Scores:
        """A unit or a section has the score of its best chunk."""
        if self._delivered is self.chunks.cut:
            return scores
        greatest = np.zeros(len(self._delivered))
        np.maximum.at(greatest, self._stands_for[:, 1], scores[self._stands_for[:, 0]])
        return greatest

    @cached_property
    def _filter(self) -> Filter | None:
        return Filter(self.settings.where, self.kept_json("filter")) if self.settings.where else None

    def _allowed(self, question: Question) -> NDArray[np.bool_] | None:
        """For each document, whether it may be returned. `None` where all may."""
        allowed = self._filter.allowed(question.question_id) if self._filter else None
        if self.collection.is_whole:
            return allowed
        return self.collection.in_force if allowed is None else allowed & self.collection.in_force

    def _filtered(self, scores: Scores, question: Question) -> Scores:
        allowed = self._allowed(question)
        return scores if allowed is None else scores * allowed[self.chunks.documents]
