"""FEN and EPD for positions, and SAN for moves."""

from __future__ import annotations

import re

from plywise.core.values import clone
from plywise.games.chess.bitboards import (
    BITS,
    BLACK,
    EMPTY,
    KING,
    LETTERS,
    PAWN,
    ROOK,
    SQUARE_NAMES,
    WHITE,
    forward,
    lowest,
)
from plywise.games.chess.rules import LAST_RANKS, NO_PROMOTION, PARTS, Rules
from plywise.support.errors import FormatError, IllegalMove

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
COLOURS = ("White", "Black")
_CASTLING = {"K": 7, "Q": 0, "k": 63, "q": 56}
"""The rook's square for each right."""
_MOVE = re.compile(r"([KQRBNP])?([a-h])?([1-8])?[-x:]?([a-h][1-8])[=/]?\(?([QRBNqrbn])?\)?")
_DECORATION = re.compile(r"^\d+\.+\s*|\s*(e\.?p\.?)?[-+#!?=/\s]*$")
_COORDINATES, _LONGEST_MOVE = re.compile("[a-h][1-8][-x:]?[a-h][1-8]", re.IGNORECASE), 30
_FIGURINES = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟\u00d7\u2013", "KQRBNPKQRBNPx-")


def _place_pieces(game: Rules, text: str) -> None:
    if len(rows := text.split("/")) != 8:
        raise ValueError(f"it has {len(rows)} ranks, not 8")
    for rank, row in zip(range(7, -1, -1), rows, strict=True):
        if strange := re.search("[^pnbrqkPNBRQK1-8]", row):
            raise ValueError(f"rank {rank + 1} has {strange[0]!r}, which is no piece")
        if len(cells := re.sub("[1-8]", lambda run: "." * int(run[0]), row)) != 8:
            raise ValueError(f"rank {rank + 1} has {len(cells)} squares, not 8")
        for file, letter in enumerate(cells):
            if letter != ".":
                game.put(int(letter.islower()), LETTERS.index(letter.lower()), 8 * rank + file)
    for colour, own in zip(COLOURS, game.sides, strict=True):
        if (kings := (game.pieces[KING] & own).bit_count()) != 1:
            raise ValueError(f"{colour} has {kings} kings")
        if (pawns := (game.pieces[PAWN] & own).bit_count()) > 8 or own.bit_count() > 16:
            raise ValueError(
                f"{colour} has " + (f"{pawns} pawns" if pawns > 8 else f"{own.bit_count()} pieces")
            )
    if stranded := game.pieces[PAWN] & LAST_RANKS:
        raise ValueError(f"a pawn stands on {SQUARE_NAMES[lowest(stranded)]}")


def _is_at_home(game: Rules, right: str) -> bool:
    side = int(right.islower())
    return game.king_of(side) == 4 + 56 * side and bool(
        game.pieces[ROOK] & game.sides[side] & BITS[_CASTLING[right]]
    )


def _evident_rights(game: Rules) -> str:
    return "".join(right for right in _CASTLING if _is_at_home(game, right))


def _could_be_chess960(game: Rules, right: str) -> bool:
    """Whether the king is on its first rank, with a rook on that side of it."""
    side, king = int(right.islower()), game.king_of(int(right.islower()))
    squares = range(king + 1, 56 * side + 8) if right in "Kk" else range(56 * side, king)
    rooks = game.pieces[ROOK] & game.sides[side]
    return king // 8 == 7 * side and any(rooks & BITS[square] for square in squares)


def _grant_castling(game: Rules, rights: str) -> None:
    """Board editors leave rights whose king or rook has gone. Those are dropped."""
    if re.fullmatch("[A-Ha-h]+", rights):
        raise ValueError(f"the castling rights {rights} are those of Chess960, which is not played")
    if set(given := rights.strip("-")) - set(_CASTLING):
        raise ValueError(f"castling rights are letters of KQkq, or -, not {rights!r}")
    held = [right for right in given if _is_at_home(game, right)]
    if len(given) - len(held) > 1 and all(_could_be_chess960(game, right) for right in given):
        raise ValueError(
            f"the castling rights {rights} fit only Chess960, which is not played. If they are "
            f"left over, write {''.join(held) or '-'}"
        )
    for right in held:
        game.castling |= BITS[_CASTLING[right]]


def _passed_square(game: Rules, name: str, mover: int) -> int:
    if name == "-":
        return 0
    if name.lower() not in SQUARE_NAMES:
        raise ValueError(f"the en passant field is a square or -, not {name!r}")
    passed = BITS[SQUARE_NAMES.index(name.lower())]
    is_clear = not (passed | forward(passed, mover)) & (game.sides[WHITE] | game.sides[BLACK])
    if (
        name[1] != "63"[mover]
        or not is_clear
        or not forward(passed, 1 - mover) & game.pieces[PAWN] & game.sides[1 - mover]
    ):
        raise ValueError(
            f"no {COLOURS[1 - mover].lower()} pawn can just have passed {name}, for en passant"
        )
    return passed


def _read_fields(game: Rules, fields: list[str]) -> None:
    _place_pieces(game, fields[0])
    side, rights, passed = (fields[1:] + ["w", _evident_rights(game), "-"][len(fields) - 1 :])[:3]
    if side.lower() not in ("w", "b"):
        raise ValueError(f"the side to move is w or b, not {side!r}")
    mover = "wb".index(side.lower())
    _grant_castling(game, rights)
    if game.attackers(game.king_of(1 - mover), mover, game.sides[WHITE] | game.sides[BLACK]):
        raise ValueError(f"{COLOURS[1 - mover]} is in check, but {COLOURS[mover]} is to move")
    game.turn = 1 - mover
    game.end_turn(_passed_square(game, passed, mover))
    if game.checkers.bit_count() > 2:
        raise ValueError(
            f"{COLOURS[mover]} is in check from {game.checkers.bit_count()} pieces at once"
        )
    for name, field in zip(("quiet_plies", "move_number"), fields[4:], strict=False):
        if field[0].isalpha() and name == "quiet_plies":
            break  # An operation of EPD.
        if not re.fullmatch("[0-9]{1,9}", field):
            if field.isalpha() and len(fields) > 6:
                break
            raise ValueError(f"the last two fields are counts of moves, not {field!r}")
        setattr(game, name, max(int(field), 1 if name == "move_number" else 0))


def set_up(game: Rules, text: str) -> None:
    """From a FEN, or a line of EPD."""
    untagged = re.sub(r'^\s*\[\s*FEN\s+(".*")\s*\]', r"\1", text)
    fields = untagged.strip("\0\ufeff\"' \t\r\n").partition(";")[0].split()
    try:
        if "moves" in fields[:8]:
            raise ValueError("moves cannot follow it here, so give them apart from it")
        counts = dict(re.findall(r"\b(hmvc|fmvn)\s+([0-9]{1,9})", text))
        game.quiet_plies, game.move_number = (
            int(counts.get("hmvc", 0)),
            max(int(counts.get("fmvn", 1)), 1),
        )
        _read_fields(game, fields[fields[:1] == ["fen"] :] or [""])
    except ValueError as error:
        raise FormatError(f"The position {text.strip()[:100]!r} is impossible: {error}.") from None


def letter_on(game: Rules, square: int) -> str:
    letter = (LETTERS + ".")[game.kinds[square]]
    return letter.upper() if game.sides[WHITE] & BITS[square] else letter


def fen(game: Rules) -> str:
    rows = (
        "".join(letter_on(game, 8 * rank + file) for file in range(8)) for rank in range(7, -1, -1)
    )
    board = re.sub(r"\.+", lambda run: str(len(run[0])), "/".join(rows))
    rights = (
        "".join(right for right, rook in _CASTLING.items() if game.castling & BITS[rook]) or "-"
    )
    passed = SQUARE_NAMES[lowest(game.en_passant)] if game.en_passant else "-"
    return f"{board} {'wb'[game.turn]} {rights} {passed} {game.quiet_plies} {game.move_number}"


def _origin_name(game: Rules, origin: int, target: int) -> str:
    """As little as tells it from others of its kind that could go there."""
    kind, name = game.kinds[origin], SQUARE_NAMES[origin]
    if (
        game.attackers(target, game.turn, game.sides[WHITE] | game.sides[BLACK]) & game.pieces[kind]
    ).bit_count() < 2:
        return ""
    rivals = [
        move
        for move in game.generate(False)
        if PARTS[move][1] == target and game.kinds[PARTS[move][0]] == kind
    ]
    return next(
        part
        for part in ("", name[0], name[1], name)
        if sum(part in move[:2] for move in rivals) <= 1
    )


def san(game: Rules, move: str) -> str:
    origin, target, promotion = PARTS[move]
    kind, takes = game.kinds[origin], "x" * (game.kinds[target] != EMPTY)
    if kind == KING and abs(target - origin) == 2:
        name = "O-O" if target > origin else "O-O-O"
    elif kind == PAWN:
        name = (
            f"{move[0]}x" * (move[0] != move[2])
            + move[2:4]
            + f"={LETTERS[promotion].upper()}" * (promotion != NO_PROMOTION)
        )
    else:
        name = LETTERS[kind].upper() + _origin_name(game, origin, target) + takes + move[2:4]
    (after := clone(game)).play(move)
    return name + ("" if not after.checkers else "+" if after.can_move() else "#")


def _fitting(game: Rules, text: str, moves: list[str]) -> list[str]:
    if not (found := _MOVE.fullmatch(text)):
        return []
    piece, file, rank, target, promotion = found.groups("")
    kinds = range(6) if file and rank and not piece else [LETTERS.index(piece.lower() or "p")]
    return [
        move
        for move in moves
        if move[2:4] == target
        and game.kinds[PARTS[move][0]] in kinds
        and (file or (target[0] if kinds == [PAWN] else move[0])) == move[0]
        and rank in ("", move[1])
        and promotion.lower() in ("", move[4:])
    ]


def read_move(game: Rules, text: str) -> str | None:
    """SAN as people write it, or coordinates."""
    if len(text.strip()) > _LONGEST_MOVE:
        return None
    moves, king = list(game.generate(False)), SQUARE_NAMES[game.king_of(game.turn)]
    bare = _DECORATION.sub("", text.strip().translate(_FIGURINES))
    if castling := {"oo": "g", "ooo": "c"}.get(bare.lower().replace("0", "o").replace("-", "")):
        bare = f"K{king}{castling}{king[1]}" if king[0] == "e" else ""
    if _COORDINATES.match(bare):
        # Only three bishops make it right to write B2b4 for one of them.
        is_a_bishops = bare[0] == "B" and bare[1:].islower() and _fitting(game, bare, moves)
        bare = bare if is_a_bishops else bare.lower()
    for spelling in (
        (bare,) if _COORDINATES.match(bare) else (bare, bare.capitalize(), bare.lower())
    ):
        if len(fitting := _fitting(game, spelling, moves)) > 1:
            raise IllegalMove(
                f"{text!r} is ambiguous: it could be "
                f"{' or '.join(san(game, move) for move in fitting)}."
            )
        if fitting:
            return fitting[0]
        if bare[:1] == "B" and _MOVE.fullmatch(bare):
            return None  # A bishop's move is never taken for one of the b-pawn's.
    return None
