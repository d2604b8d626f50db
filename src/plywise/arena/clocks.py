"""How much of a clock to spend on one move."""

from __future__ import annotations

_MOVES_TO_GO, _INCREMENT_SPENT, _OVERHEAD_SECONDS = 22, 0.8, 0.02
_MOST_AIMS, _MOST_OF_THE_CLOCK = 4, 0.4


def allowance(left: float, increment: float, moves: int | None) -> tuple[float, float]:
    """The seconds to aim at, and the most to take if the search keeps changing its mind."""
    left = max(left - _OVERHEAD_SECONDS, left / 2, 0)
    aim = (
        left / moves if moves else min(left / _MOVES_TO_GO + _INCREMENT_SPENT * increment, left / 2)
    )
    return aim, min(_MOST_AIMS * aim, max(left * _MOST_OF_THE_CLOCK, aim))
