"""A passage as numbered sentences. A model names one, and we quote it, since small models cannot copy a text."""

import re

from workbench.corpus.cuts.sentences import sentences

#: Characters shown of a passage, about 3,000 tokens.
SHOWN_PASSAGE = 12_000
#: Bytes. Short sentences and list items share a number up to this size, and a longer sentence has several.
_PIECE = 400
#: The first letters of each longer word, which need no stemmer or stop words and so serve in any language.
_WORD = re.compile(r"\b[^\W\d_]{4,5}")
#: A model named the wrong sentence, such as a footnote, if another has this much more of the words that it wrote.
_BETTER_FIT = 1 / 3


class Numbered:
    """The start of a passage, in pieces that count from 1.

    >>> Numbered("Payment stops\\n  after four weeks.").shown
    {'1': 'Payment stops after four weeks.'}
    """

    def __init__(self, passage: str) -> None:
        self.shown: dict[str, str] = {}
        self._places: dict[int, tuple[int, int]] = {}
        #: Whether `shown` has all of the passage.
        self.whole = True
        data, size = passage.encode(), 0
        for number, (start, end) in enumerate(sentences(data, _PIECE), 1):
            text = data[start:end].decode()
            line = " ".join(text.split())
            if (size := size + len(line)) > SHOWN_PASSAGE:
                self.whole = False
                break
            first = len(data[:start].decode())
            self.shown[str(number)], self._places[number] = line, (first, first + len(text))

    def place(self, number: int) -> tuple[int, int] | None:
        """Character offsets into the passage, or `None` where no sentence has that number."""
        return self._places.get(number)

    def fault(self, number: int, written: str = "") -> tuple[str, str] | None:
        """Why that sentence cannot stand as the quotation for what a model wrote: a kind, and what exactly.

        Everyday words may share nothing with their sentence, but then they should not share much with another.
        """
        if number not in self._places:
            return "no quotation", f"there is no sentence {number}"
        words = set(_WORD.findall(written.casefold()))
        shared = {key: len(words.intersection(_WORD.findall(text.casefold()))) for key, text in self.shown.items()}
        best = max(shared, key=shared.__getitem__)
        if shared[best] - shared[str(number)] > max(1, _BETTER_FIT * len(words)):
            return "wrong quotation", f"its words fit sentence {best}, and not {number}"
        return None
