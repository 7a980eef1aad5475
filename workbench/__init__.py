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
    "evidence.bundles": ("supersede",),
    "review.compare": ("compare",),
    "review.recompute": ("recompute",),
    "runs.bundle": ("bundle",),
    "runs.read": ("read",),
    "lineage.checking": ("check as check_manifests",),
    "lineage.history": ("diff as diff_manifest",),
    "lineage.views": ("view as view_manifest",),
    "protocol.replacement": ("close as close_manifest", "replace as replace_manifest"),
    "review.comments": ("comment", "comments", "confirm_label"),
    "review.emitter": ("scan_candidates", "check_consensus", "emit_debate", "run_once"),
    "review.exporting": ("export",),
    "review.overview": ("debate_status",),
    "review.speaking": ("speak", "close as close_debate"),
    "review.standing": ("open_run",),
    "review.transcript": ("show_debate",),
    "runs.labelling": ("export_pool", "import_pool"),
    "runs.pools": ("make_pool", "open_pool", "pool_status", "close_pool"),
    "runs.reanalyse": ("reanalyse",),
    "review.status": ("status",),
    "runs.browsing": ("open_corpus",),
    "runs.drafting": ("draft_protocol",),
    "runs.exploration": ("explore",),
    "runs.ask": ("ask",),
    "runs.execute": ("run", "compute"),
    "runs.frames": ("input_frames", "ranking_frame", "write_external_run"),
    "runs.lab": ("lab",),
    "runs.sweep": ("sweep",),
    "runs.parameters": ("check_parameters",),
    "runs.scaffold": ("init",),
    "runs.verify": ("verify",),
}
_HOMES = {name.split()[-1]: (module, name.split()[0]) for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    module, own_name = _HOMES[name]
    return getattr(import_module(f"workbench.{module}"), own_name)


def __dir__() -> list[str]:
    return __all__
