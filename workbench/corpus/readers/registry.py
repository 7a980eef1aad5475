"""Which reader reads which file. A reader is a function from a path to `Content`, imported when first needed.

Another package adds one for a new suffix through the entry point group `workbench.readers`.
"""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from workbench.corpus.limits import check_pages
from workbench.corpus.source import Content, Source, id_from_name
from workbench.errors import InputError, at
from workbench.store.digests import digest_file
from workbench.tables.files import check_file

GROUP = "workbench.readers"
READERS = {
    ".json": "page_text",
    ".txt": "plain_text",
    ".text": "plain_text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".docx": "word",
    ".pdf": "pdf",
    ".xml": "xml",
    ".akn": "xml",
    ".dita": "xml",
}


@cache
def readers() -> dict[str, EntryPoint]:
    """By suffix. Installing a package never changes how a file of a built-in kind is read."""
    added = {"." + point.name.lower().lstrip("."): point for point in sorted(entry_points(group=GROUP), key=str)}
    built_in = {suffix: EntryPoint(suffix, f"{__package__}.{name}:read", GROUP) for suffix, name in READERS.items()}
    return added | built_in


def is_document(path: Path) -> bool:
    return path.suffix.lower() in readers()


def read_source(path: Path) -> Source:
    """Raises `InputError`, naming the file, if it is of no known kind, damaged, protected or past a limit."""
    check_file(path)
    if not is_document(path):
        raise InputError(f"{at(path)}: there is no reader for it. Save it as one of {', '.join(sorted(readers()))}.")
    point = readers()[path.suffix.lower()]
    try:
        read = point.load()
    except (ImportError, AttributeError) as error:
        raise InputError(f"{at(path)}: its reader, {point.value}, cannot be loaded ({error}). Reinstall it.") from None
    content = read(path)
    if not isinstance(content, Content) or isinstance(content.pages, str):
        raise InputError(f"{at(path)}: its reader, {point.value}, must return a Content with a list of page texts.")
    check_pages(path, len(content.pages))
    fields: dict[str, Any] = vars(content) | {"document_id": content.document_id or id_from_name(path)}
    return Source(**fields, file_name=id_from_name(path) + path.suffix, file_digest=digest_file(path))
