"""Which of a question's words stand where in its candidates. It is found in bulk, since every package needs it."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.kind import Arm
from workbench.ranking.postings import Postings, postings_of
from workbench.store.questions import Question

#: So that every reader of JSON holds a mask exactly. The commonest terms of a longer question are left out.
MAX_TERMS = 52
_PLACES = {"text": "text", "heading": "heading", "section": "heading"}


class Matches(NamedTuple):
    """Which of one question's words were found in each of its candidates, and where."""

    #: The question's own words in lower case, and the labels of its concepts, rarest first.
    terms: list[str]
    #: For each candidate, masks in which bit `i` stands for `terms[i]`: those in its text, in its headings, and in
    #: any other field of its cards. Then, where a model was asked, its similarity in hundredths.
    matched: list[Sequence[int]]


class Matcher(NamedTuple):
    """How the words of a question are looked for, and where."""

    analyzer: AnalyzerName
    fields: Sequence[str]
    reads_concepts: bool

    def find(
        self, collection: Collection, questions: Sequence[Question], candidates: Sequence[Sequence[int]]
    ) -> list[Matches]:
        """`candidates` has the positions of each question's."""
        analyzer, vocabulary = collection.analyzer(self.analyzer), collection.vocabulary
        words = [dict(reversed(analyzer.shown_terms(question.text))) for question in questions]
        terms = sorted(set(chain.from_iterable(words)))
        rows = {term: row for row, term in enumerate(terms)}
        in_fields = {name: collection.field(name, self.analyzer).counts(terms) for name in self.fields}
        frequencies = np.diff(in_fields["text"].indptr).tolist()
        # Concepts take the rows after the terms.
        shown = [{rows[term]: word for term, word in own.items()} for own in words]
        if self.reads_concepts:
            frequencies += np.diff(collection.concepts("text").indptr).tolist()
            for own, question in zip(shown, questions, strict=True):
                for concept in vocabulary.resolve(question.text).concepts:
                    own[len(terms) + vocabulary.numbers[concept.concept_id]] = concept.label
        asked = [sorted(own, key=lambda row: (frequencies[row], row))[:MAX_TERMS] for own in shown]

        positions = np.fromiter(chain.from_iterable(candidates), np.int64)
        owners = np.repeat(np.arange(len(questions)), [len(own) for own in candidates])
        bits = _bits(asked, len(frequencies))[owners]
        of_words, of_concepts = bits[:, : len(terms)], bits[:, len(terms) :]
        masks = {place: np.zeros(len(positions), np.int64) for place in ("text", "heading", "card")}
        for name, counts in in_fields.items():
            masks[_PLACES.get(name, "card")] |= _masks(of_words, counts, positions)
            if self.reads_concepts:
                masks[_PLACES.get(name, "card")] |= _masks(of_concepts, collection.concepts(name), positions)
        matched = zip(*(mask.tolist() for mask in masks.values()), strict=True)
        return [
            Matches([own[row] for row in wanted], list(islice(matched, len(units))))
            for own, wanted, units in zip(shown, asked, candidates, strict=True)
        ]


def find_matches(arm: Arm[Any], questions: Sequence[Question], candidates: Sequence[Sequence[int]]) -> list[Matches]:
    """As one arm sees them: with its analyzer, in its fields, and with its model's similarity."""
    found = Matcher(arm.analyzer, arm.fields, arm.reads_concepts).find(arm.collection, questions, candidates)
    for matches, question, positions in zip(found, questions, candidates, strict=True):
        for index, cosine in enumerate(arm.similarities(question, positions) or ()):
            matches.matched[index] = (*matches.matched[index], max(0, round(cosine * 100)))
    return found


def _bits(asked: Sequence[Sequence[int]], width: int) -> Postings:
    """A row for each question and a column for each term. The cell of its `i`th term holds 2 to the power of `i`."""
    cells = [(question, term, 1 << i) for question, terms in enumerate(asked) for i, term in enumerate(terms)]
    questions, terms, values = np.array(cells, np.int64).reshape(-1, 3).T
    return postings_of((values, (questions, terms)), shape=(len(asked), width))


def _masks(bits: Postings, postings: Postings, positions: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each candidate, the sum of its row of `bits` over the terms that it has."""
    has = postings.T.tocsr()[positions].astype(bool)
    return np.asarray(bits.multiply(has).sum(axis=1), np.int64)
