"""FEN files. They are read as EPD, which has operations in place of the last two fields."""

from __future__ import annotations

from plywise.core.game import Game
from plywise.formats.epd import fen_of, read, read_all

__all__ = ["read", "read_all", "write"]


def write(game: Game) -> str:
    return fen_of(game) + "\n"
