"""What differs on Windows and on macOS, as far as any one machine can show it."""

import ctypes
import io
import math
import mimetypes
import mmap
import operator
import os
import platform
import random
import struct
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import pytest
from elftools.elf.elffile import ELFFile

import plywise as pw
from plywise.arena import processes
from plywise.compiler.finding import rules_for
from plywise.engines.alphabeta import root_kernel
from plywise.engines.mcts import simulation_kernel
from plywise.engines.run import worker
from plywise.runtime import abi, jit, memory
from plywise.runtime.evaluation import Evaluation
from plywise.support.modules import split_file_spec
from plywise.web.app import Service, application
from support import Subtraction, is_running


class Wide(Subtraction):
    """It divides ints of 128 bits, and makes floats of those and of wider ones."""

    def __init__(self):
        super().__init__(12)
        self.number = (1 << 100) + 12345

    def play(self, move):
        super().play(move)
        quotient, remainder = divmod(self.number, (1 << 70) + self.stones)
        self.number = (remainder * 1_000_003 + quotient + move) % ((1 << 101) - self.stones)

    def evaluate(self, player):
        return (float(self.number) / 2**102 + float(self.number**2) / 2**204) * (1 - 2 * player)


class Curved(Subtraction):
    """It calls each function that rules take from the C library."""

    def evaluate(self, player):
        x = (self.stones + 1) / 23
        growth = math.exp(x) + math.expm1(x) + x**1.3 + 2.0**x + 2.0**self.stones % x
        logs = math.log(x) + math.log2(x) + math.log10(x) + math.log1p(x) + math.erf(x)
        turns = math.sin(x) + math.cos(x) + math.tan(x) + math.sinh(x) + math.cosh(x) + math.tanh(x)
        angles = math.asin(x) + math.acos(x) + math.atan(x) + math.atan2(x, 3)
        lengths = math.sqrt(x) + math.hypot(x, 2) + abs(complex(x, 1)) + round(x, 3)
        return (growth + logs + turns + angles + lengths) / 99 * (1 - 2 * player)


def coff_needs(code):
    start, count = struct.unpack_from("<II", code, 8)
    names, at = start + 18 * count, start
    while at < names:
        name, _, section, _, _, extra = struct.unpack_from("<8sIhHBB", code, at)
        if name.startswith(bytes(4)):
            name = code[names + int.from_bytes(name[4:], "little") :]
        if section == 0:
            yield name.partition(b"\0")[0].decode()
        at += 18 * (1 + extra)


def mach_o_needs(code):
    at, symbol_table = 32, 2
    while (command := struct.unpack_from("<6I", code, at))[0] != symbol_table:
        at += command[1]
    start, count, names = command[2:5]
    for name, _, section, _, _ in struct.iter_unpack("<IBBHQ", code[start : start + 16 * count]):
        if section == 0:
            yield code[names + name :].partition(b"\0")[0].decode().removeprefix("_")


def elf_needs(code):
    symbols = ELFFile(io.BytesIO(code)).get_section_by_name(".symtab").iter_symbols()
    return [each.name for each in symbols if each.name and each["st_shndx"] == "SHN_UNDEF"]


# LLVM ends the process over a symbol that it cannot find, so each must be in the system's library.
MEMORY = {"memcpy", "memmove", "memset"}
MATHS = {
    *("acos", "asin", "atan", "atan2", "cos", "cosh", "erf", "exp", "exp2", "expm1", "fma", "fmod"),
    *("hypot", "ldexp", "log", "log10", "log1p", "log2", "pow", "sin", "sinh", "sqrt", "tan"),
    "tanh",
}
SYSTEMS = {
    "windows": (
        jit.Target("x86_64-pc-windows-msvc", "x86-64-v2"),
        coff_needs,
        {"__chkstk", "_fltused"},  # The second is only a mark for a linker.
    ),
    "windows as llvmlite loads it": (
        jit.Target("x86_64-pc-windows-msvc-elf", "x86-64-v2", is_for_jit=True),
        elf_needs,
        {"__chkstk"},  # From ntdll.
    ),
    "macos": (
        # On Windows, llvmlite would make ELF of whatever is for its JIT.
        jit.Target("arm64-apple-darwin24.0.0", "apple-m1", is_for_jit=sys.platform != "win32"),
        mach_o_needs,
        {"bzero", "memset_pattern16", "__sincos_stret"},
    ),
    "linux on arm": (jit.Target("aarch64-unknown-linux-gnu", "generic"), elf_needs, {"sincos"}),
}


def text_of(game):
    rules = rules_for(game, Evaluation.choose(game, None, has_weights=False))
    assert rules.why_not_native(["evaluate"]) is None
    return [module.text for module in rules.program.modules]


@pytest.mark.parametrize("system", SYSTEMS)
def test_wide_rules_bring_their_own_division(system):
    target, needs, own = SYSTEMS[system]
    codes = [jit.compile_text(text, target) for text in text_of(Wide())]
    assert any(b"__divti3" in code for code in codes)
    assert {name for code in codes for name in needs(code)} <= {*MEMORY, *own, abi.LARGE_CONSTANTS}


@pytest.mark.parametrize("system", SYSTEMS)
def test_rules_need_only_the_systems_mathematics(system):
    target, needs, own = SYSTEMS[system]
    found = {name for text in text_of(Curved()) for name in needs(jit.compile_text(text, target))}
    assert {"erf", "pow"} < found <= MEMORY | MATHS | own


@pytest.mark.parametrize("game", [Wide(), Curved()], ids=["wide", "curved"])
def test_both_run_on_this_system(game):
    found = pw.search(game, depth=3, native="require")
    assert found.value == pytest.approx(pw.search(game, depth=3, native=False).value, rel=1e-12)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "kernel", [root_kernel.search_root, simulation_kernel.simulate], ids=["alphabeta", "mcts"]
)
def test_engines_need_nothing_of_numba_or_python(kernel, system):
    target, needs, own = SYSTEMS[system]
    assert set(needs(jit.generate(kernel.bitcode(), target))) <= MEMORY | MATHS | own


def towards_zero(one, other):
    return abs(one) // abs(other) * (1 if (one < 0) == (other < 0) else -1)


DIVISIONS = {
    "sdiv": towards_zero,
    "udiv": operator.floordiv,
    "srem": lambda x, y: x - y * towards_zero(x, y),
    "urem": operator.mod,
}
ENTRY = """
define {convention} void @entry(ptr %one, ptr %other, ptr %out) {{
  %x = load i{bits}, ptr %one, align 1
  %y = load i{bits}, ptr %other, align 1
  %answer = {step}
  store {kind} %answer, ptr %out, align 1
  ret void
}}
"""


@pytest.fixture(params=["here", "as on Windows"])
def answers(request):
    """Inside an entry point of this system's convention, every call can follow that of Windows."""
    convention, target = "", jit.host()
    if request.param != "here":
        if (sys.platform, platform.machine()) != ("linux", "x86_64"):
            pytest.skip("Only Linux on x86-64 can load this code and also enter it.")
        convention = "x86_64_sysvcc"
        target = jit.Target("x86_64-pc-windows-elf", "x86-64", is_for_jit=True)

    def each_answer(step, bits, kind, pairs):
        text = ENTRY.format(convention=convention, step=step, bits=bits, kind=kind)
        code, out = jit.MachineCode(jit.compile_text(text, target)), ctypes.create_string_buffer(16)
        entry = ctypes.CFUNCTYPE(None, *[ctypes.c_char_p] * 3)(code.address("entry"))
        for pair in pairs:
            entry(*((each % 2**bits).to_bytes(bits // 8, "little") for each in pair), out)
            yield out.raw

    return each_answer


def some_ints(bits, signed, seed):
    rng = random.Random(seed)
    sizes = [rng.getrandbits(rng.randint(1, bits - signed)) or 1 for _ in range(200)]
    return [-size if signed and rng.random() < 0.5 else size for size in sizes]


@pytest.mark.parametrize("how", DIVISIONS)
def test_wide_division_runs(how, answers):
    signed = how.startswith("s")
    pairs = list(zip(some_ints(128, signed, 1), some_ints(128, signed, 2), strict=True))
    found = answers(f"{how} i128 %x, %y", 128, "i128", pairs)
    assert [int.from_bytes(each, "little", signed=signed) for each in found] == [
        DIVISIONS[how](*pair) for pair in pairs
    ]


@pytest.mark.parametrize("bits", [128, 192, 960])
@pytest.mark.parametrize("how", ["sitofp", "uitofp"])
def test_wide_ints_round_to_floats_as_in_python(how, bits, answers):
    signed = how.startswith("s")
    ties = [((1 << 53) + odd << shift) for odd in (1, 3) for shift in (0, 10, 11, 12, bits - 56)]
    ends = [-(1 << bits - 1), (1 << bits - 1) - 1] if signed else [(1 << bits) - 1]
    numbers = [0, *ends, *(tie + by for tie in ties for by in (-1, 0, 1))]
    numbers += some_ints(bits, signed, 3)
    found = answers(f"{how} i{bits} %x to double", bits, "double", [(x, 0) for x in numbers])
    assert [struct.unpack_from("d", each)[0] for each in found] == list(map(float, numbers))


def test_a_threads_stack_is_one_that_windows_allows(monkeypatch):
    usual, asked = threading.stack_size, []

    def stack_size(size=0):
        if size >= 256 << 20:
            raise ValueError(f"size not valid: {size} bytes")
        asked.append(size)
        return usual(size)

    monkeypatch.setattr(threading, "stack_size", stack_size)
    monkeypatch.setattr(worker, "sys", SimpleNamespace(platform="win32"))
    assert pw.search(Subtraction(5), depth=5).move == 1
    assert asked[0] > 0
    assert asked[0] % (16 << 10) == 0  # macOS wants whole pages.


def test_memory_with_none_of_the_flags_of_posix(monkeypatch):
    monkeypatch.setattr(
        memory, "mmap", SimpleNamespace(mmap=lambda file, size: mmap.mmap(file, size))
    )
    monkeypatch.setattr(memory, "_spare", [])
    monkeypatch.delattr(os, "sysconf", raising=False)
    assert pw.solve(Subtraction(5)).move == pw.search(Subtraction(5), depth=5).move == 1


def test_training_by_a_clock_that_seldom_ticks(monkeypatch):
    """Before Python 3.13, `monotonic` moves 64 times a second on Windows."""
    pytest.importorskip("jax")
    monkeypatch.setattr(time, "monotonic", lambda: 0.0)
    found = pw.train(Subtraction(5), method="alphazero", games=8, width=8, layers=1)
    assert found.curve[-1].games == 8


def test_a_drive_letter_is_part_of_the_path():
    assert split_file_spec(r"C:\my games\a.py:Nim:size=3") == (r"C:\my games\a.py", "Nim:size=3")
    for spec in (r"C:\none\a.py:size=3", r"C:\none\a.pgn:number=3", "C:a.py:size=3"):
        with pytest.raises(pw.FormatError, match="Cannot read C:"):
            pw.load(spec)
    with pytest.raises(pw.FormatError, match="Cannot read C:"):
        pw.player(r"C:\none\a.py:mine")


def test_scripts_are_scripts_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    application(Service(["nim"], 64 << 20, None), "127.0.0.1")
    assert mimetypes.guess_type("play.js")[0] == "text/javascript"


def test_a_player_in_a_worker_may_print_any_letter(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    players = [lambda game: print("\N{BLACK SPADE SUIT}") or 1, "random"]
    assert not pw.match(Subtraction(3), players, games=2, workers=2).forfeits


ON_WINDOWS = """
import sys, types
from plywise.cli import main
main.sys = types.SimpleNamespace(platform="win32", stdout=sys.stdout)
main.main(["explain", "nim", "--depth", "2"])
"""


def test_output_to_a_file_on_windows_is_utf_8():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    text = subprocess.check_output([sys.executable, "-c", ON_WINDOWS], env=environment).decode()
    assert "\\u" not in text
    assert not text.isascii()


PARENT = """
import subprocess, sys
input()
print(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]).pid, flush=True)
input()
"""


@pytest.mark.parametrize("farewell", [None, b"quit\n"])
def test_a_process_is_ended_with_its_children(farewell):
    process = processes.start([sys.executable, "-c", PARENT])
    os.write(process.stdin.fileno(), b"go\n")
    with process.stdout:
        child = int(process.stdout.readline())
    processes.end(process, farewell)
    assert not is_running(child)
