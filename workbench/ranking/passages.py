"""What a sentence model is given of a unit, and of a question."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from workbench.cards.citations import without_citations
from workbench.cards.vocabulary import Vocabulary
from workbench.ranking.collection import Collection

#: How far a cut moves on to reach a space. A script without spaces is cut where the cut falls.
_REACH = 40
_CARD_FIELDS = ("scheme", "subject", "circumstance", "distinctions")


class Passage(NamedTuple):
    position: int
    #: The number of the window of the unit's text, from 1; or 0 for its semantic card.
    window: int
    text: str


def unit_passages(collection: Collection, window: int) -> Iterator[Passage]:
    """Each unit's card, and its text in windows under its scope and heading. A blank unit or a signpost has none."""
    scopes, headings = collection.card_field("scope"), collection.card_field("heading")
    # An extractive card only quotes the text.
    described = collection.semantic is not None and collection.semantic.report.written_by != ["extractive"]
    cards = [collection.card_field(name) for name in _CARD_FIELDS if described]
    signposts = set(collection.signposts.tolist())
    for position, text in enumerate(collection.texts()):
        pieces = [] if position in signposts else windows(without_citations(text.decode()), window)
        if pieces and (card := _joined(*(field[position] for field in cards))):
            yield Passage(position, 0, card)
        for number, piece in enumerate(pieces, 1):
            yield Passage(position, number, _joined(scopes[position], headings[position], piece))


def windows(text: str, size: int) -> list[str]:
    """The whole text, with single spaces, in pieces of nearly equal length: at most about `size` characters."""
    text = " ".join(text.split())
    count = math.ceil(len(text) / size)
    even = (number * len(text) // count for number in range(1, count))
    cuts = [max(cut, text.find(" ", cut, cut + _REACH)) for cut in even]
    return [text[start:end].strip() for start, end in pairwise([0, *cuts, len(text)])] if text else []


def spelt_out(question: str, vocabulary: Vocabulary) -> str:
    """The question with the label of each abbreviation after it, since a general model does not know them."""
    for phrase, concept in vocabulary.resolve(question).mentions:
        if phrase.isupper() and (found := re.search(rf"\b{re.escape(phrase)}\b", question)):
            question = f"{question[: found.end()]} ({concept.label}){question[found.end() :]}"
    return question


def _joined(*pieces: str) -> str:
    return ". ".join(piece.rstrip(".") for piece in pieces if piece)
