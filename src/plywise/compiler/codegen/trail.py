"""What lowering notes of each function, for the analyses that follow it."""

from __future__ import annotations

import ast
import enum
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from plywise.compiler.codegen.lattice import Heap
from plywise.compiler.codegen.source import Source

if TYPE_CHECKING:
    from plywise.compiler.codegen.scopes import Scope
    from plywise.compiler.codegen.unit import Instance


DRAWS = "draws"
"""What every draw counts as changing, since it takes the next outcome."""


class Trait(enum.Enum):
    """What a function of the prelude does with the order of the items that it is given."""

    NONE = enum.auto()
    IGNORES = enum.auto()
    """Its result is the same in any order, apart from ties, which it looks for."""
    PASSES_ON = enum.auto()
    """It only moves the items, within their container or into another."""
    SORTS = enum.auto()


class Deed(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()
    MAKE = enum.auto()
    GROW = enum.auto()
    PICK = enum.auto()
    """An entry is read or changed by its position."""
    CALL = enum.auto()


class Spot(NamedTuple):
    """The user's code being lowered, even while the prelude is inlined into it."""

    source: Source
    node: ast.AST


class Step(NamedTuple):
    deed: Deed
    place: Any
    """A heap, the name of an attribute of the game, or the instance that is called."""
    spot: Spot
    trait: Trait


class Stage(NamedTuple):
    """A loop that items pass through: one in each generator, then one in their consumer."""

    scope: Scope
    node: ast.AST
    spot: Spot
    trait: Trait


@dataclass
class Loop:
    heap: Heap | None
    """What it goes over. None for a `while`."""
    stages: list[Stage]
    start: int
    end: int = 0
    """It made the steps from `start` up to here."""
    carried: dict[Any, Any] | None = None
    """A `Phi` for each variable that it may change."""


class Live(NamedTuple):
    variables: dict[Any, Any]
    scopes: set[int]
    """The keys of those that are open. Others' variables are reached only by a closure."""
    pending: list[Any]


class Refill(NamedTuple):
    """A container's contents are put in place of another's. See `replacing.py`."""

    statement: ast.AST
    old: Heap
    new: Heap
    live: Live


@dataclass
class Trail:
    steps: list[Step] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    refills: list[Refill] = field(default_factory=list)
    live_at_calls: list[tuple[Instance, Live]] = field(default_factory=list)


@dataclass
class OrderChecks:
    """Where compiled code gives up if the order of a set could change what the rules answer."""

    exact: set[Instance] = field(default_factory=set)
    """The functions that a proof rests on."""
    several: set[tuple[Heap, ast.AST]] = field(default_factory=set)
    """There, the container must hold at most one item."""
    ties: set[ast.AST] = field(default_factory=set)
    """Calls of `max`, `sorted`, `sum` and the like, which must meet no tie and no rounding."""
    returns: set[tuple[ast.AST, ast.AST]] = field(default_factory=set)
    """Loops, each with its spot's node, whose every turn that returns must return the same."""
