"""Runs independent pieces of work on this machine's cores. Each is a pure function, so workers change no result."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from calibreport.core import processes

PATIENCE = 1.5
"""Seconds of fitting in this process before others are started, which takes about as long."""
SMALL = 5000
"""With fewer rows, one fit or one arm's bootstrap is brief."""


def progress(items: Any, total: int, label: str) -> Iterator[Any]:
    """A bar on standard error, for work that lasts and has a label. It needs no terminal: Quarto gives none."""
    if not label:
        yield from items
        return
    yield from tqdm(items, desc=label, total=total, delay=2, mininterval=0.5, leave=False, file=sys.stderr, ncols=80)


class Workers:
    """`fits` and `blocks` call `function(shared, task)` for every task, and yield the results in order."""

    def __init__(self, jobs: int | None = None, *, quiet: bool = False) -> None:
        self.jobs = processes.cores(jobs)
        self.quiet = quiet
        """Whether to show no progress, because others work beside these."""

    def start(self) -> None:
        """Have the other processes import scikit-learn, while this one does the same."""
        processes.import_ahead("calibreport.pipeline.run", self.jobs - 1)

    def fits(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        """In processes, because fitting holds Python's lock."""
        small, done = len(shared) < SMALL, 0
        deadline = time.monotonic() + (PATIENCE if small and not processes.started() else 0)
        while done < len(tasks) and time.monotonic() < deadline:
            yield function(shared, tasks[done])
            done += 1
        yield from processes.in_processes(self.jobs, partial(function, shared), tasks[done:], brief=small)

    def arms(self, work: Callable[["Workers", Any], Any], tasks: Sequence[Any], rows: int, label: str) -> Iterator[Any]:
        """`work(workers, task)`, for work that hands `blocks` of some `rows` to those workers.

        Small blocks mostly hold Python's lock. So where processes are at hand, each takes whole tasks.
        """
        jobs = min(self.jobs, processes.started() + 1, len(tasks))
        if jobs == 1 or rows >= SMALL:
            return (work(self, task) for task in tasks)
        alone = partial(work, Workers(1, quiet=True))
        return progress(processes.in_processes(jobs, alone, tasks, brief=True), len(tasks), label)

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
