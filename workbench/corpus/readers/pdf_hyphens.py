"""Words that are broken at the end of a line are put together on the line where they begin."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from workbench.corpus.readers.pdf_lines import Line, has_cells

#: English words that keep their hyphen before or after another, where the document itself does not show the spelling.
FIRST_PARTS = frozenset(
    "self non long short well full half high low cross first second third twenty thirty forty fifty sixty "  # noqa: SIM905
    "seventy eighty ninety one two three four five six single double".split()
)
LAST_PARTS = frozenset("term time based related free wide owned specific party up in off year day".split())  # noqa: SIM905
#: After these a hyphen stands for a part that is left out: "pre- and post-war", "Ein- und Ausfuhr".
CONJUNCTIONS = frozenset({"and", "or", "to", "und", "oder", "bzw", "sowie", "et", "ou", "y", "o"})

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_HEAD = re.compile(r"([^\W\d_]+)[-‐]$")
_TAIL = re.compile(r"[^\W\d_]+")


class Spelling:
    """How a document writes its words where they are not broken."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._words = Counter(word for line in lines for word in _WORD.findall(line.text.lower()))

    def joined(self, head: str, tail: str) -> str | None:
        """The word whose parts end one line and begin the next, or `None` if they are two words."""
        first, last = _HEAD.search(head[-60:]), _TAIL.match(tail)
        if not first or not last or last[0] in CONJUNCTIONS or re.fullmatch(r"\w{1,3}\)|\w\.", tail):
            return None
        one, other = first[1].lower(), last[0].lower()
        if f"{one}-{other}" in self._words or re.search(r"[/@]|\w\.\w", head + tail):
            return head + tail
        if one + other in self._words:
            return head[:-1] + tail
        capital = len(one) == 1 or last[0][0].isupper() != first[1].isupper()
        compound = (one in FIRST_PARTS and len(other) > 3) or (other in LAST_PARTS and len(one) > 3)
        # Each part is counted once here.
        compound |= all(len(part) > 3 and self._words[part] > 1 for part in (one, other))
        return head + tail if capital or compound or "-" in head[:-1] else head[:-1] + tail


def with_whole_words(pages: Sequence[Sequence[Line]], spelling: Spelling) -> list[list[Line]]:
    """A word that is broken between two pages goes to the first."""
    joined: list[list[Line]] = []
    above: list[Line] = []
    for lines in pages:
        joined.append([])
        for line in lines:
            words = [w._replace(text=_unwrapped(w.text, spelling)) if "\n" in w.text else w for w in line.words]
            if above and above[-1].footnote == line.footnote and not has_cells(words):
                *before, head = above[-1].words
                if abs(head.size - words[0].size) < 0.5 and (whole := spelling.joined(head.text, words[0].text)):
                    above[-1] = above[-1]._replace(words=[*before, head._replace(text=whole)])
                    # The rest of the line keeps its indent.
                    words = [word._replace(left=words[0].left) for word in words[1:2]] + words[2:]
            if words:
                above = joined[-1]
                above.append(line._replace(words=words))
    return joined


def _unwrapped(cell: str, spelling: Spelling) -> str:
    """The lines of a table's cell as one."""
    text, *rest = cell.split("\n")
    for line in rest:
        start, space, head = text.rpartition(" ")
        tail, gap, end = line.partition(" ")
        text = start + space + (spelling.joined(head, tail) or f"{head} {tail}") + gap + end
    return text
