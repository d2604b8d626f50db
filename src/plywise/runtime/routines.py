"""The arena and wide arithmetic, in IR.

The optimiser is shown only `DECLARATIONS`, where `allocate` looks like `malloc`. So it knows that
new lists overlap nothing, keeps their lengths in registers, and drops those that are never read.
`DEFINITIONS`, a bump of one pointer, is linked in and inlined afterwards.
"""

from __future__ import annotations

import re

from plywise.runtime import abi

DECLARATIONS = """
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @empty_arena(ptr captures(none), i64) nounwind willreturn
    memory(argmem: readwrite, inaccessiblemem: readwrite)
declare noalias ptr @allocate(ptr captures(none), i64) nounwind willreturn
    memory(argmem: read, inaccessiblemem: readwrite)
    allockind("alloc,uninitialized") "alloc-family"="arena"
"""

# The accesses are volatile, since the callers were optimised as if the context did not change.
DEFINITIONS = f"""
define void @empty_arena(ptr %context, i64 %reserved) alwaysinline nounwind {{
  %base_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_base")}
  %top_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_top")}
  %base = load ptr, ptr %base_at
  %top = getelementptr i8, ptr %base, i64 %reserved
  store volatile ptr %top, ptr %top_at
  ret void
}}

define ptr @allocate(ptr %context, i64 %size) alwaysinline nounwind {{
  %top_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_top")}
  %end_at = getelementptr i8, ptr %context, i64 {abi.offset_of("arena_end")}
  %start = load volatile ptr, ptr %top_at, !nonnull !{{}}
  %end = load ptr, ptr %end_at
  %top = getelementptr i8, ptr %start, i64 %size
  store volatile ptr %top, ptr %top_at
  %full = icmp ugt ptr %top, %end
  %result = select i1 %full, ptr null, ptr %start
  ret ptr %result
}}
"""

_DIVISIONS = {"__divti3": "sdiv", "__udivti3": "udiv", "__modti3": "srem", "__umodti3": "urem"}
_EXTENSIONS = {"s": "sext", "u": "zext"}
_WIDE_DIVISION = r"[su](div|rem) (\w+ )?(<\d+ x )?i(6[5-9]|[7-9]\d|1[0-2]\d)\b"
_WIDE_CONVERSION = re.compile(r"= ([su])itofp i(6[5-9]|[7-9]\d|\d{3,}) (\S+) to double")


def _division(name: str, operation: str, is_windows: bool) -> str:
    """On Windows a 128-bit argument is passed by its address, and a result as a vector."""
    taken, returned = ("ptr", "<2 x i64>") if is_windows else ("i128", "i128")
    steps = [f"define {returned} @{name}({taken} %given0, {taken} %given1) noinline optnone {{"]
    for n in range(2):
        read = f"load i128, ptr %given{n}, align 8" if is_windows else f"or i128 %given{n}, 0"
        steps += [f"%a{n} = {read}", f"%x{n} = {_EXTENSIONS[operation[0]]} i128 %a{n} to i192"]
    steps += [f"%wide = {operation} i192 %x0, %x1", "%answer = trunc i192 %wide to i128"]
    steps += [f"%result = bitcast i128 %answer to {returned}", f"ret {returned} %result", "}"]
    return "\n".join(steps)


def wide_helpers(module_text: str, triple: str) -> str:
    """To divide 65 to 128 bits LLVM calls a C compiler's library, which a process need not have.

    It expands wider ints itself, so each helper is the same operation on 192 bits. The whole family
    is defined at once, as the code generator may still swap signed for unsigned.
    """
    if not re.search(_WIDE_DIVISION, module_text):
        return ""
    is_windows = triple.startswith("x86_64") and "windows" in triple
    return "\n".join(_division(name, how, is_windows) for name, how in _DIVISIONS.items())


def _conversion(sign: str, bits: int) -> str:
    """The top 64 bits round as the whole would, if the last of them says that more was lost."""
    kind = f"i{bits}"
    return f"""
define internal double @float_of.{sign}{bits}({kind} %x) nounwind {{
  %is_negative = icmp {sign}lt {kind} %x, 0
  %opposite = sub {kind} 0, %x
  %size = select i1 %is_negative, {kind} %opposite, {kind} %x
  %zeros = call {kind} @llvm.ctlz.{kind}({kind} %size, i1 0)
  %shift = call {kind} @llvm.usub.sat.{kind}({kind} {bits - 64}, {kind} %zeros)
  %top = lshr {kind} %size, %shift
  %kept = shl {kind} %top, %shift
  %is_inexact = icmp ne {kind} %kept, %size
  %lost = zext i1 %is_inexact to i64
  %word = trunc {kind} %top to i64
  %marked = or i64 %word, %lost
  %rounded = uitofp i64 %marked to double
  %power = trunc {kind} %shift to i64
  %capped = call i64 @llvm.umin.i64(i64 %power, i64 1024)
  %biased = add i64 %capped, 1023
  %scale_bits = shl i64 %biased, 52
  %scale = bitcast i64 %scale_bits to double
  %scaled = fmul double %rounded, %scale
  %negated = fneg double %scaled
  %result = select i1 %is_negative, double %negated, double %scaled
  ret double %result
}}
"""


def with_wide_conversions(text: str) -> str:
    """Ints past 64 bits become floats by our own code. On Arm, LLVM aborts past 128."""
    kinds = sorted({(sign, int(bits)) for sign, bits, _ in _WIDE_CONVERSION.findall(text)})
    called = _WIDE_CONVERSION.sub(r"= call double @float_of.\1\2(i\2 \3)", text)
    return called + "".join(_conversion(*kind) for kind in kinds)
