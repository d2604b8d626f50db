"""A player that is another program, started when it is first needed and again if it fails."""

from __future__ import annotations

import os
import queue
import re
import shlex
import shutil
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from plywise.arena import processes
from plywise.core.player import Player
from plywise.support import options
from plywise.support.errors import FormatError, IllegalMove, PlayerError, Resigned

TIMEOUT = 60.0
"""The seconds that an engine has for anything but thinking."""
_POLL_SECONDS, _LONGEST_LINE, _LINES_HELD = 0.05, 1 << 16, 10_000


def _words_of(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":  # There a path has backslashes, and may have an apostrophe.
        lexer.escape, lexer.quotes = "", "\"'" if re.search(r"(^|\s)'", command) else '"'
    try:
        words = [command] if os.path.isfile(command) else list(lexer)
    except ValueError as error:
        raise FormatError(f"The command {command!r} cannot be read: {error}.") from None
    if not words:
        raise FormatError(
            "Give the engine's command after the colon, as in 'gtp:gnugo --mode gtp'."
        )
    folders = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/games"])  # Debian's place.
    program = shutil.which(os.path.expanduser(words[0]), path=folders)
    if program is None:
        raise FormatError(f"The engine {words[0]!r} is not a program that can be run from here.")
    return [program, *words[1:]]


def _pass_lines(source: IO[bytes], lines: queue.SimpleQueue[str | None]) -> None:
    with source:
        while line := source.readline(_LONGEST_LINE):
            if lines.qsize() < _LINES_HELD:
                lines.put(line.decode(errors="replace").strip())
    lines.put(None)


class Program(Player):
    def __init__(self, command: str, seconds: float | None = None, seed: int | None = None) -> None:
        self._command, self._words = command, _words_of(command.strip())
        self._seconds = None if seconds is None else options.duration("seconds", seconds)
        self._clock: tuple[float, float, int | None] | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None, "_lines": None, "_ending": None}

    def greet(self) -> None:
        """Say whatever the protocol says first."""

    def start(self) -> None:
        if self._process is not None:
            return
        try:
            process = self._process = processes.start(self._words, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise PlayerError(f"{self._command} cannot be started: {error.strerror}.") from None
        self._ending = weakref.finalize(self, processes.end, process)
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(
            target=_pass_lines, args=(process.stdout, self._lines), daemon=True
        ).start()
        self.greet()

    @contextmanager
    def talking(self) -> Iterator[None]:
        """After a failure nobody knows what the engine has heard, so it is ended."""
        try:
            self.start()
            yield
        except (Resigned, IllegalMove):
            raise
        except BaseException:
            self._end(None)
            raise

    def say(self, line: str) -> None:
        if any(mark in line for mark in "\r\n"):
            raise FormatError(f"{line!r} cannot be sent to an engine: it has a line break.")
        assert self._process is not None and self._process.stdin is not None
        try:
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()
        except (OSError, ValueError):
            raise self._died() from None

    def _died(self) -> PlayerError:
        return PlayerError(f"The engine {self._command} has ended.")

    def lines(self, timeout: float | None) -> Iterator[str]:
        lines, began = self._lines, time.monotonic()
        while timeout is None or time.monotonic() - began < timeout:
            try:
                line = lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if line is None:
                raise self._died()
            yield line
        raise PlayerError(f"The engine {self._command} gave no answer in {timeout:g} s.")

    def set_clock(self, left: float | None, increment: float = 0, moves: int | None = None) -> None:
        self._clock = None if left is None else (left, increment, moves)

    @property
    def clock(self) -> tuple[float, float, int | None] | None:
        return self._clock or (None if self._seconds is None else (self._seconds, 0, 1))

    def _end(self, farewell: bytes | None) -> None:
        process, self._process = self._process, None
        if process is not None:
            self._ending.detach()
            processes.end(process, farewell)

    def _makings(self) -> list[Any]:
        return [*self._words, self._seconds]

    def _own_seconds(self) -> float:
        return self._seconds or 0

    def close(self) -> None:
        self._end(b"quit\n")
