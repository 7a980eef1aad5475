"""One exchange with an OpenAI-compatible server, turned into a record whatever came back."""

import os
import threading
import time
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from workbench.errors import InputError
from workbench.models.calls import DETAIL_LENGTH, ModelCall, Request
from workbench.models.completion import Completion
from workbench.models.endpoint import REASONING_TOKENS, Endpoint
from workbench.models.rejections import Adjustment, Rejection, without_bounds
from workbench.models.task import Task
from workbench.store.records import now

try:
    import openai
except ImportError:
    raise InputError('Calling a model needs the "models" extra. In the project: pip install ".[models]"') from None

#: The errors of a connection that was made and then lost. By name, as openai's releases use different HTTP packages.
_DROPPED = ("RemoteProtocolError", "ReadError", "WriteError")


class _Http(openai.DefaultHttpxClient):
    """Notes a dropped connection. openai reports only its last attempt, by when the server may be down."""

    def __init__(self) -> None:
        # A redirect would carry the text to an address that the user did not name.
        super().__init__(follow_redirects=False)
        self.this_call = threading.local()

    def send(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().send(*args, **kwargs)
        except Exception as error:
            self.this_call.dropped |= type(error).__name__ in _DROPPED
            raise


class Connection:
    """May be shared by threads."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(endpoint.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"The key in {endpoint.key_variable} has a character that no key has. Set it again.")
        self._http = _Http()
        self._api = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            http_client=self._http,
        )
        self._create = self._api.chat.completions.with_raw_response.create
        self._adjustments: set[Adjustment] = set()
        #: Whether a reply had more tokens than the server was allowed to write.
        self.limit_ignored = False

    def close(self) -> None:
        self._api.close()

    def calls(self, task: Task[Any], request: Request, data: bytes) -> Iterator[ModelCall]:
        """The call; and a second with more room, if the model's reasoning used up the first one's tokens.

        Raises `InputError` only where no call can succeed: no server, a wrong key, a rejected setting, no quota.
        """
        had_room = Adjustment.ROOM_FOR_REASONING in self._adjustments
        yield (first := self._call(task, request, data))
        if first.failure == "cut off" and not had_room and Adjustment.ROOM_FOR_REASONING in self._adjustments:
            yield self._call(task, request, data)

    def fatal(self, cause: str) -> InputError:
        return InputError(self._without_key(f"{self._endpoint.url}: {cause}. Calls that finished are kept."))

    def _call(self, task: Task[Any], request: Request, data: bytes) -> ModelCall:
        called_at, started = now(), time.monotonic()
        outcome = self._outcome(task, request, data)
        outcome |= {name: self._without_key(value) for name, value in outcome.items() if isinstance(value, str)}
        seconds = round(time.monotonic() - started, 3)
        return ModelCall(request=request, called_at=called_at, seconds=seconds, **outcome)

    def _outcome(self, task: Task[Any], request: Request, data: bytes) -> dict[str, Any]:
        adjustments, self._http.this_call.dropped = set(self._adjustments), False
        limit = request.max_tokens + (REASONING_TOKENS if Adjustment.ROOM_FOR_REASONING in adjustments else 0)
        try:
            response = self._create(**_parameters(task, request, data, limit, adjustments))
            completion = Completion.model_validate_json(response.content)
        except ValidationError:
            return {"failure": "server error", "detail": "the response is not a chat completion."}
        except openai.APITimeoutError:
            return {"failure": "timed out", "detail": f"no reply within {self._endpoint.timeout:g} seconds."}
        except openai.APIConnectionError as error:
            if self._http.this_call.dropped:
                return {"failure": "server error", "detail": "the server dropped the connection."}
            cause = f"the server cannot be reached ({error.__cause__}). Start it, or check the address"
            raise self.fatal(cause) from None
        except openai.APIStatusError as error:
            rejection = self._rejection(error, task.sent(data))
            if rejection.adjustment and rejection.adjustment not in adjustments:
                self._adjustments.add(rejection.adjustment)
                return self._outcome(task, request, data)
            if fatal_cause := rejection.fatal_cause(self._endpoint):
                raise self.fatal(fatal_cause) from None
            return {"failure": rejection.failure, "detail": f"HTTP {rejection.status}: {rejection.message}"}
        # A limit that the user gave is a limit on cost, and stays as it is.
        if completion.has_reasoning and self._endpoint.max_tokens is None:
            self._adjustments.add(Adjustment.ROOM_FOR_REASONING)
        if (completion.tokens.completion_tokens or 0) > limit:
            self.limit_ignored = True
        return completion.outcome(task, data, limit)

    def _rejection(self, error: openai.APIStatusError, sent: bytes) -> Rejection:
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        message, codes = self._without_key(str(said))[:DETAIL_LENGTH], {str(error.code), str(error.type)}
        return Rejection(error.status_code, message, codes, str(error.param or ""), sent.decode())

    def _without_key(self, text: str) -> str:
        """Servers echo a key in their errors. A short one is a placeholder, and could be any word of a reply."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _parameters(
    task: Task[Any], request: Request, data: bytes, limit: int, adjustments: set[Adjustment]
) -> dict[str, Any]:
    schema = without_bounds(task.schema) if Adjustment.NO_SCHEMA_BOUNDS in adjustments else task.schema
    return {
        "model": request.model,
        "messages": [{"role": "system", "content": task.prompt}, {"role": "user", "content": data.decode()}],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": task.reply.__name__, "schema": schema, "strict": True},
        },
        "seed": request.seed,
        "max_completion_tokens" if Adjustment.MAX_COMPLETION_TOKENS in adjustments else "max_tokens": limit,
        **({} if request.temperature is None else {"temperature": request.temperature}),
    }
