"""The game loop: chance by its odds, and each seat at random, by its own kernel, or in Python."""

from __future__ import annotations

from typing import Any

from plywise.engines.playing import notes, records
from plywise.engines.playing.records import AT_RANDOM, IN_PYTHON, NOBODY, game_at, seat_at
from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.kernels import call_kernel, floats, inlined, kernel, no_literal, routine, words

_SEAT_SIZE = records.SEAT.itemsize


@inlined
def _seat_number(loop: Any, player: int) -> int:
    return int(words(loop.seatings)[loop.game * loop.players + player])


@inlined
def _note_round(loop: Any, ply: int) -> None:
    state = paths.state_at(loop, ply)
    if loop.has_rounds and not rule.is_mid_round(loop.rules, (state,)):
        paths.copy_state(loop, loop.round_state, state)
        loop.round_ply = ply


@routine
def begin(loop: Any, game: Any) -> None:
    game.choices, game.is_cut_off = 0, False
    loop.random, loop.ply, loop.is_under_way = random_numbers.stirred(game.dice_seed), 0, True
    for player in range(loop.players):
        seat = seat_at(loop.seats, _seat_number(loop, player))
        seat.random, seat.last_ply = random_numbers.stirred(game.seed + player), -1
        floats(loop.seconds)[loop.game * loop.players + player] = 0
    paths.copy_state(loop, loop.states, loop.start)
    if loop.repetition != paths.ALLOWED:
        rule.repetition_key(loop.rules, (loop.start, loop.keys))
    for ply in range(loop.script_length):
        _note_round(loop, ply)
        paths.advance(loop, ply, loop.script + ply * loop.move_size)


@inlined
def _choice(loop: Any, game: Any, mover: int, count: int) -> int:
    """The address of the move, or 0 if it has to be asked for."""
    if loop.has_answer:
        loop.has_answer = False
        return int(loop.answer)
    number = _seat_number(loop, mover)
    seat = seat_at(loop.seats, number)
    is_forced = count == 1 and not loop.notes
    is_careless = seat.think == AT_RANDOM or is_forced or game.choices < game.opening
    if is_careless or (seat.blunders > 0 and random_numbers.fraction(seat) < seat.blunders):
        return paths.move_at(loop, random_numbers.below(seat, count))
    if seat.think != IN_PYTHON and count <= seat.root_room:
        seat.player, seat.count, began = mover, count, records.now(loop)
        answer = call_kernel(seat.think, loop.seats + number * _SEAT_SIZE, 0)
        floats(loop.seconds)[loop.game * loop.players + mover] += records.since(loop, began)
        if answer == records.CHOSE:
            seat.last_ply = loop.ply
            return int(seat.move)
        loop.is_waiting = answer == records.WAITING
        seat.last_ply = seat.last_ply if loop.is_waiting else -1
    if loop.notes and not (loop.is_waiting or paths.failed(loop)):  # Self-play never asks.
        return paths.move_at(loop, random_numbers.below(seat, count))
    loop.asked = number  # Python will see whether it has failed.
    return 0


@routine
def play_on(loop: Any, game: Any) -> bool:
    """True once the game is over, with its result in `payoffs`."""
    first = no_literal(0)
    while paths.count_node(loop):
        ply = loop.ply
        if loop.notes:
            loop.is_waiting = False
            if notes.are_full(notes.notes_at(loop.notes, 0)):
                return False
            notes.forget_search(notes.notes_at(loop.notes, 0), loop.players)
        count = 0 if paths.is_drawn(loop, ply) else paths.list_moves(loop, ply, first)
        if count == 0 and not paths.is_drawn(loop, ply):
            paths.read_payoffs(loop, ply)
            break
        if count == 0 or ply - loop.script_length >= loop.most_plies:
            paths.call_it_a_draw(loop)
            game.is_cut_off = count > 0
            break
        _note_round(loop, ply)
        mover = paths.to_move(loop, ply)
        if paths.failed(loop):
            break
        move = (
            _choice(loop, game, mover, count)
            if mover >= 0
            else paths.random_outcome(loop, ply, first)
        )
        if move == 0:
            return False
        if loop.notes and not notes.note_position(loop, game, mover):
            break
        game.choices += mover >= 0
        paths.move_on(loop, ply, move)
    return not paths.failed(loop)


@kernel("game loop")
def play_games(address: int, _: int) -> int:
    """Until all are played, a seat is to be asked, or `lines` has no room for another."""
    loop = records.loop_at(address, 0)
    loop.asked = NOBODY
    while loop.game < loop.game_count:
        game = game_at(loop.games, loop.game)
        if not loop.is_under_way:
            if loop.line + loop.line_room * loop.move_size > loop.lines_end:
                break
            begin(loop, game)
        if not play_on(loop, game):
            break
        for player in range(loop.players):
            floats(loop.results)[loop.game * loop.players + player] = floats(loop.payoffs)[player]
        game.plies, loop.line = loop.ply, loop.line + loop.ply * loop.move_size
        loop.game, loop.is_under_way = loop.game + 1, False
    return 0
