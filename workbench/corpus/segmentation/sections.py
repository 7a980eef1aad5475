"""Finds a law's schedules, divisions and sections in its text, where no markup states them.

Each word for a section, and the bare number, proposes the lines that it opens. The best sequence through each is
kept, and the one with the most sections over text wins: in an EU act that is "Article", and "Section" is a division.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, pairwise
from statistics import median

from workbench.corpus.languages.words import SECTION_LEVELS
from workbench.corpus.segmentation.candidates import find_schedules, may_open, runs_on, worded_openings
from workbench.corpus.segmentation.lines import Line
from workbench.corpus.segmentation.numbering import OPENS_LINE, RUNS_ON, Number, best_sequence
from workbench.corpus.segmentation.openings import BARE, CODE_NUMBER, Opening, Openings, in_a_code
from workbench.corpus.segmentation.schemes import SECTIONS
from workbench.corpus.segmentation.wording import ends_sentence, is_finished, is_title

#: Added to the score of a line that is not marked as a heading, where most sections are.
NOT_MARKED = -1.2
#: Of sections with a bare number, the share that must have a subsection (1). Otherwise they are a manual's paragraphs.
LEAST_DIVIDED = 0.15
#: Characters. Where the usual "Section" is longer, it is a chapter of a handbook, with headings of its own.
LONGEST_USUAL_SECTION = 8000
#: So many paragraphs with serial numbers make a manual.
SERIAL_PARAGRAPHS = 10

_SERIAL_PARAGRAPH = re.compile(r"(?:[A-Z]{1,3}\d{4,6}|\d{5,6})\s+[A-Z]")
_MANUAL_PARAGRAPH = re.compile(r"(?:[A-Z]{0,2}\d{1,3}(?:\.\d{1,3})+\.?|[A-Z]{1,3}\d{4,6}|\d{5,6})\s+[A-Z(“\"]")
_CODE_NUMBER = re.compile(CODE_NUMBER)
_LEADER = re.compile(r"(?:\. ?){4,}\s*\d+$")


def find_openings(lines: Sequence[Line], grammar: Openings) -> tuple[dict[int, Opening], range]:
    """By line, all that opens a provision, and the lines that list the sections. Nothing, unless the text is a law."""
    if _is_serial_manual(lines, grammar):
        return {}, range(0)
    worded = worded_openings(lines, grammar)
    schedules = find_schedules(lines, worded)
    bounds = pairwise([0, *schedules, len(lines)])
    body, *others = (_Stretch(lines, range(start + bool(start), stop), worded, grammar) for start, stop in bounds)
    if not (found := body.sections()):
        return {}, range(0)
    if others and in_a_code(found[min(found)]):
        # Its appendices stand between its sections.
        body, others = _Stretch(lines, range(len(lines)), worded, grammar), []
        found = body.sections() or found
    listed = body.contents(found)
    found = body.divisions(found, listed) | found
    for stretch in others:
        sections = stretch.sections()
        found |= stretch.divisions(sections, listed) | sections
    return dict(sorted((found | {at: worded[at] for at in schedules}).items())), listed


def _is_serial_manual(lines: Sequence[Line], grammar: Openings) -> bool:
    """Paragraphs such as 77031 with no section before them. Manuals are long, and this spares them the search."""
    serial = (at for at, line in enumerate(lines) if _SERIAL_PARAGRAPH.match(line.text))
    found = list(islice(serial, SERIAL_PARAGRAPHS))
    if len(found) < SERIAL_PARAGRAPHS:
        return False
    before = (grammar.worded(line.words) or grammar.marker(line.words) for line in lines[: found[0]])
    return not any(
        each.noun.level in SECTION_LEVELS if isinstance(each, Opening) else each[:2] == ("(1)", "1")
        for each in before
        if each
    )


class _Stretch:
    """The body of a document, or one of its schedules."""

    def __init__(self, lines: Sequence[Line], span: range, worded: Mapping[int, Opening], grammar: Openings) -> None:
        self.lines, self.span, self.grammar = lines, span, grammar
        self.worded = {at: worded[at] for at in span if at in worded}
        self.paragraphs = [at for at in span if not lines[at].mark and _MANUAL_PARAGRAPH.match(lines[at].text)]
        self.entries: dict[str, list[int]] = {}

    def sections(self) -> dict[int, Opening]:
        by_word: dict[str, dict[int, Opening]] = defaultdict(dict)
        for at, opening in self.worded.items():
            if opening.noun.level in SECTION_LEVELS:
                by_word[opening.noun.name][at] = opening
        for at in self.span:
            line = self.lines[at]
            if line.words[:1].isdigit() and may_open(self.lines, at) and (bare := self.grammar.numbered(line.words)):
                by_word["code" if _CODE_NUMBER.fullmatch(bare.number) else BARE][at] = bare
        readings = [self._sequence(word, found) for word, found in by_word.items() if self._may_be_law(word, found)]
        return max(filter(self._is_law, readings), key=lambda found: len(self._with_text(found)), default={})

    def contents(self, sections: Mapping[int, Opening]) -> range:
        first = min(sections)
        entries = [at for at in self.entries.get(sections[first].noun.name, ()) if at < first]
        # A list of the divisions ends where its first entry comes again.
        front = [at for at, opening in self.worded.items() if at < first and opening.noun.level == "division"]
        names = [(self.worded[at].noun.name, self.worded[at].number) for at in front]
        again = [at for at, name in zip(front[1:], names[1:], strict=True) if name == names[0]]
        if again and not any(
            len(line.text) > 150 or line.text.endswith((":", "。")) for line in self.lines[front[0] : again[-1]]
        ):
            return range(min(front[0], *entries[:1], again[-1]), again[-1])
        return range(entries[0], entries[-1] + 1) if len(entries) > 2 else range(0)

    def divisions(self, sections: Mapping[int, Opening], listed: range) -> dict[int, Opening]:
        """Those with a section below them, before any sentence of the section above has gone on."""
        own = {opening.noun.name for opening in sections.values()}
        found = {}
        for at, opening in self.worded.items():
            is_division = opening.noun.level == "division" or (
                opening.noun.level in ("article", "section")
                and own
                and opening.noun.name not in own
                and (not opening.rest or is_title(opening.rest))
                and any(below in sections for below in range(at + 1, at + 5))
                and not self.lines[at].words.endswith((").", ")"))
            )
            if is_division and at not in listed and not runs_on(self.lines, at):
                found[at] = opening._replace(noun=opening.noun._replace(level="division"))
        return found

    def _may_be_law(self, word: str, found: Mapping[int, Opening]) -> bool:
        """Under "Section 1" a manual has paragraphs 1.1 and 1.2. A bare number needs subsections to be a section."""
        if word != BARE:
            return len(found) >= sum(at not in found for at in self.paragraphs)
        return sum(self._is_divided(at, opening) for at, opening in found.items()) > (self.span.start == 0)

    def _sequence(self, word: str, found: Mapping[int, Opening]) -> dict[int, Opening]:
        lines, with_text = self.lines, self._with_text(found)
        last = {found[at].number: at for at in found if at in with_text or self.grammar.is_repealed(found[at].rest)}
        entries = {at for at in found if at not in with_text and last.get(found[at].number, 0) > at}
        self.entries[BARE if word == "code" else word] = sorted(entries)
        styled = 2 * sum(lines[at].kind == "heading" for at in with_text) > len(with_text)
        alone = 4 * sum(not found[at].rest for at in with_text) > 3 * len(with_text)
        numbers = []
        for at, opening in found.items():
            # Where numbers stand alone on their lines, "Article 3(2) TFEU provides ..." only cites one.
            cites = alone and not lines[at].mark and lines[at].words.startswith(opening.head + "(")
            if at not in entries and not cites and not _LEADER.search(opening.rest[-40:]):
                weight = OPENS_LINE + RUNS_ON * runs_on(lines, at) + NOT_MARKED * (styled and not lines[at].mark)
                key = self.grammar.numerals.order(opening.number)
                if word == BARE and "." in opening.number:
                    # In Canada the part after the stop is a fraction: 5.11 lies between 5.1 and 5.2.
                    key = (key[0], int(opening.number.partition(".")[2].ljust(3, "0")))
                numbers.append(Number(at, opening.number, key, key, opening.rest, weight))
        best = best_sequence(numbers, SECTIONS, lambda number: word != BARE and self._restarts(number))
        kept = (
            b for a, b in zip([None, *best], best, strict=False) if not a or a.label != b.label or self._restarts(b)
        )
        return {number.position: found[number.position] for number in kept}

    def _restarts(self, number: Number) -> bool:
        """A constitution or a set of by-laws has a Section 1 in each of its articles."""
        return number.key == (1,) and any(number.position - step in self.worded for step in (1, 2))

    def _with_text(self, found: Mapping[int, Opening]) -> set[int]:
        """Those with a sentence before the next opening. An entry of a contents list has none, nor has a division."""
        kept = set()
        printings = Counter((opening.number, opening.rest) for opening in found.values())
        for at, opening in found.items():
            if len(opening.rest) > 150 or self.grammar.marker(opening.rest) or opening.rest.endswith("。"):
                kept.add(at)
                continue
            for below in range(at + 1, min(at + 12, self.span.stop)):
                if below in found or below in self.worded:
                    break
                text = self.lines[below].words
                if is_finished(text) or len(text) > 150:
                    kept.add(at)
                    break
            # A sentence on the number's own line is its text, unless it comes again as a title.
            if ends_sentence(opening.rest) and printings[opening.number, opening.rest] == 1:
                kept.add(at)
        return kept

    def _is_divided(self, at: int, opening: Opening) -> bool:
        below = self.lines[at + 1].words if at + 1 < self.span.stop and not opening.rest.endswith(tuple(":—-,")) else ""
        marker = self.grammar.marker(opening.rest) or self.grammar.marker(below)
        return marker is not None and marker[:2] == ("(1)", "1") and not marker.rest[:1].islower()

    def _is_law(self, found: Mapping[int, Opening]) -> bool:
        if not found:
            return False
        places, first = list(found), found[min(found)]
        others = sum(at not in found for at in self.paragraphs)
        if first.noun.name == BARE and not _CODE_NUMBER.fullmatch(first.number):
            divided = sum(self._is_divided(at, opening) for at, opening in found.items())
            dotted = sum("." in opening.number for opening in found.values())
            return divided >= LEAST_DIVIDED * len(found) and 2 * (dotted + others) < len(found)
        if len(found) == 1:
            # One section of a code, saved by itself.
            return places[0] < 8 and (first.head.startswith("§") or not first.number.isalnum())
        sizes = [sum(len(line.text) for line in self.lines[a:b]) for a, b in pairwise([*places, self.span.stop])]
        return (
            others <= len(found)
            and len(self._with_text(found)) > 1
            and 10 * sum(sizes) > sum(len(self.lines[at].text) for at in self.span)
            and (first.noun.name != "section" or "§" in first.head or median(sizes) <= LONGEST_USUAL_SECTION)
            and not self._counts_through(places)
        )

    def _counts_through(self, places: Sequence[int]) -> bool:
        """Paragraphs whose count goes on from one "Section" to the next are a manual's, and no subsections."""
        firsts: Counter[bool] = Counter()
        for start, stop in pairwise([*places, self.span.stop]):
            markers = (
                self.grammar.marker(self.lines[at].words)
                for at in range(start + 1, min(stop, start + 4))
                if at not in self.worded
            )
            if (marker := next(filter(None, markers), None)) and marker.style == "1.":
                firsts[marker.number == "1"] += 1
        return firsts[False] >= max(1, firsts[True])
