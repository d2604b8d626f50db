"""Everything that one compilation knows, shared by all its functions."""

from __future__ import annotations

import ast
import math
import types
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from plywise.compiler import assumptions
from plywise.compiler.codegen.constant_types import ConstantTypes
from plywise.compiler.codegen.constants import Constants
from plywise.compiler.codegen.domains import Domain
from plywise.compiler.codegen.lattice import Heap, Slot, Symbols
from plywise.compiler.codegen.layouts import Entries, Layout
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.scopes import Scope, Variable
from plywise.compiler.codegen.signals import CannotCompile, Cause, Guesses, Location
from plywise.compiler.codegen.source import Source, source_of
from plywise.compiler.codegen.trail import OrderChecks, Trail
from plywise.compiler.codegen.types import Value, heaps_under
from plywise.compiler.shapes import MISSING
from plywise.core.drawing import as_written
from plywise.core.game import Game
from plywise.core.values import attributes
from plywise.runtime.abi import Fault

Place = Heap | str
"""What code can read or write: the objects of a heap, or an attribute of the game."""


@dataclass(eq=False)
class Effects:
    reads: set[Place] = field(default_factory=set)
    writes: set[Place] = field(default_factory=set)
    callees: dict[Instance, None] = field(default_factory=dict)
    variables_read: set[Variable] = field(default_factory=set)
    variables_bound: set[Variable] = field(default_factory=set)
    """These two are the recorded code's own: a callee's locals are nobody else's concern."""

    def reachable(self) -> list[Instance]:
        found = list(self.callees)
        for instance in found:
            found += [callee for callee in instance.effects.callees if callee not in found]
        return found

    def with_callees(self) -> Effects:
        everyone = [self, *(instance.effects for instance in self.reachable())]

        def settled(places: set[Place]) -> set[Place]:
            return {place.root() if isinstance(place, Heap) else place for place in places}

        return Effects(
            settled(set().union(*(each.reads for each in everyone))),
            settled(set().union(*(each.writes for each in everyone))),
        )

    def disturbs(self, other: Effects) -> bool:
        """Whether it changes anything that the other uses."""
        own, theirs = self.with_callees(), other.with_callees()
        return bool(
            own.writes & (theirs.reads | theirs.writes)
            or self.variables_bound & (other.variables_read | other.variables_bound)
        )


@dataclass(eq=False)
class Instance:
    """One LLVM function: a Python function, for one kind of arguments."""

    name: str
    scope: Scope
    parameters: dict[Variable, Slot]
    """Its own, then the variables of enclosing functions that it needs."""
    outputs: list[Variable]
    """The enclosing variables that it rebinds, returned after its result."""
    result: Slot
    location: Location
    """The user's line that it stands for."""
    creator: Instance | None = None
    """The instance that first called it."""
    rule: str | None = None
    """Its name in the rules table, if it is an entry point."""
    stale: bool = True
    active: bool = False
    recursive: bool = False
    passes: int = 0
    text: str = ""
    size: int = 0
    """Roughly, its instructions."""
    calls: list[Instance] = field(default_factory=list)
    """A callee for each call in it."""
    effects: Effects = field(default_factory=Effects)
    errors: list[CannotCompile] = field(default_factory=list)
    left_out: dict[Hashable, CannotCompile] = field(default_factory=dict)
    """Statements that do not compile. They fault, in the hope that no game reaches them."""
    reordered: list[tuple[Effects, Effects, CannotCompile]] = field(default_factory=list)
    """What runs sooner than in CPython, what it overtakes, and the error if either can tell."""
    trail: Trail = field(default_factory=Trail)
    memory: dict[Hashable, Any] = field(default_factory=dict)
    """What earlier passes learnt about each site in it."""


@dataclass(frozen=True)
class StateAttribute:
    layout: Layout
    offset: int
    unpacked_at: int | None
    """Its place at the start of the arena, unless the rules use it where it lies in the state."""


@dataclass(frozen=True)
class Pool:
    """The objects that `Pooled` places number, in the order in which packing meets them."""

    layout: Entries
    offset: int
    addresses_at: int
    """In the arena: how many have been numbered, then the address of each."""


@dataclass(frozen=True)
class Plan:
    """Where everything lies, decided once the types are known."""

    attributes: dict[str, StateAttribute]
    pools: dict[Heap, Pool]
    size: int
    move: Layout
    move_words: int
    reserved: int
    """The bytes at the start of the arena that hold unpacked attributes."""
    aliases_at: int | None
    """Where unpacking notes each shared object's address, by its offset in the state."""
    may_overlap: frozenset[Heap]
    """The arrays that change, and that rules could put in two places. Packing checks."""


@dataclass
class Recalls:
    """The functions whose results are looked up, where that is safe. See `recalling.py`."""

    tabled: list[Instance] = field(default_factory=list)
    kept: list[Instance] = field(default_factory=list)
    by_rule: dict[str, dict[Instance, bool]] = field(default_factory=dict)
    """The kept functions that each rule reaches, and whether it may keep their results."""


class Unit:
    def __init__(self, game: Game, changing: list[str], guesses: Guesses, word_bits: int) -> None:
        self.cls: type = as_written(game)
        self.game = game
        self.guesses = guesses
        self.word_bits = word_bits
        """The magnitude of the game's widest integer, which a shift is expected to reach."""
        self.symbols = Symbols()
        self.symbols.type_of([None, MISSING])
        self.constant_types = ConstantTypes(self.symbols, game)
        self.constants = Constants(self.symbols, game)
        self.symbol_values: dict[int, Value] = {}
        self.state = {name: Slot(self.symbols) for name in changing}
        self.fixed = {name: item for name, item in attributes(game).items() if name not in changing}
        self.fixed_used: set[str] = set()
        self.move, self.choice = Slot(self.symbols), Slot(self.symbols)
        """All moves, and those that the class lists itself: no outcomes of draws."""
        self.plan: Plan | None = None
        self.domains: dict[Hashable, Domain] = {}
        self.given_domains: dict[Hashable, Domain] = {}
        """Those of the program that this adds rules to."""
        self.settings: dict[Any, Any] = {}
        """What the entry points need to know, by name."""
        self.rule_effects: dict[str, Effects] = {}
        self.memos: dict[Hashable, int] = {}
        self.plain_assignments: set[ast.AST] = set()
        """Those that `replacing` must leave alone."""
        self.recalls = Recalls()
        self.order_checks = OrderChecks()
        self.instances: dict[Hashable, Instance] = {}
        self.variants: dict[Hashable, list[Instance]] = defaultdict(list)
        """The instances that differ only in where their objects were made."""
        self.recursive: set[Any] = set()
        """The closures and generators that call themselves, and so cannot be inlined."""
        self.always_inline: set[Any] = set()
        self.causes: dict[Cause, int] = {}
        self.declarations: dict[str, None] = {}
        self.assumptions: dict[Hashable, assumptions.Assumption] = {}
        self.first_print: Location | None = None
        """Where the rules print or log, which compiled code leaves out."""
        self.deadline = math.inf
        """By `time.monotonic`."""
        self.has_hash_order = False
        """Whether the order that a set has in this process was folded into the code."""
        self._scope_keys: dict[Hashable, int] = {}
        self._sources: dict[types.FunctionType, Source] = {}

    def heaps_of_state(self) -> set[Heap]:
        return {heap for slot in self.state.values() for heap in heaps_under(slot.type)}

    def scope_key(self, site: Hashable) -> int:
        return self._scope_keys.setdefault(site, len(self._scope_keys))

    def fault_code(self, cause: Cause) -> int:
        return self.causes.setdefault(cause, Fault.FIRST_COMPILED + len(self.causes))

    def source(self, function: types.FunctionType) -> Source:
        if function not in self._sources:
            self._sources[function] = source_of(function, trusted=is_library(function))
            if not is_library(function):
                self.assume((function, "code"), assumptions.code_of, function)
                self.assume((function, "defaults"), assumptions.defaults_of, function)
        return self._sources[function]

    def assume(self, key: Hashable, look_up: Callable[..., Any], *arguments: Any) -> Any:
        """Read something now, and note that the code is void once it changes."""
        if key not in self.assumptions:
            self.assumptions[key] = assumptions.Assumption(look_up, *arguments)
        return self.assumptions[key].value

    def class_attribute(self, cls: type, name: str, after: type | None = None) -> Any:
        if is_library(cls):
            return assumptions.member_of(cls, name, after)
        return self.assume((cls, name, after), assumptions.member_of, cls, name, after)
