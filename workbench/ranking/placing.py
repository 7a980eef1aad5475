"""Finding in the sources what someone else's retriever returned."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice, pairwise
from numbers import Integral, Real
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.corpus.quotes import Quotes, fold
from workbench.errors import InputError
from workbench.store.cuts import NOWHERE
from workbench.store.snapshot import Snapshot

#: As deep as a protocol may go.
MAX_HITS = 10_000
#: A unit's position, or spans: each a row of `Snapshot.pages`, a start and an end.
Placed = int | list[list[int]]

_SPAN = ("document_id", "page", "start", "end")
#: Where the libraries' loaders note the file that a text came from.
_ORIGINS = ("document_id", "source", "file_name", "file_path")
#: A text that occurs more often than this is taken at one of the first.
_PLACES = 50


class Hit(NamedTuple):
    """What a hit says of itself. The first of these that leads to a place decides."""

    unit_id: str = ""
    spans: Sequence[Sequence[Any]] = ()
    text: str = ""
    document: str = ""
    score: float | None = None
    #: The id of a unit that the text is a part of.
    within: str = ""


class Placer:
    def __init__(self, snapshot: Snapshot, in_force: NDArray[np.bool_] | None = None) -> None:
        """`in_force` says of each document whether a hit may lie in it."""
        self._in_force = in_force
        self._snapshot, self._quotes = snapshot, Quotes(snapshot)

    def place_all(self, returned: Any) -> dict[str, Any]:
        """`hits` and their `scores`; and the ranks from 1 of those that were `unplaced`, `ambiguous` or `repeated`.

        Any that lie only in editions that are not in force are dropped, and listed as `not_in_force`.
        """
        answer: dict[str, Any] = {"hits": [], "scores": [], "unplaced": [], "ambiguous": [], "repeated": []}
        taken: set[str] = set()
        for rank, hit in enumerate(map(self._read, islice(_listed(returned), MAX_HITS)), 1):
            anywhere = self._places(hit)
            places = list(filter(self._is_in_force, anywhere))
            if anywhere and not places:
                answer.setdefault("not_in_force", []).append(rank)
                continue
            free = [place for place in places if repr(place) not in taken]
            if places and not free:
                answer["repeated"].append(rank)
                continue
            if len(places) != 1:
                answer["ambiguous" if places else "unplaced"].append(rank)
            taken.update(map(repr, free[:1]))
            answer["hits"].append(free[0] if free else [[NOWHERE, 0, _size(hit)]])
            answer["scores"].append(hit.score)
        scores = answer["scores"]
        # The order is the retriever's. Distances rise down the list, and cannot stand as scores.
        if None in scores or any(before < after for before, after in pairwise(scores)):
            answer["scores"] = [1 / rank for rank in range(1, len(scores) + 1)]
        return answer

    def _is_in_force(self, place: Placed) -> bool:
        if self._in_force is None:
            return True
        snapshot = self._snapshot
        owners = (
            [snapshot.unit_documents[place]]
            if isinstance(place, int)
            else [snapshot.pages[row, 0] for row, *_ in place]
        )
        return bool(self._in_force[owners].all())

    def _read(self, hit: Any) -> Hit:
        if isinstance(hit, str):
            # An id that was read from a file may still have its line feed. So may a heading of one word.
            for name in (hit, hit.strip()):
                if name in self._snapshot.positions or name in self._documents:
                    return Hit(unit_id=name, document=name)
            return Hit(unit_id=hit) if hit.isascii() and hit.split() == [hit] else Hit(text=hit)
        if isinstance(hit, Mapping):
            return _of_mapping(hit)
        if isinstance(hit, tuple | list) and len(hit) == 2 and isinstance(hit[1], Real):
            return self._read(hit[0])._replace(score=_score(hit[1]))
        if isinstance(hit, tuple | list) and len(hit) == len(_SPAN):
            return Hit(spans=[hit])
        if hasattr(hit, "node"):
            return self._read(hit.node)._replace(score=_score(hit.score))
        if isinstance(text := getattr(hit, "page_content", getattr(hit, "text", None)), str):
            return self._of_library(hit, text)
        advice = "As a number, 007 would be 7: give ids as text." if isinstance(hit, Real) else _ADVICE
        raise InputError(f"it gave the hit {hit!r:.60}. {advice}")

    def _of_library(self, hit: Any, text: str) -> Hit:
        """A LangChain document or a LlamaIndex node. A splitter copies a unit's id to each of its parts."""
        metadata = getattr(hit, "metadata", None) or {}
        ids = (metadata.get("unit_id"), getattr(hit, "id", None), getattr(hit, "id_", None))
        unit_id = next((str(each) for each in ids if each in self._snapshot.positions), "")
        origins = (*(metadata.get(key) for key in _ORIGINS), getattr(hit, "ref_doc_id", None))
        document = next((name for origin in origins if (name := self._document(origin))), "")
        if unit_id:
            unit = self._snapshot.unit(self._snapshot.positions[unit_id])
            part, whole = fold(text), fold(unit.text)
            if part and part != whole and part in whole:
                return Hit("", (), text, unit.document_id, _score(metadata.get("score")), within=unit_id)
        return Hit(unit_id, (), text or " ", document, _score(metadata.get("score")))

    def _places(self, hit: Hit) -> Sequence[Placed]:
        if hit.unit_id in self._snapshot.positions:
            return [self._snapshot.positions[hit.unit_id]]
        document = self._document(hit.document)
        # To someone with a table of passages, each row is a document.
        if not document and not hit.spans and (row := self._snapshot.positions.get(hit.document)) is not None:
            if not hit.text:
                return [row]
            hit, document = hit._replace(within=hit.document), self._snapshot.unit(row).document_id
        if hit.spans:
            spans = [self._span(*span) for span in hit.spans]
            return [spans] if all(spans) else []
        if hit.text:
            places = self._quotes.find(hit.text, document or None, most=_PLACES)
            own = self._snapshot.positions.get(hit.within)
            places = [place for place in places if self._snapshot.position_at(*place[0][:3]) == own] or places
            return [[self._span(*span) for span in place] for place in places]
        if not document or hit.unit_id not in ("", hit.document):
            return []
        pages = [[row, 0, size] for (name, _), (row, size) in self._pages.items() if name == document and size]
        return [pages] if pages else []

    def _span(self, document_id: Any, page: Any, start: Any, end: Any) -> list[int]:
        """Empty if it does not lie on a page, or splits a character."""
        if not all(isinstance(number, Integral) for number in (page, start, end)):
            raise InputError(f"it gave the span {(document_id, page, start, end)!r:.80}. {_SPAN_ADVICE}")
        row, size = self._pages.get((self._document(document_id), int(page)), (NOWHERE, 0))
        if not 0 <= start < end <= size:
            return []
        first, text = self._snapshot.pages[row, 2], self._snapshot.text_bytes
        splits = any(offset < size and text[first + offset] & 0xC0 == 0x80 for offset in (start, end))
        return [] if splits else [row, int(start), int(end)]

    def _document(self, name: Any) -> str:
        """The id of the document with this id or file, or nothing."""
        name = "" if name is None else str(name)
        return self._documents.get(name) or self._documents.get(PureWindowsPath(name).name, "")

    @cached_property
    def _documents(self) -> dict[str, str]:
        by_file: dict[str, str] = {}
        for document in self._snapshot.documents:
            # A file that holds several documents names none of them.
            by_file[document.file_name] = "" if document.file_name in by_file else document.document_id
        return by_file | {document.document_id: document.document_id for document in self._snapshot.documents}

    @cached_property
    def _pages(self) -> dict[tuple[str, int], tuple[int, int]]:
        """By document id and page number, the page's row in the snapshot and its size in bytes."""
        ids, pages = [document.document_id for document in self._snapshot.documents], self._snapshot.pages.tolist()
        return {(ids[owner], page): (row, end - start) for row, (owner, page, start, end) in enumerate(pages)}


_ADVICE = "Return a list of unit ids or texts, or of mappings with unit_id, text, document_id or a span."
_SPAN_ADVICE = "A span is a document_id, a page from 1, and a start and an end in bytes."


def _listed(returned: Any) -> Iterable[Any]:
    """The hits of a list, of a frame, or of a mapping or series from ids to scores."""
    if hasattr(returned, "columns"):
        return list(returned.to_dict("records"))
    if hasattr(returned, "items") and all(isinstance(score, Real) for _, score in returned.items()):
        return sorted(returned.items(), key=lambda pair: -pair[1])
    if isinstance(returned, str | bytes | set | frozenset | Mapping) or not isinstance(returned, Iterable):
        raise InputError(f"it gave {returned!r:.60}. {_ADVICE}")
    return returned


def _of_mapping(hit: Mapping[str, Any]) -> Hit:
    unit_id = next((hit[key] for key in ("unit_id", "docno", "id") if hit.get(key) is not None), "")
    spans = hit.get("spans") or ([hit["span"]] if hit.get("span") else [])
    if not spans and "start" in hit and "end" in hit and "document_id" in hit:
        spans = [(hit["document_id"], hit.get("page", 1), hit["start"], hit["end"])]
    spans = [[span.get(key) for key in _SPAN] if isinstance(span, Mapping) else span for span in spans]
    if not all(isinstance(span, tuple | list) and len(span) == len(_SPAN) for span in spans):
        raise InputError(f"it gave the spans {spans!r:.80}. {_SPAN_ADVICE}")
    found = Hit(str(unit_id), spans, str(hit.get("text") or ""), str(hit.get("document_id") or ""))
    if not any(found):
        raise InputError(f"it gave a hit with the keys {', '.join(map(str, hit)):.60}. {_ADVICE}")
    return found._replace(score=_score(hit.get("score")))


def _score(value: Any) -> float | None:
    return float(value) if isinstance(value, Real) and math.isfinite(value) else None


def _size(hit: Hit) -> int:
    """The bytes of a hit that was not found in the corpus, which a reader would still have to read."""
    return len(hit.text.encode(errors="replace"))
