"""`embedding`: the cosine of the question and a unit's nearest passage, from vectors that were frozen."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.errors import CheckError, InputError
from workbench.pipeline.hits import Hits, Ranked
from workbench.ranking.collection import Collection
from workbench.ranking.encoder import SCALE, VECTOR, Encoder, Pooling, folder_encoder, hub_encoder, model_files
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.order import best
from workbench.ranking.passages import spelt_out, unit_passages
from workbench.ranking.terms import in_slices
from workbench.ranking.vectors import embed
from workbench.store.arms import FrozenArm
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question
from workbench.store.records import Model

_INT = np.dtype("<i4")


class EmbeddingSettings(Model):
    #: A name on the hub, or a folder. This one is small enough for a laptop's processor.
    model: str = Field("Xenova/all-MiniLM-L6-v2", min_length=1)
    pooling: Pooling = "mean"
    #: Characters: about 200 tokens, near the length that small sentence models are trained on.
    window: int = Field(800, ge=100, le=1600)
    #: Some models want their inputs marked, as in "query: " and "passage: ".
    question_prefix: str = ""
    passage_prefix: str = ""


class Embedding(Arm[EmbeddingSettings]):
    kind = "embedding"
    settings_type = EmbeddingSettings
    cards = ("structural", "semantic")
    can_sweep = False

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        positions, starts = np.unique(self._passages[:, 0], return_index=True)
        found = []
        for batch in in_slices(questions, len(self._passages)):
            for products in np.array([self._vector(question.text) for question in batch]) @ self._vectors.T:
                hits = best(_cosines(np.maximum.reduceat(products, starts)), depth)
                found.append(Ranked(positions[hits.chunks].astype(np.int64), hits.scores))
        return Hits.of(self.collection.cut, found)

    def parts(self, question: Question, position: int) -> list[Part]:
        cosine, window = self._nearest(self._vector(question.text), position)
        return [Part("meaning", f"text, window {window}" if window else "semantic card", cosine)] if cosine > 0 else []

    def similarities(self, question: Question, positions: Sequence[int]) -> list[float] | None:
        vector = self._vector(question.text)
        return [self._nearest(vector, position)[0] for position in positions]

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> list[Path]:
        name = stated.get("model")
        is_folder = name and (Path(base, name).is_dir() or PurePath(name).is_absolute() or name.startswith("."))
        return model_files(Path(base, stated["model"])) if is_folder else []

    @classmethod
    def derive(cls, frozen: FrozenArm, freezing: Freezing) -> FrozenArm:
        settings, collection = EmbeddingSettings.model_validate(frozen.settings), freezing.collection
        store, paths = collection.store, freezing.paths
        passages = list(unit_passages(collection, settings.window))
        if not passages:
            raise InputError(f'The arm "{frozen.name}" has nothing to embed: no unit of the corpus has a rule\'s text.')
        encoder = folder_encoder(paths, settings.pooling) if paths else hub_encoder(settings.model, settings.pooling)
        asked = _question_texts([question.text for question in freezing.questions], settings, collection)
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
        return frozen.model_copy(update={"derived": derived, "settings": frozen.settings | {"model": encoder.name}})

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
        if collection.analyzer("plain").question_terms(text)
    }


def _cosines(products: NDArray[np.float32]) -> NDArray[np.float64]:
    return products.astype(np.float64) / SCALE**2
