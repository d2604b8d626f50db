"""Where Plywise keeps what it can make again."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs


def cache_root() -> Path:
    return Path(os.environ.get("PLYWISE_CACHE") or platformdirs.user_cache_dir("plywise"))
