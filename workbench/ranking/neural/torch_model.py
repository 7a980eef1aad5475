"""A model that sentence-transformers runs, on PyTorch."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from workbench.ranking.neural.configuration import POOLING_NAMES
from workbench.ranking.neural.files import require
from workbench.ranking.neural.model import LocalModel, Pair, Role, stated_threads

#: The most tokens in a batch, and the most of them that may be padding. Padding costs as much as text.
BATCH_TOKENS = 1024
PADDING_TOKENS = 48


class TorchModel(LocalModel):
    """An embedding model."""

    loader = "SentenceTransformer"

    @cached_property
    def limit(self) -> int | None:
        limit = self._model.max_seq_length
        return limit if isinstance(limit, int) else None

    def lengths(self, inputs: Sequence[str] | Sequence[Pair]) -> list[int]:
        with self.running():
            return list(map(len, self._model.tokenizer(list(inputs), verbose=False)["input_ids"]))

    def floats(self, role: Role, texts: Sequence[str]) -> Any:
        encode = self._model.encode_query if role.is_question else self._model.encode_document
        return self._in_batches(encode, texts, prompt=role.prefix)

    def logits(self, pairs: Sequence[Pair]) -> Any:
        # A graph gives the score before any sigmoid, and so must this.
        return self._in_batches(self._model.predict, pairs, activation_fn=lambda logits: logits)

    def _in_batches(self, run: Callable[..., Any], inputs: Sequence[Any], **options: Any) -> list[Any]:
        rows: dict[int, Any] = {}
        lengths = [min(length, self.limit) for length in self.lengths(inputs)] if self.limit else [1] * len(inputs)
        with self.running():
            for batch in batches(lengths):
                given = run([inputs[at] for at in batch], batch_size=len(batch), show_progress_bar=False, **options)
                rows.update(zip(batch, given, strict=True))
        return [rows[at] for at in range(len(inputs))]

    @cached_property
    def _model(self) -> Any:
        require("sentence_transformers", "sentence-transformers", self.name)
        import sentence_transformers
        import torch
        import transformers

        transformers.logging.disable_progress_bar()
        if threads := stated_threads():
            torch.set_num_threads(threads)
        with self.running():
            model = getattr(sentence_transformers, self.loader)(str(self.files.folder), local_files_only=True)
        for module in model.modules():
            if self.pooling and hasattr(module, "pooling_mode"):
                module.pooling_mode = POOLING_NAMES[self.pooling][0]
        return model


class TorchCrossEncoder(TorchModel):
    loader = "CrossEncoder"

    def logits(self, pairs: Sequence[Pair]) -> Any:
        # sentence-transformers would give any other model a last layer of random weights.
        if not self.files.configuration.scores_pairs:
            raise self.not_a_reranker()
        return super().logits(pairs)


def batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """The indices, in groups of nearly equal length."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[at] - lengths[other] for other in batch)
        if batch and (lengths[at] * (len(batch) + 1) > BATCH_TOKENS or padding > PADDING_TOKENS):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch
