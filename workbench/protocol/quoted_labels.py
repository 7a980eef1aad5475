"""Judgments that are given as a document and a quotation, found in the sources and turned into spans."""

from workbench.corpus.quotes import Place, Quotes, fold
from workbench.display import printable
from workbench.errors import did_you_mean
from workbench.evaluation.judgments import QUOTE_MARK, LabelEntry, Places
from workbench.store.digests import digest_bytes, short
from workbench.store.snapshot import Snapshot
from workbench.tables.rows import Row

#: The places among which a row's page or passage may choose.
MOST_PLACES = 1000
#: The places that a message lists, and the characters that it shows of a text.
_LISTED, _SHOWN = 3, 100


class QuotedLabels:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._quotes, self._places = snapshot, Quotes(snapshot), Places(snapshot)
        self._documents = {document.document_id for document in snapshot.documents}

    def is_only_a_document(self, name: str) -> bool:
        """False for the id of a unit, even where a document has it too."""
        return name in self._documents and name not in self._snapshot.positions

    def spans(self, row: Row, source: str) -> list[LabelEntry]:
        """A label without a grade for each span of the row's quotation. Raises `InputError` unless it has one place.

        `source` is a document, a ready-cut passage, or empty for the whole corpus.
        """
        quote, (document_id, passage) = row["quote"], self._scope(row, source)
        everywhere = self._quotes.find(quote, document_id, most=MOST_PLACES)
        found = [place for place in everywhere if passage is None or self._position(place) == passage]
        where = f'"{source}"' if source else "the sources"
        if not found:
            raise row.error(f"the quote {_shown(quote)} is not in {where}. {self._nearest(quote, document_id)}")
        # The page, and then the start, choose among several places. They never overrule the words.
        for column, index in (("page", 1), ("start", 2)):
            if len(found) > 1:
                found = [place for place in found if place[0][index] == row.optional_integer(column)] or found
        if len(found) > 1:
            times = f"{len(found):,} times{' or more' if len(found) == MOST_PLACES else ''}"
            listed = "".join(f"\n  {_name(place)}: {_shown(self._in_context(place))}" for place in found[:_LISTED])
            raise row.error(
                f"the quote {_shown(quote)} occurs {times} in {where}. Quote more of the text, or choose one with "
                f"the columns page and start:{listed}"
            )
        return quotation_entries(self._places, row.text("question_id"), quote, everywhere, found[0])

    def _scope(self, row: Row, source: str) -> tuple[str | None, int | None]:
        """The document to search, and the position of the passage if `source` names one."""
        if not source or source in self._documents:
            return source or None, None
        if (position := self._snapshot.positions.get(source)) is not None:
            return self._snapshot.documents[self._snapshot.unit_documents[position]].document_id, position
        advice = did_you_mean(source, sorted(self._documents)) or " `workbench units` lists the documents' ids."
        raise row.error(f'the corpus has no document "{source}".{advice}')

    def _nearest(self, quote: str, document_id: str | None) -> str:
        if document_id is not None and (elsewhere := self._quotes.find(quote, most=1)):
            return f"It is in {_name(elsewhere[0])}. Is that the document?"
        nearest = self._quotes.nearest(quote, document_id, most=_LISTED)
        listed = "".join(f"\n  {_name(near.place)}: {_shown(near.text)}" for near in nearest)
        advice = "Copy it word for word, with its capitals and without leaving anything out."
        return f"{advice} The nearest places:{listed}" if nearest else f"{advice} Nothing there resembles it."

    def _position(self, place: Place) -> int | None:
        return self._snapshot.position_at(*place[0][:3])

    def _in_context(self, place: Place) -> str:
        document_id, page, start, _ = place[0]
        text = self._snapshot.page_bytes(document_id, page) or b""
        return text[max(0, start - _SHOWN // 3) : start + _SHOWN].decode(errors="ignore")


def quotation_entries(
    places: Places, question_id: str, quote: str, everywhere: list[Place], chosen: Place
) -> list[LabelEntry]:
    """A label without a grade for each span of the chosen one among a quotation's places."""
    key = short(digest_bytes(b"%d %s" % (everywhere.index(chosen), fold(quote))))
    return [
        LabelEntry("", question_id, "", document, str(page), str(start), str(end))._replace(
            page_digest=f"{places.page_digest(document, str(page))}{QUOTE_MARK}{key}.{number}"
        )
        for number, (document, page, start, end) in enumerate(chosen, 1)
    ]


def _name(place: Place) -> str:
    document_id, page, start, _ = place[0]
    return f"{document_id} page {page}, start {start}"


def _shown(text: str) -> str:
    """The quotation for an error message: one line with its start and its end, as a typo may be in either."""
    line = printable(" ".join(text.split()))
    return f'"{line}"' if len(line) <= 2 * _SHOWN else f'"{line[:_SHOWN]} … {line[-_SHOWN:]}"'
