"""Sending games and players to another process, with the source that the compiler will need."""

from __future__ import annotations

import io
import linecache
import marshal
import os
import pickle
import sys
import types
from typing import Any

import cloudpickle

from plywise.core import modules
from plywise.core.errors import Unsupported


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.files: dict[str, tuple[str, str]] = {}
        self.cells: dict[str, list[str]] = {}

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, types.CodeType):  # Cloudpickle would drop the name of its file.
            return marshal.loads, (marshal.dumps(item),)
        if isinstance(item, type | types.FunctionType) and item.__module__ in modules.loaded:
            self.files[item.__module__] = modules.loaded[item.__module__]
        elif isinstance(item, types.FunctionType) and not os.path.isfile(
            name := item.__code__.co_filename
        ):
            self.cells[name] = linecache.getlines(name)  # A notebook's.
        return super().reducer_override(item)


def pack(value: Any) -> bytes:
    packer = _Packer(file := io.BytesIO())
    try:
        packer.dump(value)
    except Exception as error:
        raise Unsupported(
            f"The game and the players cannot be sent to a worker: {error}. Give players as text, "
            "or use one worker."
        ) from None
    return pickle.dumps((packer.files, packer.cells, file.getvalue()))


def unpack(parcel: bytes) -> Any:
    files, cells, data = pickle.loads(parcel)
    for name, lines in cells.items():
        linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
    for name in files.keys() - sys.modules.keys():
        modules.run_source(*files[name])
    return pickle.loads(data)
