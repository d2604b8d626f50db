"""Which method suits a game, and why another does not."""

from __future__ import annotations

from dataclasses import replace

from plywise.compiler.profile import Profile
from plywise.core.game import Game, Simultaneous, defines
from plywise.core.inheritance import knows
from plywise.engines.search.settings import (
    BY_SAMPLES,
    METHODS,
    MONTE_CARLO,
    AlphaBetaOptions,
    DeepeningOptions,
    DepthOptions,
    EvaluationOptions,
    NetworkOptions,
    PlayoutOptions,
    Settings,
    UcbOptions,
)
from plywise.support.errors import FormatError, RulesError, Unsupported

_OF_MONTE_CARLO = (UcbOptions, PlayoutOptions, NetworkOptions)


def obstacle_to_alphabeta(profile: Profile) -> tuple[str, str] | None:
    """What keeps a game from being simply won or lost, and the method to use instead."""
    if profile.has_chance:
        return "it has chance turns", "expectiminimax"
    if profile.players != 2:
        return f"it has {profile.players} player{'s' * (profile.players > 1)}", "maxn"
    if not profile.payoffs.constant_sum:
        return "its payoffs do not sum to a constant", "maxn"
    return None


def method_by_samples(game: Game, settings: Settings) -> str | None:
    """`None` where a method that sees the whole position is called for."""
    name, method = type(game).__name__, settings.method
    hides = defines(game, "observe") and not settings.face_up
    if defines(game, "train_specialist") and method in ("auto", "specialist"):
        settings = replace(settings, weights=None)  # They are the specialist's own.
    # Laid face up, a round would show one player the other's move.
    is_estimated = settings.given(EvaluationOptions) and not isinstance(game, Simultaneous)
    by_depth = settings.given(DepthOptions) or is_estimated
    takes_depth = game.preferred_method == "specialist"
    if method == "auto":
        others = settings.given(AlphaBetaOptions, *_OF_MONTE_CARLO, even_if_off=True)
        is_plain = not by_depth and not others
        suits = is_plain or (takes_depth and not is_estimated and not others)
        if knows(game, "specialist") and suits and not settings.face_up:
            return "specialist"
        if not hides:
            return None
        is_sampled = by_depth or (game.preferred_method == "sampling" and is_plain)
        method = "sampling" if is_sampled else "ismcts"
    if method not in BY_SAMPLES:
        return None
    if method == "specialist" and not defines(game, "specialist"):
        raise Unsupported(f"{name} has no specialist().")
    if method != "specialist" and not hides:
        raise Unsupported(f"{method} is for games that hide information, and {name} does not.")
    if method == "specialist" and takes_depth:
        settings = replace(settings, depth=None)
    settings.require_use_by(method)
    return method


def choose_method(game: Game, profile: Profile, settings: Settings) -> str:
    """Among those that see the whole position."""
    name, method = type(game).__name__, settings.method
    if defines(game, "observe") and not settings.face_up:
        raise Unsupported(
            f"{name} hides information with observe(), and "
            f"{'a tree of whole positions' if method == 'auto' else method} would see it. Search "
            "with ismcts or sampling, or lay it open with face_up=True."
        )
    if method in BY_SAMPLES:
        raise Unsupported(f"{method} works from samples, and has no tree of whole positions.")
    obstacle = obstacle_to_alphabeta(profile)
    if method == "auto":
        method = _automatic(game, profile, settings, obstacle[1] if obstacle else "alphabeta")
    if method in ("minimax", "alphabeta") and obstacle:
        raise Unsupported(
            f"{method} cannot be right for {name}: {obstacle[0]}. Use {obstacle[1]} or mcts."
        )
    method = "puct" if method == "mcts" and settings.network is not None else method
    if method == "puct" and settings.network is None:
        raise FormatError("puct needs network=, a function that values a batch of positions.")
    settings.require_use_by(method)
    return method


def _automatic(game: Game, profile: Profile, settings: Settings, by_depth: str) -> str:
    preferred = game.preferred_method
    if preferred is not None and preferred not in METHODS[1:]:
        raise RulesError(f"preferred_method must be one of {METHODS[1:]}, not {preferred!r}.")
    preferred = None if preferred in BY_SAMPLES else preferred
    if settings.given(*_OF_MONTE_CARLO):
        return "mcts"
    if settings.recipe is not None:
        return by_depth if settings.recipe.by_depth else "mcts"
    if preferred is not None and preferred not in MONTE_CARLO:
        return preferred
    asked = settings.given(DepthOptions, EvaluationOptions, DeepeningOptions, AlphaBetaOptions)
    if asked or (profile.evaluation.exists and not preferred):
        return by_depth
    return preferred or "mcts"
