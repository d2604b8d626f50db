"""From a trained player's file, given as `weights=`, to the settings of a search."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from plywise.core.game import Game, defines
from plywise.engines.networks.judging import DEFAULT, looked_up
from plywise.engines.networks.network import Bundle
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import (
    MONTE_CARLO,
    OPTIONS,
    AlphaBetaOptions,
    DeepeningOptions,
    DepthOptions,
    EvaluationOptions,
    NetworkOptions,
    Settings,
)
from plywise.support.errors import FormatError


def _has_a_default_player(game: Game, settings: Settings) -> bool:
    is_open = settings.method == "auto" and settings.recipe is None
    if not is_open or settings.given(EvaluationOptions, NetworkOptions):
        return False
    return DEFAULT in (game.named_weights or ()) and isinstance(looked_up(game, DEFAULT), Bundle)


def unpacked(game: Game, settings: Settings) -> Settings:
    """A search by depth that is asked for by name or by its options gets only the evaluation."""
    if _has_a_default_player(game, settings):
        with suppress(FormatError):  # It was trained for other options, or for a parent class.
            return unpacked(game, replace(settings, weights=DEFAULT))
    is_ours = settings.weights is not None and not defines(game, "train_specialist")
    trained = is_ours and looked_up(game, settings.weights)
    if not isinstance(trained, Bundle):
        return settings
    try:
        recipe = Recipe(**trained.details["recipe"])
    except TypeError:
        raise FormatError(f"{trained.origin} is from a later Plywise. Upgrade Plywise.") from None
    is_by_depth = DepthOptions in OPTIONS.get(settings.method, ()) or settings.given(
        DepthOptions, DeepeningOptions, AlphaBetaOptions
    )
    is_analysis = settings.method == "auto" and not settings.has_all_parts
    is_by_playouts = defines(game, "observe") or game.preferred_method in MONTE_CARLO
    if is_by_depth or (is_analysis and not is_by_playouts):
        return replace(settings, weights=trained.weights_for(game))
    if settings.method != "auto":
        recipe = replace(recipe, by_depth=False)
    return replace(settings, weights=trained.weights_for(game, recipe.judge), recipe=recipe)
