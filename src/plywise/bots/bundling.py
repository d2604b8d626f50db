"""The Python that a bot carries: the rules' modules, and the objects that describe a position."""

from __future__ import annotations

import ast
import importlib.util
import io
import linecache
import pickle
import sys
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from plywise.bots import stand_in
from plywise.compiler.shapes import MISSING
from plywise.core import drawing
from plywise.engines.mcts import picking
from plywise.runtime import codec
from plywise.support import sources
from plywise.support.errors import Unsupported

_STAND_INS = ("plywise.core.game", "plywise.core.view")


@dataclass
class Bundle:
    own: dict[str, str] = field(default_factory=dict)
    """The text of the user's modules, by name."""
    library: dict[str, str] = field(default_factory=dict)
    """The same for those of Plywise that they, or the bot itself, import."""
    packages: dict[str, str] = field(default_factory=dict)
    """For each, what its relative imports start from."""
    others: set[str] = field(default_factory=set)
    """Packages that must be installed where the bot runs."""

    @classmethod
    def of(cls, game_class: type) -> Bundle:
        if "<locals>" in game_class.__qualname__ or not _text_of(game_class.__module__):
            raise Unsupported(
                f"{game_class.__name__} must be at the top level of a .py file, which the bot will "
                "hold. Move it to one."
            )
        bundle, waiting = cls(), [game_class.__module__, codec.__name__, picking.__name__]
        waiting += [drawing.__name__] * issubclass(game_class, drawing.Drawing)
        for name in waiting:
            if name not in bundle.packages:
                waiting += bundle._add(name)
        return bundle

    def _add(self, name: str) -> list[str]:
        """Gives the modules that it imports."""
        top, module = name.partition(".")[0], sys.modules.get(name)
        if module is None:  # A name in a module, or one that is imported only if some method runs.
            return []
        path = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", ())), "")
        if top != "plywise" and not (path and sources.is_users(path)):
            self.others |= {top} - sys.stdlib_module_names
            return []
        text = _text_of(stand_in.__name__ if name == "plywise" else name)
        if name in _STAND_INS:
            text = "import plywise\ndef __getattr__(name): return getattr(plywise, name)\n"
        is_package, parent = hasattr(module, "__path__"), name.rpartition(".")[0]
        self.packages[name] = name if is_package else parent
        (self.library if top == "plywise" else self.own)[name] = text or "\n"
        return [
            parent or name,
            *_imports_in(text, self.packages[name], at_top_only=top == "plywise"),
        ]

    def pickled(self, objects: Any, whole: bool = False) -> bytes:
        """Unless they must be `whole`, a lambda, such as a defaultdict's, is left out."""
        try:
            _Writer(file := io.BytesIO(), self, whole).dump(objects)
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise Unsupported(f"The game's options or values cannot go in a bot: {error}") from None
        return file.getvalue()


def _text_of(name: str) -> str:
    path = getattr(sys.modules.get(name), "__file__", None) or ""
    return "".join(linecache.getlines(path)) if path.lower().endswith(".py") else ""


def _imports_in(text: str, package: str, at_top_only: bool) -> Iterator[str]:
    tree = ast.parse(text)
    tree.body = [
        node
        for node in tree.body
        if not isinstance(node, ast.If) or ast.unparse(node.test) != "__name__ == '__main__'"
    ]
    for node in tree.body if at_top_only else ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            name = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (name, *(f"{name}.{alias.name}" for alias in node.names))


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, bundle: Bundle, whole: bool) -> None:
        super().__init__(file, 4)
        self._whole = whole
        self._sentinels = {
            id(value): (name, f"{prefix}{each}")
            for name in bundle.own
            for prefix, space in _namespaces(sys.modules[name])
            for each, value in space.items()
            if type(value) is object
        }

    def persistent_id(self, thing: Any) -> tuple[str, str] | None:
        """Pickle cannot name a bare `object()` or a lambda, and a copy would be another."""
        is_unnamed = isinstance(thing, types.FunctionType) and "<" in thing.__qualname__
        if thing is MISSING or (is_unnamed and not self._whole):
            return ("builtins", "NotImplemented" if thing is MISSING else "Ellipsis")
        return self._sentinels.get(id(thing))


def _namespaces(module: types.ModuleType) -> Iterator[tuple[str, Any]]:
    yield "", vars(module)
    for name, value in vars(module).items():
        if isinstance(value, type) and value.__module__ == module.__name__:
            yield f"{name}.", vars(value)
