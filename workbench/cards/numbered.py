"""A passage as numbered sentences. A model names one, and we quote it, since small models cannot copy a text."""

from workbench.corpus.cuts.sentences import sentences

#: Characters shown of a passage, about 3,000 tokens.
SHOWN_PASSAGE = 12_000
#: Bytes. Short sentences and list items share a number up to this size, and a longer sentence has several.
_PIECE = 300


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
