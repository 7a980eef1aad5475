"""A model takes a seat in a debate. Its turn is marked as a model's, and it can never close the debate."""

import orjson

from workbench.debates.speaking import speak
from workbench.debates.transcript import Transcript, show_debate
from workbench.errors import CheckError, InputError
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Estimate, Task, Words
from workbench.store.debates import Seat
from workbench.store.records import Model
from workbench.store.study import StudyLike, open_study

_DUTIES: dict[Seat, str] = {
    "Theorist": "Make the best case for position A, the claim, and meet what has been said against it.",
    "Skeptic": "Make the best case for position B, the refutation, and name the weakest step of the claim.",
    "Expert": "Take no side. Say what `facts` and the cited units show, and what they leave open.",
    "Synthesizer": "Say where the seats agree and differ, and what would settle it. The verdict is a person's to give.",
}


class TurnReply(Model):
    text: Words


def model_speaks(
    debate: str, endpoint: Endpoint, *, dry_run: bool = False, study: StudyLike = None
) -> Transcript | Estimate:
    """Has a model take the next turn. A failed call is recorded, raises `CheckError` and adds no turn.

    Args:
        debate: The debate's id, or that of the comment that opened it.
        endpoint: The model and its server.
        dry_run: Count the calls and tokens that it would take, and send nothing.
        study: The study's folder. By default the one that holds the current folder.

    >>> run = workbench.open_run()
    >>> _ = workbench.comment(run, author="Ada", text="q05 is mislabelled: see PMID:123", label="refutation")
    >>> [debate_id] = workbench.run_once().debate_ids
    >>> [turn.written_by for turn in workbench.model_speaks(debate_id, endpoint).debate.turns.values()]
    ['model']
    """
    home = open_study(study)
    shown = show_debate(debate, home)
    seat = shown.debate.next_seat
    if seat is None or shown.debate.closing or shown.debate.forked:
        raise InputError(f"A model has no turn here, and cannot close a debate. Next: {shown.debate.next_step}.")
    instructions = (
        f"You are the {seat} in a debate on the result of a retrieval experiment. {_DUTIES[seat]} Write your turn as "
        "`text`, in at most 250 words. Rest it on what you are given, and cite a unit or an artifact by its id."
    )
    task = Task("Speaking", instructions, TurnReply, max_tokens=800)
    client, inputs = Client(endpoint, home.store), [_input(shown)]
    if dry_run:
        return client.estimate(task, inputs)
    [reply] = client.ask(task, inputs)
    if reply.value is None:
        raise CheckError(f"The call failed ({reply.call.failure}): {reply.call.detail} No turn was added.")
    return speak(debate, reply.value.text, author=endpoint.model, seat=seat, model_call=reply.digest, study=home)


def _input(shown: Transcript) -> bytes:
    whole = shown.to_json()
    turns = [{key: turn[key] for key in ("round", "seat", "written_by", "text")} for turn in whole["turns"]]
    return orjson.dumps({key: whole[key] for key in ("topic", "position_a", "position_b", "facts")} | {"turns": turns})
