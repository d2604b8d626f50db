"""Kernels to LLVM bitcode, by Numba. Once this is imported, any Numba code can call a routine."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import types as numba_types
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr,
    models,
    overload,
    register_jitable,
    register_model,
    typeof_impl,
)
from numba.np.arrayobj import record_getattr

from plywise.runtime import abi, bindings, jit
from plywise.runtime.declarations import (
    Operation,
    Pointer,
    Routine,
    Vector,
    Words,
    also_in_kernels,
)
from plywise.runtime.kernels import emit_call

types: Any = numba_types  # Its stubs lack most of its names.
_OPTIONS = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, vector: Vector) -> None:
        self.vector = vector
        super().__init__(f"{vector.count} x {vector.item.__name__}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        item = manager.lookup(_type(kind.vector.item)).get_value_type()
        super().__init__(manager, kind, ir.VectorType(item, kind.vector.count))


def _type(declared: Any) -> Any:
    if isinstance(declared, Pointer):
        return types.CPointer(_type(declared.item))
    if isinstance(declared, Words):
        return types.UniTuple(types.int64, declared.count)
    if isinstance(declared, Vector):
        return _VectorType(declared)
    return types.none if declared is None else numba.from_dtype(np.dtype(declared))


@functools.cache
def _dispatcher(routine: Routine) -> Any:
    return numba.njit(forceinline=routine.is_inlined, **_OPTIONS)(routine.function)


@typeof_impl.register(Routine)  # type: ignore[untyped-decorator]
def _type_of_routine(routine: Routine, _: object) -> Any:
    return types.Dispatcher(_dispatcher(routine))


@functools.cache
def _intrinsic(operation: Operation) -> Any:
    result = _type(operation.result)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        answer = operation.emit(builder, *values)
        if operation.result is None:
            return context.get_dummy_value()
        return builder.bitcast(answer, context.get_value_type(result))

    found = result(*map(_type, operation.arguments)), emit
    by_count = (
        lambda _: found,
        lambda _, a: found,
        lambda _, a, b: found,
        lambda _, a, b, c: found,
    )
    return intrinsic(by_count[len(operation.arguments)])


@typeof_impl.register(Operation)  # type: ignore[untyped-decorator]
def _type_of_operation(operation: Operation, _: object) -> Any:
    function, context = _intrinsic(operation), numba.core.registry.cpu_target.typing_context
    context.refresh()
    return context.resolve_value_type(function)


def _offer_for_vectors(sign: Any, instruction: Any) -> None:
    def choose(one: Any, other: Any) -> Any:
        if not isinstance(one, _VectorType) or one != other:
            return None
        apply = _intrinsic(Operation(one.vector, (one.vector,) * 2, instruction))
        return lambda one, other: apply(one, other)

    overload(sign, strict=False, jit_options={"forceinline": True, "_nrt": False})(choose)


_offer_for_vectors(operator.add, ir.IRBuilder.fadd)
_offer_for_vectors(operator.iadd, ir.IRBuilder.fadd)
_offer_for_vectors(operator.sub, ir.IRBuilder.fsub)
_offer_for_vectors(operator.mul, ir.IRBuilder.fmul)
_offer_for_vectors(operator.truediv, ir.IRBuilder.fdiv)


def _wrap_on_overflow(instruction: Any, *signs: Any) -> None:
    """Numba tells LLVM that sums of signed ints never overflow, and those of hashes do."""
    for sign in signs:
        lower_builtin(sign, types.int64, types.int64)(
            lambda context, builder, signature, values: instruction(builder, *values)
        )


_wrap_on_overflow(ir.IRBuilder.add, operator.add, operator.iadd)
_wrap_on_overflow(ir.IRBuilder.sub, operator.sub, operator.isub)
_wrap_on_overflow(ir.IRBuilder.mul, operator.mul, operator.imul)


def _read_fixed(field: str, context: Any, builder: Any, kind: Any, record: Any) -> Any:
    value = record_getattr(context, builder, kind, record, field)
    if "state_mask" not in kind.fields:  # It is no engine's record.
        return value
    call = emit_call(builder, f"fixed.{field}", value.type, value)
    call.callee.attributes.update(("readnone", "nounwind"))
    return call


for _field in abi.FIXED:
    lower_getattr(types.Record, _field)(functools.partial(_read_fixed, _field))

# Numba loads all that it compiles, and a user's own function then runs on these.
_bindings = jit.MachineCode(jit.compile_text(bindings.text(), jit.host()))
for _name in bindings.NAMES:
    binding.add_symbol(_name, _bindings.address(_name))


def _entry(name: str, count: int, result: str) -> str:
    """A C function around Numba's, which has a status for exceptions. No kernel raises one."""
    given = ", ".join(f"i64 %argument{number}" for number in range(count))
    return f"""
declare i32 @"{name}"(ptr, ptr, {", ".join(["i64"] * count)})
define {result} @{jit.KERNEL_ENTRY}({given}) nounwind {{
  %answer = alloca {result}
  %exception = alloca ptr
  %status = call i32 @"{name}"(ptr %answer, ptr %exception, {given})
  %is_fine = icmp eq i32 %status, 0
  br i1 %is_fine, label %fine, label %raised
fine:
  %result = load {result}, ptr %answer
  ret {result} %result
raised:
  call void @llvm.trap()
  unreachable
}}
"""


def bitcode_of(function: Callable[..., Any], gives_float: bool) -> bytes:
    """Optimised, and with one entry point. It takes ints."""
    while also_in_kernels:
        register_jitable(also_in_kernels.pop())
    count, result = function.__code__.co_argcount, types.float64 if gives_float else types.int64
    signature = result(*[types.int64] * count)
    compiled = numba.njit(signature, **_OPTIONS)(function)
    name = compiled.overloads[signature.args].fndesc.llvm_func_name
    entry = _entry(name, count, "double" if gives_float else "i64")
    return jit.trimmed_kernel(compiled.inspect_llvm(signature.args), entry)
