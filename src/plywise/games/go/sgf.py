"""Games of Go as other programs record them: moves with their colours, and SGF."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from sgfmill import sgf

from plywise.core.errors import FormatError, IllegalMove, Unsupported
from plywise.core.game import Game
from plywise.core.history import advance, whole_past
from plywise.core.making import make
from plywise.core.options import whole_number
from plywise.games.go.game import Go
from plywise.games.go.rules import COLOURS, LETTERS, PASS
from plywise.games.go.sgf_text import games_in, may_hide_a_node
from plywise.games.record import Record, chosen, replayed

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


def _options_in(tree: Any, given: dict[str, Any]) -> dict[str, Any]:
    root = tree.get_root()
    has_komi = root.has_property("KM") and root.get_raw("KM")
    options = {"size": tree.get_size(), "komi": root.get("KM") if has_komi else 0}
    if abs(options["komi"]) >= _ABSURD_KOMI and "komi" not in given:
        raise FormatError(f"The record's komi is {options['komi']:g}. Give the true one: komi=7.5.")
    rules = root.get("RU").lower() if root.has_property("RU") else ""
    for ko, names in _RULES_BY_KO.items():
        if ko != "positional" and rules in map(str.lower, names):
            options["ko"] = ko
    return options | given


def _handicap(tree: Any) -> int:
    root = tree.get_root()
    return int(root.get_raw("HA") or 0) if root.has_property("HA") else 0


def _require_handicap_stones(tree: Any) -> None:
    """They may be set up or played, but where they are neither their places are not known."""
    nodes = tree.get_main_sequence()
    colours = [colour for node in nodes if (colour := node.get_raw_move()[0])]
    is_placed = colours[:1] == ["b"] or any(node.has_setup_stones() for node in nodes)
    if colours and _handicap(tree) > 1 and not is_placed:
        raise FormatError(
            f"The record has a handicap of {_handicap(tree)}, but no stones for it. "
            f"For the usual places, give handicap={_handicap(tree)}."
        )


def _move_in(node: Any, number: int) -> tuple[str | None, Place]:
    if node.has_property("B") and node.has_property("W"):
        raise FormatError(f"Move {number} is both Black's and White's: a ';' is missing.")
    colour, point = node.get_raw_move()
    if colour and len(node.get_raw_list(colour.upper())) > 1:
        raise FormatError(f"Move {number} has several points: a ';' may be missing.")
    try:
        return colour, node.get_move()[1]
    except ValueError:
        raise FormatError(
            f"Move {number} is at {point.decode()[:20]!r}, which is no point of this board."
        ) from None


def _main_line(tree: Any, record: Record, options: dict[str, Any], plies: int | None) -> Go:
    nodes = tree.get_main_sequence()
    game = make(Go, _options_in(tree, options))
    assert isinstance(game, Go)
    moves: list[tuple[int, str]] = []
    for number, node in enumerate(nodes):
        colour, place = _move_in(node, len(record.moves) + 1)
        if node.has_setup_stones() or node.has_property("PL") or number == 0:
            later = (each.get_raw_move()[0] for each in nodes[number:])
            side = node.get("PL") if node.has_property("PL") else next(filter(None, later), None)
            side = side or "bw"[_handicap(tree) > 1]
            game, moves = extended(game, moves), []
            if node.has_setup_stones() or "bw".index(side) != game.turn:
                game = _with_stones(game, node, "bw".index(side))
        if colour is not None:
            if len(record.moves) == plies:
                break
            record.moves.append(_name(place))
            is_again = moves and moves[-1][0] == "bw".index(colour)
            if is_again and len(record.moves) > _handicap(tree) and not record.warnings:
                record.warnings.append(
                    f"Game {record.number}: move {len(record.moves)} is by the player who "
                    "has just moved, so the other is taken to have passed."
                )
            moves.append(("bw".index(colour), _name(place)))
    return extended(game, moves)


def _replay(text: str, options: dict[str, Any], plies: int | None, record: Record) -> None:
    try:
        tree = sgf.Sgf_game.from_bytes(text.encode(errors="replace"), override_encoding="UTF-8")
        root = tree.get_root()
        record.tags = {name: root.get_raw(name).decode() for name in root.properties()}
        record.result = record.tags.get("RE") or "*"
        if root.has_property("GM") and root.get("GM") != 1:
            raise FormatError(f"This SGF record is of game number {root.get('GM')}, and Go is 1.")
        if tree.get_size() > len(LETTERS):
            raise FormatError(
                f"The board is {tree.get_size()} wide, and ours go up to {len(LETTERS)}."
            )
        if not options.keys() & {"handicap", "black"}:
            _require_handicap_stones(tree)
        record.game = _main_line(tree, record, options, plies)
    except IllegalMove as error:
        raise FormatError(f"The record has an illegal move. {error}") from None
    except FormatError:
        raise
    except ValueError as error:
        raise FormatError(
            f"This is not valid SGF: {str(error) or 'a point or a number is malformed'}."
        ) from None
    if may_hide_a_node(text):
        record.warnings.append(
            f"Game {record.number}: a comment may have swallowed moves. If the file is in an "
            "Asian encoding, name that in its first node, as in CA[Shift_JIS]."
        )


def _record(numbered: tuple[int, str], options: dict[str, Any], plies: int | None) -> Record:
    number, text = numbered
    return replayed(Record(number), partial(_replay, text, options, plies))


def read_all(text: str) -> Iterator[Record]:
    return (_record(each, {}, None) for each in enumerate(games_in(text), 1))


def read(text: str, number: int = 1, plies: int | None = None, **options: Any) -> Game:
    """A game's main line, or so many plies of it. Options replace the record's own."""
    plies = None if plies is None else whole_number("plies", plies, 0)
    games = enumerate(games_in(text), 1)
    return chosen(games, number, partial(_record, options=options, plies=plies))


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
