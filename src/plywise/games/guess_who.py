"""Guess Who, with 24 robots."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterator
from fractions import Fraction
from typing import Self

from plywise.core.advice import Advice, Effort
from plywise.core.game import CHANCE, Game
from plywise.core.hiding import copy_to_resample
from plywise.core.view import Cards, Piece
from plywise.support.errors import FormatError
from plywise.support.options import whole_number

ROBOTS = {
    "Axle": ("red", "wheels", "aerial"),
    "Bolt": ("blue", "legs", "lamp"),
    "Cog": ("green", "tracks", "claws"),
    "Dial": ("purple", "wheels", "lamp"),
    "Ember": ("red", "legs", "claws"),
    "Flux": ("blue", "tracks", "aerial"),
    "Gizmo": ("green", "wheels", "lamp"),
    "Hinge": ("purple", "legs", "aerial"),
    "Ion": ("red", "tracks", "lamp"),
    "Joule": ("blue", "wheels", "claws"),
    "Knob": ("green", "legs", "aerial"),
    "Lever": ("purple", "tracks", "claws"),
    "Mesh": ("red", "wheels", "claws"),
    "Nut": ("blue", "legs", "aerial"),
    "Ohm": ("green", "tracks", "lamp"),
    "Piston": ("purple", "wheels", "aerial"),
    "Quartz": ("red", "legs", "lamp"),
    "Rivet": ("blue", "tracks", "claws"),
    "Spark": ("green", "wheels", "aerial"),
    "Torque": ("purple", "legs", "claws"),
    "Unit": ("red", "tracks", "aerial"),
    "Valve": ("blue", "wheels", "lamp"),
    "Widget": ("green", "legs", "claws"),
    "Zinc": ("purple", "tracks", "lamp"),
}
NAMES = tuple(ROBOTS)
_COLOURS, _ACROSS = ("blue", "red", "green", "purple"), 8
QUESTIONS = (
    {
        trait: sum(1 << number for number, own in enumerate(ROBOTS.values()) if trait in own)
        for kind in zip(*ROBOTS.values(), strict=True)
        for trait in kind
    }
    | {name: 1 << number for number, name in enumerate(NAMES)}
    | {f"before {name}": (1 << number) - 1 for number, name in enumerate(NAMES) if number}
)
"""The robots of which each is true. With the alphabet, any number of them can be split off."""
_ASKED = tuple(QUESTIONS)


@functools.cache
def _winning_chance(own: int, other: int) -> Fraction:
    """The mover's, when each has so many candidates left."""
    return max(_chance_by_asking(own, other, part) for part in range(1, own // 2 + 1))


def _chance_by_asking(own: int, other: int, part: int) -> Fraction:
    return sum(
        (
            Fraction(left, own) * (1 if left == 1 else 1 - _winning_chance(other, left))
            for left in (part, own - part)
        ),
        Fraction(),
    )


class GuessWho(Game):
    """Ask about a trait, a name, or the names before one. Narrow it down to one robot to win."""

    utility_bounds = (-1, 1)
    utility_sum = 0

    def __init__(self, characters: int = len(NAMES)) -> None:
        if (characters := whole_number("characters", characters, 2)) > len(NAMES):
            raise FormatError(f"There are only {len(NAMES)} characters.")
        self.characters = characters
        self.secrets: list[int] = []
        self.candidates = [(1 << characters) - 1] * 2
        """Those that each player has not yet ruled out."""
        self.turn = 0

    def to_move(self) -> int:
        return CHANCE if len(self.secrets) < 2 else self.turn

    def is_over(self) -> bool:
        return self.candidates[1 - self.turn].bit_count() == 1

    def legal_moves(self) -> list[str]:
        if len(self.secrets) < 2:
            return [NAMES[number] for number in range(self.characters)]
        left = self.candidates[self.turn]
        return [question for question in _ASKED if 0 != QUESTIONS[question] & left != left]

    def _is_true(self, question: str) -> bool:
        return bool(QUESTIONS[question] >> self.secrets[1 - self.turn] & 1)

    def play(self, move: str) -> None:
        if len(self.secrets) < 2:
            self.secrets.append(QUESTIONS[move].bit_length() - 1)
            return
        self.candidates[self.turn] &= QUESTIONS[move] if self._is_true(move) else ~QUESTIONS[move]
        self.turn = 1 - self.turn

    def utility(self, player: int) -> int:
        return -1 if player == self.turn else 1

    def observe(self, player: int) -> tuple[int, int, int]:
        own = self.secrets[player] if player < len(self.secrets) else -1
        return own, self.candidates[0], self.candidates[1]

    def resample(self, player: int, rng: random.Random) -> Self:
        world = copy_to_resample(self, player, rng)
        if 1 - player < len(world.secrets):
            left = world.candidates[player]
            world.secrets[1 - player] = rng.choice([n for n in range(len(NAMES)) if left >> n & 1])
        return world

    def specialist(self, effort: Effort) -> Iterator[Advice]:
        """Only the counts matter. Whoever is behind gambles on an uneven split."""
        own, other = (self.candidates[seat].bit_count() for seat in (self.turn, 1 - self.turn))
        value = float(2 * _winning_chance(own, other) - 1)
        values = (-value, value) if self.turn else (value, -value)
        if self.to_move() == CHANCE:
            yield Advice(None, values, nodes=1, proven=True)
            return
        left = self.candidates[self.turn]
        worth = {
            move: float(2 * _chance_by_asking(own, other, (QUESTIONS[move] & left).bit_count()) - 1)
            for move in self.legal_moves()
        }
        yield Advice(max(worth, key=worth.__getitem__), values, worth, len(worth), proven=True)

    def announce(self, move: str, player: int) -> str:
        return (
            "" if self.to_move() == CHANCE else f"{move}? {'Yes' if self._is_true(move) else 'No'}"
        )

    def read_move(self, text: str) -> str | None:
        wanted = " ".join(text.replace("?", " ").lower().split())
        return next((question for question in _ASKED if question.lower() == wanted), None)

    def view(self, player: int | None = None) -> Cards:
        def card(number: int) -> Piece:
            traits = ROBOTS[NAMES[number]]
            return Piece(NAMES[number], _COLOURS.index(traits[0]), note=", ".join(traits))

        seat = self.turn if player is None else player
        left = [number for number in range(len(NAMES)) if self.candidates[seat] >> number & 1]
        rows = [list(map(card, left[at : at + _ACROSS])) for at in range(0, len(left), _ACROSS)]
        known = [n for n in range(len(self.secrets)) if player in (None, n) or self.is_over()]
        secrets = [f"Player {n + 1}'s robot is {NAMES[self.secrets[n]]}." for n in known]
        other = self.candidates[1 - seat].bit_count()
        return Cards(
            rows,
            caption=" ".join([*secrets, f"Player {2 - seat} has {other} left to choose from."]),
            clicks=lambda: [(NAMES[n], [divmod(at, _ACROSS)]) for at, n in enumerate(left)],
        )
