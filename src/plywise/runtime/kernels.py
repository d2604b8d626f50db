"""What engines are written with: Numba functions over raw memory, and calls into the rules table.

Kernels take addresses and records, never arrays, so that nothing is counted or allocated.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.core import caching, cgutils
from numba.core import types as numba_types
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from plywise.runtime import abi
from plywise.support.cache import cache_root

types: Any = numba_types  # Its stubs lack most of its names.
F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parent.parent
_log = logging.getLogger("plywise")
_IMPORT = re.compile(r"^from plywise\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_NEVER_IN_KERNELS = ("core", "compiler", "support.errors")


@functools.cache
def _source_and_imports(file: Path) -> tuple[str, list[Path]]:
    text, places = file.read_text(encoding="utf-8"), list[Path]()
    for module, names in _IMPORT.findall(text):
        if not module.startswith(_NEVER_IN_KERNELS) or "hooks" in names:
            place = _PACKAGE.joinpath(*module.split("."))
            places.append(place)
            if place.is_dir():
                places += [place / name for name in re.findall(r"\w+", names)]
    return text, [each for place in places if (each := place.with_suffix(".py")).is_file()]


@functools.cache
def _cache_folder(file: Path) -> str:
    """One for each version of a file and all that it imports. Numba watches only the file."""
    files = [file]
    for each in files:
        files += [other for other in _source_and_imports(each)[1] if other not in files]
    sources = "".join(_source_and_imports(each)[0] for each in files)
    stamp = hashlib.sha256((sources + numba.__version__).encode())
    return str(cache_root() / f"engines-{stamp.hexdigest()[:16]}")


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def __init__(self, py_file: str) -> None:
        self._py_file = py_file

    def get_cache_path(self) -> str:
        return _cache_folder(Path(self._py_file))

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "kernel"

    @classmethod
    def from_function(cls, _: Any, py_file: str) -> _Locator:
        return cls(py_file)


class _Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Storage

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first imports SciPy and all that it can compile, which only take time."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class Kernel:
    """An engine's entry point. It takes the address of its record, and one more int.

    One that stands in for a rule takes that rule's arguments.
    """

    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self._name, self._signature = name, (types.int64,) * function.__code__.co_argcount
        self._dispatcher = numba.njit(**_OPTIONS | {"no_cfunc_wrapper": False})(function)
        self._cache = _Cache(function)

    def address(self) -> int:
        """Of a C function that does the same."""
        self.load()
        compiled = self._dispatcher.overloads[self._signature]
        return int(
            compiled.library.get_pointer_to_function(compiled.fndesc.llvm_cfunc_wrapper_name)
        )

    def load(self) -> Callable[[int, int], int]:
        dispatcher, signature = self._dispatcher, self._signature
        with numba.core.compiler_lock.global_compiler_lock:
            if not dispatcher.overloads:
                cached = None
                with contextlib.suppress(Exception):  # A damaged cache is only a slow start.
                    cached = self._cache.load_overload(signature, dispatcher.targetctx)
                if cached is None:
                    self._compile(signature)
                else:
                    dispatcher.add_overload(cached)
        entry: Callable[[int, int], int] = dispatcher.overloads[signature].entry_point
        return entry

    def _compile(self, signature: Any) -> None:
        _log.warning(
            "Compiling the %s engine. This takes a few seconds, and happens once.", self._name
        )
        self._dispatcher.compile(signature)
        try:
            self._cache._impl.locator.ensure_cache_path()
            self._cache.flush()
            self._cache.save_overload(signature, self._dispatcher.overloads[signature])
        except OSError as error:
            _log.warning("It cannot be kept (%s). Set PLYWISE_CACHE to a writable folder.", error)


def kernel(name: str) -> Callable[[Callable[..., Any]], Kernel]:
    return functools.partial(Kernel, name)


@intrinsic  # type: ignore[untyped-decorator]
def call_kernel(_: Any, entry: Any, record: Any, argument: Any) -> Any:
    """By its `address`, so that a large kernel need not be compiled into another."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        kind = ir.FunctionType(values[0].type, [values[0].type] * 2)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int64(types.int64, types.int64, types.int64), emit


def routine(function: F) -> F:
    """A function that only kernels call."""
    compiled: F = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    return compiled


def inlined(function: F) -> F:
    compiled: F = numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return compiled


def _cast(kind: Any, stride: int) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def at(_: Any, address: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            start = builder.inttoptr(values[0], ir.IntType(8).as_pointer())
            place = builder.gep(start, [builder.mul(values[1], values[1].type(stride))])
            return builder.bitcast(place, context.get_value_type(kind))

        return kind(types.int64, types.int64), emit

    return at


def record_view(dtype: np.dtype[Any]) -> Any:
    """A function of an address and an index, which gives that record of an array in memory."""
    return _cast(numba.from_dtype(dtype), dtype.itemsize)


def record_type(*fields: tuple[str, Any] | str, base: np.dtype[Any] | None = None) -> np.dtype[Any]:
    """A record of named fields after those of `base`. A bare name is a 64-bit int."""
    inherited = [(name, base[name]) for name in base.names or ()] if base else []
    return np.dtype(
        inherited + [(f, np.int64) if isinstance(f, str) else f for f in fields], align=True
    )


context_at = record_view(abi.CONTEXT)
_word_pointer = _cast(types.CPointer(types.int64), abi.WORD)
_float_pointer = _cast(types.CPointer(types.float64), abi.WORD)
input_at = record_view(abi.INPUT)
_single_pointer = _cast(types.CPointer(types.float32), 4)
_int32_pointer = _cast(types.CPointer(types.int32), 4)
_int16_pointer = _cast(types.CPointer(types.int16), 2)
_byte_pointer = _cast(types.CPointer(types.uint8), 1)


@inlined
def uint8s(address: int) -> Any:
    return _byte_pointer(address, 0)


@inlined
def int16s(address: int) -> Any:
    return _int16_pointer(address, 0)


@inlined
def singles(address: int) -> Any:
    return _single_pointer(address, 0)


@inlined
def int32s(address: int) -> Any:
    return _int32_pointer(address, 0)


@inlined
def words(address: int) -> Any:
    return _word_pointer(address, 0)


@inlined
def floats(address: int) -> Any:
    return _float_pointer(address, 0)


def _field(builder: Any, context_address: Any, name: str) -> Any:
    word = ir.IntType(64)
    return builder.inttoptr(
        builder.add(context_address, word(abi.offset_of(name))), word.as_pointer()
    )


@intrinsic  # type: ignore[untyped-decorator]
def stop_requested(_: Any, rules: Any) -> Any:
    """An atomic load: a plain one would be hoisted out of the loop that polls it."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        flag = builder.load_atomic(_field(builder, values[0], "stop"), "monotonic", abi.WORD)
        return builder.icmp_signed("!=", flag, flag.type(0))

    return types.boolean(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def shared_word(_: Any, address: Any) -> Any:
    """The word at an address that another thread writes to."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        place = builder.inttoptr(values[0], ir.IntType(64).as_pointer())
        return builder.load_atomic(place, "acquire", abi.WORD)

    return types.int64(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def share_word(_: Any, address: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        place = builder.inttoptr(values[0], ir.IntType(64).as_pointer())
        builder.store_atomic(values[1], place, "release", abi.WORD)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, __: Any, values: Any) -> Any:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = number(0), number(3), number(1)
        builder.call(
            function, [builder.inttoptr(values[0], pointer), for_reading, keep_close, as_data]
        )
        return context.get_dummy_value()

    return types.none(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, word: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def bit_count(_: Any, word: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), emit


def _rule(name: str, signature: abi.Signature) -> Any:
    """`rule(rules, (arguments...))`, where `rules` is the address of the context.

    A rule that fails answers 0. So does every rule after it, without being run.
    """
    result = types.float64 if signature.result == "float" else types.int64
    count = len(signature.arguments)

    @intrinsic  # type: ignore[untyped-decorator]
    def call(_: Any, rules: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            operands = [values[0], *cgutils.unpack_tuple(builder, values[1], count)]
            kind = ir.FunctionType(context.get_value_type(result), [each.type for each in operands])
            answer = cgutils.alloca_once_value(builder, kind.return_type(0))
            fault = _field(builder, values[0], "fault")
            with cgutils.if_likely(builder, cgutils.is_null(builder, builder.load(fault))):
                address = builder.load(_field(builder, values[0], f"{name}_at"))
                given = builder.call(builder.inttoptr(address, kind.as_pointer()), operands)
                with cgutils.if_likely(builder, cgutils.is_null(builder, builder.load(fault))):
                    builder.store(given, answer)
            return builder.load(answer)

        return result(types.int64, types.UniTuple(types.int64, count)), emit

    return call


_RULES = {
    **{name: _rule(name, signature) for name, signature in abi.SIGNATURES.items()},
    "linear": _rule("linear", abi.SIGNATURES["evaluate"]),
    "play_out": _rule("play_out", abi.PLAY_OUT),
}


def __getattr__(name: str) -> Any:
    """Each rule of `abi.SIGNATURES` and each hook of `core.hooks`, as in `rule.to_move`."""
    if name not in _RULES:
        raise AttributeError(name)
    return _RULES[name]


def _bitcast(source: Any, target: Any) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def cast(_: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return builder.bitcast(values[0], context.get_value_type(target))

        return target(source), emit

    return cast


float_bits = _bitcast(types.float64, types.int64)
bits_float = _bitcast(types.int64, types.float64)


@inlined
def no_literal(number: int) -> int:
    """As a plain int64. Numba would compile a function again for each literal or narrower int."""
    return np.int64(number)  # type: ignore[return-value]
