"""Where Plywise keeps what it can make again. A missing or damaged entry is only a slow start."""

from __future__ import annotations

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path

import platformdirs

from plywise.support.limits import MAX_CACHE_BYTES

_CHECKSUM_BYTES = 32


def cache_root() -> Path:
    return Path(os.environ.get("PLYWISE_CACHE") or platformdirs.user_cache_dir("plywise"))


def name_for(*parts: object) -> str:
    """An entry's name, from all that its contents depend on."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:40]


def sealed(name: str, data: bytes) -> bytes:
    return hashlib.sha256(name.encode() + data).digest() + data


def read(name: str, folder: Path | None = None) -> bytes | None:
    path = (folder or cache_root() / "code") / name
    try:
        whole = path.read_bytes()
    except OSError:
        return None
    if folder is None:
        with suppress(OSError):
            path.touch()  # Those used longest ago go first.
    data = whole[_CHECKSUM_BYTES:]
    return data if whole == sealed(name, data) else None


def write(name: str, data: bytes) -> None:
    """Raises `OSError` if the cache cannot be written to."""
    folder = cache_root() / "code"
    folder.mkdir(0o700, parents=True, exist_ok=True)  # What is in it will be run.
    draft = folder / f"{name}.{secrets.token_hex(4)}"
    try:
        draft.write_bytes(sealed(name, data))
        draft.replace(folder / name)
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # Another process may be doing the same.
        _trim(folder)


def _trim(folder: Path) -> None:
    total = 0
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns):
        total += entry.stat().st_size
        if total > MAX_CACHE_BYTES:
            os.unlink(entry)
