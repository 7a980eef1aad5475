"""Which part of a hit that is too large is delivered. Only the question and the text decide, never the arm."""

from collections import Counter
from fractions import Fraction

from workbench.evidence.hydration import hydrate_unit
from workbench.evidence.reads import parts_of
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.store.snapshot import Span

#: A unit is divided as for a budget this many times smaller, so that its part leaves room for the other hits.
BUDGET_SHARE = 4


class Excerpts:
    def __init__(self, collection: Collection, analyzer: AnalyzerName, budget: int) -> None:
        self._collection, self._analyzer, self._budget = collection, analyzer, budget // BUDGET_SHARE
        self._terms: dict[int, dict[Span, Counter[str]]] = {}

    def best(self, question: str, position: int) -> Span:
        """The part that holds the largest summed share of each question term in the unit. The first wins ties."""
        analyzer = self._collection.analyzer(self._analyzer)
        if position not in self._terms:
            parts = parts_of(hydrate_unit(self._collection.snapshot, position), self._budget)
            self._terms[position] = {span: Counter(analyzer.unit_terms(text)) for span, text in parts if text.strip()}
        counts = self._terms[position]
        uses = {term: sum(own[term] for own in counts.values()) for term, _ in analyzer.question_terms(question)}
        return max(counts, key=lambda span: sum(Fraction(counts[span][term], n) for term, n in uses.items() if n))
