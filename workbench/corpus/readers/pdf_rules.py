"""The level lines that a PDF page draws, and which of them strike text through or are the bars of fractions."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from workbench.corpus.readers.notation import fraction
from workbench.corpus.readers.pdf_lines import Word, text_of

#: Points. A thicker shape is a box, such as a highlight.
THICKEST = 3.0
#: Ems above the baseline between which a line goes through small letters.
LOWEST, HIGHEST = 0.14, 0.5


class Rule(NamedTuple):
    #: Down the page, as a word's baseline.
    height: float
    left: float
    right: float

    def crosses(self, word: Word) -> bool:
        return LOWEST < (word.baseline - self.height) / word.size < HIGHEST and self.covers(word)

    def covers(self, word: Word) -> bool:
        return min(self.right, word.right) - max(self.left, word.left) > 0.15 * word.size


def level_rules(page: pdfium.PdfPage) -> list[Rule]:
    """Drawn lines, and a reviewer's strike-out annotations."""
    rules = list(_annotations(page))
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH]):
        box, form = path.get_bounds(), path.container
        while form is not None:
            box, form = form.get_matrix().on_rect(*box), form.container
        left, bottom, right, top = box
        if top - bottom <= THICKEST and right - left > top - bottom:
            rules.append(Rule(-(top + bottom) / 2, left, right))
    return sorted(rules)


def _annotations(page: pdfium.PdfPage) -> Iterator[Rule]:
    quad = raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(annotation) == raw.FPDF_ANNOT_STRIKEOUT:
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, line, quad)
                along, up = (quad.x1, quad.x2, quad.x3), (quad.y1, quad.y2, quad.y3)
                yield Rule(-(min(up) + 0.45 * (max(up) - min(up))), min(along), max(along))
        raw.FPDFPage_CloseAnnot(annotation)


class _ByHeight:
    def __init__(self, words: Sequence[Word]) -> None:
        self._words = sorted(words, key=lambda word: word.baseline)
        self._baselines = [word.baseline for word in self._words]

    def near(self, rule: Rule) -> Sequence[Word]:
        return self._words[bisect(self._baselines, rule.height - 20) : bisect(self._baselines, rule.height + 20)]


def striking(rules: Sequence[Rule], words: Sequence[Word]) -> list[Rule]:
    """The rules that go through words and end with them. A line of a drawing or a table runs on past a label."""
    found, page = [], _ByHeight(words if rules else ())
    for rule in rules:
        if crossed := [word for word in page.near(rule) if rule.crosses(word)]:
            em = crossed[0].size
            ends = min(w.left for w in crossed) - rule.left < em and rule.right - max(w.right for w in crossed) < em
            if ends and 2 * sum(word.right - word.left for word in crossed) > rule.right - rule.left:
                found.append(rule)
    return found


def with_fractions(words: Sequence[Word], rules: Sequence[Rule]) -> list[Word]:
    """Words above and below a bar that is as wide as they are, and stands in a line of text, become one word: 1/3."""
    page, replaced = _ByHeight(words if rules else ()), dict[Word, Word | None]()
    for rule in rules:
        near = page.near(rule)
        above, below = (
            sorted(
                (w for w in near if rule.covers(w) and 0 < sign * (w.baseline - rule.height) < reach * w.size),
                key=lambda word: word.left,
            )
            for sign, reach in ((-1, 0.8), (1, 1.4))
        )
        beside = [
            word
            for word in near
            if LOWEST < (word.baseline - rule.height) / word.size < HIGHEST
            and -1 < max(rule.left - word.right, word.left - rule.right) < word.size
        ]
        if above and below and beside and _is_bar(rule, above, below):
            text = fraction(text_of(above), text_of(below))
            replaced |= dict.fromkeys(above + below)
            # Narrower than the bar, so that it never touches the whole number before it.
            replaced[above[0]] = beside[0]._replace(text=text, left=rule.left + beside[0].size / 4, right=rule.right)
    return [kept for word in words if (kept := replaced.get(word, word))]


def _is_bar(rule: Rule, *parts: Sequence[Word]) -> bool:
    em = parts[0][0].size
    margins = [(part[0].left - rule.left, rule.right - part[-1].right) for part in parts]
    centred = all(abs(left - right) < em / 2 and left > -1 for left, right in margins)
    return centred and min(left for left, _ in margins) < em / 2
