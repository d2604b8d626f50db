"""Calling Python code: inlined into its caller, or as an LLVM function of its own.

The prelude, closures and generators are inlined. A user's function becomes one instance for each
kind of arguments. A closure that calls itself is given the variables that it closes over.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from plywise.compiler.codegen import comprehensions, recalling, sequences
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.lattice import Slot, Use, coarsen
from plywise.compiler.codegen.layouts import Working
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.scopes import Scope, Variable
from plywise.compiler.codegen.signals import CannotCompile, Unreachable
from plywise.compiler.codegen.source import Source
from plywise.compiler.codegen.trail import Deed
from plywise.compiler.codegen.types import (
    FALSE,
    INT,
    NEVER,
    TRUE,
    Int,
    Lazy,
    Ref,
    Run,
    Symbol,
    Tuple,
    Type,
    Union,
    Value,
    items_of,
    make_tuple,
    within,
)
from plywise.compiler.codegen.unit import Instance

_MAX_INLINE_DEPTH = 40
_MAX_INSTANCES, _MOST_VARIANTS = 3000, 2
STARTED = ".started"
"""A generator's variable that says whether something has consumed it."""


def has_lazy(kind: Type) -> bool:
    return any(isinstance(each, Lazy) for each in within(kind))


def new_scope(code: Emitter, source: Source, parent: Scope | None, tag: Any = None) -> Scope:
    key = code.unit.scope_key(code.site((source.node, tag)))
    return Scope(key, source, source.facts.local_names, parent)


def make_closure(code: Emitter, node: ast.FunctionDef | ast.Lambda) -> Value:
    outer = code.frame.scope
    source = Source(node, outer.source.function)
    holder = replace(new_scope(code, source, outer, "defaults"), names=frozenset())
    for name, default in _default_nodes(node.args).items():
        code.variables[holder.key, name] = code.expression(default)
    return Value(Lazy(source, holder, is_generator=False), ())


def _default_nodes(parameters: ast.arguments) -> dict[str, ast.expr]:
    positional = [each.arg for each in parameters.posonlyargs + parameters.args]
    defaults = dict(zip(reversed(positional), reversed(parameters.defaults), strict=False))
    keywords = zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
    return dict(reversed(defaults.items())) | {each.arg: node for each, node in keywords if node}


def _bind(
    code: Emitter,
    source: Source,
    holder: Scope | None,
    arguments: list[Value],
    keywords: dict[str, Value],
) -> dict[str, Value]:
    parameters = source.node.args
    names = [each.arg for each in parameters.posonlyargs + parameters.args]
    by_keyword = [each.arg for each in parameters.args + parameters.kwonlyargs]
    bound = dict(zip(names, arguments, strict=False))
    if parameters.kwarg:
        extra = bound[parameters.kwarg.arg] = sequences.new(code, dict)
        for name in [name for name in keywords if name not in by_keyword]:
            code.method(extra, "_insert", code.constant(name), keywords[name])
        keywords = {name: value for name, value in keywords.items() if name in by_keyword}
    wrong = any(name in bound or name not in by_keyword for name in keywords)
    wrong = wrong or (len(arguments) > len(names) and not parameters.vararg)
    bound |= keywords
    defaults = _default_nodes(parameters)
    function = source.function
    given = dict(zip(reversed(names), reversed(function.__defaults__ or ()), strict=False))
    for name in names + [each.arg for each in parameters.kwonlyargs]:
        if name in bound:
            continue
        if name not in defaults:
            wrong = True
        elif holder is not None:
            bound[name] = code.read((holder.key, name))
        else:
            bound[name] = code.constant((given | (function.__kwdefaults__ or {}))[name])
    if wrong and is_library(function):
        raise CannotCompile(
            f"{source.name.strip('_')}() has no native form with these arguments",
            "Write what it does with plain loops.",
        )
    if wrong:
        code.throw(TypeError)
    if parameters.vararg:
        bound[parameters.vararg.arg] = make_tuple(arguments[len(names) :])
    return dict(sorted(bound.items()))


def call_source(
    code: Emitter,
    source: Source,
    holder: Scope | None,
    arguments: list[Value],
    keywords: dict[str, Value],
) -> Value:
    """Call a function, or with `holder` a closure."""
    unit, node = code.unit, source.node
    bound = _bind(code, source, holder, arguments, keywords)
    library = is_library(source.function)
    inlines = (
        holder is not None
        or source.facts.yields
        or node in unit.always_inline
        or any(has_lazy(value.type) for value in bound.values())
        or (library and not getattr(source.function, "outlined", False))
    )
    frames = code.frame.chain()
    if inlines and not library and node not in unit.recursive:
        if any(frame.scope.source.node is node for frame in frames):
            unit.recursive.add(node)
            for instance in unit.instances.values():
                instance.stale = True
            raise Unreachable
    if not source.facts.yields and (not inlines or node in unit.recursive):
        return call_instance(code, source, holder, bound)
    if len(frames) > _MAX_INLINE_DEPTH:
        raise CannotCompile("values nest too deeply here")
    scope = new_scope(code, source, holder, tuple(value.type.family for value in bound.values()))
    for name in scope.names:
        code.variables.pop((scope.key, name), None)
    code.variables.update({(scope.key, name): value for name, value in bound.items()})
    if source.facts.yields:
        code.variables[scope.key, STARTED] = FALSE
        return Value(Lazy(source, scope, is_generator=True), ())
    return _inline(code, scope, None)


def _inline(code: Emitter, scope: Scope, consumer: Callable[[Value], None] | None) -> Value:
    function, caller, node, location = scope.source.function, code.frame, code.node, code.location
    frame = code.inner_frame(scope, consumer)
    frame.order_free = getattr(function, "order_free", False)
    if consumer is not None:
        frame.consumer_targets = caller.loop_targets + caller.consumer_targets
    code.frame = frame
    try:
        with frame.until_return:
            run_body(code)
        result = code.merge(frame.returns)
    finally:
        code.frame, code.node, code.location = caller, node, location
    if not has_lazy(result.type):
        for name in scope.names:
            code.variables.pop((scope.key, name), None)
    return result


def run_body(code: Emitter) -> None:
    """Lower the current frame's function. Every way out is left in `frame.returns`."""
    frame = code.frame
    node = frame.scope.source.node
    with suppress(Unreachable):
        result = None
        if isinstance(node, ast.Lambda):
            result = code.expression(node.body)
        elif isinstance(node, ast.GeneratorExp):
            code.node = node
            comprehensions.run_clauses(
                code, node, lambda: emit_yield(code, code.expression(node.elt))
            )
        else:
            code.statements(node.body)
        code.jump(frame.returns, result)


def emit_yield(code: Emitter, value: Value) -> None:
    assert code.frame.consumer is not None
    code.frame.consumer(value)


def in_this_frame(code: Emitter, consume: Callable[[Value], None]) -> Callable[[Value], None]:
    """`consume`, to be called from inside a generator but to run as the code that loops over it."""
    own = (code.frame, code.node, code.location)

    def switching(value: Value) -> None:
        generators = (code.frame, code.node, code.location)
        code.frame, code.node, code.location = own
        try:
            consume(value)
        finally:
            code.frame, code.node, code.location = generators

    vars(switching).update(getattr(consume, "__dict__", {}))
    return switching


def read_ahead_error(code: Emitter) -> CannotCompile:
    what = "an iterator and the loop over it both use something that one of them changes"
    return CannotCompile(what, "Loop over a list, or by index.", code.location)


def consume_generator(code: Emitter, kind: Lazy, consume: Callable[[Value], None]) -> None:
    scope = kind.scope
    started = code.truth(code.read((scope.key, STARTED)))
    what, rewrite = "a generator is used a second time", "Make it a list."
    if started == "true":
        raise CannotCompile(what, rewrite)
    code.give_up_if(started, what, rewrite)
    code.variables[scope.key, STARTED] = TRUE
    if kind.source.node not in code.unit.recursive:
        _inline(code, scope, in_this_frame(code, consume))
        return
    # A generator that calls itself runs to its end first. The driver checks that nobody can tell.
    names = sorted(name for name in scope.names if (scope.key, name) in code.variables)
    bound = {name: code.read((scope.key, name)) for name in names}
    with code.recording() as generator:
        items = call_instance(code, kind.source, scope.parent, bound)
    with code.recording() as body:
        code.instance.reordered.append((generator, body, read_ahead_error(code)))
        code.iterate(items, consume)


def _closed_over(
    code: Emitter, closures: list[Lazy]
) -> tuple[dict[Variable, Value], set[Variable]]:
    """The outer variables that closures need, and those of them that they rebind."""
    needed: dict[Variable, Value] = {}
    rebound: set[Variable] = set()
    for closure in closures:
        if closure.is_generator:
            raise CannotCompile("a recursive function is given a generator", "Make it a list.")
        facts, holder = closure.source.facts, closure.scope
        variables = [(holder.key, name) for name in _default_nodes(closure.source.node.args)]
        for name in sorted(facts.mentioned - facts.local_names):
            if variable := holder.variable(name):
                variables.append(variable)
                rebound.update([variable] * (name in facts.rebinds))
        for variable in variables:
            if variable not in needed:
                code.note_variable(variable)
                needed[variable] = code.read(variable)
                inner = within(needed[variable].type)
                closures += [
                    each for each in inner if isinstance(each, Lazy) and each not in closures
                ]
    return dict(sorted(needed.items())), rebound


def _outline(kind: Type, roughly: bool = False) -> Any:
    """What makes one instance differ from another: all but bounds, signs and symbols.

    `roughly`, it does not matter where an object was made.
    """
    if roughly and isinstance(kind, Ref) and kind.heap.kind == "object":
        return kind.family if Use.BUILT in kind.heap.use else kind
    if isinstance(kind, Int):
        return INT if INT.holds(kind) and not kind.dtype else coarsen(kind)
    if isinstance(kind, Tuple | Union):
        inner = kind.items if isinstance(kind, Tuple) else kind.members
        return (kind.family, *(_outline(each, roughly) for each in inner))
    if isinstance(kind, Run):
        return (kind.cls, _outline(kind.item, roughly))
    return Symbol if isinstance(kind, Symbol) else kind


def _find_instance(
    code: Emitter,
    source: Source,
    holder: Scope | None,
    bound: dict[str, Value],
    outer: list[Variable],
) -> Instance | None:
    """A call of a function from within itself goes to the same instance, so their number is
    finite.
    """
    if is_library(source.function):
        return None  # The prelude recurses only over a value's type.
    ancestor: Instance | None = code.instance
    while ancestor is not None:
        same = ancestor.scope.source == source and ancestor.scope.parent == holder
        if same and list(ancestor.parameters)[len(bound) :] == outer and ancestor.rule is None:
            return ancestor
        ancestor = ancestor.creator
    return None


def call_instance(
    code: Emitter, source: Source, holder: Scope | None, bound: dict[str, Value]
) -> Value:
    unit = code.unit
    closures = [each for v in bound.values() for each in within(v.type) if isinstance(each, Lazy)]
    outer, rebound = _closed_over(
        code, closures + ([Lazy(source, holder, False)] if holder else [])
    )
    values = [*bound.values(), *outer.values()]
    key = (source, holder, tuple(outer), *(_outline(value.type) for value in values))
    callee = _find_instance(code, source, holder, bound, list(outer)) or unit.instances.get(key)
    kin = unit.variants[source, holder, tuple(outer), *(_outline(v.type, True) for v in values)]
    if callee is None and len(kin) >= _MOST_VARIANTS:
        callee = kin[-1]
    if callee is None:
        if len(unit.instances) > _MAX_INSTANCES:
            raise CannotCompile(f"{source.name}() is called with too many kinds of argument")
        scope = Scope(unit.scope_key(len(unit.instances)), source, source.facts.local_names, holder)
        variables = [*((scope.key, name) for name in bound), *outer]
        callee = unit.instances[key] = Instance(
            name=f'@"{ascii(source.name)[1:-1]}.{len(unit.instances)}"'.replace("\\", ""),
            scope=scope,
            parameters={variable: Slot(unit.symbols) for variable in variables},
            outputs=sorted(rebound),
            result=Slot(unit.symbols),
            location=code.location if is_library(source.function) else source.location,
            creator=code.instance,
        )
        kin.append(callee)
    if callee.outputs and code.handler() is not None:
        raise CannotCompile("a recursive function sets a nonlocal variable inside `try`")
    for effects in code.recorders:
        effects.callees[callee] = None
    code.note(Deed.CALL, callee)
    code.instance.trail.live_at_calls.append((callee, code.live()))
    slots = list(callee.parameters.values())
    for slot, value in zip(slots, values, strict=True):
        slot.widen(value.type)
    code.bring_up_to_date(callee)
    converted = [
        code.convert(v, slot.read(code.instance)) for slot, v in zip(slots, values, strict=True)
    ]
    return recalling.call(code, callee, converted, lambda: _emit_call(code, callee, converted))


def results_of(instance: Instance, reader: Instance) -> Tuple:
    """What an instance leaves at `%results`: its own result, then the variables that it rebinds.

    It returns only whether it failed. LLVM sees through memory better than through a struct.
    """
    slots = [instance.result, *(instance.parameters[variable] for variable in instance.outputs)]
    return Tuple(tuple(slot.read(reader) for slot in slots))


def _emit_call(code: Emitter, callee: Instance, arguments: list[Value]) -> Value:
    kind = results_of(callee, code.instance)
    code.instance.calls.append(callee)
    results = code.stack_space(Working(kind).size)
    operands = ["ptr %context", "ptr %state", "i64 %deeper", f"ptr {results}"]
    for value in arguments:
        operands += map(" ".join, zip(value.type.parts, value.parts, strict=True))
    code.propagate_if(code.op(f"call fastcc i1 {callee.name}({', '.join(operands)})"))
    if kind.items[0] == NEVER:
        raise Unreachable
    result, *rebound = items_of(code.load_parts(kind, results))
    for variable, value in zip(callee.outputs, rebound, strict=True):
        code.note_variable(variable, is_bound=True)
        code.variables[variable] = value
    return result


def collect_yields(code: Emitter) -> Value:
    """Make the instance of a recursive generator gather what it yields."""
    items = sequences.new(code, list)
    code.frame.consumer = lambda value: sequences.push(code, items, value)
    return items
