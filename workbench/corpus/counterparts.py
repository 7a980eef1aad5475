"""Where the text of one snapshot stands in another: after a new edition, a new way of cutting or a better reader."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from workbench.corpus.alignment import GONE, Match, Wording, align
from workbench.corpus.quotes import Place
from workbench.corpus.tracing import trace
from workbench.store.snapshot import Snapshot

#: A document under a new name has at least this share of the old one's text in unchanged units.
_RENAMED = 0.2
#: Fewer characters than this may be in another document by chance, and are not followed there.
_DISTINCTIVE = 40


class Move(NamedTuple):
    """An old unit whose id no longer names its text."""

    old_unit_id: str
    #: The new units that hold the text. There are none where its words have changed or are gone.
    unit_ids: list[str]

    def __str__(self) -> str:
        more = f" and {len(self.unit_ids) - 4:,} more" if len(self.unit_ids) > 4 else ""
        return f"{self.old_unit_id} -> {', '.join(self.unit_ids[:4]) or '(its words have changed, or are gone)'}{more}"


class Counterparts:
    """A document is compared when one of its units is first asked about.

    `in_force` gives, for a document of the new snapshot, the other edition that is to stand in its place.
    """

    def __init__(self, old: Snapshot, new: Snapshot, in_force: Mapping[str, str] | None = None) -> None:
        self.old, self.new, self._in_force = old, new, in_force or {}
        self.was, self.now = Wording(old), Wording(new)
        self._olds, self._news = units_by_document(old), units_by_document(new)
        self._aligned, self._reads_alike = cache(self._align), cache(self._has_same_pages)

    def match(self, position: int) -> Match:
        """What became of an old unit."""
        found = self._aligned(self._document(position))[position]
        return self._moved_away.get(position, GONE) if found is GONE else found

    def same_unit(self, position: int) -> int | None:
        """The new unit that has an old unit's words, and no others."""
        state, positions = self.match(position)
        if state != "same" or len(positions) > 1:
            return None
        if self.old.unit_digest(position) == self.new.unit_digest(positions[0]):
            return positions[0]
        pairs = ((self.was.key, self.now.key), (self.was.with_number, self.now.with_number))
        return positions[0] if any(was(position) == now(positions[0]) for was, now in pairs) else None

    def moves(self) -> Iterator[Move]:
        holders = (Move(unit_id, self.holders(position)) for position, unit_id in enumerate(self.old.unit_ids))
        return (move for move in holders if move.unit_ids != [move.old_unit_id])

    def holders(self, position: int) -> list[str]:
        """The new units that hold an old unit's words; without headings, where others hold some of them."""
        (state, found), roles = self.match(position), self.new.column("role")
        kept = [each for each in found if roles[each] != "heading"] or list(found)
        return [self.new.unit_ids[each] for each in kept] if state == "same" else []

    def place(self, old: Place, positions: list[int]) -> Place:
        """Where a stretch of the old units `positions` stands now. It is empty if its words differ."""
        document_id = old[0][0]
        if self._reads_alike(document_id):
            return [(self.successors[document_id], *span[1:]) for span in old]
        matches = [self.match(position) for position in positions]
        counterparts = list(dict.fromkeys(each for match in matches for each in match.positions))
        found = trace(self.was, self.now, old, positions, counterparts)
        if found or all(match.state == "same" for match in matches):
            return found
        # Its paragraph may have been divided, or joined to another.
        rest = self._amended(document_id)
        return trace(self.was, self.now, old, positions, rest, shortest=_DISTINCTIVE)

    def is_unedited(self, position: int) -> bool:
        """Whether both snapshots were made from the same file of an old unit's document."""
        return self.old.documents[int(self.old.unit_documents[position])].file_digest == self._files.get(
            self._document(position)
        )

    @cached_property
    def successors(self) -> dict[str, str]:
        """The new id of each old document that is still there. A renamed one is known by its text."""
        found = {name: name for name in self._olds if name in self._news}
        left, come = self._olds.keys() - found.keys(), self._news.keys() - found.keys()
        by_file = {self._files[name]: name for name in sorted(come)}
        for document in self.old.documents:
            if document.document_id in left and (name := by_file.pop(document.file_digest, None)) in come:
                found[document.document_id] = str(name)
                left.remove(document.document_id)
                come.remove(str(name))
        having = defaultdict(set)
        for name in come if left else ():
            for position in self._news[name]:
                having[self.now.key(position)].add(name)
        shares = Counter[tuple[str, str]]()
        for name in left if come else ():
            keys = list(map(self.was.key, self._olds[name]))
            for key in keys:
                shares.update(dict.fromkeys(((name, other) for other in having[key]), len(key)))
            least = _RENAMED * sum(map(len, keys)) if len(left) + len(come) > 2 else 1
            shares = Counter({pair: size for pair, size in shares.items() if pair[0] != name or size >= least})
        for name, other in sorted(shares, key=lambda pair: (-shares[pair], pair)):
            if name not in found and other in come:
                found[name] = other
                come.remove(other)
        return {name: self._in_force.get(other, other) for name, other in found.items()}

    def _align(self, document_id: str) -> dict[int, Match]:
        olds, news = self._olds[document_id], self._news.get(self.successors.get(document_id, ""), [])
        if not self._reads_alike(document_id):
            return align(self.was, self.now, olds, news)
        if list(map(self.old.unit_digest, olds)) == list(map(self.new.unit_digest, news)):
            return {old: Match("same", (new,)) for old, new in zip(olds, news, strict=True)}
        spans = cache(lambda page: self.new.page_spans(self.successors[document_id], page))
        return {position: Match("same", self._overlapping(position, spans)) for position in olds}

    def _overlapping(self, position: int, spans: Callable[[int], list[tuple[int, int, int]]]) -> tuple[int, ...]:
        """The new units that share an old unit's bytes; those that share only spaces count if there are no others."""
        document_id, sharing = self._document(position), dict[int, bool]()
        for page, start, end in self.old.spans(position):
            text = self.old.page_bytes(document_id, page) or b""
            for first, last, other in spans(page):
                if first < end and start < last:
                    sharing[other] = sharing.get(other) or bool(text[max(first, start) : min(last, end)].strip())
        return tuple([other for other, words in sharing.items() if words] or sharing)

    def _has_same_pages(self, document_id: str) -> bool:
        was, now = self._pages
        return was[document_id] == now.get(self.successors.get(document_id, ""))

    def _amended(self, document_id: str) -> list[int]:
        """The units of a document's successor whose words are not an old unit's."""
        taken = set(_same_positions(self._aligned(document_id).values()))
        return [each for each in self._news.get(self.successors.get(document_id, ""), []) if each not in taken]

    @cached_property
    def _moved_away(self) -> dict[int, Match]:
        """Units that left their document, and whose words are new in another."""
        matches = {position: match for name in self._olds for position, match in self._aligned(name).items()}
        taken = set(_same_positions(matches.values()))
        taken.update(at for name in self._in_force for at in self._news.get(name, ()))
        olds = [at for at, match in matches.items() if match is GONE and len(self.was.key(at)) >= _DISTINCTIVE]
        found = align(self.was, self.now, olds, [at for at in range(len(self.new)) if at not in taken], similar=False)
        return {position: match for position, match in found.items() if match is not GONE}

    def _document(self, position: int) -> str:
        return self.old.documents[int(self.old.unit_documents[position])].document_id

    @cached_property
    def _files(self) -> dict[str, str]:
        return {document.document_id: document.file_digest for document in self.new.documents}

    @cached_property
    def _pages(self) -> list[dict[str, list[tuple[int, bytes]]]]:
        sides: list[dict[str, list[tuple[int, bytes]]]] = []
        for snapshot in (self.old, self.new):
            pages = defaultdict(list)
            for document, number, start, end in snapshot.pages.tolist():
                pages[snapshot.documents[document].document_id].append((number, snapshot.text_bytes[start:end]))
            sides.append(pages)
        return sides


def units_by_document(snapshot: Snapshot) -> dict[str, list[int]]:
    units = defaultdict(list)
    for position, document in enumerate(snapshot.unit_documents.tolist()):
        units[snapshot.documents[document].document_id].append(position)
    return dict(units)


def _same_positions(matches: Iterable[Match]) -> Iterator[int]:
    return (position for state, positions in matches if state == "same" for position in positions)
