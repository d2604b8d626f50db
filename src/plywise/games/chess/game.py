"""Chess, with what it tells the engines and how it looks."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from types import MappingProxyType

from plywise.core.view import Grid, Piece
from plywise.games.chess import evaluation, notation
from plywise.games.chess.bitboards import (
    BETWEEN,
    BISHOP,
    BITS,
    BLACK,
    DIAGONAL,
    EMPTY,
    KING,
    KNIGHT,
    KNIGHT_REACH,
    PAWN,
    PAWN_REACH,
    QUEEN,
    ROOK,
    STRAIGHT,
    WHITE,
    lowest,
    mirrored,
    upside_down,
)
from plywise.games.chess.evaluation import WORTH
from plywise.games.chess.rules import NO_PROMOTION, PARTS, Rules
from plywise.games.shipped import NETWORKS
from plywise.support.options import switch

_TUNED = json.loads((Path(__file__).parent / "weights.json").read_text())
_NETWORK = NETWORKS / "chess.plywise"


class Chess(Rules):
    """With `draws`, the third repetition, fifty quiet moves or too little material end the game.

    `position` is a FEN or a line of EPD.
    """

    feature_weights = evaluation.HAND_SET | _TUNED
    named_weights = MappingProxyType({"default": _NETWORK, "nnue": _NETWORK, "linear": {}})
    input_shape = (12, 8, 8)
    selective_margin = WORTH[PAWN]
    options_beside_the_rules = ("draws",)

    def __init__(self, draws: bool = True, position: str = "") -> None:
        super().__init__(switch("draws", draws))
        notation.set_up(
            self, notation.START if str(position).strip() in ("", "startpos") else str(position)
        )

    def sparse_features(self, player: int) -> Iterator[tuple[int, float]]:
        return evaluation.sparse_features(self, player)

    def input_masks(self, player: int) -> Iterator[int]:
        """The player's six kinds of piece, then the opponent's, with its own king low and left."""
        is_kingside = self.king_of(player) & 4

        def turned(squares: int) -> int:
            squares = upside_down(squares) if player == BLACK else squares
            return mirrored(squares) if is_kingside else squares

        pawns, knights, bishops, rooks, queens, kings = self.pieces
        kinds = (
            turned(pawns),
            turned(knights),
            turned(bishops),
            turned(rooks),
            turned(queens),
            turned(kings),
        )
        own = turned(self.sides[player])
        for squares in kinds:
            yield squares & own
        for squares in kinds:
            yield squares & ~own

    def network_scale(self) -> float:
        """The features know how to mate a bare king. Self-play gives up before that."""
        is_mating = evaluation.is_mating(self, WHITE) or evaluation.is_mating(self, BLACK)
        return 0 if is_mating else evaluation.winnable(self, evaluation.phase_of(self))

    def reversible_plies(self) -> int:
        return self.quiet_plies

    def correction_key(self, part: int) -> int:
        """Each side's officers and king, and then the pawns."""
        pawns = self.pieces[PAWN]
        black_pawns = pawns & self.sides[BLACK]
        return pawns ^ black_pawns >> 5 if part > BLACK else self.sides[part] & ~pawns

    def history_key(self, move: str) -> int:
        """The piece, its target and its victim, and whether it is under attack before and after."""
        origin, target, _ = PARTS[move]
        threats = (self.attacked >> origin & 1) << 1 | self.attacked >> target & 1
        return target | self.kinds[origin] << 6 | threats << 9 | self.kinds[target] << 11

    def noisy_moves(self) -> Iterator[str]:
        return self.generate(True)

    def must_respond(self) -> bool:
        return self.checkers != 0

    def null_move(self) -> bool:
        """With only pawns, having to move is often what loses."""
        if self.checkers or not self.sides[self.turn] & ~(self.pieces[PAWN] | self.pieces[KING]):
            return False
        self.end_turn(0)
        return True

    def threatens(self, move: str) -> bool:
        """Checks by castling are missed."""
        origin, target, _ = PARTS[move]
        king, kind = self.king_of(self.turn ^ 1), self.kinds[origin]
        occupied = (self.sides[WHITE] | self.sides[BLACK]) ^ BITS[origin] | BITS[target]
        checking = (
            PAWN_REACH[self.turn ^ 1][king] * (kind == PAWN)
            | KNIGHT_REACH[king] * (kind == KNIGHT)
            | DIAGONAL[king] * ((kind == BISHOP) | (kind == QUEEN))
            | STRAIGHT[king] * ((kind == ROOK) | (kind == QUEEN))
        )
        if checking & BITS[target] and not BETWEEN[king][target] & occupied:
            return True
        uncovers = (DIAGONAL[king] | STRAIGHT[king]) & BITS[origin] and not BETWEEN[king][
            origin
        ] & occupied
        return bool(uncovers and self.attackers(king, self.turn, occupied) & occupied)

    def _haul(self, origin: int, target: int, promotion: int) -> float:
        is_en_passant = BITS[target] == self.en_passant and self.kinds[origin] == PAWN
        return (
            WORTH[PAWN if is_en_passant else self.kinds[target]]
            + WORTH[promotion]
            - WORTH[NO_PROMOTION]
        )

    def move_priority(self, move: str) -> float:
        """The most valuable victim, by the least valuable piece."""
        origin, target, promotion = PARTS[move]
        if promotion not in (NO_PROMOTION, QUEEN):
            return -1
        haul = self._haul(origin, target, promotion)
        return 10 * haul - self.kinds[origin] if haul else 0

    def exchange_gain(self, move: str) -> float:
        """Each side takes back with its cheapest piece, for as long as that pays."""
        origin, target, promotion = PARTS[move]
        balance = most = self._haul(origin, target, promotion)
        if not self.attacked & (BITS[origin] | BITS[target]):
            return balance
        least = -WORTH[KING]
        at_stake = WORTH[self.kinds[origin] if promotion == NO_PROMOTION else promotion]
        side, occupied = self.turn ^ 1, (self.sides[WHITE] | self.sides[BLACK]) ^ BITS[origin]
        while attackers := self.attackers(target, side, occupied) & occupied:
            if side == self.turn:
                balance += at_stake
                most = min(most, balance)
            else:
                balance -= at_stake
                least = max(least, balance)
            if least >= most:
                return least if side == self.turn else most
            kind = PAWN
            while not attackers & self.pieces[kind]:
                kind += 1
            side ^= 1
            occupied ^= BITS[lowest(attackers & self.pieces[kind])]
            at_stake = WORTH[kind]
        return least if side == self.turn else most

    def fen(self) -> str:
        return notation.fen(self)

    def move_name(self, move: str) -> str:
        return notation.san(self, move)

    def uci_name(self, move: str) -> str:
        return move

    def read_move(self, text: str) -> str | None:
        return notation.read_move(self, text)

    def _clicks(self) -> Iterator[tuple[str, Sequence[Hashable]]]:
        for move in self.legal_moves():
            yield move, [(7 - square // 8, square % 8) for square in PARTS[move][:2]]

    def view(self) -> Grid:
        def piece(square: int) -> Piece | None:
            letter = notation.letter_on(self, square)
            return (
                None
                if self.kinds[square] == EMPTY
                else Piece(letter, int(letter.islower()), evaluation.KINDS[self.kinds[square]])
            )

        return Grid(
            [[piece(8 * rank + file) for file in range(8)] for rank in range(7, -1, -1)],
            column_labels="abcdefgh",
            row_labels="87654321",
            style="checkered",
            colours=("white", "black"),
            clicks=self._clicks,
            caption=self.fen(),
        )
