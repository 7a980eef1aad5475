"""Plain text. A form feed ends a page."""

from pathlib import Path

from workbench.corpus.source import Content
from workbench.errors import InputError, at
from workbench.tables.files import read_text


def read(path: Path) -> Content:
    text = read_text(path)
    if "\0" in text:
        raise InputError(f"{at(path)}: it is not UTF-8 text. Save it as UTF-8.")
    return Content(text.removesuffix("\f").split("\f"))
