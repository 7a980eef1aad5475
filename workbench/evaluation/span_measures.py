"""Measures of the text that an arm's hits hold, at an equal number of bytes read: `SpanR@B` and `SpanP@B`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.store.arms import Place

#: More than any reader takes in for one question.
MAX_BUDGET = 10_000_000
_NAME = re.compile(r"\s*(SpanR|SpanP)\s*@\s*([0-9]{1,8})\s*")


class LabelledText:
    """The bytes that one question's positive judgments label. Those that several judgments share count once.

    `missing` is the size of labelled text that the corpus lacks, which no arm can read.
    """

    def __init__(self, places: Iterable[Place] = (), missing: int = 0) -> None:
        self.places: list[Place] = []
        for document, page, start, end in sorted(places):
            if self.places and self.places[-1][:2] == (document, page) and start <= self.places[-1][3]:
                _, _, start, reached = self.places.pop()
                end = max(end, reached)
            self.places.append((document, page, start, end))
        self.missing = missing
        self.size = missing + sum(end - start for _, _, start, end in self.places)

    def plus(self, places: Iterable[Place]) -> "LabelledText":
        return LabelledText([*self.places, *places], self.missing)

    def found(self, spans: Iterable[Place], budgets: Sequence[int]) -> list[int]:
        """For each budget, the labelled bytes among the first so many bytes of `spans`."""
        unread = defaultdict(list)
        for document, page, start, end in self.places:
            unread[document, page].append((start, end))
        # Each stretch of labelled text that is read for the first time: the bytes read before it, and its size.
        stretches: list[tuple[int, int]] = []
        read, most = 0, max(budgets)
        for document, page, start, end in spans:
            if read >= most:
                break
            for first, last in unread.pop((document, page), ()):
                low, high = max(first, start), min(last, end)
                if low < high:
                    stretches.append((read + low - start, high - low))
                unread[document, page] += [(first, low), (high, last)] if low < high else [(first, last)]
            read += end - start
        return [sum(min(size, budget - before) for before, size in stretches if before < budget) for budget in budgets]


class SpanMeasure(NamedTuple):
    stem: str
    budget: int

    def value(self, labelled: LabelledText, spans: Iterable[Place]) -> float:
        """`spans` are those of one question's hits, in order."""
        [found] = labelled.found(spans, [self.budget])
        return found / (self.budget if self.stem == "SpanP" else labelled.size) if found else 0.0


def span_measure(name: str) -> SpanMeasure | None:
    """`None` for the name of any other measure."""
    found = _NAME.fullmatch(name)
    return SpanMeasure(found[1], int(found[2])) if found and 1 <= int(found[2]) <= MAX_BUDGET else None


def deepest_budget(names: Iterable[str]) -> int:
    """How many bytes of text rankings must hold for these measures; 0 where none is a span measure."""
    return max((measure.budget for measure in map(span_measure, names) if measure), default=0)
