"""Running a job's tasks on any `concurrent.futures.Executor`: threads, processes or a cluster."""

from __future__ import annotations

import os
import secrets
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from functools import partial
from typing import TYPE_CHECKING, Any, Self

from plywise.support.errors import FormatError, PlywiseError

if TYPE_CHECKING:
    from plywise.engines.run.shipping import Shipment

Work = Callable[[Any, Any, threading.Event], Any]
"""Given what all tasks share, one task, and an event that is set if the job is called off."""
_POLL_SECONDS, _JOBS_KEPT = 0.05, 4
_own: dict[str, tuple[Shipment, threading.Event]] = {}
"""The jobs that began in this process, whose threads need nothing unpacked."""
_received: dict[str, Shipment] = {}
_opening = threading.Lock()


def _shipment_for(job: str, parcel: bytes) -> tuple[Shipment, threading.Event]:
    from plywise.engines.run.shipping import Shipment

    if own := _own.get(job):
        return own
    with _opening:
        _received[job] = _received.pop(job) if job in _received else Shipment.opened(parcel)
        if len(_received) > _JOBS_KEPT:
            del _received[next(iter(_received))]
        _received[job].constants.put_in_force()
        return _received[job], threading.Event()


def for_the_journey(error: Exception) -> PlywiseError:
    """A plain error in its place, which any process can unpickle."""
    if not isinstance(error, PlywiseError):
        return PlywiseError(f"A worker failed:\n{''.join(traceback.format_exception(error))}")
    kind = next(cls for cls in type(error).__mro__ if cls.__module__ == PlywiseError.__module__)
    plain: PlywiseError = kind(str(error))
    return plain


def run_task(job: str, parcel: bytes, task: bytes) -> bytes | PlywiseError:
    try:
        shipment, stop = _shipment_for(job, parcel)
        work, shared = shipment.contents
        return shipment.write(work(shared, shipment.read(task), stop))
    except Exception as error:
        return for_the_journey(error)


def _size_of(executor: futures.Executor) -> int:
    """The interface does not say, but the standard library's executors and Dask's can be asked."""
    if (client := getattr(executor, "_client", None)) and hasattr(client, "nthreads"):
        return max(int(sum(client.nthreads().values())), 1)
    return int(getattr(executor, "_max_workers", None) or cores())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Dispatcher:
    def __init__(self, executor: Any, work: Work, shared: Any, size: int | None = None) -> None:
        from plywise.engines.run.shipping import Shipment

        if hasattr(executor, "get_executor"):  # A Dask client.
            executor = executor.get_executor(pure=False)
        if not isinstance(executor, futures.Executor):
            raise FormatError(
                f"executor= takes a concurrent.futures.Executor, not {executor!r:.80}."
            )
        self._executor, self.size = executor, size or _size_of(executor)
        self._shipment, self._parcel = Shipment.packed((work, shared))
        self._job, self._stop = secrets.token_hex(8), threading.Event()
        self._pending: dict[futures.Future[Any], Any] = {}
        _own[self._job] = self._shipment, self._stop

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Tasks that have begun in another process run to their end, unheard."""
        self._stop.set()
        while self._pending:
            self._pending.popitem()[0].cancel()
        _own.pop(self._job, None)

    @property
    def pending(self) -> int:
        return len(self._pending)

    def _submit(self, task: Any) -> futures.Future[Any]:
        return self._executor.submit(run_task, self._job, self._parcel, self._shipment.write(task))

    def _answer_in(self, future: futures.Future[Any]) -> Any:
        try:
            answer = future.result()
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            raise PlywiseError(f"The executor lost a task. {reason}") from error
        if isinstance(answer, PlywiseError):
            raise answer
        return self._shipment.read(answer)

    def send(self, task: Any) -> None:
        try:
            self._pending[self._submit(task)] = task
        except RuntimeError as error:
            raise PlywiseError(f"The executor takes no more work: {error}") from error

    def receive(self, waiting: Callable[[], object]) -> tuple[Any, Any]:
        """A task that has ended, and its answer. `waiting` is called often, and may raise."""
        while True:
            waiting()
            futures.wait(self._pending, _POLL_SECONDS, futures.FIRST_COMPLETED)
            for future in (each for each in self._pending if each.done()):
                return self._pending.pop(future), self._answer_in(future)

    def each(
        self, tasks: Iterable[Any], waiting: Callable[[], object]
    ) -> Iterator[tuple[Any, Any]]:
        """In the order in which they end. Only enough are sent to keep the workers busy."""
        for task in tasks:
            self.send(task)
            if self.pending >= 2 * self.size:
                yield self.receive(waiting)
        while self.pending:
            yield self.receive(waiting)


class _OnThreads(Dispatcher):
    """Of our own, so nothing is packed."""

    def __init__(self, work: Work, shared: Any, size: int) -> None:
        self._executor, self.size = futures.ThreadPoolExecutor(size, "plywise"), size
        self._work, self._job, self._stop, self._pending = (
            partial(work, shared),
            "",
            threading.Event(),
            {},
        )

    def _submit(self, task: Any) -> futures.Future[Any]:
        return self._executor.submit(self._work, task, self._stop)

    def _answer_in(self, future: futures.Future[Any]) -> Any:
        return future.result()

    def close(self) -> None:
        super().close()
        self._executor.shutdown()


def dispatcher_for(executor: Any, work: Work, shared: Any, size: int | None) -> Dispatcher:
    """With no executor, for work that releases the GIL."""
    return (
        _OnThreads(work, shared, size or 1)
        if executor is None
        else Dispatcher(executor, work, shared, size)
    )
