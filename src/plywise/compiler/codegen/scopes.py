"""Where names live (a scope), and where control goes (a frame)."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from plywise.compiler.codegen.ir import Edge
from plywise.compiler.codegen.source import Source, assigned_names
from plywise.compiler.codegen.trail import Spot, Trait
from plywise.compiler.codegen.types import Value

Variable = tuple[int, str]
"""A scope's key and a name."""

Exits = list[tuple[Edge, Value]]


@dataclass(frozen=True)
class Scope:
    """One use of a function's variables. Its key is the same in every pass."""

    key: int
    source: Source = field(compare=False)
    names: frozenset[str] = field(compare=False)
    parent: Scope | None = field(compare=False, default=None)

    def lineage(self) -> list[Scope]:
        return [self, *self.parent.lineage()] if self.parent else [self]

    def variable(self, name: str) -> Variable | None:
        scope: Scope | None = self
        while scope is not None and name not in scope.names:
            if name in scope.source.facts.global_names:
                return None
            scope = scope.parent
        return None if scope is None else (scope.key, name)


@dataclass
class LoopExits:
    breaks: Exits = field(default_factory=list)
    continues: Exits = field(default_factory=list)


@dataclass
class Frame:
    """A function being lowered: the outermost, or one inlined into `caller`."""

    scope: Scope
    caller: Frame | None
    is_library: bool
    consumer: Callable[[Value], None] | None = None
    """In a generator: emits the code that receives a yielded value."""
    returns: Exits = field(default_factory=list)
    loops: list[LoopExits] = field(default_factory=list)
    handlers: list[Exits] = field(default_factory=list)
    """For each open `try`, the edges that raise into it, with their fault codes."""
    handling: list[Value] = field(default_factory=list)
    open_finally: int = 0
    order_free: bool = False
    """Whether the result is the same in whatever order its argument is iterated."""
    trait: Trait = Trait.NONE
    called_at: ast.AST | None = None
    """The caller's node."""
    spot: Spot | None = None
    """In the prelude: the user's code that called it."""
    until_return: ExitStack = field(default_factory=ExitStack)

    loop_targets: list[Variable] = field(default_factory=list)
    """The variables that the innermost loop here assigns."""
    consumer_targets: list[Variable] = field(default_factory=list)
    """In a generator: those that the loops over it assign."""

    @contextmanager
    def looping(self, *nodes: ast.AST) -> Iterator[None]:
        outer = self.loop_targets
        names = (name for node in nodes for name in assigned_names(node))
        self.loop_targets = [(self.scope.key, name) for name in names if name in self.scope.names]
        try:
            yield
        finally:
            self.loop_targets = outer

    def chain(self) -> list[Frame]:
        frames = [self]
        while frames[-1].caller is not None:
            frames.append(frames[-1].caller)
        return frames
