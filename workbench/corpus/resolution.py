"""What a citation points to: it is resolved, ambiguous, outside the corpus, or was no reference after all."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from workbench.corpus.citations import Citation, names_a_law
from workbench.corpus.directory import MAX_TARGETS, Directory, annex_key, is_long, number_key, shape
from workbench.corpus.document_names import DocumentNames
from workbench.corpus.languages.manuals import STATUTE_CUES
from workbench.store.links import Form, Link, Status

#: Numbers at the start of a range that may be unused. Manuals leave gaps of up to a hundred.
_GAP = 100


class Resolver:
    def __init__(self, directory: Directory, names: DocumentNames) -> None:
        self.directory = directory
        self.names = names

    def resolve(self, citation: Citation, position: int, amid_law: bool = False) -> Link | None:
        """A link of the kind "references", or `None` where the number is something else.

        `amid_law` says that the unit discusses a law, so that a bare "section 5" is that law's.
        """
        is_plain = "." not in citation.first.partition("(")[0] and len(citation.first.partition("(")[0]) < 5
        of_a_law = names_a_law(citation) or (amid_law and is_plain and citation.cue in ("section", "regulation"))
        if of_a_law and not self.names.called(citation.work):
            return _link(citation, [], "legislation")
        if citation.form == "memo":
            return _link(citation, self._openings(self.memos(citation, position)))
        if citation.form == "chapter":
            chapters = self._chapters(citation, position)
            return _link(citation, chapters) if chapters else self._unplaced(citation)
        if citation.form == "appendix":
            key = annex_key(f"{citation.cue} {citation.first}")
            annexes = (self.directory.annex(document, key) for document in self._scope(citation, position))
            return _link(citation, [units for units in annexes if units])
        return self._paragraphs(citation, position, is_plain)

    def memos(self, citation: Citation, position: int) -> list[int]:
        return self.names.numbered("memo", citation.first, citation.work, self.directory.documents[position])

    def _openings(self, documents: Sequence[int]) -> list[list[int]]:
        return [self.directory.units[document][:1] for document in documents if self.directory.units[document]]

    def _chapters(self, citation: Citation, position: int) -> list[list[int]]:
        citing = self.directory.documents[position]
        if documents := self.names.numbered("chapter", citation.first, citation.work, citing):
            return self._openings(documents)
        # A rulebook holds its chapters: they are the first part of its dotted numbers.
        key = number_key(citation.first.lstrip("0"))
        named, numbered = self.directory.holders(f"chapter.{key}"), self.directory.holders(key)
        books = [book for book in self._scope(citation, position) if not self.names.of[book].chapter]
        openings = [p for book in books for p in named.get(book, ())]
        openings = openings or [numbered[b][0] for b in books if b in numbered and "dotted" in self.directory.shapes[b]]
        return [[opening] for opening in openings]

    def _scope(self, citation: Citation, position: int) -> Sequence[int]:
        """The documents that a citation names, or else the citing one."""
        citing = self.directory.documents[position]
        if citation.within.startswith("Chapter"):
            return self.names.numbered("chapter", citation.within.split()[1], citation.work, citing)
        named = self.names.called(citation.work) if citation.work else [citing]
        return [citing] if citing in named else named

    def _paragraphs(self, citation: Citation, position: int, is_plain: bool) -> Link | None:
        if citation.form == "legislation" and not citation.first:
            others = [d for d in self._scope(citation, position) if d != self.directory.documents[position]]
            return _link(replace(citation, form="chapter"), self._openings(others)) if others else None
        key = number_key(citation.first)
        if citation.form != "legislation" and not self._may_refer(citation, key, position):
            return None
        found, openings = self._locate(citation, key, position)
        if len(openings) == 1:
            return _link(citation, [self._extent(citation, found, openings[0])])
        if openings:
            return Link("references", citation.form, "ambiguous", citation.cited, tuple(openings[:MAX_TARGETS]))
        if is_plain and citation.cue in STATUTE_CUES:
            return _link(citation, [], "legislation")
        return self._unplaced(citation) if citation.cue or citation.work or key[0].isalpha() else None

    def _unplaced(self, citation: Citation) -> Link:
        """An "outside" link, or an "ambiguous" one if the series is unknown and a nameless document has the number."""
        unknown = citation.work and not self.names.called(citation.work)
        holders = self.directory.holders(number_key(citation.first)) if unknown else {}
        anonymous = (openings[0] for document, openings in holders.items() if self.names.of[document].anonymous)
        candidates = tuple(islice(anonymous, MAX_TARGETS))
        status: Status = "ambiguous" if candidates else "outside"
        return Link("references", citation.form, status, citation.cited, candidates)

    def _may_refer(self, citation: Citation, key: str, position: int) -> bool:
        """A long number speaks for itself; a short one needs a cue, and a document that is numbered in that way."""
        own = self.directory.shapes[self.directory.documents[position]]
        if is_long(key):
            return bool(citation.cue or self.names.called(citation.work)) or shape(key) in self.directory.all_shapes
        dots = citation.first.partition("(")[0].count(".")
        if citation.work:
            known = bool(self.names.called(citation.work)) and len(key) >= 4
            return citation.cue not in ("", "see") or known or (dots > 0 and "dotted" in own)
        if citation.cue == "see":
            return dots > 0 and "dotted" in own
        if citation.cue:
            # Within paragraph C1383, "paragraph 8" is an item of its own list.
            return citation.cue in STATUTE_CUES or (bool(own) and not is_long(self.directory.keys[position]))
        return dots >= 2 and self.directory.documents[position] in self.directory.holders(key)

    def _locate(self, citation: Citation, key: str, position: int) -> tuple[str, Sequence[int]]:
        """Where the number opens. A part that is no unit of its own, as in C1778.1, leads to the unit that holds it."""
        attempt, stem = key, citation.first.partition("(")[0]
        while attempt:
            openings = self._preferred(citation, attempt, position)
            if openings and (
                attempt == key or len(attempt) >= len(stem) or self._holds_its_parts(openings[0], attempt)
            ):
                return attempt, openings
            if openings:
                return key, ()
            attempt = attempt.rpartition(".")[0]
        # A footnote's number can cling to the end: 845613 is 84561.
        clinging = is_long(key[:-1]) and shape(key) not in self.directory.all_shapes
        if clinging and (openings := self._preferred(citation, key[:-1], position)):
            return key[:-1], openings
        if citation.last and is_long(key) and (match := re.fullmatch(r"(\D*)(\d+)", key)):
            for step in range(1, _GAP):
                attempt = match[1] + str(int(match[2]) + step).zfill(len(match[2]))
                if attempt <= _range_end(citation) and (openings := self._preferred(citation, attempt, position)):
                    return attempt, openings
        return key, ()

    def _holds_its_parts(self, opening: int, key: str) -> bool:
        return self.directory.keys[opening] == key and self.directory.covered(opening, key) == [opening]

    def _preferred(self, citation: Citation, key: str, position: int) -> Sequence[int]:
        directory = self.directory
        holders = directory.holders(key)
        if not holders:
            return ()
        documents = [document for document in self._scope(citation, position) if document in holders]
        if not documents and is_long(key):
            # A long number is unique within its series, wherever it is cited.
            named = self.names.called(citation.work)
            series = self.names.of[named[0] if named else directory.documents[position]].series
            same = [document for document in holders if self.names.of[document].series == series]
            documents = same or [document for document in holders if not named or not self.names.of[document].series]
        openings = [opening for document in documents for opening in holders[document]]
        if annex := annex_key(citation.within):
            return [opening for opening in openings if directory.annex_of(opening) == annex]
        if len(openings) > 1:
            wanted = ("",) if citation.cue in STATUTE_CUES else (directory.annex_of(position), "")
            for annex in wanted:
                if near := [opening for opening in openings if directory.annex_of(opening) == annex]:
                    return near if citation.cue in STATUTE_CUES else directory.nearest(position, near)
        return openings

    def _extent(self, citation: Citation, key: str, opening: int) -> list[int]:
        if citation.last:
            return self.directory.between(opening, _range_end(citation)) or [opening]
        if citation.form == "et seq":
            return self.directory.following(opening) or [opening]
        return self.directory.covered(opening, key)


def _range_end(citation: Citation) -> str:
    """The last number in full: "P4022 - 23" ends at P4023."""
    first, last = number_key(citation.first), number_key(citation.last)
    if is_long(first) and last.isdigit() and len(last) < len(stem := first.partition(".")[0]):
        return stem[: -len(last)] + last
    return last


def _link(citation: Citation, readings: Sequence[Sequence[int]], form: Form | None = None) -> Link:
    """`readings` has the units of each thing that the citation may mean."""
    if len(readings) == 1:
        return Link("references", citation.form, "resolved", citation.cited, tuple(readings[0]))
    candidates = tuple(units[0] for units in readings[:MAX_TARGETS])
    return Link("references", form or citation.form, "ambiguous" if readings else "outside", citation.cited, candidates)
