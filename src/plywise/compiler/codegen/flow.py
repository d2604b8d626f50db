"""Control flow in SSA form: branches, joins, loops, faults, and conversions between types.

Variables map straight to values. Where paths join with different values the variable gets a
`Phi`, which emits nothing until it is read: dead variables cost nothing and constrain no types.
"""

from __future__ import annotations

import ast
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn

from plywise.compiler.codegen import ir
from plywise.compiler.codegen.ir import Block, Edge
from plywise.compiler.codegen.lattice import Heap, Slot, join_all
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.scopes import Exits, Frame, Scope, Variable
from plywise.compiler.codegen.signals import CannotCompile, Cause, Location, Unreachable
from plywise.compiler.codegen.trail import Deed, Live, Loop, Spot, Stage, Step, Trait
from plywise.compiler.codegen.types import Lazy, Type, Value, integer, natural, within
from plywise.compiler.codegen.unit import Effects, Instance, Unit
from plywise.compiler.shapes import MISSING
from plywise.runtime import abi

Emit = Callable[[], Value | None]
_UNROLLED_SIZE = 6000


@dataclass(eq=False)
class Phi:
    block: Block
    inputs: list[tuple[Edge, Any]]
    slot: Slot | None = None
    """At the head of a loop: the type that the variable has over all iterations."""
    value: Value | None = None
    sources: list[list[tuple[Edge, str]]] = field(default_factory=list)
    connected: int = 0


class Flow(ir.Function):
    def __init__(self, unit: Unit, instance: Instance, frame: Frame) -> None:
        super().__init__()
        self.unit, self.instance, self.frame = unit, instance, frame
        self.variables: dict[Variable, Value | Phi] = {}
        self.node: ast.AST = instance.scope.source.node
        self.location: Location = instance.location
        """The user's line being lowered, even while library code is inlined into it."""
        self.recorders: list[Effects] = [instance.effects]
        self.none = self.symbol(None)
        self.missing = self.symbol(MISSING)
        self.failure = self.new_block()
        self.packed_arrays = ""
        """While the state is packed: where the list of the arrays' spans starts."""
        self.pending: list[list[Value]] = [[]]
        """For each open statement, its values so far that may refer to memory."""
        self._fault_blocks: dict[int, Block] = {}
        self._occurrences: Counter[Hashable] = Counter()

    def convert(self, value: Value, kind: Type) -> Value:
        raise NotImplementedError

    def symbol(self, thing: object) -> Value:
        symbols = self.unit.symbols
        return Value(symbols.type_of([thing]), (str(symbols.number(thing)),))

    def site(self, purpose: Hashable) -> Hashable:
        """A name for this point of the lowering that is the same in the next pass."""
        key = (self.frame.scope.key, self.node, purpose)
        self._occurrences[key] += 1
        return (*key, self._occurrences[key])

    def remembered(self, purpose: Hashable, make: Callable[[], Any]) -> Any:
        site = self.site(purpose)
        if site not in self.instance.memory:
            self.instance.memory[site] = make()
        return self.instance.memory[site]

    @property
    def spot(self) -> Spot:
        return self.frame.spot or Spot(self.frame.scope.source, self.node)

    def note(self, deed: Deed, place: Any) -> None:
        self.instance.trail.steps.append(Step(deed, place, self.spot, self.frame.trait))

    def inner_frame(self, scope: Scope, consumer: Callable[[Value], None] | None = None) -> Frame:
        """For a function, a generator or a comprehension that is inlined here."""
        caller, function = self.frame, scope.source.function
        frame = Frame(scope, caller, is_library(function), consumer, called_at=self.node)
        if frame.is_library:
            inherited = Trait.NONE if consumer else caller.trait
            own = getattr(function, "trait", inherited)
            frame.spot, frame.trait = self.spot, inherited if inherited is Trait.SORTS else own
        return frame

    @contextmanager
    def noting_loop(self, heap: Heap | None) -> Iterator[None]:
        trail, node = self.instance.trail, self.node
        loop = Loop(heap, [], len(trail.steps))
        for frame in self.frame.chain():
            spot = frame.spot or Spot(frame.scope.source, node)
            loop.stages.append(Stage(frame.scope, node, spot, frame.trait))
            if frame.consumer is None or frame.called_at is None:
                break
            node = frame.called_at
        trail.loops.append(loop)
        try:
            yield
        finally:
            loop.end = len(trail.steps)

    # Branches

    def leave(self) -> Edge:
        """Set the current path aside. The caller must resume another, or raise `Unreachable`."""
        return Edge(self.block, self.variables)

    def jump(self, exits: Exits, value: Value | None = None) -> NoReturn:
        exits.append((self.leave(), value or self.none))
        raise Unreachable

    def resume(self, edge: Edge) -> None:
        self.block, self.variables = edge.block, edge.variables

    def fork(self, truth: str, weights: str = "") -> tuple[Edge | None, Edge | None]:
        if truth in ("true", "false"):
            return (self.leave(), None) if truth == "true" else (None, self.leave())
        yes, no = self.new_block(), self.new_block()
        self.block.end = f"br i1 {truth}, label %{yes.label}, label %{no.label}{weights}"
        return Edge(yes, self.variables.copy()), Edge(no, self.variables)

    def follow(self, edge: Edge | None, emit: Emit, exits: Exits) -> None:
        """Emit code on a path, and add it to `exits` if it gets to its end."""
        if edge is not None:
            self.resume(edge)
            with suppress(Unreachable):
                value = emit()
                exits.append((self.leave(), value or self.none))

    def branch(self, truth: str, then: Emit, otherwise: Emit, weights: str = "") -> Value:
        exits: Exits = []
        for edge, emit in zip(self.fork(truth, weights), (then, otherwise), strict=True):
            self.follow(edge, emit, exits)
        return self.merge(exits)

    def when(self, truth: str, then: Emit, weights: str = "") -> None:
        def discarding() -> None:
            then()

        self.branch(truth, discarding, lambda: None, weights)

    def switch(self, part: str, operand: str, cases: Sequence[tuple[Sequence[int], Emit]]) -> Value:
        """Run the case that lists the operand. The last case takes whatever is left."""
        if not cases:
            raise Unreachable
        if len(cases) == 1 or operand.isdigit():
            chosen = [emit for keys, emit in cases if operand.isdigit() and int(operand) in keys]
            return (chosen or [cases[-1][1]])[0]() or self.none
        blocks = [self.new_block() for _ in cases]
        targets = " ".join(
            f"{part} {key}, label %{block.label}"
            for (keys, _), block in zip(cases[:-1], blocks, strict=False)
            for key in keys
        )
        self.block.end = f"switch {part} {operand}, label %{blocks[-1].label} [{targets}]"
        variables = self.variables
        exits: Exits = []
        for block, (_, emit) in zip(blocks, cases, strict=True):
            self.follow(Edge(block, variables.copy()), emit, exits)
        return self.merge(exits)

    def merge(self, exits: Exits) -> Value:
        """Go on from where the paths meet, with the value that each brings."""
        if not exits:
            raise Unreachable
        if len(exits) == 1:
            self.resume(exits[0][0])
            return exits[0][1]
        edges = [edge for edge, _ in exits]
        block = self.new_block()
        variables = edges[0].variables.copy()
        differing: dict[Variable, None] = {}
        for edge in edges:
            edge.block.end = f"br label %{block.label}"
            if edge.variables != edges[0].variables:
                own = edge.variables
                differing.update({name: None for name in own if own[name] != variables.get(name)})
                differing.update(dict.fromkeys(variables.keys() - own.keys()))
        for name in differing:
            inputs = [(edge, edge.variables.get(name, self.missing)) for edge in edges]
            variables[name] = Phi(block, inputs)
        self.block, self.variables = block, variables
        return self.resolve(Phi(block, list(exits)))

    # Variables

    def read(self, variable: Variable) -> Value:
        return self.resolve(self.variables.get(variable, self.missing))

    @contextmanager
    def statement(self) -> Iterator[None]:
        self.pending.append([])
        try:
            yield
        finally:
            self.pending.pop()

    def live(self, dead: Variable | None = None, in_this_statement: bool = True) -> Live:
        """All that may still be used after this point, and more."""
        statements = self.pending if in_this_statement else self.pending[:-1]
        scopes = {scope.key for frame in self.frame.chain() for scope in frame.scope.lineage()}
        variables = self.variables.copy()
        variables.pop(dead, None)  # type: ignore[arg-type]
        return Live(variables, scopes, [*itertools.chain.from_iterable(statements)])

    def resolve(self, entry: Value | Phi) -> Value:
        if not isinstance(entry, Phi):
            return entry
        if entry.value is not None:
            return entry.value
        if entry.slot is not None:
            entry.slot.widen(self.resolve(entry.inputs[0][1]).type)
        else:
            values = [self.resolve(source) for _, source in entry.inputs]
        if entry.value is not None:  # It was needed on the way round a loop.
            return entry.value
        if entry.slot is not None:
            kind = entry.slot.read(self.instance)
        elif all(value == values[0] for value in values):
            entry.value = values[0]
            return entry.value
        else:
            kind = join_all(self.unit.symbols, (value.type for value in values))
        entry.sources = [[] for _ in kind.parts]
        names = [self.new_name() for _ in kind.parts]
        entry.block.phis += zip(names, kind.parts, entry.sources, strict=True)
        entry.value = Value(kind, tuple(names))
        self._connect(entry)
        return entry.value

    def _connect(self, phi: Phi) -> None:
        assert phi.value is not None
        kind = phi.value.type
        while phi.connected < len(phi.inputs):
            edge, source = phi.inputs[phi.connected]
            phi.connected += 1
            value = self.resolve(source)
            if phi.slot is not None:
                if phi.connected > 1 and any(isinstance(t, Lazy) for t in within(value.type)):
                    what = (
                        "a generator or an inner function outlives the turn of a loop that made it"
                    )
                    rewrite = "Make it a list, or define it before the loop."
                    self.instance.errors.append(CannotCompile(what, rewrite, self.location))
                phi.slot.widen(value.type)
                if phi.slot.type != kind:
                    continue  # This pass is void, and the next has the wider type.
            with self._extending(edge):
                parts = self.convert(value, kind).parts
            for sources, operand in zip(phi.sources, parts, strict=True):
                sources.append((edge, operand))

    @contextmanager
    def _extending(self, edge: Edge) -> Iterator[None]:
        here, end = self.leave(), edge.block.end
        self.block, self.variables = edge.block, {}
        try:
            yield
        finally:
            self.block.end, edge.block = end, self.block
            self.resume(here)

    # Loops

    def loop(
        self,
        body: Callable[[str], None],
        start: str = "0",
        step: str = "1",
        is_source: bool = False,
        turns: int = 0,
    ) -> None:
        """Emit `body` for ever, with a counter. It leaves by jumping to exits of its own.

        A pass finds the variables that change from turn to turn. For a loop of the source, most
        are known beforehand, which saves passes. If it `turns` over so many constants, it is
        unrolled unless that is too long, and each turn then folds.
        """
        carried: dict[Variable, Slot] = self.remembered("loop", dict)
        for name in self.frame.loop_targets + self.frame.consumer_targets if is_source else ():
            carried.setdefault(name, Slot(self.unit.symbols))
        entry, head = self.leave(), self.new_block()
        entry.block.end = f"br label %{head.label}"
        phis = {
            name: Phi(head, [(entry, entry.variables.get(name, self.missing))], slot)
            for name, slot in carried.items()
        }
        for noted in self.instance.trail.loops[-1:] if is_source else ():
            noted.carried = phis if noted.carried is None else noted.carried
        at_head = entry.variables | phis
        self.block, self.variables = head, at_head.copy()
        counter, counts = self.new_name(), [(entry, start)]
        head.phis.append((counter, "i64", counts))
        size, calls = self.size, len(self.instance.calls)
        try:
            body(counter)
        except Unreachable:
            return
        following = self.op(f"add nsw i64 {counter}, {step}")
        back = self.leave()
        size = self.size - size + sum(callee.size for callee in self.instance.calls[calls:])
        hint = ir.UNROLLED_LOOP if 0 < turns * size <= _UNROLLED_SIZE else ir.SHORT_LOOP
        back.block.end = f"br label %{head.label}{hint}"
        counts.append((back, following))
        # What a call made within a turn leaves behind is of no use to the next.
        older = {key for key, _ in at_head} | {
            scope.key for frame in self.frame.chain() for scope in frame.scope.lineage()
        }
        for name in [*back.variables, *(at_head.keys() - back.variables.keys())]:
            if (
                name[0] in older
                and name not in carried
                and back.variables.get(name) is not at_head.get(name)
            ):
                carried[name] = Slot(self.unit.symbols)
                self.instance.stale = True
        for name, phi in phis.items():
            phi.inputs.append((back, back.variables.get(name, self.missing)))
        for phi in phis.values():
            if phi.value is not None:
                self._connect(phi)

    def count(
        self,
        limit: str | Callable[[], str],
        body: Callable[[str], object],
        is_source: bool = False,
        turns: int = 0,
    ) -> None:
        """Emit `body` for each index below the limit, which may be read anew at each turn."""
        exits: Exits = []

        def turn(index: str) -> None:
            end = limit if isinstance(limit, str) else limit()
            self.leave_unless(self.op(f"icmp slt i64 {index}, {end}"), exits)
            body(index)

        self.loop(turn, is_source=is_source, turns=turns)
        self.merge(exits)

    def leave_unless(self, truth: str, exits: Exits, value: Value | None = None) -> None:
        stay, leave = self.fork(truth)
        if leave is not None:
            exits.append((leave, value or self.none))
        if stay is None:
            raise Unreachable
        self.resume(stay)

    # Faults

    def context(self, field_name: str, part: str = "i64") -> str:
        return self.load(part, "%context", "context", abi.offset_of(field_name))

    def set_context(self, field_name: str, operand: str, part: str = "i64") -> None:
        self.store(part, operand, "%context", "context", abi.offset_of(field_name))

    def fault_if(self, truth: str, cause: Cause | abi.Fault) -> None:
        """End the whole rule with a fault that no `except` can catch."""
        if truth == "false":
            return
        code = self.unit.fault_code(cause) if isinstance(cause, Cause) else int(cause)
        if code not in self._fault_blocks:
            here, self.block = self.block, self.new_block()
            self._fault_blocks[code] = self.block
            self.set_context("fault", str(code))
            self.block.end, self.block = f"br label %{self.failure.label}", here
        self._escape_if(truth, self._fault_blocks[code])

    def _escape_if(self, truth: str, target: Block) -> None:
        if truth == "true":
            self.block.end = f"br label %{target.label}"
            raise Unreachable
        onward = self.new_block()
        self.block.end = f"br i1 {truth}, label %{target.label}, label %{onward.label}{ir.UNLIKELY}"
        self.block = onward

    def give_up_if(self, truth: str, what: str, rewrite: str = "Write it more plainly.") -> None:
        """Leave a rare case to CPython: if it ever happens, the game runs interpreted."""
        self.fault_if(truth, Cause("unsupported", (what, rewrite), self.location))

    def handler(self) -> Exits | None:
        return next((frame.handlers[-1] for frame in self.frame.chain() if frame.handlers), None)

    def raise_if(self, truth: str, error: type[BaseException]) -> None:
        """CPython may accept a type that we refuse, so no `except` may act on that refusal."""
        if error is TypeError or (error is AttributeError and self.frame.is_library):
            what = f"a value's type has no native form here, or its {error.__name__} is caught"
            self.give_up_if(truth, what, "Test or convert the value first.")
        else:
            self.raise_surely_if(truth, error)

    def raise_surely_if(self, truth: str, error: type[BaseException]) -> None:
        cause, handler = Cause("raise", error), self.handler()
        if handler is None:
            self.fault_if(truth, cause)
        else:
            if error is StopIteration:
                self._keep_in_generator(truth)
            self.leave_unless(self.negate(truth), handler, integer(self.unit.fault_code(cause)))

    def _keep_in_generator(self, is_stop_iteration: str) -> None:
        """CPython makes it a RuntimeError, if it leaves a generator on the way to its handler."""
        passed = itertools.takewhile(lambda frame: not frame.handlers, self.frame.chain())
        if any(frame.consumer for frame in passed):
            self.give_up_if(is_stop_iteration, "a StopIteration escapes from a generator")

    def throw(self, error: type[BaseException]) -> NoReturn:
        self.raise_if("true", error)
        raise Unreachable

    def rethrow(self, code: Value) -> NoReturn:
        if (handler := self.handler()) is not None:
            stop = self.unit.fault_code(Cause("raise", StopIteration))
            self._keep_in_generator(self.op(f"icmp eq i64 {code.operand}, {stop}"))
            self.jump(handler, code)
        self.set_context("fault", code.operand)
        self._escape_if("true", self.failure)
        raise Unreachable

    def propagate_if(self, failed: str) -> None:
        """After a call that has already set the fault."""
        if self.handler() is None:
            self._escape_if(failed, self.failure)
        else:
            self.when(failed, lambda: self.rethrow(natural(self.context("fault"))), ir.UNLIKELY)

    def poll(self) -> None:
        """Let the clock or Ctrl-C end a rule that runs on."""
        address = self.offset("%context", abi.offset_of("stop"))
        flag = self.op(f"load volatile i64, ptr {address}")
        self.fault_if(self.op(f"icmp ne i64 {flag}, 0"), abi.Fault.STOPPED)
