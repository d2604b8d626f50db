"""What engines are written with: Python over raw memory, and calls into the rules table.

Numba compiles it. Kernels take addresses and records, never arrays, so that nothing is counted or
allocated, and their machine code runs without Numba.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir

from plywise.runtime import abi
from plywise.runtime.declarations import Pointer, Words, operation
from plywise.runtime.declarations import inlined as inlined
from plywise.runtime.declarations import routine as routine
from plywise.runtime.loading import Kernel as Kernel
from plywise.runtime.loading import kernel as kernel

LOCAL_STATE = 2048
_WORD, _BYTES = ir.IntType(64), ir.IntType(8).as_pointer()


def emit_call(builder: Any, name: str, result: Any, *values: Any, **flags: Any) -> Any:
    """Of one of LLVM's intrinsics, or of a function of `bindings.py`."""
    kind, module = ir.FunctionType(result, [each.type for each in values]), builder.module
    return builder.call(
        module.globals.get(name) or ir.Function(module, kind, name), values, **flags
    )


def _call_address(builder: Any, address: Any, result: Any, values: list[Any]) -> Any:
    kind = ir.FunctionType(result, [each.type for each in values])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), values)


@operation(np.int64, np.int64, np.int64, np.int64)
def call_kernel(builder: Any, entry: Any, record: Any, argument: Any) -> Any:
    """By its `address`, so that a large kernel need not be compiled into another."""
    return _call_address(builder, entry, _WORD, [record, argument])


def record_view(dtype: np.dtype[Any]) -> Any:
    """A function of an address and an index, which gives that record of an array in memory."""

    @operation(dtype, np.int64, np.int64)
    def at(builder: Any, address: Any, index: Any) -> Any:
        offset = builder.mul(index, _WORD(dtype.itemsize))
        return builder.gep(builder.inttoptr(address, _BYTES), [offset])

    return at


def record_type(*fields: tuple[str, Any] | str, base: np.dtype[Any] | None = None) -> np.dtype[Any]:
    """A record of named fields after those of `base`. A bare name is a 64-bit int."""
    inherited = [(name, base[name]) for name in base.names or ()] if base else []
    return np.dtype(
        inherited + [(f, np.int64) if isinstance(f, str) else f for f in fields], align=True
    )


def _array_view(item: Any) -> Any:
    """A function of an address, which gives the numbers that lie there."""
    return operation(Pointer(item), np.int64)(lambda builder, at: builder.inttoptr(at, _BYTES))


context_at, input_at = record_view(abi.CONTEXT), record_view(abi.INPUT)
uint8s, int16s, int32s = map(_array_view, (np.uint8, np.int16, np.int32))
words, singles, floats = map(_array_view, (np.int64, np.float32, np.float64))


def _field(builder: Any, context: Any, name: str) -> Any:
    return builder.inttoptr(builder.add(context, _WORD(abi.offset_of(name))), _WORD.as_pointer())


@operation(np.bool_, np.int64)
def stop_requested(builder: Any, rules: Any) -> Any:
    """An atomic load: a plain one would be hoisted out of the loop that polls it."""
    flag = builder.load_atomic(_field(builder, rules, "stop"), "monotonic", abi.WORD)
    return builder.icmp_signed("!=", flag, _WORD(0))


@operation(np.int64, np.int64)
def shared_word(builder: Any, address: Any) -> Any:
    """The word at an address that another thread writes to."""
    return builder.load_atomic(builder.inttoptr(address, _WORD.as_pointer()), "acquire", abi.WORD)


@operation(None, np.int64, np.int64)
def share_word(builder: Any, address: Any, value: Any) -> None:
    builder.store_atomic(value, builder.inttoptr(address, _WORD.as_pointer()), "release", abi.WORD)


@operation(np.int64, np.int64, np.int64)
def add_shared(builder: Any, address: Any, amount: Any) -> Any:
    """Gives the word as it was."""
    place = builder.inttoptr(address, _WORD.as_pointer())
    return builder.atomic_rmw("add", place, amount, "monotonic")


@operation(np.bool_, np.int64)
def take_lock(builder: Any, address: Any) -> Any:
    """One of 16 bits. False if it is taken."""
    short = ir.IntType(16)
    place = builder.inttoptr(address, short.as_pointer())
    return builder.icmp_signed(
        "==", builder.atomic_rmw("xchg", place, short(1), "acquire"), short(0)
    )


@operation(None)
def fence(builder: Any) -> None:
    """Between writing a thing and saying so, and between hearing that and reading it."""
    builder.fence("acq_rel")


@operation(None, np.int64)
def prefetch(builder: Any, address: Any) -> None:
    for_reading, keep_close, as_data = map(ir.IntType(32), (0, 3, 1))
    place = builder.inttoptr(address, _BYTES)
    emit_call(builder, "llvm.prefetch.p0", ir.VoidType(), place, for_reading, keep_close, as_data)


lowest_bit = operation(np.int64, np.int64)(lambda builder, x: builder.cttz(x, ir.IntType(1)(0)))
bit_count = operation(np.int64, np.int64)(lambda builder, word: builder.ctpop(word))
float_bits = operation(np.int64, np.float64)(lambda builder, x: builder.bitcast(x, _WORD))
bits_float = operation(np.float64, np.int64)(lambda builder, x: builder.bitcast(x, ir.DoubleType()))


@operation(np.int64, np.int64)
def local_state(builder: Any, _: Any) -> Any:
    """Room for `LOCAL_STATE` bytes, which linked rules can keep in registers."""
    with builder.goto_entry_block():
        room = builder.alloca(ir.ArrayType(_WORD, (LOCAL_STATE + abi.SLACK) // abi.WORD))
    return builder.ptrtoint(room, _WORD)


@inlined
def no_literal(number: int) -> int:
    """As a plain int64. Numba would compile a function again for each literal or narrower int."""
    return np.int64(number)  # type: ignore[return-value]


def _rule(name: str, signature: abi.Signature) -> Any:
    """`rule(rules, (arguments...))`, where `rules` is the address of the context.

    A rule that fails answers 0. So does every rule after it, without being run.
    """
    count, is_float = len(signature.arguments), signature.result == "float"
    zero = ir.DoubleType()(0) if is_float else _WORD(0)

    @operation(np.float64 if is_float else np.int64, np.int64, Words(count))
    def call(builder: Any, rules: Any, arguments: Any) -> Any:
        def is_sound() -> Any:
            return builder.icmp_signed(
                "==", builder.load(_field(builder, rules, "fault")), _WORD(0)
            )

        given = [rules, *(builder.extract_value(arguments, n) for n in range(count))]
        with builder.goto_entry_block():
            answer = builder.alloca(zero.type)
        builder.store(zero, answer)
        with builder.if_then(is_sound(), likely=True):
            result = emit_call(builder, f"table.{name}", zero.type, *given)
            with builder.if_then(is_sound(), likely=True):
                builder.store(result, answer)
        return builder.load(answer)

    return call


_RULES = {name: _rule(name, signature) for name, signature in abi.CALLS.items()}


def __getattr__(name: str) -> Any:
    """Each rule of `abi.SIGNATURES` and each hook of `core.hooks`, as in `rule.to_move`."""
    if name not in _RULES:
        raise AttributeError(name)
    return _RULES[name]
