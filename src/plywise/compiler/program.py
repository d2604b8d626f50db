"""A game's rules as machine code, and the table that runs them."""

from __future__ import annotations

import functools
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from plywise.compiler.assumptions import Assumption
from plywise.compiler.codegen.signals import CannotCompile, Cause, Location
from plywise.core.game import Game
from plywise.core.values import Snapshot, attributes, clone
from plywise.runtime import abi, jit
from plywise.runtime.codec import Codec, DoesNotFit
from plywise.runtime.linking import LinkedKernel
from plywise.runtime.loading import Kernel
from plywise.runtime.memory import reserve
from plywise.runtime.table import Table, Words, address_of
from plywise.support.limits import MAX_SCRATCH_BYTES

_MAX_RECURSION = 20_000


@dataclass
class Module:
    """Some rules that were compiled together."""

    rules: list[str]
    packed_text: bytes
    object_code: bytes
    large_constants: bytes
    pointers: Words
    """The places among those constants that hold an offset from their start."""

    def __reduce__(self) -> Any:
        return Module, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def text(self) -> str:
        return zlib.decompress(self.packed_text).decode()

    @functools.cached_property
    def _block(self) -> Any:
        block = np.frombuffer(bytearray(self.large_constants + bytes(abi.SLACK)), np.uint8)
        word_at_each_byte = np.ndarray(
            len(block) - abi.WORD + 1, np.int64, block.data, strides=(1,)
        )
        word_at_each_byte[self.pointers] += address_of(block)
        return block

    @property
    def constants_address(self) -> int:
        return address_of(self._block)

    @functools.cached_property
    def code(self) -> jit.MachineCode:
        return jit.MachineCode(self.object_code, {abi.LARGE_CONSTANTS: self.constants_address})


@dataclass(eq=False)
class Program:
    template: Game
    """The position whose constants were compiled."""
    players: int
    codec: Codec
    attribute_sizes: dict[str, int]
    modules: list[Module]
    reserved: int
    """The bytes at the start of the arena that hold unpacked attributes."""
    memos: int
    causes: dict[int, Cause]
    refused: dict[str, CannotCompile]
    left_out: list[CannotCompile]
    set_readers: set[str]
    assumptions: list[Assumption]
    constants_used: set[str]
    word_bits: int
    settled_types: Any
    ordered_dicts: int
    has_hash_order: bool
    first_print: Location | None

    def __post_init__(self) -> None:
        self.addresses = {
            rule: module.code.address(f"rule.{rule}")
            for module in self.modules
            for rule in module.rules
        }
        self.linked: dict[Any, LinkedKernel] = {}
        self.arena_size = self.reserved + (1 << 20)
        constants = self.constants_of(self.template)
        self._fixed_names = set(constants)
        self._fixed = {name: Snapshot(constants[name]) for name in self.constants_used}

    def __reduce__(self) -> Any:
        return Program, tuple(getattr(self, field.name) for field in fields(self))

    def is_current(self) -> bool:
        """Whether the functions, globals and class attributes that were compiled are unchanged."""
        return all(assumption.holds() for assumption in self.assumptions)

    def has_constants_of(self, game: Game) -> bool:
        own = attributes(game)
        return own.keys() - self.codec.attributes.keys() == self._fixed_names and all(
            snapshot.matches(own[name]) for name, snapshot in self._fixed.items()
        )

    def suits(self, game: Game) -> bool:
        if not self.has_constants_of(game):
            return False
        try:
            self.codec.encode(game)
        except DoesNotFit:
            return False
        return True

    def decode(self, data: bytes, constants: dict[str, Any]) -> Game:
        game: Game = self.codec.decode(data, type(self.template), constants)
        return game

    def constants_of(self, game: Game) -> dict[str, Any]:
        changing = self.codec.attributes
        return {name: item for name, item in attributes(game).items() if name not in changing}

    def grow_arena(self) -> bool:
        if self.arena_size >= self.reserved + MAX_SCRATCH_BYTES:
            return False
        self.arena_size = self.reserved + 16 * (self.arena_size - self.reserved)
        return True


class NativeTable(Table):
    native = True

    def __init__(self, program: Program, weights: Sequence[float]) -> None:
        super().__init__(
            program.addresses,
            program.codec.size,
            program.codec.move_size // abi.WORD,
            program.players,
            weights,
        )
        self.program = program
        self._arena = reserve(program.arena_size + abi.SLACK, np.uint8)
        context = self.context
        context["arena_base"] = address_of(self._arena)
        context["arena_end"] = address_of(self._arena) + program.arena_size
        context["max_recursion"] = min(sys.getrecursionlimit(), _MAX_RECURSION)
        if program.memos:
            self._memo = reserve(
                abi.MEMO_ENTRIES * abi.MEMO_ENTRY + program.memos * abi.TABLE_BYTES, np.uint8
            )
            context["memo"] = address_of(self._memo)

    def is_outgrown(self) -> bool:
        """Whether a new table would have a larger arena."""
        return bool(len(self._arena) < self.program.arena_size + abi.SLACK)

    def entry(self, kernel: Kernel, record: Any) -> LinkedKernel:
        program, has_network = self.program, bool(self.context["network"])
        fixed = {name: int(record[name]) for name in abi.FIXED if name in record.dtype.fields}
        key = kernel, has_network, *fixed.values()
        if key not in program.linked:
            rules = [rule for rule in program.addresses if rule != "evaluate" or not has_network]
            program.linked.setdefault(key, LinkedKernel(kernel, program.modules, rules, fixed))
        return program.linked[key]

    def write_state(self, game: Game, state: Words) -> None:
        state[:] = np.frombuffer(self.program.codec.encode(game), np.int64)

    def read_state(self, state: Words) -> Game:
        program = self.program
        return program.decode(state.tobytes(), clone(program.constants_of(program.template)))

    def write_move(self, move: Any) -> Words:
        return np.frombuffer(self.program.codec.encode_move(move), np.int64)

    def read_move(self, words: Words) -> Any:
        return self.program.codec.decode_move(words.tobytes())
