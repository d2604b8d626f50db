"""The engine's side of the Go Text Protocol, version 2."""

from __future__ import annotations

import inspect
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import plywise
from plywise.core.game import Game
from plywise.core.history import past_of
from plywise.core.player import Player
from plywise.core.records import source_of
from plywise.formats import sgf
from plywise.formats.notations import record_text
from plywise.games.go import cleanup, rule_sets, scoring
from plywise.games.go.game import Go
from plywise.games.go.rules import COLOURS, LETTERS, PASS, handicap_points
from plywise.support.errors import FormatError, IllegalMove, PlywiseError, Resigned, Unsupported
from plywise.support.text import read_bytes

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]")
_SYNTAX_ERROR = "syntax error"
_HOPELESS, _SURE_AFTER = -0.96, 2000
_FOR_SEARCH, _FOR_JUDGING = 0.75, 0.1
"""Shares of a move's time. Judging which stones are dead comes after the search."""


class _Refusal(Exception):
    pass


def _colour(text: str) -> int:
    for colour, name in enumerate(COLOURS):
        if text.lower() in (name, name[0]):
            return colour
    raise _Refusal(_SYNTAX_ERROR)


def _number(text: str, kind: Callable[[str], Any] = int) -> Any:
    with suppress(ValueError, OverflowError):
        if math.isfinite(number := kind(text)):
            return number
    raise _Refusal(_SYNTAX_ERROR)


def _vertex(text: str) -> str:
    if not re.fullmatch(r"pass|[a-hj-z][0-9]{1,2}", text.lower()):
        raise _Refusal(_SYNTAX_ERROR)
    return PASS if text.lower() == PASS else text.upper()


class Session:
    """Each `do_` method is a command, and takes its arguments as text."""

    def __init__(self, game: Game, player: Player, resigns: bool) -> None:
        if not isinstance(game, Go):
            raise Unsupported(f"The Go Text Protocol is for Go, not for {type(game).__name__}.")
        self._player, self._resigns = player, resigns
        self._games, self._moves = [game], list[tuple[int, str]]()
        self._main_time, self._period, self._clocks = 0, (0, 0), dict[int, tuple[float, int]]()
        self._commands = {
            name.removeprefix("do_"): getattr(self, name)
            for name in dir(self)
            if name.startswith("do_")
        }
        self._commands |= {"kgs-genmove_cleanup": self._clean_up, "kgs-rules": self._set_rules}
        self._by_territory = self._has_clock = False

    def replies(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            words = _CONTROL_CHARACTERS.sub("", line).partition("#")[0].split()
            if not words:
                continue
            number = words.pop(0) if re.fullmatch("[0-9]+", words[0]) else ""
            try:
                mark, answer = "=", self._obey(words) or ""
            except (_Refusal, PlywiseError) as refusal:
                mark, answer = "?", " ".join(str(refusal).split())
            yield f"{mark}{number} {answer}\n\n"
            if words[:1] == ["quit"] and mark == "=":
                return

    def _obey(self, words: list[str]) -> Any:
        command = self._commands.get(words[0] if words else "")
        if command is None:
            raise _Refusal("unknown command")
        try:
            inspect.signature(command).bind(*words[1:])
        except TypeError:
            raise _Refusal(_SYNTAX_ERROR) from None
        return command(*words[1:])

    @property
    def _game(self) -> Go:
        return self._games[-1]

    def _start(self, **options: Any) -> None:
        self._replay(Go(**sgf.rules_of(self._game) | options).after(), [])

    def _play(self, colour: int, move: str) -> None:
        try:
            self._games.append(sgf.extended(self._game, [(colour, move)]))
        except IllegalMove:
            raise _Refusal("illegal move") from None
        self._moves.append((colour, move))

    def _replay(self, start: Go, moves: Iterable[tuple[int, str]]) -> None:
        self._games, self._moves = [start], []
        for colour, move in moves:
            self._play(colour, move)
        if self._has_clock:  # Other rules are compiled now, and not on the first move's time.
            self._player.prepare(start)

    def _set_rules(self, name: str) -> None:
        rules, first = rule_sets.named(name), self._games[0]
        self._by_territory = rules.by_territory
        start = sgf.restarted(first, first.turn, ko=rules.ko, suicide=rules.suicide)
        self._replay(start.after(), self._moves)

    def do_protocol_version(self) -> str:
        return "2"

    def do_name(self) -> str:
        return "Plywise"

    def do_version(self) -> str:
        return plywise.__version__

    def do_known_command(self, name: str) -> str:
        return str(name in self._commands).lower()

    def do_list_commands(self) -> str:
        return "\n".join(sorted(self._commands))

    def do_quit(self) -> None:
        pass

    def do_boardsize(self, size: str) -> None:
        if not 2 <= _number(size) <= len(LETTERS):
            raise _Refusal("unacceptable size")
        self._start(size=int(size))

    def do_clear_board(self) -> None:
        self._start()
        self._player.new_game()
        self._clocks.clear()

    def do_komi(self, komi: str) -> None:
        first = self._games[0]
        self._replay(
            sgf.restarted(first, first.turn, komi=_number(komi, float)).after(), self._moves
        )

    def do_fixed_handicap(self, stones: str) -> str:
        try:
            points = handicap_points(self._game.size, max(_number(stones), 0))
        except FormatError:
            points = []
        if len(points) < 2:
            raise _Refusal("invalid number of stones")
        self.do_set_free_handicap(*points)
        return " ".join(points)

    def do_place_free_handicap(self, stones: str) -> str:
        """The protocol lets an engine take fewer than it is offered."""
        size, wanted = self._game.size, _number(stones)
        for count in range(min(wanted, 9) if wanted < size * size else 0, 1, -1):
            with suppress(FormatError):
                handicap_points(size, count)
                return self.do_fixed_handicap(str(count))
        raise _Refusal("invalid number of stones")

    def do_set_free_handicap(self, *vertices: str) -> None:
        points = list(map(_vertex, vertices))
        if any(self._game.stones):
            raise _Refusal("board not empty")
        with suppress(FormatError):
            if len(set(points)) == len(points) > 1:
                return self._start(black=" ".join(points), first="white")
        raise _Refusal("bad vertex list")

    def do_play(self, colour: str, vertex: str) -> None:
        self._play(_colour(colour), _vertex(vertex))

    def do_undo(self) -> None:
        if not self._moves:
            raise _Refusal("cannot undo")
        del self._games[-1], self._moves[-1]

    def do_time_settings(self, main: str, period: str, stones: str) -> None:
        self._main_time, self._period = (
            _number(main, float),
            (_number(period, float), _number(stones)),
        )
        self._clocks.clear()
        self._has_clock = True
        self._player.prepare(self._game)

    def do_time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clocks[_colour(colour)] = _number(seconds, float), _number(stones)

    def _seconds_for(self, colour: int) -> float | None:
        period, per_period = self._period
        left, stones = self._clocks.get(colour, (self._main_time, 0))
        if (period and not per_period) or not (left or period or colour in self._clocks):
            return None
        if stones:
            return max(left, 0) / stones
        # A game of Go is longer than a player would guess. Overtime is there to fall back on.
        spare = period / per_period if per_period else 0
        return max(left, 0) / max(self._game.empty().bit_count() // 2, 20) + spare

    def _choose(self, game: Go) -> str:
        if type(self._player).search is Player.search or not self._resigns:
            with suppress(Resigned):
                return str(self._player.choose(game))
            return "resign"
        result = self._player.search(game)
        if result.interrupted:
            raise KeyboardInterrupt
        is_late = 2 * game.empty().bit_count() < game.size**2
        is_hopeless = result.value < _HOPELESS and result.nodes > _SURE_AFTER
        return "resign" if is_hopeless and is_late else result.move

    def _answer(self, side: int, captures_dead: bool) -> str:
        game, seconds = self._game, self._seconds_for(side)
        if game.is_over() or game.turn != side:
            game = sgf.restarted(game, side)
        self._player.set_clock(seconds and _FOR_SEARCH * seconds, moves=1)
        if (move := self._choose(game)) != PASS or not captures_dead:
            return move
        dead = scoring.dead_stones(game, math.inf if seconds is None else _FOR_JUDGING * seconds)
        return cleanup.capturing_move(game, dead)

    def _move(self, side: int, captures_dead: bool) -> str:
        began, move = time.monotonic(), self._answer(side, captures_dead)
        if move != "resign":
            self._play(side, move)
        left, stones = self._clocks.get(side, (self._main_time, 0))
        if left and not stones:  # Not every controller sends time_left.
            self._clocks[side] = max(left - (time.monotonic() - began), 1e-3), 0
        return move

    def do_reg_genmove(self, colour: str) -> str:
        return self._answer(_colour(colour), not self._by_territory)

    def do_genmove(self, colour: str) -> str:
        """Where territory is counted, each move to capture would cost a point."""
        return self._move(_colour(colour), not self._by_territory)

    def _clean_up(self, colour: str) -> str:
        return self._move(_colour(colour), captures_dead=True)

    def do_final_score(self) -> str:
        placed = [own.bit_count() for own in self._games[0].stones]
        for colour, move in self._moves:
            placed[colour] += move != PASS
        return scoring.count(self._game, placed if self._by_territory else None).result

    def do_final_status_list(self, status: str) -> str:
        if status not in ("alive", "dead", "seki"):
            raise _Refusal(_SYNTAX_ERROR)
        game = self._game
        seki = scoring.in_seki(game, dead := scoring.dead_stones(game))
        stones = {"dead": dead, "seki": seki, "alive": sum(game.stones) & ~dead & ~seki}[status]
        return "\n".join(" ".join(game.named(chain)) for chain in scoring.chains_in(game, stones))

    def do_showboard(self) -> str:
        return f"\n{self._game}"

    def do_loadsgf(self, path: str, before_move: str | None = None) -> None:
        plies = None if before_move is None else max(_number(before_move) - 1, 0)
        try:
            past = past_of(game := sgf.read(record_text(read_bytes(path)), plies=plies))
        except FormatError:
            raise _Refusal("cannot load file") from None
        assert isinstance(past.start, Go)
        source = source_of(game, "sgf")
        self._by_territory = rule_sets.named(
            source.tags.get("RU", "") if source else ""
        ).by_territory
        self._replay(
            past.start.after(),
            (((past.start.turn + n) % 2, move) for n, move in enumerate(past.moves)),
        )

    def do_printsgf(self) -> str:
        return sgf.write(self._game).strip()
