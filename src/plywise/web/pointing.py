"""What to click on a table for each move, where the move's own words would not say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from plywise.core import contract
from plywise.core.blame import blaming
from plywise.core.drawing import as_written
from plywise.core.game import Game, hides_state
from plywise.core.history import bare_copy
from plywise.core.values import own_attributes
from plywise.web import lattice, layout, wording
from plywise.web.layout import Item
from plywise.web.parts import spaced, word


def _pits_taken(game: Game, moves: Sequence[Any]) -> list[str | None]:
    """For each move of an open game, the tag of the pit that it takes most from."""
    tags: list[str | None] = [None] * len(moves)
    for name, pits in own_attributes(game).items():
        if (
            type(pits) is list
            and layout.are_counts(pits)
            and len(moves) <= len(pits) >= layout.FEWEST_PITS
        ):
            for number, move in enumerate(moves):
                with blaming(game, [move]):
                    (child := bare_copy(game)).play(move)
                after = getattr(child, name)
                lost = [old - new for old, new in zip(pits, after, strict=False)]
                own = [n for n in range(len(lost)) if lost[n] > 0]
                place = move if move in own else own[0] if len(own) == 1 else None
                tags[number] = None if place is None else f"{spaced(name)} {place}"
    return tags


def _cards_popped(game: Game, seat: int | None, moves: Sequence[Any]) -> list[str | None]:
    """An observation may list the cards in another order, so it only says if they are seen."""
    name, own = wording.popped_by(as_written(game).play) or "", own_attributes(game)
    cards, per_player = own.get(name), own.get(f"{name}s")
    if layout.is_for_each_player(f"{name}s", per_player, contract.player_count(game)):
        cards = own[f"{name}s"][game.to_move()]
    tags = dict(enumerate(map(word, cards))) if isinstance(cards, list) else {}
    if seat is not None and hides_state(game):
        seen = layout.named_parts(game, seat).get(name)
        is_seen = isinstance(seen, layout.SEQUENCES) and sorted(map(word, seen)) == sorted(
            tags.values()
        )
        tags = tags if is_seen else {}
    return [tags.get(move) if type(move) is int else None for move in moves]


def _things(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield from _things(item.get("items", ()))
        yield from (*item.get("cards", ()), *item.get("tokens", ()))


def pointed(game: Game, seat: int | None, moves: Sequence[Any], table: list[Item]) -> list[Item]:
    """For each move, the `parts` that replace its own, if any, and a `label` for its button.

    A number in a move may be a place or an amount. Unless it is known to be a card, the things on
    the table that show a number lose their tags.
    """
    with blaming(game):
        found = [popped := _cards_popped(bare_copy(game), seat, moves)]
        if seat is None or not hides_state(game):
            found.append(_pits_taken(game, moves))
            if lattice.lattice(game, {}, 0):
                found.append(list(map(lattice.tag_of, moves)))
    if not any(popped) and not wording.removes_by_value(as_written(game).play):
        for thing in _things(table):
            thing["tag"] = None if set(thing["tag"]) <= set("-,0123456789") else thing["tag"]
    shown = {thing["tag"] for thing in _things(table)}
    found.append([word(move) if word(move) in shown else None for move in moves])
    tags = (next(filter(None, own), None) for own in zip(*found, strict=True))
    return [
        {"parts": [(tag, 0)], "label": card} if tag else {}
        for tag, card in zip(tags, popped, strict=True)
    ]
