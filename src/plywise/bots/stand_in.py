"""What `import plywise` gives the rules inside a bot: enough to play them, and no more."""

from __future__ import annotations

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from plywise.core.values import LIBRARY_SLOTS, attributes, clone, freeze

CHANCE = -1


class Game:
    __slots__ = LIBRARY_SLOTS
    players, repetition, repetition_count = 2, "allowed", 3
    legal_moves: Any
    play: Any

    def is_over(self) -> bool:
        return not any(True for _ in self.legal_moves())

    def chances(self) -> Iterable[tuple[Any, float]]:
        moves = list(self.legal_moves())
        return [(move, 1 / len(moves)) for move in moves]

    def key(self) -> Any:
        return freeze(attributes(self))

    def repetition_key(self) -> Any:
        return self.key()

    def after(self, *moves: Any) -> Any:
        game, past = clone(self), getattr(self, "_plywise_history", None)
        for move in moves:
            if move not in legal_moves(game):
                raise ValueError(f"{move!r} is not a legal move.")
            game.play(move)
        start, before = (past.start, past.moves) if past else (clone(self), ())
        history = SimpleNamespace(start=start, moves=before + moves)
        object.__setattr__(game, "_plywise_history", history)
        return game


def legal_moves(game: Any) -> list[Any]:
    if game.is_over():
        return []
    if game.to_move() == CHANCE:
        return list(dict(game.chances()))
    return list(game.legal_moves())


def __getattr__(name: str) -> type:
    """Pictures, errors and the like may be named and made, but do nothing."""
    if name.startswith("_"):
        raise AttributeError(name)
    globals()[name] = made = type(name, (Exception,), {"__init__": lambda *_, **__: None})
    return made
