"""Where each provision of the laws in a snapshot lies. Every look-up gives readings: the units of each thing meant."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby, islice

from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.corpus.segmentation.openings import BARE
from workbench.store.snapshot import Provision, Snapshot

Readings = list[list[int]]

#: How a law that prints bare numbers speaks of its own sections. With a capital, "this Regulation" is the whole law.
_SELF = re.compile(r"\b[Tt]his (section|regulation|article|rule|clause)\b")
#: Failing that, a phrase such as "These Rules may be cited" gives the word. In French it is always "article".
_KINDS = {
    "regulation": re.compile(r"These Regulations (?:may be cited|come into force)"),
    "rule": re.compile(r"These Rules (?:may be cited|come into force)"),
    "article": re.compile(r"This Order (?:may be cited|comes into force)|\b[Ll]['’]article \d|\bprésent article"),
}
_NOWHERE = Provision("", "", "", "")


class ProvisionIndex:
    def __init__(self, snapshot: Snapshot, directory: Directory) -> None:
        self._snapshot, self._directory = snapshot, directory
        column = snapshot.column("provision")
        self.places = [Provision(*place) if place else _NOWHERE for place in column]
        #: By document, scope and number, the units of each section. A number may be printed twice.
        self._sections: dict[tuple[int, str, str], Readings] = defaultdict(list)
        self._section_of: dict[int, list[int]] = {}
        self._divisions: dict[tuple[int, str], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._scoped: dict[tuple[int, str], list[int]] = defaultdict(list)
        self._nouns: dict[tuple[int, str], str] = {}
        self._headed: dict[tuple[int, str, str], int] = {}
        self._self_names: dict[int, str] = {}
        #: By number, the documents with such a section in their body.
        self.holders: dict[str, list[int]] = defaultdict(list)
        for position, place in enumerate(self.places):
            if place is not _NOWHERE:
                self._enter(position, place, directory.documents[position])

    def _enter(self, position: int, place: Provision, document: int) -> None:
        self._scoped[document, place.scope.partition(":")[0]].append(position)
        if place.kind == "division":
            self._divisions[document, place.noun][place.number].append(position)
        elif place.number:
            self._nouns.setdefault((document, place.scope), place.noun or BARE)
            readings = self._sections[document, place.scope, place.number]
            if not readings and not place.scope:
                self.holders[place.number].append(document)
            if position - 1 not in (readings[-1][-1:] if readings else ()):
                readings.append([])
            readings[-1].append(position)
            self._section_of[position] = readings[-1]
            if place.scope and self._directory.roles[position] != "heading":
                self._headed.setdefault(self._heading_key(position), position)

    def noun_of(self, document: int, scope: str) -> str | None:
        return self._nouns.get((document, scope))

    def is_called(self, document: int, noun: str, scope: str = "") -> bool:
        """Whether its sections go by this word. "Article 6" in an Act of sections is of some other text."""
        printed = self._nouns.get((document, scope))
        if printed != BARE or scope:
            return printed == noun
        if document not in self._self_names:
            texts = list(map(self._snapshot.text, self._scoped[document, ""]))
            said = Counter(word for text in texts for word in _SELF.findall(text))
            said = said or Counter(name for text in texts for name, sign in _KINDS.items() if sign.search(text))
            self._self_names[document] = max(said, key=said.__getitem__, default="section")
        return self._self_names[document] == noun

    def scopes_seen_from(self, document: int, here: Provision | None) -> list[str]:
        return [here.scope, ""] if here and here.scope else [""]

    def has_divisions(self, document: int, noun: str) -> bool:
        return (document, noun) in self._divisions and not self.is_called(document, noun)

    def first_of_section(self, position: int) -> int:
        units = self._section_of.get(position, [position])
        return next((unit for unit in units[:2] if self._directory.roles[unit] != "heading"), position)

    def first_under_heading(self, position: int) -> int:
        """In a schedule, the first paragraph with the same heading."""
        return self._headed.get(self._heading_key(position), position)

    def _heading_key(self, position: int) -> tuple[int, str, str]:
        heading = self._snapshot.column("heading")[position]
        return self._directory.documents[position], self.places[position].scope, heading

    def opens_section(self, position: int) -> bool:
        return self.first_of_section(position) == position

    def schedule(self, document: int, name: str) -> Readings:
        """Several sections of a code may each have an Appendix A."""
        runs = groupby(enumerate(self._scoped.get((document, name), ())), lambda pair: pair[1] - pair[0])
        return [self._readable([unit for _, unit in run]) for _, run in islice(runs, MAX_TARGETS)]

    def divisions(self, document: int, noun: str, number: str) -> list[int]:
        return self._divisions.get((document, noun), {}).get(number, [])[:MAX_TARGETS]

    def nearest(self, found: Sequence[int], scope: str, position: int | None) -> Readings:
        """Of the headings of some divisions, those nearest in the outline to the citing unit."""
        own = self.places[position].scope.partition(":")[0] if position is not None else ""
        for wanted in [scope] if scope else [own, ""]:
            if near := [heading for heading in found if self.places[heading].scope == wanted]:
                return [[each] for each in (self._directory.nearest(position, near) if position is not None else near)]
        return []

    def find(
        self, document: int, scope: str, path: Sequence[str], last: Sequence[str], dotted: bool = False
    ) -> Readings:
        """With `dotted`, 11.1 may be subsection 1 of 11, and "3o" the third. "15-22" may be a range."""
        if (document, scope, path[0]) not in self._sections:
            first, dash, end = path[0].partition("-")
            if dash and not last and first.count(".") == end.count(".") and (document, scope, end) in self._sections:
                path, last = [first], [end]
            elif dotted and re.fullmatch(r"\do", path[0]):
                path, last = [path[0][0], *path[1:]], [*(each.removesuffix("o") for each in last)]
            elif dotted:
                path, last = [*path[0].split("."), *path[1:]], [*last[0].split("."), *last[1:]] if last else []
        readings = [
            self._part(units, path[1:2]) for units in self._sections.get((document, scope, path[0]), [])[:MAX_TARGETS]
        ]
        ends = self._sections.get((document, scope, last[0]), []) if last else []
        if len(readings) == len(ends) == 1:
            readings = [self._through(readings[0], self._part(ends[0], last[1:2]))]
        return [self._readable(units) for units in readings if units]

    def within_section(self, position: int, path: Sequence[str], last: Sequence[str], printed: str) -> Readings:
        """A subsection of the citing unit's own section, or else an item of the unit itself."""
        units = self._section_of.get(position, [])
        if found := [unit for unit in units if self.places[unit].subsection == path[0]]:
            return [self._readable(self._through(found, self._part(units, last[:1]) if last else []))]
        listed = re.search(rf"(?:^|[\n)] ?)\s*{re.escape(printed)}[\s.)]", self._snapshot.text(position))
        return [[position]] if listed else []

    def previous(self, position: int, is_subsection: bool, part: Sequence[str]) -> Readings:
        units = self._section_of.get(position, [])
        if is_subsection:
            own = self.places[position].subsection
            before = [unit for unit in units if unit < position and self.places[unit].subsection not in ("", own)]
            return [before[-1:]] if before else []
        above = (self._section_of.get(unit) for unit in range(units[0] - 1, max(-1, units[0] - 6), -1)) if units else ()
        section = next(filter(None, above), None)
        same = section and self._directory.documents[section[0]] == self._directory.documents[position]
        return [self._readable(self._part(section, part))] if section and same else []

    def _part(self, units: list[int], subsection: Sequence[str]) -> list[int]:
        """In a section without subsections, the number after its own is an item's."""
        if not subsection:
            return units
        found = [unit for unit in units if self.places[unit].subsection == subsection[0]]
        return found or (units if not self.places[units[-1]].subsection else [])

    def _through(self, first: list[int], last: list[int]) -> list[int]:
        if not (first and last) or last[-1] < first[0]:
            return first
        return list(range(first[0], min(last[-1] + 1, first[0] + 4 * MAX_TARGETS)))

    def _readable(self, units: list[int]) -> list[int]:
        return self._directory.readable(units) or units[:1]
