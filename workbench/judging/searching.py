"""An assessor's own search of the corpus. It uses none of the run's arms, so it shows nothing of them."""

from functools import cached_property
from itertools import chain, zip_longest

from workbench.corpus.quotes import Place, Quotes
from workbench.errors import InputError
from workbench.evaluation.judgments import Places
from workbench.judging.assessing import Judging
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.quoted_labels import MOST_PLACES, quotation_entries
from workbench.ranking.arms import resolve_arms
from workbench.ranking.rankers import Rankers
from workbench.store.pools import QuotedSpan
from workbench.store.questions import Question
from workbench.tables.columns import MAX_QUESTION_LENGTH

#: The units that a message lists, and the characters that it shows of a text.
_LISTED, _SHOWN = 5, 200


class CorpusSearch:
    """The first search builds an index, so keep this for more of them."""

    def __init__(self, judging: Judging) -> None:
        self._judging, self._snapshot, self._quotes = judging, judging.snapshot, Quotes(judging.snapshot)

    def find(self, words: str, limit: int, question_id: str = "") -> list[str]:
        """The ids of the unit that the words name, then of those that have them as a phrase, then of BM25's best.

        Among editions, only those in force for the question are searched.
        """
        if limit < 1 or len(words) > MAX_QUESTION_LENGTH:
            raise InputError(f"A search needs a limit of at least 1, and at most {MAX_QUESTION_LENGTH:,} characters.")
        words = words.encode(errors="replace").decode().strip()
        named = [words] if words in self._snapshot.positions else []
        asked, editions = Question(question_id, words), self._judging.editions
        others = editions.not_in_force(editions.period_of(asked)) if editions else set()
        phrase = self._quotes.find(words, most=limit * (1 + len(others))) if len(words.split()) > 1 else []
        rankings = [self._rankers.rank(language, [asked], limit)[0].unit_ids for language in self._languages]
        best = filter(None, chain.from_iterable(zip_longest(*rankings)))
        exact = [unit_id for place in phrase if place[0][0] not in others for unit_id in self._units(place)]
        return list(dict.fromkeys([*named, *exact, *best]))[:limit]

    def marks(self, words: str, text: str) -> list[tuple[int, int]]:
        """The character ranges of a text that match the words."""
        return max((self._rankers.marks(language, words, text) for language in self._languages), key=len)

    def quotation(self, quote: str, unit_id: str = "") -> tuple[str, list[QuotedSpan]]:
        """The unit that holds a quotation, and its spans as a judgments file with that quotation would give them."""
        quote, snapshot = quote.strip(), self._snapshot
        document_id = snapshot.unit(snapshot.positions[unit_id]).document_id if unit_id else None
        everywhere = self._quotes.find(quote, document_id, most=MOST_PLACES)
        found = [place for place in everywhere if not unit_id or unit_id in self._units(place)]
        holders = list(dict.fromkeys(each for place in found or everywhere for each in self._units(place)))
        listed = ", ".join(holders[:_LISTED]) + (" and others" if len(holders) > _LISTED else "")
        if not found:
            advice = f"It is in {listed}." if holders else self._nearest(quote, document_id)
            raise InputError(f"The quotation is not in {unit_id or 'the corpus'}. {advice}")
        if len(found) > 1:
            advice = "Quote more of the text" + (", or name its unit" if len(holders) > 1 and not unit_id else "")
            raise InputError(f"The quotation occurs {len(found):,} times, in {listed}. {advice}.")
        if len(holders) > 1:
            raise InputError(f"The quotation runs over several units: {listed}. Add the part in each by itself.")
        in_document = self._quotes.find(quote, found[0][0][0], most=MOST_PLACES)
        entries = quotation_entries(Places(snapshot), "", quote, in_document, found[0])
        return holders[0], [QuotedSpan.model_validate(entry, from_attributes=True) for entry in entries]

    @cached_property
    def _opened(self) -> OpenProtocol:
        return OpenProtocol(self._judging.store, self._judging.pool.protocol)

    @cached_property
    def _languages(self) -> list[str]:
        """The analyzers of the protocol's arms."""
        named = (str(arm.settings.get("analyzer", "plain")) for arm in self._opened.retriever.arms)
        return list(dict.fromkeys(name for name in named if name != "plain")) or ["english"]

    @cached_property
    def _rankers(self) -> Rankers:
        """BM25 over each unit under its headings, as an arm for each language."""
        retriever, bm25 = self._opened.retriever, {"kind": "length-aware", "context": ["headings"]}
        arms = [bm25 | {"name": language, "analyzer": language} for language in self._languages]
        return Rankers(retriever.collection, resolve_arms(arms, str), periods=retriever.periods)

    def _units(self, place: Place) -> list[str]:
        return [
            self._snapshot.unit_ids[position]
            for document_id, page, start, end in place
            for first, last, position in self._snapshot.page_spans(document_id, page)
            if max(first, start) < min(last, end)
        ]

    def _nearest(self, quote: str, document_id: str | None) -> str:
        advice = "Copy it word for word, with its capitals and without leaving anything out."
        for near in self._quotes.nearest(quote, document_id, most=1):
            advice += f' The nearest text, in {self._units(near.place)[0]}: "{" ".join(near.text.split())[:_SHOWN]}"'
        return advice
