"""Loading and calling a function of the user's. Nothing else in the package runs their code for an arm."""

import importlib
import inspect
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import PathFinder
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from workbench.errors import InputError, did_you_mean
from workbench.plugins import split_call
from workbench.progress import say
from workbench.store.digests import Digest, digest_file, hex_of
from workbench.store.files import expanded
from workbench.store.records import Model

#: Where `call` names an object of LangChain's or LlamaIndex's, the method that does its job.
_METHODS = ("split_text", "retrieve", "invoke")


class Function(Model):
    """A function as it is frozen."""

    call: str
    #: Relative to the study; empty for an installed module.
    file: str
    digest: Digest


def file_of(call: str, base: Path) -> Path:
    """The file that a call names, found without running any of it."""
    where, _ = split_call(call)
    if where.endswith(".py"):
        return base / expanded(where)
    top, *inner = where.split(".")
    spec = find_spec(top)
    for name in inner:
        spec = spec and PathFinder.find_spec(name, spec.submodule_search_locations or [])
    if not (spec and spec.origin and spec.has_location):
        raise InputError(f'No module "{where}" is installed. For a file, give its path with ".py".')
    return Path(spec.origin)


class UserCode:
    """Runs each file once, however many arms use it. `root` is the study's folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._modules: dict[Path, ModuleType] = {}

    def describe(self, call: str, path: Path) -> Function:
        is_file = split_call(call)[0].endswith(".py")
        file = Path(os.path.relpath(path.resolve(), self._root.resolve())).as_posix() if is_file else ""
        return Function(call=call, file=file, digest=digest_file(path))

    def load(self, function: Function, options: Mapping[str, Any]) -> Callable[..., Any]:
        """The function, wrapped to take a label for error messages, such as `question "q1"`, before its arguments."""
        module, name = self._module(function), split_call(function.call)[1]
        try:
            target = attrgetter(name)(module)
        except AttributeError:
            raise InputError(f'{function.call}: there is no "{name}".{did_you_mean(name, vars(module))}') from None
        return guarded(function.call, target, options)

    def _module(self, function: Function) -> ModuleType:
        path = (self._root / function.file if function.file else file_of(function.call, self._root)).resolve()
        if path in self._modules:
            return self._modules[path]
        shown = function.file or split_call(function.call)[0]
        if not path.is_file() or digest_file(path) != function.digest:
            state = "has changed" if path.is_file() else "is not there"
            raise InputError(
                f"A new question needs {shown} as it was frozen, and it {state}. "
                "Put it back, or freeze again; `ask --draft` uses the protocol file as it is now."
            )
        say(f"Running {shown}.")
        with _reporting(f"{shown} could not be loaded"):
            self._modules[path] = _run(path, function.digest) if function.file else importlib.import_module(shown)
        return self._modules[path]


def guarded(call: str, target: Any, options: Mapping[str, Any]) -> Callable[..., Any]:
    """Turns whatever the target raises into an `InputError` that names the occasion and has the user's traceback."""
    function = next((getattr(target, name) for name in _METHODS if hasattr(target, name)), target)
    if not callable(function) or inspect.iscoroutinefunction(function):
        raise InputError(f"{call} is not a plain function. Name one that is defined with `def`, and not `async def`.")

    def run(occasion: str, *arguments: Any) -> Any:
        with _reporting(f"{call} failed on {occasion}"):
            result = function(*arguments, **options)
            return list(result) if isinstance(result, Iterator) else result

    return run


def _run(path: Path, digest: str) -> ModuleType:
    """As a script would be run, so that it can import the files beside it, but not as `__main__`."""
    module = ModuleType(f"workbench_user_{hex_of(digest)[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # The import system could take stale bytecode for a file that was edited within the second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def _reporting(failure: str) -> Iterator[None]:
    try:
        # What their code prints must not end up in a command's JSON.
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename != __file__]
        raise InputError(f"{failure}:\n{''.join(report.format()).rstrip()}") from error
