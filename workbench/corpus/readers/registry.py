"""Which reader reads which file. A reader is a module with `read(path) -> Content`, imported when first needed."""

from importlib import import_module
from pathlib import Path
from typing import Any

from workbench.corpus.limits import check_pages
from workbench.corpus.source import Content, Source, id_from_name
from workbench.errors import InputError, at
from workbench.store.digests import digest_file
from workbench.tables.files import check_file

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
}


def is_document(path: Path) -> bool:
    return path.suffix.lower() in READERS


def read_source(path: Path) -> Source:
    """Raises `InputError`, naming the file, if it is of no known kind, damaged, protected or past a limit."""
    check_file(path)
    if not is_document(path):
        raise InputError(f"{at(path)}: there is no reader for it. Save it as one of {', '.join(sorted(READERS))}.")
    content: Content = import_module(f"{__package__}.{READERS[path.suffix.lower()]}").read(path)
    check_pages(path, len(content.pages))
    fields: dict[str, Any] = vars(content) | {"document_id": content.document_id or id_from_name(path)}
    return Source(**fields, file_name=id_from_name(path) + path.suffix, file_digest=digest_file(path))
