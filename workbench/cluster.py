"""Spreading work over a Dask cluster whose workers share no file system."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from workbench.errors import InputError, WorkbenchError

#: As the built-in `map`: the results come in the order of the items.
MapFunction = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]

#: Seconds to wait for the scheduler, and then for its first worker.
PATIENCE = 10
_DISTRIBUTION = "evidence-workbench"
_LOGGERS = ("distributed", "distributed.client", "tornado.application")


@contextmanager
def mapping_on(scheduler: str | None) -> Iterator[MapFunction]:
    """A `map` that works on the scheduler's workers, or in this process without one.

    The function travels once to each worker, with all that it holds. What a lost worker had in hand is done again.
    """
    if scheduler is None:
        yield map
        return
    if find_spec("distributed") is None:
        raise InputError('--scheduler needs Dask: pip install ".[cluster]" in the workbench\'s checkout.')
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{scheduler}". An address is like tcp://host:8786.') from error
    with _quiet(), client:
        try:
            _check_workers(client, scheduler)
            yield partial(_spread, client, {})
        except Exception as error:
            # A lost scheduler shows as one of many errors, by what the client was doing at that moment.
            if client.status != "running" or isinstance(error, distributed.comm.CommClosedError):
                raise WorkbenchError(
                    f'The connection to the Dask scheduler at "{scheduler}" was lost. '
                    "Start the cluster again and repeat the command, or leave out --scheduler."
                ) from error
            if isinstance(error, distributed.KilledWorker | distributed.CancelledError):
                raise WorkbenchError(
                    f"The cluster gave up, perhaps for want of memory on its workers: {error}"
                ) from error
            raise


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs a traceback for each of its calls that a lost connection breaks, beside the error that it raises."""
    loggers = {logger: logger.level for logger in map(logging.getLogger, _LOGGERS)}
    for logger in loggers:
        logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for logger, level in loggers.items():
            logger.setLevel(level)


def _check_workers(client: Any, scheduler: str) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError:
        raise InputError(f'The scheduler at "{scheduler}" has no worker. Start one with `dask worker`.') from None
    for worker, found in client.run(version, _DISTRIBUTION, on_error="return").items():
        if found != version(_DISTRIBUTION):
            raise InputError(f"The worker {worker} needs {_DISTRIBUTION} {version(_DISTRIBUTION)}, and has: {found}.")


def _spread(client: Any, sent: dict[Any, Any], function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
    if function not in sent:
        with warnings.catch_warnings():
            # Dask advises scattering large data, but that is lost with its worker. As a task, the scheduler keeps it.
            warnings.filterwarnings("ignore", "Sending large graph")
            sent[function] = client.submit(_same, function, pure=False)
    futures = [client.submit(_call, sent[function], item, pure=False) for item in items]
    return (future.result() for future in futures)


def _same(value: Any) -> Any:
    return value


def _call(function: Callable[[Any], Any], item: Any) -> Any:
    return function(item)
