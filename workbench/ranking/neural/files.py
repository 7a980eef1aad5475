"""A model's files: finding them in a folder or on the Hugging Face hub, freezing them, and getting them back."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path, PurePath, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from workbench.errors import CheckError, InputError
from workbench.progress import say
from workbench.ranking.neural.configuration import CONFIGURATION, TOKENIZER, Configuration
from workbench.store.digests import digest_file
from workbench.store.files import expanded
from workbench.store.store import Store

#: Where exporters put an ONNX graph, in the order in which it is looked for.
GRAPHS = ("onnx/model.onnx", "model.onnx")
#: PyTorch's weights, in the same order.
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
#: What else sentence-transformers reads, and the folders that hold other forms of the model or earlier states of it.
_BESIDE_WEIGHTS = ("*.json", "*.txt", "*.model", "*.jinja")
_LEFT_OUT = (".*", "onnx/*", "openvino/*", "checkpoint*", "eval/*", "runs/*")
#: How a graph names a file of weights outside itself: the key "location", and the length of the name that follows.
_EXTERNAL_WEIGHTS = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")


@dataclass(frozen=True)
class ModelFiles:
    """Pickled with their content, so that they reach a worker that shares no file system."""

    name: str
    folder: Path
    #: Within the folder. The first is the graph or the weights.
    names: Sequence[str]
    #: The hub's commit; empty for a folder.
    revision: str = ""
    #: Removed with this object.
    scratch: TemporaryDirectory[str] | None = None

    @property
    def is_onnx(self) -> bool:
        return self.names[0] in GRAPHS

    @cached_property
    def digests(self) -> dict[str, str]:
        return {name: digest_file(self.folder / name) for name in self.names}

    @cached_property
    def configuration(self) -> Configuration:
        return Configuration(self.folder, self.names)

    def contents(self) -> dict[str, bytes]:
        return {name: (self.folder / name).read_bytes() for name in self.names}

    def freeze(self, store: Store) -> dict[str, Any]:
        """The record that `frozen_files` reads. A local model's files are stored, as they cannot be downloaded."""
        for name in () if self.revision else self.names:
            store.put((self.folder / name).read_bytes(), f"{name} of a model")
        return {"files": list(self.digests.items()), "revision": self.revision}

    def __reduce__(self) -> tuple[Any, ...]:
        return unpacked, (self.name, self.contents())


def model_inputs(stated: str | None, base: Path) -> dict[str, list[Path]]:
    """The files that are watched for drift: none for a name on the hub."""
    if not (folder := stated_folder(stated, base)):
        return {}
    names = _in_folder(folder).names
    first = [names[0], *({TOKENIZER} & set(names))]
    return {"path": [folder / name for name in first], "model": [folder / name for name in names if name not in first]}


def stated_folder(stated: str | None, base: Path) -> Path | None:
    if not stated:
        return None
    folder = base / expanded(stated)
    return folder if folder.is_dir() or PurePath(stated).is_absolute() or stated.startswith((".", "~")) else None


def find_model(name: str, inputs: Mapping[str, Sequence[Path]]) -> ModelFiles:
    """`inputs` are those that `model_inputs` named."""
    if inputs.get("path"):
        return _in_folder(
            min((path.parent for path in [*inputs["path"], *inputs["model"]]), key=lambda p: len(p.parts))
        )
    say(f'Getting the model "{name}" from the Hugging Face hub, unless it is in the hub client\'s cache.')
    folder = download(name, CONFIGURATION)
    if not (names := _needed(partial(_on_hub, name, folder.name), folder)):
        raise InputError(f'"{name}" on the hub has neither an ONNX graph nor weights for sentence-transformers.')
    return ModelFiles(name, folder, names, revision=folder.name)


def frozen_files(name: str, frozen: Mapping[str, Any], store: Store) -> ModelFiles:
    """The model as it was frozen, from the store or from the hub's commit."""
    digests = dict(frozen["files"])
    if not frozen["revision"]:
        return unpacked(name, {file: store.get(digest, f"{file} of a model") for file, digest in digests.items()})
    files = ModelFiles(name, download(name, list(digests), frozen["revision"]), list(digests), frozen["revision"])
    if not all((files.folder / file).is_file() for file in digests) or files.digests != digests:
        raise changed(name)
    return files


def changed(name: str) -> CheckError:
    return CheckError(f'"{name}" is no longer the model that was frozen. Freeze with --refresh.')


def unpacked(name: str, contents: Mapping[str, bytes]) -> ModelFiles:
    scratch = TemporaryDirectory(ignore_cleanup_errors=True)
    for file, data in contents.items():
        path = _within(Path(scratch.name), file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return ModelFiles(name, Path(scratch.name), list(contents), scratch=scratch)


def download(name: str, patterns: Sequence[str], revision: str | None = None, left_out: Sequence[str] = ()) -> Path:
    """The folder, in the hub client's cache, that then has the model's files of these names."""
    require("huggingface_hub", "embedding", name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    # The client draws three bars for each call, even where its cache has every file.
    class Silent(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})  # type: ignore[no-untyped-call]

    try:
        return Path(
            snapshot_download(
                name,
                revision=revision,
                allow_patterns=list(patterns),
                ignore_patterns=list(left_out),
                tqdm_class=Silent,
            )
        )
    except Exception as error:  # The client passes on its HTTP library's errors as well as its own.
        raise InputError(
            f'The model "{name}" is not a folder, and the Hugging Face hub did not give it ({type(error).__name__}). '
            "Check the name and the network, or name a folder that holds the model."
        ) from error


def require(module: str, extra: str, name: str) -> None:
    if find_spec(module) is None:
        raise InputError(f'The model "{name}" needs an extra: pip install ".[{extra}]" in the workbench\'s checkout.')


def _in_folder(folder: Path) -> ModelFiles:
    if not (names := _needed(partial(_matching, folder), folder)):
        raise InputError(
            f'The model folder "{folder}" needs {TOKENIZER} and {" or ".join(GRAPHS)}, '
            "or a model that sentence-transformers has saved."
        )
    return ModelFiles(folder.resolve().name, folder, names)


def _needed(get: Callable[..., list[str]], folder: Path) -> list[str]:
    """An ONNX graph where that gives the model's own output, and else PyTorch's weights; with all that they need."""
    settings = _matching(folder, CONFIGURATION)

    def for_onnx() -> list[str]:
        graph = next((name for name in GRAPHS if TOKENIZER in settings and get([name])), None)
        return [graph, *settings, *_external_weights(get, folder, graph)] if graph else []

    def for_pytorch() -> list[str]:
        for pattern in _WEIGHTS if {"config.json", "modules.json"} & set(settings) else ():
            if weights := get([pattern, f"*/{pattern}"], _LEFT_OUT):
                # A module's own small weights may be in the older form.
                return list(dict.fromkeys([*weights, *get([*_BESIDE_WEIGHTS, f"*/{_WEIGHTS[1]}"], _LEFT_OUT)]))
        return []

    return (for_onnx() or for_pytorch()) if Configuration(folder, settings).is_plain else (for_pytorch() or for_onnx())


def _external_weights(get: Callable[..., list[str]], folder: Path, graph: str) -> list[str]:
    data = (folder / graph).read_bytes()
    locations = {data[found.end() : found.end() + ord(found[1])] for found in _EXTERNAL_WEIGHTS.finditer(data)}
    names = sorted(str(PurePosixPath(graph).parent / each.decode(errors="replace")) for each in locations)
    if lacking := names and sorted(set(names) - set(get(names))):
        raise InputError(f'{graph} in "{folder}" keeps its weights in {lacking[0]}, which is not there. Add that file.')
    return names


def _on_hub(name: str, revision: str, patterns: Sequence[str], left_out: Sequence[str] = ()) -> list[str]:
    # The client warns where nothing matches, so it is also asked for files that it has already.
    return _matching(download(name, [*patterns, *CONFIGURATION], revision, left_out), patterns, left_out)


def _matching(folder: Path, patterns: Sequence[str], left_out: Sequence[str] = ()) -> list[str]:
    """As the hub's client matches names, so that a folder and the hub give the same files."""
    paths = (path for depth in ("*", "*/*", "*/*/*") for path in sorted(folder.glob(depth)) if path.is_file())
    return [
        name
        for name in (path.relative_to(folder).as_posix() for path in paths)
        if any(fnmatchcase(name, each) for each in patterns) and not any(fnmatchcase(name, each) for each in left_out)
    ]


def _within(folder: Path, name: str) -> Path:
    if not (folder / name).resolve().is_relative_to(folder.resolve()):
        raise CheckError(f'A frozen model names the file "{name}", which lies outside its folder.')
    return folder / name
