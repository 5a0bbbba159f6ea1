"""Worker processes: their order and their failures."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

import calibreport
from calibreport.execution.workers import cores, in_processes


def slowly(task):
    time.sleep(0.05)
    return task, os.getpid()


def failing(task):
    if task == 3:
        raise calibreport.StudyError("models", f"task {task}")
    return task


def squares():
    return list(in_processes(2, partial(pow, exp=2), range(5)))


def test_the_number_of_cores():
    assert cores(-1) == cores(None) >= 1
    assert cores(3) == 3
    with pytest.raises(calibreport.StudyError, match="found 0"):
        cores(0)


def test_results_come_in_order_from_other_processes():
    tasks, where = zip(*in_processes(2, slowly, range(8)), strict=True)
    assert tasks == tuple(range(8))
    assert os.getpid() not in where


def test_each_process_has_one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert set(in_processes(2, os.getenv, ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"])) == {"1"}


def test_a_users_mistake_in_a_worker_keeps_its_type_and_message():
    with pytest.raises(calibreport.StudyError, match=r"^models: task 3\.$"):
        list(in_processes(2, failing, range(8)))


def test_a_worker_that_dies_fails_one_run_and_not_the_next():
    with pytest.raises(calibreport.StudyError, match="memory ran out"):
        list(in_processes(2, os._exit, [1, 1]))
    assert squares() == [0, 1, 4, 9, 16]


def test_a_process_that_may_have_no_children_works_alone():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(squares) == [0, 1, 4, 9, 16]


@pytest.mark.skipif(os.name == "nt", reason="Signals")
def test_ctrl_c_stops_long_tasks_quietly():
    script = """
import os, signal, time
from calibreport.execution.workers import in_processes
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
try:
    list(in_processes(2, lambda _: os.write(1, b"begun\\n") and time.sleep(600), range(4)))
except KeyboardInterrupt:
    print("stopped")
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], start_new_session=True, **pipes) as run:
        try:
            assert run.stdout.read(12) == "begun\n" * 2
            os.killpg(run.pid, signal.SIGINT)
            # The pipes close only once the workers are gone too.
            assert run.communicate(timeout=60) == ("stopped\n", "")
        finally:
            run.kill()
