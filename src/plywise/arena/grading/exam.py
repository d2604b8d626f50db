"""What every hand-in is given alike: the search, the opponents, the openings and the positions."""

from __future__ import annotations

import math
import statistics
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from plywise.arena.grading.solved import Solved, no_opinion, solved_positions
from plywise.arena.matches.schedule import derived_seed
from plywise.arena.native_games import NativeGames
from plywise.arena.players import RandomPlayer, SearchPlayer
from plywise.arena.specs import player
from plywise.checks.playouts import Playout
from plywise.compiler.finding import rules_for
from plywise.core import contract
from plywise.core.game import Game, Simultaneous, defines
from plywise.core.payoffs import outcome
from plywise.core.player import Player
from plywise.engines.playing import records
from plywise.engines.playing.actor import MOST_PLIES
from plywise.engines.playing.games import GameLoop, Played, script_for
from plywise.engines.search.methods import obstacle_to_alphabeta
from plywise.engines.search.settings import Settings
from plywise.runtime.evaluation import Evaluation
from plywise.support.errors import Unsupported

OPPONENTS = tuple(f"uct:nodes={nodes}" for nodes in (15, 60, 250, 1000))
"""They know nothing but the rules, and are spread so that both good and poor hand-ins differ."""
USUAL_DEPTH = 4
_MEMORY = 32 << 20
_RANDOM_GAMES, _PLAYED_GAMES, _PLAYER = 80, 100, "uct:nodes=400"
_GAMES_A_SOLVED_POSITION = 4.8
_LONGEST_OPENING, _PLIES_FOR_EACH_OPENING_PLY = 4, 5


@dataclass(frozen=True)
class Exam:
    game: Game
    settings: Settings
    """Of a hand-in's search, but for its evaluation."""
    opponents: dict[str, Player]
    rounds: int
    """In each, a hand-in takes every seat against every opponent, after one opening."""
    seed: int
    timeout: float | None
    opening: int = 0
    playouts: list[Playout] = field(default_factory=list)
    solved: list[Solved] = field(default_factory=list)

    @property
    def seats(self) -> int:
        return contract.player_count(self.game)

    @property
    def games(self) -> int:
        return self.rounds * self.seats * len(self.opponents)

    def searcher(self, evaluate: Any, native: bool = True) -> SearchPlayer:
        return SearchPlayer(replace(self.settings, evaluate=evaluate, native=native))

    def play(self, loop: GameLoop, rounds: Sequence[Any], seatings: Any) -> Played:
        """A game for each seating. Those of one round have the same opening and dice."""
        games = np.zeros(len(rounds), records.GAME)
        seeds = {each: derived_seed(self.seed, each) for each in set(rounds)}
        games["seed"] = [seeds[each] * records.SEEDS_A_GAME % (1 << 62) for each in rounds]
        games["dice_seed"], games["opening"] = [~seeds[each] for each in rounds], self.opening
        return loop.play(self.game, games, seatings)

    def line(self, played: Played, number: int) -> list[Any]:
        return played.line(number)[len(script_for(self.game)) :]


def search_for(game: Game, depth: int | None, nodes: int | None) -> Settings:
    contract.require_game(game)
    name = type(game).__name__
    if defines(game, "observe") or isinstance(game, Simultaneous):
        raise Unsupported(f"grade is for games that hide nothing, unlike {name}. Use match.")
    if contract.player_count(game) < 2:
        raise Unsupported(f"grade needs an opponent, and {name} has one player. Use match.")
    if outcome(game) is not None:
        raise Unsupported("Nothing can be graded from here: the game is over.")
    obstacle = obstacle_to_alphabeta(rules_for(game, Evaluation()).profile)
    settings = Settings.checked(
        method=obstacle[1] if obstacle else "alphabeta",
        depth=USUAL_DEPTH if depth is None and nodes is None else depth,
        nodes=nodes,
        memory=_MEMORY,
    )
    return settings if obstacle else replace(settings, selective=False)


def _playouts(exam: Exam, seated: Player, games: int) -> list[Playout]:
    def job(loop: GameLoop) -> list[Playout]:
        rounds = [("sample", number) for number in range(games)]
        played = exam.play(loop, rounds, [range(exam.seats)] * games)
        ends = zip(played.payoffs.tolist(), played.games["is_cut_off"], strict=True)
        return [
            Playout(exam.line(played, n), payoffs=None if is_cut_off else tuple(payoffs))
            for n, (payoffs, is_cut_off) in enumerate(ends)
        ]

    native = NativeGames([seated] * exam.seats, MOST_PLIES)
    return native.run(exam.game, job, threading.Event())


def with_positions(exam: Exam, workers: int) -> Exam:
    at_random = _playouts(exam, RandomPlayer(), _RANDOM_GAMES)
    length = statistics.fmean(len(each.line) for each in at_random)
    opening = min(max(round(length / _PLIES_FOR_EACH_OPENING_PLY), 1), _LONGEST_OPENING)
    exam = replace(exam, opening=opening)
    played = _playouts(exam, player(_PLAYER), _PLAYED_GAMES)
    has_chance = rules_for(exam.game, Evaluation()).profile.has_chance
    playouts = [replace(each, has_chance=has_chance) for each in at_random + played[::2]]
    exam = replace(exam, playouts=playouts)
    # Engines are compiled once here, and not by every worker on a hand-in's clock.
    NativeGames([*exam.opponents.values(), exam.searcher(no_opinion)], 1).prepare(exam.game)
    if exam.settings.method != "alphabeta":
        return exam
    lines = [each.line for each in played]
    depth, count = (
        exam.settings.depth or USUAL_DEPTH,
        math.ceil(exam.games / _GAMES_A_SOLVED_POSITION),
    )
    return replace(exam, solved=solved_positions(exam.game, lines, depth, count, workers))
