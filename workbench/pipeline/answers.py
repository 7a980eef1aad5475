"""Asking a function or a model once for each question, at freezing, so that a run only looks the answers up."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from workbench.display import plural
from workbench.progress import say, track
from workbench.store.digests import Digest, digest_bytes, hex_of
from workbench.store.questions import Question
from workbench.store.records import Model
from workbench.store.store import Store


class Request(NamedTuple):
    question: Question
    #: All that the function is given.
    texts: Sequence[str]

    @property
    def key(self) -> str:
        return digest_bytes("\0".join(self.texts).encode())

    @property
    def occasion(self) -> str:
        question = self.question
        return f'question "{question.question_id}" ({question.text:.80})' if question.question_id else "this question"


class Answer(NamedTuple):
    value: Any
    seconds: float


class Answers(Model):
    """By the key of each request."""

    #: Of what was asked: the code, its options, and whatever else decides an answer.
    source: Digest
    values: dict[str, Any]
    seconds: dict[str, float]

    @classmethod
    def load(cls, store: Store, digest: str) -> "Answers":
        return cls.from_stored(store.get_json(digest, "answers"), "The frozen answers")


#: Loads the code, which may be slow, and gives the function that answers a request.
Answerer = Callable[[], Callable[[Request], Answer]]


def timed(function: Callable[..., Any], request: Request, *arguments: Any) -> Answer:
    start = time.perf_counter()
    value = function(request.occasion, *arguments)
    return Answer(value, time.perf_counter() - start)


class Asker:
    """Asks only what neither the last frozen version nor an interrupted freeze has an answer to.

    With `refresh`, only the answers of an interrupted refresh are taken over.
    """

    def __init__(self, cache: Path, *, refresh: bool = False) -> None:
        self._folder, self._refresh = cache / "answers", refresh
        self._sources: set[str] = set()

    def ask(
        self, name: str, source: str, requests: Sequence[Request], answerer: Answerer, previous: Answers | None
    ) -> Answers:
        wanted = {request.key: request for request in requests}
        before = previous if previous and previous.source == source else Answers(source=source, values={}, seconds={})
        old = {key: Answer(value, before.seconds[key]) for key, value in before.values.items() if key in wanted}
        known = {} if self._refresh else dict(old)
        if known:
            say(f'"{name}" keeps {plural(len(known), "frozen answer")}. `freeze --refresh` asks again.')
        journal = self._journal(source, refresh=self._refresh)
        resumed = _read(journal)
        if source not in self._sources and (count := len(resumed.keys() & wanted.keys())):
            say(f'"{name}" resumes with {plural(count, "answer")} from a freeze that did not finish.')
        self._sources.add(source)
        known |= resumed
        known |= dict(_asking(name, [wanted[key] for key in wanted if key not in known], answerer, journal))
        # Times always differ, and must not make a new version of a protocol whose answers are the same.
        if all(key in old and old[key].value == known[key].value for key in wanted):
            known = old
        return Answers(
            source=source,
            values={key: known[key].value for key in wanted},
            seconds={key: round(known[key].seconds, 6) for key in wanted},
        )

    def finish(self) -> None:
        """Call it once the answers are frozen."""
        for source in self._sources:
            self.forget(source)

    def forget(self, source: str) -> None:
        """The next freeze does not resume with these answers."""
        for refresh in (False, True):
            self._journal(source, refresh=refresh).unlink(missing_ok=True)

    def _journal(self, source: str, *, refresh: bool) -> Path:
        return self._folder / f"{hex_of(source)}{'-refresh' * refresh}.jsonl"


def _asking(name: str, requests: Sequence[Request], answerer: Answerer, journal: Path) -> Iterator[tuple[str, Answer]]:
    if not requests:
        return
    answer = answerer()
    journal.parent.mkdir(parents=True, exist_ok=True)
    with journal.open("ab", buffering=0) as file:
        for request in track(requests, f'Asking "{name}"', len(requests)):
            line = orjson.dumps([request.key, *answer(request)])
            file.write(b"\n" + line)
            yield _entry(line)


def _read(journal: Path) -> Mapping[str, Answer]:
    entries = []
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        # An interruption may have cut a line short.
        with suppress(ValueError):
            entries.append(_entry(line))
    return dict(entries)


def _entry(line: bytes) -> tuple[str, Answer]:
    key, value, seconds = orjson.loads(line)
    return key, Answer(value, seconds)
