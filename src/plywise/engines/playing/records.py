"""The records of the game loop, and what every seat's kernel does before it thinks."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.run import path as paths
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    call_kernel,
    context_at,
    inlined,
    record_type,
    record_view,
    routine,
    words,
)

LOOP = record_type(
    *("start", "script", "script_length"),  # Every game begins by playing the script.
    *("games", "game", "game_count", "is_under_way", "most_plies"),
    *("seats", "seatings"),  # For each game and player, the number of a seat.
    *("results", "seconds"),  # For each game and player.
    *("lines", "lines_end", "line_room"),  # The games' lines, one after another.
    *("round_state", "round_ply"),  # Where the last simultaneous round began.
    *("asked", "answer", "has_answer"),  # The seat for which Python is to move, or -1.
    *("clock", "now", "has_rounds"),
    *("notes", "is_waiting"),  # In self-play: a `notes.NOTES`, and whether a seat is `WAITING`.
    base=paths.PATH,
)
GAME = record_type(
    *("number", "dice_seed", "seed"),
    "opening",  # So many of the first choices are made at random.
    *("first", "plies", "choices", "is_cut_off"),
)
SEAT = record_type(
    "think",  # The address of its kernel, or `AT_RANDOM`, or `IN_PYTHON`.
    *(("blunders", np.float64), ("seconds", np.float64), "nodes", "depth", "shuffles"),
    ("pace", np.float64),  # Nodes a second, by which a search by depth keeps to `seconds`.
    *("random", "loop", "player", "count", "move"),  # It has `count` moves on the loop's stack.
    "last_ply",  # At which it last thought in this game, or -1.
    *("entry", "search", "fresh", "record_words", "root", "root_room"),  # Of its engine.
    *("wiped", "wiped_count"),
    *("values", "value_count", "has_drawn"),  # For self-play.
    *("hurries", "plays_on"),  # Whether it ends decided games as playouts do, and not this one.
    "sure_plies",  # For how long player 0 has been sure to win. Below 0, to lose.
    *("player_at", "horizons", "best_lines", "best_lengths", "is_alphabeta", "stops_at_a_win"),
    *("scratch", "walk", "walk_entry", "walk_room", "is_simulating"),
)
SPAN = record_type("address", "words", "value", "lasts")
"""What is to be filled before each search, or before each game if it `lasts`."""
loop_at, game_at, seat_at = record_view(LOOP), record_view(GAME), record_view(SEAT)
_span_at = record_view(SPAN)
path_at = record_view(record_type("rest", base=paths.PATH))
"""Any engine's record. Numba warns where one type is the start of another, so this one is not."""
AT_RANDOM, IN_PYTHON, NOBODY = 0, 1, -1
CHOSE, GAVE_UP, FAILED, WAITING = range(4)
"""What a seat's kernel answers. If it gave up, Python is asked."""
NO_LIMIT, SEEDS_A_GAME = 1 << 62, 1 << 8


@inlined
def now(loop: Any) -> float:
    """In seconds, by C's `timespec_get`."""
    call_kernel(loop.clock, loop.now, 1)
    return float(words(loop.now)[0] % (1 << 20) + words(loop.now)[1] * 1e-9)


@inlined
def since(loop: Any, began: float) -> float:
    return float((now(loop) - began) % (1 << 20))


@inlined
def fill(address: int, count: int, value: int) -> None:
    for at in range(count):
        words(address)[at] = value


@inlined
def copy_words(target: int, source: int, size: int) -> None:
    for at in range(size // WORD):
        words(target)[at] = words(source)[at]


@routine
def enter(seat: Any) -> None:
    """Make the engine's record as it was when new, with the game's position as its root."""
    loop, path = loop_at(seat.loop, 0), path_at(seat.search, 0)
    copy_words(seat.search, seat.fresh, seat.record_words * WORD)
    for number in range(seat.wiped_count):
        span = _span_at(seat.wiped, number)
        fill(span.address, 0 if span.lasts and seat.last_ply >= 0 else span.words, span.value)
    paths.copy_state(loop, seat.root, paths.state_at(loop, loop.ply))
    path.keys, path.past, path.node_limit = loop.keys, loop.ply, seat.nodes
    path.random = random_numbers.new_seed(seat)


@inlined
def has_failed(seat: Any) -> bool:
    """To reach its own limit is no failure."""
    context = context_at(path_at(seat.search, 0).rules, 0)
    if context.fault == paths.STOPPED and not context.stop:
        context.fault = 0
    return bool(context.fault)
