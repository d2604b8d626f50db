"""`player`: a `Player` from text, a function or options."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from plywise.arena.outside.gtp import GtpPlayer
from plywise.arena.outside.uci import UciPlayer
from plywise.arena.players import FunctionPlayer, RandomPlayer, SearchPlayer
from plywise.core.player import Player, described
from plywise.engines.search.settings import METHODS, WITHOUT_DEPTH, Settings
from plywise.support import options
from plywise.support.errors import FormatError, PlywiseError, RulesError, unknown
from plywise.support.modules import load_module, name_and_options, split_file_spec
from plywise.support.text import parse_options
from plywise.support.tracebacks import user_traceback

LEVELS = {
    # The nodes of a search, and how often a random move is played instead.
    1: (30, 0.4),
    2: (150, 0.2),
    3: (600, 0.07),
    4: (3_000, 0),
    5: (15_000, 0),
    6: (60_000, 0),
    7: (250_000, 0),
    8: (1_000_000, 0),
    9: (4_000_000, 0),
    10: (16_000_000, 0),
}
_LEVEL_SECONDS = 10.0
"""Slow rules must not make a level think for minutes."""
_LIMITS = {"seconds", "depth", "nodes", "level"}
_SOLVERS = ("perfect", "equilibrium")
_OUTSIDE: dict[str, Callable[..., Player]] = {"gtp": GtpPlayer, "uci": UciPlayer}


def load_evaluation(spec: str) -> Any:
    """The function in `mine.py` called `evaluate`, or the one that `mine.py:name` names."""
    file = split_file_spec(spec)
    if file is None:
        raise FormatError(
            f"evaluate= takes a function, or a file such as mine.py or mine.py:name, not {spec!r}."
        )
    module = load_module(file[0])
    functions = {
        name: value
        for name, value in vars(module).items()
        if callable(value)
        and not isinstance(value, type)
        and (name in (file[1], "evaluate") or getattr(value, "__module__", "") == module.__name__)
    }
    name = file[1] or (next(iter(functions)) if len(functions) == 1 else "evaluate")
    if name not in functions:
        raise unknown(f"function in {file[0]}", name, functions)
    return functions[name]


def _from_file(path: str, rest: str, given: dict[str, Any], budget: dict[str, int]) -> Player:
    """A `Player`, a function of a game, or an evaluation for `auto` to search with."""
    name, typed = name_and_options(rest)
    given = parse_options(typed) | given
    budget = {} if given.keys() & _LIMITS else budget
    members = vars(load_module(path))
    own = {
        each: value
        for each, value in members.items()
        if getattr(value, "__module__", None) == members["__name__"]
        and (issubclass(value, Player) if isinstance(value, type) else callable(value))
    }
    usual = [each for each in ("choose", "evaluate") if each in members]
    classes = [each for each, value in own.items() if isinstance(value, type)]
    names = [name] if name else usual[:1] or classes or list(own)
    if len(names) != 1 or not callable(members.get(names[0])):
        wanted = name or "choose(game), evaluate(game, player) or a class derived from Player"
        raise RulesError(f"{path} must define {wanted}.")
    found = members[names[0]]
    if isinstance(found, type):
        return _made(found, given)
    parameters = inspect.signature(found).parameters.values()
    takes_two = sum(each.default is each.empty for each in parameters) == 2
    if names[0] == "evaluate" or (takes_two and names[0] != "choose"):
        return player("auto", evaluate=found, **(budget | given))
    options.check_names(given, ["seed"])
    return FunctionPlayer(found)


def _made(cls: type, given: dict[str, Any]) -> Player:
    """A seed is given to any player, so one that takes none is told of it afterwards."""
    known = options.option_names(cls)
    seed = given.pop("seed", None) if known is not None and "seed" not in known else None
    options.check_names(given, given if known is None else known)
    try:
        made = player(cls(**given))
    except PlywiseError:
        raise
    except Exception as error:
        raise RulesError(f"{cls.__name__} cannot be made:\n{user_traceback(error)}") from error
    if seed is not None:
        made.reseed(seed)
    return made


def player_with_budget(spec: Any, budget: dict[str, int]) -> Player:
    """The budget is for a player given as text that can use it, and has no limit of its own."""
    if not isinstance(spec, str) or not budget:
        return player(spec)
    name, _, rest = spec.partition(":")
    name = name.strip().lower()
    if name in METHODS and not parse_options(rest).keys() & _LIMITS:
        return player(
            spec,
            **{
                n: limit for n, limit in budget.items() if n != "depth" or name not in WITHOUT_DEPTH
            },
        )
    if name not in (*METHODS, *_OUTSIDE, *_SOLVERS) and (file := split_file_spec(spec)):
        return _from_file(*file, {}, budget)
    return player(spec, **budget) if name == "uci" else player(spec)


def player(spec: str | Player | Callable[[Any], Any] = "auto", /, **given: Any) -> Player:
    """A player from a function, or from text such as `random`, `perfect` or `alphabeta:depth=6`.

    The options are those of `search`, and `level`, from 1 to 10.
    `perfect` takes those of `solve`.
    """
    if isinstance(spec, type) and issubclass(spec, Player):
        return _made(spec, given)
    if not isinstance(spec, str):
        if isinstance(strategy := getattr(spec, "strategy", None), Player) and not isinstance(
            spec, Player
        ):
            spec = strategy  # Of an equilibrium.
        if not isinstance(spec, Player) and not callable(spec):
            raise FormatError(
                f"A player is text, a Player or a function from game to move, not {spec!r}."
            )
        if given:
            raise FormatError(f"{next(iter(given))}= is only for a player given as text.")
        return spec if isinstance(spec, Player) else FunctionPlayer(spec)
    name, _, rest = spec.partition(":")
    name = name.strip().lower()
    if name in _OUTSIDE:
        options.check_names(given, (options.option_names(_OUTSIDE[name]) or [])[1:])
        return _OUTSIDE[name](rest, **given)
    if name not in (*METHODS, *_SOLVERS) and (file := split_file_spec(spec)):
        return _from_file(*file, given, {})
    given = parse_options(rest) | given
    if name == "random":
        options.check_names(given, ["seed"])
        return RandomPlayer(Settings.checked(**given).seed)
    if name == "perfect":
        from plywise.arena.perfect import PerfectPlayer

        return PerfectPlayer(**given)
    if name == "equilibrium":
        from plywise.arena.equilibrium_player import EquilibriumPlayer

        return EquilibriumPlayer(**given)
    if name not in METHODS:
        raise unknown("player", name, ["random", *_SOLVERS, *METHODS, *_OUTSIDE])
    options.check_names(
        given,
        [
            "level",
            *(field.name for field in fields(Settings) if field.name not in ("method", "recipe")),
        ],
    )
    if isinstance(given.get("evaluate"), str):
        given["evaluate"] = load_evaluation(given["evaluate"])
    blunders, title = 0.0, described(name, given)
    if (level := given.pop("level", None)) is not None:
        if isinstance(level, bool) or level not in list(LEVELS):
            raise FormatError(f"level must be from 1 to {len(LEVELS)}, not {level!r}.")
        nodes, blunders = LEVELS[level]
        given = {"nodes": nodes, "seconds": _LEVEL_SECONDS} | given
    return SearchPlayer(Settings.checked(method=name, **given), blunders, title)
