"""A record's moves as a tree, and new lines added to it as variations."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.history import Walk, advance, bare_copy, past_of
from plywise.core.identity import spelt_moves
from plywise.core.notation import name_of
from plywise.core.records import Node
from plywise.formats.notations import notation
from plywise.formats.saving import dumps, loads
from plywise.support.errors import FormatError, IllegalMove

FORMATS = ("pgn", "pdn", "sgf")
_NO_MOVE = object()
NodeMaker = Callable[[Game, Any], Node]


class Step(NamedTuple):
    parent: int
    """0 for the start, or the place of an earlier step plus 1. Main lines come first."""
    before: Game
    move: Any
    comment: str


def _move_in(node: Node, game: Game) -> Any:
    """A variation may hold a move that our rules cannot play there, such as one out of turn."""
    if node.move is None or (node.properties and "WB"[game.to_move()] in node.properties):
        return _NO_MOVE
    try:
        return Walk(game).find(node.move)
    except IllegalMove:
        return _NO_MOVE


def _with_moves(line: list[Node]) -> list[Node]:
    return [node for node in line if node.move is not None]


def _main_line(game: Game) -> list[Node]:
    """Empty if the game's history had to start again within it."""
    past = past_of(game)
    nodes = _with_moves(past.source.line) if past.source else []
    return nodes if len(nodes) == len(past.moves) else []


def _comment_of(node: Node) -> str:
    return " ".join([*node.comments, *node.properties.get("C", ())])


def _with_lines(game: Game, lines: Any) -> list[Node]:
    """The game's moves, with lines from its start as their variations."""
    if not isinstance(lines, list) or not all(isinstance(each, list) for each in lines):
        raise FormatError('The saved game\'s "variations" must be lists of moves.')
    past, main = past_of(game), list[Node]()
    for moves in (past.moves, *lines):
        _graft(main, past.start, moves, lambda _, move: Node(move))
    return main[: len(past.moves)]


def steps_of(game: Game, lines: Any = None) -> Iterator[Step]:
    """`lines` are the variations of a game that was saved as JSON."""
    past, count = past_of(game), 0
    main = _with_lines(game, lines) if lines else _main_line(game)
    waiting = [(0, past.start, main or [Node()] * len(past.moves))]
    for number, (parent, position, line) in enumerate(waiting):
        for ply, node in enumerate(line):
            waiting += [(parent, position, _with_moves(each)) for each in node.variations]
            if (move := _move_in(node, position) if number else past.moves[ply]) is _NO_MOVE:
                break
            yield Step(parent, position, move, _comment_of(node))
            parent, count, position = count + 1, count + 1, position.after(move)


def _named_node(game: Game, move: Any) -> Node:
    return Node(name_of(bare_copy(game), move))


def _graft(
    line: list[Node], game: Game, moves: Sequence[Any], node_for: NodeMaker, is_closed: bool = False
) -> None:
    ply, main, last = 0, line, None
    for given in moves:
        move, nodes = Walk(game).find(given), _with_moves(line)[ply:]
        new = node_for(game, move)
        if not nodes and line is main and last and is_closed:
            # What follows the end can only be a variation of the last move.
            _with_moves(main)[-1].variations.append(line := [last, new])
            ply = 1
        elif not nodes:
            line.append(new)
        elif _move_in(nodes[0], game) != move:
            others = nodes[0].variations
            known = [v for v in others if [_move_in(n, game) for n in _with_moves(v)[:1]] == [move]]
            line, ply = known[0] if known else [new], 0
            others += [] if known else [line]
        game, ply, last = game.after(move), ply + 1, new


def with_variations(game: Game, format: str, lines: Sequence[Sequence[Any]]) -> str:
    """As `dumps`. Each line is from the start. A format without variations leaves them out."""
    text = dumps(game, format)
    if lines and format == "json":
        spelt = [spelt_moves(past_of(advance(past_of(game).start, each))) for each in lines]
        return json.dumps(json.loads(text) | {"variations": spelt})
    if not lines or format not in FORMATS or not _main_line(again := loads(text)):
        return text
    node_for = getattr(notation(format), "node_for", _named_node)
    for moves in lines:
        _graft(past_of(again).source.line, past_of(again).start, moves, node_for, True)
    return dumps(again, format)
