"""Figures together with their units of measure, so that "28 days" does not support "28 weeks" or "£28".

Runs and trials name the version of their checks, so a change to what passes here needs a new version of each.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from workbench.cards.numerals import find_numerals

#: Each unit, with the ways in which it is written after a figure, in lower case.
UNITS = {
    "%": "%|per ?cent",
    "percentage point": "percentage points?",
    "£": "£|gbp|pounds? sterling",
    "$": r"\$|usd|dollars?",
    "€": "€|eur|euros?",
    "¥": "¥|jpy|yen",
    "₹": "₹|inr|rupees?",
    "dirham": "aed|dirhams?",
    "penny": "p|pence|penny",
    "cent": "cents?",
    "second": "seconds?|secs?",
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?",
    "working day": "(?:working|business)[ -]days?",
    "day": "days?",
    "night": "nights?",
    "week": "weeks?|wks?",
    "fortnight": "fortnights?",
    "month": "months?",
    "year": "years?|yrs?|annum|birthday",
    "millimetre": "mm|millimet(?:re|er)s?",
    "centimetre": "cm|centimet(?:re|er)s?",
    "metre": "m|met(?:re|er)s?",
    "kilometre": "km|kilomet(?:re|er)s?",
    "inch": "inch(?:es)?",
    "foot": "ft|foot|feet",
    "yard": "yards?",
    "mile": "miles?",
    "milligram": "mg|milligrams?",
    "gram": "grams?",
    "kilogram": "kg|kilos?|kilograms?",
    "pound": "lbs?|pounds?",
    "tonne": "tons?|tonnes?",
    "litre": "lit(?:re|er)s?",
    "gallon": "gallons?",
    "degree": "°[cf]?|degrees?",
}
#: How else a unit is written before its figure.
_BEFORE = r"[£$€¥₹]|\b(?:gbp|usd|eur|jpy|inr|aed|aged?(?: of)?)"
_SCALES = {"thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
#: Words that neither describe a unit, as "consecutive" does in "28 consecutive days", nor are counted by a figure.
_SMALL_WORDS = (
    "a|an|and|as|at|by|does|each|every|for|from|has|if|in|is|its|less|of|on|or|per|plus|the|this|to|unless|was"
)

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_UNIT = rf"(?:{'|'.join(UNITS.values())})(?![a-z])"
_QUANTITY = re.compile(
    rf"(?:(?P<before>{_BEFORE}) ?|(?<![a-z\d]))(?P<number>{_NUMBER})(?: ?(?P<scale>{'|'.join(_SCALES)})\b)?"
    # The rest is only looked at, because each figure of "13, 26 or 52 weeks" takes the unit at its end.
    rf"(?=(?P<rest>(?:st|nd|rd|th)?(?: ?\({_NUMBER}\)|\))?"
    rf"(?:(?:(?:, {_NUMBER}){{0,9}},? ?(?:to|or|and|-) ?{_NUMBER})?[ -]?(?:or (?:more|fewer|less) )?"
    rf"(?:(?!(?:{_SMALL_WORDS}) )[a-z]{{3,}} ){{0,2}}?(?P<after>{_UNIT})"
    rf"| (?!(?:{_SMALL_WORDS})\b)(?P<counted>[a-z]+s|people|children)\b)?"
    rf"(?:(?: (?:a|an|per|each|every) | ?/ ?)(?P<per>{_UNIT})| (?P<adverb>{'|'.join(_ADVERBS)})\b)?))"
)
_MENTION = re.compile(rf"(?<![a-z]){_UNIT}|\baged?\b")
#: The number of a list's item counts nothing.
_ITEM = re.compile(r"^[ \t]*\(?\d+(?:\.\d+)*[.)](?=\s)", re.MULTILINE)
_ARTICLE = re.compile(rf"\ban? (?={_UNIT})")


class _Quantity(NamedTuple):
    written: str
    value: Decimal
    #: Empty for a bare figure.
    unit: str
    #: The "week" of "£40 a week".
    per: str
    #: Whether a plural that is no known unit follows, as in "40 claimants".
    counts: bool


def wrong_quantities(text: str, source: str) -> list[str]:
    """The figures of `text` whose unit `source` does not give them, with that unit and in lower case.

    >>> wrong_quantities("It is £40 for 28 weeks.", "Pay £40 for 28 days.")
    ['28 weeks']
    """
    wanted = [quantity for quantity in _quantities(_in_figures(text)) if quantity.unit or quantity.counts]
    if not wanted:
        return []
    source = _in_figures(_ITEM.sub(" ", source))
    stated = list(_quantities(source))
    rest = source
    for quantity in stated:
        rest = rest.replace(quantity.written, " ") if quantity.unit else rest
    apart = {_unit(mention) for mention in _MENTION.findall(rest)}
    apart |= {unit for adverb, unit in _ADVERBS.items() if adverb in rest}
    # "A week" is one week.
    stated += _quantities(" ; ".join(f"1 {source[m.end() : m.end() + 20]}" for m in _ARTICLE.finditer(source)))
    return list(dict.fromkeys(each.written for each in wanted if not _is_supported(each, stated, apart)))


def _is_supported(wanted: _Quantity, stated: list[_Quantity], apart: set[str]) -> bool:
    """`apart` are the units that the source names away from any figure, as the head of a table's column does."""
    same = [each for each in stated if each.value == wanted.value]
    if not wanted.unit:
        # An age is often written bare: "turning 16 ends the award".
        return not same or any(each.unit in ("", "year") for each in same)
    if not any(each.unit for each in same):
        return wanted.unit in apart and any(not each.counts for each in same)
    return any(
        (each.unit == wanted.unit or {each.unit, wanted.unit} == {"£", "pound"})
        and (wanted.per in ("", each.per) or (not each.per and wanted.per in apart))
        for each in same
    )


def _quantities(text: str) -> Iterator[_Quantity]:
    for match in _QUANTITY.finditer(text):
        before, after = _unit(match["before"]), _unit(match["after"])
        value = Decimal(match["number"].replace(",", "")) * _SCALES.get(match["scale"], 1)
        if before and match["rest"].startswith("m") and after == "metre":
            value *= _SCALES["million"]
        # "Aged 6 months" is in months, and "£40 or 28 days" is still £40.
        unit = after if after and before in ("", "year") else before
        per = _unit(match["per"]) or _ADVERBS.get(match["adverb"], "")
        rest = match["rest"] if per or not before or unit != before else ""
        yield _Quantity(match[0] + rest, value, unit, per, bool(match["counted"]))


def _unit(written: str | None) -> str:
    if not written:
        return ""
    if written.startswith("age"):
        return "year"
    return next(unit for unit, forms in UNITS.items() if re.fullmatch(forms, written))


def _in_figures(text: str) -> str:
    """One line in lower case, with "twenty-six" as 26. The word in "2 million" stays."""
    # Emphasis, and the plus of "28+ weeks", would part a figure from its unit.
    text = re.sub(r"[*_]|(?<=\d)\+(?= ?[^\W\d])", "", text)
    text = re.sub("[\u2010-\u2014]", "-", " ".join(text.split()).casefold())
    for match, value in reversed(list(find_numerals(text))):
        if match[0] not in _SCALES:
            text = f"{text[: match.start()]}{value}{text[match.end() :]}"
    return text
