"""The worker processes that fits, bootstraps and figures share. Starting one takes seconds, so they are kept.

`joblib.Parallel` cannot count this process among its workers, which on a small machine saves a start. So this uses
joblib's executors directly, one for each process.
"""

import atexit
import gc
import importlib
import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from calibreport.core.errors import StudyError

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")}
_ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
_IDLE_SECONDS = 300
_processes: list[Any] = []
_Waiting = deque[tuple[Future[Any], Any]]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_processes.clear)  # They answer only to the process that started them.


def collect_garbage_rarely() -> None:
    """For a process of our own. Python's default costs a render several seconds: in imports, in drawing and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def cores(jobs: int | None) -> int:
    """How many a user's `jobs` asks for."""
    if jobs is None or jobs == -1:
        import joblib

        return int(joblib.cpu_count())
    if jobs < 1:
        raise StudyError("jobs", f"found {jobs}", "Give 1 or more, or leave it out to use every core.")
    return jobs


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process stops its workers.
    collect_garbage_rarely()
    import joblib

    joblib.parallel_config(backend="threading")  # An estimator's own `n_jobs` starts no further processes.


def _first(count: int) -> list[Any]:
    """That many processes, or none where this one may have no children."""
    if count < 1 or multiprocessing.current_process().daemon:
        return []
    from joblib.externals.loky import ProcessPoolExecutor

    while len(_processes) < count:
        _processes.append(ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_prepare, env=_ONE_THREAD))
    return _processes[:count]


def started() -> int:
    return len(_processes)


def _import(module: str) -> None:
    importlib.import_module(module)
    gc.freeze()  # Where psutil is absent, a worker collects its garbage every second.


def import_ahead(module: str, count: int) -> None:
    """Have `count` processes import `module` in the background."""
    for process in _first(count):
        with suppress(RuntimeError):  # A process has died. `in_processes` reports that, if it is needed.
            process.submit(_import, module)


def _stop() -> None:
    while _processes:
        _processes.pop().shutdown(kill_workers=True)


def _run_pickled(work: bytes, task: Any) -> Any:
    return pickle.loads(work)(task)


def _run_there(process: Any, work: bytes, task: Any) -> Any:
    return process.submit(_run_pickled, work, task).result()


def _run_next(waiting: _Waiting, run: Callable[[Any], Any], caught: type[BaseException]) -> bool:
    """False once nothing waits. Tasks are taken in order, so none is needed after a failure."""
    try:
        result, task = waiting.popleft()
    except IndexError:
        return False
    try:
        result.set_result(run(task))
    except caught as error:
        waiting.clear()
        result.set_exception(error)
    return True


def _feed(waiting: _Waiting, run: Callable[[Any], Any]) -> None:
    while _run_next(waiting, run, BaseException):
        pass


def in_processes(jobs: int, work: Callable[[Any], Any], tasks: Sequence[Any], *, brief: bool) -> Iterator[Any]:
    """`work(task)` for each of `tasks`, in order, on `jobs` cores. `work` is pickled once, so it may hold the data.

    If the tasks are `brief`, this process takes its share. A long one here would not answer Ctrl-C.
    """
    jobs = min(jobs, len(tasks))
    if jobs < 2 or not (others := _first(jobs - brief)):
        yield from map(work, tasks)
        return
    import cloudpickle

    results: deque[Future[Any]] = deque(Future() for _ in tasks)
    waiting, pickled = deque(zip(results, tasks, strict=True)), cloudpickle.dumps(work)
    try:
        for process in others:
            threading.Thread(target=_feed, args=(waiting, partial(_run_there, process, pickled)), daemon=True).start()
        while results:
            while brief and not results[0].done() and _run_next(waiting, work, Exception):
                pass
            yield results[0].result()
            results.popleft()
    except BaseException:
        waiting.clear()
        _stop()
        raise
