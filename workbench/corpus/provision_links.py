"""What a law's citations point to, through its hierarchy. A wrong link is worse than an unresolved one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.corpus.document_names import DocumentNames
from workbench.corpus.languages.numerals import numerals_of
from workbench.corpus.languages.words import SECTION_LEVELS, lexicon_with
from workbench.corpus.provision_citations import Cited, find_cited, grammar_of
from workbench.corpus.provision_grammar import PREVIOUS, Owner
from workbench.corpus.provision_index import ProvisionIndex
from workbench.corpus.segmentation.openings import CODE_NUMBER
from workbench.store.links import Form, Link
from workbench.store.snapshot import Marked, Snapshot

#: Emphasis, and the brackets and address of a link: "[section 5](#s5) of the *Boats Act*".
_MARKDOWN = re.compile(r"\*|\b_|_\b|\[(?=[^][]{1,200}\]\()|\]\((?:[^\s()]|\(\w{1,5}\)){1,300}\)")


class Found(NamedTuple):
    """A link, with the unit's text and the characters of it that make the link."""

    text: str
    start: int
    end: int
    link: Link


class LawResolver:
    def __init__(self, snapshot: Snapshot, directory: Directory, names: DocumentNames) -> None:
        self.snapshot, self.directory, self.names = snapshot, directory, names
        self.lexicon = lexicon_with(snapshot.words)
        self.numerals = numerals_of(self.lexicon)
        self.index = ProvisionIndex(snapshot, directory)
        self._pages: dict[tuple[str, int], bytes] = {}
        self._amending: dict[int, bool] = {}

    def own_words(self, position: int) -> str:
        """What a unit says in this law's terms: no editor's notes, and nothing of an amendment to another law."""
        text, _ = self._text(position)
        return "" if self._amends(position) else text

    def _text(self, position: int) -> tuple[str, list[Marked]]:
        document = self.snapshot.documents[self.directory.documents[position]].document_id
        pages, spans = self._pages, self.snapshot.spans(position)
        for page, _, _ in spans:
            if (document, page) not in pages:
                pages[document, page] = self.snapshot.page_bytes(document, page) or b""
        text = b"\n".join(pages[document, page][start:end] for page, start, end in spans)
        return _without_asides(text, [Marked(*each) for each in self.snapshot.column("markup")[position]])

    def links(self, position: int) -> Iterator[Found]:
        """The links of one unit of a law, to itself too."""
        text, stated = self._text(position)
        place = self.index.places[position]
        found: list[tuple[Cited, Link]] = []
        previous: Cited | None = None
        is_code = re.fullmatch(CODE_NUMBER, place.number) is not None
        for cited in find_cited(text, self.lexicon, bare_numbers=is_code):
            if self._is_own_number(cited, position, text):
                continue
            if cited.owner.kind == "that section":
                cited = _of_that_section(cited, previous)
            if cited.noun.level in (*SECTION_LEVELS, "schedule") or (cited.path[0][0].isdigit() and cited.path[1:]):
                previous = cited
            if link := self._resolve(cited, position):
                found.append((cited, link))
        yield from self._with_stated(_without_strays(found), stated, position, text)

    def _is_own_number(self, cited: Cited, position: int, text: str) -> bool:
        line = text[text.rfind("\n", 0, cited.start) + 1 : cited.start] if cited.start < 300 else "text " * 4
        number = self.numerals.key(cited.path[0])
        return (
            self.index.places[position].number in (number, number.removesuffix("o"))
            and len(line.strip("#*_ \t")) <= len("Artículo ")
            and self.index.opens_section(position)
        )

    def _with_stated(
        self, found: list[tuple[Cited, Link]], stated: Sequence[Marked], position: int, text: str
    ) -> Iterator[Found]:
        """Merges the links found in the words with those that the markup states.

        Where they overlap the markup wins, unless the words name another law, or a section by its number.
        """
        overruled = set()
        own = self.directory.documents[position]
        for marked in stated:
            if not marked.citation and (not marked.document or own in self.names.at(marked.document)):
                continue  # The law's own name.
            same = [at for at, (cited, _) in enumerate(found) if cited.start < marked.end and marked.start < cited.end]
            link = self._stated(marked, " ".join(text[marked.start : marked.end].split()), position)
            if any(_is_surer(*found[at], link, marked) for at in same):
                continue
            overruled.update(same)
            words = found[same[0]][0].words if len(same) == 1 else link.cited
            yield Found(text, marked.start, marked.end, link._replace(cited=words))
        yield from (
            Found(text, cited.start, cited.end, link) for at, (cited, link) in enumerate(found) if at not in overruled
        )

    def _stated(self, marked: Marked, words: str, position: int) -> Link:
        documents = self.names.at(marked.document) if marked.document else [self.directory.documents[position]]
        form: Form = "legislation" if marked.document and not documents else "paragraph"
        if not marked.citation:
            return _link(
                "chapter" if documents else form, words, [self.directory.units[each][:1] for each in documents]
            )
        spelled = marked.citation if marked.citation[:3].isalpha() else f"§ {marked.citation}"
        cited = next(find_cited(spelled, self.lexicon), None)
        readings = [units for each in documents if cited for units in self._readings(cited, each, None)]
        return _link(form, words, readings)

    def _resolve(self, cited: Cited, position: int) -> Link | None:
        own, level = self.directory.documents[position], cited.noun.level
        documents: Sequence[int] = [own]
        if cited.owner.kind == "other":
            documents = self.names.starting(cited.owner.name)
        elif cited.owner.kind == "unstated" and self._amends(position):
            documents = []
        readings = [
            units for each in documents for units in self._readings(cited, each, position if each == own else None)
        ]
        if readings:
            form: Form = "chapter" if level == "division" else "appendix" if level == "schedule" else "paragraph"
            return _link("range" if cited.last else form, cited.words, readings)
        if (
            cited.words[0].isdigit()
            and cited.owner.kind == "unstated"
            and not cited.words.startswith(self.index.places[position].number.partition(".")[0] + ".")
        ):
            return None  # An amount.
        if level == "rule" and re.fullmatch(r"(?:19|20)\d\d", cited.path[0]):
            return None  # The year of a title: "the Harbour Regulations 2031".
        if (
            not documents
            or self._scope(cited, own) is None
            or (level in SECTION_LEVELS and not self.index.is_called(own, cited.noun.name))
        ):
            return None if level == "rule" and not cited.owner.name else _link("legislation", cited.words, [])
        return None if level == "division" or cited.path == (PREVIOUS,) else _link("paragraph", cited.words, [])

    def _amends(self, position: int) -> bool:
        """Where a section amends another law, its bare numbers are that law's. A schedule amends under headings."""
        first = self.index.first_of_section(position)
        units = [position, first, self.index.first_under_heading(position)]
        for unit in units:
            if unit not in self._amending:
                self._amending[unit] = grammar_of(self.lexicon).amends.search(self._text(unit)[0]) is not None
        return any(self._amending[unit] for unit in units)

    def _readings(self, cited: Cited, document: int, position: int | None) -> list[list[int]]:
        """The units of each thing that a citation may mean. `position` is the citing unit, if it is in the document."""
        index, level = self.index, cited.noun.level
        if cited.path[0] == PREVIOUS:
            citing = None if level == "division" else position
            return [] if citing is None else index.previous(citing, level == "subsection", self._keys(cited.path[1:2]))
        scope = self._scope(cited, document)
        if scope is None:
            return []
        path, last = self._keys(cited.path), self._keys(cited.last)
        here = index.places[position] if position is not None else None
        if level == "schedule":
            return index.schedule(document, self._name(cited))
        if level == "recital":
            return index.find(document, "recital", path, last)
        if level == "division" or (level in SECTION_LEVELS and index.has_divisions(document, cited.noun.name)):
            return index.nearest(self._divisions(cited, document), scope, position)
        if level != "subsection":
            return self._sections(
                cited, document, scope or (here.scope if here and cited.owner.kind == "this schedule" else ""), position
            )
        is_counted = not cited.path[0].startswith("(")
        if scope and is_counted:
            return index.find(document, scope, path, last)
        if is_counted and (here.noun if here and here.noun else index.noun_of(document, "")) != "article":
            # "paragraph 3" in a schedule, and in Canada "paragraph 117(1)(b)". Within an article they are its own.
            if (
                here
                and here.scope
                and index.noun_of(document, here.scope) == "number"
                and cited.noun.name == "paragraph"
            ):
                return index.find(document, here.scope, path, last)
            if len(path) > 1:
                return index.find(document, "", path, last)
        if position is None or cited.owner.kind == "other":
            return []
        return index.within_section(position, path, last, cited.path[0])

    def _sections(self, cited: Cited, document: int, scope: str, position: int | None) -> list[list[int]]:
        index, path, last = self.index, self._keys(cited.path), self._keys(cited.last)
        here = index.places[position] if position is not None else None
        is_worded = cited.words[0] != "§" or position is not None
        scopes = [scope] if scope or cited.within else index.scopes_seen_from(document, here)
        for each in scopes:
            is_meant = not is_worded or scope or index.is_called(document, cited.noun.name, each)
            if is_meant and (found := index.find(document, each, path, last, dotted=cited.noun.name == "article")):
                return found
        # The sections of one part of a code may be files of their own.
        part = path[0].partition(".")[0]
        if here and re.fullmatch(CODE_NUMBER, path[0]) and here.number.startswith(part + "."):
            return [units for other in index.holders[path[0]] for units in index.find(other, "", path, last)]
        return []

    def _scope(self, cited: Cited, document: int) -> str | None:
        """The schedule or the article that a citation names, or `None` if the document has no such place."""
        outer, scope = cited.within, ""
        if outer and outer.noun.level != "schedule" and not self._divisions(outer, document):
            return None
        while outer:
            name = self._name(outer)
            if self.index.noun_of(document, name) is not None or self.index.schedule(document, name):
                scope = name
            elif outer.noun.level == "schedule":
                return None
            outer = outer.within
        return scope

    def _name(self, cited: Cited) -> str:
        return "-".join([*cited.noun.name.replace("{}", "").split(), self.numerals.key(cited.path[0])]).rstrip("-")

    def _divisions(self, cited: Cited, document: int) -> list[int]:
        """The headings that "Section 2 of Chapter III" may mean."""
        found = self.index.divisions(document, cited.noun.name, self.numerals.key(cited.path[0]))
        if cited.within is None or cited.within.noun.level == "schedule":
            return found
        paths = self.directory.paths
        outer = [list(paths[heading]) for heading in self._divisions(cited.within, document)]
        return [heading for heading in found if any(list(paths[heading][: len(path)]) == path for path in outer)]

    def _keys(self, path: Sequence[str]) -> tuple[str, ...]:
        return tuple(self.numerals.key(part) for part in path)


def _without_asides(encoded: bytes, markup: Sequence[Marked]) -> tuple[str, list[Marked]]:
    """The text with notes and quoted amendments blanked, and the references outside them, by characters."""
    text = bytearray(encoded)
    for marked in markup:
        if marked.kind == "aside":
            text[marked.start : marked.end] = b"\n" * (marked.end - marked.start)
    stated = []
    for marked in markup:
        if marked.kind == "reference" and (words := text[marked.start : marked.end].decode()).strip():
            start = len(text[: marked.start].decode())
            stated.append(marked._replace(start=start, end=start + len(words)))
    words = text.decode().replace("\u200e", " ")
    return words if stated else unicodedata.normalize("NFC", _MARKDOWN.sub("", words)), stated


def _without_strays(found: Sequence[tuple[Cited, Link]]) -> list[tuple[Cited, Link]]:
    """Where most sections of a list are not in this law, the list is another law's, and so are the rest."""
    listed: dict[int, dict[str, bool]] = defaultdict(dict)
    for cited, link in found:
        if cited.noun.level in SECTION_LEVELS and cited.owner.kind == "unstated":
            listed[cited.chain][cited.path[0]] = link.status == "outside"
    foreign = {chain for chain, absent in listed.items() if 2 * sum(absent.values()) > len(absent) > 1}
    return [(cited, _link("legislation", cited.words, []) if cited.chain in foreign else link) for cited, link in found]


def _of_that_section(cited: Cited, previous: Cited | None) -> Cited:
    """ "subsection (2) of that section" continues the last citation. Without one, its section is not known."""
    if previous is None or cited.noun.level != "subsection":
        return replace(cited, owner=Owner("other"))
    if previous.noun.level == "schedule":
        return replace(cited, within=previous, owner=previous.owner)
    stem = previous.path[:1]
    last = cited.last and stem + cited.last
    return replace(previous, start=cited.start, end=cited.end, words=cited.words, path=stem + cited.path, last=last)


def _is_surer(cited: Cited, link: Link, stated: Link, marked: Marked) -> bool:
    if link.status != "resolved":
        return cited.owner.kind == "other" and not marked.document
    if marked.document:
        return stated.status == "resolved" and not set(stated.targets).isdisjoint(link.targets)
    return stated.status != "resolved" or not cited.path[0].startswith("(") or stated.targets[0] in link.targets


def _link(form: Form, words: str, readings: Sequence[Sequence[int]]) -> Link:
    readings = [units for units in readings if units]
    if len(readings) == 1:
        return Link("references", form, "resolved", words, tuple(readings[0]))
    candidates = tuple(units[0] for units in readings[:MAX_TARGETS])
    return Link("references", form, "ambiguous" if readings else "outside", words, candidates)
