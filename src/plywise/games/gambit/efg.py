"""Trees. Sets and outcomes are known by number, since labels may be empty or alike."""

from __future__ import annotations

import operator
from collections.abc import Hashable
from typing import Any

from plywise.core.errors import FormatError
from plywise.core.game import CHANCE, Game
from plywise.core.limits import MAX_TREE_NODES
from plywise.engines.theory.exact import shares, written
from plywise.engines.theory.expanding import refuse_large
from plywise.engines.theory.playing import game_of
from plywise.engines.theory.solving import unfolded
from plywise.engines.theory.tree import Payoffs, Tree, Turn, distinct
from plywise.engines.theory.watch import Watch
from plywise.games.gambit.tokens import Tokens, braced, quoted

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
            if (node := len(tree)) >= MAX_TREE_NODES:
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


def refuse_options(options: dict[str, Any]) -> None:
    if options:
        raise FormatError(
            f"A Gambit file takes no options, so {next(iter(options))} cannot be given."
        )


def read(text: str, **options: Any) -> Game:
    refuse_options(options)
    return game_of(_Reader(text).read())


def write(game: Game) -> str:
    tree = unfolded(game, Watch())[1]
    lines = [
        f"EFG 2 R {quoted(tree.title)} {braced(map(quoted, tree.players))}",
        quoted(tree.comment),
        "",
    ]
    sets: list[dict[Hashable, int]] = [{} for _ in range(len(tree.players) + 1)]
    outcomes: dict[tuple[str, Payoffs], int] = {}
    taken: set[Hashable] = set()

    def unique(scope: Hashable, label: str, number: int) -> str:
        """Gambit 17 refuses a label that is used twice."""
        label = " ".join(label.split())
        while label and (scope, label) in taken:
            label += f" #{number}"
        taken.add((scope, label))
        return quoted(label)

    labels: dict[Hashable, str] = {}
    for node, turn in enumerate(tree.turns):
        kind = "t" if turn is None else "c" if turn.odds else "p"
        line = f"{kind} {unique('node', tree.node_labels.get(node, ''), node)}"
        if turn is not None:
            own, key = sets[turn.player], tree.keys.get(node)
            number = own.setdefault(("alone", node) if key is None else ("set", key), len(own) + 1)
            actions = [
                f"{quoted(name)} {odds}"
                for name, odds in zip(turn.actions, turn.odds, strict=False)
            ] or map(quoted, turn.actions)
            if (place := (turn.player, number)) not in labels:
                labels[place] = unique(turn.player, tree.set_labels.get(key, ""), number)
            line += (
                f" {turn.player + 1}" * (not turn.odds)
                + f" {number} {labels[place]} {braced(actions)}"
            )
        outcome = (
            tree.outcomes.get(node)
            if tree.outcomes is not None
            else None
            if turn
            else ("", tree.payoffs[node])
        )
        if outcome is None:
            lines.append(f"{line} 0")
        else:
            if (number := outcomes.setdefault(outcome, len(outcomes) + 1)) not in labels:
                labels[number] = unique("outcome", outcome[0], number)
            lines.append(
                f"{line} {number} {labels[number]} {{ {', '.join(map(str, outcome[1]))} }}"
            )
    return "\n".join(lines) + "\n"
