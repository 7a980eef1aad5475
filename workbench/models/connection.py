"""One exchange with an OpenAI-compatible server, turned into a record whatever came back."""

import os
import time
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from workbench.errors import InputError
from workbench.models.calls import Failure, ModelCall, Request
from workbench.models.endpoint import Endpoint
from workbench.models.task import Task
from workbench.store.records import now

try:
    import openai
except ImportError:
    raise InputError('Calling a model needs the "models" extra. In the project: pip install ".[models]"') from None

#: Characters kept of a server's explanation.
_DETAIL = 300
#: Statuses that every further call would meet too.
_FATAL = {
    401: "the server did not accept the key. Put the right one in {variable}",
    403: "the server forbids this use of the key in {variable}",
    404: 'the server has no such path or model. The address usually ends in /v1; check it, and the name "{model}"',
    405: "this is not an OpenAI-compatible API. The address usually ends in /v1",
}


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Tokens(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, lt=2**53)
    completion_tokens: int | None = Field(None, ge=0, lt=2**53)


class _Completion(BaseModel):
    """The little that is read of a response. The library builds its own types without validating them."""

    choices: list[_Choice] = Field(min_length=1)
    model: str | None = None
    usage: _Tokens | None = None


class Connection:
    """May be shared by threads."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(endpoint.key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"The key in {endpoint.key_variable} has a character that no key has. Set it again.")
        self._api = openai.OpenAI(
            base_url=endpoint.url,
            api_key=self._key or "none",
            timeout=endpoint.timeout,
            max_retries=endpoint.retries,
            # A redirect would carry the text to an address that the user did not name.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._create = self._api.chat.completions.with_raw_response.create

    def close(self) -> None:
        self._api.close()

    def call(self, task: Task[Any], request: Request, data: bytes) -> ModelCall:
        """Raises `InputError` only where no call can succeed: no server, a wrong key, an unknown model."""
        called_at, started = now(), time.monotonic()
        try:
            response = self._create(
                model=request.model,
                messages=[{"role": "system", "content": task.prompt}, {"role": "user", "content": data.decode()}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": task.reply.__name__, "schema": task.schema, "strict": True},
                },
                temperature=request.temperature,
                seed=request.seed,
                max_completion_tokens=request.max_tokens,
            )
            outcome = _read(response.content, task, request)
        except openai.APITimeoutError:
            outcome = {"failure": "timed out", "detail": f"no reply within {self._endpoint.timeout:g} seconds."}
        except openai.APIConnectionError as error:
            raise self._fatal(
                f"the server cannot be reached ({error.__cause__}). Start it, or check the address"
            ) from None
        except openai.APIStatusError as error:
            outcome = self._refusal(error)
        outcome |= {name: self._without_key(value) for name, value in outcome.items() if isinstance(value, str)}
        seconds = round(time.monotonic() - started, 3)
        return ModelCall(request=request, called_at=called_at, seconds=seconds, **outcome)

    def _refusal(self, error: openai.APIStatusError) -> dict[str, Any]:
        status = error.status_code
        if status < 400:
            raise self._fatal("the server redirects to another address. Name that one, if you trust it")
        if status in _FATAL:
            raise self._fatal(_FATAL[status].format(variable=self._endpoint.key_variable, model=self._endpoint.model))
        failure: Failure = "rate limited" if status == 429 else "server error" if status >= 500 else "rejected"
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        return {"failure": failure, "detail": f"HTTP {status}: {self._without_key(str(said))[:_DETAIL]}"}

    def _fatal(self, cause: str) -> InputError:
        return InputError(self._without_key(f"{self._endpoint.url}: {cause}. Calls that finished are kept."))

    def _without_key(self, text: str) -> str:
        """Servers echo a key in their errors. A short one is a placeholder, and could be any word of a reply."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _read(body: bytes, task: Task[Any], request: Request) -> dict[str, Any]:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        return {"failure": "server error", "detail": "the response is not a chat completion."}
    choice, tokens = completion.choices[0], completion.usage or _Tokens.model_validate({})
    failure, detail = _fault(choice, task, request) or (None, "")
    return {
        "output": choice.message.content or choice.message.refusal or "",
        "failure": failure,
        "detail": detail,
        "served_by": completion.model or "",
        "input_tokens": tokens.prompt_tokens,
        "output_tokens": tokens.completion_tokens,
    }


def _fault(choice: _Choice, task: Task[Any], request: Request) -> tuple[Failure, str] | None:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return "refused", "the model or its filter declined."
    if choice.finish_reason == "length":
        return "cut off", f"the reply reached the limit of {request.max_tokens:,} tokens, or the model's context."
    if not (choice.message.content or "").strip():
        return "empty", "the reply has no text."
    try:
        task.reply.model_validate_json(choice.message.content or "", strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        return "malformed", f"{'.'.join(map(str, first['loc'])) or 'the reply'}: {first['msg']}."[:_DETAIL]
    return None
