"""An engine's machine code: from the cache, from the bitcode in a wheel, or else from Numba."""

from __future__ import annotations

import ctypes
import functools
import hashlib
import logging
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plywise.runtime import jit
from plywise.support import cache

_PACKAGE = Path(__file__).parent.parent
SHIPPED = _PACKAGE / "runtime" / "bitcode"
"""Only a built wheel has it."""
_IMPORT = re.compile(r"^ *from plywise\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)
_NEVER_IN_KERNELS = ("core", "compiler", "support.errors")
ENTRY = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64, ctypes.c_int64)
_log = logging.getLogger("plywise")


@functools.cache
def _digest_and_imports(file: Path) -> tuple[str, list[Path]]:
    text, places = file.read_text(encoding="utf-8"), list[Path]()
    for module, names in _IMPORT.findall(text):
        if not module.startswith(_NEVER_IN_KERNELS) or "hooks" in names:  # Those shape the table.
            place = _PACKAGE.joinpath(*module.split("."))
            inside = re.findall(r"\w+", names) if place.is_dir() else []
            places += [place, *(place / name for name in inside)]
    imports = [each for place in places if (each := place.with_suffix(".py")).is_file()]
    return hashlib.sha256(text.encode()).hexdigest(), imports


def _source_digests(file: Path) -> list[str]:
    """Of a file and all that it imports."""
    files = [file]
    for each in files:
        files += [other for other in _digest_and_imports(each)[1] if other not in files]
    return [_digest_and_imports(each)[0] for each in files]


class Kernel:
    """An engine's entry point. It takes the address of its record, and one more int.

    One that stands in for a rule takes that rule's arguments.
    """

    def __init__(self, title: str, function: Callable[..., Any]) -> None:
        self._title, self._function = title, function
        self._gives_float = function.__annotations__["return"] == "float"
        self._lock = threading.Lock()
        self._code: jit.MachineCode | None = None

    @functools.cached_property
    def name(self) -> str:
        """Of its bitcode, which is right for any processor of this platform."""
        sources = _source_digests(Path(self._function.__code__.co_filename))
        return cache.name_for(self._function.__name__, sources, jit.platform())

    @property
    def _object_name(self) -> str:
        return cache.name_for(self.name, jit.host(), "object code")

    def ship(self, folder: Path) -> None:
        """For a wheel. Most are built where they will run, so this processor's code goes in too."""
        bitcode = self.translate()
        code = jit.generate(bitcode, jit.host())
        for name, data in ((self.name, bitcode), (self._object_name, code)):
            (folder / name).write_bytes(cache.sealed(name, data))

    def bitcode(self) -> bytes:
        found = cache.read(self.name, SHIPPED) or cache.read(cache.name_for(self.name, jit.host()))
        if found is None:
            _log.warning(
                "Compiling the %s engine. This takes a few seconds, and happens once.", self._title
            )
            found = self.translate()
            keep(cache.name_for(self.name, jit.host()), found)
        return found

    def translate(self) -> bytes:
        from plywise.runtime import translation

        return translation.bitcode_of(self._function, self._gives_float)

    def address(self) -> int:
        with self._lock:
            if self._code is None:
                name = self._object_name
                if (code := cache.read(name, SHIPPED) or cache.read(name)) is None:
                    keep(name, code := jit.generate(self.bitcode(), jit.host()))
                self._code = jit.MachineCode(code)
        return self._code.address(jit.KERNEL_ENTRY)

    def load(self) -> Callable[[int, int], int]:
        """Other threads run on while it does."""
        return self._entry

    @functools.cached_property
    def _entry(self) -> Callable[[int, int], int]:
        return ENTRY(self.address())


def keep(name: str, data: bytes) -> None:
    try:
        cache.write(name, data)
    except OSError as error:
        _warn_of_cache(str(error.strerror))


@functools.cache
def _warn_of_cache(reason: str) -> None:
    _log.warning(
        "Compiled code cannot be kept (%s). Set PLYWISE_CACHE to a writable folder.", reason
    )


def kernel(title: str) -> Callable[[Callable[..., Any]], Kernel]:
    return functools.partial(Kernel, title)
