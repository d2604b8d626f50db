"""Following edits to the modules beside a rules file, which it may import."""

from __future__ import annotations

import importlib.util
import linecache
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plywise.support import modules
from plywise.support.sources import is_users

_lock = threading.RLock()


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := path.stat()).st_mtime_ns, status.st_size
    return None


class Imports:
    def __init__(self, folder: Path | None) -> None:
        self._folder, self._changes = folder and folder.resolve(), 0
        self._stamps: dict[Path, tuple[int, int] | None] = {}

    def _modules(self) -> dict[str, Path]:
        files = {name: getattr(each, "__file__", None) for name, each in list(sys.modules.items())}
        inside = (
            (name, Path(file))
            for name, file in files.items()
            if isinstance(file, str) and file.startswith(str(self._folder)) and name != "__main__"
        )
        return {name: path for name, path in inside if is_users(str(path))}

    def changes(self) -> int:
        """How often they have been seen to change. They are then forgotten, to be run again."""
        with _lock:
            if edited := [path for path, stamp in self._stamps.items() if _stamp(path) != stamp]:
                self._changes += 1
                self._stamps |= {path: _stamp(path) for path in edited}
                for name in self._modules():
                    del sys.modules[name]
                for path in edited:  # Its bytecode goes by the second, which may not have changed.
                    Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)
                    linecache.checkcache(str(path))
            return self._changes

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """While the rules are loaded. If that fails, any file beside them may be the cause."""
        with _lock:
            paths = list(self._folder.glob("*.py")) if self._folder else []
            try:
                yield
                imported = self._modules() if self._folder else {}
                paths = [path for name, path in imported.items() if name not in modules.loaded]
            finally:
                self._stamps = {path: _stamp(path) for path in paths} | self._stamps
