"""`rerank`: another arm's first hits, put in a new order by scores that were frozen."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, JsonValue, model_validator

from workbench.display import plural
from workbench.errors import InputError
from workbench.pipeline.answers import Answer, Answers, Request, timed
from workbench.pipeline.hits import Hits, Ranked
from workbench.pipeline.user_code import file_of
from workbench.plugins import CallName
from workbench.ranking.collection import Context, context_in_words
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.neural.files import ModelFiles, find_model, frozen_files, model_inputs
from workbench.ranking.neural.onnx_model import OnnxModel
from workbench.ranking.neural.torch_model import TorchCrossEncoder
from workbench.ranking.order import in_order
from workbench.store.arms import FrozenArm
from workbench.store.cuts import Cut
from workbench.store.questions import Question
from workbench.store.records import Extended
from workbench.store.store import Store

DEFAULT_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"


class RerankSettings(Extended):
    added = ("model", "call")

    of: str = Field(min_length=1)
    top: int = Field(20, ge=1, le=1000)
    #: A cross-encoder: a name on the hub, or a folder. Or else a function.
    model: str | None = Field(None, min_length=1)
    call: CallName | None = None
    #: Keyword arguments for the function.
    options: dict[str, JsonValue] = {}  # noqa: RUF012
    #: The reranker's share of the score. The rest is that of `of`.
    weight: float = Field(1.0, ge=0, le=1)
    #: What the reranker reads before each hit's own text.
    context: Context = []  # noqa: RUF012

    @model_validator(mode="before")
    @classmethod
    def _default_model(cls, stated: Any) -> Any:
        return stated if "call" in stated else {"model": DEFAULT_MODEL} | stated

    @model_validator(mode="after")
    def _one_reranker(self) -> Self:
        if self.model and (self.call or self.options):
            raise ValueError('give either "model", or "call" with its "options"')
        return self


class Rerank(Arm[RerankSettings]):
    kind = "rerank"
    title = "a reranker"
    settings_type = RerankSettings
    fixed_settings = tuple(RerankSettings.model_fields.keys() - {"weight"})

    @classmethod
    def describe(cls, settings: RerankSettings) -> list[str]:
        first = f"the first hits of {settings.of}, reordered by {cls.title} ({settings.model or settings.call})"
        return [first, *context_in_words(settings.context)]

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
        """A stated model or function replaces the parent's, with its options."""
        replaced = key in ("model", "call", "options") and ("model" in stated or "call" in stated)
        return parent is cls and not replaced

    @classmethod
    def defaults(cls, earlier: Sequence[str]) -> dict[str, Any]:
        return {"of": earlier[-1]} if earlier else {}

    @classmethod
    def members(cls, settings: Mapping[str, Any]) -> Sequence[str]:
        return [settings["of"]]

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        return (
            {"call": [file_of(stated["call"], base)]} if "call" in stated else model_inputs(stated.get("model"), base)
        )

    def derive(self, freezing: Freezing) -> None:
        source: list[Any]
        if self.settings.call:
            source = [*self.keep_function("call", self.settings.call, freezing), self.settings.options]
        else:
            self._files = find_model(str(self.settings.model), freezing.files)
            self.keep_json("model", self._files.freeze(self.collection.store))
            self.restate(model=self._files.name)
            source = [self._files.digests]
        self.keep_answers("scores", freezing, freezing.requests(self, "scores"), self._reranker, source)

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        given = Answers.load(store, frozen.derived["scores"]).values.values()
        if not (truncated := sum(each["truncated"] for each in given)):
            return []
        pairs = plural(sum(len(each["scores"]) for each in given), "pair")
        return [
            f'The arm "{frozen.name}" read only the beginning of {truncated:,} of {pairs} of a question and a hit, '
            f'which passed its model\'s limit of tokens. A `cut` on "{frozen.settings["of"]}" gives shorter hits.'
        ]

    def _requests(self, questions: Sequence[Question], hits: Hits) -> Iterator[Request]:
        """A request for each question: its text, then those of its top hits, except hits not found in the sources."""
        for question, ranked in zip(questions, hits, strict=True):
            chunks = filter(hits.cut.is_placed, ranked.chunks[: self.settings.top].tolist())
            texts = (self.collection.text_in_context(hits.cut, chunk, self.settings.context) for chunk in chunks)
            yield Request(question, [question.text, *texts])

    def _reranked(self, cut: Cut, ranked: Ranked, request: Request) -> Ranked:
        """Reranked hits score from 1 to 2, and later ones less. A hit not found in the sources keeps its rank."""
        top, weight = self.settings.top, self.settings.weight
        places = np.flatnonzero([cut.is_placed(chunk) for chunk in ranked.chunks[:top].tolist()])
        given = np.array(self.answer("scores", request, self._reranker)["scores"], np.float64)
        order = in_order(places, 1 + weight * _scaled(given) + (1 - weight) * _scaled(ranked.scores[places]), top)
        chunks, ranks = ranked.chunks.copy(), np.arange(1, len(ranked.chunks) + 1)
        scores = np.where(ranks <= top, 2.0, top / ranks)
        chunks[places], scores[places] = ranked.chunks[order.chunks], order.scores
        return Ranked(chunks, np.minimum.accumulate(scores))

    @cached_property
    def _files(self) -> ModelFiles:
        return frozen_files(str(self.settings.model), self.kept_json("model"), self.collection.store)

    def _reranker(self) -> Callable[[Request], Answer]:
        return self._by_function() if self.settings.call else self._by_model()

    def _by_model(self) -> Callable[[Request], Answer]:
        model = (OnnxModel if self._files.is_onnx else TorchCrossEncoder)(self._files)
        model.scores([("The first call", "also loads the model.")])

        def answer(request: Request) -> Answer:
            pairs = [(request.texts[0], text) for text in request.texts[1:]]
            scores, seconds = timed(lambda _: model.scores(pairs), request) if pairs else Answer([], 0)
            return Answer({"scores": scores, "truncated": sum(full > 1 for full in model.fullness(pairs))}, seconds)

        return answer

    def _by_function(self) -> Callable[[Request], Answer]:
        function = self.function("call", self.settings.options)

        def answer(request: Request) -> Answer:
            question, *texts = request.texts
            given, seconds = timed(function, request, question, texts) if texts else Answer([], 0)
            if len(scores := _numbers(given)) != len(texts) or not all(map(math.isfinite, scores)):
                raise InputError(
                    f"{self.settings.call} gave {given!r:.60} for {request.occasion}. "
                    f"Return a finite number for each of the {len(texts)} texts, in their order."
                )
            return Answer({"scores": scores, "truncated": 0}, seconds)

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
