"""All that both players know of a heads-up hand, in the terms of the bet abstraction."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from plywise.games.holdem.rules import RAISE, Rules
from plywise.poker.betting import Spot
from plywise.poker.cards import BOARD_SIZES, NUMBERS


class Turn(NamedTuple):
    """A decision that was made, or is to be."""

    street: int
    player: int
    stakes: tuple[float, float]
    stake: float | None = None
    """The player's, afterwards."""


@dataclass(frozen=True)
class Public:
    """Stakes include half of the antes, and stop at the smaller stack."""

    board: tuple[int, ...]
    past: tuple[Turn, ...]
    now: Spot
    stack: float
    big_blind: int
    chip: int

    @classmethod
    def of(cls, game: Rules) -> Public:
        dead = sum(game.antes) / 2
        stack = min(game.stake(seat) + game.behind[seat] for seat in range(2)) + dead
        stakes, past = [min(blind + dead, stack) for blind in game.blinds[::-1]], []
        for action in game.actions:
            stake = min(action.stake + dead, stack)
            past.append(Turn(action.street, action.seat, (stakes[0], stakes[1]), stake))
            stakes[action.seat] = stake
        moves = [action.move for action in game.actions if action.street == game.street]
        now = Spot(
            game.street,
            game.turn,
            (stakes[0], stakes[1]),
            least_raise=game.largest_raise,
            raises=sum(move.startswith(RAISE) for move in moves),
            has_acted=bool(moves),
        )
        board = tuple(NUMBERS[card] for card in game.board)
        return cls(board, tuple(past), now, stack, game.min_bet, game.chip)

    def board_on(self, street: int) -> Sequence[int]:
        return self.board[: BOARD_SIZES[street]]

    def follows(self, earlier: Public) -> bool:
        """Whether this is a later decision of the same hand."""
        count = len(earlier.past)
        return (
            (self.stack, self.big_blind, self.chip)
            == (earlier.stack, earlier.big_blind, earlier.chip)
            and self.board[: len(earlier.board)] == earlier.board
            and len(self.past) > count
            and self.past[:count] == earlier.past
            and self.past[count][:3] == earlier.now[:3]
        )


def move_for(game: Rules, public: Public, stake: float | None) -> str:
    if stake is None:
        return "fold"
    if stake <= max(public.now.stakes):
        return "call" if game.to_call() else "check"
    amount = max(game.bets) + round(stake - max(public.now.stakes))
    return f"{RAISE}{next(each for each in game.raise_amounts() if each >= amount)}"
