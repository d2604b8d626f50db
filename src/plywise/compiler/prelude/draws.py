"""`roll`, `pick` and `Deck`, and playing a move that uses them. See `core/drawing.py`.

A draw takes its outcome from the first of these that has one: those that the position already
holds, those that the engine gave (`given`, so many in a row), and the engine's `dice`. With none,
the move is suspended.
"""

from __future__ import annotations

import math
from typing import Any

from plywise.compiler.codegen import boundary
from plywise.compiler.codegen import draws as native
from plywise.compiler.codegen.classes import by_class, models, outlined, primitive, replaces, sorts
from plywise.compiler.prelude.lists import Mutable, open_gap, remove_span
from plywise.compiler.prelude.members import attribute_names, put_own_attribute
from plywise.compiler.prelude.primitives import (
    as_index,
    at_compile_time,
    empty,
    give_up,
    is_short_tuple,
    item_at,
    map_items,
    matches,
    put_at,
    size,
    touch,
)
from plywise.compiler.prelude.tuples import Sequence
from plywise.core import cards, draws
from plywise.core.contract import Breach
from plywise.core.drawing import BEGUN, IN_A_MOVE, IN_SETUP, SETTLED, STAGE
from plywise.runtime.abi import WORD
from plywise.support.limits import MAX_DRAWS, MAX_MOVES, RANDOM_BITS

the_game = primitive(native.the_game)
get = primitive(native.get_field)
put = primitive(native.set_field)
move_address = primitive(native.move_address)
move_bytes = primitive(native.move_bytes)
random_bits = primitive(native.random_bits)
put_outcome = primitive(native.put_outcome)
put_odds = primitive(native.put_odds)
is_outcome = primitive(native.is_outcome)
roll_back = primitive(native.roll_back)
list_outcomes = primitive(native.list_outcomes)
as_choice = primitive(native.as_choice)
given_move = primitive(boundary.given_move)
setting = primitive(boundary.setting)

_NEVER, _IN_A_ROW, _ANYWHERE = range(3)
"""Where equal options may lie."""


# Cards, as in `core/cards.py`.


def _kind(card: Any) -> Any:
    return at_compile_time(cards.kind_of, type(card))


def _class_name(cls: type) -> str:
    return cls.__name__


def _compared(first: Any, second: Any) -> Any:
    return int(first > second) - int(first < second)


@by_class
def _order(first: Any, second: Any) -> Any:
    """Negative, zero or positive."""
    return -_against(second, first)


@by_class
def _against(first: Any, second: Any) -> Any:
    kind = _kind(first)
    if kind != _kind(second):
        return kind - _kind(second)
    if kind <= cards.TEXT:
        return _compared(first, second)
    if kind == cards.TUPLE:
        if is_short_tuple(first) and is_short_tuple(second) and len(first) == len(second):
            orders = map_items(_order, first, second)
        else:
            orders = [_order(mine, theirs) for mine, theirs in zip(first, second)]  # noqa: B905
        return next((order for order in orders if order), len(first) - len(second))
    if kind != cards.OTHER and type(first) is not type(second):
        return _compared(
            *map_items(lambda card: at_compile_time(_class_name, type(card)), (first, second))
        )
    if kind == cards.MEMBER:
        return at_compile_time(cards.member_rank, first) - at_compile_time(
            cards.member_rank, second
        )
    if kind == cards.OBJECT:
        for name in attribute_names(first):
            if order := _simple_order(getattr(first, name), getattr(second, name)):
                return order
    if not matches(_outcome_of(first), _outcome_of(second)):
        give_up("cards that differ only in a list or a dict are put in a deck")
    return 0


@by_class
def _simple_order(first: Any, second: Any) -> Any:
    return 0 if _is_other(first) and _is_other(second) else _order(first, second)


@by_class
def _is_other(field: Any) -> Any:
    return _kind(field) == cards.OTHER


@by_class
def _outcome_of(card: Any) -> Any:
    if type(card) is tuple:
        if is_short_tuple(card):
            return map_items(_outcome_of, card)
        return tuple([_outcome_of(part) for part in card])
    if _kind(card) == cards.OBJECT and not at_compile_time(cards.equals_by_fields, type(card)):
        fields = map_items(lambda name: _outcome_of(getattr(card, name)), attribute_names(card))
        return (at_compile_time(_class_name, type(card)), *fields)
    return card


@by_class
def _is_value(option: Any) -> Any:
    if _kind(option) == cards.TUPLE:
        return _are_values(option)
    if _kind(option) == cards.OBJECT:
        return at_compile_time(cards.is_frozen, type(option))
    return _kind(option) != cards.OTHER


def _are_values(options: Any) -> Any:
    if is_short_tuple(options):
        return all(map_items(_is_value, options))
    return all(_is_value(option) for option in options)


# One draw.


def _first_like(place: Any, outcome: Any, equals: Any) -> Any:
    if equals == _IN_A_ROW:
        while place and matches(outcome(place - 1), outcome(place)):
            place -= 1
    elif equals == _ANYWHERE:
        for earlier in range(place):
            if matches(outcome(earlier), outcome(place)):
                return earlier
    return place


def _odds_of(place: Any, count: Any, outcome: Any, weights: Any, equals: Any) -> Any:
    """Of the first of some equal options."""
    weight = 1.0 if weights is None else weights[place]
    for later in range(place + 1, place + 1 if equals == _NEVER else count):
        if matches(outcome(later), outcome(place)):
            weight += 1.0 if weights is None else weights[later]
        elif equals == _IN_A_ROW:
            break
    return weight / (count if weights is None else sum(weights))


def _at_random(count: Any, weights: Any) -> Any:
    if weights is None:
        return random_bits() * count >> RANDOM_BITS
    target, total, place = sum(weights) * (random_bits() / (1 << RANDOM_BITS)), weights[0], 0
    while total <= target:
        place += 1
        total += weights[place]
    return place


def _list(count: Any, outcome: Any, weights: Any, equals: Any) -> None:
    listed, room = 0, get("listed_count")
    for place in range(count):
        if _first_like(place, outcome, equals) == place:
            if (odds := _odds_of(place, count, outcome, weights, equals)) and listed < room:
                put_outcome(get("listed") + listed * move_bytes(), outcome(place))
                if get("listed_odds"):
                    put_odds(get("listed_odds") + listed * WORD, odds)
            listed += odds > 0
    put("listed_count", listed)


def _take_given(count: Any, outcome: Any, weights: Any, equals: Any) -> Any:
    """An engine that asks for the odds is only trying it, and is told 0 if it cannot be drawn."""
    given, place = get("outcomes"), 0
    while place < count and not is_outcome(given, outcome(place)):
        place += 1
    if get("odds"):
        odds = _odds_of(place, count, outcome, weights, equals) if place < count else 0.0
        put_odds(get("odds"), odds)
        put("odds", get("odds") + WORD)
        if not odds:
            _suspend()
    elif place == count:
        raise Breach("")
    put("outcomes", given + move_bytes())
    put("given", get("given") - 1)
    return place


def _suspend() -> None:
    put("is_suspended", 1)
    raise draws.Suspended


def _draw(count: Any, outcome: Any, weights: Any, equals: Any) -> Any:
    """The place of the option that is drawn. `outcome` gives the move for a place."""
    drawn, number = the_game()._plywise_drawn, get("draws")
    if not 0 <= number < MAX_DRAWS:
        raise Breach("")
    if get("is_suspended"):
        _suspend()
    put("draws", number + 1)
    if number < len(drawn):
        if not 0 <= (place := drawn[number]) < count:
            raise Breach("")
        return place
    if get("given") > 0:
        place = _take_given(count, outcome, weights, equals)
        drawn.append(place)
        return place
    if get("given") < 0:
        _list(count, outcome, weights, equals)
    if get("given") < 0 or not get("dice"):
        _suspend()
    place = _first_like(_at_random(count, weights), outcome, equals)
    put_outcome(get("log"), outcome(place))
    put("log", get("log") + move_bytes())
    return place


@replaces(draws.roll)
@outlined
def roll(sides: Any = 6) -> Any:
    if not 1 <= as_index(sides) <= MAX_MOVES:
        raise ValueError
    return _draw(as_index(sides), lambda place: place + 1, None, _NEVER) + 1


@replaces(draws.pick)
@by_class
def pick(options: Any, weights: Any = None) -> Any:
    if isinstance(options, dict) and weights is None:
        raise TypeError
    if isinstance(options, (set, frozenset)):
        if weights is not None:
            raise ValueError
        return pick(list(deck(options)))
    listed, odds = list(options), None if weights is None else [float(each) for each in weights]
    if not listed:
        raise IndexError
    if odds is not None:
        if len(odds) != len(listed) or not (min(odds) >= 0 and 0 < sum(odds) < math.inf):
            raise ValueError
    return listed[_pick_place(listed, odds)]


@outlined
def _pick_place(options: Any, weights: Any) -> Any:
    if _are_values(options):
        return _draw(len(options), lambda place: _value(options[place]), weights, _ANYWHERE)
    return _draw(len(options), lambda place: place, weights, _NEVER)


@by_class
def _value(option: Any) -> Any:
    """So that no other kind of option becomes a kind of move."""
    if _kind(option) == cards.OTHER or not (_kind(option) != cards.OBJECT or _is_value(option)):
        raise Breach("")
    return option


@outlined
def _draw_card(pile: Any) -> Any:
    place = _draw(size(pile), lambda place: _outcome_of(item_at(pile, place)), None, _IN_A_ROW)
    touch(pile)
    card = item_at(pile, place)
    remove_span(pile, place, 1)
    return card


@outlined
@sorts
def _insert(pile: Any, card: Any) -> None:
    low, high = 0, size(pile)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if _order(card, item_at(pile, middle)) < 0 else (middle + 1, high)
    open_gap(pile, low, 1)
    put_at(pile, low, card)


@models(draws.Deck)
class DeckMethods:
    __len__, __contains__ = Sequence.__len__, Sequence.__contains__
    _equals, _refill, index = Sequence._equals, Mutable._refill, Sequence.index
    remove, __copy__, copy = Mutable.remove, Mutable.copy, Mutable.copy

    def __eq__(self: Any, other: Any) -> Any:
        return isinstance(other, draws.Deck) and list(self) == list(other)

    def draw(self: Any, count: Any = None) -> Any:
        if count is not None and count < 0:
            raise ValueError
        if (1 if count is None else as_index(count)) > size(self):
            raise IndexError
        return _draw_card(self) if count is None else [_draw_card(self) for _ in range(count)]

    def add(self: Any, card: Any) -> None:
        touch(self)
        _insert(self, card)

    @sorts
    def extend(self: Any, more: Any) -> None:
        if isinstance(more, dict):
            raise TypeError
        listed = list(more)
        touch(self)
        for position in range(size(listed)):
            _insert(self, item_at(listed, position))


@replaces(draws.Deck)
@sorts
def deck(cards: Any = ()) -> Any:
    if isinstance(cards, dict):
        raise TypeError
    pile = empty(draws.Deck)
    for card in cards:
        _insert(pile, card)
    return pile


# A whole move.


def advance(game: Any, play: Any) -> None:
    """The engine's move is a player's, or the next outcome. With none, the open draw is listed."""
    stage, address = game._plywise_stage, move_address()
    put("draws", 0)
    put("is_suspended", 0)
    put("outcomes", address)
    put("given", -1 if not address else get("more") + 1 if stage else 0)
    put_own_attribute(game, STAGE, SETTLED)
    move = game._plywise_begun if stage else given_move()
    try:
        if stage == IN_SETUP and setting("setup"):
            game.setup()
        else:
            play(as_choice(move))
    except draws.Suspended:
        pass
    if get("is_suspended"):
        drawn = list(game._plywise_drawn)
        roll_back()
        game._plywise_drawn[:] = drawn
        if not stage:
            put_own_attribute(game, STAGE, IN_A_MOVE)
            put_own_attribute(game, BEGUN, as_choice(given_move()))
    elif stage:
        game._plywise_drawn.clear()
        put_own_attribute(game, BEGUN, None)
