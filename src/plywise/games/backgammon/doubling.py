"""Backgammon with the doubling cube: one game for money, or a match.

A player who may double first chooses `roll` or `double`. The answer is `take` or `drop`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from types import MappingProxyType
from typing import Any

from plywise.core.advice import Advice, Effort
from plywise.core.view import Points
from plywise.games.backgammon import notation
from plywise.games.backgammon.notation import CENTRE, HIGHEST_CUBE, LONGEST_MATCH, Standing
from plywise.games.backgammon.rules import Cubeless
from plywise.support.errors import FormatError
from plywise.support.options import switch, whole_number

ROLL, DOUBLE, TAKE, DROP = "roll", "double", "take", "drop"
PLAYING, DECIDING, ANSWERING, FINISHED = range(4)
_SPELLINGS = {
    **dict.fromkeys(("no double", "no redouble", "r"), ROLL),
    **dict.fromkeys(("doubles", "redouble"), DOUBLE),
    **dict.fromkeys(("takes", "accept"), TAKE),
    **dict.fromkeys(("drops", "pass", "passes", "reject"), DROP),
}


def _standing(position: str, match: Any, score: Any, crawford: Any, jacoby: Any) -> Standing:
    if not isinstance(score, tuple | list) or len(score) != 2:
        raise FormatError(f"score is each player's points, such as (3, 0), not {score!r:.40}.")
    match = whole_number("match", match, 0)
    first, second = (whole_number("score", each, 0) for each in score)
    is_due = (first == match - 1) != (second == match - 1)
    given = Standing(
        match=match,
        score=(first, second),
        is_crawford=is_due if crawford is None else switch("crawford", crawford),
        jacoby=switch("jacoby", jacoby),
    )
    own = notation.read_position(position).standing if position else None
    if own is not None and given != Standing():
        raise FormatError("This position has its own match and score, so give neither.")
    own = own or given
    if own.match > LONGEST_MATCH or own.cube << own.is_offered > HIGHEST_CUBE:
        raise FormatError(f"The limits are {LONGEST_MATCH} points and a cube of {HIGHEST_CUBE}.")
    if max(own.score) >= max(own.match, 1):
        raise FormatError(f"A score of {own.score} needs a match to more than {max(own.score)}.")
    if own.is_crawford and (own.match - 1 not in own.score or own.cube > 1):
        raise FormatError("In the Crawford game a player needs one point, and nobody doubles.")
    if own.match and own.jacoby:
        raise FormatError("The Jacoby rule is for money play, not for a match.")
    return own


class Doubling(Cubeless):
    """For money it pays the points won. A match pays 1 and -1."""

    utility_bounds = (-3 * HIGHEST_CUBE, 3 * HIGHEST_CUBE)
    utility_sum = 0
    named_weights = MappingProxyType({"linear": {}})
    preferred_method = "specialist"

    def __init__(
        self,
        position: str = "",
        cube: bool | None = True,
        match: int = 0,
        score: tuple[int, int] = (0, 0),
        crawford: bool | None = None,
        jacoby: bool = False,
    ) -> None:
        super().__init__(position)
        if cube is not None and not switch("cube", cube):
            raise FormatError("For a game without the cube, load backgammon anew.")
        own = _standing(str(position).strip(), match, score, crawford, jacoby)
        self.match, self.score, self.jacoby = own.match, list(own.score), own.jacoby
        self.cube, self.owner, self.is_crawford = own.cube, own.owner, own.is_crawford
        self.last_won = 0
        """The points of the last game to end, for the first player."""
        self.phase = (
            DECIDING if self.has_begun and not self.dice[0] and self.may_double() else PLAYING
        )
        if own.is_offered and self.phase != DECIDING:
            raise FormatError("In this position the player who has doubled had no right to.")
        self.phase = ANSWERING if own.is_offered else self.phase
        if Cubeless.is_over(self):
            raise FormatError("In this position the game is already over.")

    def may_double(self) -> bool:
        """Not where the cube is already enough to win the match."""
        is_live = self.match == 0 or self.score[self.turn] + self.cube < self.match
        is_free = self.owner != 1 - self.turn and self.cube < HIGHEST_CUBE
        return is_live and is_free and not self.is_crawford

    def to_move(self) -> int:
        if self.phase == PLAYING:
            return Cubeless.to_move(self)
        return 1 - self.turn if self.phase == ANSWERING else self.turn

    def is_over(self) -> bool:
        return self.phase == FINISHED

    def legal_moves(self) -> list[Any]:
        if self.phase == PLAYING:
            return Cubeless.legal_moves(self)
        return [TAKE, DROP] if self.phase == ANSWERING else [ROLL, DOUBLE]

    def _win(self, player: int, points: int) -> None:
        was_close = max(self.score) == self.match - 1
        self.score[player] += points
        self.last_won = -points if player else points
        if self.score[player] >= self.match:
            self.phase = FINISHED
            return
        self.set_up()
        self.cube, self.owner, self.phase = 1, CENTRE, PLAYING
        self.is_crawford = not was_close and self.score[player] == self.match - 1

    def play(self, move: Any) -> None:
        if not isinstance(move, str):
            Cubeless.play(self, move)
            if Cubeless.is_over(self):
                is_plain = self.jacoby and self.owner == CENTRE
                self._win(
                    1 - self.turn, self.cube * (1 if is_plain else abs(Cubeless.utility(self, 0)))
                )
            elif not self.dice[0] and self.may_double():
                self.phase = DECIDING
        elif move == DROP:
            self._win(self.turn, self.cube)
        elif move == TAKE:
            self.cube, self.owner, self.phase = 2 * self.cube, 1 - self.turn, PLAYING
        else:
            self.phase = ANSWERING if move == DOUBLE else PLAYING

    def utility(self, player: int) -> int:
        won = max(min(self.last_won, 1), -1) if self.match else self.last_won
        return -won if player else won

    def evaluate(self, player: int) -> float:
        """Only for a method that is named. It takes the cube to be dead."""
        points = self.cube * Cubeless.evaluate(self, player)
        lead = self.score[player] - self.score[1 - player]
        return math.tanh((lead + points) / math.sqrt(2 * self.match)) if self.match else points

    def standing(self) -> Standing:
        first, second = self.score
        own = Standing(self.cube, self.owner, self.phase == ANSWERING, self.match, (first, second))
        return own._replace(is_crawford=self.is_crawford, jacoby=self.jacoby)

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        from plywise.games.backgammon import cubeful

        plain = Cubeless()
        plain.checkers = [list(each) for each in self.checkers]
        plain.turn, plain.dice, plain.has_begun = self.turn, self.dice, self.has_begun
        choices = self.legal_moves() if self.phase != PLAYING else ()
        return cubeful.advise(plain, self.standing(), choices, effort)

    def move_name(self, move: Any) -> str:
        return move if isinstance(move, str) else Cubeless.move_name(self, move)

    def read_move(self, text: str) -> Any:
        if self.phase == PLAYING:
            return Cubeless.read_move(self, text)
        word = " ".join(text.lower().split())
        return next(
            (each for each in self.legal_moves() if each == _SPELLINGS.get(word, word)), None
        )

    def _news(self) -> Iterator[str]:
        if self.match:
            crawford = ", the Crawford game" * self.is_crawford
            yield f"Score: {self.score[0]} to {self.score[1]} of {self.match}{crawford}"
        if self.last_won and not self.has_begun:
            yield f"Player {1 + (self.last_won < 0)} won {abs(self.last_won)} in the last game"
        if self.phase == ANSWERING:
            yield f"Player {self.turn + 1} doubles to {2 * self.cube}"

    def view(self) -> Points:
        plain, owner = Cubeless.view(self), None if self.owner == CENTRE else self.owner
        return replace(
            plain,
            cube=None if self.is_crawford else (self.cube, owner),
            caption=". ".join([plain.caption, *self._news()]),
            clicks=plain.clicks if self.phase == PLAYING and self.dice[0] else lambda: (),
        )
