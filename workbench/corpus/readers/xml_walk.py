"""Walking an XML document and writing each element as its role asks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from typing import Any, cast, get_args

from lxml import etree

from workbench.corpus.readers import notation
from workbench.corpus.readers.xml_numbers import bare, counted, split_heading
from workbench.corpus.readers.xml_page import Page
from workbench.corpus.readers.xml_vocabularies import Role, Vocabulary
from workbench.corpus.source import MarkKind, Provision, ProvisionKind

Element = etree._Element

_MISSING = "A picture, or text that is kept in another file, is not read."
_NUMBERED = (*get_args(ProvisionKind), "item", "counted")
_MARKED = ("quoted", "contents", "front matter", "table")
_IN_LINE = ("space", "raised", "lowered", "mark", "fraction", "formula", "struck", "missing", "unseen")
#: Sections rank below every division.
_SECTION_LEVEL = 1000


class Walk:
    def __init__(
        self,
        vocabulary: Vocabulary,
        roles: Mapping[Element, Role],
        notes: Mapping[Element, Sequence[Element]],
        links: Set[Element],
    ) -> None:
        #: The citation of each provision or item outside the schedules, by the id that the file gives it.
        self.citations: dict[str, str] = {}
        self.notices: dict[str, None] = {}
        self._roles, self._pointed, self._links = roles, notes, links
        self._number, self._heading, self._level = map(
            etree.XPath, (vocabulary.number, vocabulary.heading, vocabulary.level)
        )
        self._page = Page()
        #: Elements that are written in another place than their own: numbers, headings and notes.
        self._moved = {note for pointed in notes.values() for note in pointed}
        self._due_notes: list[Element] = []
        #: The roles of the open provisions, and the citation of the innermost.
        self._open: list[Role] = []
        self._citation = ""
        self._counts: Counter[Element | None] = Counter()
        #: Within a cell or a heading, where a paragraph's end is only a space.
        self._one_line = False

    def run(self, root: Element) -> Page:
        self._element(root, in_text=False)
        self._write_notes()
        return self._page

    def words(self, element: Element) -> str:
        """All that an element holds, on one line."""
        outer = self._page, self._one_line
        self._page, self._one_line = Page(), True
        self._children(element, in_text=True)
        text = self._page.text
        self._page, self._one_line = outer
        return " ".join(text.split())

    def _element(self, element: Element, in_text: bool) -> None:
        role = self._roles.get(element)
        self._due_notes += self._pointed.get(element, ())
        if element in self._moved:
            return
        if role in _IN_LINE:
            self._page.write(self._in_line(element, role))
        elif role == "note" and self._page.kind != "note":
            self._due_notes.append(element)
        elif role and role in _NUMBERED:
            self._numbered(element, role)
        elif role in ("row", "cell", "label", "repealed"):
            self._piece(element, role)
        elif role is None and in_text:
            start = self._page.length
            self._children(element, in_text)
            if element in self._links and not self._page.kind:
                self._page.links.append((element, start, self._page.length))
        else:
            with self._block(cast(MarkKind, role) if role in _MARKED else None):
                self._children(element, in_text=role == "text")

    def _children(self, element: Element, in_text: bool) -> None:
        in_text = in_text or any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
        self._page.write(element.text)
        for child in element:
            self._element(child, in_text)
            self._page.write(child.tail)

    @contextmanager
    def _block(self, kind: MarkKind | None = None) -> Iterator[None]:
        page, outer = self._page, self._page.kind
        self._end(numbers_too=kind is not None and not outer)
        page.kind = outer or (None if self._one_line else kind)
        yield
        self._end(numbers_too=page.kind != outer)
        page.kind = outer

    def _end(self, *, numbers_too: bool = False) -> None:
        if self._one_line:
            self._page.gap(" ")
        else:
            self._page.end(numbers_too=numbers_too)

    def _in_line(self, element: Element, role: Role) -> str:
        if role in ("struck", "missing"):
            self.notices[notation.STRUCK if role == "struck" else _MISSING] = None
        if role in ("struck", "missing", "unseen"):
            return ""
        if role == "formula":
            return f" {notation.mathml(element)} "
        if role == "fraction":
            parts = [self.words(part) for part in element]
            return " " + (notation.fraction(*parts) if len(parts) == 2 else self.words(element))
        words = self.words(element)
        if role == "space":
            return f" {words} "
        after = " " * "".join(map(str, element.itertext()))[-1:].isspace()
        if role == "raised":
            return notation.raised(self._page.last_words, words, element.tail or "") + after
        return (notation.lowered(words) if role == "lowered" else f"[{words}]") + after

    def _piece(self, element: Element, role: Role) -> None:
        page = self._page
        if role == "label":
            self._end()
            page.depth += 1
            page.label(self.words(element))
            page.depth -= 1
        elif role == "repealed":
            page.write(" [repealed: ")
            self._children(element, in_text=True)
            page.write("]")
        else:
            previous = element.getprevious()
            if role == "cell" and previous is not None and self._roles.get(previous) == "cell":
                page.write(" | ")
            outer, self._one_line = self._one_line, True
            self._children(element, in_text=role == "cell")
            self._one_line = outer
            page.gap("\n" if role == "row" and not outer else " ")

    def _numbered(self, element: Element, role: Role) -> None:
        """A provision, or an item of one. What is quoted, or lies in a note or a table, opens no provision."""
        page, outer = self._page, self._citation
        in_section = "section" in self._open
        if page.kind or self._one_line or role in ("item", "counted"):
            opens = False
        else:
            opens = self._open[-1:] == ["section"] if role == "subsection" else not in_section
        if opens and role != "subsection":
            self._write_notes()
        number, heading = self._own(element, self._number), self._own(element, self._heading)
        if role == "counted":
            self._counts[element.getparent()] += 1
            number = counted(element, self._counts[element.getparent()])
        elif number.isalnum() and role in ("subsection", "item", "recital"):
            number = f"({number})"
        depth = page.depth
        if opens and role in ("division", "schedule", "section"):
            self._head(element, cast(ProvisionKind, role), number, heading)
        else:
            self._end(numbers_too=opens)
            if opens and number:
                page.provisions.append(
                    Provision(cast(ProvisionKind, role), 1, page.paragraph_start, f"({bare(number)})")
                )
            previous = element.getprevious()
            page.depth += not opens and bool(number or (previous is not None and self._roles.get(previous) == "label"))
            page.label(number, heading)
            self._citation += f"({bare(number)})" if number and outer else ""
        if self._citation and not page.kind and "schedule" not in self._open:
            names = filter(None, map(element.get, ("id", "eId", "identifier")))
            self.citations.update(dict.fromkeys(names, self._citation))
        self._open.append(role if opens else "item")
        self._children(element, in_text=role == "counted" and element.tag == "li")
        self._end(numbers_too=True)
        self._open.pop()
        if page.provisions and page.provisions[-1].start == page.length:
            page.provisions.pop()
        page.depth, self._citation = depth, outer
        if opens:
            self._write_notes()

    def _head(self, element: Element, kind: ProvisionKind, number: str, heading: str) -> None:
        line = f"{number} {heading}".strip()
        if not number:
            number, heading = split_heading(heading)
        stated = cast(float, self._level(element))
        level = _SECTION_LEVEL if kind == "section" else int(stated) if 0 < stated < 100 else len(self._open) + 1
        if kind == "section":
            number = self._citation = bare(number)
        if line or kind != "division":
            self._page.provisions.append(Provision(kind, 1, self._page.paragraph_start, number, heading, level))
        self._page.heading(line, level)

    def _own(self, element: Element, path: etree.XPath) -> str:
        """The words of an element's number or heading, which are then not written in their own place."""
        found = cast(list[Any], path(element))
        words = " ".join(filter(None, map(self.words, found)))
        self._moved.update(found)
        if element in found:
            element[:], element.text = [], None
        return words

    def _write_notes(self) -> None:
        """Notes follow the provision that holds them, so that they part no sentence from its list."""
        page = self._page
        page.end(numbers_too=True)
        page.kind, depth, page.depth = "note", page.depth, 2
        written = set()
        # A note may point to another, which joins the list.
        for note in self._due_notes:
            if note not in written:
                written.add(note)
                self._children(note, in_text=False)
                page.end(numbers_too=True)
        page.kind, page.depth, self._due_notes = None, depth, []
