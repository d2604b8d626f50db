"""Engines with one game's rules inlined into them, for work that goes on long.

A kernel starts at once, on the rules table. When it has run for a while, another process links it
with the rules, and its later calls run that code, which gives the same results. The cache keeps it.
"""

from __future__ import annotations

import atexit
import hashlib
import logging
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from plywise.runtime import abi, bindings, jit
from plywise.runtime.loading import ENTRY, Kernel, keep
from plywise.support import cache
from plywise.support.limits import MAX_COMPILE_SECONDS

PATIENCE_SECONDS = 1.0
"""Linking costs a few seconds of another core, so a kernel must first have run this long."""
_INLINED_LINES, _MOST_LINES = 4000, 20_000
"""Larger rules gain nothing: their calls cost little beside their work."""
_LINK = (
    "import pickle, sys; sys.path[:] = sys.argv[1:]; from plywise.runtime import jit; "
    "sys.stdout.buffer.write(jit.compile_linked(*pickle.load(sys.stdin.buffer), jit.host()))"
)
_one_at_a_time = threading.Lock()


class RulesModule(Protocol):
    rules: list[str]
    packed_text: bytes

    @property
    def text(self) -> str: ...

    @property
    def constants_address(self) -> int: ...


class LinkedKernel:
    def __init__(
        self,
        kernel: Kernel,
        modules: Sequence[RulesModule],
        rules: Sequence[str],
        fixed: Mapping[str, int],
    ) -> None:
        self._kernel, self._modules = kernel, modules
        self._rules, self._fixed = [*rules, "count_moves"], fixed
        self._symbols = [f"{abi.LARGE_CONSTANTS}.{number}" for number in range(len(modules))]
        texts = [hashlib.sha256(module.packed_text).hexdigest() for module in modules]
        self._name = cache.name_for(kernel.name, texts, rules, fixed, jit.host(), "linked")
        self._seconds, self._is_asked_for = 0.0, False
        self.address = kernel.address()
        self._entry = kernel.load()
        if (code := cache.read(self._name)) is not None:
            self._adopt(code)

    def __call__(self, record: int, argument: int) -> int:
        began = time.perf_counter()
        answer = self._entry(record, argument)
        self.has_run(time.perf_counter() - began)
        return answer

    def has_run(self, seconds: float) -> None:
        self._seconds += seconds
        if self._seconds > PATIENCE_SECONDS and not self._is_asked_for:
            self._is_asked_for = True
            threading.Thread(target=self.link, name="plywise-linker", daemon=True).start()

    def _inputs(self) -> tuple[bytes, list[str], str] | None:
        """For `jit.compile_linked`, unless that is not worth it."""
        texts = [
            module.text.replace(f"@{abi.LARGE_CONSTANTS}", f"@{symbol}")
            for module, symbol in zip(self._modules, self._symbols, strict=True)
        ]
        texts[0] += bindings.COUNT_MOVES
        lines = sum(text.count("\n") for text in texts)
        bound = bindings.text(self._rules, self._fixed, inlines=lines <= _INLINED_LINES)
        return (self._kernel.bitcode(), texts, bound) if lines <= _MOST_LINES else None

    def link(self) -> None:
        """Should it fail, the kernel goes on as it is."""
        self._is_asked_for = True
        with _one_at_a_time:
            if self.address != self._kernel.address() or (inputs := self._inputs()) is None:
                return
            try:
                code = cache.read(self._name) or _in_another_process(pickle.dumps(inputs))
            except (OSError, subprocess.SubprocessError) as error:
                logging.getLogger("plywise").debug("An engine was not linked: %s", error)
                return
            keep(self._name, code)
            self._adopt(code)

    def _adopt(self, code: bytes) -> None:
        addresses = (module.constants_address for module in self._modules)
        self._code = jit.MachineCode(code, dict(zip(self._symbols, addresses, strict=True)))
        self.address, self._is_asked_for = self._code.address(jit.KERNEL_ENTRY), True
        self._entry = ENTRY(self.address)


def _in_another_process(inputs: bytes) -> bytes:
    """LLVM cannot be interrupted, so on a thread of ours it would hold up the exit."""
    pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", _LINK, *sys.path], **pipes) as linker:
        atexit.register(linker.kill)
        try:
            code, complaint = linker.communicate(inputs, MAX_COMPILE_SECONDS)
        finally:
            linker.kill()
            atexit.unregister(linker.kill)
    if linker.returncode:
        raise subprocess.SubprocessError(complaint.decode(errors="replace"))
    return bytes(code)
