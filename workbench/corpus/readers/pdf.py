"""PDF: the text of each page as it is laid out, the outline, and a notice for each page that is only a picture."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from workbench.corpus.limits import MAX_NESTING, check_pages
from workbench.corpus.readers.notation import STRUCK
from workbench.corpus.readers.pdf_bidi import in_logical_order
from workbench.corpus.readers.pdf_layout import lay_out
from workbench.corpus.readers.pdf_line_numbers import without_line_numbers
from workbench.corpus.readers.pdf_lines import Page, Row, Word, rows_of
from workbench.corpus.readers.pdf_marks import write_pages
from workbench.corpus.readers.pdf_notes import with_scripts
from workbench.corpus.readers.pdf_rules import level_rules, with_fractions
from workbench.corpus.readers.pdf_words import drawn_words, turned
from workbench.corpus.source import Content, Notice, OutlineEntry
from workbench.errors import InputError, at
from workbench.progress import track
from workbench.tables.files import damaged

#: A page with no more letters than a stamp or a page number has, and a picture over this share of it, is a scan.
SCAN_LETTERS, SCAN_COVER = 80, 0.5


class _Sheet(NamedTuple):
    """A page before its reading order is found."""

    #: The rows of each direction of text, the upright ones first.
    directions: list[list[Row]]
    top: float
    bottom: float
    notices: list[str]


def read(path: Path) -> Content:
    sheets = []
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            check_pages(path, len(document))
            for index in track(range(len(document)), f"Reading {path.name}", len(document)):
                with closing(document[index]) as page:
                    sheets.append(_sheet(page))
            outline, title = list(_outline(document)), document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{at(path)}: it is password-protected. Save a copy without the password.") from None
        raise damaged(path, error) from None
    except UnicodeDecodeError as error:
        raise damaged(path, error) from None
    upright = without_line_numbers([sheet.directions[0] for sheet in sheets])
    pages = [
        Page([list(lay_out(rows)) for rows in (own, *sheet.directions[1:])], sheet.top, sheet.bottom)
        for own, sheet in zip(upright, sheets, strict=True)
    ]
    texts, marks, doubtful = write_pages(pages)
    notices = [Notice(number, text) for number, sheet in enumerate(sheets, 1) for text in sheet.notices]
    return Content(texts, marks, outline, notices, title=" ".join(title.split()), doubtful_order=doubtful)


def _outline(document: pdfium.PdfDocument) -> Iterator[OutlineEntry]:
    for bookmark in document.get_toc(max_depth=MAX_NESTING):
        destination = bookmark.get_dest()
        index = destination.get_index() if destination else None
        if index is not None and index < len(document) and (title := " ".join(bookmark.get_title().split())):
            yield OutlineEntry(bookmark.level + 1, title, index + 1)


def _unreadable(page: pdfium.PdfPage, words: dict[int, list[Word]]) -> str:
    letters = sum(len(word.text) for group in words.values() for word in group)
    if letters > SCAN_LETTERS:
        return ""
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    cover = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    if (boxes and not letters) or cover > SCAN_COVER * math.prod(page.get_size()):
        return "A scanned page or a picture, without text: nothing on it can be found. Run OCR on the file."
    return ""


def _upright_first(words: dict[int, list[Word]]) -> list[int]:
    """The direction with the most text is upright. Text that runs another way follows it."""
    return sorted(words, key=lambda turn: (-sum(len(word.text) for word in words[turn]), turn)) or [0]


def _sheet(page: pdfium.PdfPage) -> _Sheet:
    rules = level_rules(page)
    with closing(page.get_textpage()) as text_page:
        words, struck = drawn_words(text_page, rules)
    turns = _upright_first(words)
    if 0 in words:
        words[0] = with_fractions(words[0], rules)
    rows = [rows_of(with_scripts(in_logical_order(words.get(turn, [])))) for turn in turns]
    left, bottom, right, top = page.get_bbox()
    top, bottom = sorted(turned(x, y, turns[0])[1] for x, y in ((left, bottom), (right, top)))
    return _Sheet(rows, top, bottom, list(filter(None, [_unreadable(page, words), STRUCK * struck])))
