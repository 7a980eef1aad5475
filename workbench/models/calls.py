"""The record of a call to a model, and what a number of calls came to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from workbench.display import plural
from workbench.models.endpoint import Endpoint
from workbench.store.digests import Digest
from workbench.store.records import Model, Record

T = TypeVar("T", bound=Model)
Failure = Literal[
    "refused", "empty", "cut off", "malformed", "timed out", "rate limited", "server error", "rejected", "prompt cut"
]

#: Characters kept of the reason for a failure.
DETAIL_LENGTH = 300
#: The model gave no reply to what was asked, so the next run asks again.
UNANSWERED: frozenset[Failure] = frozenset({"timed out", "rate limited", "server error", "rejected", "prompt cut"})


class Request(Model):
    """All that decides a reply. A call is found again by it."""

    model: str
    #: `None` where it was not sent.
    temperature: float | None
    seed: int
    #: Where this is a task's default, a model that reasons was allowed `REASONING_TOKENS` more.
    max_tokens: int
    reply_schema: Digest
    prompt: Digest
    input: Digest


class ModelCall(Record):
    """One call, whatever came of it. It holds neither the server's address nor a key."""

    folder = "calls"

    request: Request
    #: As the model wrote it, even where that is of no use.
    output: str = ""
    failure: Failure | None = None
    detail: str = ""
    #: The model's name as the server reported it.
    served_by: str = ""
    #: `None` where the server did not say.
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float
    called_at: datetime


@dataclass(frozen=True)
class Reply(Generic[T]):
    #: Of the call's record.
    digest: str
    call: ModelCall
    #: `None` for a failure.
    value: T | None
    #: Whether it came from the store, at no cost.
    reused: bool


class Usage(Model):
    """Tokens and cost are those of all the calls, also the reused ones, so they do not depend on interruptions."""

    calls: int
    reused: int
    failures: dict[str, int]
    input_tokens: int
    output_tokens: int
    #: Replies for which the server gave no count.
    uncounted: int
    cost: float | None
    #: The reason for the first failure.
    first_failure: str

    @property
    def answered(self) -> bool:
        """False if any call failed in a way that the next run retries, or if every call failed."""
        return UNANSWERED.isdisjoint(self.failures) and not 0 < self.calls == sum(self.failures.values())

    @property
    def why_unanswered(self) -> str | None:
        failed = f"{sum(self.failures.values()):,} of {plural(self.calls, 'call')} to the model failed."
        return None if self.answered else f"{failed} The first: {self.first_failure}"

    def summary(self) -> str:
        text = (
            f"{plural(self.calls, 'call')}, {self.reused:,} of them from the store; "
            f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out"
        )
        text += "." if self.cost is None else f", costing {self.cost:,.4f}."
        if self.uncounted:
            text += f" The server did not count the tokens of {plural(self.uncounted, 'call')}"
            text += ", so a cut prompt cannot be noticed."
        if self.failures:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.failures.items())
            text += f" Failed: {kinds}. The first: {self.first_failure}"
        return text


def usage_of(replies: Iterable[Reply[Any]], endpoint: Endpoint) -> Usage:
    """A call that served several identical inputs counts once."""
    distinct = {reply.digest: reply for reply in replies}
    calls = [reply.call for reply in distinct.values()]
    tokens = sum(call.input_tokens or 0 for call in calls), sum(call.output_tokens or 0 for call in calls)
    return Usage(
        calls=len(calls),
        reused=sum(reply.reused for reply in distinct.values()),
        failures=dict(sorted(Counter(call.failure for call in calls if call.failure).items())),
        input_tokens=tokens[0],
        output_tokens=tokens[1],
        uncounted=sum(call.input_tokens is None and call.failure not in {*UNANSWERED, "refused"} for call in calls),
        cost=endpoint.cost(*tokens),
        first_failure=next((call.detail for call in calls if call.failure), ""),
    )
