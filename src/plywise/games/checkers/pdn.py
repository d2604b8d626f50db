"""Games of checkers in Portable Draughts Notation. `1-0` is a win for Black, who moves first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from plywise.core.errors import FormatError, IllegalMove, Unsupported
from plywise.core.game import Game
from plywise.core.history import bare_copy, past_of
from plywise.games import portable
from plywise.games.checkers import notation
from plywise.games.checkers.game import Checkers
from plywise.games.checkers.rules import Move
from plywise.games.portable import place_of
from plywise.games.record import Record, fault, tag

_ENGLISH, _MOST_READINGS = "21", 64
_GLUED_WORDS = re.compile("(?<![A-Za-z])[A-Za-z]{3,}+$")


def _longest_readings(start: Checkers, texts: list[str]) -> list[tuple[Checkers, list[Move]]]:
    """A jump given by its ends may be either of two. The moves that follow often tell which."""
    readings: list[tuple[Checkers, list[Move]]] = [(bare_copy(start), [])]
    for text in texts:
        longer = []
        for position, moves in readings:
            for move in (options := notation.fitting(position, text)):
                own, line = (
                    (position, moves) if len(options) == 1 else (bare_copy(position), moves[:])
                )
                own.play(move)
                line.append(move)
                longer.append((own, line))
        if not longer:
            break
        readings = longer[:_MOST_READINGS]
    return readings


def _moves_of(record: Record, start: Checkers) -> list[Move]:
    if record.moves[-1:] == ["0-0"]:  # Both sides forfeited.
        record.result = record.moves.pop()
    texts = [_GLUED_WORDS.sub("", text) for text in record.moves]
    (end, moves), *others = _longest_readings(start, texts)
    if len(moves) < len(texts):
        fault(record, f"it is not legal in {end.fen()}", place_of(record, len(moves), start.turn))
    position = bare_copy(start)
    for ply, move in enumerate(moves):
        if len(move) > 2 and len(options := notation.fitting(position, texts[ply])) > 1:
            doubt = f"it could be {' or '.join(map(notation.name_of, options))}"
            if any(line[ply] != move for _, line in others):
                fault(record, f"{doubt}.", place_of(record, ply, start.turn))
                return moves[:ply]
            record.warnings.append(
                f"{place_of(record, ply, start.turn)}: {doubt}. The game goes on only after "
                f"{notation.name_of(move)}."
            )
        position.play(move)
    return moves


def _replay(record: Record, draws: bool = True) -> None:
    """A draw must be claimed, so a record may go on past one. It is then played without draws."""
    if (kind := tag(record, "GameType").partition(",")[0].strip()) not in ("", _ENGLISH):
        raise FormatError(f"game type {kind} is not English checkers, which is {_ENGLISH}.")
    start = Checkers(draws, fen := notation.crowned(given := tag(record, "FEN")))
    if fen != given:
        record.warnings.append(
            f"Game {record.number}: a man on its crowning row is taken for a king."
        )
    moves = _moves_of(record, start)
    try:
        record.game = start.after(*moves)
    except IllegalMove:
        record.game = Checkers(False, fen).after(*moves)


def read_all(text: str) -> Iterator[Record]:
    return portable.read_all(text, _replay)


def read(text: str, number: int = 1, draws: bool = True) -> Game:
    return portable.read_one(text, partial(_replay, draws=draws), number)


def write(game: Game) -> str:
    if not isinstance(start := bare_copy(past_of(game).start), Checkers):
        raise Unsupported(f"PDN is written only for checkers, not for {type(game).__name__}.")
    tags = {"GameType": _ENGLISH} | (
        {} if start.fen() == Checkers().fen() else {"SetUp": "1", "FEN": start.fen()}
    )
    return portable.write(game, tags, start.turn)
