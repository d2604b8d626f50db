"""Pig, the dice game. A player's moves are `"roll"` and `"hold"`, and the die's are 1 to 6."""

from __future__ import annotations

from plywise.core.game import CHANCE, Game
from plywise.core.view import Heaps
from plywise.games.setting_up import numbers_in, seat_count
from plywise.support.errors import FormatError
from plywise.support.options import whole_number

ROLL, HOLD = "roll", "hold"


class Pig(Game):
    """Roll to add to the turn's total, or hold to bank it. A 1 loses the total and the turn.

    The first to `target` wins 1, so a value is a chance of winning. `position` is each player's
    score, then if wanted the turn's total, and the player to move, from 1: `60,72,10,2`.
    """

    utility_bounds = (0, 1)
    utility_sum = 1

    def __init__(self, target: int = 100, players: int = 2, position: str = "") -> None:
        self.target = whole_number("target", target, 1)
        self.players = seat_count(players, 2)
        given = numbers_in(position) or [0] * self.players
        self.scores = given[: self.players]
        self.total, seat = [*given[self.players :], *[0, 1][len(given[self.players :]) :]][:2]
        if not self.players <= len(given) <= self.players + 2 or not 1 <= seat <= self.players:
            raise FormatError(
                f"A position is {self.players} scores, and then if wanted the turn's total and "
                f"the player to move, from 1. It cannot be {position!r}."
            )
        if max(self.scores) >= self.target:
            raise FormatError(f"The scores in a position must be under the target, {self.target}.")
        self.turn = seat - 1
        self.is_rolling = False

    def to_move(self) -> int:
        return CHANCE if self.is_rolling else self.turn

    def is_over(self) -> bool:
        return self.scores[self.turn] + self.total >= self.target

    def legal_moves(self) -> list[int] | list[str]:
        if self.is_rolling:
            return [1, 2, 3, 4, 5, 6]
        return [ROLL, HOLD] if self.total else [ROLL]

    def play(self, move: int | str) -> None:
        self.is_rolling = move == ROLL
        if move in (HOLD, 1):
            self.scores[self.turn] += self.total if move == HOLD else 0
            self.total, self.turn = 0, (self.turn + 1) % self.players
        elif isinstance(move, int):
            self.total += move

    def utility(self, player: int) -> int:
        return int(player == self.turn)

    def view(self) -> Heaps:
        names = [f"Player {player + 1}" for player in range(self.players)]
        return Heaps(
            self.scores,
            names,
            goal=self.target,
            caption=f"{names[self.turn]} has {self.total} in this turn.",
        )
