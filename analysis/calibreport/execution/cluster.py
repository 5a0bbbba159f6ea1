"""Runs the same pieces of work on an existing Dask cluster."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

from calibreport.core.errors import StudyError
from calibreport.core.files import code_fingerprint
from calibreport.execution.workers import Workers

CONNECT_SECONDS, WORKER_SECONDS = 10, 60


def _run(function: Callable[[Any, Any], Any], shared: Any, task: bytes) -> Any:
    with threadpool_limits(1):
        return function(shared, cloudpickle.loads(task))


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        super().__init__(1)
        try:
            import distributed
        except ImportError:
            raise StudyError(
                "scheduler", "Dask is not installed", "Install calibreport with its extra `dask`."
            ) from None
        self._sent: dict[str, tuple[Any, Any]] = {}
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            hint = "Check the address, and that `dask scheduler` is running there."
            raise StudyError("scheduler", f"cannot reach a Dask scheduler at {address} ({error})", hint) from None
        try:
            self._check_workers(address)
        except BaseException:
            self.close()
            raise

    def _check_workers(self, address: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise StudyError("scheduler", f"no worker has joined {address}", "Start one with `dask worker`.") from None

        def code_on_worker() -> str:
            try:
                from calibreport.core import files
            except ImportError:
                return ""
            return str(getattr(files, "code_fingerprint", lambda: "older")())

        for worker, code in self._client.run(code_on_worker, on_error="ignore").items():
            if code != code_fingerprint():
                found = f"the worker {worker} has {'another version of' if code else 'no'} calibreport"
                raise StudyError("scheduler", found, "Install the same version on every worker.")

    def _send(self, slot: str, shared: Any) -> Any:
        """The future of `shared` on the cluster, which is sent only once.

        It goes as a task, which the scheduler runs again if its worker dies. Scattered data would be lost.
        """
        sent, future = self._sent.get(slot, (None, None))
        if future is None or sent is not shared:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", message="Sending large graph")
                future = self._client.submit(cloudpickle.loads, cloudpickle.dumps(shared), pure=False)
            self._sent[slot] = shared, future
        return future

    def _map(self, slot: str, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        from distributed import KilledWorker

        data = self._send(slot, shared) if tasks else None
        futures = [self._client.submit(_run, function, data, cloudpickle.dumps(task), pure=False) for task in tasks]
        try:
            while futures:
                yield futures.pop(0).result()
        except KilledWorker:
            raise StudyError("scheduler", "one task killed several workers", "Give the workers more memory.") from None
        except CancelledError:
            raise StudyError("scheduler", "the connection was lost", "Run again; finished fits are kept.") from None

    def fits(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        return self._map("fits", function, shared, tasks)

    def blocks(self, function: Callable[[Any, Any], Any], shared: Any, tasks: Sequence[Any]) -> Iterator[Any]:
        return self._map("blocks", function, shared, tasks)

    def close(self) -> None:
        self._sent.clear()
        self._client.close()
