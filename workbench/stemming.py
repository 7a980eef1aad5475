"""Snowball's stemmers. Its releases stem some words differently, so one release is the definition."""

from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version

import Stemmer

SNOWBALL = "3.1."


def stemmer(language: str, stage_version: int) -> Callable[[str], str]:
    """Snowball 3.1: from PyStemmer where it is that release, and else from the slower `snowballstemmer`.

    Version 1 of the analyzers stems English with whichever PyStemmer is installed.
    """
    stem: Callable[[str], str]
    if (language, stage_version) == ("english", 1) or version("PyStemmer").startswith(SNOWBALL):
        # No cache: an index analyses each distinct word once.
        stem = Stemmer.Stemmer(language, 0).stemWord
    else:
        # The package's own `stemmer()` would hand over to PyStemmer.
        stem = getattr(import_module(f"snowballstemmer.{language}_stemmer"), f"{language.title()}Stemmer")().stemWord
    return stem
