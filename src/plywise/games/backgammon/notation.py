"""Backgammon as people and GNU Backgammon write it: turns, dice and position IDs."""

from __future__ import annotations

import base64
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from plywise.support.errors import FormatError

BAR, OFF, CHECKERS = 25, 0, 15
HOME = 6
Step = tuple[int, int]
_WORDS = {BAR: "bar", OFF: "off"}
_POINT = r"(?:bar|off|b|o|[0-9]{1,2})\*?"
_PATH = re.compile(rf"({_POINT}(?:[/-]{_POINT})+)(?:\s*\(([1-4])\))?\*?")
_POSITION = re.compile(
    r"(?P<id>[A-Za-z0-9+/]{14})(?:[\s:]+(?:(?P<match>[A-Za-z0-9+/]{12})|(?P<dice>.{2,4})))?"
)
_ID_BYTES = 10
_ON_ROLL_BIT, _DICE_BITS = 6, (15, 18)


def read_dice(text: str) -> tuple[int, int] | None:
    found = re.fullmatch(r"([1-6])[\s,-]*([1-6]):?", text.strip())
    return (int(found[1]), int(found[2])) if found else None


def turn_name(steps: Iterable[Step], other: Sequence[int]) -> str:
    names, hit = [], set()
    for source, target in steps:
        hits = target != OFF and other[BAR - target] == 1 and target not in hit
        hit.add(target)
        names.append(f"{_WORDS.get(source, source)}/{_WORDS.get(target, target)}{'*' * hits}")
    return " ".join(names) or "pass"


def effect(steps: Sequence[Step], other: Sequence[int]) -> tuple[Hashable, frozenset[int]]:
    """What the steps do to the mover's checkers, and the points on which they hit."""
    sources, targets = (Counter(step[end] for step in steps) for end in (0, 1))
    hits = {target for target in targets if OFF < target < BAR and other[BAR - target] == 1}
    return (
        frozenset((sources - targets).items()),
        frozenset((targets - sources).items()),
    ), frozenset(hits)


def read_turn(
    text: str, legal: Sequence[tuple[Step, ...]], other: Sequence[int]
) -> tuple[Step, ...] | None:
    """In any order, and with the short forms `24/13`, `24/18*/13` and `6/5(2)`.

    A checker hits on its way only where that is written, or where it has no other way.
    """
    text, steps = re.sub(r"^[1-6]-?[1-6]:", "", text.strip().lower()), list[Step]()
    if _PATH.sub("", text).strip(" ,\t"):
        return None
    for path, times in _PATH.findall(text):
        points = [
            BAR if p[0] == "b" else OFF if p[0] == "o" else int(p) for p in re.findall(r"\w+", path)
        ]
        steps += list(itertools.pairwise(points)) * int(times or 1)
    change, hits = effect(steps, other)
    alike = [
        (turn, own[1])
        for turn in legal
        if (own := effect(turn, other))[0] == change and own[1] >= hits
    ]
    found = [turn for turn, own_hits in alike if own_hits == hits] or [turn for turn, _ in alike]
    return found[0] if len(found) == 1 else None


def position_id(rolling: Sequence[int], waiting: Sequence[int]) -> str:
    """For each point a 1 for each checker and then a 0, first for the player not on roll."""
    bits = "".join("1" * count + "0" for side in (waiting, rolling) for count in side[1:])
    return base64.b64encode(int(bits[::-1], 2).to_bytes(_ID_BYTES, "little")).decode().rstrip("=")


def read_position(text: str) -> tuple[list[int], list[int], int, tuple[int, int]]:
    """The checkers of the player on roll and of the other, that player's seat, and the dice."""
    found = _POSITION.fullmatch(text.strip())
    dice = read_dice(found["dice"]) if found and found["dice"] else (0, 0)
    if not found or not dice:
        raise FormatError(
            "A position is an ID of 14 characters, and then if wanted the dice, "
            f"as in 4HPwATDgc/ABMA:31. It cannot be {text!r}."
        )
    key = int.from_bytes(base64.b64decode(found["id"] + "=="), "little")
    counts = [len(run) for run in f"{key:0{8 * _ID_BYTES}b}"[::-1].split("0")]
    waiting, rolling = (
        [CHECKERS - sum(side), *side] for side in (counts[:BAR], counts[BAR : 2 * BAR])
    )
    if len(counts) <= 2 * BAR or any(counts[2 * BAR :]) or min(waiting[OFF], rolling[OFF]) < 0:
        raise FormatError(
            f"The position {found['id']} gives a player more than {CHECKERS} checkers."
        )
    if any(rolling[point] and waiting[BAR - point] for point in range(1, BAR)):
        raise FormatError(f"The position {found['id']} has both players on one point.")
    seat = 0
    if found["match"]:
        match = int.from_bytes(base64.b64decode(found["match"]), "little")
        seat = match >> _ON_ROLL_BIT & 1
        dice = (match >> _DICE_BITS[0] & 7, match >> _DICE_BITS[1] & 7)
        if max(dice) > 6 or (min(dice) == 0) != (max(dice) == 0):
            raise FormatError(f"The match ID {found['match']} has the dice {dice}.")
    return rolling, waiting, seat, (max(dice), min(dice))
