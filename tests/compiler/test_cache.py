"""Compiled rules on disk. A hit does no compiling, and nothing that could matter is ever stale."""

import logging
import os
import subprocess
import sys
import time

import pytest

import plywise as pw
from plywise.compiler import building, finding, store
from plywise.compiler.profile import Profile
from plywise.compiler.rules import Rules
from plywise.runtime import jit
from plywise.support import cache, limits
from support import TESTS, sample, wander

RULES = """
import enum, functools, pathlib
import numpy as np
import plywise as pw
import helper

STEP, TABLE, ARRAY = 1, [n % 3 for n in range(5000)], np.array([0, 1])
FROM_FILE = int((pathlib.Path(__file__).parent / "data.txt").read_text())
LATE, WORDS = None, {"a", "b"}
SIDE = 0

class Colour(enum.Enum):
    RED = 0
    @property
    def more(self):
        return SIDE

def scaled(factor):
    return lambda n: n * factor

by_closure = scaled(0)

@functools.cache
def remembered(n, extra=0):
    return extra

class Base(pw.Game):
    bonus = 0

class Wide(Base):
    def __init__(self, option=0):
        self.option, self.made, self.plies = option, 0, 0
    def to_move(self):
        return self.plies % 2
    def legal_moves(self):
        width = STEP + TABLE[4000] + int(ARRAY[1]) + FROM_FILE + helper.more() + self.option
        width += self.made + self.bonus + Colour.RED.more + by_closure(1) + remembered(1)
        return range(width + ("c" in WORDS)) if self.plies < 2 else []
    def play(self, move):
        self.plies += 1
    def utility(self, player):
        return 0
"""


@pytest.fixture
def compilations(monkeypatch, tmp_path):
    """What is profiled and compiled, with a cache that has only the engines."""
    pw.perft(pw.load("nim"), 1), pw.search(pw.load("nim"), depth=1)
    monkeypatch.setenv("PLYWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(finding, "_known", [])
    done = []
    for owner, name in ((Profile, "_play_games"), (building, "build"), (building, "extend")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, n=name, f=real: done.append(n) or f(*a))
    return done


@pytest.fixture
def project(tmp_path):
    files = {"rules.py": RULES, "helper.py": "def more():\n    return 0\n", "data.txt": "0"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def afresh(project, **options):
    """As a new process would load it."""
    finding._known.clear()
    for name in [n for n in sys.modules if n == "helper" or n.startswith("plywise_rules_")]:
        if str(project) in str(sys.modules[name].__file__) or name == "helper":
            del sys.modules[name]
    return pw.load(project / "rules.py", **options)


def test_a_hit_profiles_and_compiles_nothing(compilations, project):
    assert pw.perft(afresh(project), 2, native="require") == 9
    assert compilations == ["_play_games", "build"]
    assert pw.perft(afresh(project), 2, native="require") == 9
    assert pw.perft(afresh(project).after(1), 1, native="require") == 3
    assert compilations == ["_play_games", "build"]


@pytest.mark.parametrize(
    "file, old, new",
    [
        ("rules.py", "range(width +", "range(1 + width +"),
        ("rules.py", "STEP, TABLE, ARRAY = 1,", "STEP, TABLE, ARRAY = 2,"),
        ("rules.py", "n % 3 for", "n % 3 + (n == 4000) for"),
        ("rules.py", "[0, 1]", "[0, 2]"),
        ("rules.py", "SIDE = 0", "SIDE = 1"),
        ("rules.py", "scaled(0)", "scaled(1)"),
        ("rules.py", "extra=0", "extra=1"),
        ("rules.py", "bonus = 0", "bonus = 1"),
        ("rules.py", "option, 0, 0", "option, 1, 0"),
        ("rules.py", '"b"}', '"c"}'),
        ("helper.py", "return 0", "return +1"),
        ("data.txt", "0", "1"),
    ],
)
def test_an_edit_is_never_missed(compilations, project, file, old, new):
    assert pw.perft(afresh(project), 2, native="require") == 9
    (project / file).write_text((project / file).read_text().replace(old, new))
    assert pw.perft(afresh(project), 2, native="require") == 16


@pytest.mark.parametrize(
    "read",
    ["os.environ['MORE']", "sys.argv[0]", "math.more", "more", "Base.__doc__", "Colour.RED.late"],
)
def test_what_no_source_shows_is_never_missed(compilations, project, monkeypatch, read):
    text = RULES.replace("width = STEP", f"width = int({read}) + STEP")
    late = (
        "    @enum.property\n    def late(self):\n        return os.getenv('MORE')\n    @property"
    )
    text = text.replace("    @property", late).replace(
        "import enum,", "import math, os, sys, enum,"
    )
    (project / "rules.py").write_text(text + "Base.__doc__ = os.getenv('MORE')\n")
    for more in "011":
        monkeypatch.setenv("MORE", more)
        monkeypatch.setattr(sys, "argv", [more])
        for module in ("math", "builtins"):
            monkeypatch.setattr(f"{module}.more", more, raising=False)
        assert pw.perft(afresh(project), 1, native="require") == 3 + int(more)
    assert compilations.count("build") == 2


def test_options_and_constants_set_at_run_time(compilations, project):
    for _ in range(2):
        assert pw.perft(afresh(project), 2) == 9
        assert pw.perft(afresh(project, option=1), 2) == 16
    assert compilations.count("build") == 2
    game = afresh(project)
    assert pw.perft(game, 2) == 9
    sys.modules[type(game).__module__].TABLE[4000] += 2
    assert pw.perft(game, 2) == 25


@pytest.mark.filterwarnings("ignore::plywise.InterpretedWarning")
def test_a_table_that_the_rules_read_from_a_file_when_first_run(compilations, project):
    lazy = (
        "def late():\n    global LATE\n    if LATE is None:\n"
        "        LATE = int((pathlib.Path(__file__).parent / 'late.txt').read_text())\n"
        "    return LATE\n"
    )
    (project / "rules.py").write_text(RULES.replace("width = STEP", "width = late() + STEP") + lazy)
    for more in (0, 1):
        (project / "late.txt").write_text(str(more))
        assert pw.perft(afresh(project), 1) == 3 + more


def test_another_version_or_processor_has_its_own_entries(compilations, project, monkeypatch):
    pw.perft(afresh(project), 2)
    other = jit.host()._replace(processor="generic", features="")
    for owner, name, value in ((pw, "__version__", "99"), (jit, "host", lambda: other)):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, value)
            store._versions.cache_clear()
            assert pw.perft(afresh(project), 2) == 9
    store._versions.cache_clear()
    assert compilations.count("build") == 3


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b[:99] + bytes(50) + b[149:]])
def test_a_damaged_entry_is_only_a_slow_start(compilations, project, damage):
    pw.perft(afresh(project), 2)
    for entry in (cache.cache_root() / "code").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert pw.perft(afresh(project), 2, native="require") == 9
    assert compilations.count("build") == 2


def test_the_entries_used_longest_ago_go_first(monkeypatch, tmp_path):
    monkeypatch.setenv("PLYWISE_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", 3500)
    for age, name in enumerate("cba"):
        cache.write(name, bytes(1000))
        os.utime(tmp_path / "code" / name, (1000 - age, 1000 - age))
    assert cache.read("a")
    cache.write("d", bytes(1000))
    assert sorted(each.name for each in (tmp_path / "code").iterdir()) == ["a", "c", "d"]


def test_the_rules_are_compiled_once_for_all_evaluations(compilations):
    game = sample("connect_four_lists")
    for column in range(3):

        def height(game, player, column=column):
            return len(game.columns[column]) + game.columns[column].count(player) / 10

        found = pw.search(game, depth=2, evaluate=height, native="require")
        assert found.value == pw.search(game, depth=2, evaluate=height, native=False).value
    assert pw.perft(game, 2) == 49
    assert (compilations.count("build"), compilations.count("extend")) == (1, 3)


def test_an_evaluation_that_changes_the_state_gets_rules_of_its_own(compilations):
    def marking(game, player):
        game.columns[0].append("looked at")
        return game.columns[0].pop() == "looked at" and len(game.columns[1])

    game = sample("connect_four_lists")
    assert pw.search(game, depth=1, evaluate=marking, native="require").move == 1
    assert compilations.count("build") == 2


def test_a_seeded_search_does_not_depend_on_what_is_cached(compilations):
    early, late = (wander(sample("kalah"), plies, seed=1) for plies in (2, 20))

    def first_search_of(game):
        finding._known.clear()
        found = pw.search(game, nodes=30_000, method="mcts", seed=1)
        return found.value, [each.visits for each in found.moves.values()]

    alone = first_search_of(early)
    for entry in (cache.cache_root() / "code").iterdir():
        entry.unlink()
    first_search_of(late)
    assert first_search_of(early) == alone


def test_a_warm_search_imports_neither_numba_nor_the_compiler():
    code = (
        f"import plywise as pw, sys; pw.search(pw.load(r'{TESTS}/first_try/kalah.py'), depth=2); "
        "print({'numba', 'plywise.compiler.building'} & {*sys.modules})"
    )
    runs = [subprocess.check_output([sys.executable, "-c", code], text=True) for _ in range(2)]
    assert runs[1].strip() == "set()"


def test_long_compiling_says_so_and_has_a_budget(compilations, monkeypatch, caplog):
    real = Rules._build
    monkeypatch.setattr("plywise.compiler.rules._SILENT_SECONDS", 0.01)
    monkeypatch.setattr(limits, "MAX_COMPILE_SECONDS", 0.1)
    monkeypatch.setattr(Rules, "_build", lambda *given: time.sleep(0.2) or real(*given))
    with caplog.at_level(logging.WARNING), pytest.warns(pw.InterpretedWarning, match="over 0.1 s"):
        assert pw.perft(sample("kalah"), 2) == 35
    assert "Compiling the rules of Kalah." in caplog.messages


def test_a_long_module_is_compiled_by_a_process_that_can_be_ended(compilations, monkeypatch):
    monkeypatch.setattr(building, "_LINES_DONE_HERE", 0)
    assert pw.perft(sample("kalah"), 2, native="require") == 35
    with pytest.raises(building.OutOfTime):
        building._object_code("\n", time.monotonic() + 0.001)
