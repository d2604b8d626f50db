"""Loading a user's Python file."""

from __future__ import annotations

import hashlib
import re
import sys
import types
from pathlib import Path

from plywise.support.errors import RulesError
from plywise.support.sources import remember
from plywise.support.text import read_text
from plywise.support.tracebacks import user_traceback

_PYTHON_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<rest>.*))?", re.IGNORECASE | re.DOTALL)
loaded: dict[str, tuple[str, str]] = {}
"""The path and the text behind each module's name."""
_beside: dict[str, Path] = {}
"""The modules that files have imported from their own folders."""


def split_file_spec(text: str) -> tuple[str, str] | None:
    """`rules.py:more` as its path and what follows, or `None` if it names no Python file."""
    found = _PYTHON_FILE.fullmatch(text)
    return (found["path"], found["rest"] or "") if found else None


def load_module(path: str) -> types.ModuleType:
    """Run the file, unless this very text has been run before, so that its classes compile once."""
    return run_source(str(Path(path).expanduser().resolve()), read_text(path))


def _holds(folder: Path, module: str) -> bool:
    return (folder / f"{module}.py").exists() or (folder / module).is_dir()


def _forget_namesakes(folder: Path) -> None:
    """Two folders may each have a helpers.py, and a file must get the one that is beside it."""
    others = {name for name, home in _beside.items() if home != folder and _holds(folder, name)}
    for name in [name for name in sys.modules if name.partition(".")[0] in others]:
        del sys.modules[name]


def run_source(path: str, text: str) -> types.ModuleType:
    file = Path(path)
    stamp = hashlib.sha256(f"{file}\0{text}".encode(errors="replace")).hexdigest()[:12]
    name = f"plywise_rules_{stamp}"
    remember(str(file), text)
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(file)
    _forget_namesakes(file.parent)
    before = set(sys.modules)
    sys.path.insert(0, str(file.parent))
    try:
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    except BaseException as error:
        del sys.modules[name]
        if isinstance(error, KeyboardInterrupt):
            raise
        raise RulesError(f"{path} cannot be loaded:\n{user_traceback(error)}") from error
    finally:
        sys.path.remove(str(file.parent))
        _beside.update(
            {n: file.parent for n in set(sys.modules) - before if _holds(file.parent, n)}
        )
    loaded[name] = path, text
    return module


def name_and_options(rest: str) -> tuple[str, str]:
    """What follows a file is `name`, `option=value` or `name:option=value`."""
    name, _, options = rest.partition(":")
    return ("", rest) if "=" in name else (name, options)
