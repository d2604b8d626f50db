"""From a trained player's file, given as `weights=`, to the settings of a search."""

from __future__ import annotations

from dataclasses import replace

from plywise.core.game import Game, defines
from plywise.engines.networks.judging import looked_up
from plywise.engines.networks.network import Bundle
from plywise.engines.search.recipe import Recipe
from plywise.engines.search.settings import (
    OPTIONS,
    AlphaBetaOptions,
    DeepeningOptions,
    DepthOptions,
    Settings,
)
from plywise.support.errors import FormatError


def unpacked(game: Game, settings: Settings) -> Settings:
    """A search by depth that is asked for by name or by its options gets only the evaluation."""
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
    if is_by_depth or (is_analysis and not defines(game, "observe")):
        return replace(settings, weights=trained.weights_for(game))
    if settings.method != "auto":
        recipe = replace(recipe, by_depth=False)
    return replace(settings, weights=trained.weights_for(game, recipe.judge), recipe=recipe)
