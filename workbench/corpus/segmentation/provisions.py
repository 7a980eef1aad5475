"""Lays a law's hierarchy over its lines: as the markup states it, or else as the text shows it.

Each line of a provision gets its `Address`, and each line of a heading a mark whose level follows the hierarchy.
The steps that cut and name a manual's paragraphs then do the same for the law.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from workbench.corpus.languages.words import SECTION_LEVELS, Lexicon
from workbench.corpus.segmentation.lines import Address, Line
from workbench.corpus.segmentation.openings import Marker, Openings, in_a_code, openings_of
from workbench.corpus.segmentation.sections import find_openings
from workbench.corpus.segmentation.stated import Stated, read_stated
from workbench.corpus.segmentation.subsections import (
    markers_in,
    numbered_subsections,
    unnumbered_subsections,
    usual_styles,
)
from workbench.corpus.segmentation.titles import Head, find_heads, reads_as_title
from workbench.corpus.source import Content, Mark

#: Heading levels. A division's depth is added to `DIVISION`, and a marked heading's level to `CROSS_HEADING`.
TITLE, SCHEDULE, DIVISION, CROSS_HEADING, SECTION = 1, 2, 10, 100, 10_000
#: Titles in a row above a section that may be cross-headings. More are a list.
MOST_CROSS_HEADINGS = 3

_BODY = Address("schedule", "", "", "")


def place_provisions(lines: Sequence[Line], content: Content, lexicon: Lexicon) -> bool:
    """Changes the lines, and says whether the document is a law."""
    grammar = openings_of(lexicon)
    if content.provisions:
        stated = read_stated(lines, content, grammar)
    else:
        openings, listed = find_openings(lines, grammar)
        stated = Stated(find_heads(lines, openings, grammar), {}, {})
        for at in listed:
            lines[at].mark = Mark("contents", lines[at].page, 0, 0)
    if stated.heads:
        _Law(lines, stated, grammar, is_stated=bool(content.provisions)).place()
    return bool(stated.heads)


class _Law:
    def __init__(self, lines: Sequence[Line], stated: Stated, grammar: Openings, is_stated: bool) -> None:
        self.lines, self.stated, self.grammar, self.is_stated = lines, stated, grammar, is_stated
        self.schedule = _BODY
        self.divisions: list[Address] = []
        self.taken: set[tuple[str, str]] = set()
        self.restarted = False
        self.is_code = any(in_a_code(head.opening) for head in stated.heads[:20])

    def place(self) -> None:
        heads = self.stated.heads
        self._level_marked_headings(heads[0].heading.start)
        stops = [head.heading.start for head in heads[1:]] + [len(self.lines)]
        lasts = [head.opening.noun.level == "schedule" for head in heads[1:]] + [True]
        bodies = [self._body(*each) for each in zip(heads, stops, lasts, strict=True)]
        markers = [
            markers_in(self.lines, self._before_notes(body), head.inline, self.grammar)
            if head.opening.noun.level in SECTION_LEVELS
            else {}
            for head, body in zip(heads, bodies, strict=True)
        ]
        usual = usual_styles(found.get(body.start) for found, body in zip(markers, bodies, strict=True))
        if not self.is_stated:
            self._recitals(heads[0])
        for head, body, found in zip(heads, bodies, markers, strict=True):
            if self.is_code and (in_a_code(head.opening) or head.opening.noun.name in ("part", "subpart")):
                self.schedule = _BODY
            if head.opening.noun.level in ("division", "schedule"):
                self._division(head, body)
            elif head.opening.noun.level == "recital":
                self._assign(body, _recital(head.opening.number))
            else:
                self._section(head, body, self._subsections(head, body, found, usual))

    def _level_marked_headings(self, first: int) -> None:
        """The first is the document's title, if no other is as high. Those of the front end at the first provision."""
        marks = {line.mark: line.mark.level for line in self.lines if line.mark and line.kind == "heading"}
        levels = list(marks.values())
        level = TITLE if levels and all(levels[0] < other for other in levels[1:]) else SECTION
        for at, line in enumerate(self.lines):
            if line.mark and line.kind == "heading":
                if at and (above := self.lines[at - 1].mark) and above[:4] == line.mark[:4]:
                    line.mark = above
                    continue
                in_front = at < first - 1
                line.mark = line.mark._replace(level=level if in_front or not at else CROSS_HEADING + line.mark.level)
                level = SECTION

    def _body(self, head: Head, stop: int, is_last: bool) -> range:
        """A provision's text ends at the cross-headings above the next one, or at the law's closing words."""
        lines, start = self.lines, head.heading.stop
        own = start + (head.inline is not None)
        end = stop
        while stop < len(lines) and end > max(own, stop - MOST_CROSS_HEADINGS) and self._is_cross_heading(end - 1):
            end -= 1
        for height, at in enumerate(range(stop - 1, end - 1, -1)):
            if not lines[at].mark:
                lines[at].mark = Mark("heading", lines[at].page, 0, 0, 2 * CROSS_HEADING - height, lines[at].words)
        closings = (at for at in range(own + 1, end) if self.grammar.closing.match(lines[at].words))
        return range(start, next(closings, end) if is_last and not self.is_stated else end)

    def _is_cross_heading(self, at: int) -> bool:
        line, above = self.lines[at], self.lines[at - 1]
        if self.is_stated or line.mark:
            return line.kind == "heading"
        follows_on = above.text.endswith((":", "—", ",", ";")) or (
            line.gap == 0
            and not above.mark
            and not reads_as_title(above, self.grammar)
            and (line.indent > 0 or above.text[-1:].isalpha())
        )
        return reads_as_title(line, self.grammar) and not follows_on and len(line.text.split()) <= 20

    def _before_notes(self, body: range) -> range:
        """An editor's notes run to the end of the section, and number nothing."""
        start = next((at for at in body[1:] if self.grammar.notes.match(self.lines[at].words)), body.stop)
        for line in self.lines[start : body.stop]:
            line.mark = Mark("note", line.page, 0, 0)
        return range(body.start, start)

    def _division(self, head: Head, body: range) -> None:
        opening = head.opening
        key = self.grammar.numerals.key(opening.number)
        name = "-".join(filter(None, [*opening.noun.name.replace("{}", "").split(), key]))
        citation = opening.head.rstrip(" .:—–-")
        citation = " ".join([word.capitalize() for word in citation.split()[:1]] + citation.split()[1:])
        if opening.noun.level == "schedule":
            address = self.schedule = Address("schedule", opening.noun.name, name, citation)
            # In a code an appendix belongs to a section or a part, and ends where the next one starts.
            self.divisions, level = (self.divisions, SECTION) if self.is_code else ([], SCHEDULE)
            self.restarted = False
            if head.inline is not None and not head.heading and not self.is_stated:
                self._assign(body, replace(address, title=head.title, order=(0, body.start, 0)))
        else:
            # Laws differ in whether a title holds chapters or a chapter titles. A word that is open already ends there.
            nouns = [division.noun for division in self.divisions]
            del self.divisions[nouns.index(opening.noun.name) if opening.noun.name in nouns else len(nouns) :]
            address = Address("division", opening.noun.name, self.schedule.scope, citation, section=key, name=name)
            self.divisions.append(address)
            level = DIVISION + self.stated.levels.get(head.heading.start, len(self.divisions))
        self._head(head, address, level)

    def _section(self, head: Head, body: range, subsections: Sequence[tuple[int, Marker]]) -> None:
        opening = head.opening
        key = self.grammar.numerals.key(opening.number)
        self.restarted = self.restarted or (key == "1" and (self.schedule.scope, key) in self.taken)
        self.taken.add((self.schedule.scope, key))
        within = [self.schedule, *self.divisions] if self.restarted else [self.schedule]
        scope = ":".join(filter(None, [self.schedule.scope, *(division.name for division in within)]))
        prefix = "".join(f"{outer.citation}, " for outer in within if outer.citation)
        section = Address(
            "section",
            opening.noun.name,
            scope,
            prefix + opening.number,
            opening.number,
            key,
            order=(len(self.taken), head.heading.start),
        )
        self._head(head, section, SECTION)
        starts = [self._with_note(at, body) for at, _ in subsections]
        title = "" if head.heading else head.title
        words = head.inline if head.inline is not None else self.lines[body.start].words if body else ""
        self._assign(
            range(body.start, starts[0] if starts else body.stop),
            replace(section, title=title, order=(*section.order, 0)),
            words,
            bool(starts),
        )
        for (at, marker), (start, stop) in zip(subsections, pairwise([*starts, body.stop]), strict=True):
            label = opening.noun.language.citation.format(section=opening.number, subsection=marker.number)
            address = replace(
                section,
                label=label,
                citation=prefix + label,
                subsection=self.grammar.numerals.key(marker.number),
                order=(*section.order, at + 1),
                title=title if start == body.start else "",
            )
            self._assign(range(start, stop), address, marker.rest, stop < body.stop)

    def _subsections(
        self, head: Head, body: range, markers: Mapping[int, Marker], usual: set[str]
    ) -> list[tuple[int, Marker]]:
        if stated := self.stated.subsections.get(head.heading.start):
            return [(at, marker) for at, marker in stated if at in body]
        if head.opening.noun.language.unnumbered:
            return unnumbered_subsections(self.lines, body)
        if in_a_code(head.opening):
            usual = {"(a)"}
        # Where the markup states subsections, what it leaves unmarked are items.
        if self.stated.subsections:
            return []
        return list(numbered_subsections(self.lines, body, markers, usual, self.grammar))

    def _with_note(self, at: int, body: range) -> int:
        """A subsection starts at its marginal note, if it has one."""
        if at - 1 < body.start or (self.is_stated and self.lines[at - 1].kind != "heading"):
            return at
        above, note = self.lines[at - 2], self.lines[at - 1]
        apart = at - 1 == body.start or above.mark or not (above.text[-1:].isalpha() or above.text[-1:] in ",:—")
        is_note = apart and reads_as_title(note, self.grammar) and not self.grammar.worded(note.words)
        return at - 1 if is_note else at

    def _recitals(self, first: Head) -> None:
        """Numbered paragraphs before the first article, up to the enacting words."""
        starts: list[int] = []
        stop = first.heading.start
        for at, line in enumerate(self.lines[:stop]):
            marker = self.grammar.marker(line.words.lstrip("| ")) if line.kind != "contents" else None
            if marker and marker[:2] == ("(1)", str(len(starts) + 1)):
                starts.append(at)
        if len(starts) > 1 and any(head.opening.noun.level == "article" for head in self.stated.heads):
            enacting = (at for at in range(starts[-1] + 1, stop) if self.lines[at].words.isupper())
            for count, (start, end) in enumerate(pairwise([*starts, next(enacting, stop)]), 1):
                # Markdown that was made from EUR-Lex keeps the table in which each recital is laid out.
                for line in self.lines[start:end] if self.lines[start].kind == "table" else ():
                    line.mark = None
                self._assign(range(start, end), _recital(str(count)))

    def _head(self, head: Head, address: Address, level: int) -> None:
        mark = Mark("heading", 0, 0, 0, level, head.title)
        for at in head.heading:
            self.lines[at].mark, self.lines[at].provision = mark, address

    def _assign(self, span: range, address: Address, words: str = "", goes_on: bool = False) -> None:
        """Headings stay in a provision that goes on below them. In its last part, they end it."""
        address = replace(address, repealed=len(span) == 1 and self.grammar.is_repealed(words))
        for at in span:
            line = self.lines[at]
            if line.kind == "heading":
                if at > span.start + 1 and not (goes_on or self.is_stated or self.grammar.marker(line.words)):
                    return
                line.mark = None
            line.provision = address


def _recital(number: str) -> Address:
    return Address(
        "recital",
        "recital",
        "recital",
        f"Recital {number}",
        number,
        number,
        order=(0, int(number) if number.isdecimal() else 0),
    )
