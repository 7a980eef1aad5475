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
    """The package that an arm delivers; by default the protocol's last. The study notes that it saw the question.

    With `draft`, the protocol file is used as it is now, and nothing is frozen. With `as_of`, the answer comes from the
    editions that were in force on that day.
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
