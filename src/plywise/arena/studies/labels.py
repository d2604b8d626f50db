"""What a study counts a move under: its kind, and the card or thing that it is about."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import Any

from plywise.arena.studies.places import CardFinder
from plywise.core import naming
from plywise.core.game import Game, defines
from plywise.core.notation import name_of

_ASIDE = re.compile(r" (?:on|to|for|from|at|with|against|into|using) |\s*[(\[:@]|\s*-?>| - ")
_FIELD = re.compile(r", \w+ \w+$")
_WORD = re.compile(r"[^\W\d_]{2,}")


@functools.lru_cache(maxsize=1 << 16)
def labels_from(name: str) -> tuple[str, ...]:
    """`Buy Dragon for 3` is counted under `Buy` and `Buy Dragon`."""
    head, *rest = (part.strip(" ,)]") for part in _ASIDE.split(name))
    words = re.split(r" |,(?! )", head)
    if not _WORD.fullmatch(words[0].rstrip(",")) and not _WORD.search(head):
        about = next((part for part in rest if _WORD.match(part)), None)
        return labels_from(about) if about else (name,)
    if len(words) > 2 and _WORD.match(words[1]):  # Numbers after a card say where it goes.
        while len(words) > 2 and not _WORD.search(words[-1]):
            words.pop()
    found = [words[0].rstrip(","), _FIELD.sub("", " ".join(words)).rstrip(",")]
    if words[-1].isdecimal() and rest and _WORD.match(rest[0]) and name[len(head)] in ": ([":
        found.append(rest[0])  # As in `slot 2: Dragon`.
    return tuple(dict.fromkeys(found))


class Labeller:
    def __init__(self, start: Game, lines: Sequence[Sequence[Any]]) -> None:
        """The lines are of random games."""
        self._cards = None if defines(start, "move_name") else CardFinder(start, lines)
        self.needs_positions = self._cards is None or self._cards.has_found_any

    def labels_of(self, move: Any) -> tuple[str, ...]:
        return labels_from(naming.move_name(move, lambda *_: False))

    def labels_in(self, game: Game, move: Any) -> tuple[str, ...]:
        if self._cards is None:
            return labels_from(name_of(game, move))
        if (card := self._cards.card_of(game, move)) is None:
            return self.labels_of(move)
        verb = self.labels_of(move)[0]
        return (verb, f"{verb} {card}") if _WORD.match(verb) else (card,)
