"""A match's log: JSON Lines, with a header and then a line for each game."""

from __future__ import annotations

import dataclasses
import json
import os
from pathlib import Path
from typing import Any

from plywise.arena.matches.results import Forfeit, GameRecord
from plywise.core.identity import may_be_same
from plywise.support import storage
from plywise.support.errors import FormatError
from plywise.support.storage import FilePath, check_writable
from plywise.support.text import decode, json_text

FORMAT, VERSION = "plywise-match", 1


def _record(fields: dict[str, Any], header: dict[str, Any]) -> GameRecord:
    own: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()
    }
    own["forfeit"] = own["forfeit"] and Forfeit(**own["forfeit"])
    own["more_forfeits"] = tuple(Forfeit(**each) for each in own.get("more_forfeits", ()))
    game = GameRecord(**own)
    numbers = [*game.payoffs, *game.scores]
    is_whole = len(game.payoffs) == len(game.scores) == len(game.players) == header["seats"]
    if (
        not is_whole
        or not set(game.players) <= set(header["players"])
        or type(game.number) is not int
        or type(game.round) is not int
    ):
        raise ValueError
    if not all(type(each) in (int, float) and each == each for each in numbers) or not all(
        0 <= each <= 1 for each in game.scores
    ):
        raise ValueError
    return game


def _without_digests(header: dict[str, Any]) -> tuple[dict[str, Any], list[Any]]:
    """And the digests: the rules', then the players'. A log need not have them."""
    game, players = header.get("game"), header.get("player_digests")
    game = dict(game) if isinstance(game, dict) else {}
    digests = [game.pop("rules", None), *(players if isinstance(players, list) else ())]
    return header | {"game": game, "player_digests": None}, digests


class Log:
    def __init__(self, path: FilePath, description: dict[str, Any]) -> None:
        """Reads what is there. A last line that a kill cut short is dropped."""
        check_writable(path)
        self._name, self._path = path, Path(path).expanduser()
        self._header = json.loads(json_text({"format": FORMAT, "version": VERSION} | description))
        self.games: dict[int, GameRecord] = {}
        try:
            data = self._path.read_bytes() if self._path.exists() else b""
        except OSError as error:
            raise FormatError(f"Cannot read {path}: {error.strerror}.") from None
        lines = [line for line in decode(data).split("\n") if line.strip()]
        header = json_text(self._header)
        if len(lines) <= 1 and header.startswith("".join(lines)):
            lines = [header]
        self._check_header(lines[0])
        for number, line in enumerate(lines[1:], 2):
            try:
                game = _record(json.loads(line), self._header)
            except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                if number < len(lines) or decode(data).endswith("\n"):
                    raise FormatError(
                        f"Line {number} of {path} is not the record of a game of this match."
                    ) from None
                lines.pop()
            else:
                self.games.setdefault(game.number, game)
        if (clean := "".join(f"{line}\n" for line in lines).encode()) != data:
            storage.replace(path, clean)

    def _check_header(self, line: str) -> None:
        try:
            theirs = json.loads(line)
        except (ValueError, RecursionError):
            theirs = None
        if not isinstance(theirs, dict) or theirs.get("format") != FORMAT:
            raise FormatError(f"{self._name} is not the log of a match. Give another file.")
        if theirs.get("version") != VERSION:
            raise FormatError(
                f"{self._name} is a log of version {theirs.get('version')!r}, "
                f"and this Plywise reads {VERSION}. Upgrade Plywise."
            )
        ours, digests = _without_digests(self._header)
        theirs, stored = _without_digests(theirs)
        for name, own in ours.items():
            if theirs.get(name) != own:
                raise FormatError(
                    f"{self._name} is the log of another match: "
                    f"it has {name} {theirs.get(name)!r}, not {own!r}. Give another file."
                )
        for name, own, kept in zip(["The game", *ours["players"]], digests, stored, strict=False):
            if not may_be_same(kept, own):
                raise FormatError(
                    f"{name} has changed since the games in {self._name} were played. Give "
                    "another file."
                )

    def add(self, game: GameRecord) -> None:
        try:
            with self._path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json_text(dataclasses.asdict(game)) + "\n")
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise FormatError(f"Cannot write {self._name}: {error.strerror}.") from None
