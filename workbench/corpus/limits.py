"""Limits on a document, each well above real use. Those on the size of any file are in `tables.files`."""

from pathlib import Path

from workbench.errors import InputError, at

#: The largest manuals that are published as one file have a few thousand.
MAX_PAGES = 20_000
#: Elements, lists or tables within one another. Generated web pages reach about 40.
MAX_NESTING = 200


def check_pages(path: Path, count: int) -> None:
    if count > MAX_PAGES:
        raise InputError(f"{at(path)}: it has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it.")


def check_nesting(path: Path, depth: int) -> None:
    if depth > MAX_NESTING:
        raise InputError(f"{at(path)}: it is nested deeper than the limit of {MAX_NESTING} levels. Simplify it.")
