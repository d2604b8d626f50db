"""What solving range against range gives: the values, and the strategy at each decision."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plywise.core import services
from plywise.core.chart import Chart, ChartCell
from plywise.engines.run.worker import Clock
from plywise.poker import showdowns
from plywise.poker.betting import action_name
from plywise.poker.cards import (
    BOARD_SIZES,
    CARDS,
    CLASS_COUNT,
    RANK_COUNT,
    STREETS,
    class_name,
    hand_name,
    read_cards,
)
from plywise.poker.cfr.hands import Range
from plywise.poker.cfr.subgame import Subgame
from plywise.poker.cfr.tree import DEAL, DECISION, Node
from plywise.poker.runouts import UNCHANGED, Renaming, Runouts, renamed_hands
from plywise.poker.words import ALL_IN, RAISING, SHORT_MOVES
from plywise.support.errors import FormatError, IllegalMove

_MOVE = re.compile(rf"{RAISING}|{ALL_IN}|[^\s,;]+", re.IGNORECASE)
_NEAR = 0.005


class Play(NamedTuple):
    """What one hand, or one class of hands, does at a decision."""

    weight: float
    """How many of its combinations get here."""
    strategy: dict[str, float]
    value: float
    """What it can expect to take from the pot and from later bets, less its own later bets."""
    values: dict[str, float]
    """The same after each move."""


@dataclass(frozen=True, repr=False)
class Decision:
    """One player's turn, for their whole range."""

    player: int
    board: tuple[str, ...]
    pot: float
    strategy: Mapping[str, float]
    """How often the range makes each move."""
    hands: Mapping[str, Play]
    """By names such as `"AsKd"`, with the higher card first."""
    classes: Mapping[str, Play]
    """By names such as `"AKs"`."""
    _fullest: Mapping[str, float] = field(default_factory=dict)

    def _chart(self) -> Chart:
        cells = []
        for name in map(class_name, range(CLASS_COUNT)):
            play = self.classes.get(name)
            shares = list(play.strategy.values()) if play else []
            cells.append(ChartCell(name, shares, play.weight / self._fullest[name] if play else 0))
        rows = [cells[start : start + RANK_COUNT] for start in range(0, CLASS_COUNT, RANK_COUNT)]
        title = f"Player {self.player + 1} to act on {' '.join(self.board)}, pot {self.pot:g}"
        return Chart(title, rows, dict(self.strategy), int("fold" in self.strategy))

    def svg(self) -> str:
        """The grid of 13 by 13. A cell is split by its moves, and is as tall as it is likely."""
        return str(services.chart_svg(self._chart()))

    _repr_svg_ = svg

    def __rich__(self) -> Any:
        return services.chart_text(self._chart())

    def __str__(self) -> str:
        return str(self.__rich__().plain)

    def __repr__(self) -> str:
        mix = ", ".join(f"{move} {chance:.1%}" for move, chance in self.strategy.items())
        return f"Decision(player={self.player}, {mix})"


def _chosen(found: re.Match[str], names: list[str], ends_all_in: bool) -> int:
    typed = SHORT_MOVES.get(found[0].lower(), found[0].lower())
    amounts = {n: float(name.split()[1]) for n, name in enumerate(names) if " " in name}
    if typed in names:
        return names.index(typed)
    if typed == "c":
        return int("fold" in names)
    if amounts and ends_all_in and re.fullmatch(ALL_IN, typed):
        return len(names) - 1
    for number in sorted(amounts, key=lambda n: abs(amounts[n] - float(found[1] or 0)))[:1]:
        if found[1] and math.isclose(amounts[number], float(found[1]), rel_tol=_NEAR):
            return number
    raise IllegalMove(
        f"{found[0]!r:.40} is not in the tree here. The moves are: {', '.join(names)}."
    )


def _due(board: list[int]) -> str:
    return f"the {STREETS[BOARD_SIZES.index(len(board) + 1)]} card is due"


def _dealt(board: list[int], text: str) -> list[int]:
    try:
        cards = read_cards([*(CARDS[card] for card in board), text])
        if len(cards) != len(board) + 1:
            raise FormatError("Give only one.")
    except FormatError as error:
        raise IllegalMove(f"{_due(board).capitalize()}. {error}") from None
    return cards


class RangeSolution:
    """`values` are what each player can expect to take from the pot. They add up to it.

    `exploitability` is the mean of what each could gain by a best response, in chips.
    """

    def __init__(
        self,
        subgame: Subgame,
        runouts: Runouts,
        numbers: NDArray[Any],
        ranges: Sequence[Range],
        stack: float,
        nodes: int,
        memory: int,
        target: float,
        clock: Clock,
    ) -> None:
        self._subgame = subgame
        self._runouts = runouts
        self._numbers = numbers
        self._ranges = ranges
        self.pot, self.nodes, self.memory = sum(subgame.root.stakes), nodes, memory
        self._stack = stack
        self.iterations, self.interrupted = subgame.iterations, clock.interrupted
        self.exploitability = max(sum(subgame.best_responses(ranges)) / 2, 0.0)
        self.converged = self.exploitability <= target * self.pot
        deals = ranges[0] @ subgame.hands.unblocked(ranges[1])
        gain = float(ranges[0] @ subgame.values(0, ranges[1])[0] / deals)
        self.values, self.seconds = (self.pot / 2 + gain, self.pot / 2 - gain), clock.elapsed

    def at(self, *moves: str) -> Decision:
        """The decision after these moves, with each card of the board in its turn."""
        subgame, board, ranges = self._subgame, list(self._runouts.boards[0]), list(self._ranges)
        node, runout, floor, renaming = subgame.root, 0, self.pot / 2, UNCHANGED
        for found in _MOVE.finditer(" ".join(map(str, moves))):
            if node.kind == DEAL:
                board = _dealt(board, found[0])
                runout, further = self._runouts.after(runout, renaming[board[-1]])
                ranges = [each * subgame.hands.possible(runout) for each in ranges]
                renaming = further[renaming]
                node, floor = node.children[0], node.stakes[0]
            elif node.kind == DECISION:
                names = [action_name(node, child, floor) for child in node.children]
                action = _chosen(found, names, max(node.children[-1].stakes) == self._stack)
                ranges[node.player] = ranges[node.player] * subgame.strategy(node, runout)[action]
                node = node.children[action]
            else:
                raise IllegalMove(f"{found[0]!r:.40} cannot be played: the hand is over.")
        if node.kind != DECISION:
            due = _due(board) if node.kind == DEAL else "the hand is over"
            raise IllegalMove(f"Nobody is to act after these moves: {due}.")
        return self._decision(node, runout, board, ranges, floor, renaming)

    def _decision(
        self,
        node: Node,
        runout: int,
        board: list[int],
        ranges: list[Range],
        floor: float,
        renaming: Renaming,
    ) -> Decision:
        """The solver knows it with the suits renamed."""
        subgame, player, own = self._subgame, node.player, ranges[node.player]
        names = [action_name(node, child, floor) for child in node.children]
        met, mix = subgame.hands.unblocked(ranges[1 - player]), subgame.strategy(node, runout)
        values = subgame.values(player, self._ranges[1 - player], node, runout)
        values = subgame.hands.per_hand(values, ranges[1 - player]) + node.stakes[player]
        values[0], values[:, met == 0] = (values[1:] * mix).sum(axis=0), np.nan

        def play(members: NDArray[Any]) -> Play:
            """Each hand counts as often as it is dealt here, which the other's cards affect."""
            weights = next(
                (each for each in (own[members] * met[members], own[members]) if each.any()), None
            )
            value, *worth = np.average(values[:, members], 1, weights).tolist()
            chances = np.average(mix[:, members], 1, weights).tolist()
            strategy, by_move = (dict(zip(names, each, strict=True)) for each in (chances, worth))
            return Play(float(own[members].sum()), strategy, value, by_move)

        possible = showdowns.possible_hands(board)
        numbers = np.argsort(renamed_hands(renaming))[self._numbers]
        held = np.flatnonzero(self._ranges[player] * possible[numbers])
        held = held[np.argsort(numbers[held])]
        if not len(held):
            raise IllegalMove(f"Player {player + 1} has no hand that is possible on this board.")
        classes = showdowns.HAND_CLASSES[numbers[held]]
        by_class = {}
        for place in np.unique(classes).tolist():
            members = held[classes == place]
            by_class[place] = play(members[met[members] > 0] if met[members].any() else members)
        combinations = np.bincount(showdowns.HAND_CLASSES[possible], minlength=CLASS_COUNT)
        return Decision(
            player,
            tuple(CARDS[card] for card in board),
            sum(node.stakes),
            play(held).strategy,
            {hand_name(numbers[hand]): play(np.array([hand])) for hand in held},
            {class_name(place): each for place, each in by_class.items()},
            {class_name(place): float(combinations[place]) for place in by_class},
        )

    def __repr__(self) -> str:
        return (
            f"RangeSolution(values=({self.values[0]:.6g}, {self.values[1]:.6g}), "
            f"exploitability={self.exploitability:.3g}, iterations={self.iterations})"
        )
