"""Asking a model many things at once, and never the same thing twice."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.models.calls import UNANSWERED, ModelCall, Reply, Request, T
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task
from workbench.models.tokens import BYTES_PER_TOKEN, was_cut
from workbench.progress import say, track
from workbench.store.store import Store
from workbench.store.study import StudyLike, open_study, study_holding

#: Where this many first calls all meet one and the same error, the others would meet it too.
SAME_ERRORS = 8

_Stored = tuple[str, ModelCall]


class Client:
    """Each call is in the store the moment that it ends, so killed work resumes where it stopped."""

    def __init__(self, endpoint: Endpoint, store: Store) -> None:
        self.endpoint = endpoint
        self.store = store

    def ask(self, task: Task[T], inputs: Sequence[bytes]) -> list[Reply[T]]:
        """A reply for each input, which is a JSON object, in order. A failure is a reply without a value."""
        requests = [task.request(self.endpoint, data) for data in inputs]
        calls, missing = self._look_up(task, dict(zip(requests, inputs, strict=True)))
        if missing:
            self.store.put(task.prompt.encode(), "prompt")
            for digest, call in track(self._call_all(task, missing, resuming=bool(calls)), task.doing, len(missing)):
                calls[call.request] = digest, call
        return [_reply(task, *calls[request], reused=request not in missing) for request in requests]

    def estimate(self, task: Task[Any], inputs: Sequence[bytes]) -> Estimate:
        """What `ask` would send. Nothing is sent or written."""
        stored, missing = self._look_up(task, {task.request(self.endpoint, data): data for data in inputs})
        sent = sum(len(task.sent(data)) for data in missing.values()) // BYTES_PER_TOKEN
        received = sum(request.max_tokens for request in missing)
        return Estimate(len(missing), len(stored), sent, received, self.endpoint.cost(sent, received))

    @cached_property
    def _history(self) -> defaultdict[Request, list[_Stored]]:
        """The calls for each request, oldest first."""
        found = defaultdict(list)
        for digest, call in sorted(self.store.readable(ModelCall).items(), key=lambda item: item[1].called_at):
            found[call.request].append((digest, call))
        return found

    def _look_up(
        self, task: Task[Any], inputs: Mapping[Request, bytes]
    ) -> tuple[dict[Request, _Stored], dict[Request, bytes]]:
        """The requests that a stored call settles, and the others.

        The first success counts, or else the last reply, so that merged studies agree. The inputs that have failed
        most often come last, so that one which brings the server down cannot keep the others from their turn.
        """
        settled = {}
        for request, data in inputs.items():
            replies = [
                (digest, call)
                for digest, call in self._history[request]
                # An earlier release stored the reply to a cut prompt as a success.
                if call.failure not in UNANSWERED and not was_cut(task.sent(data), call.input_tokens)
            ]
            if successes := [stored for stored in replies if stored[1].failure is None]:
                settled[request] = successes[0]
            elif replies and not self.endpoint.retry_failed:
                settled[request] = replies[-1]
        missing = sorted((each for each in inputs if each not in settled), key=lambda each: len(self._history[each]))
        return settled, {request: inputs[request] for request in missing}

    def _call_all(self, task: Task[Any], missing: Mapping[Request, bytes], *, resuming: bool) -> Iterator[_Stored]:
        # Imported here, so that a dry run or finished work needs neither the library nor its second of start-up.
        from workbench.models.connection import Connection

        ended: list[ModelCall] = []

        def call(request: Request, data: bytes) -> _Stored:
            for record in connection.calls(task, request, data):
                self._history[request].append((self.store.append(record), record))
                ended.append(record)
            return self._history[request][-1]

        # Nothing is queued, so after an error or Ctrl-C only the calls in flight finish, and they are kept.
        with closing(Connection(self.endpoint)) as connection, ThreadPoolExecutor(self.endpoint.workers) as pool:
            flying: set[Future[_Stored]] = set()
            for request, data in missing.items():
                if len(flying) == self.endpoint.workers:
                    landed, flying = wait(flying, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in landed)
                # When resuming, the inputs that are left may be just those that the server cannot take.
                if not resuming and _is_one_error(ended[:SAME_ERRORS]):
                    raise connection.fatal(f"the first {SAME_ERRORS} calls all failed ({ended[0].detail})")
                flying.add(pool.submit(call, request, data))
            yield from (future.result() for future in flying)
        if connection.limit_ignored:
            say("The server wrote more tokens than the limit that it was sent. Set a limit on the server itself.")


def call_store(study: StudyLike, output: Path) -> Store:
    """Where the calls for a file are kept: in the study's store, or outside a study in a folder beside the file."""
    home = open_study(study) if study is not None else study_holding(Path.cwd()) or study_holding(output.parent)
    return home.store if home else Store(output.with_name("model-calls"))


def _is_one_error(calls: Sequence[ModelCall]) -> bool:
    details = [call.detail for call in calls if call.failure in ("rejected", "server error")]
    return len(details) == SAME_ERRORS and len(set(details)) == 1


def _reply(task: Task[T], digest: str, call: ModelCall, *, reused: bool) -> Reply[T]:
    return Reply(digest, call, None if call.failure else task.reply.model_validate_json(call.output), reused)
