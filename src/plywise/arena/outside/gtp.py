"""The controller's side of the Go Text Protocol."""

from __future__ import annotations

import math
from typing import Any

from plywise.arena.outside.program import TIMEOUT, Program
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy, whole_past
from plywise.core.notation import name_of
from plywise.support.errors import PlayerError, Resigned

_COLOURS, _SHORTEST = ("black", "white"), 0.001


def _in_whole_seconds(clock: tuple[float, float, int | None]) -> tuple[int, int]:
    """The protocol has no fractions, so a third of a second is one second for three stones."""
    left, _, moves = clock
    if moves and left < 1:
        return 1, math.ceil(moves / max(left, _SHORTEST))
    return max(int(left), 0), moves or 0


class GtpPlayer(Program):
    """A game may give the commands that set up its first position, with `gtp_setup()`."""

    def greet(self) -> None:
        self._told: list[str] = []
        self._has_time_settings = False
        self._ask("protocol_version")

    def _ask(self, command: str, timeout: float | None = TIMEOUT, may_fail: bool = False) -> str:
        self.say(command)
        reply: list[str] = []
        for line in self.lines(timeout):
            if reply and not line:
                break
            if reply or line.startswith(("=", "?")):
                reply.append(line)
        text = "\n".join(reply)[1:].strip()
        if reply[0].startswith("?") and not may_fail:
            raise PlayerError(f"The engine answers {command!r} with the error {text!r}.")
        return text

    def _bring_up_to_date(self, game: Game) -> str:
        """Gives the colour to move."""
        past = whole_past(game, "an outside engine")
        position = bare_copy(past.start)
        with blaming(past.start, past.moves):
            size = [f"boardsize {position.size}"] if hasattr(position, "size") else []
            wanted = (
                list(position.gtp_setup())
                if hasattr(position, "gtp_setup")
                else [*size, "clear_board"]
            )
            for move in past.moves:
                wanted.append(f"play {_COLOURS[position.to_move()]} {name_of(position, move)}")
                position.play(move)
            colour = _COLOURS[position.to_move()]
        done = len(self._told) if wanted[: len(self._told)] == self._told else 0
        for command in wanted[done:]:
            self._ask(command)
        if not done:
            self._has_time_settings = False
        if self.clock is not None and not self._has_time_settings:
            seconds, stones = _in_whole_seconds(self.clock)
            settings = f"0 {seconds} {stones}" if stones else f"{max(seconds, 1)} 0 0"
            self._has_time_settings = True
            self._ask(f"time_settings {settings}", may_fail=True)
        self._told = wanted
        return colour

    def prepare(self, game: Game) -> None:
        with self.talking():
            self._bring_up_to_date(game)

    def _least_seconds(self) -> float:
        return 1

    def choose(self, game: Game) -> Any:
        with self.talking():
            colour = self._bring_up_to_date(game)
            if self.clock is not None:
                seconds, stones = _in_whole_seconds(self.clock)
                self._ask(f"time_left {colour} {seconds} {stones}", may_fail=True)
            answer, told, self._told = self._ask(f"genmove {colour}", None), self._told, []
            if answer.lower() == "resign":
                raise Resigned("The engine resigns.")
            walk = Walk(game)
            move = walk.find(answer)
            self._told = [*told, f"play {colour} {name_of(walk.game, move)}"]
            return move

    def new_game(self) -> None:
        self._told = []

    def __repr__(self) -> str:
        return f"player({'gtp:' + self._command!r})"
