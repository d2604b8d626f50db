"""Checkers, with what it tells the engines and how it looks."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from types import MappingProxyType
from typing import NamedTuple

from plywise.core.view import Grid, Piece
from plywise.games.checkers import notation, numbering
from plywise.games.checkers.rules import (
    BITS,
    BLACK,
    BOARD,
    CROWNING,
    ROWS,
    WHITE,
    Move,
    Rules,
    stepped,
)
from plywise.games.shipped import NETWORKS
from plywise.support.errors import IllegalMove, LimitExceeded
from plywise.support.options import switch


def _bits(*squares: int) -> int:
    return sum(BITS[square] for square in squares)


_NETWORK = NETWORKS / "checkers.plywise"
_CENTRE, _EDGES = _bits(10, 11, 14, 15, 18, 19, 22, 23), _bits(4, 5, 12, 13, 20, 21, 28, 29)
_BRIDGES = (_bits(1, 3), _bits(30, 32))
_CELLS = {
    square: (7 - (square - 1) // 4, 7 - 2 * ((square - 1) % 4) - ((square - 1) // 4 + 1) % 2)
    for square in range(1, 33)
}
"""Black sits at the bottom."""


class Features(NamedTuple):
    """Each is the player's count less the opponent's."""

    men: float
    kings: float
    traded_lead: float
    """The lead in pieces, over how many are left."""
    back_row: float
    """Men that guard it, while the opponent has men to crown."""
    bridge: float
    centre: float
    edges: float
    early_advance: float
    late_advance: float
    """Rows that men have advanced, by how full the board is."""
    about_to_crown: float
    supported: float
    mobility: float
    """Pieces that can step to a square that the opponent does not touch."""
    central_kings: float
    closing_in: float
    """Kings near the opponent's pieces, for the side that has more."""


def _plane(bits: int, player: int) -> int:
    """Without the gaps, and from the player's own side of the board."""
    plane = numbering.closed_up(bits)
    return numbering.turned(plane) if player == WHITE else plane


def _around(bits: int) -> int:
    return (bits | bits << 4 | bits << 5 | bits >> 4 | bits >> 5) & BOARD


class Checkers(Rules):
    """English checkers. With `draws`, the third repetition or forty quiet moves end the game.

    `position` is a FEN such as `B:W21,K22:B1-3`.
    """

    feature_weights = Features(
        1, 1.3, 3, 0.08, 0.1, 0.04, -0.02, -0.01, 0.02, 0.08, 0.02, 0.03, 0.05, 0.03
    )
    named_weights = MappingProxyType({"default": _NETWORK, "nnue": _NETWORK, "linear": {}})
    input_shape = (4, 8, 4)
    selective_margin = 0.5
    options_beside_the_rules = ("draws",)

    def __init__(self, draws: bool = True, position: str = "") -> None:
        super().__init__(switch("draws", draws))
        if str(position).strip():
            notation.set_up(self, str(position))

    def _counts(self, side: int, fullness: float) -> Features:
        own, other = self.pieces(side), self.pieces(side ^ 1)
        men, kings, free = own & ~self.kings, own & self.kings, BOARD & ~(own | _around(other))
        guards = men if other & ~self.kings else 0
        advance = sum(
            (men & ROWS[row]).bit_count() * (row if side == BLACK else 7 - row)
            for row in range(1, 7)
        )
        movers = stepped(free, 4, side ^ 1) | stepped(free, 5, side ^ 1) | kings & _around(free)
        near = _around(_around(other))
        return Features(
            men=men.bit_count(),
            kings=kings.bit_count(),
            traded_lead=own.bit_count() / (own | other).bit_count(),
            back_row=(guards & CROWNING[side ^ 1]).bit_count(),
            bridge=guards & _BRIDGES[side] == _BRIDGES[side],
            centre=(men & _CENTRE).bit_count(),
            edges=(men & _EDGES).bit_count(),
            early_advance=advance * fullness,
            late_advance=advance * (1 - fullness),
            about_to_crown=(men & _around(CROWNING[side] & ~other)).bit_count(),
            supported=(men & (stepped(own, 4, side) | stepped(own, 5, side))).bit_count(),
            mobility=(own & movers).bit_count(),
            central_kings=(kings & _CENTRE).bit_count(),
            closing_in=((kings & near).bit_count() + (kings & _around(_around(near))).bit_count())
            * (own.bit_count() > other.bit_count()),
        )

    def features(self, player: int) -> Features:
        fullness = (self.black | self.white).bit_count() / 24
        own, other = self._counts(player, fullness), self._counts(player ^ 1, fullness)
        return Features(*[mine - theirs for mine, theirs in zip(own, other, strict=True)])

    def input_masks(self, player: int) -> Iterator[int]:
        """The player's men and kings, and then the opponent's."""
        for side in (player, player ^ 1):
            own = self.pieces(side)
            yield _plane(own & ~self.kings, player) | _plane(own & self.kings, player) << 32

    def reversible_plies(self) -> int:
        return self.quiet_plies

    def must_respond(self) -> bool:
        return self.jumpers(self.turn) != 0

    def endgame_count(self, pieces: int) -> int:
        return max((each[-1].stop for each in self.endgame_slices(pieces)), default=0)

    def endgame_slices(self, pieces: int) -> list[list[range]]:
        if pieces > numbering.MOST_PIECES:
            raise LimitExceeded(f"Endgames are numbered up to {numbering.MOST_PIECES} pieces.")
        return numbering.slices(pieces)

    def _first_numbering(self) -> Rules:
        from plywise.games.checkers.first_numbering import FirstNumbering

        return FirstNumbering(draws=False)

    def endgame_index(self) -> int:
        return numbering.index_of(self)

    def set_endgame(self, index: int) -> bool:
        return numbering.set_to(self, index)

    def fen(self) -> str:
        return notation.fen(self)

    def move_name(self, move: Move) -> str:
        return notation.name_of(move)

    def read_move(self, text: str) -> Move | None:
        if len(moves := notation.fitting(self, text)) > 1:
            raise IllegalMove(
                f"{text!r} is ambiguous: it could be {' or '.join(map(notation.name_of, moves))}."
            )
        return moves[0] if moves else None

    def _clicks(self) -> Iterator[tuple[Move, Sequence[Hashable]]]:
        for move in self.legal_moves():
            yield move, [_CELLS[square] for square in move]

    def view(self) -> Grid:
        cells: list[list[Piece | None]] = [[None] * 8 for _ in range(8)]
        for square, (row, column) in _CELLS.items():
            cells[row][column] = Piece(str(square))
            for side in (BLACK, WHITE):
                if self.pieces(side) & BITS[square]:
                    is_king = self.kings & BITS[square] != 0
                    cells[row][column] = Piece(
                        ("BW" if is_king else "bw")[side], side, "crown" * is_king
                    )
        return Grid(
            cells,
            style="checkered",
            discs=True,
            colours=("black", "white"),
            clicks=self._clicks,
            caption=self.fen(),
        )
