"""`python`: a function of the user's. It is called at freezing, and a run reads its frozen hits."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from workbench.display import plural
from workbench.errors import InputError
from workbench.pipeline.answers import Answer, Answers, Request, timed
from workbench.pipeline.hits import Hits, Ranked
from workbench.pipeline.user_code import file_of, guarded
from workbench.plugins import CallName
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.ranking.placing import MAX_HITS, Placed, Placer
from workbench.ranking.rewriting import Rewriting, RewritingSettings
from workbench.store.arms import FrozenArm
from workbench.store.cuts import NOWHERE, Cut
from workbench.store.digests import digest_bytes
from workbench.store.questions import Question
from workbench.store.store import Store

_FAULTS = {
    "unplaced": "could not be found in the sources. Such a hit keeps its rank and earns nothing",
    "ambiguous": "could stand in several places. Each was taken at the first; a document_id beside the text narrows it",
    "repeated": "repeated an earlier hit. Later ones move up",
    "not_in_force": "lay only in an edition that is not in force for the question. Later ones move up",
}


class PythonSettings(RewritingSettings):
    call: CallName
    #: Keyword arguments for the function.
    options: dict[str, JsonValue] = {}  # noqa: RUF012
    #: The kind that an installed package added. Its function takes the units, and gives the retriever.
    plugin: str | None = None


class Python(Rewriting[PythonSettings]):
    kind = "python"
    title = "a retriever of the study's own"
    settings_type = PythonSettings
    fixed_settings = tuple(PythonSettings.model_fields)

    @classmethod
    def describe(cls, settings: PythonSettings) -> list[str]:
        named = f"the installed retriever {settings.plugin}" if settings.plugin else f"{cls.title} ({settings.call})"
        return [named, *super().describe(settings)[1:]]

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        answers = [self.answer("hits", self._request(question), self._retriever) for question in questions]
        if self._gives_units and all(map(_are_units, answers)):
            found = (Ranked.of(answer["hits"], answer["scores"]).top(depth) for answer in answers)
            return Hits.of(self.collection.cut, found)
        rankings, chunks = [], list[Placed]()
        for answer in answers:
            own = answer["hits"][:depth]
            rankings.append(Ranked.of(range(len(chunks), len(chunks) + len(own)), answer["scores"][:depth]))
            chunks += own
        spans = [(number, *span) for number, hit in enumerate(chunks) for span in self._spans(hit)]
        return Hits.of(Cut(self.collection.snapshot, spans), rankings)

    def parts(self, question: Question, position: int) -> list[Part]:
        hit = self.rank([question], MAX_HITS).first_on(position)
        return [Part("the function's score", self.settings.call, hit.score)] if hit else []

    def requests(self, questions: Sequence[Question]) -> dict[str, list[Request]]:
        return super().requests(questions) | {"hits": list(map(self._request, questions))}

    @classmethod
    def inherits(cls, parent: type[Arm[Any]], key: str, stated: Mapping[str, Any]) -> bool:
        """An arm that names its own function does not inherit its parent's options."""
        return parent is cls and (key == "rewrite" or "call" not in stated)

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        return super().input_files(stated, base) | {"call": [file_of(stated["call"], base)]}

    def derive(self, freezing: Freezing) -> None:
        super().derive(freezing)
        source = [*self.keep_function("call", self.settings.call, freezing), self.settings.options]
        requests, retrievers = freezing.requests(self, "hits"), cache(Python._retriever)

        def answer(request: Request) -> Answer:
            return retrievers(freezing.arm_for(self, request.question))(request)

        self.keep_answers("hits", freezing, requests, lambda: answer, [*source, self.collection.snapshot.digest])
        answers = [(request.question.question_id, self.answers("hits").values[request.key]) for request in requests]
        hits = [hit for _, answer in answers for hit in answer["hits"]]
        if hits and freezing.asked == freezing.questions and not any(map(_is_placed, hits)):
            # A service that the user's function calls may be at fault, so the next freeze must not reuse these hits.
            freezing.asker.forget(self.answers("hits").source)
            raise InputError(
                f"None of the {plural(len(hits), 'hit')} that {self.settings.call} gave is in the sources. "
                "`workbench units` lists the ids of the units, and a text must be a stretch of a source."
            )
        faults = {
            fault: [[key, rank] for key, answer in answers for rank in answer.get(fault, ())] for fault in _FAULTS
        }
        self.keep_json("faults", faults)

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        faults = store.get_json(frozen.derived["faults"], "faults of an arm")
        notices = super().notices(frozen, store) + [
            f'In the arm "{frozen.name}", {plural(len(hits), "hit")} {wording} '
            f"(first: question {hits[0][0]}, rank {hits[0][1]})."
            for fault, wording in _FAULTS.items()
            if (hits := faults.get(fault))
        ]
        if not any(answer["hits"] for answer in Answers.load(store, frozen.derived["hits"]).values.values()):
            notices.append(f'The arm "{frozen.name}" gave no hit for any question.')
        return notices

    def _request(self, question: Question) -> Request:
        """Where a text is placed depends on the editions in force, so their digest is part of the key."""
        in_force = [] if self.collection.is_whole else [digest_bytes(self.collection.in_force.tobytes())]
        return Request(question, [self.asked(question), *in_force])

    @cached_property
    def _gives_units(self) -> bool:
        return all(map(_are_units, self.answers("hits").values.values()))

    def _spans(self, hit: Placed) -> Any:
        snapshot = self.collection.snapshot
        if isinstance(hit, int):
            return snapshot.span_table[snapshot.span_offsets[hit] : snapshot.span_offsets[hit + 1], 1:].tolist()
        return hit

    def _retriever(self) -> Callable[[Request], Answer]:
        call, placer = self.settings.call, Placer(self.collection.snapshot, self.collection.in_force)
        function = self.function("call", self.settings.options)
        if self.settings.plugin:
            function = guarded(call, function("the units", self._units()), {})

        def answer(request: Request) -> Answer:
            returned, seconds = timed(function, request, request.texts[0])
            try:
                return Answer(placer.place_all(returned), seconds)
            except InputError as error:
                raise InputError(f"{call} cannot be used for {request.occasion}: {error}") from None

        return answer

    def _units(self) -> list[dict[str, str]]:
        snapshot, collection = self.collection.snapshot, self.collection
        rows = zip(snapshot.unit_ids, collection.documents, collection.texts(), collection.is_passage, strict=True)
        return [
            {"unit_id": unit_id, "document_id": snapshot.documents[owner].document_id, "text": text.decode()}
            for unit_id, owner, text, is_passage in rows
            if is_passage
        ]


def _are_units(answer: Mapping[str, Any]) -> bool:
    return all(isinstance(hit, int) for hit in answer["hits"])


def _is_placed(hit: Placed) -> bool:
    return isinstance(hit, int) or hit[0][0] != NOWHERE
