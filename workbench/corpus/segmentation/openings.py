"""What the start of a line may open: a division, a schedule, a section or a subsection. Its place settles it."""

import re
from functools import cache
from typing import NamedTuple

from workbench.corpus.languages.numerals import HAN, ROMAN, numerals_of
from workbench.corpus.languages.words import SECTION_LEVELS, Lexicon, Noun, any_of
from workbench.corpus.segmentation.wording import is_title

#: Stands for the word of a section that is printed with a number alone: "5 Entitlement", "203.070 Reporting."
BARE = "number"
#: The CFR's form of number needs no word to be known: 1910.132, 203.104-1.
CODE_NUMBER = r"\d{1,4}\.\d{3,5}(?:[-–]\d{1,4})?"

#: Between a number and what follows it.
_STOP = r"(?:\s?\.?\s?[-–—:]+(?!\d)\s*|\\?\.(?!\d)\s*|\s+|$|(?=[(【（]))"


class Opening(NamedTuple):
    noun: Noun
    #: As it is cited: "5a", "II", "第四条". Empty for a sole "Annex".
    number: str
    #: The line up to its title or its text, and from there on.
    head: str
    rest: str


class Marker(NamedTuple):
    """The number of a subsection or an item."""

    #: The first of its kind: "(1)", "1.", "1", "(a)" or "I.".
    style: str
    number: str
    rest: str


class Openings:
    def __init__(self, lexicon: Lexicon) -> None:
        self.numerals = numerals = numerals_of(lexicon)
        self.nouns = {
            form: noun
            for form, noun in lexicon.nouns.items()
            if noun.level in (*SECTION_LEVELS, "division", "schedule")
        }
        self.bare = Noun("section", BARE, self.nouns["section"].language)
        words = any_of(form for form in self.nouns if "{}" not in form)
        self._worded = re.compile(
            rf"(?P<word>{words})\s*(?P<number>{numerals.any}|[A-Z]\b|\(\d{{1,3}}\)(?=\s))?{_STOP}"
        )
        self._counted = re.compile(
            rf"(?P<number>\d{{1,3}}[a-z]?(?=\.)|{ROMAN}(?=\.)|{numerals.word})\.?\s+(?P<word>{words}){_STOP}"
        )
        self._around = re.compile(
            rf"(?P<before>[^\W\d]{{1,2}}?)\s?(?:{HAN}|\d{{1,5}}(?:-\d\d?)?)\s?(?P<after>[^\W\d]{{1,2}})"
        )
        self._inserted = re.compile(rf"之{HAN}")
        self._bare = re.compile(
            rf"(?P<number>{CODE_NUMBER}|\d{{1,4}}(?:[A-Z]{{1,3}}(?![a-z]))?(?:\.\d{{1,3}})?)(?:{_STOP}|(?=[A-Z][a-z]))"
        )
        number = rf"\d{{1,3}}(?:{numerals.suffix}|\.\d{{1,3}}(?=\)))?"
        self._marker = re.compile(
            rf"(?:[(（](?P<bracketed>{number})[)）]|\((?P<letter>[a-z]|([a-z])\3)\)"
            rf"|(?P<stopped>{number})\\?\.(?!\d)|(?P<roman>{ROMAN})\s?\.(?:\s?[-–—])?|(?P<plain>{number})(?=\s))[\s*_|]*"
        )
        self._repealed = re.compile(
            rf"[\[(（]?{lexicon.pattern('repealed')}(?:[\])）.]*$|[, ][^\])]{{0,120}}[\])]\.?$)|[. …]+$"
        )
        self.notes = re.compile(lexicon.pattern("notes"))
        #: What a sentence has, and a title seldom: a finite verb, or a determiner as its first word.
        self.states = re.compile(rf"^{lexicon.pattern('determiners')}|\b{lexicon.pattern('verbs')}")
        self.closing = re.compile(lexicon.pattern("closing"))
        self._initials = {form[:2].rstrip("{") for form in self.nouns} | {word[:2] for word in lexicon.numbers}
        # "Anlage 1 (zu § 3)", "Appendix A to Part 1910—Forms"
        owner = rf"(?:{lexicon.pattern('of')} {words} ?[A-Z\d][\d.]{{0,12}}\s?){{1,2}}"
        self._owner = re.compile(rf"\([^()]{{3,120}}\)\s*|{owner}(?:[-–—:]+\s*|$)")
        # "SCHEDULE 1 Section 1(2)": the provision that brings it in stands in the margin.
        self._brought_in = re.compile(
            rf"(?=[A-Z])(?:{words}) \d(?:[\dA-Z(), .]|\([a-z]+\)|{lexicon.pattern('joins')})*$"
        )
        joint = rf"\s?(?:[,–—-]|{lexicon.pattern('joins')}|{lexicon.pattern('through')})\s?"
        self._gone = re.compile(rf"(?:(?:{words})\s?)?\d[\w.]{{0,9}}((?:{joint}\d[\w.]{{0,9}}){{1,9}})\.?\s[\[(]\D")
        self._cites = re.compile(rf"(?:{any_of(lexicon.nouns)})\s*[\d(]|[A-Z]{{2,6}}[,.;)]")

    def worded(self, text: str) -> Opening | None:
        """`Article 5 Scope` and `Erster Teil` open something. `Article 5 applies` and `§ 3 Abs. 2` cite it."""
        start = text[:2].lower()
        if (
            start[:1].isalpha()
            and start not in self._initials
            and start[0] not in self._initials
            and start[0] not in "ivx"
        ):
            return None
        text = self._first_of_range(text)
        if (found := self._worded.match(text) or self._counted.match(text)) is None:
            return self._with_word_around(text)
        noun, rest = self.nouns.get(" ".join(found["word"].lower().split())), text[found.end() :]
        if noun and noun.level == "schedule" and (owner := self._owner.match(rest)):
            rest = rest[owner.end() :]
        elif noun and noun.level == "schedule" and found["word"].isupper() and self._brought_in.match(rest):
            rest = ""
        if noun is None or found["word"][0].islower() or not self.starts_afresh(rest):
            return None
        if found[0].rstrip()[-1] not in ".:—–-" and self._cites.match(rest):
            return None
        if found.re is self._counted and noun.level != "division":
            return None
        if not found["number"] and not (
            noun.level == "schedule"
            and found["word"].lower() == noun.name
            and (not rest or rest[0] == "(" or text.isupper())
        ):
            return None
        if noun.level not in SECTION_LEVELS and rest and not is_title(rest.strip("[(.")):
            # In Spain, "Disposición final primera." may have its title and its text in the same line.
            runs_in = noun.level == "schedule" and " " in noun.name and found[0].rstrip().endswith(".")
            if not runs_in:
                return None
        number = self.numerals.plain((found["number"] or "").strip("()"))
        # Mexico types the ordinal sign as a letter: "Artículo 1o.-".
        number = number[0] if re.search(r"\b\do\.\s?-\s*$", found[0]) else number
        return Opening(noun, number, found[0].strip(), rest)

    def numbered(self, text: str) -> Opening | None:
        """A section without a word: `5 Entitlement`, `11 (1) The Minister`, `2.—(1) In this Order`."""
        text = self._first_of_range(text)
        found = self._bare.match(text)
        rest = text[found.end() :] if found else ""
        return (
            Opening(self.bare, found["number"], found[0].strip(), rest) if found and self.starts_afresh(rest) else None
        )

    def marker(self, text: str) -> Marker | None:
        if (found := self._marker.match(text)) is None:
            return None
        styles = {"bracketed": "(1)", "letter": "(a)", "stopped": "1.", "roman": "I.", "plain": "1"}
        name = next(name for name in styles if found[name])
        return Marker(styles[name], found[name], text[found.end() :])

    def is_repealed(self, words: str) -> bool:
        return self._repealed.match(words) is not None

    def starts_afresh(self, rest: str) -> bool:
        """Whether the words after a number are a title or a sentence, and not the rest of one."""
        if rest[:1] == "(" and (marker := self.marker(rest)):
            return marker.rest[:1] != "." and self.starts_afresh(marker.rest[:1])
        return not (rest[:1].islower() or rest.startswith(tuple(",;)%/")))

    def _first_of_range(self, text: str) -> str:
        """Sections that are gone share a line, which has the first one's number: `§§ 21 bis 23 (weggefallen)`."""
        found = self._gone.match(text) if text.endswith(("]", ")")) else None
        if found and (found[0][-2] == "[" or self.is_repealed(text[found.end() - 2 :])):
            return text[: found.start(1)] + text[found.end(1) :]
        return text

    def _with_word_around(self, text: str) -> Opening | None:
        found = None if text.isascii() else self._around.match(text)
        for after in (found["after"], found["after"][:1]) if found else ():
            if found and (noun := self.nouns.get(f"{found['before']}{{}}{after}")):
                end = found.start("after") + len(after)
                end = inserted.end() if (inserted := self._inserted.match(text, end)) else end
                if not text[end : end + 1].startswith(("第", "、", "，", "的", "规", "和", "至")):
                    return Opening(noun, "".join(text[:end].split()), text[:end], text[end:].lstrip())
        return None


def in_a_code(opening: Opening) -> bool:
    """Whether it is a section whose number starts with that of its part, as in the CFR: § 77.1, 203.070."""
    is_dotted = opening.head.startswith("§") and "." in opening.number
    return opening.noun.level == "section" and (is_dotted or re.fullmatch(CODE_NUMBER, opening.number) is not None)


@cache
def openings_of(lexicon: Lexicon) -> Openings:
    return Openings(lexicon)
