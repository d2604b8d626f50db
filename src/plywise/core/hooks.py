"""The hooks that give one plain answer or a list of moves, each declared once.

Its place in the rules table, its compiled and interpreted forms, its profiling and its
verification follow from the declaration. To add one, give `Game` the method and add a line here.
docs/architecture.md says how an engine then calls it.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from plywise.core import contract

PARTS = 3
"""Of a position, for `correction_key`."""
LOW_BITS = (1 << 63) - 1
"""What is kept of an int of any size, where a hook gives `bits`."""


class Hook(NamedTuple):
    gives: Literal["truth", "number", "index", "bits", "moves", "some moves"]
    """`some moves` are never none: the profile and the rules check that in any unfinished game."""
    takes: Literal["move", "index", "part"] | None = None
    changes_position: bool = False
    is_exact: bool = False
    """Whether a proof rests on it. The others only guide a search."""

    @property
    def gives_moves(self) -> bool:
        return self.gives in ("moves", "some moves")

    def trials(self, moves: Iterable[Any]) -> list[tuple[Any, ...]]:
        """The arguments to try it with, in a position that has these moves."""
        if self.takes is None:
            return [()]
        return [(each,) for each in {"move": moves, "index": (), "part": range(PARTS)}[self.takes]]


HOOKS = {
    "move_priority": Hook("number", takes="move"),
    "must_respond": Hook("truth"),
    "noisy_moves": Hook("moves"),
    "null_move": Hook("truth", changes_position=True),
    "exchange_gain": Hook("number", takes="move"),
    "threatens": Hook("truth", takes="move"),
    "reversible_plies": Hook("index"),
    "history_key": Hook("bits", takes="move"),
    "correction_key": Hook("bits", takes="part"),
    "network_scale": Hook("number"),
    "sufficient_moves": Hook("some moves", is_exact=True),
    "forcing_moves": Hook("moves", is_exact=True),
    "endgame_index": Hook("index", is_exact=True),
    "set_endgame": Hook("truth", takes="index", changes_position=True, is_exact=True),
}


def ask(game: Any, name: str, *arguments: Any) -> Any:
    """The game's answer in CPython, as the rules table gives it."""
    answer, gives = getattr(type(game), name)(game, *arguments), HOOKS[name].gives
    if HOOKS[name].gives_moves:
        if not (moves := contract.listed(answer, name)) and gives == "some moves":
            raise contract.Breach(f"{name}() gives no move, but the game is not over.", name)
        return moves
    if gives == "number":
        return contract.number(answer, name)
    if gives == "truth":
        return int(bool(answer))
    if not hasattr(answer, "__index__"):
        raise contract.Breach(f"{name}() must give an int, not {answer!r:.80}.", name)
    return operator.index(answer) & (LOW_BITS if gives == "bits" else -1)
