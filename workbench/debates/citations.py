"""Finding what a text cites: PMIDs, DOIs, artifacts, units and digests."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from typing import Protocol
from urllib.parse import unquote

from workbench.store.debates import Citation, CitedUnit

_OUTSIDE = re.compile(
    r"\bPMID(?::\s*|\s+)(?P<pmid>[0-9]+)\b"
    r"|\bdoi\.org/(?P<doi_link>10\.[0-9]{4,9}(?:/|%2F)[^\s\"?#]+)"
    r"|(?<![\w.])(?P<doi>10\.[0-9]{4,9}/[^\s\"]+)",
    re.IGNORECASE,
)
_HEXADECIMAL = re.compile(
    r"\b(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b|\b(?P<scheme>sha256:)?(?P<hex>[0-9a-f]{12,64})\b",
    re.IGNORECASE,
)
#: Where an id can begin: not inside a word, a number or another id. `unit` before it says that it is one.
_ID_START = re.compile(r"(?<![^\s(\[{<\"'“‘`*,;])(?P<cue>[Uu]nit(?::\s*|\s+)[\"'“‘`]?)?(?=[^\s(\[{<\"'“‘`*,;])")
#: Where an id can end: before closing punctuation or a possessive, and then a break.
_ID_END = re.compile(r"(?=[.:!?)\]}>\"'”’`*]{0,8}(?:['’]s)?(?:[\s,;]|$))")
#: An id that prose could hold by chance, being a word, a year, a count or a score.
_ORDINARY = re.compile(r"[^\W\d_]+|[0-9]{1,4}|[0-9]+\.[0-9]+")
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_TRAILING = ".,;:!?'’”`*…"


class Citable(Protocol):
    """What a study can be asked about a citation."""

    @property
    def longest_unit_id(self) -> int: ...

    @property
    def initials(self) -> Container[str]:
        """The characters that its unit ids begin with."""

    def unit(self, unit_id: str) -> CitedUnit | None: ...

    def resembles_unit_id(self, word: str) -> bool: ...

    def has_artifact(self, uuid: str) -> bool: ...

    def digest(self, start: str) -> Citation | None: ...


def find_citations(text: str, study: Citable) -> list[Citation]:
    """Each citation once, in the order of the text. One that names nothing in the study is flagged."""
    found = [*_units(text, study), *_outside(text), *_hexadecimal(text, study)]
    citations: dict[tuple[str, str], Citation] = {}
    reached = 0
    # The sort is stable, so a unit whose id is a UUID or a DOI is cited as the unit.
    for start, end, citation in sorted(found, key=lambda item: item[0]):
        if start >= reached:
            citations.setdefault((citation.kind, citation.value.lower()), citation)
            reached = end
    return list(citations.values())


def _outside(text: str) -> Iterator[tuple[int, int, Citation]]:
    for match in _OUTSIDE.finditer(text):
        if match["pmid"]:
            yield *match.span(), Citation(kind="pmid", value=match["pmid"], flagged=True)
            continue
        written = _trimmed(match["doi_link"] or match["doi"])
        doi = unquote(written) if match["doi_link"] else written
        if not doi.endswith("/") or doi.count("/") > 1:
            start = match.start("doi_link" if match["doi_link"] else "doi")
            yield start, start + len(written), Citation(kind="doi", value=doi.rstrip("/"), flagged=True)


def _trimmed(doi: str) -> str:
    """Without the punctuation of the sentence around it. Brackets that the DOI itself opened are its own."""
    depth = dict.fromkeys(_CLOSERS.values(), 0)
    for index, character in enumerate(doi):
        if character in depth:
            depth[character] += 1
        elif opener := _CLOSERS.get(character):
            if not depth[opener]:
                return doi[:index].rstrip(_TRAILING)
            depth[opener] -= 1
    return doi.rstrip(_TRAILING)


def _hexadecimal(text: str, study: Citable) -> Iterator[tuple[int, int, Citation]]:
    for match in _HEXADECIMAL.finditer(text):
        if match["uuid"]:
            uuid = match["uuid"].lower()
            yield *match.span(), Citation(kind="artifact", value=uuid, flagged=not study.has_artifact(uuid))
        elif known := study.digest(match["hex"].lower()):
            yield *match.span(), known
        elif match["scheme"] or len(match["hex"]) == 64:
            yield *match.span(), Citation(kind="digest", value=f"sha256:{match['hex'].lower()}", flagged=True)


def _units(text: str, study: Citable) -> Iterator[tuple[int, int, Citation]]:
    """Ids are opaque and may hold spaces and brackets, so each place is tried against the study's own."""
    ends = [match.start() for match in _ID_END.finditer(text)]
    for match in _ID_START.finditer(text):
        start = match.end()
        if text[start] not in study.initials:
            continue
        first = bisect_right(ends, start)
        words = [text[start:end] for end in ends[first : bisect_right(ends, start + study.longest_unit_id)]]
        for word in reversed(words):
            if (unit := study.unit(word)) and (match["cue"] or not _ORDINARY.fullmatch(word)):
                yield start, start + len(word), Citation(kind="unit", value=word, flagged=False, unit=unit)
                break
        else:
            word = text[start : ends[first]]
            if study.resembles_unit_id(word):
                yield start, ends[first], Citation(kind="unit", value=word, flagged=True)
