"""Trees and tables of payoffs, written in Python."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from plywise.core.contract import PROBABILITY_TOLERANCE
from plywise.core.game import CHANCE, Game
from plywise.engines.equilibria.exact import Number, exact, shares, written
from plywise.engines.equilibria.expanding import refuse_large, start_of, tree_of
from plywise.engines.equilibria.playing import TreeGame, game_of
from plywise.engines.equilibria.tree import Payoffs, Tree, Turn, distinct, player_names
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import FormatError, unknown
from plywise.support.limits import MAX_PLAYERS, MAX_TREE_NODES


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Fork:
    player: int | str
    actions: tuple[str, ...]
    children: tuple[Any, ...]
    odds: tuple[Number, ...] = ()
    info: Hashable = None


def _number(value: Any, what: str) -> Number:
    try:
        float(number := exact(value))
        return number
    except (ValueError, TypeError, OverflowError):
        raise FormatError(
            f"{what} must be a finite number, or text such as '1/3', not {value!r:.60}."
        ) from None


def _names(actions: Any, form: str) -> tuple[str, ...]:
    if not isinstance(actions, Mapping) or not actions:
        raise FormatError(f"Give a dict of one or more {form}, not {actions!r:.60}.")
    return distinct(list(map(str, actions)))


def decision(player: int | str, actions: Mapping[Any, Any], info: Hashable = None) -> Fork:
    """A node for `tree`: each action with the node or the payoffs that it leads to.

    A player cannot tell apart their nodes that have the same `info`.
    """
    if not isinstance(player, str) and not (isinstance(player, numbers.Integral) and player >= 0):
        raise FormatError(f"A player is a number from 0 or a name, not {player!r:.60}.")
    try:
        hash(info)
    except TypeError:
        raise FormatError(f"info= takes text, a number or a tuple, not {info!r:.60}.") from None
    return Fork(player, _names(actions, "action: what follows"), tuple(actions.values()), info=info)


def chance(outcomes: Mapping[Any, tuple[Any, Any]]) -> Fork:
    """A node for `tree`: each outcome with its probability and what follows."""
    form = "outcome: (probability, what follows)"
    names = _names(outcomes, form)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in outcomes.values()):
        raise FormatError(f"Write each as {form}.")
    odds = [_number(probability, "A probability") for probability, _ in outcomes.values()]
    if min(odds) < 0 or abs(sum(odds) - 1) > PROBABILITY_TOLERANCE:
        raise FormatError(
            f"Probabilities must be 0 or more and sum to 1, not {', '.join(map(written, odds))}."
        )
    return Fork(CHANCE, names, tuple(child for _, child in outcomes.values()), shares(odds))


def _payoffs(given: Any, count: int) -> Payoffs:
    if isinstance(given, numbers.Number | str):
        given = [value := _number(given, "A payoff"), -value][: 1 if count == 1 else 2]
    if not isinstance(given, tuple | list | np.ndarray):
        raise FormatError(
            f"An action leads to a decision(), a chance() or payoffs, not {given!r:.60}."
        )
    if len(given) != count:
        raise FormatError(f"The payoffs {given!r:.60} are not one for each of {count} players.")
    return tuple([_number(each, "A payoff") for each in given])


def _players(given: Sequence[str] | int | None, count: int) -> tuple[str, ...]:
    if isinstance(given, str) or not isinstance(given, Sequence | int | None):
        raise FormatError(f"players takes a number or a list of names, not {given!r:.60}.")
    count = count if given is None else given if isinstance(given, int) else len(given)
    if not 1 <= count <= MAX_PLAYERS:
        raise FormatError(f"A game has 1 to {MAX_PLAYERS} players, not {count}.")
    return (
        distinct(list(map(str, given)), "Player ")
        if isinstance(given, Sequence)
        else player_names(count)
    )


def _seat(player: int | str, names: tuple[str, ...]) -> int:
    if isinstance(player, str):
        if player not in names:
            raise unknown("player", player, names)
        return names.index(player)
    if player >= len(names):
        raise FormatError(f"There is no player {player}: the {len(names)} players count from 0.")
    return int(player)


def tree(root: Any, players: Sequence[str] | int | None = None, title: str = "") -> TreeGame:
    """A game from nested `decision`s, `chance`s and payoffs, or the whole tree of a small game."""
    if isinstance(root, Game):
        if players is not None or title:
            raise FormatError("players= and title= are for a tree of decisions, not for a game.")
        return game_of(tree_of(start_of(root), Watch()))
    leaf = root
    while isinstance(leaf, Fork):
        leaf = leaf.children[0]
    built = Tree(
        _players(players, len(leaf) if isinstance(leaf, tuple | list) else 2), title=str(title)
    )
    turns: dict[Hashable, Turn] = {}
    stack = [root]
    while stack:
        if len(built) >= MAX_TREE_NODES:
            raise refuse_large(f"over {MAX_TREE_NODES:,}")
        if not isinstance(node := stack.pop(), Fork):
            built.add(None, _payoffs(node, len(built.players)))
            continue
        own = Turn(_seat(node.player, built.players), node.actions, node.actions, node.odds)
        key = None if node.info is None else (own.player, node.info)
        turn, children = turns.setdefault(key or own, own), node.children
        if turn.actions != own.actions:
            if set(turn.actions) != set(own.actions):
                raise FormatError(
                    f"The nodes with info={node.info!r} must have the same actions, not "
                    f"{turn.actions} and {own.actions}."
                )
            children = tuple(children[own.actions.index(action)] for action in turn.actions)
        if key is not None:
            built.set_labels[key] = str(node.info)
        built.add(turn, key=key)
        stack += reversed(children)
    return game_of(built)


def simultaneous(
    players: tuple[str, ...],
    actions: Sequence[tuple[str, ...]],
    payoffs: Sequence[Payoffs],
    title: str,
) -> Tree:
    """`payoffs` are in the order in which the last player's action changes fastest."""
    built, endings = Tree(players, title=title), iter(payoffs)
    turns = [Turn(player, own, own) for player, own in enumerate(actions)]
    built.set_labels = dict.fromkeys(range(len(players)), "choice")
    stack = [0]
    while stack:
        if (player := stack.pop()) == len(players):
            built.add(None, next(endings))
        else:
            built.add(turns[player], key=player)
            stack += [player + 1] * len(actions[player])
    return built


def matrix(
    payoffs: Any,
    actions: Sequence[Sequence[Any]] | None = None,
    players: Sequence[str] | None = None,
    title: str = "",
) -> TreeGame:
    """A game of one choice each, made at once. `payoffs[row][column]` has every player's.

    A single number is what the second player pays the first. More players nest more deeply.
    """
    table: Any = np.array(())
    with suppress(ValueError):
        table = np.array(payoffs, dtype=object)
    count = max(table.ndim - 1, 2)
    if table.ndim < 2 or not table.size or (table.ndim > 2 and table.shape[-1] != count):
        raise FormatError(
            "Give payoffs as rows of equal length, with a payoff for each player in every cell."
        )
    shape = table.shape[:count]
    names = [[""] * size for size in shape] if actions is None else actions
    if (
        not isinstance(names, Sized)
        or tuple(len(each) if isinstance(each, Sized) else 0 for each in names) != shape
        or len(own := _players(players, count)) != count
    ):
        raise FormatError(
            f"The payoffs are for {count} players, with {' and '.join(map(str, shape))} actions."
        )
    cells = [_payoffs(cell, count) for cell in table.reshape(-1, *table.shape[count:])]
    return game_of(
        simultaneous(own, [distinct(list(map(str, each))) for each in names], cells, str(title))
    )
