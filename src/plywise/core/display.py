"""Lets a notebook draw an object, though the code that draws it lies in a later layer."""

from __future__ import annotations

import importlib


class Displayed:
    __slots__ = ()

    def _repr_html_(self) -> str:
        return str(importlib.import_module("plywise.render.notebook").html(self))
