"""A process that does one task of a grading, and says for as long as it can that it is alive."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress

from plywise.arena.messaging import Parent
from plywise.engines.run.shipping import Shipment
from plywise.support.modules import settle_imports
from plywise.support.timeouts import StuckCall

ALIVE, DONE = "alive", "done"
_BEAT_SECONDS = 0.25


def _beat(parent: Parent) -> None:
    """It is silent while one call of a user's code lasts."""
    watchers = defaultdict[int, StuckCall](lambda: StuckCall(_BEAT_SECONDS))
    while True:
        time.sleep(_BEAT_SECONDS)
        if not any([watchers[thread](thread) for thread in sys._current_frames()]):  # noqa: C419
            parent.tell(ALIVE)


def main() -> None:
    """Its standard error is kept for the dump of a crash."""
    dumps = os.dup(2)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    faulthandler.enable(dumps)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, dumps)
    parent = Parent()
    threading.Thread(target=_beat, args=(parent,), daemon=True).start()
    with suppress(BaseException):  # The parent sees that the task was not done.
        shipment = Shipment.opened(parent.parcels.get() or b"")
        task, folder, arguments = shipment.read(parent.parcels.get() or b"")
        sys.path.append(folder)
        settle_imports()
        for answer in task(shipment.contents, *arguments):
            parent.tell(shipment.write(answer))
        parent.tell(DONE)
    os._exit(0)
