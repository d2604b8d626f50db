"""Which method suits a game, and why another does not."""

from __future__ import annotations

from plywise.core.errors import FormatError, RulesError, Unsupported
from plywise.core.game import Game, defines
from plywise.engines.search.settings import GAINS, METHODS, MONTE_CARLO, Settings
from plywise.native.profile import Profile


def obstacle_to_alphabeta(profile: Profile) -> tuple[str, str] | None:
    """What keeps a game from being simply won or lost, and the method to use instead."""
    if profile.has_chance:
        return "it has chance turns", "expectiminimax"
    if profile.players != 2:
        return f"it has {profile.players} player{'s' * (profile.players > 1)}", "maxn"
    if not profile.payoffs.constant_sum:
        return "its payoffs do not sum to a constant", "maxn"
    return None


def choose_method(game: Game, profile: Profile, settings: Settings) -> str:
    name, method = type(game).__name__, settings.method
    if defines(game, "observe"):
        raise Unsupported(
            f"{name} hides information with observe(), and every search method here would see it. "
            "Use equilibrium."
        )
    if method == "ismcts":
        raise Unsupported(f"ismcts is for games that hide information, and {name} does not.")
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
    unused = ["depth", "evaluate", "weights"] if method in MONTE_CARLO else ["exploration"]
    unused += ["network", "inputs"] * (method != "puct") + ["rave"] * (
        method not in ("uct", "mcts")
    )
    if method != "alphabeta":
        unused += [
            "among",
            "endgames",
            *(name for name in ("selective", *GAINS) if getattr(settings, name)),
        ]
        unused += ["lines"] * (settings.lines > 1)
    for option in unused:
        if getattr(settings, option) is not None:
            raise FormatError(f"{method} has no use for {option}=.")
    return method


def _automatic(game: Game, profile: Profile, settings: Settings, by_depth: str) -> str:
    preferred = game.preferred_method
    if preferred is not None and preferred not in METHODS[1:]:
        raise RulesError(f"preferred_method must be one of {METHODS[1:]}, not {preferred!r}.")
    if any(each is not None for each in (settings.network, settings.exploration, settings.rave)):
        return "mcts"
    if preferred is not None and preferred not in MONTE_CARLO:
        return preferred
    asked = (
        settings.depth,
        settings.deepening,
        settings.evaluate,
        settings.weights,
        settings.endgames,
    )
    if any(each is not None for each in asked) or (profile.evaluation.exists and not preferred):
        return by_depth
    return preferred or "mcts"
