"""The sequence form: with perfect recall, a player's last action stands for all before it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plywise.core.game import CHANCE
from plywise.engines.equilibria.exact import Number, listed, shares
from plywise.engines.equilibria.induction import mean
from plywise.engines.equilibria.tree import Behaviour, Payoffs, Tree, surely
from plywise.support.errors import Unsupported

EMPTY = 0
"""The sequence of a player who has not moved."""


class Response(NamedTuple):
    value: Number
    worth: list[Number]
    """Of each of the player's sequences, with best play after it, times others' reach."""


class Sequences:
    """Each player's are numbered by themselves."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.counts = tree, [1] * len(tree.players)
        self.starts: list[int] = []
        """The sequence that ends with each set's first action."""
        self.before: list[int] = []
        """The mover's sequence on reaching each set."""
        self.last: list[tuple[int, ...]] = [(EMPTY,) * len(tree.players)] * len(tree)
        """Every player's sequence at each node."""
        self.forgetful_set: int | None = None
        sizes, last = tree.sizes, self.last
        for node, (turn, number) in enumerate(zip(tree.turns, tree.sets, strict=True)):
            if turn is None:
                continue
            own, player, child = last[node], turn.player, node + 1
            is_choice = player != CHANCE and len(turn.actions) > 1  # Else it may be forgotten.
            if number == len(self.starts):
                self.starts.append(self.counts[player])
                self.before.append(own[player] if is_choice else EMPTY)
                self.counts[player] += len(turn.actions)
            elif is_choice and self.before[number] != own[player]:
                self.forgetful_set = number
            for action in range(len(turn.actions)):
                last[child] = (
                    own
                    if not is_choice
                    else (*own[:player], self.starts[number] + action, *own[player + 1 :])
                )
                child += sizes[child]

    def span(self, number: int) -> slice:
        return slice(
            self.starts[number], self.starts[number] + len(self.tree.set_turns[number].actions)
        )

    def require_recall(self, method: str) -> None:
        if (number := self.forgetful_set) is not None:
            player = self.tree.players[self.tree.set_turns[number].player]
            raise Unsupported(
                f"{method} needs perfect recall, but this game has imperfect recall: at "
                f"{self.tree.set_names[number]!r}, {player} has forgotten what they did or knew. "
                "Pure equilibria can still be found, and mixed ones of its normal form."
            )

    def require_opposed(self, method: str) -> None:
        if (count := len(self.tree.players)) != 2:
            raise Unsupported(f"{method} is for two players, and this game has {count}.")
        self.require_recall(method)
        if endings := self.tree.unequal_sums():
            raise Unsupported(
                f"{method} is for zero-sum games, and this one's payoffs do not sum to a "
                f"constant: one ending pays ({listed(endings[0])}) and another "
                f"({listed(endings[1])})."
            )

    def endings(
        self, behaviour: Behaviour | None = None, free: int | None = None, rough: bool = False
    ) -> Iterator[tuple[int, Number]]:
        """Each ending that can be reached, and the odds that chance and all but `free` give it."""
        tree, stack = self.tree, [(0, 1.0 if rough else 1)]
        while stack:
            node, reach = stack.pop()
            if (turn := tree.turns[node]) is None:
                yield node, reach
            elif turn.player == CHANCE or (behaviour is not None and turn.player != free):
                odds = (
                    behaviour[tree.sets[node]] if behaviour and turn.player != CHANCE else turn.odds
                )
                stack += [
                    (child, reach * share)
                    for child, share in zip(tree.children(node), odds, strict=True)
                    if share
                ]
            else:
                stack += zip(tree.children(node), itertools.repeat(reach))

    def best_response(self, behaviour: Behaviour, player: int) -> Response:
        self.require_recall("A best response")
        tree, worth = self.tree, [0] * self.counts[player]
        for node, reach in self.endings(behaviour, player, is_rough(behaviour)):
            worth[self.last[node][player]] += reach * tree.payoffs[node][player]
        for number in reversed(tree.sets_of(player)):
            worth[self.before[number]] += max(worth[self.span(number)])
        return Response(worth[EMPTY], worth)

    def best_action(self, response: Response, number: int) -> tuple[int, ...]:
        own = response.worth[self.span(number)]
        return surely(own.index(max(own)), len(own))

    def behaviour_from(self, plans: Sequence[Sequence[Number]]) -> list[tuple[Number, ...] | None]:
        """From each player's weight on each sequence. `None` where their own play never leads."""
        weights = (plans[turn.player][self.span(n)] for n, turn in enumerate(self.tree.set_turns))
        return [shares(own) if any(own) else None for own in weights]


def is_rough(behaviour: Behaviour) -> bool:
    return any(type(own[0]) is float for own in behaviour)


def sequences_of(tree: Tree) -> Sequences:
    if "_sequences" not in vars(tree):
        vars(tree)["_sequences"] = Sequences(tree)
    found: Sequences = vars(tree)["_sequences"]
    return found


def expected_payoffs(tree: Tree, behaviour: Behaviour) -> Payoffs:
    values: list[Payoffs] = []
    rough = is_rough(behaviour)
    for node in reversed(range(len(tree))):
        if (turn := tree.turns[node]) is None:
            values.append(tuple(map(float, tree.payoffs[node])) if rough else tree.payoffs[node])
        else:
            values.append(
                mean(turn.odds or behaviour[tree.sets[node]], [values.pop() for _ in turn.actions])
            )
    return values[0]
