"""Backgammon as people and other programs write it: turns, dice and position IDs."""

from __future__ import annotations

import base64
import itertools
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from plywise.support.errors import FormatError

BAR, OFF, CHECKERS = 25, 0, 15
HOME = 6
CENTRE, HIGHEST_CUBE, LONGEST_MATCH = -1, 4096, 64
Step = tuple[int, int]
_WORDS = {BAR: "bar", OFF: "off"}
_POINT = r"(?:bar|off|b|o|[0-9]{1,2})\*?"
_PATH = re.compile(rf"({_POINT}(?:[/-]{_POINT})+)(?:\s*\(([1-4])\))?\*?")
_POSITION = re.compile(
    r"(?P<id>[A-Za-z0-9+/]{14})(?:[\s:]+(?:(?P<match>[A-Za-z0-9+/]{12})|(?P<dice>.{2,4})))?"
)
_ID_BYTES = 10
_MATCH_BITS = {
    "cube": 4,
    "owner": 2,
    "on roll": 1,
    "is crawford": 1,
    "state": 3,
    "to decide": 1,
    "is offered": 1,
    "resigned": 2,
    "die": 3,
    "other die": 3,
    "match": 15,
    "score": 15,
    "other score": 15,
    "no jacoby": 1,
}
_XGID = re.compile(
    r"(?:(?i:XGID)\s*[=:]\s*)?([A-Pa-p-]{26}):([0-9]{1,2}):(-1|0|1):(-?1):(00|[1-6]{2}|[DBR])"
    r":([0-9]{1,5}):([0-9]{1,5}):([0-3]):([0-9]{1,5})(?::[0-9]{1,2})?"
)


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


class Standing(NamedTuple):
    """Of the cube and the match. A match of 0 is money play."""

    cube: int = 1
    owner: int = CENTRE
    is_offered: bool = False
    """Whether the player on roll has doubled, and waits for the answer."""
    match: int = 0
    score: tuple[int, int] = (0, 0)
    is_crawford: bool = False
    jacoby: bool = False


class Position(NamedTuple):
    rolling: list[int]
    waiting: list[int]
    seat: int
    """Of the player on roll."""
    dice: tuple[int, int]
    standing: Standing | None


def _sides(name: str, rolling: list[int], waiting: list[int]) -> tuple[list[int], list[int]]:
    """From the points and the bar, with the checkers that are borne off put first."""
    rolling, waiting = ([CHECKERS - sum(side), *side] for side in (rolling, waiting))
    if min(waiting[OFF], rolling[OFF]) < 0:
        raise FormatError(f"The position {name} gives a player more than {CHECKERS} checkers.")
    if any(rolling[point] and waiting[BAR - point] for point in range(1, BAR)):
        raise FormatError(f"The position {name} has both players on one point.")
    return rolling, waiting


def is_xgid(text: str) -> bool:
    return bool(re.match(r"\s*(?:XGID|[A-Pa-p-]{26}:)", text, re.IGNORECASE))


def _read_xgid(text: str) -> Position:
    """Its bottom player, who has the capital letters, is the first."""
    if not (found := _XGID.fullmatch(text)) or found[1][0].isupper() or found[1][-1].islower():
        raise FormatError(
            "An XGID is like XGID=-b----E-C---eE---c-e----B-:0:0:1:31:0:0:0:7:10. "
            f"It cannot be {text!r:.80}."
        )
    if found[5] in ("B", "R"):
        raise FormatError("This XGID has a beaver or a raccoon, which are not played.")
    board, dice = found[1], read_dice(found[5]) or (0, 0)
    power, owner, turn, first, second, rule, match = map(int, found.group(2, 3, 4, 6, 7, 8, 9))
    bottom = [(ord(each) - ord("A") + 1) * each.isupper() for each in board[1:]]
    top = [(ord(each) - ord("a") + 1) * each.islower() for each in board[-2::-1]]
    standing = Standing(
        1 << power,
        (CENTRE, 0, 1)[owner],
        found[5] == "D",
        match,
        (first, second) if match else (0, 0),
        is_crawford=bool(match and rule & 1),
        jacoby=bool(not match and rule & 1),
    )
    sides = _sides(board, *[bottom, top][::turn])
    return Position(*sides, int(turn < 0), (max(dice), min(dice)), standing)


def _read_match_id(text: str) -> tuple[int, tuple[int, int], Standing]:
    number, fields = int.from_bytes(base64.b64decode(text), "little"), {}
    for name, bits in _MATCH_BITS.items():
        number, fields[name] = divmod(number, 1 << bits)
    dice, match = (fields["die"], fields["other die"]), fields["match"]
    if max(dice) > 6 or (min(dice) == 0) != (max(dice) == 0):
        raise FormatError(f"The match ID {text} has the dice {dice}.")
    standing = Standing(
        1 << fields["cube"],
        fields["owner"] if fields["owner"] < 2 else CENTRE,
        bool(fields["is offered"]),
        match,
        (fields["score"], fields["other score"]) if match else (0, 0),
        is_crawford=bool(match and fields["is crawford"]),
        jacoby=not (match or fields["no jacoby"]),
    )
    return fields["on roll"], dice, standing


def read_position(text: str) -> Position:
    if is_xgid(text):
        return _read_xgid(text.strip())
    found = _POSITION.fullmatch(text.strip())
    dice = read_dice(found["dice"]) if found and found["dice"] else (0, 0)
    if not found or not dice:
        raise FormatError(
            "A position is an XGID, or an ID of 14 characters and then if wanted the dice, "
            f"as in 4HPwATDgc/ABMA:31. It cannot be {text!r}."
        )
    key = int.from_bytes(base64.b64decode(found["id"] + "=="), "little")
    counts = [len(run) for run in f"{key:0{8 * _ID_BYTES}b}"[::-1].split("0")]
    if len(counts) <= 2 * BAR or any(counts[2 * BAR :]):
        raise FormatError(
            f"The position {found['id']} gives a player more than {CHECKERS} checkers."
        )
    seat, standing, sides = 0, None, _sides(found["id"], counts[BAR : 2 * BAR], counts[:BAR])
    if found["match"]:
        seat, dice, standing = _read_match_id(found["match"])
    return Position(*sides, seat, (max(dice), min(dice)), standing)
