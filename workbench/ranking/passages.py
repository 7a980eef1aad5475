"""What a sentence model is given of a unit or a chunk, and of a question."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.cards.citations import without_citations
from workbench.cards.vocabulary import Vocabulary
from workbench.ranking.collection import Collection, Context, context_fields

#: How far a cut moves on to reach a space. A script without spaces is cut where the cut falls.
_REACH = 40
_CARD_FIELDS = ("scheme", "subject", "circumstance", "distinctions")


class Passage(NamedTuple):
    position: int
    #: The number of the window of the chunk's text, from 1; or 0 for its semantic card.
    window: int
    text: str
    #: What the model reads before the text, such as a heading.
    lead: str = ""


def unit_passages(collection: Collection, window: int, context: Context) -> Iterator[Passage]:
    """Each unit's card, and its text in windows under its scope and heading. A blank unit or a signpost has none."""
    leads = [collection.card_field(name) for name in dict.fromkeys([*context_fields(context), "scope", "heading"])]
    # An extractive card only quotes the text.
    described = collection.semantic is not None and collection.semantic.report.written_by != ["extractive"]
    cards = [collection.card_field(name) for name in _CARD_FIELDS if described]
    signposts = set(collection.signposts.tolist())
    for position, text in enumerate(collection.texts()):
        pieces = [] if position in signposts else windows(without_citations(text.decode()), window)
        if pieces and (card := joined(*(field[position] for field in cards))):
            yield Passage(position, 0, card)
        lead = joined(*(field[position] for field in leads))
        for number, piece in enumerate(pieces, 1):
            yield Passage(position, number, piece, lead and f"{lead}. ")


def chunk_passages(chunks: Collection, window: int | None, context: Context) -> Iterator[Passage]:
    """Each chunk's own text, after the lines of its context. A blank chunk or a signpost has none."""
    leads = [chunks.card_field(name) for name in context_fields(context)]
    for position, text in enumerate(map(bytes.decode, chunks.cut.texts())):
        if chunks.is_passage[position] and text.strip():
            lead = "".join(f"{field[position]}\n" for field in leads if field[position])
            for number, piece in enumerate(windows(text, window) if window else [text.strip()], 1):
                yield Passage(position, number, piece, lead)


def within_limit(passages: Iterable[Passage], fullness: Callable[[Sequence[str]], list[float]]) -> Iterator[Passage]:
    """Splits each passage that a model would cut short. `fullness` gives the share of its limit that texts take."""

    def split(passage: Passage, full: float) -> Iterator[Passage]:
        if full <= 1 or len(passage.text) <= 1:
            yield passage
            return
        [leading] = fullness([passage.lead])
        if passage.lead and leading > 1 / 2:  # Too long to repeat before each piece.
            pieces = [passage._replace(lead="", text=text) for text in (passage.lead, passage.text)]
        else:
            parts = max(2, math.ceil((full - leading) / (1 - leading)))
            texts = windows(passage.text, math.ceil(len(passage.text) / parts))
            pieces = [passage._replace(text=text) for text in texts if text]
        yield from all_split(pieces)

    def all_split(some: Sequence[Passage]) -> Iterator[Passage]:
        for passage, full in zip(some, fullness([each.lead + each.text for each in some]), strict=True):
            yield from split(passage, full)

    for _, own in itertools.groupby(passages, lambda passage: passage.position):
        numbers = itertools.count(1)
        yield from (each._replace(window=each.window and next(numbers)) for each in all_split(list(own)))


def windows(text: str, size: int) -> list[str]:
    """The whole text, with single spaces, in pieces of nearly equal length: at most about `size` characters."""
    text = " ".join(text.split())
    count = math.ceil(len(text) / size)
    even = (number * len(text) // count for number in range(1, count))
    cuts = [max(cut, text.find(" ", cut, cut + _REACH)) for cut in even]
    return [text[start:end].strip() for start, end in itertools.pairwise([0, *cuts, len(text)])] if text else []


def spelt_out(question: str, vocabulary: Vocabulary) -> str:
    """The question with the label of each abbreviation after it, since a general model does not know them."""
    for phrase, concept in vocabulary.resolve(question).mentions:
        if phrase.isupper() and (found := re.search(rf"\b{re.escape(phrase)}\b", question)):
            question = f"{question[: found.end()]} ({concept.label}){question[found.end() :]}"
    return question


def joined(*pieces: str) -> str:
    return ". ".join(piece.rstrip(".") for piece in pieces if piece)
