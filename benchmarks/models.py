"""The model client's throughput against a server that takes 200 ms to reply: `python benchmarks/models.py`."""

import runpy
import tempfile
import time
from pathlib import Path

from workbench.models.client import Client
from workbench.models.task import Task
from workbench.store.records import Model
from workbench.store.store import Store

# By its path, since a development dependency installs a package that is also called `tests`.
ScriptedServer = runpy.run_path(str(Path(__file__).parents[1] / "tests/models/scripted.py"))["ScriptedServer"]
LATENCY = 0.2
CALLS = 160
TARGET = 7


class Echo(Model):
    n: int


def calls_per_second(server: ScriptedServer, workers: int, calls: int) -> float:
    """Into an empty store, so that every call is made, validated and written."""
    with tempfile.TemporaryDirectory() as folder:
        client = Client(server.endpoint(workers=workers), Store(Path(folder)))
        start = time.perf_counter()
        replies = client.ask(Task("Calling", "Repeat n.", Echo, 10), [b'{"n":%d}' % n for n in range(calls)])
        seconds = time.perf_counter() - start
    assert [reply.value for reply in replies] == [Echo(n=n) for n in range(calls)]
    return calls / seconds


def main() -> None:
    with ScriptedServer(lambda data: data, LATENCY) as server:
        # The first call also imports the library.
        calls_per_second(server, 1, 1)
        one, eight = (calls_per_second(server, workers, CALLS) for workers in (1, 8))
    print("| Measure | Measured | Target |\n|---|---|---|")
    print(f"| Calls a second with one worker, {CALLS} calls at {LATENCY * 1000:.0f} ms | {one:.1f} | |")
    print(f"| With eight workers | {eight:.1f} | |")
    print(f"| Eight against one | {eight / one:.2f} times | at least {TARGET} |")


if __name__ == "__main__":
    main()
