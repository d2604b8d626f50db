"""Rounds that only play an earlier one again, and so say nothing new.

Equal games may be luck, as in a small game of cards. They are taken for copies only where no game
with those players in those seats, from that opening, has ever gone another way.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable

from plywise.arena.matches.results import GameRecord


class Repeats:
    def __init__(self) -> None:
        self._courses = defaultdict[Hashable, set[Hashable]](set)
        self._settings = defaultdict[int, list[Hashable]](list)
        self._firsts: dict[Hashable, int] = {}

    def add(self, game: GameRecord, opening: Hashable, course: Hashable) -> None:
        setting = opening, game.players
        self._courses[setting].add(course)
        self._settings[game.round].append(setting)
        self._firsts[setting] = min(self._firsts.get(setting, game.round), game.round)

    def original_of(self, number: int) -> int:
        """The round itself, unless each of its games is a copy."""
        settings = self._settings[number]
        for each in settings:
            if len(self._courses[each]) > 1:
                return number
        latest = max((self._firsts[each] for each in settings), default=number)
        return number if latest == number else self.original_of(latest)

    def originals(self, numbers: Iterable[int]) -> dict[int, int]:
        return {number: self.original_of(number) for number in numbers}
