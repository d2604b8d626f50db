"""What the recorded search asks of a position, from a typed tree or from a game."""

from __future__ import annotations

import abc
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from plywise.compiler.profile import Profile
from plywise.core import contract, drawing, features
from plywise.core.blame import blaming
from plywise.core.game import Game, defines
from plywise.core.history import Walk, advance
from plywise.core.inheritance import key_of
from plywise.core.notation import name_of
from plywise.core.payoffs import outcome
from plywise.core.values import digest
from plywise.engines.explain import nodes, typed_trees
from plywise.engines.explain.nodes import Node
from plywise.engines.networks.judging import Estimate, Judgement

Rank = tuple[int, float]
"""1 for a won ending and -1 for a lost one, which outrank any estimate, and then the value."""
_FEW_FEATURES = 64
"""With more, a node lists only those that are not 0."""


class Position(abc.ABC):
    node: Node

    @abc.abstractmethod
    def children(self) -> Sequence[Position]:
        """None at the end of the game."""

    @abc.abstractmethod
    def read(self) -> Rank:
        """The payoff or the estimate, which is also noted in the node."""

    @abc.abstractmethod
    def promise(self, child: Position) -> float:
        """For ordering: how good the move looks to the mover."""

    def noisy_children(self) -> Sequence[Position]:
        return []

    def is_forced(self) -> bool:
        """Whether no estimate holds until the mover has answered a threat."""
        return False

    def is_drawing(self) -> bool:
        """Whether a move is half played, so that there is no estimate."""
        return False

    def key(self) -> bytes:
        """Equal for equal positions."""
        raise NotImplementedError

    def prune(self) -> None:
        self.node.pruned = True


class TypedPosition(Position):
    """MAX and MIN take turns down the levels, and a chance node takes no turn."""

    def __init__(
        self, tree: Any, maximises: bool, place: int = 0, odds: float | None = None
    ) -> None:
        self._tree, self._maximises = tree, maximises
        kind = (
            nodes.LEAF
            if not isinstance(tree, list)
            else nodes.CHANCE
            if typed_trees.is_chance(tree)
            else nodes.MAX
            if maximises
            else nodes.MIN
        )
        self.node = Node("", kind, place, probability=odds)

    def children(self) -> list[TypedPosition]:
        if self.node.kind == nodes.CHANCE:
            return [
                TypedPosition(tree, self._maximises, n, float(odds))
                for n, (odds, tree) in enumerate(self._tree)
            ]
        below = [] if self.node.kind == nodes.LEAF else self._tree
        return [TypedPosition(tree, not self._maximises, n) for n, tree in enumerate(below)]

    def read(self) -> Rank:
        self.node.value = float(self._tree)
        return 0, self.node.value

    def _true_value(self) -> float:
        below = self.children()
        if self.node.kind == nodes.CHANCE:
            return sum(
                each.node.probability * each._true_value()
                for each in below
                if each.node.probability
            )
        return (
            (max if self._maximises else min)(each._true_value() for each in below)
            if below
            else float(self._tree)
        )

    def promise(self, child: Position) -> float:
        """The best order there is."""
        assert isinstance(child, TypedPosition)
        return child._true_value() * (1 if self._maximises else -1)

    def prune(self) -> None:
        """All that was typed is shown."""
        super().prune()
        if self.node.kind == nodes.LEAF:
            self.read()
        for child in self.children():
            child.prune()
            self.node.children.append(child.node)


@dataclass(frozen=True)
class Judge:
    """How a game's positions are valued."""

    profile: Profile
    judgement: Judgement
    weights: list[float]
    player: int
    bound: float
    """What an infinite value counts as where chance takes means."""

    @property
    def is_opposed(self) -> bool:
        return self.profile.is_opposed

    def share(self, payoff: float) -> float:
        """From 0 for the worst payoff of some random games to 1 for the best."""
        payoffs, bound = self.profile.payoffs, self.bound
        low, high = max(payoffs.low, -bound), min(payoffs.high, bound)
        if low >= high:
            low, high = (payoffs.draw_utility(self.profile.game) + step for step in (-1, 1))
        return min(max((payoff - low) / (high - low), 0), 1)

    def estimate(self, game: Game, player: int) -> Estimate:
        profile = self.profile
        if not profile.evaluation.exists:
            return Estimate(profile.payoffs.draw_utility(game))
        return self.judgement.estimate(profile, self.weights, game, player)

    def terms(self, game: Game, estimate: Estimate) -> dict[str, tuple[float, float]]:
        """What the estimate is the sum of, as amounts and their weights."""
        names = self.profile.feature_names
        amounts = features.listed(type(game).features(game, self.player), names)
        terms = {
            name: (amount, weight)
            for name, amount, weight in zip(names, amounts, self.weights, strict=True)
            if amount or len(names) <= _FEW_FEATURES
        }
        if estimate.by_network is not None:
            terms["network"] = estimate.by_network, 1.0
        return terms


class GamePosition(Position):
    def __init__(self, parent: Game, line: Sequence[Any], judge: Judge, node: Node) -> None:
        """The move is played only when the position is looked at."""
        self._parent, self._line, self._judge, self.node = parent, line, judge, node

    @cached_property
    def game(self) -> Game:
        return advance(self._parent, self._line)

    def children(self) -> list[GamePosition]:
        walk, judge = Walk(self.game), self._judge
        with blaming(self.game, walk.played):
            moves = walk.moves()
            if not moves:
                return []
            mover = self.node.mover = contract.mover(walk.game, judge.profile.players)
            options: Sequence[tuple[Any, float | None]] = [(move, None) for move in moves]
            if mover < 0:
                options = [pair for pair in contract.chances_of(walk.game) if pair[0] in moves]
                total = sum(odds or 0 for _, odds in options)
                options = [(move, odds and odds / total) for move, odds in options]
            names = [name_of(walk.game, move) for move, _ in options]
        self.node.kind = nodes.kind_of(mover, judge.player, judge.is_opposed)
        return [
            GamePosition(self.game, [move], judge, Node(name, nodes.LEAF, move, probability=odds))
            for name, (move, odds) in zip(names, options, strict=True)
        ]

    def key(self) -> bytes:
        with blaming(self.game):
            return digest((key_of(self.game.after()), self.node.mover))

    def is_drawing(self) -> bool:
        return drawing.is_drawing(self.game)

    def is_forced(self) -> bool:
        with blaming(self.game):
            return bool(type(self.game).must_respond(self.game.after()))

    def noisy_children(self) -> list[GamePosition]:
        if self.is_forced():
            return self.children()
        game = self.game.after()
        if not defines(game, "noisy_moves") or outcome(game) is not None or game.to_move() < 0:
            return []
        with blaming(game):
            noisy = contract.listed(type(game).noisy_moves(game), "noisy_moves")
        return [child for child in self.children() if child.node.move in noisy] if noisy else []

    def read(self) -> Rank:
        game, judge, profile = self.game.after(), self._judge, self._judge.profile
        players = [judge.player] if judge.is_opposed else range(profile.players)
        payoffs = outcome(game)
        if payoffs is None:
            with blaming(self.game):
                estimates = {player: judge.estimate(game, player) for player in players}
                if profile.evaluation.weighted:
                    self.node.features = judge.terms(game, estimates[judge.player])
            values = [each.value for each in estimates.values()]
        else:
            values = [payoffs[player] for player in players]
        if profile.has_chance:
            values = [
                each if math.isfinite(each) else math.copysign(judge.bound, each) for each in values
            ]
        value = self.node.value = values[0 if judge.is_opposed else judge.player]
        self.node.values = None if judge.is_opposed else tuple(values)
        if payoffs is None or profile.has_chance or profile.players != 2 or not judge.is_opposed:
            return 0, value
        other = payoffs[1 - judge.player]
        return (value > other) - (value < other), value

    def promise(self, child: Position) -> float:
        assert isinstance(child, GamePosition) and self.node.mover is not None
        game = self.game.after()
        with blaming(self.game):
            if defines(game, "move_priority"):
                return contract.number(
                    type(game).move_priority(game, child.node.move), "move_priority"
                )
        if child.is_drawing():
            return 0
        payoffs, mover = outcome(child.game), self.node.mover
        with blaming(child.game):
            return (
                self._judge.estimate(child.game.after(), mover).value
                if payoffs is None
                else payoffs[mover]
            )
