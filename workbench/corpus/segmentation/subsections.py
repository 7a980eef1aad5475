"""The first-level subsections of a section, told from the items of its lists by their style and their count."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from workbench.corpus.languages.numerals import HAN, in_han
from workbench.corpus.segmentation.lines import Line
from workbench.corpus.segmentation.openings import Marker, Openings
from workbench.corpus.segmentation.wording import is_finished

#: Repealed subsections may be left out. A greater step is to a number in a quotation or a wrapped line.
LONGEST_STEP = 4
#: Columns by which an item is set further in than a subsection, at least.
INSET = 3

#: Each of these is a letter and a Roman numeral, with the numeral that stands next to it in a list.
_ROMAN_NEIGHBOURS = {"i": "(ii)", "v": "(iv)", "x": "(ix)"}
_ITEM = re.compile(rf"[-*\s]*(?:[(（](?:{HAN}|\d{{1,3}})[)）]|(?:{HAN}|\d{{1,3}})[、.．]|<!--)")


def markers_in(lines: Sequence[Line], body: range, inline: str | None, grammar: Openings) -> dict[int, Marker]:
    """By line, the numbers that open the lines of a section, outside its quotations, tables and notes."""
    found = {}
    quoted_to = -1
    for at in body:
        line = lines[at]
        text = inline if at == body.start and inline is not None else line.words
        if at > body.start and text[:1] in ("“", "‘", "«", "„", '"') and at > quoted_to:
            quoted_to = _quotation_end(lines, at, body.stop)
        if at > quoted_to and line.kind in ("", "heading") and (marker := grammar.marker(text)):
            found[at] = marker
    return found


def usual_styles(firsts: Iterable[Marker | None]) -> set[str]:
    """Of the numbers with which a law's sections open: those at least half as common as the commonest."""
    styles = Counter(marker.style for marker in firsts if marker and marker.number in ("1", "a", "I"))
    return {style for style, count in styles.items() if 2 * count >= max(styles.values())}


def numbered_subsections(
    lines: Sequence[Line], body: range, markers: Mapping[int, Marker], usual: Container[str], grammar: Openings
) -> Iterator[tuple[int, Marker]]:
    """A section that opens with a number has subsections of that style. After text, only a usual style counts."""
    opener = markers.get(body.start)
    style = next((marker.style for marker in markers.values() if marker.style in usual), "")
    style = opener.style if opener and not opener.rest[:1].islower() else style
    last: tuple[int, ...] = (0,)
    indent: int | None = None
    seen: set[str] = set()
    own = [(at, marker) for at, marker in markers.items() if marker.style == style]
    for index, (at, marker) in enumerate(own):
        key, line = grammar.numerals.order(marker.number), lines[at]
        if at > body.start:
            step = key[0] - last[0]
            # An inserted one, such as (2a) or (2.1), has the count of the one before it.
            if not 0 <= step <= (LONGEST_STEP if seen else 2) or (
                step == 0 and (len(key) == 1 or marker.number in seen)
            ):
                continue
            coming = (grammar.numerals.order(other.number)[0] for _, other in own[index + 1 : index + 40])
            if (step > 1 and last[0] + 1 in coming) or _is_item(lines, at, marker, indent, step):
                continue
            if style == "(a)" and _is_numeral(lines, at, body, marker, step):
                continue
            indent = line.indent
        last = key
        seen.add(marker.number)
        yield at, marker


def unnumbered_subsections(lines: Sequence[Line], body: range) -> list[tuple[int, Marker]]:
    """In Chinese law each paragraph of an article is one, with its items. A sole paragraph is the article itself."""
    wrapped = any(not is_finished(a.text) and not b.gap for a, b in pairwise(lines[body.start : body.stop]))
    starts = [
        at
        for at in body[1:]
        if lines[at - 1].text.endswith(("。", "。”", "。」"))
        and not (lines[at].mark or _ITEM.match(lines[at].text))
        and (not wrapped or lines[at].gap or lines[at].indent)
    ]
    return [(at, Marker("", in_han(count), "")) for count, at in enumerate([body.start, *starts], 1) if starts]


def _is_item(lines: Sequence[Line], at: int, marker: Marker, indent: int | None, step: int) -> bool:
    """Or a number in a sentence that has wrapped: "subsection / (2) applies"."""
    line, above = lines[at], lines[at - 1]
    if (
        indent is not None
        and line.indent >= indent + INSET
        and line.page == above.page
        and (step != 1 or not is_finished(above.text) or above.text.endswith((":", "—")))
    ):
        return True
    wrapped = line.gap == 0 and not is_finished(above.text) and len(above.text) > 40
    if marker.rest[:1].islower() or marker.rest.startswith(tuple(",;)")):
        return wrapped or marker.style != "(a)" or indent is None
    # "am / 1. Januar"
    return (
        wrapped and marker.style in ("1.", "1") and above.text.rpartition(" ")[2].islower() and above.text[-1].isalpha()
    )


def _is_numeral(lines: Sequence[Line], at: int, body: range, marker: Marker, step: int) -> bool:
    """After (h), an (i) may be the next subsection or the first item of a list. In a list, a (ii) follows it."""
    if set(marker.number) - set("ivx"):
        return False
    if step != 1:
        return True
    direction = 1 if marker.number == "i" else -1
    for other in range(at + direction, at + 40 * direction, direction):
        if other in body and lines[other].words.startswith("(") and not lines[other].words[1:2].isupper():
            return lines[other].words.startswith(_ROMAN_NEIGHBOURS.get(marker.number, "("))
    return False


def _quotation_end(lines: Sequence[Line], start: int, stop: int) -> int:
    """The last line of text that an amendment quotes, or `start` if the quotation is not closed soon."""
    opens = lines[start].words[0]
    closes = {"“": "”", "‘": "’", "«": "»", "„": "“"}.get(opens, opens)
    if closes in lines[start].words[1:]:
        return start
    ends = (at for at in range(start + 1, min(stop, start + 200)) if lines[at].words.rstrip(" .;,").endswith(closes))
    return next(ends, start)
