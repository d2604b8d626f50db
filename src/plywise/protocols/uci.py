"""The engine's side of the Universal Chess Interface. Input is read while it thinks."""

from __future__ import annotations

import itertools
import math
import re
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import plywise
from plywise.arena.clocks import allowance
from plywise.core.history import bare_copy
from plywise.core.payoffs import outcome
from plywise.core.results import MoveResult, SearchResult
from plywise.engines.search.engine import Memory
from plywise.engines.search.settings import Settings
from plywise.engines.searching import prepare_search, run_search
from plywise.games.chess.game import Chess
from plywise.support.errors import IllegalMove, PlywiseError
from plywise.support.limits import MAX_THREADS

_SPINS = {
    "Hash": (128, 1, 1 << 16),
    "Threads": (1, 1, MAX_THREADS),
    "MultiPV": (1, 1, 256),
    "Move Overhead": (30, 0, 5000),
}
"""Each option's default, least and most."""
_HURRIED_SECONDS = 0.2
"""On a shorter clock, a report of each depth would take a twentieth of the time."""
_COUNTS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_COMMANDS = (
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
)
_MOST_CENTIPAWNS = 30_000
_EVEN_ODDS_OF_A_WIN, _PAWNS_A_LOGIT = 2.5, 1.8
"""A logistic fit to 127 games of self-play, at 20,000 nodes a move."""


def _wdl(pawns: float, is_mate: bool) -> tuple[int, int, int]:
    """The chances of a win, a draw and a loss, in thousandths."""
    if is_mate:
        return (1000, 0, 0) if pawns > 0 else (0, 0, 1000)
    win, loss = (
        round(500 + 500 * math.tanh((lead - _EVEN_ODDS_OF_A_WIN) / (2 * _PAWNS_A_LOGIT)))
        for lead in (pawns, -pawns)
    )
    return win, 1000 - win - loss, loss


def _playable(game: Chess) -> Chess:
    """It is for the GUI to call a draw, so one that it lets pass is forgotten."""
    if outcome(game) is None or not game.can_move():
        return game
    return Chess(position=" ".join(game.fen().split()[:4]))


def _advanced(game: Chess, moves: list[str]) -> Chess:
    with suppress(IllegalMove):
        return game.after(*moves)
    for text in moves:
        if outcome(game := _playable(game)) is None and text != "0000":
            game = game.after(text)
            continue
        game = bare_copy(game)
        if text == "0000" and not game.checkers:
            game.end_turn(0)
        elif move := game.read_move(text):
            game.play(move)
        else:
            raise IllegalMove(f"{text!r} is not legal in {game.fen()}")
        game = Chess(position=game.fen())
    return game


class _Thought:
    """One `go`."""

    def __init__(self, words: list[str], before: _Thought | None) -> None:
        self.before: _Thought | None = before if before and before.thread.is_alive() else None
        """One that must answer first."""
        self.began = time.monotonic()
        self.stop = threading.Event()
        self.may_answer = threading.Event()
        self.counts = {
            name: int(float(text))
            for name, text in itertools.pairwise(words)
            if name in _COUNTS and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]*)?", text)
        }
        self.named = words[words.index("searchmoves") + 1 :] if "searchmoves" in words else []
        self.is_pondering = "ponder" in words
        self.is_endless = "infinite" in words or "ponder" in words
        self.aim: float | None = None
        self.thread: threading.Thread = threading.Thread()
        if not self.is_endless:
            self.may_answer.set()

    def end(self) -> None:
        self.may_answer.set()
        self.stop.set()
        if (before := self.before) is not None:
            before.end()


class Session:
    def __init__(self, say: Callable[[str], object], settings: Settings) -> None:
        self._write, self._settings, self._lock = say, settings, threading.Lock()
        self._options = {name.lower(): usual for name, (usual, _, _) in _SPINS.items()} | {
            "threads": settings.threads
        }
        self._memory: Memory = {}
        self._game: Chess | None = Chess()
        self._setup: tuple[str, list[str]] | None = None
        self._thought: _Thought | None = None
        self._shows_wdl = False
        self._preparing = threading.Thread(target=self._prepare, daemon=True)

    def _prepare(self) -> None:
        try:
            prepare_search(Chess(), self._settings)
            run_search(Chess(), replace(self._settings, depth=1), {})
        except PlywiseError as error:
            self._complain(error)

    def _say(self, line: str) -> None:
        with self._lock:
            self._write(line)

    def _complain(self, error: object) -> None:
        self._say("info string " + " ".join(str(error).split()))

    def serve(self, lines: Iterable[str]) -> None:
        self._preparing.start()
        try:
            for line in lines:
                words = line.lstrip("\ufeff").split()
                first = next((n for n, word in enumerate(words) if word in _COMMANDS), None)
                if first is not None and words[first] == "quit":
                    return
                if first is not None and (action := getattr(self, f"_{words[first]}", None)):
                    action(words[first + 1 :])
            if self._thought is not None and not self._thought.is_endless and self._thought.counts:
                self._thought.thread.join()  # The input was a script, which wants its answer.
        finally:
            self._stop([])
            self._preparing.join()

    def _uci(self, _: list[str]) -> None:
        self._say(f"id name Plywise {plywise.__version__}\nid author The Plywise developers")
        for name, (_usual, least, most) in _SPINS.items():
            self._say(
                f"option name {name} type spin default {self._options[name.lower()]} min {least} "
                f"max {most}"
            )
        self._say("option name Ponder type check default false")
        self._say("option name UCI_ShowWDL type check default false")
        self._say("option name SyzygyPath type string default <empty>\nuciok")

    def _isready(self, _: list[str]) -> None:
        self._preparing.join()
        self._say("readyok")

    def _setoption(self, words: list[str]) -> None:
        text = " ".join(words).lower()
        if text.startswith("name uci_showwdl"):
            self._shows_wdl = text.endswith("true")
        # Clients stop if this option is not offered.
        if re.match("name syzygypath value (?!<empty>)", text):
            self._complain("Plywise reads no tablebases, so SyzygyPath is not used.")
        found = re.search(r"name (.+?) value (-?[0-9]{1,15})\b", text)
        for name, (_, least, most) in _SPINS.items():
            if found and found[1] == name.lower():
                self._options[found[1]] = min(max(int(found[2]), least), most)
                self._memory = {} if name == "Hash" else self._memory

    def _ucinewgame(self, _: list[str]) -> None:
        self._memory = {}

    def _position(self, words: list[str]) -> None:
        cut = words.index("moves") if "moves" in words else len(words)
        head, moves = words[:cut], words[cut + 1 :]
        if "fen" not in head and "startpos" not in head:
            return
        fen = " ".join(head[head.index("fen") + 1 :]) or "?" if "fen" in head else ""
        known, self._setup = self._setup, None
        try:
            if known and self._game and known[0] == fen and moves[: len(known[1])] == known[1]:
                self._game = _advanced(self._game, moves[len(known[1]) :])
            else:
                self._game = _advanced(Chess(position=fen), moves)
            self._setup = fen, moves
        except PlywiseError as error:
            self._game = None  # A move for some other position would be worse than none.
            self._complain(error)

    def _stop(self, _: list[str]) -> None:
        if (thought := self._thought) is not None:
            thought.end()
            thought.thread.join()

    def _ponderhit(self, _: list[str]) -> None:
        if (thought := self._thought) is not None and thought.is_pondering:
            thought.may_answer.set()
            if thought.aim is not None:
                (timer := threading.Timer(thought.aim, thought.end)).daemon = True
                timer.start()

    def _go(self, words: list[str]) -> None:
        if self._thought is not None and (self._thought.is_endless or not self._thought.counts):
            self._stop([])
        thought = self._thought = _Thought(words, self._thought)
        game = self._game and _playable(self._game)
        limits = self._limits(thought, game) if game else {}
        thought.thread = threading.Thread(
            target=self._think, args=(thought, game, limits), daemon=True
        )
        thought.thread.start()

    def _limits(self, thought: _Thought, game: Chess) -> dict[str, Any]:
        counts, overhead, side = thought.counts, self._options["move overhead"], "wb"[game.turn]
        limits: dict[str, Any] = {
            name: max(counts[name], 1) for name in ("depth", "nodes") if name in counts
        }
        if "mate" in counts:
            limits |= {
                "depth": min(max(2 * counts["mate"] - 1, 1), limits.get("depth", 1 << 30)),
                "selective": False,
            }
        side = side if f"{side}time" in counts else "bw"[game.turn]
        if f"{side}time" in counts:
            left = max(counts[f"{side}time"] - overhead, 0) / 1000
            increment = max(counts.get(f"{side}inc", 0), 0) / 1000
            moves = counts.get("movestogo", 0)
            limits["aim_seconds"], limits["seconds"] = allowance(
                left, increment, moves + 1 if moves > 0 else None
            )
        if "movetime" in counts:
            limits["seconds"] = min(
                max(counts["movetime"], 0) / 1000, limits.get("seconds", float("inf"))
            )
        thought.aim = limits.get("aim_seconds", limits.get("seconds"))
        if thought.is_endless:
            limits = {name: limit for name, limit in limits.items() if "seconds" not in name}
        among = [move for move in game.legal_moves() if move in thought.named]
        own = {
            "threads": self._options["threads"],
            "lines": self._options["multipv"],
            "memory": 2 * self._options["hash"] << 20,
        }
        is_hurried = not thought.is_endless and limits.get("aim_seconds", 1) < _HURRIED_SECONDS
        report = None if is_hurried else self._report
        return limits | own | {"among": among or None, "stop": thought.stop, "on_progress": report}

    def _think(self, thought: _Thought, game: Chess | None, limits: dict[str, Any]) -> None:
        line = (limits.get("among") or list(game.legal_moves()))[:1] if game else []
        if thought.before is not None:
            thought.before.thread.join()
            thought.before = None
        try:
            if game and outcome(game) is None:
                self._preparing.join()
                if "aim_seconds" in limits:
                    limits["seconds"] = max(
                        limits["seconds"] - (time.monotonic() - thought.began), 0
                    )
                self._report(
                    found := run_search(game, replace(self._settings, **limits), self._memory)
                )
                line = found.line
            elif game:
                self._say(
                    f"info depth 0 score {'mate 0' if game.checkers and not line else 'cp 0'}"
                )
        except PlywiseError as error:
            self._complain(error)
        finally:
            thought.may_answer.wait()
            self._say(
                f"bestmove {line[0] if line else '0000'}"
                + "".join(f" ponder {move}" for move in line[1:2])
            )

    def _report(self, found: SearchResult) -> None:
        speed = int(found.nodes / max(found.seconds, 1e-3))
        work = f"nodes {found.nodes} nps {speed} time {int(1000 * found.seconds)}"
        lines = found.lines or [MoveResult("", found.value, plies=found.plies, line=found.line)]
        for number, each in enumerate(lines if found.depth else (), 1):
            value = each.value or 0.0
            centipawns = round(min(max(100 * value, -_MOST_CENTIPAWNS), _MOST_CENTIPAWNS))
            score = (
                f"mate {(each.plies + 1) // 2 * (1 if value > 0 else -1)}"
                if each.plies
                else f"cp {centipawns}"
            )
            if self._shows_wdl:
                score += " wdl " + " ".join(map(str, _wdl(value, bool(each.plies))))
            self._say(
                f"info depth {found.depth} multipv {number} score {score} {work} pv "
                f"{' '.join(each.line)}"
            )
