"""All that some code can read: its functions, and the variables outside any position."""

from __future__ import annotations

import ast
import dis
import enum
import functools
import glob
import hashlib
import importlib.util
import linecache
import os
import random
import re
import sys
import types
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from plywise.core.game import Game
from plywise.core.values import SCALARS, attributes, is_array, is_numpy_scalar, is_plain_object
from plywise.support.quiet import quietly
from plywise.support.sources import is_users

RULES = (
    *("to_move", "legal_moves", "play", "is_over", "utility", "chances", "observe"),
    *("key", "repetition_key", "canonical_key", "value_bounds", "sufficient_moves"),
    *("endgame_count", "endgame_index", "set_endgame", "players", "repetition"),
    *("repetition_count", "draw_utility"),
)
"""The members of `Game` on which a proof depends."""
MUTATORS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popleft"}
    | {"popitem", "remove", "reverse", "rotate", "setdefault", "sort", "update"}
)
_BY_COMPUTED_NAME = {"getattr", "globals", "vars", "eval", "attrgetter", "methodcaller"}
_NEVER_RUN_BY_RULES = {"__init__", "__post_init__", "__new__", "__str__", "__repr__"}
_FILE_NAME = re.compile(r"\A[^\0\n]{0,999}[./\\][^\0\n]{1,250}\Z")
_READING = {"open", "read", "read_text", "read_bytes", "load", "loadtxt", "genfromtxt", "read_csv"}
_WRITING = {"write", "write_text", "write_bytes", "dump", "a", "w", "ab", "wb"}
_PART_OF_A_PATH = re.compile(r"[^\0\n]{1,999}")
_OWN_GENERATORS = {"Random", "RandomState", "default_rng", "seed"}
_DRAWING, _CLOCKS = (
    "getrandbits|randbits|randint|randrange|integers",
    "time|perf_counter|monotonic|now",
)
_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD")
_STORES = ("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR")
_WRAPPED = ("fget", "fset", "__func__", "__wrapped__", "py_func", "func")


class Variable(NamedTuple):
    """A global, or an attribute of a class."""

    owner: Any
    """The globals of a module, or a class."""
    name: str

    def read(self) -> Any:
        return (vars(self.owner) if isinstance(self.owner, type) else self.owner).get(self.name)

    def __str__(self) -> str:
        return f"{self.owner.__name__}.{self.name}" if isinstance(self.owner, type) else self.name


def codes_in(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def _steps_in(code: types.CodeType) -> Iterator[dis.Instruction]:
    return (step for each in codes_in(code) for step in dis.get_instructions(each))


@functools.lru_cache(maxsize=4096)
def names_in(code: types.CodeType) -> frozenset[str]:
    return frozenset(name for each in codes_in(code) for name in each.co_names)


def texts_in(code: types.CodeType) -> list[str]:
    return [text for each in codes_in(code) for text in each.co_consts if isinstance(text, str)]


def functions_in(member: Any) -> list[types.FunctionType]:
    """A function itself, or those behind a property, a decorator or the like."""
    if type(member) in SCALARS or isinstance(member, type | types.ModuleType):
        return []
    inner = (getattr(member, name, None) for name in _WRAPPED if callable(member) or _binds(member))
    own = [member] if isinstance(member, types.FunctionType) else []
    return own + [each for each in inner if isinstance(each, types.FunctionType)]


def _binds(member: Any) -> bool:
    return hasattr(type(member), "__get__")


def cells_of(function: types.FunctionType) -> dict[str, Any]:
    """The variables of enclosing functions that have a value."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}


class Uses(NamedTuple):
    written: frozenset[str]
    """What is changed for all to see, as in `seen.add(x)`, `memo[x] = y` or `Cls.n += 1`."""
    read: frozenset[str]
    """What is read for some other purpose than to be changed."""
    stored: frozenset[str]
    """The attributes that are assigned."""


@functools.lru_cache(maxsize=4096)
def uses_in(code: types.CodeType) -> Uses:
    chains = defaultdict[Any, list[dis.Instruction]](list)
    for step in _steps_in(code):
        at = step.positions or dis.Positions()
        chains[at.lineno, at.col_offset].append(step)  # The parts of `a.b[c]` start alike.
    written, read = set[str](), set[str]()
    for chain in chains.values():
        names = [step.argval for step in chain if step.opname in _LOADS]
        stored = {step.opname: step.argval for step in chain if step.opname in _STORES}
        if MUTATORS.intersection(names[1:]) or stored.keys() & {"STORE_SUBSCR", "DELETE_SUBSCR"}:
            written.update(names)
        if "STORE_GLOBAL" in stored or (stored and chain[0].opname == "LOAD_GLOBAL"):
            written.update(filter(None, stored.values()))
        if not stored and not {"add", "append", "extend"}.intersection(names):
            read.update(names)
    steps = (step for chain in chains.values() for step in chain)
    assigned = frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")
    return Uses(frozenset(written), frozenset(read), assigned)


@functools.lru_cache(maxsize=4096)
def _gist(code: types.CodeType) -> str:
    """What it does, with no trace of comments, docstrings, its file or its lines."""
    steps = [
        (step.opname, _gist(given) if isinstance(given, types.CodeType) else order_of(given))
        for step in dis.get_instructions(code)
        for given in [code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval]
    ]
    return hashlib.sha256(ascii((code.co_varnames, steps)).encode()).hexdigest()


def order_of(value: Any) -> str:
    """Sorts the members of a set alike in every process."""
    if isinstance(value, tuple | frozenset):
        parts = list(map(order_of, value))
        return str(parts if isinstance(value, tuple) else sorted(parts))
    if is_plain_object(value):
        return str([order_of(each) for each in attributes(value).values() if type(each) in SCALARS])
    if type(value) in SCALARS or isinstance(value, enum.Enum) or is_numpy_scalar(value):
        return hex(value) if type(value) is int else repr(value)
    return str(getattr(value, "__qualname__", type(value).__name__))


def file_digest(path: Any) -> str:
    """Of the file that a value names, if it names one."""
    if not isinstance(path, str | PurePath) or not _FILE_NAME.search(str(path)):
        return ""
    if not os.path.isfile(whole := os.path.expanduser(path)):
        return ""
    try:
        with open(whole, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


class Reach:
    """Follows names from some values through the user's code, and the methods of any game.

    Of a game's class it takes the `members` given and whatever those mention, or else all.
    """

    def __init__(self, *roots: Any, members: Iterable[str] | None = None) -> None:
        self.functions: list[types.FunctionType] = []
        self.variables: list[Variable] = []
        self.names = set(members or ())
        """Every attribute and global that the functions mention."""
        self.own_names: set[str] = set()
        """Those that the user's own functions do."""
        self._roots, self._takes_all = roots, members is None
        self._packages = {
            base.__module__.partition(".")[0]
            for root in roots
            for base in (root if isinstance(root, type) else type(root)).__mro__
            if issubclass(base, Game)
        } - {"plywise"}
        self._seen: dict[Any, Any] = {}
        self._spaces: list[Any] = []
        waiting = list(roots)
        while waiting:
            while waiting:
                waiting += self._visit(waiting.pop())
            waiting = self._members_mentioned()

    def is_own(self, thing: Any) -> bool:
        """Whether a function, class or module is the user's. Their game may be an installed one."""
        is_module = isinstance(thing, types.ModuleType)
        name = str(thing.__name__ if is_module else thing.__module__)
        if isinstance(thing, types.FunctionType):  # A decorator's wrapper borrows `__module__`.
            name, path = str(thing.__globals__.get("__name__")), thing.__code__.co_filename
            if path.startswith("<") and name.partition(".")[0] == "plywise":
                return False
        else:
            module = thing if is_module else sys.modules.get(name)
            path = getattr(module, "__file__", None) or next(
                iter(getattr(module, "__path__", ())), ""
            )
        package = name.partition(".")[0]
        if package in self._packages or package == "plywise" or package in sys.builtin_module_names:
            return package in self._packages
        return _is_users(path) and not path.startswith("<frozen")

    def holds(self, value: object) -> bool:
        return id(value) in self._seen

    def _note(self, owner: Any, name: str) -> list[Any]:
        if (id(owner), name) in self._seen or name == "__file__":
            return []
        self._seen[id(owner), name] = owner
        self.variables.append(variable := Variable(owner, name))
        return [variable.read()]

    def _follow(self, function: types.FunctionType) -> None:
        self.functions.append(function)
        mentioned = names_in(function.__code__)
        self.names |= mentioned - ({"__init__"} if function.__name__ == "__init__" else set())

    def _visit(self, value: Any) -> list[Any]:
        if type(value) in SCALARS or id(value) in self._seen:
            return []
        self._seen[id(value)] = value
        found = list(self._contents(value)[1])
        if isinstance(value, types.FunctionType) and self.is_own(value):
            self._follow(value)
            self.own_names |= (names := names_in(value.__code__))
            for name in sorted(names & value.__globals__.keys()):
                found += self._note(value.__globals__, name)
            found += imported_by(value.__code__)
        elif isinstance(value, type) and value is not Game:
            self._spaces += [value] * (self.is_own(value) or issubclass(value, Game))
        elif isinstance(value, types.ModuleType) and self.is_own(value):
            self._spaces.append(value)
        return found

    def _members_mentioned(self) -> list[Any]:
        count, found = None, []
        while count != len(self.names):
            count, by_any_name = len(self.names), bool(self.own_names & _BY_COMPUTED_NAME)
            for space in self._spaces:
                is_class = isinstance(space, type)
                takes_all = is_class and (self._takes_all or not issubclass(space, Game))
                for name, member in list(vars(space).items()):
                    is_wanted = takes_all or by_any_name or name in self.names
                    if name.startswith(("__", "_abc_")) or (
                        name[0] == name[-1] == "_" and is_class
                    ):
                        is_implied = is_class and name not in _NEVER_RUN_BY_RULES
                        is_wanted = bool(functions_in(member)) and (is_wanted or is_implied)
                    if (
                        is_wanted
                        and (id(owner := space if is_class else vars(space)), name)
                        not in self._seen
                    ):
                        found += self._note(owner, name)
                        for function in functions_in(member) if is_class else ():
                            if not self.is_own(function) and issubclass(space, Game):
                                self._follow(function)
        return found

    def _contents(self, value: Any) -> tuple[str, Iterable[Any]]:
        """A label that is the same in any process, and the values inside."""
        kind = type(value)
        if kind in SCALARS or is_numpy_scalar(value):
            return order_of(value), ()
        if isinstance(value, enum.Enum):
            return value._name_ or "", (kind, value._value_)
        if isinstance(value, Mapping):
            keys = sorted(value, key=order_of)
            return "dict", [keys, [value[key] for key in keys]]
        if isinstance(value, list | tuple | deque | bytearray | set | frozenset):
            items = sorted(value, key=order_of) if isinstance(value, set | frozenset) else value
            if SCALARS.issuperset(map(type, items)):
                return f"{kind.__name__} {list(map(order_of, items))}", (kind,)
            return kind.__name__, (kind, *items)
        if is_array(value) and not value.dtype.hasobject:
            return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}", ()
        if isinstance(value, types.ModuleType):
            return "module" if self.is_own(value) else value.__name__, ()
        if isinstance(value, type):
            return value.__qualname__, value.__bases__ if issubclass(value, Game) or self.is_own(
                value
            ) else ()
        if isinstance(value, types.FunctionType) and self.is_own(value):
            written = uses_in(value.__code__).written
            cells = {name: each for name, each in cells_of(value).items() if name not in written}
            return _gist(value.__code__), (cells, value.__defaults__, value.__kwdefaults__)
        if isinstance(value, functools.partial):
            return "partial", (value.func, value.args, value.keywords)
        if isinstance(value, types.MethodType):
            return "method", (value.__func__, value.__self__)
        if inner := [each for each in functions_in(value) if each is not value]:
            return kind.__name__, inner
        if isinstance(value, PurePath):
            return value.name, ()
        if isinstance(value, random.Random) or _is_numpys_generator(value):
            return "random", ()
        if is_plain_object(value):
            return "object", (kind, lasting_attributes(value))
        return order_of(value), () if callable(value) else _pickled_parts(value)

    @functools.cached_property
    def written(self) -> frozenset[str]:
        """Names of what the code changes as it runs, such as a cache."""
        return frozenset().union(*(uses_in(each.__code__).written for each in self.functions))

    def digest_of(self, root: Any) -> str:
        """The same in every process that has this version of Python."""
        state, waiting, numbers = hashlib.sha256(), [root], dict[int, tuple[int, Any]]()
        while waiting:
            value = waiting.pop()
            if id(value) in numbers:
                label, inside = f"again {numbers[id(value)][0]}", []
            else:
                label, parts = self._contents(value)
                inside = list(parts)
                if inside and not isinstance(value, tuple | frozenset):  # Those may be interned.
                    numbers[id(value)] = len(numbers), value
            state.update(ascii((label, len(inside))).encode())
            waiting += inside
        return state.hexdigest()

    @functools.cached_property
    def random_tables(self) -> frozenset[str]:
        """Names of what is drawn anew at each import, such as unseeded Zobrist keys or the time."""
        files = {each.__code__.co_filename for each in self.functions if self.is_own(each)}
        drawn = (_drawn_at_import("".join(linecache.getlines(file))) for file in files)
        return frozenset().union(*drawn) & {variable.name for variable in self.variables}

    def draws_at_random(self) -> bool:
        """Whether the user's code takes numbers from a generator that is no part of a position."""
        values = [variable.read() for variable in self.variables]
        owners = (getattr(each, "__self__", each) for each in values)
        if any(isinstance(each, random.Random) or _is_numpys_generator(each) for each in owners):
            return "seed" not in self.own_names
        mentioned = (names_in(each.__code__) for each in self.functions if self.is_own(each))
        is_imported = any(
            each is random or getattr(each, "__name__", "") == "numpy" for each in values
        )
        return is_imported and any(
            "random" in names and not names & _OWN_GENERATORS for names in mentioned
        )

    def files(self) -> dict[str, str]:
        """The digest of each file, and variable of the environment, that the code may read."""
        own = list(filter(self.is_own, self.functions))
        values = {variable.name: variable.read() for variable in self.variables}
        texts = {text for each in own for text in texts_in(each.__code__)}
        texts.update(str(each) for each in values.values() if isinstance(each, str | PurePath))
        found = {}
        if self.own_names & {"environ", "getenv"}:
            found = {f"${name}": self.digest_of(os.environ[name]) for name in texts & {*os.environ}}
        if self.own_names & _READING:
            written = {each for function in own for each in _beside_writing(function.__code__)}
            texts -= {str(values.get(each, each)) for each in written}
            folders = {"", *(os.path.dirname(each.__code__.co_filename) for each in own)}
            for path in _files_named(texts, folders):
                found[os.path.basename(path)] = file_digest(path)
        return {name: digest for name, digest in found.items() if digest}

    def digests(self) -> list[str]:
        """Of the roots, of the user's constants and functions, and of the files that those read."""
        found = [*map(self.digest_of, self._roots), *self.files().values()]
        for variable in self.variables:
            owner, value = variable.owner, variable.read()
            is_own = not isinstance(owner, type) or self.is_own(owner)
            is_constant = variable.name not in self.written | self.random_tables
            if is_constant and (is_own or any(map(self.is_own, functions_in(value)))):
                found.append(f"{variable} {self.digest_of(value)}")
        return sorted(found)


def _beside_writing(code: types.CodeType) -> Iterator[str]:
    """The names and texts on lines that write a file."""
    lines = defaultdict[Any, set[str]](set)
    for step in _steps_in(code):
        if isinstance(step.argval, str) and step.positions:
            lines[step.positions.lineno].add(step.argval)
    return (word for words in lines.values() if words & _WRITING for word in words)


def _files_named(texts: set[str], folders: set[str]) -> Iterator[str]:
    """A path may be put together from a folder, and a name or a suffix."""
    parts = sorted(text for text in texts if _PART_OF_A_PATH.fullmatch(text))
    named = {os.path.join(folder, os.path.expanduser(part)) for folder in folders for part in parts}
    inner = sorted(filter(os.path.isdir, named - {"/"}))
    for folder in (*sorted(folders), *inner):
        for part in parts:
            path = os.path.join(folder, os.path.expanduser(part))
            is_suffix = folder in inner and part[0] == "." and part[1:].isalnum()
            yield from sorted(glob.glob(f"{glob.escape(folder)}/*{part}")) if is_suffix else [path]


@functools.lru_cache(maxsize=4096)
def _imports_in(code: types.CodeType) -> list[str]:
    return [step.argval for step in _steps_in(code) if step.opname == "IMPORT_NAME"]


def imported_by(code: types.CodeType) -> list[types.ModuleType]:
    """The user's own are imported now, since the function may not have run yet."""
    for name in _imports_in(code):
        with suppress(Exception):  # The function will fail in the same way, if it gets there.
            found = importlib.util.find_spec(name.partition(".")[0])
            if found and found.has_location and _is_users(found.origin or ""):
                importlib.import_module(name)
    names = [each for name in _imports_in(code) for each in (name, name.partition(".")[0])]
    return list(filter(None, map(sys.modules.get, names)))


def _set_by(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        is_stored = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_stored or getattr(node, "attr", "") in MUTATORS:
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            yield getattr(node, "id", "")


@functools.lru_cache(maxsize=32)
def _drawn_at_import(text: str) -> frozenset[str]:
    sources = _CLOCKS if "seed" in text else f"{_CLOCKS}|{_DRAWING}"
    if not (varying := re.compile(rf"\b({sources})\(")).search(text):
        return frozenset()
    with quietly():
        statements = ast.parse(text).body
    drawn: set[str] = set()
    for statement in statements:
        if isinstance(statement, ast.ClassDef):
            statements += statement.body
        elif not isinstance(statement, ast.FunctionDef) and varying.search(ast.unparse(statement)):
            drawn.update(_set_by(statement))
    return frozenset(drawn)


_is_users = functools.lru_cache(maxsize=1024)(is_users)


def _is_numpys_generator(value: object) -> bool:
    return type(value).__module__.startswith("numpy.random")


def lasting_attributes(thing: object) -> dict[str, Any]:
    """Without those that only keep an answer for later."""
    return {
        name: each
        for name, each in attributes(thing).items()
        if not isinstance(getattr(type(thing), name, None), functools.cached_property)
    }


def _pickled_parts(value: Any) -> list[Any]:
    """Another library's object shows its contents only so."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:
        return []
    parts = [recipe] if isinstance(recipe, str) else recipe[1:]
    return [list(part) if hasattr(part, "__next__") else part for part in parts]
