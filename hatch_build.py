"""Puts the common engines' bitcode in a wheel, so that a first search need not wait for Numba."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from platform import machine
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each line is one process's work, and the longest come first.
KERNELS = (
    "engines.alphabeta.root_kernel:search_root",
    "engines.mcts.simulation_kernel:simulate"
    " engines.mcts.reuse_kernel:keep_subtree"
    " engines.counting:_perft",
    "engines.expectimax.expectiminimax_kernel:search_root"
    " engines.expectimax.maxn_kernel:search_root",
    "engines.solve.proofs.exact_kernel:search_root engines.solve.proofs.book_kernel:work_on_lines",
    "engines.hidden.ismcts_kernel:simulate engines.hidden.history_kernel:run",
    "engines.playing.loop_kernel:play_games"
    " engines.playing.review_kernel:review_games"
    " engines.playing.tree_kernel:think",
    "engines.playing.depth_kernel:think engines.playing.hidden_kernel:think",
    "engines.networks.nnue_kernel:evaluate"
    " engines.networks.ntuple_kernel:evaluate"
    " engines.networks.td_kernel:evaluate"
    " engines.networks.guide_kernel:run_on_listed",
    "engines.playing.self_play_kernel:play_games engines.playing.gumbel_kernel:think",
    "engines.threats.attack_kernel:attack engines.threats.follow_kernel:follow",
    " ".join(
        f"engines.threats.root_kernel:{name}"
        for name in ("enter", "list_moves", "list_replies", "attempt", "keep_win")
    ),
    "learn.racing.fit_kernel:descend",
)
_SHIP = """
import pathlib, pkgutil, sys
for name in sys.argv[2:]:
    pkgutil.resolve_name(f"plywise.{name}").ship(pathlib.Path(sys.argv[1]))
"""


class Bitcode(BuildHookInterface):  # type: ignore[misc]
    _folder: tempfile.TemporaryDirectory[str] | None = None

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # Its kernels may be edited, and are compiled when first used.
            return
        folder = self._folder = tempfile.TemporaryDirectory()
        paths = os.pathsep.join([str(Path(self.root, "src")), *sys.path])
        # Numba shapes its loops for a processor. They run on any, and should suit most.
        processor = "x86-64-v3" if machine().lower() in ("x86_64", "amd64") else "generic"
        settings = {"PYTHONPATH": paths, "NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": ""}

        def ship(names: str) -> None:
            command = [sys.executable, "-B", "-c", _SHIP, folder.name, *names.split()]
            subprocess.run(command, env=os.environ | settings, check=True)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(ship, KERNELS))
        build_data["force_include"][folder.name] = "plywise/runtime/bitcode"

    def finalize(self, *_: Any) -> None:
        if self._folder is not None:
            self._folder.cleanup()
