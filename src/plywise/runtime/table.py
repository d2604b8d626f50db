"""A rules table as Python holds it: the context record, and the coding of states and moves."""

from __future__ import annotations

import abc
import ctypes
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from plywise.core.game import Game
from plywise.runtime import abi
from plywise.runtime.loading import Kernel
from plywise.runtime.memory import reserve

_C_TYPES: dict[str, Any] = {
    "int": ctypes.c_int64,
    "address": ctypes.c_int64,
    "float": ctypes.c_double,
}
PROTOTYPES = {
    rule: ctypes.CFUNCTYPE(
        _C_TYPES[result], ctypes.c_int64, *(_C_TYPES[kind] for _, kind in arguments)
    )
    for rule, (result, arguments) in abi.SIGNATURES.items()
}
Words = NDArray[np.int64]


class RuleFault(Exception):
    """A rule failed at the end of `line`, a list of moves from `start`, or else from the root."""

    def __init__(self, code: int, line: Sequence[Any] = (), start: Game | None = None) -> None:
        self.code, self.line, self.start = code, list(line), start


def address_of(array: NDArray[Any]) -> int:
    return int(array.ctypes.data)


class Table(abc.ABC):
    """For one thread. States are arrays of words, made by `new_states`."""

    native: ClassVar[bool]
    network_memory: object = None

    def __init__(
        self,
        addresses: dict[str, int],
        state_size: int,
        move_words: int,
        players: int,
        weights: Sequence[float],
    ) -> None:
        self._memory = np.zeros(1, abi.CONTEXT)
        self.context: Any = self._memory[0]
        self.address = address_of(self._memory)
        self.state_size, self.move_words, self.players = state_size, move_words, players
        for name in ("state_size", "move_words", "players"):
            self.context[name] = getattr(self, name)
        self._weights = np.array([*weights, 0.0])
        self.context["weights"] = address_of(self._weights)
        for rule, address in addresses.items():
            self.context[f"{rule}_at"] = address
        self._functions = {rule: PROTOTYPES[rule](address) for rule, address in addresses.items()}

    def has(self, rule: str) -> bool:
        return rule in self._functions

    def new_states(self, count: int) -> Words:
        words = self.state_size // abi.WORD
        return reserve(count * words + abi.SLACK // abi.WORD, np.int64)[: count * words].reshape(
            count, words
        )

    def stand_in(self, evaluate: int, network: int, memory: object) -> None:
        """Have a kernel at this address give the estimates. `memory` is kept for it."""
        context, self.network_memory = self.context, memory
        if not context["network"]:
            context["linear_at"] = context["evaluate_at"]
        context["evaluate_at"], context["network"] = evaluate, network
        self._functions["evaluate"] = PROTOTYPES["evaluate"](evaluate)

    @abc.abstractmethod
    def write_state(self, game: Game, state: Words) -> None: ...

    @abc.abstractmethod
    def read_state(self, state: Words) -> Game: ...

    @abc.abstractmethod
    def write_move(self, move: Any) -> Words: ...

    @abc.abstractmethod
    def read_move(self, words: Words) -> Any: ...

    def entry(self, kernel: Kernel, record: Any) -> Callable[[int, int], int]:
        """The quickest form of a kernel for these rules, and for such a record."""
        return kernel.load()

    def interrupt(self, thread: int) -> None:  # noqa: B027
        """Called again and again after the stop flag is set, for as long as the engine runs on."""

    def call(self, rule: str, *arguments: Words | NDArray[np.float64] | int) -> Any:
        """Call one rule from Python."""
        given = (each if isinstance(each, int) else address_of(each) for each in arguments)
        answer = self._functions[rule](self.address, *given)
        if fault := int(self.context["fault"]):
            self.context["fault"] = 0
            raise RuleFault(fault)
        return answer

    def list_moves(self, rule: str, state: Words) -> tuple[Words, NDArray[np.float64]]:
        """The moves that a rule lists, and for `chances` their probabilities."""
        count = 128
        while True:
            room = count
            moves, odds = np.empty((room, self.move_words), np.int64), np.empty(room)
            count = self.call(rule, state, moves, room, *[odds] * (rule == "chances"))
            if count <= room:
                return moves[:count], odds[:count]
