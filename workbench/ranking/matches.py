"""Which of a question's words stand where in its candidates. It is found in bulk, since every package needs it."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.kind import Arm
from workbench.ranking.postings import Postings
from workbench.store.questions import Question

#: So that every reader of JSON holds a mask exactly. The commonest terms of a longer question are left out.
MAX_TERMS = 52
_PLACES = {"text": "text", "heading": "heading", "section": "heading"}


class Matches(NamedTuple):
    """For one question. Bit `i` of a mask stands for `terms[i]`, and each list has an item for each candidate."""

    #: The question's own words in lower case, and the labels of its concepts, rarest first.
    terms: list[str]
    text: list[int]
    #: In the governing heading or those above it.
    heading: list[int]
    #: In any other field of the cards that the arm reads.
    card: list[int]
    #: The cosine, where the arm or one that it fuses asks a model.
    similarity: list[float] | None


def find_matches(arm: Arm[Any], questions: Sequence[Question], candidates: Sequence[Sequence[int]]) -> list[Matches]:
    collection = arm.collection
    analyzer, vocabulary = collection.analyzer(arm.analyzer), collection.vocabulary
    words = [dict(reversed(analyzer.question_terms(question.text))) for question in questions]
    terms = sorted(set(chain.from_iterable(words)))
    rows = {term: row for row, term in enumerate(terms)}
    in_fields = {name: collection.field(name, arm.analyzer).counts(terms) for name in arm.fields}
    frequencies = np.diff(in_fields["text"].indptr).tolist()
    # Concepts take the rows after the terms.
    shown = [{rows[term]: word for term, word in own.items()} for own in words]
    if arm.reads_concepts:
        frequencies += np.diff(collection.concepts("text").indptr).tolist()
        for own, question in zip(shown, questions, strict=True):
            concepts = vocabulary.resolve(question.text).concepts
            own.update({len(terms) + vocabulary.numbers[concept.concept_id]: concept.label for concept in concepts})
    asked = [sorted(own, key=lambda row: (frequencies[row], row))[:MAX_TERMS] for own in shown]

    grid = _Grid(asked, candidates)
    masks = {place: np.zeros(grid.size, np.int64) for place in ("text", "heading", "card")}
    for name, counts in in_fields.items():
        masks[_PLACES.get(name, "card")] |= grid.masks(counts, 0)
        if arm.reads_concepts:
            masks[_PLACES.get(name, "card")] |= grid.masks(collection.concepts(name), len(terms))
    text, heading, card = (mask.tolist() for mask in masks.values())
    return [
        Matches(
            [own[row] for row in wanted],
            text[start:end],
            heading[start:end],
            card[start:end],
            arm.similarities(question, positions),
        )
        for question, positions, own, wanted, (start, end) in zip(
            questions, candidates, shown, asked, pairwise(grid.bounds.tolist()), strict=True
        )
    ]


class _Grid:
    """Each question's terms against each of its candidates, grouped by term so that one search serves a term."""

    def __init__(self, asked: Sequence[Sequence[int]], candidates: Sequence[Sequence[int]]) -> None:
        sizes = np.array([len(positions) for positions in candidates], np.int64)
        self.bounds = np.concatenate([[0], np.cumsum(sizes)])
        self.size = int(self.bounds[-1])
        cells = [(row, bit, question) for question, rows in enumerate(asked) for bit, row in enumerate(rows)]
        table = np.array(cells, np.int64).reshape(-1, 3)
        rows, bits, owners = table[np.argsort(table[:, 0])].T
        repeats = sizes[owners]
        self._rows, self._bits = np.repeat(rows, repeats), np.repeat(1 << bits, repeats)
        self._slots = np.repeat(self.bounds[owners + 1] - np.cumsum(repeats), repeats) + np.arange(len(self._rows))
        self._positions = np.fromiter(chain.from_iterable(candidates), np.int32)[self._slots]

    def masks(self, postings: Postings, first_row: int) -> NDArray[np.int64]:
        """For each candidate of each question, the bits of those terms that `postings` gives it."""
        found = np.zeros(len(self._rows), bool)
        groups = pairwise(np.searchsorted(self._rows, first_row + np.arange(postings.shape[0] + 1)).tolist())
        for (start, end), (first, last) in zip(groups, pairwise(postings.indptr.tolist()), strict=True):
            if start < end and first < last:
                having, wanted = postings.indices[first:last], self._positions[start:end]
                found[start:end] = having.take(having.searchsorted(wanted), mode="clip") == wanted
        masks = np.zeros(self.size, np.int64)
        np.add.at(masks, self._slots[found], self._bits[found])
        return masks
