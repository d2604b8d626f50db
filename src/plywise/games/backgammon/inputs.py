"""What a network sees of a position. The inputs come in groups, and one of each group is on.

A set of points is a number with a bit for each. The dice are ignored.
"""

from __future__ import annotations

from collections.abc import Iterator

from plywise.games.backgammon.notation import BAR, CHECKERS, HOME, OFF

_TALLEST, _LEADS, _PIPS_A_LEAD, _MOST_COUNTED = 8, 48, 3, 6
_BOARD, _HOME_BOARD = (1 << BAR) - 2, (2 << HOME) - 2
_FAR_FROM_HOME = _BOARD & -1 << 13

_STACKS = 0
"""A group for each point that has checkers: how many."""
_BORNE_OFF = _STACKS + _TALLEST * BAR
_REAR = _BORNE_OFF + CHECKERS + 1
_HOME_POINTS = _REAR + BAR + 1
_PRIME = _HOME_POINTS + HOME + 1
_BACK_MEN = _PRIME + HOME + 1
_BLOCKS_AHEAD = _BACK_MEN + _MOST_COUNTED + 1
"""Of the rearmost checker, within one die."""
_TARGETS = _BLOCKS_AHEAD + HOME + 1
_SHOTS = _TARGETS + _MOST_COUNTED + 1
"""The rolls that hit, in twos: for the player on roll, and then for one who waits."""
_COSTLY_SHOTS = _SHOTS + 2 * 19
"""Those of the player on roll that send a checker back by half the board or more."""
_SIDE = _COSTLY_SHOTS + 19
_LEAD = 2 * _SIDE
"""In pips: in a race, and then with contact."""
_ON_ROLL = _LEAD + 2 * _LEADS
COUNT = _ON_ROLL + 3


def _hitting_rolls(taken: int, barred: int, free: int, blots: int) -> int:
    """Out of 36. A checker on the bar must use a die to enter first."""
    rolls, first = 0, 1 << BAR if barred else taken
    for high in range(1, 7):
        one = first >> high & free
        ready = (one | taken * (barred < 2)) * (one != 0)
        twice = ready >> high & free
        thrice = twice >> high & free
        rolls += (one | twice | thrice | thrice >> high) & blots != 0
        for low in range(1, high):
            other = first >> low & free
            later = (ready >> low | (other | taken) * (other != 0) >> high) * (barred < 2)
            rolls += 2 * ((one | other | later) & blots != 0)
    return rolls


def active(checkers: list[list[int]], player: int, on_roll: int) -> Iterator[int]:
    pips, first = 0, 0
    occupied, rears = [0, 0], [0, 0]
    blocks, blots = [0, 0], [0, 0]  # That each side faces, as it counts the points.
    for side in (player, 1 - player):
        own, held, rear, back_men, faced, exposed = checkers[side], 0, OFF, 0, 0, 0
        taken = occupied[side] = sum((own[point] > 0) << point for point in range(1, BAR + 1))
        while taken:
            rear = (taken & -taken).bit_length() - 1
            count = own[rear]
            taken, held = taken & taken - 1, held | (count > 1) << rear
            faced, exposed = faced | (count > 1) << BAR - rear, exposed | (count == 1) << BAR - rear
            pips += rear * count * (1 if first else -1)
            back_men += count * (rear >= BAR - HOME)
            yield first + _STACKS + _TALLEST * (rear - 1) + min(count, _TALLEST) - 1
        rears[side], blocks[1 - side], blots[1 - side] = rear, faced & _BOARD, exposed & _BOARD
        yield first + _BORNE_OFF + own[OFF]
        yield first + _REAR + rear
        yield first + _HOME_POINTS + (held & _HOME_BOARD).bit_count()
        yield first + _BACK_MEN + min(back_men, _MOST_COUNTED)
        prime = 0
        while held and prime < HOME:
            held, prime = held & held >> 1, prime + 1
        yield first + _PRIME + prime
        first = _SIDE
    has_contact = rears[0] + rears[1] > BAR
    for side in range(2 * has_contact):
        first = _SIDE * (side != player)
        free = _BOARD ^ blocks[side]
        behind = (1 << rears[side]) - 1
        yield first + _BLOCKS_AHEAD + (blocks[side] & (behind ^ behind >> HOME)).bit_count()
        yield first + _TARGETS + min((blots[side] & behind).bit_count(), _MOST_COUNTED)
        shots = (
            _hitting_rolls(occupied[side], checkers[side][BAR], free, blots[side])
            if blots[side] & behind
            else 0
        )
        yield first + _SHOTS + 19 * (side != on_roll) + (shots + 1) // 2
        if side == on_roll and (costly := blots[side] & behind & _FAR_FROM_HOME):
            yield (
                first
                + _COSTLY_SHOTS
                + (_hitting_rolls(occupied[side], checkers[side][BAR], free, costly) + 1) // 2
            )
    yield _LEAD + _LEADS * has_contact + min(max(pips // _PIPS_A_LEAD + _LEADS // 2, 0), _LEADS - 1)
    yield _ON_ROLL + (on_roll >= 0) + (on_roll == player)
