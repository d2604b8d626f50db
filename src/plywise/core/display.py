"""Lets an object draw itself, though the code that draws it lies in a later layer."""

from __future__ import annotations

import importlib
from types import ModuleType


def drawing(module: str) -> ModuleType:
    return importlib.import_module(f"plywise.render.{module}")


class Displayed:
    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(drawing("notebook").html(self))
