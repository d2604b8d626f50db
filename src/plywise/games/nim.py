"""Nim. A move is `(heap, count)`, with heaps numbered from 1."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from plywise.core.game import Game
from plywise.core.view import Heaps
from plywise.games.setting_up import numbers_in
from plywise.support.errors import FormatError
from plywise.support.limits import MAX_MOVES
from plywise.support.options import switch, whole_number


class Nim(Game):
    """Take from one heap. Taking the last object wins, or with `misere` loses."""

    utility_bounds = (-1, 1)
    utility_sum = 0

    def __init__(
        self,
        heaps: Sequence[int] | int | str = (3, 4, 5),
        misere: bool = False,
        position: str = "",
    ) -> None:
        given = heaps if str(position) == "" else position
        if isinstance(given, str):
            given = numbers_in(given)
        sizes = list(given) if hasattr(given, "__iter__") else [given]
        self.heaps = [whole_number("A heap", size, 0) for size in sizes]
        if not self.heaps:
            raise FormatError("Nim needs at least one heap.")
        if sum(self.heaps) > MAX_MOVES:
            raise FormatError(f"Each object is a move, so the heaps can hold {MAX_MOVES:,} in all.")
        self.misere = switch("misere", misere)
        self.turn = 0

    def to_move(self) -> int:
        return self.turn

    def is_over(self) -> bool:
        return not any(self.heaps)

    def legal_moves(self) -> Iterator[tuple[int, int]]:
        for heap, size in enumerate(self.heaps, 1):
            for count in range(1, size + 1):
                yield heap, count

    def play(self, move: tuple[int, int]) -> None:
        heap, count = move
        self.heaps[heap - 1] -= count
        self.turn = 1 - self.turn

    def utility(self, player: int) -> int:
        return 1 if (player == self.turn) == self.misere else -1

    def evaluate(self, player: int) -> float:
        """Bouton's rule says who can force a win, though not how soon."""
        nim_sum = 0
        for size in self.heaps:
            nim_sum ^= size
        mover_wins = (nim_sum != 0) != (self.misere and max(self.heaps) <= 1)
        return 0.9 if mover_wins == (player == self.turn) else -0.9

    def view(self) -> Heaps:
        return Heaps(self.heaps)
