"""The rules of the table, each holding the game's answer to the same contract as `core.contract`.

A breach only raises here. The replay in CPython then says what is wrong.
"""

from __future__ import annotations

import enum
from typing import Any

import numpy as np

from plywise.compiler.codegen import boundary, hashing
from plywise.compiler.codegen.classes import (
    by_class,
    order_free,
    passes_order_on,
    primitive,
    replaces,
    sorts,
)
from plywise.compiler.codegen.types import natural
from plywise.compiler.prelude import draws
from plywise.compiler.prelude.digests import digest
from plywise.compiler.prelude.primitives import (
    as_index,
    at_compile_time,
    cannot_compile,
    comes_sorted,
    is_symbol,
    item_at,
    map_items,
)
from plywise.compiler.prelude.sorting import merge_sort
from plywise.core import game as games
from plywise.core.contract import PROBABILITY_TOLERANCE, Breach
from plywise.core.drawing import IN_SETUP
from plywise.core.game import CHANCE, Game
from plywise.core.hooks import LOW_BITS
from plywise.core.knowledge import ANY_PLIES
from plywise.runtime.abi import AT_RANDOM, OVER
from plywise.runtime.buckets import MASK
from plywise.support.limits import MASK_BITS, MAX_MOVES

setting = primitive(boundary.setting)
given_player = primitive(boundary.given_player)
given_move = primitive(boundary.given_move)
given_random = primitive(boundary.given_random)
given_room = primitive(lambda code: natural("%room"))
put_move = primitive(boundary.put_move)
put_generated = primitive(boundary.put_generated)
put_key = primitive(boundary.put_key)
given_index = primitive(boundary.given_index)
put_float = primitive(boundary.put_float)
put_input = primitive(boundary.put_input)
put_mask = primitive(boundary.put_mask)
weight = primitive(boundary.weight)
hash_state = primitive(hashing.hash_state)
hash_open_position = primitive(hashing.hash_open_position)
hash_added = primitive(hashing.hash_added)


@replaces(games.seat_count)
def seat_count(game: Any) -> Any:
    return setting("players")


@replaces(games.whole_round)
def whole_round(chosen: Any) -> Any:
    return map_items(lambda seat: chosen[seat], at_compile_time(_seats, setting("players")))


def _seats(count: int) -> tuple[int, ...]:
    return tuple(range(count))


@replaces(games.open_position)
def open_position(game: Any) -> Any:
    return hash_open_position()


def _number(answer: Any) -> Any:
    if isinstance(answer, str):
        raise Breach("")
    value = float(answer)
    if value != value:
        raise Breach("")
    return value


def _kind_rank(move: Any) -> Any:
    if isinstance(move, (int, float, np.generic)):
        return 0
    return (
        1
        if isinstance(move, str)
        else 2
        if isinstance(move, tuple)
        else 3
        if isinstance(move, enum.Enum)
        else 4
    )


def _member_rank(member: Any) -> int:
    return (
        list(type(member).__members__.values()).index(member)
        if isinstance(member, enum.Enum)
        else 0
    )


@by_class
def _move_order(first: Any, second: Any) -> Any:
    """Negative, zero or positive, in the order of `contract.sorted_moves`."""
    return -_against(second, first)


@by_class
def _against(first: Any, second: Any) -> Any:
    rank = _kind_rank(first)
    if rank != _kind_rank(second):
        return rank - _kind_rank(second)
    if rank < 2:
        return int(first > second) - int(first < second)
    if rank == 2:
        for mine, theirs in zip(first, second):  # noqa: B905
            if order := _move_order(mine, theirs):
                return order
        return len(first) - len(second)
    if isinstance(first, complex):
        return _move_order((first.real, first.imag), (second.real, second.imag))
    if not is_symbol(first):
        cannot_compile("moves that are objects come from a set", "Return them in a list.")
    return at_compile_time(_member_rank, first) - at_compile_time(_member_rank, second)


def _move_before(first: Any, second: Any) -> Any:
    return _move_order(first, second) < 0


@sorts
@order_free
def _in_order(moves: Any) -> Any:
    ordered = list(moves)
    if not comes_sorted(moves):
        merge_sort(ordered, _move_before)
    return ordered


@by_class
def _listed(moves: Any) -> Any:
    return _in_order(moves) if isinstance(moves, (set, frozenset)) else moves


@by_class
@passes_order_on
def _put_moves(moves: Any) -> Any:
    if type(moves) is list:
        if len(moves) > MAX_MOVES:
            raise Breach("")
        for index in range(len(moves) if len(moves) <= given_room() else 0):
            put_move(index, item_at(moves, index))
        return len(moves)
    if (count := put_generated(moves)) > MAX_MOVES:
        raise Breach("")
    return count


def _own_moves(game: Any) -> Any:
    return _in_order(game.legal_moves()) if setting("sort_moves") else _listed(game.legal_moves())


def _own_chances(game: Any) -> Any:
    answer = type(game).chances(game)
    return answer.items() if isinstance(answer, dict) else _listed(answer)


def is_drawing(game: Any) -> Any:
    return 1 if setting("draws") and game._plywise_stage else 0


def is_mid_round(game: Any) -> Any:
    return 1 if game._plywise_chosen else 0


def _is_setting_up(game: Any) -> Any:
    return setting("setup") and game._plywise_stage == IN_SETUP


def to_move(game: Any) -> Any:
    if is_drawing(game):
        return CHANCE
    answer = game.to_move()
    seat = as_index(int(answer) if isinstance(answer, np.bool_) else answer)
    if not CHANCE <= seat < setting("players"):
        raise Breach("")
    return seat


def is_over(game: Any) -> Any:
    if is_drawing(game):
        return 0
    if setting("is_over"):
        return 1 if game.is_over() else 0
    return 0 if any(True for _ in game.legal_moves()) else 1


def legal_moves(game: Any) -> Any:
    if is_drawing(game):
        return draws.list_outcomes()
    if setting("is_over") and game.is_over():
        return 0
    # With no `is_over` of its own, a game goes on if it has moves, so those are listed first.
    count = 1 if setting("is_over") else _put_moves(_own_moves(game))
    if setting("chances") and count and game.to_move() == CHANCE:
        count = _put_moves(move for move, _ in _own_chances(game))
    elif setting("is_over"):
        count = _put_moves(_own_moves(game))
    if count == 0 and setting("is_over"):
        raise Breach("")
    return count


@passes_order_on
def chances(game: Any) -> Any:
    if is_drawing(game):
        return draws.list_outcomes()
    if setting("chances"):
        pairs = _own_chances(game)
    else:
        moves = list(_own_moves(game))
        pairs = ((move, 1 / len(moves)) for move in moves)
    count, total = 0, 0.0
    for move, given in pairs:
        probability = _number(given)
        if probability < 0 or count == MAX_MOVES:
            raise Breach("")
        put_move(count, move, probability)
        count, total = count + 1, total + probability
    if abs(total - 1) > PROBABILITY_TOLERANCE:
        raise Breach("")
    return count


def play(game: Any) -> None:
    if setting("draws"):
        draws.advance(game, lambda move: _make_move(game, move))
    else:
        _make_move(game, given_move())


def _make_move(game: Any, move: Any) -> None:
    answer = game.play(move)
    if isinstance(answer, Game) and answer is not game:
        raise Breach("")


def utility(game: Any) -> Any:
    return _number(game.utility(given_player()))


def _feature_values(game: Any) -> Any:
    keys, given = setting("feature_keys"), type(game).features(game, given_player())
    if len(given) != len(keys):
        raise Breach("")
    return [given[key] for key in keys] if isinstance(given, dict) else given


def _sparse_values(game: Any) -> Any:
    for index, value in type(game).sparse_features(game, given_player()):
        if not 0 <= index < setting("feature_count"):
            raise Breach("")
        yield as_index(index), float(value)


def evaluate(game: Any) -> Any:
    if not setting("weighted"):
        return _number(setting("evaluator")(game, given_player()))
    total = second = third = fourth = 0.0
    if setting("sparse"):
        for index, value in _sparse_values(game):  # Sums that take turns need not wait.
            total, second, third, fourth = second, third, fourth, total + value * weight(index)
        return _number(total + second + (third + fourth))
    for index, value in enumerate(_feature_values(game)):
        total += float(value) * weight(index)
    return _number(total)


@replaces(Game.evaluate)
def weighted_sum(game: Any, player: Any) -> Any:
    cannot_compile(
        "the default evaluate() is native only where a search calls it",
        "Make what you add to it one more of features(), or add up features() yourself.",
    )


def inputs(game: Any) -> Any:
    count = 0
    if setting("reader") is None:
        for index, value in (
            _sparse_values(game) if setting("sparse") else enumerate(_feature_values(game))
        ):
            if value:
                if count == setting("input_room"):
                    raise Breach("")
                put_input(count, index, _number(value))
                count += 1
        return count
    for index in setting("reader")(game, given_player()):
        if not 0 <= index < setting("input_count") or count == setting("input_room"):
            raise Breach("")
        put_input(count, as_index(index), 1.0)
        count += 1
    return count


def input_masks(game: Any) -> None:
    count = 0
    for mask in type(game).input_masks(game, given_player()):
        spare = max(setting("input_count") - MASK_BITS * count, 0)
        if (
            count == setting("mask_count")
            or mask != mask & MASK
            or (spare < MASK_BITS and mask >> spare)
        ):
            raise Breach("")
        put_mask(count, mask & MASK)
        count += 1
    if count != setting("mask_count"):
        raise Breach("")


def for_hook(name: str, gives: str, takes: str | None) -> Any:
    """The rule for one of `core.hooks`."""

    def rule(game: Any) -> Any:
        if takes == "move":
            move = draws.as_choice(given_move()) if setting("draws") else given_move()
            answer = getattr(type(game), name)(game, move)
        elif takes is not None:
            answer = getattr(type(game), name)(game, given_index())
        else:
            answer = getattr(type(game), name)(game)
        if gives in ("moves", "some moves"):
            count = _put_moves(_listed(answer))
            if count == 0 and gives == "some moves":
                raise Breach("")
            return count
        if gives == "number":
            return _number(answer)
        if gives == "bits":
            return as_index(answer & LOW_BITS)
        return as_index(answer) if gives == "index" else 1 if answer else 0

    return rule


def playout_move(game: Any) -> Any:
    if is_drawing(game):
        return AT_RANDOM
    if game.is_over():
        return 0
    if game.to_move() == CHANCE:
        return AT_RANDOM
    move = type(game).playout_move(game, given_random())
    if move is None:
        return AT_RANDOM
    put_move(0, move)
    return 1


@by_class
def _payoff_and_plies(bound: Any) -> Any:
    if isinstance(bound, tuple):
        payoff, plies = bound
        return _number(payoff), float(as_index(plies))
    return _number(bound), float(ANY_PLIES)


def value_bounds(game: Any) -> Any:
    if game.is_over():
        return OVER
    low, high = type(game).value_bounds(game)
    low_payoff, low_plies = _payoff_and_plies(low)
    high_payoff, high_plies = _payoff_and_plies(high)
    put_float(0, low_payoff)
    put_float(1, low_plies)
    put_float(2, high_payoff)
    put_float(3, high_plies)
    return to_move(game)


def key(game: Any) -> None:
    if setting("key") and not _is_setting_up(game):
        put_key(hash_added(digest(type(game).key(game)), "key"))
    else:
        put_key(hash_state(True))


def observe(game: Any) -> None:
    if is_drawing(game):
        put_key(digest(None))
    else:
        put_key(digest(type(game).observe(game, given_player())))


def canonical_key(game: Any) -> None:
    put_key(digest(type(game).canonical_key(game)))


def repetition_key(game: Any) -> None:
    if (setting("repetition_key") or setting("key")) and not _is_setting_up(game):
        put_key(hash_added(digest(type(game).repetition_key(game)), "repetition_key"))
    else:
        put_key(hash_state(False))
