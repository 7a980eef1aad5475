"""A snapshot's links: the machine-found ones, and the reviewed ones of a links table. The two stay distinct."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, get_args

from workbench.corpus.directory import number_key
from workbench.corpus.editions.dates import find_editions, with_dates
from workbench.corpus.editions.excerpt import Excerpt, without_documents
from workbench.corpus.references import find_links
from workbench.errors import did_you_mean
from workbench.store.catalogue import Catalogue
from workbench.store.links import Kind, Link, store_links
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.tables.columns import ColumnSpec, fold
from workbench.tables.reader import read_table
from workbench.tables.rows import Row

COLUMNS = (
    ColumnSpec(
        "source", ("from", "source_unit_id", "from_unit_id", "source_unit", "from_unit", "source_id", "unit_id")
    ),
    ColumnSpec("target", ("to", "target_unit_id", "to_unit_id", "target_unit", "to_unit", "target_id")),
    ColumnSpec("relation", ("kind", "type", "link"), required=False),
    ColumnSpec("scope_mismatch", ("mismatch",), required=False),
    ColumnSpec("note", ("notes", "reason", "comment"), required=False),
    ColumnSpec("source_document", ("source_document_id", "from_document", "document_id"), required=False),
    ColumnSpec("target_document", ("target_document_id", "to_document"), required=False),
)
_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
#: A long paragraph number that a spreadsheet or a data frame has written as an amount: "77,031", "77031.0".
_AS_AMOUNT = re.compile(r"(\d{2,3})[, ]?(\d{3})(?:\.00?)?")


class _Reviewed(NamedTuple):
    row: Row
    source: int
    link: Link


def write_links(store: Store, snapshot: Snapshot, catalogue: Catalogue, table: Path | None = None) -> str:
    """Finds the links, applies a links table, stores them and returns the digest that `Links` reads."""
    units = _Units(snapshot)
    reviewed = [_reviewed(row, units) for row in read_table(table, COLUMNS)] if table else []
    return store_links(store, _merged(find_links(snapshot, catalogue), reviewed))


def write_links_within(store: Store, excerpt: Excerpt, catalogue: Catalogue, table: Path | None = None) -> str:
    """The same for some documents alone, by their positions in the whole. Rows about the others are passed over."""
    units, whole = _Units(excerpt.snapshot), _Units(excerpt.whole)
    reviewed = [
        _reviewed(row, units)
        for row in (read_table(table, COLUMNS) if table else ())
        if all(units.named(row, column) or not whole.named(row, column) for column in ("source", "target"))
    ]
    return store_links(store, excerpt.in_whole(_merged(find_links(excerpt.snapshot, catalogue), reviewed)))


def latest_links(snapshot: Snapshot, catalogue: Catalogue, *, to_itself: bool = False) -> Iterator[tuple[int, Link]]:
    """As `find_links`. Among editions, a document has the links of the last period in which it is in force."""
    editions = find_editions(snapshot, catalogue)
    if editions is None:
        yield from find_links(snapshot, catalogue, to_itself=to_itself)
        return
    ids, dated = [document.document_id for document in snapshot.documents], with_dates(catalogue, editions)
    waiting = set(ids)
    for start in reversed(editions.starts):
        others = editions.not_in_force(start)
        if due := waiting - others:
            waiting -= due
            excerpt = without_documents(snapshot, others)
            found = find_links(excerpt.snapshot, editions.catalogue_in(start, dated), to_itself=to_itself)
            yield from (each for each in excerpt.in_whole(found) if ids[snapshot.unit_documents[each[0]]] in due)


class _Units:
    """Finds a unit by its id, or by its paragraph number."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    @cached_property
    def _by_number(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for position, label in enumerate(self.snapshot.column("label")):
            if label:
                found[number_key(label)].append(position)
        return found

    def find(self, row: Row, column: str) -> int | None:
        found = self.named(row, column)
        if len(found) > 1:
            ids = ", ".join(f'"{self.snapshot.unit_ids[position]}"' for position in found[:3])
            raise row.error(
                f'{column} "{row[column]}" is the number of {len(found)} units. Give its id, such as {ids}.'
            )
        return found[0] if found else None

    def named(self, row: Row, column: str) -> list[int]:
        snapshot, name, document = self.snapshot, row.text(column), row[f"{column}_document"]
        if name in snapshot.positions:
            return [snapshot.positions[name]]
        if formatted := _AS_AMOUNT.fullmatch(name):
            name = "".join(formatted.groups())
        series, _, number = name.partition(" ")
        has_series = number and series.isupper() and series.isalpha()
        found = self._by_number.get(number_key(number if has_series else name), [])
        return [p for p in found if document in ("", snapshot.documents[snapshot.unit_documents[p]].document_id)]


def _reviewed(row: Row, units: _Units) -> _Reviewed:
    source, target = units.find(row, "source"), units.find(row, "target")
    if source is None:
        hint = did_you_mean(row["source"], units.snapshot.unit_ids[:10_000])
        raise row.error(f'source "{row["source"]}" is not in the corpus. Give a unit id or a paragraph number.{hint}')
    if source == target:
        raise row.error("the source and the target are one unit. Name another target.")
    relation = fold(row["relation"])
    mismatch = row.boolean("scope_mismatch") or relation == "scopemismatch"
    kind = "references" if relation in ("", "scopemismatch") else _KINDS.get(relation)
    if kind is None:
        known = [*_KINDS, "scope-mismatch"]
        raise row.error(f'relation "{row["relation"]}" is none of {", ".join(known)}.{did_you_mean(relation, known)}')
    if mismatch and target is None:
        raise row.error(f'target "{row["target"]}" is not in the corpus, so it cannot be a scope mismatch. Check it.')
    targets = () if target is None else (target,)
    link = Link(kind, "table", "resolved" if targets else "outside", row["target"], targets, "reviewed")
    return _Reviewed(row, source, link._replace(scope_mismatch=mismatch, note=row["note"]))


def _merged(found: Iterable[tuple[int, Link]], reviewed: list[_Reviewed]) -> Iterator[tuple[int, Link]]:
    """A mismatch marks the machine-found link, which keeps its origin. Of a range it marks only the target named."""
    mismatches: dict[int, dict[int, str]] = defaultdict(dict)
    for _, source, link in reviewed:
        if link.scope_mismatch:
            mismatches[source][link.targets[0]] = link.note
    marked = set()
    for position, link in found:
        notes = mismatches.get(position)
        if not notes or notes.keys().isdisjoint(link.targets):
            yield position, link
            continue
        for target in link.targets:
            if target in notes:
                marked.add((position, target))
                yield position, link._replace(targets=(target,), scope_mismatch=True, note=notes[target])
        if others := tuple(target for target in link.targets if target not in notes):
            yield position, link._replace(targets=others)
    for row, source, link in reviewed:
        if not link.scope_mismatch and not mismatches[source].keys().isdisjoint(link.targets):
            raise row.error("another row marks this link as a scope mismatch. Keep one of the two.")
        if not (link.scope_mismatch and (source, link.targets[0]) in marked):
            yield source, link
