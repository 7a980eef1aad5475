"""The words in which two texts differ, for a person to see."""

import re
from difflib import SequenceMatcher

from workbench.corpus.comparable import squeezed, without_markup
from workbench.corpus.quotes import fold

#: Character ranges of a text.
Ranges = list[tuple[int, int]]

#: A word, or any other character. Chinese and Japanese have no spaces, so each of their characters counts alone.
#: A figure includes its minus sign.
_TOKEN = re.compile(r"(?:(?<![\w\-−])[-−](?=\d))?[^\W\u2e80-\U0003ffff]+|\S")
#: The words that an excerpt keeps on each side of a difference.
_CONTEXT = 6
#: Comparing is quadratic, so above this many tokens the frequent ones anchor no match.
_LONG = 2000


def differing(old: str, new: str) -> tuple[Ranges, Ranges]:
    """What only the old text has, and what only the new one has."""
    sides = [[token for token in _TOKEN.finditer(without_markup(text)) if fold(token[0])] for text in (old, new)]
    was, now = ([squeezed(token[0]) for token in side] for side in sides)
    found: tuple[Ranges, Ranges] = ([], [])
    for kind, a, b, c, d in SequenceMatcher(None, was, now, autojunk=len(now) > _LONG).get_opcodes():
        for ranges, tokens in zip(found, (sides[0][a:b], sides[1][c:d]), strict=True):
            if tokens and kind != "equal":
                ranges.append((tokens[0].start(), tokens[-1].end()))
    return found


def marked(old: str, new: str) -> tuple[str, str]:
    """Both texts, with [-removed-] and {+added+} words marked as wdiff does."""
    removed, added = differing(old, new)
    return _mark(old, removed, "[-", "-]"), _mark(new, added, "{+", "+}")


def excerpt(text: str) -> str:
    """A marked text on one line, with a few words around each mark; or its opening, if it has none."""
    stretches = re.split(r"(\[-.*?-\]|\{\+.*?\+\})", " ".join(text.split()))
    for index in range(0, len(stretches), 2):
        words = stretches[index].split(" ")
        if len(words) > 2 * _CONTEXT + 1:
            before = words[: _CONTEXT * (1 if index else 2 * (len(stretches) == 1))]
            stretches[index] = " ".join([*before, "…", *words[-_CONTEXT:] * (index + 1 < len(stretches))])
    return "".join(stretches)


def _mark(text: str, ranges: Ranges, opening: str, closing: str) -> str:
    for start, end in reversed(ranges):
        text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return text
