"""The structure report: how a corpus was cut, and each place that deserves a look."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median_low
from typing import Any, get_args

from workbench.corpus.build import Numbering, build_corpus, say_notices, source_files
from workbench.corpus.catalogue import catalogue_notices, read_catalogue
from workbench.corpus.languages.words import read_words
from workbench.corpus.links import latest_links
from workbench.corpus.segmentation.outline import RANGE_MISMATCH
from workbench.corpus.source import Notice
from workbench.display import SHOWN_ROWS, Block, Result, Rows, Table, plural
from workbench.store.catalogue import Catalogue
from workbench.store.snapshot import DIVIDED, DOUBTFUL_BOUNDARY, DOUBTFUL_ORDER, RUNNING, Role, Snapshot, Unit
from workbench.store.store import PendingStore

#: A quarter of a package's default budget: a few such units leave no room for their qualifications.
OVERSIZED_BYTES = 8192
#: Characters of a unit that a finding quotes.
OPENING = 70


def units(
    sources: Path | str | Iterable[Path | str],
    *,
    numbering: Numbering = None,
    catalogue: Path | str | None = None,
    words: Path | str | None = None,
) -> StructureReport:
    """Cuts files and folders into units, as `freeze` would, and stores nothing.

    Args:
        sources: Files or folders of documents.
        numbering: An example of a paragraph number, such as "4.2.1", or "none": for all documents, or by document id.
            By default it is detected.
        catalogue: A table of the documents' titles, families and scopes, by which references to other documents
            resolve.
        words: A TOML file of the words by which a further language names its provisions.

    >>> report = workbench.units("data/sample/sources/ism-chapter-12.txt")
    >>> [unit.unit_id for unit in report.units if unit.role == "rule"][:2]
    ['ism-chapter-12:12001', 'ism-chapter-12:12002']
    """
    files = source_files([sources] if isinstance(sources, str | Path) else sources)
    known = read_catalogue(Path(catalogue) if catalogue else None)
    corpus = build_corpus(PendingStore(), files, numbering, read_words(Path(words) if words else None))
    say_notices(corpus.notices)
    return StructureReport(corpus.snapshot, known, corpus.notices)


@dataclass(frozen=True, repr=False)
class Findings(Result):
    """Places that deserve a look, by kind. Each row has its document and page."""

    rows: Mapping[str, Sequence[Mapping[str, object]]]

    def to_json(self) -> list[dict[str, object]]:
        return [{"finding": name, **row} for name, rows in self.rows.items() for row in rows]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        yield Table("Findings", [{"finding": name, "count": len(rows)} for name, rows in self.rows.items()])
        for name, rows in self.rows.items():
            yield Table(name, rows[:SHOWN_ROWS])
            if len(rows) > SHOWN_ROWS:
                yield f"The first {SHOWN_ROWS} of {len(rows):,}; --findings --json or findings.to_frame() has all."


@dataclass(frozen=True, repr=False)
class StructureReport(Result):
    """It shows counts and findings; `to_json` and `to_frame` give every unit."""

    snapshot: Snapshot
    catalogue: Catalogue
    notices: Mapping[str, Sequence[Notice]]

    @cached_property
    def units(self) -> list[Unit]:
        return [self.snapshot.unit(position) for position in range(len(self.snapshot))]

    @cached_property
    def findings(self) -> Findings:
        evidence = [unit for unit in self.units if unit.role in ("rule", "table")]
        rows = {
            "Pages without text": list(self._empty_pages()),
            "Range mismatches": [
                _row(unit, printed=unit.detected_heading) for unit in self.units if RANGE_MISMATCH in unit.flags
            ],
            "Unresolved headings": [_row(unit) for unit in evidence if unit.heading_status == "unresolved"],
            "Unresolved units": [_row(unit) for unit in self.units if unit.role == "unresolved"],
            "Doubtful boundaries": [_row(unit) for unit in self.units if DOUBTFUL_BOUNDARY in unit.flags],
            "Oversized units": [
                _row(unit, bytes=size)
                for unit, size in zip(self.units, self.snapshot.unit_sizes.tolist(), strict=True)
                if size > OVERSIZED_BYTES and RUNNING not in unit.flags
            ],
            "Divided units": [_row(unit) for unit in self.units if DIVIDED in unit.flags],
            "Doubtful reading order": [_row(unit) for unit in self.units if DOUBTFUL_ORDER in unit.flags],
            "Duplicate units": list(_duplicates(evidence)),
            "Unresolved references": list(self._unresolved_references()),
            "Contents lists": [_row(unit) for unit in self.units if unit.role == "contents"],
        }
        return Findings(rows)

    def to_json(self) -> list[dict[str, Any]]:
        return [vars(unit) | {"spans": [span._asdict() for span in unit.spans]} for unit in self.units]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        counts = [(self.units, "unit"), (self.snapshot.documents, "document"), (self.snapshot.pages, "page")]
        yield "{} in {} of {}.".format(*(plural(len(things), noun) for things, noun in counts))
        yield from catalogue_notices(self.catalogue, self.snapshot)
        yield Table("Documents", list(self._documents()))
        yield Table("Units by role, and their sizes in bytes", list(self._roles()))
        yield from self.findings.blocks()

    def _documents(self) -> Iterator[dict[str, object]]:
        pages = Counter(self.snapshot.pages[:, 0].tolist())
        grouped: dict[str, list[Unit]] = defaultdict(list)
        for unit in self.units:
            grouped[unit.document_id].append(unit)
        for index, document in enumerate(self.snapshot.documents):
            numbered = [unit for unit in grouped[document.document_id] if unit.role == "rule" and unit.label]
            yield {
                "document": document.document_id,
                "pages": pages[index],
                "units": len(grouped[document.document_id]),
                "numbered": len(numbered),
                "first": numbered[0].label if numbered else None,
                "last": numbered[-1].label if numbered else None,
                "heading checked": sum(unit.heading_status == "checked" for unit in numbered),
            }

    def _roles(self) -> Iterator[dict[str, object]]:
        sizes: dict[str, list[int]] = {role: [] for role in get_args(Role)}
        for unit, size in zip(self.units, self.snapshot.unit_sizes.tolist(), strict=True):
            sizes[unit.role].append(size)
        for role, found in sizes.items():
            if found:
                yield {
                    "role": role,
                    "units": len(found),
                    "total": sum(found),
                    "median": median_low(found),
                    "largest": max(found),
                }

    def _empty_pages(self) -> Iterator[dict[str, object]]:
        """With what the reader said of them, and whatever else it could not read."""
        said: dict[tuple[str, int], list[str]] = defaultdict(list)
        for document_id, notices in self.notices.items():
            for notice in notices:
                said[document_id, notice.page].append(notice.text)
        for index, page, start, end in self.snapshot.pages.tolist():
            place = (self.snapshot.documents[index].document_id, page)
            if place in said or not self.snapshot.text_bytes[start:end].strip():
                yield {"document": place[0], "page": page, "note": " ".join(said.get(place, ["The page is empty."]))}

    def _unresolved_references(self) -> Iterator[dict[str, object]]:
        """Citations of legislation are left out: a manual's footnotes are never in the corpus."""
        links = latest_links(self.snapshot, self.catalogue)
        found = {
            (at, link.cited, link.status)
            for at, link in links
            if link.status != "resolved" and link.form != "legislation"
        }
        for position, cited, status in sorted(found):
            yield _row(self.units[position], cited=cited, status=status)


def _row(unit: Unit, **details: object) -> dict[str, object]:
    """Without details, a row quotes the unit's first words."""
    words = " ".join(unit.text[: 10 * OPENING].split())
    opening = words if len(words) <= OPENING else words[: OPENING - 1] + "…"
    place: dict[str, object] = {"document": unit.document_id, "page": unit.spans[0].page, "unit": unit.unit_id}
    return {**place, **(details or {"opening": opening})}


def _duplicates(evidence: Iterable[Unit]) -> Iterator[dict[str, object]]:
    """Units with the words of an earlier one, whatever their numbers and line breaks."""
    first: dict[str, Unit] = {}
    for unit in evidence:
        words = " ".join(unit.text.lstrip().removeprefix(unit.label).split())
        if words and first.setdefault(words, unit) is not unit:
            yield _row(unit, repeats=first[words].unit_id)
