"""The computer's move, for a client."""

from __future__ import annotations

import functools
import random
import secrets
import threading
from typing import Any

from plywise.arena.fairness import with_history
from plywise.arena.players import SearchPlayer
from plywise.arena.specs import player
from plywise.core.game import CHANCE, Game
from plywise.core.history import past_of
from plywise.engines.run.root import Root, root_of
from plywise.support.errors import Unsupported
from plywise.web import positions, secrecy
from plywise.web.asking import ChoiceAsk

_PERFECT_SECONDS = 20


@functools.lru_cache(maxsize=2)
def _memory_for(*_: object) -> dict[str, Any]:
    """What a specialist keeps between its moves, for the last few games."""
    return {}


def _deal_of(ask: ChoiceAsk) -> str:
    """The first sealed move is a token of its own."""
    return next((text for move in ask.moves if (text := str(move)).startswith(secrecy.UNSEEN)), "")


def choose(
    game: Game,
    ask: ChoiceAsk,
    memory: int,
    stop: threading.Event,
    seals: secrecy.Seals,
    weights: Any,
) -> dict[str, Any]:
    root = root_of(game, sort_moves=False)
    if root is None:
        raise Unsupported("No player has a move here: the game is over.")
    options: dict[str, Any] = {"seed": secrets.randbits(60)}
    name = "random" if root.mover == CHANCE else ask.player
    if name == "trained":
        if weights is None:
            raise Unsupported("There is no trained player: start the server with --weights.")
        name, options["weights"] = "auto", weights
    if name == "equilibrium":
        options |= {"seconds": _PERFECT_SECONDS, "stop": stop}
    elif name != "random":
        options |= {"memory": memory, "stop": stop}
        options |= {"seconds": _PERFECT_SECONDS} if name == "perfect" else {"level": ask.level}
    seat = secrecy.viewer(game, ask)
    with player(name, **options) as own:
        if isinstance(own, SearchPlayer) and seat is not None:
            own._memory = _memory_for(ask.game, _deal_of(ask), root.mover) if _deal_of(ask) else {}
        move = own.choose(game)
    return _as_seen(root, move, seat, seals)


def _as_seen(root: Root, move: Any, seat: int | None, seals: secrecy.Seals) -> dict[str, Any]:
    found = positions.entry(root.game, move, seat, root)
    if seat is None or "move" in found:
        return found
    return found | {"move": seals.seal(seat, positions.entry(root.game, move, None, root)["move"])}


def redeal(game: Game, seat: int | None, seals: secrecy.Seals) -> dict[str, Any]:
    """For going on from an earlier position: what was seen since must say nothing of the deal."""
    if seat is None:
        raise Unsupported("Nothing is hidden here, so there is nothing to deal anew.")
    past = past_of(with_history(game, seat, random.Random()))
    game, moves = past.start, []
    for move in past.moves:
        root = root_of(game, sort_moves=False)
        assert root is not None
        moves.append(_as_seen(root, move, seat, seals))
        game = game.after(move)
    return {"moves": moves}
