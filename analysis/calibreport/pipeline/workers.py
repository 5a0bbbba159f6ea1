"""Runs independent pieces of work on this machine's cores. Each is a pure function, so workers change no result."""

import importlib
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from calibreport.core.errors import StudyError
from calibreport.core.processes import in_processes

PATIENCE = 1.5
"""Seconds of fitting in this process before others are started, which takes about as long."""


def progress(items: Any, total: int, label: str) -> Iterator[Any]:
    """A bar on standard error, for work that lasts and has a label. It needs no terminal: Quarto gives none."""
    if not label:
        yield from items
        return
    yield from tqdm(items, desc=label, total=total, delay=2, mininterval=0.5, leave=False, file=sys.stderr, ncols=80)


def _import_fits() -> None:
    importlib.import_module("calibreport.pipeline.fits")


def _warm_up(jobs: int) -> None:
    with suppress(Exception, KeyboardInterrupt):  # The main thread meets the same trouble, and reports it.
        list(in_processes(jobs, _import_fits, [()] * jobs))


class Workers:
    """Each method calls `function(shared, task)` for every task, and yields the results in order."""

    def __init__(self, jobs: int | None = None) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise StudyError("jobs", f"found {jobs}", "Give 1 or more, or leave it out to use every core.")
        self.jobs = joblib.cpu_count() if jobs in (None, -1) else jobs
        self._patience = PATIENCE

    def start(self) -> None:
        """Have the processes import scikit-learn in the background, while this one does the same."""
        if self.jobs > 1:
            threading.Thread(target=_warm_up, args=(self.jobs,)).start()
            self._patience = 0

    def fits(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        """In processes, because fitting holds Python's lock."""
        deadline, done = time.monotonic() + self._patience, 0
        # A big table makes even the first fit long.
        small = len(shared) < 5000
        while done < len(tasks) and (
            self.jobs == 1 or done == len(tasks) - 1 or (small and time.monotonic() < deadline)
        ):
            yield function(shared, tasks[done])
            done += 1
        if done < len(tasks):
            yield from in_processes(self.jobs, function, ((shared, task) for task in tasks[done:]))

    def blocks(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        """In threads, which share the predictions. The first task runs alone and builds what the rest reuse."""
        yield function(shared, tasks[0])
        if self.jobs == 1:
            yield from (function(shared, task) for task in tasks[1:])
            return
        pool = ThreadPoolExecutor(min(self.jobs, os.cpu_count() or 1))
        try:
            yield from pool.map(lambda task: function(shared, task), tasks[1:])
        finally:
            pool.shutdown(cancel_futures=True)

    def close(self) -> None:
        """Release what the workers hold. Local ones hold nothing."""


def one_thread() -> Any:
    """Numerical libraries sum in another order on more threads, and would compete with the workers for cores."""
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a small fit, so it is repeated only when the number of `modules` has changed."""
    return ThreadpoolController()
