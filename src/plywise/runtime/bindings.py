"""What a kernel's bitcode leaves open, in IR: how it calls each rule, and its fixed fields.

An engine for any game goes through the table, and reads its record. One that is linked with a
game calls the rules themselves, and has constants.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping

from plywise.runtime import abi

NAMES = (*(f"table.{rule}" for rule in abi.CALLS), *(f"fixed.{field}" for field in abi.FIXED))


COUNT_MOVES = """
define i64 @rule.count_moves(ptr noalias %context, ptr %state) nounwind {
  %count = call i64 @rule.legal_moves(ptr %context, ptr %state, ptr null, i64 0) alwaysinline
  ret i64 %count
}
"""
"""To go beside `rule.legal_moves`. With no room for the moves, their list is never built."""


def _call(rule: str, is_linked: bool, inlines: bool) -> str:
    signature = abi.CALLS[rule]
    result = "double" if signature.result == "float" else "i64"
    arguments = (("context", "address"), *signature.arguments)
    steps = [f"%{name} = inttoptr i64 %{name}.given to ptr" for name, _ in arguments]
    passed = ", ".join(
        f"ptr %{name}" if kind == "address" else f"i64 %{name}.given" for name, kind in arguments
    )
    before = ""
    if is_linked:
        declared = ", ".join("ptr" if kind == "address" else "i64" for _, kind in arguments)
        before = f"declare {result} @rule.{rule}({declared})"
        # Each rule uses the arena afresh, so nothing of the last may be moved past its start.
        steps += ['fence syncscope("singlethread") seq_cst']
        steps += [f"%answer = call {result} @rule.{rule}({passed})" + " alwaysinline" * inlines]
    elif rule == "count_moves":
        steps += ["%answer = call i64 @table.legal_moves(i64 %context.given, i64 %state.given,"]
        steps += ["i64 %state.given, i64 0)"]
    else:
        steps += [f"%at = getelementptr i8, ptr %context, i64 {abi.offset_of(f'{rule}_at')}"]
        steps += ["%rule = load ptr, ptr %at", f"%answer = call {result} %rule({passed}) nounwind"]
    taken = ", ".join(f"i64 %{name}.given" for name, _ in arguments)
    head = f"define {result} @table.{rule}({taken}) alwaysinline nounwind {{"
    return "\n".join([before, head, *steps, f"ret {result} %answer", "}"])


def text(
    linked: Collection[str] = (), fixed: Mapping[str, int] | None = None, inlines: bool = False
) -> str:
    """Unless it `inlines` every linked rule, LLVM weighs each."""
    fields = (
        f"define i64 @fixed.{field}(i64 %value) alwaysinline nounwind "
        f"{{ ret i64 {(fixed or {}).get(field, '%value')} }}"
        for field in abi.FIXED
    )
    return "\n".join([*(_call(rule, rule in linked, inlines) for rule in abi.CALLS), *fields])
