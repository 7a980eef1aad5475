"""The ways in which Ollama, OpenAI and Azure differ, each played by a scripted server with one call in flight."""

import json

import pytest

from tests.models.scripted import DROP, ScriptedServer, completion, error, in_turn
from tests.models.test_client import GOOD, TASK, Double, ask_one, doubling, numbers
from workbench.cards.prompt import CardReply
from workbench.debates.model_seat import TurnReply
from workbench.errors import InputError
from workbench.models.calls import ModelCall, usage_of
from workbench.models.client import SAME_ERRORS, Client
from workbench.models.task import Task
from workbench.store.records import now
from workbench.store.store import Store
from workbench.trials.answers import AnswerReply

#: 23 kB, in 4,600 words and full stops: no tokenizer makes fewer tokens of it.
LONG = json.dumps({"text": "Savings count as capital. " * 880 + "It is so. " * 50}).encode()
NO_TEMPERATURE = error(
    400,
    "Unsupported value: 'temperature' does not support 0 with this model.",
    param="temperature",
    code="unsupported_value",
)
NO_MAX_TOKENS = error(
    400,
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    param="max_tokens",
    code="unsupported_parameter",
)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def counting(tokens):
    return completion({"twice": 2}, usage={"prompt_tokens": tokens})


def ask(server, store, inputs, task=TASK, **settings):
    return Client(server.endpoint(**{"workers": 1, "retries": 0} | settings), store).ask(task, inputs)


@pytest.mark.parametrize("read", [2048, 2050, 4096])
def test_a_cut_prompt_is_a_failure_and_is_asked_again_once_the_context_is_larger(store, read):
    with ScriptedServer(in_turn(counting(read), counting(5200))) as server:
        [cut], [whole] = ask(server, store, [LONG]), ask(server, store, [LONG])
    assert (cut.value, cut.call.failure, whole.value) == (None, "prompt cut", Double(twice=2))
    assert "OLLAMA_CONTEXT_LENGTH" in cut.call.detail and not usage_of([cut], server.endpoint()).answered


def test_a_prompt_that_is_cut_a_little_shows_by_filling_the_context_exactly(store):
    data = json.dumps({"text": "Disqualification notwithstanding " * 1100}).encode()
    with ScriptedServer(in_turn(counting(4096), counting(4400))) as server:
        assert [ask(server, store, [data])[0].call.failure for _ in range(2)] == ["prompt cut", None]


@pytest.mark.parametrize("tokens", [0, 5, None])
def test_a_server_that_gives_no_count_is_said_to_give_none(store, tokens):
    with ScriptedServer(in_turn(counting(tokens))) as server:
        [reply] = ask(server, store, [LONG])
    assert reply.value and "cannot be noticed" in usage_of([reply], server.endpoint()).summary()


def test_a_reply_to_a_cut_prompt_that_was_stored_as_a_success_is_not_used_again(store):
    with ScriptedServer(in_turn(counting(5200))) as server:
        request = TASK.request(server.endpoint(), LONG)
        store.append(ModelCall(request=request, output='{"twice": 9}', input_tokens=2050, seconds=1, called_at=now()))
        assert [ask(server, store, [LONG])[0].value.twice for _ in range(2)] == [2, 2]
    assert len(server.requests) == 1


def test_the_limit_is_sent_by_the_name_that_ollama_honours_until_a_server_asks_for_the_other(store):
    with ScriptedServer(in_turn(GOOD, NO_MAX_TOKENS, GOOD)) as server:
        assert all(reply.value for reply in ask(server, store, numbers(1, 2, 3)))
    limits = [{key: value for key, value in request.items() if "tokens" in key} for request in server.requests]
    assert limits == [{"max_tokens": 20}] * 2 + [{"max_completion_tokens": 20}] * 2


def test_a_server_that_ignores_the_limit_is_named(store, monkeypatch):
    monkeypatch.setattr("workbench.models.client.say", (said := []).append)
    with ScriptedServer(in_turn(GOOD, completion({"twice": 2}, usage={"completion_tokens": 21}))) as server:
        ask(server, store, numbers(1))
        assert said == []
        ask(server, store, numbers(2))
    assert "more tokens than the limit" in said[0]


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (NO_TEMPERATURE, "--temperature none"),
        (error(400, "`temperature` is deprecated for this model."), "--temperature none"),
        (error(429, "You exceeded your current quota.", code="insufficient_quota"), "no quota"),
        (error(429, "You exceeded your current quota.", type="insufficient_quota"), "no quota"),
        (error(402), "no quota"),
        (error(400, "No system role.", code="unsupported_value"), "No system role"),
    ],
)
def test_an_error_that_every_call_will_meet_stops_the_work_at_once(store, response, advice):
    with ScriptedServer(in_turn(response)) as server, pytest.raises(InputError, match=advice):
        ask(server, store, numbers(*range(50)))
    assert len(server.requests) == 1


@pytest.mark.parametrize("response", [error(400, "Your balance is too low."), DROP])
def test_an_unknown_error_stops_the_work_when_all_the_first_calls_meet_it(store, response):
    with ScriptedServer(in_turn(response)) as server, pytest.raises(InputError, match="all failed"):
        ask(server, store, numbers(*range(50)))
    assert len(server.requests) == SAME_ERRORS


def test_an_error_that_quotes_the_input_is_that_input_s_alone(store):
    with ScriptedServer(in_turn(error(400, "Too long: The temperature of the water"))) as server:
        [reply] = ask(server, store, [b'{"text": "The temperature of the water"}'])
    assert reply.call.failure == "rejected"


def test_the_temperature_can_be_left_unsent(store):
    with ScriptedServer(lambda data: NO_TEMPERATURE if "temperature" in server.requests[-1] else GOOD) as server:
        assert [ask_one(server, store, temperature=None).reused for _ in range(2)] == [False, True]


def test_a_prompt_that_the_filter_stops_is_a_refusal_and_is_not_sent_again(store):
    with ScriptedServer(in_turn(error(400, "Filtered.", param="prompt", code="content_filter"))) as server:
        assert [ask_one(server, store).call.failure for _ in range(2)] == ["refused"] * 2
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [CardReply, AnswerReply, TurnReply])
def test_a_server_that_rejects_bounds_in_a_schema_gets_it_without_them(store, reply):
    def azure(data):
        for keyword in ("minLength", "maxLength", "pattern", "minimum", "maximum", "minItems", "maxItems"):
            if f'"{keyword}"' in json.dumps(server.requests[-1]["response_format"]):
                return error(400, f"Invalid schema: '{keyword}' is not permitted.", param="response_format")
        return completion(None, refusal="The schema was taken.")

    with ScriptedServer(azure) as server:
        replies = ask(server, store, numbers(1, 2), Task("", "Reply.", reply, 20))
    assert [each.call.output for each in replies] == ["The schema was taken."] * 2 and len(server.requests) == 3


@pytest.mark.parametrize(
    "sign", [{"usage": {"completion_tokens_details": {"reasoning_tokens": 20}}}, {"reasoning": "Let me see"}]
)
def test_a_model_that_reasons_is_given_room_unless_the_user_set_the_limit(store, sign):
    def reasoning(data):
        return doubling(data) if server.requests[-1]["max_tokens"] > 5000 else completion("", "length", **sign)

    with ScriptedServer(reasoning) as server:
        for reused in (False, True):
            replies = ask(server, store, numbers(1, 2))
            assert [(reply.value.twice, reply.reused) for reply in replies] == [(2, reused), (4, reused)]
        [limited] = ask(server, store, numbers(3), max_tokens=30)
    assert [request["max_tokens"] for request in server.requests] == [20, 16_020, 16_020, 30]
    assert "the reasoning and the reply reached the limit of 30" in limited.call.detail


def test_an_input_on_which_the_connection_is_always_dropped_fails_alone(store):
    with ScriptedServer(lambda data: DROP if data["n"] == 0 else doubling(data)) as server:
        for _ in range(2):
            assert [reply.call.failure for reply in ask(server, store, numbers(0, 1))] == ["server error", None]
    assert [data["n"] for data in server.inputs] == [0, 1, 0]


def test_an_input_that_brings_the_server_down_goes_last_on_the_next_run(store):
    def crashing(data):
        if data["n"]:
            return doubling(data)
        server.shutdown()
        server.socket.close()
        return DROP

    with ScriptedServer(crashing) as server, pytest.raises(InputError, match="cannot be reached"):
        ask(server, store, numbers(0, 1, 2), retries=1)
    with ScriptedServer(crashing) as server:
        replies = ask(server, store, numbers(0, 1, 2), retries=1)
    assert [reply.call.failure for reply in replies] == ["server error", None, None]
