import gc
import multiprocessing
import os
import signal
import sys
import threading
import time

import pytest

import workbench
from workbench import cores
from workbench.corpus import build, references
from workbench.protocol import derive
from workbench.runs import workers


@pytest.fixture
def forks(monkeypatch):
    """Lets the test fork, whatever threads earlier ones left, and has an item for each time that it did."""
    if sys.platform != "linux":
        pytest.skip("Only Linux forks.")
    made, fork = [], os.fork
    monkeypatch.setattr(cores, "_can_fork", lambda: True)
    monkeypatch.setattr(os, "fork", lambda: made.append(1) or fork())
    yield made
    assert not multiprocessing.active_children()


def is_here(sizes, least):
    here = os.getpid()
    return list(cores.in_halves(lambda _: os.getpid() == here, sizes, sizes, least))


def test_the_later_half_by_size_is_done_elsewhere(forks):
    assert is_here([3, 1, 1, 1], least=6) == [True, False, False, False]


@pytest.mark.parametrize("sizes", [[], [100], [2, 3]])
def test_small_or_single_work_stays_here(forks, sizes):
    assert all(is_here(sizes, least=6))
    assert not forks


def test_a_process_with_threads_is_not_copied():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    try:
        assert is_here([1, 1], least=0) == [True, True]
    finally:
        done.set()


def test_an_error_in_the_copy_is_raised_here_and_printed_nowhere(forks, capfd):
    with pytest.raises(ValueError, match="'x'"):
        list(cores.in_halves(int, ["1", "x"], [1, 1], 0))
    assert forks
    assert capfd.readouterr().err == ""


def test_the_work_of_a_killed_copy_is_done_here(forks):
    here = os.getpid()
    with cores.beside(lambda: os.getpid() == here or os.kill(os.getpid(), signal.SIGKILL), pays=True) as result:
        assert result() is True
    assert forks


def test_work_is_done_here_when_no_process_can_start(forks, monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert is_here([1, 1], least=0) == [True, True]


def test_ctrl_c_ends_the_copy(forks):
    with pytest.raises(KeyboardInterrupt), cores.beside(lambda: time.sleep(600), pays=True):
        raise KeyboardInterrupt
    assert forks


def test_two_processes_freeze_and_run_as_one_does(forks, sample_run, monkeypatch):
    forks.clear()
    for module, name in (
        (build, "SHARED_BYTES"),
        (references, "SHARED_BYTES"),
        (derive, "SHARED_UNITS"),
        (workers, "SHARED_ROWS"),
    ):
        monkeypatch.setattr(module, name, 0)
    monkeypatch.setattr(workers, "BATCH_QUESTIONS", 7)
    assert not workbench.freeze("sample", refresh=True, study=sample_run.study).created
    assert workbench.run("sample", notebook=False, study=sample_run.study).results_digest == sample_run.results_digest
    assert len(forks) == 6  # Documents, concepts, references, terms, rankings and packages.


def test_the_collector_comes_back_after_an_error():
    with pytest.raises(ZeroDivisionError), cores.collector_paused():
        1 / gc.isenabled()
    assert gc.isenabled()


def test_the_switch_keeps_all_work_here(monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)
    monkeypatch.setattr(cores, "SECOND_PROCESS", False)
    assert is_here([1, 1], least=0) == [True, True]
