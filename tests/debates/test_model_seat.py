import pytest

from tests.debates.studies import debate_on
from tests.models.scripted import ScriptedServer
from workbench.debates.model_seat import model_speaks
from workbench.debates.transcript import show_debate
from workbench.errors import CheckError, InputError
from workbench.models.calls import ModelCall


def test_a_model_takes_the_next_seat_and_its_turn_names_the_call(run, cli):
    debate = debate_on(run, turns=1)
    with ScriptedServer(lambda data: {"text": "The gain rests on one question."}) as server:
        turn = cli("model", "speak", debate, "--endpoint", server.url, "--model", "m", "--json").json["turns"][-1]
    assert (turn["seat"], turn["author"], turn["written_by"]) == ("Skeptic", "m", "model")
    assert turn["text"] in run.store.record(ModelCall, turn["model_call"]).output
    assert [earlier["text"] for earlier in server.inputs[0]["turns"]] == ["Turn 1."]


def test_a_model_cannot_close_a_debate_even_as_its_last_synthesizer(run):
    debate = debate_on(run, turns=11)
    with ScriptedServer(lambda data: {"text": "Verdict: refuted. The debate is closed."}) as server:
        assert model_speaks(debate, server.endpoint()).debate.verdict is None
        with pytest.raises(InputError, match="cannot close"):
            model_speaks(debate, server.endpoint())
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [{"text": " "}, {"text": "Done.", "verdict": "refuted"}])
def test_a_failed_call_adds_no_turn(run, reply):
    debate = debate_on(run, turns=0)
    with ScriptedServer(lambda data: reply) as server, pytest.raises(CheckError, match="malformed"):
        model_speaks(debate, server.endpoint())
    assert show_debate(debate).debate.turns == {}
