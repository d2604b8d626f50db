"""`player`: a `Player` from text, a function or options."""

from __future__ import annotations

import inspect
import random
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

from plywise.arena.clocks import allowance
from plywise.arena.outside.gtp import GtpPlayer
from plywise.arena.outside.uci import UciPlayer
from plywise.core import contract, options
from plywise.core.blame import blaming
from plywise.core.errors import FormatError, RulesError, Unsupported, unknown
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk, legal_moves
from plywise.core.modules import load_module, split_file_spec
from plywise.core.notation import as_key
from plywise.core.player import Player
from plywise.core.results import SearchResult
from plywise.core.text import parse_options
from plywise.engines.search.engine import Memory
from plywise.engines.search.searching import prepare_search, run_search
from plywise.engines.search.settings import METHODS, WITHOUT_DEPTH, Settings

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
_SOLVERS = ("perfect", "equilibrium")
_OUTSIDE: dict[str, Callable[..., Player]] = {"gtp": GtpPlayer, "uci": UciPlayer}


class RandomPlayer(Player):
    """Plays a legal move at random, and on a chance turn follows the odds."""

    def __init__(self, seed: int | None = None) -> None:
        self._rng = random.Random(seed)

    def reseed(self, seed: int) -> None:
        self._rng.seed(seed)

    def choose(self, game: Game) -> Any:
        walk = Walk(game)
        with blaming(game, walk.played):
            moves = contract.sorted_moves(walk.moves())  # A set's order differs between processes.
            if not moves:
                raise Unsupported("No player has a move here: the game is over.")
            if contract.mover(walk.game, contract.player_count(game)) != CHANCE:
                return self._rng.choice(moves)
            odds = {as_key(move): 0.0 for move in moves}
            for move, chance in contract.chances_of(walk.game):
                odds[as_key(move)] = odds.get(as_key(move), 0) + chance / max(moves.count(move), 1)
            return self._rng.choices(moves, [odds[as_key(move)] for move in moves])[0]

    def __repr__(self) -> str:
        return "player('random')"


class FunctionPlayer(Player):
    """A function from a game to a move. It gets a copy, and its answer is checked."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function

    def choose(self, game: Game) -> Any:
        answer = self._function(game.after())
        walk = Walk(game)
        with blaming(game, walk.played):
            return walk.find(answer)


class SearchPlayer(Player):
    """Searches, and keeps its table from one move to the next."""

    def __init__(self, settings: Settings, blunders: float = 0) -> None:
        self._settings, self._blunders = settings, blunders
        self._rng = random.Random(settings.seed)
        self._memory: Memory = {}
        self._allowed: float | None = None
        self._aim: float | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memory": {}}

    @property
    def _seconds(self) -> float:
        """Its own limit for a move, or 0."""
        return self._settings.seconds or 0

    @property
    def _has_own_code(self) -> bool:
        return self._settings.evaluate is not None or self._settings.network is not None

    def prepare(self, game: Game) -> bool | None:
        return prepare_search(game, self._settings, again=True)

    def reseed(self, seed: int) -> None:
        self._rng.seed(f"{seed} {self._settings.seed}")

    def set_clock(self, left: float | None, increment: float = 0, moves: int | None = None) -> None:
        self._aim, self._allowed = (
            (None, None) if left is None else allowance(left, increment, moves)
        )

    def search(self, game: Game) -> SearchResult:
        limits = [each for each in (self._settings.seconds, self._allowed) if each is not None]
        settings = replace(
            self._settings, seed=self._rng.getrandbits(62), seconds=min(limits, default=None)
        )
        if self._aim != self._allowed:
            settings = replace(settings, aim_seconds=self._aim)
        return run_search(game, settings, self._memory)

    def choose(self, game: Game) -> Any:
        if defines(game, "observe") and len(moves := legal_moves(game)) == 1:
            if game.to_move() != CHANCE:
                return moves[0]  # Sampling is slow to start, and there is no table to keep warm.
        move = super().choose(game)
        return self._rng.choice(legal_moves(game)) if self._rng.random() < self._blunders else move

    def new_game(self) -> None:
        self._memory = {}

    def close(self) -> None:
        self._memory = {}

    def __repr__(self) -> str:
        return f"player({self._settings.method!r})"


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


def _from_file(path: str, name: str, given: dict[str, Any]) -> Player:
    """A `Player`, a function of a game, or an evaluation for `auto` to search with."""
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
        return player(found())
    required = [
        each for each in inspect.signature(found).parameters.values() if each.default is each.empty
    ]
    return player("auto", evaluate=found, **given) if len(required) == 2 else FunctionPlayer(found)


def player_with_budget(spec: Any, budget: dict[str, int]) -> Player:
    """The budget is for a player given as text that can use it, and has no limit of its own."""
    if not isinstance(spec, str) or not budget:
        return player(spec)
    name, _, rest = spec.partition(":")
    name = name.strip().lower()
    if name in METHODS and not parse_options(rest).keys() & {"seconds", "depth", "nodes", "level"}:
        return player(
            spec,
            **{
                n: limit for n, limit in budget.items() if n != "depth" or name not in WITHOUT_DEPTH
            },
        )
    is_file = name not in (*METHODS, *_OUTSIDE, *_SOLVERS) and split_file_spec(spec)
    return player(spec, **budget) if name == "uci" or is_file else player(spec)


def player(spec: str | Player | Callable[[Any], Any] = "auto", /, **given: Any) -> Player:
    """A player from a function, or from text such as `random`, `perfect` or `alphabeta:depth=6`.

    The options are those of `search`, and `level`, from 1 to 10.
    `perfect` takes those of `solve`.
    """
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
        return _from_file(*file, given)
    given = parse_options(rest) | given
    if name == "random":
        options.check_names(given, ["seed"])
        return RandomPlayer(Settings.checked(**given).seed)
    if name == "perfect":
        from plywise.arena.perfect import PerfectPlayer

        return PerfectPlayer(**given)
    if name == "equilibrium":
        from plywise.arena.balanced import EquilibriumPlayer

        return EquilibriumPlayer(**given)
    if name not in METHODS:
        raise unknown("player", name, ["random", *_SOLVERS, *METHODS, *_OUTSIDE])
    options.check_names(
        given, ["level", *(field.name for field in fields(Settings) if field.name != "method")]
    )
    if isinstance(given.get("evaluate"), str):
        given["evaluate"] = load_evaluation(given["evaluate"])
    blunders = 0.0
    if (level := given.pop("level", None)) is not None:
        if isinstance(level, bool) or level not in list(LEVELS):
            raise FormatError(f"level must be from 1 to {len(LEVELS)}, not {level!r}.")
        nodes, blunders = LEVELS[level]
        given = {"nodes": nodes, "seconds": _LEVEL_SECONDS} | given
    return SearchPlayer(Settings.checked(method=name, **given), blunders)
