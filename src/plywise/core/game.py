"""The class that users derive their games from."""

from __future__ import annotations

import inspect
import math
import os
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Final, Self

from plywise.core import naming, services
from plywise.core.advice import Advice, Course, Effort
from plywise.core.drawing import DrawingClass, as_written, is_setting_up
from plywise.core.features import spread_out
from plywise.core.services import Displayed
from plywise.core.values import LARGE, LIBRARY_SLOTS, attributes, freeze, own_attributes
from plywise.core.view import View
from plywise.support.errors import RulesError
from plywise.support.limits import MASK_BITS

CHANCE: Final = -1
"""What `to_move` returns when dice or a deck move next."""

CHOSEN = "_plywise_chosen"
_DERIVED = {"features": "sparse_features", "active_inputs": "input_masks"}
Bound = float | tuple[float, int]


class Game(Displayed):
    """A game's rules. An instance is a position.

    Write `to_move`, `legal_moves`, `play` and `utility`. Everything else has a default.
    """

    # Slots keep the library's own data out of `vars(game)`, and still travel with copies.
    __slots__ = LIBRARY_SLOTS

    # The four methods that every game has.

    def to_move(self) -> int:
        """0, 1, ... or `CHANCE`. A player may move twice running."""
        raise _missing(self, "to_move(self)")

    def legal_moves(self) -> Iterable[Any]:
        """Return or yield ints, strings, enum members, or tuples of them."""
        raise _missing(self, "legal_moves(self)")

    def play(self, move: Any) -> None:
        """Change this position by a legal move. The library makes the copies."""
        raise _missing(self, "play(self, move)")

    def utility(self, player: int) -> float:
        """The player's payoff in a finished game, on any scale."""
        raise _missing(self, "utility(self, player)")

    # More rules: players, the end, chance and repetition.

    players: int = 2

    def setup(self) -> None:
        """Runs once after `__init__`. Unlike that, it may draw: deal the cards here."""

    def is_over(self) -> bool:
        """Asked first: a finished game is never asked for moves or an estimate."""
        for _ in self.legal_moves():
            return False
        return True

    def chances(self) -> Iterable[tuple[Any, float]]:
        """`(move, probability)` pairs on a chance turn: by default, all equally likely."""
        moves = list(self.legal_moves())
        return [(move, 1 / len(moves)) for move in moves]

    def key(self) -> Any:
        """Equal only for positions with the same mover, moves and futures."""
        return freeze(attributes(self))

    repetition: str = "allowed"
    """`"allowed"`, `"forbidden"` (a move may not repeat a position) or `"draw"`."""

    repetition_count: int = 3
    """With `repetition = "draw"`: the occurrence of a position that ends the game."""

    def repetition_key(self) -> Any:
        """Equal for positions that count as repeats of each other."""
        return self.key()

    draw_utility: float | None = None
    """The payoff of endless or cut-off play: an equal share of a constant sum, else 0."""

    utility_bounds: tuple[float, float] | None = None
    """The lowest and highest payoff. A search that reaches the highest looks no further."""

    utility_sum: float | None = None
    """What all the payoffs of any ending add up to, such as 0. Proofs may then prune."""

    options_beside_the_rules: tuple[str, ...] = ()
    """Options of `__init__` that stored weights and endgames hold for, whatever their values."""

    # Hidden information.

    def observe(self, player: int) -> Any:
        """What the player sees now. Defining it says that the game hides information."""
        return self.key()

    def resample(self, player: int, rng: random.Random) -> Self:
        """A position that the player cannot tell from this one: by default, from the history."""
        world: Self = services.sample(self, player, rng)
        return world

    def announce(self, move: Any, player: int) -> str | None:
        """What a person is told of another's move. With `None`, they see what they observe."""
        return None

    def specialist(self, effort: Effort) -> Iterable[Advice]:
        """The game's own way to choose a move, which `auto` prefers: ever better advice."""
        return ()

    def train_specialist(self, course: Course) -> None:
        """For `train`: write the file that `specialist` is then given as `weights`."""
        raise _missing(self, "train_specialist(self, course)")

    # Evaluation, and what a network sees.

    def evaluate(self, player: int) -> float:
        """An estimate of the player's prospects: by default, `features` times their weights."""
        return services.weighted_sum(self, player)

    def features(self, player: int) -> Mapping[str, float] | Sequence[float]:
        """The numbers that an evaluation reads: a NamedTuple, a dict or a plain sequence."""
        return spread_out(self, player)

    def sparse_features(self, player: int) -> Iterable[tuple[int, float]]:
        """In place of `features`, where most are 0: places in `feature_weights`, with amounts."""
        raise _missing(self, "evaluate(self, player) or features(self, player)")

    feature_weights: Mapping[str, float] | Sequence[float] | None = None
    """What each of `features` is worth, by name or in order."""

    named_weights: Mapping[str, Any] | None = None
    """What `weights=` may be given by name. Searches that are given none use `"default"`."""

    def active_inputs(self, player: int) -> Iterable[int]:
        """For networks, in place of `features`: the inputs that are on, as the player sees it."""
        for number, mask in enumerate(self.input_masks(player)):
            while mask:
                yield MASK_BITS * number + (mask & -mask).bit_length() - 1
                mask &= mask - 1

    def input_masks(self, player: int) -> Iterable[int]:
        """In place of `active_inputs`, and quicker with bitboards: each 64 inputs as one int."""
        raise _missing(self, "active_inputs(self, player)")

    input_shape: tuple[int, ...] | None = None
    """For `active_inputs`: how many inputs there are, or their planes, rows and columns."""

    def board_inputs(self, player: int) -> Iterable[int]:
        """For a convolutional network that serves every size of board: the inputs that are on.

        They are numbered by plane, row and column. Those off the board come last.
        """
        raise _missing(self, "board_inputs(self, player)")

    board_input_counts: tuple[int, int] | None = None
    """For `board_inputs`: how many planes there are, and how many inputs off the board."""

    def board_moves(self) -> Sequence[Sequence[Any]]:
        """For `board_inputs`: the move that is played on each cell, by rows."""
        raise _missing(self, "board_moves(self)")

    input_tuples: Sequence[Sequence[Sequence[int]]] | None = None
    """For `ntuple`: groups of tuples of cells. A group's are images of one, and share weights."""

    # Hints for a search.

    preferred_method: str | None = None
    """The search method that `auto` should pick."""

    def move_priority(self, move: Any) -> float:
        """A hint for any search: moves with a higher priority are tried first."""
        return 0

    def playout_move(self, random: int) -> Any:
        """For `mcts`: a legal move to play in a playout, chosen with this random 32-bit number.

        `None` leaves it to chance.
        """
        return None

    def noisy_moves(self) -> Iterable[Any]:
        """The legal moves, such as captures, that quiescence search follows past the horizon."""
        return ()

    def must_respond(self) -> bool:
        """Whether the mover is in check, or the like, so that no estimate holds until they move."""
        return False

    # Hints for selective search.

    selective_margin: float | None = None
    """How far one quiet move may shift the estimate, such as a pawn. Alpha-beta then prunes."""

    def null_move(self) -> bool:
        """For selective search: hand over the turn. False where that may beat every real move."""
        return False

    def exchange_gain(self, move: Any) -> float:
        """For selective search: what the move wins once all recaptures are made."""
        return 0

    def threatens(self, move: Any) -> bool:
        """For selective search: whether a quiet move gives check, or the like."""
        return True

    def reversible_plies(self) -> int:
        """For selective search: how far back a position may be that recurs, in plies."""
        return 1 << 30

    def history_key(self, move: Any) -> int:
        """For selective search: a number that alike moves share, such as by piece and target.

        What is learnt of a move is then kept apart by this number, and what is a good answer to
        what is learnt by it alone.
        """
        return 0

    def correction_key(self, part: int) -> int:
        """For selective search: a number for part 0, 1 or 2 of the position, such as its pawns.

        Where that part recurs, the estimate is corrected by what searches have found there.
        """
        return 0

    def network_scale(self) -> float:
        """How much of an `nnue`'s part of the estimate counts: less where a lead is hard to win.

        0 leaves the position to the features.
        """
        return 1

    # What the solver may believe, and endgame databases.

    def canonical_key(self) -> Any:
        """As `key`, but also equal for positions that are worth the same, such as mirror images."""
        return self.key()

    def value_bounds(self) -> tuple[Bound, Bound]:
        """For `solve`: the least and the most that the side to move gets with perfect play.

        Each is a payoff, or `(payoff, plies)` to say also how soon the game ends with it.
        """
        return -math.inf, math.inf

    def sufficient_moves(self) -> Iterable[Any]:
        """For `solve`: some legal moves, among them a best one: the fastest win or slowest loss."""
        return self.legal_moves()

    def forcing_moves(self) -> Iterable[Any]:
        """For `solve`: the legal moves, such as threats, with which to look for a forced win."""
        return self.legal_moves()

    estimate_error: float | None = None
    """How far the estimate usually is from the exact value. `solve` then orders moves by it."""

    def winning_lines(self) -> Iterable[Iterable[Any]]:
        """Where players take turns to claim points: the sets of moves that win once all claimed."""
        return ()

    def claimed(self, player: int) -> Iterable[Any]:
        """With `winning_lines`: the moves by which the player holds points."""
        raise _missing(self, "claimed(self, player)")

    def point_symmetries(self) -> Iterable[Mapping[Any, Any]]:
        """With `winning_lines`: for each turn or mirroring of the board, what each move becomes."""
        return ()

    def opening_book(self) -> str | os.PathLike[str] | None:
        """For `solve`: the file that `plywise book` made for these rules."""
        return None

    def endgame_count(self, pieces: int) -> int:
        """How many numbers `endgame_index` uses for positions with up to so many pieces."""
        raise _missing(self, "endgame_count(self, pieces)")

    def endgame_slices(self, pieces: int) -> Sequence[Sequence[range]]:
        """Rounds of ranges of numbers. Each step of a range is a slice, solved by itself."""
        return [[range(0, count := self.endgame_count(pieces), count)]]

    def endgame_index(self) -> int:
        """The position's place in an endgame database, or -1. Fewer pieces come first."""
        return -1

    def set_endgame(self, index: int) -> bool:
        """Become a position with this `endgame_index`. False if there is none."""
        return False

    # Notation and pictures.

    def move_name(self, move: Any) -> str:
        """How people write a move that is legal here."""

        def is_a_seat(field: str, value: int) -> bool:
            moves = (each for each in self.legal_moves() if type(each) is type(move))
            seats = (None, *range(seat_count(self)))
            return value in seats and all(getattr(each, field) in seats for each in moves)

        return naming.move_name(move, is_a_seat)

    def read_move(self, text: str) -> Any:
        """The legal move that this is another spelling of, or `None`."""
        return None

    def view(self) -> View | None:
        """The picture of this position, or `None` to be shown as `str(game)`.

        With hidden information, write `view(self, player=None)`, and show what that player sees.
        """
        return None

    def __str__(self) -> str:
        picture = view_for(self, None)
        if picture is not None:
            return str(picture)
        return "\n".join(f"{name}: {value!r}" for name, value in own_attributes(self).items())

    # What the library provides.

    def after(self, *moves: Any) -> Self:
        """A copy with these moves played, each checked. Give moves as values or as names."""
        reached: Self = services.advance(self, moves)
        return reached

    _drawing = DrawingClass()

    def __new__(cls, *args: Any, **options: Any) -> Self:
        is_built_in = cls.__module__.startswith("plywise.")
        game = super().__new__(
            cls if is_built_in else services.class_for(cls, *args, *options.values())
        )
        # A saved game names the options that it was made with, and their owner may change them.
        kept = (
            tuple(map(_as_given, args)),
            {key: _as_given(each) for key, each in options.items()},
        )
        object.__setattr__(game, "_plywise_origin", kept)
        return game


class Simultaneous(Game):
    """A game in which all choose at once. Write `moves_for`, `resolve` and `utility`.

    From outside it is a game of turns in seat order, with the round's earlier moves hidden.
    """

    __slots__ = (CHOSEN,)
    _plywise_chosen: list[Any]
    """The round's moves so far. If there are any, the next seat has a move."""

    def moves_for(self, player: int) -> Iterable[Any]:
        """A player with none sits the round out. The game is over when nobody has one."""
        raise _missing(self, "moves_for(self, player)")

    def resolve(self, moves: tuple[Any, ...]) -> None:
        """Change this position by a move for each player, which is `None` if they sat out."""
        raise _missing(self, "resolve(self, moves)")

    def to_move(self) -> int:
        return len(self._plywise_chosen) or min(self._next_seat(0), seat_count(self) - 1)

    def legal_moves(self) -> Iterable[Any]:
        return self.moves_for(self.to_move())

    def play(self, move: Any) -> None:
        chosen, seat = self._plywise_chosen, self.to_move()
        for each in range(len(chosen), self._next_seat(seat + 1)):
            chosen.append(move if each == seat else None)
        if len(chosen) == seat_count(self):
            moves = whole_round(chosen)
            chosen.clear()
            self.resolve(moves)

    def observe(self, player: int) -> Any:
        """All but the round's moves. Write your own if the game hides more."""
        return open_position(self)

    def _next_seat(self, seat: int) -> int:
        while seat < seat_count(self) and not any(True for _ in self.moves_for(seat)):
            seat += 1
        return seat

    def __new__(cls, *args: Any, **options: Any) -> Self:
        game = super().__new__(cls, *args, **options)
        object.__setattr__(game, CHOSEN, [])
        return game


def seat_count(game: Game) -> Any:
    """`game.players`, or its length where a game keeps its players' names there."""
    players: Any = game.players
    return len(players) if hasattr(players, "__len__") else players


def whole_round(chosen: list[Any]) -> tuple[Any, ...]:
    return tuple(chosen)


def open_position(game: Game) -> Any:
    return own_attributes(game)


def hides_state(game: Game) -> bool:
    """Whether more is hidden than the moves of a simultaneous round."""
    return defines(game, "observe") and as_written(game).observe is not Simultaneous.observe


class Interpreted:
    """Marks a `Game` that stands for something else, and runs in CPython with no warning."""

    __slots__ = ()


def view_for(game: Game, player: int | None) -> View | None:
    """The game's own picture, as a player sees it. `None` sees everything."""
    view: Any = type(game).view
    if is_setting_up(game):
        return None
    if len(inspect.signature(view).parameters) > 1:
        picture: View | None = view(game, player)
        return picture
    return None if player is not None and hides_state(game) else type(game).view(game)


def defines(game: Game | type[Game], method: str) -> bool:
    """Whether the game's class has its own version of a method of `Game`."""
    cls = game if isinstance(game, type) else type(game)
    own = getattr(cls if method == "chances" else as_written(cls), method)
    is_derived = method in _DERIVED and defines(game, _DERIVED[method])
    return is_derived or (own is not getattr(Game, method) and callable(own))


def _as_given(option: Any) -> Any:
    """No deep copy: some games call their constructor for every position."""
    return option.copy() if type(option) in (list, dict, set) and len(option) < LARGE else option


def _missing(game: Game, signature: str) -> RulesError:
    return RulesError(f"{type(game).__name__} needs a method {signature}.")
