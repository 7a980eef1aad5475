"""Getting more from one machine: a second process for large work, and no search for garbage during it."""

import gc
import multiprocessing
import os
import sys
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
from multiprocessing.connection import Connection
from typing import TypeVar, cast

Item = TypeVar("Item")
T = TypeVar("T")

#: The one switch for the second process. Without it, `beside` and `in_halves` do all their work here.
SECOND_PROCESS = True


@contextmanager
def beside(work: Callable[[], T], *, pays: bool) -> Iterator[Callable[[], T]]:
    """Starts `work` in a copy of this process, and gives a function, to be called once, that waits for its result.

    That function does the work itself where no copy was made or the copy failed, so any error is raised here as usual.
    `work` must therefore change nothing that others see. The copy never outlives the block.
    """
    if not (pays and _can_fork()):
        yield work
        return
    receiving, sending = multiprocessing.Pipe(duplex=False)
    copy = multiprocessing.get_context("fork").Process(target=_send, args=(work, sending, receiving), daemon=True)

    def result() -> T:
        with suppress(EOFError, OSError):
            return cast(T, receiving.recv())
        return work()

    try:
        with sending, suppress(OSError):
            copy.start()
        yield result
    finally:
        if copy.pid:
            copy.kill()
            copy.join()
        receiving.close()


def in_halves(function: Callable[[Item], T], items: Sequence[Item], sizes: Sequence[int], least: int) -> Iterator[T]:
    """Like `map`. If the sizes add up to `least` or more, a second process takes the later half of the work."""
    total = sum(sizes)
    middles = [end - size / 2 for end, size in zip(accumulate(sizes), sizes, strict=True)]
    cut = bisect_left(middles, total / 2)
    if total < least or not 0 < cut < len(items) or not _can_fork():
        yield from map(function, items)
        return
    with beside(lambda: list(map(function, items[cut:])), pays=True) as later:
        yield from map(function, items[:cut])
        yield from later()


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses garbage collection, which can double the time of work that keeps millions of objects with no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _can_fork() -> bool:
    """Forking is safe only on Linux and with one thread, or locks stay held. A Jupyter kernel has several."""
    return (
        SECOND_PROCESS
        and sys.platform == "linux"
        and len(os.sched_getaffinity(0)) > 1
        and threading.active_count() == 1
        and not multiprocessing.current_process().daemon
    )


def _send(work: Callable[[], object], sending: Connection, receiving: Connection) -> None:
    # Close the child's reading end, or its write would block for ever if the parent were killed.
    receiving.close()
    # The parent meets the same error or Ctrl-C, and reports it once.
    with suppress(Exception, KeyboardInterrupt):
        sending.send(work())
