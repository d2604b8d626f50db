"""The rules table for a game that runs in CPython. The engines cannot tell the difference.

A state is a handle: the address that it was written to. Writing there again releases the position.
"""

from __future__ import annotations

import ctypes
import hashlib
import marshal
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from plywise.compiler.profile import Profile
from plywise.core import contract, drawing, hooks, knowledge
from plywise.core.blame import blame
from plywise.core.draws import Draw
from plywise.core.game import CHOSEN, Game, Simultaneous, defines
from plywise.core.history import repetition_digest
from plywise.core.inheritance import key_of
from plywise.core.values import attributes, clone, digest, freeze, tables_equal
from plywise.runtime import abi
from plywise.runtime.table import PROTOTYPES, Table, Words, address_of
from plywise.support.errors import LimitExceeded
from plywise.support.interrupting import raise_in
from plywise.support.limits import RANDOM_BITS

_MOVES_REMEMBERED = 1 << 21
_PLAIN = frozenset({int, str})
"""Two of these are equal only if they are the same move. `True == 1` is not."""
_MOST_INTERRUPTS = 3
"""How many calls of `interrupt` one call of a rule may outlast."""
_word_at = ctypes.c_int64.from_address


class _Interrupt(BaseException):
    """Raised inside a rule that does not return after the stop flag is set."""


class InterpretedTable(Table):
    native = False

    def __init__(self, profile: Profile, weights: Sequence[float], sort_moves: bool) -> None:
        self._error: BaseException | None = None
        self._profile, self._sort_moves = profile, sort_moves
        self._games: dict[int, Any] = {}
        self._moves: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self._tables: dict[str, Any] = {}
        self._shared: dict[int, Any] = {}
        self._calls = self._stuck = self._last_call = 0
        self._in_rule = False
        game = profile.game
        wanted = {
            "evaluate": profile.evaluation.is_in_the_rules,
            "inputs": profile.evaluation.inputs is not None,
            "input_masks": False,
            "observe": defines(game, "observe"),
            "is_drawing": isinstance(game, drawing.Drawing),
            "is_mid_round": isinstance(game, Simultaneous),
        }
        wanted |= {rule: rule in profile.hooks for rule in abi.OPTIONAL}
        rules = [rule for rule in abi.SIGNATURES if wanted.get(rule, True)]
        self._callbacks = {rule: PROTOTYPES[rule](_guarded(self, rule)) for rule in rules}
        addresses = {
            rule: ctypes.cast(f, ctypes.c_void_p).value or 0 for rule, f in self._callbacks.items()
        }
        super().__init__(addresses, abi.WORD, 1, profile.players, weights)

    def write_state(self, game: Game, state: Words) -> None:
        own = attributes(game)
        # Large tables are copied once, shared by all positions, and checked by `changed_tables`.
        for name in self._profile.tables.keys() & own.keys() - self._tables.keys():
            table = self._tables[name] = clone(own[name])
            self._shared[id(table)] = table
        state[0] = address_of(state)
        self._games[address_of(state)] = clone(
            game, {id(own[n]): t for n, t in self._tables.items()}
        )

    def raise_error(self, start: Game, line: Sequence[Any]) -> None:
        """Raise what a rule raised at the end of this line, if one did."""
        error, self._error = self._error, None
        if isinstance(error, Exception):
            blamed = blame(error, start, line)
            raise blamed from (None if blamed is error else error)
        if error is not None:
            raise error

    def changed_tables(self, game: Game) -> list[str]:
        own = attributes(game)
        return [name for name, table in self._tables.items() if not tables_equal(table, own[name])]

    def read_state(self, state: Words) -> Game:
        game: Game = clone(self._games[int(state[0])])
        return game

    def _number(self, move: Any) -> int:
        kind = type(move)
        is_plain = kind in _PLAIN or (kind is tuple and _PLAIN.issuperset(map(type, move)))
        key = move if is_plain else (kind, repr(move), repr(freeze(move)))
        number = self._numbers.get(key)
        if number is None:
            if len(self._moves) >= _MOVES_REMEMBERED:
                raise LimitExceeded(
                    f"An interpreted game has over {_MOVES_REMEMBERED:,} different moves."
                )
            number = self._numbers[key] = len(self._moves)
            self._moves.append(move)
        return number

    def write_move(self, move: Any) -> Words:
        return np.array([self._number(move)], np.int64)

    def read_move(self, words: Words) -> Any:
        return self._moves[words[0]]

    def interrupt(self, thread: int) -> None:
        self._stuck = self._stuck + 1 if self._in_rule and self._calls == self._last_call else 0
        self._last_call = self._calls
        if self._stuck >= _MOST_INTERRUPTS:
            self.context["fault"] = abi.Fault.STOPPED
            raise_in(thread, _Interrupt)

    def _game(self, state: int) -> Any:
        return self._games[_word_at(state).value]

    def _put_moves(self, moves: Sequence[Any], out: int, room: int) -> int:
        if len(moves) <= room:
            (ctypes.c_int64 * len(moves)).from_address(out)[:] = list(map(self._number, moves))
        return len(moves)

    def _to_move(self, state: int) -> int:
        return contract.mover(self._game(state), self.players)

    def _legal_moves(self, state: int, out: int, room: int) -> int:
        moves = contract.moves_of(self._game(state))
        return self._put_moves(
            contract.sorted_moves(moves) if self._sort_moves else moves, out, room
        )

    def _child(self, parent: int, state: int) -> Any:
        if parent == state == _word_at(state).value:
            return self._games[state]
        game = self._games[state] = clone(self._game(parent), self._shared.copy())
        _word_at(state).value = state
        return game

    def _hook(self, state: int, *more: int, name: str) -> Any:
        hook = hooks.HOOKS[name]
        game = self._child(state, more[0]) if hook.changes_position else self._game(state)
        if hook.gives_moves:
            return self._put_moves(hooks.ask(game, name), *more)
        if hook.takes == "move":
            return hooks.ask(game, name, self._moves[_word_at(more[-1]).value])
        return hooks.ask(game, name, *more[hook.changes_position :])

    def _play(self, parent: int, state: int, move: int) -> int:
        game, given = self._child(parent, state), self._moves[_word_at(move).value]
        given, context = given if type(given) in _PLAIN else clone(given), self.context
        if self.has("is_drawing") and (context["dice"] or context["odds"]):
            context["outcomes"] = move
            context["given"] = (context["more"] + 1) * drawing.is_drawing(game)
            drawing.advance(game, given, self._next_outcome, may_stop=not context["dice"])
        else:
            contract.make_move(game, given)
        return 0

    def _next_outcome(self, draw: Draw) -> int | None:
        """As `prelude/draws.py` finds it."""
        context = self.context
        if context["given"]:
            outcome = self._moves[_word_at(int(context["outcomes"])).value]
            if at := int(context["odds"]):
                odds = next((p for each, p in draw.chances if each == outcome), 0.0)
                ctypes.c_double.from_address(at).value, context["odds"] = odds, at + abi.WORD
                if not odds:
                    return None
            context["outcomes"], context["given"] = (
                context["outcomes"] + abi.WORD,
                context["given"] - 1,
            )
            return draw.place_of(outcome)
        if not context["dice"]:
            return None
        word = ctypes.c_uint64.from_address(int(context["dice"]))
        word.value = word.value * abi.RANDOM_MULTIPLIER + abi.RANDOM_INCREMENT
        place = draw.at_random(word.value >> 64 - RANDOM_BITS)
        _word_at(int(context["log"])).value = self._number(clone(draw.outcomes[place]))
        context["log"] += abi.WORD
        return place

    def _is_drawing(self, state: int) -> int:
        return int(drawing.is_drawing(self._game(state)))

    def _is_mid_round(self, state: int) -> int:
        return int(bool(getattr(self._game(state), CHOSEN)))

    def _is_over(self, state: int) -> int:
        game = self._game(state)
        return int(
            bool(game.is_over())
            if type(game).is_over is not Game.is_over
            else not contract.moves_of(game)
        )

    def _utility(self, state: int, player: int) -> float:
        return contract.number(self._game(state).utility(player), "utility")

    def _chances(self, state: int, out: int, room: int, odds: int) -> int:
        pairs = contract.chances_of(self._game(state))
        if len(pairs) <= room:
            (ctypes.c_double * len(pairs)).from_address(odds)[:] = [chance for _, chance in pairs]
        return self._put_moves([move for move, _ in pairs], out, room)

    def _key(self, state: int, out: int) -> int:
        game = self._game(state)
        if type(game).key is not Game.key and defines(game, "key"):
            value, ordered = key_of(game), False
        else:
            own = attributes(game)
            value = [(n, item) for n, item in own.items() if id(item) not in self._shared]
            ordered = True
        return _put_key(value, ordered, out)

    def _observe(self, state: int, player: int, out: int) -> int:
        ctypes.memmove(out, digest(type(game := self._game(state)).observe(game, player)), 16)
        return 0

    def _canonical_key(self, state: int, out: int) -> int:
        game = self._game(state)
        return _put_key(type(game).canonical_key(game), False, out)

    def _repetition_key(self, state: int, out: int) -> int:
        ctypes.memmove(out, repetition_digest(self._game(state)), 16)
        return 0

    def _evaluate(self, state: int, player: int) -> float:
        evaluation, names = self._profile.evaluation, self._profile.feature_names
        weights = (
            (ctypes.c_double * len(names)).from_address(int(self.context["weights"]))[:]
            if evaluation.weighted
            else ()
        )
        return evaluation.estimate(self._game(state), player, names, weights)

    def _inputs(self, state: int, player: int, out: int) -> int:
        values = self._profile.inputs_of(self._game(state), player)
        found = np.empty(np.count_nonzero(values), abi.INPUT)
        found["index"], found["amount"] = np.flatnonzero(values), values[values != 0]
        ctypes.memmove(out, address_of(found), found.nbytes)
        return len(found)

    def _playout_move(self, state: int, out: int, random: int) -> int:
        if self._is_over(state):
            return 0
        game = self._game(state)
        move = None if self._to_move(state) < 0 else type(game).playout_move(game, random)
        return abi.AT_RANDOM if move is None else self._put_moves([move], out, 1)

    def _value_bounds(self, state: int, out: int) -> int:
        if self._is_over(state):
            return abi.OVER
        low, high = knowledge.value_bounds(self._game(state))
        (ctypes.c_double * 4).from_address(out)[:] = [*low, *high]
        return self._to_move(state)


def _put_key(value: Any, ordered: bool, out: int) -> int:
    try:  # Much the quickest way for plain data. Version 2 ignores which objects are shared.
        key = hashlib.blake2b(marshal.dumps(value, 2), digest_size=16).digest()
    except ValueError:
        key = digest(value, ordered)
    ctypes.memmove(out, key, len(key))
    return 0


def _guarded(owner: InterpretedTable, rule: str) -> Callable[..., Any]:
    """An exception must not cross into the engine: it becomes a fault."""
    is_hook = rule in hooks.HOOKS
    method = (
        partial(InterpretedTable._hook, name=rule)
        if is_hook
        else getattr(InterpretedTable, f"_{rule}")
    )
    find_table = weakref.ref(
        owner
    )  # Without a cycle, positions are freed as soon as a search ends.

    def callback(_: int, *arguments: int) -> Any:
        table: Any = find_table()
        try:
            table._calls += 1
            table._in_rule = True
            answer = method(table, *arguments)
            table._in_rule = False
        except BaseException as error:
            table._in_rule = False
            if not isinstance(error, _Interrupt):
                table._error, table.context["fault"] = error, abi.Fault.RAISED
            return 0
        return answer

    return callback
