"""Rosenthal's centipede: both gain by going on, and backward induction stops at once."""

from __future__ import annotations

from plywise.core.game import Game
from plywise.core.view import Branch, Branches
from plywise.support.options import whole_number

_TURNS_SHOWN = 4


class Centipede(Game):
    """Stop and take the larger share, or continue and let both shares grow."""

    def __init__(self, length: int = 6) -> None:
        self.length = whole_number("length", length, 1)
        self.turn = 0
        self.stopped = False

    def to_move(self) -> int:
        return self.turn % 2

    def is_over(self) -> bool:
        return self.stopped or self.turn == self.length

    def legal_moves(self) -> list[str]:
        return ["stop", "continue"]

    def play(self, move: str) -> None:
        if move == "stop":
            self.stopped = True
        else:
            self.turn += 1

    def _share(self, turn: int, player: int) -> int:
        return turn + 2 if player == turn % 2 else turn

    def utility(self, player: int) -> int:
        return self._share(self.turn, player)

    def view(self) -> Branches:
        def shares(turn: int) -> str:
            return f"{self._share(turn, 0)}, {self._share(turn, 1)}"

        first = max(min(self.turn - 1, self.length - _TURNS_SHOWN), 0)
        last, nodes = min(first + _TURNS_SHOWN, self.length), []
        for depth, turn in enumerate(range(first, last)):
            is_here = turn == self.turn
            nodes += [
                Branch(
                    depth,
                    "continue",
                    f"Player {turn % 2 + 1}",
                    turn % 2,
                    turn <= self.turn,
                    is_here=is_here and not self.stopped,
                ),
                Branch(
                    depth + 1,
                    "stop",
                    shares(turn),
                    None,
                    is_here and self.stopped,
                    is_here=is_here and self.stopped,
                ),
            ]
        text, has_ended = shares(last) if last == self.length else "...", last == self.turn
        nodes.append(Branch(last - first, "continue", text, None, has_ended, is_here=has_ended))
        place = 2 * (self.turn - first)
        return Branches(nodes, clicks=lambda: [("stop", [place + 1]), ("continue", [place + 2])])
