"""Moves as players write them: `8H QUIZ` across, `H8 QUIZ` down, a blank as a small letter."""

from __future__ import annotations

import re
from collections import Counter

from plywise.games.scrabble import plays
from plywise.games.scrabble.plays import Move
from plywise.games.scrabble.rules import DRAW, DRAWS, EXCHANGE, PASS, Rules
from plywise.games.scrabble.tiles import (
    ACROSS,
    AS_BLANK,
    BLANK,
    DOWN,
    EMPTY,
    LETTER_BITS,
    LETTERS,
    PREMIUMS,
    RACK,
    SIDE,
    cell_of,
    letter_of,
    square_at,
)
from plywise.support.errors import FormatError, IllegalMove

_PLAY = re.compile(
    r"(?:([0-9]{1,2})([A-O])|([A-O])([0-9]{1,2}))[\s:]+([A-Z.()]{1,40})", re.I | re.A
)
_EXCHANGE = re.compile(r"(?:(?:exchange|exch|swap)\s|-)\s*([A-Z?]{1,7})", re.I | re.A)
_RULES = {
    "bb": ("the bonus for all seven tiles", "50"),
    "bdn": ("the board", "crosswordgame", "standard", "standard15", "scrabble"),
    "etl": ("when tiles may be exchanged", "7"),
    "ld": ("the tiles", "english"),
    "mcnz": ("how many scoreless turns end the game", "6"),
    "var": ("the variant", "classic"),
}
"""For each of CGP's operations: what it sets, and the spellings of what we play."""


def _word_through(board: list[int], square: int, step: int) -> str:
    square, word = plays.word_start(board, square, step), ""
    while board[square] != EMPTY:
        square, word = square + step, word + letter_of(board[square])
    return word


def name(game: Rules, move: Move) -> str:
    square, step, tiles = move
    if step in (DRAW, EXCHANGE):
        letters = "".join(LETTERS[tile] for tile in plays.unpacked(tiles))
        if step == DRAW:
            return letters.replace(LETTERS[BLANK], "blank")
        return f"exchange {letters}" if letters else "pass"
    board, (row, column) = game.board[:], cell_of(square)
    for place, face in plays.laid_out(board, move):
        board[place] = face
    place_name = f"{row + 1}{LETTERS[column]}" if step == ACROSS else f"{LETTERS[column]}{row + 1}"
    return f"{place_name} {_word_through(board, square, step)}"


def _require_tiles(game: Rules, tiles: list[int]) -> None:
    for tile, count in Counter(tiles).items():
        if (held := game.racks[game.turn][tile]) < count:
            raise IllegalMove(
                f"The move needs {count} of {LETTERS[tile]}, and the rack has {held}."
            )


def _new_tiles(game: Rules, square: int, step: int, word: str) -> dict[int, int]:
    """Where all are of one case, blanks stand in for the letters that the rack lacks."""
    rack, laid, is_marked = game.racks[game.turn][:], {}, word not in (word.upper(), word.lower())
    for place, letter in zip(range(square, square + step * len(word), step), word, strict=True):
        if place not in PREMIUMS:
            raise IllegalMove(f"{word.upper()} runs off the board there.")
        lying = game.board[place]
        if lying != EMPTY and letter.upper() not in (".", letter_of(lying).upper()):
            raise IllegalMove(
                f"The {letter.upper()} of {word.upper()} would lie on {letter_of(lying)}."
            )
        if lying == EMPTY:
            if letter == ".":
                raise IllegalMove(f"A dot in {word.upper()} stands on an empty square.")
            tile = LETTERS.index(letter.upper())
            is_blank = letter.islower() if is_marked else not rack[tile] and rack[BLANK] > 0
            rack[BLANK if is_blank else tile] -= 1
            laid[place] = tile + AS_BLANK * is_blank
    _require_tiles(game, [BLANK if face >= AS_BLANK else face for face in laid.values()])
    return laid


def _read_play(game: Rules, found: re.Match[str]) -> Move:
    row, column = int(found[1] or found[4]) - 1, LETTERS.index((found[2] or found[3]).upper())
    step, word = ACROSS if found[1] else DOWN, re.sub("[()]", "", found[5])
    laid, board = _new_tiles(game, square_at(row, column), step, word), game.board[:]
    for square, face in laid.items():
        board[square] = face
    for square in laid:
        for formed in (_word_through(board, square, way) for way in (step, ACROSS + DOWN - step)):
            if len(formed) > 1 and formed not in game.lexicon:
                raise IllegalMove(f"{formed.upper()} is not in the word list.")
    tiles = plays.packed(list(laid.values()))
    for move in game.legal_moves():
        if move[2] == tiles and move[1] > 0 and dict(plays.laid_out(game.board, move)) == laid:
            return move
    raise IllegalMove("A play must add a tile, and touch a word on the board or cover the centre.")


def read(game: Rules, text: str) -> Move | None:
    text = text.strip()
    if game.drawer() >= 0:
        return DRAWS[LETTERS.index(text.upper())] if text.upper() in list(LETTERS) else None
    if found := _PLAY.fullmatch(text):
        return _read_play(game, found)
    if found := _EXCHANGE.fullmatch(text):
        if sum(game.bag) < RACK:
            raise IllegalMove(
                f"An exchange needs {RACK} tiles in the bag, which has {sum(game.bag)}."
            )
        _require_tiles(game, tiles := sorted(map(LETTERS.index, found[1].upper())))
        return 0, EXCHANGE, plays.packed(tiles)
    if text.lower() in ("pass", "-"):
        return PASS
    raise IllegalMove(
        f"{text[:40]!r} is not a move. Write 8H WORD to play across, H8 WORD to play down, "
        "exchange QV, or pass."
    )


def _take(game: Rules, tile: int) -> None:
    if not game.bag[tile]:
        raise FormatError(f"The position has more of {LETTERS[tile]} than the set does.")
    game.bag[tile] -= 1


def _operations(text: str) -> dict[str, str]:
    """Those that would change the rules are refused."""
    given = dict(re.findall(r"([a-z]+)[ \t]*([^;]*?)\s*(?:;|$)", text))
    for code, (what, *ours) in _RULES.items():
        if given.get(code, ours[0]).lower() not in ours:
            raise FormatError(
                f"The position changes {what}, by {code} {given[code][:30]}. Only the usual rules "
                "are played."
            )
    return given


def set_up(game: Rules, text: str) -> dict[str, str]:
    """CGP: the rows as in a FEN, racks and scores with the mover's first, scoreless turns, and
    the operations, which it gives back.
    """
    found = re.fullmatch(
        r"([A-Za-z0-9/]+)\s+([A-Z?]{0,7})/([A-Z?]{0,7})"
        r"(?:\s+(-?[0-9]{1,5})/(-?[0-9]{1,5})(?:\s+([0-6]))?)?(?:\s+([a-z].*))?",
        text.strip(),
    )
    if found is None:
        raise FormatError(
            "A position is the rows, the racks, and if wanted the scores, as in "
            f"15/15/15/15/15/15/15/7CAT5/15/15/15/15/15/15/15 AEINRST/ 0/10, not {text[:60]!r}."
        )
    operations = _operations(found[7] or "")
    rows = [re.sub("[0-9]{1,2}", lambda gap: "." * int(gap[0]), row) for row in found[1].split("/")]
    if len(rows) != SIDE or any(len(row) != SIDE for row in rows):
        raise FormatError(f"The board must have {SIDE} rows of {SIDE} squares.")
    for square, letter in zip(PREMIUMS, "".join(rows), strict=True):
        if letter != ".":
            game.board[square] = face = LETTERS.index(letter.upper()) + AS_BLANK * letter.islower()
            _take(game, BLANK if face >= AS_BLANK else face & LETTER_BITS)
    for seat in range(2):
        for tile in map(LETTERS.index, "" if seat and "oru" in operations else found[2 + seat]):
            _take(game, tile)
            game.racks[seat][tile] += 1
        game.scores[seat] = int(found[4 + seat] or 0)
    game.scoreless = int(found[6] or 0)
    return operations
