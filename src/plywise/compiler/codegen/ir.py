"""Writing LLVM IR as text, which is several times quicker than building it from objects."""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass, field
from typing import Any

MEMORY_CLASSES = (
    "context",
    "header",
    "capacity",
    "data",
    "item",
    "mask",
    "state",
    "output",
    "kept",
)
"""Memory of one class never overlaps another's, which lets LLVM keep values in registers."""
_TBAA = {name: f", !tbaa !{10 + 2 * number}" for number, name in enumerate(MEMORY_CLASSES)}
UNLIKELY = ", !prof !0"
SHORT_LOOP = ", !llvm.loop !2"
"""Unrolling a loop of unknown length only adds branches, when it turns a few times."""
UNROLLED_LOOP = ", !llvm.loop !4"
METADATA = "\n".join(
    ['!0 = !{!"branch_weights", i32 1, i32 4000}', '!1 = !{!"memory"}']
    + ["!2 = distinct !{!2, !3}", '!3 = !{!"llvm.loop.unroll.runtime.disable"}']
    + ["!4 = distinct !{!4, !5}", '!5 = !{!"llvm.loop.unroll.full"}']
    + [
        f'!{9 + 2 * n} = !{{!"{name}", !1}}\n!{10 + 2 * n} = !{{!{9 + 2 * n}, !{9 + 2 * n}, i64 0}}'
        for n, name in enumerate(MEMORY_CLASSES)
    ]
)
CONSTANT_NAME = re.compile(r"@constant\.\d+\b(?!\.)")
_SIZES = {"i1": 1, "ptr": 8, "double": 8, "float": 4}


def size_of(part: str) -> int:
    return _SIZES.get(part) or int(part[1:]) // 8


def zero(part: str) -> str:
    return {"ptr": "null", "double": "0.0", "i1": "false"}.get(part, "0")


def float_literal(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex().upper()


def parse_float(literal: str) -> float:
    number: float = struct.unpack(">d", bytes.fromhex(literal[2:]))[0]
    return number


def bytes_literal(data: bytes | bytearray) -> str:
    return f'[{len(data)} x i8] c"' + ("\\" + data.hex("\\") if data else "") + '"'


@dataclass(eq=False)
class Block:
    label: str
    phis: list[tuple[str, str, list[tuple[Edge, str]]]] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    end: str = "unreachable"


@dataclass(eq=False)
class Edge:
    """A way out of a block, with the variables' values there.

    Code may still be added to it after it has been joined to a later block.
    """

    block: Block
    variables: dict[Any, Any]


class Function:
    """The blocks of one LLVM function, and the simple instructions."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.size = 0
        self.block = self.new_block()

    def new_block(self) -> Block:
        self.blocks.append(Block(f"b{len(self.blocks)}"))
        return self.blocks[-1]

    def new_name(self) -> str:
        self.size += 1
        return f"%v{self.size}"

    def op(self, instruction: str) -> str:
        name = self.new_name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def stack_space(self, size: int) -> str:
        name = self.new_name()
        self.blocks[0].lines.insert(0, f"{name} = alloca [{size} x i8], align 8")
        return name

    def offset(self, pointer: str, distance: int | str, stride: int = 1) -> str:
        if distance in (0, "0"):
            return pointer
        return self.op(f"getelementptr [{stride} x i8], ptr {pointer}, i64 {distance}")

    def load(self, part: str, pointer: str, memory: str, distance: int = 0) -> str:
        address = self.offset(pointer, distance)
        return self.op(f"load {part}, ptr {address}, align 1{_TBAA[memory]}")

    def store(self, part: str, operand: str, pointer: str, memory: str, distance: int = 0) -> None:
        address = self.offset(pointer, distance)
        self.do(f"store {part} {operand}, ptr {address}, align 1{_TBAA[memory]}")

    def copy(self, target: str, source: str, size: int | str, overlap: bool = False) -> None:
        name = "memmove" if overlap else "memcpy"
        self.do(f"call void @llvm.{name}.p0.p0.i64(ptr {target}, ptr {source}, i64 {size}, i1 0)")

    def clear(self, target: str, size: int | str) -> None:
        self.do(f"call void @llvm.memset.p0.i64(ptr {target}, i8 0, i64 {size}, i1 0)")

    def both(self, first: str, second: str) -> str:
        if "false" in (first, second):
            return "false"
        if "true" in (first, second):
            return second if first == "true" else first
        return self.op(f"and i1 {first}, {second}")

    def either(self, first: str, second: str) -> str:
        if "true" in (first, second):
            return "true"
        if "false" in (first, second):
            return second if first == "false" else first
        return self.op(f"or i1 {first}, {second}")

    def negate(self, truth: str) -> str:
        return {"true": "false", "false": "true"}.get(truth) or self.op(f"xor i1 {truth}, true")

    def select(self, truth: str, part: str, first: str, second: str) -> str:
        if truth == "true" or first == second:
            return first
        if truth == "false":
            return second
        return self.op(f"select i1 {truth}, {part} {first}, {part} {second}")

    def text(self, header: str) -> str:
        lines = [header + " {"]
        for block in self.blocks:
            lines.append(block.label + ":")
            for name, part, inputs in block.phis:
                sources = ", ".join(f"[{operand}, %{edge.block.label}]" for edge, operand in inputs)
                lines.append(f"{name} = phi {part} {sources}")
            lines += block.lines
            lines.append(block.end)
        return "\n".join(lines) + "\n}"
