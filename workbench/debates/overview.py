"""The emitter's log and the study's debates, at a glance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from statistics import median
from typing import Any

from workbench.debates.debate import Debate, debates_of
from workbench.display import Block, Result, Table, plural
from workbench.store.debates import EmitterPass
from workbench.store.seals import uuid_of
from workbench.store.study import StudyLike, open_study


@dataclass(frozen=True, repr=False)
class DebateStatus(Result):
    #: Oldest first, like the debates.
    passes: Sequence[EmitterPass]
    debates: Sequence[Debate]
    #: What is wrong with the records that could not be read.
    damage: Sequence[str] = ()

    @property
    def candidates(self) -> int:
        """Summed over the passes, so a comment that waited through two counts twice."""
        return sum(logged.candidates for logged in self.passes)

    @property
    def waits(self) -> list[float]:
        """Seconds from each comment to its debate. Two machines' clocks may differ, so none is below zero."""
        openings = (debate.opening for debate in self.debates)
        return [max((opening.opened_at - opening.commented_at).total_seconds(), 0.0) for opening in openings]

    @property
    def rows(self) -> list[dict[str, object]]:
        return [debate.row() for debate in self.debates]

    def to_json(self) -> dict[str, Any]:
        waits = self.waits
        return {
            "damage": list(self.damage),
            "passes": len(self.passes),
            "last_pass_at": self.passes[-1].started_at.isoformat() if self.passes else None,
            "candidates": self.candidates,
            "debates": len(self.debates),
            "open": sum(debate.verdict is None for debate in self.debates),
            "seconds_to_debate": {"median": median(waits), "longest": max(waits)} if waits else None,
            "list": [
                {
                    "debate_id": debate.debate_id,
                    "comment_id": uuid_of(debate.opening.comment),
                    "artifact_id": uuid_of(debate.opening.host),
                    "topic": debate.opening.topic,
                    "state": debate.state,
                    "turns": len(debate.turns),
                    "next": debate.next_step,
                }
                for debate in self.debates
            ],
        }

    def blocks(self) -> Iterator[Block]:
        yield from self.damage
        passes = f"{len(self.passes):,} {'pass' if len(self.passes) == 1 else 'passes'}"
        yield f"{passes}, {plural(self.candidates, 'candidate')}, {plural(len(self.debates), 'debate')}."
        if waits := self.waits:
            middle, longest = (timedelta(seconds=round(seconds)) for seconds in (median(waits), max(waits)))
            yield f"From comment to debate (h:mm:ss): median {middle}, longest {longest}."
        yield Table("Debates", self.rows)


def debate_status(study: StudyLike = None) -> DebateStatus:
    """The study's debates, the calls of `run_once` so far, and the time from each comment to its debate.

    Args:
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [debate_id] = workbench.run_once().debate_ids
    >>> [debate.state for debate in workbench.debate_status().debates]
    ['disputed']
    """
    store = open_study(study).store
    damage: list[str] = []
    passes = sorted(store.records(EmitterPass, damage).values(), key=lambda logged: logged.started_at)
    return DebateStatus(passes, list(debates_of(store, damage).values()), damage)
