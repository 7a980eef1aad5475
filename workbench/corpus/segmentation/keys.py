"""Paragraph numbers as they are printed: alone, as ranges after a title, and on the divisions of a document."""

import re
from typing import NamedTuple

from workbench.corpus.languages import manuals

_NUMBER = r"[A-Z]{0,3}\d{1,6}(?:\.\d{1,3})*"
_SERIAL = r"[A-Z]{1,2}\d{4,5}|\d{5,6}"
_TO = r"\s*(?:[-–—]|\bto\b)\s*"
_STATED_RANGE = re.compile(
    rf"[\s(](?:[Pp]aras?(?:graphs?)?\.? )?(?:(?P<first>{_NUMBER}){_TO}(?P<last>{_NUMBER})\)?|(?P<only>{_SERIAL}))$"
)
_YEARS = re.compile(r"(?:19|20)\d\d")
_CITING = re.compile(r"(?:,|\b[Ss]ee(?: \w+)?)$")
_PARTS = re.compile(r"\d{1,6}|[A-Za-z]+")
_DIVISION = re.compile(
    rf"(?P<kind>{'|'.join(manuals.RANKS)})"
    r"(?:\s+(?P<number>\d+[A-Z]?|(?-i:[IVX]+|[A-Z]\d*))(?!\w|\.\d)|$)(?-i:(?=\s*$|\s*[-–—:.(]|\s+[A-Z]))",
    re.I,
)

#: A number that can be ordered: P4087 is (WORD + ord("P"), 4087), and 4.2.1 is (4, 2, 1).
Key = tuple[int, ...]
#: In a key, a word or a letter stands above this, and so sorts after the digits that may take its place.
WORD = 10**6


class Range(NamedTuple):
    first: Key
    last: Key

    def holds(self, key: Key) -> bool:
        """4.2.1 lies within 4.1 to 4.2."""
        return self.first <= key and key[: len(self.last)] <= self.last

    def encloses(self, other: "Range") -> bool:
        return self != other and self.holds(other.first) and self.holds(other.last)


class Division(NamedTuple):
    kind: str
    number: str


def key_of(label: str) -> Key:
    if label.isdecimal() and len(label) <= 6:
        return (int(label),)
    return tuple(int(part) if part.isdigit() else WORD + ord(part[0]) for part in _PARTS.findall(label))


def is_next(last: Key, key: Key) -> bool:
    """4.2.1 is followed by 4.2.2, 4.3, 4.3.1, 5.1 or 4.2.1.1."""
    if len(last) == len(key) and last[:-1] == key[:-1]:
        return key[-1] == last[-1] + 1
    for level, (before, after) in enumerate(zip(last, key, strict=False), 1):
        if before != after:
            return after == before + 1 and set(key[level:]) <= {1}
    return len(key) > len(last)


def is_within(key: Key, parent: Key) -> bool:
    """4.2.1 is within 4.2 and 4, and not within itself."""
    return key[: len(parent)] == parent != key


def split_range(text: str) -> tuple[str, Range | None]:
    """A title, and the paragraphs that it says it covers: `Couples 77100 - 77114`, `Child 77009`."""
    if not text[-2:].rstrip(")")[-1:].isdigit():
        return text, None
    found = _STATED_RANGE.search(text, max(0, len(text) - 36))
    if found is None or _YEARS.fullmatch(found["first"] or "") or _CITING.search(text[: found.start()][-12:]):
        return text, None
    first, last = key_of(found["first"] or found["only"]), key_of(found["last"] or found["only"])
    if last < first and len(found["last"]) < len(found["first"]) - 1:
        return text, None  # The part of a standard, as in 13141-6.
    # "P4087 - 4099" leaves out what the two ends share.
    return text[: found.start()].rstrip(), Range(first, first[: max(0, len(first) - len(last))] + last)


def division_of(title: str) -> Division | None:
    """`Appendix 2 - Rates` is one; `Appendix 2 gives the rates` is not."""
    found = _DIVISION.match(title)
    return Division(found["kind"].lower(), found["number"] or "") if found else None
