"""`self.row = [...]`, done by refilling the container where it lies in the state.

That spares unpacking and packing it in every rule. It is the same only if nothing else refers to
the old container or the new one. So each such place starts out in this way, and is lowered again
as a plain assignment once the types say that something might.
"""

from __future__ import annotations

import ast
from collections import Counter, deque

from plywise.compiler.codegen import attributes
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.flow import Phi
from plywise.compiler.codegen.lattice import Heap, Use
from plywise.compiler.codegen.scopes import Variable
from plywise.compiler.codegen.trail import Live, Refill
from plywise.compiler.codegen.types import Lazy, Ref, Value, within
from plywise.compiler.codegen.unit import Instance, Unit
from plywise.core.draws import Deck

_REFILLED = (list, set, dict, Counter, deque, Deck)


def _container_at(code: Emitter, owner: Value, name: str) -> Value | None:
    """The attribute, if it is always one kind of container, which only the state has made."""
    if not attributes.is_plain(code, owner, name):
        return None
    if isinstance(owner.type, Ref):
        is_made = owner.type.heap.use & (Use.BUILT | Use.CONSTANT)
        slot = None if is_made else owner.type.heap.slots.get(name)
    else:
        slot = code.unit.state.get(name)
    kind = slot and slot.read(code.instance)
    if type(kind) is not Ref or kind.heap.cls not in _REFILLED:
        return None
    if kind.heap.use & (Use.BUILT | Use.CONSTANT | Use.ALIASED):
        return None
    return attributes.own_attribute(code, owner, name, None)


def _may_refill(code: Emitter, statement: ast.AST) -> bool:
    return not code.frame.is_library and statement not in code.unit.plain_assignments


def _last_use(code: Emitter, statement: ast.Assign | ast.AnnAssign) -> Variable | None:
    """The variable that is assigned, if it is never read again."""
    scope, given = code.frame.scope, statement.value
    if not isinstance(given, ast.Name) or given.id not in scope.names:
        return None
    start = statement.lineno, statement.col_offset
    for node in ast.walk(scope.source.node):
        is_later = (getattr(node, "lineno", 0), getattr(node, "col_offset", 0)) >= start
        repeats = isinstance(node, ast.For | ast.While) and statement in ast.walk(node)
        is_put_off = isinstance(node, ast.Lambda | ast.FunctionDef | ast.GeneratorExp)
        if is_later or repeats or (is_put_off and node is not scope.source.node):
            if any(
                getattr(each, "id", None) == given.id
                for each in ast.walk(node)
                if each is not given
            ):
                return None
    return scope.key, given.id


def _note(
    code: Emitter, statement: ast.AST, old: Value, new: Value, dead: Variable | None = None
) -> None:
    live = code.live(dead, in_this_statement=False)
    code.instance.trail.refills.append(Refill(statement, old.type.heap, new.type.heap, live))


def assign(
    code: Emitter, statement: ast.Assign | ast.AnnAssign, target: ast.Attribute, new: Value
) -> None:
    owner = code.expression(target.value)
    old = _container_at(code, owner, target.attr) if _may_refill(code, statement) else None
    if old is None or old.type.family != new.type.family or old.type == new.type:
        attributes.put(code, owner, target.attr, new)
        return
    _note(code, statement, old, new, _last_use(code, statement))
    code.method(old, "_refill", new)


def swap(code: Emitter, statement: ast.Assign) -> bool:
    """Lower `a.hand, b.hand = b.hand, a.hand`, if that is what this is."""
    match statement:
        case ast.Assign(
            [ast.Tuple([ast.Attribute(ast.Name()) as one, ast.Attribute(ast.Name()) as other])],
            ast.Tuple([first, second]),
        ) if [*map(ast.unparse, (one, other))] == [*map(ast.unparse, (second, first))]:
            if not _may_refill(code, statement):
                return False
            owners = [code.expression(each.value) for each in (one, other)]
            held = [
                _container_at(code, owner, each.attr)
                for owner, each in zip(owners, (one, other), strict=True)
            ]
            if held[0] is None or held[1] is None or held[0].type.family != held[1].type.family:
                return False
            copies = [code.method(each, "copy") for each in held[::-1] if each]
            for old, new in zip(filter(None, held), copies, strict=True):
                _note(code, statement, old, new)
                code.method(old, "_refill", new)
            return True
    return False


def _heaps_held(live: Live, state: set[Heap]) -> list[Heap]:
    """Not those inside the state's objects, which are reached through their attributes anew."""
    entries, scopes = list(live.pending), set(live.scopes)
    entries += [entry for (key, _), entry in live.variables.items() if key in scopes]
    heaps: list[Heap] = []
    met: set[Phi] = set()
    for entry in entries:
        if isinstance(entry, Phi):
            entries += [source for _, source in entry.inputs if entry not in met]
            met.add(entry)
            continue
        for kind in within(entry.type):
            if isinstance(kind, Lazy):
                more = {scope.key for scope in kind.scope.lineage()} - scopes
                entries += [entry for (key, _), entry in live.variables.items() if key in more]
                scopes |= more
            elif isinstance(kind, Ref) and kind.heap not in heaps:
                heaps.append(kind.heap)
                entries += () if kind.heap in state else kind.heap.slots.values()
    return heaps


def revise(unit: Unit, instances: list[Instance], loose: set[Heap]) -> bool:
    """Make a plain assignment of each refill that could show, or gains nothing. True if any."""
    state, count = unit.heaps_of_state(), len(unit.plain_assignments)
    for instance in instances:
        for refill in instance.trail.refills:
            callers = (
                live
                for caller in instances
                for callee, live in caller.trail.live_at_calls
                if callee is instance or instance in callee.effects.reachable()
            )
            old, new = refill.old.root(), refill.new.root()
            if (
                old in loose
                or new in state
                or Use.CONSTANT in new.use
                or Use.IDENTITY in old.use | new.use
                or any({old, new} & {*_heaps_held(each, state)} for each in (refill.live, *callers))
            ):
                unit.plain_assignments.add(refill.statement)
    for instance in instances:
        if any(each.statement in unit.plain_assignments for each in instance.trail.refills):
            instance.stale = True
    return len(unit.plain_assignments) > count
