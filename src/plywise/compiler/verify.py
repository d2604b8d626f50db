"""Replaying games natively and in CPython side by side, and comparing every answer."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.compiler.program import Program
from plywise.compiler.watched import WatchedTable
from plywise.core import contract, hiding, hooks, knowledge
from plywise.core.blame import blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHANCE, Game, defines
from plywise.core.inheritance import key_of
from plywise.core.values import attributes, clone, freeze
from plywise.runtime import abi
from plywise.runtime.codec import DoesNotFit
from plywise.runtime.table import RuleFault, Words

_ROUNDING = 1e-9
"""NumPy and BLAS may add floats in another order."""


class Disagreement(Exception):
    def __init__(self, rule: str, native: Any, plain: Any, in_order_only: bool = False) -> None:
        super().__init__(f"{rule} gives {_brief(native)} natively but {_brief(plain)} in CPython")
        self.in_order_only = in_order_only
        self.line: list[Any] = []


def _brief(answer: object) -> str:
    text = repr(answer)
    return text if len(text) < 200 else text[:200] + "..."


def _exactly(value: Any) -> str:
    return repr(freeze(value))


class Verifier:
    def __init__(self, program: Program, profile: Profile, sort_moves: bool) -> None:
        self.profile, self.sort_moves = profile, sort_moves
        self.weights = [1 + 1 / (number + 2) for number in range(len(profile.feature_names))]
        self.table = WatchedTable(program, self.weights)
        self._keys: dict[tuple[str, bytes], object] = {}
        self._sights: dict[str, bytes] = {}

    def follow(self, game: Game, line: Sequence[Any], every: int = 1) -> None:
        """Play on `game`. The costlier comparisons are made at every so many plies."""
        states, played = self.table.new_states(2), []
        try:
            with self.table.watched():
                self.table.write_state(game, states[0])
                for ply in range(len(line) + 1):
                    state = states[ply % 2]
                    self._compare(game, state, thorough=ply % every == 0 or ply == len(line))
                    if ply < len(line):
                        played.append(line[ply])
                        self.table.call(
                            "play", state, states[1 - ply % 2], self.table.write_move(line[ply])
                        )
                        game.play(line[ply])
        except DoesNotFit:
            raise RuleFault(abi.Fault.SURPRISE, played) from None
        except (RuleFault, Disagreement) as failure:
            failure.line = played
            raise
        except Exception:
            with blaming(self.profile.game, played):
                raise

    def _compare(self, game: Game, state: Words, thorough: bool) -> None:
        table = self.table
        moves = contract.moves_of(game)
        self._same_moves(
            "legal_moves", state, contract.sorted_moves(moves) if self.sort_moves else moves
        )
        if thorough:
            self._same_position(game, state)
            _same("is_over", bool(table.call("is_over", state)), not moves)
        for player in range(table.players) if not moves and table.has("utility") else ():
            _same("utility", table.call("utility", state, player), float(game.utility(player)))
        if not moves:
            return
        mover = contract.mover(game, table.players)
        _same("to_move", table.call("to_move", state), mover)
        if not thorough:
            return
        if mover == CHANCE and table.has("chances"):
            odds = sorted(table.list_moves("chances", state)[1])
            for native, plain in zip(
                odds, sorted(p for _, p in contract.chances_of(game)), strict=False
            ):
                _same("chances", native, plain)
        if not is_drawing(game):
            self._same_estimates(game, state, mover)
        for player in range(table.players) if table.has("observe") else ():
            self._same_sight(game, state, player)
        if mover != CHANCE:
            self._same_hints(game, state, moves)
            self._same_knowledge(game, state)
        for rule in ("key", "repetition_key", "canonical_key"):
            if table.has(rule):
                self._same_key(rule, game, state, (mover, len(moves)))

    def _same_estimates(self, game: Game, state: Words, mover: int) -> None:
        table = self.table
        for player in range(table.players) if table.has("evaluate") else ():
            plain = self.profile.evaluation.estimate(
                game, player, self.profile.feature_names, self.weights
            )
            _same("evaluate", table.call("evaluate", state, player), plain)
        for player in range(table.players) if table.has("inputs") else ():
            self._same_inputs(game, state, player)

    def _same_knowledge(self, game: Game, state: Words) -> None:
        table, cls = self.table, type(game)
        if table.has("playout_move"):
            words, random = np.zeros(table.move_words, np.int64), zlib.crc32(state.tobytes())
            is_given = table.call("playout_move", state, words, random) > 0
            own, move = table.read_move(words) if is_given else None, cls.playout_move(game, random)
            if own != move:
                raise Disagreement("playout_move", own, move)
        if table.has("value_bounds"):
            bounds = np.zeros((2, 2))
            table.call("value_bounds", state, bounds)
            for native, plain in zip(
                bounds.flat, np.ravel(knowledge.value_bounds(game)), strict=True
            ):
                _same("value_bounds", native, plain)

    def _same_sight(self, game: Game, state: Words, player: int) -> None:
        """What looks alike in CPython must natively, and nothing else."""
        key, plain = np.zeros(2, np.int64), hiding.sight(game, player)
        self.table.call("observe", state, player, key)
        is_same = self._keys.setdefault(("observe", key.tobytes()), plain) == plain
        if not is_same or self._sights.setdefault(repr(plain), key.tobytes()) != key.tobytes():
            raise Disagreement("observe", "one answer for two, or two for one", plain)

    def _same_inputs(self, game: Game, state: Words, player: int) -> None:
        inputs, plain = self.profile.evaluation.inputs, self.profile.inputs_of(game, player)
        assert inputs is not None
        found: Any = np.zeros(inputs.room, abi.INPUT)
        found = found[: self.table.call("inputs", state, player, found)]
        native = np.bincount(found["index"], found["amount"], inputs.count)
        for index in np.flatnonzero(~np.isclose(native, plain, rtol=1e-4, atol=1e-5)):
            raise Disagreement(f"the input {inputs.names[index]}", native[index], plain[index])
        if self.table.has("input_masks"):
            masks: Any = np.zeros(inputs.masks, np.uint64)
            self.table.call("input_masks", state, player, masks)
            if masks.tolist() != (own := list(type(game).input_masks(game, player))):
                raise Disagreement("input_masks", masks.tolist(), own)

    def _same_hints(self, game: Game, state: Words, moves: list[Any]) -> None:
        table = self.table
        for name in filter(table.has, hooks.HOOKS):
            if (hook := hooks.HOOKS[name]).gives_moves:
                self._same_moves(name, state, hooks.ask(game, name))
                continue
            for given in hook.trials((moves[0], moves[-1])):
                child = table.new_states(1)[:1] if hook.changes_position else ()
                own = clone(game) if hook.changes_position else game
                passed = map(table.write_move, given) if hook.takes == "move" else given
                native = table.call(name, state, *child, *passed)
                _same(name, native, hooks.ask(own, name, *given))
                for each in child:
                    self._same_position(own, each)

    def _same_key(self, rule: str, game: Game, state: Words, outlook: object) -> None:
        """Positions with one native key must have one in CPython too, or by default one outlook."""
        key = np.zeros(2, np.int64)
        self.table.call(rule, state, key)
        is_own = defines(game, rule) or defines(game, "key")
        plain = freeze(_key(game, rule)) if is_own else outlook
        if self._keys.setdefault((rule, key.tobytes()), plain) != plain:
            raise Disagreement(rule, "one key for two positions", "two")

    def _same_moves(self, rule: str, state: Words, plain: list[Any]) -> None:
        words = self.table.list_moves(rule, state)[0]
        step = max(len(plain) // 64, 1)
        if len(words) == len(plain):
            sample = [self.table.read_move(each) for each in words[::step]]
            if sample == plain[::step] or _exactly(sample) == _exactly(plain[::step]):
                return
        native = [self.table.read_move(each) for each in words]
        reordered = sorted(map(_exactly, native)) == sorted(map(_exactly, plain))
        if not reordered or rule == "legal_moves":
            raise Disagreement(rule, native, plain, reordered)

    def _same_position(self, game: Game, state: Words) -> None:
        program, own = self.table.program, attributes(game)
        native = attributes(program.decode(state.tobytes(), program.constants_of(game)))
        for name in program.codec.attributes:
            if _exactly(native.get(name)) != _exactly(own.get(name)):
                raise Disagreement(f"self.{name}", native.get(name), own.get(name))


def _key(game: Game, rule: str) -> Any:
    return type(game).canonical_key(game) if rule == "canonical_key" else key_of(game, rule)


def _same(rule: str, native: float, plain: float) -> None:
    if not math.isclose(native, plain, rel_tol=_ROUNDING, abs_tol=_ROUNDING**2 * 1e6):
        raise Disagreement(rule, native, plain)
