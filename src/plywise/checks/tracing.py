"""Which line of a user's function did something, found by running it again under a tracer."""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from plywise.core.values import SCALARS
from plywise.support.sources import is_users

_MOST_STEPS = 20_000


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{Path(self.file).name}, line {self.line}"

    @property
    def code(self) -> str:
        return linecache.getline(self.file, self.line).strip()

    @classmethod
    def of(cls, frame: FrameType | None) -> Place | None:
        """The innermost of the user's lines that led to this frame."""
        while frame is not None and not is_users(frame.f_code.co_filename):
            frame = frame.f_back
        return frame and cls(frame.f_code.co_filename, frame.f_lineno)

    @classmethod
    def listed_in(cls, traceback: str, file: str) -> list[Place]:
        """The lines of one file in a printed traceback."""
        found = re.findall(r'File "(.*)", line (\d+)', traceback)
        # A dump of a crash escapes what is not ASCII.
        names = file, file.encode("ascii", "backslashreplace").decode()
        return [cls(file, int(line)) for name, line in found if name in names]


def _steps(
    call: Callable[[], object], look: Callable[[FrameType, Any], object]
) -> list[tuple[Place, object]]:
    """Each line that is run in the function's own file, with what `look` sees after it."""
    steps, files = list[tuple[Place, object]](), list[str]()

    def enter(entered: FrameType, *_: object) -> Any:
        file, line = entered.f_code.co_filename, 0
        files.extend([file] * (not files and is_users(file)))

        def step(frame: FrameType, event: str, answer: Any) -> Any:
            nonlocal line
            if line and event != "exception":
                steps.append((Place(file, line), look(frame, answer)))
            line = frame.f_lineno
            return step if len(steps) < _MOST_STEPS else sys.settrace(None)

        return step if files == [file] else None

    usual = sys.gettrace()
    sys.settrace(enter)
    try:
        with suppress(Exception):
            call()
    finally:
        sys.settrace(usual)
    return steps


def where_it_returns(call: Callable[[], object]) -> Place | None:
    steps = _steps(call, lambda *_: None)
    return steps[-1][0] if 0 < len(steps) < _MOST_STEPS else None


def where_it_lasts(call: Callable[[], object], has_changed: Callable[[], bool]) -> Place | None:
    """The line that makes a change which is never undone."""
    culprit = None
    for place, is_changed in _steps(call, lambda *_: has_changed()):
        culprit = (culprit or place) if is_changed else None
    return culprit


def where_it_varies(call: Callable[[], object], tries: int = 8) -> Place | None:
    """The first line after which two calls hold different numbers."""

    def numbers(frame: FrameType, answer: Any) -> list[Any]:
        return [each for each in (answer, *frame.f_locals.values()) if type(each) in SCALARS]

    first = _steps(call, numbers)
    for _ in range(tries):
        for number, (one, other) in enumerate(zip(first, _steps(call, numbers), strict=False)):
            if one != other:
                return first[number - (one[0] != other[0])][0]
    return None
