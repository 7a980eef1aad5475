"""Whether the quotations, figures, dates and names in a text stand in its source.

These checks catch invention. They do not show that a text is a true account of the source.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from workbench.cards.numerals import find_numerals
from workbench.cards.quantities import wrong_quantities

#: A single word would be found almost anywhere.
FEWEST_QUOTED_WORDS = 2

_TYPOGRAPHY = str.maketrans("‘’“”–—‑", "''\"\"---")
_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_WORD = re.compile(r"[^\W\d_]+")
#: Capitalised words in a row, which may hold "of" or "for", as in Isle of Man.
_NAME = re.compile(r"\b[A-Z][^\W\d_]+(?: (?:of |for |and )?[A-Z][^\W\d_]+)*")
_SENTENCE_START = re.compile(r"(?:^|[.:;?!]\s|[\"“‘(])\s*$")
_MONTHS = "January|February|March|April|May|June|July|August|September|October|November|December"
_MONTH_NUMBERS = {name.casefold(): number for number, name in enumerate(_MONTHS.split("|"), 1)}
_DATE_FORMS = [
    re.compile(rf"\b(?P<day>\d\d?)(?:st|nd|rd|th)?\s+(?:of\s+)?(?P<month>{_MONTHS}),?\s+(?P<year>\d{{4}}|\d\d)\b"),
    re.compile(rf"\b(?P<month>{_MONTHS})\s+(?P<day>\d\d?)(?:st|nd|rd|th)?,?\s+(?P<year>\d{{4}})\b"),
    re.compile(r"\b(?P<day>\d\d?)(?P<mark>[./])(?P<month>\d\d?)(?P=mark)(?P<year>\d{4}|\d\d)\b"),
    re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b"),
]
#: "May" is more often a verb.
_MONTH = re.compile(rf"\b(?!May)(?:{_MONTHS})\b")
#: "One" and "two" need no support in the source: "one" is often a pronoun, and "two" may stand for "both" or "twice".
#: They do need it before a unit of time or a scale, as in "two weeks" and "one hundred".
_LOOSE_NUMERAL = re.compile(r"(?:one|two)(?![ -](?:hour|day|week|month|year|hundred|thousand|million))")
#: A word that opens a sentence is taken for a name where it is given as the source of what follows.
_REPORTING = re.compile(r" (?:says|said|states|reports|confirms|advises|recommends)\b")
_PLAIN_SUBJECTS = re.compile("It|This|That|Also|Only|Text|Unit|Rule|Note|Passage|Paragraph|Section|Chapter|Guidance")


def find_quotation(quotation: str, text: str) -> tuple[int, int] | None:
    """Where the text has those words, as character offsets.

    Spacing, case and the style of quotes do not count, nor do marks or dots that were put around the words.
    """
    wanted = _packed(quotation)
    return _place(wanted, text) or _place(wanted.strip("\"'.,;:…"), text)


def _place(wanted: str, text: str) -> tuple[int, int] | None:
    packed = _packed(text)
    start = packed.find(wanted) if wanted else -1
    while start >= 0:
        marks = list(islice(re.finditer(r"\S", text), start, start + len(wanted)))
        first, end = marks[0].start(), marks[-1].end()
        # "6 weeks" is not a quotation of "26 weeks". A footnote's number may follow a word.
        if not (_joined(text, first) or _joined(text, end)):
            return first, end
        start = packed.find(wanted, start + 1)
    return None


def whole_words(text: str, start: int, end: int) -> str:
    """That part of the text, widened where it would begin or end within a word, so that `find_quotation` finds it."""
    while _joined(text, start):
        start -= 1
    while _joined(text, end):
        end += 1
    return text[start:end]


def is_too_short(quotation: str, text: str) -> bool:
    """Whether a quotation points at no place in particular. All of a text is never too little."""
    return len(quotation.split()) < max(1, min(FEWEST_QUOTED_WORDS, len(text.split())))


class Source:
    """The texts that something may rest on."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = unicodedata.normalize("NFKC", "\n".join(texts))

    def lacks(self, text: str) -> list[str]:
        """The dates, figures and names in `text` that the source does not have, as `text` writes them."""
        return list(dict.fromkeys(self.lacks_quantities(text) + self.lacks_names(text)))

    def lacks_quantities(self, text: str) -> list[str]:
        """Those of `lacks_figures`, or else the figures in another unit: 28 days supports neither 28 weeks nor £28."""
        return self.lacks_figures(text) or wrong_quantities(unicodedata.normalize("NFKC", text), self._text)

    def lacks_figures(self, text: str) -> list[str]:
        """Dates, and figures whatever their units. 6.4.16 supports 6 April 2016, "four" 4, and 10,000 10000."""
        text, lacking = unicodedata.normalize("NFKC", text), []
        for form in _DATE_FORMS:
            lacking += [match[0] for match in form.finditer(text) if _date(match) not in self._dates]
            text = form.sub(" ", text)
        lacking += [figure for figure in _FIGURE.findall(text) if _plain(figure) not in self._figures]
        lacking += [month for month in _MONTH.findall(text) if not self._has_word(month)]
        for numeral, value in find_numerals(_folded(text)):
            if str(value) not in self._figures and not _LOOSE_NUMERAL.match(numeral.string, numeral.start()):
                lacking.append(numeral[0])
        return list(dict.fromkeys(lacking))

    def lacks_names(self, text: str) -> list[str]:
        """Names only. Initials support the name that they stand for, and the other way round."""
        text, lacking = unicodedata.normalize("NFKC", text), []
        for match in _NAME.finditer(text):
            words = [word for word in match[0].split() if word[0].isupper()]
            opens = not words[0].isupper() and _SENTENCE_START.search(text, max(0, match.start() - 4), match.start())
            if len(words) == 1 and _REPORTING.match(text, match.end()) and not _PLAIN_SUBJECTS.fullmatch(words[0]):
                opens = None
            # A sentence's first word has its capital whether or not it is part of a name.
            if not (self._has_name(words) or (opens and self._has_name(words[1:]))):
                lacking.append(match[0])
        return list(dict.fromkeys(lacking))

    def _has_name(self, words: list[str]) -> bool:
        if not words or (self._has_word(words[0]) and self._has_name(words[1:])):
            return True
        runs = range(2, min(len(words), 6) + 1)
        return any(_initials(words[:n]) in self._capitals and self._has_name(words[n:]) for n in runs)

    def _has_word(self, word: str) -> bool:
        folded = word.casefold()
        if not self._words.isdisjoint((folded, folded + "s", folded.removesuffix("s"))):
            return True
        if folded in _MONTH_NUMBERS:
            return any(month == _MONTH_NUMBERS[folded] for _, month, _ in self._dates)
        return word.isupper() and any(word in _initials(name.split()) for name in _NAME.findall(self._line))

    @cached_property
    def _line(self) -> str:
        return " ".join(self._text.split())

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._line.casefold()))

    @cached_property
    def _capitals(self) -> str:
        return " ".join(re.findall(r"[A-Z]{2,}", self._line))

    @cached_property
    def _dates(self) -> set[tuple[int, int, int]]:
        return {_date(match) for form in _DATE_FORMS for match in form.finditer(self._line)}

    @cached_property
    def _figures(self) -> set[str]:
        written = {_plain(figure) for figure in _FIGURE.findall(self._line)}
        spelt = {str(value) for _, value in find_numerals(_folded(self._line))}
        dated = {f"{part}" for day, _, year in self._dates for part in (day, 1900 + year, 2000 + year)}
        return written | spelt | dated


def _packed(text: str) -> str:
    """Lower case without white space. Each other character stays one character, so offsets map back to the text."""
    return "".join(text.split()).translate(_TYPOGRAPHY).replace("İ", "i").lower()


def _folded(text: str) -> str:
    return " ".join(text.split()).translate(_TYPOGRAPHY).replace("\u2010", "-").casefold()


def _joined(text: str, offset: int) -> bool:
    pair = text[max(0, offset - 1) : offset + 1]
    return len(pair) == 2 and (pair.isdigit() or (pair.isascii() and pair.isalpha()))


def _plain(figure: str) -> str:
    whole, _, fraction = figure.replace(",", "").partition(".")
    return f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip(".")


def _date(match: re.Match[str]) -> tuple[int, int, int]:
    """Day, month and the year within its century, which is all that 6.4.16 states."""
    month = _MONTH_NUMBERS.get(match["month"].casefold()) or int(match["month"])
    return int(match["day"]), month, int(match["year"]) % 100


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words if word[0].isupper())
