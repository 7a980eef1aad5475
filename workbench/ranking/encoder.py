"""An ONNX sentence model: finding its files, and turning texts into quantised vectors."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench.errors import InputError
from workbench.store.digests import digest_bytes

Pooling = Literal["mean", "first"]

#: A frozen vector is `rint(SCALE * v / |v|)`. No partial sum of a product of two then reaches 2**24, so float32
#: computes it exactly, in any order and on any processor.
SCALE = 2048
VECTOR = np.dtype("<i2")
#: The positions that models of the BERT family have.
MAX_TOKENS = 512
#: Where exporters put the weights, in the order in which they are looked for.
WEIGHTS_FILES = ("onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"


@dataclass(frozen=True)
class Encoder:
    """Texts to vectors. It holds the model's bytes, so it can be sent to a worker that shares no file system."""

    name: str
    weights: bytes = field(repr=False)
    tokenizer: bytes = field(repr=False)
    pooling: Pooling

    @cached_property
    def digests(self) -> dict[str, str]:
        return {"weights": digest_bytes(self.weights), "tokenizer": digest_bytes(self.tokenizer)}

    def __call__(self, texts: Sequence[str]) -> NDArray[np.int16]:
        """A row for each text. Each is run alone, so that padding to its batch cannot change its vector."""
        _require_libraries()
        try:
            session, tokenizer = _load(self.weights, self.tokenizer)
            vectors = np.array([self._pooled(session, tokenizer.encode(text).ids) for text in texts], np.float64)
        except Exception as error:  # onnxruntime's errors have no common base.
            raise InputError(f'"{self.name}" is not an ONNX sentence model that can be run: {error}') from error
        return np.asarray(np.rint(SCALE * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)), VECTOR)

    def _pooled(self, session: Any, token_ids: Sequence[int]) -> Any:
        ids = np.array([token_ids], np.int64)
        offered = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {wanted.name: offered[wanted.name] for wanted in session.get_inputs()})[0][0]
        if output.ndim == 1:  # The model has pooled already.
            return output
        return output.mean(axis=0) if self.pooling == "mean" else output[0]


def model_files(folder: Path) -> list[Path]:
    """The weights and the tokenizer."""
    found = next((folder / name for name in WEIGHTS_FILES if (folder / name).is_file()), None)
    if found is None or not (folder / TOKENIZER_FILE).is_file():
        raise InputError(f'The model folder "{folder}" needs {TOKENIZER_FILE} and {" or ".join(WEIGHTS_FILES)}.')
    return [found, folder / TOKENIZER_FILE]


def folder_encoder(files: Sequence[Path], pooling: Pooling) -> Encoder:
    """`files` are those that `model_files` found."""
    weights, tokenizer = files
    return Encoder(tokenizer.parent.name, weights.read_bytes(), tokenizer.read_bytes(), pooling)


def hub_encoder(name: str, pooling: Pooling) -> Encoder:
    """From the Hugging Face hub, or from its client's cache."""
    _require_libraries()
    from huggingface_hub import hf_hub_download

    try:
        files = [Path(hf_hub_download(name, file)) for file in (WEIGHTS_FILES[0], TOKENIZER_FILE)]
    except Exception as error:  # The client passes on its HTTP library's errors as well as its own.
        raise InputError(
            f'The model "{name}" is not a folder, and the hub did not give its {WEIGHTS_FILES[0]} and {TOKENIZER_FILE} '
            f"({type(error).__name__}). Check the name and the network, or name a folder that holds the two files."
        ) from error
    return Encoder(name, files[0].read_bytes(), files[1].read_bytes(), pooling)


def _require_libraries() -> None:
    if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise InputError('An embedding arm needs an extra: pip install ".[embedding]" in the workbench\'s checkout.')


@lru_cache(maxsize=1)
def _load(weights: bytes, tokenizer_json: bytes) -> tuple[Any, Any]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_str(tokenizer_json.decode())
    tokenizer.padding = None
    tokenizer.truncation = Truncation(MAX_TOKENS)
    options = onnxruntime.SessionOptions()
    # Idle threads would otherwise spin, and take the processor from whatever else runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"]), tokenizer.compile()
