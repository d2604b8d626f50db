"""The errors and the warnings that Plywise raises."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import Any

_NAMES_LISTED = 60


class PlywiseError(Exception):
    """The base of every error that Plywise raises on purpose."""


class IllegalMove(PlywiseError, ValueError):
    """A move cannot be played in the position."""


class RulesError(PlywiseError):
    """A game's own code failed, or broke the contract of `Game`.

    `moves` leads from the position that was given to the one where it happened.
    """

    def __init__(self, message: str, moves: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.moves = tuple(moves)


class FormatError(PlywiseError, ValueError):
    """A name, an option, a position or a file cannot be read."""


class Unsupported(PlywiseError):
    """What was asked cannot be done, or cannot be right, for this game."""


class LimitExceeded(PlywiseError):
    """An exact answer did not fit the time, the memory or a stated limit.

    After `solve`, `proven` is what had been proven by then.
    """

    proven: Any = None


class Resigned(PlywiseError):
    """A player raises this in place of a move. In a match it is a loss, and no forfeit."""


class PlayerError(PlywiseError):
    """An outside engine could not be started, died, or gave no proper answer."""


class MatchWarning(UserWarning):
    """A match's result may not mean what it seems to."""


class RecordWarning(UserWarning):
    """A record was written wrongly, and has been read in the one way that makes sense."""


class TrainingWarning(UserWarning):
    """A run does not seem to be learning."""


class InterpretedWarning(UserWarning):
    """The rules did not compile, and run in CPython."""


def unknown(kind: str, name: object, known: Iterable[str]) -> FormatError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = list(known)
    if not names:
        return FormatError(f"Unknown {kind} {name!r}: there are none to choose from.")
    spellings = {each.lower(): each for each in names}
    nearest = difflib.get_close_matches(str(name).lower(), spellings, n=1, cutoff=0.62)
    hint = f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(names[:_NAMES_LISTED] + ["..."] * (len(names) > _NAMES_LISTED))
    return FormatError(f"Unknown {kind} {name!r}.{hint} Choose from: {listed}.")
