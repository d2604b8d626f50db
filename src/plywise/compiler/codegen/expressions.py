"""Lowering each kind of expression."""

from __future__ import annotations

import ast
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from plywise.compiler.codegen import (
    attributes,
    calls,
    comprehensions,
    conditions,
    formatting,
    functions,
    integers,
    iteration,
    names,
    operators,
    printing,
    sequences,
)
from plywise.compiler.codegen.classes import STARRED, class_of, find_member
from plywise.compiler.codegen.emitter import UNKNOWN, Emitter
from plywise.compiler.codegen.scopes import Exits
from plywise.compiler.codegen.signals import CannotCompile
from plywise.compiler.codegen.types import (
    FALSE,
    Bool,
    GameSelf,
    Int,
    Lazy,
    Number,
    Ref,
    Symbol,
    Tuple,
    Union,
    Value,
    boolean,
    integer,
    is_tuple,
    items_of,
    make_tuple,
    members_of,
)

BINARY = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.MatMult: "@",
}
_TAKE_TUPLES = (np.zeros, np.ones, np.empty, np.full, np.concatenate, np.hstack, np.vstack)
"""A list that is written as their first argument can be a tuple, whose length is known."""
_UNARY = {ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"}
_LOW_BITS_FROM_LOW_BITS = ("+", "-", "*", "&", "|", "^")


def lower(code: Emitter, node: ast.expr, modulo: int = 0) -> Value:
    """With `modulo`, an int result will be masked, and may be wrong above that many bits."""
    outer, code.node = code.node, node
    try:
        if isinstance(node, ast.BinOp):
            value = _binary(code, node, modulo)
        elif isinstance(node, ast.UnaryOp) and not isinstance(node.op, ast.Not):
            operand = lower(code, node.operand, modulo)
            value = operators.unary(code, _UNARY[type(node.op)], operand, modulo)
        elif isinstance(node, ast.IfExp):
            exits: Exits = []
            yes, no = code.test(node.test)
            code.follow(yes, lambda: lower(code, node.body, modulo), exits)
            code.follow(no, lambda: lower(code, node.orelse, modulo), exits)
            value = code.merge(exits)
        elif node in code.frame.scope.source.only_read:
            value = _only_read(code, node)
        elif type(node) in _HANDLERS:
            value = _HANDLERS[type(node)](code, node)
        else:
            raise CannotCompile(f"`{type(node).__name__.lower()}` has no native form")
        if not isinstance(value.type, Number | Symbol):
            code.pending[-1].append(value)
        return value
    finally:
        code.node = outer


def _only_read(code: Emitter, node: Any) -> Value:
    """In a form that keeps the state's containers apart from new ones, so they stay in place."""
    if isinstance(node, ast.Dict):
        names: Any = node.keys
        pairs = {
            name.value: lower(code, each) for name, each in zip(names, node.values, strict=True)
        }
        return make_tuple([make_tuple([code.constant(n), pairs[n]]) for n in sorted(pairs)])
    value = _HANDLERS[type(node)](code, node)
    is_list = isinstance(value.type, Ref) and value.type.heap.cls is list
    return (
        code.call(list, value)
        if is_list and value.type.heap in code.unit.heaps_of_state()
        else value
    )


def mask_width(mask: Value) -> int:
    """The bits that survive `& mask`, or 0 if there is no end to them."""
    kind = mask.type
    return kind.bits if isinstance(kind, Int) and kind.low >= 0 and not kind.dtype else 0


def _is_python_int(value: Value) -> bool:
    """Or a bool, or a symbol, which may be an IntEnum's member."""
    kinds = members_of(value.type)
    return all(isinstance(k, Symbol) or (isinstance(k, Int | Bool) and not k.dtype) for k in kinds)


@functools.lru_cache(maxsize=4096)
def _has_effects(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call | ast.NamedExpr | ast.Yield) for each in ast.walk(node))


def _binary(code: Emitter, node: ast.BinOp, modulo: int) -> Value:
    symbol = BINARY[type(node.op)]
    computed = isinstance(node.left, ast.BinOp | ast.UnaryOp | ast.IfExp)
    reorderable = isinstance(node.right, ast.Constant) or not _has_effects(node)
    if isinstance(node.right, ast.Name) and not code.frame.scope.variable(node.right.id):
        reorderable = True
    if symbol in ("&", "%") and computed and reorderable:
        right = lower(code, node.right, modulo if symbol == "&" else 0)
        divisor = (
            right.type.low
            if isinstance(right.type, Int) and code.known(right) is not UNKNOWN
            else 0
        )
        if symbol == "%" and divisor >= 1 << 32 and divisor & divisor - 1 == 0:
            symbol, right = "&", integer(divisor - 1)
        left = lower(code, node.left, (mask_width(right) or modulo) if symbol == "&" else 0)
    else:
        inner = modulo if symbol in _LOW_BITS_FROM_LOW_BITS else 0
        left = lower(code, node.left, modulo if symbol == "<<" else inner)
        inner = inner if _is_python_int(left) else 0
        right = lower(code, node.right, (mask_width(left) or inner) if symbol == "&" else inner)
    if (
        modulo
        and computed
        and mask_width(left) == modulo
        and left.type.unsigned
        and not _is_python_int(right)
    ):
        raise CannotCompile("a masked int meets another kind of value", "Use int(...) on both.")
    is_step = isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add | ast.Sub)
    if (
        symbol == "%"
        and is_step
        and all(type(v.type) is Int and not v.type.dtype for v in (left, right))
    ):
        size = code.known(right)
        if code.known(left) is UNKNOWN and (size is UNKNOWN or size & size - 1):
            return integers.wrap_around(code, left, right)
    return operators.binary(code, symbol, left, right, modulo=modulo)


def _spread(code: Emitter, value: Value) -> list[Value] | None:
    """The items of `*value`, if their number is known."""
    if isinstance(value.type, Tuple) and is_tuple(value.type):
        return items_of(value)
    thing = code.known(value)
    return (
        [code.constant(item) for item in thing]
        if type(thing) in (list, str) and len(thing) < 9
        else None
    )


def _display(code: Emitter, node: ast.List | ast.Tuple | ast.Set) -> Value:
    items: list[Value] = []
    growing: Value | None = None
    for element in node.elts:
        starred = isinstance(element, ast.Starred)
        value = code.expression(element.value if isinstance(element, ast.Starred) else element)
        spread = _spread(code, value) if starred else [value]
        if growing is None and spread is not None:
            items += spread
            continue
        growing = growing or sequences.new_list(code, items)
        code.method(growing, "_fill", value if starred else make_tuple([value]))
    if isinstance(node, ast.List):
        return growing or sequences.new_list(code, items)
    if isinstance(node, ast.Tuple):
        return make_tuple(items) if growing is None else code.call(tuple, growing)
    return code.call(set, growing or make_tuple(items))


def _dict(code: Emitter, node: ast.Dict) -> Value:
    result = sequences.new(code, dict, len(node.keys))
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:
            code.method(result, "_fill", code.expression(value))
        else:
            code.method(result, "_insert", code.expression(key), code.expression(value))
    return result


def _super(code: Emitter, node: ast.expr) -> tuple[Value, type] | None:
    """The receiver and the class to look after, if the node is `super()`."""
    if not isinstance(node, ast.Call) or getattr(node.func, "id", "") != "super":
        return None
    if node.args:
        return code.expression(node.args[1]), code.needs_known(
            code.expression(node.args[0]), "the class"
        )
    scope = code.frame.scope
    while scope.parent is not None:
        scope = scope.parent
    return names.read(code, scope.source.node.args.args[0].arg), names.outer_object(
        code, "__class__"
    )


def _attribute(code: Emitter, node: ast.Attribute) -> Value:
    if found := _super(code, node.value):
        return attributes.get_from_super(code, *found, node.attr)
    return attributes.get(code, code.expression(node.value), node.attr)


def _extreme_measure(code: Emitter, node: ast.Call, measure: Any) -> Value | None:
    """`len(max(items, key=len))`, which is the same whichever of the longest `max` would pick."""
    match node:
        case ast.Call(ast.Name(outer), [ast.Call(ast.Name() as name, [items], [key])], []) if (
            key.arg == "key"
            and ast.unparse(key.value) == outer
            and not isinstance(items, ast.Starred)
        ):
            if (extreme := code.known(code.expression(name))) is max or extreme is min:
                measures = code.call(map, code.constant(measure), code.expression(items))
                return code.call(extreme, measures)
    return None


def _new_tuple(code: Emitter, node: ast.Call) -> Value | None:
    """`super().__new__(cls, ...)` in a subclass of a named tuple."""
    assert isinstance(node.func, ast.Attribute)
    found = _super(code, node.func.value)
    cls = code.known(found[0]) if found else None
    if not found or not isinstance(cls, type) or not issubclass(cls, tuple):
        return None
    if any(isinstance(each, ast.Starred) for each in node.args):
        raise CannotCompile("__new__ is given *arguments", "Name each.")
    arguments = [code.expression(each) for each in node.args]
    cls = code.needs_known(arguments[0], "the class")
    return calls.new_named_tuple(code, cls, arguments[1:], _keywords(code, node), after=found[1])


def _call(code: Emitter, node: ast.Call) -> Value:
    name, after = None, None
    if isinstance(node.func, ast.Attribute) and node.func.attr == "__new__":
        if (made := _new_tuple(code, node)) is not None:
            return made
    if isinstance(node.func, ast.Attribute):
        name = node.func.attr
        target, after = _super(code, node.func.value) or (code.expression(node.func.value), None)
    else:
        target = code.expression(node.func)
    thing = code.known(target) if isinstance(target.type, Symbol) else UNKNOWN
    thing = getattr(thing, name, UNKNOWN) if name else thing
    if printing.only_prints(thing, node):
        printing.leave_out(code, node, thing)
        return code.none
    if thing is len or thing is abs:
        if (extreme := _extreme_measure(code, node, thing)) is not None:
            return extreme
    if callable(thing) and calls.impurity(thing):
        raise calls.refuse(thing, ast.unparse(node.func))

    def finish(position: int, arguments: list[Value]) -> Value:
        if position == len(node.args):
            keywords = _keywords(code, node)
            if name in ("__init__", "__post_init__"):
                is_class = isinstance(target.type, Symbol) and arguments
                attributes.note_rebuilding(code, arguments[0] if is_class else target)
            if name is None:
                return calls.call_value(code, target, arguments, keywords)
            return attributes.call_method(code, target, name, arguments, keywords, after)
        argument = node.args[position]
        if not isinstance(argument, ast.Starred):
            may_be_tuple = position == 0 and any(thing is each for each in _TAKE_TUPLES)
            given = comprehensions.loop_source if may_be_tuple or name == "reshape" else lower
            return finish(position + 1, [*arguments, given(code, argument)])
        return code.dispatch(
            code.expression(argument.value), lambda v: starred(position, arguments, v)
        )

    def starred(position: int, arguments: list[Value], value: Value) -> Value:
        spread = _spread(code, value)
        if spread is None and len(node.args) == 1 and callable(thing) and thing in STARRED:
            keywords = _keywords(code, node)
            return code.call(STARRED[thing], value, **keywords)
        if spread is None:
            wanted = _arity(code, target, name, thing)
            if wanted is None or any(
                isinstance(each, ast.Starred) for each in node.args[position + 1 :]
            ):
                raise CannotCompile(
                    "*arguments of unknown length are passed", "Pass a tuple, or name each."
                )
            count = max(wanted - len(arguments) - len(node.args[position + 1 :]), 0)
            value = code.call(list, value)
            other_length = integers.compare(
                code, "!=", sequences.length(code, value), integer(count)
            )
            code.give_up_if(
                other_length, "*arguments vary in length", "Pass a tuple, or name each."
            )
            spread = iteration.unpack(code, value, count)
        return finish(position + 1, arguments + spread)

    return finish(0, [])


def _keywords(code: Emitter, node: ast.Call) -> dict[str, Value]:
    keywords = {}
    for keyword in node.keywords:
        value = code.expression(keyword.value)
        if keyword.arg is not None:
            keywords[keyword.arg] = value
            continue
        is_dict = isinstance(value.type, Ref) and value.type.heap.kind == "dict"
        kinds = (
            members_of(value.type.heap.slot("item").read(code.instance))
            if is_dict
            else (value.type,)
        )
        if not all(isinstance(kind, Symbol) for kind in kinds):
            raise CannotCompile("the names after ** are computed", "Name each argument.")
        given = [name for kind in kinds for name in code.unit.symbols.of(kind)]  # type: ignore[arg-type]
        fewer = integers.compare(code, "!=", sequences.length(code, value), integer(len(given)))
        code.give_up_if(fewer, "the names after ** vary", "Name each argument.")
        keywords |= {name: operators.get_item(code, value, code.constant(name)) for name in given}
    return keywords


def _arity(code: Emitter, target: Value, name: str | None, thing: Any) -> int | None:
    if isinstance(target.type, Lazy) or thing is not UNKNOWN:
        return calls.arity(code, target.type if thing is UNKNOWN else thing, bound=False)
    if name is None or isinstance(target.type, Union):
        return None
    member = find_member(code, class_of(code, target), name)
    if isinstance(target.type, GameSelf) and name in code.unit.fixed:
        return calls.arity(code, code.unit.fixed[name], bound=False)
    if isinstance(member, type):
        return calls.arity(code, member, bound=False)
    return calls.arity(
        code, getattr(member, "__func__", member), not isinstance(member, staticmethod)
    )


def _generator(code: Emitter, node: ast.GeneratorExp) -> Value:
    scope = comprehensions.open_scope(code, node)
    code.variables[scope.key, functions.STARTED] = FALSE
    return Value(Lazy(scope.source, scope, is_generator=True), ())


def _yield(code: Emitter, node: ast.Yield | ast.YieldFrom) -> Value:
    if code.frame.open_finally:
        raise CannotCompile("a generator yields inside try/finally")
    if isinstance(node, ast.YieldFrom):
        iterable = code.expression(node.value)
        with code.frame.looping():
            code.iterate(iterable, lambda item: functions.emit_yield(code, item))
    else:
        functions.emit_yield(code, code.expression(node.value) if node.value else code.none)
    return code.none


def _walrus(code: Emitter, node: ast.NamedExpr) -> Value:
    value = code.expression(node.value)
    code.assign(node.target, value)
    return value


def _subscript(code: Emitter, node: ast.Subscript) -> Value:
    return operators.get_item(code, code.expression(node.value), code.expression(node.slice))


def _slice(code: Emitter, node: ast.Slice) -> Value:
    bounds = (node.lower, node.upper, node.step)
    return make_tuple([code.expression(each) if each else code.none for each in bounds], slice)


_HANDLERS: dict[type, Callable[[Emitter, Any], Value]] = {
    ast.Constant: lambda code, node: code.constant(node.value),
    ast.Name: lambda code, node: names.read(code, node.id),
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Call: _call,
    ast.UnaryOp: lambda code, node: boolean(code.negate(code.truth(code.expression(node.operand)))),
    ast.BoolOp: conditions.boolean_operation,
    ast.Compare: conditions.comparison,
    ast.List: _display,
    ast.Tuple: _display,
    ast.Set: _display,
    ast.Dict: _dict,
    ast.ListComp: comprehensions.build,
    ast.SetComp: comprehensions.build,
    ast.DictComp: comprehensions.build,
    ast.GeneratorExp: _generator,
    ast.Lambda: functions.make_closure,
    ast.JoinedStr: formatting.f_string,
    ast.NamedExpr: _walrus,
    ast.Yield: _yield,
    ast.YieldFrom: _yield,
}
