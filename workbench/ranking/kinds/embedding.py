"""`embedding`: the cosine of the question and a unit's nearest passage, from vectors that were frozen."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.errors import CheckError, InputError
from workbench.ranking.collection import Collection
from workbench.ranking.encoder import SCALE, VECTOR, Encoder, Pooling, folder_encoder, hub_encoder, model_files
from workbench.ranking.kind import Freezing, Part
from workbench.ranking.passages import spelt_out, unit_passages
from workbench.ranking.searcher import Scores, Searcher, SearchSettings
from workbench.ranking.terms import SLICE_CELLS
from workbench.ranking.vectors import embed
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question

_INT = np.dtype("<i4")


class EmbeddingSettings(SearchSettings):
    #: A name on the hub, or a folder. This one is small enough for a laptop's processor.
    model: str = Field("Xenova/all-MiniLM-L6-v2", min_length=1)
    pooling: Pooling = "mean"
    #: Characters: about 200 tokens, near the length that small sentence models are trained on.
    window: int = Field(800, ge=100, le=1600)
    #: Some models want their inputs marked, as in "query: " and "passage: ".
    question_prefix: str = ""
    passage_prefix: str = ""


class Embedding(Searcher[EmbeddingSettings]):
    kind = "embedding"
    settings_type = EmbeddingSettings
    cards = ("structural", "semantic")
    fixed_settings = tuple(EmbeddingSettings.model_fields.keys() - {"deliver"})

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

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        name = stated.get("model")
        is_folder = name and (Path(base, name).is_dir() or PurePath(name).is_absolute() or name.startswith("."))
        return super().input_files(stated, base) | {
            "path": model_files(Path(base, stated["model"])) if is_folder else []
        }

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        frozen, settings, collection = self.frozen, self.settings, self.chunks
        store, paths = collection.store, freezing.files["path"]
        passages = list(unit_passages(collection, settings.window))
        if not passages:
            raise InputError(f'The arm "{frozen.name}" has nothing to embed: no unit of the corpus has a rule\'s text.')
        encoder = folder_encoder(paths, settings.pooling) if paths else hub_encoder(settings.model, settings.pooling)
        asked = _question_texts([self.asked(question) for question in freezing.asked], settings, collection)
        texts = [*(settings.passage_prefix + passage.text for passage in passages), *asked.values()]
        vectors = embed(encoder, texts, store.cache, freezing.map)
        index = {"model": encoder.digests, "dimensions": vectors.shape[1], "questions": list(asked)}
        derived = {
            "index": store.put_json(index, "index of vectors"),
            "passages": store.put(np.array([passage[:2] for passage in passages], _INT).tobytes(), "passages of units"),
            "passage_vectors": store.put(vectors[: len(passages)].tobytes(), "vectors of passages"),
            "question_vectors": store.put(vectors[len(passages) :].tobytes(), "vectors of questions"),
        }
        if paths:  # The folder is an input like any other, and no hub can give it back.
            derived["weights"] = store.put(encoder.weights, "model weights")
            derived["tokenizer"] = store.put(encoder.tokenizer, "model tokenizer")
        self.frozen = frozen.model_copy(update={"settings": frozen.settings | {"model": encoder.name}})
        self.keep(**derived)

    @cached_property
    def _index(self) -> Any:
        return self.collection.store.get_json(self.frozen.derived["index"], "index of vectors")

    @cached_property
    def _passages(self) -> NDArray[np.int32]:
        """A row for each vector: the unit's position and the window's number. Sorted."""
        return np.asfortranarray(np.frombuffer(self._object("passages"), _INT).reshape(-1, 2))

    @cached_property
    def _vectors(self) -> NDArray[np.float32]:
        return self._matrix("passage_vectors")

    @cached_property
    def _question_vectors(self) -> dict[str, NDArray[np.float32]]:
        return dict(zip(self._index["questions"], self._matrix("question_vectors"), strict=True))

    @cached_property
    def _encoder(self) -> Encoder:
        name, pooling = self.settings.model, self.settings.pooling
        if "weights" in self.frozen.derived:
            return Encoder(name, self._object("weights"), self._object("tokenizer"), pooling)
        encoder = hub_encoder(name, pooling)
        if encoder.digests != self._index["model"]:
            raise CheckError(f'The hub\'s "{name}" is no longer the model that was frozen. Freeze with --refresh.')
        return encoder

    def _vector(self, text: str) -> NDArray[np.float32]:
        """Only a question that was not frozen needs the model, so a run never loads it."""
        key = digest_bytes(text.encode())
        if key not in self._question_vectors:
            asked = list(_question_texts([text], self.settings, self.collection).values())
            vector = self._encoder(asked)[0] if asked else np.zeros(self._index["dimensions"])
            self._question_vectors[key] = vector.astype(np.float32)
        return self._question_vectors[key]

    def _nearest(self, vector: NDArray[np.float32], position: int) -> tuple[float, int]:
        """The cosine of a unit's nearest passage, and the number of its window."""
        first, end = self._passages[:, 0].searchsorted(np.array([position, position + 1], _INT))
        cosines = _cosines(self._vectors[first:end] @ vector)
        return (float(cosines.max()), int(self._passages[first + cosines.argmax(), 1])) if first < end else (0.0, 0)

    def _matrix(self, name: str) -> NDArray[np.float32]:
        return np.frombuffer(self._object(name), VECTOR).reshape(-1, self._index["dimensions"]).astype(np.float32)

    def _object(self, name: str) -> bytes:
        return self.collection.store.get(self.frozen.derived[name], name.replace("_", " "))


def _question_texts(texts: Sequence[str], settings: EmbeddingSettings, collection: Collection) -> dict[str, str]:
    """What the model is given, by the digest of the question. One that has only stop words asks nothing."""
    return {
        digest_bytes(text.encode()): settings.question_prefix + spelt_out(text, collection.vocabulary)
        for text in texts
        if collection.asks_something(text)
    }


def _cosines(products: NDArray[np.float32]) -> NDArray[np.float64]:
    return products.astype(np.float64) / SCALE**2
