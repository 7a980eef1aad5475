"""Where a model is served, and how it is to be called."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from workbench.errors import InputError

#: More calls at once than this would be a flood on most servers, and each holds a thread.
MAX_WORKERS = 64
KEY_VARIABLE = "OPENAI_API_KEY"
#: The API's own range; the largest seed that every server holds; and more than any model writes.
MAX_TEMPERATURE = 2
MAX_SEED = 2**31 - 1
MAX_REPLY_TOKENS = 1_000_000
#: Added to a task's own limit for a model that reasons, since servers count the reasoning as part of the reply.
REASONING_TOKENS = 16_000


@dataclass(frozen=True)
class Endpoint:
    """A model behind an OpenAI-compatible API. There is no default address, so no text leaves the machine unasked.

    >>> endpoint = workbench.Endpoint("http://127.0.0.1:8080/v1", "my-model", workers=2)
    >>> endpoint.model, endpoint.temperature
    ('my-model', 0.0)
    """

    #: The API's base, which usually ends in /v1. It is never stored.
    url: str
    model: str
    #: The environment variable that holds the key. A local server needs none.
    key_variable: str = KEY_VARIABLE
    workers: int = 4
    #: Seconds for one attempt, and further attempts after a time-out, a 429 or a 5xx.
    timeout: float = 120.0
    retries: int = 2
    #: `None` leaves it unsent, as reasoning models require.
    temperature: float | None = 0.0
    seed: int = 0
    #: The longest reply, with any reasoning. `None` leaves it to the task, and adds room for reasoning.
    max_tokens: int | None = None
    #: Ask again where a stored reply was refused, empty, cut off or malformed.
    retry_failed: bool = False
    #: For a million tokens, in the user's currency.
    input_price: float | None = None
    output_price: float | None = None

    def __post_init__(self) -> None:
        _check_url(self.url)
        prices = [price for price in (self.input_price, self.output_price) if price is not None]
        tokens = 1 if self.max_tokens is None else self.max_tokens
        rules = {
            "Name the model, as the server knows it.": self.model.strip(),
            f"The number of workers must be from 1 to {MAX_WORKERS}.": 1 <= self.workers <= MAX_WORKERS,
            "The time-out must be more than 0 seconds, and at most a day.": 0 < self.timeout <= 86_400,
            "The number of retries cannot be negative.": self.retries >= 0,
            f"The temperature must be from 0 to {MAX_TEMPERATURE}.": 0 <= (self.temperature or 0) <= MAX_TEMPERATURE,
            f"The seed must be from 0 to {MAX_SEED:,}.": 0 <= self.seed <= MAX_SEED,
            f"A reply may have from 1 to {MAX_REPLY_TOKENS:,} tokens.": 1 <= tokens <= MAX_REPLY_TOKENS,
            "Give the price of both input and output tokens, or of neither.": len(prices) != 1,
            "A price must be a number from 0 up.": all(0 <= price < float("inf") for price in prices),
        }
        for message, holds in rules.items():
            if not holds:
                raise InputError(message)

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """`None` where the user gave no prices."""
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


def _check_url(url: str) -> None:
    # No message repeats the address, since it may be the one with a key in it.
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise InputError("The endpoint is not an http or https address. Give one such as http://127.0.0.1:8080/v1.")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise InputError(
            "The endpoint holds a login or a query. Give the bare address, and the key in the environment."
        )
