"""The line from the root that a kernel is on: its states, its moves, and the repetition rules.

Every engine's record starts with the fields of `PATH`. Once `failed(path)`, every rule answers 0,
no node is counted, and the line stays as it was, for Python to replay. So a kernel unwinds by
itself, and tests `failed` only before it keeps a result, or to leave a loop.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD, Fault
from plywise.runtime.kernels import (
    LOCAL_STATE,
    context_at,
    floats,
    inlined,
    record_type,
    record_view,
    routine,
    words,
)
from plywise.support.limits import SUM_TOLERANCE

ALLOWED, DRAW, FORBIDDEN = range(3)
"""`Game.repetition`, in the order of `contract.REPETITION_RULES`."""

PATH = record_type(
    "rules",  # The address of the rules table's context.
    "state_size",
    "move_size",
    "players",
    "states",  # The state at each ply, modulo `state_mask + 1`.
    "state_mask",
    "line",  # The move played at each ply.
    "ply",  # The length of `line` when a rule was last called.
    "max_ply",
    "moves",  # A stack of move lists.
    "odds",  # Beside each move on it, its probability.
    "move_room",
    "random",  # The word of `random_numbers`.
    "has_draws",
    "dice",  # Where that word is lent to rules that draw.
    "repetition",
    "repetition_count",
    "keys",  # The repetition key of each past position, then of each ply.
    "past",
    "nodes",
    "node_limit",
    "leaves",
    "deepest",  # The ply of the farthest ending read.
    "repeats",  # Counts the times that the path decided something.
    "constant_sum",
    ("total", np.float64),
    ("draw_utility", np.float64),
    ("lowest_allowed", np.float64),
    ("highest_allowed", np.float64),
    ("lowest_payoff", np.float64),
    ("highest_payoff", np.float64),
    "payoffs",  # Each player's utility at the ending that was read last.
)
KEY = record_type("low", "high")
key_at = record_view(KEY)

STOPPED, MOVES_FULL, SURPRISE = int(Fault.STOPPED), int(Fault.MOVES_FULL), int(Fault.SURPRISE)
KEY_SIZE = KEY.itemsize
SPREAD = 0x2545F4914F6CDD1D


@inlined
def failed(path: Any) -> bool:
    return bool(context_at(path.rules, 0).fault != 0)


@inlined
def fail(path: Any, fault: int) -> None:
    if not failed(path):
        context_at(path.rules, 0).fault = fault


@inlined
def count_node(path: Any) -> bool:
    """False if a limit or a fault forbids another node."""
    if failed(path) or path.nodes >= path.node_limit or rule.stop_requested(path.rules):
        fail(path, STOPPED)
        return False
    path.nodes += 1
    return True


@inlined
def state_at(path: Any, ply: int) -> int:
    return int(path.states + (ply & path.state_mask) * path.state_size)


@inlined
def scratch_state(path: Any, ply: int) -> int:
    """For one that the caller alone uses. Linked rules can keep a small one in registers."""
    return int(rule.local_state(0) if path.state_size <= LOCAL_STATE else state_at(path, ply))


@inlined
def move_at(path: Any, index: int) -> int:
    return int(path.moves + index * path.move_size)


@inlined
def return_to(path: Any, ply: int) -> None:
    """Before asking a rule about a position that is not the last one reached."""
    if not failed(path):
        path.ply = ply


@inlined
def about(path: Any, ply: int, move: int) -> tuple[int, int]:
    """The arguments of a hook that judges this move."""
    return_to(path, ply)
    return state_at(path, ply), move


@inlined
def onto_stack(path: Any, ply: int, first: int) -> tuple[int, int, int]:
    """The arguments of a rule that lists moves, for it to put them at `first`."""
    return state_at(path, ply), move_at(path, first), path.move_room - first


@inlined
def to_move(path: Any, ply: int) -> int:
    return int(rule.to_move(path.rules, (state_at(path, ply),)))


@inlined
def is_over(path: Any, ply: int) -> bool:
    return bool(rule.is_over(path.rules, (state_at(path, ply),)) != 0)


@inlined
def is_drawing(path: Any, state: int) -> bool:
    return bool(path.has_draws and rule.is_drawing(path.rules, (state,)))


@inlined
def with_draws(path: Any, ply: int, depth: int) -> int:
    """A move that is half played has no estimate, so at the horizon its draws are followed."""
    return depth if depth or ply >= path.max_ply else int(is_drawing(path, state_at(path, ply)))


@inlined
def play_through(path: Any, ply: int, state: int, child: int, move: int) -> int:
    """Play a move with any draws that it goes on to make. Gives the ply reached.

    The outcomes join the line.
    """
    if failed(path):
        return ply + 1
    note_move(path, ply, move)
    if not path.has_draws:
        rule.play(path.rules, (state, child, move))
        return ply + 1
    context, words(path.dice)[0] = context_at(path.rules, 0), path.random
    context.dice, context.log = path.dice, path.line + (ply + 1) * path.move_size
    rule.play(path.rules, (state, child, move))
    context.dice, path.ply = 0, (context.log - path.line) // path.move_size
    path.random = words(path.dice)[0]
    return int(path.ply)


@inlined
def copy_state(path: Any, target: int, source: int) -> None:
    for at in range(path.state_size // WORD):
        words(target)[at] = words(source)[at]


@inlined
def finite(payoff: float, bound: float) -> float:
    """An infinite payoff cannot be averaged, so it counts as the bound."""
    return payoff if abs(payoff) < np.inf else math.copysign(bound, payoff)


@inlined
def is_same_move(path: Any, one: int, other: int) -> bool:
    is_same, at = words(one)[0] == words(other)[0], 1
    while is_same and at * WORD < path.move_size:
        is_same, at = words(one)[at] == words(other)[at], at + 1
    return bool(is_same)


@inlined
def copy_move(path: Any, target: int, source: int) -> None:
    words(target)[0] = words(source)[0]
    at = 1
    while at * WORD < path.move_size:
        words(target)[at] = words(source)[at]
        at += 1


@inlined
def move_hash(path: Any, move: int) -> int:
    """Its low 24 bits are well mixed."""
    mixed, at = words(move)[0] * SPREAD, 1
    while at * WORD < path.move_size:
        mixed, at = (mixed + (mixed >> 32) + words(move)[at]) * SPREAD, at + 1
    return int(mixed >> 40)


@inlined
def note_move(path: Any, ply: int, move: int) -> None:
    """The line now ends with this move, played at `ply`."""
    copy_move(path, path.line + ply * path.move_size, move)
    path.ply = ply + 1


@inlined
def advance(path: Any, ply: int, move: int) -> None:
    """Play the move at this address, from `ply` to the next."""
    if failed(path):
        return
    child = state_at(path, ply + 1)
    rule.play(path.rules, (state_at(path, ply), child, move))
    note_move(path, ply, move)
    if path.repetition != ALLOWED:
        rule.repetition_key(path.rules, (child, path.keys + (path.past + ply + 1) * KEY_SIZE))


@inlined
def move_on(path: Any, ply: int, move: int) -> None:
    """As `advance`, and through the move's draws unless each position needs its key."""
    if path.repetition != ALLOWED or not path.has_draws:
        advance(path, ply, move)
        return
    child = state_at(path, ply + 1)
    if state_at(path, play_through(path, ply, state_at(path, ply), child, move)) != child:
        copy_state(path, state_at(path, path.ply), child)


@routine
def occurrences(path: Any, ply: int) -> int:
    own, count = key_at(path.keys, path.past + ply), 1
    for earlier in range(path.past + ply):
        other = key_at(path.keys, earlier)
        count += other.low == own.low and other.high == own.high
    return count


@inlined
def is_drawn(path: Any, ply: int) -> bool:
    """Whether repetition ends the game here, though its own rules do not."""
    if path.repetition != DRAW or occurrences(path, ply) < path.repetition_count:
        return False
    path.repeats += 1
    return not is_over(path, ply)


@routine
def _drop_repeats(path: Any, ply: int, first: int, count: int) -> int:
    kept = 0
    for index in range(first, first + count):
        advance(path, ply, move_at(path, index))
        if failed(path):
            return 0
        if occurrences(path, ply + 1) > 1:
            path.repeats += 1
        else:
            copy_move(path, move_at(path, first + kept), move_at(path, index))
            floats(path.odds)[first + kept] = floats(path.odds)[index]
            kept += 1
    return_to(path, ply)
    return kept


@inlined
def admit(path: Any, ply: int, first: int, count: int) -> int:
    """How many of the moves just listed at `first` may be played."""
    if count > path.move_room - first:
        fail(path, MOVES_FULL)
        return 0
    return _drop_repeats(path, ply, first, count) if path.repetition == FORBIDDEN else count


@inlined
def list_moves(path: Any, ply: int, first: int) -> int:
    """Put the legal moves on the stack at `first`. There are none once the game is over."""
    return admit(path, ply, first, rule.legal_moves(path.rules, onto_stack(path, ply, first)))


@inlined
def moves_in(path: Any, state: int) -> int:
    """Put any state's moves at the bottom of the stack. Repetition is not considered."""
    count = rule.legal_moves(path.rules, (state, path.moves, path.move_room))
    if count > path.move_room:
        fail(path, MOVES_FULL)
        return 0
    return int(count)


@inlined
def count_moves(path: Any, ply: int, first: int) -> int:
    if path.repetition == FORBIDDEN:
        return list_moves(path, ply, first)
    return int(rule.count_moves(path.rules, (state_at(path, ply),)))


@inlined
def chances_at(path: Any, state: int, first: int) -> int:
    """Put a chance turn's moves on the stack, with their probabilities in `odds`."""
    if context_at(path.rules, 0).chances_at == 0:
        fail(path, SURPRISE)
    room, odds = path.move_room - first, path.odds + first * WORD
    return int(rule.chances(path.rules, (state, move_at(path, first), room, odds)))


@routine
def list_chances(path: Any, ply: int, first: int) -> int:
    """As `list_moves`, on a chance turn."""
    listed = chances_at(path, state_at(path, ply), first)
    count = admit(path, ply, first, listed)
    if count < listed:
        total = 0.0
        for index in range(first, first + count):
            total += floats(path.odds)[index]
        for index in range(first, first + count):
            floats(path.odds)[index] = floats(path.odds)[index] / total if total else 1 / count
    return count


@inlined
def random_outcome(path: Any, ply: int, first: int) -> int:
    """The address of a chance turn's move, drawn by its odds."""
    count = list_chances(path, ply, first)
    return move_at(path, first + random_numbers.weighted(path, path.odds + first * WORD, count))


@inlined
def is_finished(path: Any, ply: int, first: int) -> bool:
    """At the horizon, where the moves themselves are not wanted."""
    if path.repetition == FORBIDDEN:
        return list_moves(path, ply, first) == 0
    return is_over(path, ply)


@routine
def read_payoffs(path: Any, ply: int) -> None:
    """Read an ending into `payoffs`."""
    for player in range(path.players):
        floats(path.payoffs)[player] = rule.utility(path.rules, (state_at(path, ply), player))
    if not failed(path):
        check_payoffs(path, ply)


@inlined
def call_it_a_draw(path: Any) -> None:
    for player in range(path.players):
        floats(path.payoffs)[player] = path.draw_utility


@inlined
def check_payoffs(path: Any, ply: int) -> None:
    """Against all that the engine was told."""
    path.leaves += 1
    path.deepest = max(path.deepest, ply)
    total, largest = 0.0, 0.0
    for player in range(path.players):
        payoff = floats(path.payoffs)[player]
        total += payoff
        if abs(payoff) < np.inf:
            largest = max(largest, abs(payoff))
        if not path.lowest_allowed <= payoff <= path.highest_allowed:
            fail(path, SURPRISE)
        path.lowest_payoff = min(path.lowest_payoff, payoff)
        path.highest_payoff = max(path.highest_payoff, payoff)
    total = total if total == total else 0.0
    if path.constant_sum and not abs(total - path.total) <= SUM_TOLERANCE * largest:
        fail(path, SURPRISE)
