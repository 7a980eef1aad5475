"""One question, one package."""

from workbench.errors import InputError
from workbench.evidence.package import Package
from workbench.lineage.sightings import record_exposure, settings_digest
from workbench.pipeline.answers import Asker
from workbench.protocol.derive import derive_retriever
from workbench.protocol.lookup import ProtocolLike, find_draft, find_frozen
from workbench.protocol.opened import OpenProtocol
from workbench.protocol.unit_changes import draft_snapshot
from workbench.ranking.kind import Freezing
from workbench.store.questions import Question
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike
from workbench.tables.columns import MAX_QUESTION_LENGTH


def ask(
    protocol: ProtocolLike, question: str, *, arm: str | None = None, draft: bool = False, study: StudyLike = None
) -> Package:
    """The package that an arm delivers; by default the protocol's last. The study notes that it saw the question.

    With `draft`, the protocol file is used as it is now, and nothing is frozen.
    """
    asked = typed_question(question)
    if draft:
        home, file = find_draft(protocol, study)
        file.try_out()
        scratch = PendingStore(home.store)
        known, settings = file.questions, None
        same = [each for each in known if each.text == asked.text]
        freezing = Freezing(known, same[:1], Asker(home.store.cache))
        retriever = derive_retriever(scratch, file, draft_snapshot(scratch, file), freezing)
        freezing.asker.finish()
    else:
        home, digest = find_frozen(protocol, study)
        opened = OpenProtocol(home.store, digest)
        known, settings, retriever = opened.questions, settings_digest(opened.frozen), opened.retriever
    # One of the protocol's questions keeps its id, and with that its supplied rationales and its external hits.
    asked = next((each for each in known if each.text == asked.text), asked)
    package = retriever.package(asked, arm)
    record_exposure(home.store, [asked.text], settings, how="ask")
    return package


def typed_question(text: str) -> Question:
    if len(text) > MAX_QUESTION_LENGTH:
        raise InputError(f"The question has {len(text):,} characters, and may have {MAX_QUESTION_LENGTH:,}.")
    # A terminal passes bytes that are not UTF-8 as lone surrogates, which no JSON can hold.
    return Question("", text.encode(errors="replace").decode())
