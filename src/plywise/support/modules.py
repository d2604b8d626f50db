"""Loading a user's Python file."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import os
import re
import sys
import types
from pathlib import Path
from typing import Any

from plywise.support.errors import RulesError
from plywise.support.sources import imported_by, remember
from plywise.support.text import read_text
from plywise.support.tracebacks import user_traceback

_PYTHON_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<rest>.*))?", re.IGNORECASE | re.DOTALL)
loaded: dict[str, tuple[str, str]] = {}
"""The path and the text behind each module's name."""
_beside: dict[str, Path] = {}
"""The modules that files have imported from their own folders."""
_imported_late: set[str] = set()
_place_in_path = 0


def split_file_spec(text: str) -> tuple[str, str] | None:
    """`rules.py:more` as its path and what follows, or `None` if it names no Python file."""
    found = _PYTHON_FILE.fullmatch(text)
    return (found["path"], found["rest"] or "") if found else None


def load_module(path: str) -> types.ModuleType:
    """Run the file, unless this very text has been run before, so that its classes compile once."""
    return run_source(str(Path(path).expanduser().resolve()), read_text(path))


def _holds(folder: Path, module: str) -> bool:
    return os.path.exists(folder / f"{module}.py") or os.path.isdir(folder / module)


def _forget_namesakes(folder: Path) -> None:
    """Two folders may each have a helpers.py, and a file must get the one that is beside it."""
    others = {name for name, home in _beside.items() if home != folder and _holds(folder, name)}
    if clashes := others & _imported_late:
        name = min(clashes)
        raise RulesError(
            f"Both {folder} and {_beside[name]} have a module {name}, and it is imported inside a "
            "function, which might get either. Import it at the top of the file."
        )
    for name in [name for name in sys.modules if name.partition(".")[0] in others]:
        del sys.modules[name]


def _late_imports(tree: ast.AST, folder: Path) -> set[str]:
    """Of the modules beside a file, by its functions."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    names = (name.partition(".")[0] for each in functions for name in imported_by(each, ""))
    return {name for name in names if _holds(folder, name) and name not in sys.modules}


def _offer_by_name(file: Path, module: types.ModuleType) -> None:
    """Or `import rules` would run the file again, and its enums would equal none of the game's."""
    name = file.stem
    if not name.isidentifier():
        return
    if name in sys.modules:
        is_free = sys.modules[name].__name__ in loaded and name in _beside
    else:
        is_free = (found := importlib.util.find_spec(name)) is None or found.origin == str(file)
    if is_free:
        sys.modules[name], _beside[name] = module, file.parent


def settle_imports() -> None:
    """From now on no file beside another takes the place of a library, or of what is loaded."""
    global _place_in_path
    _beside.clear()
    _place_in_path = sys.maxsize


def run_source(path: str, text: str) -> types.ModuleType:
    file = Path(path)
    stamp = hashlib.sha256(f"{file}\0{text}".encode(errors="replace")).hexdigest()[:12]
    name, folder = f"plywise_rules_{stamp}", file.parent
    remember(str(file), text)
    if name in sys.modules:
        _offer_by_name(file, sys.modules[name])
        return sys.modules[name]
    _forget_namesakes(folder)
    before, module = set(sys.modules), types.ModuleType(name)
    sys.modules[name], module.__file__ = module, str(file)
    sys.path.insert(_place_in_path, str(folder))
    try:
        tree: Any = compile(text, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        del sys.modules[name]
        if isinstance(error, KeyboardInterrupt):
            raise
        raise RulesError(f"{path} cannot be loaded:\n{user_traceback(error)}") from error
    finally:
        sys.path.remove(str(folder))
        _beside.update({new: folder for new in set(sys.modules) - before if _holds(folder, new)})
    if late := _late_imports(tree, folder):
        sys.path.append(str(folder))
        _beside.update(dict.fromkeys(late, folder))
        _imported_late.update(late)
    loaded[name] = path, text
    _offer_by_name(file, module)
    return module


def name_and_options(rest: str) -> tuple[str, str]:
    """What follows a file is `name`, `option=value` or `name:option=value`."""
    name, _, options = rest.partition(":")
    return ("", rest) if "=" in name else (name, options)
