"""What an HTTP error means: ask in another form, stop the work, or count one call as failed."""

import re
from enum import Enum, auto
from typing import Any, NamedTuple

from workbench.models.calls import Failure
from workbench.models.endpoint import Endpoint

#: Keywords of the reply schemas that llama.cpp enforces, and that Azure OpenAI lists as unsupported.
SCHEMA_BOUNDS = ("minLength", "maxLength", "maxItems")

_NO_CREDIT = "the account has no quota or credit left. Add some, and run again"
#: Statuses that every further call would meet too.
_FATAL = {
    401: "the server did not accept the key. Put the right one in {variable}",
    402: _NO_CREDIT,
    403: "the server forbids this use of the key in {variable}",
    404: 'the server has no such path or model. The address usually ends in /v1; check it, and the name "{model}"',
    405: "this is not an OpenAI-compatible API. The address usually ends in /v1",
}
#: Settings that are the same in every call, with the way out where one is rejected.
_SETTINGS = {
    "temperature": 'Leave it unsent with --temperature none, or with temperature = "none" in a trial file',
    "seed": "Use a server that takes a seed",
    "response_format": "Use a model that can follow a JSON schema",
}


class Adjustment(Enum):
    """A change to the requests that one server or model has shown it needs."""

    #: OpenAI's reasoning models reject `max_tokens`. It is tried first, since Ollama ignores the newer name in silence.
    MAX_COMPLETION_TOKENS = auto()
    NO_SCHEMA_BOUNDS = auto()
    ROOM_FOR_REASONING = auto()


class Rejection(NamedTuple):
    status: int
    message: str
    #: The API's `code` and `type` of the error.
    codes: set[str]
    #: The parameter at fault, where the server names one.
    parameter: str
    #: The prompt and the input, which a message may quote.
    sent: str

    @property
    def adjustment(self) -> Adjustment | None:
        if self._names("max_tokens") and "max_completion_tokens" in self.message:
            return Adjustment.MAX_COMPLETION_TOKENS
        return Adjustment.NO_SCHEMA_BOUNDS if any(map(self._names, ("response_format", *SCHEMA_BOUNDS))) else None

    @property
    def failure(self) -> Failure:
        if not self.codes.isdisjoint({"content_filter", "content_policy_violation"}):
            return "refused"
        return "rate limited" if self.status == 429 else "server error" if self.status >= 500 else "rejected"

    def fatal_cause(self, endpoint: Endpoint) -> str | None:
        """The cause and the way out, where every further call would meet this error too."""
        if self.status < 400:
            return "the server redirects to another address. Name that one, if you trust it"
        if self.failure == "refused":
            return None
        if self.status in _FATAL:
            return _FATAL[self.status].format(variable=endpoint.key_variable, model=endpoint.model)
        if "insufficient_quota" in self.codes:
            return _NO_CREDIT
        for setting, way_out in _SETTINGS.items():
            if self._names(setting):
                return f"the server rejects the {setting} ({self.message}). {way_out}"
        if not self.codes.isdisjoint({"unsupported_parameter", "unsupported_value"}):
            return f"the server rejects a setting ({self.message}). Change it, or use another model"
        return None

    def _names(self, setting: str) -> bool:
        said = re.search(rf"\b{setting}\b", self.message) and setting not in self.sent
        return self.status in (400, 422) and bool(setting == self.parameter or said)


def without_bounds(schema: Any) -> Any:
    if isinstance(schema, dict):
        return {key: without_bounds(value) for key, value in schema.items() if key not in SCHEMA_BOUNDS}
    return [without_bounds(item) for item in schema] if isinstance(schema, list) else schema
