"""Version 1 of `embedding`: an ONNX graph's first output, with texts cut at 512 tokens and no configuration read."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from workbench.errors import InputError
from workbench.ranking.kind import Freezing
from workbench.ranking.kinds.embedding import DEFAULT_MODEL, UNIT_WINDOW
from workbench.ranking.nearest import Nearest
from workbench.ranking.neural.cache import embed
from workbench.ranking.neural.configuration import TOKENIZER
from workbench.ranking.neural.files import GRAPHS, ModelFiles, changed, download, stated_folder, unpacked
from workbench.ranking.neural.model import Role
from workbench.ranking.neural.onnx_model import FirstOutput
from workbench.ranking.passages import joined, unit_passages
from workbench.ranking.searcher import SearchSettings

#: What the model's two files are frozen as.
_STORED = {"weights": GRAPHS[0], "tokenizer": TOKENIZER}


class Embedding1Settings(SearchSettings):
    model: str = Field(DEFAULT_MODEL, min_length=1)
    pooling: Literal["mean", "first"] = "mean"
    window: int = Field(UNIT_WINDOW, ge=100, le=1600)
    question_prefix: str = ""
    passage_prefix: str = ""


class Embedding1(Nearest[Embedding1Settings]):
    kind = "embedding"
    title = "search by meaning"
    settings_type = Embedding1Settings
    fixed_settings = tuple(Embedding1Settings.model_fields.keys() - {"deliver"})

    @classmethod
    def describe(cls, settings: Embedding1Settings) -> list[str]:
        return [f"{cls.title}, with embeddings from {settings.model}", *super().describe(settings)[1:]]

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        folder = stated_folder(stated.get("model"), base)
        return super().input_files(stated, base) | {"path": _two_files(folder) if folder else []}

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        settings, store, paths = self.settings, self.collection.store, freezing.files["path"]
        self.require_passages(passages := list(unit_passages(self.chunks, settings.window, [])))
        if paths:  # The folder is an input like any other, and no hub can give it back.
            self.keep(
                **{key: store.put(path.read_bytes(), f"model {key}") for key, path in zip(_STORED, paths, strict=True)}
            )
            self.restate(model=paths[1].parent.name)
        model, texts = self._model, [joined(passage.lead.removesuffix(". "), passage.text) for passage in passages]
        asked = self.texts_to_embed(freezing)
        vectors = embed(model, Role(False, settings.passage_prefix), texts, store.cache, freezing.map)
        questions = embed(model, Role(True, settings.question_prefix), list(asked.values()), store.cache)
        self.keep_vectors(passages, vectors, dict(zip(asked, questions, strict=True)), model=self._digests)

    def new_vector(self, text: str) -> NDArray[np.int16]:
        if self._digests != self.index["model"]:
            raise changed(self.settings.model)
        return np.asarray(self._model.vectors(Role(True, self.settings.question_prefix), [text])[0])

    @property
    def _digests(self) -> dict[str, str]:
        return {key: self._model.files.digests[name] for key, name in _STORED.items()}

    @cached_property
    def _model(self) -> FirstOutput:
        name, names = self.settings.model, list(_STORED.values())
        if "weights" in self.frozen.derived:
            files = unpacked(name, {file: self.kept_bytes(key) for key, file in _STORED.items()})
        else:
            files = ModelFiles(name, download(name, names), names)
            if not all((files.folder / file).is_file() for file in names):
                raise InputError(f'Version 1 of an embedding arm needs {" and ".join(names)}, which "{name}" lacks.')
        return FirstOutput(files, self.settings.pooling)


def _two_files(folder: Path) -> list[Path]:
    graph = next((folder / name for name in GRAPHS if (folder / name).is_file()), None)
    if graph is None or not (folder / TOKENIZER).is_file():
        raise InputError(f'The model folder "{folder}" needs {TOKENIZER} and {" or ".join(GRAPHS)}.')
    return [graph, folder / TOKENIZER]
