"""PDF: the text of each page as it is laid out, the outline, and a notice for each page that is only a picture."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from workbench.corpus.limits import MAX_NESTING, check_pages
from workbench.corpus.readers.pdf_layout import Page, Word, lay_out
from workbench.corpus.readers.pdf_marks import write_pages
from workbench.corpus.source import Content, Notice, OutlineEntry
from workbench.errors import InputError, at
from workbench.progress import track
from workbench.tables.files import damaged

#: A page with no more letters than a stamp or a page number has, and a picture over this share of it, is a scan.
SCAN_LETTERS, SCAN_COVER = 80, 0.5

#: PDFium gives a hyphen at the end of a line as U+0002.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_CHARACTERS = str.maketrans(
    dict.fromkeys([*map(chr, range(32)), "\ufffe"], "")
    | {
        "\x02": "-",
        "\u00ad": "-",
        "\uf0b7": "•",
        "\uf0a7": "•",
        "ﬀ": "ff",
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬃ": "ffi",
        "ﬄ": "ffl",
    }
)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|medi\b|[-.]bd?$", re.IGNORECASE)


def read(path: Path) -> Content:
    pages, notices = [], []
    try:
        with closing(pdfium.PdfDocument(path)) as document:
            check_pages(path, len(document))
            for index in track(range(len(document)), f"Reading {path.name}", len(document)):
                with closing(document[index]) as page:
                    words = _words(page)
                    pages.append(_page(page, words))
                    if problem := _unreadable(page, words):
                        notices.append(Notice(index + 1, problem))
            outline, title = list(_outline(document)), document.get_metadata_value("Title")
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{at(path)}: it is password-protected. Save a copy without the password.") from None
        raise damaged(path, error) from None
    except UnicodeDecodeError as error:
        raise damaged(path, error) from None
    texts, marks = write_pages(pages)
    return Content(texts, marks, outline, notices, title=" ".join(title.split()))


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


def _page(page: pdfium.PdfPage, words: dict[int, list[Word]]) -> Page:
    """The direction with the most text is upright. Text that runs another way follows it."""
    turns = sorted(words, key=lambda turn: (-sum(len(word.text) for word in words[turn]), turn)) or [0]
    left, bottom, right, top = page.get_bbox()
    edges = sorted(_turned(x, y, turns[0])[1] for x, y in ((left, bottom), (right, top)))
    return Page([lay_out(words.get(turn, [])) for turn in turns], *edges)


def _turned(x: float, y: float, turn: int) -> tuple[float, float]:
    """A point along and down the text, for text that runs at so many quarter turns."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn]


def _words(page: pdfium.PdfPage) -> dict[int, list[Word]]:
    """A page's words, by the direction in which they run."""
    found: dict[int, list[Word]] = {}
    with closing(page.get_textpage()) as text_page:
        handle = text_page.raw
        codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(text_page.count_chars()))
        text = "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])
        matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        font = ctypes.create_string_buffer(256)
        for match in _WORD.finditer(text):
            first, last = match.start(), match.end() - 1
            # Characters beyond the basic plane come as two halves.
            word = match[0].translate(_CHARACTERS).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if not word:
                continue
            raw.FPDFText_GetMatrix(handle, first, matrix)
            raw.FPDFText_GetCharOrigin(handle, first, x, y)
            raw.FPDFText_GetLooseCharBox(handle, last, box)
            named = 0 < raw.FPDFText_GetFontInfo(handle, first, font, len(font), None) <= len(font)
            turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
            start, baseline = _turned(x.value, y.value, turn)
            end = max(start, _turned(box.left, box.bottom, turn)[0], _turned(box.right, box.top, turn)[0])
            size = max(1.0, abs(raw.FPDFText_GetFontSize(handle, first)) * math.hypot(matrix.c, matrix.d))
            bold = named and _BOLD.search(font.value) is not None
            found.setdefault(turn, []).append(Word(word, start, end, baseline, size, bold))
    return found
