"""Plain text. A form feed ends a page."""

from pathlib import Path

from workbench.corpus.source import Content
from workbench.tables.files import read_text, unknown_encoding


def read(path: Path, declared: str | None = None) -> Content:
    text = read_text(path, declared)
    if "\0" in text:
        raise unknown_encoding(path)
    return Content(text.removesuffix("\f").split("\f"))
