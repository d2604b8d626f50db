"""Reversi (Othello). Moves are squares such as `"d3"`, and `"pass"`.

Each player's discs are one int, with a1 as bit 0, b1 as bit 1, and so on by rows.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from string import ascii_lowercase
from types import MappingProxyType

from plywise.core.game import Game
from plywise.core.view import Grid, Piece
from plywise.games import reversi_evaluation as evaluation
from plywise.games.setting_up import play_named
from plywise.games.shipped import NETWORKS
from plywise.support.errors import FormatError
from plywise.support.limits import MASK_BITS
from plywise.support.options import whole_number
from plywise.support.text import split_moves

PASS = "pass"
MARKS = "XO"
_OWNERS = {"X": 0, "B": 0, "*": 0, "O": 1, "W": 1, "-": None, ".": None}
_PASSES = ("pa", "ps", "--")
"""As Edax, NBoard and others write it."""
_NETWORK = NETWORKS / "reversi.plywise"
_SIZES = (4, 6, 8, 10)
_REPLY, _CORNER, _ODD_REGION, _OPENING = 16, 8, 4, 2
"""What each counts for in a move's priority."""
_LAST_SQUARES, _STABILITY_SQUARES = 5, 8
"""In the last few squares, knowledge costs more than it saves."""


@functools.cache
def _rays(size: int, square: int) -> tuple[tuple[int, ...], ...]:
    """The squares in each direction from one: those that lead to higher bits, and to lower."""

    def ray(down: int, across: int) -> int:
        cells = ((square // size + n * down, square % size + n * across) for n in range(1, size))
        return sum(1 << r * size + c for r, c in cells if 0 <= r < size and 0 <= c < size)

    ways = (0, 1), (1, -1), (1, 0), (1, 1)
    return tuple(tuple(ray(sign * r, sign * c) for r, c in ways) for sign in (1, -1))


class Reversi(Game):
    """Flank discs to flip them. The payoff is the margin in discs, with empty squares going to the
    winner.

    `position` is the squares from a1 by rows (X black, O white, - empty) and then the side to
    move, or else the moves played, such as `f5d6c3`.
    """

    feature_weights = evaluation.HAND_SET
    named_weights = MappingProxyType({"default": _NETWORK, "ntuple": _NETWORK, "linear": {}})

    def __init__(self, size: int = 8, position: str = "") -> None:
        self.size = size = whole_number("size", size, 0)
        if size not in _SIZES:
            raise FormatError(f"size must be one of {_SIZES}, not {size}.")
        area = size * size
        self.utility_bounds, self.utility_sum = (-area, area), 0
        self.names = tuple(f"{ascii_lowercase[n % size]}{n // size + 1}" for n in range(area))
        self.bits = {name: 1 << square for square, name in enumerate(self.names)} | {PASS: 0}
        self.squares = {name: square for square, name in enumerate((*self.names, PASS))}
        self.rays = (*(_rays(size, square) for square in range(area)), ((0,) * 4, (0,) * 4))
        self.board = (1 << area) - 1
        first_column = sum(1 << row * size for row in range(size))
        self.inner_columns = self.board & ~first_column & ~(first_column << size - 1)
        self.inner_rows = self.board >> 2 * size << size
        self.rim = self.board & ~(self.inner_columns & self.inner_rows)
        self.corners = sum(1 << square for square in (0, size - 1, area - size, area - 1))
        self.corner_cells = evaluation.corner_cells(size)
        self.input_shape = 2, size, size
        self.estimate_error = 6 if size == 8 else None
        self.steps = (1, size - 1, size, size + 1)
        top_left = (size // 2 - 1) * (size + 1)
        quarters = [(2 * n // area, 2 * (n % size) // size) for n in range(area)]
        self.quadrants = tuple(
            sum(1 << n for n in range(area) if quarters[n] == q) for q in quarters
        )
        self.own = 1 << top_left + 1 | 1 << top_left + size
        self.other = 1 << top_left | 1 << top_left + size + 1
        """The discs of the side to move, and the opponent's."""
        self.options = self.targets(self.own, self.other)
        self.turn = 0
        self._set_up(str(position))

    def _set_up(self, position: str) -> None:
        letters = re.sub(r"[\s/|,]", "", position.partition(";")[0]).upper()
        if letters and set(letters) <= _OWNERS.keys():
            *squares, side = (_OWNERS[letter] for letter in letters)
            if len(squares) != self.size**2 or side is None:
                raise FormatError(
                    f"A position has {self.size**2} squares and then X or O to move, "
                    f"but this has {len(letters)} characters, ending in {letters[-1]}."
                )
            self.own, self.other = (
                sum(1 << n for n, owner in enumerate(squares) if owner == p)
                for p in (side, 1 - side)
            )
            self.turn, self.options = side, self.targets(self.own, self.other)
            return
        for number, move in enumerate(
            split_moves(re.sub(r"[/|]", "", position), r"pass|pa|ps|--|[a-z]\d+"), 1
        ):
            move = PASS if move in _PASSES else move
            if move != PASS and not self.is_over() and list(self.legal_moves()) == [PASS]:
                self.play(PASS)  # Transcripts leave passes out.
            play_named(self, move, number)

    @property
    def discs(self) -> tuple[int, int]:
        """Each player's."""
        return (self.other, self.own) if self.turn else (self.own, self.other)

    def to_move(self) -> int:
        return self.turn

    def read_move(self, text: str) -> str | None:
        return PASS if text.strip().lower() in _PASSES and PASS in self.legal_moves() else None

    def runs(self, start: int, other: int, step: int) -> tuple[int, int]:
        """The opponent's discs in unbroken lines from `start`, up the board and down it."""
        # A flanked disc is never in an outer column, unless the line runs along it. So none wraps.
        flankable = other if step == self.size else other & self.inner_columns
        up, down = flankable & start << step, flankable & start >> step
        up, down = up | flankable & up << step, down | flankable & down >> step
        pairs = flankable & flankable << step
        for _ in range((self.size - 3) // 2):
            up, down = up | pairs & up << 2 * step, down | pairs >> step & down >> 2 * step
        return up, down

    def targets(self, own: int, other: int) -> int:
        squares = 0
        for step in self.steps:
            up, down = self.runs(own, other, step)
            squares |= up << step & self.board | down >> step
        return squares & ~(own | other)

    def is_over(self) -> bool:
        return not self.options and not self.targets(self.other, self.own)

    def named(self, squares: int) -> Iterator[str]:
        while squares:
            yield self.names[(squares & -squares).bit_length() - 1]
            squares &= squares - 1

    def legal_moves(self) -> Iterator[str]:
        if not self.options:
            yield PASS
        yield from self.named(self.options)

    def flips(self, square: int, own: int, other: int) -> int:
        """Along each ray, the first square that is not the opponent's must be one's own."""
        (ups, downs), gaps, flipped = self.rays[square], self.board ^ other, 0
        for ray in ups:
            end = ray & gaps & -(ray & gaps) & own
            flipped |= ray & end - (end != 0)
        for ray in downs:
            end = 1 << ((ray & gaps) >> 1).bit_length() & ray & own
            flipped |= ray & -2 * end
        return flipped

    def play(self, move: str) -> None:
        disc, flipped = self.bits[move], self.flips(self.squares[move], self.own, self.other)
        self.own, self.other = self.other ^ flipped, self.own | flipped | disc
        self.options = self.targets(self.own, self.other)
        self.turn ^= 1

    def key(self) -> tuple[int, int, int]:
        return self.own, self.other, self.turn

    def utility(self, player: int) -> int:
        return self.margin(self.discs[player].bit_count(), self.discs[1 - player].bit_count())

    def diagonal_neighbours(self, squares: int) -> int:
        sideways = self.sideways(squares)
        return sideways << self.size & self.board | sideways >> self.size

    def sideways(self, squares: int) -> int:
        inner = squares & self.inner_columns
        outer = squares ^ inner
        return inner << 1 & self.board | inner >> 1 | (outer << 1 | outer >> 1) & self.inner_columns

    def neighbours(self, squares: int) -> int:
        """With the squares themselves."""
        wide = self.sideways(squares) | squares
        return wide | wide << self.size & self.board | wide >> self.size

    def sparse_features(self, player: int) -> Iterator[tuple[int, float]]:
        return evaluation.sparse_features(self, player)

    @property
    def input_tuples(self) -> tuple[tuple[tuple[int, ...], ...], ...]:  # type: ignore[override]
        return evaluation.tuples(self.size)

    def input_masks(self, player: int) -> Iterator[int]:
        own, other = (self.own, self.other) if player == self.turn else (self.other, self.own)
        for first in range(0, 2 * self.size * self.size, MASK_BITS):
            yield (own | other << self.size * self.size) >> first & (1 << MASK_BITS) - 1

    def move_priority(self, move: str) -> int:
        """Leave the opponent few replies, and take corners and the last square of a region."""
        disc, empty = self.bits[move], self.board ^ (self.own | self.other)
        is_odd = (empty & self.quadrants[max(disc.bit_length() - 1, 0)]).bit_count() & 1
        worth = _ODD_REGION * is_odd + _CORNER * (disc & self.corners != 0)
        if empty.bit_count() < _LAST_SQUARES:
            return worth
        flipped = self.flips(self.squares[move], self.own, self.other)
        own, other, empty = self.own | flipped | disc, self.other ^ flipped, empty ^ disc
        replies = self.targets(other, own)
        worth -= _CORNER * (disc & self.diagonal_neighbours(self.corners & empty) != 0)
        worth -= _OPENING * (self.neighbours(own) & empty).bit_count()
        return worth - _REPLY * (replies.bit_count() + (replies & self.corners).bit_count())

    def stable(self, discs: int, exposed: tuple[int, ...]) -> int:
        """Discs that never flip: along each line they are safe, or beside a stable one."""
        found, before = 0, -1
        while found != before:
            before, found = found, discs
            for step, flankable in zip(self.steps, exposed, strict=True):
                found &= ~flankable | before << step & self.board | before >> step
        return found

    def exposed(self, step: int) -> int:
        """The discs with squares on both sides along this line, of which some are empty."""
        taken = self.own | self.other
        up, down = self.runs(self.board ^ taken, taken, step)
        return (up | down) & (self.board if step == 1 else self.inner_rows)

    def margin(self, own: int, other: int) -> int:
        area = self.size * self.size
        return 0 if own == other else area - 2 * other if own > other else 2 * own - area

    def with_one_left(self, square: int, own: int, other: int) -> int:
        """The margin at the end, for the side to move."""
        area, count = self.size * self.size, own.bit_count()
        if flipped := self.flips(square, own, other):
            return 2 * (count + flipped.bit_count() + 1) - area
        if flipped := self.flips(square, other, own):
            return 2 * (count - flipped.bit_count()) - area
        return self.margin(count, area - 1 - count)

    def with_two_left(self) -> int:
        """The same. The side to move must be able to."""
        empty, best = self.board ^ (self.own | self.other), -self.size * self.size
        left = self.options
        while left:
            disc, left = left & -left, left & left - 1
            flipped = self.flips(disc.bit_length() - 1, self.own, self.other)
            last, own = (empty ^ disc).bit_length() - 1, self.own | flipped | disc
            best = max(best, -self.with_one_left(last, self.other ^ flipped, own))
        return best

    def value_bounds(self) -> tuple[int, int]:
        area, taken = self.size * self.size, self.own | self.other
        if area - taken.bit_count() == 2 and self.options:
            return (value := self.with_two_left()), value
        if area - taken.bit_count() <= _STABILITY_SQUARES or not taken & self.corners:
            return -area, area
        across, rising, upright, falling = self.steps
        exposed = (
            self.exposed(across),
            self.exposed(rising),
            self.exposed(upright),
            self.exposed(falling),
        )
        own, other = self.stable(self.own, exposed), self.stable(self.other, exposed)
        return 2 * own.bit_count() - area, area - 2 * other.bit_count()

    def noisy_moves(self) -> Iterator[str]:
        """Taking a corner swings the estimate as a capture does in chess."""
        return self.named(self.options & self.corners)

    def view(self) -> Grid:
        def piece(square: int) -> Piece | None:
            owners = [player for player in (0, 1) if self.discs[player] >> square & 1]
            return Piece(MARKS[owners[0]], owners[0]) if owners else None

        sides = range(self.size)
        return Grid(
            [[piece(row * self.size + column) for column in sides] for row in sides],
            column_labels=ascii_lowercase[: self.size],
            row_labels=[str(row + 1) for row in sides],
            style="felt",
            discs=True,
            colours=("black", "white"),
            caption=f"Black (X) {self.discs[0].bit_count()}, White (O) {self.discs[1].bit_count()}",
        )
