"""Finding the card that a move stands for, where it is only a place in a row or in a hand.

A number in a move is such a place if, in random games, the card there then leaves its list.
"""

from __future__ import annotations

import enum
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from plywise.core import naming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHOSEN, Game
from plywise.core.history import bare_copy
from plywise.core.values import clone, is_plain_object, own_attributes

_MOST_CHOICES, _DEEPEST, _LONGEST, _USUALLY, _FEWEST_CARDS = 80, 4, 64, 0.6, 3


class _Part(NamedTuple):
    """Stands for one of the move's own parts, or at -1 for its mover."""

    place: int


Path = tuple[str | int | _Part, ...]


def _parts_of(move: Any) -> list[Any]:
    fields = naming.fields_of(move)
    return list(fields.values() if fields else move if type(move) is tuple else [move])


def _kind_of(move: Any) -> tuple[Any, ...]:
    parts = _parts_of(move)
    verb = parts[0] if isinstance(parts[0], str | enum.Enum) else None
    return type(move).__name__, str(verb), *(type(part) is int for part in parts)


def _step(holder: Any, key: Any, parts: list[Any]) -> Any:
    key = parts[key.place] if isinstance(key, _Part) else key
    if isinstance(holder, list | tuple):
        return holder[key] if type(key) is int and 0 <= key < len(holder) else None
    if isinstance(holder, dict):
        return holder.get(key) if isinstance(key, int | str | enum.Enum) else None
    return getattr(holder, key, None) if isinstance(key, str) else None


def _follow(game: Game, path: Path, parts: list[Any]) -> Any:
    found: Any = game
    for key in path:
        found = _step(found, key, parts)
    return found


def _is_a_seat(item: Any, among: Sequence[Any], players: int) -> bool:
    """A player changes when a move is aimed at it, but stays."""
    own = own_attributes(item).values() if is_plain_object(item) else ()
    return len(among) == players and any(isinstance(each, list | set) for each in own)


def _paths(holder: Any, path: Path, parts: list[Any], players: int) -> Iterator[Path]:
    """To each item of a list whose place is a part of the move."""
    keys: list[Any] = []
    if isinstance(holder, list | tuple | dict) and len(holder) <= _LONGEST:
        keys = [key for key in map(_Part, range(-1, len(parts) - 1)) if key not in path]
    elif is_plain_object(holder):
        keys = list(own_attributes(holder))
    for key in keys if len(path) < _DEEPEST else ():
        if (item := _step(holder, key, parts)) is not None:
            is_placed = isinstance(holder, list | tuple) and key.place >= 0
            if is_placed and type(item) is not list and not _is_a_seat(item, holder, players):
                yield (*path, key)
            yield from _paths(item, (*path, key), parts, players)


def _has_left(before: Sequence[Any], after: Any, place: int) -> bool:
    """A number must be taken out. If it is only changed, it is an amount, as in a pit."""
    if not isinstance(after, list | tuple):
        return False
    old, new = ([naming.card_name(card) for card in cards] for cards in (before, after))
    if isinstance(before[place], int | float) and not isinstance(before[place], enum.Enum):
        rest = old[:place] + old[place + 1 :]
        return new[: len(rest)] == rest and new != old
    return new.count(old[place]) < old.count(old[place])


def _choices(start: Game, lines: Sequence[Sequence[Any]]) -> Iterator[tuple[Game, Any, Game]]:
    """Each with the position once it has had its effect."""
    for line in lines:
        game, waiting = bare_copy(start), list[tuple[Game, Any]]()
        for move in line:
            if game.to_move() >= 0 and any(type(part) is int for part in _parts_of(move)):
                waiting.append((clone(game), move))
            game.play(move)
            if not is_drawing(game) and not getattr(game, CHOSEN, None):
                yield from ((before, own, game) for before, own in waiting)
                waiting.clear()


class CardFinder:
    def __init__(self, start: Game, lines: Sequence[Sequence[Any]]) -> None:
        tried, taken = Counter[Any](), defaultdict[Any, Counter[Path]](Counter)
        cards = defaultdict[Path, set[str]](set)
        could_have_places = any(
            type(part) is int for line in lines for move in line for part in _parts_of(move)
        )
        for before, move, after in itertools.islice(
            _choices(start, lines), _MOST_CHOICES * could_have_places
        ):
            parts, kind = [*_parts_of(move), before.to_move()], _kind_of(move)
            tried[kind] += 1
            for path in _paths(before, (), parts, before.players):
                pile, later = (_follow(each, path[:-1], parts) for each in (before, after))
                place: Any = path[-1]
                if _has_left(pile, later, parts[place.place]):
                    taken[kind][path] += 1
                    cards[path].add(naming.card_name(pile[parts[place.place]]))
        self._paths = {
            kind: path
            for kind, counts in taken.items()
            for path, count in counts.most_common(1)
            if count >= _USUALLY * tried[kind] and len(cards[path]) >= _FEWEST_CARDS
        }
        self.has_found_any = bool(self._paths)

    def card_of(self, game: Game, move: Any) -> str | None:
        if (path := self._paths.get(_kind_of(move))) is None:
            return None
        card = _follow(game, path, [*_parts_of(move), game.to_move()])
        return None if card is None else naming.card_name(card)
