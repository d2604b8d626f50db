"""Backgammon matches in Jellyfish's text, with a column for each player. A game is a record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from plywise.core.game import CHANCE, Game
from plywise.core.history import Walk, recorded_past
from plywise.core.records import (
    Record,
    chosen,
    fault,
    keep_text,
    kept_text,
    replayed,
    source_of,
    tag,
)
from plywise.games.backgammon.doubling import DOUBLE, DROP, ROLL, TAKE, Doubling
from plywise.games.backgammon.game import Backgammon
from plywise.games.backgammon.notation import BAR, OFF
from plywise.games.backgammon.rules import Cubeless
from plywise.support.errors import FormatError, IllegalMove, Unsupported

_TAG = re.compile(r'^[ \t]*[;#][ \t]*\[([^"\n]+?)[ \t]+"(.*)"\]', re.MULTILINE)
_LENGTH = re.compile(r"^[ \t]*([0-9]{1,9})[ \t]+point[ \t]+match", re.MULTILINE | re.IGNORECASE)
_GAME = re.compile(r"^(?=[ \t]*Game[ \t]+[0-9]+[ \t]*$)", re.MULTILINE | re.IGNORECASE)
_SCORES = re.compile(r"(.{0,200}?):\s*([0-9]{1,9})\s(.{0,200}):\s*([0-9]{1,9})\s*")
_ENTRY = re.compile(
    r"(?<![\w/])(?:[1-6][1-6]:|(?:doubles|takes|accepts|drops|passes|rejects|wins|losses|resigns"
    r"|beavers|raccoons)\b)",
    re.IGNORECASE,
)
_NO_PLAY = re.compile(r"(?:can(?:not|'t) move|no move|\?*)", re.IGNORECASE)
_ANSWERS = {"takes": TAKE, "accepts": TAKE, "drops": DROP, "passes": DROP, "rejects": DROP}
_PLAYERS, _COLUMN, _MIDDLE = ("Player 1", "Player 2"), 28, 20


class _Entry(NamedTuple):
    side: int
    word: str
    rest: str

    def __str__(self) -> str:
        return f"{self.word} {self.rest}".strip()


def _entries(lines: list[str]) -> Iterator[_Entry]:
    for number, line in enumerate(lines):
        starts = [*_ENTRY.finditer(line)]
        if not re.fullmatch(r"\s*(?:[0-9]+\))?\s*", line[: starts[0].start() if starts else None]):
            raise FormatError(f"{line.strip()!r:.60} is no line of moves.")
        ends = [*(each.start() for each in starts[1:]), None]
        for place, (found, end) in enumerate(zip(starts, ends, strict=False)):
            is_first_play = number == 0 and any(")" in each for each in lines[1:])
            is_right = place if len(starts) > 1 else is_first_play or found.start() > _MIDDLE
            yield _Entry(int(is_right), found[0].lower(), " ".join(line[found.end() : end].split()))


class _Game(NamedTuple):
    record: Record
    lines: list[str]
    options: dict[str, Any]

    def _moves(self, entry: _Entry, game: Cubeless) -> Iterator[Any]:
        if entry.word in ("beavers", "raccoons"):
            raise IllegalMove("Beavers and raccoons are not played.")
        if entry.word == "doubles" or entry.word in _ANSWERS:
            yield _ANSWERS.get(entry.word, DOUBLE)
            return
        if game.to_move() != CHANCE:
            yield ROLL
        dice = sorted(map(int, entry.word[:2]), reverse=game.has_begun or entry.side == 0)
        yield tuple(dice)
        if not _NO_PLAY.fullmatch(entry.rest):
            yield entry.rest
        elif game.legal_moves() == [()] and "?" not in entry.rest:
            yield ()

    def _replay(self, record: Record) -> None:
        entries, walk = list(_entries(self.lines)), Walk(Backgammon(**self.options))
        plays = [each for each in entries if each.word not in ("wins", "losses", "resigns")]
        record.moves, game, won = list(map(str, plays)), walk.game, None
        assert isinstance(game, Cubeless)
        before = _points(game)
        for number, entry in enumerate(plays, 1):
            try:
                if won is not None:
                    raise IllegalMove("The game is over.")
                for move in self._moves(entry, game):
                    walk.play(walk.find(move))
            except IllegalMove as error:
                fault(record, error, f"Game {record.number}, move {number}, {str(entry)!r:.60}")
                break
            won = _result(before, game)
        record.game = walk.finish()
        for entry in (each for each in entries if each.word == "wins"):
            if points := re.match(r"[0-9]{1,9}", entry.rest):
                won = won or (entry.side, int(points[0]))
        if won is not None and not record.error:
            record.result = f"0-{won[1]}" if won[0] else f"{won[1]}-0"

    def replayed(self) -> Record:
        if not self.record.error and not replayed(self.record, self._replay).error:
            keep_text(self.record, "mat")
        return self.record


def _points(game: Cubeless) -> list[float]:
    if isinstance(game, Doubling):
        return list(game.score)
    return [max(game.utility(player), 0) if game.is_over() else 0 for player in range(2)]


def _result(before: list[float], game: Cubeless) -> tuple[int, int] | None:
    """Who has won a game since, and how many points."""
    gains = [int(now - then) for now, then in zip(_points(game), before, strict=True)]
    return (int(gains[1] > 0), max(gains)) if any(gains) else None


def _split(text: str) -> Iterator[_Game]:
    header, *games = _GAME.split(text.strip("\0\x1a").replace("\xa0", " "))
    if not (length := _LENGTH.search(header)):
        raise FormatError("A .mat file begins with its length, as in '7 point match'.")
    match, tags, was_close = int(length[1]), dict(_TAG.findall(header)), False
    for number, own in enumerate(games, 1):
        lines = [each for each in own.expandtabs().splitlines()[1:] if each.strip()[:1] not in ";#"]
        record, options = (
            Record(number, dict(tags), _text=f"{header}{own.rstrip()}\n"),
            dict[str, Any](),
        )
        if not (scores := _SCORES.fullmatch(lines[0] if lines else "")):
            fault(
                record, "it must begin with the players and their scores, as in 'Ann : 0  Bo : 2'."
            )
        else:
            record.tags |= dict(zip(_PLAYERS, map(str.strip, scores.group(1, 3)), strict=True))
            score = int(scores[2]), int(scores[4])
            is_close = score.count(match - 1) == 1
            is_crawford = is_close and not was_close and tag(record, "Crawford").lower() != "off"
            # A file may begin after the Crawford game, and a double then shows it.
            is_crawford &= number > 1 or "doubles" not in own.lower()
            was_close |= is_close
            options = {
                "cube": bool(match) or tag(record, "CubeLimit") != "1",
                "match": match,
                "score": score if match else (0, 0),
                "crawford": is_crawford,
                "jacoby": not match and tag(record, "Jacoby").lower() == "on",
            }
        yield _Game(record, lines[1:], options)


def listed(text: str) -> Iterator[Record]:
    return (each.record for each in _split(text))


def read_all(text: str) -> Iterator[Record]:
    return map(_Game.replayed, _split(text))


def read(text: str, number: int = 1) -> Game:
    return chosen(_split(text), number, _Game.replayed)


def _written(game: Cubeless, move: Any) -> str | None:
    if isinstance(move, str):
        assert isinstance(game, Doubling)
        return {DOUBLE: f" Doubles => {2 * game.cube}", TAKE: " Takes", DROP: " Drops"}.get(move)
    if not game.dice[0]:
        return None
    steps = game.move_name(move).replace("bar", str(BAR)).replace("off", str(OFF))
    return f"{game.dice[0]}{game.dice[1]}: {steps if move else ''}"


def _columns(entries: list[tuple[int, str]]) -> Iterator[str]:
    texts = [""] * (entries[0][0] if entries else 0) + [text for _, text in entries]
    for row, left in enumerate(texts[::2]):
        right = "".join(texts[2 * row + 1 : 2 * row + 2])
        yield f"{row + 1:3}) {left:{_COLUMN - 1}} {right}".rstrip()


def _games(start: Cubeless, moves: tuple[Any, ...], names: list[str]) -> Iterator[list[str]]:
    position, left = Walk(start).game, iter(moves)
    assert isinstance(position, Cubeless)
    while not position.is_over():
        before, entries, won = _points(position), [], None
        for move in left:
            if (text := _written(position, move)) is not None:
                entries.append((position.to_move(), text))
            position.play(move)
            if won := _result(before, position):
                break
        scores = [f"{name} : {points}" for name, points in zip(names, before, strict=True)]
        if position.dice[0]:
            entries.append((position.turn, f"{position.dice[0]}{position.dice[1]}: ????"))
        ending = [f" Wins {won[1]} point{'s' * (won[1] > 1)}"] if won else []
        if won and won[0] and not entries[-1][0]:  # GNU Backgammon would count it twice, below.
            entries.append((1, ending.pop()))
        yield [
            f" {scores[0]:{_COLUMN + 2}} {scores[1]}",
            *_columns(entries),
            *(" " * (5 + _COLUMN * won[0]) + each for each in ending if won),
        ]
        if won is None:
            return


def write(game: Game) -> str:
    if not isinstance(game, Cubeless):
        raise Unsupported(f"MAT is written only for backgammon, not for {type(game).__name__}.")
    if text := kept_text(game, "mat"):
        return text
    past, source = recorded_past(game, "dumps()"), source_of(game, "mat")
    start, tags = past.start, dict(source.tags if source else {})
    assert isinstance(start, Cubeless)
    if start.has_begun:
        raise Unsupported("MAT cannot hold a game that began from a position. Save it as JSON.")
    match = start.match if isinstance(start, Doubling) else 0
    if not isinstance(start, Doubling):
        tags["CubeLimit"] = "1"
    elif start.jacoby:
        tags["Jacoby"] = "On"
    elif start.score.count(match - 1) == 1 and not start.is_crawford:
        tags["Crawford"] = "Off"
    lines = [*(f'; [{name} "{text}"]' for name, text in tags.items()), "", f" {match} point match"]
    names = [tags.get(each, each) for each in _PLAYERS]
    for number, own in enumerate(_games(start, past.moves, names), 1):
        lines += ["", f" Game {number}", *own]
    return "\n".join(lines).lstrip("\n") + "\n"
