"""The whole tree of a `Game`. It runs the rules in CPython, which keeps fractions exact."""

from __future__ import annotations

import math
import random
import statistics
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from plywise.core import contract
from plywise.core.blame import blaming, where
from plywise.core.dealing import require_open_start
from plywise.core.game import CHANCE, Game, defines, hides_state
from plywise.core.history import bare_copy, legal_moves, recorded_past, round_start
from plywise.core.inheritance import key_of
from plywise.core.naming import observation_text
from plywise.core.notation import as_key, lasting_name, name_of
from plywise.core.payoffs import outcome
from plywise.core.values import attributes, clone, freeze, is_large, tables_equal
from plywise.engines.equilibria.exact import exact, shares
from plywise.engines.equilibria.playing import TreeGame
from plywise.engines.equilibria.tree import Payoffs, Tree, Turn, distinct, player_names
from plywise.engines.equilibria.watch import Watch
from plywise.support.errors import LimitExceeded, RulesError, Unsupported
from plywise.support.limits import MAX_TREE_NODES

_PROBES, _PROBE_PLIES, _OVERESTIMATE = 15, 300, 10
_TICK_EVERY = 2048


def start_of(game: Game) -> Game:
    """With hidden information, play from a later position depends on all that might have been."""
    contract.require_game(game)
    if not hides_state(game):
        return round_start(game).after()
    if isinstance(game, TreeGame):
        return type(game)(game.tree)
    needed_for = "a game with hidden information"
    start = recorded_past(recorded_past(game, needed_for).start, needed_for).start
    require_open_start(start)
    return start.after()


def tree_of(start: Game, watch: Watch, most: int = MAX_TREE_NODES) -> Tree:
    if isinstance(start, TreeGame):
        return start.tree.part(start.node, {})[0] if start.node else start.tree
    own = bare_copy(start)
    tables = {name: value for name, value in attributes(own).items() if is_large(value)}
    if tables and start.repetition == "allowed":
        # Copying a large table at every node would take most of the time, and few ever change.
        with suppress(RulesError, Unsupported):
            tree = _Expansion(own, watch, tables).run(most)
            if all(tables_equal(table, attributes(start)[name]) for name, table in tables.items()):
                return tree
    return _Expansion(start, watch, {}).run(most)


def refuse_large(nodes: str) -> LimitExceeded:
    return LimitExceeded(
        f"The game's tree has {nodes} nodes, and the limit is {MAX_TREE_NODES:,}. For a large "
        "game, try solve or search."
    )


class _Trail(NamedTuple):
    """The last thing that a player did and saw. With those before, it is all that they know."""

    before: int
    move: Any
    seen: Any


class _Frame(NamedTuple):
    game: Game
    turn: Turn
    actions: Iterator[int]
    node: int
    position: Hashable
    trails: tuple[int, ...]


class _Expansion:
    def __init__(self, start: Game, watch: Watch, tables: dict[str, Any]) -> None:
        self._start, self._watch = start, watch
        self._shared = {id(table): table for table in tables.values()}
        self._players = contract.player_count(start)
        self._hides, self._repeats = defines(start, "observe"), start.repetition != "allowed"
        self._has_key = defines(start, "key")
        self._tree = Tree(player_names(self._players), title=type(start).__name__)
        self._line: list[Any] = []
        self._alike: dict[Hashable, Any] = {}
        self._spans: dict[Hashable, slice | None] = {}
        """Where a position's subtree lies, once it is whole."""
        self._trails: dict[_Trail, int] = {}
        self._words: list[tuple[int, str | None, Any]] = []
        """For each trail: the one before, the name of the player's own move, and what they saw."""
        self._sets: dict[Hashable, tuple[Turn, list[Any]]] = {}

    def _copy(self, game: Game) -> Game:
        return game.after() if self._repeats else clone(game, self._shared.copy())

    def _moves(self, game: Game) -> list[Any]:
        return legal_moves(game) if self._repeats else contract.moves_of(game)

    def _child(self, game: Game, move: Any) -> Game:
        self._line.append(move)
        if self._repeats:
            return game.after(move)
        contract.make_move(child := self._copy(game), move)
        return child

    def _refuse_if_surely_large(self, most: int) -> None:
        """Knuth's estimate is unbiased, so its median is hardly ever ten times the true size."""
        rng, estimates = random.Random(0), []
        for _ in range(_PROBES):
            game, width, size = self._copy(self._start), 1, 1
            while (
                len(self._line) < _PROBE_PLIES
                and size < most * most
                and (moves := self._moves(game))
            ):
                width *= len(set(map(as_key, moves)))
                game, size = self._child(game, rng.choice(moves)), size + width
            self._line.clear()
            estimates.append(size)
        if (middle := statistics.median_low(estimates)) > _OVERESTIMATE * most:
            raise refuse_large(f"roughly 1e{int(math.log10(middle))}")

    def _payoffs(self, game: Game) -> Payoffs:
        given: Any = (
            outcome(game) if self._repeats else [game.utility(p) for p in range(self._players)]
        )
        for each in given:
            if math.isinf(contract.number(each, "utility")):
                raise Unsupported(
                    f"An equilibrium needs finite payoffs, but one is {each} "
                    f"{where(self._start, self._line)}"
                )
        payoffs = tuple(map(exact, given))
        shared: Payoffs = self._alike.setdefault(payoffs, payoffs)
        return shared

    def _turn(self, game: Game, moves: list[Any]) -> Turn:
        player, odds = contract.mover(game, self._players), dict.fromkeys(map(as_key, moves), 0)
        unique = tuple({as_key(move): move for move in moves}.values())
        if player == CHANCE:
            given: Any = (
                game.chances() if defines(game, "chances") else [(move, 1) for move in moves]
            )
            for move, chance in given.items() if isinstance(given, dict) else given:
                if as_key(move) in odds:
                    odds[as_key(move)] += exact(chance)
        names = distinct([name_of(game, move) for move in unique])
        lasting = distinct([lasting_name(game, move) for move in unique])
        shared_out = shares(list(odds.values())) if player == CHANCE else ()
        turn = Turn(player, names, unique, shared_out, lasting * (lasting != names))
        shared: Turn = self._alike.setdefault((player, names, tuple(odds), turn.odds), turn)
        return shared

    def _observed(
        self, game: Game, trails: tuple[int, ...], turn: Turn | None, action: int
    ) -> tuple[int, ...]:
        longer = []
        for player, before in enumerate(trails):
            own = turn.actions[action] if turn and turn.player == player else None
            seen = type(game).observe(game, player)
            number = self._trails.setdefault(_Trail(before, own, freeze(seen)), len(self._words))
            if number == len(self._words):
                self._words.append((before, own, clone(seen)))
            longer.append(number)
        return tuple(longer)

    def _position(self, game: Game) -> Hashable:
        if self._has_key:
            return (freeze(key_of(game)),)
        return (
            freeze(
                [pair for pair in attributes(game).items() if id(pair[1]) not in self._shared], True
            ),
        )

    def _set_of(self, game: Game, turn: Turn, trails: tuple[int, ...]) -> tuple[Hashable, Turn]:
        named = getattr(game, "_information_set", None)
        key = (turn.player, named() if named else trails[turn.player])
        if key not in self._sets:
            self._sets[key] = turn, self._line[:]
        first, line = self._sets[key]
        if first is not turn and set(map(as_key, first.moves)) != set(map(as_key, turn.moves)):
            raise RulesError(
                f"The legal moves of {type(game).__name__} give away what observe() hides. Player "
                f"{turn.player} has seen the same "
                f"{where(self._start, line)}\nand {where(self._start, self._line)}\nbut may play "
                f"{list(first.actions)} and {list(turn.actions)}.",
                self._line,
            )
        return key, first

    def _enter(
        self, game: Game, trails: tuple[int, ...], last: Turn | None = None, action: int = 0
    ) -> _Frame | None:
        """Add the node. A frame comes back if its children are still to add."""
        tree, position, key = self._tree, None, None
        if not (self._hides or self._repeats):
            position = self._position(game)
            if position in self._spans:
                self._repeat(self._spans[position])
                return None
        if not (moves := self._moves(game)):
            tree.add(None, self._payoffs(game))
            return None
        turn = self._turn(game, moves)
        if self._hides:
            trails = self._observed(game, trails, last, action)
            if turn.player != CHANCE:
                key, turn = self._set_of(game, turn, trails)
        elif position is not None:
            self._spans[position] = None
        tree.add(turn, key=key)
        return _Frame(game, turn, iter(range(len(turn.moves))), len(tree) - 1, position, trails)

    def _repeat(self, span: slice | None) -> None:
        if span is None:
            raise Unsupported(
                f"{type(self._start).__name__} can go on for ever, so it has no tree: a position "
                f"repeats {where(self._start, self._line)}\nTry solve."
            )
        self._tree.turns += self._tree.turns[span]
        self._tree.payoffs += self._tree.payoffs[span]

    def run(self, most: int) -> Tree:
        tree, line, steps = self._tree, self._line, 0
        with blaming(self._start, line):
            self._refuse_if_surely_large(most)
            root = self._enter(self._copy(self._start), tuple(range(-self._players, 0)))
            stack = [root] if root else []
            while stack:
                game, turn, actions, node, position, trails = stack[-1]
                del line[len(stack) - 1 :]
                if (action := next(actions, None)) is None:
                    self._spans[position] = slice(node, len(tree))
                    stack.pop()
                elif frame := self._enter(
                    self._child(game, turn.moves[action]), trails, turn, action
                ):
                    stack.append(frame)
                if len(tree.turns) > most:
                    raise refuse_large(f"over {MAX_TREE_NODES:,}")
                if (steps := steps + 1) % _TICK_EVERY == 0:
                    self._watch.tick("nodes", len(tree))
        self._label_sets()
        return tree

    def _label_sets(self) -> None:
        """By what the player sees now, or where that does not tell them apart, by all they saw."""
        keys: list[Any] = list(self._sets)
        now = [
            known if isinstance(known, str) else observation_text(self._words[known][2])
            for _, known in keys
        ]
        counts = Counter((player, text) for (player, _), text in zip(keys, now, strict=True))
        for key, text in zip(keys, now, strict=True):
            self._tree.set_labels[key] = text if counts[key[0], text] == 1 else self._story(key[1])

    def _story(self, trail: int) -> str:
        parts: list[str] = []
        while trail >= 0:
            trail, own, seen = self._words[trail]
            text = observation_text(seen)
            parts += [text] * (parts[-1:] != [text]) + [f"[{own}]"] * (own is not None)
        return " / ".join(filter(None, reversed(parts)))
