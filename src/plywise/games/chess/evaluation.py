"""What a position is judged by. Each term has an early and a late weight, in pawns.

The two are blended by how much material is left. Names read `group.detail.early`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from plywise.games.chess.bitboards import (
    BISHOP,
    BITS,
    BLACK,
    FILES,
    FULL,
    KING,
    KING_REACH,
    KNIGHT,
    KNIGHT_REACH,
    LIGHT_SQUARES,
    PAWN,
    QUEEN,
    RANKS,
    ROOK,
    SQUARE_NAMES,
    WHITE,
    bishop_reach,
    each_of,
    forward,
    rook_reach,
    sideways,
)
from plywise.games.chess.rules import Rules

KINDS = ("pawn", "knight", "bishop", "rook", "queen", "king")
WORTH = (1.0, 3.25, 3.25, 5.0, 9.75, 100.0, 0.0)
"""Of each kind, and of an empty square."""
HAND_SET: dict[str, float] = {}
"""Where tuning starts from."""
_FULL_PHASE, _MOST_DANGER = 24, 10
_PRESSURES = 12
"""In `reach`, after each side's six kinds: how hard each side's pieces bear on the other king."""


def _terms(group: str, weights: Iterable[tuple[object, float, float]]) -> int:
    """Add terms, and return the number of the first."""
    first = len(HAND_SET) // 2
    for detail, early, late in weights:
        HAND_SET.update({f"{group}.{detail}.early": early, f"{group}.{detail}.late": late})
    return first


def _term(group: str, detail: str, early: float, late: float) -> int:
    return _terms(group, [(detail, early, late)])


def _square_worth(kind: int, file: int, rank: int) -> tuple[float, float]:
    centre = (file + min(rank, 7 - rank) - 3) * 0.05
    if kind == PAWN:
        return 0.02 * file * min(rank - 2, 3), 0.02 * rank
    return (
        (-0.25 * rank - 0.15 * max(file - 1, 0), 1.5 * centre)
        if kind == KING
        else (centre * (kind < ROOK), centre)
    )


_MATERIAL = _terms("material", ((KINDS[kind], WORTH[kind], WORTH[kind]) for kind in range(KING)))
_SQUARES = _terms(
    "squares",
    (
        (f"{KINDS[kind]}_{SQUARE_NAMES[8 * rank + file]}", *_square_worth(kind, file, rank))
        for kind in range(6)
        for rank in range(8)
        for file in range(4)
    ),
)
_SQUARE_TERMS = tuple(
    tuple(4 * (square // 8 ^ 7 * side) + min(square % 8, 7 - square % 8) for square in range(64))
    for side in (WHITE, BLACK)
)
"""As White would see it, and with the kingside folded onto the queenside."""
_MOBILITY = tuple(
    _terms(
        "mobility",
        (
            (
                f"{KINDS[kind]}_{n}",
                0.25 * (n**0.5 - (most / 2) ** 0.5) / kind**0.5,
                0.25 * (n**0.5 - (most / 2) ** 0.5),
            )
            for n in range(most + 1)
        ),
    )
    for kind, most in ((KNIGHT, 8), (BISHOP, 13), (ROOK, 14), (QUEEN, 27))
)
_DOUBLED = _term("pawns", "doubled", -0.1, -0.2)
_ISOLATED = _term("pawns", "isolated", -0.08, -0.12)
_BACKWARD = _term("pawns", "backward", -0.05, -0.08)
_SUPPORTED = _term("pawns", "supported", 0.1, 0.08)
_ABREAST = _terms(
    "pawns", ((f"abreast_{rank + 1}", 0.015 * rank, 0.005 * rank**2) for rank in range(8))
)
_PASSED = _terms(
    "passers", ((f"on_{rank + 1}", 0.015 * rank**2, 0.025 * rank**2) for rank in range(8))
)
_FREE_PASSER = _terms("passers", ((f"free_on_{rank + 1}", 0, 0.002 * rank**3) for rank in range(8)))
_OWN_KING_FAR = _term("passers", "own_king_far", 0, -0.02)
_OTHER_KING_FAR = _term("passers", "other_king_far", 0, 0.04)
_UNSTOPPABLE = _term("passers", "unstoppable", 0, 2)
_BISHOP_PAIR = _term("pieces", "bishop_pair", 0.3, 0.5)
_BISHOP_PAWNS = _term("pieces", "pawns_on_bishops_colour", -0.02, -0.04)
_OUTPOST = _term("pieces", "knight_outpost", 0.25, 0.15)
_OPEN_FILE = _term("pieces", "rook_on_open_file", 0.25, 0.05)
_HALF_OPEN_FILE = _term("pieces", "rook_on_half_open_file", 0.1, 0.05)
_BY_PAWN = _term("threats", "by_pawn", 0.5, 0.35)
_BY_MINOR = _term("threats", "by_minor", 0.4, 0.25)
_BY_ROOK = _term("threats", "by_rook", 0.4, 0.2)
_HANGING = _term("threats", "hanging", 0.15, 0.2)
_BY_PUSH = _term("threats", "by_pawn_push", 0.12, 0.1)
_SHIELD = _terms("king", [("near_shield", 0.18, 0), ("far_shield", 0.1, 0)])
_OPEN_KING = _term("king", "open_file", -0.25, 0)
_STORM = _term("king", "storm", -0.08, 0)
_PRESSURE = _terms("king", ((f"pressure_{n}", 0.004 * n**2, 0) for n in range(16)))
_WEAK_SQUARES = _term("king", "weak_squares", 0.12, 0)
_SAFE_CHECKS = _terms("king", ((f"{KINDS[kind]}_check", 0.3, 0.05) for kind in range(KNIGHT, KING)))
_DANGER = _terms("king", ((f"danger_{n}", 0, 0) for n in range(_MOST_DANGER + 1)))
"""Attacks, weak squares and checks together are worth more than their sum."""
_PAWNS_BY_KING = _terms(
    "king", ((f"pawn_{file}{rank}", 0, 0) for rank in range(2, 8) for file in "hgf")
)
"""On the king's own wing, as if that were the kingside."""
_WINGS = tuple(sum(FILES[:3] if file < 3 else FILES[5:] if file > 4 else ()) for file in range(8))
_CORNERED = _term("mating", "king_near_corner", 0.6, 0.6)
_KINGS_APART = _term("mating", "kings_apart", -0.3, -0.3)
"""These two stay as set here: self-play gives such endings up, and would learn nonsense."""
_TEMPO = _term("tempo", "to_move", 0.15, 0.1)

Terms = Iterator[tuple[int, int]]


def _filled(squares: int, side: int) -> int:
    """With all that lies ahead of them."""
    for shift in (8, 16, 32):
        squares |= squares << shift & FULL if side == WHITE else squares >> shift
    return squares


def _distance(one: int, other: int) -> int:
    return max(abs((one & 7) - (other & 7)), abs((one >> 3) - (other >> 3)))


def _pawn_terms(game: Rules, side: int) -> Terms:
    own, other = game.pieces[PAWN] & game.sides[side], game.pieces[PAWN] & game.sides[side ^ 1]
    ahead, facing = _filled(forward(own, side), side), _filled(forward(other, side ^ 1), side ^ 1)
    beside = sideways(own)
    yield _DOUBLED, (own & ahead).bit_count()
    yield _ISOLATED, (own & ~_filled(_filled(beside, WHITE), BLACK)).bit_count()
    yield (
        _BACKWARD,
        (forward(own, side) & sideways(forward(other, side ^ 1)) & ~sideways(ahead)).bit_count(),
    )
    yield _SUPPORTED, (own & forward(beside, side)).bit_count()
    for square in each_of(own & beside):
        yield _ABREAST + (square >> 3 ^ 7 * side & 7), 1
    for square in each_of(own & ~(facing | sideways(facing))):
        rank, stop = square >> 3 ^ 7 * side & 7, square + 8 - 16 * side & 63
        yield _PASSED + rank, 1
        yield _FREE_PASSER + rank, game.kinds[stop] > KING
        yield _OWN_KING_FAR, _distance(game.king_of(side), stop) * (rank - 1)
        yield _OTHER_KING_FAR, _distance(game.king_of(side ^ 1), stop) * (rank - 1)
        if not game.sides[side ^ 1] & ~(game.pieces[PAWN] | game.pieces[KING]):
            chase = _distance(game.king_of(side ^ 1), square & 7 | 56 * (side ^ 1)) - (
                game.turn != side
            )
            yield _UNSTOPPABLE, chase > 7 - rank


def _shelter_terms(game: Rules, side: int) -> Terms:
    king, pawns = BITS[game.king_of(side)], game.pieces[PAWN] & game.sides[side]
    around = king | sideways(king)
    near = forward(around, side)
    far = forward(near, side)
    yield _SHIELD, (pawns & (around | near)).bit_count()
    yield _SHIELD + 1, (pawns & far).bit_count()
    yield _OPEN_KING, (around & ~_filled(pawns, side ^ 1)).bit_count()
    yield _STORM, (game.pieces[PAWN] & ~pawns & (far | forward(far, side))).bit_count()


def _piece_terms(game: Rules, side: int, reach: list[int]) -> Terms:
    """It also notes in `reach` what each kind of piece attacks."""
    pieces, own, occupied = game.pieces, game.sides[side], game.sides[WHITE] | game.sides[BLACK]
    pawns, guarded = pieces[PAWN] & own, sideways(forward(pieces[PAWN] & ~own, side ^ 1))
    room, king = FULL ^ (guarded | own & (pieces[PAWN] | pieces[KING])), game.king_of(side ^ 1)
    zone, pressure = KING_REACH[king] | forward(KING_REACH[king], side ^ 1), 0
    reach[6 * side + PAWN], reach[6 * side + KING] = (
        sideways(forward(pawns, side)),
        KING_REACH[game.king_of(side)],
    )
    for kind in (KNIGHT, BISHOP, ROOK, QUEEN):
        attacked = 0
        for square in each_of(pieces[kind] & own):
            if kind == KNIGHT:
                targets = KNIGHT_REACH[square]
            elif kind == BISHOP:
                targets = bishop_reach(square, occupied ^ pieces[QUEEN])
                yield (
                    _BISHOP_PAWNS,
                    (
                        pawns & (LIGHT_SQUARES if BITS[square] & LIGHT_SQUARES else ~LIGHT_SQUARES)
                    ).bit_count(),
                )
            elif kind == ROOK:
                targets = rook_reach(square, occupied ^ pieces[QUEEN] ^ pieces[ROOK] & own)
                yield (
                    _OPEN_FILE + ((FILES[square & 7] & pieces[PAWN]) != 0),
                    (FILES[square & 7] & pawns) == 0,
                )
            else:
                targets = bishop_reach(square, occupied) | rook_reach(square, occupied)
            attacked |= targets
            pressure += (targets & zone).bit_count() + ((targets & zone) != 0)
            yield _SQUARES + 32 * kind + _SQUARE_TERMS[side][square], 1
            yield _MOBILITY[kind - KNIGHT] + (targets & room).bit_count(), 1
        reach[6 * side + kind] = attacked
    outposts = (
        reach[6 * side + PAWN]
        & ~_filled(guarded, side ^ 1)
        & (RANKS[3] | RANKS[4] | RANKS[5 - 3 * side])
    )
    reach[_PRESSURES + side] = pressure
    yield _PRESSURE + min(pressure if pieces[QUEEN] & own else pressure >> 1, 15), 1
    yield _OUTPOST, (pieces[KNIGHT] & own & outposts).bit_count()
    yield _BISHOP_PAIR, (pieces[BISHOP] & own).bit_count() > 1


def _threat_terms(game: Rules, side: int, reach: list[int]) -> Terms:
    pieces, own, other = game.pieces, game.sides[side], game.sides[side ^ 1]
    ours, theirs, king = 6 * side, 6 * (side ^ 1), game.king_of(side ^ 1)
    by_minors = reach[ours + KNIGHT] | reach[ours + BISHOP]
    attacked = (
        reach[ours + PAWN]
        | by_minors
        | reach[ours + ROOK]
        | reach[ours + QUEEN]
        | reach[ours + KING]
    )
    held = (
        reach[theirs + PAWN]
        | reach[theirs + KNIGHT]
        | reach[theirs + BISHOP]
        | reach[theirs + ROOK]
    )
    defended = held | reach[theirs + QUEEN] | reach[theirs + KING]
    officers = other & ~(pieces[PAWN] | pieces[KING])
    pushes = forward(pieces[PAWN] & own, side) & ~(own | other | reach[theirs + PAWN])
    yield _BY_PAWN, (reach[ours + PAWN] & officers).bit_count()
    yield _BY_MINOR, (by_minors & other & (pieces[ROOK] | pieces[QUEEN])).bit_count()
    yield _BY_ROOK, (reach[ours + ROOK] & other & pieces[QUEEN]).bit_count()
    yield _HANGING, (attacked & other & ~defended).bit_count()
    yield _BY_PUSH, (sideways(forward(pushes, side)) & officers).bit_count()
    safe, weak = FULL ^ (defended | own), (KING_REACH[king] & attacked & ~held).bit_count()
    diagonals, lines = bishop_reach(king, own | other) & safe, rook_reach(king, own | other) & safe
    checks = (
        (KNIGHT_REACH[king] & safe & reach[ours + KNIGHT]) != 0,
        (diagonals & reach[ours + BISHOP]) != 0,
        (lines & reach[ours + ROOK]) != 0,
        ((diagonals | lines) & reach[ours + QUEEN]) != 0,
    )
    yield _WEAK_SQUARES, weak
    yield from enumerate(checks, _SAFE_CHECKS)
    danger = reach[_PRESSURES + side] // 3 + weak + 2 * sum(checks)
    yield _DANGER + min(danger, _MOST_DANGER), (pieces[QUEEN] & own) != 0


def is_mating(game: Rules, side: int) -> bool:
    """Whether the side has a bare king to drive to the edge, and no pawn to promote first."""
    pieces, own = game.pieces, game.sides[side]
    has_minors = pieces[BISHOP] and own.bit_count() > 2 and not pieces[PAWN]
    has_force = own & (pieces[ROOK] | pieces[QUEEN]) or has_minors
    return game.sides[side ^ 1].bit_count() == 1 and bool(has_force)


def _side_terms(game: Rules, side: int, reach: list[int]) -> Terms:
    own, king, other_king = game.sides[side], game.king_of(side), game.king_of(side ^ 1)
    for kind in (PAWN, KNIGHT, BISHOP, ROOK, QUEEN):
        yield _MATERIAL + kind, (game.pieces[kind] & own).bit_count()
    for square in each_of(game.pieces[PAWN] & own):
        yield _SQUARES + _SQUARE_TERMS[side][square], 1
    for square in each_of(game.pieces[PAWN] & own & _WINGS[king & 7]):
        yield (
            _PAWNS_BY_KING + 3 * ((square >> 3 ^ 7 * side) - 1) + min(square & 7, 7 - (square & 7)),
            1,
        )
    yield _SQUARES + 32 * KING + _SQUARE_TERMS[side][king], 1
    yield from _pawn_terms(game, side)
    yield from _shelter_terms(game, side)
    yield from _piece_terms(game, side, reach)
    if is_mating(game, side):
        file, rank = other_king & 7, other_king >> 3
        if (
            own & (game.pieces[ROOK] | game.pieces[QUEEN])
            or (own & game.pieces[BISHOP]).bit_count() != 1
        ):
            yield _CORNERED, max(file, 7 - file) + max(rank, 7 - rank) - 8
        else:  # A lone bishop mates only in a corner of its own colour.
            yield (
                _CORNERED,
                2
                * abs(
                    file - rank if own & game.pieces[BISHOP] & LIGHT_SQUARES else file + rank - 7
                ),
            )
        yield _KINGS_APART, _distance(king, other_king)


def _strength(game: Rules, squares: int) -> int:
    """Minor pieces count 1, rooks 2 and queens 4."""
    pieces = game.pieces
    return (
        ((pieces[KNIGHT] | pieces[BISHOP]) & squares).bit_count()
        + 2 * (pieces[ROOK] & squares).bit_count()
        + 4 * (pieces[QUEEN] & squares).bit_count()
    )


def phase_of(game: Rules) -> int:
    return min(_strength(game, FULL), _FULL_PHASE)


def winnable(game: Rules, phase: int) -> float:
    """How much of an advantage counts, in endings that are known to be hard to win."""
    pieces, fresh = game.pieces, 1 - min(game.quiet_plies, 100) * game.draws / 250
    if phase > 8:
        return fresh
    lead = _strength(game, game.sides[WHITE]) - _strength(game, game.sides[BLACK])
    stronger = game.sides[WHITE if lead > 0 else BLACK]
    has_mating_force = abs(lead) > 1 and (stronger & ~pieces[KNIGHT]).bit_count() > 1
    if not pieces[PAWN] & (stronger if lead else FULL) and not has_mating_force:
        return 0.5 if pieces[QUEEN] else 0.15
    has_opposite_bishops = (
        phase == 2
        and not lead
        and (pieces[BISHOP] & LIGHT_SQUARES).bit_count()
        == 1
        == (pieces[BISHOP] & ~LIGHT_SQUARES).bit_count()
    )
    return 0.5 * fresh if has_opposite_bishops else fresh


def sparse_features(game: Rules, player: int) -> Iterator[tuple[int, float]]:
    phase = phase_of(game)
    scale = winnable(game, phase) / _FULL_PHASE * (1 if player == WHITE else -1)
    early, late, reach = scale * phase, scale * (_FULL_PHASE - phase), [0] * (_PRESSURES + 2)
    for side in (WHITE, BLACK):
        for term, count in _side_terms(game, side, reach):
            yield 2 * term, count * early
            yield 2 * term + 1, count * late
        early, late = -early, -late
    for side in (WHITE, BLACK):
        for term, count in _threat_terms(game, side, reach):
            yield 2 * term, count * early
            yield 2 * term + 1, count * late
        yield 2 * _TEMPO, early * (side == game.turn)
        yield 2 * _TEMPO + 1, late * (side == game.turn)
        early, late = -early, -late
