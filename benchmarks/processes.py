"""Timing whole processes against each other."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

#: `ru_maxrss` is in bytes on macOS, and in kilobytes elsewhere.
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


def measure(command: Sequence[object]) -> Cost:
    """The time on the clock and the peak resident memory of one process, which must succeed."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), process.args)
    return Cost(time.perf_counter() - start, usage.ru_maxrss * _RSS_BYTES / 1e6)


def interleaved(commands: Mapping[str, Sequence[object]], repeats: int) -> dict[str, Cost]:
    """The median time and greatest peak of each. They take turns, so that a busy minute falls on all alike."""
    rounds = [{name: measure(command) for name, command in commands.items()} for _ in range(repeats)]
    return {
        name: Cost(statistics.median(each[name].seconds for each in rounds), max(each[name].peak_mb for each in rounds))
        for name in commands
    }
