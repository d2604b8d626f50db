"""A server on 127.0.0.1, and a real browser."""

import contextlib
import shutil
import signal
import subprocess
import sys

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from support import ROOT, TESTS

RULES = """
import plywise as pw
from count_words import AFTER

class Count(pw.Game):
    def __init__(self, stones=5, source="notes.txt"):
        self.stones, self.turn = stones, 0
    def to_move(self):
        return self.turn
    def legal_moves(self):
        return [n for n in (1, 2) if n <= self.stones]
    def play(self, move):
        self.stones, self.turn = self.stones - move, 1 - self.turn
    def utility(self, player):
        return 1
    def move_name(self, move):
        return f"<img src=x>{move}"
    def __str__(self):
        return f"<b>{self.stones}</b> left{AFTER}"
"""
PATIENCE = 120
"""Seconds: an engine may have to be compiled."""


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    (path := tmp_path_factory.mktemp("rules") / "count.py").write_text(RULES)
    path.with_name("count_words.py").write_text('AFTER = ""')
    return path


@pytest.fixture(scope="module")
def address(rules):
    files = [rules, TESTS / "first_try" / "tictactoe_xo.py", ROOT / "examples" / "pawns.py"]
    games = [
        "connect-four",
        "backgammon",
        "go",
        "nim",
        "kuhn",
        "holdem",
        "checkers",
        "bridge",
        "chess",
        "battleship",
        "scrabble:words=('cat','cats','tax')",
        TESTS / "first_try" / "kalah.py",
        TESTS / "tabletop_games" / "court_cards.py",
        TESTS / "tabletop_games" / "gem_market.py",
        ROOT / "examples" / "light_cycles.py",
        ROOT / "examples" / "whist.py",
        "ghost:words=('ghost','gate')",
        *files,
    ]
    command = [
        sys.executable,
        "-m",
        "plywise",
        "serve",
        *games,
        "--host",
        "127.0.0.1",
        "--port",
        "0",
        "--no-open",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                server.wait(10)
            server.kill()


@pytest.fixture
def api(address):
    with httpx.Client(base_url=f"{address}api", timeout=PATIENCE, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("These need a browser: install Debian's chromium.")
    with sync_playwright() as playwright:
        expect.set_options(timeout=1000 * PATIENCE)
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser, address):
    """Each is in a browser of its own."""
    faults = []

    def make():
        context = stack.enter_context(browser.new_context(base_url=address, has_touch=True))
        context.on("weberror", lambda each: faults.append(each.error))
        context.on(
            "request",
            lambda request: (
                request.url.startswith((address, "blob:")) or faults.append(request.url)
            ),
        )
        return context.new_page()

    with contextlib.ExitStack() as stack:
        yield make
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()
