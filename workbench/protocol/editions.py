"""Freezing the editions of a corpus, with the questions' dates and what is found in each period alone."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.cards.vocabulary import write_vocabulary
from workbench.corpus.editions.dates import day_of
from workbench.corpus.editions.excerpt import without_documents
from workbench.corpus.editions.later_changes import later_changes
from workbench.corpus.links import write_links_within
from workbench.display import plural
from workbench.errors import InputError
from workbench.progress import track
from workbench.store.catalogue import Catalogue
from workbench.store.editions import Editions, FrozenPeriod
from workbench.store.protocols import InputFile
from workbench.store.questions import Judgment, Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.tables.columns import fold
from workbench.tables.rows import NO_VALUE

#: The keys of the tables that a period is derived with.
TABLES = ("corpus.vocabulary", "corpus.links")
NO_EDITIONS = (
    "a date chooses among editions, and the corpus has none. Give the editions of a document the same "
    '"edition_of" in the catalogue.'
)
Tables = Mapping[str, Path | None]


def question_dates(columns: Mapping[str, Mapping[str, str]], where: str) -> dict[str, str]:
    """By question id, the filled cells of the column `as_of`."""
    dates = {}
    for question_id, cells in columns.items():
        for cell in (cell for name, cell in cells.items() if fold(name) == "asof" and cell.lower() not in NO_VALUE):
            try:
                dates[question_id] = day_of(cell)
            except ValueError as error:
                raise InputError(f'{where}: for question "{question_id}", as_of {error}.') from None
    return dates


def with_periods(
    store: Store,
    snapshot: Snapshot,
    catalogue: Catalogue,
    editions: Editions,
    questions: Sequence[Question],
    tables: Tables,
) -> Editions:
    starts = sorted({editions.starts[-1], *map(editions.period_of, questions)})
    periods = {
        start: derive_period(snapshot, catalogue, editions, tables, store, start)
        for start in track(starts, "Linking each period's editions", len(starts))
    }
    return editions.model_copy(update={"periods": periods, "changes": later_changes(snapshot, editions)})


def derive_period(
    snapshot: Snapshot, catalogue: Catalogue, editions: Editions, tables: Tables, store: Store, start: str
) -> FrozenPeriod:
    excerpt = without_documents(snapshot, editions.not_in_force(start))
    return FrozenPeriod(
        vocabulary=write_vocabulary(store, tables.get("corpus.vocabulary"), excerpt.snapshot, excerpt.positions),
        links=write_links_within(store, excerpt, editions.catalogue_in(start, catalogue), tables.get("corpus.links")),
    )


def derive_period_later(
    snapshot: Snapshot, catalogue: Catalogue, editions: Editions, inputs: Sequence[InputFile], store: Store, start: str
) -> FrozenPeriod:
    """Derives a period after freezing, from the stored tables, for a question asked ad hoc. A run never needs it."""
    with TemporaryDirectory() as scratch:
        tables = {}
        for file in (file for file in inputs if file.key in TABLES):
            tables[file.key] = path = Path(scratch, file.key + "".join(Path(file.name).suffixes))
            path.write_bytes(store.get(file.digest, file.name))
        return derive_period(snapshot, catalogue, editions, tables, store, start)


def edition_notices(
    editions: Editions, snapshot: Snapshot, questions: Sequence[Question], judgments: Sequence[Judgment]
) -> Iterator[str]:
    periods = {question.question_id: editions.period_of(question) for question in questions}
    undated = sum(not editions.date_of(question) for question in questions)
    yield (
        f"The corpus has {plural(len(editions.described), 'edition')} of {plural(len(editions.documents), 'document')}."
        f" Of the questions, {len(questions) - undated:,} have a date, and {undated:,} are answered from the newest."
    )
    # A typo in "edition_of" makes an edition a document of its own, so it neither replaces nor is replaced.
    if lone := [name for name, own in editions.documents.items() if len(own) == 1]:
        yield (
            f'Only one edition was found of {plural(len(lone), "document")} (first: "{lone[0]}"). If there are more, '
            'spell "edition_of" alike for all.'
        )
    if early := [key for key, start in periods.items() if editions.awaited(start)]:
        yield f'Some document has no edition yet for {plural(len(early), "question")} (first: "{early[0]}").'
    yield from stray_labels(editions, snapshot, questions, judgments)


def stray_labels(
    editions: Editions,
    snapshot: Snapshot,
    questions: Sequence[Question],
    judgments: Sequence[Judgment],
    least_share: float = 0,
) -> Iterator[str]:
    """A warning of positive judgments on editions not in force for their questions, if they reach `least_share`."""
    periods = {question.question_id: editions.period_of(question) for question in questions}
    others = {start: editions.not_in_force(start) for start in set(periods.values())}
    stray = [
        judgment
        for judgment in judgments
        if judgment.grade > 0 and judgment.question_id in periods and judgment.unit_id in snapshot.positions
        if snapshot.unit(snapshot.positions[judgment.unit_id]).document_id in others[periods[judgment.question_id]]
    ]
    if stray and len(stray) >= least_share * sum(judgment.grade > 0 for judgment in judgments):
        yield (
            f"Every arm misses {plural(len(stray), 'positive judgment')} on an edition that is not in force for the "
            f'question. The first is {stray[0].unit_id} for question "{stray[0].question_id}": give the question an '
            "as_of date, or label the edition in force. `workbench carry` moves the labels on unchanged words there."
        )
