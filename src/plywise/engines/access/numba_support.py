"""Makes what `plywise.rules` returns an argument of a user's own `numba.njit` function."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.extending import (
    NativeValue,
    intrinsic,
    models,
    overload_attribute,
    overload_method,
    register_model,
    unbox,
)

from plywise.engines.run import path as paths
from plywise.runtime import kernels as rule
from plywise.runtime import translation  # noqa: F401  It tells Numba of routines.
from plywise.runtime.abi import SIGNATURES, SLACK, WORD
from plywise.runtime.kernels import context_at, inlined, record_type, record_view, words
from plywise.runtime.table import address_of
from plywise.support.errors import RulesError

_PAGE = 4096
_HANDLE = record_type("rules", "last_call")
_handle_at = record_view(_HANDLE)
_RULES = tuple(SIGNATURES)
_TO_MOVE, _LEGAL_MOVES, _PLAY, _IS_OVER, _UTILITY, _CHANCES, _KEY, _EVALUATE = (
    _RULES.index(name)
    for name in (
        "to_move",
        "legal_moves",
        "play",
        "is_over",
        "utility",
        "chances",
        "key",
        "evaluate",
    )
)
_explainers: dict[int, Callable[[], Callable[[str], str] | None]] = {}


class RulesType(types.Type):
    def __init__(self) -> None:
        super().__init__("plywise.rules")


RULES_TYPE = RulesType()


@register_model(RulesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, manager.lookup(types.int64).get_value_type())


class Handle:
    def __init__(self, rules: int, last_call: int) -> None:
        self._memory = np.array([(rules, last_call)], _HANDLE)
        self.address = address_of(self._memory)


def register(
    rules: int, last_call: int, explain: Callable[[], Callable[[str], str] | None]
) -> Handle:
    """`last_call` has room for a state and a move, which are copied there when a rule fails."""
    handle = Handle(rules, last_call)
    _explainers[handle.address] = explain
    weakref.finalize(handle, _explainers.pop, handle.address, None)
    return handle


class _FailedInNumba(RulesError):
    """Numba makes it as the error leaves compiled code, when Python can work out the cause."""

    def __init__(self, handle: Any, rule_number: int = 0) -> None:
        explain = _explainers[handle]() if isinstance(handle, int) else None
        super().__init__(explain(_RULES[rule_number]) if explain else handle)


@unbox(RulesType)  # type: ignore[untyped-decorator]
def _unbox(_: Any, thing: Any, c: Any) -> Any:
    handle = c.pyapi.object_getattr_string(thing, "_handle")
    address = c.pyapi.object_getattr_string(handle, "address")
    value = c.pyapi.long_as_longlong(address)
    c.pyapi.decref(address)
    c.pyapi.decref(handle)
    return NativeValue(value, is_error=c.pyapi.c_api_error())


@intrinsic  # type: ignore[untyped-decorator]
def _address(_: Any, rules: Any) -> Any:
    return types.int64(rules), lambda _, __, ___, values: values[0]


@inlined
def _context(rules: Any) -> Any:
    return context_at(_handle_at(_address(rules), 0).rules, 0)


@inlined
def _table(rules: Any) -> Any:
    return _handle_at(_address(rules), 0).rules


@inlined
def _row(array: Any, width: int) -> Any:
    if array.shape[-1] != width or (array.strides[-1] != WORD and width > 1):
        raise ValueError(
            "A state is a row of rules.state_words int64s, and a move of rules.move_words."
        )
    return np.int64(array.ctypes.data)


@inlined
def _state(rules: Any, state: Any) -> Any:
    return _row(state, _context(rules).state_size // WORD)


@inlined
def _ends_a_page(rules: Any, state: int) -> bool:
    """The rules may read a little past a state, and a user's array may have nothing there."""
    return bool((state + _context(rules).state_size - 1) % _PAGE + SLACK >= _PAGE)


@inlined
def _spare(rules: Any, number: int) -> Any:
    return _handle_at(_address(rules), 0).last_call + number * _context(rules).state_size


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _readable(rules: Any, state: Any) -> Any:
    address = _state(rules, state)
    if not _ends_a_page(rules, address):
        return address
    paths.copy_state(_context(rules), _spare(rules, 0), address)
    return _spare(rules, 0)


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _check(rules: Any, number: int, state: int, move: int, failed: bool) -> None:
    context = _context(rules)
    if context.fault or failed:
        kept = words(_handle_at(_address(rules), 0).last_call)
        state_words = context.state_size // WORD
        for word in range(state_words):
            kept[word] = words(state)[word]
        for word in range(context.move_words if move else 0):
            kept[state_words + word] = words(move)[word]
        raise _FailedInNumba(_address(rules), number)


@inlined
def _room(rules: Any, moves: Any) -> Any:
    if moves.strides[0] != _context(rules).move_words * WORD and len(moves) > 1:
        raise ValueError("The array for moves must be contiguous, with a row for each move.")
    return len(moves)


def _to_move(rules: Any, state: Any) -> Any:
    answer = rule.to_move(_table(rules), (_readable(rules, state),))
    _check(rules, _TO_MOVE, _state(rules, state), 0, False)
    return answer


def _is_over(rules: Any, state: Any) -> Any:
    answer = rule.is_over(_table(rules), (_readable(rules, state),))
    _check(rules, _IS_OVER, _state(rules, state), 0, False)
    return answer != 0


def _legal_moves(rules: Any, state: Any, moves: Any) -> Any:
    out = _row(moves, _context(rules).move_words)
    count = rule.legal_moves(_table(rules), (_readable(rules, state), out, _room(rules, moves)))
    _check(rules, _LEGAL_MOVES, _state(rules, state), 0, False)
    if count > len(moves):
        raise ValueError("The array for moves has fewer rows than there are legal moves.")
    return count


def _chances(rules: Any, state: Any, moves: Any, probabilities: Any) -> Any:
    _check(rules, _CHANCES, _state(rules, state), 0, _context(rules).chances_at == 0)
    out = _row(moves, _context(rules).move_words)
    room = min(_room(rules, moves), len(probabilities))
    count = rule.chances(
        _table(rules), (_state(rules, state), out, room, _row(probabilities, len(probabilities)))
    )
    _check(rules, _CHANCES, _state(rules, state), 0, False)
    if count > room:
        raise ValueError("The arrays for moves and probabilities are too short.")
    return count


def _play(rules: Any, state: Any, move: Any, child: Any) -> Any:
    parent, given = _state(rules, state), _row(move, _context(rules).move_words)
    if parent == _state(rules, child):
        raise ValueError("play() needs another row for the new state.")
    if _ends_a_page(rules, _state(rules, child)):
        rule.play(_table(rules), (_readable(rules, state), _spare(rules, 1), given))
        paths.copy_state(_context(rules), _state(rules, child), _spare(rules, 1))
    else:
        rule.play(_table(rules), (_readable(rules, state), _state(rules, child), given))
    _check(rules, _PLAY, parent, given, False)


@inlined
def _player(rules: Any, player: int) -> Any:
    if not 0 <= player < _context(rules).players:
        raise ValueError("There is no such player.")
    return np.int64(player)


def _utility(rules: Any, state: Any, player: Any) -> Any:
    answer = rule.utility(_table(rules), (_readable(rules, state), _player(rules, player)))
    _check(rules, _UTILITY, _state(rules, state), 0, False)
    return answer


def _evaluate(rules: Any, state: Any, player: Any) -> Any:
    _check(rules, _EVALUATE, _state(rules, state), 0, _context(rules).evaluate_at == 0)
    answer = rule.evaluate(_table(rules), (_readable(rules, state), _player(rules, player)))
    _check(rules, _EVALUATE, _state(rules, state), 0, False)
    return answer


def _key(rules: Any, state: Any) -> Any:
    _check(rules, _KEY, _state(rules, state), 0, _context(rules).key_at == 0)
    out = _handle_at(_address(rules), 0).last_call
    rule.key(_table(rules), (_readable(rules, state), out))
    _check(rules, _KEY, _state(rules, state), 0, False)
    return words(out)[0], words(out)[1]


def _is_array(kind: Any, ndim: int = 1, dtype: Any = types.int64) -> bool:
    return bool(isinstance(kind, types.Array) and kind.ndim == ndim and kind.dtype == dtype)


_METHODS: dict[Callable[..., Any], Callable[..., Any]] = {
    _to_move: lambda rules, state: _to_move if _is_array(state) else None,
    _is_over: lambda rules, state: _is_over if _is_array(state) else None,
    _key: lambda rules, state: _key if _is_array(state) else None,
    _utility: lambda rules, state, player: _utility if _is_array(state) else None,
    _evaluate: lambda rules, state, player: _evaluate if _is_array(state) else None,
    _legal_moves: lambda rules, state, moves: (
        _legal_moves if _is_array(state) and _is_array(moves, 2) else None
    ),
    _play: lambda rules, state, move, child: (
        _play if all(map(_is_array, (state, move, child))) else None
    ),
    _chances: lambda rules, state, moves, probabilities: (
        _chances
        if _is_array(state) and _is_array(moves, 2) and _is_array(probabilities, 1, types.float64)
        else None
    ),
}
for _method, _chooser in _METHODS.items():
    overload_method(
        RulesType,
        _method.__name__[1:],
        strict=False,
        jit_options={"forceinline": True, "_nrt": True},
    )(_chooser)
overload_attribute(RulesType, "players")(lambda rules: lambda rules: _context(rules).players)
overload_attribute(RulesType, "move_words")(lambda rules: lambda rules: _context(rules).move_words)
overload_attribute(RulesType, "state_words")(
    lambda rules: lambda rules: _context(rules).state_size // WORD
)
