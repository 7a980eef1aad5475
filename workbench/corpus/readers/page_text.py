"""Page-text JSON: `{"document_id": ..., "pages": [{"page": 1, "text": ...}]}`. The text is kept byte for byte."""

from pathlib import Path
from typing import Any

from workbench.corpus.limits import check_pages
from workbench.corpus.source import Content, Notice
from workbench.errors import InputError, at
from workbench.tables.files import read_json
from workbench.tables.rows import clean

_FORM = 'Write {"document_id": "...", "pages": [{"page": 1, "text": "..."}]}.'


def read(path: Path) -> Content:
    document = read_json(path)
    if not isinstance(document, dict) or not isinstance(document.get("pages"), list):
        raise InputError(f'{at(path)}: it has no list of "pages". {_FORM} Passages go in a .jsonl file.')
    texts: dict[int, str] = {}
    for index, entry in enumerate(document["pages"], 1):
        number, text = _page(path, index, entry)
        if number in texts:
            raise InputError(f"{at(path)}: page {number} is given twice. Remove one.")
        texts[number] = text
    check_pages(path, max(texts, default=0))
    numbers = range(1, max(texts, default=0) + 1)
    return Content(
        pages=[texts.get(number, "") for number in numbers],
        notices=[Notice(number, "The file lacks this page.") for number in numbers if number not in texts],
        title=_stated(path, document, "title"),
        url=_stated(path, document, "source_url") or _stated(path, document, "url"),
        document_id=_stated(path, document, "document_id"),
    )


def _page(path: Path, index: int, entry: Any) -> tuple[int, str]:
    if isinstance(entry, str):
        return index, entry
    if not isinstance(entry, dict) or not isinstance(entry.get("text", 0), str | None):
        raise InputError(f'{at(path)}: entry {index} of "pages" has no "text". {_FORM}')
    number = str(entry.get("page", index)).removesuffix(".0")
    if not number.isdecimal() or len(number) > 9 or int(number) < 1:
        raise InputError(f'{at(path)}: entry {index} of "pages" has the page "{number}". Number the pages from 1.')
    return int(number), entry["text"] or ""


def _stated(path: Path, document: dict[str, Any], key: str) -> str:
    value = document.get(key)
    if not isinstance(value, str | int | None):
        raise InputError(f'{at(path)}: "{key}" is not text. Put it in double quotes.')
    return "" if value is None else clean(str(value))
