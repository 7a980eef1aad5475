"""Which documents are editions of one another, and from when each is in force."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise

from workbench.errors import InputError
from workbench.store.catalogue import Catalogue, CatalogueEntry
from workbench.store.editions import Edition, Editions
from workbench.store.snapshot import Snapshot
from workbench.tables.columns import fold
from workbench.tables.dates import parse_date
from workbench.tables.rows import NO_VALUE

_DAY = len("2024-03-31")


def find_editions(snapshot: Snapshot, catalogue: Catalogue, where: str = "The catalogue") -> Editions | None:
    """`None` for a corpus without any. A date is the catalogue's, or else the one in the publisher's markup.

    Raises `InputError`, which begins with `where`, if the editions of a document cannot be put in order.
    """
    dates = {
        each.document_id: catalogue.of(each.document_id).effective or each.effective for each in snapshot.documents
    }
    documents = {}
    for name, members in _grouped({key: _edition_of(catalogue.of(key)) for key in dates}).items():
        if undated := [key for key in members if not dates[key]]:
            if len(members) == 1:
                continue
            raise InputError(
                f'{where}: "{undated[0]}" is an edition of "{name}" and has no date. Give the day from which it is in '
                'force in a column "effective".'
            )
        # A month or a year counts from its first day.
        own = [Edition(document_id=key, effective=f"{dates[key]}-01-01"[:_DAY]) for key in members]
        documents[name] = sorted(own, key=lambda edition: edition.effective)
        for one, other in pairwise(documents[name]):
            if one.effective == other.effective:
                raise InputError(
                    f'{where}: "{one.document_id}" and "{other.document_id}" are editions of "{name}" that both take '
                    f'effect on {one.effective}. Correct one under "effective", or leave one out.'
                )
    return Editions(documents=documents) if documents else None


def with_dates(catalogue: Catalogue, editions: Editions) -> Catalogue:
    """The catalogue with the dates of editions that only their markup gave."""
    undated = (
        each for own in editions.documents.values() for each in own if not catalogue.of(each.document_id).effective
    )
    dated = {
        each.document_id: catalogue.of(each.document_id).model_copy(update={"effective": each.effective})
        for each in undated
    }
    return Catalogue(entries=catalogue.entries | dated)


def day_of(written: object) -> str:
    """As 2024-03-31. Raises `ValueError` with a sentence that can follow the name of a key or a column."""
    try:
        day = parse_date(str(written).strip())
        if len(day) < _DAY:
            raise ValueError("names no day, and editions may change within a month")
    except ValueError as error:
        raise ValueError(f'"{written}" {error}. Write it as year-month-day, such as 2025-04-30') from None
    return day


def _edition_of(entry: CatalogueEntry) -> str:
    cells = (" ".join(value.split()) for name, value in entry.extra.items() if fold(name) == "editionof")
    return next((cell for cell in cells if cell.lower() not in NO_VALUE), "")


def _grouped(named: Mapping[str, str]) -> dict[str, list[str]]:
    """`named` is each document's `edition_of`. That is any name, in any case, or the id of another edition."""
    groups, spellings = defaultdict(list), dict[str, str]()
    targets = set(named.values())
    for document_id in (key for key in named if named[key] or key in targets):
        path = [document_id]
        while named.get(path[-1]) and named[path[-1]] not in path:
            path.append(named[path[-1]])
        # Where editions name each other in a cycle, the id that sorts first names the group.
        name = min(path[path.index(named[path[-1]]) :]) if named.get(path[-1]) else path[-1]
        groups[spellings.setdefault(name.casefold(), name)].append(document_id)
    return groups
