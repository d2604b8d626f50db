"""Child processes that talk in lines or messages, and that leave nothing behind."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress
from typing import Any

_FAREWELL_SECONDS = 0.5
children_stay_in_group = False
"""Set in a match's worker, so that ending its group ends its engines too."""


def start(command: list[str] | str, **options: Any) -> subprocess.Popen[bytes]:
    """In a group of its own, where Ctrl-C does not reach it and `end` finds its children."""
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=not children_stay_in_group,
        **options,
    )


def end(process: subprocess.Popen[bytes], farewell: bytes | None = None) -> None:
    """With a farewell, it first gets a moment to leave by itself."""
    assert process.stdin is not None
    try:
        if farewell is not None:
            with suppress(OSError, ValueError, subprocess.TimeoutExpired):
                os.write(process.stdin.fileno(), farewell)
                process.wait(_FAREWELL_SECONDS)
    finally:
        if hasattr(os, "killpg") and not children_stay_in_group:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
        with suppress(OSError):
            process.stdin.close()
