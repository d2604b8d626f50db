"""The part of a traceback that is the user's own code."""

from __future__ import annotations

import traceback
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_FRAMES_SHOWN = 6


def user_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The frames of a traceback that are not Plywise's own. Built-in games count as users'."""
    return [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<frozen")
        and Path(frame.filename).name != "contextlib.py"
        and (_PACKAGE not in (path := Path(frame.filename)).parents or _is_built_in_game(path))
    ]


def _is_built_in_game(path: Path) -> bool:
    return _PACKAGE / "games" in path.parents


def user_traceback(error: BaseException) -> str:
    frames = traceback.StackSummary.from_list(user_frames(error)[-_FRAMES_SHOWN:])
    return "".join(frames.format() + traceback.format_exception_only(error)).rstrip()
