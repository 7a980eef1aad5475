"""One question, one package."""

from collections.abc import Iterable
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.corpus.editions.dates import day_of
from workbench.errors import InputError
from workbench.evidence.package import Package
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.pipeline.answers import Asker
from workbench.protocol.derive import derive_retriever
from workbench.protocol.editions import NO_EDITIONS
from workbench.protocol.lookup import ProtocolLike, find_draft, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.unit_changes import draft_snapshot
from workbench.ranking.kind import Freezing
from workbench.store.editions import DatedQuestion, Editions
from workbench.store.questions import Question
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike
from workbench.tables.columns import MAX_QUESTION_LENGTH


def ask(
    protocol: ProtocolLike,
    question: str,
    *,
    arm: str | None = None,
    draft: bool = False,
    as_of: str | date | None = None,
    study: StudyLike = None,
) -> Package:
    """The evidence package that an arm delivers for a question. The study records that the question has been seen.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        question: Any question, in your own words.
        arm: By default the protocol's last.
        draft: Use the protocol file as it is now, without freezing it.
        as_of: A day, such as "2030-01-31". The answer then comes from the editions that were in force on it.
        study: The study's folder. By default the one that holds the current folder.

    >>> package = workbench.ask("sample", "What does heating season mean?")
    >>> "ism-chapter-12:12002" in [unit["unit_id"] for unit in package.units]
    True
    """
    asked = typed_question(question, as_of)
    if draft:
        home, file = find_draft(protocol, study)
        file.try_out()
        scratch = PendingStore(home.store)
        known, settings = file.questions, None
        same = [each for each in known if each.text == asked.text]
        # Apart from the study's cache, which may hold the answers that an interrupted freeze resumes with.
        with TemporaryDirectory() as cache:
            freezing = Freezing(known, same, Asker(Path(cache)))
            retriever = derive_retriever(scratch, file, draft_snapshot(scratch, file), freezing)
    else:
        home, digest = find_frozen(protocol, study)
        opened = OpenProtocol(home.store, digest)
        known, settings, retriever = opened.questions, settings_digest(opened.frozen), opened.retriever
    asked = as_known(asked, known, retriever.editions)
    package = retriever.package(asked, arm)
    record_exposure(home.store, [asked.text], settings, how="ask")
    return package


def as_known(asked: Question, known: Iterable[Question], editions: Editions | None) -> Question:
    """One of the protocol's questions keeps its id, and with that its supplied rationales and its external hits.

    It is the same question only if it is answered from the same editions.
    """
    if editions is None and isinstance(asked, DatedQuestion):
        raise InputError(f"As of {asked.as_of}: {NO_EDITIONS} If it has that already, freeze with --refresh.")
    same = (each for each in known if each.text == asked.text)
    return next((each for each in same if not editions or editions.period_of(each) == editions.period_of(asked)), asked)


def typed_question(text: str, as_of: str | date | None = None) -> Question:
    if len(text) > MAX_QUESTION_LENGTH:
        raise InputError(f"The question has {len(text):,} characters, and may have {MAX_QUESTION_LENGTH:,}.")
    # A terminal passes bytes that are not UTF-8 as lone surrogates, which no JSON can hold.
    question = Question("", text.encode(errors="replace").decode())
    try:
        return question if as_of is None else DatedQuestion.of(question, day_of(as_of))
    except ValueError as error:
        raise InputError(f"The date {error}.") from None
