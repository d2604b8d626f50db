"""Python's builtins and library, written again in the Python that the compiler understands.

This code never runs in CPython. It is inlined into the rules that call it, so a test such as
`key is None` or `isinstance(other, list)` is decided at compile time and costs nothing.
"""

from plywise.compiler.prelude import (
    builtins,
    copying,
    dicts,
    draws,
    iterators,
    lists,
    members,
    ndarrays,
    numpy_functions,
    numpy_rearranging,
    scalars,
    standard,
    tables,
    text,
    tuples,
    zipping,
)

__all__ = [
    "builtins",
    "copying",
    "dicts",
    "draws",
    "iterators",
    "lists",
    "members",
    "ndarrays",
    "numpy_functions",
    "numpy_rearranging",
    "scalars",
    "standard",
    "tables",
    "text",
    "tuples",
    "zipping",
]
