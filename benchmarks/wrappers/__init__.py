"""Thin wrappers round rules that other people wrote. None of their code is here.

A wrapper only maps a library's state and methods on to those of `pw.Game`. It is never bent to
suit the compiler. Games of cards and hidden pieces are played face up.

Sources clash over names such as `game` and `checkers`, so a process loads only one of them. A
module imports from a source under `if SOURCE.is_open`, and can be read with none at hand.
"""

import importlib
import os
import sys

MODULES = "libraries", "books", "learning", "projects", "unseen"
GAMES = {}  # Each name's source and class.


def wraps(source, name):
    def register(wrapper):
        GAMES[name] = source, wrapper
        return wrapper

    return register


def catalogue():
    for module in MODULES:
        importlib.import_module(f"{__name__}.{module}")
    return GAMES


def load(name):
    """The game's first position. It changes the working folder, where some sources seek files."""
    source, wrapper = catalogue()[name]
    os.chdir(source.open())
    importlib.reload(sys.modules[wrapper.__module__])
    return GAMES[name][1]()
