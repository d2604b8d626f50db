"""Python's integers in fixed widths.

Every operation works out the bounds of its result. If they fit the width that it is allowed, it
needs no check; if not it is checked, and an overflow makes the next compilation allow it more.
"""

from __future__ import annotations

from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.ir import UNLIKELY
from plywise.compiler.codegen.signals import Cause
from plywise.compiler.codegen.types import INT, Bool, Int, Value, int_between, integer

_INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor"}
_PREDICATES = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_LONGEST_EXACT_SHIFT = 8192


def plain(code: Emitter, value: Value) -> Value:
    """A bool or a NumPy integer as a Python int."""
    if isinstance(value.type, Bool):
        if value.operand in ("true", "false"):
            return integer(int(value.operand == "true"))
        return Value(int_between(0, 1), (code.op(f"zext {value.typed} to i64"),))
    return Value(int_between(value.type.low, value.type.high), value.parts)


def hull(first: Int, second: Int) -> Int:
    return int_between(min(first.low, second.low), max(first.high, second.high))


def compare(code: Emitter, operator: str, left: Value, right: Value) -> str:
    a, b = left.type, right.type
    if operator == "!=":
        return code.negate(compare(code, "==", left, right))
    if operator in (">", ">="):
        return compare(code, operator.replace(">", "<"), right, left)
    always = {"<": a.high < b.low, "<=": a.high <= b.low, "==": a.low == a.high == b.low == b.high}
    never = {"<": a.low >= b.high, "<=": a.low > b.high, "==": a.high < b.low or a.low > b.high}
    if always[operator] or never[operator]:
        return "true" if always[operator] else "false"
    both = hull(a, b)
    predicate = "eq" if operator == "==" else "su"[both.unsigned] + _PREDICATES[operator]
    operands = f"{code.resize(left, both.bits)}, {code.resize(right, both.bits)}"
    return code.op(f"icmp {predicate} i{both.bits} {operands}")


def outside(code: Emitter, value: Value, bounds: Int) -> str:
    below = compare(code, "<", value, integer(bounds.low))
    return code.either(below, compare(code, ">", value, integer(bounds.high)))


def assume_within(code: Emitter, value: Value, bounds: Int) -> Value:
    """The value, on a path where it has been checked against the bounds."""
    kind = Int(bounds.dtype, max(value.type.low, bounds.low), min(value.type.high, bounds.high))
    return Value(kind, (code.resize(value, kind.bits),))


def confine(code: Emitter, value: Value, bounds: Int, error: type[Exception] | Cause) -> Value:
    if isinstance(error, Cause):
        code.fault_if(outside(code, value, bounds), error)
    else:
        code.raise_if(outside(code, value, bounds), error)
    return assume_within(code, value, bounds)


def wrap(code: Emitter, value: Value, bounds: Int) -> Value:
    """The value modulo the size of a NumPy integer's range."""
    if bounds.holds(value.type):
        return assume_within(code, value, bounds)
    bits = (bounds.high - bounds.low).bit_length()
    word = code.resize(value, 64)
    if bits < 64:
        narrow = code.op(f"trunc i64 {word} to i{bits}")
        word = code.op(f"{'sext' if bounds.low else 'zext'} i{bits} {narrow} to i64")
    return Value(bounds, (word,))


def _allowance(code: Emitter, operator: str, exact: Int, *operands: Int) -> tuple[Int, Cause]:
    """The bounds that a result is checked against, and the fault if it leaves them."""
    guesses, site = code.unit.guesses, (code.location, operator)
    floor = code.unit.word_bits if operator == "<<" else 0
    magnitude = max(
        floor, guesses.all_int_bits, guesses.int_bits.get(site, 0), *(k.magnitude for k in operands)
    )
    if exact.low >= 0 and magnitude % 64 == 0:
        limit = int_between(0, (1 << magnitude) - 1)
    else:
        limit = int_between(-(1 << (magnitude | 63)), (1 << (magnitude | 63)) - 1)
    return limit, Cause("overflow", (site, limit.magnitude), code.location)


def _modular(code: Emitter, operator: str, left: Value, right: Value, kind: Int) -> Value:
    if kind.low == kind.high:
        return integer(kind.low)
    operands = f"{code.resize(left, kind.bits)}, {code.resize(right, kind.bits)}"
    return Value(kind, (code.op(f"{_INSTRUCTIONS[operator]} i{kind.bits} {operands}"),))


def _unsigned(bits: int) -> Int:
    return int_between(0, (1 << bits) - 1)


def arithmetic(code: Emitter, operator: str, left: Value, right: Value, modulo: int = 0) -> Value:
    """`+`, `-` or `*`. With `modulo`, only that many low bits of the result are wanted."""
    a, b = left.type, right.type
    if operator == "*":
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
    elif operator == "+":
        corners = [a.low + b.low, a.high + b.high]
    else:
        corners = [a.low - b.high, a.high - b.low]
    exact = int_between(min(corners), max(corners))
    if exact.low == exact.high or INT.holds(exact):
        return _modular(code, operator, left, right, exact)
    if modulo:
        return _modular(code, operator, left, right, _unsigned(modulo))
    limit, cause = _allowance(code, operator, exact, a, b)
    if limit != INT:
        return confine(code, _modular(code, operator, left, right, exact), limit, cause)
    name = f"llvm.s{_INSTRUCTIONS[operator]}.with.overflow.i64"
    pair = code.intrinsic("{i64, i1}", name, f"i64 {left.operand}", f"i64 {right.operand}")
    code.fault_if(code.op(f"extractvalue {{i64, i1}} {pair}, 1"), cause)
    kind = int_between(
        min(max(exact.low, INT.low), INT.high - 1), max(min(exact.high, INT.high), INT.low + 1)
    )
    return Value(kind, (code.op(f"extractvalue {{i64, i1}} {pair}, 0"),))


def bitwise(code: Emitter, operator: str, left: Value, right: Value, modulo: int = 0) -> Value:
    a, b = left.type, right.type
    size = 1 << max(a.magnitude, b.magnitude)
    if operator == "&" and max(a.low, b.low) >= 0:
        kind = int_between(0, min(side.high for side in (a, b) if side.low >= 0))
    else:
        kind = int_between(0 if min(a.low, b.low) >= 0 else -size, size - 1)
    if modulo and kind.bits > modulo:
        kind = _unsigned(modulo)
    return _modular(code, operator, left, right, kind)


def _shift_count(code: Emitter, count: Value) -> Value:
    return confine(code, count, int_between(0, max(count.type.high, 0)), ValueError)


def _shift(code: Emitter, how: str, operand: str, count: Value, bits: int) -> tuple[str, str]:
    """The shifted operand, and whether the count passed the width, which LLVM leaves undefined."""
    too_far = compare(code, ">=", count, integer(bits))
    amount = code.select(too_far, f"i{bits}", str(bits - 1), code.resize(count, bits))
    return code.op(f"{how} i{bits} {operand}, {amount}"), too_far


def shift_left(code: Emitter, value: Value, count: Value, modulo: int = 0) -> Value:
    count = _shift_count(code, count)
    a, most = value.type, min(count.type.high, _LONGEST_EXACT_SHIFT)
    exact = int_between(min(a.low, a.low << most), max(a.high, a.high << most))
    limit, cause = _allowance(code, "<<", exact, a)
    if limit.holds(exact) and (not modulo or exact.bits <= modulo):
        shifted, _ = _shift(code, "shl", code.resize(value, exact.bits), count, exact.bits)
        return Value(exact, (shifted,))
    kind = _unsigned(modulo) if modulo else int_between(0 if a.low >= 0 else limit.low, limit.high)
    part, operand = kind.parts[0], code.resize(value, kind.bits)
    if not modulo and a.low == a.high > 0:
        code.fault_if(compare(code, ">", count, integer(kind.magnitude - a.magnitude)), cause)
        return Value(kind, (code.op(f"shl {part} {operand}, {code.resize(count, kind.bits)}"),))
    shifted, too_far = _shift(code, "shl", operand, count, kind.bits)
    shifted = code.select(too_far, part, "0", shifted)
    if not modulo:
        back, _ = _shift(code, "lshr" if kind.unsigned else "ashr", shifted, count, kind.bits)
        code.fault_if(code.op(f"icmp ne {part} {back}, {operand}"), cause)
    return Value(kind, (shifted,))


def shift_right(code: Emitter, value: Value, count: Value) -> Value:
    count = _shift_count(code, count)
    a, least = value.type, min(count.type.low, _LONGEST_EXACT_SHIFT)
    shifted, too_far = _shift(code, "lshr" if a.low >= 0 else "ashr", value.operand, count, a.bits)
    if a.unsigned:
        shifted = code.select(too_far, a.parts[0], "0", shifted)
    bounds = int_between(min(a.low >> least, 0), max(a.high >> least, -1))
    return assume_within(code, Value(hull(a, bounds), (shifted,)), bounds)


def wrap_around(code: Emitter, position: Value, size: Value) -> Value:
    """`position % size` after a step round a ring, which is usually within one lap of it."""
    if not INT.holds(position.type) or not 0 <= size.type.low <= size.type.high < 1 << 60:
        return divide(code, "%", position, size)
    x, n = position.operand, size.operand
    shifted, span = code.op(f"add i64 {x}, {n}"), code.op(f"mul i64 {n}, 3")

    def near() -> Value:
        over = code.op(f"sub i64 {x}, {n}")
        lesser = code.intrinsic("i64", "llvm.umin.i64", f"i64 {x}", f"i64 {over}")
        least = code.intrinsic("i64", "llvm.umin.i64", f"i64 {lesser}", f"i64 {shifted}")
        return Value(int_between(0, max(size.type.high - 1, 1)), (least,))

    far = code.op(f"icmp uge i64 {shifted}, {span}")
    return code.branch(far, lambda: divide(code, "%", position, size), near, UNLIKELY)


def divide(code: Emitter, operator: str, left: Value, right: Value) -> Value:
    """`//` or `%`, rounding towards minus infinity."""
    code.raise_if(compare(code, "==", right, integer(0)), ZeroDivisionError)
    a, b = left.type, right.type
    both = hull(a, b)
    bits = both.bits
    part, x, y = f"i{bits}", code.resize(left, bits), code.resize(right, bits)
    if both.low >= 0:
        result = code.op(f"{'udiv' if operator == '//' else 'urem'} {part} {x}, {y}")
    else:
        lowest = compare(code, "==", left, integer(-(1 << bits - 1)))
        overflows = code.both(lowest, compare(code, "==", right, integer(-1)))
        code.give_up_if(overflows, "the lowest integer is divided by -1")
        remainder = code.op(f"srem {part} {x}, {y}")
        signs_differ = code.op(f"icmp slt {part} {code.op(f'xor {part} {remainder}, {y}')}, 0")
        adjust = code.both(signs_differ, code.op(f"icmp ne {part} {remainder}, 0"))
        if operator == "%":
            result = code.op(f"add {part} {remainder}, {code.select(adjust, part, y, '0')}")
        else:
            quotient = code.op(f"sdiv {part} {x}, {y}")
            result = code.op(f"sub {part} {quotient}, {code.op(f'zext i1 {adjust} to {part}')}")
    if operator == "%":
        kind = int_between(min(b.low + 1, 0), max(b.high - 1, 0))
    elif b.low >= 0:
        kind = int_between(min(a.low // max(b.low, 1), 0), max(a.high // max(b.low, 1), 0))
    else:
        largest = max(-a.low, a.high)
        kind = int_between(-largest, min(largest, (1 << bits - 1) - 1))
    if kind.bits < bits:
        result = code.op(f"trunc {part} {result} to {kind.parts[0]}")
    return integer(kind.low) if kind.low == kind.high else Value(kind, (result,))


def invert(code: Emitter, value: Value, modulo: int = 0) -> Value:
    kind = int_between(~value.type.high, ~value.type.low)
    if modulo and kind.bits > modulo:
        kind = _unsigned(modulo)
    return _modular(code, "^", value, integer(-1), kind)


def count_bits(code: Emitter, value: Value, leading: bool) -> Value:
    """`bit_length` if `leading`, else `bit_count`."""
    part, operand, bits = value.type.parts[0], value.operand, value.type.bits
    if value.type.low < 0:
        operand = code.intrinsic(part, f"llvm.abs.{part}", value.typed, "i1 0")
    if leading:
        zeros = code.intrinsic(part, f"llvm.ctlz.{part}", f"{part} {operand}", "i1 0")
        count = code.op(f"sub {part} {bits}, {zeros}")
    else:
        count = code.intrinsic(part, f"llvm.ctpop.{part}", f"{part} {operand}")
    return Value(
        int_between(0, bits), (count if bits == 64 else code.op(f"trunc {part} {count} to i64"),)
    )


def to_double(code: Emitter, value: Value) -> str:
    bits = value.type.bits
    if bits > 1000:
        value = confine(code, value, int_between(-(1 << 1023), 1 << 1023), OverflowError)
    how = "uitofp" if value.type.unsigned else "sitofp"
    return code.op(f"{how} i{bits} {code.resize(value, bits)} to double")
