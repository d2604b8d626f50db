"""Compiled rules on disk, under a name that is the digest of all that they could depend on."""

from __future__ import annotations

import enum
import functools
import io
import os
import pickle
import sys
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

import plywise
from plywise.compiler.codegen.origins import is_third_party
from plywise.compiler.codegen.signals import Guesses
from plywise.compiler.inventory import Inventory, is_followed
from plywise.compiler.profile import Profile
from plywise.compiler.program import Program
from plywise.core.game import Game
from plywise.core.values import SCALARS, is_atom
from plywise.runtime import jit, loading
from plywise.runtime.evaluation import Evaluation
from plywise.support import cache


class Entry(NamedTuple):
    findings: dict[str, Any]
    guesses: Guesses
    program: Program


@functools.cache
def _versions() -> str:
    """Plywise's files are known by their sizes and times, as in Python's own cache."""
    files, folders = [], [os.path.dirname(plywise.__file__)]
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.name.endswith(".py"):
                files.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    python = sys.version, sys.flags.optimize, np.__version__
    return cache.name_for(plywise.__version__, sorted(files), python, jit.host(), jit.platform())


def remembered(purpose: str, compute: Callable[[], str], *roots: Any) -> str:
    """What `compute` gives, which must depend on nothing but the roots and the code they reach."""

    def name() -> str | None:
        with suppress(Exception):
            return cache.name_for(_versions(), Inventory(*roots).digest, purpose)
        return None

    if (before := name()) and (kept := cache.read(before)):
        return kept.decode()
    answer = compute()
    if before and before == name():
        loading.keep(before, answer.encode())
    return answer


class _Writer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, inventory: Inventory) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._inventory = inventory

    def persistent_id(self, thing: Any) -> int | None:
        """Code, and whatever is known by its identity, must be found in the inventory."""
        is_named = isinstance(thing, type | types.FunctionType | types.ModuleType)
        if type(thing) in SCALARS or not (
            is_atom(thing) or callable(thing) or isinstance(thing, Game)
        ):
            return None
        if id(thing) in self._inventory.numbers:
            return self._inventory.numbers[id(thing)]
        if isinstance(thing, type):
            is_internal = thing.__module__.partition(".")[0] == "plywise"
            is_known = is_internal or is_third_party(thing)
        else:
            is_known = not is_followed(thing) if is_named else callable(thing)
        if not is_known and not isinstance(thing, enum.Enum):
            raise pickle.PicklingError(f"{thing!r} is not in the inventory")
        return None


class _Reader(pickle.Unpickler):
    things: list[Any]

    def persistent_load(self, number: int) -> Any:
        return self.things[number]


class Store:
    """For one position, as it was before any game was played from it. Failing costs only time."""

    def __init__(self, game: Game, evaluation: Evaluation, *kind: object) -> None:
        self._roots, self._kind, self._inventory = (game, evaluation), kind, None
        with suppress(Exception):
            self._inventory = Inventory(game, evaluation)

    def name(self, *learnt: Any) -> str | None:
        """`learnt` is what has been added to the profile and the guesses since they were made."""
        with suppress(Exception):
            if self._inventory is not None:
                digests = self._inventory.digest, Inventory(*learnt).digest
                return cache.name_for(_versions(), digests, self._kind)
        return None

    def load(self, name: str | None) -> Entry | None:
        if self._inventory is not None and name and (data := cache.read(name)):
            reader = _Reader(io.BytesIO(data))
            reader.things = self._inventory.things
            with suppress(Exception):
                *parts, assumed = reader.load()
                return Entry(*parts) if assumed == self._assumed(parts[-1]).digest else None
        return None

    def save(self, name: str | None, profile: Profile, guesses: Guesses, program: Program) -> None:
        if self._inventory is None or not name or profile.errors or program.has_hash_order:
            return
        with suppress(Exception):
            # Rules that fill in a table when first run may have read it from a file.
            is_unchanged = Inventory(*self._roots).digest == self._inventory.digest
            opaque = self._inventory.opaque | (assumed := self._assumed(program)).opaque
            if is_unchanged and not any(id(each.value) in opaque for each in program.assumptions):
                _Writer(file := io.BytesIO(), self._inventory).dump(
                    (profile.findings(), guesses, program, assumed.digest)
                )
                loading.keep(name, file.getvalue())

    def _assumed(self, program: Program) -> Inventory:
        """The compiler also reads what no inventory foresees, such as `sys.argv` or a `__doc__`."""
        return Inventory(*(each.value for each in program.assumptions), beyond=self._inventory)
