"""The network in a stored file."""

from __future__ import annotations

import functools
import os
from typing import Any

from plywise.core import weights
from plywise.engines.networks.network import Network
from plywise.support import lazy, storage
from plywise.support.errors import FormatError

_MODELS = {
    "nnue": lazy.function(f"{__package__}.nnue", "Nnue"),
    "ntuple": lazy.function(f"{__package__}.ntuple", "NTuple"),
    "td": lazy.function(f"{__package__}.td", "ValueNetwork"),
    "alphazero": lazy.function(f"{__package__}.policy", "PolicyNetwork"),
    "player": lazy.function(f"{__package__}.trained", "Trained"),
}


@functools.lru_cache(maxsize=8)
def _opened(path: str, *_: int) -> Network | None:
    stored = storage.read(path, {weights.KIND: weights.VERSION})
    if (model := stored.details.get("model")) == "linear":
        return None
    if model not in _MODELS:
        raise FormatError(
            f"{path} holds a model that this Plywise does not know: {model}. Upgrade Plywise."
        )
    network: Network = _MODELS[model](stored, path)
    return network


def network_in(given: Any) -> Network | None:
    """`None` if these are other weights."""
    if isinstance(given, Network):
        return given
    if not weights.is_stored(given):
        return None
    found = os.stat(os.path.expanduser(given))
    return _opened(os.fspath(given), found.st_dev, found.st_ino, found.st_mtime_ns, found.st_size)
