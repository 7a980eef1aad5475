"""The numbers of provisions, however they are written: 5, 5a, 5 bis, 5.1, L1234-5, 1er, V, primero, 五."""

import re
from functools import cache

from workbench.corpus.languages.words import Lexicon, any_of

HAN = "[〇零一二三四五六七八九十百千]{1,8}"
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"
#: After 1 in French, and after any number in Spanish.
_ORDINAL_SIGN = r"(?:(?<=[1I])(?:er|ère|re)\b|\.?[ºª°])"
_HAN_DIGITS = "〇一二三四五六七八九"
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000}
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Numerals:
    def __init__(self, lexicon: Lexicon) -> None:
        self._values = {word.rstrip("*"): value for word, value in lexicon.numbers.items()}
        self._stems = re.compile("|".join(sorted(self._values, key=len, reverse=True)))
        self.inserted = lexicon.words("inserted")
        # In German, "2 bis 4" is a range, and "2 bis zum" is "until".
        goes_on = rf"\s*[(§]?\s?\d|\s+{lexicon.pattern('until')}"
        latin = rf"(?:(?: (?=[a-z]+(?!{goes_on})\b|[A-Z][A-Za-z]+(?:[.,:;-]|$| de)))?{any_of(self.inserted)})"
        self.suffix = rf"(?:{latin}|(?:[a-z]{{1,2}}|[A-Z]{{1,3}})(?![A-Za-zÀ-ÿ]))"
        #: Ordinals and other numbers in words. Tens and ones may be two words or one: "vigésima primera".
        self.word = rf"(?:(?i:{self._stems.pattern})[ao] ?)?{any_of(lexicon.numbers)}"
        further = rf"[.\-–‑]\d{{1,5}}{self.suffix}?"
        self.arabic = rf"(?:[LRD]\.? ?)?\d{{1,5}}(?:{_ORDINAL_SIGN}|{self.suffix})?(?:{further}){{0,4}}(?!\d)"
        self.any = rf"(?:{self.arabic}|(?:{ROMAN}(?:er|[A-Z]|\.\d)?\b|{self.word})(?: {any_of(self.inserted)})?)"

    def plain(self, number: str) -> str:
        """As it is cited: "1er" and "primero" are 1, and "L. 12–3" is L12-3."""
        number = re.sub(rf"{_ORDINAL_SIGN}|(?<=^[LRD])\.? ?", "", number).replace("–", "-").replace("‑", "-")
        if number[:1].isalpha() and (stems := self._stems.findall(number.lower())):
            return " ".join([str(sum(map(self._values.__getitem__, stems))), *set(number.split()) & {*self.inserted}])
        return number

    def key(self, number: str) -> str:
        """One spelling for comparison, in which Roman and Chinese numerals are digits."""
        number = re.sub(HAN, lambda found: str(_han_value(found[0])), self.plain(number)).replace("之", "-")
        if re.fullmatch(ROMAN, number):
            return str(roman_value(number))
        return re.sub(r"[^0-9a-z.-]", "", number.lower()).strip(".")

    def order(self, number: str) -> tuple[int, ...]:
        """Sorts 5, 5a, 5b and 6, and 5, 5 bis, 5 ter and 6."""
        parts = re.findall(r"\d{1,9}|[a-z]+", self.key(number))
        return tuple(int(part) if part.isdigit() else self._place(part) for part in parts) or (0,)

    def _place(self, letters: str) -> int:
        if letters in self.inserted:
            return self.inserted.index(letters) + 1
        # UK laws put 5ZA before 5A, and US laws put (aa) after (z).
        return ord(letters[0]) - ord("a") + 1 + 26 * (len(letters) > 1 and len(set(letters)) == 1)


@cache
def numerals_of(lexicon: Lexicon) -> Numerals:
    return Numerals(lexicon)


def roman_value(number: str) -> int:
    values = [_ROMAN_DIGITS[letter] for letter in number.upper()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def in_han(number: int) -> str:
    """Below 100 in Chinese numerals, and in digits from there on."""
    tens, ones = divmod(number, 10)
    if tens > 9:
        return str(number)
    return _HAN_DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _HAN_DIGITS[ones] * (ones > 0)


def _han_value(number: str) -> int:
    total = digit = 0
    for character in number.replace("零", "〇"):
        if character in _HAN_POWERS:
            total, digit = total + (digit or 1) * _HAN_POWERS[character], 0
        else:
            digit = 10 * digit + _HAN_DIGITS.index(character)
    return total + digit
