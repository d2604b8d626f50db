"""Lowering one instance to the text of an LLVM function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from plywise.compiler.codegen import (
    attributes,
    boundary,
    calls,
    conditions,
    expressions,
    functions,
    iteration,
    operators,
    sequences,
    statements,
)
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.ir import Edge
from plywise.compiler.codegen.origins import is_library
from plywise.compiler.codegen.scopes import Frame
from plywise.compiler.codegen.signals import CannotCompile, Unreachable
from plywise.compiler.codegen.trail import Trail, Trait
from plywise.compiler.codegen.types import GAME, Lazy, Value, make_tuple
from plywise.compiler.codegen.unit import Effects, Instance, Unit
from plywise.runtime import abi

_MAX_PASSES = 200
_MAX_NESTED_LOWERINGS = 5
"""Callees are lowered at their first call, unless Python's stack is getting deep."""
_PARTS = {"int": "i64", "float": "double", "address": "ptr"}


class Lowering(Emitter):
    def expression(self, node: ast.expr) -> Value:
        return expressions.lower(self, node)

    def statements(self, nodes: Sequence[ast.stmt]) -> None:
        statements.lower_all(self, nodes)

    def assign(self, target: ast.expr, value: Value) -> None:
        statements.assign(self, target, value)

    def test(self, node: ast.expr) -> tuple[Edge | None, Edge | None]:
        return conditions.test(self, node)

    def truth(self, value: Value) -> str:
        return operators.truth(self, value)

    def attribute(self, owner: Value, name: str) -> Value:
        return attributes.get(self, owner, name)

    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        if isinstance(callee, Value):
            return calls.call_value(self, callee, list(arguments), keywords)
        return calls.call_object(self, callee, list(arguments), keywords)

    def method(self, receiver: Value, name: str, /, *arguments: Value, **keywords: Value) -> Value:
        return attributes.call_method(self, receiver, name, list(arguments), keywords)

    def iterate(self, iterable: Value, consume: Callable[[Value], None]) -> None:
        def each(member: Value) -> None:
            if isinstance(member.type, Lazy) and member.type.is_generator:
                functions.consume_generator(self, member.type, consume)
            elif (container := iteration.container_behind(member)) is None:
                iteration.iterate(self, member, consume)
            else:
                sequences.check_order(self, container)
                with self.noting_loop(container.type.heap):
                    iteration.iterate(self, member, consume)

        self.by_class(iterable, each)

    def bring_up_to_date(self, callee: Instance) -> None:
        if sum(each.active for each in self.unit.instances.values()) < _MAX_NESTED_LOWERINGS:
            settle(self.unit, callee)

    def lower_function(self) -> str:
        instance = self.instance
        parameters = ["ptr noalias %context", "ptr %state", "i64 %depth", "ptr noalias %results"]
        for variable, slot in instance.parameters.items():
            kind = slot.read(instance)
            self.variables[variable] = Value(kind, tuple(self.new_name() for _ in kind.parts))
            parameters += map(" ".join, zip(kind.parts, self.read(variable).parts, strict=True))
        self.do("%deeper = add i64 %depth, 1")
        with suppress(Unreachable):
            if instance.recursive:
                self.poll()
                too_deep = self.op(f"icmp sgt i64 %depth, {self.context('max_recursion')}")
                self.raise_if(too_deep, RecursionError)
            collected = (
                functions.collect_yields(self) if instance.scope.source.facts.yields else None
            )
            functions.run_body(self)
            result = self.merge(self.frame.returns)
            self._return(collected or result)
        self.failure.end = "ret i1 true"
        return self.text(f"define internal fastcc i1 {instance.name}({', '.join(parameters)}) #0")

    def _return(self, result: Value) -> None:
        instance = self.instance
        if functions.has_lazy(result.type):
            node = instance.scope.source.node
            if node in self.unit.recursive:
                raise CannotCompile("a recursive function returns a generator", "Return a list.")
            self.unit.always_inline.add(node)
            for reader in self.unit.instances.values():
                reader.stale = reader.stale or instance in reader.effects.callees
            raise Unreachable
        instance.result.widen(result.type, exact_at_first=True)
        values = [result, *map(self.read, instance.outputs)]
        for variable, value in zip(instance.outputs, values[1:], strict=True):
            instance.parameters[variable].widen(value.type)
        self.store_parts(
            self.convert(make_tuple(values), functions.results_of(instance, instance)), "%results"
        )
        self.block.end = "ret i1 false"

    def lower_rule(self, rule: str) -> str:
        """An entry of the rules table. Its Python side takes the game, and the rest by name."""
        signature, scope = abi.SIGNATURES[rule], self.instance.scope
        self.variables[scope.key, "game"] = Value(GAME, ())
        result_part = _PARTS[signature.result]
        nothing = "0.0" if signature.result == "float" else "0"
        self.do("%deeper = add i64 0, 1")
        with suppress(Unreachable):
            boundary.enter(self)
            functions.run_body(self)
            result = self.merge(self.frame.returns)
            boundary.leave(self)
            self.block.end = (
                f"ret {result_part} {nothing if result == self.none else result.operand}"
            )
        self.failure.end = f"ret {result_part} {nothing}"
        parameters = ["ptr noalias %context"]
        parameters += [f"{_PARTS[kind]} %{name}" for name, kind in signature.arguments]
        return self.text(f"define {result_part} @rule.{rule}({', '.join(parameters)}) #0")


def settle(unit: Unit, instance: Instance) -> None:
    """Lower an instance until a pass changes nothing that it has read."""
    while instance.stale and not instance.active:
        instance.passes += 1
        if instance.passes > _MAX_PASSES:
            raise CannotCompile(
                "the types here never settle",
                "Give each variable one kind of value.",
                instance.location,
            )
        instance.stale, instance.active = False, True
        instance.effects, instance.errors, instance.reordered = Effects(), [], []
        instance.calls, instance.trail = [], Trail()
        function = instance.scope.source.function
        frame = Frame(instance.scope, None, is_library(function))
        frame.trait = getattr(function, "trait", Trait.NONE) if frame.is_library else Trait.NONE
        code = Lowering(unit, instance, frame)
        try:
            instance.text = (
                code.lower_rule(instance.rule) if instance.rule else code.lower_function()
            )
            instance.size = code.size
        except CannotCompile as error:
            error.location = error.location or code.location
            instance.errors.append(error)
        finally:
            instance.active = False
