"""Gomoku, and every other m,n,k game. Moves are points such as `"h8"`, with a1 at the bottom left.

Each player's stones are one int, by rows, with a spare bit after each so that no line wraps round.
A window is `k` points in a line, known by its first.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from string import ascii_lowercase

from plywise.core.game import Game
from plywise.core.view import Grid, Piece
from plywise.games.setting_up import play_all
from plywise.games.shipped import BOOKS
from plywise.support.errors import FormatError, unknown
from plywise.support.options import whole_number
from plywise.support.text import split_moves

MARKS = "XO"
_RULES = {"freestyle": False, "exact": True}
_SMALL_AREA = 64
"""Up to here whole games can be solved, so symmetry and proofs of a draw are worth their cost."""


class Gomoku(Game):
    """Make `k` in a line. With `rule="exact"`, a longer line does not win.

    `position` is the points played, such as `h8 h9 i8`.
    """

    utility_bounds = (-1, 1)
    utility_sum = 0

    def __init__(
        self,
        width: int = 15,
        height: int = 15,
        k: int = 5,
        rule: str = "freestyle",
        position: str = "",
    ) -> None:
        self.width, self.height = whole_number("width", width, 1), whole_number("height", height, 1)
        self.k = whole_number("k", k, 1)
        if max(self.width, self.height, self.k) > len(ascii_lowercase):
            raise FormatError(f"width, height and k can be at most {len(ascii_lowercase)}.")
        if str(rule).lower() not in _RULES:
            raise unknown("rule", rule, _RULES)
        self.is_exact = _RULES[str(rule).lower()]
        self.stride = self.width + 1
        self.steps = (1, self.stride, self.stride - 1, self.stride + 1)
        places = [divmod(point, self.stride) for point in range(self.stride * self.height)]
        self.names = tuple(
            f"{ascii_lowercase[column % self.width]}{row + 1}" for row, column in places
        )
        self.points = {name: n for n, name in enumerate(self.names) if n % self.stride < self.width}
        self.board = sum(1 << point for point in self.points.values())
        self.first_windows = tuple(
            sum(1 << place * step for place in range(self.k)) % (1 << len(places))
            for step in self.steps
        )
        self.is_small = self.width * self.height <= _SMALL_AREA
        self.images = tuple(self._images_of(*place) for place in places) if self.is_small else ()
        self.stones = [0, 0]
        self.is_won = False
        self.turn = 0
        play_all(self, split_moves(str(position), r"[a-z]\d+"))

    def _images_of(self, row: int, column: int) -> tuple[int, ...]:
        """A point's bit under each of eight symmetries. An oblong has four, which come twice."""
        column %= self.width
        flips = [
            (r, c) for r in (row, self.height - 1 - row) for c in (column, self.width - 1 - column)
        ]
        turns = [(c, r) for r, c in flips] if self.width == self.height else flips
        return tuple(1 << r * self.stride + c for r, c in flips + turns)

    def to_move(self) -> int:
        return self.turn

    def empty(self) -> int:
        return self.board ^ (self.stones[0] | self.stones[1])

    def is_over(self) -> bool:
        return self.is_won or not self.empty()

    def named(self, points: int) -> Iterator[str]:
        while points:
            yield self.names[(points & -points).bit_length() - 1]
            points &= points - 1

    def legal_moves(self) -> Iterator[str]:
        return self.named(self.empty())

    def play(self, move: str) -> None:
        own = self.stones[self.turn] = self.stones[self.turn] | 1 << self.points[move]
        for step in self.steps:
            full = self.unhemmed(own, step)
            for place in range(self.k):
                full &= own >> place * step
            self.is_won |= full != 0
        self.turn = 1 - self.turn

    def utility(self, player: int) -> int:
        return 0 if not self.is_won else -1 if player == self.turn else 1

    def unhemmed(self, own: int, step: int) -> int:
        """The windows that no stone of one's own would make too long."""
        if not self.is_exact:
            return self.board
        return self.board & ~(own << step & self.board | own >> self.k * step)

    def windows(self, player: int, step: int) -> tuple[int, int, int]:
        """Those with none of the opponent's stones, and one, two and three points still empty."""
        own, empty = self.stones[player], self.empty()
        none, one, two, three = self.unhemmed(own, step), 0, 0, 0
        for place in range(self.k):
            stone, gap = own >> place * step, empty >> place * step
            three = three & stone | two & gap
            two = two & stone | one & gap
            one = one & stone | none & gap
            none &= stone
        return one, two, three

    def gaps(self, windows: int, step: int) -> int:
        """The empty points of these windows."""
        points = 0
        for place in range(self.k if windows else 0):
            points |= windows << place * step & self.board
        return points & self.empty()

    def through(self, point: int, step: int) -> int:
        """The windows that hold the point with this bit."""
        windows = 0
        for place in range(self.k):
            windows |= point >> place * step
        return windows

    def threats(self, player: int) -> tuple[int, int, int]:
        """The points that win, those that threaten to, and those that stop all double threats."""
        wins = fours = 0
        twos = []
        for step in self.steps:
            one, two, _ = self.windows(player, step)
            wins, fours = wins | self.gaps(one, step), fours | self.gaps(two, step)
            twos.append(two)
        defences, left = self.board, 0 if wins else fours
        while left:
            point, left = left & -left, left & left - 1
            involved = 0
            for two, step in zip(twos, self.steps, strict=True):
                involved |= self.gaps(two & self.through(point, step), step)
            if involved.bit_count() > 2:
                defences &= involved
        return wins, fours, defences

    def open_windows(self, player: int, step: int) -> int:
        free = self.board ^ self.stones[1 - player]
        windows = self.unhemmed(self.stones[player], step)
        for place in range(self.k):
            windows &= free >> place * step
        return windows

    def potential(self, player: int, through: int) -> int:
        """The sum of 2 ** stones, over the player's open windows that hold one of these points."""
        total = 0
        for step, line in zip(self.steps, self.first_windows, strict=True):
            windows = self.open_windows(player, step) & self.through(through, step)
            while windows:
                start = (windows & -windows).bit_length() - 1
                total += 1 << (self.stones[player] >> start & line).bit_count()
                windows &= windows - 1
        return total

    def move_priority(self, move: str) -> int:
        point = 1 << self.points[move]
        return self.potential(0, point) + self.potential(1, point)

    def value_bounds(self) -> tuple[tuple[int, int], tuple[int, int]]:
        wins, fours, defences = self.threats(self.turn)
        if wins:
            return (1, 1), (1, 1)
        their_wins, their_fours, _ = self.threats(1 - self.turn)
        if their_wins & their_wins - 1:
            return (-1, 2), (-1, 2)
        if defences != self.board and not their_wins:
            return (1, 3), (1, 3)
        low, high = (-1, 4 if their_fours or their_wins else 6), (1, 3 if fours else 5)
        if self.is_small:
            # Erdős and Selfridge: below these sums, taking the weightiest point blocks every line.
            if self.potential(self.turn, self.board) < 1 << self.k - 1:
                high = 0, 0
            if self.potential(1 - self.turn, self.board) < 1 << self.k:
                low = 0, 0
        return low, high

    def sufficient_points(self) -> int:
        wins, fours, _ = self.threats(self.turn)
        their_wins, _, defences = self.threats(1 - self.turn)
        if wins or their_wins:
            return wins or their_wins
        if defences != self.board:  # Every other move loses in four plies, and none loses sooner.
            return defences | fours or self.empty() & -self.empty()
        useful = 0
        for step in self.steps if self.is_small and not self.is_exact else ():
            useful |= self.gaps(self.open_windows(0, step) | self.open_windows(1, step), step)
        return useful or self.empty()

    def sufficient_moves(self) -> Iterator[str]:
        return self.named(self.sufficient_points())

    def forcing_moves(self) -> Iterator[str]:
        """Fours, and the points in two windows that then lack two stones each."""
        allowed = self.sufficient_points()
        forcing = self.threats(1 - self.turn)[0]
        for step in self.steps:
            one, two, three = self.windows(self.turn, step)
            forcing |= self.gaps(one | two, step)
            once = 0
            for place in range(self.k):
                points = three << place * step & self.board
                forcing |= once & points
                once |= points
        return self.named(allowed & forcing)

    def canonical_key(self) -> tuple[int, int]:
        best = self.stones[0], self.stones[1]
        for symmetry in range(1, 8 if self.is_small else 0):
            first = self.image(self.stones[0], symmetry)
            if first <= best[0]:
                best = min(best, (first, self.image(self.stones[1], symmetry)))
        return best

    def image(self, stones: int, symmetry: int) -> int:
        moved = 0
        while stones:
            moved |= self.images[(stones & -stones).bit_length() - 1][symmetry]
            stones &= stones - 1
        return moved

    def winning_lines(self) -> Iterator[list[str]]:
        for step in () if self.is_exact else self.steps:
            for first in self.points.values():
                line = range(first, first + self.k * step, step)
                if all(self.board >> point & 1 for point in line):
                    yield [self.names[point] for point in line]

    def claimed(self, player: int) -> Iterator[str]:
        return self.named(self.stones[player])

    def point_symmetries(self) -> Iterator[dict[str, str]]:
        images = {name: self._images_of(*divmod(n, self.stride)) for name, n in self.points.items()}
        for symmetry in range(8):
            yield {name: next(self.named(own[symmetry])) for name, own in images.items()}

    def opening_book(self) -> Path | None:
        is_usual = (self.width, self.height, self.k, self.is_exact) == (15, 15, 5, False)
        return BOOKS / "gomoku-15x15.plywise" if is_usual else None

    def view(self) -> Grid:
        def piece(point: int) -> Piece | None:
            owners = [player for player in (0, 1) if self.stones[player] >> point & 1]
            return Piece(MARKS[owners[0]], owners[0]) if owners else None

        rows = range(self.height - 1, -1, -1)
        return Grid(
            [[piece(row * self.stride + column) for column in range(self.width)] for row in rows],
            column_labels=ascii_lowercase[: self.width],
            style="intersections",
            discs=True,
            colours=("black", "white"),
            row_labels=[str(row + 1) for row in rows],
        )
