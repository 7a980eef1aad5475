"""Numbers in the margin that count a page's lines, as in a bill or a court's filing."""

from collections.abc import Sequence
from itertools import pairwise

from workbench.corpus.readers.pdf_lines import Row, has_cells

#: A page shows that its lines are numbered if this many sentences run on across a numbered line's start or end.
FEWEST_RUN_ON = 3


def without_line_numbers(pages: Sequence[list[Row]]) -> list[list[Row]]:
    """Removes line numbers. Sentences run on across numbered lines, but not across numbered paragraphs or table rows.

    A page too short to show this loses its numbers if they stand in the same margin as those of a page that does.
    """
    pages = list(pages)
    for side in (0, -1):
        counted = [_counted(rows, side) for rows in pages]
        shown = [(rows, found) for rows, found in zip(pages, counted, strict=True) if _runs_on(rows, found, side)]
        margins = {round(rows[found[-1]][side].right / 10) for rows, found in shown}
        for number, (rows, found) in enumerate(zip(pages, counted, strict=True)):
            if found and any(abs(round(rows[found[-1]][side].right / 10) - margin) <= 1 for margin in margins):
                kept = (_text(row, side) if index in found else row for index, row in enumerate(rows))
                pages[number] = [row for row in kept if row]
    return pages


def _text(row: Row, side: int) -> Row:
    return row[:-1] if side else row[1:]


def _counted(rows: Sequence[Row], side: int) -> list[int]:
    """The rows that have, outside all their text, numbers that rise evenly down the page."""
    found = [index for index, row in enumerate(rows) if row[side].text.isdecimal() and len(row[side].text) <= 4]
    runs: list[list[int]] = []
    for index in found:
        if runs and _follows(rows, runs[-1][-1], index, side):
            runs[-1].append(index)
        else:
            runs.append([index])
    run = max(runs, key=len, default=[])
    if len(run) < 2:
        return []
    numbers = [rows[index][side] for index in run]
    texts = [_text(rows[index], side) if index in run else rows[index] for index in range(run[0], run[-1] + 1)]
    left, right = min(word.left for word in numbers), max(word.right for word in numbers)
    return run if all(text[-1].right < left if side else text[0].left > right for text in texts if text) else []


def _follows(rows: Sequence[Row], above: int, index: int, side: int) -> bool:
    """Every line is numbered, or every fifth. Where the numbers are printed on the paper, text may lie between them."""
    step = int(rows[index][side].text) - int(rows[above][side].text)
    return step == index - above or (step == 1 and len(rows[above]) == len(rows[index]) == 1 and index - above < 4)


def _runs_on(rows: Sequence[Row], found: Sequence[int], side: int) -> bool:
    if not found:
        return False
    texts = [(i in found, _text(rows[i], side) if i in found else rows[i]) for i in range(found[0], found[-1] + 1)]
    run_on = sum(
        len(above) >= 5 and not has_cells(above) and above[-1].text[-1] not in ".:;" and line[0].text[0].islower()
        for (_, above), (numbered, line) in pairwise(item for item in texts if item[1])
        if numbered or all(len(rows[index]) == 1 for index in found)
    )
    return run_on >= min(FEWEST_RUN_ON, len(found) - 1) and len(found) >= 3 and 5 * run_on >= len(found)
