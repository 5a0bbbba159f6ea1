"""Runs independent pieces of work on this machine's cores. Each is a pure function, so workers change no result."""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

import cloudpickle
import joblib
from tqdm import tqdm

from calibreport.core.errors import StudyError

PATIENCE = 6
"""Seconds that a run spends fitting in this process before it starts others, whose imports cost about as much."""

SMALL = 5000
"""The number of rows from which one fit may be long. It then runs in a worker, which Ctrl-C can stop."""

_SECONDS_BEFORE_BAR = 2

_T = TypeVar("_T")


def cores(jobs: int | None) -> int:
    """The number of cores that a user's `jobs` asks for."""
    if jobs is None or jobs == -1:
        return int(joblib.cpu_count())
    if jobs < 1:
        raise StudyError("jobs", f"found {jobs}", "Give 1 or more, or leave it out to use every core.")
    return jobs


def progress_bar(label: str, total: int, done: int = 0) -> "tqdm[Any]":
    """A bar on standard error, for work that lasts and has a label. It needs no terminal: Quarto gives none."""
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        disable=not label,
        bar_format="{desc}: {percentage:3.0f}%|{bar}| {n:,}/{total:,}, about {remaining} left",
        smoothing=0,  # The mean rate, since quick and slow work take turns.
        delay=_SECONDS_BEFORE_BAR,
        mininterval=0.5,
        leave=False,
        file=sys.stderr,
        ncols=80,
    )


def progress(items: Iterable[_T], total: int, label: str) -> Iterator[_T]:
    with progress_bar(label, total) as bar:
        for item in items:
            yield item
            bar.update()


def _leave_interrupts_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _unpickle_and_run(work: bytes, task: bytes) -> Any:
    return pickle.loads(work)(pickle.loads(task))


def in_processes(jobs: int, work: Callable[[Any], _T], tasks: Sequence[Any]) -> Iterator[_T]:
    """`work(task)` for each of `tasks`, in order, in `jobs` processes of one thread each.

    We pickle both ourselves: `work` only once, and with the cloudpickle that knows a user's own module.
    """
    if min(jobs, len(tasks)) < 2:
        yield from map(work, tasks)
        return
    call = partial(joblib.delayed(_unpickle_and_run), cloudpickle.dumps(work))
    with joblib.parallel_config("loky", inner_max_num_threads=1, initializer=_leave_interrupts_to_the_parent):
        parallel = joblib.Parallel(jobs, return_as="generator", batch_size=1)
    try:
        with closing(parallel(call(cloudpickle.dumps(task)) for task in tasks)) as results:
            yield from results
    except BrokenExecutor:
        found = "a worker was stopped, most likely because the memory ran out"
        raise StudyError("", found, "Use fewer cores with --jobs, or a machine with more memory.") from None


class Workers:
    """`fits` and `blocks` call `function(shared, task)` for every task, and yield the results in order.

    The caller limits numerical libraries to one thread: on more, they sum in another order.
    """

    def __init__(self, jobs: int | None = None) -> None:
        self.jobs = cores(jobs)
        self._spent = 0.0

    def fits(self, function: Callable[[Any, Any], _T], shared: Any, tasks: Sequence[Any]) -> Iterator[_T]:
        """Run fits in processes, because fitting holds Python's lock. `shared` is the dataset."""
        done = 0
        while done < len(tasks) and len(shared) < SMALL and self._spent < PATIENCE:
            start = time.monotonic()
            result = function(shared, tasks[done])
            self._spent += time.monotonic() - start
            done += 1
            yield result
        yield from in_processes(self.jobs, partial(function, shared), tasks[done:])

    def blocks(self, function: Callable[[Any, Any], _T], shared: Any, tasks: Sequence[Any]) -> Iterator[_T]:
        """Run blocks in threads, which share the predictions. The first runs alone, and builds what the rest reuse."""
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
