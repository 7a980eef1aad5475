import json
import os
import shutil
import subprocess
import sys
import time
from importlib.resources import files
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.debates.studies import refute
from tests.studies import files_of
from workbench.store.runs import find_run

TOKEN = "a-token-for-this-test"
ROUTES = [("POST", "run"), ("GET", "status")]


@pytest.fixture(scope="module")
def run(sealed_sample, tmp_path_factory):
    return find_run(None, shutil.copytree(sealed_sample.study.root, tmp_path_factory.mktemp("server") / "study"))


@pytest.fixture(scope="module")
def call(run):
    """Calls a real server on loopback, which found the extension by the file that the wheel installs."""
    home = run.study.root.parent
    enabled = home / "config/jupyter_server_config.d"
    enabled.mkdir(parents=True)
    shutil.copy(files("workbench.server") / "workbench.json", enabled)
    folders = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")}
    options = ["--ip=127.0.0.1", "--port=0", "--allow-root", "--ServerApp.base_url=/lab1/"]
    command = [sys.executable, "-m", "jupyter_server", *options, f"--ServerApp.root_dir={run.study.root}"]
    with subprocess.Popen(command, env=os.environ | folders | {"JUPYTER_TOKEN": TOKEN}) as server:
        try:
            yield caller(address_of(server, home / "runtime"))
        finally:
            server.terminate()


def address_of(server, runtime):
    for _ in range(1200):
        # The server writes this page once its description is whole.
        if (runtime / f"jpserver-{server.pid}-open.html").exists():
            return json.loads((runtime / f"jpserver-{server.pid}.json").read_text())["url"]
        assert server.poll() is None
        time.sleep(0.1)
    pytest.fail("The server did not start.")


def caller(address):
    def call(method, route, body=None, token=TOKEN):
        # A matching pair passes the check against cross-site forgery, which leaves authentication alone to refuse.
        headers = {"Cookie": "_xsrf=abcd", "X-XSRFToken": "abcd"} | (
            {"Authorization": f"token {token}"} if token else {}
        )
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{address}workbench/api/refutations/{route}", data, headers, method=method)
        try:
            with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
                return response.status, json.load(response)
        except HTTPError as error:
            return error.code, json.load(error)

    return call


@pytest.mark.parametrize("token", [None, "another"])
@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_without_the_token_both_routes_are_refused(call, run, method, route, token):
    before = files_of(run.study.root)
    assert call(method, route, token=token)[0] == 403
    assert files_of(run.study.root) == before


def test_with_the_token_a_pass_runs_and_the_status_shows_it(call, run):
    refute(run)
    for route, body in (("run?dry_run=true", None), ("run", {"dry_run": True})):
        status, answer = call("POST", route, body)
        assert (status, answer["candidates"], answer["emitted"]) == (200, 1, 0)
    assert call("POST", "run")[1]["emitted"] == 1
    status, answer = call("GET", "status?study=protocols")
    assert (status, answer["passes"], answer["candidates"], answer["debates"]) == (200, 1, 1, 1)


@pytest.mark.parametrize(
    ("method", "route", "body", "status", "cause"),
    [
        ("POST", "run", {"dryrun": True}, 400, "dryrun"),
        ("POST", "run?dry_run=perhaps", None, 400, "dry_run"),
        ("POST", "run", {"threshold": 0}, 400, "threshold"),
        ("POST", "run", [1], 400, "JSON object"),
        ("POST", "run", {"study": ".."}, 404, "no study"),
        ("GET", "status?study=absent", None, 404, "no study"),
        ("GET", "run", None, 405, "Not Allowed"),
    ],
)
def test_a_bad_request_gets_its_cause_and_starts_no_pass(call, run, method, route, body, status, cause):
    before = files_of(run.study.root)
    code, answer = call(method, route, body)
    assert (code, cause in answer["message"]) == (status, True)
    assert files_of(run.study.root) == before
