"""Asking a game's rules in CPython, and holding the answers to the contract of `Game`."""

from __future__ import annotations

import enum
import inspect
import itertools
import math
import numbers
import operator
from collections.abc import Iterable, Sequence, Set
from typing import Any

from plywise.core.game import CHANCE, Game, Simultaneous, defines, seat_count
from plywise.core.inheritance import declared
from plywise.core.values import attributes, is_numpy_scalar
from plywise.support.errors import LimitExceeded, RulesError
from plywise.support.limits import MAX_MOVES, MAX_PLAYERS, SUM_TOLERANCE

PROBABILITY_TOLERANCE = 1e-6
REPETITION_RULES = ("allowed", "draw", "forbidden")
_MANY, _LONG_DECK = 20_000, 10
"""Ten cards have more orders than a position may have moves."""
_REQUIRED = ("to_move", "legal_moves", "play", "utility")
_ROUNDS = ("moves_for", "resolve")


class Breach(RulesError):
    """An answer that the contract does not allow. `kind` is its name in a report."""

    def __init__(self, message: str, kind: str = "contract") -> None:
        super().__init__(message)
        self.kind = kind


def require_game(game: object) -> None:
    """Refuse what is not a position of a game with every required method."""
    if isinstance(game, type) and issubclass(game, Game):
        raise RulesError(f"Give a position, {game.__name__}(), not the class itself.")
    if not isinstance(game, Game):
        hint = f" Use plywise.load({game!r})." if isinstance(game, str) else ""
        hint += " Use plywise.from_easyai()." * hasattr(game, "possible_moves")
        hint += " Use plywise.from_openspiel()." * type(game).__module__.startswith("pyspiel")
        raise RulesError(f"Expected a plywise.Game, not {type(game).__name__}.{hint}")
    name = type(game).__name__
    for method in (*_REQUIRED, "is_over"):
        if method in attributes(game):
            raise RulesError(f"{name} sets self.{method}, which hides the method {method}().")
        if isinstance(getattr(type(game), method), property):
            raise RulesError(f"{name}.{method} must be a method: remove its @property.")
    missing = [f"{method}()" for method in _REQUIRED if not defines(game, method)]
    if isinstance(game, Simultaneous):
        own = [each for each in _ROUNDS if getattr(type(game), each) is getattr(Simultaneous, each)]
        missing = [f"{method}()" for method in own] + missing
    if missing:
        raise RulesError(f"{name} needs {' and '.join(missing)}.")
    if inspect.isgeneratorfunction(type(game).play):
        raise RulesError(f"{name}.play() must change the position, not yield.")
    player_count(game)
    if game.repetition not in REPETITION_RULES:
        raise RulesError(f"repetition must be one of {REPETITION_RULES}, not {game.repetition!r}.")
    total: Any = game.utility_sum
    if total is not None and (isinstance(total, bool) or not isinstance(total, numbers.Real)):
        raise RulesError(f"utility_sum must be a number, such as 0, not {total!r}.")
    if not isinstance(game.repetition_count, int) or game.repetition_count < 2:
        raise RulesError(f"repetition_count must be 2 or more, not {game.repetition_count!r}.")


def player_count(game: Game) -> int:
    count, players = seat_count(game), game.players
    if not isinstance(count, numbers.Integral) or not 1 <= int(count) <= MAX_PLAYERS:
        raise RulesError(f"players must be a number from 1 to {MAX_PLAYERS}, not {players!r}.")
    return int(count)


def mover(game: Game, players: int) -> int:
    answer = game.to_move()
    try:
        seat = int(answer) if is_numpy_scalar(answer) else operator.index(answer)
    except TypeError:
        seat = players
    if not CHANCE <= seat < players:
        seats = " or ".join(map(str, range(players))) if players < 3 else f"0 to {players - 1}"
        raise Breach(f"to_move() must return {seats} or plywise.CHANCE, not {answer!r}.", "to_move")
    return seat


def _sort_key(move: Any) -> tuple[Any, ...]:
    if isinstance(move, numbers.Real):
        return (0, move)
    if isinstance(move, str):
        return (1, move)
    if isinstance(move, tuple):
        return (2, tuple(map(_sort_key, move)))
    if isinstance(move, enum.Enum):
        return (3, list(type(move).__members__.values()).index(move))
    return (4, move.real, move.imag) if isinstance(move, complex) else (5, repr(move))


def sorted_moves(moves: Iterable[Any]) -> list[Any]:
    """The order of moves that come from a set: numbers, strings, tuples, then enum members."""
    return sorted(moves, key=_sort_key)


def _are_orders_of_a_deck(one: Any, other: Any) -> bool:
    """Either may be paired with its probability, or with a word such as "deal"."""
    if not isinstance(one, tuple | list | str) or type(one) is not type(other) or one == other:
        return False
    if len(one) < _LONG_DECK:
        return not isinstance(one, str) and any(map(_are_orders_of_a_deck, one, other))
    return sorted(map(repr, one)) == sorted(map(repr, other))


def listed(answer: Any, method: str) -> list[Any]:
    """What a rule returned or yielded, as a list of our own."""
    if type(answer) is list and len(answer) <= MAX_MOVES:
        return answer[:]
    if not isinstance(answer, Iterable):
        raise Breach(f"{method}() must return or yield moves, not {answer!r}.", "moves")
    rest = iter(answer)
    moves = list(itertools.islice(rest, _MANY))
    is_shuffle = len(moves) == _MANY and _are_orders_of_a_deck(moves[0], moves[-1])
    moves += (
        itertools.islice(rest, MAX_MOVES + 1 - _MANY)
        if len(moves) == _MANY and not is_shuffle
        else ()
    )
    if is_shuffle or len(moves) > MAX_MOVES:
        what = "every order of a deck" if is_shuffle else f"more than {MAX_MOVES:,} moves"
        raise LimitExceeded(
            f"{method}() gives {what} in one position. In place of a whole shuffle or deal, draw "
            "card by card, as a plywise.Deck does."
        )
    from_set = isinstance(answer, Set) and not hasattr(answer, "mapping")
    return sorted_moves(moves) if from_set else moves


def moves_of(game: Game) -> list[Any]:
    """The legal moves, or none if the game is over. Repetition is not considered."""
    own_end = type(game).is_over is not Game.is_over
    if own_end and game.is_over():
        return []
    own_odds = type(game).chances is not Game.chances
    # Once is_over() has answered, a chance turn may list its moves in chances() alone.
    moves = (
        []
        if own_end and own_odds and game.to_move() == CHANCE
        else listed(game.legal_moves(), "legal_moves")
    )
    if own_odds and (own_end or moves) and game.to_move() == CHANCE:
        moves = [move for move, _ in chances_of(game)]
    if own_end and not moves:
        raise Breach(
            "is_over() is false, but there are no legal moves. "
            "End the game there, or offer a move that passes.",
            "no-moves",
        )
    return moves


def chances_of(game: Game) -> list[tuple[Any, float]]:
    """The moves of a chance turn with their probabilities."""
    if type(game).chances is Game.chances:
        moves = listed(game.legal_moves(), "legal_moves")
        return [(move, 1 / len(moves)) for move in moves]
    answer: Any = game.chances()
    pairs = listed(answer.items() if isinstance(answer, dict) else answer, "chances")
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise Breach("chances() must give (move, probability) pairs.", "probabilities")
    odds = [number(probability, "chances") for _, probability in pairs]
    if min(odds, default=0) < 0:
        raise Breach(f"chances() gives the negative probability {min(odds):g}.", "probabilities")
    if abs(sum(odds) - 1) > PROBABILITY_TOLERANCE:
        raise Breach(
            f"The probabilities of chances() sum to {sum(odds):g}, not 1.", "probabilities"
        )
    return [(move, probability) for (move, _), probability in zip(pairs, odds, strict=True)]


def number(answer: Any, method: str) -> float:
    if type(answer) not in (int, float) and not hasattr(answer, "__float__"):
        raise Breach(f"{method}() must return a number, not {answer!r}.", "not-a-number")
    value = float(answer)
    if math.isnan(value):
        raise Breach(f"{method}() returned NaN.", "nan")
    return value


def utilities(game: Game, players: int) -> tuple[float, ...]:
    payoffs = tuple(number(game.utility(player), "utility") for player in range(players))
    bounds, total = declared(game, "utility_bounds"), declared(game, "utility_sum")
    if bounds is not None and not bounds[0] <= min(payoffs) <= max(payoffs) <= bounds[1]:
        raise Breach(f"utility() gives {payoffs}, outside the utility_bounds {bounds}.", "bounds")
    if total is not None and not sums_to(payoffs, total):
        raise Breach(f"utility() gives {payoffs}, whose sum is not the utility_sum {total}.", "sum")
    return payoffs


class NullMove(enum.Enum):
    """Stands in a line of play where the search handed over the turn."""

    PASS = "null"


def make_move(game: Game, move: Any) -> None:
    if move is NullMove.PASS:
        type(game).null_move(game)
        return
    answer = type(game).play(game, move)
    if isinstance(answer, Game) and answer is not game:
        raise Breach("play() must change self, not return a new position.", "play")


def payoff_sum(payoffs: Iterable[float]) -> float:
    """The sum of an ending's payoffs, where +inf and -inf cancel."""
    total = sum(payoffs)
    return 0.0 if math.isnan(total) else total


def largest_finite(payoffs: Iterable[float]) -> float:
    return max((abs(payoff) for payoff in payoffs if math.isfinite(payoff)), default=0.0)


def sums_to(payoffs: Sequence[float], total: float) -> bool:
    return abs(payoff_sum(payoffs) - total) <= SUM_TOLERANCE * largest_finite(payoffs)
