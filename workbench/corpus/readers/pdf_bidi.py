"""Scripts that run from right to left. A PDF only places glyphs, so their order is found from where they stand."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from workbench.corpus.readers.pdf_lines import Word, cells, rows_of

#: Letters of Hebrew, Arabic, Syriac, Thaana and their neighbours, with the shapes that fonts give them.
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHAPED = re.compile("[\ufb1d-\ufdff\ufe70-\ufefc]+")
#: The ligature of lam and alef, whose letters PDFium may give in reverse. Alef and then lam are never one glyph.
_ALEF_LAM = re.compile("^([\u0622\u0623\u0625\u0627])(\u0644)$")
#: Ems of white that part two words.
SPACE = 0.15

_R = RIGHT_TO_LEFT.pattern
_LETTER = rf"(?:(?!{_R})[^\W\d_])"
_NUMBER = r"[$€£₪]?\d+(?:[.,:/-]\d+)*%?"
#: What runs from left to right within such a line: a number, or words with the numbers and signs between them.
_LEFT_TO_RIGHT_RUN = re.compile(rf"{_LETTER}(?:(?:(?!{_R}).)*(?:{_LETTER}|\d))?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(rf"{_R}(?:(?:(?!{_LETTER}).)*{_R})?")
_OPENING, _CLOSING = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")


def in_logical_order(words: Sequence[Word]) -> list[Word]:
    """A page that is mostly in such a script is mirrored, so that its lines and columns start at the left."""
    leftward = sum(len(RIGHT_TO_LEFT.findall(word.text)) for word in words)
    if not leftward:
        return list(words)
    mirrored = 2 * leftward > sum(char.isalpha() for word in words for char in word.text)
    drawn = [word._replace(drawn=index) for index, word in enumerate(_with_marks(words))]
    found = [word for row in rows_of(drawn) for cell in cells(row) for word in _read(cell, mirrored)]
    return sorted(found, key=lambda word: word.drawn)


def _with_marks(words: Sequence[Word]) -> list[Word]:
    """Vowel marks join the letter that they stand on, and the letters of one glyph stay together."""
    joined: list[Word] = []
    for word in words:
        same_glyph = joined and (joined[-1].left, joined[-1].baseline) == (word.left, word.baseline)
        if joined and (unicodedata.category(word.text[0]) == "Mn" or (same_glyph and joined[-1].text != word.text)):
            text = _ALEF_LAM.sub(r"\2\1", joined[-1].text + word.text)
            joined[-1] = joined[-1]._replace(text=text, right=max(joined[-1].right, word.right))
        else:
            joined.append(word)
    return joined


def _read(cell: Sequence[Word], mirrored: bool) -> list[Word]:
    """The words of a stretch of a line, in the order of reading, spread evenly over the room that it takes."""
    glyphs: list[str] = []
    for before, word in zip([None, *cell], cell, strict=False):
        glyphs += " " * (before is not None and word.left - before.right > SPACE * word.size)
        glyphs += [word.text] if RIGHT_TO_LEFT.match(word.text) else word.text
    if not mirrored and not RIGHT_TO_LEFT.search("".join(glyphs)):
        return list(cell)
    if mirrored:
        glyphs = _reversed(glyphs)
    else:
        for run in _RIGHT_TO_LEFT_RUN.finditer("".join(glyph[0] for glyph in glyphs)):
            glyphs[run.start() : run.end()] = _reversed(glyphs[run.start() : run.end()])
    left, right = (-cell[-1].right, -cell[0].left) if mirrored else (cell[0].left, cell[-1].right)
    step, model = (right - left) / len(glyphs), max(cell, key=lambda word: word.size)
    words = []
    for is_space, group in groupby(enumerate(glyphs), lambda item: item[1] == " "):
        places, letters = zip(*group, strict=True)
        if not is_space:
            start, end = left + step * places[0], left + step * (places[-1] + 1)
            words.append(model._replace(text=_plain("".join(letters)), left=start, right=end, drawn=cell[0].drawn))
    return words


def _reversed(glyphs: list[str]) -> list[str]:
    glyphs = list(glyphs)
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(glyph[0] for glyph in glyphs)):
        glyphs[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
    return glyphs[::-1]


def _plain(word: str) -> str:
    """Without a font's shapes. Files differ in whether they mirror brackets, so a bracket's place says which it is."""
    word = _SHAPED.sub(lambda shaped: unicodedata.normalize("NFKC", shaped[0]), word)
    word = re.sub(r"^[)\]}]+(?=\w)", lambda brackets: brackets[0].translate(_OPENING), word)
    word = re.sub(r"(?<=\w)[(\[{]+(?=\W*$)", lambda brackets: brackets[0].translate(_CLOSING), word)
    return re.sub(r"\((\w+)\(|\)(\w+)[()]", lambda inner: f"({inner[1] or inner[2]})", word)
