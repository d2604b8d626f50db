"""The heads-up player: the blueprint, and after the flop safe, nested re-solving as time allows.

All its thought is about whole ranges, from what is public. Its own cards only pick a column.
"""

from __future__ import annotations

import functools
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.core.advice import Advice, Effort
from plywise.games.holdem.public import Public, move_for
from plywise.games.holdem.rules import Rules
from plywise.games.holdem.translation import Place, Translation, translated
from plywise.games.shipped import NETWORKS
from plywise.poker import bucket_kernel, showdowns
from plywise.poker.betting import (
    ALL_IN,
    BLUEPRINT_SIZES,
    NEARLY_ALL_IN,
    Betting,
    Spot,
    share_of_pot,
    stake_after,
)
from plywise.poker.blueprint import Blueprint, open_blueprint
from plywise.poker.cards import FLOP, HAND_COUNT, NUMBERS, PREFLOP, RIVER, TURN, hand_number
from plywise.poker.cfr import kernel
from plywise.poker.cfr.hands import Hands, Range
from plywise.poker.cfr.resolving import Resolve
from plywise.poker.cfr.subgame import Subgame
from plywise.poker.cfr.tree import DEAL
from plywise.poker.runouts import Runouts
from plywise.support.errors import Unsupported

_SHIPPED = {100: NETWORKS / "holdem.plywise", 20: NETWORKS / "holdem-short.plywise"}
"""By the stack that each is for, in big blinds."""
_SIZES = {
    FLOP: {FLOP: BLUEPRINT_SIZES[FLOP], TURN: ((0.75,),), RIVER: ((0.75,),)},
    TURN: BLUEPRINT_SIZES,
    RIVER: {RIVER: ((0.33, 0.75, 1.25, 2, ALL_IN), (0.4, 0.75, ALL_IN), (0.6, ALL_IN), (ALL_IN,))},
}
_LARGEST_ALL_IN = 3
"""Of the pot, for oneself. Larger ones gain little, and are costly until CFR has unlearnt them."""
_FEWEST_NODES, _MOST_NODES, _ITERATIONS_A_NODE = 20, 150, {FLOP: 1, TURN: 1, RIVER: 5}
_LEAST_SECONDS = {FLOP: 0.4, TURN: 0.3, RIVER: 0.02}
_FLOP_BOARDS, _SECONDS_A_SPOT = (1, 49, 49 * 48), 4e-6
_SMALL_FLOP, _LARGEST_FLOP = 30_000, 250_000
"""In spots: the trees that cost a few times what a turn's does, and those that take a gigabyte."""
_FAIR_RATIO = 2.25
"""Between the real stack and the blueprint's. So the shipped ones leave no gap."""
_OWN_SMOOTHING, _SMOOTHING = 1e-3, 0.02
"""The share of a range that an action tells nothing about: one's own, and the other's."""


class Outlook(NamedTuple):
    """What a re-solve starts from, for each of `HANDS`."""

    own: Range
    expected: Range
    limits: NDArray[Any]


@dataclass(frozen=True)
class Plan:
    """What to do at one decision with each of `HANDS`."""

    public: Public
    stakes: Sequence[float | None]
    mix: NDArray[Any]
    values: NDArray[Any]
    """Of each hand, and then if it was re-solved, after each action."""
    resolve: Resolve | None = field(default=None, repr=False)
    nodes: int = 1


_runouts = functools.lru_cache(maxsize=4)(Runouts)


@functools.lru_cache(maxsize=4)
def hands_on(board: tuple[int, ...]) -> Hands:
    return _runouts(board).hands(np.flatnonzero(showdowns.possible_hands(board)))


def _for_every_hand(rows: NDArray[Any], board: Sequence[int]) -> NDArray[Any]:
    full = np.zeros((*rows.shape[:-1], HAND_COUNT))
    full[..., showdowns.possible_hands(board)] = rows
    return full


def _narrowed(weights: Range, chances: NDArray[Any], smoothing: float) -> Range:
    usual = weights @ chances / weights.sum()
    narrowed: Range = weights * (chances + smoothing * usual) if usual else weights
    return narrowed / narrowed.max()  # type: ignore[no-any-return]


def _anchor(public: Public) -> int:
    """The decision at which limits are taken: the other's last, if it was on this street.

    Their best action there sets the limit, so it also holds for a size that no tree had.
    """
    return len(public.past) - public.now.has_acted


class Strategist:
    def __init__(self, blueprint: Blueprint, public: Public, secret: int) -> None:
        self._blueprint, self._public, self._player = blueprint, public, public.now.player
        self._translation = Translation(blueprint, public, secret)

    def by_blueprint(self) -> Plan:
        public, place = self._public, self._translation.places[-1]
        values = self._blueprint.worth(place.node, public.board) * max(public.now.stakes)
        mix, folded = self._translation.mix(place), -public.now.stakes[self._player]
        values = np.where((mix[0] == 1) & (place.stakes[0] is None), folded, values)
        return Plan(public, place.stakes, mix, values.clip(folded, public.stack)[None])

    def _from_blueprint(self) -> Outlook:
        public, places, board = self._public, self._translation.places, self._public.board
        ranges = [showdowns.possible_hands(board).astype(float) for _ in range(2)]
        for place in (each for each in places if each.taken):
            mover = place.turn.player
            chances = self._translation.mix(place)[place.taken].sum(axis=0)
            smoothing = _OWN_SMOOTHING if mover == self._player else _SMOOTHING
            ranges[mover] = _narrowed(ranges[mover], chances, smoothing)
        anchor, own = places[_anchor(public)], ranges[self._player]
        is_flop = public.now.street == FLOP
        limits = self._trained_values(anchor) if is_flop else self._exact_values(anchor, own)
        return Outlook(own, ranges[1 - self._player], limits)

    def _trained_values(self, anchor: Place) -> NDArray[Any]:
        """What the other's hands won in training. From the flop, working it out takes too long."""
        node, blueprint = anchor.node, self._blueprint
        if anchor.turn.player == self._player:
            node = blueprint.children(node)[0]  # They have their say after a check.
        return np.asarray(blueprint.worth(node, self._public.board) * max(anchor.turn.stakes))

    def _exact_values(self, anchor: Place, own: Range) -> NDArray[Any]:
        """If both follow the blueprint. A best response to it would leave them far too much."""
        board = self._public.board
        possible, hands = showdowns.possible_hands(board), hands_on(board)
        boards = (board, *(_runouts(board).boards[1:] or [board]))
        buckets = np.array([self._blueprint.buckets.of_hands(each)[possible] for each in boards])
        subgame = Subgame(self._blueprint.subtree(anchor.node), hands, buckets)
        values = subgame.values(1 - self._player, own[possible])[0]
        scale = max(anchor.turn.stakes) / max(subgame.root.stakes)
        return _for_every_hand(hands.per_hand(values, own[possible]) * scale, board)

    def _from_plan(self, earlier: Plan) -> Outlook | None:
        """`None` if one's own play has left it."""
        public, resolve, board = self._public, earlier.resolve, earlier.public.board
        assert resolve is not None
        subgame, runout = resolve.subgame, _runouts(board).boards.index(public.board)
        node, anchor, own, expected = subgame.root, None, resolve.own, resolve.expected
        for number, turn in enumerate(
            public.past[len(earlier.public.past) :], len(earlier.public.past)
        ):
            anchor = node if number == _anchor(public) else anchor
            stakes = [stake_after(node, c) for c in node.children]
            mix = subgame.strategy(node, runout)
            raises = [n for n, stake in enumerate(stakes) if (stake or 0) > max(node.stakes)]
            if turn.stake in stakes:
                chances = mix[stakes.index(turn.stake)]
                node = node.children[stakes.index(turn.stake)]
                node = node.children[0] if node.kind == DEAL else node
            elif anchor is not None and raises:
                shares = [share_of_pot(node.stakes, stakes[n] or 0) for n in raises]
                chances = (
                    translated(share_of_pot(node.stakes, turn.stake or 0), shares) @ mix[raises]
                )
            else:
                return None
            if turn.player == self._player:
                own = own * chances
            else:
                expected = _narrowed(expected, chances, _SMOOTHING)
        own = own * subgame.hands.possible(runout)
        if not own.any():
            return None
        best = subgame.values(1 - self._player, resolve.own, anchor or node, runout, best=True)[0]
        own, expected, limits = _for_every_hand(
            np.array([own, expected, subgame.hands.per_hand(best, own)]), board
        )
        return Outlook(own + _OWN_SMOOTHING**2 * own.max(), expected, limits)

    @functools.cached_property
    def _betting(self) -> tuple[Betting, Spot]:
        public, sizes = self._public, _SIZES[self._public.now.street]
        largest = [_LARGEST_ALL_IN if seat == self._player else ALL_IN for seat in range(2)]
        betting = Betting(
            public.stack, sizes, public.big_blind, public.chip, NEARLY_ALL_IN, largest
        )
        return betting, public.now._replace(raises=min(public.now.raises, 1))

    def can_afford(self, effort: Effort) -> bool:
        """A flop's tree may be a hundred times another's, so only a clock pays for a large one."""
        street, seconds = self._public.now.street, effort.seconds_left()
        if street == PREFLOP or (effort.nodes or _MOST_NODES) < _FEWEST_NODES:
            return False
        if street != FLOP:
            return seconds >= _LEAST_SECONDS[street]
        betting, spot = self._betting
        size = int(np.dot(betting.nodes(spot) or (), _FLOP_BOARDS))
        needed = _LEAST_SECONDS[FLOP] + 2 * _FEWEST_NODES * size * _SECONDS_A_SPOT
        return seconds >= needed and size <= (_SMALL_FLOP if effort.nodes else _LARGEST_FLOP)

    def resolving(self, earlier: Plan | None) -> Resolve:
        board, (betting, spot) = self._public.board, self._betting
        outlook = (earlier and self._from_plan(earlier)) or self._from_blueprint()
        ranges = (each[showdowns.possible_hands(board)] for each in outlook)
        subgame = Subgame(betting.tree(spot), hands_on(board), is_compact=spot.street == FLOP)
        return Resolve(subgame, self._player, *ranges)

    def by_resolving(self, resolve: Resolve, nodes: int) -> Plan:
        subgame, board = resolve.subgame, self._public.board
        values = subgame.hands.per_hand(
            subgame.values(self._player, resolve.expected), resolve.expected
        )
        return Plan(
            self._public,
            [stake_after(subgame.root, child) for child in subgame.root.children],
            _for_every_hand(subgame.strategy(subgame.root), board),
            _for_every_hand(values, board),
            resolve,
            nodes,
        )


def plans(blueprint: Blueprint, public: Public, effort: Effort) -> Iterator[Plan]:
    """The blueprint's, and then if there is the time, a better one."""
    notes, street = effort.notes, public.now.street
    strategist = Strategist(
        blueprint, public, notes.setdefault("secret", effort.rng.getrandbits(62))
    )
    kept = [plan for plan in notes.get("plans", ()) if public.follows(plan.public)]
    notes["plans"] = kept = [plan for plan in kept if plan.public.now.player == public.now.player][
        -1:
    ]
    yield strategist.by_blueprint()
    if not strategist.can_afford(effort):
        return
    most = min(_MOST_NODES, effort.nodes or _MOST_NODES)
    resolve, slowest, nodes = strategist.resolving(kept[0] if kept else None), 0.0, 0
    while nodes < most and effort.seconds_left() > 1.5 * slowest:
        began = time.perf_counter()
        for _ in range(_ITERATIONS_A_NODE[street]):
            resolve.iterate()
        nodes, slowest = nodes + 1, max(slowest / 2, time.perf_counter() - began)
    if resolve.subgame.iterations >= _FEWEST_NODES:
        notes["plans"] = [*kept, strategist.by_resolving(resolve, nodes)]
        yield notes["plans"][-1]


def shipped_for(public: Public) -> Path:
    depth = public.stack / public.big_blind
    return _SHIPPED[min(_SHIPPED, key=lambda own: max(own / depth, depth / own))]


@functools.cache
def _note_depths(trained: int, real: int) -> None:
    """Once for each."""
    if not trained / _FAIR_RATIO <= real <= _FAIR_RATIO * trained:
        logging.getLogger("plywise").warning(
            "The blueprint is for stacks of %d big blinds, and plays %d poorly. "
            "`plywise train` makes one that fits.",
            *(trained, real),
        )


def advise(game: Rules, effort: Effort) -> Iterator[Advice]:
    player = game.turn
    if not set(game.hand_of(player)) <= NUMBERS.keys():
        raise Unsupported(f"Player {player + 1} is to move, and their cards are not given.")
    for own in (kernel.traverse, bucket_kernel.sort_board, showdowns.evaluate_in_place):
        effort.off_the_clock(own.load)
    hand, public = hand_number(*(NUMBERS[card] for card in game.hand_of(player))), Public.of(game)
    path = effort.weights or shipped_for(public)
    blueprint = effort.off_the_clock(lambda: open_blueprint(path))
    stakes = blueprint.nodes["stakes"]
    _note_depths(round(stakes.max() / stakes[0].max()), round(public.stack / public.big_blind))
    shift, draw = (game.antes[1 - player] - game.antes[player]) / 2, effort.rng.random()
    for plan in plans(blueprint, public, effort):
        moves, mix = [move_for(game, public, stake) for stake in plan.stakes], plan.mix[:, hand]
        chances = dict.fromkeys(moves, 0.0)
        for move, chance in zip(moves, mix.tolist(), strict=True):
            chances[move] += chance
        value, *worth = (plan.values[:, hand] + shift).tolist()
        yield Advice(
            moves[int(np.searchsorted(mix.cumsum(), draw * mix.sum(), "right"))],
            (-value, value) if player else (value, -value),
            dict(zip(moves, worth, strict=False)),
            plan.nodes,
            probabilities=chances,
        )
