"""Where in a text a question matched, for highlighting."""

import re
from typing import Any

from workbench.ranking.kind import Arm


def find_marks(arm: Arm[Any], question: str, text: str) -> list[tuple[int, int]]:
    """The character ranges of the question's terms and concepts, as this arm reads them: in order, and apart."""
    analyzer, vocabulary = arm.collection.analyzer(arm.analyzer), arm.collection.vocabulary
    ranges = analyzer.matches(question, text)
    if arm.reads_concepts and (concepts := vocabulary.resolve(question).concepts):
        for phrase, concept in vocabulary.resolve(text).mentions:
            if concept in concepts:
                words = r"\W+".join(map(re.escape, re.findall(r"\w+", phrase)))
                ranges += [found.span() for found in re.finditer(rf"\b{words}\b", text)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
