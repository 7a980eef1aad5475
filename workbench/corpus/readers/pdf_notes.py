"""Raised and lowered type in a PDF: powers, indices, and footnotes, which are moved to the text that they are about."""

import re
from collections.abc import Sequence
from statistics import median

from workbench.corpus.readers import notation
from workbench.corpus.readers.pdf_lines import Line, Word, has_cells, rows_of

#: Raised or lowered type has at most this share of the size of its line, and lies so many ems off the baseline.
SMALLER, OFF_LINE = 0.9, (0.1, 0.65)

_MARK = re.compile(r"\[(\d{1,3}(?:, ?\d{1,3})*)\]")
#: Not "1.", which numbers the notes of a table.
_NOTE_NUMBER = re.compile(r"[(\[]?(\d{1,3})[)\]]?")
_ENDS_SENTENCE = re.compile(r"[.!?][\"'”’)]*(?:\[[\d, ]+\])?$")


def with_scripts(words: Sequence[Word]) -> list[Word]:
    """Joins raised and lowered type to the word before it, and numbers the words in the order of drawing."""
    notes = _note_numbers(words)
    joined: list[Word] = []
    index = 0
    while index < len(words):
        word, base = words[index], joined[-1] if joined else None
        stop = index + 1
        if base and (side := _side(base, word)):
            while stop < len(words) and _touches(words[stop - 1], words[stop], 0.5) and _side(base, words[stop], 9):
                stop += 1
            text = "".join(part.text for part in words[index:stop])
            after = words[stop].text if stop < len(words) else ""
            spaced = not _touches(base, word, 0.2)
            before = " ".join(part.text for part in joined[-2:]) + " " * spaced
            is_note = notes.get(text, base.baseline) > base.baseline
            text = notation.raised(before, text, after, is_note=is_note) if side < 0 else notation.lowered(text)
            joined[-1] = base._replace(text=base.text + " " * spaced + text, right=words[stop - 1].right)
        elif base and _resumes(base, words[index - 1], word):
            joined[-1] = base._replace(text=base.text + word.text, right=word.right)
        else:
            joined.append(word._replace(drawn=len(joined)))
        index = stop
    return joined


def _touches(before: Word, word: Word, ems: float) -> bool:
    return -0.3 * before.size < word.left - before.right < ems * before.size


def _resumes(base: Word, last: Word, word: Word) -> bool:
    """Whether a word goes on after a part off its baseline, as with the comma after a mark."""
    is_number = base.text.isdecimal() and base.size < word.size
    return _touches(base, word, 0.1) and 0.7 < abs(last.baseline - word.baseline) < 0.65 * base.size and not is_number


def _side(base: Word, word: Word, reach: float = 0.4) -> int:
    """-1 if the word is raised after the base, 1 if it is lowered, and otherwise 0."""
    offset = (word.baseline - base.baseline) / base.size
    # A line of small type that follows a large letter is not its index.
    small = 0.4 * base.size < word.size <= SMALLER * base.size and len(word.text) <= 12
    if small and OFF_LINE[0] < abs(offset) < OFF_LINE[1] and _touches(base, word, reach):
        return 1 if offset > 0 else -1
    return 0


def _note_numbers(words: Sequence[Word]) -> dict[str, float]:
    """The numbers in small type that begin a line, each with the lowest baseline at which one does."""
    size = median(word.size for word in words) if words else 0
    return {row[0].text: row[0].baseline for row in rows_of(words) if len(row) > 1 and row[0].size < 0.95 * size}


def with_footnotes_placed(lines: Sequence[Line], body_size: float) -> list[Line]:
    """The notes in small type that end a page's text each follow the sentence that has their mark."""
    foot = len(lines)
    while foot and lines[foot - 1].main.size < 0.95 * body_size:
        foot -= 1
    marked: dict[str, int] = {}
    for index, line in enumerate(lines[:foot]):
        for mark in _MARK.findall(line.text):
            marked |= {number.strip(): index for number in mark.split(",") if number.strip() not in marked}
    notes: dict[int, list[Line]] = {}
    kept, note = list(lines[:foot]), None
    for line in lines[foot:]:
        number = _NOTE_NUMBER.fullmatch(line.words[0].text)
        if number and number[1] in marked and not has_cells(line.words):
            ends = (at for at in range(marked.pop(number[1]), foot) if _ENDS_SENTENCE.search(lines[at].text))
            note = notes.setdefault(next(ends, foot - 1), [])
            line = line._replace(words=[line.words[0]._replace(text=f"[{number[1]}]"), *line.words[1:]])
        elif note and line.main.baseline - note[-1].main.baseline > 2 * line.main.size:
            note = None
        if note is None:
            kept.append(line)
        else:
            note.append(line._replace(footnote=True))
    return [placed for index, line in enumerate(kept) for placed in (line, *notes.get(index, ()))]
