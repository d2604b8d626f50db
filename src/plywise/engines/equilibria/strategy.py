"""What every player does at every information set. It is also a player."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from plywise.core import services
from plywise.core.contract import PROBABILITY_TOLERANCE
from plywise.core.game import Game
from plywise.core.history import past_of, recorded_past, whole_past
from plywise.core.identity import fingerprint
from plywise.core.notation import as_key
from plywise.core.player import Player
from plywise.core.services import Displayed
from plywise.engines.equilibria.exact import Number, exact, shares, shown
from plywise.engines.equilibria.playing import TreeGame
from plywise.engines.equilibria.sequences import expected_payoffs, is_rough, sequences_of
from plywise.engines.equilibria.tree import NO_SET, Behaviour, Tree, Turn
from plywise.support.errors import FormatError, Unsupported, unknown

Table = dict[str, dict[str, Number]]


class Strategy(Player, Displayed):
    """`strategy[player][information set][action]` is a probability."""

    def __init__(self, start: Game, tree: Tree, behaviour: Behaviour) -> None:
        self._start, self._tree, self._behaviour = start, tree, behaviour
        self._rng = random.Random()
        self._tables: dict[int, Table] = {}

    def __len__(self) -> int:
        return len(self._tree.players)

    def _seat(self, player: int | str) -> int:
        if player not in (known := [*self._tree.players, *range(len(self))]):
            raise unknown("player", player, map(str, known))
        return known.index(player) % len(self)

    def __getitem__(self, player: int | str) -> Table:
        tree, player = self._tree, self._seat(player)
        if player not in self._tables:
            self._tables[player] = {
                tree.set_names[n]: dict(
                    zip(tree.set_turns[n].actions, map(shown, self._behaviour[n]), strict=True)
                )
                for n in tree.sets_of(player)
            }
        return self._tables[player]

    def __iter__(self) -> Iterator[Table]:
        return map(self.__getitem__, range(len(self)))

    @functools.cached_property
    def exact(self) -> bool:
        return not is_rough(self._behaviour)

    @functools.cached_property
    def payoffs(self) -> tuple[Number, ...]:
        """What each player expects, if all keep to it."""
        return tuple(map(shown, expected_payoffs(self._tree, self._behaviour)))

    @functools.cached_property
    def gains(self) -> tuple[Number, ...]:
        """What each player would gain by a best response."""
        respond = sequences_of(self._tree).best_response
        return tuple(
            shown(max(respond(self._behaviour, player).value - own, 0 * own))
            for player, own in enumerate(self.payoffs)
        )

    @property
    def exploitability(self) -> Number:
        """The mean of `gains`. For two players that is half of NashConv."""
        return sum(self.gains) / len(self)

    def best_response(self, player: int | str) -> Strategy:
        """This strategy, but with one player doing the best that they can against the others."""
        sequences, behaviour = sequences_of(self._tree), self._behaviour[:]
        response = sequences.best_response(behaviour, player := self._seat(player))
        for number in self._tree.sets_of(player):
            behaviour[number] = sequences.best_action(response, number)
        return Strategy(self._start, self._tree, behaviour)

    @functools.cached_property
    def _origin(self) -> tuple[str, tuple[Any, ...]]:
        past = past_of(self._start)
        return fingerprint(past.start), past.moves

    def _node_of(self, game: Game) -> int | None:
        tree, start = self._tree, self._start
        if (
            isinstance(game, TreeGame)
            and isinstance(start, TreeGame)
            and game.tree.checksum == start.tree.checksum
        ):
            return game.node - start.node if 0 <= game.node - start.node < len(tree) else None
        past, node = whole_past(game, "a strategy"), 0
        if (fingerprint(past.start), past.moves[: len(self._origin[1])]) != self._origin:
            recorded_past(past.start, "a strategy")
            return None
        for move in past.moves[len(self._origin[1]) :]:
            if (turn := tree.turns[node]) is None or move not in turn.moves:
                return None
            node = tree.children(node)[turn.moves.index(move)]
        return node

    def covers(self, game: Game) -> bool:
        return self._node_of(game) is not None

    def at(self, game: Game) -> dict[Any, Number]:
        """The probability of each move in a position. It depends only on what the mover knows."""
        if (node := self._node_of(game)) is None:
            raise Unsupported(
                "This strategy is for another game, or another part of it, than this "
                f"{type(game).__name__}."
            )
        if (number := self._tree.sets[node]) == NO_SET:
            raise Unsupported("No player has a move here: the game is over, or chance is to move.")
        return dict(
            zip(
                map(as_key, self._tree.turns[node].moves),
                map(shown, self._behaviour[number]),
                strict=True,
            )
        )

    def choose(self, game: Game) -> Any:
        odds = self.at(game)
        return self._rng.choices(list(odds), list(map(float, odds.values())))[0]

    def _makings(self) -> list[Any]:
        return [self._behaviour]

    def reseed(self, seed: int) -> None:
        self._rng.seed(seed)

    def __str__(self) -> str:
        return str(services.strategy_text(self).plain)

    def __repr__(self) -> str:
        return f"Strategy({len(self._behaviour):,} information sets)"


def _odds(turn: Turn, given: Any, place: str) -> tuple[Number, ...]:
    """From probabilities by move or by name, or from one move."""
    spellings = (turn.lasting_names, turn.actions, map(as_key, turn.moves))
    numbers = {name: n for names in spellings for n, name in enumerate(names)}
    odds: list[Number] = [0] * len(turn.actions)
    for move, share in given.items() if isinstance(given, Mapping) else [(given, 1)]:
        if as_key(move) not in numbers:
            raise unknown(f"action at {place!r}", move, turn.actions)
        try:
            odds[numbers[as_key(move)]] += share if isinstance(share, float) else exact(share)
        except (ValueError, TypeError):
            raise FormatError(f"At {place!r}, {share!r} is not a probability.") from None
    if min(odds) < 0 or not abs(sum(odds) - 1) <= PROBABILITY_TOLERANCE:
        raise FormatError(f"At {place!r}, the probabilities must be 0 or more and sum to 1.")
    return shares(list(map(float, odds)) if any(isinstance(each, float) for each in odds) else odds)


def _position(start: Game, tree: Tree, node: int) -> Game:
    moves, (parents, actions) = [], tree.links
    while node:
        moves.append(tree.turns[parents[node]].moves[actions[node]])
        node = parents[node]
    return start.after(*reversed(moves))


def read_behaviour(
    start: Game, tree: Tree, given: Sequence[Mapping[str, Any]] | Callable[[Any], Any] | None
) -> Behaviour:
    behaviour: Behaviour = [
        (Fraction(1, len(turn.actions)),) * len(turn.actions) for turn in tree.set_turns
    ]
    if callable(given):
        return [
            _odds(tree.turns[node], given(_position(start, tree, node)), name)
            for node, name in zip(tree.firsts, tree.set_names, strict=True)
        ]
    if given is None:
        return behaviour
    if (
        not isinstance(given, Sequence | Strategy)
        or len(given) != len(tree.players)
        or not all(isinstance(each, Mapping) for each in given)
    ):
        raise FormatError(
            "Give a function from a game to its moves' probabilities, or for each player a dict "
            "by information set."
        )
    for player, table in enumerate(given):
        numbers = {tree.set_names[number]: number for number in tree.sets_of(player)}
        for name, own in table.items():
            if name not in numbers:
                raise unknown("information set", name, list(numbers)[:40])
            behaviour[numbers[name]] = _odds(tree.set_turns[numbers[name]], own, name)
    return behaviour
