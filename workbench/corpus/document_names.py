"""The names by which documents are cited: a series, a chapter's or a memo's number, a title."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.corpus.languages import manuals
from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.store.snapshot import Document
from workbench.tables.columns import fold

#: Words of a law's name that are compared.
LONGEST_NAME = 16

_CHAPTER = re.compile(r"(?<![a-z])(?:chapter|chap|ch)[\s_.-]*([a-z]?\d+)", re.IGNORECASE)
_MEMO_NUMBER = re.compile(r"(?<!\d)(\d{1,4})\s?[-–—‑/_]\s?(\d{1,4})(?!\d)")
_IS_MEMO = re.compile(rf"(?<![a-z]){manuals.MEMO}(?![a-z])", re.IGNORECASE)
#: The series that opens a title ("DMG Chapter 77") or an id ("dmg-vol13").
_SERIES_IN_TITLE = re.compile(r"(?:Memo )?([A-Z]{2,6}) (?i:chapter|memo|vol|\d)")
_SERIES_IN_ID = re.compile(r"(?!(?:memo|ch|chap|vol|part|doc)[\W_\d])([a-z]{2,6})(?:[\W_]|$)", re.IGNORECASE)


class Names(NamedTuple):
    """Folded for comparison, and empty where unknown."""

    series: str
    title: str
    chapter: str
    memo: str
    is_memo: bool
    #: It has no title, no family and no letter in its id, so a citation of an unknown series may mean it.
    anonymous: bool


def plain_number(number: str) -> str:
    """Without leading zeros, case or the choice of a dash: `06/25` is `6-25`."""
    return "-".join(part.lstrip("0") or "0" for part in re.findall(r"[^\W_]+", number.lower()))


def _law_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def names_of(document: Document, entry: CatalogueEntry) -> Names:
    """From the catalogue where it speaks, else from the title, else from the id."""
    title, document_id = entry.title or document.title, document.document_id
    is_memo = manuals.MEMO in entry.doc_type if entry.doc_type else bool(_IS_MEMO.search(f"{document_id} {title}"))
    series = _SERIES_IN_TITLE.match(title) or _SERIES_IN_ID.match(document_id)
    chapter = _CHAPTER.search(title) or _CHAPTER.search(document_id)
    memo = _MEMO_NUMBER.search(title) or _MEMO_NUMBER.search(document_id)
    return Names(
        series=fold(entry.family or (series[1] if series else "")),
        title=fold(title.removeprefix("The ")),
        chapter=plain_number(chapter[1]) if chapter and not is_memo else "",
        memo=plain_number(memo[0]) if memo and is_memo else "",
        is_memo=is_memo,
        anonymous=not (title or entry.family or any(map(str.isalpha, document_id))),
    )


class DocumentNames:
    """Documents are given by their index in the snapshot."""

    def __init__(self, documents: Sequence[Document], catalogue: Catalogue) -> None:
        self.of = [names_of(document, catalogue.of(document.document_id)) for document in documents]
        self._by: dict[tuple[str, str], list[int]] = defaultdict(list)
        for index, names in enumerate(self.of):
            keys = {("work", names.series), ("work", names.title), ("chapter", names.chapter), ("memo", names.memo)}
            keys |= {("address", documents[index].document_id), ("address", documents[index].url)}
            # "Arbeitszeitgesetz (ArbZG)" goes by either name.
            title = catalogue.of(documents[index].document_id).title or documents[index].title
            for name in (title, documents[index].document_id, *re.split(r"[()]| [-–] ", title)):
                keys.add(("law", _law_key(name.removeprefix("The ").removeprefix("中华人民共和国"))))
            for kind, name in keys:
                if name:
                    self._by[kind, name].append(index)

    def called(self, work: str) -> Sequence[int]:
        """The documents of a series, or with a title."""
        return self._by.get(("work", fold(work)), ())

    def at(self, address: str) -> Sequence[int]:
        """The documents that markup means by an id, a web address or a title."""
        return self._by.get(("address", address)) or self._by.get(("law", _law_key(address)), ())

    def starting(self, words: str) -> Sequence[int]:
        """The documents whose whole name opens these words: "Privacy Act applies", but not "Privacy Act 1988"."""
        parts = words.removeprefix("中华人民共和国").split()[:LONGEST_NAME]
        for count in range(len(parts), 0, -1):
            name, after = " ".join(parts[:count]), "".join(parts[count : count + 1])[:1]
            is_whole = name[-1] in ",.;:)" or not (after.isupper() or after.isdigit() or after == "(")
            # One word in lower case, or "Act" or "Code" alone, is no name.
            if is_whole and (count > 1 or len(name) > len("Regulations") or not name[1:].islower()):
                for key in (_law_key(name), re.sub("e?s$", "", _law_key(name))):
                    if found := self._by.get(("law", key)):
                        return found
        return ()

    def numbered(self, kind: str, number: str, work: str, citing: int) -> list[int]:
        """The chapters or memos with a number: in the series named, or else by preference in the citing one's."""
        found = self._by.get((kind, plain_number(number)), [])
        same = [index for index in found if self.of[index].series == (fold(work) or self.of[citing].series)]
        if work and self.called(work):
            return same or [index for index in found if not self.of[index].series]
        return same or [index for index in found if not work or not self.of[index].series]
