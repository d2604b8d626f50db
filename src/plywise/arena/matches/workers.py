"""Playing games in other processes, which are replaced when a player takes one down with it."""

from __future__ import annotations

import pickle
import queue
import time
from collections.abc import Iterator
from typing import Any

from plywise.arena import processes
from plywise.arena.matches.conditions import Conditions
from plywise.arena.matches.referee import Failure, Referee
from plywise.arena.matches.results import GameRecord
from plywise.arena.matches.schedule import Fixture
from plywise.arena.messaging import Child, Inbox
from plywise.engines.run.shipping import Shipment
from plywise.support.errors import PlywiseError

_LAST_WORD_SECONDS = 3.0
"""Past a player's limit, how long its own referee has to say so."""
_POLL_SECONDS = 0.1


class _Worker(Child):
    def __init__(self, shipment: Shipment, parcel: bytes, inbox: Inbox) -> None:
        super().__init__(f"{__package__}.worker_main", inbox)
        self._shipment = shipment
        self.fixture: Fixture | None = None
        self.send(parcel)

    def begin(self, fixture: Fixture, referee: Referee, is_retry: bool = False) -> None:
        self.fixture, self.is_retry, self.sheet = fixture, is_retry, referee.new_sheet(fixture)
        self.seat: int | None = None
        self.deadline: float | None = None
        self.send(self._shipment.write(fixture))

    def note(self, moves: list[Any], seat: int | None, limit: float | None) -> None:
        self.sheet.moves += moves
        self.seat, self.deadline = seat, limit and time.monotonic() + limit + _LAST_WORD_SECONDS


class Pool:
    def __init__(self, conditions: Conditions, size: int) -> None:
        self._conditions, self._size = conditions, size
        self._packed, self._referee = Shipment.packed(conditions), Referee(conditions)
        self._inbox: Inbox = queue.SimpleQueue()
        self._workers: list[_Worker] = []

    def close(self) -> None:
        while self._workers:
            worker = self._workers.pop()
            processes.end(worker.process, None if worker.fixture else pickle.dumps(None))

    def _hire(self) -> _Worker:
        self._workers.append(_Worker(*self._packed, self._inbox))
        return self._workers[-1]

    def _lose(self, worker: _Worker, is_stuck: bool) -> GameRecord | None:
        """Something else may have killed it, so a game is forfeited only the second time."""
        self._workers.remove(worker)
        processes.end(worker.process)
        fixture, status = worker.fixture, worker.process.returncode
        if fixture is None:
            return None
        if not is_stuck and not worker.is_retry:
            self._hire().begin(fixture, self._referee, is_retry=True)
            return None
        if worker.seat is None:
            raise PlywiseError(
                f"A worker ended twice in game {fixture.number}, with status {status}, "
                "outside any player's turn."
            )
        is_timed = self._conditions.clock or self._conditions.seconds
        kind, reason = (
            ("time" if is_timed else "hang", "It gave no answer, and its process was ended.")
            if is_stuck
            else ("crash", f"Its process ended with status {status}.")
        )
        return self._referee.lost(fixture, worker.sheet, [Failure(worker.seat, kind, reason)])

    def _hear(self) -> GameRecord | None:
        if self._inbox.empty():  # Or an answer that came in time may still be unread.
            for worker in self._workers:
                if worker.fixture and worker.deadline and time.monotonic() > worker.deadline:
                    return self._lose(worker, is_stuck=True)
        try:
            worker, message = self._inbox.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            return None
        if worker not in self._workers:
            return None
        if message is None:
            return self._lose(worker, is_stuck=False)
        if isinstance(message, BaseException):
            raise message
        if isinstance(message, GameRecord):
            worker.fixture = None
            return message
        worker.note(*message)
        return None

    def play(self, fixtures: Iterator[Fixture]) -> Iterator[GameRecord]:
        """In the order in which they end."""
        while True:
            idle = [worker for worker in self._workers if worker.fixture is None]
            if (idle or len(self._workers) < self._size) and (fixture := next(fixtures, None)):
                (idle[0] if idle else self._hire()).begin(fixture, self._referee)
            elif len(idle) == len(self._workers):
                return
            elif record := self._hear():
                yield record
