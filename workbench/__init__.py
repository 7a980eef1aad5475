"""Evidence Workbench: frozen, sealed and recomputable retrieval experiments over bodies of rules.

    >>> import workbench
    >>> workbench.freeze("protocols/sample.toml")  # doctest: +SKIP
    >>> run = workbench.run("protocols/sample.toml")  # doctest: +SKIP
    >>> workbench.verify(run).ok  # doctest: +SKIP
    True

The names below are the public API. Each is imported when first used, so importing this package is quick.
"""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "errors": ("WorkbenchError", "InputError", "CheckError"),
    "corpus.structure": ("units",),
    "protocol.freeze": ("freeze",),
    "review.demo": ("demo",),
    "review.status": ("status",),
    "runs.ask": ("ask",),
    "runs.execute": ("run", "compute"),
    "runs.frames": ("input_frames", "ranking_frame", "write_external_run"),
    "runs.lab": ("lab",),
    "runs.sweep": ("sweep",),
    "runs.parameters": ("check_parameters",),
    "runs.scaffold": ("init",),
    "runs.verify": ("verify",),
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
