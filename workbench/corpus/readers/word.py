"""DOCX, as Word shows it with tracked changes accepted. Pages are those that Word last laid out, to the paragraph."""

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.parser import parse_xml
from lxml import etree

from workbench.corpus.limits import check_nesting
from workbench.corpus.readers.flow import Flow
from workbench.corpus.readers.notation import SOFT_HYPHEN, STRUCK
from workbench.corpus.readers.word_notation import rewrite
from workbench.corpus.readers.word_numbering import Numbering
from workbench.corpus.readers.word_styles import Looks, Styles, W, heading_level, is_clause, value
from workbench.corpus.source import Content, Notice
from workbench.tables.files import check_archive, damaged

#: Deleted and moved text, and the second copy of a drawing that is kept for older programs.
_UNSEEN = (W + "del", W + "moveFrom", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "cr": "\n", W + "noBreakHyphen": "-", W + "p": "\n"}
_NOTES = {W + "footnoteReference": "footnote", W + "endnoteReference": "endnote"}
_INLINE = (W + "t", W + "br", W + "lastRenderedPageBreak", W + "instrText", W + "fldSimple")
_PAGE_BREAK = "\f"
#: What python-docx and zipfile raise for a missing part, a wrong content type, or an encrypted or cut-off member.
_UNREADABLE = (KeyError, ValueError, AttributeError, RuntimeError, EOFError, OSError)


class _Paragraph(NamedTuple):
    looks: Looks
    text: str
    depth: int
    notes: list[str]


class _Table(NamedTuple):
    rows: list[list[str]]
    notes: list[str]


def read(path: Path) -> Content:
    check_archive(path)
    try:
        document = docx.Document(str(path))
        related = [relation for relation in document.part.rels.values() if not relation.is_external]
        parts = [(r.reltype.rpartition("/")[2], r.target_part) for r in related]
        wanted = ("numbering", "footnotes", "endnotes", "header", "footer")
        trees = [(kind, parse_xml(part.blob)) for kind, part in parts if kind in wanted]
        styles, title, body = Styles(document.styles.element), document.core_properties.title, document.element.body
    except (OpcError, etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error, *_UNREADABLE) as error:
        raise damaged(path, error) from None
    if body is None:
        raise damaged(path, "it has no body")
    struck = False
    for tree in (body, *(tree for _, tree in trees)):
        etree.strip_elements(tree, *_UNSEEN)
        struck |= rewrite(tree, styles)
    reader = _Reader(path, styles, dict(trees))
    blocks = list(reader.blocks(body, 0))
    flow = _write(blocks)
    for text in dict.fromkeys(_plain(tree) for kind, tree in trees if kind in ("header", "footer")):
        flow.add(text, "running")
    titles = (block.text for block in blocks if isinstance(block, _Paragraph) and block.looks.name == "title")
    embedded = next(body.iter(W + "altChunk"), None) is not None
    notices = [Notice(1, "The file embeds another document, which is not read. Save it again in Word.")] * embedded
    notices += [Notice(1, STRUCK)] * struck
    return Content(flow.pages, flow.marks, notices=notices, title=" ".join(next(titles, title or "").split()))


class _Reader:
    def __init__(self, path: Path, styles: Styles, parts: dict[str, etree._Element]) -> None:
        self._path = path
        self._styles = styles
        self._numbering = Numbering(parts.get("numbering"), styles)
        self._note_count = 0
        self._notes = {
            (kind, note.get(W + "id")): _plain(note).removeprefix("() ")
            for kind in _NOTES.values()
            for note in parts.get(kind + "s", ())
        }

    def blocks(self, container: etree._Element, depth: int) -> Iterator[_Paragraph | _Table]:
        check_nesting(self._path, depth)
        for child in container:
            if child.tag == W + "p":
                yield self._paragraph(child)
            elif child.tag == W + "tbl":
                yield from self._table(child, depth)
            elif len(child):
                yield from self.blocks(child, depth + 1)

    def _table(self, table: etree._Element, depth: int) -> Iterator[_Paragraph | _Table]:
        rows = [[list(self.blocks(cell, depth + 1)) for cell in _own(row, "tc")] for row in _own(table, "tr")]
        blocks = [block for row in rows for cell in row for block in cell]
        # With one cell in each row it is a box around ordinary paragraphs.
        if all(len(row) <= 1 for row in rows):
            yield from blocks
            return
        texts = [[" ".join(map(_text_of, cell)) for cell in row] for row in rows]
        yield _Table(texts, [note for block in blocks for note in block.notes])

    def _paragraph(self, paragraph: etree._Element) -> _Paragraph:
        looks = self._styles.looks(paragraph)
        # A paragraph that was deleted whole leaves an empty one, which takes no number.
        number, depth = self._numbering.next(looks) if paragraph.find(f".//{W}r") is not None else ("", 0)
        notes: list[str] = []
        elements = paragraph.iterdescendants(*_INLINE, *_CHARACTERS, *_NOTES)
        text = "".join([self._inline(element, notes) for element in elements])
        opening = _PAGE_BREAK * (looks.new_page or text.lstrip(" \t\n").startswith(_PAGE_BREAK))
        closing = _PAGE_BREAK * (_PAGE_BREAK in text.lstrip() or value(paragraph, "pPr/sectPr") is not None)
        text = text.replace(_PAGE_BREAK, "").replace("\u00a0", " ").strip(" ")
        # One that is struck through whole keeps its place in the count, as Word shows it, and is left out.
        number = number if text.strip() else ""
        if text.startswith("—"):
            number = number.rstrip()
        return _Paragraph(looks, opening + number + text + closing, depth, notes)

    def _inline(self, element: etree._Element, notes: list[str]) -> str:
        tag = element.tag
        if tag == W + "t":
            return (element.text or "").replace(SOFT_HYPHEN, "")
        if tag in _CHARACTERS:
            # A tab with a position is a tab stop of the paragraph's settings.
            return "" if element.get(W + "pos") else _CHARACTERS[tag]
        if tag in _NOTES:
            self._note_count += 1
            notes.append(f"[{self._note_count}] {self._notes.get((_NOTES[tag], element.get(W + 'id')), '')}")
            return f"[{self._note_count}]"
        if tag == W + "br":
            return "\n" + _PAGE_BREAK if element.get(W + "type") == "page" else "\n"
        if tag == W + "lastRenderedPageBreak":
            return _PAGE_BREAK
        return self._field(element.get(W + "instr") or element.text or "")

    def _field(self, instruction: str) -> str:
        """Two kinds of field store no result. The text of the others follows them in the file."""
        if "LISTNUM" in instruction:
            return self._numbering.field(instruction)
        symbol = re.match(r"\s*SYMBOL\s+(\d{2,3})\b(?!.*\\f)", instruction)
        return bytes([int(symbol[1])]).decode("cp1252", "ignore") if symbol and 32 <= int(symbol[1]) < 256 else ""


def _write(blocks: list[_Paragraph | _Table]) -> Flow:
    sizes: Counter[int] = Counter()
    # Contracts number their clauses with the heading styles. A short clause among them is no heading either.
    clauses: Counter[tuple[str, int | None]] = Counter()
    for block in blocks:
        if isinstance(block, _Paragraph) and block.text.strip():
            sizes[block.looks.size] += len(block.text)
            clauses[block.looks.style_id, block.looks.list_level] += 1 if is_clause(block.text) else -1
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    flow = Flow()
    for block in blocks:
        if isinstance(block, _Table):
            _write_table(flow, block.rows)
        else:
            among_clauses = block.looks.outline_level and clauses[block.looks.style_id, block.looks.list_level] > 0
            level = heading_level(block.looks, block.text.strip(_PAGE_BREAK), body_size)
            _write_paragraph(flow, block, None if among_clauses else level)
        for note in block.notes:
            flow.add(note, "footnote", depth=2)
    return flow


def _write_paragraph(flow: Flow, paragraph: _Paragraph, level: int | None) -> None:
    text = paragraph.text.strip(_PAGE_BREAK)
    if paragraph.text.startswith(_PAGE_BREAK):
        flow.page_break()
    if level:
        flow.heading(text, level)
    else:
        flow.add(text, "contents" if paragraph.looks.is_contents else None, depth=paragraph.depth)
    if paragraph.text.endswith(_PAGE_BREAK):
        flow.page_break()


def _write_table(flow: Flow, rows: list[list[str]]) -> None:
    start = 0
    for index, row in enumerate(rows):
        if any(_PAGE_BREAK in cell for cell in row):
            flow.table(rows[start:index])
            flow.page_break()
            start = index
    flow.table(rows[start:])


def _own(parent: etree._Element, name: str) -> Iterator[etree._Element]:
    """A table's rows or a row's cells, also where a content control wraps them."""
    for child in parent:
        if child.tag == W + name:
            yield child
        else:
            yield from _own(child, name)


def _text_of(block: _Paragraph | _Table) -> str:
    return block.text if isinstance(block, _Paragraph) else "; ".join(" ".join(row) for row in block.rows)


def _plain(element: etree._Element) -> str:
    parts = (part.text or "" if part.tag == W + "t" else " " for part in element.iter(W + "t", W + "p", W + "tab"))
    return " ".join("".join(parts).split())
