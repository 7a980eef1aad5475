import json
import threading

import pytest

from tests.models.scripted import Response, ScriptedServer, completion, error, in_turn
from workbench.errors import InputError
from workbench.models.calls import ModelCall, usage_of
from workbench.models.client import Client
from workbench.models.endpoint import Endpoint
from workbench.models.task import Task
from workbench.store.records import Model
from workbench.store.store import Store


class Double(Model):
    twice: int


TASK = Task("Doubling", "Double n.", Double, max_tokens=20)
GOOD = completion({"twice": 2})


def numbers(*values):
    return [json.dumps({"n": n}).encode() for n in values]


def doubling(data):
    return {"twice": 2 * data["n"]}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store")


def ask_one(server, store, **settings):
    return Client(server.endpoint(**settings), store).ask(TASK, numbers(1))[0]


def test_replies_come_in_order_and_an_input_is_never_paid_for_twice(store):
    with ScriptedServer(doubling) as server:
        first = Client(server.endpoint(), store).ask(TASK, numbers(3, 1, 3, 2))
        again = Client(server.endpoint(workers=1), store).ask(TASK, numbers(2, 4))
    assert [reply.value.twice for reply in first + again] == [6, 2, 6, 4, 4, 8]
    assert sorted(data["n"] for data in server.inputs) == [1, 2, 3, 4]
    assert [reply.reused for reply in again] == [True, False]
    usage = usage_of(first, server.endpoint(input_price=2, output_price=10))
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (3, 300, 30)
    assert usage.cost == pytest.approx((300 * 2 + 30 * 10) / 1e6)


@pytest.mark.parametrize("change", [{"model": "other"}, {"seed": 1}, {"temperature": 0.5}, {"max_tokens": 21}])
def test_another_model_or_setting_is_another_call(store, change):
    with ScriptedServer(doubling) as server:
        ask_one(server, store)
        assert not ask_one(server, store, **change).reused


def test_another_prompt_is_another_call_and_another_address_is_not(store):
    with ScriptedServer(doubling) as server, ScriptedServer(doubling) as other:
        ask_one(server, store)
        assert ask_one(other, store).reused
        assert not Client(server.endpoint(), store).ask(Task("", "Twice n.", Double, 20), numbers(1))[0].reused


def test_the_reply_is_asked_for_by_its_schema(store):
    with ScriptedServer(doubling) as server:
        ask_one(server, store)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["twice"], False)


def test_no_more_calls_are_in_flight_than_there_are_workers(store):
    together, places = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def script(data):
        if not places.acquire(blocking=False):
            return error(400, "a fourth call at once")
        together.wait()
        places.release()
        return doubling(data)

    with ScriptedServer(script) as server:
        replies = Client(server.endpoint(workers=3), store).ask(TASK, numbers(*range(9)))
    assert [reply.value.twice for reply in replies] == list(range(0, 18, 2))


@pytest.mark.parametrize("status", [429, 500])
def test_a_busy_or_broken_server_is_tried_again(store, status):
    with ScriptedServer(in_turn(error(status), error(status), GOOD)) as server:
        assert ask_one(server, store).value == Double(twice=2)
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("response", "failure"),
    [
        (error(429), "rate limited"),
        (error(500), "server error"),
        (error(400), "rejected"),
        (Response(b"<html>Sign in</html>"), "server error"),
        (Response({"choices": []}), "server error"),
    ],
)
def test_a_call_without_a_reply_is_recorded_and_asked_again_next_time(store, response, failure):
    with ScriptedServer(in_turn(response, GOOD)) as server:
        failed = ask_one(server, store, retries=0)
        assert (failed.value, store.record(ModelCall, failed.digest).failure) == (None, failure)
        assert not usage_of([failed], server.endpoint()).answered
        assert ask_one(server, store).value == Double(twice=2)


def test_a_time_out_is_a_recorded_failure(store):
    with ScriptedServer(lambda data: server.closing.wait()) as server:
        reply = ask_one(server, store, timeout=0.2, retries=0)
    assert (reply.value, store.record(ModelCall, reply.digest).failure) == (None, "timed out")


@pytest.mark.parametrize(
    ("response", "failure"),
    [
        (completion('{"twice": '), "malformed"),
        (completion({"twice": "2"}), "malformed"),
        (completion({"twice": 2, "and": "more"}), "malformed"),
        (completion({"twice": 2}, "length"), "cut off"),
        (completion(" \n"), "empty"),
        (completion(None), "empty"),
        (completion(None, refusal="No."), "refused"),
        (completion({"twice": 2}, "content_filter"), "refused"),
    ],
)
def test_a_bad_reply_is_never_a_result_and_is_paid_for_again_only_on_request(store, response, failure):
    with ScriptedServer(in_turn(response, GOOD)) as server:
        for reused in (False, True):
            reply = ask_one(server, store)
            assert (reply.value, reply.call.failure, reply.reused) == (None, failure, reused)
        assert ask_one(server, store, retry_failed=True).value == Double(twice=2)
        assert ask_one(server, store).value == Double(twice=2)
    assert len(server.requests) == 2


def test_the_key_is_sent_and_never_stored_even_where_the_server_echoes_it(store, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "made-up-key-0123456789")
    with ScriptedServer(in_turn(error(400, f"Bad: {key}"), completion(f"You sent {key}"))) as server:
        Client(server.endpoint(), store).ask(TASK, numbers(1, 2))
    assert server.authorizations == [f"Bearer {key}"] * 2
    stored = b"".join(path.read_bytes() for path in store.root.rglob("*") if path.is_file())
    assert stored.count(b"[key]") == 2 and key.encode() not in stored and b"127.0.0.1" not in stored


@pytest.mark.parametrize(("status", "advice"), [(401, "OPENAI_API_KEY"), (404, "ends in /v1")])
def test_a_fault_that_every_call_would_meet_stops_the_work_at_once(store, status, advice):
    with ScriptedServer(in_turn(error(status))) as server, pytest.raises(InputError, match=advice):
        Client(server.endpoint(workers=2), store).ask(TASK, numbers(*range(50)))
    assert len(server.requests) <= 2


def test_a_server_that_has_stopped_is_named(store):
    with ScriptedServer(doubling) as server:
        pass
    with pytest.raises(InputError, match="cannot be reached"):
        ask_one(server, store, retries=0)


def test_text_does_not_follow_a_redirect(store):
    with ScriptedServer(doubling) as elsewhere:
        moved = Response({}, 307, (("Location", f"{elsewhere.url}/chat/completions"),))
        with ScriptedServer(in_turn(moved)) as server, pytest.raises(InputError, match="redirects"):
            ask_one(server, store)
    assert elsewhere.requests == []


def test_a_dry_run_counts_only_what_is_not_stored_and_sends_nothing(store):
    with ScriptedServer(doubling) as server:
        ask_one(server, store)
        estimate = Client(server.endpoint(input_price=0, output_price=5), store).estimate(TASK, numbers(1, 2, 3, 3))
    assert (estimate.calls, estimate.stored, estimate.most_output_tokens, len(server.requests)) == (2, 1, 40, 1)
    assert estimate.most_cost == pytest.approx(40 * 5 / 1e6)


@pytest.mark.parametrize(
    "settings",
    [
        {"url": ""},
        {"url": "127.0.0.1:8080/v1"},
        {"url": "http://127.0.0.1:port/v1"},
        {"url": "http://me:secret@127.0.0.1/v1"},
        {"url": "http://127.0.0.1/v1?key=secret"},
        {"model": " "},
        {"workers": 0},
        {"timeout": float("nan")},
        {"input_price": 1},
        {"input_price": -1, "output_price": 1},
    ],
)
def test_an_unusable_endpoint_is_refused_without_repeating_a_secret(settings):
    with pytest.raises(InputError) as refused:
        Endpoint(**{"url": "http://127.0.0.1/v1", "model": "m"} | settings)
    assert "secret" not in str(refused.value)
