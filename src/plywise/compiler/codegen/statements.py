"""Lowering each kind of statement."""

from __future__ import annotations

import ast
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.codegen import (
    arrays,
    attributes,
    comprehensions,
    expressions,
    filtering,
    functions,
    iteration,
    names,
    operators,
    patterns,
    replacing,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.scopes import Exits, LoopExits
from plywise.compiler.codegen.sequences import ORDER_OF_A_SET
from plywise.compiler.codegen.signals import CannotCompile, Location, OutOfTime, Unreachable
from plywise.compiler.codegen.types import Array, Lazy, Ref, Tuple, Union, Value, members_of
from plywise.compiler.shapes import MISSING


def lower_all(code: Emitter, nodes: Sequence[ast.stmt]) -> None:
    if time.monotonic() > code.unit.deadline:
        raise OutOfTime
    frame = code.frame
    for node in nodes:
        code.node = node
        if not frame.is_library:
            code.location = Location(frame.scope.source.location.file, node.lineno)
        if (left_out := code.instance.left_out.get((frame.scope.key, node))) is not None:
            code.fault_if("true", left_out.cause)
        try:
            if type(node) not in _HANDLERS:
                raise CannotCompile(
                    f"`{type(node).__name__.lower()}` has no native form",
                    "Do it outside the rules.",
                )
            with code.statement():
                _HANDLERS[type(node)](code, node)
        except CannotCompile as error:
            if frame.is_library:
                raise
            # It may go away once more is known of the types, so the other paths are still lowered.
            error.location = error.location or Location(
                frame.scope.source.location.file, node.lineno
            )
            error.statement = (frame.scope.key, node)
            code.instance.errors.append(error)
            raise Unreachable from None


def assign(code: Emitter, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        names.bind(code, target.id, value)
    elif isinstance(target, ast.Attribute):
        attributes.put(code, code.expression(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript):
        _set_item(code, code.expression(target.value), code.expression(target.slice), value)
    elif isinstance(target, ast.Starred):
        assign(code, target.value, value)
    else:
        assert isinstance(target, ast.Tuple | ast.List)
        star = next(
            (n for n, each in enumerate(target.elts) if isinstance(each, ast.Starred)), None
        )
        for each, item in zip(
            target.elts, iteration.unpack(code, value, len(target.elts), star), strict=True
        ):
            assign(code, each, item)


def _set_item(code: Emitter, container: Value, index: Value, value: Value) -> None:
    def each(member: Value) -> Value:
        if isinstance(member.type, Ref) and member.type.heap.kind == "array":
            return code.dispatch(index, lambda one: code.method(member, "__setitem__", one, value))
        return code.method(member, "__setitem__", index, value)

    code.dispatch(container, each)


def _assign(code: Emitter, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is None or (isinstance(node, ast.Assign) and replacing.swap(code, node)):
        return
    value = code.expression(node.value)
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    if len(targets) == 1 and isinstance(targets[0], ast.Attribute):
        replacing.assign(code, node, targets[0], value)
        return
    for target in targets:
        assign(code, target, value)


def _is_held_item(code: Emitter, owner: Value, index: Value) -> bool:
    """Whether `owner[index]` is what the container holds, and not a copy of it."""
    if isinstance(owner.type, Array):
        return not isinstance(index.type, Union) and arrays.is_basic(code, index)
    is_slice = any(isinstance(k, Tuple) and k.cls is slice for k in members_of(index.type))
    return isinstance(owner.type, Ref) and owner.type.heap.kind != "object" and not is_slice


def _augmented(code: Emitter, node: ast.AugAssign) -> None:
    target, symbol = node.target, expressions.BINARY[type(node.op)]
    put: Callable[[Value], None]
    if isinstance(target, ast.Name):
        old, put = names.read(code, target.id), partial(names.bind, code, target.id)
        is_held = True
    elif isinstance(target, ast.Attribute):
        owner = code.expression(target.value)
        old = attributes.get(code, owner, target.attr)
        put = partial(attributes.put, code, owner, target.attr)
        is_held = attributes.is_plain(code, owner, target.attr)
    else:
        owner, index = code.expression(target.value), code.expression(target.slice)
        old, put = operators.get_item(code, owner, index), partial(_set_item, code, owner, index)
        is_held = _is_held_item(code, owner, index)
    with code.recording() as effects:
        right = expressions.lower(
            code, node.value, expressions.mask_width(old) if symbol == "&" else 0
        )
    new = operators.binary(code, symbol, old, right, in_place=True)
    # Putting a list back where it is would only stop it from staying in the state.
    may_have_moved = effects.writes or effects.callees or isinstance(right.type, Lazy)
    if not is_held or may_have_moved or new != old or not isinstance(old.type, Ref):
        put(new)


def _delete(code: Emitter, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            code.method(code.expression(target.value), "__delitem__", code.expression(target.slice))
        elif isinstance(target, ast.Name):
            names.read(code, target.id)
            names.bind(code, target.id, code.missing)
        else:
            raise CannotCompile("deleting an attribute has no native form", "Set it to None.")


def _if(code: Emitter, node: ast.If) -> None:
    if filtering.append_statement(code, node):
        return
    exits: Exits = []
    with code.statement():
        edges = code.test(node.test)
    for edge, body in zip(edges, (node.body, node.orelse), strict=True):
        code.follow(edge, partial(code.statements, body), exits)
    code.merge(exits)


def _loop_body(code: Emitter, body: list[ast.stmt], breaks: Exits) -> None:
    frame, exits = code.frame, LoopExits(breaks)
    frame.loops.append(exits)
    try:
        code.follow(code.leave(), partial(code.statements, body), exits.continues)
    finally:
        frame.loops.pop()
    code.merge(exits.continues)


def _while(code: Emitter, node: ast.While) -> None:
    finished: Exits = []
    breaks: Exits = []
    endless = isinstance(node.test, ast.Constant)

    def turn(_: str) -> None:
        with code.statement():
            again, done = code.test(node.test)
        finished.extend([(done, code.none)] if done else [])
        if again is None:
            raise Unreachable
        code.resume(again)
        if endless or not code.frame.is_library:
            code.poll()
        _loop_body(code, node.body, breaks)

    with code.frame.looping(node), code.noting_loop(None):
        code.loop(turn, is_source=True)
    with suppress(Unreachable):
        code.merge(finished)
        code.statements(node.orelse)
        code.jump(breaks)
    code.merge(breaks)


def _for(code: Emitter, node: ast.For) -> None:
    breaks: Exits = []

    def consume(item: Value) -> None:
        assign(code, node.target, item)
        _loop_body(code, node.body, breaks)

    with suppress(Unreachable):
        iterable = comprehensions.loop_source(code, node.iter)
        with code.frame.looping(node):
            if (node, code.spot.node) in code.unit.order_checks.returns:
                _try_every_turn(code, iterable, consume)
            else:
                code.iterate(iterable, consume)
        code.statements(node.orelse)
        code.jump(breaks)
    code.merge(breaks)


def _try_every_turn(code: Emitter, iterable: Value, consume: Callable[[Value], None]) -> None:
    """A search in the order of a set. It goes on after a `return`, to see that all would agree."""
    frame, answer = code.frame, (code.unit.scope_key(code.site("answer")), "answer")
    code.variables[answer] = code.missing

    def agree(value: Value) -> None:
        earlier = code.without(code.read(answer), MISSING)
        code.give_up_if(code.negate(operators.equal(code, earlier, value)), *ORDER_OF_A_SET)

    def when_answered(emit: Callable[[], None]) -> None:
        code.when(code.negate(code.is_symbol(code.read(answer), MISSING)), emit)

    def turn(item: Value) -> None:
        done: Exits = []
        outer, frame.returns = frame.returns, []
        try:
            code.follow(code.leave(), partial(consume, item), done)
        finally:
            returned, frame.returns = frame.returns, outer
        with suppress(Unreachable):
            value = code.merge(returned)
            when_answered(partial(agree, value))
            code.variables[answer] = value
            code.jump(done)
        code.merge(done)

    code.iterate(iterable, turn)
    when_answered(lambda: code.jump(frame.returns, code.without(code.read(answer), MISSING)))


def _raise(code: Emitter, node: ast.Raise) -> None:
    if node.exc is None:
        if not code.frame.handling:
            code.throw(RuntimeError)
        code.rethrow(code.frame.handling[-1])
    # The message is not built: the replay in CPython supplies it.
    error = code.known(
        code.expression(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)
    )
    if isinstance(error, type) and issubclass(error, BaseException):
        (code.raise_if if code.frame.is_library else code.raise_surely_if)("true", error)
        raise Unreachable
    code.give_up_if("true", "an exception object is raised", "Write `raise SomeError(...)`.")


def _assert(code: Emitter, node: ast.Assert) -> None:
    if __debug__:
        holds, fails = code.test(node.test)
        exits: Exits = [(holds, code.none)] if holds else []
        code.follow(fails, lambda: code.throw(AssertionError), exits)
        code.merge(exits)


def _guarded(code: Emitter, body: Callable[[], None], raised: Exits, done: Exits) -> None:
    frame = code.frame
    frame.handlers.append(raised)
    try:
        code.follow(code.leave(), body, done)
    finally:
        frame.handlers.pop()


def _try_except(code: Emitter, node: ast.Try) -> None:
    raised: Exits = []
    passed: Exits = []
    done: Exits = []
    _guarded(code, partial(code.statements, node.body), raised, passed)
    with suppress(Unreachable):
        code.merge(passed)
        code.statements(node.orelse)
        code.jump(done)
    with suppress(Unreachable):
        fault = code.merge(raised)
        for handler in node.handlers:
            caught, onward = code.fork(_catches(code, handler, fault))
            code.follow(caught, partial(_handle, code, handler, fault), done)
            assert onward is not None
            code.resume(onward)
        code.rethrow(fault)
    code.merge(done)


def _catches(code: Emitter, handler: ast.ExceptHandler | None, fault: Value) -> str:
    wanted = BaseException
    if handler and handler.type:
        wanted = code.needs_known(code.expression(handler.type), "the class after `except`")
    # Never a literal, since callees that are lowered later may raise more.
    truth = code.op("or i1 false, false")
    for cause, number in code.unit.causes.items():
        if cause.kind == "raise" and issubclass(cause.detail, wanted):
            truth = code.either(truth, code.op(f"icmp eq i64 {fault.operand}, {number}"))
    return truth


def _handle(code: Emitter, handler: ast.ExceptHandler, fault: Value) -> None:
    frame = code.frame
    code.set_context("fault", "0")
    if handler.name:
        names.bind(code, handler.name, code.missing)
    frame.handling.append(fault)
    try:
        code.statements(handler.body)
    finally:
        frame.handling.pop()


def _try(code: Emitter, node: ast.Try) -> None:
    if not node.finalbody:
        _try_except(code, node)
        return
    frame = code.frame
    ways_out = [frame.returns]
    ways_out += [frame.loops[-1].breaks, frame.loops[-1].continues] if frame.loops else []
    counts = [len(exits) for exits in ways_out]
    raised: Exits = []
    done: Exits = []
    frame.open_finally += 1
    try:
        _guarded(code, partial(_try_except, code, node), raised, done)
    finally:
        frame.open_finally -= 1
    interrupted = [(exits, exits[count:]) for exits, count in zip(ways_out, counts, strict=True)]
    for exits, count in zip(ways_out, counts, strict=True):
        del exits[count:]
    for exits, taken in interrupted:
        with suppress(Unreachable):
            code.pending[-1].append(value := code.merge(taken))
            code.statements(node.finalbody)
            code.jump(exits, value)
    with suppress(Unreachable):
        fault = code.merge(raised)
        code.when(code.negate(_catches(code, None, fault)), lambda: code.rethrow(fault))
        code.set_context("fault", "0")
        code.statements(node.finalbody)
        code.rethrow(fault)
    code.merge(done)
    code.statements(node.finalbody)


def _is_plain(code: Emitter, manager: Any, call: ast.Call) -> bool:
    """Whether its arguments are the same on the way out, and make NumPy raise nothing."""
    if manager is np.errstate:
        return all(ast.unparse(each.value) in ("'ignore'", "'warn'") for each in call.keywords)
    names = [getattr(each, "id", None) for each in call.args]
    return manager is suppress and all(n and not code.frame.scope.variable(n) for n in names)


def _with(code: Emitter, node: ast.With) -> None:
    """Only for what has no effect on the way in, and at most swallows errors on the way out."""
    caught: list[ast.expr] = []
    for item in node.items:
        call = item.context_expr
        manager = code.known(code.expression(call.func)) if isinstance(call, ast.Call) else None
        if (
            item.optional_vars
            or not isinstance(call, ast.Call)
            or not _is_plain(code, manager, call)
        ):
            raise CannotCompile("`with` is native only for suppress() of some classes", "Use try.")
        caught += call.args
    handler = ast.ExceptHandler(ast.Tuple(caught, ast.Load()), None, [])
    _try_except(code, code.remembered("with", lambda: ast.Try(node.body, [handler], [], [])))


def _define(code: Emitter, node: ast.FunctionDef) -> None:
    decorators = [code.expression(each) for each in node.decorator_list]
    closure = functions.make_closure(code, node)
    for decorator in reversed(decorators):
        closure = code.call(decorator, closure)
    names.bind(code, node.name, closure)


def _import(code: Emitter, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = names.import_module(code, node.module or "", node.level)
            names.bind(code, alias.asname or alias.name, code.attribute(module, alias.name))
        else:
            module, top = names.import_module(code, alias.name), alias.name.partition(".")[0]
            names.bind(
                code,
                alias.asname or top,
                module if alias.asname else names.import_module(code, top),
            )


def _nothing(code: Emitter, node: ast.stmt) -> None:
    pass


def _evaluate(code: Emitter, node: ast.Expr) -> None:
    if not isinstance(node.value, ast.Constant):
        code.expression(node.value)


_HANDLERS: dict[type, Callable[[Emitter, Any], None]] = {
    ast.Expr: _evaluate,
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augmented,
    ast.Delete: _delete,
    ast.If: _if,
    ast.While: _while,
    ast.For: _for,
    ast.Break: lambda code, _: code.jump(code.frame.loops[-1].breaks),
    ast.Continue: lambda code, _: code.jump(code.frame.loops[-1].continues),
    ast.Return: lambda code, node: code.jump(
        code.frame.returns, node.value and code.expression(node.value)
    ),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Try: _try,
    ast.With: _with,
    ast.Match: patterns.lower_match,
    ast.FunctionDef: _define,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Pass: _nothing,
    ast.Global: _nothing,
    ast.Nonlocal: _nothing,
}
