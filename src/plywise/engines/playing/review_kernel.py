"""Going over games that have been played: what was offered and chosen, and who was ahead."""

from __future__ import annotations

from typing import Any

import numpy as np

from plywise.engines.playing.records import game_at
from plywise.engines.run import path as paths
from plywise.engines.search import playouts
from plywise.runtime import kernels as rule
from plywise.runtime import random_numbers
from plywise.runtime.abi import WORD
from plywise.runtime.kernels import (
    context_at,
    floats,
    inlined,
    int32s,
    kernel,
    no_literal,
    record_type,
    record_view,
    routine,
    words,
)

LIST, JUDGE, TALLY = range(3)
REVIEW = record_type(
    *("start", "lines", "games", "game", "game_count", "script_length"),
    *("replayed", "spare", "replayed_ply", "run_odds", "is_playing_out"),
    *("slots", "known", "known_count"),  # The moves met, by their numbers. 0 stands for too many.
    *("choices", "choice_count", "offers", "offer_count", "offer_room"),
    *("prospects", "playouts"),  # For each game, stage and player. With no playouts, `evaluate`.
    *("label_starts", "labels", "tallies", "seat_counts", "outcomes", "touched", "stamp"),
    *playouts.FIELDS,
    base=paths.PATH,
)
CHOICE = record_type("game", "player", "first", "count", "chosen")
"""Among the `count` moves whose numbers are at `first` in `offers`."""
_SUMS = ("total", "squares", "products")
TALLY_ROW = record_type(
    *("offered", "chosen", "games", "count_squares"),
    *((f"{kind}_{name}", np.float64) for kind in ("win", "payoff") for name in _SUMS),
    *("seen_at", "moves_with", "in_game", ("wins", np.float64), ("payoffs", np.float64)),
)
"""A game's choices are not independent, so the sums of squares are over whole games."""
_review_at, _choice_at, _tally_at = record_view(REVIEW), record_view(CHOICE), record_view(TALLY_ROW)
MOST_MOVES, STAGES = 1 << 16, 20


@inlined
def _number_of(review: Any, move: int) -> int:
    slots, slot = int32s(review.slots), paths.move_hash(review, move) & 2 * MOST_MOVES - 1
    while slots[slot]:
        if paths.is_same_move(review, move, review.known + slots[slot] * review.move_size):
            return int(slots[slot])
        slot = slot + 1 & 2 * MOST_MOVES - 1
    if review.known_count + 1 == MOST_MOVES:
        return 0
    slots[slot] = review.known_count = review.known_count + 1
    paths.copy_move(review, review.known + review.known_count * review.move_size, move)
    return int(review.known_count)


@inlined
def _move_of(review: Any, game: Any) -> int:
    return int(review.lines + (game.first + review.replayed_ply) * review.move_size)


@inlined
def _step(review: Any, game: Any) -> None:
    """A ply, or a whole run of draws."""
    context, move, state = context_at(review.rules, 0), _move_of(review, game), review.replayed
    review.replayed, review.spare = review.spare, state
    if not paths.is_drawing(review, state):
        review.replayed_ply += 1
        rule.play(review.rules, (state, review.replayed, move))
        return
    context.more, context.odds = game.plies - review.replayed_ply - 1, review.run_odds
    rule.play(review.rules, (state, review.replayed, move))
    review.replayed_ply += max((context.odds - review.run_odds) // WORD, 1)
    context.more = context.odds = 0


@routine
def _next_choice(review: Any, game: Any) -> int:
    """Replay until a player is to move, and give that player. At the end, -1."""
    while review.replayed_ply < game.plies and paths.count_node(review):
        mover = rule.to_move(review.rules, (review.replayed,))
        if mover >= 0 and review.replayed_ply >= review.script_length:
            return int(mover)
        _step(review, game)
    return -1


@routine
def _list_choices(review: Any, game: Any) -> None:
    mover = _next_choice(review, game)
    while mover >= 0:
        count = paths.moves_in(review, review.replayed)
        if 1 < count <= review.offer_room - review.offer_count:
            choice = _choice_at(review.choices, review.choice_count)
            choice.game, choice.player, choice.first = review.game, mover, review.offer_count
            choice.count, choice.chosen = count, _number_of(review, _move_of(review, game))
            for index in range(count):
                number = _number_of(review, paths.move_at(review, index))
                int32s(review.offers)[choice.first + index] = number
            review.choice_count += 1
            review.offer_count += count
        _step(review, game)
        mover = _next_choice(review, game)


@routine
def _estimate(review: Any, prospects: Any) -> None:
    """By the evaluation, or else as the share of random games that each player wins."""
    for player in range(review.players):
        prospects[player] = (
            0 if review.playouts else rule.evaluate(review.rules, (review.replayed, player))
        )
    for _ in range(review.playouts):
        paths.copy_state(review, review.states, review.replayed)
        review.is_playing_out, review.ply = True, 0
        playouts.play_out(review, no_literal(0))
        if paths.failed(review):
            return
        review.is_playing_out, payoffs, best, winners = False, floats(review.payoffs), -np.inf, 0
        for player in range(review.players):
            winners = 1 if payoffs[player] > best else winners + (payoffs[player] == best)
            best = max(best, payoffs[player])
        for player in range(review.players):
            prospects[player] += (payoffs[player] == best) / winners / review.playouts


@routine
def _judge(review: Any, game: Any) -> None:
    """At evenly spaced choices. A short game has fewer than there are stages."""
    review.random, stage, size = random_numbers.stirred(~game.seed), 0, review.players * WORD
    for number in range(game.choices):
        if _next_choice(review, game) < 0:
            return
        first = review.prospects + (review.game * STAGES + stage) * size
        while stage < STAGES and stage * game.choices // STAGES == number:
            own = review.prospects + (review.game * STAGES + stage) * size
            if own == first:
                _estimate(review, floats(own))
            for player in range(review.players):
                floats(own)[player] = floats(first)[player]
            stage += 1
        if paths.failed(review):
            return
        _step(review, game)


@inlined
def _labels_of(review: Any, number: int) -> range:
    return range(words(review.label_starts)[number], words(review.label_starts)[number + 1])


@routine
def _count_offers(review: Any, choice: Any, stamp: int) -> None:
    """A label that every move has was no choice."""
    offers, labels = int32s(review.offers), words(review.labels)
    for index in range(choice.first, choice.first + choice.count):
        for place in _labels_of(review, offers[index]):
            tally = _tally_at(review.tallies, labels[place])
            tally.moves_with = tally.moves_with + 1 if tally.seen_at == stamp else 1
            tally.offered += (tally.moves_with == 1) - (tally.moves_with == choice.count)
            tally.seen_at = stamp


@routine
def _close_game(review: Any, touched: int) -> None:
    for place in range(touched):
        tally = _tally_at(review.tallies, words(review.touched)[place])
        tally.games += 1
        tally.chosen += tally.in_game
        tally.count_squares += tally.in_game * tally.in_game
        tally.win_total += tally.wins
        tally.win_squares += tally.wins * tally.wins
        tally.win_products += tally.wins * tally.in_game
        tally.payoff_total += tally.payoffs
        tally.payoff_squares += tally.payoffs * tally.payoffs
        tally.payoff_products += tally.payoffs * tally.in_game
        tally.in_game, tally.wins, tally.payoffs = 0, 0.0, 0.0


@routine
def _tally(review: Any) -> None:
    """`outcomes` has a share of the win and a payoff, for each game and player."""
    touched = 0
    for number in range(review.choice_count):
        choice = _choice_at(review.choices, number)
        review.stamp += 1
        _count_offers(review, choice, review.stamp)
        outcome = floats(
            review.outcomes + (choice.game * review.players + choice.player) * 2 * WORD
        )
        for place in _labels_of(review, choice.chosen):
            label = words(review.labels)[place]
            tally = _tally_at(review.tallies, label)
            if tally.moves_with < choice.count:
                words(review.touched)[touched] = label
                touched += tally.in_game == 0
                tally.in_game += 1
                tally.wins, tally.payoffs = tally.wins + outcome[0], tally.payoffs + outcome[1]
                words(review.seat_counts)[label * review.players + choice.player] += 1
        is_last = number + 1 == review.choice_count
        if is_last or _choice_at(review.choices, number + 1).game != choice.game:
            _close_game(review, touched)
            touched = 0


@kernel("review")
def review_games(address: int, task: int) -> int:
    """`LIST` stops once half of its room for offers is used."""
    review = _review_at(address, 0)
    if task == TALLY:
        _tally(review)
        return 0
    review.choice_count = review.offer_count = 0
    while review.game < review.game_count and 2 * review.offer_count < review.offer_room:
        paths.copy_state(review, review.replayed, review.start)
        review.replayed_ply = 0
        if task == LIST:
            _list_choices(review, game_at(review.games, review.game))
        else:
            _judge(review, game_at(review.games, review.game))
        if paths.failed(review):
            break
        review.game += 1
    return 0
