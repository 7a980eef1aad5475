"""A real JupyterLab on loopback and a real browser, one of each for the session."""

import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import needs
from tests.lab.driver import PATIENCE, Lab

TOKEN = "a-token-for-these-tests"
OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--LabApp.expose_app_in_browser=True",
    # Each of these would ask a public host.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    # Otherwise a cell out of sight is not in the page.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "docmanager-extension/plugin": {"autosave": False},
}
BROWSER_OPTIONS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium")
    needs(chromium, "there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE * 1000)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=BROWSER_OPTIONS) as browser,
    ):
        yield browser


@pytest.fixture(scope="session")
def server(browser, sealed_sample, tmp_path_factory):
    """`workbench lab` on a copy of the sample's study. Gives its address and that folder."""
    home = tmp_path_factory.mktemp("lab")
    root = shutil.copytree(sealed_sample.study.root, home / "study")
    for name, settings in SETTINGS.items():
        path = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(settings))
    folders = {f"JUPYTER_{name.upper()}_DIR": str(home / name) for name in ("config", "data", "runtime")}
    environment = os.environ | folders | {"JUPYTER_TOKEN": TOKEN, "IPYTHONDIR": str(home / "ipython")}
    command = [sys.executable, "-m", "workbench", "lab", "--study", root, *OPTIONS]
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL) as process:
        try:
            yield description(process, home / "runtime")["url"], root
        finally:
            stop(process, home / "runtime")


def stop(process, runtime):
    process.terminate()
    try:
        process.wait(PATIENCE)
    except subprocess.TimeoutExpired:
        os.kill(description(process, runtime)["pid"], signal.SIGKILL)
        raise


def description(process, runtime):
    deadline = time.monotonic() + PATIENCE
    # The server writes this page once its description is whole.
    while not any(runtime.glob("jpserver-*-open.html")):
        assert process.poll() is None and time.monotonic() < deadline, "JupyterLab did not start."
        time.sleep(0.1)
    return json.loads(next(runtime.glob("jpserver-*.json")).read_text())


@pytest.fixture(scope="session")
def lab_window(browser, server):
    """Loaded once, since that is the slowest step."""
    address, root = server
    with browser.new_context(viewport={"width": 1280, "height": 1600}) as context:
        yield Lab(context.new_page(), f"{address}?token={TOKEN}", root)


@pytest.fixture
def lab(lab_window):
    """JupyterLab with no notebook open and no kernel running."""
    lab_window.close_all()
    yield lab_window
    lab_window.close_all()


@pytest.fixture
def lab_study(lab, sealed_sample):
    """The folder of a study of the test's own that JupyterLab can see: the sample, frozen and run."""
    return shutil.copytree(sealed_sample.study.root, lab.root / f"study-{next(_numbers)}")
