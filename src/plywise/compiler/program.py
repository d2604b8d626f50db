"""A game's rules as machine code, and the table that runs them."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from plywise.compiler.codec import DoesNotFit, Reader, Writer
from plywise.compiler.codegen.driver import compile_rules
from plywise.compiler.codegen.signals import Cause, Guesses
from plywise.compiler.profile import Profile
from plywise.compiler.shapes import MISSING
from plywise.core.game import Game
from plywise.core.values import Snapshot, attributes, clone
from plywise.runtime import abi, playout
from plywise.runtime.jit import MachineCode
from plywise.runtime.memory import reserve
from plywise.runtime.table import Table, Words, address_of
from plywise.support.limits import MAX_SCRATCH_BYTES

_MAX_RECURSION = 20_000


class Program:
    def __init__(self, profile: Profile, guesses: Guesses) -> None:
        compiled = compile_rules(profile, guesses)
        unit = compiled.unit
        assert unit.plan is not None
        self.plan, self.symbols = unit.plan, unit.symbols
        self.refused, self.set_readers = compiled.refused, compiled.set_readers
        self.left_out = compiled.left_out
        self.template, self.players = profile.game, profile.players
        self._text, self.code = compiled.text, MachineCode(compiled.text)
        self.addresses = {rule: self.code.address(f"rule.{rule}") for rule in compiled.rules}
        self.causes: dict[int, Cause] = {code: cause for cause, code in unit.causes.items()}
        self.arena_size = self.plan.reserved + (1 << 20)
        self.has_memo = bool(unit.memos)
        self._buffers = unit.constants.buffers
        self._assumptions = list(unit.assumptions.values())
        self._fixed_names = set(unit.fixed)
        self._fixed = {name: Snapshot(unit.fixed[name]) for name in unit.fixed_used}

    @functools.cached_property
    def playout_code(self) -> MachineCode | None:
        move_size = self.plan.move_words * abi.WORD
        return playout.compile_playout(self._text, self.plan.size, move_size, self.players)

    def is_current(self) -> bool:
        """Whether the functions, globals and class attributes that were compiled are unchanged."""
        return all(assumption.holds() for assumption in self._assumptions)

    def has_constants_of(self, game: Game) -> bool:
        own = attributes(game)
        return own.keys() - self.plan.attributes.keys() == self._fixed_names and all(
            snapshot.matches(own[name]) for name, snapshot in self._fixed.items()
        )

    def suits(self, game: Game) -> bool:
        if not self.has_constants_of(game):
            return False
        try:
            self.encode(game)
        except DoesNotFit:
            return False
        return True

    def encode(self, game: Game) -> bytearray:
        writer, own = Writer(self.symbols, self.plan.size, game), attributes(game)
        for name, place in self.plan.attributes.items():
            writer.write(place.layout, own.get(name, MISSING), place.offset)
        writer.write_pools(self.plan.pools)
        return writer.data

    def decode(self, data: bytes, constants: dict[str, Any]) -> Game:
        game = object.__new__(type(self.template))
        reader = Reader(self.symbols, data, game)
        reader.make_pooled(self.plan.pools)
        values = {name: reader.read(p.layout, p.offset) for name, p in self.plan.attributes.items()}
        reader.fill_pooled(self.plan.pools)
        for name, value in (constants | values).items():
            if value is not MISSING:
                object.__setattr__(game, name, value)
        return game

    def constants_of(self, game: Game) -> dict[str, Any]:
        return {
            name: item
            for name, item in attributes(game).items()
            if name not in self.plan.attributes
        }

    def grow_arena(self) -> bool:
        if self.arena_size >= self.plan.reserved + MAX_SCRATCH_BYTES:
            return False
        self.arena_size = self.plan.reserved + 16 * (self.arena_size - self.plan.reserved)
        return True


class NativeTable(Table):
    native = True

    def __init__(self, program: Program, weights: Sequence[float]) -> None:
        super().__init__(
            program.addresses, program.plan.size, program.plan.move_words, program.players, weights
        )
        self.program = program
        self._arena = reserve(program.arena_size + abi.SLACK, np.uint8)
        context = self.context
        context["arena_base"] = address_of(self._arena)
        context["arena_end"] = address_of(self._arena) + program.arena_size
        context["max_recursion"] = min(sys.getrecursionlimit(), _MAX_RECURSION)
        if program.has_memo:
            self._memo = reserve(abi.MEMO_ENTRIES * abi.MEMO_ENTRY, np.uint8)
            context["memo"] = address_of(self._memo)

    def is_outgrown(self) -> bool:
        """Whether a new table would have a larger arena."""
        return bool(len(self._arena) < self.program.arena_size + abi.SLACK)

    def add_playouts(self) -> None:
        self._playout_code = code = self.program.playout_code  # Another thread may replace it.
        if code is not None:
            self.context["play_out_at"] = code.address(playout.NAME)

    def write_state(self, game: Game, state: Words) -> None:
        state[:] = np.frombuffer(self.program.encode(game), np.int64)

    def read_state(self, state: Words) -> Game:
        program = self.program
        return program.decode(state.tobytes(), clone(program.constants_of(program.template)))

    def write_move(self, move: Any) -> Words:
        writer = Writer(self.program.symbols, self.move_words * abi.WORD)
        writer.write(self.program.plan.move, move, 0)
        return np.frombuffer(writer.data, np.int64)

    def read_move(self, words: Words) -> Any:
        return Reader(self.program.symbols, words.tobytes()).read(self.program.plan.move, 0)
