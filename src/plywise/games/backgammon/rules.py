"""Backgammon without the doubling cube.

A player's move is a whole turn: a tuple of `(from, to)` steps, with points counted from the
mover's own side, 25 the bar and 0 off. Of turns that reach one position, only one is listed.
A roll is a pair of dice. In the first roll of a game, the first die is the first player's.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from types import MappingProxyType
from typing import Any, NamedTuple

from plywise.core.game import CHANCE, Game
from plywise.core.view import Points
from plywise.games.backgammon import inputs, notation
from plywise.games.backgammon.notation import BAR, CHECKERS, HOME, OFF, Step
from plywise.games.shipped import NETWORKS
from plywise.support.errors import FormatError

_START = tuple({24: 2, 13: 5, 8: 3, 6: 5}.get(point, 0) for point in range(BAR + 1))
_FACES = range(1, 7)
_FIRST_ROLLS = tuple(((a, b), 1 / 30) for a in _FACES for b in _FACES if a != b)
ROLLS = tuple(((a, b), (1 if a == b else 2) / 36) for a in _FACES for b in _FACES if a >= b)
_DIGITS = tuple(5**point for point in range(BAR + 1))
"""Two steps change a point by -2 to 2 checkers, so their net effect is one number in base 5."""
_POINT_WORTH = (
    0,
    0.2,
    0.4,
    0.6,
    0.9,
    1.1,
    1.1,
    0.9,
    0.6,
    0.4,
    0.3,
    0.2,
    0.2,
    0.3,
    0.1,
    0.1,
    0.1,
    0.2,
    0.6,
    0.5,
    0.9,
    0.8,
    0.5,
    0.3,
    0.2,
)
_SHOTS = (0, 11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3)
"""Of 36 rolls, those that hit at each distance."""
_PIPS_A_ROLL = 8.167
_NETWORK = NETWORKS / "backgammon.plywise"


class Features(NamedTuple):
    """Each is the player's count less the opponent's."""

    race: float
    """The lead in pips, over the root of the pips left."""
    points: float
    """Points held in a game with contact, by how much they block or anchor."""
    risk: float
    """The chance of being hit on the next roll, times what it costs."""
    shut_out: float
    """Checkers on the bar, by the points closed against them."""
    stragglers: float
    """Checkers deep in the opponent's home."""
    borne_off: float


class Cubeless(Game):
    utility_bounds = (-3, 3)
    utility_sum = 0
    named_weights = MappingProxyType({"default": _NETWORK, "td": _NETWORK, "linear": {}})
    input_shape = (inputs.COUNT,)
    feature_weights = Features(
        race=0.2, points=0.16, risk=-0.3, shut_out=-0.3, stragglers=-0.07, borne_off=0.02
    )

    def __init__(self, position: str = "") -> None:
        self.set_up()
        if str(position).strip():
            self.has_begun = True
            rolling, waiting, self.turn, self.dice, _ = notation.read_position(str(position))
            self.checkers = [waiting, rolling] if self.turn else [rolling, waiting]
            if rolling[OFF] == waiting[OFF] == CHECKERS:
                raise FormatError(f"The position {position} has no checkers on the board.")

    def set_up(self) -> None:
        self.checkers = [list(_START), list(_START)]
        """Each player's, on each point as that player counts them."""
        self.turn, self.dice, self.has_begun = 0, (0, 0), False

    def position_id(self) -> str:
        return notation.position_id(self.checkers[self.turn], self.checkers[1 - self.turn])

    def to_move(self) -> int:
        return self.turn if self.dice[0] else CHANCE

    def is_over(self) -> bool:
        return self.checkers[0][OFF] == CHECKERS or self.checkers[1][OFF] == CHECKERS

    def chances(self) -> Iterator[tuple[Any, float]]:
        yield from ROLLS if self.has_begun else _FIRST_ROLLS

    def steps(self, own: list[int], die: int, highest: int) -> Iterator[Step]:
        """Those that one die allows, from no point above `highest`."""
        other, last = self.checkers[1 - self.turn], BAR
        while last > OFF and not own[last]:
            last -= 1
        for source in range(min(last, highest), BAR - 1 if last == BAR else OFF, -1):
            target = source - die
            if not own[source]:
                continue
            if target > OFF:
                if other[BAR - target] < 2:
                    yield source, target
            elif last <= HOME and (target == OFF or source == last):
                yield source, OFF

    def _with_two_dice(self, own: list[int]) -> list[tuple[Step, ...]]:
        """Both dice must be played if they can be, and else the higher."""
        other, turns, seen = self.checkers[1 - self.turn], [], set()
        for first_die, second_die in (self.dice, (self.dice[1], self.dice[0])):
            for first in list(self.steps(own, first_die, BAR)):
                _shift(own, first, 1)
                for second in self.steps(own, second_die, BAR):
                    change = (
                        _DIGITS[first[1]]
                        - _DIGITS[first[0]]
                        + _DIGITS[second[1]]
                        - _DIGITS[second[0]]
                    )
                    hits = 0
                    for target in (first[1], second[1]):
                        hits |= (target != OFF and other[BAR - target] == 1) << target
                    if (change, hits) not in seen:
                        seen.add((change, hits))
                        turns.append((first, second))
                _shift(own, first, -1)
        for die in self.dice:
            turns = turns or [(step,) for step in self.steps(own, die, BAR)]  # type: ignore[misc]
        return turns  # type: ignore[return-value]

    def _with_doubles(
        self, own: list[int], made: tuple[Step, ...], turns: list[tuple[Step, ...]]
    ) -> None:
        """Steps go from ever lower points, so that no position is reached twice."""
        if turns and len(made) > len(turns[0]):
            turns.clear()
        if made and (not turns or len(made) == len(turns[0])):
            turns.append(made)
        if len(made) < 4:
            for step in list(self.steps(own, self.dice[0], made[-1][0] if made else BAR)):
                _shift(own, step, 1)
                self._with_doubles(own, (*made, step), turns)
                _shift(own, step, -1)

    def legal_moves(self) -> list[Any]:
        if not self.dice[0]:
            return [roll for roll, _ in self.chances()]
        own = self.checkers[self.turn][:]
        turns: list[tuple[Step, ...]] = []
        if self.dice[0] == self.dice[1]:
            self._with_doubles(own, (), turns)
        else:
            turns = self._with_two_dice(own)
        return turns or [()]

    def play(self, move: Any) -> None:
        if len(move) > 0 and isinstance(move[0], int):
            first, second = move
            self.turn = self.turn if self.has_begun else int(second > first)
            self.dice, self.has_begun = (max(first, second), min(first, second)), True
            return
        own, other = self.checkers[self.turn], self.checkers[1 - self.turn]
        for step in move:
            _shift(own, step, 1)
            if step[1] != OFF and other[BAR - step[1]]:
                _shift(other, (BAR - step[1], BAR), 1)
        self.turn, self.dice = 1 - self.turn, (0, 0)

    def utility(self, player: int) -> int:
        winner = 0 if self.checkers[0][OFF] == CHECKERS else 1
        loser = self.checkers[1 - winner]
        points = 1 if loser[OFF] else 3 if any(loser[BAR - HOME :]) else 2
        return points if player == winner else -points

    def _standing(self, player: int) -> tuple[int, float, float, float, int]:
        own, other = self.checkers[player], self.checkers[1 - player]
        pips, points, risk, rear = 0, 0.0, 0.0, BAR
        while rear > OFF and not other[rear]:
            rear -= 1
        closed = sum(other[point] > 1 for point in range(1, HOME + 1))
        for point in range(1, BAR):
            pips += point * own[point]
            if own[point] > 1 and point > BAR - rear:
                points += _POINT_WORTH[point]
            elif own[point] == 1:
                shots = sum(
                    _SHOTS[gap]
                    for gap in range(1, min(point, len(_SHOTS) - 1) + 1)
                    if other[BAR - point + gap]
                )
                risk += min(shots, 30) / 36 * ((BAR - point) / 12 + 0.3 * closed)
        risk *= 0.4 if player == self.turn else 1
        return (
            pips + BAR * own[BAR],
            points,
            risk,
            own[BAR] * (0.3 + closed * closed / 18),
            sum(own[BAR - 3 :]),
        )

    def features(self, player: int) -> Features:
        own, other = self._standing(player), self._standing(1 - player)
        tempo = _PIPS_A_ROLL / 2 * self.has_begun * (1 if player == self.turn else -1)
        return Features(
            race=(other[0] - own[0] + tempo) / math.sqrt(own[0] + other[0] + 1),
            points=own[1] - other[1],
            risk=own[2] - other[2],
            shut_out=own[3] - other[3],
            stragglers=own[4] - other[4],
            borne_off=self.checkers[player][OFF] - self.checkers[1 - player][OFF],
        )

    def active_inputs(self, player: int) -> Iterator[int]:
        return inputs.active(self.checkers, player, self.turn if self.has_begun else -1)

    def evaluate(self, player: int) -> float:
        """Squashed, so that no estimate is better than a sure win."""
        weights = self.feature_weights
        return math.tanh(
            sum(
                value * weight for value, weight in zip(self.features(player), weights, strict=True)
            )
        )

    def move_name(self, move: Any) -> str:
        if not self.dice[0]:
            return f"{move[0]}{move[1]}"
        return notation.turn_name(move, self.checkers[1 - self.turn])

    def read_move(self, text: str) -> Any:
        if not self.dice[0]:
            dice = notation.read_dice(text)
            return dice and (dice if not self.has_begun else (max(dice), min(dice)))
        return notation.read_turn(text, self.legal_moves(), self.checkers[1 - self.turn])

    def _orders(self, own: list[int], dice: tuple[int, ...]) -> Iterator[tuple[Step, ...]]:
        """Every order in which checkers can be moved, whole turn or not."""
        yield ()
        for die in sorted(set(dice)):
            left = dice[: dice.index(die)] + dice[dice.index(die) + 1 :]
            for step in list(self.steps(own, die, BAR)):
                after = own[:]
                _shift(after, step, 1)
                yield from ((step, *rest) for rest in self._orders(after, left))

    def _clicks(self) -> Iterator[tuple[Any, list[int | str]]]:
        other, dice = self.checkers[1 - self.turn], self.dice * (1 + (self.dice[0] == self.dice[1]))
        turns = {notation.effect(turn, other): turn for turn in self.legal_moves()}
        places: dict[int, int | str] = {
            point: BAR - 1 - point if self.turn else point - 1 for point in range(1, BAR)
        }
        places |= {BAR: "bar", OFF: "off"}
        for steps in self._orders(self.checkers[self.turn], dice):
            if steps and (turn := turns.get(notation.effect(steps, other))) is not None:
                yield turn, [places[point] for step in steps for point in step]

    def view(self) -> Points:
        """The board stays still, and its numbers are those of the player on roll."""
        first, second = self.checkers
        points = range(1, BAR)
        pips = [sum(point * count for point, count in enumerate(side)) for side in self.checkers]
        return Points(
            [(first[point], 0) if first[point] else (second[BAR - point], 1) for point in points],
            [str(BAR - point if self.turn else point) for point in points],
            bar=(first[BAR], second[BAR]),
            off=(first[OFF], second[OFF]),
            dice=self.dice * bool(self.dice[0]),
            colours=("white", "black"),
            clicks=self._clicks,
            caption=f"Pips: {pips[0]} to {pips[1]}",
        )


def _shift(checkers: list[int], step: Step, count: int) -> None:
    checkers[step[0]] -= count
    checkers[step[1]] += count
