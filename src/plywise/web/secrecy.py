"""Hidden information. The page holds a game's moves, so those of others reach it only as tokens."""

from __future__ import annotations

import secrets
import threading
from collections import OrderedDict
from contextlib import suppress
from typing import Any

from plywise.core.game import Game, defines
from plywise.core.history import Walk
from plywise.engines.run.root import root_of
from plywise.support.errors import IllegalMove
from plywise.web.asking import PositionAsk, Refusal

UNSEEN = "?"
_KEPT = 200_000


def viewer(game: Game, ask: PositionAsk) -> int | None:
    """The seat from which something is hidden, if any is."""
    return ask.seat if defines(game, "observe") else None


def refuse_if_hidden(game: Game, ask: PositionAsk, what: str) -> None:
    if viewer(game, ask) is not None:
        raise Refusal(422, f"{what} would show what is hidden from you.")


class Seals:
    def __init__(self) -> None:
        self._moves: OrderedDict[str, tuple[int, Any]] = OrderedDict()
        self._lock = threading.Lock()
        self._seated: set[str] = set()

    def admit(self, ask: PositionAsk) -> None:
        """A request that has merely lost its seat must not be shown everything."""
        if ask.seat is not None:
            self._seated.add(ask.game)
        elif ask.game in self._seated and not ask.face_up:
            raise Refusal(422, "Somebody is playing this game. Name a seat, or ask for face_up.")

    def seal(self, seat: int, move: Any) -> str:
        """The move is spelt as in a request, which outlasts an edit of the rules."""
        with self._lock:
            self._moves[token := UNSEEN + secrets.token_hex(8)] = seat, move
            if len(self._moves) > _KEPT:
                self._moves.popitem(last=False)
        return token

    def opened(self, game: Game, seat: int | None, given: Any) -> Any:
        """The move that a request means. An error must not list another player's legal moves."""
        is_token = isinstance(given, str) and given.startswith(UNSEEN)
        root = root_of(game, sort_moves=False)
        if root is None or root.mover == seat or (seat is None and not is_token):
            return given
        with self._lock:
            owner, move = self._moves.get(given, (None, None)) if is_token else (None, None)
        if owner is not None and owner == seat:
            with suppress(IllegalMove):
                return Walk(game).find(move)
        raise Refusal(
            422,
            "It is not your turn, or this game's hidden moves were made for another seat or "
            "by another server. Start a new game.",
        )
