"""The rules of one game at one setting: compiled once, widened when a guess fails, never wrong."""

from __future__ import annotations

import copy
import dis
import logging
import sys
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

from plywise.compiler.codegen.signals import (
    NO_INTS,
    CannotCompile,
    Cause,
    Guesses,
    Location,
    OutOfTime,
)
from plywise.compiler.interpreted import InterpretedTable
from plywise.compiler.profile import Profile
from plywise.compiler.program import NativeTable, Program
from plywise.compiler.store import Store
from plywise.compiler.verify import Disagreement, Verifier
from plywise.core import contract
from plywise.core.blame import where
from plywise.core.game import Game, Interpreted
from plywise.core.history import bare_copy
from plywise.core.values import Snapshot, attributes
from plywise.runtime import abi
from plywise.runtime.evaluation import Evaluation
from plywise.runtime.table import RuleFault, Table
from plywise.support import limits
from plywise.support.errors import (
    InterpretedWarning,
    LimitExceeded,
    PlywiseError,
    RulesError,
    Unsupported,
)
from plywise.support.limits import MAX_INT_BITS, MAX_SCRATCH_BYTES
from plywise.support.quiet import warns_of_interpreting

_VERIFIED_PLIES, _THOROUGH_EVERY = 400, 4
_MAX_COMPILATIONS = 40
_MAX_ROOMINESS = 8
_OVERFLOWS_BEFORE_WIDENING_ALL = 3
_SILENT_SECONDS = 1.0
_is_saying = ContextVar("is_saying", default=False)


class Rules:
    def __init__(
        self,
        game: Game,
        evaluation: Evaluation,
        roomy: bool = False,
        solving: bool = False,
        plain_rules: Callable[[], Rules] | None = None,
        is_stored: bool = False,
    ) -> None:
        """`roomy` is for callers that keep states, which compiling again would make void.

        `plain_rules` gives those with no evaluation, so that only what is added need be compiled.
        """
        game, self.roomy, self._plain_rules = bare_copy(game), roomy, plain_rules
        self._store = Store(game, evaluation, roomy, solving) if is_stored else None
        kept = self._store and self._store.load(self._store.name())
        self.profile = Profile(game, evaluation, solving, kept.findings if kept else None)
        sort_moves = self.profile.set_order.is_likely
        first = Guesses(roominess=1, spread=NO_INTS, interns=False) if roomy else Guesses()
        self.guesses = kept.guesses if kept else replace(first, sort_moves=sort_moves)
        self.program: Program | None = kept.program if kept else None
        self._has_learnt = False
        """Whether the profile has seen more than its own games."""
        self.refusal: CannotCompile | None = None
        """Why the rules run in CPython."""
        if isinstance(game, Interpreted):
            self.refusal = CannotCompile("it stands for a tree or for another library's game")
        self.disagreement: Disagreement | None = None
        self.compile_seconds = 0.0
        self.lock = threading.RLock()
        self._compilations = 0
        self._warned: set[str] = set()
        self._methods = _methods_of(type(game))
        self._settings = _settings_of(game)
        self._snapshots = {
            name: Snapshot(item) for name, item in attributes(self.profile.game).items()
        }
        self._last_program = self.program
        self._traits_at_opening = weakref.WeakKeyDictionary[Table, tuple[Any, ...]]()

    def is_current(self) -> bool:
        program = self._last_program
        is_all_native = self.program is not None and not self.program.refused
        return (
            self._methods == _methods_of(type(self.profile.game))
            and (not program or program.is_current())
            and (is_all_native or self.profile.has_same_constants())
        )

    def suits(self, game: Game) -> bool:
        program = self.program  # Another thread may drop it.
        if program is not None and not program.refused:
            return _settings_of(game) == self._settings and program.suits(game)
        return self.are_those_of(game) and (program is None or program.suits(game))

    def are_those_of(self, game: Game) -> bool:
        """Whether the position has the same constants, though it may need more room."""
        if type(game) is not type(self.profile.game) or _settings_of(game) != self._settings:
            return False
        if (program := self.program) is not None and not program.refused:
            return program.has_constants_of(game)
        return self.has_all_constants_of(game)

    def has_all_constants_of(self, game: Game) -> bool:
        """Even those that no compiled rule reads."""
        own, changing = attributes(game), self.profile.shapes
        return all(
            kept.matches(own.get(n)) for n, kept in self._snapshots.items() if n not in changing
        )

    def why_not_native(self, needed: Collection[str]) -> CannotCompile | None:
        """Compile if that is still to do, and say what keeps these rules from running natively."""
        with self.lock:
            if self.program is None and self.refusal is None:
                began = time.perf_counter()
                with _saying(f"Compiling the rules of {type(self.profile.game).__name__}."):
                    self._find_program()
                self.compile_seconds = time.perf_counter() - began
            if self.program is None:
                return self.refusal
            return next((why for rule, why in self.program.refused.items() if rule in needed), None)

    def open(
        self, game: Game, needed: Collection[str], weights: Sequence[float], native: Any
    ) -> Table:
        """A table that can hold this position, with the optional rules that an engine needs."""
        for rule, error in self.profile.errors.items():
            if rule in needed:
                raise error
        with self.lock:
            while native is not False:
                if why := self.why_not_native(needed):
                    self._fall_back(why, native)
                    break
                assert self.program is not None
                if self.program.suits(game):
                    self._tell_of_printing(self.program.first_print)
                    return NativeTable(self.program, weights)
                changes = self.profile.observer.changes
                self.profile.observe(game, tables_too=True)
                if self.profile.observer.changes == changes:
                    self.guesses.expect_other_values()
                self.program, self._has_learnt = None, True
            self.profile.watch_constants()
            table = InterpretedTable(self.profile, weights, self.guesses.sort_moves)
            self._traits_at_opening[table] = self._traits()
            return table

    def _tell_of_printing(self, place: Location | None) -> None:
        if place and str(place) not in self._warned:
            self._warned.add(str(place))
            message = "%s: compiled rules print nothing. To see it all, pass native=False."
            logging.getLogger("plywise").warning(message, place)

    def make_room_for(self, moves: Sequence[Any]) -> None:
        """The next table can hold these moves, which no profiled game has met."""
        with self.lock:
            self.profile.see_moves(list(moves))
            self.program, self._has_learnt = None, True

    def _fall_back(self, why: CannotCompile, native: Any) -> None:
        name = type(self.profile.game).__name__
        if native == "require":
            raise Unsupported(f"{name} does not compile. {why}")
        is_news = str(why) not in self._warned and not isinstance(self.profile.game, Interpreted)
        if is_news and warns_of_interpreting.get():
            self._warned.add(str(why))
            message = f"{name} runs interpreted, which is much slower. {why}"
            warnings.warn(message, InterpretedWarning, stacklevel=_callers_level())

    def _find_program(self) -> None:
        profile, store = self.profile, self._store
        learnt = (*profile.outline(), self.guesses) if self._has_learnt else ()
        name = store.name(*learnt) if store else None
        if store and self._compilations < _MAX_COMPILATIONS and (kept := store.load(name)):
            self._compilations += 1
            self.guesses = kept.guesses
            self.program = self._last_program = kept.program
            return
        self._compile(time.monotonic() + limits.MAX_COMPILE_SECONDS)
        if store and self.program is not None:
            store.save(name, profile, self.guesses, self.program)

    def _build(self, deadline: float) -> Program:
        from plywise.compiler import building

        self._compilations += 1
        if self._compilations > _MAX_COMPILATIONS:
            raise CannotCompile("its positions keep outgrowing the space given to them")
        if self._plain_rules and self._compilations == 1 and not self._has_learnt:
            plain = self._plain_rules()
            if refusal := plain.why_not_native(()):
                raise refusal
            if (base := plain.program) is not None:
                guesses = copy.deepcopy(plain.guesses)
                if program := building.extend(base, self.profile, guesses, deadline):
                    self.guesses = guesses
                    return program
        return building.build(self.profile, self.guesses, deadline)

    def _compile(self, deadline: float) -> None:
        while self.program is None and self.refusal is None:
            try:
                program = self._last_program = self._build(deadline)
            except OutOfTime:
                what = f"compiling it takes over {limits.MAX_COMPILE_SECONDS:g} s"
                self.refusal = CannotCompile(what, location=_place_of(self.profile.game, what))
            except CannotCompile as refusal:
                self.refusal = refusal.with_traceback(None)
                refusal.location = refusal.location or _place_of(self.profile.game, refusal.what)
            except PlywiseError:
                raise
            except Exception as error:  # The compiler's fault must not cost the user an answer.
                self.refusal = CannotCompile(
                    f"the compiler failed with {error!r}", "Please report this."
                )
                self.refusal.__cause__ = error
            else:
                self.verify(program, self.profile.lines, _VERIFIED_PLIES, _THOROUGH_EVERY)

    def verify(self, program: Program, lines: list[list[Any]], plies: int, every: int) -> None:
        """Keep the program if it agrees with CPython on these lines from the profiled position."""
        self.program, profile = None, self.profile
        verifier = Verifier(program, profile, self.guesses.sort_moves)
        try:
            for line in lines:
                if plies > 0:
                    verifier.follow(profile.fresh(), line, every)
                plies -= len(line) + 1
        except RuleFault as fault:
            if self._widen(program, fault, profile.game, program.addresses):
                self.verify(program, lines, _VERIFIED_PLIES, every)
        except Disagreement as difference:
            if (
                difference.in_order_only
                and "legal_moves" in program.set_readers
                and not self.guesses.sort_moves
            ):
                self.guesses.sort_moves = True
                return
            self.disagreement = difference
            self.refusal = CannotCompile(
                f"native and plain rules disagree: {difference} "
                f"{where(profile.game, difference.line)}",
                "\nDo the rules depend on the order of a set?" * bool(program.set_readers),
            )
        else:
            self.program = program

    def recover(self, table: Table, fault: RuleFault, game: Game, needed: Collection[str]) -> None:
        """Raise the user's error behind a fault, or else make the next table do better."""
        game = game if fault.start is None else fault.start
        if isinstance(table, InterpretedTable):
            table.raise_error(game, fault.line)
        with self.lock:
            self._has_learnt = True
            if isinstance(table, NativeTable):
                # Another thread may already have widened it.
                if fault.code == abi.Fault.ARENA_FULL and table.is_outgrown():
                    return
                if table.program is self.program and not self._widen(
                    table.program, fault, game, needed
                ):
                    self.program = None
                return
            before = self._traits_at_opening.get(table, self._traits())
            self.profile.replay(game, fault.line, needed)
            if self._traits() == before:
                raise RulesError(
                    f"The rules of {type(game).__name__} do not give the same answer twice "
                    f"{where(game, fault.line)}",
                    fault.line,
                )

    def kept_its_tables(self, table: Table, game: Game) -> bool:
        """False if interpreted rules changed a table that all positions shared: the run is void."""
        changed = table.changed_tables(game) if isinstance(table, InterpretedTable) else []
        with self.lock:
            for name in changed:
                self.profile.tables.pop(name, None)
                self._has_learnt = True
        return not changed

    def _traits(self) -> tuple[Any, ...]:
        payoffs = self.profile.payoffs
        return self.profile.has_chance, payoffs.total, payoffs.constant_sum

    def _widen(
        self, program: Program, fault: RuleFault, game: Game, needed: Collection[str]
    ) -> bool:
        """Learn from a fault. True if the same program can be tried again."""
        profile, guesses = self.profile, self.guesses
        if fault.code == abi.Fault.ARENA_FULL:
            if program.grow_arena():
                return True
            raise LimitExceeded(
                f"One call of the rules of {type(game).__name__} builds more than "
                f"{MAX_SCRATCH_BYTES >> 20} MB of lists, sets and dicts {where(game, fault.line)}\n"
                "Does a loop never end? If the rules are right, pass native=False."
            )
        changes, traits = profile.observer.changes, self._traits()
        profile.replay(game, fault.line, needed)
        learnt = profile.observer.changes != changes
        cause = program.causes.get(fault.code, Cause("too small"))
        if fault.code == abi.Fault.SURPRISE and self._traits() != traits:
            return bool(profile.has_chance == traits[0])
        if fault.code == abi.Fault.SURPRISE and not learnt:
            guesses.expect_other_values()
        if cause.kind == "outside":
            guesses.spread += 1
        elif cause.kind == "overflow":
            self._widen_integers(cause)
        elif cause not in guesses.reached and any(cause == each.cause for each in program.left_out):
            guesses.reached.add(cause)  # The next compilation says which rules that costs.
        elif cause.kind == "sharing" and not guesses.sharing:
            guesses.sharing = True
        elif cause.kind == "constant" and cause.detail:
            guesses.written.update(cause.detail)
        elif (
            cause.kind == "too small"
            and fault.code != abi.Fault.STOPPED
            and guesses.roominess < _MAX_ROOMINESS
        ):
            guesses.roominess += not learnt
        else:
            self.refusal = _refusal_for(cause, f"{where(game, fault.line)}")
            if cause.kind == "constant":  # Or each entry in a cache would be a reason to compile.
                self._last_program = None
        return False

    def _widen_integers(self, cause: Cause) -> None:
        site, bits = cause.detail
        guesses = self.guesses
        wider = {63: 64, 64: 127}.get(bits, 2 * (bits | 63) + 1)
        if bits >= MAX_INT_BITS:
            what = f"an integer needs more than {MAX_INT_BITS} bits"
            self.refusal = CannotCompile(
                what, "Mask it, or take it modulo a prime.", cause.location
            )
        guesses.int_bits[site] = min(wider, MAX_INT_BITS)
        if len(guesses.int_bits) > _OVERFLOWS_BEFORE_WIDENING_ALL:
            guesses.all_int_bits = max(guesses.int_bits.values())


@contextmanager
def _saying(message: str) -> Iterator[None]:
    """If the block takes long, and no block around it is already saying so."""
    timer = threading.Timer(_SILENT_SECONDS, logging.getLogger("plywise").warning, [message])
    timer.daemon = is_outermost = not _is_saying.get()
    before = _is_saying.set(True)
    if is_outermost:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
        _is_saying.reset(before)


def _refusal_for(cause: Cause, place: str) -> CannotCompile:
    detail: Any = cause.detail
    if cause.kind == "unsupported":
        return CannotCompile(detail[0], detail[1], cause.location)
    if cause.kind == "constant":
        what = (
            "an object that all positions share, in a global or "
            "class variable, is changed or stored"
        )
        return CannotCompile(
            what, "Keep all that changes in attributes of self, as copies.", cause.location
        )
    failure = detail.__name__ if cause.kind == "raise" else "a fault"
    return CannotCompile(
        f"native and plain rules disagree: only natively is there {failure} {place}"
    )


def _place_of(game: Game, complaint: str) -> Location | None:
    """Where the attribute that a complaint names is first set, or else where `play` starts."""
    name = complaint.partition(" ")[0].removeprefix("self.")
    codes = [method.__code__ for method in _methods_of(type(game))]
    for code in codes:
        for step in dis.get_instructions(code):
            if step.opname == "STORE_ATTR" and step.argval == name and step.positions:
                return Location(code.co_filename, step.positions.lineno or code.co_firstlineno)
    return next(
        (Location(c.co_filename, c.co_firstlineno) for c in codes if c.co_name == "play"), None
    )


def _methods_of(cls: type) -> list[Any]:
    return [
        member
        for base in cls.__mro__
        for member in vars(base).values()
        if hasattr(member, "__code__")
    ]


def _settings_of(game: Game) -> tuple[Any, ...]:
    """What engines read of a game, and compiled rules need not."""
    names = ("repetition", "repetition_count", "draw_utility", "utility_bounds", "utility_sum")
    return contract.player_count(game), *(getattr(game, name) for name in names)


def _callers_level() -> int:
    """The stack level of the first code outside Plywise, for a warning to point at."""
    package, level, frame = str(Path(__file__).parent.parent), 1, sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(package):
        level, frame = level + 1, frame.f_back
    return level
