"""The rules of chess. A move is text in coordinates, such as `"e2e4"`, `"e1g1"` or `"a7a8q"`."""

from __future__ import annotations

from collections.abc import Iterator

from plywise.core.game import Game
from plywise.games.chess.bitboards import (
    BETWEEN,
    BISHOP,
    BITS,
    BLACK,
    DIAGONAL,
    EMPTY,
    FULL,
    KING,
    KING_REACH,
    KNIGHT,
    KNIGHT_REACH,
    LETTERS,
    LIGHT_SQUARES,
    PAWN,
    PAWN_REACH,
    QUEEN,
    RANKS,
    RAY_THROUGH,
    ROOK,
    SQUARE_NAMES,
    STRAIGHT,
    WHITE,
    bishop_reach,
    each_of,
    eastward,
    forward,
    lowest,
    rook_reach,
    sideways,
    westward,
)

FIFTY_MOVES = 100
LAST_RANKS = RANKS[0] | RANKS[7]
NO_PROMOTION = PAWN


def _name(origin: int, target: int, promotion: int) -> str:
    """Empty if no piece can ever move so."""
    reach = STRAIGHT[origin] | DIAGONAL[origin] | KNIGHT_REACH[origin]
    if promotion != NO_PROMOTION:
        reach = KING_REACH[origin] & LAST_RANKS * (origin // 8 in (1, 6))
    return (SQUARE_NAMES[origin] + SQUARE_NAMES[target] + LETTERS[promotion].strip("p")) * (
        reach >> target & 1
    )


MOVES = tuple(
    tuple(_name(origin, target, NO_PROMOTION) for target in range(64)) for origin in range(64)
)
PARTS = {
    name: (origin, target, promotion)
    for promotion in range(NO_PROMOTION, KING)
    for origin in range(64)
    for target in range(64)
    if (name := _name(origin, target, promotion))
}
"""Each move's origin, target and promotion."""
_PROMOTIONS = tuple(
    tuple(
        tuple(
            _name(origin, origin % 8 + shift & 7 | 56 * (origin > 31), kind)
            for kind in (QUEEN, KNIGHT, ROOK, BISHOP)
        )
        for shift in (-1, 0, 1)
    )
    for origin in range(64)
)


class Rules(Game):
    utility_bounds = (-1, 1)
    utility_sum = 0
    draw_utility = 0
    _not_inputs = ("attacked",)
    """Stored networks that read the attributes have no weights for it."""

    def __init__(self, draws: bool) -> None:
        self.draws = draws
        self.repetition = "draw" if draws else "allowed"
        self.pieces = [0] * 6
        """The squares of each kind of piece, of both sides."""
        self.sides = [0, 0]
        self.kinds = [EMPTY] * 64
        self.turn = WHITE
        self.castling = 0
        """The squares of the rooks that may still castle."""
        self.en_passant = 0
        """The square on which a pawn can be taken so, as a set."""
        self.quiet_plies = 0
        self.move_number = 1
        self.checkers = self.pinned = self.attacked = 0

    def put(self, side: int, kind: int, square: int) -> None:
        self.pieces[kind] |= BITS[square]
        self.sides[side] |= BITS[square]
        self.kinds[square] = kind

    def lift(self, side: int, square: int) -> None:
        self.pieces[self.kinds[square]] ^= BITS[square]
        self.sides[side] ^= BITS[square]
        self.kinds[square] = EMPTY

    def king_of(self, side: int) -> int:
        return lowest(self.pieces[KING] & self.sides[side])

    def attackers(self, square: int, side: int, occupied: int) -> int:
        pieces = self.pieces
        return self.sides[side] & (
            PAWN_REACH[side ^ 1][square] & pieces[PAWN]
            | KNIGHT_REACH[square] & pieces[KNIGHT]
            | KING_REACH[square] & pieces[KING]
            | bishop_reach(square, occupied) & (pieces[BISHOP] | pieces[QUEEN])
            | rook_reach(square, occupied) & (pieces[ROOK] | pieces[QUEEN])
        )

    def _reach_of(self, side: int, occupied: int) -> int:
        pieces, own = self.pieces, self.sides[side]
        reach = sideways(forward(pieces[PAWN] & own, side)) | KING_REACH[self.king_of(side)]
        for square in each_of(pieces[KNIGHT] & own):
            reach |= KNIGHT_REACH[square]
        for square in each_of((pieces[BISHOP] | pieces[QUEEN]) & own):
            reach |= bishop_reach(square, occupied)
        for square in each_of((pieces[ROOK] | pieces[QUEEN]) & own):
            reach |= rook_reach(square, occupied)
        return reach

    def find_threats(self) -> None:
        """Note what checks the mover's king, which pieces shield it, and where it may not go."""
        pieces = self.pieces
        own = self.sides[self.turn]
        other = self.sides[self.turn ^ 1]
        king = self.king_of(self.turn)
        checkers = other & (
            PAWN_REACH[self.turn][king] & pieces[PAWN] | KNIGHT_REACH[king] & pieces[KNIGHT]
        )
        pinned = 0
        aligned = DIAGONAL[king] & (pieces[BISHOP] | pieces[QUEEN]) | STRAIGHT[king] & (
            pieces[ROOK] | pieces[QUEEN]
        )
        for square in each_of(aligned & other):
            between = BETWEEN[king][square] & (own | other)
            if not between:
                checkers |= BITS[square]
            elif between.bit_count() == 1:
                pinned |= between & own
        self.checkers, self.pinned = checkers, pinned
        self.attacked = self._reach_of(self.turn ^ 1, (own | other) ^ BITS[king])

    def en_passant_captors(self) -> int:
        """Two pawns leave one rank, which no pin foresees, so each capture is tried."""
        target, other, captors = lowest(self.en_passant), self.turn ^ 1, 0
        victim = forward(self.en_passant, other)
        for origin in each_of(
            PAWN_REACH[other][target] & self.pieces[PAWN] & self.sides[self.turn]
        ):
            occupied = (self.sides[WHITE] | self.sides[BLACK]) ^ BITS[
                origin
            ] ^ victim | self.en_passant
            if not self.attackers(self.king_of(self.turn), other, occupied) & occupied:
                captors |= BITS[origin]
        return captors

    def _pawn_moves(self, pawns: int, allowed: int, noisy: bool) -> Iterator[str]:
        side, other = self.turn, self.sides[self.turn ^ 1]
        empty = FULL ^ (self.sides[side] | other)
        ahead = forward(pawns, side)
        step = 8 if side == WHITE else -8
        pushes = ahead & empty
        ways = (
            (0, pushes & LAST_RANKS if noisy else pushes),
            (-1, westward(ahead) & other),
            (1, eastward(ahead) & other),
        )
        for shift, targets in ways:
            for target in each_of(targets & allowed & ~LAST_RANKS):
                yield MOVES[target - step - shift & 63][target]
            for target in each_of(targets & allowed & LAST_RANKS):
                for choice in range(1 if noisy else 4):
                    yield _PROMOTIONS[target - step - shift & 63][shift + 1][choice]
        if not noisy:
            for target in each_of(forward(pushes, side) & empty & allowed & RANKS[3 + side]):
                yield MOVES[target - 2 * step & 63][target]

    def _king_moves(self, king: int, wanted: int, noisy: bool) -> Iterator[str]:
        for target in each_of(KING_REACH[king] & wanted & ~self.attacked):
            yield MOVES[king][target]
        for rook in each_of(0 if noisy or self.checkers else self.castling & self.sides[self.turn]):
            target = (king + 2 if rook > king else king - 2) & 63
            is_blocked = BETWEEN[king][rook] & (self.sides[WHITE] | self.sides[BLACK])
            if not is_blocked and not (BETWEEN[king][target] | BITS[target]) & self.attacked:
                yield MOVES[king][target]

    def generate(self, noisy: bool) -> Iterator[str]:
        """The legal moves, or only the captures and promotions to a queen."""
        pieces, own, other = self.pieces, self.sides[self.turn], self.sides[self.turn ^ 1]
        king = self.king_of(self.turn)
        wanted = other if noisy else FULL ^ own
        checkers = self.checkers
        pinned = self.pinned
        if checkers.bit_count() < 2:
            allowed = BETWEEN[king][lowest(checkers)] | checkers if checkers else FULL
            pawns, line = pieces[PAWN] & own & ~pinned, FULL
            waiting = pieces[PAWN] & pinned
            while True:  # The free pawns all at once, and then each pinned one along its pin.
                yield from self._pawn_moves(pawns, allowed & line, noisy)
                if not waiting:
                    break
                pawns, line = BITS[lowest(waiting)], RAY_THROUGH[king][lowest(waiting)]
                waiting ^= pawns
            for origin in each_of(self.en_passant_captors() if self.en_passant else 0):
                yield MOVES[origin][lowest(self.en_passant)]
            for origin in each_of(pieces[KNIGHT] & own & ~pinned):
                for target in each_of(KNIGHT_REACH[origin] & wanted & allowed):
                    yield MOVES[origin][target]
            for origin in each_of((pieces[BISHOP] | pieces[QUEEN]) & own):
                line = RAY_THROUGH[king][origin] if pinned & BITS[origin] else FULL
                for target in each_of(bishop_reach(origin, own | other) & wanted & allowed & line):
                    yield MOVES[origin][target]
            for origin in each_of((pieces[ROOK] | pieces[QUEEN]) & own):
                line = RAY_THROUGH[king][origin] if pinned & BITS[origin] else FULL
                for target in each_of(rook_reach(origin, own | other) & wanted & allowed & line):
                    yield MOVES[origin][target]
        yield from self._king_moves(king, wanted, noisy)

    def to_move(self) -> int:
        return self.turn

    def legal_moves(self) -> Iterator[str]:
        return self.generate(False)

    def can_move(self) -> bool:
        free_pawns = self.pieces[PAWN] & self.sides[self.turn] & ~self.pinned
        if not self.checkers and forward(free_pawns, self.turn) & ~(
            self.sides[WHITE] | self.sides[BLACK]
        ):
            return True
        for _ in self.generate(False):
            return True
        return False

    def nobody_can_mate(self) -> bool:
        pieces = self.pieces
        if pieces[PAWN] | pieces[ROOK] | pieces[QUEEN]:
            return False
        if pieces[KNIGHT]:
            return (pieces[KNIGHT] | pieces[BISHOP]).bit_count() == 1
        return not pieces[BISHOP] & LIGHT_SQUARES or not pieces[BISHOP] & ~LIGHT_SQUARES

    def is_over(self) -> bool:
        return (
            self.draws and (self.quiet_plies >= FIFTY_MOVES or self.nobody_can_mate())
        ) or not self.can_move()

    def utility(self, player: int) -> int:
        if not self.checkers or self.can_move():
            return 0
        return -1 if player == self.turn else 1

    def play(self, move: str) -> None:
        origin, target, promotion = PARTS[move]
        side, kind, passed = self.turn, self.kinds[origin], 0
        self.quiet_plies = (
            0 if kind == PAWN or self.kinds[target] != EMPTY else self.quiet_plies + 1
        )
        if self.kinds[target] != EMPTY:
            self.lift(side ^ 1, target)
        self.lift(side, origin)
        self.put(side, kind if promotion == NO_PROMOTION else promotion, target)
        self.castling &= ~(BITS[origin] | BITS[target])
        if kind == PAWN:
            if BITS[target] == self.en_passant:
                self.lift(side ^ 1, target ^ 8)
            elif origin ^ target == 16:
                passed = BITS[target ^ 8]
        elif kind == KING:
            self.castling &= self.sides[side ^ 1]
            if abs(target - origin) == 2:
                self.lift(side, origin | 7 if target > origin else origin & 56)
                self.put(side, ROOK, (origin + target) // 2)
        self.move_number += side
        self.end_turn(passed)

    def end_turn(self, passed: int) -> None:
        """`passed` is the square that a pawn has just stepped over, if any."""
        self.turn ^= 1
        self.en_passant = passed
        if passed and not self.en_passant_captors():
            self.en_passant = 0
        self.find_threats()

    def repetition_key(self) -> tuple[int, int, int, int, int]:
        """Three sets tell the kinds apart. The rights and the turn never share a square."""
        pawns, knights, bishops, rooks, queens, kings = self.pieces
        rights = (self.castling | self.en_passant) ^ self.turn << 1
        return (
            pawns | bishops | queens,
            knights | bishops | kings,
            rooks | queens | kings,
            self.sides[WHITE],
            rights,
        )

    def key(self) -> tuple[tuple[int, ...], int]:
        return Rules.repetition_key(self), self.quiet_plies * self.draws
