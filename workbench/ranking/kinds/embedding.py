"""`embedding`: vectors from a model on this machine, from a served one, or from a file."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field, model_validator

from workbench.display import plural
from workbench.errors import InputError
from workbench.models.endpoint import KEY_VARIABLE
from workbench.pipeline.answers import Answer, Request, timed
from workbench.progress import say
from workbench.ranking.kind import Arm, Freezing
from workbench.ranking.nearest import Nearest
from workbench.ranking.neural.cache import embed
from workbench.ranking.neural.configuration import Pooling, Prompts
from workbench.ranking.neural.files import ModelFiles, changed, find_model, frozen_files, model_inputs
from workbench.ranking.neural.model import Encoder, Role
from workbench.ranking.neural.onnx_model import OnnxModel
from workbench.ranking.neural.served_model import ServedModel
from workbench.ranking.neural.torch_model import TorchModel
from workbench.ranking.neural.vector_file import keep_from_file
from workbench.ranking.passages import chunk_passages, unit_passages, within_limit
from workbench.ranking.searcher import SearchSettings
from workbench.store.arms import FrozenArm
from workbench.store.files import expanded
from workbench.store.questions import Question
from workbench.store.store import Store

#: Small enough for a laptop's processor, and it needs no PyTorch.
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
#: Characters: about 200 tokens, near the length that small sentence models are trained on.
UNIT_WINDOW = 800
#: Characters: about 512 tokens, where many served models stop reading.
_LONG_TO_SERVE = 2000
_OF_A_MODEL = ("model", "endpoint_variable", "key_variable", "pooling", "window", "question_prefix", "passage_prefix")
#: What an arm does not inherit, where it states where its vectors come from.
_REPLACES = {
    "vectors": _OF_A_MODEL,
    "model": ("vectors", "pooling", "question_prefix", "passage_prefix"),
    "endpoint_variable": ("vectors", "pooling"),
}
#: Each list that freezing keeps, with its noun and the sentence that reports it.
_NOTICES = {
    "split": ("chunk", "splits {} that the model would have cut short, and scores each by its nearest piece"),
    "cut": ("question", "reads only the beginning of {} past the model's limit of tokens"),
    "long": (
        "chunk",
        f"sends {{}} of over {_LONG_TO_SERVE:,} characters, which a server may cut short. A `window` splits them",
    ),
    "no chunk": ("chunk", "has no vector for {}, which it never returns"),
    "no question": ("question", "has no vector for {}, which get no hits"),
    "unused": ("vector", "leaves out {} of nothing that it searches or is asked"),
    "reworded": ("question", "keeps the old vector of {} whose words have changed since. Write the file again"),
}


def _variable(name: str) -> str:
    # Do not quote the value in the message: the user may have pasted an address or a secret key.
    if name and not (name.isidentifier() and name.isupper()):
        raise ValueError('name an environment variable, in capitals, such as "EMBEDDINGS_URL". Put the value in that')
    return name


class EmbeddingSettings(SearchSettings):
    added = (*SearchSettings.added, *_OF_A_MODEL, "vectors")

    #: A name on the hub, a folder, or the name that a server knows.
    model: str | None = Field(None, min_length=1)
    #: The environment variables that hold a server's address and its key, so that neither is stored.
    endpoint_variable: Annotated[str, AfterValidator(_variable)] = ""
    key_variable: Annotated[str, AfterValidator(_variable)] = ""
    #: A file of vectors, in place of a model. Frozen as its name alone.
    vectors: Annotated[str, AfterValidator(lambda path: PureWindowsPath(path).name)] = ""
    #: Characters. Unless it is stated, `UNIT_WINDOW` for units, and other chunks stay whole.
    window: int | None = Field(None, ge=100, le=100_000)
    #: Unless they are stated, the model's own.
    pooling: Pooling | None = None
    question_prefix: str | None = None
    passage_prefix: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _default_model(cls, stated: Any) -> Any:
        return stated if stated.get("vectors") or stated.get("endpoint_variable") else {"model": DEFAULT_MODEL} | stated

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.vectors and (key := next((key for key in _OF_A_MODEL if getattr(self, key)), None)):
            raise ValueError(f'"{key}" has no effect on a file of vectors. Leave one of them out')
        if self.endpoint_variable and (self.pooling or not self.model):
            raise ValueError('a served model needs "model", as the server knows it, and takes no "pooling"')
        return self


class Embedding(Nearest[EmbeddingSettings]):
    kind = "embedding"
    title = "search by meaning"
    version = 2
    settings_type = EmbeddingSettings
    fixed_settings = tuple(EmbeddingSettings.model_fields.keys() - {"deliver"})

    @classmethod
    def describe(cls, settings: EmbeddingSettings) -> list[str]:
        source = f"the vectors in {settings.vectors}" if settings.vectors else f"embeddings from {settings.model}"
        return [f"{cls.title}, with {source}", *super().describe(settings)[1:]]

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        replaced = any(key in keys for source, keys in _REPLACES.items() if stated.get(source))
        return super().inherits(parent, key, stated) and not replaced

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        files = super().input_files(stated, base)
        if stated.get("vectors"):
            return files | {"vectors": [base / expanded(stated["vectors"])]}
        return files if stated.get("endpoint_variable") else files | model_inputs(stated.get("model"), base)

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        if self.settings.vectors:
            keep_from_file(self, freezing)
        else:
            self._keep_from_model(freezing)

    def new_vector(self, text: str) -> NDArray[np.int16] | None:
        if self.settings.vectors:
            say(f'The arm "{self.frozen.name}" finds nothing: its file of vectors has none for this question.')
            return None
        if self._is_cut(self._encoder, text):
            say(f'The arm "{self.frozen.name}" reads only the beginning of a question of this length.')
        return np.asarray(self._encoder.vectors(self._question_role, [text])[0])

    def requests(self, questions: Sequence[Question]) -> dict[str, list[Request]]:
        return super().requests(questions) | {"question_times": [Request(q, [self.asked(q)]) for q in questions]}

    def seconds_at_freezing(self, questions: Sequence[Question]) -> list[float] | None:
        """A file does not say how long its model took."""
        return None if self.settings.vectors else super().seconds_at_freezing(questions)

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        found = store.get_json(frozen.derived["index"], "index of vectors")["notices"]
        return super().notices(frozen, store) + [
            f'The arm "{frozen.name}" {wording.format(plural(len(ids), noun))} (first: {ids[0]}).'
            for key, (noun, wording) in _NOTICES.items()
            if (ids := found.get(key))
        ]

    def _keep_from_model(self, freezing: Freezing) -> None:
        store, settings = self.collection.store, self.settings
        window = settings.window or (UNIT_WINDOW if self.chunks.cut.is_units else None)
        if self.chunks.cut.is_units:
            whole = list(unit_passages(self.collection, window or UNIT_WINDOW, settings.context))
        else:
            whole = list(chunk_passages(self.chunks, window, settings.context))
        self.require_passages(whole)
        encoder, model, prompts = self._find_model(freezing)
        role = Role(False, prompts.passage if settings.passage_prefix is None else settings.passage_prefix)
        asking = prompts.question if settings.question_prefix is None else settings.question_prefix
        self.restate(model=encoder.name, window=window, question_prefix=asking, passage_prefix=role.prefix)
        if max(encoder.fullness([asking, role.prefix])) > 1 / 2:
            raise InputError(f'A prefix of the arm "{self.frozen.name}" fills most of its model\'s limit. Shorten it.')
        passages = list(within_limit(whole, lambda texts: encoder.fullness([role.prefix + text for text in texts])))
        texts = [passage.lead + passage.text for passage in passages]
        # Workers would need the key, and a server is not made quicker by them.
        vectors = embed(encoder, role, texts, store.cache, map if settings.endpoint_variable else freezing.map)
        questions = self._embed_questions(encoder, freezing)
        pieces = Counter(passage.position for passage in passages) - Counter(passage.position for passage in whole)
        long = (passage.position for passage in passages if len(passage.lead + passage.text) > _LONG_TO_SERVE)
        notices = {
            "split": self.chunk_names(pieces),
            "long": self.chunk_names(long) if settings.endpoint_variable else [],
            "cut": [q.question_id for q in freezing.asked if self._is_cut(encoder, self.model_text(self.asked(q)))],
        }
        self.keep_vectors(passages, vectors, questions, model=model, notices=notices)

    def _embed_questions(self, encoder: Encoder, freezing: Freezing) -> dict[str, bytes]:
        """One at a time, as a search system would, so that the arm's latency is the real one."""
        role, fresh = self._question_role, {}

        def answerer() -> Callable[[Request], Answer]:
            encoder.vectors(role, ["The first call also loads the model."])

            def answer(request: Request) -> Answer:
                if not (text := freezing.arm_for(self, request.question).model_text(*request.texts)):
                    return Answer(None, 0)
                [fresh[text]], seconds = timed(lambda _: encoder.vectors(role, [text]), request)
                return Answer(None, seconds)

            return answer

        requests = self.requests(freezing.asked)["question_times"]
        self.keep_answers("question_times", freezing, requests, answerer, [encoder.identity, *role])
        asked = self.texts_to_embed(freezing)
        vectors = embed(encoder, role, list(asked.values()), self.collection.store.cache, at_hand=fresh)
        return dict(zip(asked, vectors, strict=True))

    def _find_model(self, freezing: Freezing) -> tuple[Encoder, Any, Prompts]:
        """The model, what is frozen of it, and its own prompts."""
        if self.settings.endpoint_variable:
            return (served := self._served()), served.identity, Prompts()
        files = find_model(str(self.settings.model), freezing.files)
        return self._local(files), files.freeze(self.collection.store), files.configuration.prompts

    @cached_property
    def _encoder(self) -> Encoder:
        """The model as it was frozen."""
        name, frozen = str(self.settings.model), self.index["model"]
        if not self.settings.endpoint_variable:
            return self._local(frozen_files(name, frozen, self.collection.store))
        if not (served := self._served()).gives(frozen["probe"]):
            raise changed(name)
        return served

    def _local(self, files: ModelFiles) -> Encoder:
        return (OnnxModel if files.is_onnx else TorchModel)(files, self.settings.pooling)

    def _served(self) -> ServedModel:
        settings = self.settings
        key_variable = settings.key_variable or KEY_VARIABLE
        return ServedModel(str(settings.model), settings.endpoint_variable, key_variable, self.collection.store.cache)

    @property
    def _question_role(self) -> Role:
        return Role(True, self.settings.question_prefix or "")

    def _is_cut(self, encoder: Encoder, question: str) -> bool:
        return encoder.fullness([self._question_role.prefix + question])[0] > 1
