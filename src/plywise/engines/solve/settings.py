"""The options of a solve, checked."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

from plywise.core.results import SolveProgress
from plywise.engines.run.worker import Event
from plywise.support import options
from plywise.support.errors import FormatError, unknown
from plywise.support.limits import MAX_THREADS, SOLVING_MEMORY
from plywise.support.storage import FilePath, check_writable

ALPHABETA, DFPN = "alphabeta", "dfpn"
RETROGRADE, VALUE_ITERATION, INDUCTION = "retrograde", "value-iteration", "backward-induction"
METHODS = ("auto", ALPHABETA, DFPN, RETROGRADE, VALUE_ITERATION, INDUCTION)


@dataclass(frozen=True)
class Settings:
    seconds: float | None = None
    threads: int = 1
    book: Any = True
    all_moves: bool = False
    method: str = "auto"
    shortest: bool | None = None
    hooks: bool = True
    face_up: bool = False
    checkpoint: FilePath | None = None
    endgames: Any = None
    memory: int = 0
    native: options.Native = True
    stop: Event | None = None
    on_progress: Callable[[SolveProgress], object] | None = None

    @classmethod
    def checked(cls, **given: Any) -> Settings:
        options.check_names(given, [field.name for field in fields(cls)])
        own: dict[str, Any] = vars(cls()) | {"memory": None} | given
        if own["seconds"] is not None:
            own["seconds"] = options.duration("seconds", own["seconds"])
        own["threads"] = min(options.whole_number("threads", own["threads"], 1), MAX_THREADS)
        for name in (
            "all_moves",
            "hooks",
            "face_up",
            *["shortest"] * (own["shortest"] is not None),
        ):
            own[name] = options.switch(name, own[name])
        spellings = {_bare(method): method for method in METHODS}
        if _bare(own["method"]) not in spellings:
            raise unknown("solving method", own["method"], METHODS)
        own["method"] = spellings[_bare(own["method"])]
        if own["checkpoint"] is not None:
            check_writable(own["checkpoint"])
        if own["endgames"] is not None:
            if own["checkpoint"] is not None or own["book"] not in (True, False):
                raise FormatError("endgames= goes with neither a checkpoint nor a book.")
            own["book"] = False
        options.check_watchers(own["stop"], own["on_progress"])
        options.check_native(own["native"])
        own["memory"] = solving_budget(own["memory"])
        return cls(**own)


def _bare(method: object) -> str:
    return "".join(filter(str.isalpha, str(method).lower()))


def solving_budget(memory: int | str | None) -> int:
    usual = SOLVING_MEMORY
    with contextlib.suppress(AttributeError, ValueError, OSError):
        usual = min(usual, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4)
    return options.memory_budget(usual if memory is None else memory)
