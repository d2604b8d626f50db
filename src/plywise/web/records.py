"""Opening and saving a client's records. They get the same checks as any request."""

from __future__ import annotations

import itertools
import re
from typing import Any

from plywise.core.game import Game
from plywise.core.history import advance, past_of
from plywise.core.identity import read_options, spelt_moves
from plywise.core.making import options_of
from plywise.core.records import Record
from plywise.formats import saving, variations
from plywise.formats.notations import format_of_file, format_of_text, notation, record_text
from plywise.games.catalogue import built_in_name
from plywise.support.text import plain_lines
from plywise.web import dead_stones, positions
from plywise.web.asking import MAX_PLIES, MAX_RECORD_NODES, PositionAsk, Refusal, SavingAsk
from plywise.web.registry import Registry

_PLAYERS = (
    ("White", "Black"),
    ("PB", "PW"),
    ("North", "East", "South", "West"),
    ("Player 1", "Player 2"),
)
_NO_RESULT = ("*", "", "?")
_OCCASION = ("Event", "EV", "event", "Round", "Board", "Date", "DT", "id")


def _position(registry: Registry, near: str, name: Any, options: Any, moves: Any) -> PositionAsk:
    offers = sorted(registry.offers.values(), key=lambda offer: offer.name != near)
    offer = next((each for each in offers if each.is_called(name)), None) or registry.offer(name)
    if len(moves) > MAX_PLIES:
        raise Refusal(422, f"A game may have at most {MAX_PLIES:,} plies here.")
    own = offer.options_beyond(options or {})
    return PositionAsk(game=offer.name, options=own, moves=moves, face_up=True)


def _read(registry: Registry, near: str, text: str, form: str, **which: int) -> tuple[Any, Game]:
    """The position as a request names it, and the game with all that its record says."""
    if form == "json":
        saved = saving.parse(text)
        options = read_options(saved.get("options"))
        ask = _position(registry, near, saved["game"], options, saved["moves"])
        return ask, registry.position(ask)
    past = past_of(game := saving.read_in(form, text, which))
    named = built_in_name(type(past.start)), options_of(past.start), spelt_moves(past)
    registry.position(ask := _position(registry, near, *named))
    return ask, game


def opened(registry: Registry, text: str, near: str) -> dict[str, Any]:
    text = plain_lines(text.lstrip("\ufeff"))
    ask, _ = _read(registry, near, text, format_of_text(text))
    return dict(ask.model_dump(exclude={"face_up", "overruled"}))


def _title(record: Record) -> str:
    def known(names: Any) -> list[str]:
        return [text for name in names if (text := str(record.tags.get(name, "")).strip("?. "))]

    listed = re.findall(r"'([^']*)'", record.tags.get("players", ""))  # As PHH has them.
    players = " \u2013 ".join(listed or known(itertools.chain(*_PLAYERS)))
    result = [record.result] * (record.result not in _NO_RESULT)
    return ", ".join(filter(None, [players, *known(_OCCASION), *result]))


def whole(registry: Registry, data: bytes, file: str, near: str, number: int) -> dict[str, Any]:
    """One game of a file, with its variations. Of a collection, first the titles to choose from."""
    text = record_text(data)
    form = format_of_text(text) if (named := format_of_file(file)) == "json" else named
    listed = getattr(notation(form), "listed", None) if form != "json" else None
    records = listed(text) if listed else iter(())
    titles = list(map(_title, itertools.islice(records, number or None)))
    if len(titles) > 1 and not number:
        return {"titles": titles}
    ask, game = _read(registry, near, text, form, **({"number": number} if number else {}))
    lines = saving.parse(text).get("variations") if form == "json" else None
    steps = itertools.islice(variations.steps_of(game, lines), MAX_RECORD_NODES)
    return {
        **ask.model_dump(include={"game", "options"}),
        "title": "".join(titles[-1:]),
        "source": saving.dumps(game, form) if past_of(game).source else None,
        "nodes": [
            positions.entry(step.before, step.move, None)
            | {"parent": step.parent, "comment": step.comment}
            for step in steps
        ],
    }


def saved(game: Game, ask: SavingAsk) -> str:
    """A `source` is the record that the game began as, whose tags and comments are kept."""
    lines = ask.variations
    if ask.source is not None:
        source, moves = saving.read_in(ask.format, ask.source, {}), past_of(game).moves
        if moves[: len(known := past_of(source).moves)] != known:
            raise Refusal(422, "The moves are not those of the record.")
        is_decided = getattr(past_of(source).source, "result", "*") not in _NO_RESULT
        if is_decided and len(moves) > len(known) > 0 and ask.format in variations.FORMATS:
            game, lines = source, [list(moves), *lines]
        else:
            game = advance(source, moves[len(known) :])
    with dead_stones.overruled(game, ask.overruled):
        return variations.with_variations(game, ask.format, lines)
