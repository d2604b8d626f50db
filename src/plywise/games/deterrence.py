"""The smallest game with a threat that is not credible."""

from __future__ import annotations

from plywise.core.game import Game
from plywise.core.view import Branch, Branches

_RUIN = -(10**9)


class Deterrence(Game):
    """Ignore a provocation, or respond. After that the other side picks compromise or war."""

    def __init__(self) -> None:
        self.last = ""

    def to_move(self) -> int:
        return 1 if self.last == "respond" else 0

    def legal_moves(self) -> list[str]:
        if self.last == "":
            return ["ignore", "respond"]
        return ["compromise", "nuclear war"] if self.last == "respond" else []

    def play(self, move: str) -> None:
        self.last = move

    def utility(self, player: int) -> int:
        if self.last == "ignore":
            return (0, 2)[player]
        return (2, 1)[player] if self.last == "compromise" else _RUIN

    def view(self) -> Branches:
        nodes = [
            (0, "", "Player 1", 0),
            (1, "ignore", "0, 2", None),
            (1, "respond", "Player 2", 1),
            (2, "compromise", "2, 1", None),
            (2, "nuclear war", "-10^9, -10^9", None),
        ]
        played = {self.last} | (
            {"respond"} if self.last in ("compromise", "nuclear war") else set()
        )
        return Branches(
            [
                Branch(*node, weight=node[1] in played, is_here=node[1] == self.last)
                for node in nodes
            ],
            clicks=lambda: [(node[1], [place]) for place, node in enumerate(nodes)],
        )
