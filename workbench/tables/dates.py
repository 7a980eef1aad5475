"""Dates as people write them, read without a guess."""

import re
from datetime import date

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_TIME = re.compile(r"(?:T|,?\s+)\d{1,2}:\d\d.*$")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")


def parse_date(text: str) -> str:
    """ISO 8601 at the precision given: `2025`, `2025-04` or `2025-04-30`. A time of day is left off.

    Raises `ValueError` with a predicate for a message, such as "is ambiguous: ...".
    """
    written = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _TIME.sub("", text))
    parts = _PART.findall(written.lower())
    numbers = [number for number, _ in parts if number]
    months = [_month(word) for _, word in parts if word and word != "of"]
    years = [number for number in numbers if len(number) == 4]
    rest = [int(number) for number in numbers if len(number) <= 2]
    if len(years) != 1 or len(rest) != len(numbers) - 1 or len(months) > 1 or len(months + rest) > 2:
        raise ValueError("is not a date with a year of four digits")
    if len(rest) == 2 and numbers[0] != years[0]:
        if rest[0] != rest[1] and max(rest) <= 12:
            raise ValueError("is ambiguous: the day or the month may come first")
        rest.sort()
    fields = [int(years[0]), *months, *rest]
    try:
        day = date(*[*fields, 1, 1][:3])
    except ValueError:
        raise ValueError("is not a day of the calendar") from None
    return "-".join(day.isoformat().split("-")[: len(fields)])


def _month(word: str) -> int:
    for number, name in enumerate(_MONTHS, 1):
        if len(word) >= 3 and name.startswith(word):
            return number
    raise ValueError("is not a date")
