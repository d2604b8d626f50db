"""How long after its time limit, or after Ctrl-C, a search returns. These are wall-clock times."""

import os
import signal
import threading
import time

from measuring import first_try, print_header, print_row

import plywise as pw

LIMITS = [0, 0.001, 0.01, 0.1, 0.5]
REPEATS = 4


def overrun(game, seconds, options):
    began = time.perf_counter()
    pw.search(game, seconds=seconds, **options)
    return time.perf_counter() - began - seconds


def delay_after_ctrl_c(game, options):
    pressed = []

    def press():
        pressed.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    threading.Timer(0.2, press).start()
    assert pw.search(game, seconds=60, **options).interrupted
    return time.perf_counter() - pressed[0]


if __name__ == "__main__":
    print_header("Deadlines", "Search", "Worst overrun", "Worst delay after Ctrl-C")
    for name, game, options in [
        ("connect-four, alphabeta", pw.load("connect-four"), {}),
        ("reversi, uct", pw.load("reversi"), {"method": "uct"}),
        ("pig_to_20, expectiminimax", first_try("pig_to_20")(), {"method": "expectiminimax"}),
        ("isolation, alphabeta, interpreted", first_try("isolation")(), {"native": False}),
    ]:
        pw.prepare(game, **options)
        late = max(overrun(game, seconds, options) for seconds in LIMITS * REPEATS)
        delay = max(delay_after_ctrl_c(game, options) for _ in range(REPEATS))
        print_row(name, f"{1000 * late:.1f} ms", f"{1000 * delay:.1f} ms")
