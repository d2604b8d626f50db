"""A position's past: `after`, `history`, and the repetition rules that depend on it."""

from __future__ import annotations

import hashlib
import marshal
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import is_drawing
from plywise.core.game import CHOSEN, Game, Simultaneous, defines, hides_state
from plywise.core.inheritance import key_of
from plywise.core.making import made_again
from plywise.core.notation import find_move, list_moves, name_of, take_move, without_numbering
from plywise.core.values import attributes, clone, digest, is_large, table_digest
from plywise.support.errors import IllegalMove, RulesError

G = TypeVar("G", bound=Game)
_REMAKINGS = 24


@dataclass(frozen=True)
class History:
    """A private copy of the first position, and the moves played since. Copies share it."""

    start: Game
    moves: tuple[Any, ...] = ()
    stamp: bytes = b""
    """The digest of the position that the moves lead to."""
    broken: bool = False
    """Whether moves were played outside `after` before `start`."""
    seen: tuple[bytes, ...] = ()
    """Under a repetition rule, the digest of each position so far. It spares replaying them."""
    source: Any = None
    """The record of another program that the game was read from."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def position_stamp(game: Game) -> bytes:
    return digest(
        {
            name: table_digest(item) if is_large(item) else item
            for name, item in attributes(game).items()
        }
    )


def quick_stamp(game: Game) -> bytes:
    """Equal only for equal positions, and nearly always for copies of one."""
    state = hashlib.blake2b(digest_size=16)
    for name, item in attributes(game).items():
        try:  # Much the quickest way for plain data. Version 2 ignores which objects are shared.
            state.update(marshal.dumps((name, item), 2))
        except ValueError:
            state.update(digest((name, table_digest(item) if is_large(item) else item)))
    return state.digest()


def bare_copy(game: G) -> G:
    """A copy of the position with no history."""
    with blaming(game):
        twin = clone(game)
    object.__setattr__(twin, "_plywise_history", None)
    object.__setattr__(twin, "_plywise_origin", getattr(game, "_plywise_origin", None))
    return twin


def copy_with_past(game: G) -> G:
    twin = bare_copy(game)
    object.__setattr__(twin, "_plywise_history", getattr(game, "_plywise_history", None))
    return twin


def past_of(game: Game) -> History:
    """The game's history, marked broken if the position was changed behind its back."""
    kept: History | None = getattr(game, "_plywise_history", None)
    if kept is not None and (kept.stamp == quick_stamp(game) or _leads_to(kept, game)):
        return kept
    # A simultaneous position is whole by itself, so it may be set up by hand.
    is_whole = isinstance(game, Simultaneous) and not hides_state(game)
    is_broken = kept is not None and not (is_whole and game.repetition == "allowed")
    return History(*_round_so_far(game), broken=is_broken)


def _round_so_far(game: G) -> tuple[G, tuple[Any, ...]]:
    """A bare copy from before the moves of a simultaneous round, and those moves."""
    start: Any = bare_copy(game)
    if not (chosen := tuple(getattr(start, CHOSEN, ()))) or is_drawing(game):
        return start, ()
    getattr(start, CHOSEN).clear()
    with blaming(start):
        return start, tuple(m for seat, m in enumerate(chosen) if list(start.moves_for(seat)))


def round_start(game: G) -> G:
    """A copy without the moves that have been made in this round, if the game has rounds."""
    if not getattr(game, CHOSEN, None):
        return copy_with_past(game)
    (start, moves), past = _round_so_far(game), past_of(game)
    end = len(past.moves) - len(moves)
    past = replace(
        past, moves=past.moves[:end], stamp=quick_stamp(start), seen=past.seen[: end + 1]
    )
    object.__setattr__(start, "_plywise_history", past)
    return start


def _leads_to(past: History, game: Game) -> bool:
    """The slow test. Stamps also differ after pickling, or when a query fills a cache."""
    replayed, given = clone(past.start), clone(game)
    with blaming(past.start, past.moves):
        for move in past.moves:
            contract.moves_of(replayed)
            replayed.play(move)
        contract.moves_of(replayed)
        contract.moves_of(given)
        if defines(game, "key"):
            return digest(key_of(given)) == digest(key_of(replayed))
    return position_stamp(replayed) == position_stamp(given)


def whole_past(game: Game, needed_for: str) -> History:
    past = past_of(game)
    if past.broken:
        raise RulesError(
            f"This {type(game).__name__} was changed by play() or by assignment, so its history "
            f"is stale, and {needed_for} needs it. Make moves with game = game.after(move)."
        )
    return past


def _is_always_made_otherwise(game: Game) -> bool:
    """A random `__init__` may give the same position a few times running."""

    def settled(each: Game) -> bytes:
        contract.moves_of(twin := bare_copy(each))
        return digest(twin)

    with blaming(game):
        if not (first := set(map(settled, made_again(game, 1)))) or first == {settled(game)}:
            return False
        return set(map(settled, made_again(game, _REMAKINGS))) == first


def recorded_past(game: Game, needed_for: str) -> History:
    """As `whole_past`, but it also notices a game that only `play` has ever changed."""
    if getattr(game, "_plywise_history", None) is None:
        if _is_always_made_otherwise(game):
            raise RulesError(
                f"This {type(game).__name__} was changed by play() or by assignment, which keep "
                f"no history, and {needed_for} needs it. Make moves with game = game.after(move)."
            )
    return whole_past(game, needed_for)


def repetition_digest(game: Game) -> bytes:
    if defines(game, "repetition_key") or defines(game, "key"):
        return digest(key_of(game, "repetition_key"))
    return position_stamp(game)


class Walk:
    """A private copy of a game that moves forward under all its rules, repetition included."""

    def __init__(self, game: Game, only_looks: bool = False) -> None:
        """One that `only_looks` plays no move, and so may not need the history."""
        contract.require_game(game)
        repeats = game.repetition != "allowed"
        if repeats or not only_looks:
            self.past = whole_past(game, "its repetition rule") if repeats else past_of(game)
        self.game = bare_copy(game)
        self.played: list[Any] = []
        self._seen: list[bytes] = []
        if repeats:
            with blaming(self.past.start, self.past.moves):
                self._seen = self._digests_so_far()

    def _digests_so_far(self) -> list[bytes]:
        if self.past.seen[-1:] == (repetition_digest(self.game),):
            return list(self.past.seen)
        earlier, seen = clone(self.past.start), []
        for move in self.past.moves:
            seen.append(repetition_digest(earlier))
            contract.moves_of(earlier)
            earlier.play(move)
        return [*seen, repetition_digest(earlier)]

    def drawn(self) -> bool:
        """Whether repetition has ended the game."""
        game, seen = self.game, self._seen
        return game.repetition == "draw" and seen.count(seen[-1]) >= game.repetition_count

    def most_repeats(self) -> int:
        """How often the most repeated position has occurred."""
        return max(Counter(self._seen).values(), default=1)

    def moves(self) -> list[Any]:
        if self.drawn():
            return []
        moves = contract.moves_of(self.game)
        if self.game.repetition == "forbidden":
            return [move for move in moves if not self._repeats(move)]
        return moves

    def _repeats(self, move: Any) -> bool:
        child = clone(self.game)
        self.played.append(move)  # If the rules fail here, the report shows this move.
        child.play(move)
        key = repetition_digest(child)
        self.played.pop()
        return key in self._seen

    def play(self, move: Any) -> None:
        self.played.append(move)
        contract.make_move(self.game, move)
        if self.game.repetition != "allowed":
            self._seen.append(repetition_digest(self.game))

    def find(self, given: Any) -> Any:
        """The legal move that a value or a name stands for."""
        moves = [] if self.drawn() else contract.moves_of(self.game)
        if self.game.repetition != "forbidden":
            return find_move(self.game, moves, given)
        try:
            move = find_move(self.game, moves, given)
        except IllegalMove:
            return find_move(self.game, self.moves(), given)
        if self._repeats(move):
            raise IllegalMove(
                f"{name_of(self.game, move)!r} would repeat an earlier position. "
                f"Legal moves: {list_moves(self.game, self.moves())}"
            )
        return move

    def is_over(self) -> bool:
        """The same as having no `moves`, but quicker."""
        moves = [] if self.drawn() else contract.moves_of(self.game)
        return all(map(self._repeats, moves)) if self.game.repetition == "forbidden" else not moves

    def finish(self) -> Any:
        """The position reached, carrying its history."""
        moves = self.past.moves + tuple(self.played)
        past = replace(self.past, moves=moves, stamp=quick_stamp(self.game), seen=tuple(self._seen))
        object.__setattr__(self.game, "_plywise_history", past)
        return self.game


def advance(game: G, moves: Iterable[Any]) -> G:
    walk = Walk(game)
    with blaming(game, walk.played):
        for given in moves:
            try:
                move = walk.find(given)
            except IllegalMove as error:
                if not walk.played:
                    raise
                raise IllegalMove(f"Move {len(walk.played) + 1}: {error}") from None
            walk.play(move)
    reached: G = walk.finish()
    return reached


def advance_by_text(game: G, text: str) -> G:
    """`after`, for a typed line of moves."""
    walk = Walk(game)
    with blaming(game, walk.played):
        text = text.strip(" \t\r\n,;")
        text = without_numbering(walk.game, walk.moves(), text).strip(" \t\r\n,;")
        while text:
            try:
                move, text = take_move(walk.game, walk.moves(), text)
            except IllegalMove as error:
                raise IllegalMove(f"Move {len(walk.played) + 1}: {error}") from None
            walk.play(move)
    reached: G = walk.finish()
    return reached


def legal_moves(game: Game) -> list[Any]:
    """The moves that `after` accepts: none once the game is over, by repetition too."""
    walk = Walk(game, only_looks=True)
    with blaming(game, walk.played):
        return walk.moves()


def history(game: Game) -> list[Any]:
    """The moves that `after` has played to reach this position."""
    contract.require_game(game)
    return list(whole_past(game, "history()").moves)
