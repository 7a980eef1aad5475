"""`rerank`: another arm's first hits, put in a new order by scores that were frozen."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue

from workbench.errors import InputError
from workbench.pipeline.answers import Answer, Request, timed
from workbench.pipeline.hits import Hits, Ranked
from workbench.pipeline.user_code import file_of
from workbench.plugins import CallName
from workbench.ranking.collection import Context
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.order import in_order
from workbench.store.cuts import Cut
from workbench.store.questions import Question
from workbench.store.records import Model


class RerankSettings(Model):
    of: str = Field(min_length=1)
    top: int = Field(20, ge=1, le=1000)
    call: CallName
    #: Keyword arguments for the function.
    options: dict[str, JsonValue] = {}  # noqa: RUF012
    #: The reranker's share of the score. The rest is that of `of`.
    weight: float = Field(1.0, ge=0, le=1)
    #: What the reranker reads before each hit's own text.
    context: Context = []  # noqa: RUF012


class Rerank(Arm[RerankSettings]):
    kind = "rerank"
    settings_type = RerankSettings
    fixed_settings = tuple(RerankSettings.model_fields.keys() - {"weight"})

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        hits = self.arm_named(self.settings.of).rank(questions, max(depth, self.settings.top))
        pairs = zip(hits, self._requests(questions, hits), strict=True)
        return Hits.of(hits.cut, (self._reranked(hits.cut, ranked, request).top(depth) for ranked, request in pairs))

    def parts(self, question: Question, position: int) -> list[Part]:
        before, after = (
            arm.rank([question], 10_000).first_on(position) for arm in (self.arm_named(self.settings.of), self)
        )
        if before is None or after is None:
            return []
        moved = "reranked from" if before.place < self.settings.top else "not reranked, at"
        return [Part(f"{moved} rank {before.place + 1}", self.settings.of, after.score)]

    def requests(self, questions: Sequence[Question]) -> dict[str, list[Request]]:
        return {
            "scores": list(
                self._requests(questions, self.arm_named(self.settings.of).rank(questions, self.settings.top))
            )
        }

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        """One function's options are not another's."""
        return parent is cls and (key != "options" or "call" not in stated)

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        return {"of": earlier[-1]} if earlier else {}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        return [settings["of"]]

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        return {"call": [file_of(stated["call"], base)]}

    def derive(self, freezing: Freezing) -> None:
        source = [*self.keep_function("call", self.settings.call, freezing), self.settings.options]
        self.keep_answers("scores", freezing, self.requests(freezing.asked)["scores"], self._reranker, source)

    def _requests(self, questions: Sequence[Question], hits: Hits) -> Iterator[Request]:
        """The question, and then the text of each of its first hits. One that lies nowhere has none."""
        for question, ranked in zip(questions, hits, strict=True):
            chunks = filter(hits.cut.is_placed, ranked.chunks[: self.settings.top].tolist())
            texts = (self.collection.text_in_context(hits.cut, chunk, self.settings.context) for chunk in chunks)
            yield Request(question, [question.text, *texts])

    def _reranked(self, cut: Cut, ranked: Ranked, request: Request) -> Ranked:
        """Reranked hits score from 1 to 2, and later ones less. A hit that lies nowhere keeps its rank."""
        top, weight = self.settings.top, self.settings.weight
        places = np.flatnonzero([cut.is_placed(chunk) for chunk in ranked.chunks[:top].tolist()])
        given = np.array(self.answer("scores", request, self._reranker), np.float64)
        order = in_order(places, 1 + weight * _scaled(given) + (1 - weight) * _scaled(ranked.scores[places]), top)
        chunks, ranks = ranked.chunks.copy(), np.arange(1, len(ranked.chunks) + 1)
        scores = np.where(ranks <= top, 2.0, top / ranks)
        chunks[places], scores[places] = ranked.chunks[order.chunks], order.scores
        return Ranked(chunks, np.minimum.accumulate(scores))

    def _reranker(self) -> Callable[[Request], Answer]:
        function = self.function("call", self.settings.options)

        def answer(request: Request) -> Answer:
            question, *texts = request.texts
            given, seconds = timed(function, request, question, texts) if texts else Answer([], 0)
            if len(scores := _numbers(given)) != len(texts) or not all(map(math.isfinite, scores)):
                raise InputError(
                    f"{self.settings.call} gave {given!r:.60} for {request.occasion}. "
                    f"Return a finite number for each of the {len(texts)} texts, in their order."
                )
            return Answer(scores, seconds)

        return answer


def _numbers(given: Iterable[Any]) -> list[float]:
    try:
        return [] if isinstance(given, str | Mapping) else list(map(float, given))
    except (TypeError, ValueError):
        return []


def _scaled(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 for the least to 1 for the greatest; all 0 where they are equal."""
    above: NDArray[np.float64] = scores - scores.min(initial=np.inf)
    return above / (float(above.max(initial=0)) or 1)
