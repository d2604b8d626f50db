"""The Royal Game of Ur, with four two-sided dice and the short path."""
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import comb
from typing import Final, Literal, TypeAlias

import plywise as pw

Move: TypeAlias = tuple[Literal["roll", "advance"], int] | tuple[Literal["enter", "pass"]]

PIECES: Final = 7
HOME: Final = 15
ROSETTES: Final[frozenset[int]] = frozenset({4, 8, 14})
SHARED: Final = range(5, 13)


@dataclass(frozen=True, slots=True)
class Side:
    waiting: int = PIECES
    track: tuple[int, ...] = ()
    home: int = 0

    @property
    def progress(self) -> int:
        return sum(self.track) + HOME * self.home

    def without(self, square: int) -> Side:
        return replace(self, track=tuple(s for s in self.track if s != square))

    def landing_on(self, square: int) -> Side:
        if square == HOME:
            return replace(self, home=self.home + 1)
        return replace(self, track=tuple(sorted((*self.track, square))))


@dataclass
class RoyalUr(pw.Game):
    sides: list[Side] = field(default_factory=lambda: [Side(), Side()])
    turn: int = 0
    roll: int | None = None

    def to_move(self) -> int:
        return pw.CHANCE if self.roll is None else self.turn

    def chances(self) -> list[tuple[Move, float]]:
        return [(("roll", n), comb(4, n) / 16) for n in range(5)]

    def _is_open(self, square: int) -> bool:
        if square > HOME or square in self.sides[self.turn].track:
            return False
        return not (square == 8 and square in self.sides[1 - self.turn].track)

    def _steps(self, roll: int) -> Iterator[Move]:
        me = self.sides[self.turn]
        if me.waiting and self._is_open(roll):
            yield ("enter",)
        for square in me.track:
            if self._is_open(square + roll):
                yield ("advance", square)

    def legal_moves(self) -> list[Move]:
        match self.roll:
            case None:
                return [move for move, _ in self.chances()]
            case 0:
                return [("pass",)]
            case int(roll):
                return list(self._steps(roll)) or [("pass",)]

    def play(self, move: Move) -> None:
        me = self.sides[self.turn]
        match move:
            case ("roll", pips):
                self.roll = pips
            case ("pass",):
                self.turn, self.roll = 1 - self.turn, None
            case ("enter",):
                self._land(replace(me, waiting=me.waiting - 1), start=0)
            case ("advance", square) if square in me.track:
                self._land(me.without(square), start=square)
            case _:
                raise ValueError(f"unknown move: {move!r}")

    def _land(self, me: Side, *, start: int) -> None:
        assert self.roll is not None
        foe = self.sides[1 - self.turn]
        if (target := start + self.roll) in SHARED and target in foe.track:
            self.sides[1 - self.turn] = replace(foe.without(target), waiting=foe.waiting + 1)
        self.sides[self.turn] = me.landing_on(target)
        self.roll = None
        if target not in ROSETTES:
            self.turn = 1 - self.turn

    def is_over(self) -> bool:
        return any(side.home == PIECES for side in self.sides)

    def utility(self, player: int) -> float:
        return 1.0 if self.sides[player].home == PIECES else -1.0

    def evaluate(self, player: int) -> float:
        return (self.sides[player].progress - self.sides[1 - player].progress) / (HOME * PIECES)

    def move_name(self, move: Move) -> str:
        return " ".join(map(str, move))
