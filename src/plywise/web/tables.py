"""Games between people, which the server keeps. A key shows one seat, and only what that sees.

No move of another seat leaves here, not even sealed: the other routes would let it be tried out.
"""

from __future__ import annotations

import asyncio
import secrets
import time
from typing import Any

from plywise.core.game import Game, defines
from plywise.core.history import advance
from plywise.core.payoffs import agreed_outcome
from plywise.engines.run.root import root_of
from plywise.web import positions
from plywise.web.asking import (
    MAX_PLIES,
    MAX_TABLES,
    PEOPLE,
    TABLE_HOURS,
    GlanceAsk,
    Refusal,
    SeatingAsk,
)


class Table:
    def __init__(self, ask: SeatingAsk, line: list[Game]) -> None:
        self.ask, self.deal, self.used = ask, 0, time.monotonic()
        self.totals, self.finished = [0.0] * len(ask.seats), 0
        self.busy = asyncio.Lock()
        """Held while the game changes or is read."""
        self._begin(line)

    def _begin(self, line: list[Game]) -> None:
        self._entries: dict[int | None, list[dict[str, Any]]] = {}
        self.line = line
        self._arrive()

    def _arrive(self) -> None:
        root = root_of(self.line[-1], sort_moves=False)
        self.mover = None if root is None else root.mover
        if root is None:
            payoffs = agreed_outcome(self.line[-1]) or ()
            self.totals = [a + b for a, b in zip(self.totals, payoffs, strict=True)]
            self.finished += 1

    @property
    def version(self) -> list[int]:
        return [self.deal, len(self.line) - 1]

    @property
    def awaits_the_server(self) -> bool:
        mover = self.mover
        return mover is not None and (mover < 0 or self.ask.seats[mover].player not in PEOPLE)

    def viewer(self, seat: int) -> int | None:
        return seat if defines(self.line[0], "observe") else None

    def play(self, move: Any) -> None:
        if len(self.line) > MAX_PLIES:
            raise Refusal(422, f"A game may have at most {MAX_PLIES:,} plies here.")
        self.line.append(advance(self.line[-1], [move]))
        self._arrive()

    def play_as(self, seat: int, move: Any, version: list[int] | None) -> None:
        if seat != self.mover or version != self.version:
            raise Refusal(409, "It is not your turn.")
        self.play(move)

    def deal_again(self, start: Game) -> None:
        if self.mover is not None:
            raise Refusal(409, "This game is not over yet.")
        self.deal += 1
        self._begin([start])

    def _told(self, viewer: int | None) -> list[dict[str, Any]]:
        entries = self._entries.setdefault(viewer, [])
        entries += positions.entries(self.line[len(entries) :], viewer)
        return entries

    def seen_from(self, seat: int) -> dict[str, Any]:
        """Once the game is over, `face_up` has all its moves."""
        return {
            **self.ask.model_dump(include={"game", "options", "seats"}),
            "seat": seat,
            "version": self.version,
            "line": list(self._told(self.viewer(seat))),
            "face_up": list(self._told(None)) if self.mover is None else None,
            "total": [self.totals[seat], self.finished],
        }

    def position(self, seat: int, ask: GlanceAsk) -> dict[str, Any]:
        if (ply := ask.ply) >= len(self.line):
            raise Refusal(409, "The table has gone on to a new game.")
        before = self.line[ply - 1] if ply else None
        return positions.describe(self.line[ply], before, self.viewer(seat), ask)


class Tables:
    def __init__(self) -> None:
        self._seats: dict[str, tuple[Table, int]] = {}

    def _clear_old(self) -> None:
        since = time.monotonic() - 3600 * TABLE_HOURS
        self._seats = {key: own for key, own in self._seats.items() if own[0].used > since}

    def add(self, table: Table) -> dict[int, str]:
        """Gives a key for each person's seat."""
        self._clear_old()
        if len({id(own) for own, _ in self._seats.values()}) >= MAX_TABLES:
            raise Refusal(
                429, f"{MAX_TABLES} tables are open. One closes after {TABLE_HOURS} hours unused."
            )
        people = (seat for seat, own in enumerate(table.ask.seats) if own.player in PEOPLE)
        keys = {seat: secrets.token_urlsafe(16) for seat in people}
        self._seats |= {key: (table, seat) for seat, key in keys.items()}
        return keys

    def seat_of(self, key: str) -> tuple[Table, int]:
        self._clear_old()
        if key not in self._seats:
            raise Refusal(
                404,
                f"There is no such table. One closes with the server, or after {TABLE_HOURS} "
                "hours unused.",
            )
        self._seats[key][0].used = time.monotonic()
        return self._seats[key]
