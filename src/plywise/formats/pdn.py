"""Games of checkers in Portable Draughts Notation. `1-0` is a win for Black, who moves first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from plywise.core.game import Game
from plywise.core.history import bare_copy, past_of
from plywise.core.records import Record, fault, keep, tag
from plywise.formats import movetext, movetext_writing
from plywise.formats.movetext import place_of
from plywise.games.checkers import notation
from plywise.games.checkers.game import Checkers
from plywise.games.checkers.rules import Move
from plywise.support.errors import FormatError, IllegalMove, Unsupported

_ENGLISH, _MOST_READINGS = "21", 64
_ONLY_A_TURN = re.compile("[BWbw]:*[.]?")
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


def _moves_of(record: Record, start: Checkers, part: slice) -> list[Move]:
    texts = [_GLUED_WORDS.sub("", text) for text in record.moves[part]]

    def place(ply: int) -> str:
        return place_of(record, part.start + ply, (start.turn - part.start) % 2)

    (end, moves), *others = _longest_readings(start, texts)
    if len(moves) < len(texts):
        fault(record, f"it is not legal in {end.fen()}", place(len(moves)))
    position = bare_copy(start)
    for ply, move in enumerate(moves):
        if len(move) > 2 and len(options := notation.fitting(position, texts[ply])) > 1:
            doubt = f"it could be {' or '.join(map(notation.name_of, options))}"
            if any(line[ply] != move for _, line in others):
                fault(record, f"{doubt}.", place(ply))
                return moves[:ply]
            record.warnings.append(
                f"{place(ply)}: {doubt}. The game goes on only after {notation.name_of(move)}."
            )
        position.play(move)
    return moves


def _set_up(record: Record, given: str, draws: bool) -> Checkers:
    start = Checkers(draws, fen := notation.crowned(given))
    if fen != given:
        record.warnings.append(
            f"Game {record.number}: a man on its crowning row is taken for a king."
        )
    return start


def _setups(record: Record) -> Iterator[tuple[int, str | None]]:
    """Each `/FEN` with the number of moves before it, and at last `None` with them all."""
    plies = 0
    for node in record.line:
        yield from ((plies, fen.strip()) for fen in node.properties.get("FEN", ()))
        plies += node.move is not None
    yield plies, None


def _replay(record: Record, draws: bool = True) -> None:
    """A draw must be claimed, so a record may go on past one. It is then played without draws."""
    if (kind := tag(record, "GameType").partition(",")[0].strip()) not in ("", _ENGLISH):
        raise FormatError(f"game type {kind} is not English checkers, which is {_ENGLISH}.")
    if record.moves[-1:] == ["0-0"]:  # Both sides forfeited.
        record.result = record.moves.pop()
        next(node for node in reversed(record.line) if node.move).move = None
    first = start = _set_up(record, tag(record, "FEN"), draws)
    done = 0
    for end, fen in _setups(record):
        moves = _moves_of(record, start, slice(done, end))
        try:
            record.game = start.after(*moves)
        except IllegalMove:
            record.game = Checkers(False, start.fen()).after(*moves)
        if (done := done + len(moves)) < end or fen is None:
            break
        if _ONLY_A_TURN.fullmatch(fen):  # A null move.
            fen = fen[0] + record.game.fen()[1:]
        start = _set_up(record, fen, draws)  # The history starts again here.
    keep(record, "pdn", first, done, first.turn)


def listed(text: str) -> Iterator[Record]:
    """With their tags, and not replayed."""
    return movetext.listed(text)


def read_all(text: str) -> Iterator[Record]:
    return movetext.read_all(text, _replay)


def read(text: str, number: int = 1, draws: bool = True) -> Game:
    return movetext.read_one(text, partial(_replay, draws=draws), number)


def write(game: Game) -> str:
    if not isinstance(start := bare_copy(past_of(game).start), Checkers):
        raise Unsupported(f"PDN is written only for checkers, not for {type(game).__name__}.")
    tags = {"GameType": _ENGLISH} | (
        {} if start.fen() == Checkers().fen() else {"SetUp": "1", "FEN": start.fen()}
    )
    return movetext_writing.write(game, "pdn", tags, start.turn)
