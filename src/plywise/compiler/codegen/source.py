"""Finding a function's syntax tree, and making sure that it is the code that is running."""

from __future__ import annotations

import ast
import dis
import functools
import linecache
import types
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from plywise.compiler.codegen.signals import CannotCompile, Location
from plywise.support.quiet import quietly

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_TELLING_OPERATIONS = ("BINARY_OP", "COMPARE_OP", "IS_OP", "CONTAINS_OP", "LOAD_", "STORE_")


@dataclass(frozen=True)
class Source:
    """A function, lambda or comprehension, and the Python function whose globals it sees."""

    node: Any
    function: types.FunctionType
    only_read: frozenset[ast.AST] = frozenset()
    """Results that its caller only reads, so that another form of them will do."""

    def for_listing(self) -> Source:
        """It may return now a list of the state, which is then copied, and now a new one."""
        results = self._results()
        if any(getattr(each, "finalbody", None) for each in own_nodes(self.node)):
            return self
        held = (r for r in results if isinstance(r, ast.Name | ast.Attribute | ast.Subscript))
        return replace(self, only_read=frozenset(held)) if len(results) > 1 else self

    def for_digesting(self) -> Source:
        """If all that it returns are dicts with names for keys, they can be tuples."""
        results = self._results()
        are_records = all(
            isinstance(each, ast.Dict)
            and all(isinstance(key, ast.Constant) and type(key.value) is str for key in each.keys)
            for each in results
        )
        return replace(self, only_read=frozenset(results)) if are_records else self

    def _results(self) -> list[Any]:
        results = [each.value for each in own_nodes(self.node) if isinstance(each, ast.Return)]
        for each in results:
            results += [each.body, each.orelse] if isinstance(each, ast.IfExp) else []
            results += each.values if isinstance(each, ast.BoolOp) else []
        return [each for each in results if not isinstance(each, ast.IfExp | ast.BoolOp)]

    @property
    def location(self) -> Location:
        return Location(self.function.__code__.co_filename, self.node.lineno)

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @cached_property
    def facts(self) -> Facts:
        return _facts(self.node)


@dataclass(frozen=True)
class Facts:
    local_names: frozenset[str]
    global_names: frozenset[str]
    mentioned: frozenset[str]
    rebinds: frozenset[str]
    """Names that it, or a function inside it, declares `nonlocal`."""
    yields: bool


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """What belongs to a scope itself. Of a comprehension inside it, only `:=` targets do."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, COMPREHENSIONS):
            yield from (each.target for each in ast.walk(child) if isinstance(each, ast.NamedExpr))
            continue
        yield child
        if not isinstance(child, (*_FUNCTIONS, ast.ClassDef)):
            yield from own_nodes(child)


def _bound_name(node: Any) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    if isinstance(node, ast.arg):
        return node.arg
    return getattr(node, "name", None) or getattr(node, "rest", None)


@functools.lru_cache(maxsize=4096)
def assigned_names(node: ast.AST) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(_bound_name, own_nodes(node)))))


@functools.lru_cache(maxsize=4096)
def _facts(node: Any) -> Facts:
    own = list(own_nodes(node))
    if isinstance(node, COMPREHENSIONS):
        own = [each for clause in node.generators for each in ast.walk(clause.target)]
    declared = [each for each in own if isinstance(each, ast.Global | ast.Nonlocal)]
    everything = list(ast.walk(node))
    return Facts(
        frozenset(filter(None, map(_bound_name, own)))
        - {name for each in declared for name in each.names},
        frozenset(n for each in declared if isinstance(each, ast.Global) for n in each.names),
        frozenset(each.id for each in everything if isinstance(each, ast.Name)),
        frozenset(n for each in everything if isinstance(each, ast.Nonlocal) for n in each.names),
        any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own),
    )


@functools.lru_cache(maxsize=64)
def _parse(text: str) -> dict[tuple[int, str], list[Any]]:
    """The functions of a file, by their first line and name."""
    functions: dict[tuple[int, str], list[Any]] = {}
    with quietly():
        tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            _mangle(node)
        if isinstance(node, _FUNCTIONS):
            first = min([node.lineno] + [d.lineno for d in getattr(node, "decorator_list", ())])
            functions.setdefault((first, getattr(node, "name", "<lambda>")), []).append(node)
    return functions


def _mangle(class_node: ast.ClassDef) -> None:
    for node in ast.walk(class_node):
        if isinstance(node, ast.Attribute) and node.attr[:2] == "__" != node.attr[-2:]:
            node.attr = f"_{class_node.name.lstrip('_')}{node.attr}"


@functools.lru_cache(maxsize=16)
def _compile(text: str) -> list[types.CodeType]:
    with quietly():
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        codes = [compile(text, "", "exec", flags=flags, dont_inherit=True)]
    for code in codes:
        codes.extend(each for each in code.co_consts if isinstance(each, types.CodeType))
    return codes


def _gist(code: types.CodeType) -> list[Any]:
    """What an edit would change, without what differs between a file and a notebook cell."""
    gist: list[Any] = []
    for step in dis.get_instructions(code):
        if isinstance(step.argval, types.CodeType):
            gist.append(_gist(step.argval))
        elif step.opname.startswith(_TELLING_OPERATIONS):
            gist.append((type(step.argval), step.argval))
        elif "JUMP" in step.opname or step.opname.startswith(("UNARY", "RETURN")):
            gist.append(step.opname)
    return gist


def _is_current(code: types.CodeType, text: str) -> bool:
    if any(name.startswith("@py") for name in code.co_varnames + code.co_names):
        return True  # A test runner has rewritten its assertions.
    twins = [
        each
        for each in _compile(text)
        if (each.co_firstlineno, each.co_name) == (code.co_firstlineno, code.co_name)
    ]
    return code in twins or any(_gist(each) == _gist(code) for each in twins)


def _covers(node: ast.Lambda, code: types.CodeType) -> bool:
    body: Any = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
    spans = [span for span in code.co_positions() if span[2] is not None and span[2:] != (0, 0)]
    return all(start <= (span[0], span[2]) and (span[1], span[3]) <= end for span in spans)


def source_of(function: types.FunctionType, trusted: bool = False) -> Source:
    code = function.__code__
    location = Location(code.co_filename, code.co_firstlineno)
    for refreshed in (False, True):
        if refreshed:
            linecache.checkcache(code.co_filename)
        text = "".join(linecache.getlines(code.co_filename, function.__globals__))
        try:
            nodes = _parse(text).get((code.co_firstlineno, code.co_name), [])
            if len(nodes) > 1:
                nodes = [node for node in nodes if _covers(node, code)][-1:]
            if nodes and (trusted or _is_current(code, text)):
                return Source(nodes[0], function)
        except SyntaxError:
            continue
    if text:
        what = f"the file has changed since {function.__qualname__} was loaded"
        raise CannotCompile(what, "Load it again.", location)
    what = f"the source of {function.__qualname__} cannot be found"
    raise CannotCompile(what, "Put the game in a file or a notebook cell.", location)
