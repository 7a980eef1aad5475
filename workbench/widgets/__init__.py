"""The workbench's widgets for JupyterLab: `from workbench.widgets import explorer`, then `explorer()` in a cell."""

from importlib import import_module
from typing import Any

#: Each widget's module. It is imported when first used, so a notebook pays only for what it shows.
_HOMES = {
    "card_review": "cards",
    "corpus_browser": "corpus",
    "explorer": "exploring",
    "freeze_step": "guidance",
    "guided": "guidance",
    "judge": "judging",
    "judge_claims": "claims",
    "lineage": "lineages",
    "question_review": "questions",
    "protocol_form": "protocols",
    "required": "guidance",
    "review_panel": "reviewing",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench.widgets' has no attribute {name!r}")
    return getattr(import_module(f"workbench.widgets.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
