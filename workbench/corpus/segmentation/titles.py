"""Where a law prints the title of a provision: beside its number, on the line below, or on the line above."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.corpus.languages.words import SECTION_LEVELS
from workbench.corpus.segmentation.lines import Line
from workbench.corpus.segmentation.openings import Opening, Openings, in_a_code
from workbench.corpus.segmentation.wording import (
    LONGEST_TITLE,
    ends_sentence,
    has_verb,
    is_finished,
    is_sentence,
    is_title,
)

#: Characters. A title as long as this may go on in the next line.
WRAPPED_TITLE = 50
#: Characters. A longer line below a title is text, even if it opens with the title's last words.
LONGEST_WRAPPED = 120
#: Words. Most titles are no longer, and most sentences are.
USUAL_TITLE = 12

#: "Short title. This Act may", "Definitions.—In this Act", "【目的】为了".
_RUN_IN = re.compile(
    r"(?:(?P<title>[^.:;,]{3,80})\.(?:\s*[—–]\s*|\s+)(?=[A-Z(“\"]|1\.)|【(?P<bracketed>[^】]{1,40})】)"
)
_SOURCE_CREDIT = re.compile(r"\d{4}, c\. \d|\b(?:SOR|DORS|SI)/\d")
_FIRST_SENTENCE = re.compile(r".{3,300}?[a-zà-ÿ]{3}\.\s+(?=(?:\d\. )?[A-ZÀ-Þ].{30})")


class Head(NamedTuple):
    """The start of a provision."""

    opening: Opening
    #: The lines of its heading, if it has lines of its own. Its text starts where they end.
    heading: range
    #: The words of its heading, with its number where that stands there.
    title: str
    #: What its first line of text holds after the number, where the number stands in that line.
    inline: str | None = None


def find_heads(lines: Sequence[Line], openings: Mapping[int, Opening], grammar: Openings) -> list[Head]:
    """A law keeps to one convention, so what most of its sections show decides the doubtful ones."""
    titles = _Titles(lines, openings, grammar)
    heads = []
    for at, opening in openings.items():
        heads.append(titles.head(at, opening))
        titles.first_free = heads[-1].heading.stop
    return heads


def reads_as_title(line: Line, grammar: Openings) -> bool:
    """A heading, a marginal note or a cross-heading. It has no number of its own and is no source credit."""
    text = line.words
    if (
        line.kind not in ("", "heading")
        or grammar.marker(text)
        or text[:1].isdigit()
        or is_finished(text.removesuffix("etc."))
    ):
        return line.kind == "heading"
    is_unlisted = not line.text.startswith(("- ", "* ", "• ")) or text.startswith("Marginal note")
    return line.kind == "heading" or (is_title(text) and is_unlisted and not _SOURCE_CREDIT.search(text))


class _Titles:
    def __init__(self, lines: Sequence[Line], openings: Mapping[int, Opening], grammar: Openings) -> None:
        self.lines, self.openings, self.grammar = lines, openings, grammar
        #: The lines before this one belong to headings that are already found.
        self.first_free = 0
        sections = [at for at, opening in openings.items() if opening.noun.level in SECTION_LEVELS]
        worded = [at for at in sections if openings[at].rest]
        self.beside = 2 * sum(self._is_plainly_title(at) and not self._is_statement(at) for at in worded) > len(worded)
        self.run_in = 3 * sum(bool(self._run_in(openings[at].rest)) for at in worded) > 2 * len(worded)
        self.stopped = 2 * sum(openings[at].rest.endswith(".") for at in worded) > len(worded)
        alone = [at for at in sections if not openings[at].rest]
        self.below = 2 * sum(self._is_short_line(at + 1) and self._is_free(at + 2) for at in alone) > len(alone)
        self.above = not (self.beside and worded) and 2 * sum(self._is_title(at - 1) for at in sections) > len(sections)

    def head(self, at: int, opening: Opening) -> Head:
        line, is_section = self.lines[at], opening.noun.level in SECTION_LEVELS
        if not opening.rest:
            next_but_one = self.openings.get(at + 2)
            is_its_title = self.above and next_but_one and next_but_one.noun.level in SECTION_LEVELS
            below = self._is_title(at + 1) and (
                is_section or not is_its_title or (line.mark and line.mark is self.lines[at + 1].mark)
            )
            if below or (is_section and self.below and self._is_short_line(at + 1) and self._is_free(at + 2)):
                return self._heading(opening, at, self._wrapped(at + 1))
            return self._heading(opening, at - (is_section and self.above and self._is_title(at - 1)), at + 1)
        if opening.noun.level == "schedule" and (found := _FIRST_SENTENCE.match(opening.rest)):
            return Head(opening, range(at, at), f"{opening.head} {found[0].rstrip()}", opening.rest[found.end() :])
        if not is_section or self._has_title(at, opening):
            return self._heading(opening, at, self._wrapped(at))
        if self.above and self._is_title(at - 1):
            return Head(opening, range(at - 1, at), self.lines[at - 1].words, opening.rest)
        if (found := self._run_in(opening.rest)) and (self.run_in or self.beside or found[0].isupper()):
            title = line.words[: len(line.words) - len(opening.rest) + found.end()].rstrip(" —–")
            return Head(opening, range(at, at), title, opening.rest[found.end() :])
        return Head(opening, range(at, at), "", opening.rest)

    def _heading(self, opening: Opening, start: int, stop: int) -> Head:
        parts = [self.lines[start]] + [
            b
            for a, b in zip(self.lines[start:stop], self.lines[start + 1 : stop], strict=False)
            if not b.mark or b.mark is not a.mark
        ]
        return Head(opening, range(start, stop), " ".join(line.words for line in parts))

    def _wrapped(self, at: int) -> int:
        """The line after a title that starts here."""
        while at + 1 < len(self.lines) and at + 1 not in self.openings:
            line, below = self.lines[at], self.lines[at + 1]
            long = len(line.words) >= WRAPPED_TITLE and not ends_sentence(line.words) and not below.mark
            ends_title = self.stopped and below.text.endswith(".") and len(below.text) <= len(line.words)
            aligned = below.gap == 0 and below.indent <= line.indent
            goes_on = (
                (below.text[:1].islower() and len(below.text) <= LONGEST_WRAPPED)
                or ends_title
                or (aligned and self._is_title(at + 1))
            )
            if not (
                (line.mark and below.mark is line.mark) or (long and goes_on and not self.grammar.marker(below.text))
            ):
                break
            at += 1
            if ends_sentence(below.text) or len(below.text) < WRAPPED_TITLE:
                break
        return at + 1

    def _has_title(self, at: int, opening: Opening) -> bool:
        rest = opening.rest
        if self.grammar.marker(rest) or rest.endswith(tuple(":;,—。：；")) or len(rest) > 2 * LONGEST_TITLE:
            return False
        # Where the other sections have no title, a short first sentence is none either.
        is_text = ends_sentence(rest) and not self.beside and self.lines[at].kind != "heading"
        if self._is_plainly_title(at) and not (is_text or (self.above and (ends_sentence(rest) or rest[0] == "["))):
            return True
        below = self._wrapped(at)
        marker = self.grammar.marker(self.lines[below].words) if self._is_free(below) else None
        is_divided = marker is not None and marker.number in ("1", "a")
        is_like_others = self.stopped and len(rest.split()) <= 2 * USUAL_TITLE
        has_text = is_divided or (
            self._is_free(below) and (is_like_others or not has_verb(rest)) and not self._run_in(rest)
        )
        if self.lines[at].kind == "heading" or self.beside:
            return has_text or not is_sentence(rest)
        return False

    def _is_plainly_title(self, at: int) -> bool:
        rest = self.openings[at].rest
        if not is_title(rest.strip("[(.)]")) or self.grammar.marker(rest) or len(rest.split()) > USUAL_TITLE:
            return False
        if rest.endswith(tuple("。：；，")) or self._run_in(rest) or self.grammar.is_repealed(rest):
            return False
        below = self.lines[at + 1].words if self._is_free(at + 1) else ""
        marker = self.grammar.marker(below)
        afresh = bool(below) and not (marker.rest if marker else below)[:1].islower()
        if len(rest) > 25 and not rest.isascii() and " " not in rest:
            return False
        return self.lines[at].kind == "heading" or (afresh and (not ends_sentence(rest) or not self._is_title(at + 1)))

    def _is_statement(self, at: int) -> bool:
        rest = self.openings[at].rest
        is_worded_so = has_verb(rest) or self.grammar.states.search(rest) is not None
        always_titled = self.lines[at].kind == "heading" or in_a_code(self.openings[at])
        return rest.endswith(".") and is_worded_so and not always_titled

    def _run_in(self, rest: str) -> re.Match[str] | None:
        found = _RUN_IN.match(rest)
        return found if found and len(found[0].split()) <= 8 else None

    def _is_free(self, at: int) -> bool:
        return self.first_free <= at < len(self.lines) and at not in self.openings

    def _is_title(self, at: int) -> bool:
        return self._is_free(at) and reads_as_title(self.lines[at], self.grammar)

    def _is_short_line(self, at: int) -> bool:
        """A title, but for its full stop."""
        text = self.lines[at].words if self._is_free(at) else ""
        return is_title(text.strip("().")) and len(text.split()) <= USUAL_TITLE and not self.grammar.marker(text)
