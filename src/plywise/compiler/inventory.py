"""All that compiling some rules could read, as a digest and as a list of the objects met.

Two processes with the same digest have lists that correspond, so a stored program can name an
object by its place in the list. Unlike `core.reach`, which forgives what does not change a game,
this is exact: any difference is another digest, and costs only a compilation.
"""

from __future__ import annotations

import enum
import hashlib
import opcode
import types
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from plywise.compiler.codegen.origins import is_third_party
from plywise.core.game import Game
from plywise.core.reach import cells_of, functions_in, imported_by, names_in, order_of
from plywise.core.values import SCALARS, Shared, attributes, is_atom, is_plain_object
from plywise.runtime.codec import flavour_of

_MOST_FUNCTIONS = 3000
_GAMES_OWN = ("plywise.games.", "plywise.poker.")
_NOT_RULES = {
    *("__init__", "__post_init__", "__new__", "__init_subclass__", "__str__", "__repr__", "view"),
    *("specialist", "train_specialist", "resample", "move_name", "parse_move", "announce"),
}
"""Methods of a game that matter only if a rule mentions them."""
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__module__", "__slotnames__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "_value2member_map_"),
}
_CODE_PARTS = (
    *("co_code", "co_names", "co_varnames", "co_freevars", "co_argcount", "co_posonlyargcount"),
    *("co_kwonlyargcount", "co_flags", "co_exceptiontable", "co_filename", "co_firstlineno"),
    "co_linetable",
)
_IMPORT = opcode.opmap["IMPORT_NAME"]


class TooMuch(Exception):
    """The rules reach so much code that listing it would take longer than compiling."""


def is_followed(thing: Any) -> bool:
    """Whether a function's or a module's globals are. Plywise's own go with its version."""
    name = str(getattr(thing, "__globals__", vars(thing)).get("__name__"))
    is_internal = name.partition(".")[0] == "plywise" and not name.startswith(_GAMES_OWN)
    return not is_internal and not is_third_party(thing)


class Inventory:
    def __init__(self, *roots: Any, beyond: Inventory | None = None) -> None:
        """What is in the inventory `beyond` is only named."""
        self.things: list[Any] = list(beyond.things) if beyond else []
        self.numbers: dict[int, int] = dict(beyond.numbers) if beyond else {}
        self.opaque: set[int] = set()
        """The ids of objects whose contents could not be read."""
        self.names = {name for name in dir(Game) if name not in _NOT_RULES}
        """Every attribute and global that the functions mention."""
        self._hash, self._functions = hashlib.sha256(), 0
        self._unmentioned: list[tuple[Any, dict[str, Any]]] = []
        waiting = list(roots)
        while waiting:
            while waiting:
                waiting += self._visit(waiting.pop())
            waiting = self._now_mentioned()
        self.digest = self._hash.hexdigest()

    def _note(self, *label: object) -> None:
        self._hash.update(ascii(label).encode())

    def _visit(self, thing: Any) -> list[Any]:
        if type(thing) in SCALARS:
            self._note(hex(thing) if type(thing) is int else (thing,))
            return []
        if id(thing) in self.numbers:
            self._note("again", self.numbers[id(thing)])
            return []
        self.numbers[id(thing)] = len(self.things)
        self.things.append(thing)
        inside = list(self._contents(thing))
        self._note(type(thing).__name__, len(inside))
        return inside

    def _now_mentioned(self) -> list[Any]:
        """Of modules and games, only the members that some code names are followed."""
        found = []
        for owner, members in self._unmentioned:
            for name in sorted(members.keys() & self.names):
                self._note(self.numbers[id(owner)], name)
                found.append(members.pop(name))
        return found

    def _contents(self, thing: Any) -> Iterable[Any]:
        cls = type(thing)
        if cls in (list, tuple):
            return self._items(thing)
        if cls in (set, frozenset):
            is_text = all(type(item) is str for item in thing)
            return self._items(sorted(thing, key=None if is_text else order_of))
        if cls in (dict, defaultdict, types.MappingProxyType):
            return [list(thing), list(thing.values()), flavour_of(thing)]
        if cls is deque:
            return [list(thing), thing.maxlen]
        if cls is np.ndarray and not thing.dtype.hasobject:
            self._note(thing.dtype, thing.shape, thing.strides, thing.flags.writeable)
            self._hash.update(thing.tobytes())
            return []
        if cls is types.CodeType:
            self._note(*(getattr(thing, part) for part in _CODE_PARTS))
            return thing.co_consts  # type: ignore[no-any-return]
        if cls is types.FunctionType:
            return self._function(thing)
        if isinstance(thing, type):
            return self._class(thing)
        if isinstance(thing, types.ModuleType):
            self._note(thing.__name__)
            self._unmentioned += [(thing, dict(vars(thing)))] if is_followed(thing) else []
            return []
        return [cls, *self._instance(thing)]

    def _items(self, items: Sequence[Any]) -> Sequence[Any]:
        if len(items) > 8 and SCALARS.issuperset(map(type, items)):
            self._note(items)
            return []
        return items

    def _function(self, function: types.FunctionType) -> list[Any]:
        self._functions += 1
        if self._functions > _MOST_FUNCTIONS:
            raise TooMuch
        own = [function.__defaults__, function.__kwdefaults__, cells_of(function), vars(function)]
        if is_third_party(function):
            self._note(function.__module__, function.__qualname__)
            return own
        code = function.__code__
        self.names |= (names := names_in(code))
        if not is_followed(function):
            return [code, *own]
        namespace = function.__globals__
        imported = imported_by(code) if _IMPORT in code.co_code[::2] else []
        return [code, *own, *imported, {n: namespace[n] for n in sorted(names & namespace.keys())}]

    def _class(self, cls: type) -> list[Any]:
        self._note(cls.__qualname__)
        if is_third_party(cls):
            self._note(cls.__module__)
            return []
        members = {name: each for name, each in vars(cls).items() if name not in _BOOKKEEPING}
        self._note(sorted(members))
        if issubclass(cls, Game) or cls in Game.__mro__:
            methods = {
                name: members.pop(name) for name in list(members) if functions_in(members[name])
            }
            self.names |= {name for name in methods if name[:2] == "__"} - _NOT_RULES
            self._unmentioned.append((cls, methods))
        return [type(cls), cls.__bases__, members]

    def _instance(self, thing: Any) -> list[Any]:
        if isinstance(thing, enum.Enum | Shared) or is_plain_object(thing):
            return [attributes(thing)]
        if isinstance(thing, types.MethodType):
            return [thing.__func__, thing.__self__]
        if isinstance(thing, types.MemberDescriptorType | types.GetSetDescriptorType):
            return [thing.__name__]
        if isinstance(thing, property | staticmethod | classmethod) or hasattr(thing, "cache_info"):
            return [getattr(thing, name, None) for name in ("fget", "fset", "__wrapped__")]
        if type(thing) is object:
            return []
        try:
            recipe = thing.__reduce_ex__(4)
        except Exception:
            self.opaque |= set() if is_atom(thing) else {id(thing)}
            return []
        parts = [recipe] if isinstance(recipe, str) else recipe
        return [list(part) if hasattr(part, "__next__") else part for part in parts]
