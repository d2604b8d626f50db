"""The controller's side of the Go Text Protocol."""

from __future__ import annotations

import math
from typing import Any

from plywise.arena.outside.program import PATIENCE, Program
from plywise.core.blame import blaming
from plywise.core.errors import PlayerError, Resigned
from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy, whole_past
from plywise.core.notation import name_of

_COLOURS = ("black", "white")


class GtpPlayer(Program):
    """A game may give the commands that set up its first position, with `gtp_setup()`."""

    def greet(self) -> None:
        self._told: list[str] = []
        self._ask("protocol_version")

    def _ask(self, command: str, patience: float | None = PATIENCE, may_fail: bool = False) -> str:
        self.say(command)
        reply: list[str] = []
        for line in self.lines(patience):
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
        if self.clock is not None:
            left, _, moves = self.clock
            if not done:
                settings = f"0 {math.ceil(left)} {moves}" if moves else f"{math.ceil(left)} 0 0"
                self._ask(f"time_settings {settings}", may_fail=True)
            self._ask(f"time_left {colour} {max(int(left), 1)} {moves or 0}", may_fail=True)
        self._told = wanted
        return colour

    def choose(self, game: Game) -> Any:
        with self.talking():
            colour = self._bring_up_to_date(game)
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
