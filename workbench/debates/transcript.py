"""A debate as people read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.debates.artifacts import Artifacts
from workbench.debates.debate import Debate, find_debate
from workbench.debates.facts import Dossier, dossier, gather_facts
from workbench.debates.wording import SHORT_ID
from workbench.display import Block, Heading, Passage, Result
from workbench.store.debates import Citation, Comment, Turn
from workbench.store.digests import hex_of, short
from workbench.store.seals import uuid_of
from workbench.store.study import StudyLike, open_study


@dataclass(frozen=True, repr=False)
class Transcript(Result):
    debate: Debate
    comment: Comment
    #: As they stand while the debate is open; afterwards, as the Expert last had them.
    facts: Dossier

    def to_json(self) -> dict[str, Any]:
        debate, opening = self.debate, self.debate.opening
        comment_id, host = uuid_of(opening.comment), uuid_of(opening.host)
        return {
            "debate_id": debate.debate_id,
            "topic": opening.topic,
            "position_a": opening.position_a,
            "position_b": opening.position_b,
            "evidence": [citation.model_dump() for citation in opening.evidence],
            "qualified_by": opening.qualified_by,
            "refuters": opening.refuters,
            "opened_at": opening.opened_at.isoformat(),
            "provenance": {"action": opening.action, "actor": opening.actor, "comment": comment_id, "host": host},
            "link": {
                "type": "refuted_by_debate",
                "source": host,
                "target": debate.debate_id,
                "status": "confirmed",
                "shown_as": debate.state,
            },
            "state": debate.state,
            "verdict": debate.verdict,
            "forked": debate.forked,
            "round": debate.round,
            "rounds": opening.rounds,
            "next_seat": debate.next_seat,
            "can_close": debate.can_close,
            "turns": [
                {"digest": digest} | turn.model_dump(mode="json", exclude={"format", "comment"})
                for digest, turn in debate.turns.items()
            ],
            "facts": self.facts.to_json(),
        }

    def blocks(self) -> Iterator[Block]:
        debate, opening = self.debate, self.debate.opening
        yield Heading(f"{opening.topic}: {debate.state}")
        grounds = " and ".join(opening.qualified_by)
        yield (
            f"Debate {debate.debate_id}, opened on {opening.opened_at:%Y-%m-%d} by {grounds} "
            f"from the comment {uuid_of(opening.comment)}."
        )
        yield "Position A, the claim:"
        yield Passage(opening.position_a)
        cut = " (the start of the comment)" if opening.position_b != self.comment.text else ""
        yield f"Position B, from {', '.join(opening.refuters)}{cut}:"
        yield Passage(opening.position_b)
        yield cited(opening.evidence)
        for turn in debate.turns.values():
            yield from _turn(turn)
        yield from self.facts.blocks()
        yield _outcome(debate)


class _LastTurn(Transcript):
    """For whoever has just spoken. It holds the whole debate, and prints only their turn and what comes next."""

    def blocks(self) -> Iterator[Block]:
        debate = self.debate
        for digest in debate.heads:
            yield from _turn(debate.turns[digest])
        yield _outcome(debate)
        yield f"The whole debate, with the facts for the Expert: `workbench debates show {debate.debate_id[:SHORT_ID]}`"


def show_debate(debate: str, study: StudyLike = None) -> Transcript:
    """A debate's turns so far, with the comment that opened it and the facts gathered for the Expert.

    Args:
        debate: The debate's id, or that of the comment that opened it.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [debate_id] = workbench.run_once().debate_ids
    >>> workbench.show_debate(debate_id).comment.author
    'Ada'
    """
    home = open_study(study)
    return transcript(find_debate(home.store, debate), Artifacts(home))


def transcript(debate: Debate, artifacts: Artifacts) -> Transcript:
    had = [turn.facts for turn in debate.turns.values() if turn.facts]
    facts = had[-1] if debate.closing and had else gather_facts(debate, artifacts)
    return Transcript(debate, artifacts.study.store.record(Comment, debate.opening.comment), dossier(facts, artifacts))


def last_turn(debate: Debate, artifacts: Artifacts) -> Transcript:
    whole = transcript(debate, artifacts)
    return _LastTurn(whole.debate, whole.comment, whole.facts)


def _outcome(debate: Debate) -> Heading:
    return Heading(f"Closed as {debate.verdict}." if debate.closing else f"Next: {debate.next_step}.")


def _turn(turn: Turn) -> Iterator[Block]:
    author = f"written by the model {turn.author}" if turn.written_by == "model" else turn.author
    verdict = f", closing it as {turn.verdict}" if turn.verdict else ""
    yield Heading(f"Round {turn.round}, {turn.seat} ({author}){verdict}")
    yield Passage(turn.text)
    yield cited(turn.citations)
    if turn.correction:
        manifests = ", ".join(map(short, turn.correction.manifests))
        again = hex_of(turn.correction.reanalysis)[:SHORT_ID]
        yield f"Replacement manifest: {manifests}. Its reanalysis: `workbench show {again}`."


def cited(citations: Sequence[Citation]) -> str:
    listed = (f"{c.kind} {c.value}{' (not in this study, so not checked)' if c.flagged else ''}" for c in citations)
    return f"Cites: {'; '.join(listed) or 'nothing'}."
