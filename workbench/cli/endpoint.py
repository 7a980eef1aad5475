"""The options of every command that calls a model."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

Workers = Annotated[int, typer.Option(help="Calls in flight at once.")]
Timeout = Annotated[float, typer.Option(help="Seconds for one attempt.")]
Retries = Annotated[int, typer.Option(help="Further attempts after a time-out, a 429 or a 5xx.")]
RetryFailed = Annotated[
    bool, typer.Option("--retry-failed", help="Ask again where a reply was refused, empty, cut off or malformed.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Estimate calls, tokens and cost, and send nothing.")]


def _temperature(given: str | float) -> float | None:
    try:
        return None if str(given).lower() == "none" else float(given)
    except ValueError:
        raise typer.BadParameter(f'"{given}" is neither a number nor none.') from None


def _options(
    url: Annotated[str, typer.Option("--endpoint", help="An OpenAI-compatible API, such as http://127.0.0.1:8080/v1.")],
    model: Annotated[str, typer.Option(help="The model's name, as the server knows it.")],
    key_variable: Annotated[str, typer.Option(help="The environment variable that holds the key.")] = "OPENAI_API_KEY",
    workers: Workers = 4,
    timeout: Timeout = 120,
    retries: Retries = 2,
    retry_failed: RetryFailed = False,
    temperature: Annotated[
        float | None,
        typer.Option(parser=_temperature, metavar="NUMBER|none", help="none leaves it unsent, for a reasoning model."),
    ] = 0,
    seed: int = 0,
    max_tokens: Annotated[
        int | None, typer.Option(help="The longest reply, with any reasoning. Default: enough for the task.")
    ] = None,
    input_price: Annotated[float | None, typer.Option(help="The price of a million input tokens.")] = None,
    output_price: Annotated[float | None, typer.Option(help="The price of a million output tokens.")] = None,
) -> None:
    """Only its signature is used: one option for each field of an `Endpoint`."""


def with_endpoint(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command those options in place of its parameter `endpoint`, and calls it with their `Endpoint`."""
    shared = inspect.signature(_options).parameters
    own = inspect.signature(command).parameters

    @wraps(command)
    def with_options(**given: Any) -> None:
        from workbench.models.endpoint import Endpoint

        settings = {name: given.pop(name) for name in shared}
        command(endpoint=Endpoint(**settings), **given)

    parameters = [new for old in own.values() for new in (shared.values() if old.name == "endpoint" else [old])]
    signature = inspect.Signature([each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters])
    vars(with_options)["__signature__"] = signature
    with_options.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_options
