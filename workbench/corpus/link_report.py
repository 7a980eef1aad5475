"""Every link that is found in some sources, for people to check."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.corpus.build import Numbering
from workbench.corpus.links import latest_links
from workbench.corpus.structure import units
from workbench.display import SHOWN_ROWS, Block, Result, Rows, Table, plural

#: Targets of one link that the table shows.
SHOWN_TARGETS = 3


@dataclass(frozen=True, repr=False)
class LinkReport(Result):
    """It shows counts and the first links; `to_json` and `to_frame` give every link."""

    rows: Sequence[dict[str, Any]]

    def to_json(self) -> list[dict[str, Any]]:
        return list(self.rows)

    def _main_rows(self) -> Rows:
        return self.rows

    def blocks(self) -> Iterator[Block]:
        yield f"{plural(len(self.rows), 'link')}."
        counts = Counter((row["kind"], row["status"]) for row in self.rows)
        yield Table(
            "Counts", [{"kind": kind, "status": status, "links": n} for (kind, status), n in sorted(counts.items())]
        )
        yield Table("Links", [row | {"targets": _shown(row["targets"])} for row in self.rows[:SHOWN_ROWS]])
        if len(self.rows) > SHOWN_ROWS:
            yield f"The first {SHOWN_ROWS} of {len(self.rows):,}; --json or to_frame() has all."


def links(
    sources: Path | str | Iterable[Path | str],
    *,
    numbering: Numbering = None,
    catalogue: Path | str | None = None,
    words: Path | str | None = None,
) -> LinkReport:
    """Lists the links between units that `freeze` would find, resolved or not, and stores nothing.

    Each row has the `source` unit's id, the words `cited`, its `kind`, `form` and `status`, and the ids of its
    `targets`: all that is meant if it is resolved, and the candidates if it is ambiguous.

    Args:
        sources: Files or folders of documents.
        numbering: An example of a paragraph number, such as "4.2.1", or "none": for all documents, or by document id.
            By default it is detected.
        catalogue: A table of the documents' titles, families and scopes, by which references to other documents
            resolve.
        words: A TOML file of the words by which a further language names its provisions.

    >>> rows = workbench.links("data/sample/sources").rows
    >>> [row["targets"] for row in rows if row["source"] == "ism-chapter-12:12003" and row["cited"] == "12018"]
    [['ism-chapter-12:12018']]
    """
    report = units(sources, numbering=numbering, catalogue=catalogue, words=words)
    ids = report.snapshot.unit_ids
    found = dict.fromkeys(latest_links(report.snapshot, report.catalogue, to_itself=True))
    return LinkReport(
        [
            {
                "source": ids[position],
                "cited": link.cited,
                "kind": link.kind,
                "form": link.form,
                "status": link.status,
                "targets": [ids[target] for target in link.targets],
            }
            for position, link in sorted(found, key=lambda pair: pair[0])
        ]
    )


def _shown(targets: Sequence[str]) -> str:
    more = f" and {len(targets) - SHOWN_TARGETS} more" if len(targets) > SHOWN_TARGETS else ""
    return ", ".join(targets[:SHOWN_TARGETS]) + more
