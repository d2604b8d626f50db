"""Go with what Monte Carlo search needs to know of it: playouts, and which moves look good."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from plywise.core.history import past_of
from plywise.core.records import source_of
from plywise.core.view import Grid
from plywise.games.go import scoring
from plywise.games.go.inputs import Described
from plywise.games.go.rules import COLOURS, PASS
from plywise.games.shipped import NETWORKS

_LARGEST_SACRIFICE = 5
"""Filling a bigger eye space than this kills nothing, and would spoil a seki."""
_LAPSES = 10
"""A playout ignores each piece of knowledge one time in this many, for variety."""
_CHOICE_BITS = 16
_SMALLEST_GUIDED, _MOST_GUIDED_KOMI = 7, 11
_POINTLESS = -10
_SELF_ATARI = -6
_TACTICS = 6
_SHAPE = 3
_CLOSE = 2
_NEAR = 2
_FIRST_LINE = -6
_SECOND_LINE = -3


def _one_of(points: int, random: int) -> int:
    for _ in range((random & (1 << _CHOICE_BITS) - 1) * points.bit_count() >> _CHOICE_BITS):
        points &= points - 1
    return points & -points


class Go(Described):
    """Surround more of the board. To a search, stones left at the end count as alive.

    `komi` is 7.5, or 0.5 with a `handicap`. `ko` is positional or situational superko, or simple.
    `position` is the moves played. `black` and `white` are stones to start with, and `first` is
    the colour to move. `suicide` lets a move take its own stones off.
    """

    preferred_method = "mcts"

    @property
    def named_weights(self) -> dict[str, Path]:  # type: ignore[override]
        """On a small board, or far from any komi that it has met, playouts do better alone."""
        named = {"alphazero": NETWORKS / "go-9x9.plywise", "convolutional": NETWORKS / "go.plywise"}
        is_suited = self.size >= _SMALLEST_GUIDED and abs(self.komi) <= _MOST_GUIDED_KOMI
        return named | ({"default": named["convolutional"]} if is_suited else {})

    def answers_to_atari(self, last: int, legal: int) -> int:
        """Capture the last stone, or save what it threatens: by a capture, or else by running."""
        weak, prey = self.own & self.in_atari, self.other & self.in_atari
        threatened = self.chains(self.beside(last) & weak, weak)
        exits = self.beside(threatened)
        answers = self.beside(self.chains((last | exits) & prey, prey)) & legal
        exits &= legal
        while exits:
            answers |= 0 if self.sacrificed(exits & -exits) else exits & -exits
            exits &= exits - 1
        return answers

    def shapes_among(self, points: int) -> int:
        found = 0
        while points:
            stone = points & -points
            if self.has_shape(stone.bit_length() - 1) and not self.sacrificed(stone):
                found |= stone
            points ^= stone
        return found

    def playout_move(self, random: int) -> str:
        """Answer an atari, else make shape by the last move, else capture, else play anywhere."""
        legal = self.legal_points()
        last = 1 << self.last & self.board
        lapse = (random >> _CHOICE_BITS) % _LAPSES
        urgent = 0
        if lapse != 0 and (last | self.beside(last)) & self.in_atari:
            urgent = self.answers_to_atari(last, legal)
        if lapse != 1 and not urgent:
            urgent = self.shapes_among(self.around(last) & legal)
        if lapse > 4 and not urgent:
            urgent = self.beside(self.other & self.in_atari) & legal
        if urgent:
            return self.names[_one_of(urgent, random).bit_length() - 1]
        points, last_resort = legal & ~self.eyes(), 0
        while points:
            stone = _one_of(points, random)
            lost = self.sacrificed(stone)
            if lost == 0 or (lost == 1 and lapse % 2 == 0):
                return self.names[stone.bit_length() - 1]
            last_resort = stone if lost <= _LARGEST_SACRIFICE else last_resort
            points ^= stone
        return self.names[last_resort.bit_length() - 1] if last_resort else PASS

    def move_priority(self, move: str) -> int:
        stone, last = 1 << self.points[move] & self.board, 1 << self.last & self.board
        if not stone or stone & self.eyes():
            return _POINTLESS
        if self.sacrificed(stone):
            return _SELF_ATARI
        worth = _TACTICS * (self.beside(stone) & self.in_atari != 0) + _SHAPE * self.has_shape(
            self.points[move]
        )
        close = self.around(stone)
        near = self.beside(close)
        worth += _CLOSE * (close & last != 0) + _NEAR * (near & last != 0)
        if self.size > 5 and not near & (self.own | self.other):
            rim = self.beside(self.margin)
            worth += _FIRST_LINE if stone & rim else _SECOND_LINE if close & rim else 0
        return worth

    def stones_by_colour(self) -> dict[str, list[str]]:
        return {
            colour: list(self.named(own)) for colour, own in zip(COLOURS, self.stones, strict=True)
        }

    def agreed_payoffs(self) -> tuple[int, int]:
        lead = scoring.judged(self).lead
        return (lead > 0) - (lead < 0), (lead < 0) - (lead > 0)

    def view(self) -> Grid:
        board, source = super().view(), source_of(self, "sgf")
        if source and source.result != "*" and len(past_of(self).moves) == source.plies:
            return replace(board, caption=f"{board.caption}. Result: {source.result}, as recorded")
        if not self.is_over():
            return board
        count = scoring.judged(self)
        dead = count.dead.bit_count()
        taken = f", with {dead} dead stone{'s' * (dead > 1)}" if dead else ""
        return replace(board, caption=f"{board.caption}. Result: {count.result}{taken}")

    def gtp_setup(self) -> list[str]:
        """The commands that give an outside engine this position."""
        plays = [
            f"play {colour} {name}"
            for colour, names in self.stones_by_colour().items()
            for name in names
        ]
        return [f"boardsize {self.size}", "clear_board", f"komi {self.komi:g}", *plays]
