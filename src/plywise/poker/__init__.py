"""Tools for hold'em beside the game itself: the solver for ranges, and the hand evaluator."""

from typing import TYPE_CHECKING

from plywise.support import lazy

if TYPE_CHECKING:
    from plywise.poker.cards import CARDS
    from plywise.poker.evaluator import category, strength, strengths
    from plywise.poker.solution import Decision, Play, RangeSolution
    from plywise.poker.solving import solve

__all__ = [
    "CARDS",
    "Decision",
    "Play",
    "RangeSolution",
    "category",
    "solve",
    "strength",
    "strengths",
]
_HOMES = {
    **dict.fromkeys(("Decision", "Play", "RangeSolution"), "solution"),
    **dict.fromkeys(("category", "strength", "strengths"), "evaluator"),
    "CARDS": "cards",
    "solve": "solving",
}
__getattr__ = lazy.exports(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
