"""A match's worker process. It reads parcels from its input, and writes what happens."""

from __future__ import annotations

import os

from plywise.arena.matches.referee import Referee, Sheet
from plywise.arena.messaging import Parent
from plywise.engines.run.executors import for_the_journey
from plywise.engines.run.shipping import Shipment


def main() -> None:
    parent, told = Parent(), 0
    parcels, tell = parent.parcels, parent.tell

    def watch(sheet: Sheet, seat: int | None, limit: float | None) -> None:
        nonlocal told
        tell((sheet.moves[told:], seat, limit))
        told = len(sheet.moves)

    try:
        shipment = Shipment.opened(parcels.get() or b"")
        referee = Referee(shipment.contents, watch)
        while (parcel := parcels.get()) is not None:
            fixture = shipment.read(parcel)
            told = len(referee.new_sheet(fixture).moves)
            tell(referee.play(fixture))
        referee.close()
    except Exception as error:
        tell(for_the_journey(error))
    os._exit(0)
