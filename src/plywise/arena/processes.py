"""Child processes that talk in lines or messages, and that leave nothing behind."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    from plywise.arena.windows_jobs import Job

    _jobs: dict[subprocess.Popen[bytes], Job] = {}

_FAREWELL_SECONDS = 0.5
children_stay_in_group = False
"""Set in a match's worker, so that ending its group ends its engines too."""


def start(command: list[str] | str, **options: Any) -> subprocess.Popen[bytes]:
    """In a group of its own, where Ctrl-C does not reach it and `end` finds its children."""
    options |= {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    if sys.platform == "win32":
        process = subprocess.Popen(
            command, creationflags=subprocess.CREATE_NEW_PROCESS_GROUP, **options
        )
        _jobs[process] = Job(process.pid)
    else:
        process = subprocess.Popen(command, start_new_session=not children_stay_in_group, **options)
    return process


def end(process: subprocess.Popen[bytes], farewell: bytes | None = None) -> None:
    """With a farewell, it first gets a moment to leave by itself."""
    assert process.stdin is not None
    try:
        if farewell is not None:
            with suppress(OSError, ValueError, subprocess.TimeoutExpired):
                os.write(process.stdin.fileno(), farewell)
                process.wait(_FAREWELL_SECONDS)
    finally:
        if sys.platform != "win32" and not children_stay_in_group:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        if sys.platform == "win32" and (job := _jobs.pop(process, None)):
            job.close()
        process.wait()
        with suppress(OSError):
            process.stdin.close()
