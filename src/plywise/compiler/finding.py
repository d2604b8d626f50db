"""The rules that suit a position: from this process, from the cache, or else profiled now."""

from __future__ import annotations

import random
import threading
from contextlib import suppress
from functools import partial

from plywise.compiler.rules import Rules
from plywise.core import contract
from plywise.core.game import CHANCE, Game
from plywise.core.history import bare_copy, position_stamp
from plywise.core.identity import usual_start
from plywise.runtime.evaluation import Evaluation
from plywise.support.errors import PlywiseError

_REMEMBERED = 200
"""Enough for a round robin of a whole class's evaluations."""
_PLIES_TO_MEET_CHANCE = 20
_known: list[Rules] = []
_known_lock = threading.RLock()


def rules_for(
    game: Game, evaluation: Evaluation, roomy: bool = False, solving: bool = False
) -> Rules:
    """Constants are checked again at each call."""
    contract.require_game(game)
    kind = evaluation, roomy, solving
    return _remembered(game, *kind) or _remember(_from_start(game, *kind) or _new(game, *kind))


def _remembered(game: Game, evaluation: Evaluation, roomy: bool, solving: bool) -> Rules | None:
    with _known_lock:
        for rules in _known[::-1]:
            profile = rules.profile
            is_kin = type(profile.game) is type(game) and profile.evaluation == evaluation
            if is_kin and (rules.roomy, profile.solving) == (roomy, solving) and rules.suits(game):
                _known.remove(rules)
                if rules.is_current():
                    _known.append(rules)
                    return rules
    return None


def _remember(rules: Rules) -> Rules:
    with _known_lock:
        _known.append(rules)
        del _known[:-_REMEMBERED]
    return rules


def _new(game: Game, evaluation: Evaluation, roomy: bool, solving: bool) -> Rules:
    adds_rules = solving or evaluation != Evaluation()
    plain = partial(_plain, bare_copy(game), roomy) if adds_rules else None
    return Rules(game, evaluation, roomy, solving, plain, is_stored=True)


def _plain(game: Game, roomy: bool) -> Rules:
    kind = Evaluation(), roomy, False
    return _remembered(game, *kind) or _remember(_new(game, *kind))


def _from_start(game: Game, evaluation: Evaluation, roomy: bool, solving: bool) -> Rules | None:
    """So one cached program serves a whole game, whichever of its positions is met first.

    It also keeps a seeded search from depending on what the cache happens to hold.
    """
    with suppress(PlywiseError):  # The position's own games may never meet the error.
        start = usual_start(game)
        is_later = position_stamp(start) != position_stamp(game)
        if is_later and not _remembered(start, evaluation, roomy, solving):
            rules = _new(start, evaluation, roomy, solving)
            if rules.has_all_constants_of(game) and _is_same_kind_of_game(rules, game):
                return rules
    return None


def _is_same_kind_of_game(rules: Rules, game: Game) -> bool:
    """After the deal, or once the payoffs are opposed, a position may allow other methods."""
    profile = rules.profile
    if profile.errors or (profile.players == 2 and not profile.payoffs.constant_sum):
        return False
    return rules.are_those_of(game) and (not profile.has_chance or _meets_chance(game))


def _meets_chance(game: Game) -> bool:
    position, rng = bare_copy(game), random.Random(0)
    with suppress(Exception):  # Its own profile will say what is wrong.
        for _ in range(_PLIES_TO_MEET_CHANCE):
            if not (moves := contract.moves_of(position)):
                break
            if position.to_move() == CHANCE:
                return True
            position.play(rng.choice(moves))
    return False
