"""The source of a user's modules, for a process that does not have their files."""

from __future__ import annotations

import ast
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import sys
import sysconfig
import types
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

_LIBRARIES = (
    *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
    str(Path(__file__).parent.parent),
)


class Source(NamedTuple):
    path: str
    text: str
    is_package: bool


def is_users(path: str) -> bool:
    is_installed = {"site-packages", "dist-packages"}.intersection(Path(path).parts)
    return not is_installed and not any(Path(path).is_relative_to(each) for each in _LIBRARIES)


def _source_of(module: types.ModuleType | None) -> Source | None:
    path, folders = getattr(module, "__file__", None), list(getattr(module, "__path__", ()))
    if path is None and folders and is_users(folders[0]):
        return Source(str(Path(folders[0], "__init__.py")), "", True)
    if not isinstance(path, str) or not path.endswith(".py") or not is_users(path):
        return None
    return Source(path, "".join(linecache.getlines(path)), bool(folders))


def imported_by(code: str | ast.AST, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ImportError, ValueError):
        for node in ast.walk(ast.parse(code) if isinstance(code, str) else code):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (name, *(f"{name}.{alias.name}" for alias in node.names))


def gathered(names: Iterable[str]) -> dict[str, Source]:
    """Those of these modules that are the user's, with the user's modules that they import."""
    found: dict[str, Source] = {}
    waiting = list(names)
    for name in waiting:
        if name not in found and name != "__main__" and (own := _source_of(sys.modules.get(name))):
            found[name], parent = own, name.rpartition(".")[0]
            waiting += [parent, *imported_by(own.text, name if own.is_package else parent)]
    return found


def remember(path: str, text: str) -> None:
    """With no time of change, the entry outlives edits to the file: the compiler sees what ran."""
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}

    def find_spec(self, name: str, *unused: Any) -> importlib.machinery.ModuleSpec | None:
        if name not in self.sources:
            return None
        path, _, is_package = self.sources[name]
        folders = [str(Path(path).parent)] if is_package else None
        return importlib.util.spec_from_file_location(
            name, path, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: types.ModuleType) -> None:
        path, text, _ = self.sources[module.__name__]
        remember(path, text)
        exec(compile(text, path, "exec", dont_inherit=True), vars(module))


_finder = _Finder()


def install(sources: Mapping[str, Source]) -> None:
    """Imports then find these. If one was imported with other text, all are imported anew."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    present = sources.keys() & sys.modules.keys()
    if any((_finder.sources.get(n) or _source_of(sys.modules[n])) != sources[n] for n in present):
        for name in present:
            del sys.modules[name]
    _finder.sources.update(sources)
