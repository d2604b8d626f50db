"""Inputs that make more of a game's attributes, for networks that have minutes to learn.

A square is one input and not two numbers, an amount has thresholds, a hand is counted in any order,
and the game's own estimates are given too.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import Any

from plywise.core.game import Game, defines
from plywise.core.values import attributes, is_plain_object
from plywise.engines.networks.encoding.attributes import (
    Part,
    Writer,
    indented,
    is_key,
    joined,
    label,
)
from plywise.engines.networks.encoding.boards import board_in

_MOST_VALUES, _MOST_COPIES, _FEW_KINDS, _STEADY, _ESTIMATES = 200, 8, 4, 0.6, 1000
_SMALL_DECK, _FEW_PLACES, _CARDS_READ = 10, 8, 10_000


class StructureWriter(Writer):
    def _key(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        keys, shape = self._keys(values)
        lines = self._look_up(keys, item, depth, [f"yield {at} + code{depth}"])
        return Part([f"={label(key)}" for key in keys], lines, shape and (*shape, 1))

    def _int(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        low, high = int(min(values)), int(max(values))
        if not _FEW_KINDS < high - low < _MOST_VALUES:
            return super()._int(values, item, at, depth)
        own = Part(
            [f"={n}" for n in range(low, high + 1)],
            [f"yield {at} + min(max(int({item}), {low}), {high}) - {low}"],
        )
        return joined(own, self._float(values, item, f"{at} + {len(own.names)}", depth, 6))

    def _counts(self, bags: list[list[Any]], item: str, field: str, at: str, depth: int) -> Part:
        """An input for each copy of each value of a field."""
        if not (keys := self._keys(each for bag in bags for each in bag)[0]):
            return Part([], [])
        most = max(max(Counter(bag).values(), default=0) for bag in bags)
        copies, seen = min(most + (most > 1), _MOST_COPIES), f"seen{depth}[code{depth}]"
        then = [
            f"if {seen} < {copies}:",
            f"    yield {at} + code{depth} * {copies} + {seen}",
            f"{seen} += 1",
        ]
        lines = [f"seen{depth} = [0] * {len(keys)}", f"for card{depth} in {item}:"]
        lines += indented(self._look_up(keys, f"card{depth}{field}", depth, then))
        return Part([f"{field} has {n + 1} {label(k)}" for k in keys for n in range(copies)], lines)

    def _bag(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        """Its size, and for each field of its cards a total, or counts."""
        values = values[:: sum(map(len, values)) // _CARDS_READ + 1]
        cards = [card for each in values for card in each]
        whole = self._float(list(map(len, values)), f"len({item})", at, depth, 8)
        if cards and all(map(is_key, cards)):
            return joined(
                whole, self._counts(values, item, "", f"{at} + {len(whole.names)}", depth)
            )
        is_alike = len(set(map(type, cards))) == 1 and is_plain_object(cards[0])
        for name in sorted(attributes(cards[0])) if is_alike else ():
            bags = [[attributes(card).get(name, ...) for card in each] for each in values]
            kinds, own = {type(each) for bag in bags for each in bag}, f"{at} + {len(whole.names)}"
            if kinds <= {int, float}:
                total = self._float(list(map(sum, bags)), f"total{depth}", own, depth)
                summing = f"total{depth} = sum(card.{name} for card in {item})"
                names = [f".{name} in all{each}" for each in total.names]
                whole = joined(whole, Part(names, [summing, *total.lines]))
            elif all(is_key(each) for bag in bags for each in bag):
                whole = joined(whole, self._counts(bags, item, f".{name}", own, depth))
        return whole

    def _deck(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        """What is left of a large one matters little, and would take long to read."""
        is_small = sum(map(len, values)) <= _SMALL_DECK * len(values)
        return (self._bag if is_small else super()._deck)(values, item, at, depth)

    def _sequence(self, values: list[Any], item: str, at: str, depth: int) -> Part:
        lengths = Counter(map(len, values))
        if all(type(each) is tuple and is_key(each) for each in values):
            if lengths.keys() == {2} and len(set(values)) <= _MOST_VALUES:
                return self._key(values, item, at, depth)
        if len(lengths) == 1 or type(values[0]) is str:
            return super()._sequence(values, item, at, depth)
        bag = self._bag(values, item, at, depth)
        has_places = max(lengths.values()) > _STEADY * len(values) and lengths.most_common(1)[0][0]
        if any(is_plain_object(card) for each in values for card in each):
            if not has_places or max(lengths) > _FEW_PLACES:
                return bag
        elif not has_places and max(lengths) > 2 * _FEW_PLACES:  # A log of moves, or a pile.
            at = f"{at} + {len(bag.names)}"
            top = self.read([each[-1] for each in values if len(each)], f"top{depth}", at, depth)
            lines = [
                f"if len({item}):",
                *indented([f"top{depth} = {item}[-1]", *top.lines]),
            ]
            return joined(bag, Part([f"[-1]{name}" for name in top.names], lines))
        return joined(bag, super()._sequence(values, item, f"{at} + {len(bag.names)}", depth))

    def board(self, parts: list[Part], names: list[str]) -> Any:
        return board_in(names)

    def extras(self, positions: list[Game], at: int) -> Part:
        """The game's own evaluation, for the first player and for each of three or more."""
        whole, sample = Part([], []), positions[:: len(positions) // _ESTIMATES + 1]
        players = getattr(positions[0], "players", 2) if defines(positions[0], "evaluate") else 0
        for seat in range(1 if players == 2 else players if type(players) is int else 1):
            estimates = [float(type(game).evaluate(game, seat)) for game in sample]
            # Native code may round an estimate otherwise, so no threshold is one.
            finite = [
                float(f"{each:.5g}") + 1e-4 * abs(each) + 1e-9
                for each in estimates
                if math.isfinite(each)
            ]
            part = self._float(finite, "estimate", f"{at + len(whole.names)}", 0)
            names = [f".evaluate({seat}){each}" for each in part.names]
            whole = joined(whole, Part(names, [f"estimate = game.evaluate({seat})", *part.lines]))
        return whole
