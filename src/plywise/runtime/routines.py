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
_CONVERSIONS = {
    "__floattidf": ("sitofp", "double"),
    "__floatuntidf": ("uitofp", "double"),
    "__floattisf": ("sitofp", "float"),
    "__floatuntisf": ("uitofp", "float"),
}
_EXTENSIONS = {"s": "sext", "u": "zext"}
_WIDE_OPERAND = r" (\w+ )?(<\d+ x )?i(6[5-9]|[7-9]\d|1[0-2]\d)\b"


def _helper(name: str, operation: str, count: int, result: str, is_windows: bool) -> str:
    """On Windows a 128-bit argument is passed by its address, and a result as a vector."""
    given = ", ".join(f"{'ptr' if is_windows else 'i128'} %given{n}" for n in range(count))
    steps = []
    for n in range(count):
        read = f"load i128, ptr %given{n}, align 8" if is_windows else f"or i128 %given{n}, 0"
        steps += [f"%a{n} = {read}", f"%x{n} = {_EXTENSIONS[operation[0]]} i128 %a{n} to i192"]
    returned = "<2 x i64>" if is_windows and result == "i128" else result
    if result == "i128":
        steps += [f"%wide = {operation} i192 %x0, %x1", "%answer = trunc i192 %wide to i128"]
    else:
        steps += [f"%answer = {operation} i192 %x0 to {result}"]
    steps += [f"%result = bitcast {result} %answer to {returned}", f"ret {returned} %result"]
    return "\n".join([f"define {returned} @{name}({given}) noinline optnone {{", *steps, "}"])


def wide_helpers(module_text: str, triple: str) -> str:
    """For ints of 65 to 128 bits LLVM calls a C compiler's library, which a process need not have.

    It expands wider ones itself, so each helper is the same operation on 192 bits. A whole family
    is defined at once, as the code generator may still swap signed for unsigned.
    """
    helpers, is_windows = [], triple.startswith("x86_64") and "windows" in triple
    if re.search("[su](div|rem)" + _WIDE_OPERAND, module_text):
        helpers += [_helper(name, how, 2, "i128", is_windows) for name, how in _DIVISIONS.items()]
    if re.search("[su]itofp" + _WIDE_OPERAND, module_text):
        for name, (how, result) in _CONVERSIONS.items():
            helpers.append(_helper(name, how, 1, result, is_windows))
    return "\n".join(helpers)
