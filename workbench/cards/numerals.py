"""Numbers that are written in English words."""

import re
from collections.abc import Iterator

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())}
_VALUES |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6}

_DIGIT = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[ -](?:{_DIGIT}))?|{_SMALL.replace(' ', '|')})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"
#: A smaller number goes on only after a scale: "a hundred and four" is one numeral, and "three and four" are two.
_SCALED = rf"{_SCALE}(?:(?: and)? {_BELOW_100})?"
_NUMERAL = re.compile(rf"\b(?:{_BELOW_100}|{_SCALED})(?: {_SCALED}){{0,4}}")


def find_numerals(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Each numeral of a single-spaced text in lower case, with its value: "twenty-six" is 26, and not 20 and 6."""
    for match in _NUMERAL.finditer(text):
        total = group = 0
        for word in re.split("[ -]", match[0]):
            if word == "hundred":
                group = (group or 1) * 100
            elif word in _SCALES:
                total, group = total + (group or 1) * _SCALES[word], 0
            elif word != "and":
                group += _VALUES[word]
        yield match, total + group
