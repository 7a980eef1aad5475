"""A debate, as derived from its opening and its turns."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter

from workbench.debates.wording import SHORT_ID, named_digests
from workbench.errors import CheckError, InputError
from workbench.store.debates import SEATS, Opening, Seat, Turn, Verdict
from workbench.store.digests import digest_value, short
from workbench.store.seals import uuid_of
from workbench.store.store import Store


def debate_id(comment: str) -> str:
    """The UUID of the debate that the comment of this digest opens, in whichever clone."""
    return uuid_of(digest_value({"debate_of": comment}))


@dataclass(frozen=True)
class Debate:
    opening: Opening
    #: By digest, each after the turns that it follows.
    turns: Mapping[str, Turn]

    @property
    def debate_id(self) -> str:
        return debate_id(self.opening.comment)

    @property
    def heads(self) -> list[str]:
        """The turns that none follows. More than one is a fork, as after a git merge."""
        followed = {parent for turn in self.turns.values() for parent in turn.parents}
        return [digest for digest in self.turns if digest not in followed]

    @property
    def forked(self) -> bool:
        return len(self.heads) > 1

    @property
    def closing(self) -> Turn | None:
        """The turn that closed it. A verdict on one branch of a fork does not stand."""
        last = [self.turns[digest] for digest in self.heads]
        return last[0] if len(last) == 1 and last[0].verdict else None

    @property
    def verdict(self) -> Verdict | None:
        return self.closing.verdict if self.closing else None

    @property
    def state(self) -> str:
        """The status shown on the debated artifact: the verdict, or "disputed" until there is one."""
        return self.verdict or "disputed"

    @property
    def spoken(self) -> int:
        """How many places in the order of speaking are taken, on the longest branch."""
        return max(
            ((turn.round - 1) * len(SEATS) + SEATS.index(turn.seat) + 1 for turn in self.turns.values()), default=0
        )

    @property
    def next_seat(self) -> Seat | None:
        """`None` once there is a verdict on any branch, or the rounds are used up."""
        if self.spoken == self.opening.rounds * len(SEATS) or any(turn.verdict for turn in self.turns.values()):
            return None
        return SEATS[self.spoken % len(SEATS)]

    @property
    def round(self) -> int:
        """The round of the next turn, or the last round."""
        return (self.spoken - (self.next_seat is None)) // len(SEATS) + 1

    @property
    def can_close(self) -> bool:
        """The Synthesizer closes in place of a turn, or straight after one."""
        return not self.closing and self.spoken > 0 and self.next_seat in ("Synthesizer", "Theorist", None)

    @property
    def next_step(self) -> str:
        if self.closing:
            return f"closed as {self.verdict}"
        if self.forked:
            return "forked: the next turn needs --resolve"
        if self.next_seat is None:
            return "the Synthesizer must close it"
        closing = ", or the Synthesizer closes it" if self.can_close and self.next_seat == "Theorist" else ""
        verb = "speaks or closes it" if self.next_seat == "Synthesizer" else "speaks"
        return f"round {self.round} of {self.opening.rounds}: the {self.next_seat} {verb}{closing}"

    def row(self) -> dict[str, object]:
        """Its line in a table."""
        return {
            "debate": self.debate_id[:SHORT_ID],
            "topic": self.opening.topic,
            "state": self.state,
            "turns": len(self.turns),
            "next": None if self.closing else self.next_step,
        }


def debates_of(store: Store, faults: list[str] | None = None) -> dict[str, Debate]:
    """Every debate by the digest of its comment, oldest first. Of two openings for a comment, the earlier stands.

    Given `faults`, a debate that cannot be read is left out, and what is wrong is added to that list.
    """
    turns: dict[str, dict[str, Turn]] = defaultdict(dict)
    for digest, turn in store.records(Turn, faults).items():
        turns[turn.comment][digest] = turn
    openings: dict[str, Opening] = {}
    for opening in sorted(store.records(Opening, faults).values(), key=lambda opening: opening.opened_at):
        openings.setdefault(opening.comment, opening)
    debates = {}
    for comment, opening in openings.items():
        try:
            debates[comment] = Debate(opening, _in_order(turns[comment]))
        except CheckError as error:
            if faults is None:
                raise
            faults.append(str(error))
    if faults is not None:
        faults += (
            f"The debate {debate_id(comment)} has turns, and store/records/debates lacks its opening. Restore it."
            for comment in sorted(turns.keys() - openings.keys())
        )
    return debates


def find_debate(store: Store, name: str) -> Debate:
    """The debate of this id, or the one that the comment of this id opened. The start of an id will do."""
    debates = debates_of(store)
    start = name.strip().lower()
    found = [debates[comment] for comment in named_digests(name, debates)]
    found += [debate for debate in debates.values() if len(start) >= SHORT_ID and debate.debate_id.startswith(start)]
    if len(found) != 1:
        cause = "is the start of several ids" if found else "names no debate in this study"
        raise InputError(f'"{name}" {cause}. `workbench debates status` lists the debates.')
    return found[0]


def _in_order(turns: Mapping[str, Turn]) -> dict[str, Turn]:
    """By the parents and not by the clock, which may differ between the speakers' machines."""
    order = list(TopologicalSorter({digest: turn.parents for digest, turn in turns.items()}).static_order())
    for digest in order:
        if digest not in turns:
            raise CheckError(f"The turn {short(digest)} is missing from store/records/turns. Restore it from a copy.")
    return {digest: turns[digest] for digest in order}
