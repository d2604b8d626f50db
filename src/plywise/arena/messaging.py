"""A Python process of our own, and the messages between it and its parent."""

from __future__ import annotations

import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from plywise.arena import processes
from plywise.support.errors import InterpretedWarning

Inbox = queue.SimpleQueue[tuple[Any, Any]]
"""Each message comes with its sender. `None` says that the sender has ended."""


def _listen(source: IO[bytes], hear: Callable[[Any], object]) -> None:
    with source, suppress(Exception):
        while True:
            hear(pickle.load(source))


class Child:
    def __init__(self, module: str, inbox: Inbox, **options: Any) -> None:
        """It runs the module's `main`."""
        program = f"import sys; sys.path[:] = sys.argv[1:]; import {module} as m; m.main()"
        command = [sys.executable, "-c", program, *map(os.path.abspath, sys.path)]
        self.process = processes.start(command, **options)

        def listen() -> None:
            assert self.process.stdout is not None
            _listen(self.process.stdout, lambda message: inbox.put((self, message)))
            inbox.put((self, None))

        threading.Thread(target=listen, daemon=True).start()

    def send(self, parcel: bytes) -> None:
        assert self.process.stdin is not None
        with suppress(OSError):  # Its listener will report that it has ended.
            pickle.dump(parcel, self.process.stdin)
            self.process.stdin.flush()


class Parent:
    """The child's end. It takes over standard input and output, where users' code may not go."""

    def __init__(self) -> None:
        source, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr  # The other was set up for a pipe, where Windows has few letters.
        processes.children_stay_in_group = True
        warnings.simplefilter("ignore", InterpretedWarning)
        self.parcels: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        threading.Thread(target=self._listen, args=(source,), daemon=True).start()

    def _listen(self, source: IO[bytes]) -> None:
        """The input ends only if the parent was killed, and then nobody else would end this."""
        _listen(source, self.parcels.put)
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    def tell(self, message: Any) -> None:
        with self._lock:
            self._out.write(pickle.dumps(message))
            self._out.flush()
