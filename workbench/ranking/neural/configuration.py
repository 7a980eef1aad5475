"""What a model's own files say of its pooling, its prompts and its limit of tokens."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

from workbench.tables.files import damaged, read_json

Pooling = Literal["mean", "first", "last", "max"]
#: What sentence-transformers calls each, now and in the keys of its older files.
POOLING_NAMES: dict[Pooling, tuple[str, ...]] = {
    "mean": ("mean", "mean_tokens", "mean_sqrt_len_tokens"),
    "first": ("cls", "cls_token"),
    "last": ("lasttoken",),
    "max": ("max", "max_tokens"),
}

TOKENIZER = "tokenizer.json"
_POOLING = "1_Pooling/config.json"
CONFIGURATION = (
    TOKENIZER,
    "config.json",
    "config_sentence_transformers.json",
    "modules.json",
    "sentence_bert_config.json",
    "tokenizer_config.json",
    _POOLING,
)
#: The positions that models of the BERT family have.
_USUAL_LIMIT = 512
#: transformers writes 1e30 for a tokenizer with no limit.
_NO_LIMIT = 10**9
#: Models of the RoBERTa family have two positions that no token can use.
_RESERVED_POSITIONS = 2


class Prompts(NamedTuple):
    question: str = ""
    passage: str = ""


class Configuration:
    """Read from those of `CONFIGURATION` that are among `names`."""

    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._folder, self._names = folder, names

    @property
    def is_plain(self) -> bool:
        """Whether its vector is a pooling of all its tokens' vectors, with no layer after that."""
        modules = {module.get("type", "").rpartition(".")[2] for module in self._read("modules.json")}
        pools_prompt = self._read(_POOLING).get("include_prompt", True)
        return modules <= {"Transformer", "Pooling", "Normalize"} and pools_prompt and self.pooling is not None

    @property
    def pooling(self) -> Pooling | None:
        """The mean where the files name none; `None` where they name several, or one that is not a `Pooling`."""
        stated = self._read(_POOLING)
        flags = [key.removeprefix("pooling_mode_") for key in stated if "pooling_mode_" in key and stated[key]]
        modes = stated.get("pooling_mode") or flags or "mean"
        modes = [modes] if isinstance(modes, str) else modes
        return next((own for own, names in POOLING_NAMES.items() if len(modes) == 1 and modes[0] in names), None)

    @property
    def prompts(self) -> Prompts:
        stated = self._read("config_sentence_transformers.json")
        named = stated.get("prompts") or {}
        passage = named.get("document") or named.get("passage") or named.get("corpus") or ""
        if named.get("query") or passage:
            return Prompts(named.get("query") or "", passage)
        return Prompts(*[named.get(stated.get("default_prompt_name")) or ""] * 2)

    @property
    def limit(self) -> int:
        """The most tokens that it reads of a text."""
        if trained := self._read("sentence_bert_config.json").get("max_seq_length"):
            return int(trained)
        positions = self._read("config.json").get("max_position_embeddings")
        if (length := self._read("tokenizer_config.json").get("model_max_length") or _NO_LIMIT) < _NO_LIMIT:
            return int(min(length, positions or length))
        return cast(int, positions - _RESERVED_POSITIONS) if positions else _USUAL_LIMIT

    @property
    def scores_pairs(self) -> bool:
        """Whether it is a cross-encoder."""
        saved_as = self._read("config_sentence_transformers.json").get("model_type")
        classes = self._read("config.json").get("architectures") or ()
        return saved_as == "CrossEncoder" or any(name.endswith("ForSequenceClassification") for name in classes)

    @property
    def lowers_case(self) -> bool:
        return bool(self._read("sentence_bert_config.json").get("do_lower_case"))

    def _read(self, name: str) -> Any:
        if name not in self._names:
            return {}
        stated = read_json(self._folder / name)
        objects = stated if name == "modules.json" and isinstance(stated, list) else [stated]
        if not all(isinstance(each, dict) for each in objects) or (name == "modules.json") != (objects is stated):
            raise damaged(self._folder / name, "it is not a model's configuration")
        return stated
