"""Noticing a first position that already holds a secret.

Histories begin at the first position, so whatever works from them takes it to be known to all.
"""

from __future__ import annotations

import enum
import inspect
import random
import re
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import as_written
from plywise.core.game import CHANCE, Game, Interpreted, defines, hides_state
from plywise.core.hiding import ADVICE, resampled, sight
from plywise.core.history import bare_copy, position_stamp
from plywise.core.identity import fingerprint, remade
from plywise.core.making import made_again, options_of
from plywise.core.reach import Reach
from plywise.core.values import attributes, clone, digest, freeze, is_array, is_large
from plywise.support.errors import Unsupported

_SHUFFLES = {"shuffle", "sample", "permutation"}
_DRAWS = {"choice", "choices", "randint", "randrange", "integers"}
_NAME_OF_A_SECRET = re.compile(
    r"^(?!wild|trump|max|min|top|high|low|\w*per_)(\w+_)?"
    r"(seed|secret|hidden|deal|code|answer|solution|word|card|hand|rng)(_?\d*)$|^(secret|hidden)"
)
_NAME_OF_A_PILE = re.compile(r"deck|cards|hands|mines|ships|_pile|tiles|dice")
_GAMES, _PLIES, _SAMPLES, _GUESSES = 3, 30, 4, 60
_secrets = weakref.WeakKeyDictionary[type, dict[Any, str | None]]()


def require_open_start(start: Game) -> None:
    known, key = (
        _secrets.setdefault(type(start), {}),
        (position_stamp(start), digest(options_of(start))),
    )
    if key not in known:
        known[key] = secret_in(start)
    if where := known[key]:
        raise Unsupported(complaint(start, where))


def complaint(start: Game, where: str) -> str:
    advice = "Deal from a plywise.Deck in setup()." if defines(start, "resample") else ADVICE
    return (
        f"{type(start).__name__} deals in __init__, by {where}, so whatever works from its "
        f"history would see the deal. {advice} If all players do know it, show it in observe()."
    )


def secret_in(start: Game) -> str | None:
    """What deals it, if some player's first sight leaves part of the position open."""
    if not hides_state(start) or isinstance(start, Interpreted):
        return None
    with blaming(start):
        if len({position_stamp(each) for each in made_again(start, _SAMPLES)}) > 1:
            return "chance"
        if defines(start, "resample") and _is_resampled(start):
            return "its first position"
        survey = _Survey(start)
        return (
            survey.secret_option()
            or ("chance" if survey.is_shuffled() else None)
            or survey.secret_to_guess()
        )


def _sights(game: Game) -> list[Any]:
    return [sight(game, player) for player in range(contract.player_count(game))]


def _is_resampled(start: Game) -> bool:
    rng, own = random.Random(0), (_sights(bare_copy(start)), fingerprint(start))
    players = list(range(contract.player_count(start))) * _SAMPLES
    worlds = (resampled(start, player, rng) for player in players)
    others = (each for each in worlds if position_stamp(each) != position_stamp(start))
    return any((_sights(each), fingerprint(each)) != own for each in others)


def _others_like(value: Any) -> Iterator[Any]:
    """A few values of the same kind, that an option might as well have had."""
    if is_array(value):
        yield value[::-1].copy()
    elif isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float) and type(value) in (int, float):
        yield from (value + 1, value - 1)
    elif isinstance(value, str) and value:
        yield from (value[1:] + value[0], *(letter + value[1:] for letter in "AKQJ12ab"))
    elif isinstance(value, random.Random):
        yield random.Random(1)
    elif isinstance(value, dict):
        for key in list(value)[:_SAMPLES]:
            yield from (value | {key: other} for other in _others_like(value[key]))
    elif type(value) in (list, tuple, set, frozenset) and not is_large(value):
        items = list(value)
        yield from map(type(value), (items[::-1], items[1:] + items[:1]))
        for place in {0, len(items) - 1} if items else ():
            for other in _others_like(items[place]):
                yield type(value)([*items[:place], other, *items[place + 1 :]])
    elif isinstance(value, enum.Enum):
        yield from type(value)


class _Survey:
    def __init__(self, start: Game) -> None:
        self._start, self._lines = start, list[list[Any]]()
        self._hides_moves, self._dealt, self._chosen = False, set[Any](), dict[Any, Any]()
        rng = random.Random(0)
        for _ in range(_GAMES):
            game, line = bare_copy(start), list[Any]()
            while len(line) < _PLIES and (moves := contract.sorted_moves(contract.moves_of(game))):
                offered = {freeze(move): move for move in moves}
                (self._dealt if game.to_move() == CHANCE else self._chosen).update(offered)
                tried = rng.sample(moves, min(len(moves), _SAMPLES))
                self._hides_moves |= self._look_alike(game, tried)
                line.append(tried[0])
                game.play(tried[0])
            self._lines.append(line)

    @staticmethod
    def _look_alike(game: Game, moves: list[Any]) -> bool:
        """Whether someone who does not make these moves cannot tell them all apart."""
        children = [clone(game) for _ in moves]
        for child, move in zip(children, moves, strict=True):
            child.play(move)
        count = len(set(map(position_stamp, children)))
        seen = zip(*map(_sights, children), strict=True)
        return any(len(set(own)) < count for n, own in enumerate(seen) if n != game.to_move())

    def secret_option(self) -> str | None:
        given = options_of(self._start) or {}
        parameters = inspect.signature(as_written(self._start).__init__).parameters.values()
        usual = {each.name: each.default for each in parameters if each.default is not each.empty}
        for name, value in (usual | given).items():
            is_chosen = name in given and (
                name not in usual or freeze(value) != freeze(usual[name])
            )
            is_pile = bool(_NAME_OF_A_PILE.search(name)) and not isinstance(value, int)
            is_suspect = (
                bool(_NAME_OF_A_SECRET.search(name.lower()))
                or (is_chosen and not self._hides_moves)  # Then observe() has nothing else to hide.
                or (is_pile and not self._dealt)
                or (is_chosen and is_pile and not self._is_dealt_from(value))
            )
            for other in _others_like(value):
                twin = remade(type(self._start), given | {name: other})
                if twin is not None and self._is_hidden(twin, is_suspect):
                    return f"its option {name}"
        return None

    def _is_dealt_from(self, pile: Any) -> bool:
        is_listed = isinstance(pile, list | tuple)
        return isinstance(pile, str) or (is_listed and self._dealt >= set(map(freeze, pile)))

    def secret_to_guess(self) -> str | None:
        """An unseen attribute that is one of the moves, and decides what that move pays."""
        for name, value in () if self._dealt else attributes(self._start).items():
            if is_large(value) or (key := freeze(value)) not in self._chosen:
                continue
            for other in [each for own, each in self._chosen.items() if own != key][:_SAMPLES]:
                object.__setattr__(twin := bare_copy(self._start), name, other)
                with suppress(Exception):  # The twin may be no proper game.
                    if self._moves_the_prize(twin, name):
                        return f"self.{name}"
        return None

    def _moves_the_prize(self, twin: Game, name: str) -> bool:
        rng, start, endings = random.Random(0), bare_copy(self._start), []
        if _sights(twin) != _sights(start):
            return False
        places = [getattr(start, name), getattr(twin, name)]
        for _ in range(_GUESSES):
            pair, line = (bare_copy(start), bare_copy(twin)), list[Any]()
            while len(line) < _PLIES and (moves := contract.moves_of(pair[0])):
                line.append(rng.choice(contract.sorted_moves(moves)))
                if line[-1] not in contract.moves_of(pair[1]):
                    break
                for game in pair:
                    game.play(line[-1])
            if [getattr(each, name) for each in pair] != places:
                return False
            paid = [None if contract.moves_of(each) else each.utility(0) for each in pair]
            if paid[0] != paid[1] and not any(each in line for each in places):
                return False
            endings.append(paid)
        ours, theirs = zip(*endings, strict=True)
        return ours != theirs and {*ours} - {None} == {*theirs} - {None}

    def is_shuffled(self) -> bool:
        """With a seed of its own, so that every new game has the same deal."""
        drawn = Reach(type(self._start), members=["__init__"]).own_names
        if not self._dealt and drawn & (_SHUFFLES | _DRAWS):
            return True
        for name, value in attributes(self._start).items() if drawn & _SHUFFLES else ():
            if isinstance(value, list | tuple):
                object.__setattr__(twin := bare_copy(self._start), name, clone(value)[::-1])
                if self._is_hidden(twin, is_suspect=True):
                    return True
        return False

    def _is_hidden(self, twin: Game, is_suspect: bool) -> bool:
        """Whether the difference between the twin and the true start is kept from somebody.

        One that some players see and others do not is. One that nobody sees at first may be a
        secret, or only a rule that goes without saying, such as the number of rounds.
        """
        with suppress(Exception):  # The twin may be no proper game.
            start = bare_copy(self._start)
            if position_stamp(twin) == position_stamp(start) or twin.to_move() != start.to_move():
                return False
            is_unseen = _sights(twin) == _sights(start) and _moves(twin) == _moves(start)
            if is_unseen and is_suspect:
                return any(self._goes_otherwise(twin, line) for line in self._lines) or fingerprint(
                    twin
                ) != fingerprint(start)
            return self._is_seen_by_some(twin)
        return False

    def _side_by_side(self, twin: Game, line: list[Any]) -> Iterator[tuple[Game, Game]]:
        pair = bare_copy(self._start), bare_copy(twin)
        yield pair
        for move in line:
            if _moves(pair[0]) != _moves(pair[1]):
                return
            for game in pair:
                game.play(move)
            yield pair

    def _goes_otherwise(self, twin: Game, line: list[Any]) -> bool:
        return any(_sights(one) != _sights(other) for one, other in self._side_by_side(twin, line))

    def _is_seen_by_some(self, twin: Game) -> bool:
        """When it first shows, if chance has yet to move: a longer deal shows unevenly too."""
        for one, other in self._side_by_side(twin, self._lines[0]):
            alike = {
                own == theirs for own, theirs in zip(_sights(one), _sights(other), strict=True)
            }
            if alike != {True} or not _moves(one) or one.to_move() == CHANCE:
                return alike == {True, False}
        return False


def _moves(game: Game) -> set[Any]:
    return set(map(freeze, contract.moves_of(game)))
