"""Finding the legal move that a value or a name stands for."""

from __future__ import annotations

import enum
import itertools
import re
from collections.abc import Sequence
from typing import Any

from plywise.core.cards import as_outcome
from plywise.core.drawing import is_drawing
from plywise.core.game import Game, defines
from plywise.core.naming import plain_name
from plywise.core.values import freeze, is_array
from plywise.support.errors import IllegalMove

_MOVES_LISTED, _SHORT_RUN = 60, 8
_NUMBERED = re.compile(r"([^\W\d]+) [0-9]{1,18}")
_DECORATION = re.compile(r"[()\[\]'\"]")
_SEPARATORS = re.compile(r"[\s,;]+")
_DOTTED_NUMBER = r"[0-9]{1,6}\s?[.\u2026]++(?![0-9]++(?![-x/]))"
"""As in `1.e4` and `1.11-15`, but not `1.5`."""
_MOVE_NUMBER = rf"(?:{_DOTTED_NUMBER}|[0-9]{{1,6}}\))"
_NUMBERED_PART = re.compile(
    rf"(?P<number>(?<![^\s,;(]){_MOVE_NUMBER})|(?P<comment>\{{[^{{}}]*+\}})"
    r"|(?P<result>(?<=\s)(?:1-0|0-1|1/2-1/2|\*)\s*+\Z)|.",
    re.DOTALL,
)
_VARIATION = re.compile(rf"\s*+{_DOTTED_NUMBER}")


def name_of(game: Game, move: Any) -> str:
    return str(type(game).move_name(game, move))


def lasting_name(game: Game, move: Any) -> str:
    """The one that stored files go by. Our own default names are free to get better."""
    return (
        name_of(game, move) if defines(game, "move_name") or is_drawing(game) else plain_name(move)
    )


def _loosely(name: str) -> str:
    """A name without what people vary: case, brackets, and the choice of separator."""
    return _SEPARATORS.sub(" ", _DECORATION.sub(" ", name)).strip().casefold()


def _as_tuples(move: Any) -> Any:
    move = move.tolist() if is_array(move) else move
    return tuple(map(_as_tuples, move)) if isinstance(move, list | tuple) else move


def as_key(move: Any) -> Any:
    """The move itself, or something hashable in its place if it is not."""
    try:
        hash(move)
    except TypeError:
        return freeze(move)
    return move


def as_plain_data(value: Any) -> Any:
    """A move as JSON holds it: lists for tuples, names for enum members."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, list | tuple):
        return [as_plain_data(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, int | float | str | None) else str(value)


def find_move(game: Game, legal: Sequence[Any], given: Any) -> Any:
    """The member of `legal` that `given` is, or names."""
    wanted = _as_tuples(as_outcome(given) if is_drawing(game) else given)
    for move in legal:
        if (move if type(move) in (int, str) else _as_tuples(move)) == wanted:
            return move
    if isinstance(given, str):
        namings = [name_of] if defines(game, "move_name") else [name_of, lambda _, m: plain_name(m)]
        for spell, name in itertools.product((str.strip, _loosely), namings):
            found = [move for move in legal if spell(name(game, move)) == spell(given)]
            if found and all(move == found[0] for move in found):
                return found[0]
            if found and (move := type(game).read_move(game, given)) in found:
                return move
            if found:
                raise IllegalMove(f"{given!r} could mean any of {', '.join(map(repr, found))}.")
        if legal and (move := type(game).read_move(game, given)) is not None and move in legal:
            return move
    raise illegal(game, legal, given)


def illegal(game: Game, legal: Sequence[Any], given: Any) -> IllegalMove:
    if not legal:
        return IllegalMove(f"{given!r} cannot be played: the game is over.")
    return IllegalMove(f"{given!r} is not a legal move. Legal moves: {list_moves(game, legal)}")


def short_list(game: Game, legal: Sequence[Any]) -> list[str]:
    """The first names, where a long run such as "bid 1", "bid 2", ... counts as one."""
    names: list[str] = []
    runs = itertools.groupby((name_of(game, move) for move in legal), _stem)
    for stem, members in runs:
        run = list(members if stem else itertools.islice(members, _MOVES_LISTED + 1))
        amounts = [int(name.split()[-1]) for name in run] if stem else []
        is_even = (
            len(run) > _SHORT_RUN and len({b - a for a, b in itertools.pairwise(amounts)}) == 1
        )
        names += [f"{run[0]}, {amounts[1]} ... {amounts[-1]}"] if is_even else run
        if len(names) > _MOVES_LISTED:
            break
    return names


def _stem(name: str) -> str | None:
    found = _NUMBERED.fullmatch(name)
    return found[1] if found else None


def list_moves(game: Game, legal: Sequence[Any]) -> str:
    names = short_list(game, legal)
    more = f" ... ({len(legal):,} in all)" if len(names) > _MOVES_LISTED else ""
    names = names[:_MOVES_LISTED]
    return ("; " if any(" " in name for name in names) else " ").join(names) + more


def without_numbering(game: Game, legal: Sequence[Any], text: str) -> str:
    """The moves alone of a line such as `1. e4 {best} e5 (1... c5) 2. Nf3 *`."""
    first = re.match(_MOVE_NUMBER, text)
    if not first or any(name_of(game, move).startswith(first[0]) for move in legal):
        return text
    kept: list[str] = []
    are_variations: list[bool] = []  # One for each bracket that is open.
    for part in _NUMBERED_PART.finditer(text):
        closes = bool(are_variations) and part[0].endswith(")")
        if part["number"] and not closes and part.end() == len(text):
            raise IllegalMove(f"{part[0]!r} is taken for a move's number, but no move follows it.")
        if part[0] == "(":
            is_inside = bool(are_variations) and are_variations[-1]
            are_variations.append(is_inside or bool(_VARIATION.match(text, part.end())))
        if not (are_variations and are_variations[-1]):
            kept.append(part[0] if closes or not part.lastgroup else " ")
        if closes:
            are_variations.pop()
    if any(are_variations):
        raise IllegalMove("A variation is never closed.")
    return "".join(kept)


def take_move(game: Game, legal: Sequence[Any], text: str) -> tuple[Any, str]:
    """The first move of a typed line of moves, and the rest of the line.

    Moves may be split by spaces or commas, or by nothing where only one name fits.
    """
    reasons = []
    for pattern in (r"[;,\n]|$", r"\s|$") if defines(game, "read_move") else ():
        head, *rest = re.split(pattern, text.strip(" \t\r\n,;"), maxsplit=1)
        try:
            return find_move(game, legal, head), "".join(rest).strip(" \t\r\n,;")
        except IllegalMove as reason:
            reasons.append(reason)
    text = _SEPARATORS.sub(" ", _DECORATION.sub(" ", text)).strip()
    for naming, spell in itertools.product((name_of, lasting_name), (str, str.lower)):
        names = [_SEPARATORS.sub(" ", _DECORATION.sub(" ", naming(game, m))).strip() for m in legal]
        starts = [i for i, name in enumerate(names) if name and spell(text).startswith(spell(name))]
        whole = [i for i in starts if text[len(names[i]) :][:1] in ("", " ")]
        longest = max((len(names[i]) for i in whole), default=0)
        found = [i for i in whole if len(names[i]) == longest]
        if not found and len({len(name) for name in names}) == 1:
            found = starts
        elif not found and starts and not names[starts[0]].isdigit():
            # "12" among 1 to 15 is no 1 followed by a 2, but "d3c5" can only be two moves.
            found = starts
        if len(found) == 1:
            return legal[found[0]], text[len(names[found[0]]) :].strip()
    if reasons:  # The game may have said why.
        raise reasons[0 if any(" " in name for name in names) else 1]
    raise illegal(game, legal, text.split(" ")[0])
