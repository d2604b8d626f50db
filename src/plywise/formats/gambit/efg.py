"""Trees. Sets and outcomes are known by number, since labels may be empty or alike."""

from __future__ import annotations

import itertools
import operator
import re
from collections.abc import Hashable, Iterator

from plywise.core.game import CHANCE, Game
from plywise.engines.equilibria.exact import shares, written
from plywise.engines.equilibria.expanding import refuse_large
from plywise.engines.equilibria.playing import game_of
from plywise.engines.equilibria.solving import unfolded
from plywise.engines.equilibria.tree import Payoffs, Tree, Turn, distinct
from plywise.engines.equilibria.watch import Watch
from plywise.formats.gambit.tokens import Tokens, braced, quoted
from plywise.support.limits import MAX_TREE_NODES

_NODE = re.compile(r'\s[pct] +"')
"""Counting these is much quicker than reading them."""
_ROUNDING = 1e-5
"""Older files write 1/3 as 0.333333."""


class _Reader:
    def __init__(self, text: str) -> None:
        self._tokens = Tokens(text)
        title, players = self._tokens.prologue("EFG", "2")
        self._tree = Tree(players, title=title, comment=self._tokens.text())
        self._turns: dict[Hashable, Turn] = {}
        self._outcomes: dict[int, tuple[str, Payoffs]] = {}

    def _actions(self, player: int) -> Turn:
        tokens, odds, place = self._tokens, [], self._tokens.place
        labels: list[str] = []
        tokens.word("{")
        while not labels or not tokens.skip("}"):
            labels.append(tokens.text("'}' or an action" if labels else "an action"))
            odds += [tokens.number("a probability")] if player == CHANCE else []
        if odds and (min(odds) < 0 or abs(sum(odds) - 1) > _ROUNDING):
            raise tokens.error(
                "probabilities must be 0 or more and sum to 1, but the least is "
                f"{written(min(odds))} and the sum is {written(sum(odds))}.",
                place,
            )
        names = distinct(labels)
        return Turn(player, names, names, shares(odds) if odds else ())

    def _turn(self, kind: str) -> tuple[Turn, Hashable]:
        tokens, count = self._tokens, len(self._tree.players)
        player = (
            CHANCE if kind == "c" else tokens.count(f"a player from 1 to {count}", 1, count) - 1
        )
        key = player, tokens.count("the number of an information set")
        label, place = tokens.text(), tokens.place
        if tokens.next == "{" or key not in self._turns:
            turn = self._actions(player)
            if (first := self._turns.setdefault(key, turn)) != turn:
                raise tokens.error(
                    f"information set {key[1]} had other actions before: "
                    f"{', '.join(first.actions)}.",
                    place,
                )
        if label:
            self._tree.set_labels.setdefault(key, label)
        return self._turns[key], key

    def _outcome(self) -> tuple[str, Payoffs] | None:
        tokens, place = self._tokens, self._tokens.place
        number, label = tokens.count("the number of an outcome, or 0"), tokens.text()
        if tokens.skip("{"):
            payoffs = tokens.payoffs(len(self._tree.players))
            if not number and any(payoffs):
                raise tokens.error("outcome 0 means none, so it cannot have payoffs.", place)
            if self._outcomes.setdefault(number, (label, payoffs))[1] != payoffs:
                raise tokens.error(f"outcome {number} had other payoffs before.", place)
        elif number and number not in self._outcomes:
            raise tokens.expected(f"the payoffs of outcome {number}")
        return self._outcomes[number] if number else None

    def read(self) -> Tree:
        tokens, tree, outcomes = self._tokens, self._tree, {}
        waiting = [(0,) * len(tree.players)]  # For each node still to come, what was paid above it.
        while waiting:
            if (node := len(tree)) + len(waiting) > MAX_TREE_NODES:
                raise refuse_large(f"over {MAX_TREE_NODES:,}")
            kind, paid = tokens.word("p", "c", "t"), waiting.pop()
            if label := tokens.text("the node's name"):
                tree.node_labels[node] = label
            turn, key = (None, None) if kind == "t" else self._turn(kind)
            if outcome := self._outcome():
                outcomes[node] = outcome
                paid = tuple(map(operator.add, paid, outcome[1])) if any(paid) else outcome[1]
            tree.add(turn, None if turn else paid, key)
            waiting += [paid] * len(turn.actions) if turn else []
        if tokens.next:
            raise tokens.expected("the end of the file, since the tree is whole")
        tree.outcomes = outcomes
        return tree


def read(text: str) -> Game:
    if next(itertools.islice(_NODE.finditer(text), MAX_TREE_NODES, None), None):
        raise refuse_large(f"over {MAX_TREE_NODES:,}")
    return game_of(_Reader(text).read())


class _Writer:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._sets: list[dict[Hashable, int]] = [{} for _ in range(len(tree.players) + 1)]
        self._outcomes: dict[tuple[str, Payoffs], int] = {}
        self._labels: dict[Hashable, str] = {}
        self._taken: set[Hashable] = set()

    def _label(self, scope: Hashable, number: int, label: str) -> str:
        """Gambit 17 refuses a label that is used twice."""
        if (scope, number) not in self._labels:
            label = " ".join(label.split())
            while label and (scope, label) in self._taken:
                label += f" #{number}"
            self._taken.add((scope, label))
            self._labels[scope, number] = quoted(label)
        return self._labels[scope, number]

    def _turn(self, node: int, turn: Turn) -> str:
        own, key = self._sets[turn.player], self._tree.keys.get(node)
        number = own.setdefault(("alone", node) if key is None else ("set", key), len(own) + 1)
        label = self._label(turn.player, number, self._tree.set_labels.get(key, ""))
        if turn.odds:
            pairs = zip(turn.actions, turn.odds, strict=True)
            return f"{number} {label} {braced(f'{quoted(name)} {odds}' for name, odds in pairs)}"
        return f"{turn.player + 1} {number} {label} {braced(map(quoted, turn.actions))}"

    def _outcome(self, node: int) -> str:
        tree = self._tree
        if tree.outcomes is not None:
            outcome = tree.outcomes.get(node)
        else:
            outcome = None if tree.turns[node] else ("", tree.payoffs[node])
        if outcome is None:
            return "0"
        number = self._outcomes.setdefault(outcome, len(self._outcomes) + 1)
        label, payoffs = outcome
        return (
            f"{number} {self._label('outcome', number, label)} {{ {', '.join(map(str, payoffs))} }}"
        )

    def lines(self) -> Iterator[str]:
        tree = self._tree
        yield f"EFG 2 R {quoted(tree.title)} {braced(map(quoted, tree.players))}"
        yield quoted(tree.comment)
        yield ""
        for node, turn in enumerate(tree.turns):
            label = self._label("node", node, tree.node_labels.get(node, ""))
            if turn is None:
                yield f"t {label} {self._outcome(node)}"
            else:
                kind = "c" if turn.odds else "p"
                yield f"{kind} {label} {self._turn(node, turn)} {self._outcome(node)}"


def write(game: Game) -> str:
    return "".join(f"{line}\n" for line in _Writer(unfolded(game, Watch())[1]).lines())
