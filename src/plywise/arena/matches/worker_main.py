"""A match's worker process. It reads parcels from its input, and writes what happens."""

from __future__ import annotations

import os
import pickle
import queue
import signal
import sys
import threading
import warnings
from contextlib import suppress
from typing import IO, Any

from plywise.arena import processes
from plywise.arena.matches.referee import Referee, Sheet
from plywise.engines.run.executors import for_the_journey
from plywise.engines.run.shipping import Shipment
from plywise.support.errors import InterpretedWarning


def _listen(source: IO[bytes], parcels: queue.SimpleQueue[bytes | None]) -> None:
    """The input ends only if the match was killed, and then nobody else would end this."""
    with suppress(Exception):
        while True:
            parcels.put(pickle.load(source))
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def main() -> None:
    source, out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # Players may print.
    sys.stdout = sys.stderr  # The other was set up for a pipe, where Windows has few letters.
    processes.children_stay_in_group = True
    warnings.simplefilter("ignore", InterpretedWarning)
    parcels: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(source, parcels), daemon=True).start()
    told = 0

    def tell(message: Any) -> None:
        out.write(pickle.dumps(message))
        out.flush()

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
