"""Positions as PDN's FEN, such as `B:W21,K22:B1-3`, and moves as `11-15` or `2x9x18`."""

from __future__ import annotations

import re

from plywise.games.checkers.rules import BITS, BLACK, CROWNING, WHITE, Move, Rules, squares_of
from plywise.support.errors import FormatError

COLOURS = ("Black", "White")
_SIDES = {"B": BLACK, "R": BLACK, "W": WHITE}
_MOST_PIECES = 12


def _read_fields(game: Rules, text: str) -> None:
    turn, *lists = (
        re.sub(r'[\s"[\]]|FEN|:H[0-9]+|:F[0-9]+', "", text.upper()).rstrip(".").split(":")
    )
    if turn not in _SIDES or sorted(_SIDES.get(each[:1], -1) for each in lists) != [BLACK, WHITE]:
        raise ValueError(
            "write the side to move and then each side's squares, as in B:W21,K22:B1-3"
        )
    sides, game.kings = [0, 0], 0
    for own in lists:
        for item in filter(None, own[1:].split(",")):
            found = re.fullmatch("(K?)([0-9]{1,2})(?:-([0-9]{1,2}))?", item)
            if not found or not 1 <= int(found[2]) <= int(found[3] or found[2]) <= 32:
                raise ValueError(f"{item!r} is no square from 1 to 32")
            for square in range(int(found[2]), int(found[3] or found[2]) + 1):
                if sum(sides) & BITS[square]:
                    raise ValueError(f"square {square} has two pieces")
                sides[_SIDES[own[0]]] |= BITS[square]
                game.kings |= BITS[square] * bool(found[1])
    for colour, pieces, row in zip(COLOURS, sides, CROWNING, strict=True):
        if pieces.bit_count() > _MOST_PIECES:
            raise ValueError(f"{colour} has {pieces.bit_count()} pieces")
        if uncrowned := pieces & row & ~game.kings:
            raise ValueError(
                f"{colour}'s man on {next(squares_of(uncrowned))} would have been crowned"
            )
    if not sides[1 - _SIDES[turn]]:
        raise ValueError(f"{COLOURS[1 - _SIDES[turn]]} has no piece, so cannot have just moved")
    game.black, game.white, game.turn = sides[BLACK], sides[WHITE], _SIDES[turn]


def set_up(game: Rules, text: str) -> None:
    try:
        _read_fields(game, text)
    except ValueError as error:
        raise FormatError(f"The position {text.strip()[:100]!r} is impossible: {error}.") from None


def crowned(text: str) -> str:
    """The FEN, with any men on their crowning rows made kings."""
    turn, *lists = text.split(":")
    rows = {"B": "29|3[012]", "R": "29|3[012]", "W": "[1-4]"}
    return ":".join(
        [
            turn,
            *(
                re.sub(rf"(?<![-0-9Kk])({rows.get(own[:1], '(?!)')})(?![-0-9])", r"K\1", own)
                for own in lists
            ),
        ]
    )


def fen(game: Rules) -> str:
    def listed(side: int) -> str:
        return ",".join(
            "K" * bool(game.kings & BITS[square]) + str(square)
            for square in squares_of(game.pieces(side))
        )

    return f"{'BW'[game.turn]}:W{listed(WHITE)}:B{listed(BLACK)}"


def name_of(move: Move) -> str:
    return ("x" if abs(move[0] - move[1]) > 5 else "-").join(map(str, move))


def fitting(game: Rules, text: str) -> list[Move]:
    """The moves that the text could mean. Any separator will do, and a jump may skip squares."""
    if not re.fullmatch(
        r"[0-9]{1,2}(?:\s*[-xX:\u00d7\u2013]\s*[0-9]{1,2})+[!?*+]*", text := text.strip()
    ):
        return []
    given, moves = tuple(map(int, re.findall("[0-9]+", text))), list(game.legal_moves())

    def fits(move: Move) -> bool:
        between = iter(move[1:-1])
        return (move[0], move[-1]) == (given[0], given[-1]) and all(
            each in between for each in given[1:-1]
        )

    return [given] if given in moves else list(filter(fits, moves))
