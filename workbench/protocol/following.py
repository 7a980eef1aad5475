"""Following labels to the units that hold their words in a new snapshot. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from workbench.corpus.alignment import State
from workbench.corpus.comparable import words_of
from workbench.corpus.counterparts import Counterparts
from workbench.corpus.quotes import Place
from workbench.display import plural
from workbench.evaluation.judgments import QUOTE_MARK, LabelEntry, Places
from workbench.store.carries import CarriedLabel
from workbench.store.editions import Editions
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.store.views import Extent

#: Under extent = "start", a span of fewer words only points at its unit, and is carried only with all of that.
_PASSAGE_WORDS = 5


class Followed(NamedTuple):
    outcome: CarriedLabel
    #: The label's entries before, and on the new text.
    old: list[LabelEntry]
    new: list[LabelEntry]


class Follower:
    """With the snapshot's `editions`, a label goes to the edition that is in force for its question."""

    def __init__(self, store: Store, snapshot: Snapshot, extent: Extent, editions: Editions | None = None) -> None:
        self._store, self._extent, self.new, self._editions = store, extent, Places(snapshot), editions
        self._in_period = cache(self._units_in_period)
        self.units, self._places = cache(self._units), cache(lambda digest: Places(self.units(digest).old))

    def follow(self, labels: Mapping[LabelEntry, str], fallback: str) -> tuple[list[Followed], list[LabelEntry]]:
        """Follows each label to the new text. Also returns those that lay on no text, such as a record of no answer.

        `labels` maps each label to the digest of the snapshot that it was given for. If it names nothing there, the
        snapshot `fallback` is tried.
        """
        grouped = defaultdict(list)
        for label in labels:
            grouped[label.occurrence_id.rpartition(".")[0] if label.quotation else label.occurrence_id].append(label)
        followed, unplaced = [], []
        for spans in grouped.values():
            holding = (digest for digest in (labels[spans[0]], fallback) if self._places(digest).unit_of(spans[0]))
            if digest := next(holding, None):
                followed.append(self._follow(spans, digest))
            else:
                unplaced += spans
        return followed, unplaced

    def _follow(self, spans: list[LabelEntry], digest: str) -> Followed:
        label, units, places = spans[0], self.units(digest), self._places(digest)
        was = str(places.unit_of(label))
        lying = dict.fromkeys([was, *(unit_id for span in spans for unit_id, _ in places.overlaps(span))])
        positions = [units.old.positions[unit_id] for unit_id in lying]
        stays = digest == self.new.snapshot.digest
        if self._editions:
            units = self._in_period(digest, self._editions.period_of(Question(label.question_id, "", "")))
            document_id = units.old.unit(positions[0]).document_id
            stays = stays and units.successors[document_id] == document_id
        found = spans if stays else self._entries(spans, units, positions)
        state: State = "same"
        now = list(dict.fromkeys(unit_id for entry in found for unit_id in self.new.units_of(entry, self._extent)))
        if not found:
            matches = sorted(map(units.match, positions), key=lambda match: match.state != "changed")
            now = [units.new.unit_ids[match.positions[0]] for match in matches if match.positions][:1]
            state = "changed" if now else "gone"
        ids = ([entry.occurrence_id for entry in entries] for entries in (spans, found))
        outcome = CarriedLabel(label.question_id, was, state, now, int(label.outcome), label.role, digest, *ids)
        return Followed(outcome, spans, found)

    def _entries(self, spans: list[LabelEntry], units: Counterparts, positions: list[int]) -> list[LabelEntry]:
        """The label's entries on the new text.

        A label of exact text follows that text. Any other stands for a whole unit, and goes to each unit that now holds
        that unit's text.
        """
        label = spans[0]
        old = [(span.document_id, int(span.page), int(span.start), int(span.end)) for span in spans if span.size]
        if label.is_exact(self._extent):
            return self._spans(label, units.place(old, positions))
        holders = units.holders(positions[0])
        if old and (holders or len(words_of(_text(units.old, old))) >= _PASSAGE_WORDS):
            # A span says which part of a divided or amended unit was meant.
            found = self._spans(label, units.place(old, positions)[:1])
            if found and (not holders or self.new.unit_of(found[0]) in holders):
                return found
        whole = LabelEntry(label.outcome, label.question_id, role=label.role, labelled_by=label.labelled_by)
        if not label.unit_id and self.new.unit_of(label) in holders:
            return [label]
        return [whole._replace(unit_id=holder) for holder in holders]

    def _spans(self, label: LabelEntry, place: Place) -> list[LabelEntry]:
        key = label.quotation.rpartition(".")[0]
        return [
            label._replace(
                document_id=document_id,
                page=str(page),
                start=str(start),
                end=str(end),
                page_digest=self.new.page_digest(document_id, str(page)) + (key and f"{QUOTE_MARK}{key}.{number}"),
            )
            for number, (document_id, page, start, end) in enumerate(place, 1)
        ]

    def _units(self, digest: str) -> Counterparts:
        new = self.new.snapshot
        return Counterparts(new if digest == new.digest else Snapshot(self._store, digest), new)

    def _units_in_period(self, digest: str, period: str) -> Counterparts:
        assert self._editions is not None
        return Counterparts(self.units(digest).old, self.new.snapshot, self._editions.stand_ins(period))


def count_states(labels: Sequence[CarriedLabel]) -> str:
    counts = Counter(label.state for label in labels)
    return (
        f"Of {plural(len(labels), 'label')}, {counts['same']:,} lie on unchanged words, {counts['changed']:,} on words "
        f"that have changed, and {counts['gone']:,} on words that are gone."
    )


def _text(snapshot: Snapshot, place: Iterable[tuple[str, int, int, int]]) -> str:
    parts = ((snapshot.page_bytes(document_id, page) or b"")[start:end] for document_id, page, start, end in place)
    return b" ".join(parts).decode(errors="ignore")
