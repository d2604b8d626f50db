"""Opening a record that a client sends. It gets the same checks as any request."""

from __future__ import annotations

from typing import Any

from plywise.core.history import past_of
from plywise.core.identity import read_options, spelt_moves
from plywise.core.making import options_of
from plywise.formats import saving
from plywise.formats.notations import format_of_text
from plywise.games.catalogue import built_in_name
from plywise.web.asking import MAX_PLIES, OpeningAsk, PositionAsk, Refusal
from plywise.web.registry import Registry


def opened(registry: Registry, ask: OpeningAsk) -> dict[str, Any]:
    text = ask.text.lstrip("\ufeff")
    if format_of_text(text) == "json":
        record = saving.parse(text)
        name, options, moves = record["game"], read_options(record.get("options")), record["moves"]
    else:
        past = past_of(saving.loads(text))
        name = built_in_name(type(past.start))
        options = options_of(past.start)
        moves = spelt_moves(past)
    offers = sorted(registry.offers.values(), key=lambda offer: offer.name != ask.game)
    offer = next((each for each in offers if each.is_called(name)), None) or registry.offer(name)
    if len(moves) > MAX_PLIES:
        raise Refusal(422, f"A game may have at most {MAX_PLIES:,} plies here.")
    position = PositionAsk(
        game=offer.name, options=offer.options_beyond(options or {}), moves=moves, face_up=True
    )
    registry.position(position)
    return position.model_dump(exclude={"face_up"})
