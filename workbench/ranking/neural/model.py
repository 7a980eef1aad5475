"""What the ways of running a model share."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError, WorkbenchError
from workbench.ranking.neural.configuration import Pooling
from workbench.ranking.neural.files import ModelFiles

#: A frozen vector is `rint(SCALE * v / |v|)`. No partial sum of a product of two then reaches 2**24, so float32
#: computes it exactly, in any order and on any processor.
SCALE = 2048
VECTOR = np.dtype("<i2")
THREADS_VARIABLE = "WORKBENCH_THREADS"
MAX_THREADS = 1024

#: A question and a text.
Pair = tuple[str, str]


class Role(NamedTuple):
    """Some models treat questions and passages differently."""

    is_question: bool
    prefix: str


class Encoder(ABC):
    """Texts to vectors."""

    name: str

    @property
    @abstractmethod
    def identity(self) -> Any:
        """As JSON, all that decides a vector beside its text and role."""

    @abstractmethod
    def floats(self, role: Role, texts: Sequence[str]) -> Any:
        """A row for each text."""

    @abstractmethod
    def fullness(self, texts: Sequence[str]) -> list[float]:
        """The share of the model's limit that each text takes; 0 where there is no known limit."""

    def vectors(self, role: Role, texts: Sequence[str]) -> NDArray[np.int16]:
        rows = np.asarray(self.floats(role, texts), np.float64)
        if not has_direction(rows):
            raise InputError(f'The model "{self.name}" gave a vector of zeros, or one with a value that is no number.')
        return quantised(rows)


class LocalModel(Encoder):
    """An embedding model or a cross-encoder that runs in this process. It is loaded when it is first used."""

    def __init__(self, files: ModelFiles, pooling: Pooling | None = None) -> None:
        """Without `pooling`, the model's own."""
        self.name, self.files, self.pooling = files.name, files, pooling

    @property
    @abstractmethod
    def limit(self) -> int | None:
        """The most tokens that it reads of a text or a pair."""

    @abstractmethod
    def lengths(self, inputs: Sequence[str] | Sequence[Pair]) -> list[int]:
        """The tokens of each, before any is cut."""

    @abstractmethod
    def logits(self, pairs: Sequence[Pair]) -> Any:
        """A row for each pair."""

    @cached_property
    def identity(self) -> Any:
        return [type(self).__name__, self.files.digests, self.pooling]

    def fullness(self, texts: Sequence[str] | Sequence[Pair]) -> list[float]:
        return [length / self.limit for length in self.lengths(texts)] if texts and self.limit else [0] * len(texts)

    def scores(self, pairs: Sequence[Pair]) -> list[float]:
        logits = np.asarray(self.logits(pairs), np.float64).reshape(len(pairs), -1)
        if logits.shape[1] != 1 or not np.isfinite(logits).all():
            raise self.not_a_reranker()
        return list(logits[:, 0].round(5).tolist())

    def not_a_reranker(self) -> InputError:
        return InputError(
            f'The model "{self.name}" does not give one score for a question and a text. '
            "Name a cross-encoder that was trained to rerank, such as cross-encoder/ms-marco-MiniLM-L6-v2."
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            yield
        except WorkbenchError:
            raise
        except Exception as error:  # The errors of onnxruntime and of PyTorch have no common base.
            raise InputError(f'The model "{self.name}" cannot be run: {type(error).__name__}: {error}') from error

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.files, self.pooling)


def has_direction(rows: NDArray[np.float64]) -> bool:
    lengths = np.linalg.norm(rows, axis=1)
    return bool(np.isfinite(lengths).all() and lengths.all())


def quantised(rows: NDArray[np.float64]) -> NDArray[np.int16]:
    return np.asarray(np.rint(SCALE * rows / np.linalg.norm(rows, axis=1, keepdims=True)), VECTOR)


def stated_threads() -> int | None:
    """The number of threads to use. It depends on the machine, so it is not a setting of the protocol."""
    stated = os.environ.get(THREADS_VARIABLE, "").strip()
    if stated and not (stated.isdecimal() and 1 <= int(stated) <= MAX_THREADS):
        raise InputError(f'{THREADS_VARIABLE} is "{stated}". Set a whole number from 1 to {MAX_THREADS}, or unset it.')
    return int(stated) if stated else None
