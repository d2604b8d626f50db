"""Seeded random games in CPython, which show the kind of game and what its positions hold."""

from __future__ import annotations

import contextlib
import functools
import math
import random
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.endings.payouts import Payouts
from plywise.compiler.set_order import SetOrder
from plywise.compiler.shapes import MISSING, Observer, Shape
from plywise.core import contract, features, hiding, hooks, knowledge
from plywise.core.blame import blame, blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk, bare_copy
from plywise.core.inheritance import declared, knows
from plywise.core.notation import as_key
from plywise.core.payoffs import Payoffs
from plywise.core.reach import RULES, Reach
from plywise.core.shared_state import SharedState
from plywise.core.values import (
    SCALARS,
    Snapshot,
    attributes,
    clone,
    compares_by_identity,
    is_large,
    is_plain_object,
)
from plywise.runtime import abi
from plywise.runtime.evaluation import Evaluation
from plywise.support.errors import PlywiseError, RulesError
from plywise.support.limits import RANDOM_BITS

_GAMES, _FEWEST_GAMES = 60, 3
_PLIES, _PLIES_A_GAME = 900, 300
_MOVES = 300_000
_MOVES_SEEN_A_POSITION = 8
_SECONDS = 1.0
"""A backstop for very slow rules. The other budgets keep a profile the same from run to run."""
_ASK_HOOKS_EVERY = 5


class Profile:
    def __init__(
        self,
        game: Game,
        evaluation: Evaluation,
        solving: bool = False,
        findings: dict[str, Any] | None = None,
    ) -> None:
        """With the `findings` of an earlier profile of the same position, no game is played."""
        self.game = game
        """A private copy of the position that was profiled. Its constants are the ones compiled."""
        self.evaluation = evaluation
        self.solving = solving
        self.hooks = [
            hook
            for hook in abi.OPTIONAL
            if (
                solving and knows(game, hook)
                if hook in knowledge.COMPILED_HOOKS
                else defines(game, hook)
            )
        ]
        """The optional rules that a table will have."""
        self.players = contract.player_count(game)
        self.observer = Observer()
        self.shapes: dict[str, Shape] = {}
        """For each attribute that has been seen to change."""
        self.move_shape = Shape()
        self.refusal: CannotCompile | None = None
        self.errors: dict[str, PlywiseError] = {}
        """What optional rules raised. It matters only to an engine that calls them."""
        self.payoffs = Payoffs(declared(game, "utility_sum"))
        self._payouts: Payouts | None = None
        self.largest_estimate = 0.0
        self.estimates = math.inf, -math.inf
        """The lowest and highest seen, with the game's own weights."""
        self.has_chance = False
        self.set_order = SetOrder()
        self.feature_keys: tuple[Any, ...] | None = None
        self.feature_names: tuple[str, ...] = ()
        self.lines: list[list[Any]] = []
        self.positions = self.moves = 0
        self._first_trace: list[Any] = []
        self._dice = random.Random(0)
        own = attributes(self.game)
        self.tables = {name: clone(value) for name, value in own.items() if is_large(value)}
        """Copies of the large attributes not seen to change, which all profiled games share."""
        self._at_start = {name: Snapshot(value) for name, value in own.items()}
        self._shared: SharedState | None = None
        if findings is not None:
            vars(self).update(findings, tables={n: self.tables[n] for n in findings["tables"]})
            return
        shared = self.watch_constants()
        try:
            self._play_games()
        finally:
            self._caches = shared.changed()
            self._refuse_shared_state()

    def findings(self) -> dict[str, Any]:
        self.observer.begin()
        made_anew = ("game", "evaluation", "_payouts", "_at_start", "_shared")
        found = {name: value for name, value in vars(self).items() if name not in made_anew}
        return found | {"tables": list(self.tables)}

    def outline(self) -> tuple[Any, ...]:
        """All that the compiler takes from a profile, and that a later position can add to."""
        seen = self.shapes, self.move_shape, list(self.observer.aliases)
        return *seen, self.word_bits, self.has_chance

    def watch_constants(self) -> SharedState:
        """Interpreted rules need that. A program watches those that it has built in."""
        self._shared = self._shared or SharedState(type(self.game))
        return self._shared

    def _refuse_shared_state(self) -> None:
        """A cache or a counter outside the position does no harm. A board there makes every answer
        wrong.
        """
        if self._caches and self.lines and self._trace(self.lines[0]) != self._first_trace:
            raise RulesError(f"{type(self.game).__name__}: {SharedState.complaint(self._caches)}")

    def has_same_constants(self) -> bool:
        """Whether the globals and class attributes that the rules only read are as they were."""
        shared = self.watch_constants()
        return {*shared.changed(), *shared.replaced()} <= set(self._caches)

    def _trace(self, line: list[Any]) -> list[Any]:
        """What an engine would be told along a line, while it also explores others."""
        game, trace = self.fresh(), []
        with contextlib.suppress(Exception):
            for ply in range(len(line) + 1):
                moves = contract.moves_of(game)
                trace.append(self._answers(game, moves))
                if ply < len(line):
                    sibling = clone(game)
                    game.play(line[ply])
                    sibling.play(moves[-1] if moves[0] == line[ply] else moves[0])
        return trace

    def _answers(self, game: Game, moves: list[Any]) -> Any:
        return (moves, game.to_move()) if moves else contract.utilities(game, self.players)

    @property
    def word_bits(self) -> int:
        return max(self.observer.widest_int, 63)

    @property
    def branching(self) -> float:
        return self.moves / max(self.positions, 1)

    @functools.cached_property
    def persistence(self) -> float:
        """The share of a player's legal moves that are still legal on their next turn."""
        last: dict[int, set[Any]] = {}
        kept = offered = 0
        for moves, mover in self._first_trace[:-1]:
            now = set(map(as_key, moves))
            if mover != CHANCE and mover in last:
                kept, offered = kept + len(last[mover] & now), offered + len(last[mover])
            last[mover] = now
        return kept / max(offered, 1)

    @functools.cached_property
    def draws_at_random(self) -> bool:
        """If so, no position has a value to prove. Native rules fall back before they would."""
        return Reach(type(self.game), members=RULES).draws_at_random()

    @property
    def finite_bound(self) -> float:
        """What an infinite payoff counts as in a mean: more than any finite one seen."""
        largest = max(self.payoffs.largest_finite, self.largest_estimate)
        return 2 * largest if largest else 1.0

    def payouts(self, game: Game) -> Payouts:
        """What is sure of the endings from this position, where `payoffs` is only what was seen."""
        if (known := self._payouts) is None or not known.cover(game):
            known = self._payouts = Payouts(bare_copy(game))
        return known

    @property
    def is_opposed(self) -> bool:
        """Whether one number says how every player stands."""
        return self.players == 1 or (self.players == 2 and self.payoffs.constant_sum)

    def fresh(self) -> Game:
        """A copy of the profiled position to play on."""
        own = attributes(self.game)
        return clone(self.game, {id(own[name]): table for name, table in self.tables.items()})

    def _play_games(self) -> None:
        rng, began = random.Random(0), time.monotonic()
        while len(self.lines) < _GAMES:
            self._play_game(rng, lambda: self.moves > _MOVES or time.monotonic() - began > _SECONDS)
            spent = self.positions > _PLIES and len(self.lines) >= _FEWEST_GAMES
            if (
                spent
                or self.moves > _MOVES
                or time.monotonic() - began > _SECONDS
                or not self.lines[0]
            ):
                break
        # Constants such as masks show how wide the game's ints are, too.
        for name, value in attributes(self.game).items():
            if name not in self.shapes and name not in self.tables:
                survey = Observer()
                survey.see(Shape(), value)
                self.observer.widest_int = max(
                    self.observer.widest_int, min(survey.widest_int, 1024)
                )

    def _play_game(self, rng: random.Random, out_of_budget: Callable[[], bool]) -> None:
        game = self.fresh()
        line: list[Any] = []
        settled = 0
        with blaming(self.game, line):
            while True:
                moves = self._ask(game, line, thorough=settled % _ASK_HOOKS_EVERY == 0)
                settled += not is_drawing(game)
                if not self.lines:
                    self._first_trace.append(self._answers(game, moves))
                last = (
                    not moves
                    or len(line) >= _PLIES_A_GAME
                    or out_of_budget()
                    or self._has_exploded()
                )
                # Looking for changes in containers is slow, so it is done ever more rarely.
                self.observe(game, closely=last or len(line).bit_count() <= 1, tables_too=last)
                if last:
                    break
                line.append(rng.choice(moves))
                contract.make_move(game, line[-1])
        self.lines.append(line)

    def _has_exploded(self) -> bool:
        return self.observer.widest_int > 1 << 14

    def _ask(self, game: Game, line: list[Any], thorough: bool) -> list[Any]:
        """Ask a position what an engine would, and note the answers."""
        moves = contract.moves_of(game)
        self.positions, self.moves = self.positions + 1, self.moves + len(moves)
        if not moves:
            self.payoffs.add(contract.utilities(game, self.players))
            return moves
        if contract.mover(game, self.players) == CHANCE:
            self.has_chance = True
            contract.chances_of(game)
        step = 1 if thorough and len(moves) < 100 else max(len(moves) // _MOVES_SEEN_A_POSITION, 1)
        self.see_moves([*moves[::step], moves[-1]])
        thorough &= not is_drawing(game)
        if thorough and len(self.lines) < _FEWEST_GAMES and defines(game, "resample"):
            with contextlib.suppress(PlywiseError):  # A search that needs it will say why.
                self.observe(hiding.resampled(game, len(line) % self.players, self._dice))
        if thorough:
            self.set_order.see(game, moves)
        if thorough or (self.evaluation.reads_features and self.feature_keys is None):
            for rule, ask in self.optional_rules(game, moves).items():
                if rule not in self.errors:
                    try:
                        ask()
                    except Exception as error:
                        self.errors[rule] = blame(error, self.game, line)
                        self.errors[rule].__cause__ = error
        return moves

    def see_moves(self, moves: Iterable[Any]) -> None:
        for move in moves:
            self.observer.begin()
            self.observer.see(self.move_shape, move)
        for kind in self.move_shape.parts:
            if isinstance(kind, type) and compares_by_identity(kind):
                raise contract.Breach(
                    "A move must be an int, a string, an enum member or a "
                    f"tuple of them, not a {kind.__name__}.",
                    "moves",
                )
        self._note_refusal("a move")

    def optional_rules(self, game: Game, moves: Sequence[Any]) -> dict[str, Callable[[], object]]:
        cls = type(game)
        if is_drawing(game):
            return {}
        rules: dict[str, Callable[[], object]] = {
            "key": lambda: cls.key(game),
            "observe": lambda: [cls.observe(game, player) for player in range(self.players)],
            "repetition_key": lambda: cls.repetition_key(game),
        }
        optional: dict[str, Callable[[], object]] = {
            **{name: partial(self._try_hook, game, name, moves) for name in hooks.HOOKS},
            "playout_move": lambda: self._see_playout_moves(game, moves),
            "canonical_key": lambda: cls.canonical_key(game),
            "value_bounds": lambda: knowledge.value_bounds(game),
        }
        if contract.mover(game, self.players) != CHANCE:
            rules |= {hook: optional[hook] for hook in self.hooks}
        rules = {name: ask for name, ask in rules.items() if defines(game, name)}
        if self.evaluation.inputs is not None:
            rules["inputs"] = lambda: [self.inputs_of(game, p) for p in range(self.players)]
        if self.evaluation.is_in_the_rules:
            rules["evaluate"] = lambda: self._estimate(game)
        return rules

    def _try_hook(self, game: Game, name: str, moves: Sequence[Any]) -> None:
        hook = hooks.HOOKS[name]
        for arguments in hook.trials(moves):
            answer = hooks.ask(clone(game) if hook.changes_position else game, name, *arguments)
            if hook.gives_moves:
                self.see_moves(answer)

    def _see_playout_moves(self, game: Game, moves: Sequence[Any]) -> None:
        for _ in range(_MOVES_SEEN_A_POSITION):
            move = type(game).playout_move(game, self._dice.getrandbits(RANDOM_BITS))
            if move is not None and move not in moves:
                raise contract.Breach(
                    f"playout_move() gives {move!r}, which is not a legal move.", "playout-move"
                )

    def features_of(self, game: Game, player: int) -> list[float]:
        given = type(game).features(game, player)
        if self.feature_keys is None:
            self.feature_names = features.names_of(given)
            self.feature_keys = tuple(given) if isinstance(given, Mapping) else self.feature_names
        return [
            contract.number(each, "features") for each in features.listed(given, self.feature_names)
        ]

    def inputs_of(self, game: Game, player: int) -> Any:
        inputs = self.evaluation.inputs
        assert inputs is not None
        if inputs.reader is None and self.feature_keys is None:
            self.features_of(game, player)
        return inputs.of(game, player)

    def _estimate(self, game: Game) -> None:
        if self.evaluation.weighted and self.feature_keys is None:
            self.features_of(game, 0)
        for player in range(self.players):
            ones = [1.0] * len(self.feature_names)
            size = abs(self.evaluation.estimate(game, player, self.feature_names, ones))
            self.largest_estimate = max(self.largest_estimate, size if size < math.inf else 0)
            if self.evaluation.function is not None or game.feature_weights is not None:
                own = (self.evaluation.function or Game.evaluate)(game, player)
                self.estimates = min(self.estimates[0], own), max(self.estimates[1], own)

    def observe(self, game: Game, closely: bool = True, tables_too: bool = False) -> None:
        own = attributes(game)
        for name in [name for name in own | self._at_start if name not in self.shapes]:
            value = own.get(name, MISSING)
            due = tables_too if name in self.tables else closely or type(value) in SCALARS
            if name not in self._at_start or (due and not self._at_start[name].matches(value)):
                self._add_shape(name)
        self._see_attributes(game)
        if closely:
            self._find_shared_constants(game)

    def _add_shape(self, name: str) -> None:
        self.shapes[name] = Shape()
        self.tables.pop(name, None)
        self._see_attributes(self.game)

    def _see_attributes(self, game: Game) -> None:
        own = attributes(game)
        self.observer.begin(game, is_start=game is self.game)
        for name, shape in self.shapes.items():
            self.observer.see(shape, own.get(name, MISSING))
            self._note_refusal(f"self.{name}")

    def _note_refusal(self, place: str) -> None:
        if self.observer.refusal and not self.refusal:
            self.refusal = CannotCompile(
                f"{place} has no native form: {self.observer.refusal}",
                "Keep numbers, strings, enum members, containers of them and small objects.",
            )

    def _find_shared_constants(self, game: Game) -> None:
        """An object that the state also holds must be copied with it, to stay the same object."""
        held, own = self.observer.visited, attributes(game)
        for name in [name for name in own if name not in self.shapes and name not in self.tables]:
            items = own[name].values() if isinstance(own[name], dict) else own[name]
            parts = [own[name], *(items if isinstance(own[name], list | tuple | dict) else ())]
            if any(id(part) in held and is_plain_object(part) for part in parts):
                self._add_shape(name)
                self._see_attributes(game)

    def shapes_of(self, written: set[str]) -> dict[str, Shape]:
        """The shape of everything in the state, which includes what the rules could write."""
        for name in sorted(written - self.shapes.keys()):
            self._add_shape(name)
        if self.refusal:
            raise self.refusal
        return dict(sorted(self.shapes.items()))

    def replay(self, start: Game, line: Sequence[Any], rules: Iterable[str]) -> None:
        """Follow a line on which a compiled rule failed: raise if the game does, else learn from
        it.
        """
        walk = Walk(start)
        self.observer.generous = True
        with blaming(start, walk.played):
            for move in line:
                self.observe(walk.game)
                self._ask(walk.game, walk.played, thorough=False)
                walk.play(move)
            self.observe(walk.game)
            moves = self._ask(walk.game, walk.played, thorough=False)
            self.see_moves(moves)
            if moves and not walk.drawn() and not walk.moves():
                self.payoffs.add(contract.utilities(walk.game, self.players))
            for rule, ask in self.optional_rules(walk.game, moves).items() if moves else ():
                if rule in rules:
                    ask()
            self.observe(walk.game, tables_too=True)
