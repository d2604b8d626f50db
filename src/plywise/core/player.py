"""The base class of everything that picks moves."""

from __future__ import annotations

from collections.abc import Mapping
from types import TracebackType
from typing import Any, Self

from plywise.core.game import Game
from plywise.core.reach import Reach, lasting_attributes, uses_in
from plywise.core.results import SearchResult
from plywise.support.errors import Unsupported


def described(name: str, options: Mapping[str, Any]) -> str:
    """The call that makes a player, with the options that can be read."""
    plain = {n: value for n, value in options.items() if isinstance(value, int | float | str)}
    return f"player({', '.join([repr(name), *(f'{n}={value!r}' for n, value in plain.items())])})"


class Player:
    """Picks moves. A subclass writes `choose`, or `search` if it can also say why."""

    def choose(self, game: Game) -> Any:
        """The move to play."""
        if type(self).search is Player.search:
            raise Unsupported(f"{type(self).__name__} needs a method choose(self, game).")
        result = self.search(game)
        if result.interrupted:
            raise KeyboardInterrupt  # Or Ctrl-C could never end a loop over a game's moves.
        if result.move is None and not result.line:
            raise Unsupported("No player has a move here: the game is over, or chance is to move.")
        return result.move

    def search(self, game: Game) -> SearchResult:
        """The move to play, with its value and line."""
        raise Unsupported(f"{type(self).__name__} does not search: call choose(game).")

    def prepare(self, game: Game) -> bool | None:
        """Do now what the first move would wait for. False if the rules run interpreted."""
        return None

    def set_clock(self, left: float | None, increment: float = 0, moves: int | None = None) -> None:
        """The seconds left for so many moves, or for the rest of the game. `None` is no clock."""

    def reseed(self, seed: int) -> None:
        """Make the random choices that follow depend on this seed."""

    def new_game(self) -> None:
        """Forget what was learnt in earlier games."""

    def close(self) -> None:
        """Give back memory and processes."""

    def _own_seconds(self) -> float:
        """How long it was told to think about a move, which is no hang."""
        return 0

    def _least_seconds(self) -> float:
        """The shortest limit that it can be told of. It cannot lose on time within that."""
        return 0

    def _makings(self) -> list[Any]:
        """What decides how it plays: its class, and the attributes that only `__init__` sets."""
        reach = Reach(type(self))
        later = (each for each in reach.functions if each.__name__ != "__init__")
        changing = reach.written.union(*(uses_in(each.__code__).stored for each in later))
        own = sorted(lasting_attributes(self).items()) if reach.is_own(type(self)) else []
        return [type(self), *(each for name, each in own if name in reach.own_names - changing)]

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
