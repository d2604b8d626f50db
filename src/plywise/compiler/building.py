"""From a profile to a program, within a budget of time."""

from __future__ import annotations

import gc
import subprocess
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from plywise.compiler.codegen import settled
from plywise.compiler.codegen.driver import Compiled, compile_more, compile_rules, wanted_rules
from plywise.compiler.codegen.forms import codec_for
from plywise.compiler.codegen.lattice import Use
from plywise.compiler.codegen.signals import CannotCompile, Guesses, OutOfTime, StartAgain
from plywise.compiler.profile import Profile
from plywise.compiler.program import Module, Program
from plywise.runtime import abi, jit

_LINES_DONE_HERE = 20_000
"""LLVM cannot be interrupted, so a longer module is given to a process that can be ended."""
_ELSEWHERE = (
    "import sys; sys.path[:] = sys.argv[1:]; from plywise.runtime import jit; "
    "sys.stdout.buffer.write(jit.compile_text(sys.stdin.buffer.read().decode(), jit.host()))"
)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The collector would walk the whole process again and again, and find little."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()


def _on_a_deep_stack(work: Callable[..., Compiled], *arguments: Any) -> Compiled:
    """CPython maps and unmaps memory whenever calls cross the end of a 16 KB chunk of its stack,
    which lowering does all the time. After this frame, a megabyte of its chunk is left.
    """
    return work(*arguments)


_on_a_deep_stack.__code__ = _on_a_deep_stack.__code__.replace(co_stacksize=1 << 17)


def build(profile: Profile, guesses: Guesses, deadline: float) -> Program:
    with _without_collecting():
        compiled = _on_a_deep_stack(compile_rules, profile, guesses, deadline)
    return _program(profile, compiled, deadline)


def extend(base: Program, profile: Profile, guesses: Guesses, deadline: float) -> Program | None:
    """The base, with an evaluation or hooks. `None` if they need the state to lie otherwise."""
    wanted = wanted_rules(profile)
    known = {*base.addresses, *base.refused}
    needs_order_checks = base.set_readers and (set(wanted) - known).intersection(abi.EXACT)
    has_same_state = profile.shapes.keys() <= base.codec.attributes.keys() and not profile.refusal
    if base.settled_types is None or needs_order_checks or not has_same_state or known - {*wanted}:
        return None
    with _without_collecting(), suppress(CannotCompile, StartAgain):
        compiled = _on_a_deep_stack(compile_more, profile, guesses, base, deadline)
        unit = compiled.unit
        assert unit.plan is not None
        is_same = codec_for(unit.plan, unit.symbols) == base.codec
        if is_same and _ordered_dicts(compiled) == base.ordered_dicts:
            more = _program(profile, compiled, deadline)
            return replace(
                more,
                modules=base.modules + more.modules,
                reserved=max(base.reserved, more.reserved),
                refused=base.refused | more.refused,
                left_out=base.left_out + more.left_out,
                set_readers=base.set_readers | more.set_readers,
                assumptions=base.assumptions + more.assumptions,
                constants_used=base.constants_used | more.constants_used,
                settled_types=None,
                first_print=base.first_print or more.first_print,
                has_hash_order=base.has_hash_order or more.has_hash_order,
            )
    return None


def _ordered_dicts(compiled: Compiled) -> int:
    """How many kinds of dict have an order that is part of the position's key."""
    return sum(Use.ORDERED in heap.use for heap in compiled.unit.heaps_of_state())


def _program(profile: Profile, compiled: Compiled, deadline: float) -> Program:
    unit, plan = compiled.unit, compiled.unit.plan
    assert plan is not None
    modules = []
    if compiled.rules:
        text, code = zlib.compress(compiled.text.encode(), 1), _object_code(compiled.text, deadline)
        pointers = np.array(unit.constants.large_pointers, np.int64)
        modules = [Module(compiled.rules, text, code, bytes(unit.constants.large), pointers)]
    return Program(
        template=profile.game,
        players=profile.players,
        codec=codec_for(plan, unit.symbols),
        attribute_sizes={name: place.layout.size for name, place in plan.attributes.items()},
        modules=modules,
        reserved=plan.reserved,
        memos=len(unit.memos),
        causes={code: cause for cause, code in unit.causes.items()},
        refused=compiled.refused,
        left_out=compiled.left_out,
        set_readers=compiled.set_readers,
        assumptions=list(unit.assumptions.values()),
        constants_used=unit.fixed_used,
        word_bits=unit.word_bits,
        settled_types=settled.save(unit, compiled.planner),
        ordered_dicts=_ordered_dicts(compiled),
        has_hash_order=unit.has_hash_order,
        first_print=unit.first_print,
    )


def _object_code(text: str, deadline: float) -> bytes:
    if text.count("\n") <= _LINES_DONE_HERE:
        return jit.compile_text(text, jit.host())
    command, seconds = [sys.executable, "-c", _ELSEWHERE, *sys.path], deadline - time.monotonic()
    try:
        return subprocess.run(
            command, input=text.encode(), capture_output=True, timeout=seconds, check=True
        ).stdout
    except subprocess.TimeoutExpired:
        raise OutOfTime from None
