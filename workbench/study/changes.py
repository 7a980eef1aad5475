"""`workbench changes`: two editions side by side, and the questions that each change touches."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workbench.corpus.alignment import Match, Wording, align
from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.counterparts import Counterparts, units_by_document
from workbench.corpus.differences import excerpt, marked
from workbench.display import Block, Result, Rows, Table, plural
from workbench.errors import InputError, did_you_mean
from workbench.protocol.derive import derive_snapshot
from workbench.protocol.following import Follower
from workbench.protocol.lookup import ProtocolLike, find_draft, only_head
from workbench.protocol.standing_labels import standing_labels
from workbench.store.protocols import FrozenProtocol, versions_of
from workbench.store.snapshot import RUNNING, Snapshot, Unit
from workbench.store.store import PendingStore, Store
from workbench.store.study import StudyLike

KINDS = ("changed", "renumbered", "added", "removed")


class UnitChange(NamedTuple):
    #: One of `KINDS`. A unit that has other words and another number is "changed".
    change: str
    old: Unit | None
    new: Unit | None
    #: Those with a positive label on either unit.
    question_ids: list[str]

    @property
    def place(self) -> str:
        """`7(2) → 7(3)`, or the heading of a unit that has no citation."""
        names = (unit.citation or unit.heading or unit.unit_id for unit in (self.old, self.new) if unit)
        return " → ".join(dict.fromkeys(names))

    @property
    def document_id(self) -> str:
        return next(unit.document_id for unit in (self.new, self.old) if unit)


@dataclass(frozen=True, repr=False)
class EditionChanges(Result):
    #: In the order of the new text, with a removed unit after the one that it followed.
    changes: list[UnitChange]
    unchanged: int

    def summary(self) -> str:
        counts = Counter(each.change for each in self.changes)
        touched = {key for each in self.changes for key in each.question_ids}
        listed = ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS)
        questions = f" The changes touch {plural(len(touched), 'question')}." if touched else ""
        return f"Units: {listed}, {self.unchanged:,} unchanged.{questions}"

    def to_json(self) -> list[dict[str, Any]]:
        return [
            {"change": each.change}
            | {f"old_{name}": each.old and getattr(each.old, name) for name in ("unit_id", "citation", "text")}
            | {name: each.new and getattr(each.new, name) for name in ("unit_id", "citation", "text")}
            | {"question_ids": each.question_ids}
            for each in self.changes
        ]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        yield self.summary()
        by_document = defaultdict(list)
        for each in self.changes:
            by_document[each.document_id].append(_row(each))
        yield from (Table(name, rows) for name, rows in by_document.items())


def changes(
    old: Path | str | None = None,
    new: Path | str | None = None,
    *,
    protocol: ProtocolLike = None,
    study: StudyLike = None,
) -> EditionChanges:
    """The units that were changed, renumbered, added and removed between two editions. It stores nothing.

    Without `old` and `new`, the protocol's last frozen version is compared with its sources as they are now.

    Args:
        old: The earlier edition: a file, a folder, or the id of a document in the protocol's corpus.
        new: The later edition, named in the same way.
        protocol: The protocol file whose judgments say which questions each change affects.
        study: The study's folder. By default the one that holds the current folder.

    >>> source = Path("data/sample/sources/ism-chapter-12.txt")
    >>> _ = source.write_text(source.read_text().replace("first Monday in October", "first Monday in November"))
    >>> [(each.change, each.new.unit_id) for each in workbench.changes().changes]
    [('changed', 'ism-chapter-12:12002')]
    """
    if (old is None) != (new is None):
        raise InputError(
            "Name both editions, or neither to compare a frozen protocol with its sources as they are now."
        )
    paths = [Path(each) for each in (old, new) if each is not None]
    on_disk = bool(paths) and (all(map(Path.exists, paths)) or (any(map(Path.exists, paths)) and protocol is None))
    if on_disk and protocol is None:
        was, now = (build_snapshot(PendingStore(), source_files([path])) for path in paths)
        return between(was, now, None)
    home, draft = find_draft(protocol, study)
    versions = versions_of(home.store, draft.name)
    labelled = Labelled(home.store, versions[only_head(versions)]) if versions else None
    if on_disk:
        was, now = (derive_snapshot(PendingStore(), draft, source_files([path])) for path in paths)
        return between(was, now, labelled)
    snapshot = derive_snapshot(PendingStore(), draft)
    if paths:
        return within_corpus(snapshot, str(old), str(new), labelled)
    if labelled is None:
        raise InputError(f'"{draft.name}" is not frozen, so there is no earlier text. Name two editions.')
    return between(Snapshot(home.store, labelled.frozen.corpus.snapshot), snapshot, labelled)


class Labelled(NamedTuple):
    """The frozen protocol whose judgments say which questions a change touches."""

    store: Store
    frozen: FrozenProtocol

    def questions(self, snapshot: Snapshot) -> dict[str, list[str]]:
        """By unit id, the questions with a positive label on that unit's words."""
        standing, found = standing_labels(self.store, self.frozen), defaultdict(list)
        positive = {
            label: text for label, text in (standing.labels if standing else {}).items() if int(label.outcome) > 0
        }
        followed, _ = Follower(self.store, snapshot, self.frozen.extent).follow(positive, self.frozen.corpus.snapshot)
        for label in (each.outcome for each in followed if each.new):
            for unit_id in label.unit_ids:
                found[unit_id].append(label.question_id)
        return found


def between(old: Snapshot, new: Snapshot, labelled: Labelled | None, document_id: str = "") -> EditionChanges:
    """Between two corpora; or only for one document of the new one."""
    units = Counterparts(old, new)
    olds, news = list(range(len(old))), list(range(len(new)))
    if document_id:
        before = next((name for name, now in units.successors.items() if now == document_id), "")
        olds, news = units_by_document(old).get(before, []), units_by_document(new).get(document_id, [])
    return _listed(old, new, {position: units.match(position) for position in olds}, news, labelled)


def within_corpus(snapshot: Snapshot, old: str, new: str, labelled: Labelled | None) -> EditionChanges:
    """Between two documents of one corpus."""
    documents, wording = units_by_document(snapshot), Wording(snapshot)
    for name in (old, new):
        if name not in documents:
            raise InputError(f'"{name}" is neither a file nor a document of the corpus.{did_you_mean(name, documents)}')
    return _listed(
        snapshot, snapshot, align(wording, wording, documents[old], documents[new]), documents[new], labelled
    )


def _listed(
    old: Snapshot, new: Snapshot, matches: Mapping[int, Match], news: Sequence[int], labelled: Labelled | None
) -> EditionChanges:
    asked = [labelled.questions(snapshot) if labelled else {} for snapshot in (old, new)]
    paired = {position for match in matches.values() for position in match.positions}
    found: list[tuple[int, str, int | None, int | None]] = [(at, "added", None, at) for at in news if at not in paired]
    last, unchanged, citations = -1, 0, (old.column("citation"), new.column("citation"))
    for was, (state, positions) in matches.items():
        last = positions[0] if positions else last
        if state != "same":
            found.append((last, "changed", was, last) if positions else (last, "removed", was, None))
        elif len(positions) == 1 and citations[0][was] and citations[1][last] not in ("", citations[0][was]):
            found.append((last, "renumbered", was, last))
        else:
            unchanged += 1
    listed = []
    for _, kind, *sides in sorted(found, key=lambda each: (each[0], each[1] == "removed")):
        units = [None if at is None else snapshot.unit(at) for snapshot, at in zip((old, new), sides, strict=True)]
        keys = {
            key for unit, by_unit in zip(units, asked, strict=True) if unit for key in by_unit.get(unit.unit_id, ())
        }
        if not any(unit and RUNNING in unit.flags for unit in units):
            listed.append(UnitChange(kind, units[0], units[1], sorted(keys)))
    return EditionChanges(listed, unchanged)


def _row(change: UnitChange) -> dict[str, object]:
    texts = change.old.text if change.old else "", change.new.text if change.new else ""
    old, new = map(excerpt, marked(*texts) if change.change == "changed" else texts)
    return {"change": change.change, "where": change.place, "old": old, "new": new, "questions": change.question_ids}
