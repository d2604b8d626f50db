"""Running kernels on a thread of their own, while the caller's watches the clock and Ctrl-C."""

from __future__ import annotations

import queue
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Any, Protocol, Self, TypeVar

from plywise.runtime.abi import Fault
from plywise.runtime.table import Table

_STACK_BYTES = {"win32": 64 << 20}
_USUAL_STACK_BYTES = 256 << 20
"""For deep searches and recursion. It is only address space, except that Windows commits it."""
_POLL_SECONDS, _EVENT_POLL_SECONDS = 0.05, 0.002
_stack_size_lock = threading.Lock()
T = TypeVar("T")


class Stopped(Exception):
    """The clock, Ctrl-C or the caller has ended the work."""


class Event(Protocol):
    def is_set(self) -> bool: ...


class Clock:
    """When a job must stop."""

    def __init__(self, seconds: float | None = None, stop: Event | None = None) -> None:
        self.began = time.perf_counter()
        self._seconds, self._stop = seconds, stop
        self.interrupted = False

    def pause_for(self, chore: Callable[[], T]) -> T:
        """Do something, such as compiling, that should not count against the limit."""
        before = time.perf_counter()
        result = chore()
        self.began += time.perf_counter() - before
        return result

    def limit_to(self, seconds: float) -> None:
        self._seconds = seconds

    @property
    def limit(self) -> float:
        return float("inf") if self._seconds is None else self._seconds

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.began

    @property
    def remaining(self) -> float:
        return self.limit - self.elapsed

    @property
    def expired(self) -> bool:
        return (
            self.interrupted
            or self.remaining <= 0
            or (self._stop is not None and self._stop.is_set())
        )

    def check(self) -> None:
        if self.expired:
            raise Stopped

    @property
    def timeout(self) -> float:
        return max(
            min(self.remaining, _POLL_SECONDS if self._stop is None else _EVENT_POLL_SECONDS), 0
        )


def _start_with_deep_stack(thread: threading.Thread) -> None:
    with _stack_size_lock:
        usual = threading.stack_size(_STACK_BYTES.get(sys.platform, _USUAL_STACK_BYTES))
        try:
            thread.start()
        finally:
            threading.stack_size(usual)


@contextmanager
def alongside(
    jobs: Iterable[Callable[[], object]], waiting: Callable[[], object]
) -> Iterator[list[threading.Thread]]:
    """Each job has a thread during the block. Then `waiting` is called until all have ended.

    Not even Ctrl-C cuts that short: a kernel must be out of its memory before that is freed.
    """
    threads = []
    try:
        for job in jobs:
            _start_with_deep_stack(thread := threading.Thread(target=job, daemon=True))
            threads.append(thread)
        yield threads
    finally:
        for thread in threads:
            while thread.is_alive():
                with suppress(KeyboardInterrupt):
                    waiting()
                    thread.join(_EVENT_POLL_SECONDS)


def set_stop(tables: Iterable[Table], stop: object = True) -> None:
    for table in tables:
        table.context["stop"] = bool(stop)


def run_together(
    jobs: Sequence[tuple[Table, Callable[[], object]]], ends_all: bool = False
) -> None:
    """Run the first kernel here, and each other on a new thread.

    They stop when it is stopped, or with `ends_all` when it returns.
    """
    (own, *tables), (first, *others) = zip(*jobs, strict=True)
    context = own.context

    def pass_on() -> None:
        set_stop(tables, ends_all or context["stop"] or context["fault"] > Fault.STOPPED)

    set_stop(tables, context["stop"])
    with alongside(others, pass_on):
        first()


class Worker:
    def __init__(self, table: Table, clock: Clock) -> None:
        self._table, self._clock = table, clock
        self._jobs: queue.SimpleQueue[Callable[[], Any] | None] = queue.SimpleQueue()
        self._answers: list[Any] = []
        self._wakeups: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="plywise-engine", daemon=True)

    def __enter__(self) -> Self:
        _start_with_deep_stack(self._thread)
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        # The kernel must be out of its memory before that is freed, however this is left.
        self._jobs.put(None)
        while self._thread.is_alive():
            try:
                self._halt()
                self._thread.join(_EVENT_POLL_SECONDS)
            except KeyboardInterrupt:
                self._clock.interrupted = True

    def _serve(self) -> None:
        while True:
            try:
                job = self._jobs.get()
                if job is None:
                    return
                self._answers.append(job())
            except BaseException as error:
                self._answers.append(error)
            self._wakeups.put(None)

    def _halt(self) -> None:
        self._table.context["stop"] = 1
        self._table.interrupt(self._thread.ident or 0)

    def run(self, job: Callable[[], Any], waiting: Callable[[], object] | None = None) -> Any:
        """The job's answer. When the clock expires the job is told to stop, and still awaited."""
        self._answers.clear()
        self._jobs.put(job)
        while not self._answers:
            try:
                expired = self._clock.expired
                try:
                    self._wakeups.get(
                        timeout=_EVENT_POLL_SECONDS if expired else self._clock.timeout
                    )
                except queue.Empty:
                    if self._clock.expired:
                        self._halt()
                    elif waiting is not None:
                        waiting()
            except KeyboardInterrupt:
                self._clock.interrupted = True
                self._halt()
        if isinstance(self._answers[0], BaseException):
            raise self._answers.pop()  # Kept here, it would keep all that its frames hold.
        return self._answers[0]
