"""Progress of long steps, on standard error, so that standard output stays a result."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

#: Seconds between reports. A step that is quicker than this says nothing.
INTERVAL = 2.0


def say(message: str) -> None:
    # A notebook shows standard error in red, and has no other use for standard output.
    in_kernel = type(sys.stdout).__module__.startswith("ipykernel")
    print(message, file=sys.stdout if in_kernel else sys.stderr, flush=True)


def track(items: Iterable[T], doing: str, total: int) -> Iterator[T]:
    """Yields the items, now and then saying how many are done: `Ranking: 1,200 of 2,788`."""
    due = time.monotonic() + INTERVAL
    for done, item in enumerate(items):
        if time.monotonic() > due:
            say(f"{doing}: {done:,} of {total:,}")
            due = time.monotonic() + INTERVAL
        yield item
