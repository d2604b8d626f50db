"""Games of chess in Portable Game Notation."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from plywise.core.game import Game
from plywise.core.history import bare_copy, past_of
from plywise.core.records import Record, fault, keep, tag
from plywise.formats import movetext, movetext_writing
from plywise.formats.movetext import place_of
from plywise.games.chess.game import Chess
from plywise.games.chess.notation import START
from plywise.support.errors import FormatError, IllegalMove, Unsupported
from plywise.support.options import switch

_NULL_MOVES = ("--", "Z0", "@@@@")


def _replay(record: Record, draws: bool = True) -> None:
    """A draw must be claimed, so a record may go on past one. It is then played without draws."""
    if (variant := tag(record, "Variant")).lower() not in (
        "",
        "standard",
        "normal",
        "chess",
        "from position",
    ):
        raise FormatError(f"the variant {variant} is not played.")
    position = Chess(position=(fen := tag(record, "FEN")))
    start, moves, played = bare_copy(position), list[str](), len(record.moves)
    first_ply = 2 * position.move_number - 2 + position.turn
    if stale := set("".join(fen.split()[2:3])) & set("KQkq") - set(position.fen().split()[2]):
        record.warnings.append(
            f"Game {record.number}: the right to castle {''.join(sorted(stale))} is left out, "
            "as its king or rook is not at home."
        )
    for ply, text in enumerate(record.moves):
        try:
            if text in _NULL_MOVES and not position.checkers:  # The history starts again here.
                position.move_number += position.turn
                position.end_turn(0)
                fen, moves = position.fen(), []
            elif (move := position.read_move(text)) is None:
                raise IllegalMove(f"it is not legal in {position.fen()}")
            else:
                moves.append(move)
                position.play(move)
        except IllegalMove as error:
            fault(record, error, place_of(record, ply, first_ply))
            played = ply
            break
    given = {"position": fen} if fen else {}
    try:
        record.game = (Chess(**given) if draws else Chess(False, **given)).after(*moves)  # type: ignore[arg-type]
    except IllegalMove:
        record.game = Chess(False, **given).after(*moves)
    keep(record, "pgn", start, played, first_ply)


def listed(text: str) -> Iterator[Record]:
    """With their tags, and not replayed."""
    return movetext.listed(text)


def read_all(text: str) -> Iterator[Record]:
    return movetext.read_all(text, _replay)


def read(text: str, number: int = 1, draws: bool = True) -> Game:
    return movetext.read_one(text, partial(_replay, draws=switch("draws", draws)), number)


def write(game: Game) -> str:
    if not isinstance(start := bare_copy(past_of(game).start), Chess):
        raise Unsupported(f"PGN is written only for chess, not for {type(game).__name__}.")
    tags = {} if start.fen() == START else {"SetUp": "1", "FEN": start.fen()}
    return movetext_writing.write(game, "pgn", tags, 2 * start.move_number - 2 + start.turn)
