"""What supersession did in a run."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from workbench.display import Block, Result, Table
from workbench.store.packages import Superseded
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class Supersessions(Result):
    run: RunFiles

    def to_json(self) -> list[dict[str, Any]]:
        arms: dict[tuple[str, Superseded], list[str]] = defaultdict(list)
        for package in self.run.packages:
            for hit in package.superseded:
                arms[package.question_id, hit].append(package.arm)
        return [{"question_id": question, **hit._asdict(), "arms": names} for (question, hit), names in arms.items()]

    def blocks(self) -> Iterator[Block]:
        rows = self.to_json()
        yield Table("Superseded hits", rows) if rows else f"No hit was superseded in the run {self.run.run_id}."


def supersessions(run: RunLike | None = None, *, study: StudyLike = None) -> Supersessions:
    """Each hit that a package set aside, with the unit and the rule behind that. By default, of the newest run."""
    return Supersessions(find_run(run, study))
