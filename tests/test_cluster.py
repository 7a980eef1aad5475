"""On a real scheduler with two worker processes, on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from distributed import Client

import workbench
from tests.runs.test_sweep import GRID
from tests.studies import PROTOCOL, tiny_study
from workbench import cluster
from workbench.runs import workers

#: Denies the worker every study, as on another machine; and kills the doomed one in its second task.
WORKER = """
import os, sys
from workbench.runs import workers
from workbench.store.store import Store

Store._checked = None
if os.environ["DOOMED"] == "yes":
    timed, done = workers._timed, []
    def _timed(*task):
        done.append(task)
        return os.kill(os.getpid(), 9) if len(done) == 2 else timed(*task)
    workers._timed = _timed
"""


@contextmanager
def started(folder, fates):
    """The address and the processes of a scheduler, and of a worker for each answer to whether it is doomed."""
    (folder / "worker_setup.py").write_text(WORKER)

    def start(*arguments, doomed="no"):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", "scheduler.json"]
        return subprocess.Popen(command, cwd=folder, env={"DOOMED": doomed}, stderr=subprocess.DEVNULL)

    worker = ["worker", "--nthreads", "1", "--no-nanny", "--preload", "worker_setup.py"]
    processes = [start("scheduler", "--port", "0"), *(start(*worker, doomed=fate) for fate in fates)]
    try:
        with Client(scheduler_file=folder / "scheduler.json", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(len(fates), timeout=120)
        yield json.loads((folder / "scheduler.json").read_text())["address"], processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask"), ["no", "yes"]) as (address, processes):
        yield address, processes[-1]


def test_a_run_has_the_same_digest_when_a_worker_is_killed_half_way(dask, sample_run, monkeypatch):
    address, doomed = dask
    monkeypatch.setattr(workers, "BATCH_QUESTIONS", 2)
    run = workbench.run("sample", notebook=False, scheduler=address, study=sample_run.study)
    assert doomed.poll() == -9
    assert run.results_digest == sample_run.results_digest


def test_the_notebook_passes_the_scheduler_on(dask, sample_run, cli):
    with Client(dask[0], set_as_default=False) as client:
        before = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
        run = cli("run", "sample", "--scheduler", dask[0], "--json", cwd=sample_run.study.root).json
        assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > before
    assert run["results_digest"] == sample_run.results_digest


def test_a_sweep_gives_the_same_points(dask, sample_run):
    protocol = sample_run.study.protocols / "sample.toml"
    protocol.write_text(protocol.read_text() + GRID)
    workbench.freeze(protocol, reason="A grid")
    assert workbench.sweep(protocol, scheduler=dask[0]).record == workbench.sweep(protocol).record


def test_embedding_work_gives_the_same_vectors(dask, tmp_path, embedding_model):
    arm = f'\n[[arms]]\nname = "embedding"\nkind = "embedding"\nmodel = "{embedding_model}"\n'
    here, there = (tiny_study(tmp_path / name, protocol=PROTOCOL + arm) for name in ("here", "there"))
    spread, local = (
        each.protocol.arms[-1].derived for each in (workbench.freeze(there, scheduler=dask[0]), workbench.freeze(here))
    )
    assert spread | {"question_times": None} == local | {"question_times": None}


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(workbench.InputError, match=address), cluster.mapping_on(address):
            pass


def test_a_scheduler_that_is_lost_is_named_and_is_no_refused_input(tmp_path):
    with started(tmp_path, ["no"]) as (address, (scheduler, _)):
        lost = pytest.raises(workbench.WorkbenchError, match=f'"{address}" was lost')
        with lost as raised, cluster.mapping_on(address) as spread:
            waiting = spread(time.sleep, [600])
            scheduler.kill()
            next(waiting)
    assert raised.value.exit_status == 1
