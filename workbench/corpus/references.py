"""The machine-found links of a snapshot: references, exceptions, updates and definitions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby, takewhile
from typing import TypeVar

from workbench.cores import in_halves
from workbench.corpus.citations import Citation, find_citations, names_a_law
from workbench.corpus.definitions import Term, Terms, definition_links, find_terms
from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.corpus.document_names import DocumentNames
from workbench.corpus.languages import manuals
from workbench.corpus.provision_links import LawResolver
from workbench.corpus.resolution import Resolver
from workbench.corpus.updates import Mention, Pointer, Updates, annotations_start
from workbench.progress import track
from workbench.store.catalogue import Catalogue
from workbench.store.links import Link
from workbench.store.snapshot import RUNNING, Snapshot

T = TypeVar("T")

#: From this many bytes of text, a second process searches half of it: that saves far more than its start costs.
SHARED_BYTES = 1_000_000
#: Characters on either side of a citation that are searched for words of exception, such as "unless" or "despite".
_CONTEXT = 70
_LIMITED_BY = re.compile(rf"\b(?:{manuals.LIMITED_BY})$")
_OVERRIDES = re.compile(rf"\b(?:{manuals.OVERRIDES}) (?:[a-z]+ ){{0,4}}$")
_IS_DISAPPLIED = re.compile(rf"(?:[^a-z]|and|or|above|below){{0,40}}{manuals.DOES_NOT_APPLY}")
_CONDITIONAL = re.compile(rf"\b(?:{manuals.CONDITIONS}) (?:[a-z]+ ){{0,3}}$")
_EXCEPTIONS_HEADING = re.compile(rf"{manuals.EXCEPTIONS_HEADING}\W*(?:[A-Z]?\d[\dA-Z\s.–-]*)?$", re.IGNORECASE)
#: Word leaves one before each cross-reference.
_DIRECTION_MARK = "\u200e".encode()
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")


def find_links(snapshot: Snapshot, catalogue: Catalogue, *, to_itself: bool = False) -> Iterator[tuple[int, Link]]:
    """Each link with the position of the unit that needs it. One may be given more than once.

    With `to_itself`, also the references of a law's unit to one of its own items, which no package needs.
    Passages with neither a document nor a number are not searched: nothing says what their numbers mean.
    """
    if any(document.continuous for document in snapshot.documents) or any(snapshot.column("label")):
        yield from _Finder(snapshot, catalogue, to_itself).links()


@dataclass
class _Found:
    """What one document says, in a form that a second process can hand over."""

    terms: Terms
    links: list[tuple[int, Link]] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)


class _Finder:
    def __init__(self, snapshot: Snapshot, catalogue: Catalogue, to_itself: bool) -> None:
        self.to_itself = to_itself
        self.snapshot = snapshot
        self.catalogue = catalogue
        self.directory = Directory(snapshot)
        self.names = DocumentNames(snapshot.documents, catalogue)
        self.resolver = Resolver(self.directory, self.names)
        self._texts = self._searched()

    @cached_property
    def laws(self) -> LawResolver:
        return LawResolver(self.snapshot, self.directory, self.names)

    def links(self) -> Iterator[tuple[int, Link]]:
        updates = Updates(self.directory, self.snapshot.text)
        terms: list[Terms] = []
        for found in self._for_each_document(self._read, "Finding references"):
            yield from found.links
            updates.add(found.pointers, found.mentions)
            terms.append(found.terms)
        yield from updates.links()
        shared = self._shared(terms)

        def definitions(document: int) -> list[tuple[int, Link]]:
            usable = {**shared.get(self._series_and_scope(document), {}), **terms[document]}
            return list(definition_links(self._rules(document), usable, self.directory))

        yield from chain.from_iterable(self._for_each_document(definitions, "Finding defined terms"))

    def _for_each_document(self, function: Callable[[int], T], doing: str) -> Iterator[T]:
        sizes = [sum(map(len, texts.values())) for texts in self._texts]
        return track(in_halves(function, range(len(sizes)), sizes, SHARED_BYTES), doing, len(sizes))

    def _searched(self) -> list[dict[int, bytes]]:
        """For each document, by position, the texts in which links are sought."""
        directory, documents, flags = self.directory, self.snapshot.documents, self.snapshot.column("flags")
        searched: list[dict[int, bytes]] = [{} for _ in documents]
        for position, text in enumerate(self.snapshot.search_texts()):
            document = directory.documents[position]
            placed = documents[document].continuous or directory.labels[position]
            if placed and directory.roles[position] not in ("contents", "reserved") and RUNNING not in flags[position]:
                searched[document][position] = text.replace(_DIRECTION_MARK, b"")
        return searched

    def _rules(self, document: int) -> dict[int, bytes]:
        roles = self.directory.roles
        rules = {p: text for p, text in self._texts[document].items() if roles[p] not in ("heading", "front matter")}
        return rules | {p: self.laws.own_words(p).encode() for p in rules if self.directory.in_law[p]}

    def _read(self, document: int) -> _Found:
        rules = self._rules(document)
        found = _Found(find_terms(rules, self.directory))
        provisions, markup = self.snapshot.column("provision"), self.snapshot.column("markup")
        for position, text in self._texts[document].items():
            if provisions[position] or markup[position]:
                found.links += self._of_law(position)
            # Every citation has a number, and most units have none.
            elif text.translate(None, _NOT_DIGITS):
                self._add_cited(found, position, text.decode())
        found.links += self._headed_exceptions(list(rules))
        return found

    def _of_law(self, position: int) -> Iterator[tuple[int, Link]]:
        """A heading cites nothing: it has its own number, and perhaps that of the section that brings it in."""
        if self.directory.roles[position] != "heading":
            for text, start, end, link in self.laws.links(position):
                if kept := _without(link, position) or (link if self.to_itself else None):
                    yield from _with_bearing(position, kept, text, start, end)

    def _add_cited(self, found: _Found, position: int, text: str) -> None:
        citations = find_citations(text)
        if not citations:
            return
        directory = self.directory
        in_memo = self.names.of[directory.documents[position]].is_memo
        listing = annotations_start(text, directory.paths[position]) if in_memo else len(text)
        amid_law = in_memo or any(map(names_a_law, citations))
        for citation in citations:
            if citation.form == "memo" and not in_memo:
                self._add_pointer(found, position, citation)
            elif self._is_own_number(citation, position, text):
                continue
            elif link := _without(self.resolver.resolve(citation, position, amid_law), position):
                found.links += _with_bearing(position, link, text, citation.start, citation.end)
                if in_memo:
                    after = text[citation.end : citation.end + _CONTEXT]
                    found.mentions.append(Mention(position, link, citation.start >= listing, after))

    def _is_own_number(self, citation: Citation, position: int, text: str) -> bool:
        """A heading's numbers are its own and the range that it covers, and a rule opens with its number."""
        if self.directory.roles[position] == "heading":
            return not citation.work or citation.form == "chapter"
        label = self.directory.labels[position]
        return label.startswith(citation.first) and citation.start < _CONTEXT and not text[: citation.start].strip()

    def _add_pointer(self, found: _Found, position: int, citation: Citation) -> None:
        """Records a pointer to a memo. One that stands in a heading applies to every rule under that heading."""
        memos = self.resolver.memos(citation, position)
        for rule in self._governed(position) if self.directory.roles[position] == "heading" else [position]:
            if len(memos) == 1:
                found.pointers.append(Pointer(rule, memos[0], citation.cited))
            elif link := self.resolver.resolve(citation, rule):
                found.links.append((rule, link._replace(kind="update")))

    def _governed(self, heading: int) -> list[int]:
        """The units between a heading and the next one."""
        roles = self.directory.roles
        return self.directory.readable(takewhile(lambda p: roles[p] != "heading", self.directory.after(heading)))

    def _headed_exceptions(self, rules: Sequence[int]) -> Iterator[tuple[int, Link]]:
        """What stands under the bare heading "Exceptions" limits the rule before it."""
        before = None
        for heading, group in groupby(rules, self.snapshot.column("heading").__getitem__):
            under = tuple(group)
            if before is not None and _EXCEPTIONS_HEADING.match(heading):
                yield before, Link("exception", "mention", "resolved", heading, under[:MAX_TARGETS])
            before = under[-1]

    def _shared(self, own: Sequence[Terms]) -> Mapping[tuple[str, Sequence[str]], Terms]:
        """By series and scope, the terms of several words, which hold beyond the document that defines them."""
        shared: dict[tuple[str, Sequence[str]], dict[bytes, Term]] = defaultdict(dict)
        for document, terms in enumerate(own):
            for key, term in terms.items():
                if b" " in key and self.names.of[document].series:
                    merged = shared[self._series_and_scope(document)].setdefault(
                        key, term._replace(definitions=[], local=set())
                    )
                    merged.definitions.extend(term.definitions)
                    merged.local.update(term.local)
        return shared

    def _series_and_scope(self, document: int) -> tuple[str, Sequence[str]]:
        return self.names.of[document].series, self.catalogue.of(self.snapshot.documents[document].document_id).scope


def _without(link: Link | None, position: int) -> Link | None:
    """A unit does not need itself."""
    if link is None or position not in link.targets:
        return link
    others = tuple(target for target in link.targets if target != position)
    return link._replace(targets=others) if others and link.status == "resolved" else None


def _with_bearing(position: int, link: Link, text: str, first: int, last: int) -> Iterator[tuple[int, Link]]:
    """The link, as an exception if the target limits this unit; and a link back if this unit limits the target."""
    start, end = max(0, first - _CONTEXT), last + _CONTEXT
    near = text[start:end].lower()
    if link.form in ("legislation", "chapter") or not any(word in near for word in manuals.BEARING_WORDS):
        yield position, link
        return
    before = " ".join(text[start:first].lower().split()) + " "
    after = " ".join(text[last:end].split())
    if _OVERRIDES.search(before) or (_IS_DISAPPLIED.match(after) and not _CONDITIONAL.search(before)):
        yield position, link
        back = Link("exception", "mention", "resolved", link.cited, (position,))
        yield from ((target, back) for target in link.targets if link.status == "resolved" and target != position)
    else:
        yield position, link._replace(kind="exception") if _LIMITED_BY.search(before) else link
