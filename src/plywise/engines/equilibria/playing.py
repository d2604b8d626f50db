"""A tree as a game that any player or engine can play."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from plywise.core.game import CHANCE, Game, Interpreted
from plywise.core.view import Branch, Branches
from plywise.engines.equilibria.exact import Number, listed, written
from plywise.engines.equilibria.tree import NO_SET, Behaviour, Tree

_NODES_SHOWN = 64


def branches_of(
    tree: Tree,
    root: int = 0,
    depth: int | None = None,
    behaviour: Behaviour | None = None,
    here: Sequence[int] = (),
) -> dict[int, Branch]:
    """The picture of each node down to this depth, with the actions of `behaviour` marked."""
    found: dict[int, Branch] = {}
    stack = [(root, 0, "", 0.0)]
    members: dict[int, int] = {}
    for number in tree.sets if tree.hides_information else ():
        members[number] = members.get(number, 0) + 1
    while stack:
        node, level, action, weight = stack.pop()
        turn, number = tree.turns[node], tree.sets[node]
        if turn is None:
            found[node] = Branch(
                level, action, listed(tree.payoffs[node]), weight=weight, is_here=node in here
            )
            continue
        name = "Chance" if turn.player == CHANCE else tree.players[turn.player]
        group = number if number != NO_SET and members.get(number, 0) > 1 else None
        found[node] = Branch(
            level,
            action,
            name + " ..." * (level == depth),
            turn.player,
            weight,
            group,
            node in here,
        )
        odds = turn.odds or (behaviour[number] if behaviour else (0,) * len(turn.actions))
        for child, label, share in reversed(
            list(zip(tree.children(node), turn.actions, odds, strict=True))
        ):
            if level != depth:
                label += f" ({written(share, 3)})" * bool(turn.odds or 0 < share < 1)
                stack.append((child, level + 1, label, 0.0 if turn.odds else float(share)))
    return found


class TreeGame(Game, Interpreted):
    """A game given as a tree. Its moves are the names of the actions."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.node, self.players = tree, 0, len(tree.players)

    def to_move(self) -> int:
        turn = self.tree.turns[self.node]
        return 0 if turn is None else int(turn.player)

    def legal_moves(self) -> Sequence[Any]:
        turn = self.tree.turns[self.node]
        return () if turn is None else tuple(turn.moves)

    def chances(self) -> list[tuple[Any, Number]]:
        turn = self.tree.turns[self.node]
        return list(zip(turn.moves, turn.odds, strict=True))

    def play(self, move: Any) -> None:
        self.node = self.tree.children(self.node)[self.tree.turns[self.node].moves.index(move)]

    def utility(self, player: int) -> Number:
        return self.tree.payoffs[self.node][player]

    def key(self) -> int:
        return self.node

    def move_name(self, move: Any) -> str:
        turn = self.tree.turns[self.node]
        return str(turn.actions[turn.moves.index(move)])

    def _picture(self, root: int, depth: int | None, here: Sequence[int], caption: str) -> Branches:
        tree, branches = self.tree, branches_of(self.tree, root, depth, here=here)
        places = {node: place for place, node in enumerate(branches)}

        def clicks() -> Iterator[tuple[Any, Sequence[Hashable]]]:
            for node in here:
                for move, child in zip(self.legal_moves(), tree.children(node), strict=True):
                    yield move, [places[child]]

        return Branches(list(branches.values()), clicks=clicks, caption=caption)

    def view(self) -> Branches:
        tree = self.tree
        if len(tree) <= _NODES_SHOWN:
            return self._picture(0, None, [self.node], tree.title)
        depth, level, count = 0, [self.node], 0
        while level and (count := count + len(level)) <= _NODES_SHOWN and depth < 6:
            depth, level = depth + 1, [child for node in level for child in tree.children(node)]
        return self._picture(self.node, max(depth - 1, 1), [self.node], tree.title)


class HiddenTreeGame(TreeGame):
    """A tree with information sets. A player sees their own at each turn, and their payoff."""

    def observe(self, player: int) -> str:
        tree = self.tree
        if tree.turns[self.node] is None:
            return f"Payoff: {written(self.utility(player))}"
        if self.to_move() != player:
            return ""
        number = tree.sets[self.node]
        has_label = tree.set_labels.get(tree.keys.get(self.node), "").strip()
        is_alone = tree.sets.count(number) == 1 if len(tree) <= _NODES_SHOWN else False
        return tree.set_names[number] if has_label or is_alone else f"Information set {number + 1}"

    def view(self, player: int | None = None) -> Any:
        tree = self.tree
        if player is None:
            return super().view()
        if len(tree) > _NODES_SHOWN:
            return None
        own = tree.sets[self.node] if self.to_move() == player else NO_SET
        here = [node for node, number in enumerate(tree.sets) if number == own != NO_SET]
        return self._picture(
            0, None, here, "You are at one of the marked nodes." if len(here) > 1 else tree.title
        )


def game_of(tree: Tree) -> TreeGame:
    return (HiddenTreeGame if tree.hides_information else TreeGame)(tree)
