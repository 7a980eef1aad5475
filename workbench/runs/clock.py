"""How long the parts of a run took. No result depends on it."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.store.records import now


class Clock:
    def __init__(self) -> None:
        self.started_at = now()
        #: Seconds by step.
        self.steps: dict[str, float] = {}
        #: Seconds by arm, to rank and pack. The first question also builds the arm's indexes.
        self.first_question: dict[str, float] = defaultdict(float)
        self.later_questions: dict[str, float] = defaultdict(float)

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.steps[name] = round(time.perf_counter() - start, 3)
