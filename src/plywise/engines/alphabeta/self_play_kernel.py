"""One game from the root: a random opening, then a short search for each move."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from plywise.engines.alphabeta import leaves, nodes, records, transpositions
from plywise.engines.alphabeta.records import root_at
from plywise.engines.alphabeta.scores import BEYOND, amount
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    call_kernel,
    context_at,
    floats,
    input_at,
    int32s,
    kernel,
    record_type,
    record_view,
    routine,
)

NOTHING, FEATURES, INPUTS = range(3)
"""What is kept of each quiet position."""
SELF_PLAY = record_type(
    *("search_at", "sides", "opening", "depth_limit", "node_aim", "most_roots"),
    ("hopeless", np.float64),  # An estimate that ends the game.
    *("spare_states", "game_line", "plies", "most_plies"),
    *("keeps", "notes", "note_count", "kept", "kept_count", "feature_count", "listed"),
    ("lead", np.float64),  # The first player's, at the end: 0, or an infinity.
    base=records.ALPHABETA,
)
SIDE = record_type("weights", "network", "evaluate_at")
NOTE = record_type(
    "player",
    ("value", np.float64),
    "is_kept",
    ("linear", np.float64),
    *("own", "other"),  # How many inputs are on for the player, and for the opponent.
)
_self_play_at, _side_at, _note_at = record_view(SELF_PLAY), record_view(SIDE), record_view(NOTE)
_OVERRUN, _ENDLESS = 10, 1 << 62
"""An iteration may take this many times the nodes that a move is given."""


@routine
def _think(search: Any, address: int, count: int, player: int) -> float:
    """The value for the mover. The best line then starts with the move."""
    context, side = context_at(search.rules, 0), _side_at(search.sides, player)
    context.weights, context.network, context.evaluate_at = (
        side.weights,
        side.network,
        side.evaluate_at,
    )
    search.player, search.key_salt, search.best_ending = player, player, -BEYOND
    search.root_count = search.root_room = count
    search.nodes, search.node_limit = 0, _ENDLESS
    for index in range(count):
        root_at(search.roots, index).index = index
    transpositions.grow_older(search)
    for depth in range(1, search.depth_limit + 1):
        horizons = search.horizons
        call_kernel(search.search_at, address, depth)
        if context.fault:
            context.fault *= context.fault != paths.STOPPED or rule.stop_requested(search.rules)
            break
        if (
            search.best_ending != search.level
            or search.horizons == horizons
            or search.nodes >= search.node_aim
        ):
            break
        search.node_limit = min(search.node_aim, _ENDLESS // _OVERRUN) * _OVERRUN
    if search.best_ending != search.level:
        return math.inf if search.best_ending > search.level else -math.inf
    return amount(search.best_detail)


@routine
def _is_quiet(search: Any, move: int) -> bool:
    if nodes.is_forced(search, 0):
        return False
    count = (
        rule.noisy_moves(search.rules, paths.onto_stack(search, 0, 0)) if search.has_noise else 0
    )
    for index in range(min(count, search.move_room)):
        if paths.is_same_move(search, move, paths.move_at(search, index)):
            return False
    return True


@routine
def _keep_inputs(search: Any, player: int) -> int:
    count = rule.inputs(search.rules, (search.states, player, search.listed))
    for place in range(count):
        int32s(search.kept)[search.kept_count + place] = input_at(search.listed, place).index
    search.kept_count += count
    return int(count)


@routine
def _take_note(search: Any, player: int, value: float) -> None:
    note, search.ply = _note_at(search.notes, search.note_count), 0
    note.player, note.value, note.linear = player, value, 0.0
    note.is_kept = search.keeps != NOTHING and _is_quiet(search, search.best_lines)
    search.note_count += 1
    if note.is_kept and search.keeps == FEATURES:
        rule.features(search.rules, (search.states, player, search.kept + search.kept_count * WORD))
        search.kept_count += search.feature_count
    elif note.is_kept:
        if context_at(search.rules, 0).linear_at:
            note.linear = rule.linear(search.rules, (search.states, player))
        note.own = _keep_inputs(search, player)
        note.other = _keep_inputs(search, 1 - player)


@routine
def _move_on(search: Any, move: int) -> None:
    """An interpreted position lasts until its address is written again, hence the spare states."""
    played = search.game_line + search.plies * search.move_size
    child = search.spare_states + search.plies % 2 * search.state_size
    paths.copy_move(search, played, move)
    search.plies, search.ply = search.plies + 1, 0
    rule.play(search.rules, (search.states, child, played))
    paths.copy_state(search, search.states, child)
    if search.repetition != paths.ALLOWED:
        search.past += 1
        rule.repetition_key(search.rules, (child, search.keys + search.past * paths.KEY_SIZE))
        if search.selective:
            int32s(search.past_filter)[
                paths.key_at(search.keys, search.past).low & leaves.FILTER_SIZE - 1
            ] = 1


@kernel("alpha-beta self-play")
def play_game(address: int, _: int) -> int:
    search = _self_play_at(address, 0)
    search.plies = search.note_count = search.kept_count = search.ply = 0
    search.lead = 0.0
    while search.plies < search.most_plies and not paths.failed(search):
        if paths.is_drawn(search, search.ply):
            break
        count = paths.list_moves(search, search.ply, search.ply)
        if count == 0:
            paths.read_payoffs(search, search.ply)
            lead = floats(search.payoffs)[0] - floats(search.payoffs)[1]
            search.lead = math.copysign(math.inf, lead) if lead else 0.0
            break
        player = paths.to_move(search, 0)
        if player < 0 or count > search.most_roots:
            paths.fail(search, paths.SURPRISE)
        if paths.failed(search):
            break
        if search.plies < search.opening:
            _move_on(search, paths.move_at(search, random_numbers.below(search, count)))
            continue
        value = _think(search, address, count, player)
        if paths.failed(search):
            break
        # A network must also see wins that are a move or two away, as searches end among them.
        if abs(value) >= search.hopeless and (search.keeps != INPUTS or search.hopeless < math.inf):
            search.lead = math.copysign(math.inf, -value if player else value)
            break
        _take_note(search, player, value)
        if not paths.failed(search):
            _move_on(search, search.best_lines)
    return 0
