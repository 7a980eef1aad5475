"""Abbreviations that a corpus defines itself, as in "standard minimum guarantee (SMG)"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

#: Capitals in brackets, perhaps quoted or plural: (SMG), ("FSRA"), (DMs), (DoS).
_BRACKETED = re.compile(r"""\((?:the )?(?:["']|“|‘)?([A-Z][A-Za-z]{0,6}[A-Z])s?(?:["']|”|’)?\)""".encode())
_WORD = re.compile(r"[^\W\d_]+(?:['’]s)?|[^\s\-–/\"“”]")
#: Words that a long form may hold without giving a letter.
_SMALL_WORDS = {"of", "for", "and", "the", "to", "in", "on", "or", "&"}
#: Bytes before the bracket that can hold eight words and the indent of a wrapped line.
_REACH = 200


class Abbreviation(NamedTuple):
    short: str
    long: str


def find_abbreviations(text: bytes) -> Iterator[Abbreviation]:
    """Each definition in UTF-8 text, in order. Only initials count: a looser rule finds wrong meanings."""
    for match in _BRACKETED.finditer(text):
        before = text[max(0, match.start() - _REACH) : match.start()].decode(errors="ignore")
        # "JSA(IB)" and "R(IS)" are names with a bracket in them.
        if before[-1:].isspace() and (long := _long_form(match[1].decode(), before)):
            yield Abbreviation(match[1].decode(), long)


def _long_form(short: str, before: str) -> str:
    letters = list(short.casefold())
    for match in reversed(list(_WORD.finditer(before))):
        word = match[0].casefold()
        if word[0] == letters[-1] and not (len(letters) == 1 and word in _SMALL_WORDS):
            letters.pop()
            if not letters:
                return " ".join(before[match.start() :].split()).rstrip('"”')
        elif word not in _SMALL_WORDS or len(letters) == len(short):
            break
    return ""
