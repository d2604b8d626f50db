"""What a draw needs of the context and the state. `prelude/draws.py` has the logic."""

from __future__ import annotations

from plywise.compiler.codegen import boundary
from plywise.compiler.codegen.emitter import Emitter
from plywise.compiler.codegen.signals import TOO_SMALL
from plywise.compiler.codegen.trail import DRAWS
from plywise.compiler.codegen.types import (
    GAME,
    INT,
    Run,
    Symbol,
    Tuple,
    Type,
    Value,
    boolean,
    int_between,
    members_of,
)
from plywise.runtime import abi
from plywise.support.limits import RANDOM_BITS


def the_game(code: Emitter) -> Value:
    code.note_write(DRAWS)
    return Value(GAME, ())


def get_field(code: Emitter, name: Value) -> Value:
    return Value(INT, (code.context(code.known(name)),))


def set_field(code: Emitter, name: Value, value: Value) -> None:
    code.set_context(code.known(name), code.resize(value, 64))


def move_address(code: Emitter) -> Value:
    return Value(INT, (code.op("ptrtoint ptr %move to i64"),))


def move_bytes(code: Emitter) -> Value:
    plan = code.unit.plan
    return Value(INT, (str(plan.move_words * abi.WORD if plan else 0),))


def _pointer(code: Emitter, address: Value) -> str:
    return code.op(f"inttoptr i64 {code.resize(address, 64)} to ptr")


def random_bits(code: Emitter) -> Value:
    """As `runtime.random_numbers.bits`, from the word that `dice` points to."""
    word = code.op(f"inttoptr i64 {code.context('dice')} to ptr")
    product = code.op(f"mul i64 {code.load('i64', word, 'output')}, {abi.RANDOM_MULTIPLIER}")
    state = code.op(f"add i64 {product}, {abi.RANDOM_INCREMENT}")
    code.store("i64", state, word, "output")
    bits = code.op(f"lshr i64 {state}, {64 - RANDOM_BITS}")
    return Value(int_between(0, (1 << RANDOM_BITS) - 1), (bits,))


def put_outcome(code: Emitter, address: Value, outcome: Value) -> None:
    boundary.store_move(code, code.fit(outcome, code.unit.move), _pointer(code, address))


def put_odds(code: Emitter, address: Value, odds: Value) -> None:
    code.store("double", odds.operand, _pointer(code, address), "output")


def is_outcome(code: Emitter, address: Value, outcome: Value) -> Value:
    """Whether the move at this address is it, word for word."""
    outcome, plan = code.fit(outcome, code.unit.move), code.unit.plan
    words = plan.move_words if plan else 1
    own, given, same = code.stack_space(words * abi.WORD), _pointer(code, address), "true"
    boundary.store_move(code, outcome, own)
    for at in range(0, words * abi.WORD, abi.WORD):
        one, other = (code.load("i64", each, "output", at) for each in (own, given))
        same = code.both(same, code.op(f"icmp eq i64 {one}, {other}"))
    return boolean(same)


def roll_back(code: Emitter) -> None:
    boundary.load_parent(code)


def list_outcomes(code: Emitter) -> Value:
    """Run the half-played move on a copy, as far as the open draw, which then lists itself."""
    if (plan := code.unit.plan) is not None:
        odds = "%odds" if code.instance.rule == "chances" else "null"
        for field, part, operand in (("listed", "ptr", "%out"), ("listed_odds", "ptr", odds)):
            code.set_context(field, operand, part)
        code.set_context("listed_count", "%room")
        copy = code.stack_space(plan.size + abi.SLACK)
        code.do(f"call i64 @rule.play(ptr %context, ptr %state, ptr {copy}, ptr null) noinline")
        code.propagate_if(code.op(f"icmp ne i64 {code.context('fault')}, 0"))
    return Value(int_between(0, 1 << 40), (code.context("listed_count"),))


def as_choice(code: Emitter, move: Value) -> Value:
    """A move that is a player's, and so none of the outcomes' kinds, nor the `None` of no move."""
    choices = members_of(code.unit.choice.read(code.instance))
    symbols = next((kind for kind in choices if isinstance(kind, Symbol)), None)
    has_text = bool(symbols and symbols.strings)
    has_tuples = any(isinstance(kind, Tuple) and kind.cls is tuple for kind in choices)

    def each(member: Value) -> Value:
        kind: Type = member.type
        if isinstance(kind, Symbol) and any(isinstance(k, Run) and k.cls is str for k in choices):
            return member
        if isinstance(kind, Symbol) and symbols and (shared := kind.members & symbols.members):
            fits = [int(number in shared) for number in range(max(kind.members) + 1)]
            found = code.look_up(fits, code.op(f"zext {member.typed} to i64"))
            code.fault_if(code.op(f"icmp eq i64 {found}, 0"), TOO_SMALL)
            return Value(code.unit.symbols.subset(shared), member.parts)
        is_folded = isinstance(kind, Run) and (has_text if kind.cls is str else has_tuples)
        is_listed = not isinstance(kind, Symbol) and any(k.family == kind.family for k in choices)
        code.fault_if("false" if is_folded or is_listed else "true", TOO_SMALL)
        return member

    return code.dispatch(move, each)
