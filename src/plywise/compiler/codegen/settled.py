"""The types that a program's state came to, kept so that more rules can be compiled to fit it."""

from __future__ import annotations

import io
import pickle
from typing import Any

from plywise.compiler import shapes
from plywise.compiler.codegen import domains, lattice, layouts, types
from plywise.compiler.codegen.planning import Planner
from plywise.compiler.codegen.unit import Instance, Unit

_COPIED = {module.__name__ for module in (shapes, domains, lattice, types)}
_PLAIN = (dict, list, set, frozenset, tuple, range, str, int, bool, type(None))
_SYMBOLS, _READER, _LAYOUT = "symbols", "reader", "layout"


class _Gone:
    """In place of the earlier compilation's functions, and of its symbols that are in no state."""

    stale = False


class _Saver(pickle.Pickler):
    """Copies the compiler's own objects. The user's are set aside, to stay themselves."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.set_aside: list[Any] = []
        self.symbols: set[int] = set()

    def persistent_id(self, thing: Any) -> int | str | None:
        if isinstance(thing, lattice.Symbols | Instance | layouts.Layout):
            is_reader = isinstance(thing, Instance)
            return (
                _READER if is_reader else _LAYOUT if isinstance(thing, layouts.Layout) else _SYMBOLS
            )
        if isinstance(thing, types.Symbol):
            self.symbols |= thing.members
        if isinstance(thing, types.Lazy):
            raise pickle.PicklingError
        owner = thing if isinstance(thing, type) else type(thing)
        if type(thing) in _PLAIN or owner.__module__ in _COPIED:
            return None
        self.set_aside.append(thing)
        return len(self.set_aside) - 1


def save(unit: Unit, planner: Planner) -> tuple[bytes, list[Any], dict[int, Any]] | None:
    saver = _Saver(file := io.BytesIO())
    try:
        seen = dict(planner.heaps), planner.shapes, planner.move_shape
        saver.dump((unit.state, unit.move, unit.choice, unit.domains, seen))
    except (pickle.PicklingError, RecursionError):
        return None
    symbols = {number: unit.symbols.objects[number] for number in sorted(saver.symbols)}
    return file.getvalue(), saver.set_aside, symbols


def restore(unit: Unit, planner: Planner, saved: tuple[bytes, list[Any], dict[int, Any]]) -> None:
    data, set_aside, symbols = saved
    for number in range(len(unit.symbols.objects), max(symbols, default=0) + 1):
        unit.symbols.number(symbols[number] if number in symbols else _Gone())
    given: dict[Any, Any] = {_SYMBOLS: unit.symbols, _READER: _Gone(), _LAYOUT: None}

    class Reader(pickle.Unpickler):
        def persistent_load(self, name: Any) -> Any:
            return given[name] if name in given else set_aside[name]

    unit.state, unit.move, unit.choice, unit.given_domains, seen = Reader(io.BytesIO(data)).load()
    heaps, planner.shapes, planner.move_shape = seen
    planner.heaps.update(heaps)
