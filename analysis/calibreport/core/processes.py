"""The worker processes that fits and figures share. Starting one takes seconds, so both ask for the same ones."""

import atexit
import gc
from collections.abc import Callable, Iterable, Iterator
from typing import Any


def collect_garbage_rarely() -> None:
    """For a process of our own. Python's default costs a render several seconds: in imports, in drawing and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def in_processes(jobs: int, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
    """`function(*arguments)` for each of `calls`, in order. Each process has one thread; one job starts none."""
    import joblib

    with joblib.parallel_config(backend="loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(jobs, return_as="generator", initializer=collect_garbage_rarely)
        yield from parallel(joblib.delayed(function)(*arguments) for arguments in calls)
