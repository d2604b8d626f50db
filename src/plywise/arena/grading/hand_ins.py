"""From the files and folders that are given to hand-ins, each with a name of its own."""

from __future__ import annotations

import glob
import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from plywise.arena.grading.results import Grade
from plywise.core.game import Game
from plywise.support.errors import FormatError
from plywise.support.modules import split_file_spec
from plywise.support.storage import FilePath


def _files(given: FilePath) -> Iterator[tuple[Path, str]]:
    """Each with the function that is named after it, if any."""
    if not isinstance(given, str | os.PathLike):
        raise FormatError(f"Hand-ins are files or folders, not {given!r:.80}.")
    text = os.path.expanduser(given)
    if os.path.isdir(text):
        found = (each for each in Path(text).iterdir() if each.suffix.lower() == ".py")
        yield from ((each, "") for each in sorted(found) if not each.name.startswith("."))
    elif os.path.exists(text):
        yield Path(text), ""
    elif matches := sorted(glob.glob(text)):  # Not every shell expands them.
        yield from (each for match in matches for each in _files(match))
    else:
        path, function = split_file_spec(text) or (text, "")
        yield Path(path), function


def _names(files: list[tuple[Path, str]]) -> list[str]:
    """The stem, with as many folders before it as tell it from the others."""
    paths = [(*path.parent.parts[1:], path.stem + f":{f}" * bool(f)) for path, f in files]
    lengths = [1] * len(paths)
    while True:
        names = ["/".join(path[-length:]) for path, length in zip(paths, lengths, strict=True)]
        counts = Counter(names)
        alike = [n for n, name in enumerate(names) if counts[name] > 1]
        if not (longer := [n for n in alike if lengths[n] < len(paths[n])]):
            return [name + files[n][0].suffix * (n in alike) for n, name in enumerate(names)]
        for number in longer:
            lengths[number] += 1


def hand_ins(game: Game, given: FilePath | Iterable[FilePath]) -> list[Grade]:
    """The game's own file is none, though it may lie among them."""
    listed = [given] if isinstance(given, str | os.PathLike) else list(given)
    rules = getattr(sys.modules.get(type(game).__module__), "__file__", None)
    found = ((Path(os.path.abspath(path)), f) for each in listed for path, f in _files(each))
    files = [
        (path, function)
        for path, function in dict.fromkeys(found)
        if function or not rules or os.path.realpath(path) != os.path.realpath(rules)
    ]
    if not any(os.path.exists(path) for path, _ in files):
        what = f"{files[0][0]} does not exist" if files else "give Python files, or their folder"
        raise FormatError(f"There is nothing to grade: {what}.")
    return [
        Grade(name, os.path.realpath(path) + f":{function}" * bool(function))
        for name, (path, function) in zip(_names(files), files, strict=True)
    ]
