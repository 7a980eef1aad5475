"""Work on a frozen protocol that can be sent to another machine."""

import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from workbench.protocol.draft import SOURCES
from workbench.protocol.opened import OpenProtocol
from workbench.store.protocols import FrozenProtocol
from workbench.store.store import PendingStore

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


class Portable(Generic[Task, Outcome]):
    """`work` on one task at a time. When pickled it takes the stored objects along, and builds its indexes anew."""

    def __init__(self, work: Callable[[OpenProtocol, Task], Outcome], opened: OpenProtocol) -> None:
        self._work, self._opened = work, opened
        # A worker may have several threads, and an index that is being built is not safe to share.
        self._turn = threading.Lock()

    def __call__(self, task: Task) -> Outcome:
        with self._turn:
            return self._work(self._opened, task)

    def __reduce__(self) -> tuple[Any, ...]:
        opened, frozen = self._opened, self._opened.frozen
        # The source files are as large as the snapshot, and nothing reads them after freezing.
        sources = {file.digest for file in frozen.inputs if file.key == SOURCES}
        unread = sources.difference(opened.snapshot.index.parts.values())
        objects = [opened.store.get(item.digest, item.name) for item in frozen.objects if item.digest not in unread]
        return _arrive, (self._work, frozen, objects)


def _arrive(
    work: Callable[[OpenProtocol, Any], Any], frozen: FrozenProtocol, objects: list[bytes]
) -> Portable[Any, Any]:
    store = PendingStore()
    for data in objects:
        store.put(data, "an object")
    return Portable(work, OpenProtocol(store, store.append(frozen)))
