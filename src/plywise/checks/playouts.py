"""Seeded random games, with every answer of the rules questioned."""

from __future__ import annotations

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from plywise.checks.report import Problem
from plywise.core import contract, hooks
from plywise.core.blame import blame, where
from plywise.core.drawing import is_drawing
from plywise.core.game import CHANCE, Game, defines
from plywise.core.history import Walk
from plywise.core.inheritance import key_of
from plywise.core.notation import as_key, name_of
from plywise.core.randomness import ADVICE, random_calls
from plywise.core.shared_state import SharedState
from plywise.core.values import attributes, clone, digest, is_large
from plywise.support.limits import RANDOM_BITS

MAX_PLIES = 1000
_KEYS_REMEMBERED = 50_000
_HINTS = [
    name
    for name, hook in hooks.HOOKS.items()
    if not (hook.is_exact or hook.changes_position or hook.gives_moves)
]


def _try_hint(game: Game, name: str, trials: list[tuple[Any, ...]]) -> None:
    for arguments in trials:
        hooks.ask(game, name, *arguments)


@dataclass
class Playout:
    line: list[Any]
    branching: list[int] = field(default_factory=list)
    estimates: dict[int, tuple[float, ...]] = field(default_factory=dict)
    """Every player's, at the plies that an `Examination` has asked about."""
    payoffs: tuple[float, ...] | None = None
    ended: bool = False
    has_chance: bool = False
    has_failed: bool = False


class Inspector:
    def __init__(self, game: Game, seed: int) -> None:
        self.game, self.rng = game, random.Random(seed)
        self.players = contract.player_count(game)
        self.problems: dict[str, Problem] = {}
        self.has_failed = False
        self._shared = SharedState(type(game))
        self._tables = {name for name, value in attributes(game).items() if is_large(value)}
        self._keys: dict[bytes, tuple[bytes, list[Any]]] = {}
        self._line: list[Any] = []
        self._caches: list[str] = []

    def report(self, kind: str, text: str, is_error: bool = True) -> None:
        if kind not in self.problems:
            text = f"{text}\nThis happens {where(self.game, self._line)}"
            self.problems[kind] = Problem(text, kind, self._line, is_error)

    def _report_error(self, error: Exception) -> None:
        kind = getattr(error, "kind", None) or f"raises {type(error).__name__}"
        text = str(blame(error, self.game, self._line))
        self.problems.setdefault(
            kind, Problem(text.removeprefix(f"{type(self.game).__name__}: "), kind, self._line)
        )

    def play_out(self, thorough: bool, out_of_time: Callable[[], bool]) -> Playout:
        walk = Walk(self.game)
        self._line = walk.played
        playout = Playout(walk.played)
        try:
            while len(walk.played) < MAX_PLIES and not out_of_time():
                if thorough and not is_drawing(walk.game):
                    self._question(walk.game)
                moves = walk.moves()
                if not moves:
                    playout.ended = True
                    playout.payoffs = (
                        None if walk.drawn() else contract.utilities(walk.game, self.players)
                    )
                    break
                playout.branching.append(len(moves))
                move = self._pick(walk.game, moves, playout)
                twin = self.copy(walk.game) if thorough else None
                walk.play(move)
                if twin is not None:
                    self._compare_plays(walk.game, twin, move)
                if (thorough or len(walk.played) == 1) and self._changes_shared_state():
                    break
        except Exception as error:
            self._report_error(error)
            playout.has_failed = self.has_failed = True
        self._changes_shared_state()
        return playout

    def _changes_shared_state(self) -> bool:
        changed = [name for name in self._shared.changed() if name not in self._caches]
        if caches := [name for name in changed if self._shared.looks_like_a_cache(name)]:
            self._caches += caches
            text = (
                f"The rules add to {caches[0]}, a class or global variable. "
                "That is safe only if it is a cache."
            )
            self.report("cache", text, is_error=False)
        if changed := [name for name in changed if name not in caches]:
            self.report("shared-state", self._shared.complaint(changed))
        return bool(changed)

    def _pick(self, game: Game, moves: list[Any], playout: Playout) -> Any:
        if contract.mover(game, self.players) != CHANCE:
            self._find_duplicates(moves)
            return self.rng.choice(moves)
        playout.has_chance = True
        odds = {as_key(move): chance for move, chance in contract.chances_of(game)}
        weights = [odds.get(as_key(move), 0) for move in moves]
        return self.rng.choices(moves, weights if any(weights) else None)[0]

    def _find_duplicates(self, moves: list[Any]) -> None:
        keys = list(map(as_key, moves))
        if len(set(keys)) < len(keys):
            twice = next(move for move, key in zip(moves, keys, strict=True) if keys.count(key) > 1)
            self.report("duplicate-moves", f"legal_moves() gives the duplicate move {twice!r}.")

    def copy(self, game: Game) -> Game:
        own = attributes(game)
        return clone(game, {id(own[name]): own[name] for name in self._tables & own.keys()})

    def stamps(self, game: Game) -> dict[str, bytes]:
        return {
            name: digest(value)
            for name, value in attributes(game).items()
            if name not in self._tables
        }

    def differences(self, before: dict[str, bytes], game: Game) -> str:
        after = self.stamps(game)
        return " and ".join(
            f"self.{name}" for name in before | after if before.get(name) != after.get(name)
        )

    def _compare_plays(self, game: Game, twin: Game, move: Any) -> None:
        twin.play(copy.deepcopy(move))
        if changed := self.differences(self.stamps(game), twin):
            self.report(
                "random-play",
                f"play() gives another {changed} each time. "
                + (random_calls(type(game), "play") or f"Does it read the clock? {ADVICE}"),
            )

    def _question(self, position: Game) -> None:
        """Ask a copy everything, and see that nothing changes it."""
        game, cls, everyone = self.copy(position), type(position), range(self.players)
        stamps = self.stamps(game)

        def ask(name: str, query: Callable[[], Any]) -> Any:
            nonlocal game, stamps
            answer = query()
            if changed := self.differences(stamps, game):
                self.report(
                    "query-changes", f"{name}() changes the position ({changed}). Only play() may."
                )
                game = self.copy(position)
                stamps = self.stamps(game)
            return answer

        if defines(game, "is_over"):
            ask("is_over", game.is_over)
        moves = ask("legal_moves", lambda: contract.moves_of(game))
        again = contract.moves_of(game)
        if list(map(as_key, again)) != list(map(as_key, moves)):
            how = (
                "another order"
                if set(map(as_key, again)) == set(map(as_key, moves))
                else "other moves"
            )
            self.report(
                "unstable-moves", f"The moves are unstable: asked twice, legal_moves() gives {how}."
            )
        stamps = self.stamps(game)
        for name in ("__str__", "view"):
            if defines(game, name):
                ask(name, lambda name=name: getattr(cls, name)(game))  # type: ignore[misc]
        if defines(game, "observe"):
            ask("observe", lambda: [cls.observe(game, player) for player in everyone])
        if not moves:
            if (
                len(
                    {
                        ask("utility", lambda: contract.utilities(game, self.players))
                        for _ in range(4)
                    }
                )
                > 1
            ):
                self.report(
                    "random-utility",
                    "utility() gives another answer each time. Draw in play() instead. "
                    + random_calls(cls, "utility"),
                )
            return
        mover = ask("to_move", lambda: contract.mover(game, self.players))
        self._check_names(game, moves)
        for name in _HINTS if mover != CHANCE else ():
            if defines(game, name):
                # One call alone comes first: a second might undo its change, or fail of it.
                trials = hooks.HOOKS[name].trials(moves)
                for batch in (trials[:1], trials[1:]):
                    ask(name, partial(_try_hint, game, name, batch))
        if mover != CHANCE and defines(game, "noisy_moves"):
            for move in ask(
                "noisy_moves", lambda: contract.listed(cls.noisy_moves(game), "noisy_moves")
            ):
                if move not in moves:
                    self.report(
                        "noisy-moves", f"noisy_moves() gives {move!r}, which is not a legal move."
                    )
        if mover != CHANCE and defines(game, "playout_move"):
            move = ask(
                "playout_move", lambda: cls.playout_move(game, self.rng.getrandbits(RANDOM_BITS))
            )
            if move is not None and move not in moves:
                self.report(
                    "playout-move", f"playout_move() gives {move!r}, which is not a legal move."
                )
        if defines(game, "key"):
            self._check_key(
                digest(ask("key", lambda: key_of(game))),
                digest((mover, frozenset(map(as_key, moves)))),
            )

    def _check_names(self, game: Game, moves: list[Any]) -> None:
        named: dict[str, Any] = {}
        for move in moves:
            other = named.setdefault(name_of(game, move), move)
            if other != move:
                text = (
                    f"The moves {other!r} and {move!r} have the same name, so neither can be typed."
                )
                self.report("same-name", text, is_error=False)

    def _check_key(self, key: bytes, answers: bytes) -> None:
        if key in self._keys and self._keys[key][0] != answers:
            other = where(self.game, self._keys[key][1])
            self.report(
                "key",
                "key() is the same for positions with other moves "
                f"or another mover. One is {other}",
            )
        elif len(self._keys) < _KEYS_REMEMBERED:
            self._keys[key] = (answers, list(self._line))
