"""TREC's document files: many `<DOC>` elements, each with a `<DOCNO>`. They are SGML, and seldom well-formed XML."""

import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from workbench.errors import InputError, at
from workbench.tables.columns import ColumnSpec, missing
from workbench.tables.rows import Layout, Row

_FLAGS = re.IGNORECASE | re.DOTALL
#: Only tags, such as an XML declaration and a root element, may come before the first document.
_OPENING = re.compile(r"(?:<[^<>]*>\s*)*?<DOC(?:\s[^<>]*)?>.*?<DOCNO>", _FLAGS)
_BOUNDARY = re.compile(r"<(/?)DOC(?:\s[^<>]*)?>", _FLAGS)
_NUMBER = re.compile(r"<DOCNO>([^<]*)</DOCNO>", _FLAGS)
_HEADLINE = re.compile(r"<(HEADLINE|TITLE|HL|TTL|TI)>(.*?)</\1>", _FLAGS)
#: Ids, a web page's HTTP header, and what a browser would not show.
_NOT_TEXT = re.compile(r"<(DOCNO|DOCID|DOCOLDNO|DOCHDR|script|style)\b[^<>]*>.*?</\1>|<!--.*?-->", _FLAGS)
_TAG = re.compile(r"</?[A-Za-z][\w:-]*(?:\s[^<>]*)?/?>|<!DOCTYPE[^<>]*>", _FLAGS)
_HEADER = ("docno", "text", "heading")


def holds_trec_documents(opening: str) -> bool:
    return _OPENING.match(opening) is not None


def trec_document_rows(path: Path, file: TextIO, columns: Sequence[ColumnSpec]) -> Iterator[Row]:
    """A row's number is the line on which its document opens."""
    if missing(_HEADER, columns):
        raise InputError(f"{at(path)}: it holds TREC documents, which can only be a source of the corpus.")
    layout = Layout(path, _HEADER, columns)
    for line, document in _documents(path, file):
        numbers = _NUMBER.findall(document)
        if len(numbers) != 1:
            raise InputError(f"{at(path, line)}: the document has {len(numbers)} <DOCNO> elements. Give it one.")
        headline = _HEADLINE.search(document)
        yield Row(layout, line, [numbers[0], _text(document), _text(headline[2]) if headline else ""])


def _documents(path: Path, file: TextIO) -> Iterator[tuple[int, str]]:
    opened, parts = 0, []
    for number, line in enumerate(file, 1):
        pieces = _BOUNDARY.split(line)
        for text, slash in zip(pieces[::2], [*pieces[1::2], None], strict=True):
            if opened:
                parts.append(text)
            if slash is None:
                continue
            if opened and not slash:
                raise _unclosed(path, opened)
            if slash and not opened:
                raise InputError(f"{at(path, number)}: </DOC> closes no document. Add the <DOC> that opens it.")
            if slash:
                yield opened, "".join(parts)
            opened, parts = 0 if slash else number, []
    if opened:
        raise _unclosed(path, opened)


def _unclosed(path: Path, line: int) -> InputError:
    return InputError(f"{at(path, line)}: the document is not closed. Add </DOC>, or fetch the file again.")


def _text(markup: str) -> str:
    # The Federal Register, on TREC's disks, has two entities of its own.
    text = _TAG.sub(" ", _NOT_TEXT.sub(" ", markup)).replace("&hyph;", "-").replace("&blank;", " ")
    return "\n".join(filter(None, (" ".join(line.split()) for line in html.unescape(text).split("\n"))))
