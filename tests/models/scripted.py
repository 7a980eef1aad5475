"""A small OpenAI-compatible server on loopback that does what a test tells it to."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from workbench.models.endpoint import Endpoint


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()


#: Closes the connection without a response.
DROP = Response(None)


def completion(content, finish_reason="stop", usage=(), **message):
    """By default a reply of 100 tokens in and 10 out. Content that is not text is sent as JSON."""
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    tokens = {"prompt_tokens": 100, "completion_tokens": 10, **dict(usage)}
    return Response({"model": "served", "choices": [choice], "usage": tokens})


def error(status, message="scripted", **fields):
    return Response({"error": {"message": message, **fields}}, status, (("retry-after-ms", "1"),))


def in_turn(*responses):
    """A script that gives each response once, and then the last for ever."""
    left = list(responses)
    return lambda data: left.pop(0) if len(left) > 1 else left[0]


class ScriptedServer(ThreadingHTTPServer):
    """`script` takes the user message's JSON and gives a `Response`, or the content of a completion."""

    request_queue_size = 64

    def __init__(self, script, latency=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.latency = script, latency
        self.requests, self.authorizations = [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        #: Set at the end, so that a script which hangs on it lets go.
        self.closing = threading.Event()

    @property
    def inputs(self):
        return [json.loads(request["messages"][1]["content"]) for request in self.requests]

    def endpoint(self, model="scripted", **settings):
        return Endpoint(self.url, model, **settings)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that timed out or was killed has gone, as its test meant it to."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorizations.append(self.headers["Authorization"])
        time.sleep(self.server.latency)
        given = self.server.script(json.loads(request["messages"][1]["content"]))
        if given is DROP:
            self.close_connection = True
            return
        body, status, headers = given if isinstance(given, Response) else completion(given)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (("Content-Type", "application/json"), ("Content-Length", len(data)), *headers):
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
