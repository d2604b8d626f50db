"""Games of Go as other programs record them: moves with their colours, and SGF."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from typing import Any

from sgfmill import sgf

from plywise.core.errors import FormatError, IllegalMove, Unsupported
from plywise.core.game import Game
from plywise.core.history import advance, whole_past
from plywise.core.making import make
from plywise.core.options import whole_number
from plywise.games.go.game import Go
from plywise.games.go.rules import COLOURS, LETTERS, PASS

Place = tuple[int, int] | None
_RULES_BY_KO = {
    "positional": ("Chinese",),
    "situational": ("AGA", "NZ", "New Zealand"),
    "simple": ("Chinese with simple ko", "Japanese", "Korean"),
}
"""The first of each is written."""
_ABSURD_KOMI = 250
"""Some servers write 3.75 stones as 375."""


def restarted(game: Go, colour: int, **changes: Any) -> Go:
    """The same board with no past, and this colour to move."""
    options: dict[str, Any] = {
        "size": game.size,
        "komi": game.komi,
        "ko": game.ko_rule,
        "first": COLOURS[colour],
    }
    stones = {name: " ".join(names) for name, names in game.stones_by_colour().items()}
    options |= stones | changes
    return Go(**options)


def extended(game: Go, moves: Iterable[tuple[int, str]]) -> Go:
    """Records need not alternate, and may go on after two passes, as our rules cannot."""
    waiting, turn, passes = list[str](), game.turn, game.passes
    for colour, move in moves:
        is_pass = move.lower() == PASS
        if is_pass and (passes == 2 or colour != turn):
            continue
        if colour != turn and passes == 0:
            waiting.append(PASS)
        elif colour != turn or passes == 2:
            game, waiting = restarted(advance(game, waiting), colour), []
        waiting.append(move)
        turn, passes = 1 - colour, passes + 1 if is_pass else 0
    return advance(game, waiting) if waiting else game


def _name(place: Place) -> str:
    return PASS if place is None else f"{LETTERS[place[1]]}{place[0] + 1}"


def _place(name: str) -> Place:
    return None if name == PASS else (int(name[1:]) - 1, LETTERS.index(name[0]))


def _with_stones(game: Go, node: Any, colour: int) -> Go:
    black, white, cleared = ({_name(place) for place in each} for each in node.get_setup_stones())
    kept = {
        name: set(own) - black - white - cleared for name, own in game.stones_by_colour().items()
    }
    return restarted(
        game,
        colour,
        black=" ".join(sorted(kept["black"] | black)),
        white=" ".join(sorted(kept["white"] | white)),
    )


def _options_in(record: Any, given: dict[str, Any]) -> dict[str, Any]:
    root = record.get_root()
    has_komi = root.has_property("KM") and root.get_raw("KM")
    options = {"size": record.get_size(), "komi": root.get("KM") if has_komi else 0}
    if abs(options["komi"]) >= _ABSURD_KOMI and "komi" not in given:
        raise FormatError(f"The record's komi is {options['komi']:g}. Give the true one: komi=7.5.")
    rules = root.get("RU").lower() if root.has_property("RU") else ""
    for ko, names in _RULES_BY_KO.items():
        if ko != "positional" and rules in map(str.lower, names):
            options["ko"] = ko
    return options | given


def _require_handicap_stones(record: Any) -> None:
    """They may be set up or played, but where they are neither their places are not known."""
    nodes = record.get_main_sequence()
    colours = [colour for node in nodes if (colour := node.get_raw_move()[0])]
    is_placed = colours[:1] == ["b"] or any(node.has_setup_stones() for node in nodes)
    if colours and (record.get_handicap() or 0) > 1 and not is_placed:
        raise FormatError(
            f"The record has a handicap of {record.get_handicap()}, but no stones for it. "
            f"For the usual places, give handicap={record.get_handicap()}."
        )


def _replay(record: Any, options: dict[str, Any], plies: int | None) -> Go:
    root, nodes = record.get_root(), record.get_main_sequence()
    if root.has_property("GM") and root.get("GM") != 1:
        raise FormatError(f"This SGF record is of game number {root.get('GM')}, and Go is 1.")
    if not options.keys() & {"handicap", "black"}:
        _require_handicap_stones(record)
    game = make(Go, _options_in(record, options))
    assert isinstance(game, Go)
    moves: list[tuple[int, str]] = []
    played = 0
    for number, node in enumerate(nodes):
        if node.has_property("B") and node.has_property("W"):
            raise FormatError(f"Move {played + 1} is both Black's and White's: a ';' is missing.")
        colour, place = node.get_move()
        if node.has_setup_stones() or node.has_property("PL") or number == 0:
            later = (each.get_raw_move()[0] for each in nodes[number:])
            side = node.get("PL") if node.has_property("PL") else next(filter(None, later), None)
            side = side or "bw"[(record.get_handicap() or 0) > 1]
            game, moves = extended(game, moves), []
            if node.has_setup_stones() or "bw".index(side) != game.turn:
                game = _with_stones(game, node, "bw".index(side))
        if colour is not None:
            if played == plies:
                break
            played += 1
            moves.append(("bw".index(colour), _name(place)))
    return extended(game, moves)


def read(text: str, plies: int | None = None, **options: Any) -> Go:
    """The main line of the first game, or so many plies of it. Options replace the record's own."""
    plies = None if plies is None else whole_number("plies", plies, 0)
    try:
        record = sgf.Sgf_game.from_bytes(text.encode(errors="replace"), override_encoding="UTF-8")
        if record.get_size() > len(LETTERS):
            raise FormatError(
                f"The board is {record.get_size()} wide, and ours go up to {len(LETTERS)}."
            )
        return _replay(record, options, plies)
    except IllegalMove as error:
        raise FormatError(f"The record has an illegal move. {error}") from None
    except FormatError:
        raise
    except ValueError as error:
        raise FormatError(
            f"This is not valid SGF: {str(error) or 'a point or a number is malformed'}."
        ) from None


def write(game: Game) -> str:
    if not isinstance(game, Go):
        raise Unsupported(f"SGF is written only for Go, not for {type(game).__name__}.")
    past = whole_past(game, "an SGF record")
    assert isinstance(past.start, Go)
    record = sgf.Sgf_game(game.size)
    root = record.get_root()
    root.set("KM", game.komi)
    root.set("RU", _RULES_BY_KO[game.ko_rule][0])
    black, white = (list(map(_place, names)) for names in past.start.stones_by_colour().values())
    root.set_setup_stones(black, white)
    if black or white or past.start.turn:
        root.set("PL", "bw"[past.start.turn])
    if game.is_over():
        root.set("RE", game.result())
    for colour, move in zip(itertools.cycle("wb" if past.start.turn else "bw"), past.moves):
        record.extend_main_sequence().set_move(colour, _place(move))
    text: str = record.serialise().decode()
    return text
