"""What the tiles that stay on a rack are worth, in points. The weights are set by judgement."""

from __future__ import annotations

from plywise.games.scrabble.tiles import LETTERS

_WORTH = {
    "?": 24,
    "S": 8,
    "Z": 2.5,
    "X": 3,
    "E": 2,
    "R": 1.5,
    "A": 1,
    "H": 0.5,
    "N": 0.5,
    "C": 0.5,
    "M": 0.5,
    "I": -1,
    "O": -1,
    "P": -0.5,
    "Y": -1,
    "K": -1.5,
    "B": -2,
    "F": -2,
    "G": -2.5,
    "J": -2.5,
    "U": -4,
    "W": -3.5,
    "V": -5.5,
    "Q": -14,
}
_ALONE = tuple(float(_WORTH.get(letter, 0)) for letter in LETTERS)
_REPEAT = tuple(
    {"?": 8.0, "E": 3.0, "I": 6.0, "U": 7.0, "A": 5.5, "S": 6.0}.get(letter, 4.5)
    for letter in LETTERS
)
"""What each pair of the same tile costs."""
_LEANING = tuple(0 if each == "?" else 3 if each in "AEIOU" else -2 for each in LETTERS)
"""These sum to 0 where two tiles in five are vowels."""
_Q, _U = LETTERS.index("Q"), LETTERS.index("U")
_IMBALANCE, _Q_WITH_U, _A_TILE = 0.13, 10.0, 0.7


def leave_worth(rack: list[int]) -> float:
    worth, leaning = 0.0, 0
    for tile, count in enumerate(rack):
        if count:
            worth += count * (_ALONE[tile] + _A_TILE - _REPEAT[tile] * (count - 1) / 2)
            leaning += count * _LEANING[tile]
    return worth - _IMBALANCE * leaning * leaning + _Q_WITH_U * (rack[_Q] > 0 and rack[_U] > 0)
