"""What a game with `observe` must hold to, if a search is not to see what it hides."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

from plywise.core import contract, randomness
from plywise.core.blame import blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHOSEN, Game, Simultaneous
from plywise.core.history import (
    G,
    History,
    Walk,
    bare_copy,
    position_stamp,
    recorded_past,
    round_start,
)
from plywise.core.notation import name_of
from plywise.core.values import clone, freeze
from plywise.support.errors import FormatError, RulesError

ADVICE = "Deal from a plywise.Deck in setup(), or give it a method resample(self, player, rng)."


def copy_to_resample(game: G, player: int, rng: random.Random) -> G:
    """With the arguments checked."""
    if player not in range(count := contract.player_count(game)):
        raise FormatError(f"resample() takes a player from 0 to {count - 1}, not {player!r}.")
    if not isinstance(rng, random.Random):
        raise FormatError(f"resample() takes a random.Random, not {rng!r}.")
    return bare_copy(game)


def sight(game: Game, player: int) -> Any:
    return freeze(type(game).observe(game, player))


def resampled(game: Game, player: int, rng: random.Random) -> Game:
    """The game's own `resample`, of a copy, and held to what the player sees."""
    with blaming(game):
        own = bare_copy(round_start(game) if getattr(game, CHOSEN, None) else game)
        seen, world = sight(own, player), type(game).resample(own, player, rng)
        if type(world) is not type(game):
            raise contract.Breach(
                f"resample() must return a {type(game).__name__}, not {world!r:.60}.", "resample"
            )
        if sight(world, player) != seen:
            raise contract.Breach(
                f"resample() changes what player {player} sees, from {seen!r:.300} to "
                f"{sight(world, player)!r:.300}.",
                "resample",
            )
    return with_round_redrawn(game, world, player, rng)


def with_round_redrawn(game: Game, world: G, player: int, rng: random.Random) -> G:
    """From a world at the start of the game's round, by the player's own move and any others."""
    if not (chosen := getattr(game, CHOSEN, None)) or is_drawing(game):
        return world
    walk = Walk(world)
    with blaming(world, walk.played):
        for _ in chosen:
            if (moves := walk.moves()) and 0 <= (seat := walk.game.to_move()) < len(chosen):
                is_own = seat == player
                walk.play(chosen[seat] if is_own else rng.choice(contract.sorted_moves(moves)))
    reached: G = walk.finish()
    return reached


def at_turn_of(world: G, player: int) -> G:
    """From the start of a round, by any moves of those who come before the player."""
    with blaming(world):
        while isinstance(world, Simultaneous) and 0 <= world.to_move() < player:
            if not (moves := contract.moves_of(world)):
                break
            world.play(moves[0])
            if not getattr(world, CHOSEN):
                break
    return world


def require_same_moves(game: Game, moves: Sequence[Any], world: Game) -> None:
    """`world` looks to the mover just as `game` does."""
    with blaming(world):
        others = contract.moves_of(own := bare_copy(world))
        if set(map(freeze, others)) != set(map(freeze, moves)) or own.to_move() != game.to_move():
            raise contract.Breach(
                "The legal moves give away what observe() hides. In two positions that look alike "
                f"to player {game.to_move()}, they may play {list(moves)!r:.300} and "
                f"{others if others and own.to_move() == game.to_move() else 'nothing'!r:.300}.",
                "telltale-moves",
            )


def telltale_turn(game: Game) -> RulesError:
    return RulesError(
        f"In two positions of {type(game).__name__} that look alike, the turn or the legal moves "
        "differ. That gives away what observe() hides."
    )


def replayable_past(game: Game) -> History:
    """The history, if it holds all that is hidden."""
    name = type(game).__name__
    past = recorded_past(game, "sampling what is hidden")
    recorded_past(past.start, "sampling what is hidden")
    replayed, given = clone(past.start), bare_copy(game)
    with blaming(past.start, past.moves):
        for move in past.moves:
            replayed.play(move)
        for each in (replayed, given):
            contract.moves_of(each)
    if position_stamp(replayed) != position_stamp(given):
        raise RulesError(
            f"{name}.play() is random, so a search would see the outcome. {randomness.ADVICE}"
        )
    return past


def _parts(seen: Any) -> Iterator[Any]:
    yield seen
    if isinstance(seen, tuple):
        for part in seen:
            yield from _parts(part)
    elif isinstance(seen, str):
        yield from re.findall(r"\w+", seen)


def not_shown(past: History, player: int, plies: Sequence[int]) -> list[int]:
    """Those of these plies whose moves are not spelt out in anything that the player saw later."""
    game, names, parts = clone(past.start), dict[int, str](), set[Any]()
    with blaming(past.start, past.moves):
        for ply, move in enumerate(past.moves):
            if ply in plies:
                names[ply] = name_of(game, move)
            game.play(move)
            parts.update(_parts(sight(game, player)) if names else ())
    texts = [part for part in parts if isinstance(part, str)]
    return [
        ply
        for ply, name in names.items()
        if freeze(past.moves[ply]) not in parts and not any(name in text for text in texts)
    ]
