"""A table for a game with no picture, laid out from the structure of a position or an observation.

It is a list of items for the page to draw. Each has a `kind` and a `label`. Whatever has a `tag`
can be clicked for the part of a move with that text.
"""

from __future__ import annotations

import inspect
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import as_written, is_drawing
from plywise.core.draws import Deck
from plywise.core.game import Game, defines, hides_state
from plywise.core.history import advance, bare_copy, past_of
from plywise.core.making import options_of
from plywise.core.values import is_array, own_attributes
from plywise.web import lattice, wording
from plywise.web.parts import fields_of, is_square, spaced, word

Item = dict[str, Any]
Owners = Mapping[Any, int]
_PILE = re.compile(r"(^|_)(decks?|bags?|stock|draw_pile|supply_deck)($|_)")
_LOG = re.compile(r"(^|_)(log|history|moves|to_deal|to_draw)$")
_OF_PLAY = re.compile(r"players?|current|turn|to_move|current_player|over")
"""The page says these anyway."""
_OWN = re.compile(r"(my_|own_)?(hand|rack|cards|seen)")
SEQUENCES = (list, tuple, deque, set, frozenset)
_MOST_CARDS, _MOST_CELLS, _DEEPEST, FEWEST_PITS, _LONGEST_TITLE = 120, 2500, 4, 6, 40
_LONGEST_TRAIL = 1000


def _card(value: Any) -> Item:
    fields = fields_of(value)
    kinds = [] if word(value) in map(word, fields.values()) else fields.keys() & {"kind", "type"}
    title = word(fields[min(kinds)] if kinds else value)
    if not any(title == word(each) for each in fields.values()):
        fields = fields if len(title) > _LONGEST_TITLE else {}
        title = spaced(type(value).__name__) if fields else title
    lines = [[spaced(name), word(each)] for name, each in fields.items() if word(each) != title]
    return {"title": title, "tag": word(value), "lines": lines}


def are_counts(values: Any) -> bool:
    return len(values) > 0 and all(type(each) in (int, float) for each in values)


def _tokens(kind: str, label: str, counts: Mapping[Any, Any]) -> Item:
    tokens = [{"tag": word(key), "count": word(count)} for key, count in counts.items()]
    return {"kind": kind, "label": label, "tokens": tokens[:_MOST_CARDS]}


def _grid(label: str, rows: Sequence[Sequence[Any]], owners: Owners, trails: Owners) -> Item:
    def cell(square: tuple[int, int], value: Any) -> Item:
        text = "\u25a0" if value is True else word(value) if value else ""
        return {
            "text": text,
            "tag": word(square),
            "owner": owners.get(square),
            "trail": trails.get(square),
        }

    cells = [[cell((r, c), each) for c, each in enumerate(row)] for r, row in enumerate(rows)]
    return {"kind": "grid", "label": label, "rows": cells}


def _is_grid(value: Any) -> bool:
    widths = {len(row) if isinstance(row, list | tuple) else 0 for row in value}
    is_flat = len(widths) == 1 and min(len(value), *widths) > 2
    return is_flat and all(len(word(cell)) <= 3 for row in value for cell in row)


def _items(name: str, value: Any, depth: int) -> Iterator[Item]:
    label, value = spaced(name), value.tolist() if is_array(value) else value
    is_pile = bool(_PILE.search(name))
    if _LOG.search(name) or depth > _DEEPEST or value is None:
        return
    if isinstance(value, Deck) or (is_pile and isinstance(value, (*SEQUENCES, int))):
        yield {
            "kind": "deck",
            "label": label,
            "count": value if isinstance(value, int) else len(value),
        }
    elif isinstance(value, Mapping) and not is_pile and are_counts(value.values()):
        yield _tokens("tokens", label, value)
    elif isinstance(value, Mapping) and value:
        for key, each in list(value.items())[:_MOST_CARDS]:
            yield from _items(f"{name}_{word(key)}", each, depth + 1)
    elif (fields := fields_of(value)) and any(isinstance(f, list | dict) for f in fields.values()):
        inner = [item for each in fields.items() for item in _items(*each, depth + 1)]
        yield {"kind": "panel", "label": label, "items": inner}
    elif fields:
        yield {"kind": "cards", "label": label, "cards": [_card(value)]}
    elif not isinstance(value, SEQUENCES) or is_square(value):
        yield {"kind": "fact", "label": label, "text": word(value) or "\u2013"}
    elif _is_grid(value):
        yield _grid(label, list(value), {}, {})
    elif are_counts(value) and len(value) >= FEWEST_PITS and not _OWN.fullmatch(name):
        yield _tokens("pits", label, {f"{label} {n}": each for n, each in enumerate(value)})
    elif value and all(isinstance(each, list | Deck) for each in value):
        for number, each in enumerate(value, 1):
            yield from _items(f"{name}_{number}", each, depth + 1)
    else:
        listed = contract.sorted_moves(value) if isinstance(value, set | frozenset) else value
        yield {"kind": "cards", "label": label, "cards": list(map(_card, listed))[:_MOST_CARDS]}


def _board(
    named: dict[str, Any], sizes: Mapping[str, Any], players: int, trail_of: Callable[[str], Owners]
) -> Iterator[Item]:
    """Of all the sets and lists of squares, which it takes out of `named`."""
    rows, columns = (
        next((sizes[name] for name in (*names, "size") if type(sizes.get(name)) is int), 0)
        for names in (("height", "rows"), ("width", "cols", "columns"))
    )
    filled, owners, trails = dict[Any, Any](), dict[Any, int](), dict[Any, int]()
    for name, value in list(named.items()) if 0 < rows * columns <= _MOST_CELLS else ():
        if isinstance(value, (*SEQUENCES, dict)) and value and all(map(is_square, value)):
            del named[name]
            filled |= value if isinstance(value, dict) else dict.fromkeys(value, True)
            if isinstance(value, list | tuple) and len(value) == players:
                owners |= {square: seat for seat, square in enumerate(value)}
                trails |= trail_of(name)
    if filled:
        cells = [[filled.get((r, c)) for c in range(columns)] for r in range(rows)]
        yield _grid("", cells, owners, trails)


def _own_things(name: str, value: Any) -> Iterator[Item]:
    """One player's share of an attribute. Their object may work some numbers out."""
    if not (fields := dict(fields_of(value))) or hasattr(value, "_asdict"):
        yield from _items(name, value, 1)
        return
    worked_out = (n for n, each in vars(type(value)).items() if isinstance(each, property))
    for each in (fields | {n: getattr(value, n) for n in worked_out}).items():
        yield from _items(*each, 1)


def _options(game: Game) -> dict[str, Any]:
    """They are known to all, as attributes may not be."""
    usual = inspect.signature(as_written(game).__init__).parameters
    return {name: each.default for name, each in usual.items()} | (options_of(game) or {})


def named_parts(game: Game, seat: int | None) -> dict[str, Any]:
    if seat is None or not hides_state(game):
        own, options = own_attributes(game).items(), _options(game)
        return {n: v for n, v in own if n not in options or not isinstance(v, int | float | str)}
    seen = type(game).observe(bare_copy(game), seat)
    if isinstance(seen, Mapping):
        return {word(name): value for name, value in seen.items()}
    if type(seen) not in (tuple, list):
        return dict(fields_of(seen))
    names, named = wording.names_of_parts(as_written(game).observe), dict[str, Any]()
    for number, value in enumerate(seen):
        name = names[number] if len(names) == len(seen) else ""
        named[name if name and name not in named else f"part_{number + 1}"] = value
    return named


def _trails(game: Game, seat: int | None, name: str) -> Owners:
    """Where the seat has seen each player before, which its observation need not repeat."""
    position, owners = past_of(game).start, dict[Any, int]()
    for move in past_of(game).moves[: 0 if seat is None else _LONGEST_TRAIL]:
        squares = () if is_drawing(position) else named_parts(position, seat).get(name) or ()
        owners |= {each: n for n, each in enumerate(squares) if is_square(each)}
        position = advance(position, [move])
    return owners


def is_for_each_player(name: str, value: Any, players: int) -> bool:
    """A hand or a row of cards may happen to be as long."""
    if type(value) not in (list, tuple) or len(value) != players or _OWN.fullmatch(name):
        return False
    is_of_players = re.fullmatch("seats|players|hands|sides|teams", name)
    is_plain = all(
        type(each) in (int, bool, float, list) or isinstance(each, dict) for each in value
    )
    return bool(is_of_players or (is_plain and not _PILE.search(name) and not _LOG.search(name)))


def laid_out(game: Game, seat: int | None) -> list[Item] | None:
    """`None` where the game's own text says as much."""
    players, is_hidden = contract.player_count(game), seat is not None and hides_state(game)
    with blaming(game):
        named = named_parts(game, seat)
        sizes = _options(game) | ({} if is_hidden else own_attributes(game))
        trail_of = partial(_trails, game, seat if is_hidden else None)
        lines = None if is_hidden else lattice.lattice(game, named, players)
        shared = [lines] if lines else list(_board(named, sizes, players, trail_of))
        own = [list[Item]() for _ in range(players)]
        for name, value in named.items():
            if is_for_each_player(name, value, players):
                for player, each in enumerate(value):
                    own[player] += _own_things(name, each)
            elif is_hidden and _OWN.fullmatch(name):
                own[seat or 0] += _items(name, value, 0)
            elif not _OF_PLAY.fullmatch(name):
                shared += _items(name, value, 0)
    panels = [
        {
            "kind": "panel",
            "label": (tag := f"Player {n + 1}"),
            "tag": tag,
            "owner": n,
            "items": items,
        }
        for n, items in enumerate(own)
        if items
    ]
    has_text = defines(game, "__str__") and not is_hidden
    is_better = not has_text or any(each["kind"] in ("pits", "deck", "lattice") for each in shared)
    is_better |= any(each.get("cards") and each["cards"][0]["lines"] for each in shared)
    table = [{"kind": "panel", "label": "", "items": shared}] * bool(shared)
    return table + panels if is_better and (shared or panels) else None
