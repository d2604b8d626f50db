"""A game with its history as JSON, and back. docs/games.md gives the format."""

from __future__ import annotations

import ast
import hashlib
import json
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.errors import FormatError, IllegalMove, PlywiseError, RulesError
from plywise.core.game import Game
from plywise.core.history import Walk, advance, bare_copy, past_of, whole_past
from plywise.core.notation import as_plain_data, name_of
from plywise.core.text import decode
from plywise.core.values import clone, digest
from plywise.games.catalogue import built_in, built_in_name
from plywise.games.making import make, options_of

FORMAT, VERSION = "plywise-game", 1
_PLAIN = (int, float, str, type(None))
_FINGERPRINT_GAMES, _FINGERPRINT_PLIES = 3, 80


def fingerprint(start: Game) -> str:
    """Stands for how a game plays from here. It depends on no source, layout or order of moves."""
    state = hashlib.sha256()
    for _ in range(_FINGERPRINT_GAMES):
        game = bare_copy(start)
        line: list[Any] = []
        with blaming(start, line):
            while len(line) < _FINGERPRINT_PLIES and (moves := contract.moves_of(game)):
                named = sorted(
                    ((name_of(game, move), move) for move in contract.sorted_moves(moves)),
                    key=lambda pair: pair[0],
                )
                mover = contract.mover(game, contract.player_count(game))
                state.update(json.dumps([mover, [name for name, _ in named]]).encode())
                line.append(named[int.from_bytes(state.digest()[:8]) % len(named)][1])
                game.play(line[-1])
            if len(line) < _FINGERPRINT_PLIES:
                payoffs = contract.utilities(game, contract.player_count(game))
                state.update(" ".join(f"{payoff + 0.0:.9g}" for payoff in payoffs).encode())
    return state.hexdigest()[:16]


def _saved_options(game: Game) -> dict[str, Any] | None:
    """JSON's own values as they are, and tuples, sets and dicts as Python literals."""
    options = options_of(game)
    try:
        saved = options and {
            name: v if isinstance(v, _PLAIN) else {"python": repr(v)} for name, v in options.items()
        }
        return (
            saved
            if repr(_read_options(json.loads(json.dumps(saved, allow_nan=False)))) == repr(options)
            else None
        )
    except ValueError:
        return None


def _read_options(saved: dict[str, Any] | None) -> dict[str, Any] | None:
    try:
        return saved and {
            name: ast.literal_eval(v["python"]) if isinstance(v, dict) else v
            for name, v in saved.items()
        }
    except (KeyError, ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise FormatError("The saved game's options cannot be read.") from None


def _remade(cls: type[Game], options: dict[str, Any] | None) -> Game | None:
    try:
        return None if options is None else make(cls, options)
    except PlywiseError:
        return None


def dumps(game: Game) -> str:
    """The game's name, options and moves as JSON."""
    contract.require_game(game)
    past, cls = whole_past(game, "dumps()"), type(game)
    if getattr(game, "_plywise_history", None) is None and (
        origin := getattr(game, "_plywise_origin", None)
    ):
        arguments, keywords = clone(origin)
        with blaming(game):
            first, second = (bare_copy(cls(*clone(arguments), **clone(keywords))) for _ in range(2))
            mine = bare_copy(game)
            for each in (first, second, mine):
                contract.moves_of(each)
        if digest(first) == digest(second) != digest(mine):
            raise RulesError(
                f"This {cls.__name__} was changed by play() or by "
                "assignment, which keep no history, "
                "so there are no moves to save. Make moves with game = game.after(move)."
            )
    walk, moves = Walk(past.start), []
    with blaming(past.start, walk.played):
        for move in past.moves:
            moves.append(_spelling(walk, move))
            walk.play(move)
    record = {"format": FORMAT, "version": VERSION, "game": built_in_name(cls) or cls.__name__}
    return json.dumps(
        record
        | {"options": _saved_options(game), "fingerprint": fingerprint(past.start), "moves": moves}
    )


def _spelling(walk: Walk, move: Any) -> Any:
    """The move's name, or its value where two moves share a name."""
    for spelling in (name_of(walk.game, move), as_plain_data(move)):
        try:
            if walk.find(spelling) == move:
                return spelling
        except IllegalMove:
            continue
    raise RulesError(
        f"The move {move!r} cannot be saved: move_name() gives another move the same name."
    )


def _parse(text: str | bytes) -> dict[str, Any]:
    if not isinstance(text, str | bytes):
        raise FormatError(f"loads() takes the text of a saved game, not {type(text).__name__}.")
    try:
        record = json.loads(decode(text) if isinstance(text, bytes) else text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise FormatError(f"This is not a saved game: it is not JSON ({error}).") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise FormatError(f'This is not a saved game: it lacks "format": "{FORMAT}".')
    if record.get("version") != VERSION:
        raise FormatError(
            f"The saved game has version {record.get('version')!r}, and this "
            f"Plywise reads {VERSION}. Upgrade Plywise."
        )
    for name, kind in (
        ("game", str),
        ("moves", list),
        ("options", dict | None),
        ("fingerprint", str | None),
    ):
        if not isinstance(record.get(name), kind):
            raise FormatError(f'The saved game\'s "{name}" is missing or of the wrong kind.')
    return record


def loads(text: str | bytes, game: Game | type[Game] | None = None) -> Game:
    """The saved game. For your own rules, give a position of the game, or its class."""
    record = _parse(text)
    options, name = _read_options(record.get("options")), record["game"]
    if game is None:
        try:
            game = built_in(name)
        except FormatError as error:
            raise FormatError(
                f"{error}\nIf {name} is your own game, give its rules with the saved game."
            ) from None
    if isinstance(game, type) and issubclass(game, Game):
        starts: list[Game | None] = [make(game, options or {})]
    else:
        contract.require_game(game)
        assert isinstance(game, Game)
        starts = [past_of(game).start, _remade(type(game), options)]
        if _saved_options(game) != record.get("options"):
            starts.reverse()
    for start in starts:
        if start is not None and record.get("fingerprint") in (None, fingerprint(start)):
            return _replayed(start, record["moves"])
    own = type(next(start for start in starts if start is not None)).__name__
    raise FormatError(
        f"The saved game of {name} does not fit this {own}: the rules, "
        "the options or the first position differ. "
        'To replay its moves all the same, remove its "fingerprint".'
    )


def _replayed(start: Game, moves: list[Any]) -> Game:
    try:
        return advance(start, moves)
    except IllegalMove as error:
        raise FormatError(f"The saved game cannot be replayed. {error}") from None
