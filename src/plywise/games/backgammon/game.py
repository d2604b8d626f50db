"""Backgammon, whose options say whether it has the cube."""

from __future__ import annotations

from typing import Any

from plywise.games.backgammon import notation
from plywise.games.backgammon.doubling import Doubling
from plywise.games.backgammon.rules import Cubeless
from plywise.support.errors import FormatError
from plywise.support.options import switch


def _has_cube(
    position: str = "", cube: bool | None = None, match: int = 0, *_: Any, **__: Any
) -> bool:
    return bool(match) or notation.is_xgid(str(position)) if cube is None else switch("cube", cube)


class Backgammon(Cubeless):
    """Bear off all fifteen checkers. A win pays 1, a gammon 2 and a backgammon 3. With `cube`,
    the stake can be doubled. A `match` is to so many points, with the cube and the Crawford rule.

    `position` is an XGID, or a GNU Backgammon position ID and then the dice or a match ID.
    """

    def __new__(cls, *args: Any, **options: Any) -> Any:
        """The cube has a class of its own, so that the plain game pays nothing for it."""
        if cls is Backgammon and _has_cube(*args, **options):
            return Doubling(*args, **options)
        return super().__new__(cls, *args, **options)

    def __init__(
        self,
        position: str = "",
        cube: bool | None = None,
        match: int = 0,
        score: tuple[int, int] = (0, 0),
        crawford: bool | None = None,
        jacoby: bool = False,
    ) -> None:
        if cube or match or score not in ((0, 0), [0, 0]) or crawford or jacoby:
            raise FormatError(
                "match, score, crawford and jacoby need the cube. Give cube=True."
                if type(self) is Backgammon
                else "For the cube, derive from plywise.games.backgammon.doubling.Doubling."
            )
        super().__init__(position)
