"""The deal, the betting and the pots."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plywise.core.game import CHANCE, Game
from plywise.poker.cards import BOARD_SIZES, CARDS, NUMBERS, PREFLOP, RIVER
from plywise.poker.ranking import strength
from plywise.support.errors import FormatError
from plywise.support.limits import MAX_MOVES
from plywise.support.options import whole_number

UNKNOWN, MUCKED = "??", "--"
"""For hole cards of a record: a hand that is not shown loses, and one thrown away loses to that."""
MOST_PLAYERS, RAISE = 10, "raise "


class Action(NamedTuple):
    street: int
    seat: int
    move: str
    stake: int
    """The seat's, afterwards."""


def _amounts(name: str, given: object, count: int, lowest: int) -> tuple[int, ...]:
    amounts = given if isinstance(given, list | tuple) else [given] * count
    if len(amounts) != count:
        raise FormatError(f"{name} takes one number, or one for each of {count} players: {given}.")
    return tuple(whole_number(name, amount, lowest) for amount in amounts)


class Rules(Game):
    """Players sit in the order of a hand history, so the last has the button."""

    utility_sum = 0

    def __init__(
        self,
        players: int,
        stack: int | Sequence[int],
        blinds: Sequence[int],
        ante: int | Sequence[int],
        chip: int,
        min_bet: int | None,
    ) -> None:
        self.players = count = whole_number("players", players, 2)
        if count > MOST_PLAYERS:
            raise FormatError(f"players can be at most {MOST_PLAYERS}.")
        if not isinstance(blinds, list | tuple) or not 2 <= len(blinds) <= count:
            raise FormatError(f"blinds are the small and the big, as in (1, 2), not {blinds!r}.")
        self.blinds = _amounts("blinds", (*blinds, *[0] * (count - len(blinds))), count, 0)
        self.stacks = _amounts("stack", stack, count, 1)
        self.antes = _amounts("ante", ante, count, 0)
        self.chip = whole_number("chip", chip, 1)
        self.min_bet = whole_number(
            "min_bet", max(*self.blinds[:2], self.chip) if min_bet is None else min_bet, 1
        )
        self._check_amounts()
        posted = self.blinds[::-1] if count == 2 else self.blinds  # The button posts the small one.
        self.behind = [own - ante for own, ante in zip(self.stacks, self.antes, strict=True)]
        self.bets = [min(pair) for pair in zip(posted, self.behind, strict=True)]
        """On this street."""
        self.behind = [own - bet for own, bet in zip(self.behind, self.bets, strict=True)]
        self.has_folded, self.has_acted, self.is_waiting = ([False] * count for _ in range(3))
        self.hole_cards: list[str] = []
        self.board: list[str] = []
        self.actions: list[Action] = []
        self.street, self.largest_raise, self.turn = PREFLOP, 0, 0
        last_blind = max(range(count), key=lambda seat: (posted[seat], seat))
        self._open_betting(last_blind + 1)

    def _check_amounts(self) -> None:
        if any(ante >= own for own, ante in zip(self.stacks, self.antes, strict=True)):
            raise FormatError("Each stack must be more than its ante.")
        if max(self.stacks) // self.chip > MAX_MOVES:
            raise FormatError(
                f"Each size of raise is a move, so a stack can be at most {MAX_MOVES:,} chips. "
                "Give a larger chip=."
            )

    def stake(self, player: int) -> int:
        """What the player has bet in the hand, without the ante."""
        return self.stacks[player] - self.antes[player] - self.behind[player]

    def pot(self) -> int:
        return sum(self.stacks) - sum(self.behind)

    def contenders(self) -> list[int]:
        return [seat for seat in range(self.players) if not self.has_folded[seat]]

    def _covered(self, player: int) -> int:
        """The largest bet that another could call."""
        return max(self.bets[n] + self.behind[n] for n in self.contenders() if n != player)

    def _open_betting(self, first: int) -> None:
        for seat in self.contenders():
            self.has_acted[seat] = False
            self.is_waiting[seat] = self.behind[seat] > 0 and self._covered(seat) > self.bets[seat]
        if sum(self.is_waiting) == 1 and self.bets[self.is_waiting.index(True)] == max(self.bets):
            self.is_waiting[self.is_waiting.index(True)] = False
        self._pass_turn(first)

    def _pass_turn(self, first: int) -> None:
        for step in range(self.players):
            if self.is_waiting[(first + step) % self.players]:
                self.turn = (first + step) % self.players
                return
        self.turn = CHANCE

    def is_over(self) -> bool:
        is_settled = self.turn == CHANCE and len(self.board) == BOARD_SIZES[RIVER]
        return is_settled or sum(self.has_folded) == self.players - 1

    def to_move(self) -> int:
        is_dealing = len(self.board) < BOARD_SIZES[self.street]
        return CHANCE if is_dealing or len(self.hole_cards) < 2 * self.players else self.turn

    def to_call(self) -> int:
        return min(max(self.bets) - self.bets[self.turn], self.behind[self.turn])

    def raise_amounts(self) -> list[int]:
        """What the mover's bet on this street may be raised to: whole chips, or all in."""
        seat, bet = self.turn, max(self.bets)
        most = self.bets[seat] + self.behind[seat]
        is_reopened = not self.has_acted[seat] or bet - self.bets[seat] >= self.largest_raise
        if not is_reopened or min(most, self._covered(seat)) <= bet:
            return []
        least = bet + max(self.largest_raise, self.min_bet)
        return [*range(least + -least % self.chip, most, self.chip), most]

    def legal_moves(self) -> Iterator[str]:
        if self.is_over():
            return
        if self.to_move() == CHANCE:
            for card in CARDS:
                if card not in self.hole_cards and card not in self.board:
                    yield card
            return
        if self.to_call():
            yield "fold"
        yield "call" if self.to_call() else "check"
        for amount in self.raise_amounts():
            yield f"{RAISE}{amount}"

    def _deal(self, card: str) -> None:
        if len(self.hole_cards) < 2 * self.players:
            self.hole_cards.append(card)
            return
        if len(self.board) == BOARD_SIZES[self.street]:
            self.street, self.largest_raise = self.street + 1, 0
            for seat in range(self.players):
                self.bets[seat] = 0
            self._open_betting(0)
        self.board.append(card)

    def play(self, move: str) -> None:
        if self.to_move() == CHANCE:
            self._deal(move)
            return
        seat, paid = self.turn, self.to_call()
        if move == "fold":
            self.has_folded[seat], paid = True, 0
        elif move.startswith(RAISE):
            amount = int(move[len(RAISE) :])
            paid = amount - self.bets[seat]
            self.largest_raise = max(self.largest_raise, amount - max(self.bets))
            for other in self.contenders():
                self.is_waiting[other] = self.behind[other] > 0
        self.bets[seat] += paid
        self.behind[seat] -= paid
        self.has_acted[seat], self.is_waiting[seat] = True, False
        self.actions.append(Action(self.street, seat, move, self.stake(seat)))
        self._pass_turn(seat + 1)

    def hand_of(self, player: int) -> list[str]:
        return self.hole_cards[2 * player : 2 * player + 2]

    def strength_of(self, player: int) -> int:
        cards = self.hand_of(player) + self.board
        if UNKNOWN in cards or MUCKED in cards:
            return -1 - (MUCKED in cards)
        return strength(sum(1 << NUMBERS[card] for card in cards))

    def _winners(self, level: int) -> list[int]:
        """Among those who have staked so much."""
        rivals = [seat for seat in self.contenders() if self.stake(seat) >= level]
        best = max([self.strength_of(seat) for seat in rivals] + [-2])
        return [seat for seat in rivals if self.strength_of(seat) == best]

    def utility(self, player: int) -> int:
        """Each pot is for those who matched it. Odd chips go to the first winner."""
        won, shared = 0, 0
        for level in sorted({self.stake(seat) for seat in self.contenders()}):
            winners = self._winners(level)
            if winners != self._winners(level + 1):  # Pots with the same winners are one.
                total = sum(self.antes) + sum(
                    min(self.stake(n), level) for n in range(self.players)
                )
                pot, shared = total - shared, total
                if player in winners:
                    won += pot // len(winners) + pot % len(winners) * (player == winners[0])
        return won + self.behind[player] - self.stacks[player]
