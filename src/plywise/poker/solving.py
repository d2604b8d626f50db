"""Solving a flop, a turn or a river, range against range."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from plywise.engines.run.executors import cores
from plywise.engines.run.worker import Clock, Event
from plywise.engines.solve.settings import solving_budget
from plywise.poker import showdowns
from plywise.poker.betting import ALL_IN, Betting, Spot
from plywise.poker.cards import BOARD_SIZES, FLOP, RIVER, read_cards
from plywise.poker.cfr import kernel
from plywise.poker.cfr.hands import Hands, Range
from plywise.poker.cfr.subgame import Subgame, bytes_needed
from plywise.poker.ranges import read_range
from plywise.poker.runouts import Runouts, symmetries
from plywise.poker.solution import RangeSolution
from plywise.support import options
from plywise.support.errors import FormatError, LimitExceeded

GivenSizes = str | float | Sequence[str | float]
_MOST_RAISES, _MOST_SPOTS_COUNTED, _MOST_ITERATIONS = 20, 100_000, 1_000_000
_FIRST_CHECK, _CHECK_GROWTH, _FINEST, _DEEPEST = 10.0, 1.1, 1e-6, 1e6
_SIZE = re.compile(r"([0-9]{1,9}\.?[0-9]{0,20}|\.[0-9]{1,20})(?:/([1-9][0-9]?))?(%?)")
_WORDS = {"allin": ALL_IN, "all-in": ALL_IN, "a": ALL_IN, "inf": ALL_IN, "pot": 1.0}
_SMALLEST_SHARE, _LARGEST_SHARE = 0.001, 10
_BYTES_A_THREAD, _LARGE, _FINEST_COMPACT = 4 << 20, 128 << 20, 0.001


def _size(name: str, text: str) -> float:
    if text in _WORDS:
        return _WORDS[text]
    if found := _SIZE.fullmatch(text):
        share = float(found[1]) / int(found[2] or 1) / (100 if found[3] else 1)
        if share >= _SMALLEST_SHARE and (found[3] or share < _LARGEST_SHARE):
            return share
    raise FormatError(
        f"{name} has {text!r:.40}. A size is a share of the pot, such as 0.5, 1/3, 75% or pot, or "
        f"it is allin. From {_LARGEST_SHARE} pots up, write it with %."
    )


def _sizes(name: str, given: GivenSizes | None) -> tuple[float, ...]:
    text = ",".join(map(str, given)) if isinstance(given, list | tuple) else str(given)
    words = re.findall(r"[^\s,;()\[\]]+", text.lower().replace("all in", "allin"))
    return tuple({_size(name, word) for word in words if word != "none"})


def _amount(name: str, given: Any) -> float:
    if not math.isfinite(amount := options.duration(name, given)):
        raise FormatError(f"{name} must be a finite number, not {given!r}.")
    return amount


def _betting(
    pot: float, stack: Any, bets: Mapping[str, GivenSizes | None], raises: GivenSizes, most: int
) -> Betting:
    stacks = stack if isinstance(stack, list | tuple) and len(stack) == 2 else [stack]
    behind = min(_amount("stack", each) for each in stacks)
    if not 1 / _DEEPEST <= pot <= _DEEPEST**2 or behind > _DEEPEST * pot:
        raise FormatError(f"pot must be above 0, and stack at most {_DEEPEST:,.0f} times the pot.")
    if (most := options.whole_number("max_raises", most, 0)) > _MOST_RAISES:
        raise FormatError(f"max_raises can be at most {_MOST_RAISES}.")
    later = [_sizes("raises", raises)] * most
    sizes = {
        street: [_sizes("bets", bets["bets"]) if given is None else _sizes(name, given), *later]
        for street, (name, given) in enumerate(bets.items(), FLOP)
    }
    return Betting(pot / 2 + behind, sizes)


def _nodes(betting: Betting, start: Spot, hands: Hands) -> list[int]:
    """By the level of their board."""
    if (found := betting.nodes(start, _MOST_SPOTS_COUNTED)) is None:
        size = bytes_needed([_MOST_SPOTS_COUNTED] * 3, hands, True, 1)
        raise LimitExceeded(
            f"The tree has over {_MOST_SPOTS_COUNTED:,} different spots, which is the limit, "
            f"and would need about {size / 2**20:,.0f} MB. Use fewer sizes or fewer raises."
        )
    return [0, found[0], 0] if start.street == RIVER else found


def _subgame(
    betting: Betting, start: Spot, hands: Hands, target: float, budget: int, threads: int
) -> tuple[Subgame, int, int]:
    """With its nodes and bytes. A large one is compact if it must be, or if that is good enough."""
    by_level = _nodes(betting, start, hands)
    nodes, size = sum(by_level[n] for n in hands.levels), bytes_needed(by_level, hands, False, 1)
    threads = min(threads, len(hands.children[0]), size // _BYTES_A_THREAD + 1)
    size = bytes_needed(by_level, hands, False, threads)
    is_compact = target >= _FINEST_COMPACT and size > min(budget, _LARGE)
    if (size := bytes_needed(by_level, hands, is_compact, threads)) > budget:
        raise LimitExceeded(
            f"The tree has {nodes:,} nodes and needs {size / 2**20:,.0f} MB, but the memory budget "
            f"is {budget / 2**20:,.0f} MB. Use fewer sizes, fewer raises or narrower ranges, or "
            "give it more memory."
        )
    return Subgame(betting.tree(start), hands, None, is_compact, threads), nodes, size


def _ranges(given: Sequence[str], board: Sequence[int]) -> list[Range]:
    if not isinstance(given, list | tuple) or len(given) != 2:
        raise FormatError("Give two ranges: the one that acts first, and then the other.")
    ranges = []
    for name, text in zip(("first", "second"), given, strict=True):
        try:
            ranges.append(read_range(text) * showdowns.possible_hands(board))
        except FormatError as error:
            raise FormatError(f"In the {name} range: {error}") from None
        if not ranges[-1].any():
            raise FormatError(f"The {name} range has no hand that is possible on this board.")
    return ranges


def solve(
    board: str | Sequence[str],
    ranges: Sequence[str] = ("any", "any"),
    *,
    pot: float,
    stack: float | Sequence[float],
    bets: GivenSizes = (0.5, 1),
    raises: GivenSizes = (1,),
    turn_bets: GivenSizes | None = None,
    river_bets: GivenSizes | None = None,
    max_raises: int = 3,
    target: float = 0.003,
    seconds: float | None = None,
    iterations: int | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
    stop: Event | None = None,
    on_progress: Callable[[RangeSolution], object] | None = None,
) -> RangeSolution:
    """An equilibrium from the start of a flop, a turn or a river. The first range acts first.

    Sizes are shares of the pot, or `"allin"`. It stops once the exploitability is `target` of the
    pot, or at a limit, or at Ctrl-C.
    """
    cards, pot = read_cards(board), _amount("pot", pot)
    if len(cards) not in BOARD_SIZES[FLOP:]:
        raise FormatError(
            f"The board must be a flop, turn or river: 3 to 5 cards, not {len(cards)}."
        )
    if not _FINEST <= (target := options.duration("target", target)) < 1:
        raise FormatError(
            f"target is a share of the pot, from {_FINEST:g} up to 1, not {target:g}."
        )
    most = (
        _MOST_ITERATIONS
        if iterations is None
        else options.whole_number("iterations", iterations, 1)
    )
    threads = options.whole_number("threads", cores() if threads is None else threads, 1)
    by_street = {"bets": bets, "turn_bets": turn_bets, "river_bets": river_bets}
    betting = _betting(pot, stack, by_street, raises, max_raises)
    weights = _ranges(ranges, cards)
    numbers = np.flatnonzero(weights[0] + weights[1])
    runouts = Runouts(cards, symmetries(cards, weights))
    hands, weights = runouts.hands(numbers), [each[numbers] for each in weights]
    if not weights[0] @ hands.unblocked(weights[1]):
        raise FormatError("The ranges cannot meet: every pair of their hands shares a card.")
    start = Spot(BOARD_SIZES.index(len(cards)), 0, (pot / 2, pot / 2))
    subgame, nodes, size = _subgame(betting, start, hands, target, solving_budget(memory), threads)
    kernel.traverse.load()
    clock = Clock(None if seconds is None else options.duration("seconds", seconds), stop)
    next_check = _FIRST_CHECK
    measured = functools.partial(
        RangeSolution, subgame, runouts, numbers, weights, betting.stack, nodes, size, target, clock
    )
    try:
        while subgame.iterations < most and not clock.expired:
            subgame.iterate(weights)
            if subgame.iterations >= next_check:
                next_check = max(next_check * _CHECK_GROWTH, next_check + _FIRST_CHECK)
                if (found := measured()).converged:
                    return found
                if on_progress is not None:
                    on_progress(found)
    except KeyboardInterrupt:
        clock.interrupted = True
    return measured()
