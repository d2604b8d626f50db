"""Which existing files may be written over. Every writer asks here, before its work starts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plywise.core.game import Game
from plywise.core.identity import described, is_for, read_options
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.storage import FilePath
from plywise.support.text import files_read

_PICTURES_AND_EXPORTS = {".svg", ".png", ".pdf", ".dot", ".gv", ".efg", ".nfg"}
_DRAWN_TREE = re.compile(
    r"<svg|digraph search|% A search, drawn by Plywise|"
    r"(?i:MAX|MIN|CHANCE|PLAYER) .*\n[├└]─ |(?s:.*\n *[-*] .*)\nPayoffs: .*\n\Z"
)
"""How ours look, whatever their files are called."""


def claim(path: FilePath, objection: Callable[[Path], str | None], force: bool | None) -> None:
    """Refuse to write here if there is a file with contents, and an objection to losing them.

    `force` is `None` where there is no way to ask for it.
    """
    storage.check_writable(path)
    target = Path(path).expanduser()
    if force or not storage.has_contents(path):
        return
    try:
        why = objection(target)
    except OSError as error:
        why = f"it cannot be read ({error.strerror})"
    if why:
        override = "" if force is None else ", or replace it with --force (in Python, force=True)"
        raise FormatError(f"{path} would be lost: {why}. Give another file{override}.")


def claim_stored(
    path: FilePath,
    kind: str,
    game: Game,
    force: bool = False,
    model: str | None = None,
    why_keep: Callable[[dict[str, Any]], str | None] = lambda details: None,
) -> None:
    """Only a stored file of the same kind, for the same game, is replaced.

    Even that is kept if `why_keep` finds a reason in its details.
    """

    def objection(target: Path) -> str | None:
        if (header := storage.header_of(target)) is None:
            return "it is not a file that Plywise stored"
        theirs, sort = header["game"], (header["details"].get("model"), header["kind"])
        if sort == (model, kind) and is_for(theirs, game):
            return why_keep(header["details"])
        owner = described(theirs["name"], read_options(theirs["options"]))
        is_namesake = sort == (model, kind) and theirs["name"] == type(game).__name__
        why = ", made with other rules or options" if is_namesake else ""
        return f"it holds the {' '.join(filter(None, sort))} of {owner}{why}"

    claim(path, objection, force)


def claim_picture(path: FilePath, force: bool = False) -> None:
    """A picture or an export is replaced, unless the command has read it."""

    def objection(target: Path) -> str | None:
        if any(os.path.exists(each) and target.samefile(each) for each in files_read.get() or ()):
            return "this command reads it"
        if (header := storage.header_of(target)) is not None:
            return f"it holds the {header['kind']} of {header['game']['name']}"
        data = target.read_bytes()
        is_document = data.startswith(b"%PDF") and b"Matplotlib" not in data
        if target.suffix.lower() in _PICTURES_AND_EXPORTS and not is_document:
            return None
        return (
            None if _DRAWN_TREE.match(data.decode(errors="replace")) else "it is no picture of ours"
        )

    claim(path, objection, force)
