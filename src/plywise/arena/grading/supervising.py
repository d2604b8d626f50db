"""Running each task in a process of its own, and ending those that hang or eat memory."""

from __future__ import annotations

import os
import queue
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from plywise.arena import processes
from plywise.arena.grading import worker_main
from plywise.arena.grading.exam import Exam
from plywise.arena.messaging import Child, Inbox
from plywise.checks.evaluations import CALL_SECONDS
from plywise.engines.run.shipping import Shipment

_MOST_BYTES, _LOADING_SECONDS = 2 << 30, 30.0
_SHARE_FOR_A_STEP = 5
"""No step of a task may take more than this part of the time for a hand-in."""
_POLL_SECONDS, _DUMPING_SECONDS = 0.05, 0.2
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "OMP_NUM_THREADS": "1"}


class Mishap(NamedTuple):
    kind: str
    text: str
    dump: str
    """Where each thread was, innermost call first."""


@dataclass
class Task:
    function: Callable[..., Iterator[Any]]
    """Of the exam and the arguments. It first answers once its files are loaded."""
    arguments: tuple[Any, ...]
    answers: list[Any] = field(default_factory=list)
    mishap: Mishap | None = None


class _Worker(Child):
    def __init__(self, task: Task, inbox: Inbox) -> None:
        self.task, self._dumps = task, tempfile.TemporaryFile()  # noqa: SIM115
        super().__init__(
            worker_main.__name__, inbox, stderr=self._dumps, env=os.environ | _ENVIRONMENT
        )
        self.heard = self.answered = time.monotonic()

    def trouble(self, timeout: float | None) -> tuple[str, str] | None:
        with suppress(psutil.Error):
            if psutil.Process(self.process.pid).memory_info().rss > _MOST_BYTES:
                return "memory", f"It uses more than {_MOST_BYTES >> 30} GB of memory."
        now, is_loaded = time.monotonic(), bool(self.task.answers)
        if not is_loaded and now - self.heard > _LOADING_SECONDS:
            return "hang", f"The file does not finish loading in {_LOADING_SECONDS:g} s."
        if is_loaded and now - self.heard > 1.5 * CALL_SECONDS:
            return "hang", "evaluate() does not return: a call was stopped after several seconds."
        limit = timeout and max(timeout / _SHARE_FOR_A_STEP, _LOADING_SECONDS)
        if is_loaded and limit and now - self.answered > limit:
            return "slow", f"It is too slow: a round of games takes more than {limit:g} s."
        return None

    def end(self, trouble: tuple[str, str] | None = None) -> None:
        if trouble and sys.platform != "win32":
            self.process.send_signal(signal.SIGUSR1)
            time.sleep(_DUMPING_SECONDS)
        processes.end(self.process)
        with self._dumps as dumps:
            dumps.seek(0)
            self.task.mishap = trouble and Mishap(*trouble, dumps.read().decode(errors="replace"))


class Supervisor:
    def __init__(self, exam: Exam, size: int) -> None:
        self._timeout, self._size = exam.timeout, size
        self._shipment, self._parcel = Shipment.packed(exam)
        rules = getattr(sys.modules.get(type(exam.game).__module__), "__file__", None)
        self._folder = str(Path(rules or "rules.py").resolve().parent)
        """Hand-ins may import the rules, wherever they are themselves."""
        self._inbox: Inbox = queue.SimpleQueue()
        self._workers: list[_Worker] = []
        self.waiting = deque[Task]()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().end()

    def _start(self, task: Task) -> None:
        self._workers.append(worker := _Worker(task, self._inbox))
        worker.send(self._parcel)
        worker.send(self._shipment.write((task.function, self._folder, task.arguments)))

    def _end(self, worker: _Worker, trouble: tuple[str, str] | None) -> Task:
        self._workers.remove(worker)
        worker.end(trouble)
        return worker.task

    def _hear(self) -> Task | None:
        try:
            worker, message = self._inbox.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        if worker not in self._workers:
            return None
        if message is None:
            return self._end(worker, ("exits", "It crashes or ends its process."))
        if message == worker_main.DONE:
            return self._end(worker, None)
        worker.heard = time.monotonic()
        if message != worker_main.ALIVE:
            worker.answered = worker.heard
            worker.task.answers.append(self._shipment.read(message))
        return None

    def run(self) -> Iterator[Task | None]:
        """Each task as it ends, and `None` now and then. More may be added to `waiting`."""
        while self.waiting or self._workers:
            while self.waiting and len(self._workers) < self._size:
                self._start(self.waiting.popleft())
            yield self._hear()
            for worker in self._workers[:] if self._inbox.empty() else ():
                if trouble := worker.trouble(self._timeout):
                    yield self._end(worker, trouble)
