"""Sending games and players to another process, with the source that the compiler will need."""

from __future__ import annotations

import io
import linecache
import marshal
import pickle
import sys
import types
from collections.abc import Sequence
from typing import Any

import cloudpickle

import plywise
from plywise.engines.run.constants import Constants
from plywise.support import modules, sources
from plywise.support.errors import Unsupported

_VERSIONS = f"Plywise {plywise.__version__} on Python {sys.version_info[0]}.{sys.version_info[1]}"


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, known: Sequence[Any]) -> None:
        super().__init__(file)
        self._numbers = {id(each): number for number, each in enumerate(known)}
        self.classes: list[type] = []
        self.modules: set[str] = set()
        self.texts: dict[str, str] = {}
        """Of scripts and notebooks' cells, by their files' names."""

    def persistent_id(self, item: Any) -> int | None:
        return self._numbers.get(id(item))

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, types.CodeType):  # Cloudpickle would drop the name of its file.
            if sources.is_users(item.co_filename) and item.co_filename not in self.texts:
                self.texts[item.co_filename] = "".join(linecache.getlines(item.co_filename))
            return marshal.loads, (marshal.dumps(item),)
        if isinstance(item, type | types.FunctionType | types.ModuleType):
            self.modules.add(str(getattr(item, "__module__", item.__name__)))
            self.classes += [item] if isinstance(item, type) else []
        return super().reducer_override(item)


class _Unpacker(pickle.Unpickler):
    known: Sequence[Any]

    def persistent_load(self, number: int) -> Any:
        return self.known[number]


def _packed(value: Any, known: Sequence[Any], with_classes: bool) -> tuple[_Packer, bytes]:
    packer = _Packer(file := io.BytesIO(), known)
    try:
        packer.dump(value)
        if with_classes:
            packer.dump(list(packer.classes))
    except Exception as error:
        raise Unsupported(
            f"The game and the players cannot be sent to a worker: {error}. Give players as text, "
            "or use one worker."
        ) from None
    return packer, file.getvalue()


def _can_be_sent(value: Any) -> bool:
    try:
        return bool(_packed(value, (), with_classes=False))
    except Unsupported:
        return False


class Shipment:
    """What all the tasks of a job share. Messages refer to its classes, which compile once."""

    def __init__(self, contents: Any, constants: Constants, classes: Sequence[type]) -> None:
        self.contents, self.constants = contents, constants
        self._known = [*classes, *constants.known_by_identity()]

    @classmethod
    def packed(cls, contents: Any) -> tuple[Shipment, bytes]:
        constants = Constants.read_by(contents, _can_be_sent)
        packer, data = _packed((contents, constants), (), with_classes=True)
        own = sources.gathered(packer.modules | constants.modules)
        files = {name: modules.loaded[name] for name in own.keys() & modules.loaded.keys()}
        own = {name: source for name, source in own.items() if name not in files}
        parcel = pickle.dumps((_VERSIONS, pickle.dumps((own, files, packer.texts)), data))
        return cls(contents, constants, packer.classes), parcel

    @classmethod
    def opened(cls, parcel: bytes) -> Shipment:
        versions, code, data = pickle.loads(parcel)
        if versions != _VERSIONS:
            raise Unsupported(f"A worker has {_VERSIONS}, and needs {versions}.")
        own, files, texts = pickle.loads(code)
        sources.install(own)
        for path, text in texts.items():
            sources.remember(path, text)
        for name in files.keys() - sys.modules.keys():
            sys.modules[name] = modules.run_source(*files[name])
        reader = pickle.Unpickler(io.BytesIO(data))
        contents, constants = reader.load()
        constants.put_in_force()
        constants.require_same(contents)
        return cls(contents, constants, reader.load())

    def write(self, message: Any) -> bytes:
        return _packed(message, self._known, with_classes=False)[1]

    def read(self, data: bytes) -> Any:
        reader = _Unpacker(io.BytesIO(data))
        reader.known = self._known
        return reader.load()
