"""Keeping `auto` from trusting a poor evaluation."""

from __future__ import annotations

import weakref
from functools import partial

from plywise.compiler.rules import Rules
from plywise.core import services
from plywise.core.game import Game
from plywise.engines.search.settings import (
    AlphaBetaOptions,
    DeepeningOptions,
    DepthOptions,
    Settings,
)

_verdicts: weakref.WeakKeyDictionary[Rules, str] = weakref.WeakKeyDictionary()


def _is_left_open(game: Game, settings: Settings) -> bool:
    """A race goes by the clock, so it has no say where only nodes are the limit: a seed repeats."""
    own = settings.given(DepthOptions, DeepeningOptions, AlphaBetaOptions, even_if_off=True)
    is_said = own or settings.recipe or settings.weights is not None or game.preferred_method
    is_timed = settings.nodes is None or settings.seconds is not None
    is_analysis = not settings.has_all_parts or settings.face_up or settings.native is False
    return settings.method == "auto" and is_timed and not (is_said or is_analysis)


def loses_its_race(game: Game, rules: Rules, settings: Settings) -> bool:
    """Whether a search by depth, which `auto` would pick, is weaker than Monte Carlo search."""
    profile = rules.profile
    author = profile.evaluation.function or type(game).features
    is_ours = str(getattr(author, "__module__", "")).startswith("plywise.")
    if is_ours or profile.errors or not _is_left_open(game, settings):
        return False
    if rules not in _verdicts and not rules.why_not_native({"evaluate"}):
        race = partial(services.quick_race, profile.fresh(), settings.evaluate, profile)
        _verdicts[rules] = services.remembered("race", race, profile.game, profile.evaluation)
    return _verdicts.get(rules) == "mcts"
