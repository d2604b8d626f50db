"""The players that move at random, by a function, or by a search."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from plywise.arena.clocks import allowance
from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk, legal_moves
from plywise.core.notation import as_key
from plywise.core.player import Player, described
from plywise.core.results import SearchResult
from plywise.core.values import SCALARS
from plywise.engines.search.engine import Memory
from plywise.engines.search.methods import method_by_samples
from plywise.engines.search.settings import Settings
from plywise.engines.search.trained_settings import unpacked
from plywise.engines.searching import prepare_search, run_search
from plywise.support.errors import Unsupported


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
        self._function, self.name = function, getattr(function, "__name__", "a function")

    def _makings(self) -> list[Any]:
        return [self._function]

    def choose(self, game: Game) -> Any:
        answer = self._function(game.after())
        walk = Walk(game)
        with blaming(game, walk.played):
            return walk.find(answer)


class SearchPlayer(Player):
    """Searches, and keeps its table from one move to the next."""

    def __init__(self, settings: Settings, blunders: float = 0, title: str = "") -> None:
        self._title = title or described(settings.method, {})
        self._settings, self._blunders = settings, blunders
        self._rng = random.Random(settings.seed)
        self._memory: Memory = {}
        self._allowed: float | None = None
        self._aim: float | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_memory": {}}

    def _own_seconds(self) -> float:
        return self._settings.seconds or 0

    def _makings(self) -> list[Any]:
        settings = self._settings
        weights = getattr(settings.weights, "arrays", settings.weights)
        usual = vars(Settings())
        given = {
            n: v for n, v in sorted(vars(settings).items()) if type(v) in SCALARS and v != usual[n]
        }
        return [
            *super()._makings(),
            given | {"blunders": self._blunders},
            settings.evaluate,
            settings.network,
            weights,
            settings.endgames,
        ]

    @property
    def _has_own_code(self) -> bool:
        return self._settings.evaluate is not None or self._settings.network is not None

    def _mix(self, game: Game) -> dict[Any, float] | None:
        """The equilibrium's odds for each move, if `auto` finds one. Sampling never bluffs."""
        strategy = self._strategy_for(game)
        if strategy is None or not legal_moves(game) or game.to_move() == CHANCE:
            return None
        return {move: float(odds) for move, odds in strategy.at(game).items()}

    def _strategy_for(self, game: Game) -> Any:
        """The equilibrium that it follows in place of a search, if any."""
        contract.require_game(game)
        if (
            self._settings.method != "auto"
            or method_by_samples(game, unpacked(game, self._settings)) != "ismcts"
        ):
            return None
        from plywise.arena import small_games

        return small_games.strategy_for(game)

    def _drawn(self, game: Game, mix: dict[Any, float]) -> Any:
        moves = contract.sorted_moves(legal_moves(game))
        return self._rng.choices(moves, [mix[as_key(move)] for move in moves])[0]

    def prepare(self, game: Game) -> bool | None:
        if self._strategy_for(game) is not None:
            return None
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
        found = run_search(game, settings, self._memory)
        if (mix := self._mix(game)) is None:
            return found
        moves = {key: replace(each, probability=mix[key]) for key, each in found.moves.items()}
        move = self._drawn(game, mix)
        return replace(
            found,
            move=move,
            method="equilibrium",
            line=[move],
            line_names=[moves[as_key(move)].name],
            moves=moves,
        )

    def choose(self, game: Game) -> Any:
        if defines(game, "observe") and len(moves := legal_moves(game)) == 1:
            if game.to_move() != CHANCE:
                return moves[0]  # Sampling is slow to start, and there is no table to keep warm.
        mix = self._mix(game)
        move = super().choose(game) if mix is None else self._drawn(game, mix)
        return self._rng.choice(legal_moves(game)) if self._rng.random() < self._blunders else move

    def new_game(self) -> None:
        self._memory = {}

    def close(self) -> None:
        self._memory = {}

    def __repr__(self) -> str:
        return self._title
