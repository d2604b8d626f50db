"""What a match is: its game, its entrants and its limits, checked."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from plywise.arena.specs import player_with_budget
from plywise.core import contract, options
from plywise.core.errors import FormatError, RulesError
from plywise.core.game import Game
from plywise.core.player import Player


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: Any


@dataclass(frozen=True)
class Conditions:
    game: Game
    entrants: tuple[Entrant, ...]
    seconds: float | None
    clock: tuple[float, float] | None
    budget: dict[str, int]
    """`depth` and `nodes`, for players given as text that have no limit of their own."""
    timeout: float | None
    max_plies: int

    @property
    def seats(self) -> int:
        return contract.player_count(self.game)

    def new_player(self, entrant: int) -> Player:
        return player_with_budget(self.entrants[entrant].spec, self.budget)

    def check_entrants(self) -> None:
        """A misspelt player is an error now. A file that fails is its author's forfeit later."""
        for number in range(len(self.entrants)):
            with suppress(RulesError):
                self.new_player(number)


def _name_of(spec: Any) -> str:
    if isinstance(spec, str):
        return spec
    if isinstance(spec, Player) and type(spec).__repr__ is not object.__repr__:
        return repr(spec)
    return str(getattr(spec, "__name__", type(spec).__name__))


def entrants_of(players: Sequence[Any] | Mapping[str, Any], seats: int) -> tuple[Entrant, ...]:
    if isinstance(players, Mapping):
        names, specs = list(map(str, players)), list(players.values())
    elif isinstance(players, list | tuple):
        specs = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in players]
        names = list(map(_name_of, specs))
    else:
        raise FormatError(f"Give the players as a list, or as a dict by name, not {players!r}.")
    if len(specs) < seats and len(specs) != 2:
        fewest = f"{seats} or more players, or two" if seats > 2 else f"{seats} or more players"
        raise FormatError(f"This game needs {fewest}, not {len(specs)}.")
    counts, numbered = Counter(names), Counter[str]()
    entrants = []
    for name, spec in zip(names, specs, strict=True):
        numbered[name] += 1
        entrants.append(Entrant(name + f" #{numbered[name]}" * (counts[name] > 1), spec))
    return tuple(entrants)


def clock_of(given: Any) -> tuple[float, float] | None:
    """From seconds, `(seconds, increment)` or `"10+0.1"`."""
    if given is None:
        return None
    parts = (
        given.split("+")
        if isinstance(given, str)
        else given
        if isinstance(given, list | tuple)
        else [given]
    )
    with suppress(ValueError, TypeError):
        base, increment = [*map(float, parts), *[0.0] * (len(parts) == 1)]
        if base > 0:
            return base, options.duration("increment", increment)
    raise FormatError(
        f"A clock is seconds for the game and an increment, such as '10+0.1', not {given!r}."
    )
