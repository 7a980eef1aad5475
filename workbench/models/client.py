"""Asking a model many things at once, and never the same thing twice."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import cached_property
from typing import Any

from workbench.models.calls import UNANSWERED, ModelCall, Reply, Request, T
from workbench.models.endpoint import Endpoint
from workbench.models.task import BYTES_PER_TOKEN, Estimate, Task
from workbench.progress import track
from workbench.store.store import Store

_Stored = tuple[str, ModelCall]


class Client:
    """Each call is in the store the moment that it ends, so killed work resumes where it stopped."""

    def __init__(self, endpoint: Endpoint, store: Store) -> None:
        self.endpoint = endpoint
        self.store = store

    def ask(self, task: Task[T], inputs: Sequence[bytes]) -> list[Reply[T]]:
        """A reply for each input, which is a JSON object, in order. A failure is a reply without a value."""
        requests = [task.request(self.endpoint, data) for data in inputs]
        missing = self._missing(requests, inputs)
        if missing:
            self.store.put(task.prompt.encode(), "prompt")
            for digest, call in track(self._call_all(task, missing.items()), task.doing, len(missing)):
                self._calls[call.request] = digest, call
        return [_reply(task, *self._calls[request], reused=request not in missing) for request in requests]

    def estimate(self, task: Task[Any], inputs: Sequence[bytes]) -> Estimate:
        """What `ask` would send. Nothing is sent or written."""
        requests = [task.request(self.endpoint, data) for data in inputs]
        missing = self._missing(requests, inputs)
        sent = sum(len(task.prompt.encode()) + len(data) for data in missing.values()) // BYTES_PER_TOKEN
        received = sum(request.max_tokens for request in missing)
        stored = len(set(requests)) - len(missing)
        return Estimate(len(missing), stored, sent, received, self.endpoint.cost(sent, received))

    @cached_property
    def _calls(self) -> dict[Request, _Stored]:
        """For each request its first success, or else its last reply, so that merged studies agree."""
        found: dict[Request, _Stored] = {}
        for digest, call in sorted(self.store.records(ModelCall).items(), key=lambda item: item[1].called_at):
            if call.failure not in UNANSWERED and (call.request not in found or found[call.request][1].failure):
                found[call.request] = digest, call
        return found

    def _missing(self, requests: Sequence[Request], inputs: Sequence[bytes]) -> dict[Request, bytes]:
        def is_settled(request: Request) -> bool:
            if request not in self._calls:
                return False
            failure = self._calls[request][1].failure
            return failure is None or not (failure in UNANSWERED or self.endpoint.retry_failed)

        return {request: data for request, data in zip(requests, inputs, strict=True) if not is_settled(request)}

    def _call_all(self, task: Task[Any], missing: Iterable[tuple[Request, bytes]]) -> Iterator[_Stored]:
        # Imported here, so that a dry run or finished work needs neither the library nor its second of start-up.
        from workbench.models.connection import Connection

        def call(request: Request, data: bytes) -> _Stored:
            record = connection.call(task, request, data)
            return self.store.append(record), record

        # Nothing is queued, so after an error or Ctrl-C only the calls in flight finish, and they are kept.
        with closing(Connection(self.endpoint)) as connection, ThreadPoolExecutor(self.endpoint.workers) as pool:
            flying: set[Future[_Stored]] = set()
            for request, data in missing:
                if len(flying) == self.endpoint.workers:
                    landed, flying = wait(flying, return_when=FIRST_COMPLETED)
                    yield from (future.result() for future in landed)
                flying.add(pool.submit(call, request, data))
            yield from (future.result() for future in flying)


def _reply(task: Task[T], digest: str, call: ModelCall, *, reused: bool) -> Reply[T]:
    return Reply(digest, call, None if call.failure else task.reply.model_validate_json(call.output), reused)
