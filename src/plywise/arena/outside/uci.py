"""The controller's side of the Universal Chess Interface."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from plywise.arena.outside.program import TIMEOUT, Program
from plywise.core.blame import blaming
from plywise.core.game import Game
from plywise.core.history import Walk, bare_copy, whole_past
from plywise.core.notation import name_of
from plywise.support.options import whole_number

_USUAL_MILLISECONDS = 1000


class UciPlayer(Program):
    """A game may give its first position with `fen()`, and its moves with `uci_name(move)`."""

    def __init__(
        self,
        command: str,
        seconds: float | None = None,
        seed: int | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(command, seconds)
        limits = {"depth": depth, "nodes": nodes}
        self._limits = [
            f"{name} {whole_number(name, n, 1)}" for name, n in limits.items() if n is not None
        ]
        self._options, self._is_new_game = dict(options or {}), True

    def _makings(self) -> list[Any]:
        return [*super()._makings(), self._limits, self._options]

    def _await(self, word: str, timeout: float | None = TIMEOUT) -> list[str]:
        return next(words for line in self.lines(timeout) if (words := line.split())[:1] == [word])

    def greet(self) -> None:
        self.say("uci")
        self._await("uciok")
        for name, value in self._options.items():
            self.say(
                f"setoption name {name} value "
                f"{str(value).lower() if isinstance(value, bool) else value}"
            )
        self._is_new_game = True

    def prepare(self, game: Game) -> None:
        with self.talking():
            if self._is_new_game:
                self.say("ucinewgame")
                self.say("isready")
                self._await("readyok")
                self._is_new_game = False

    def _position(self, game: Game) -> str:
        past = whole_past(game, "an outside engine")
        position, names = bare_copy(past.start), []
        with blaming(past.start, past.moves):
            start = f"fen {position.fen()}" if hasattr(position, "fen") else "startpos"
            for move in past.moves:
                names.append(getattr(type(position), "uci_name", name_of)(position, move))
                position.play(move)
        return " ".join(["position", start, *["moves"] * bool(names), *names])

    def _time_limit(self) -> list[str]:
        if self.clock is None:
            return [] if self._limits else [f"movetime {_USUAL_MILLISECONDS}"]
        left, increment = (int(1000 * seconds) for seconds in self.clock[:2])
        moves = self.clock[2]
        if moves == 1:
            return [f"movetime {max(left, 1)}"]
        return [
            f"wtime {left} btime {left} winc {increment} binc {increment}",
            *[f"movestogo {moves}"] * bool(moves),
        ]

    def choose(self, game: Game) -> Any:
        self.prepare(game)
        with self.talking():
            self.say(self._position(game))
            self.say(" ".join(["go", *self._limits, *self._time_limit()]))
            return Walk(game).find([*self._await("bestmove", None), ""][1])

    def new_game(self) -> None:
        self._is_new_game = True

    def __repr__(self) -> str:
        return f"player({'uci:' + self._command!r})"
