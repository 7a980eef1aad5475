"""The numbers of provisions, as XML prints them or leaves them to be counted."""

import re

from lxml import etree

from workbench.corpus.readers.flow import numeral

#: The number with which a heading begins: "§ 100.1 Scope", "PART 5—FEES", "203.104-1 Definitions".
_IN_HEADING = re.compile(
    r"(§§ ?\S+(?: ?(?:[-–—]|through|and) ?\d\S*)?|§ ?\S+|\d[\w.()–-]*"
    r"|(?i:(?:sub)?(?:title|chapter|part)|appendix|annex) (?:\d[\w.]*|[A-Z]{1,6}\b))[ —–:-]*(.*)"
)
#: One number, perhaps after a word or a sign: "Art. 1er.", "§ 5a", "Sec. (2)", "Art. 3 bis", "[§ 7.".
_SINGLE = re.compile(r"\D*?(?:\b([A-Z])\.? ?)?(\d(?:[\w.:–-]*\w)?)(?:[ .]+([a-z]|bis|ter|quater|[a-z]+ies)\b)?[^\w(]*")
_MARKER = re.compile(r"\s*(?:\(\w{1,5}\)|\w{1,3}[.)°]\s)")
_STYLES = {"alpha": "a", "alphaupper": "A", "roman": "i", "romanupper": "I", "arabic": "1"}
_DECORATIONS = {"parens": "({})", "parenright": "{})", "brackets": "[{}]", "colon": "{}:", "none": "{}"}


def split_heading(heading: str) -> tuple[str, str]:
    """A heading's number, or nothing, and its other words."""
    match = _IN_HEADING.fullmatch(heading)
    return (match[1], match[2]) if match else ("", heading)


def bare(number: str) -> str:
    """As it is cited: "Art. 1er." is 1, and "(3 bis)" is 3bis. A range of numbers stays as printed."""
    # gesetze-im-internet.de puts this before a range of repealed sections.
    number = number.removeprefix("(XXXX) ")
    if "§§" in number:
        return number[number.index("§§") :]
    if not (match := _SINGLE.fullmatch(number)):
        return number.strip("()[]. ") if len(number.split()) == 1 else number
    return (match[1] or "") + re.sub(r"^1(?:er|re|[º°o])$", "1", match[2]).replace("–", "-") + (match[3] or "")


def counted(item: etree._Element, place: int) -> str:
    """The number of the item at a one-based place in its list. Empty if its text begins with one."""
    parent = item.getparent()
    if parent is None or _MARKER.match(next((str(text) for text in item.itertext() if text.strip()), "") + " "):
        return ""
    start = parent.get("start", "")
    place += int(start) - 1 if start.isdecimal() and len(start) < 9 else 0
    if symbol := re.fullmatch(r"(\W*)(\w)(\W*)", parent.get("symbol", "")):
        return symbol[1] + numeral(place, symbol[2] if symbol[2] in "aAiI" else "1") + symbol[3]
    number = item.get("NumberOverride") or numeral(place, _STYLES.get(parent.get("Type", "").lower(), "1"))
    form = _DECORATIONS.get(parent.get("Decoration", "").lower(), "{}.")
    return form.format(number) if number.isalnum() else number
