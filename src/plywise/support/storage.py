"""The one container for stored files: named arrays in safetensors, with a JSON header.

docs/files.md gives the format. Nothing in a file is ever run.
"""

from __future__ import annotations

import json
import os
import secrets
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from plywise.support.errors import FormatError

FilePath = str | os.PathLike[str]
_HEADER, _ABANDONED_SECONDS = "plywise", 60
_GAME_FIELDS = {"name", "options", "moves", "in_order", "fingerprint"}


@dataclass(frozen=True)
class Stored:
    kind: str
    version: int
    game: dict[str, Any]
    """See `identity_of`."""
    details: dict[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def checksum(self) -> int:
        header = [self.kind, self.version, self.game, self.details]
        total = zlib.crc32(json.dumps(header, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            total = zlib.crc32(f"{name} {array.dtype.name} {array.shape}".encode(), total)
            total = zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data, total)
        return total


def _expanded(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise FormatError(f"A file's path is needed, not {path!r:.80}.")
    return Path(os.path.expanduser(path))


def check_writable(path: FilePath) -> None:
    """Fail now, rather than after the work that the file is for."""
    target = _expanded(path)
    if os.path.isdir(target):
        raise FormatError(f"Cannot write {path}: it is a folder.")
    if os.path.exists(target) and not os.path.isfile(target):
        raise FormatError(f"Cannot write {path}: it is a device or a pipe, and would be replaced.")
    if not os.access(target.parent, os.W_OK) or not target.parent.is_dir():
        raise FormatError(f"Cannot write {path}: its folder is missing or read-only.")


def has_contents(path: FilePath) -> bool:
    return os.path.isfile(target := _expanded(path)) and os.path.getsize(target) > 0


def write(path: FilePath, stored: Stored) -> None:
    header = {name: getattr(stored, name) for name in ("kind", "version", "game", "details")}
    metadata = {_HEADER: json.dumps(header | {"checksum": stored.checksum()})}
    arrays = {name: np.ascontiguousarray(array) for name, array in stored.arrays.items()}
    replace(path, safetensors.numpy.save(arrays, metadata))


def replace(path: FilePath, data: bytes) -> None:
    """The old file stays whole until the new one is."""
    check_writable(path)
    target = _expanded(path).resolve()
    stem = f".plywise-{zlib.crc32(os.fsencode(target.name)):08x}"
    draft = target.with_name(f"{stem}-{secrets.token_hex(6)}.part")
    with suppress(OSError):
        for left in target.parent.glob(f"{stem}-*.part"):  # By a run that was killed.
            if left.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                left.unlink()
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FormatError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def header_of(path: FilePath) -> dict[str, Any] | None:
    """`None` unless it is a stored file. Its arrays are not read."""
    with (
        suppress(safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError),
        safetensors.safe_open(_expanded(path), "numpy") as file,
    ):
        header: dict[str, Any] = json.loads((file.metadata() or {})[_HEADER])
        if (
            header["kind"]
            and set(header["game"]) >= _GAME_FIELDS
            and type(header["details"]) is dict
        ):
            return header
    return None


def read(path: FilePath, versions: Mapping[str, int]) -> Stored:
    """`versions` has each kind of file that is wanted, with the newest version that is known."""
    source = _expanded(path)
    try:
        source.open("rb").close()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with safetensors.safe_open(source, "numpy") as file:
            header = json.loads((file.metadata() or {})[_HEADER])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        stored = Stored(
            header["kind"], header["version"], header["game"], header["details"], arrays
        )
        is_newer = stored.version > versions.get(stored.kind, stored.version)
        is_whole = header["checksum"] == stored.checksum() and stored.game.keys() >= _GAME_FIELDS
    except (safetensors.SafetensorError, OSError, KeyError, TypeError, ValueError, AttributeError):
        raise FormatError(
            f"{path} is truncated or damaged, or is not a file that Plywise stored."
        ) from None
    if is_newer:
        raise FormatError(
            f"{path} has version {stored.version} of its kind of file, and this Plywise reads "
            f"up to {versions[stored.kind]}. Upgrade Plywise."
        )
    if not is_whole:
        raise FormatError(f"{path} is damaged: its contents do not match its checksum.")
    if stored.kind not in versions:
        raise FormatError(f"{path} is of the kind {stored.kind}, not {' or '.join(versions)}.")
    return stored
