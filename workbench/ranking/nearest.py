"""Searching by frozen vectors: a chunk scores the cosine of the question and its nearest passage."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError
from workbench.ranking.kind import Freezing, Part
from workbench.ranking.neural.model import SCALE, VECTOR
from workbench.ranking.passages import Passage, spelt_out
from workbench.ranking.searcher import Scores, Searcher, SearchSettings
from workbench.ranking.terms import SLICE_CELLS
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question

_INT = np.dtype("<i4")

S = TypeVar("S", bound=SearchSettings)


class Nearest(Searcher[S]):
    """An arm that ranks by cosine similarity. A subclass makes the vectors."""

    cards = ("structural", "semantic")

    @abstractmethod
    def new_vector(self, text: str) -> NDArray[np.int16] | None:
        """The vector of a question that was not frozen, from its `model_text`."""

    def scorer(self, texts: Sequence[str]) -> Callable[[int], Scores]:
        chunks, starts = np.unique(self._passages[:, 0], return_index=True)
        asked, step = np.array([self._vector(text) for text in texts]), max(1, SLICE_CELLS // len(self._passages))
        # One product for many questions is far quicker than one for each.
        products = lru_cache(2)(lambda batch: asked[batch * step : (batch + 1) * step] @ self._vectors.T)

        def score(index: int) -> Scores:
            scores = np.zeros(len(self.chunks))
            scores[chunks] = _cosines(np.maximum.reduceat(products(index // step)[index % step], starts))
            return scores

        return score

    def chunk_parts(self, text: str, chunk: int) -> list[Part]:
        cosine, window = self._nearest(self._vector(text), chunk)
        return [Part("meaning", f"text, window {window}" if window else "semantic card", cosine)] if cosine > 0 else []

    def similarities(self, question: Question, positions: Sequence[int]) -> list[float] | None:
        if not self.chunks.cut.is_units:
            return None
        vector = self._vector(self.asked(question))
        return [self._nearest(vector, position)[0] for position in positions]

    def model_text(self, question: str) -> str:
        """What a model is given of a question. One that has only stop words asks nothing."""
        asks = self.collection.asks_something(question)
        return spelt_out(question, self.collection.vocabulary) if asks else ""

    def vector_name(self, question: str) -> str:
        """What a question's vector is kept under. Among editions, its abbreviations are those of its period."""
        return question if self.collection.is_whole else f"{question}\0{self.collection.vocabulary.digest}"

    def texts_to_embed(self, freezing: Freezing) -> dict[str, str]:
        """What a model is given of each question that asks something, by the name of its vector."""
        asked = ((freezing.arm_for(self, each), self.asked(each)) for each in freezing.asked)
        return {arm.vector_name(text): given for arm, text in asked if (given := arm.model_text(text))}

    def require_passages(self, passages: Sequence[Passage]) -> None:
        if not passages:
            raise InputError(
                f'The arm "{self.frozen.name}" has nothing to embed: no unit of the corpus has a rule\'s text.'
            )

    def chunk_names(self, chunks: Iterable[int]) -> list[str]:
        """For a notice: each chunk once, by the first unit that it lies in."""
        unit_ids, cut = self.collection.snapshot.unit_ids, self.chunks.cut
        return [unit_ids[self.collection.owners(cut, chunk)[0]] for chunk in dict.fromkeys(chunks)]

    def keep_vectors(
        self, passages: Sequence[Passage], vectors: Sequence[bytes], questions: Mapping[str, bytes], **index: Any
    ) -> None:
        """`questions` go by `vector_name`. `index` is what else a subclass wants to keep."""
        store = self.collection.store
        index["dimensions"] = len(vectors[0]) // VECTOR.itemsize
        index["questions"] = [digest_bytes(text.encode()) for text in questions]
        self.keep(
            index=store.put_json(index, "index of vectors"),
            passages=store.put(np.array([passage[:2] for passage in passages], _INT).tobytes(), "passages of units"),
            passage_vectors=store.put(b"".join(vectors), "vectors of passages"),
            question_vectors=store.put(b"".join(questions.values()), "vectors of questions"),
        )

    @cached_property
    def index(self) -> Any:
        return self.collection.store.get_json(self.frozen.derived["index"], "index of vectors")

    def kept_bytes(self, name: str) -> bytes:
        return self.collection.store.get(self.frozen.derived[name], name.replace("_", " "))

    @cached_property
    def _passages(self) -> NDArray[np.int32]:
        """A row for each vector: the unit's position and the window's number. Sorted."""
        return np.asfortranarray(np.frombuffer(self.kept_bytes("passages"), _INT).reshape(-1, 2))

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return self._matrix("passage_vectors")

    @cached_property
    def _question_vectors(self) -> dict[str, NDArray[np.float32]]:
        return dict(zip(self.index["questions"], self._matrix("question_vectors"), strict=True))

    def _vector(self, text: str) -> NDArray[np.float32]:
        """Only a question that was not frozen needs the model, so a run never loads it."""
        key = digest_bytes(self.vector_name(text).encode())
        if key not in self._question_vectors:
            vector = self.new_vector(given) if (given := self.model_text(text)) else None
            self._question_vectors[key] = np.asarray(
                np.zeros(self.index["dimensions"]) if vector is None else vector, np.float32
            )
        return self._question_vectors[key]

    def _nearest(self, vector: NDArray[np.float32], position: int) -> tuple[float, int]:
        """The cosine of a unit's nearest passage, and the number of its window."""
        first, end = self._passages[:, 0].searchsorted(np.array([position, position + 1], _INT))
        cosines = _cosines(self._vectors[first:end] @ vector)
        return (float(cosines.max()), int(self._passages[first + cosines.argmax(), 1])) if first < end else (0.0, 0)

    def _matrix(self, name: str) -> NDArray[np.float32]:
        return np.frombuffer(self.kept_bytes(name), VECTOR).reshape(-1, self.index["dimensions"]).astype(np.float32)


def _cosines(products: NDArray[np.float32]) -> NDArray[np.float64]:
    return products.astype(np.float64) / SCALE**2
