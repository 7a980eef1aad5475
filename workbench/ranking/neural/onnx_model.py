"""A model as an ONNX graph, which needs no PyTorch."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.ranking.neural.configuration import TOKENIZER, Pooling
from workbench.ranking.neural.files import require
from workbench.ranking.neural.model import LocalModel, Pair, Role, stated_threads

_POOLERS: dict[Pooling, Callable[[Any], Any]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "first": lambda tokens: tokens[0],
    "last": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.max(axis=0),
}
#: The outputs that exporters name: the finished vector, and the vectors of the tokens.
_SENTENCE = "sentence_embedding"
_TOKENS = ("last_hidden_state", "token_embeddings")


class OnnxModel(LocalModel):
    """Each input is run alone and by one thread, so neither its batch nor the number of threads can change a result."""

    @cached_property
    def limit(self) -> int:
        return self.files.configuration.limit

    def lengths(self, inputs: Sequence[str] | Sequence[Pair]) -> list[int]:
        with self.running():
            return list(map(len, self._whole.encode_batch(self._cased(inputs))))

    def floats(self, role: Role, texts: Sequence[str]) -> Any:
        with self.running():
            rows = self._run(self._output(), [role.prefix + text for text in texts])
            return [row if row.ndim == 1 else self._pooler(row) for row in rows]

    def logits(self, pairs: Sequence[Pair]) -> Any:
        with self.running():
            rows = self._run(self._outputs[0], pairs)
        if any(row.size != 1 for row in rows):
            raise self.not_a_reranker()
        return rows

    def _output(self) -> str:
        """The finished vector, unless the protocol states a pooling."""
        wanted = (*_TOKENS, _SENTENCE) if self.pooling else (_SENTENCE, *_TOKENS)
        return next((name for name in wanted if name in self._outputs), self._outputs[0])

    @cached_property
    def _pooler(self) -> Callable[[Any], Any]:
        own = self.files.configuration
        if pooling := self.pooling or (own.pooling if own.is_plain else None):
            return _POOLERS[pooling]
        raise InputError(
            f'The model "{self.name}" does more than pool its tokens, and its graph has no output "{_SENTENCE}". '
            "Name the model with its PyTorch weights, or export it whole."
        )

    def _run(self, output: str, inputs: Sequence[str] | Sequence[Pair]) -> list[Any]:
        session, wanted = self._session, [each.name for each in self._session.get_inputs()]

        def run(encoding: Any) -> Any:
            offered = {
                "input_ids": encoding.ids,
                "attention_mask": encoding.attention_mask,
                "token_type_ids": encoding.type_ids,
                "position_ids": range(len(encoding)),
            }
            return session.run([output], {name: np.array([offered[name]], np.int64) for name in wanted})[0][0]

        with ThreadPoolExecutor(stated_threads() or _cores()) as pool:
            return list(pool.map(run, self._cutting.encode_batch(self._cased(inputs))))

    def _cased(self, inputs: Sequence[str] | Sequence[Pair]) -> list[Any]:
        if not self.files.configuration.lowers_case:
            return list(inputs)
        return [each.lower() if isinstance(each, str) else tuple(map(str.lower, each)) for each in inputs]

    @cached_property
    def _outputs(self) -> list[str]:
        return [output.name for output in self._session.get_outputs()]

    @cached_property
    def _session(self) -> Any:
        require("onnxruntime", "embedding", self.name)
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = str(self.files.folder / self.files.names[0])
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    @cached_property
    def _whole(self) -> Any:
        return self._tokenizer(None)

    @cached_property
    def _cutting(self) -> Any:
        return self._tokenizer(self.limit)

    def _tokenizer(self, limit: int | None) -> Any:
        require("tokenizers", "embedding", self.name)
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(self.files.folder / TOKENIZER))
        if hasattr(tokenizer, "compile"):
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(limit) if limit else None
            return tokenizer.compile()
        # tokenizers before 1.0, which is what transformers installs.
        tokenizer.no_padding()
        tokenizer.no_truncation()
        if limit:
            tokenizer.enable_truncation(limit)
        return tokenizer


class FirstOutput(OnnxModel):
    """As version 1 of the embedding kind reads a graph."""

    def _output(self) -> str:
        return self._outputs[0]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
