"""`workbench questions generate`: a model writes a question for each of some passages, and a quotation labels it."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from workbench.cards.context import context_of
from workbench.cards.fields import described_positions
from workbench.cards.numbered import Numbered
from workbench.cards.sampling import Stratum, draw
from workbench.cards.short_form import passage_input
from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.cards.writing import check_apart
from workbench.corpus.build import Numbering, build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.corpus.editions.dates import find_editions
from workbench.corpus.quotes import Quotes
from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError
from workbench.models.calls import Reply, Usage, usage_of
from workbench.models.client import Client, call_store
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate
from workbench.protocol.quoted_labels import MOST_PLACES
from workbench.questions.checks import Screen, Wording
from workbench.questions.files import ANSWERS, LABEL_COLUMNS, QUESTION_COLUMNS, Cells, QuestionFiles
from workbench.questions.prompt import TASK, QuestionReply
from workbench.questions.review import QuestionSet
from workbench.store.digests import digest_value, short
from workbench.store.questions import MODEL_WRITTEN
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore
from workbench.store.study import StudyLike

#: Bytes. A shorter unit is seldom more than a title or a pointer, and is drawn only where there is no other.
SHORTEST_PASSAGE = 80


class Rejected(NamedTuple):
    unit_id: str
    question: str
    reason: str
    detail: str


@dataclass(frozen=True, repr=False)
class GeneratedQuestions(Result):
    model: str
    passages: int
    rejected: Sequence[Rejected]
    #: All that the files now hold, with the questions of earlier runs.
    held: QuestionSet
    usage: Usage

    @property
    def kept(self) -> int:
        return self.passages - len(self.rejected)

    def why_failed(self) -> str | None:
        return self.usage.why_unanswered or (None if self.kept else "No question passed, so nothing was written.")

    def to_json(self) -> dict[str, Any]:
        own = {"model": self.model, "passages": self.passages, "kept": self.kept, "usage": self.usage.model_dump()}
        return self._ok_keys() | self.held.to_json() | own | {"rejected": [each._asdict() for each in self.rejected]}

    def blocks(self) -> Iterator[Block]:
        reasons = Counter(each.reason for each in self.rejected).most_common()
        why = f" Rejected: {', '.join(f'{reason} ({count:,})' for reason, count in reasons)}." if reasons else ""
        yield (
            f"The model {self.model} wrote a question that passed the checks for {self.kept:,} of "
            f"{plural(self.passages, 'passage')}.{why}"
        )
        yield self.usage.summary()
        if self.kept:
            yield from self.held.blocks()
        yield Table("Rejected by the checks", [each._asdict() for each in self.rejected])
        if self.kept:
            yield (
                f"Name {self.held.files.questions_path} as the path of a protocol's [questions], and "
                f'{self.held.files.judgments_path} as that of its [judgments], with labelled_by = "model". '
                "`workbench questions review` accepts, edits or rejects a question."
            )


def generate_questions(
    sources: Path | str | Sequence[Path | str],
    endpoint: Endpoint,
    output: Path | str,
    judgments: Path | str,
    *,
    count: int = 100,
    language: str = "english",
    catalogue: Path | str | None = None,
    numbering: Numbering = None,
    dry_run: bool = False,
    study: StudyLike = None,
) -> GeneratedQuestions | Estimate:
    """Has a model write a question on each of some passages, and saves those that pass the checks.

    Call it again to resume, or with a larger `count` to add more. No stored call is made twice, and the rows that the
    files hold stay as they are.

    Args:
        sources: Files or folders of documents.
        endpoint: The model and its server.
        output: The table of questions to write.
        judgments: The table of judgments to write, with the quotation that answers each question.
        count: How many passages to draw, from each document in turn, with the endpoint's seed.
        language: That of the documents, as an arm's analyzer names it.
        catalogue: A table of the documents' titles, families and scopes, by which references to other documents
            resolve.
        numbering: An example of a paragraph number, such as "4.2.1", or "none": for all documents, or by document id.
            By default it is detected.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.generate_questions("data/sample/sources", endpoint, "q.csv", "j.csv", count=3).passages
    3
    """
    named = [sources] if isinstance(sources, Path | str) else sources
    paths, wording = (Path(output), Path(judgments)), Wording(language)
    for path in paths:
        check_apart(path, [*named, catalogue])
    QuestionFiles.read(*paths)  # It refuses a wrong file before any call is paid for.
    scratch = PendingStore()
    snapshot = build_snapshot(scratch, source_files(named), numbering)
    entries = read_catalogue(Path(catalogue) if catalogue else None)
    structural = StructuralCards(scratch, write_structural_cards(scratch, snapshot, entries), snapshot)
    # Skip replaced editions: an undated question is answered from the newest, so no arm could find a label in them.
    editions = find_editions(snapshot, entries)
    replaced = editions.not_in_force(editions.starts[-1]) if editions else set()
    positions = draw(structural, _by_document(snapshot, replaced), count, endpoint.seed)
    inputs = [passage_input(context_of(structural, position)) for position in positions]
    client = Client(endpoint, call_store(study, paths[0]))
    if dry_run:
        return client.estimate(TASK, inputs)
    replies = client.ask(TASK, inputs)
    # Read again, since someone may have reviewed a question while the model wrote.
    files = QuestionFiles.read(*paths)
    adder, before = _Adder(files, snapshot, wording, language), len(files.questions)
    rejected = [fault for pair in zip(positions, replies, strict=True) if (fault := adder.add(*pair))]
    if len(files.questions) > before:
        files.write()
    return GeneratedQuestions(endpoint.model, len(positions), rejected, QuestionSet(files), usage_of(replies, endpoint))


def _by_document(snapshot: Snapshot, left_out: Container[str]) -> dict[Stratum, list[int]]:
    documents = [snapshot.documents[index].document_id for index in snapshot.unit_documents]
    described = [each for each in described_positions(snapshot).tolist() if documents[each] not in left_out]
    if not described:
        raise InputError("The sources hold no passage to ask about. `workbench units` shows what was read.")
    strata = defaultdict(list)
    for position in [each for each in described if snapshot.unit_sizes[each] >= SHORTEST_PASSAGE] or described:
        strata[Stratum(documents[position], "")].append(position)
    return strata


class _Adder:
    """Adds the replies that pass to the tables."""

    def __init__(self, files: QuestionFiles, snapshot: Snapshot, wording: Wording, language: str) -> None:
        self._files, self._snapshot, self._wording, self._language = files, snapshot, wording, language
        self._quotes, self._screen = Quotes(snapshot), Screen(wording)
        for question_id, row in files.questions.items():
            self._screen.keep(question_id, row["text"] or row["model_text"])

    def add(self, position: int, reply: Reply[QuestionReply]) -> Rejected | None:
        unit = self._snapshot.unit(position)
        if reply.value is None:
            return Rejected(unit.unit_id, "", str(reply.call.failure), reply.call.detail)
        text, number = " ".join(reply.value.question.split()), reply.value.sentence
        question_id = "m-" + short(digest_value([unit.unit_id, text]))[:8]
        if question_id in self._files.questions:
            return None
        passage = Numbered(unit.text)
        if fault := self._screen.fault(text, unit.text) or passage.fault(number, text):
            return Rejected(unit.unit_id, text, *fault)
        quote = passage.shown[str(number)]
        if (place := self._place(quote, unit.document_id, position)) is None:
            return Rejected(unit.unit_id, text, "no quotation", f"sentence {number} is not one stretch of the source")
        self._screen.keep(question_id, text)
        self._files.questions[question_id] = dict.fromkeys(QUESTION_COLUMNS, "") | {
            "question_id": question_id,
            "text": text,
            "kind": MODEL_WRITTEN,
            "document": unit.document_id,
            "shared_wording": f"{self._wording.shared(text, quote):.2f}",
            "model_text": text,
            "model": reply.call.request.model,
            "call": reply.digest,
            "language": self._language,
        }
        label = {
            "question_id": question_id,
            "quote": quote,
            "grade": ANSWERS,
            "role": "answers",
            "labelled_by": "model",
        }
        others = [each for each in self._files.labels if each["question_id"] != question_id]
        self._files.labels = [*others, dict.fromkeys(LABEL_COLUMNS, "") | place | label]
        return None

    def _place(self, quote: str, document_id: str, position: int) -> Cells | None:
        """The cells by which `freeze` finds the quotation in this unit, even where the document repeats it."""
        for place in self._quotes.find(quote, document_id, most=MOST_PLACES):
            _, page, start, _ = place[0]
            if self._snapshot.position_at(document_id, page, start) == position:
                return {"document_id": document_id, "page": str(page), "start": str(start)}
        return None
