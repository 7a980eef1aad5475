"""Plain text. A form feed ends a page."""

from pathlib import Path

from workbench.corpus.source import Content
from workbench.tables.files import holds_nul, read_text


def read(path: Path, declared: str | None = None) -> Content:
    text = read_text(path, declared)
    if "\0" in text:
        raise holds_nul(path)
    return Content(text.removesuffix("\f").split("\f"))
