"""The embedding kind with a served model, and with a file of vectors."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.ranking.studies import Trial
from workbench.errors import CheckError, InputError

KEY = "sk-not-to-be-stored-1234"
SERVED = {"name": "near", "kind": "embedding", "model": "org/served", "endpoint_variable": "TEST_EMBEDDINGS"}
FROM_FILE = {"name": "near", "kind": "embedding", "vectors": "../data/vectors.jsonl"}


def vector_of(text):
    return [0.1, *(text.lower().count(word) for word in ("abroad", "hospital", "driver"))]


def vectors(texts, vector=vector_of):
    """In reverse order, as the API allows."""
    return 200, {"data": [{"index": at, "embedding": vector(text)} for at, text in enumerate(texts)][::-1]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.texts += request["input"]
        self.server.seen.add((self.path, request["model"], self.headers["Authorization"]))
        status, body = self.server.script(request["input"])
        self.send_response(status)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """It is listening from the moment that it is made."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.texts, server.seen = vectors, [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TEST_EMBEDDINGS", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        yield server
        server.shutdown()


@pytest.fixture
def trial(tmp_path):
    return Trial(tmp_path)


def costs(trial):
    return trial.files.record.costs["near"]


def test_a_served_model_is_called_only_at_freezing_and_for_a_new_question(trial, server, monkeypatch):
    server.script = lambda texts: time.sleep(0.03) or vectors(texts)
    trial.freeze(SERVED | {"question_prefix": "query: "})
    assert server.seen == {("/v1/embeddings", "org/served", f"Bearer {KEY}")}
    assert "query: Is my pass valid abroad?" in server.texts
    assert trial.ask("driver")[0] == "bus:2002"
    monkeypatch.delenv("TEST_EMBEDDINGS")
    assert set(trial.run()["near", "q3"].unit_ids[:2]) == {"fuel:1004", "fuel:1005"}
    assert costs(trial).warm_ms >= 30
    stored = b"".join(path.read_bytes() for path in trial.root.rglob("*") if path.is_file())
    assert KEY.encode() not in stored and f"127.0.0.1:{server.server_port}".encode() not in stored
    with pytest.raises(InputError, match="TEST_EMBEDDINGS, which is not set"):
        trial.ask("a new question")


def test_a_server_that_wavers_is_the_same_model_and_another_under_its_name_is_not(trial, server):
    trial.freeze(SERVED)
    server.script, server.texts = lambda texts: vectors(texts, lambda text: [x + 0.001 for x in vector_of(text)]), []
    assert not trial.freeze(refresh=True).created
    assert not any("1002" in text for text in server.texts)
    server.script = lambda texts: vectors(texts, lambda text: vector_of(text)[::-1])
    with pytest.raises(CheckError, match="no longer the model"):
        trial.ask("driver")
    assert trial.freeze(refresh=True).created
    assert trial.ask("driver")[0] == "bus:2002"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (lambda _: (401, {"error": {"message": f"wrong key {KEY}"}}), "did not accept the key"),
        (lambda _: (400, {"error": {"message": f"too long for {KEY}"}}), "a smaller `window`"),
        (lambda _: (500, {}), "HTTP 500"),
        (lambda _: (200, "<html>"), "not a list of embeddings"),
        (lambda texts: vectors(texts[:1]), "one vector of the same length for each"),
        (lambda texts: vectors(texts, lambda text: [1] * len(text)), "one vector of the same length for each"),
        (lambda texts: vectors(texts, lambda _: [0, 0]), "vector of zeros"),
    ],
)
def test_a_failing_server_is_named_and_nothing_is_frozen(trial, server, script, message):
    server.script = script
    with pytest.raises(InputError, match=message) as raised:
        trial.freeze(SERVED)
    assert KEY not in str(raised.value) and not (trial.root / "store/records").exists()


def test_a_served_model_is_warned_of_chunks_that_it_may_cut_short(trial, server):
    trial.write("data/sources/long.md", "3001 " + "word " * 500)
    assert "sends 1 chunk of over 2,000 characters" in str(trial.freeze(SERVED | {"cut": "section"}).notices)
    assert "2,000" not in str(trial.freeze(SERVED | {"cut": "section", "window": 800}).notices)


@pytest.mark.parametrize(
    ("arm", "message"),
    [
        (SERVED | {"endpoint_variable": "http://127.0.0.1/v1"}, "name an environment variable"),
        (SERVED | {"key_variable": KEY}, "name an environment variable"),
        ({key: value for key, value in SERVED.items() if key != "model"}, 'needs "model"'),
        (FROM_FILE | {"model": "any"}, "no effect on a file of vectors"),
        (FROM_FILE, "there is no file"),
    ],
)
def test_settings_that_cannot_work_are_refused(trial, arm, message):
    with pytest.raises(InputError, match=message) as raised:
        trial.freeze(arm)
    assert KEY not in str(raised.value)


def write_rows(trial, *rows):
    trial.write("data/vectors.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def test_a_file_of_vectors_goes_by_ids_and_says_what_it_lacks(trial):
    write_rows(
        trial,
        {"unit_id": "fuel:1002", "vector": [3, 4]},
        {"unit_id": "bus:2001", "embedding": [1.0, 0.0]},
        {"unit_id": "fuel:9999", "vector": [1, 1]},
        {"question_id": "q1", "vector": [0, 0.5]},
        {"text": "Is my pass  valid abroad?", "vector": [2, 0]},
    )
    notices = "\n".join(trial.freeze(FROM_FILE).notices)
    for said in ("no vector for 5 chunks", "no vector for 1 question, which get", "leaves out 1 vector", "fuel:9999"):
        assert said in notices
    rankings = trial.run()
    assert [rankings["near", each].unit_ids for each in ("q1", "q2", "q3")] == [
        ["fuel:1002"],
        ["bus:2001", "fuel:1002"],
        [],
    ]
    assert rankings["near", "q2"].scores == pytest.approx([1, 0.6], abs=1e-3)
    assert costs(trial).warm_ms is None
    assert trial.ask("a new question") == []


def test_the_texts_of_a_cut_are_listed_for_embedding_elsewhere(trial):
    write_rows(trial, {"unit_id": "fuel:1002", "vector": [3, 4]})
    trial.write("data/rewrites.csv", "question_id,text\nq1,driver\n")
    arm = FROM_FILE | {"cut": "sentences", "context": ["scope"], "rewrite": {"path": "../data/rewrites.csv"}}
    with pytest.raises(InputError, match=r"vector for no chunk.*wanted\.jsonl"):
        trial.freeze(arm)
    wanted = map(json.loads, (trial.root / "store/cache/vectors/wanted.jsonl").read_text().splitlines())
    write_rows(trial, *(row | {"vector": vector_of(row["text"])} for row in wanted))
    assert "vector" not in str(trial.freeze(arm).notices)
    assert trial.run()["near", "q1"].unit_ids[0] == "bus:2002"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"unit_id": "b", "vector": [1, 2, 3]}, "has 3 numbers, and earlier ones have 2"),
        ({"unit_id": "a", "vector": [2, 1]}, "another vector in an earlier row"),
        ({"vector": [2, 1]}, "does not say what its vector is of"),
        *(({"unit_id": "b", "vector": bad}, "not a list of numbers") for bad in ([0, 0], [], [1, None], "x", [[1]], 3)),
    ],
)
def test_a_wrong_row_of_vectors_is_named(trial, row, message):
    write_rows(trial, {"unit_id": "a", "vector": [1, 2]}, row)
    with pytest.raises(InputError, match=f"vectors.jsonl.*2.*{message}"):
        trial.freeze(FROM_FILE)
