"""Games of Go as other programs record them: moves with their colours, and SGF."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sgfmill import sgf_grammar

from plywise.core.game import Game
from plywise.core.history import advance, whole_past
from plywise.core.making import make
from plywise.core.records import Node, Record, chosen, keep, replayed, source_of, whole_or_cut
from plywise.formats import sgf_text
from plywise.games.go import rule_sets, scoring
from plywise.games.go.game import Go
from plywise.games.go.rules import COLOURS, LETTERS, PASS
from plywise.support.errors import FormatError, IllegalMove, Unsupported
from plywise.support.options import whole_number

_SETTING_UP = ("AB", "AW", "AE")
_GAME_INFO = ("KM", "HA", "RU", "RE", "PB", "PW", "BR", "WR", "DT", "EV", "GN", "PC")
"""The standard lets these stand in any node."""
_KOMI = re.compile(
    r"([-+]?[0-9]*\.?[0-9]+)\.?(\u00bd|\u76ee\u534a)?(?:points?|pts?|moku|\u76ee)?", re.I
)
_USUAL_SIZE = 19
_NAMING_TAG = re.compile(r"(?<![A-Z])(PB|PW|RE|DT|EV)\s*\[([^]]{0,200})\]")
_MOVE_IN_A_VALUE = re.compile(r"\\\]\s*+[;()]++\s*+[BW]\[[a-t]{0,2}\]")


def rules_of(game: Go) -> dict[str, Any]:
    options = {"size": game.size, "komi": game.komi, "ko": game.ko_rule}
    return options | {"suicide": True} if game.suicide else options


def restarted(game: Go, colour: int, **changes: Any) -> Go:
    """The same board with no past, and this colour to move."""
    stones = {name: " ".join(names) for name, names in game.stones_by_colour().items()}
    options: dict[str, Any] = rules_of(game) | {"first": COLOURS[colour]} | stones | changes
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


def _sets_up(node: Node) -> bool:
    return any(name in node.properties for name in _SETTING_UP)


def _with_stones(game: Go, node: Node, colour: int) -> Go:
    black, white, cleared = (sgf_text.points_in(node, name, game.size) for name in _SETTING_UP)
    kept = {
        name: set(own) - black - white - cleared for name, own in game.stones_by_colour().items()
    }
    return restarted(
        game,
        colour,
        black=" ".join(sorted(kept["black"] | black)),
        white=" ".join(sorted(kept["white"] | white)),
    )


def _size(tags: dict[str, str]) -> int:
    width, *others = map(int, tags.get("SZ", str(_USUAL_SIZE)).split(":"))
    if others not in ([], [width]):
        raise Unsupported(f"a rectangular board, here {width}x{others[0]}, is not supported.")
    if width > len(LETTERS):
        raise Unsupported(f"The board is {width} wide, and ours go up to {len(LETTERS)}.")
    return width


def _komi(record: Record) -> float:
    text = record.tags.get("KM") or record.tags.get("KO", "").strip() or "0"  # Sina writes KO.
    is_from_fox = "foxwq" in "".join(record.line[0].properties.get("AP", ())).lower()
    if (found := _KOMI.fullmatch(text)) is None:
        raise FormatError(f"The komi is {text[:20]!r}. Give it as a number: komi=6.5.")
    komi = rule_sets.komi_in_points(written := float(found[1]) + 0.5 * bool(found[2]), is_from_fox)
    if komi != written and not is_from_fox:
        record.warnings.append(
            f"Game {record.number}: the komi {text} is taken for {komi:g} points."
        )
    return komi


def _colour(node: Node) -> int | None:
    return next((colour for colour, name in enumerate("BW") if name in node.properties), None)


def _require_handicap_stones(record: Record) -> None:
    """They may be set up or played, but where they are neither their places are not known."""
    colours = [colour for colour in map(_colour, record.line) if colour is not None]
    is_placed = colours[:1] == [0] or any(map(_sets_up, record.line))
    if colours and (stones := rule_sets.handicap_in(record.tags)) > 1 and not is_placed:
        raise FormatError(
            f"The record has a handicap of {stones}, but no stones for it. "
            f"For the usual places, give handicap={stones}."
        )


def _require_one_move(node: Node, number: int) -> None:
    if "B" in node.properties and "W" in node.properties:
        raise FormatError(f"Move {number} is both Black's and White's: a ';' is missing.")
    points = node.properties.get("B") or node.properties.get("W") or ()
    if len(points) > 1:
        raise FormatError(f"Move {number} has several points: a ';' may be missing.")
    if points and node.move is None:
        raise FormatError(
            f"Move {number} is at {points[0][:20]!r}, which is no point of this board."
        )


def _side_at(record: Record, number: int) -> int:
    if named := record.line[number].properties.get("PL"):
        return "bw12".index(named[0].strip().lower()[:1]) % 2
    later = map(_colour, itertools.islice(record.line, number, None))
    return next(
        (each for each in later if each is not None), int(rule_sets.handicap_in(record.tags) > 1)
    )


def _main_line(game: Go, record: Record, plies: int | None) -> Go:
    moves: list[tuple[int, str]] = []
    for number, node in enumerate(record.line):
        _require_one_move(node, len(record.moves) + 1)
        if _sets_up(node) or "PL" in node.properties or number == 0:
            game, moves, side = extended(game, moves), [], _side_at(record, number)
            if _sets_up(node) or side != game.turn:
                game = _with_stones(game, node, side)
        if (colour := _colour(node)) is not None and node.move is not None:
            if len(record.moves) == plies:
                break
            record.moves.append(node.move)
            is_again = (
                moves
                and moves[-1][0] == colour
                and len(record.moves) > rule_sets.handicap_in(record.tags)
            )
            if is_again and not any("just moved" in each for each in record.warnings):
                record.warnings.append(
                    f"Game {record.number}: move {len(record.moves)} is by the player who "
                    "has just moved, so the other is taken to have passed."
                )
            moves.append((colour, node.move))
    return extended(game, moves)


def _stones_of(start: Go) -> dict[str, list[str]]:
    own = zip(_SETTING_UP, start.stones_by_colour().values(), strict=False)
    return {
        name: [sgf_text.point_of(p, start.size) for p in points] for name, points in own if points
    }


def _first_position(record: Record, size: int, options: dict[str, Any]) -> Go:
    """The record's first node is made to say what the options do, for when it is saved."""
    rules, root = rule_sets.named(record.tags.get("RU", "")), record.line[0].properties
    own: dict[str, Any] = {"size": size}
    own |= {} if "komi" in options else {"komi": _komi(record)}
    own |= {"ko": rules.ko} if rules.ko != "positional" else {}
    own |= {"suicide": True} if rules.suicide else {}
    start = make(Go, own | options)
    assert isinstance(start, Go)
    if "KM" in root or start.komi:
        root["KM"] = [f"{start.komi:g}"]
    if (start.ko_rule, start.suicide) != (rules.ko, rules.suicide) and not rules.by_territory:
        root["RU"] = [rule_sets.name_for(start.ko_rule, start.suicide)]
    for name, points in _stones_of(start).items():
        root[name] = [*root.get(name, ()), *points]
    return start


def _stones_placed(line: list[Node], letter: str, size: int) -> int:
    played = sum(letter in node.properties and node.move != PASS for node in line)
    return played + sum(len(sgf_text.points_in(node, f"A{letter}", size)) for node in line)


def _replay(text: str, options: dict[str, Any], plies: int | None, record: Record) -> None:
    try:
        tree = sgf_grammar.parse_sgf_game(text.encode(errors="replace"))
        root = tree.sequence[0]
        for node, name in itertools.product(tree.sequence[1:], _GAME_INFO):
            if name in node and name not in root:
                root[name] = node.pop(name)
        record.tags = {name: sgf_text.unescaped(name, values[0]) for name, values in root.items()}
        record.result = record.tags.get("RE") or "*"
        if int(record.tags.get("GM") or 1) != 1:
            raise FormatError(
                f"This SGF record is of game number {record.tags['GM']}, and Go is 1."
            )
        size = _size(record.tags)
        record.line = sgf_text.line_of(tree, size)
        if not options.keys() & {"handicap", "black"}:
            _require_handicap_stones(record)
        record.game = _main_line(start := _first_position(record, size, options), record, plies)
        if start.size == size and "position" not in options:
            line = whole_or_cut(record, len(record.moves))[0]
            placed = tuple(_stones_placed(line, letter, start.size) for letter in "BW")
            keep(record, "sgf", start, len(record.moves), placed=placed)
    except IllegalMove as error:
        raise FormatError(f"The record has an illegal move. {error}") from None
    except FormatError:
        raise
    except ValueError as error:
        raise FormatError(
            f"This is not valid SGF: {str(error) or 'a point or a number is malformed'}."
        ) from None
    if _MOVE_IN_A_VALUE.search(text):
        record.warnings.append(
            f"Game {record.number}: a comment may have swallowed moves. If the file is in an "
            "Asian encoding, name that in its first node, as in CA[Shift_JIS]."
        )


def _record(numbered: tuple[int, str], options: dict[str, Any], plies: int | None) -> Record:
    number, text = numbered
    return replayed(Record(number), partial(_replay, text, options, plies))


def listed(text: str) -> Iterator[Record]:
    """With the tags that name a game, and not replayed."""
    for number, own in enumerate(sgf_text.games_in(text), 1):
        tags = dict(reversed(_NAMING_TAG.findall(own)))
        yield Record(number, tags, result=tags.get("RE", "*"))


def read_all(text: str) -> Iterator[Record]:
    return (_record(each, {}, None) for each in enumerate(sgf_text.games_in(text), 1))


def read(text: str, number: int = 1, plies: int | None = None, **options: Any) -> Game:
    """A game's main line, or so many plies of it. Options replace the record's own."""
    plies = None if plies is None else whole_number("plies", plies, 0)
    games = enumerate(sgf_text.games_in(text), 1)
    return chosen(games, number, partial(_record, options=options, plies=plies))


def _new_root(start: Go) -> Node:
    root = {"SZ": [str(start.size)], "KM": [f"{start.komi:g}"]}
    root["RU"] = [rule_sets.name_for(start.ko_rule, start.suicide)]
    if start.turn and (stones := _stones_of(start)).keys() == {"AB"} and len(stones["AB"]) > 1:
        root["HA"] = [str(len(stones["AB"]))]
    if any(start.stones) or start.turn:
        root |= _stones_of(start) | {"PL": ["BW"[start.turn]]}
    return Node(properties=root)


def node_for(game: Go, move: str) -> Node:
    return Node(move, properties={"BW"[game.turn]: [sgf_text.point_of(move, game.size)]})


def write(game: Game) -> str:
    if not isinstance(game, Go):
        raise Unsupported(f"SGF is written only for Go, not for {type(game).__name__}.")
    past, source = whole_past(game, "an SGF record"), source_of(game, "sgf")
    assert isinstance(past.start, Go)
    first, *line = source.line if source and source.line else [_new_root(past.start)]
    for ply, move in list(enumerate(past.moves, past.start.turn))[source.plies if source else 0 :]:
        line.append(Node(move, properties={"BW"[ply % 2]: [sgf_text.point_of(move, game.size)]}))
    root = {"FF": ["4"], "GM": ["1"], "CA": []} | first.properties | {"CA": ["UTF-8"]}
    is_new = source is None or len(past.moves) > source.plies
    if is_new or (source is not None and source.result == "*"):
        root.pop("RE", None)
    if is_new and game.is_over():
        root["RE"] = [scoring.judged(game).result]
    return sgf_text.text_of([replace(first, properties=root), *line]) + "\n"
