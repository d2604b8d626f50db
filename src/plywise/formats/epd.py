"""Files with a position on each line: FEN, or EPD with its operations."""

from __future__ import annotations

import re
from collections.abc import Iterator

from plywise.core.game import Game
from plywise.core.records import Record, replayed
from plywise.games.chess.game import Chess
from plywise.support.errors import FormatError, Unsupported
from plywise.support.options import whole_number

_OPERATION = re.compile(r'([A-Za-z]\w*)((?:"[^"]*"|[^;"])*)')


def _lines(text: str) -> list[str]:
    return [
        line for each in text.split("\n") if (line := each.strip("\0\x1a \t")) and line[0] != "#"
    ]


def _record(number: int, line: str) -> Record:
    """Its tags are the operations, such as `bm` and `id`."""
    operations = "".join(line.replace(";", " ;").split(maxsplit=4)[4:])
    tags = {
        name: text.strip().strip('"').replace(" ;", ";")
        for name, text in _OPERATION.findall(operations)
    }
    return replayed(
        Record(number, tags), lambda record: setattr(record, "game", Chess(position=line))
    )


def listed(text: str) -> Iterator[Record]:
    return (Record(number, {"id": line}) for number, line in enumerate(_lines(text), 1))


def read_all(text: str) -> Iterator[Record]:
    return (_record(number, line) for number, line in enumerate(_lines(text), 1))


def read(text: str, number: int = 1, draws: bool = True) -> Game:
    if whole_number("number", number, 1) > len(lines := _lines(text)):
        raise FormatError(f"There is no position {number}: the text has {len(lines)}.")
    return Chess(draws, lines[number - 1])


def fen_of(game: Game) -> str:
    if not isinstance(game, Chess):
        raise Unsupported(f"FEN and EPD are written only for chess, not for {type(game).__name__}.")
    return game.fen()


def write(game: Game) -> str:
    position, quiet_plies, move_number = fen_of(game).rsplit(maxsplit=2)
    return f"{position} hmvc {quiet_plies}; fmvn {move_number};\n"
