"""Whose code something is: the user's, the prelude's, or a library's."""

from __future__ import annotations

import sys
import sysconfig
from typing import Any

PRELUDE = "plywise.compiler.prelude"
_LIBRARY_FOLDERS = (sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), sys.base_prefix)


def is_library(function: Any) -> bool:
    """Whether it belongs to the prelude."""
    return str(function.__module__).startswith(PRELUDE)


def is_third_party(thing: Any) -> bool:
    """Whether it belongs to the standard library or to NumPy and its kin, whose insides are no
    rules.
    """
    name = thing.__name__ if isinstance(thing, type(sys)) else getattr(thing, "__module__", "")
    if hasattr(thing, "__globals__"):  # A wrapper may have taken on another function's module.
        name = thing.__globals__.get("__name__", name)
    package = str(name).partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None)
    shadowed = file is not None and not file.startswith(_LIBRARY_FOLDERS)
    return (package in sys.stdlib_module_names and not shadowed) or package in (
        "numpy",
        "scipy",
        "numba",
    )
