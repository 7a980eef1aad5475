"""The machine-found links of a snapshot: references, exceptions, updates and definitions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from workbench.corpus.citations import Citation, find_citations
from workbench.corpus.definitions import Terms, definition_links, find_terms
from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.corpus.document_names import DocumentNames
from workbench.corpus.resolution import Resolver
from workbench.corpus.updates import Updates, annotations_start
from workbench.progress import track
from workbench.store.catalogue import Catalogue
from workbench.store.links import Link
from workbench.store.snapshot import RUNNING, Snapshot

#: Characters on either side of a citation in which its bearing is looked for.
_CONTEXT = 70
_SAME_CLAUSE = r"(?:[^.;:]|\.\d)*$"
#: Before a citation of what limits this unit: "unless DMG 77119 applies".
_LIMITED_BY = re.compile(
    r"\b(?:unless|except(?:ions?)?|subject to(?: (?:the \w+ (?:in|of|at) )?$)|but see|save (?:as|where)"
    rf"|not apply (?:where|if|when|to)){_SAME_CLAUSE}"
)
#: Around a citation of what this unit limits: "despite Rule 4.2", "DMG 77117 does not apply".
_OVERRIDES = re.compile(r"\b(?:despite|notwithstanding|exceptions? to|derogation from) (?:[a-z]+ ){0,4}$")
_IS_DISAPPLIED = re.compile(r"(?:[^a-z]|and|or|above|below){0,40}(?:does|do|shall|will|would) not apply")
_CONDITIONAL = re.compile(r"\b(?:if|where|when|whom|which|unless) (?:[a-z]+ ){0,3}$")
_EXCEPTIONS_HEADING = re.compile(r"exceptions?\W*(?:[A-Z]?\d[\dA-Z\s.–-]*)?$", re.IGNORECASE)
#: Word leaves a mark of direction before each cross-reference.
_INVISIBLE = re.compile("[\u200b\u200e\u200f]")


def find_links(snapshot: Snapshot, catalogue: Catalogue) -> Iterator[tuple[int, Link]]:
    """Each link with the position of the unit that needs it. One may be given more than once.

    Passages with neither a document nor a number are not searched: nothing says what their numbers mean.
    """
    if any(document.continuous for document in snapshot.documents) or any(snapshot.column("label")):
        yield from _Finder(snapshot, catalogue).links()


class _Finder:
    def __init__(self, snapshot: Snapshot, catalogue: Catalogue) -> None:
        self.snapshot = snapshot
        self.catalogue = catalogue
        self.directory = Directory(snapshot)
        self.names = DocumentNames(snapshot.documents, catalogue)
        self.resolver = Resolver(self.directory, self.names)
        self.updates = Updates(self.directory, snapshot.text)
        self.searched: dict[int, list[int]] = defaultdict(list)
        self.texts: dict[int, bytes] = {}

    def links(self) -> Iterator[tuple[int, Link]]:
        snapshot, directory = self.snapshot, self.directory
        flags = snapshot.column("flags")
        defining: dict[int, list[int]] = defaultdict(list)
        for position, data in enumerate(track(snapshot.search_texts(), "Finding references", len(snapshot))):
            role, document = directory.roles[position], directory.documents[position]
            if role in ("contents", "reserved") or RUNNING in flags[position]:
                continue
            if not (snapshot.documents[document].continuous or directory.labels[position]):
                continue
            text = data.decode()
            yield from self._cited(position, text if text.isascii() else _INVISIBLE.sub("", text))
            if role not in ("heading", "front matter"):
                self.searched[document].append(position)
                if b"eans" in data or b"meaning" in data or "ning of" in "".join(directory.paths[position][-1:]):
                    defining[document].append(position)
        yield from self.updates.links()
        yield from self._headed_exceptions()
        yield from self._definitions(defining)

    def _cited(self, position: int, text: str) -> Iterator[tuple[int, Link]]:
        citations = find_citations(text)
        if not citations:
            return
        directory = self.directory
        document, is_heading = directory.documents[position], directory.roles[position] == "heading"
        in_memo = self.names.of[document].is_memo
        listing = annotations_start(text, directory.paths[position]) if in_memo else None
        for citation in citations:
            if citation.form == "memo" and not in_memo:
                for rule in self._governed(position) if is_heading else [position]:
                    yield from self._pointer(rule, citation)
                continue
            # A heading's bare numbers are the range that it covers, and a unit opens with its own number.
            if (is_heading and not citation.work) or (
                citation.cited in directory.labels[position] and citation.start < 9
            ):
                continue
            link = self.resolver.resolve(citation, position)
            if link is None or not (link := _without(link, position)):
                continue
            if in_memo and link.status == "resolved" and link.form in ("paragraph", "range", "et seq"):
                self._note_for_memo(
                    position,
                    link,
                    text[citation.end :][:_CONTEXT],
                    citation.start >= (listing if listing is not None else len(text)),
                )
            yield from _with_bearing(position, link, citation, text)

    def _note_for_memo(self, position: int, link: Link, after: str, listed: bool) -> None:
        for rule in link.targets:
            if self.directory.documents[rule] == self.directory.documents[position]:
                continue
            if listed:
                self.updates.annotation(rule, position, link.cited, after)
            else:
                self.updates.mention(rule, position)

    def _pointer(self, rule: int, citation: Citation) -> Iterator[tuple[int, Link]]:
        memos = self.resolver.memos(citation, rule)
        if len(memos) == 1:
            self.updates.pointer(rule, memos[0], citation.cited)
        elif link := self.resolver.resolve(citation, rule):
            yield rule, link._replace(kind="update")

    def _governed(self, heading: int) -> list[int]:
        """The units between a heading and the next one."""
        after = range(heading + 1, min(heading + MAX_TARGETS, len(self.snapshot)))
        return self.directory.readable(takewhile(lambda position: self.directory.roles[position] != "heading", after))

    def _headed_exceptions(self) -> Iterator[tuple[int, Link]]:
        """What stands under the bare heading "Exceptions" limits the rule before it."""
        headings = self.snapshot.column("heading")
        for positions in self.searched.values():
            for index, position in enumerate(positions[1:], 1):
                heading = headings[position]
                if heading != headings[positions[index - 1]] and _EXCEPTIONS_HEADING.match(heading):
                    under = takewhile(lambda p: headings[p] == heading, positions[index : index + MAX_TARGETS])  # noqa: B023
                    yield positions[index - 1], Link("exception", "mention", "resolved", heading, tuple(under))

    def _definitions(self, defining: dict[int, list[int]]) -> Iterator[tuple[int, Link]]:
        """A document uses its own terms, and the longer ones of its series for the same scope."""
        text_of = self.snapshot.text
        own = {document: find_terms(units, text_of, self.directory) for document, units in defining.items()}
        shared: dict[tuple[str, Sequence[str]], dict[bytes, tuple[str, list[int]]]] = defaultdict(dict)
        for document, terms in own.items():
            for key, (term, units) in terms.items():
                if b" " in key and self.names.of[document].series:
                    shared[self._series_and_scope(document)].setdefault(key, (term, []))[1].extend(units)
        for document, positions in self.searched.items():
            usable: Terms = {**shared.get(self._series_and_scope(document), {}), **own.get(document, {})}
            yield from definition_links(positions, text_of, usable, self.directory)

    def _series_and_scope(self, document: int) -> tuple[str, Sequence[str]]:
        return self.names.of[document].series, self.catalogue.of(self.snapshot.documents[document].document_id).scope


def _without(link: Link, position: int) -> Link | None:
    """A unit does not need itself."""
    if position not in link.targets:
        return link
    others = tuple(target for target in link.targets if target != position)
    return link._replace(targets=others) if others and link.status == "resolved" else None


def _with_bearing(position: int, link: Link, citation: Citation, text: str) -> Iterator[tuple[int, Link]]:
    """The link, as an exception if the target limits this unit; and a link back if this unit limits the target."""
    if link.form in ("legislation", "chapter"):
        yield position, link
        return
    before = " ".join(text[max(0, citation.start - _CONTEXT) : citation.start].lower().split()) + " "
    after = " ".join(text[citation.end : citation.end + _CONTEXT].split())
    if _OVERRIDES.search(before) or (_IS_DISAPPLIED.match(after) and not _CONDITIONAL.search(before)):
        yield position, link
        back = Link("exception", "mention", "resolved", link.cited, (position,))
        yield from ((target, back) for target in link.targets if link.status == "resolved")
    else:
        yield position, link._replace(kind="exception") if _LIMITED_BY.search(before) else link
