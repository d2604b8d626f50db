"""What a match is: its game, its entrants and its limits, checked."""

from __future__ import annotations

import os
import re
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.arena.specs import player_with_budget
from plywise.core import contract
from plywise.core.game import Game
from plywise.core.identity import joint_digest
from plywise.core.player import Player
from plywise.core.reach import Reach, file_digest
from plywise.engines.search.settings import METHODS
from plywise.support import options
from plywise.support.errors import FormatError, RulesError
from plywise.support.timeouts import call_within

_LOADING_SECONDS = 15.0
"""The least that a player's file gets, since importing a large library is no hang."""
_WORDS = re.compile(r"""[\s:=,"']+""")


@dataclass(frozen=True)
class Entrant:
    name: str
    spec: Any

    @property
    def is_ours(self) -> bool:
        """Whether it is random or a search, and so safe to make with nobody watching."""
        if isinstance(self.spec, str):
            return (
                self.spec.partition(":")[0].strip().lower() in ("random", *METHODS)
                and "evaluate" not in self.spec
            )
        return type(self.spec) in (RandomPlayer, SearchPlayer)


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
    unloadable: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """For each entrant that could not be made: the kind of failure, and the reason."""

    @property
    def seats(self) -> int:
        return contract.player_count(self.game)

    def new_player(self, entrant: int) -> Player:
        return player_with_budget(self.entrants[entrant].spec, self.budget)

    def with_entrants_checked(self) -> Conditions:
        """A misspelt player is an error now. A file that fails is its author's forfeit later."""
        limit, failures = self.timeout and max(self.timeout, _LOADING_SECONDS), {}
        for number in range(len(self.entrants)):
            answer = call_within(partial(self.new_player, number), limit)
            if answer is None:
                failures[number] = "hang", f"It was not loaded in {limit:.3g} s."
            elif isinstance(answer[1], RulesError):
                failures[number] = "crash", str(answer[1])
            elif not answer[0]:
                raise answer[1]
        return replace(self, unloadable=failures)

    def digest_of(self, entrant: int) -> str:
        """Of a player's code and what that reads, and of its text and the files that it names."""
        spec = self.entrants[entrant].spec
        words = _WORDS.split(spec.replace("\0", "")) if isinstance(spec, str) else []
        program = shutil.which(words[1]) if words[:1] in (["gtp"], ["uci"]) and words[1:] else None
        parts = [*words, *map(file_digest, [program, *words])]
        if entrant not in self.unloadable:
            makings = self.new_player(entrant)._makings()
            parts += [*Reach(*makings).digests(), *map(file_digest, makings)]
        return joint_digest(parts)


def _name_of(spec: Any) -> str:
    if isinstance(spec, str):
        return spec
    if isinstance(spec, Player) and type(spec).__repr__ is not object.__repr__:
        return repr(spec)
    return str(getattr(spec, "__name__", type(spec).__name__))


def entrants_of(players: Sequence[Any] | Mapping[str, Any], seats: int) -> tuple[Entrant, ...]:
    if (count := len(entrants := named(players))) < seats and count != 2:
        fewest = f"{seats} or more players, or two" if seats > 2 else f"{seats} or more players"
        raise FormatError(f"This game needs {fewest}, not {count}.")
    return entrants


def named(players: Sequence[Any] | Mapping[str, Any]) -> tuple[Entrant, ...]:
    if isinstance(players, Mapping):
        names, specs = list(map(str, players)), list(players.values())
    elif isinstance(players, list | tuple):
        specs = [os.fspath(each) if isinstance(each, os.PathLike) else each for each in players]
        names = list(map(_name_of, specs))
    else:
        raise FormatError(f"Give the players as a list, or as a dict by name, not {players!r}.")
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
