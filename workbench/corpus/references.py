"""The machine-found links of a snapshot: references, exceptions, updates and definitions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from workbench.corpus.citations import Citation, find_citations, names_a_law
from workbench.corpus.definitions import Term, Terms, definition_links, find_terms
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
#: The patterns below each need one of these, and most citations have none near.
_BEARING_WORDS = ("unless", "except", "subject", "but", "save", "apply", "despite", "notwithstanding", "derogation")
#: Before a citation of what limits this unit: "unless DMG 77119 applies". An aside, "(see ...)", is not that.
_LIMITED_BY = re.compile(
    r"\b(?:except(?:ions?)?\b(?:[^.;:]|\.\d)*|subject to (?:the \w+ (?:in|of|at) )?|but see (?:also )?"
    r"|(?:unless|save (?:as|where)|not apply (?:where|if|when|to))\b(?:(?!\(see )(?:[^.;:]|\.\d))*)$"
)
#: Around a citation of what this unit limits: "despite Rule 4.2", "DMG 77117 does not apply".
_OVERRIDES = re.compile(r"\b(?:despite|notwithstanding|exceptions? to|derogation from) (?:[a-z]+ ){0,4}$")
_IS_DISAPPLIED = re.compile(r"(?:[^a-z]|and|or|above|below){0,40}(?:does|do|shall|will|would) not apply")
_CONDITIONAL = re.compile(r"\b(?:if|where|when|whom|which|unless) (?:[a-z]+ ){0,3}$")
_EXCEPTIONS_HEADING = re.compile(r"exceptions?\W*(?:[A-Z]?\d[\dA-Z\s.–-]*)?$", re.IGNORECASE)
#: Word leaves one before each cross-reference.
_DIRECTION_MARK = "\u200e".encode()
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")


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
        self._offsets: list[int] = snapshot.span_offsets.tolist()
        spans = snapshot.span_table
        self._starts, self._ends = (spans[:, 2:] + snapshot.pages[spans[:, 1], 2:3]).T.tolist()

    def links(self) -> Iterator[tuple[int, Link]]:
        documents = self.snapshot.documents
        terms: dict[int, Terms] = {}
        for document in track(range(len(documents)), "Finding references", len(documents)):
            texts = self._texts(document)
            for position, text in texts.items():
                # Every citation has a number, and most units have none.
                if text.translate(None, _NOT_DIGITS):
                    yield from self._cited(position, text.decode())
            rules = self._rules(texts)
            yield from self._headed_exceptions(list(rules))
            terms[document] = find_terms(rules, self.directory)
        yield from self.updates.links()
        yield from self._definitions(terms)

    def _texts(self, document: int) -> dict[int, bytes]:
        """The units that are searched."""
        directory, flags = self.directory, self.snapshot.column("flags")
        continuous = self.snapshot.documents[document].continuous
        return {
            position: self._text(position)
            for position in directory.units[document]
            if directory.roles[position] not in ("contents", "reserved")
            and RUNNING not in flags[position]
            and (continuous or directory.labels[position])
        }

    def _text(self, position: int) -> bytes:
        first, stop, source = self._offsets[position], self._offsets[position + 1], self.snapshot.text_bytes
        text = source[self._starts[first] : self._ends[first]]
        if stop > first + 1:
            text = b"\n".join([source[self._starts[span] : self._ends[span]] for span in range(first, stop)])
        # One byte is found many times faster than three.
        return text.replace(_DIRECTION_MARK, b"") if _DIRECTION_MARK[-1] in text else text

    def _rules(self, texts: dict[int, bytes]) -> dict[int, bytes]:
        return {p: text for p, text in texts.items() if self.directory.roles[p] not in ("heading", "front matter")}

    def _cited(self, position: int, text: str) -> Iterator[tuple[int, Link]]:
        citations = find_citations(text)
        if not citations:
            return
        directory = self.directory
        is_heading = directory.roles[position] == "heading"
        in_memo = self.names.of[directory.documents[position]].is_memo
        listing = annotations_start(text, directory.paths[position]) if in_memo else len(text)
        amid_law = in_memo or any(map(names_a_law, citations))
        for citation in citations:
            if citation.form == "memo" and not in_memo:
                for rule in self._governed(position) if is_heading else [position]:
                    yield from self._pointer(rule, citation)
            elif not self._is_own_number(citation, position, text):
                link = _without(self.resolver.resolve(citation, position, amid_law), position)
                if link and in_memo:
                    self.updates.cited_in_memo(
                        position, link, citation.start >= listing, text[citation.end :][:_CONTEXT]
                    )
                if link:
                    yield from _with_bearing(position, link, citation, text)

    def _is_own_number(self, citation: Citation, position: int, text: str) -> bool:
        """A heading's numbers are its own and the range that it covers, and a rule opens with its number."""
        if self.directory.roles[position] == "heading":
            return not citation.work or citation.form == "chapter"
        label = self.directory.labels[position]
        return label.startswith(citation.first) and citation.start < _CONTEXT and not text[: citation.start].strip()

    def _pointer(self, rule: int, citation: Citation) -> Iterator[tuple[int, Link]]:
        memos = self.resolver.memos(citation, rule)
        if len(memos) == 1:
            self.updates.pointer(rule, memos[0], citation.cited)
        elif link := self.resolver.resolve(citation, rule):
            yield rule, link._replace(kind="update")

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

    def _definitions(self, own: dict[int, Terms]) -> Iterator[tuple[int, Link]]:
        """A document uses its own terms, and those of several words from its series for the same scope."""
        shared: dict[tuple[str, Sequence[str]], dict[bytes, Term]] = defaultdict(dict)
        for document, terms in own.items():
            for key, term in terms.items():
                if b" " in key and self.names.of[document].series:
                    merged = shared[self._series_and_scope(document)].setdefault(key, term._replace(definitions=[]))
                    merged.definitions.extend(term.definitions)
        for document, terms in own.items():
            if usable := {**shared.get(self._series_and_scope(document), {}), **terms}:
                yield from definition_links(self._rules(self._texts(document)), usable, self.directory)

    def _series_and_scope(self, document: int) -> tuple[str, Sequence[str]]:
        return self.names.of[document].series, self.catalogue.of(self.snapshot.documents[document].document_id).scope


def _without(link: Link | None, position: int) -> Link | None:
    """A unit does not need itself."""
    if link is None or position not in link.targets:
        return link
    others = tuple(target for target in link.targets if target != position)
    return link._replace(targets=others) if others and link.status == "resolved" else None


def _with_bearing(position: int, link: Link, citation: Citation, text: str) -> Iterator[tuple[int, Link]]:
    """The link, as an exception if the target limits this unit; and a link back if this unit limits the target."""
    around = text[max(0, citation.start - _CONTEXT) : citation.end + _CONTEXT].lower()
    if link.form in ("legislation", "chapter") or not any(map(around.__contains__, _BEARING_WORDS)):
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
