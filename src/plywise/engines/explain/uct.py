"""Monte Carlo tree search as the textbook has it, noting every step.

Our engine rounds UCB's logarithm and breaks ties at random, so its choices could not be checked
by hand. Only the playouts here are native.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from plywise.core.blame import line_names
from plywise.core.game import Game
from plywise.core.history import bare_copy
from plywise.engines.explain.nodes import Node, Step
from plywise.engines.explain.positions import GamePosition, Judge
from plywise.engines.playing import records
from plywise.engines.playing.games import GameLoop, Played, script_for
from plywise.engines.playing.seats import Seating
from plywise.support.limits import MAX_DEPTH

EXPLORATION = math.sqrt(2)


class Ucb(NamedTuple):
    mean: float
    bonus: float

    @classmethod
    def of(cls, child: Node, parent: Node) -> Ucb:
        assert child.visits and parent.visits and child.wins is not None
        doubt = math.sqrt(math.log(parent.visits) / child.visits)
        return cls(child.wins / child.visits, EXPLORATION * doubt)


@dataclass(frozen=True)
class Simulation:
    number: int
    path: list[Node]
    """From the root."""
    wins: list[float]
    """What each node of the path gains."""
    values: list[float]
    """The payoff that each one's mean takes in."""
    playout: Callable[[], list[str]]
    """Names its moves."""


@dataclass(frozen=True)
class SimulationStep(Step):
    simulation: Simulation


class _Branch:
    def __init__(self, position: GamePosition, payee: int) -> None:
        """`payee` is the last player to have moved."""
        self.position, self.node, self.payee = position, position.node, payee
        self.node.visits, self.node.wins, self.node.value = 0, 0.0, 0.0
        self.tried: dict[int, _Branch] = {}

    @cached_property
    def options(self) -> list[GamePosition]:
        return self.position.children()

    @property
    def mover(self) -> int:
        return -1 if self.node.mover is None else self.node.mover


def _names(game: Game, played: Played) -> list[str]:
    return line_names(bare_copy(game), played.line(0)[len(script_for(game)) :])


def _back_up(node: Node, wins: float, value: float) -> None:
    assert node.visits is not None and node.wins is not None and node.value is not None
    node.visits, node.wins = node.visits + 1, node.wins + wins
    node.value += (value - node.value) / node.visits


class Uct:
    def __init__(self, start: GamePosition, judge: Judge, seed: int) -> None:
        self._root, self._judge = _Branch(start, judge.player), judge
        self._rng, self._players = random.Random(seed), range(judge.profile.players)
        self._loop = GameLoop(start.game, [Seating() for _ in self._players], MAX_DEPTH)
        self.steps: list[Step] = []

    def _choice(self, branch: _Branch) -> int:
        places = range(len(branch.options))
        if branch.mover < 0:
            odds = [each.node.probability or 0 for each in branch.options]
            return self._rng.choices(places, odds)[0]
        if len(branch.tried) < len(places):
            return len(branch.tried)
        return max(places, key=lambda n: sum(Ucb.of(branch.tried[n].node, branch.node)))

    def _descend(self) -> Iterator[tuple[Any, _Branch]]:
        branch = self._root
        while branch.options:
            if (place := self._choice(branch)) not in branch.tried:
                payee = branch.payee if branch.mover < 0 else branch.mover
                new = branch.tried[place] = _Branch(branch.options[place], payee)
                _ = new.options  # This says whose node it is.
                yield "expand", new
                return
            yield "select", (branch := branch.tried[place])

    def _play_out(self, game: Game) -> Played:
        games = np.zeros(1, records.GAME)
        games["seed"], games["dice_seed"] = self._rng.getrandbits(62), self._rng.getrandbits(62)
        return self._loop.play(game, games, [list(self._players)])

    def simulate(self, number: int) -> None:
        judge, descent = self._judge, list(self._descend())
        path = [self._root, *(branch for _, branch in descent)]
        played = self._play_out(game := path[-1].position.game)
        payoffs = played.payoffs[0].clip(-judge.bound, judge.bound).tolist()
        simulation = Simulation(
            number,
            [each.node for each in path],
            [judge.share(payoffs[each.payee]) for each in path],
            [payoffs[judge.player if judge.is_opposed else each.payee] for each in path],
            partial(_names, game, played),
        )
        for each in zip(simulation.path, simulation.wins, simulation.values, strict=True):
            _back_up(*each)
        for event, branch in (*descent, ("playout", path[-1]), ("backup", path[-1])):
            value = payoffs[judge.player] if event in ("playout", "backup") else None
            self.steps.append(SimulationStep(event, branch.node, value, None, None, simulation))


def tree_after(root: Node, steps: Sequence[Step], depth: int) -> dict[Node, Node]:
    """Each node's copy as it stood after these steps, in a tree of their own.

    It has all to `depth`, and below that the last step's path with what was chosen among.
    """
    copies = {root: replace(root, visits=0, wins=0.0, value=0.0, children=[])}
    own = [step for step in steps if isinstance(step, SimulationStep)]
    on_path = set(own[-1].simulation.path if own else ())
    for step in own:
        path = step.simulation.path
        if step.event == "expand":
            copies[step.node] = replace(step.node, visits=0, wins=0.0, value=0.0, children=[])
            if len(path) <= depth + 1 or path[-2] in on_path:
                copies[path[-2]].children.append(copies[step.node])
        elif step.event == "backup":
            for node, *gains in zip(
                path, step.simulation.wins, step.simulation.values, strict=True
            ):
                _back_up(copies[node], *gains)
    return copies


def finished(root: Node, steps: Sequence[Step], depth: int) -> Node:
    """The top of the tree, with the most visited line marked as best."""
    level = [top := tree_after(root, steps, max(depth, 1))[root]]
    for _ in range(max(depth, 1)):
        for node in level:
            if node.children and (node.mover or 0) >= 0:
                node.best = max(node.children, key=lambda each: (each.visits, each.wins))
        level = [child for node in level for child in node.children]
    for node in level if depth else [top]:
        node.children = []
    return top
