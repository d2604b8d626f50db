"""What `import plywise` gives the rules inside a bot: enough to play them, and no more."""

from __future__ import annotations

import enum
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

from plywise.core.values import LIBRARY_SLOTS, attributes, clone, freeze, is_plain_object

CHANCE = -1
_TRIAL_PLIES = 300


class _Drawing:
    """Only a bot whose game draws carries the modules for that."""

    finder: Any = None

    def __get__(self, game: object, cls: type) -> Any:
        from plywise.core.drawing import DrawingClass

        if self.finder is None:
            self.finder = DrawingClass()
            self.finder.__set_name__(Game, "_drawing")
        return self.finder.__get__(game, cls)


class Game:
    __slots__ = LIBRARY_SLOTS
    _drawing = _Drawing()
    players, repetition, repetition_count = 2, "allowed", 3
    legal_moves: Any
    play: Any

    def setup(self) -> None:
        return None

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
        pairs = game.chances()
        return list(pairs) if isinstance(pairs, dict) else [move for move, _ in pairs]
    return list(game.legal_moves())


def transcript(start: Any, choose: Callable[[Any], Any] | None = None) -> list[Any]:
    """What happens in three fixed games, to tell whether two copies of the rules agree."""
    events: list[Any] = []
    for stride in (1, 7, 31):
        game = clone(start)
        for ply in range(_TRIAL_PLIES):
            if not (moves := sorted(legal_moves(game), key=_spelling)):
                events.append([float(game.utility(player)) for player in range(game.players)])
                break
            if choose and len(moves) > 1 and game.to_move() != CHANCE:
                choose(game)
                choose = None
            events.append((int(game.to_move()), len(moves)))
            game.play(moves[ply * stride % len(moves)])
    return events


def _spelling(move: Any) -> str:
    """The same in every process."""
    if isinstance(move, tuple | list | set | frozenset):
        parts = [_spelling(part) for part in move]
        return repr(parts if isinstance(move, tuple | list) else sorted(parts))
    if isinstance(move, enum.Enum):
        return move.name
    return _spelling(list(attributes(move).values())) if is_plain_object(move) else str(move)


def __getattr__(name: str) -> Any:
    """Pictures, errors and the like may be named and made, but do nothing."""
    if name.startswith("_"):
        raise AttributeError(name)
    if name in ("Deck", "roll", "pick"):
        from plywise.core import draws

        return getattr(draws, name)
    globals()[name] = made = type(name, (Exception,), {"__init__": lambda *_, **__: None})
    return made
