"""Finding where the order of a set, which natively is not CPython's, could change an answer.

Sets are scrambled, and so is each list or dict that is filled in a scrambled order. A loop over one
is harmless if its turns commute. Wherever else the order shows, the code checks as it runs that it
makes no difference, and otherwise leaves the game to CPython.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from plywise.compiler.codegen import commuting
from plywise.compiler.codegen.commuting import names_in
from plywise.compiler.codegen.lattice import Heap
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.source import COMPREHENSIONS
from plywise.compiler.codegen.trail import DRAWS, Deed, Loop, OrderChecks, Spot, Stage, Step, Trait
from plywise.compiler.codegen.types import Float, Run, Type, heaps_in, within
from plywise.compiler.codegen.unit import Effects, Instance, Place, Unit
from plywise.runtime import abi


def checks_for(unit: Unit, rules: dict[str, Instance]) -> OrderChecks:
    def reached(names: Any) -> list[Instance]:
        return Effects(callees={rules[name]: None for name in names if name in rules}).reachable()

    instances = reached(abi.EXACT)
    flow = _Flow(unit, reached(set(abi.EXACT) - set(abi.MAKE_STATES)))
    flow.checks.exact.update(instances)
    for instance in instances:
        for index, step in enumerate(instance.trail.steps):
            if step.deed is Deed.PICK and step.trait is Trait.SORTS:
                flow.sorted_at[step.place.root()].setdefault(instance, index)
    known = None
    while known != len(flow.scrambled):
        known = len(flow.scrambled)
        for instance in instances:
            flow.follow(instance)
    return flow.checks


class _Flow:
    def __init__(self, unit: Unit, read_only: list[Instance]) -> None:
        self.unit, self.read_only, self.checks = unit, read_only, OrderChecks()
        self.scrambled: set[Heap] = set()
        self.sorted_at: dict[Heap, dict[Instance, int]] = defaultdict(dict)
        self.state: set[Place] = {*unit.state, *unit.heaps_of_state()}

    def _is_scrambled(self, heap: Heap, instance: Instance, index: int) -> bool:
        sorts = self.sorted_at.get(heap)
        is_sorted = sorts is not None and index > sorts.get(instance, -1)
        return heap.kind == "set" or (heap in self.scrambled and not is_sorted)

    def follow(self, instance: Instance) -> None:
        for loop in instance.trail.loops:
            if loop.heap and self._is_scrambled(heap := loop.heap.root(), instance, loop.start):
                if not _Turns(self, instance, loop).commute():
                    self.checks.several.add((heap, loop.stages[0].spot.node))
        for index, step in enumerate(instance.trail.steps):
            if step.deed is Deed.PICK and self._is_scrambled(step.place.root(), instance, index):
                if not self._is_harmless(step, instance, index):
                    self.checks.several.add((step.place.root(), step.spot.node))

    def _is_harmless(self, pick: Step, instance: Instance, index: int) -> bool:
        source, node = pick.spot
        if pick.trait is Trait.SORTS:
            self.checks.ties.add(node)
            return True
        if pick.trait is Trait.PASSES_ON or _is_whole_slice(node):
            self.scramble([step for step in _taken(instance.trail.steps) if step.spot.node is node])
            return True
        match node:
            case ast.Call(ast.Name("tuple")) if source.name.endswith("moves"):
                return any(line.value is node for line in commuting.returns_in(source.node))
            case ast.Call(ast.Attribute(worklist, "pop" | "popleft")):
                loops = [each for each in instance.trail.loops if each.start <= index < each.end]
                return any(
                    isinstance(line := loop.stages[0].node, ast.While)
                    and names_in(worklist) <= names_in(line.test)
                    and _Turns(self, instance, loop, pick).commute()
                    for loop in loops[-1:]
                )
        return False

    def scramble(self, steps: list[Step]) -> None:
        grown = (step for step in steps if step.deed is Deed.GROW and step.trait is not Trait.SORTS)
        self.scrambled.update(step.place for step in grown)


def _is_whole_slice(node: ast.AST) -> bool:
    target = node.targets[0] if isinstance(node, ast.Assign) else node
    return isinstance(target, ast.Subscript) and ast.unparse(target.slice) == ":"


def _taken(steps: list[Step], visited: set[Any] | None = None) -> Iterator[Step]:
    """With those of callees. What the prelude does counts as done by the user's call of it."""
    visited = set() if visited is None else visited
    for step in steps:
        if step.deed is not Deed.CALL:
            yield step._replace(place=step.place.root()) if type(step.place) is Heap else step
            continue
        in_prelude = is_library(step.place.scope.source.function)
        if (key := (step.place, step.spot.node if in_prelude else None)) not in visited:
            visited.add(key)
            inner = step.place.trail.steps
            inner = [each._replace(spot=step.spot) for each in inner] if in_prelude else inner
            yield from _taken(inner, visited)


def _adds_exactly(kind: Type) -> bool:
    """Floats round, and tuples and strings keep their order."""
    return not any(
        isinstance(each, Float | Run) or getattr(each, "strings", None) for each in within(kind)
    )


class _Turns:
    """The turns of one loop, with the generators that feed it and the functions that it calls."""

    def __init__(
        self, flow: _Flow, instance: Instance, loop: Loop, pop: Step | None = None
    ) -> None:
        """`pop` takes the next item off the worklist of a `while`."""
        self._flow, self._instance, self._loop, self._pop = flow, instance, loop, pop
        self._stages: list[Stage] = []
        for stage in loop.stages:
            self._stages.append(stage)
            if not commuting.yields(stage.node):
                break
        self._changes: dict[ast.AST, str | None] = {}
        """Each node that changes something which outlasts a turn, and in what manner."""
        self._outlast_return = False
        steps = list(_taken(instance.trail.steps[loop.start : loop.end]))
        shared = (
            step
            for step in steps
            if isinstance(commuting.receiver_of(step.spot.node), ast.Call | ast.Subscript)
        )
        private = {step.place for step in steps if step.deed is Deed.MAKE}
        private -= {step.place for step in shared if step.deed is Deed.WRITE and _appends(step)}
        self._steps = [step for step in steps if step.place not in private]

    def commute(self) -> bool:
        self._flow.scramble(self._steps)
        if any(step.place == DRAWS for step in self._steps):
            return False
        uses: dict[Place, dict[Spot, bool]] = defaultdict(lambda: defaultdict(bool))
        for step in self._steps:
            if step.deed in (Deed.READ, Deed.WRITE) and not is_library(step.spot.source.function):
                uses[step.place][step.spot] |= step.deed is Deed.WRITE
        # Rules that only ask put back whatever they change.
        ignored = self._flow.state if self._instance in self._flow.read_only else set()
        ignored = ignored | {self._pop.place.root()} if self._pop else ignored
        written = [place for place in uses if any(uses[place].values()) and place not in ignored]
        return (
            all(self._writes_commute(place, uses[place]) for place in written)
            and all(map(self._variables_commute, self._stages))
            and all(map(self._exits_commute, self._stages))
        )

    def _surroundings(self, spots: list[Spot]) -> tuple[ast.AST, set[str], set[str]]:
        """The loop that holds them all or else a function, the variables in it that differ between
        turns, and those that are the turn's item.
        """
        for stage in self._stages:
            if all(commuting.holds(stage.node, spot.node) for spot in spots):
                return stage.node, names_in(stage.node, doing=ast.Store), self._item(stage.node)
        source = spots[0].source
        return source.node, set(source.facts.local_names) - {"self"}, set()

    def _item(self, loop: ast.AST) -> set[str]:
        if self._pop is None or not isinstance(loop, ast.While):
            return names_in(loop.target) if isinstance(loop, ast.For) else set()
        lines = (line for line in loop.body if commuting.holds(line, self._pop.spot.node))
        return names_in(*lines, doing=ast.Store)

    def _writes_commute(self, place: Place, uses: dict[Spot, bool]) -> bool:
        kind = place.kind if isinstance(place, Heap) else "attribute"
        manners = {
            spot.node: commuting.manner_of(spot.node, kind, self._surroundings([spot])[1])
            for spot in uses
            if uses[spot]
        }
        self._changes |= manners
        manner, *rest = set(manners.values())
        made = (step for step in self._instance.trail.steps if step.deed is Deed.MAKE)
        is_local = place not in self._flow.state and any(s.place.root() is place for s in made)
        if manner and not rest and all(uses.values()) and self._is_exact(place, manner):
            self._outlast_return |= not is_local
            return True
        self._outlast_return |= place in self._flow.state
        writes = [spot for spot in uses if uses[spot]]
        context, varying, item = self._surroundings(writes)
        keyed = {spot.node: wrote for spot, wrote in uses.items()}
        if not all(commuting.holds(context, node) for node in keyed):
            return False
        is_whole_function = context is writes[0].source.node and not isinstance(
            context, COMPREHENSIONS
        )
        if self._pop or is_whole_function:  # A flood fill, which may look ahead.
            marked = {
                ast.unparse(each) for spot in writes for each in getattr(spot.node, "args", ())
            }
            keyed = {
                node: wrote
                for node, wrote in keyed.items()
                if not commuting.is_membership_test(node) or ast.unparse(node.left) in marked  # type: ignore[attr-defined]
            }
        return commuting.keeps_to_one_key(keyed, context, varying, item)

    def _is_exact(self, place: Place, manner: str) -> bool:
        if manner not in (commuting.SUM, commuting.PRODUCT):
            return True
        if isinstance(place, str):
            return _adds_exactly(self._flow.unit.state[place].type)
        slots = [place.slot("value")] if place.kind == "dict" else place.slots.values()
        is_extended = any(step.deed is Deed.GROW and step.place is place for step in self._steps)
        return (place.kind == "list" and is_extended) or all(_adds_exactly(s.type) for s in slots)

    def _variables_commute(self, stage: Stage) -> bool:
        if stage.trait is not Trait.NONE:
            self._flow.checks.ties.add(stage.spot.node)
            return True
        function, loop = stage.scope.source.node, stage.node
        varying = names_in(loop, doing=ast.Store)
        if commuting.last_entry_wins(loop, varying):
            return False
        # With an `else`, a `break` alone may lead to where a variable is read.
        escaping = commuting.read_after(loop, function) if getattr(loop, "orelse", 0) else set()
        worklist = self._pop and commuting.receiver_of(self._pop.spot.node)
        assigned = (each for each in ast.walk(loop) if isinstance(each, ast.Assign))
        extended = names_in(worklist) if worklist else set()
        extended -= names_in(*assigned, doing=ast.Store)
        for name in (varying | stage.scope.source.facts.rebinds) - extended:
            phi = (self._loop.carried or {}).get(stage.scope.variable(name))
            if (phi is None or phi.value is None) and name not in escaping & varying:
                continue
            closures = [
                line
                for each in ast.walk(function)
                if isinstance(each, ast.FunctionDef)
                and any(isinstance(n, ast.Nonlocal) and name in n.names for n in each.body)
                for line in each.body
            ]
            everything = varying | (names_in(*closures) if closures else set())
            manner, lines = commuting.changes_of(name, [loop, *closures], everything)
            kinds = [phi.value.type] if phi and phi.value else []
            if manner is None or (
                manner in (commuting.SUM, commuting.PRODUCT) and not all(map(_adds_exactly, kinds))
            ):
                return False
            self._changes |= dict.fromkeys(lines, manner)
            if manner == commuting.SUM:
                self._flow.scrambled.update(heap for kind in kinds for heap in heaps_in(kind))
        return True

    def _exits_commute(self, stage: Stage) -> bool:
        loop = stage.node
        returns = commuting.returns_in(loop)
        blocks = list(commuting.breaking_blocks(getattr(loop, "body", ())))
        if not returns and not blocks:
            return True
        if commuting.yields(loop) or (returns and blocks):
            return False
        changed = names_in(*filter(None, map(commuting.receiver_of, self._changes))) - {"self"}
        if blocks:
            flags = [
                n for n, manner in self._changes.items() if commuting.is_constant_store(manner)
            ]
            flags = [each for each in flags if any(each in block for block in blocks)]
            others = [commuting.receiver_of(n) for n in self._changes if n not in flags]
            scratch = names_in(*filter(None, others))
            return all(
                {ast.unparse(n) for n in flags if n in block} == set(map(ast.unparse, flags))
                for block in blocks
            ) and not (
                others
                and (
                    not self._pop
                    or self._outlast_return
                    or scratch & commuting.read_after(loop, stage.scope.source.node)
                )
            )
        varying = names_in(loop, doing=ast.Store) | changed
        if len(set(map(ast.unparse, returns))) == 1 and not names_in(returns[0]) & varying:
            return not self._outlast_return
        if self._changes or not isinstance(loop, ast.For):
            return False
        self._flow.checks.returns.add((loop, stage.spot.node))
        return True


def _appends(step: Step) -> bool:
    return commuting.manner_of(step.spot.node, "list", set()) == commuting.ADD
