"""Which game a stored file is for: its name, options and moves, and a fingerprint of its play."""

from __future__ import annotations

import hashlib
import json
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from plywise.core import contract, services
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import History, Walk, advance, bare_copy, past_of, position_stamp
from plywise.core.making import made_again, make, options_of
from plywise.core.notation import as_plain_data, lasting_name, name_of
from plywise.core.reach import RULES, Reach, file_digest
from plywise.core.values import attributes
from plywise.support.errors import FormatError, IllegalMove, PlywiseError, RulesError
from plywise.support.text import literal

Naming = Callable[[Game, Any], str]
_PYTHON = f"{sys.version_info[0]}.{sys.version_info[1]}"
_PLAIN = (int, float, str, type(None))
_STORED_GAMES, _STORED_PLIES = 16, 300
_MOVES_LISTED = 200_000
"""A game of a fingerprint is cut off once its positions have had so many moves between them."""
_fingerprints: weakref.WeakKeyDictionary[type, dict[bytes, str]] = weakref.WeakKeyDictionary()


def fingerprint(start: Game, games: int = 3, plies: int = 80, in_order: bool = False) -> str:
    """Stands for how a game plays from here. It depends on no source or layout.

    With `in_order`, the order in which moves are listed counts too.
    """
    state = hashlib.sha256()
    for _ in range(games):
        game = bare_copy(start)
        line: list[Any] = []
        listed = 0
        with blaming(start, line):
            while len(line) < plies and listed < _MOVES_LISTED:
                if not (moves := contract.moves_of(game)):
                    payoffs = contract.utilities(game, contract.player_count(game))
                    state.update(" ".join(f"{payoff + 0.0:.9g}" for payoff in payoffs).encode())
                    break
                listed += len(moves)
                moves = moves if in_order else contract.sorted_moves(moves)
                named = [(lasting_name(game, move), move) for move in moves]
                if not in_order:
                    named.sort(key=lambda pair: pair[0])
                mover = contract.mover(game, contract.player_count(game))
                state.update(json.dumps([mover, [name for name, _ in named]]).encode())
                line.append(named[int.from_bytes(state.digest()[:8]) % len(named)][1])
                game.play(line[-1])
    return state.hexdigest()[:16]


def saved_options(game: Game) -> dict[str, Any] | None:
    """JSON's own values as they are, and tuples, sets and dicts as Python literals."""
    options = options_of(game)
    try:
        saved = options and {
            name: v if isinstance(v, _PLAIN) else {"python": repr(v)} for name, v in options.items()
        }
        return (
            saved
            if repr(read_options(json.loads(json.dumps(saved, allow_nan=False)))) == repr(options)
            else None
        )
    except ValueError:
        return None


def read_options(saved: dict[str, Any] | None) -> dict[str, Any] | None:
    try:
        return saved and {
            name: literal(v["python"]) if isinstance(v, dict) else v for name, v in saved.items()
        }
    except (KeyError, ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise FormatError("The saved game's options cannot be read.") from None


def remade(cls: type[Game], options: dict[str, Any] | None) -> Game | None:
    try:
        return None if options is None else make(cls, options)
    except PlywiseError:
        return None


def spelling(walk: Walk, move: Any, naming: Naming = name_of) -> Any:
    """The move's name, or its value where two moves share a name."""
    for each in (naming(walk.game, move), lasting_name(walk.game, move), as_plain_data(move)):
        try:
            if walk.find(each) == move:
                return each
        except IllegalMove:
            continue
    raise RulesError(
        f"The move {move!r} cannot be saved: move_name() gives another move the same name."
    )


def spelt_moves(past: History, naming: Naming = name_of) -> list[Any]:
    walk, moves = Walk(past.start), []
    with blaming(past.start, walk.played):
        for move in past.moves:
            moves.append(spelling(walk, move, naming))
            walk.play(move)
    return moves


def identity_of(game: Game, in_order: bool) -> dict[str, Any]:
    """For a stored file that starts from this position."""
    return {
        "name": type(game).__name__,
        "options": saved_options(game),
        "moves": spelt_moves(past_of(game), lasting_name),
        "in_order": in_order,
        "fingerprint": fingerprint(game, _STORED_GAMES, _STORED_PLIES, in_order),
        "rules": rules_digest(game),
    }


def joint_digest(parts: Iterable[str]) -> str:
    """Bytecode goes into it, so it starts with the version of Python that it holds for."""
    return f"{_PYTHON} {hashlib.sha256(ascii(list(parts)).encode()).hexdigest()[:32]}"


def may_be_same(stored: object, own: str) -> bool:
    """Of two such digests. A file with none, or with another Python's, has only its fingerprint."""
    return stored == own or not str(stored).startswith(f"{_PYTHON} ")


def rules_digest(game: Game) -> str:
    """Of the options, and of the user's own rules with all that they read.

    A fingerprint cannot notice what its games do not meet, and this can. Our own code is left out,
    so that a file outlives the release that made it.
    """
    start = past_of(game).start
    reach = Reach(type(start), members=RULES)
    options = {name: file_digest(each) or each for name, each in (options_of(start) or {}).items()}
    read = {name: each for name, each in attributes(start).items() if name in reach.own_names}
    settings = [getattr(start, name) for name in RULES if not callable(getattr(start, name))]
    if reach.random_tables:
        # The attributes may differ at each run, but not the code that sets them.
        return joint_digest(
            Reach(type(start), options, settings, members=(*RULES, "__init__")).digests()
        )
    return joint_digest(Reach(type(start), (options, settings, read), members=RULES).digests())


def _has_options(identity: dict[str, Any], start: Game) -> bool:
    """Whether a file's options make the game that this one's do, however they were spelt."""
    theirs, own = read_options(identity["options"]), options_of(start)
    if theirs is None or own is None or theirs == own:
        return True
    games = [remade(type(start), options) for options in (theirs, own)]
    return len({None if each is None else position_stamp(each) for each in games}) == 1


def _plays_as(identity: dict[str, Any], start: Game | None, moves: list[Any]) -> Game | None:
    with suppress(IllegalMove):
        position = None if start is None else advance(start, moves)
        if position is not None and identity["fingerprint"] == fingerprint(
            position, _STORED_GAMES, _STORED_PLIES, identity["in_order"]
        ):
            return position
    return None


def is_for(identity: dict[str, Any], game: Game) -> bool:
    """Whether a file is for this game and its options, from whichever position."""
    first = past_of(game).start
    return (
        identity["name"] == type(game).__name__
        and _has_options(identity, first)
        and _plays_as(identity, first, identity["moves"]) is not None
    )


def has_rules_of(identity: dict[str, Any], game: Game) -> bool:
    """For a file whose contents are believed: whether its rules are to the letter the game's."""
    first = past_of(game).start
    if not _has_options(identity, first):
        return False
    starts, respelt = [first], remade(type(game), read_options(identity["options"]))
    if respelt is not None and position_stamp(respelt) == position_stamp(first):
        starts.append(respelt)
    return any(may_be_same(identity.get("rules"), rules_digest(each)) for each in starts)


def described(name: str, options: dict[str, Any] | None) -> str:
    given = ", ".join(f"{option}={value!r}" for option, value in (options or {}).items())
    return f"{name}({given if len(given) < 200 else '...'})"


def starts_matching(identity: dict[str, Any], game: Game) -> Iterator[Game]:
    """The positions of this game's class that play as the one that a file starts from."""
    first = past_of(game).start
    stored = remade(type(game), read_options(identity["options"]))
    for start, moves in ((stored, identity["moves"]), (first, identity["moves"]), (game, [])):
        if (position := _plays_as(identity, start, moves)) is not None:
            yield position


def usual_start(game: Game) -> Game:
    """The first position, without any `position=` that it was given."""
    start = past_of(game).start
    options = options_of(start) or {}
    ignored = ("position", *start.options_beside_the_rules)
    kept = {name: value for name, value in options.items() if name not in ignored}
    return start if kept == options else make(type(start), kept)


def identity_of_rules(game: Game) -> dict[str, Any]:
    """For a stored file that holds for any position."""
    return identity_of(usual_start(game), in_order=False)


def _has_fingerprint(identity: dict[str, Any], start: Game) -> bool:
    known = _fingerprints.setdefault(type(start), {})
    if (key := position_stamp(start)) not in known:
        compute = partial(fingerprint, start, _STORED_GAMES, _STORED_PLIES)
        known[key] = services.remembered("fingerprint", compute, start, type(start).move_name)
    return bool(known[key] == identity["fingerprint"])


def start_for_weights(identity: dict[str, Any], game: Game) -> Game:
    """The game, or a new one like it. A position that `play` made, or that was set by hand, has
    no history to lead back to the start that the weights were trained from.
    """
    known = _fingerprints.get(type(game), {}).get(position_stamp(usual_start(game)))
    anew = [] if known == identity["fingerprint"] else made_again(past_of(game).start, 1)
    return next((each for each in anew if _has_fingerprint(identity, usual_start(each))), game)


def require_rules(identity: dict[str, Any], game: Game, what: str) -> None:
    """Refuse a stored file that was made for other rules. Any position of the rules will do."""
    if not _has_fingerprint(identity, start := usual_start(game)):
        theirs = described(identity["name"], read_options(identity["options"]))
        ours = described(type(game).__name__, options_of(start))
        raise FormatError(
            f"{what} for {theirs}, "
            + ("whose rules have changed since." if theirs == ours else f"not for {ours}.")
        )
